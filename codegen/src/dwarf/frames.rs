//! The unwind table, `.eh_frame`, which says at each instruction where the caller's frame and registers are.
//!
//! Unwinders and debuggers read the same table. A function's rules are encoded in its own job, in time linear in
//! the changes of its frame's state, and [`link::Object::add_unwind_table`] only joins them.

use gimli::constants::*;
use gimli::{AArch64, X86_64};
use ir::Arch;

use crate::{FRAME_RECORD_BYTES, Reg, RegSet};

const WORD: u8 = 8;

/// How far the frame is set up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum FrameState {
    #[default]
    Bare,
    /// The stack pointer points at the frame record.
    Pushed,
    /// The frame pointer does.
    Linked,
    /// The preserved registers are saved too, in a row downward from the frame record.
    Whole,
}

/// DWARF's numbers for registers.
#[derive(Clone, Copy)]
struct Numbers {
    arch: Arch,
    stack: u8,
    frame: u8,
    return_address: u8,
}

impl Numbers {
    fn of(arch: Arch) -> Numbers {
        let [stack, frame, return_address] = match arch {
            Arch::X86_64 => [X86_64::RSP, X86_64::RBP, X86_64::RA],
            _ => [AArch64::SP, AArch64::X29, AArch64::X30],
        }
        .map(|register| register.0 as u8);
        Numbers { arch, stack, frame, return_address }
    }

    fn register(self, reg: Reg) -> u8 {
        let number = reg.number();
        match self.arch {
            Arch::X86_64 => [0, 2, 1, 3, 7, 6, 4, 5].get(usize::from(number)).copied().unwrap_or(number),
            _ if RegSet::FLOATS.has(reg) => AArch64::V0.0 as u8 + number,
            _ => number,
        }
    }

    /// The rule for where the stack pointer stood before the call.
    fn frame_address(self, state: FrameState) -> [u8; 3] {
        let (base, offset) = match state {
            FrameState::Bare => (self.stack, if self.arch == Arch::X86_64 { WORD } else { 0 }),
            FrameState::Pushed => (self.stack, FRAME_RECORD_BYTES as u8),
            FrameState::Linked | FrameState::Whole => (self.frame, FRAME_RECORD_BYTES as u8),
        };
        [DW_CFA_def_cfa.0, base, offset]
    }

    /// Appends the rules that differ between two states.
    fn change(self, out: &mut Vec<u8>, old: FrameState, new: FrameState, saved: RegSet) {
        if self.frame_address(new) != self.frame_address(old) {
            out.extend(self.frame_address(new));
        }
        let differs = |from: FrameState| (old >= from) != (new >= from);
        let place = |words: u8| (new > old).then_some(words);
        if differs(FrameState::Pushed) {
            if self.arch != Arch::X86_64 {
                locate(out, self.return_address, place(1));
            }
            locate(out, self.frame, place(2));
        }
        if differs(FrameState::Whole) {
            saved.iter().zip(3..).for_each(|(reg, words)| locate(out, self.register(reg), place(words)));
        }
    }
}

/// Says that the caller's value of a register lies so many words below the frame's address, or else in itself.
fn locate(out: &mut Vec<u8>, register: u8, words: Option<u8>) {
    match (words, register < 64) {
        (Some(words), true) => out.extend([DW_CFA_offset.0 | register, words]),
        (Some(words), false) => out.extend([DW_CFA_offset_extended.0, register, words]),
        (None, true) => out.push(DW_CFA_restore.0 | register),
        (None, false) => out.extend([DW_CFA_restore_extended.0, register]),
    }
}

fn advance(out: &mut Vec<u8>, distance: u32) {
    let [b0, b1, b2, b3] = distance.to_le_bytes();
    match distance {
        0 => {}
        1..0x40 => out.push(DW_CFA_advance_loc.0 | b0),
        0x40..0x100 => out.extend([DW_CFA_advance_loc1.0, b0]),
        0x100..0x1_0000 => out.extend([DW_CFA_advance_loc2.0, b0, b1]),
        _ => out.extend([DW_CFA_advance_loc4.0, b0, b1, b2, b3]),
    }
}

/// Encodes a function's rules, given each state of its frame with the offset from which it holds.
pub(crate) fn frame_rules(arch: Arch, saved: RegSet, states: &[(u32, FrameState)]) -> Vec<u8> {
    let numbers = Numbers::of(arch);
    let last_whole = states.iter().rposition(|&(_, state)| state == FrameState::Whole).unwrap_or(0);
    let mut out = Vec::with_capacity(8 * states.len());
    let (mut at, mut old, mut is_remembered) = (0, FrameState::Bare, false);
    for (nth, &(offset, new)) in states.iter().enumerate() {
        advance(&mut out, offset - at);
        if new == FrameState::Whole && std::mem::take(&mut is_remembered) {
            out.push(DW_CFA_restore_state.0);
        } else {
            if old == FrameState::Whole && nth < last_whole {
                out.push(DW_CFA_remember_state.0);
                is_remembered = true;
            }
            numbers.change(&mut out, old, new, saved);
        }
        (at, old) = (offset, new);
    }
    out
}

/// The directives that give the same rules for a function of `size` bytes, each with its offset.
#[allow(non_upper_case_globals, reason = "DWARF's own names")]
pub(crate) fn rules_as_text(mut rules: &[u8], size: u32) -> Vec<(u32, String)> {
    let (mut lines, mut at) = (vec![(0, ".cfi_startproc".into())], 0);
    while let Some(&rule) = rules.split_off_first() {
        let mut next = |bytes: usize| {
            rules
                .split_off(..bytes)
                .unwrap_or_default()
                .iter()
                .rfold(0, |sum, &byte| sum << 8 | u32::from(byte))
        };
        let (kind, low) =
            (gimli::DwCfa(if rule < 0x40 { rule } else { rule & 0xc0 }), u32::from(rule & 0x3f));
        let text = match kind {
            DW_CFA_def_cfa => format!("def_cfa {}, {}", next(1), next(1)),
            DW_CFA_offset => format!("offset {low}, -{}", u32::from(WORD) * next(1)),
            DW_CFA_offset_extended => format!("offset {}, -{}", next(1), u32::from(WORD) * next(1)),
            DW_CFA_restore => format!("restore {low}"),
            DW_CFA_restore_extended => format!("restore {}", next(1)),
            DW_CFA_remember_state => "remember_state".into(),
            DW_CFA_restore_state => "restore_state".into(),
            _ => {
                at +=
                    if kind == DW_CFA_advance_loc { low } else { next(1 << (rule - DW_CFA_advance_loc1.0)) };
                continue;
            }
        };
        lines.push((at, format!(".cfi_{text}")));
    }
    lines.push((size, ".cfi_endproc".into()));
    lines
}
