//! The unwind tables, which say at each instruction where the caller's frame and registers are.

use gimli::write::{CallFrameInstruction as Rule, CommonInformationEntry, FrameDescriptionEntry, FrameTable};
use gimli::{AArch64, Register, X86_64};
use ir::Arch;

use super::{ENCODING, FrameState, Function, Mark, address};
use crate::{FRAME_RECORD_BYTES, Reg, RegSet};

const WORD: i32 = 8;

struct Machine {
    arch: Arch,
    stack: Register,
    frame: Register,
    return_address: Register,
}

pub fn table(arch: Arch, functions: &[Function]) -> FrameTable {
    let machine = match arch {
        Arch::X86_64 => Machine { arch, stack: X86_64::RSP, frame: X86_64::RBP, return_address: X86_64::RA },
        _ => Machine { arch, stack: AArch64::SP, frame: AArch64::X29, return_address: AArch64::X30 },
    };
    let mut common = CommonInformationEntry::new(ENCODING, 1, -WORD as i8, machine.return_address);
    common.add_instruction(machine.frame_address(FrameState::Bare));
    if arch == Arch::X86_64 {
        common.add_instruction(Rule::Offset(machine.return_address, -WORD));
    }
    let mut table = FrameTable::default();
    let common = table.add_cie(common);
    functions.iter().for_each(|function| table.add_fde(common, machine.describe(function)));
    table
}

impl Machine {
    fn frame_address(&self, state: FrameState) -> Rule {
        match state {
            FrameState::Bare => Rule::Cfa(self.stack, if self.arch == Arch::X86_64 { WORD } else { 0 }),
            FrameState::Pushed => Rule::Cfa(self.stack, FRAME_RECORD_BYTES),
            FrameState::Linked | FrameState::Whole => Rule::Cfa(self.frame, FRAME_RECORD_BYTES),
        }
    }

    fn number(&self, reg: Reg) -> Register {
        let number = u16::from(reg.number());
        match self.arch {
            Arch::X86_64 => {
                Register([0, 2, 1, 3, 7, 6, 4, 5].get(usize::from(number)).copied().unwrap_or(number))
            }
            _ if RegSet::FLOATS.has(reg) => Register(AArch64::V0.0 + number),
            _ => Register(number),
        }
    }

    /// Each register that the function saves, with the state from which on it is, and its place.
    fn saves(&self, function: &Function) -> Vec<(FrameState, Register, i32)> {
        let mut saves = vec![
            (FrameState::Pushed, self.frame, -FRAME_RECORD_BYTES),
            (FrameState::Pushed, self.return_address, -WORD),
        ];
        for &(_, mark) in &function.notes.marks {
            if let Mark::Saves(reg, offset) = mark {
                let save = (FrameState::Whole, self.number(reg), offset - FRAME_RECORD_BYTES);
                saves.extend((!saves.contains(&save)).then_some(save));
            }
        }
        saves
    }

    fn describe(&self, function: &Function) -> FrameDescriptionEntry {
        let mut entry = FrameDescriptionEntry::new(address(function.sym, 0), function.size);
        let (saves, mut old) = (self.saves(function), FrameState::Bare);
        for &(offset, mark) in function.notes.marks.iter().filter(|&&(offset, _)| offset < function.size) {
            let Mark::Frame(new) = mark else { continue };
            if self.frame_address(new) != self.frame_address(old) {
                entry.add_instruction(offset, self.frame_address(new));
            }
            for &(from, register, place) in saves.iter().filter(|&&(from, ..)| (old >= from) != (new >= from))
            {
                let rule = if new >= from { Rule::Offset(register, place) } else { Rule::Restore(register) };
                entry.add_instruction(offset, rule);
            }
            old = new;
        }
        entry
    }
}
