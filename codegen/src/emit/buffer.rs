//! A function's bytes while its jumps have no size yet, and the constants behind its code.
//!
//! Jumps are recorded beside the bytes. All start short; those that do not reach are widened until
//! none changes, and the code is then copied once with the jumps in place.

use std::ops::DerefMut;

use ir::Sym;
use rustc_hash::FxHashMap;

use crate::dwarf::{Mark, Notes};
use crate::{Code, Reloc, RelocKind};

ir::index_type! {
    /// A place in the code.
    Label
}

/// In a relocation, stands for the start of the function's constants.
const LITERALS: Sym = Sym::NONE;
const ALIGN: u32 = 16;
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
    Align,
}

/// Bytes that will go in at `offset`.
#[derive(Clone, Copy)]
struct Gap<Jump> {
    offset: u32,
    insert: Insert<Jump>,
    size: u8,
    /// The size of all the gaps before it.
    before: u32,
}

#[derive(Clone, Copy, Default)]
struct Position {
    offset: u32,
    gaps_before: u32,
}

/// A table entry at `offset` among the constants: the address of `label`, or its distance from
/// the constant at `relative_to`.
struct Entry {
    offset: u32,
    label: Label,
    relative_to: Option<u32>,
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
    marks: Vec<(Label, Mark)>,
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
        self.marks.clear();
    }

    pub fn new_label(&mut self) -> Label {
        self.labels.push(Position::default());
        Label::new(self.labels.len() - 1)
    }

    #[inline]
    pub fn bind(&mut self, label: Label) {
        self.labels[label.index()] = Position { offset: self.offset(), gaps_before: self.gaps.len() as u32 };
    }

    pub fn mark(&mut self, mark: Mark) {
        let label = self.new_label();
        self.bind(label);
        self.marks.push((label, mark));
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
            size: E::SHORT_JUMP,
            before: 0,
        });
    }

    pub fn align(&mut self) {
        self.gaps.push(Gap {
            offset: self.offset(),
            insert: Insert::Align,
            size: ALIGN as u8 - 1,
            before: 0,
        });
    }

    fn start_literal(&mut self, align: u32) -> u32 {
        self.literals.resize(self.literals.len().next_multiple_of(align as usize), 0);
        self.literals.len() as u32
    }

    /// The offset among the constants of one of `bytes` bytes, aligned to its size.
    pub fn literal(&mut self, bits: u128, bytes: u32) -> u32 {
        self.literal_offsets.get(&(bits, bytes)).copied().unwrap_or_else(|| {
            let offset = self.start_literal(bytes);
            self.literals.extend_from_slice(&bits.to_le_bytes()[..bytes as usize]);
            self.literal_offsets.insert((bits, bytes), offset);
            offset
        })
    }

    /// A label for what lies `offset` bytes into the constants.
    pub fn literal_label(&mut self, offset: u32) -> Label {
        self.labels.push(Position { offset, gaps_before: AMONG_LITERALS });
        Label::new(self.labels.len() - 1)
    }

    /// The offset of a new table: of 32-bit distances from its start, or else of addresses.
    pub fn table(&mut self, labels: &[Label], relative: bool) -> u32 {
        let entry_bytes = if relative { 4 } else { 8 };
        let start = self.start_literal(entry_bytes);
        let mut offset = start;
        for &label in labels {
            self.entries.push(Entry { offset, label, relative_to: relative.then_some(start) });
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
            self.entries.push(Entry { offset: self.next_handler, label, relative_to: Some(0) });
            self.next_handler += 4;
        }
    }

    fn position(&self, label: Label) -> u32 {
        let Position { offset, gaps_before } = self.labels[label.index()];
        offset + self.gaps.get(gaps_before as usize).map_or(self.literals_start, |gap| gap.before)
    }

    /// Sums the gaps. Padding counts as the most that it could be, unless `exact`.
    fn measure(&mut self, exact: bool) {
        let mut before = 0;
        for gap in &mut self.gaps {
            gap.before = before;
            if exact && matches!(gap.insert, Insert::Align) {
                gap.size = ((gap.offset + before).wrapping_neg() % ALIGN) as u8;
            }
            before += u32::from(gap.size);
        }
        self.literals_start = self.offset() + before;
    }

    fn widen(&mut self, all: bool) -> bool {
        let mut changed = false;
        for at in 0..self.gaps.len() {
            if let Gap { insert: Insert::Jump(jump, to), size, offset, before } = self.gaps[at]
                && size == E::SHORT_JUMP
                && (all || !E::reaches(jump, self.position(to).wrapping_sub(offset + before) as i32))
            {
                self.gaps[at].size = E::long_size(jump);
                changed = true;
            }
        }
        changed
    }

    /// The finished function `sym`, which is aligned only if `aligned` or its constants need it.
    pub(super) fn finish(&mut self, sym: Sym, aligned: bool) -> Code {
        // A last gap gives every label one to look at. It is never filled.
        self.align();
        for round in 0..=MAX_ROUNDS {
            self.measure(false);
            if !self.widen(round == MAX_ROUNDS) {
                break;
            }
        }
        self.measure(true);
        let mut code =
            Code { align: if aligned || !self.literals.is_empty() { ALIGN } else { 1 }, ..Code::default() };
        self.copy_text(&mut code);
        if !self.literals.is_empty() {
            code.bytes.resize(code.bytes.len().next_multiple_of(ALIGN as usize), E::FILLER);
        }
        let literals = code.bytes.len() as u32;
        code.bytes.extend_from_slice(&self.literals);
        self.relocate(&mut code, sym, literals);
        if !self.marks.is_empty() {
            let marks = self.marks.iter().map(|&(label, mark)| (self.position(label), mark)).collect();
            code.notes = Some(Box::new(Notes { marks, ..Notes::default() }));
        }
        code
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
                Insert::Align => E::pad(out, gap.size.into()),
                Insert::Jump(jump, to) => {
                    let distance = self.position(to).wrapping_sub(out.len() as u32) as i32;
                    E::write_jump(out, jump, gap.size, distance);
                }
            }
        }
        out.extend_from_slice(&bytes[copied..]);
    }

    fn relocate(&self, code: &mut Code, sym: Sym, literals: u32) {
        let Code { bytes, relocs, .. } = code;
        let mut patch = |at: u32, word: u32| bytes[at as usize..][..4].copy_from_slice(&word.to_le_bytes());
        relocs.reserve_exact(self.code.relocs.len() + self.entries.len());
        let mut next_gap = 0;
        for &reloc in &self.code.relocs {
            next_gap += self.gaps[next_gap..].iter().take_while(|gap| gap.offset <= reloc.offset).count();
            let offset = reloc.offset + self.gaps[next_gap].before;
            let target = literals.wrapping_add_signed(reloc.addend);
            match (reloc.sym, reloc.kind) {
                (LITERALS, RelocKind::Rel32) => patch(offset, target.wrapping_sub(offset)),
                (LITERALS, kind) => relocs.push(Reloc { offset, kind, sym, addend: target as i32 }),
                _ => relocs.push(Reloc { offset, ..reloc }),
            }
        }
        for entry in &self.entries {
            let (offset, target) = (literals + entry.offset, self.position(entry.label));
            match entry.relative_to {
                Some(start) => patch(offset, target.wrapping_sub(literals + start)),
                None => relocs.push(Reloc { offset, kind: RelocKind::Abs64, sym, addend: target as i32 }),
            }
        }
    }
}
