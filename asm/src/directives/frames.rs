//! The `.cfi_` directives, and the unwind table that is made of them.

use platform::Arch;

use super::Handled;
use crate::assembler::Assembler;
use crate::expression::{Expr, Operator};
use crate::layout::put_leb;
use crate::scan::{Parsed, Scanner, shown};
use crate::sections::Position;
use crate::symbols::Meaning;
use crate::{Role, aarch64, x86};

/// DWARF's numbers of the rules.
mod rule {
    pub const ADVANCE_1: u8 = 0x02;
    pub const OFFSET_EXTENDED: u8 = 0x05;
    pub const RESTORE_EXTENDED: u8 = 0x06;
    pub const UNDEFINED: u8 = 0x07;
    pub const SAME_VALUE: u8 = 0x08;
    pub const REGISTER: u8 = 0x09;
    pub const REMEMBER_STATE: u8 = 0x0a;
    pub const RESTORE_STATE: u8 = 0x0b;
    pub const DEF_CFA: u8 = 0x0c;
    pub const DEF_CFA_REGISTER: u8 = 0x0d;
    pub const DEF_CFA_OFFSET: u8 = 0x0e;
    pub const OFFSET_EXTENDED_SIGNED: u8 = 0x11;
    pub const DEF_CFA_SIGNED: u8 = 0x12;
    pub const DEF_CFA_OFFSET_SIGNED: u8 = 0x13;
    pub const VAL_OFFSET_SIGNED: u8 = 0x15;
    pub const NEGATE_RA_STATE: u8 = 0x2d;
    pub const ADVANCE: u8 = 0x40;
    pub const OFFSET: u8 = 0x80;
    pub const RESTORE: u8 = 0xc0;
    /// The numbers below this fit into the last three.
    pub const SMALL: i64 = 0x40;
}

/// What offsets in the frame are multiples of. `.cfi_escape` relies on it being GNU's.
const DATA_FACTOR: i64 = -8;

/// Parts of the byte that says how an address is written.
const OMITTED: u8 = 0xff;
const RELATIVE: u8 = 0x10;
const SIGNED_4: u8 = 0x0b;

/// What functions share, in one record of the table.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Common {
    /// It lacks the rules that hold at any function's entry.
    is_simple: bool,
    is_signal_frame: bool,
    uses_b_key: bool,
    return_register: i64,
    personality: Option<(u8, Expr)>,
    handlers_format: Option<u8>,
}

struct Function {
    common: Common,
    start: Position,
    end: Position,
    handlers: Expr,
    /// Each place where the rules change, with where its rules start in `rules`.
    steps: Vec<(Position, usize)>,
    rules: Vec<u8>,
    /// The frame's offset, behind those that are remembered.
    offsets: Vec<i64>,
}

#[derive(Default)]
pub struct Frames {
    done: Vec<Function>,
    open: Option<Function>,
}

impl Frames {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }
}

fn size_of(format: u8) -> Option<u8> {
    (matches!(format & 0x70, 0 | RELATIVE)).then_some(())?;
    [Some(8), None, Some(2), Some(4), Some(8)].get(usize::from(format & 7)).copied()?
}

impl Assembler<'_> {
    pub(super) fn frame_directive(&mut self, name: &str, text: &mut Scanner) -> Handled {
        let name = name.strip_prefix("cfi_")?;
        Some(match (name, self.frames.open.take()) {
            ("startproc", None) => {
                self.frames.open = Some(self.new_function(text.eat_word("simple")));
                Ok(())
            }
            ("endproc", Some(function)) => {
                self.frames.done.push(Function { end: self.sections.here(), ..function });
                Ok(())
            }
            (_, Some(mut function)) => {
                let result = self.describe(&mut function, name, text);
                self.frames.open = Some(function);
                result
            }
            // Debuggers read the one table too. And a C function's frame is found whatever its `asm` pushes.
            (_, None) if name == "sections" || self.options.role == Role::Statement => {
                text.take_rest();
                Ok(())
            }
            (_, None) => Err(format!("`.cfi_{name}` is not behind a `.cfi_startproc`")),
        })
    }

    fn new_function(&self, is_simple: bool) -> Function {
        let return_register = link::entry_rules(self.target.arch()).0.into();
        let offset = if self.target.arch() == Arch::X86_64 { 8 } else { 0 };
        let (personality, handlers_format, here) = (None, None, self.sections.here());
        Function {
            common: Common {
                is_simple,
                is_signal_frame: false,
                uses_b_key: false,
                return_register,
                personality,
                handlers_format,
            },
            start: here,
            end: here,
            handlers: Expr::default(),
            steps: Vec::new(),
            rules: Vec::new(),
            offsets: vec![if is_simple { 0 } else { offset }],
        }
    }

    fn describe(&mut self, function: &mut Function, name: &str, text: &mut Scanner) -> Parsed {
        match name {
            "startproc" => return Err("the last `.cfi_startproc` has no `.cfi_endproc`".into()),
            "signal_frame" => function.common.is_signal_frame = true,
            "b_key_frame" => function.common.uses_b_key = true,
            "return_column" => function.common.return_register = self.frame_register(text)?,
            "personality" => function.common.personality = self.formatted_address(text)?,
            "lsda" => {
                let (format, address) = self.formatted_address(text)?.unzip();
                (function.common.handlers_format, function.handlers) = (format, address.unwrap_or_default());
            }
            _ => {
                function.steps.push((self.sections.here(), function.rules.len()));
                return self.add_rule(function, name, text);
            }
        }
        Ok(())
    }

    fn formatted_address(&mut self, text: &mut Scanner) -> Parsed<Option<(u8, Expr)>> {
        match self.number(text)? as u8 {
            OMITTED => Ok(None),
            format if size_of(format).is_some() && !self.is_macho() => {
                text.expect(b',').and_then(|()| Ok(Some((format, self.expression(text)?))))
            }
            format => Err(format!("the address format {format:#x} is not supported on this target")),
        }
    }

    fn frame_register(&mut self, text: &mut Scanner) -> Parsed<i64> {
        text.eat(b'%');
        let number =
            if self.target.arch() == Arch::X86_64 { x86::dwarf_number } else { aarch64::dwarf_number };
        let named = text.keyword(|name| number(self.register_names.get(name).map_or(name, |own| own)));
        named.map_or_else(|| self.number(text), Ok)
    }

    fn register_and_offset(&mut self, text: &mut Scanner) -> Parsed<(i64, i64)> {
        let register = self.frame_register(text)?;
        text.expect(b',').and_then(|()| Ok((register, self.number(text)?)))
    }

    fn add_rule(&mut self, function: &mut Function, name: &str, text: &mut Scanner) -> Parsed {
        let Function { rules, offsets, .. } = function;
        let (depth, offset) = (offsets.len() - 1, offsets[offsets.len() - 1]);
        let mut put = |rule: u8, unsigned: &[i64], factored: Option<i64>| {
            rules.push(rule);
            unsigned.iter().for_each(|&number| put_leb(rules, number, false, 1));
            factored.into_iter().for_each(|number| put_leb(rules, number, true, 1));
        };
        let factored = |offset: i64| match offset % DATA_FACTOR {
            0 => Ok(offset / DATA_FACTOR),
            _ => Err(format!("the offset {offset} is not a multiple of {}", -DATA_FACTOR)),
        };
        match name {
            "def_cfa" => {
                let register;
                (register, offsets[depth]) = self.register_and_offset(text)?;
                match offsets[depth] {
                    new @ 0.. => put(rule::DEF_CFA, &[register, new], None),
                    new => put(rule::DEF_CFA_SIGNED, &[register], Some(factored(new)?)),
                }
            }
            "def_cfa_offset" | "adjust_cfa_offset" => {
                offsets[depth] =
                    self.number(text)?.wrapping_add(if name == "def_cfa_offset" { 0 } else { offset });
                match offsets[depth] {
                    new @ 0.. => put(rule::DEF_CFA_OFFSET, &[new], None),
                    new => put(rule::DEF_CFA_OFFSET_SIGNED, &[], Some(factored(new)?)),
                }
            }
            "def_cfa_register" => put(rule::DEF_CFA_REGISTER, &[self.frame_register(text)?], None),
            "offset" | "rel_offset" | "val_offset" => {
                let (register, place) = self.register_and_offset(text)?;
                match factored(place.wrapping_sub(if name == "rel_offset" { offset } else { 0 }))? {
                    place if name == "val_offset" => put(rule::VAL_OFFSET_SIGNED, &[register], Some(place)),
                    place @ ..0 => put(rule::OFFSET_EXTENDED_SIGNED, &[register], Some(place)),
                    place if (0..rule::SMALL).contains(&register) => {
                        put(rule::OFFSET | register as u8, &[place], None)
                    }
                    place => put(rule::OFFSET_EXTENDED, &[register, place], None),
                }
            }
            "register" => {
                let first = self.frame_register(text)?;
                text.expect(b',')?;
                put(rule::REGISTER, &[first, self.frame_register(text)?], None);
            }
            "restore" | "undefined" | "same_value" => self.list(text, |this, text| {
                this.frame_register(text).map(|register| match name {
                    "undefined" => put(rule::UNDEFINED, &[register], None),
                    "same_value" => put(rule::SAME_VALUE, &[register], None),
                    _ if (0..rule::SMALL).contains(&register) => {
                        put(rule::RESTORE | register as u8, &[], None)
                    }
                    _ => put(rule::RESTORE_EXTENDED, &[register], None),
                })
            })?,
            "remember_state" => {
                offsets.push(offset);
                put(rule::REMEMBER_STATE, &[], None);
            }
            "restore_state" if depth == 0 => return Err("no state has been remembered".into()),
            "restore_state" => {
                offsets.pop();
                put(rule::RESTORE_STATE, &[], None);
            }
            "window_save" | "negate_ra_state" => put(rule::NEGATE_RA_STATE, &[], None),
            "escape" => {
                self.list(text, |this, text| this.number(text).map(|byte| put(byte as u8, &[], None)))?
            }
            _ => {
                return Err(format!(
                    "the directive {} is not supported",
                    shown(format!(".cfi_{name}").as_bytes())
                ));
            }
        }
        Ok(())
    }

    /// What distances in the code are multiples of.
    fn code_factor(&self) -> u64 {
        if self.target.arch() == Arch::Aarch64 && !self.is_macho() { 4 } else { 1 }
    }

    /// The size of a function's address and length.
    fn address_size(&self) -> u8 {
        if self.is_macho() { 8 } else { 4 }
    }

    /// Writes `.eh_frame`, once the code has been laid out.
    pub fn write_frames(&mut self) -> Parsed {
        let mut known = rustc_hash::FxHashMap::default();
        for function in std::mem::take(&mut self.frames.done) {
            self.enter_named(b".eh_frame", 0);
            self.sections.section().align = 8;
            let here = self.sections.run().bytes.len();
            let common = *known.entry(function.common).or_insert(here);
            if common == here {
                self.record(|this| this.write_common(function.common))?;
            }
            self.record(|this| this.write_function(&function, common))?;
        }
        Ok(())
    }

    /// What `write` writes, behind its length and padded with rules that do nothing.
    fn record(&mut self, write: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        self.with_length(|this| {
            write(this)?;
            let (align, bytes) = (this.address_size().into(), &mut this.sections.run().bytes);
            bytes.resize(bytes.len().next_multiple_of(align), 0);
            Ok(())
        })
    }

    fn put_address(&mut self, format: u8, mut address: Expr) -> Parsed {
        if format & RELATIVE != 0 {
            let here = Expr::symbol(self.label_here());
            address = self.combine(Operator::Subtract, address, here)?;
        }
        self.put_value(size_of(format).unwrap_or(0), address)
    }

    fn function_format(&self) -> u8 {
        if self.is_macho() { RELATIVE } else { RELATIVE | SIGNED_4 }
    }

    fn write_common(&mut self, common: Common) -> Parsed {
        let has = [
            true,
            common.personality.is_some(),
            common.handlers_format.is_some(),
            true,
            common.is_signal_frame,
            common.uses_b_key,
        ];
        let letters: Vec<u8> = b"zPLRSB".iter().zip(has).filter(|it| it.1).map(|it| *it.0).collect();
        let personality_size = common.personality.and_then(|it| size_of(it.0)).map_or(0, |size| size + 1);
        let extra = personality_size + u8::from(has[2]) + 1;
        let factors =
            [0, self.code_factor() as u8, DATA_FACTOR as u8 & 0x7f, common.return_register as u8, extra];
        self.sections.put(&[&[0, 0, 0, 0, 1], &letters[..], &factors].concat());
        if let Some((format, address)) = common.personality {
            self.sections.put(&[format]);
            self.put_address(format, address)?;
        }
        self.sections.put(common.handlers_format.as_slice());
        self.sections.put(&[self.function_format()]);
        self.sections.put(if common.is_simple { &[] } else { link::entry_rules(self.target.arch()).1 });
        Ok(())
    }

    /// `common` is the offset of its common record.
    fn write_function(&mut self, function: &Function, common: usize) -> Parsed {
        let distance = |this: &Self, from, to| {
            let distance = this.sections.distance(from, to).and_then(|it| u32::try_from(it).ok());
            distance.ok_or("a function's `.cfi_` directives are not in order in one section")
        };
        let back = (self.sections.run().bytes.len() - common) as u32;
        self.sections.put(&back.to_le_bytes());
        let start = self.symbols.unnamed(Meaning::Label(function.start));
        self.put_address(self.function_format(), Expr::symbol(start))?;
        self.put_value(
            self.address_size(),
            Expr::number(distance(self, function.start, function.end)?.into()),
        )?;
        self.sections.put(&[function.common.handlers_format.and_then(size_of).unwrap_or(0)]);
        function
            .common
            .handlers_format
            .into_iter()
            .try_for_each(|format| self.put_address(format, function.handlers))?;
        let mut last = function.start;
        for (nth, &(position, first)) in function.steps.iter().enumerate() {
            self.advance_by(distance(self, last, position)? / self.code_factor() as u32);
            let end = function.steps.get(nth + 1).map_or(function.rules.len(), |next| next.1);
            self.sections.put(&function.rules[first..end]);
            last = position;
        }
        Ok(())
    }

    fn advance_by(&mut self, steps: u32) {
        let Some(size) = [0xff, 0xffff, u32::MAX].iter().position(|&most| steps <= most) else { return };
        match steps {
            0 => {}
            _ if i64::from(steps) < rule::SMALL => self.sections.put(&[rule::ADVANCE | steps as u8]),
            _ => self
                .sections
                .put(&[&[rule::ADVANCE_1 + size as u8], &steps.to_le_bytes()[..1 << size]].concat()),
        }
    }
}
