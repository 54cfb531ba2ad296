//! Encodes branches, addresses of code, and the system instructions.

use codegen::RelocKind;

use super::syntax::Argument::{self, General as Reg, Name, Number};
use super::syntax::{CONDITIONS, look_up};
use super::{Encoded, Line, Target};
use crate::abi::LR;
use crate::encode::{
    ADRP, B, BL, BLR, BR, DMB, ISH, MRS, MSR, NOP, RET, Relative, TPIDR_EL0, UDF, WIDE, adr, branch, with,
};
use crate::reloc;

const DSB: u32 = 0xd503_309f;
const ISB: u32 = 0xd503_30df;
/// The option of a barrier for the whole system.
const SY: u32 = 15 << 8;

#[rustfmt::skip]
const WITHOUT_ARGUMENTS: [(&str, u32); 8] = [
    ("nop", NOP), ("yield", NOP | 1 << 5), ("wfe", NOP | 2 << 5), ("sev", NOP | 4 << 5), ("sevl", NOP | 5 << 5),
    ("isb", ISB | SY), ("clrex", 0xd503_3f5f), ("ret", RET | (LR as u32) << 5),
];
/// Each with where its 16 bits start.
const WITH_NUMBER: [(&str, (u32, u32)); 3] =
    [("svc", (0xd400_0001, 5)), ("brk", (0xd420_0000, 5)), ("udf", (UDF, 0))];
const TO_REGISTER: [(&str, u32); 3] = [("br", BR), ("blr", BLR), ("ret", RET)];
#[rustfmt::skip]
const BARRIER_OPTIONS: [(&str, u32); 9] = [
    ("oshld", 1 << 8), ("oshst", 2 << 8), ("osh", 3 << 8), ("ishld", 9 << 8), ("ishst", 10 << 8), ("ish", ISH),
    ("ld", 13 << 8), ("st", 14 << 8), ("sy", SY),
];
#[rustfmt::skip]
const SYSTEM_REGISTERS: [(&str, u32); 6] = [
    ("tpidr_el0", TPIDR_EL0), ("nzcv", 0xb_4200), ("fpcr", 0xb_4400), ("fpsr", 0xb_4420),
    ("cntfrq_el0", 0xb_e000), ("cntvct_el0", 0xb_e040),
];

impl Line<'_> {
    pub(super) fn control(&mut self) -> Encoded {
        let (name, arguments) = (self.mnemonic, self.arguments);
        let alone = look_up(&WITHOUT_ARGUMENTS, name);
        if alone.is_some() && arguments.is_empty() {
            return Some(alone);
        }
        if let Some((word, start)) = look_up(&WITH_NUMBER, name) {
            let &[Number(number @ 0..0x1_0000)] = arguments else { return Some(None) };
            return Some(Some(word | (number as u32) << start));
        }
        if let Some(word) = look_up(&TO_REGISTER, name) {
            let [Reg(reg)] = arguments else { return Some(None) };
            return Some(reg.or_zero(WIDE).map(|number| with(word, &[0, number])));
        }
        if let Some(cc) =
            name.strip_prefix('b').and_then(|rest| look_up(&CONDITIONS, rest.trim_start_matches('.')))
        {
            return Some(self.near(Relative::branch_if(cc)).filter(|_| arguments.len() == 1));
        }
        Some(match name {
            "b" => self.direct(B, reloc::JUMP),
            "bl" => self.direct(BL, reloc::CALL),
            "cbz" | "cbnz" | "tbz" | "tbnz" => self.test_and_branch(),
            "adr" | "adrp" => self.code_address(),
            "dmb" | "dsb" | "isb" | "mrs" | "msr" | ".inst" | ".word" | ".long" => system(name, arguments),
            _ => return alone.map(|_| None),
        })
    }

    /// The distance to the label that is the last argument.
    fn distance(&self) -> Option<i32> {
        match (self.arguments.last()?, self.target?) {
            (Name(_), Target::Label(distance)) if distance % 4 == 0 && distance.unsigned_abs() < 1 << 20 => {
                Some(distance)
            }
            _ => None,
        }
    }

    fn near(&self, branch: Relative) -> Option<u32> {
        self.distance().filter(|&distance| branch.reaches(distance)).map(|distance| branch.to(distance))
    }

    fn direct(&mut self, word: u32, kind: RelocKind) -> Option<u32> {
        let [Name(_)] = self.arguments else { return None };
        self.distance().map(|distance| branch(word, distance)).or_else(|| self.relocated(word, kind))
    }

    fn test_and_branch(&self) -> Option<u32> {
        let if_zero = match (self.mnemonic.starts_with('t'), self.arguments) {
            (false, [Reg(reg), _]) => Relative::branch_if_zero(reg.size, reg.or_zero(reg.size)?),
            (true, &[Reg(reg), Number(bit), _]) if (0..reg.bits().into()).contains(&bit) => {
                Relative::branch_if_clear(bit as u32, reg.or_zero(reg.size)?)
            }
            _ => return None,
        };
        self.near(if self.mnemonic.ends_with("nz") { if_zero.negated() } else { if_zero })
    }

    fn code_address(&mut self) -> Option<u32> {
        let [Reg(to), Name(_)] = self.arguments else { return None };
        let to = to.or_zero(WIDE)?;
        if self.mnemonic == "adrp" {
            return self.relocated(with(ADRP, &[to]), reloc::PAGE);
        }
        Some(with(adr(self.distance()?), &[to]))
    }
}

fn system(name: &str, arguments: &[Argument]) -> Option<u32> {
    match (name, arguments) {
        ("dmb", [option]) => Some(DMB | option.word(&BARRIER_OPTIONS)?),
        ("dsb", [option]) => Some(DSB | option.word(&BARRIER_OPTIONS)?),
        ("isb", [option]) => option.word(&[("sy", ISB | SY)]),
        ("mrs", [Reg(to), from]) => Some(with(MRS | from.word(&SYSTEM_REGISTERS)?, &[to.or_zero(WIDE)?])),
        ("msr", [to, Reg(from)]) => Some(with(MSR | to.word(&SYSTEM_REGISTERS)?, &[from.or_zero(WIDE)?])),
        (_, &[Number(word)]) if name.starts_with('.') => u32::try_from(word).ok(),
        _ => None,
    }
}
