//! AArch64's relocations: the fields of its instructions, and its ways to find a thread-local.

use crate::relocate::Misfit;
use crate::{Reloc, RelocKind};

/// The field of an instruction that a relocation fills.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// A word offset of this many bits, in a branch or the load of a literal.
    Words(u8),
    /// The offset of a `bl`, which may go through a veneer.
    Call,
    /// The offset of a `b`, which may too.
    Jump,
    /// The byte offset of an `adr`.
    Bytes21,
    /// The page offset of an `adrp`.
    Page21,
    /// The low 12 bits, in an `add` or an access of `1 << scale` bytes.
    Low12 { scale: u8 },
    /// All of a 12-bit value, in an `add`.
    Whole12,
    /// The upper half of a 24-bit value, in an `add`.
    High12,
    /// The distance from the page of the global offset table, in a load of 8 bytes.
    FromGotPage15,
    /// Sixteen bits from bit `16 * group` on, in a `movz` or `movk`. The last group must hold all the rest.
    Move { group: u8, is_last: bool },
}

/// What an instruction's field is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Address,
    /// The word of the global offset table that holds the address.
    GotEntry,
    /// A thread-local's offset from the thread pointer.
    TlsOffset,
    /// The word of the global offset table that holds that offset.
    TlsGotEntry,
    /// The descriptor whose function gives that offset.
    TlsDescriptor,
    /// The argument of a call that finds a thread-local in any module.
    TlsIndex,
}

const NOP: u32 = 0xd503_201f;
/// `movz x0, #0, lsl #16` and `movk x0, #0`, with the fields that make them load a thread-local's offset.
const LOAD_UPPER: (u32, Field) = (0xd2a0_0000, Field::Move { group: 1, is_last: true });
const LOAD_LOWER: (u32, Field) = (0xf280_0000, Field::Move { group: 0, is_last: false });
/// `mrs x1, tpidr_el0` and `add x0, x1, x0`
const ADD_THREAD_POINTER: [u32; 2] = [0xd53b_d041, 0x8b00_0020];
const REGISTER_MASK: u32 = 31;
const PAGE_BITS: u32 = 12;
/// A thread's block starts behind this many bytes at its thread pointer.
pub(crate) const THREAD_CONTROL_BLOCK: u64 = 16;

impl Field {
    /// What is taken from the target's address. `at` is the instruction's address, and `got` the table's.
    pub(crate) fn origin(self, at: u64, got: u64) -> u64 {
        match self {
            _ if self.is_distance() => at,
            Field::Page21 => at >> PAGE_BITS << PAGE_BITS,
            Field::FromGotPage15 => got >> PAGE_BITS << PAGE_BITS,
            _ => 0,
        }
    }

    /// Whether it counts bytes from its own instruction.
    pub fn is_distance(self) -> bool {
        matches!(self, Field::Words(_) | Field::Call | Field::Jump | Field::Bytes21)
    }

    /// As `write`, for an assembler.
    pub fn fill(self, code: &mut [u8], value: i64) -> Result<(), &'static str> {
        self.write(code, value as u64)
            .map_err(|misfit| if misfit == Misfit::Range { "out of reach" } else { "not aligned" })
    }

    /// Puts `value` into the instruction at the start of `code`, or says why it does not fit.
    pub(crate) fn write(self, code: &mut [u8], value: u64) -> Result<(), Misfit> {
        let signed = |value: u64, dropped: u32, bits: u32| {
            let kept = value as i64 >> dropped;
            if matches!(kept >> (bits - 1), 0 | -1) { Ok(kept as u32) } else { Err(Misfit::Range) }
        };
        let below = |bits: u32| if value.unbounded_shr(bits) == 0 { Ok(value) } else { Err(Misfit::Range) };
        let scaled = |value: u64, scale: u8| {
            if value.is_multiple_of(1 << scale) { Ok(value >> scale) } else { Err(Misfit::Alignment) }
        };
        let (immediate, position, bits) = match self {
            Field::Call | Field::Jump => (scaled(value, 2).and(signed(value, 2, 26))?, 0, 26),
            Field::Words(bits) => (scaled(value, 2).and(signed(value, 2, bits.into()))?, 5, bits),
            Field::Bytes21 | Field::Page21 => {
                let offset = signed(value, if self == Field::Page21 { PAGE_BITS } else { 0 }, 21)?;
                insert(code, offset, 29, 2);
                (offset >> 2, 5, 19)
            }
            Field::Low12 { scale } => (scaled(value & 0xfff, scale)? as u32, 10, 12),
            Field::Whole12 => (below(12)? as u32, 10, 12),
            Field::High12 => (below(24)? as u32 >> 12, 10, 12),
            Field::FromGotPage15 => (scaled(below(15)?, 3)? as u32, 10, 12),
            Field::Move { group, is_last } => {
                let start = 16 * u32::from(group);
                ((below(if is_last { start + 16 } else { u64::BITS })? >> start) as u32, 5, 16)
            }
        };
        insert(code, immediate, position, bits);
        Ok(())
    }
}

fn instruction(code: &[u8], at: u32) -> Option<u32> {
    Some(u32::from_le_bytes(*code.get(at as usize..)?.first_chunk()?))
}

fn replace(code: &mut [u8], at: u32, instruction: u32) {
    code[at as usize..][..4].copy_from_slice(&instruction.to_le_bytes());
}

fn insert(code: &mut [u8], immediate: u32, position: u8, bits: u8) {
    let mask = ((1 << bits) - 1) << position;
    let old = instruction(code, 0).expect("a field lies within its piece");
    replace(code, 0, old & !mask | immediate << position & mask);
}

fn load_offset(code: &mut [u8], reloc: &mut Reloc, (instruction, field): (u32, Field), register: u32) {
    replace(code, reloc.offset, instruction | register);
    reloc.kind = RelocKind::Aarch64(Subject::TlsOffset, field);
}

/// Rewrites one instruction of a call through a descriptor, so that they load the offset into `x0`.
pub(crate) fn descriptor(code: &mut [u8], relocs: &mut [Reloc]) -> Option<()> {
    let reloc = &mut relocs[0];
    match reloc.kind {
        RelocKind::Aarch64(_, Field::Page21 | Field::Words(_)) => load_offset(code, reloc, LOAD_UPPER, 0),
        RelocKind::Aarch64(_, Field::Low12 { scale: 3 } | Field::Bytes21) => {
            load_offset(code, reloc, LOAD_LOWER, 0)
        }
        _ => {
            replace(code, reloc.offset, NOP);
            reloc.kind = RelocKind::None;
        }
    }
    Some(())
}

/// `adrp x0; add x0; bl __tls_get_addr; nop` loads the offset, and adds the thread pointer.
pub(crate) fn general_dynamic(code: &mut [u8], relocs: &mut [Reloc]) -> Option<()> {
    let [page, low, call, ..] = relocs else { return None };
    let start = page.offset;
    if (low.offset, call.offset) != (start + 4, start + 8) || instruction(code, start + 12)? != NOP {
        return None;
    }
    load_offset(code, page, LOAD_UPPER, 0);
    load_offset(code, low, LOAD_LOWER, 0);
    replace(code, start + 8, ADD_THREAD_POINTER[0]);
    replace(code, start + 12, ADD_THREAD_POINTER[1]);
    call.kind = RelocKind::None;
    Some(())
}

/// `adrp xN; ldr xN, [xN]` loads the offset without the table. Any other use of the table stays as it is.
pub(crate) fn initial_exec(code: &mut [u8], relocs: &mut [Reloc]) -> Option<()> {
    let [page, load, ..] = relocs else { return Some(()) };
    let register = instruction(code, page.offset)? & REGISTER_MASK;
    let is_load = load.kind == RelocKind::Aarch64(Subject::TlsGotEntry, Field::Low12 { scale: 3 });
    if is_load && (load.offset, load.symbol) == (page.offset + 4, page.symbol) {
        let second = instruction(code, load.offset)?;
        if [second, second >> 5].map(|field| field & REGISTER_MASK) == [register; 2] {
            load_offset(code, page, LOAD_UPPER, register);
            load_offset(code, load, LOAD_LOWER, register);
        }
    }
    Some(())
}
