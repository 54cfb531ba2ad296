//! A function's bytes while its jumps have no size yet, and the constants behind its code.
//!
//! Jumps are recorded beside the bytes. All start short; those that do not reach are widened until
//! none changes, and the code is then copied once with the jumps in place.

use codegen::{Code, Reloc, RelocKind};
use ir::Sym;
use rustc_hash::FxHashMap;

use crate::encode::{Address, Encoder, NO_REG, RIP, pad_with_nops};
use crate::inst::Cc;

ir::index_type! {
    /// A place in the code.
    Label
}

/// In a relocation, stands for the start of the function's constants.
const LITERALS: Sym = Sym::NONE;
const ALIGN: u32 = 16;
/// After this many rounds every jump is made long, which keeps the time linear.
const MAX_ROUNDS: u32 = 12;
const SHORT_JUMP: u8 = 2;

#[derive(Clone, Copy)]
enum Insert {
    Jump(Option<Cc>, Label),
    Align,
}

/// Bytes that will go in at `offset`.
#[derive(Clone, Copy)]
struct Gap {
    offset: u32,
    insert: Insert,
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
pub struct Buffer {
    pub code: Encoder,
    gaps: Vec<Gap>,
    labels: Vec<Position>,
    literals: Vec<u8>,
    literal_offsets: FxHashMap<(u128, u32), u32>,
    entries: Vec<Entry>,
}

impl Buffer {
    /// Empties the buffer, and makes the first `labels` labels.
    pub fn reset(&mut self, labels: usize) {
        self.code.bytes.clear();
        self.code.relocs.clear();
        self.gaps.clear();
        ir::refill(&mut self.labels, labels, Position::default());
        self.literals.clear();
        if !self.literal_offsets.is_empty() {
            self.literal_offsets = FxHashMap::default();
        }
        self.entries.clear();
    }

    pub fn new_label(&mut self) -> Label {
        self.labels.push(Position::default());
        Label::new(self.labels.len() - 1)
    }

    #[inline]
    pub fn bind(&mut self, label: Label) {
        self.labels[label.index()] = Position { offset: self.offset(), gaps_before: self.gaps.len() as u32 };
    }

    /// How many bytes there are so far, jumps aside.
    #[inline]
    pub fn offset(&self) -> u32 {
        self.code.bytes.len() as u32
    }

    #[inline]
    pub fn jump(&mut self, cc: Option<Cc>, to: Label) {
        self.gaps.push(Gap {
            offset: self.offset(),
            insert: Insert::Jump(cc, to),
            size: SHORT_JUMP,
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

    /// The address of a constant of `bytes` bytes, aligned to its size.
    pub fn literal(&mut self, bits: u128, bytes: u32) -> Address {
        let offset = self.literal_offsets.get(&(bits, bytes)).copied().unwrap_or_else(|| {
            let offset = self.start_literal(bytes);
            self.literals.extend_from_slice(&bits.to_le_bytes()[..bytes as usize]);
            self.literal_offsets.insert((bits, bytes), offset);
            offset
        });
        Address::of_symbol(RIP, RelocKind::Rel32, LITERALS, offset as i32)
    }

    /// The address of a new table: of 32-bit distances from its start, or else of addresses.
    pub fn table(&mut self, labels: impl Iterator<Item = Label>, relative: bool) -> Address {
        let entry_bytes = if relative { 4 } else { 8 };
        let start = self.start_literal(entry_bytes);
        let mut offset = start;
        for label in labels {
            self.entries.push(Entry { offset, label, relative_to: relative.then_some(start) });
            offset += entry_bytes;
        }
        self.literals.resize(offset as usize, 0);
        let (base, kind) = if relative { (RIP, RelocKind::Rel32) } else { (NO_REG, RelocKind::Abs32) };
        Address::of_symbol(base, kind, LITERALS, start as i32)
    }

    fn position(&self, label: Label) -> u32 {
        let Position { offset, gaps_before } = self.labels[label.index()];
        offset + self.gaps[gaps_before as usize].before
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
    }

    fn widen(&mut self, all: bool) -> bool {
        let mut changed = false;
        for at in 0..self.gaps.len() {
            if let Gap { insert: Insert::Jump(cc, to), size: SHORT_JUMP, offset, before } = self.gaps[at] {
                let distance = self.position(to).wrapping_sub(offset + before + u32::from(SHORT_JUMP)) as i32;
                if all || i8::try_from(distance).is_err() {
                    self.gaps[at].size = if cc.is_some() { 6 } else { 5 };
                    changed = true;
                }
            }
        }
        changed
    }

    /// The finished function `sym`, which is aligned only if `aligned` or its constants need it.
    pub fn finish(&mut self, sym: Sym, aligned: bool) -> Code {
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
            code.bytes.resize(code.bytes.len().next_multiple_of(ALIGN as usize), 0xcc);
        }
        let literals = code.bytes.len() as u32;
        code.bytes.extend_from_slice(&self.literals);
        self.relocate(&mut code, sym, literals);
        code
    }

    fn copy_text(&self, code: &mut Code) {
        let (end, gaps) = self.gaps.split_last().expect("`finish` added a gap");
        code.text_size = end.offset + end.before;
        let out = &mut code.bytes;
        out.reserve_exact(code.text_size as usize + ALIGN as usize + self.literals.len());
        let mut copied = 0;
        for gap in gaps {
            out.extend_from_slice(&self.code.bytes[copied..gap.offset as usize]);
            copied = gap.offset as usize;
            let Insert::Jump(cc, to) = gap.insert else {
                pad_with_nops(out, gap.size.into());
                continue;
            };
            let [d0, d1, d2, d3] =
                self.position(to).wrapping_sub(out.len() as u32 + u32::from(gap.size)).to_le_bytes();
            match (cc, gap.size) {
                (None, SHORT_JUMP) => out.extend([0xeb, d0]),
                (Some(cc), SHORT_JUMP) => out.extend([0x70 + cc.0, d0]),
                (None, _) => out.extend([0xe9, d0, d1, d2, d3]),
                (Some(cc), _) => out.extend([0x0f, 0x80 + cc.0, d0, d1, d2, d3]),
            }
        }
        out.extend_from_slice(&self.code.bytes[copied..]);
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
