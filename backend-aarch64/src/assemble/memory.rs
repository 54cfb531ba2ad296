//! Encodes loads and stores: of one register, of two, and the ordered and exclusive ones.

use ir::{Type, Width};

use super::syntax::Argument::{self, General as Reg, Memory, Number};
use super::syntax::look_up;
use super::{Encoded, Line};
use crate::encode::{Access, Extend, LDAR, LDAXR, LDXR, STLR, STLXR, STXR, Shift, Update, WIDE, with};
use crate::reloc;

/// What follows `ldr` or `str` in a mnemonic.
#[rustfmt::skip]
const WIDTHS: [(&str, Width); 6] = [
    ("", Width::Full), ("b", Width::U8), ("h", Width::U16), ("sb", Width::S8), ("sh", Width::S16), ("sw", Width::S32),
];
const ORDERED: [(&str, u32); 6] =
    [("ldar", LDAR), ("stlr", STLR), ("ldxr", LDXR), ("ldaxr", LDAXR), ("stxr", STXR), ("stlxr", STLXR)];

/// The access that moves this register, and the register's number.
fn access_of(loads: bool, width: Width, register: &Argument) -> Option<(Access, u8)> {
    let plain = if loads { Access::load } else { Access::store };
    match *register {
        Argument::Float { number, bytes } if width == Width::Full => Some((plain(true, bytes), number)),
        Reg(reg) => {
            let ty = if reg.size == WIDE { Type::I64 } else { Type::I32 };
            let access = match width {
                Width::Full => plain(false, ty.bytes()),
                Width::U8 | Width::U16 if ty == Type::I32 => plain(false, width.bytes(ty)),
                _ if loads && width.is_signed() && width.bytes(ty) < ty.bytes() => {
                    Access::load_extending(ty, width)
                }
                _ => return None,
            };
            Some((access, reg.or_zero(reg.size)?))
        }
        _ => None,
    }
}

/// The base, and how a constant is added to it.
fn offset_address(arguments: &[Argument]) -> Option<(u8, Update, i64)> {
    let [Memory(parts, updates), after @ ..] = arguments else { return None };
    let (base, update, offset) = match (&parts[..], updates, after) {
        ([Reg(base)], false, []) => (base, Update::Never, 0),
        ([Reg(base)], false, &[Number(offset)]) => (base, Update::After, offset),
        ([Reg(base), Number(offset)], false, []) => (base, Update::Never, *offset),
        ([Reg(base), Number(offset)], true, []) => (base, Update::Before, *offset),
        _ => return None,
    };
    Some((base.or_sp(WIDE)?, update, offset))
}

impl Line<'_> {
    pub(super) fn memory(&mut self) -> Encoded {
        let (name, loads) = (self.mnemonic, self.mnemonic.starts_with("ld"));
        let width_after = |stem: &str| look_up(&WIDTHS, name.strip_prefix(stem)?);
        if let Some(width) = ["ldr", "str", "ldur", "stur"].into_iter().find_map(width_after) {
            return Some(self.single(loads, width));
        }
        if matches!(name, "ldp" | "stp") {
            return Some(pair(loads, self.arguments));
        }
        ORDERED.iter().find_map(|&(stem, word)| Some(ordered(word, width_after(stem)?, self.arguments)))
    }

    fn single(&mut self, loads: bool, width: Width) -> Option<u32> {
        let (register, address) = self.arguments.split_first()?;
        let (access, number) = access_of(loads, width, register)?;
        if self.mnemonic[2..].starts_with('u') {
            let (base, Update::Never, offset) = offset_address(address)? else { return None };
            return Some(with(access.updating(Update::Never, offset)?, &[number, base]));
        }
        if let Some((base, update, offset)) = offset_address(address) {
            let word =
                if update == Update::Never { access.at(offset) } else { access.updating(update, offset) };
            return Some(with(word?, &[number, base]));
        }
        let [Memory(parts, false)] = address else { return None };
        let [Reg(base), rest @ ..] = &parts[..] else { return None };
        let base = base.or_sp(WIDE)?;
        let (index, extend, count) = match *rest {
            [Argument::LowBits(_)] => {
                let kind = reloc::low(access.scale() as u8);
                return self.relocated(with(access.at(0)?, &[number, base]), kind);
            }
            [Reg(index)] => (index.or_zero(WIDE)?, Extend::None, 0),
            [Reg(index), Argument::Shift(Shift::Left, count)] => (index.or_zero(WIDE)?, Extend::None, count),
            [Reg(index), Argument::Extend(extend @ (Extend::U32 | Extend::S32), count)] => {
                (index.or_zero(0)?, extend, count)
            }
            _ => return None,
        };
        (count == 0 || count == access.scale())
            .then(|| with(access.indexed(extend, count != 0), &[number, base, index]))
    }
}

fn pair(loads: bool, arguments: &[Argument]) -> Option<u32> {
    let [first, second, address @ ..] = arguments else { return None };
    let ((access, first), (other, second)) =
        (access_of(loads, Width::Full, first)?, access_of(loads, Width::Full, second)?);
    let (base, update, offset) = offset_address(address).filter(|_| access == other)?;
    Some(with(access.pair(update, offset)?, &[first, base, 0, second]))
}

fn ordered(word: u32, width: Width, arguments: &[Argument]) -> Option<u32> {
    let (status, rest) = match arguments {
        [Reg(status), rest @ ..] if matches!(word, STXR | STLXR) => (status.or_zero(0)?, rest),
        _ => (0, arguments),
    };
    let [register @ Reg(_), address @ ..] = rest else { return None };
    let ((access, number), address) = (access_of(false, width, register)?, offset_address(address)?);
    let (base, Update::Never, 0) = address else { return None };
    Some(with(word | access.scale() << 30, &[number, base, status]))
}
