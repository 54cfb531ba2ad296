//! A function's bytes while its jumps have no size yet, and the constants behind its code.
//!
//! Jumps are recorded beside the bytes. All start short; those that do not reach are widened until
//! none changes, and the code is then copied once with the jumps in place.

mod tails;

use std::ops::DerefMut;

use ir::source::Line;
use ir::{Arch, Sym};
use rustc_hash::FxHashMap;

use crate::asm::Statement;
use crate::dwarf::{FrameState, frame_rules};
use crate::{Code, RegSet, Reloc, RelocKind};
pub use tails::Sharing;

ir::index_type! {
    /// A place in the code.
    Label
}

/// In a relocation, stands for the start of the function's constants.
const LITERALS: Sym = Sym::NONE;
/// That of functions and constants.
pub(super) const ALIGN: u32 = 16;
/// A small loop runs far slower if it touches one more of these than it must.
const LINE: u32 = 64;
/// A longer loop hardly notices, and more padding costs more than it gains.
const MAX_FITTED: u32 = 3 * LINE;
const MAX_PADDING: u32 = 48;
/// After this many rounds every jump is made long, which keeps the time linear.
const MAX_ROUNDS: u32 = 12;
/// In `Position::gaps_before`: the offset counts from the start of the constants.
const AMONG_LITERALS: u32 = u32::MAX;

/// Instructions as they are written.
#[derive(Default)]
pub struct Written {
    pub bytes: Vec<u8>,
    /// In order of offset. Those of `Sym::NONE` refer to the function's constants.
    pub relocs: Vec<Reloc>,
}

impl Written {
    /// Has the linker complete what is written next.
    #[inline]
    pub fn reloc(&mut self, kind: RelocKind, sym: Sym, addend: i32) {
        self.relocs.push(Reloc { offset: self.bytes.len() as u32, kind, sym, addend });
    }
}

/// A machine's writer of instructions, and its jumps. A jump is whatever names a label, and has a short form
/// and a long one.
pub trait Encoding: Default + DerefMut<Target = Written> {
    type Jump: Copy;

    /// What every instruction is aligned to.
    const UNIT: u32;
    const SHORT_JUMP: u8;
    /// What lies between the instructions and the constants.
    const FILLER: u8;

    fn long_size(jump: Self::Jump) -> u8;

    /// Whether the short form reaches `distance` bytes from its own start.
    fn reaches(jump: Self::Jump, distance: i32) -> bool;

    fn write_jump(out: &mut Vec<u8>, jump: Self::Jump, size: u8, distance: i32);

    fn pad(out: &mut Vec<u8>, bytes: usize);
}

#[derive(Clone, Copy)]
enum Insert<Jump> {
    Jump(Jump, Label),
    Align(u32),
    /// Padding that lets the code up to the label touch as few cache lines as can be.
    Fit(Label),
}

/// Bytes that will go in at `offset`.
#[derive(Clone, Copy)]
struct Gap<Jump> {
    offset: u32,
    insert: Insert<Jump>,
    size: u32,
    /// The size of all the gaps before it.
    before: u32,
}

/// A place in the code as it is written.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Position {
    offset: u32,
    gaps_before: u32,
}

/// How a table names a place in the code.
#[derive(Clone, Copy)]
pub enum Naming {
    Address,
    /// By its distance from the table, in 32 bits.
    Distance,
    /// By how many words of four bytes lie between it and the table, in 16 bits.
    WordsBefore,
}

/// An entry at `offset` among the constants, of the table that starts at `table`.
struct Entry {
    offset: u32,
    label: Label,
    table: u32,
    naming: Naming,
}

#[derive(Default)]
pub struct Buffer<E: Encoding> {
    pub code: E,
    gaps: Vec<Gap<<E as Encoding>::Jump>>,
    labels: Vec<Position>,
    literals: Vec<u8>,
    /// As the gaps were last measured.
    literals_start: u32,
    literal_offsets: FxHashMap<(u128, u32), u32>,
    entries: Vec<Entry>,
    /// Where the next entry of the unwinder's table goes.
    next_handler: u32,
    /// The greatest alignment that a place in the code asks for.
    align: u32,
    literal_align: u32,
    lines: Vec<(Position, Line)>,
    /// Each differs from the last, and lies further on.
    states: Vec<(Position, FrameState)>,
    placed_states: Vec<(u32, FrameState)>,
    /// The `asm` that is more than its bytes.
    statements: Vec<(Position, Statement)>,
    tails: tails::Tails,
}

impl<E: Encoding> Buffer<E> {
    /// Empties the buffer, and makes the first `labels` labels.
    pub(super) fn reset(&mut self, labels: usize) {
        self.code.bytes.clear();
        self.code.relocs.clear();
        self.gaps.clear();
        ir::refill(&mut self.labels, labels, Position::default());
        self.literals.clear();
        if !self.literal_offsets.is_empty() {
            self.literal_offsets = FxHashMap::default();
        }
        self.entries.clear();
        (self.align, self.literal_align) = (1, ALIGN);
        self.lines.clear();
        self.states.clear();
        self.statements.clear();
        self.tails.reset();
    }

    pub fn new_label(&mut self) -> Label {
        self.labels.push(Position::default());
        Label::new(self.labels.len() - 1)
    }

    #[inline]
    pub fn here(&self) -> Position {
        Position { offset: self.offset(), gaps_before: self.gaps.len() as u32 }
    }

    #[inline]
    pub fn bind(&mut self, label: Label) {
        self.labels[label.index()] = self.here();
        self.tails.cut();
    }

    pub(super) fn mark_line(&mut self, line: Line) {
        self.lines.push((self.here(), line));
    }

    #[inline]
    pub(super) fn mark_frame(&mut self, state: FrameState) {
        let current = |states: &[(Position, FrameState)]| states.last().map_or(FrameState::Bare, |it| it.1);
        if state != current(&self.states) {
            let here = self.here();
            self.states.pop_if(|(at, _)| *at == here);
            self.states.extend((state != current(&self.states)).then_some((here, state)));
        }
    }

    /// How many bytes there are so far, jumps aside.
    #[inline]
    pub fn offset(&self) -> u32 {
        self.code.bytes.len() as u32
    }

    #[inline]
    pub fn jump(&mut self, jump: E::Jump, to: Label) {
        self.gaps.push(Gap {
            offset: self.offset(),
            insert: Insert::Jump(jump, to),
            size: E::SHORT_JUMP.into(),
            before: 0,
        });
    }

    /// It was assembled as if it started at a multiple of its greatest alignment, and is put there.
    pub(super) fn statement(&mut self, statement: Statement) {
        let (bytes, align) = statement.assembly.code();
        if align > E::UNIT {
            self.align(align);
        }
        let start = self.here();
        self.code.bytes.extend_from_slice(bytes);
        self.tails.cut();
        self.statements.extend((!statement.assembly.is_plain()).then_some((start, statement)));
    }

    fn align(&mut self, align: u32) {
        self.align = self.align.max(align);
        self.gaps.push(Gap {
            offset: self.offset(),
            insert: Insert::Align(align),
            size: align - 1,
            before: 0,
        });
    }

    /// Keeps the code from here to `end`, which has no padding of its own, within few cache lines.
    pub(super) fn fit_lines(&mut self, end: Label) {
        self.align = self.align.max(LINE);
        self.gaps.push(Gap { offset: self.offset(), insert: Insert::Fit(end), size: MAX_PADDING, before: 0 });
    }

    fn start_literal(&mut self, align: u32) -> u32 {
        self.literals.resize(self.literals.len().next_multiple_of(align as usize), 0);
        self.literals.len() as u32
    }

    /// The offset among the constants of one of `bytes` bytes, aligned to its size. One of 32 has `bits` twice.
    pub fn literal(&mut self, bits: u128, bytes: u32) -> u32 {
        self.literal_offsets.get(&(bits, bytes)).copied().unwrap_or_else(|| {
            let offset = self.start_literal(bytes);
            self.literals.extend(bits.to_le_bytes().into_iter().cycle().take(bytes as usize));
            self.literal_align = self.literal_align.max(bytes);
            self.literal_offsets.insert((bits, bytes), offset);
            offset
        })
    }

    /// A label for what lies `offset` bytes into the constants.
    pub fn literal_label(&mut self, offset: u32) -> Label {
        self.labels.push(Position { offset, gaps_before: AMONG_LITERALS });
        Label::new(self.labels.len() - 1)
    }

    /// The offset of a new table.
    pub fn table(&mut self, labels: &[Label], naming: Naming) -> u32 {
        let entry_bytes = [8, 4, 2][naming as usize];
        let start = self.start_literal(entry_bytes.max(4));
        let mut offset = start;
        for &label in labels {
            self.entries.push(Entry { offset, label, table: start, naming });
            offset += entry_bytes;
        }
        self.literals.resize(offset as usize, 0);
        start
    }

    /// Makes the unwinder's table, with room for `count` handlers, the first of the constants.
    pub(super) fn start_unwind_table(&mut self, saved: u32, count: u32) {
        self.literals.extend([saved, count].map(u32::to_le_bytes).as_flattened());
        self.next_handler = self.literals.len() as u32;
        self.literals.resize(self.literals.len() + 8 * count as usize, 0);
    }

    pub(super) fn add_handler(&mut self, return_address: Label, handler: Label) {
        for label in [return_address, handler] {
            self.entries.push(Entry { offset: self.next_handler, label, table: 0, naming: Naming::Distance });
            self.next_handler += 4;
        }
    }

    fn position(&self, label: Label) -> u32 {
        self.final_offset(self.labels[label.index()])
    }

    fn final_offset(&self, Position { offset, gaps_before }: Position) -> u32 {
        offset + self.gaps.get(gaps_before as usize).map_or(self.literals_start, |gap| gap.before)
    }

    /// Sums the gaps. Padding counts as the most that it could be, unless `exact`.
    fn measure(&mut self, exact: bool) {
        let mut before = 0;
        for at in 0..self.gaps.len() {
            let gap = self.gaps[at];
            let padding = |align: u32| (gap.offset + before).wrapping_neg() & (align - 1);
            let size = match gap.insert {
                Insert::Align(align) if exact => padding(align),
                Insert::Fit(end) if exact => {
                    // The later gaps still have the sums of the last round.
                    let length = self.position(end).wrapping_sub(gap.offset + gap.before + gap.size);
                    let saves_line = length.saturating_sub(1) % LINE >= padding(LINE);
                    if saves_line && length <= MAX_FITTED && padding(LINE) <= MAX_PADDING {
                        padding(LINE)
                    } else {
                        0
                    }
                }
                _ => gap.size,
            };
            (self.gaps[at].before, self.gaps[at].size) = (before, size);
            before += size;
        }
        self.literals_start = self.offset() + before;
    }

    fn widen(&mut self, all: bool) -> bool {
        let mut changed = false;
        for at in 0..self.gaps.len() {
            if let Gap { insert: Insert::Jump(jump, to), size, offset, before } = self.gaps[at]
                && size == E::SHORT_JUMP.into()
                && (all || !E::reaches(jump, self.position(to).wrapping_sub(offset + before) as i32))
            {
                self.gaps[at].size = E::long_size(jump).into();
                changed = true;
            }
        }
        changed
    }

    /// The finished function `sym`, which is aligned beyond `align` only if its contents need it.
    pub(super) fn finish(&mut self, sym: Sym, align: u32) -> Code {
        self.literals.resize(self.literals.len().next_multiple_of(4), 0);
        let align = align.max(self.align).max(if self.literals.is_empty() { 1 } else { self.literal_align });
        // A last gap gives every label one to look at, and ends where the constants start.
        self.align(self.literal_align);
        for round in 0..=MAX_ROUNDS {
            self.measure(false);
            if !self.widen(round == MAX_ROUNDS) {
                break;
            }
        }
        self.measure(true);
        let mut code = Code { align, ..Code::default() };
        self.copy_text(&mut code);
        if !self.literals.is_empty() {
            code.bytes.resize(code.bytes.len().next_multiple_of(self.literal_align as usize), E::FILLER);
        }
        let literals = code.bytes.len() as u32;
        code.bytes.extend_from_slice(&self.literals);
        self.relocate(&mut code, sym, literals);
        let statements = std::mem::take(&mut self.statements).into_iter();
        code.statements = statements.map(|(at, statement)| (self.final_offset(at), statement)).collect();
        code
    }

    /// The lines of the function that was just finished, each with its offset.
    pub(super) fn lines(&self) -> Vec<(u32, Line)> {
        self.lines.iter().map(|&(at, line)| (self.final_offset(at), line)).collect()
    }

    /// Its rules for the unwind table.
    pub(super) fn frame_rules(&mut self, arch: Arch, saved: RegSet) -> Vec<u8> {
        let mut placed = std::mem::take(&mut self.placed_states);
        placed.clear();
        placed.extend(self.states.iter().map(|&(at, state)| (self.final_offset(at), state)));
        self.placed_states = placed;
        frame_rules(arch, saved, &self.placed_states)
    }

    fn copy_text(&self, code: &mut Code) {
        let (end, gaps) = self.gaps.split_last().expect("`finish` added a gap");
        code.text_size = end.offset + end.before;
        let (out, bytes) = (&mut code.bytes, &self.code.bytes);
        out.reserve_exact(code.text_size as usize + ALIGN as usize + self.literals.len());
        let mut copied = 0;
        for gap in gaps {
            out.extend_from_slice(&bytes[copied..gap.offset as usize]);
            copied = gap.offset as usize;
            match gap.insert {
                Insert::Align(_) | Insert::Fit(_) => E::pad(out, gap.size as usize),
                Insert::Jump(jump, to) => {
                    let distance = self.position(to).wrapping_sub(out.len() as u32) as i32;
                    E::write_jump(out, jump, gap.size as u8, distance);
                }
            }
        }
        out.extend_from_slice(&bytes[copied..]);
    }

    fn relocate(&self, code: &mut Code, sym: Sym, literals: u32) {
        let Code { bytes, relocs, .. } = code;
        let mut patch = |at: u32, new: &[u8]| bytes[at as usize..][..new.len()].copy_from_slice(new);
        relocs.reserve_exact(self.code.relocs.len() + self.entries.len());
        let mut next_gap = 0;
        for &reloc in &self.code.relocs {
            next_gap += self.gaps[next_gap..].iter().take_while(|gap| gap.offset <= reloc.offset).count();
            let offset = reloc.offset + self.gaps[next_gap].before;
            let target = literals.wrapping_add_signed(reloc.addend);
            match (reloc.sym, reloc.kind) {
                (LITERALS, RelocKind::Rel32) => patch(offset, &target.wrapping_sub(offset).to_le_bytes()),
                (LITERALS, kind) => relocs.push(Reloc { offset, kind, sym, addend: target as i32 }),
                _ => relocs.push(Reloc { offset, ..reloc }),
            }
        }
        for entry in &self.entries {
            let (offset, target) = (literals + entry.offset, self.position(entry.label));
            let distance = target.wrapping_sub(literals + entry.table);
            match entry.naming {
                Naming::Distance => patch(offset, &distance.to_le_bytes()),
                Naming::WordsBefore => patch(offset, &((distance.wrapping_neg() / 4) as u16).to_le_bytes()),
                Naming::Address => {
                    relocs.push(Reloc { offset, kind: RelocKind::Abs64, sym, addend: target as i32 })
                }
            }
        }
    }
}
