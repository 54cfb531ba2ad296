//! Slots: turns a stack slot whose address is used only to access it into SSA values.
//!
//! The slot is cut into pieces of 1, 2, 4 or 8 bytes, each a variable. Stores decide the cuts, and
//! loads and copies only where no store does. An access that is not exactly one piece is made of
//! shifts and masks, so any mixture of types will do. What is accessed as a vector is one piece, and a
//! narrower access to it is one to a lane. A slot that is gone is left with size zero.

use ir::{
    Block, Editor, Func, Inst, Lanes, Mem, OldBodies, Op, Slot, SlotId, Span, Ssa, Type, Value, Var, Width,
    low_mask, refill,
};

use crate::pipeline::{Context, Optimizer};
use crate::scalar::simplify::integer_access;

const MAX_SLOT_SIZE: u32 = 256;
/// Copying or clearing more than this many pieces at once is better done in memory.
const MAX_PIECES_IN_BULK: usize = 16;

/// What the accesses say about one byte of a slot.
#[derive(Clone, Copy, Default)]
struct Byte {
    is_used: bool,
    is_bulk: bool,
    /// A store starts here or ends just before.
    store_cut: bool,
    other_cut: bool,
    /// A store covers this byte and the one before.
    joined: bool,
    /// The type of the first scalar load or store that starts here.
    ty: Type,
    /// A vector's load or store starts here.
    starts_vector: bool,
}

/// What the accesses say about a whole slot.
#[derive(Clone, Copy, Default)]
struct Whole {
    /// The type of its vectors, of which there may be only one.
    vector: Type,
    /// A load or store does not lie at a multiple of its size, so it could not be a lane's.
    is_ragged: bool,
}

#[derive(Clone, Copy)]
struct Piece {
    offset: u32,
    size: u32,
    /// A narrow piece has an `I32` whose upper bits mean nothing.
    ty: Type,
    /// The piece's value, if this block has read or written it.
    current: (Block, Value),
}

#[derive(Default)]
pub struct Scratch {
    /// Where each slot's entries in `bytes` start, unless it stays in memory.
    starts: Vec<Option<u32>>,
    bytes: Vec<Byte>,
    wholes: Vec<Whole>,
    /// Each slot's run of `pieces`, whose numbers are those of their variables.
    spans: Vec<Span>,
    pieces: Vec<Piece>,
    old: OldBodies,
    ssa: Ssa,
}

pub fn slots(func: &mut Editor, context: &Context, optimizer: &mut Optimizer) -> bool {
    let Optimizer { graph, slots: scratch, .. } = optimizer;
    // After a `longjmp`, programs count on a variable in memory to have its latest value.
    if func.attributes.calls_setjmp || !scratch.start(func) {
        return false;
    }
    graph.need_cfg(func);
    graph.cfg.order.iter().for_each(|&block| scratch.survey(func, block));
    scratch.cut(func);
    if scratch.pieces.is_empty() {
        return false;
    }
    let mut old = std::mem::take(&mut scratch.old);
    func.take_bodies(&mut old);
    for &block in &graph.cfg.order {
        let body = old.of(func, block);
        Rewriter { func, scratch, block }.rewrite(body);
    }
    scratch.old = old;
    scratch.ssa.resolve(func, &mut graph.cfg, context.decls.target.pointer());
    true
}

impl Scratch {
    fn start(&mut self, func: &Func) -> bool {
        self.starts.clear();
        let mut total = 0;
        for slot in &func.slots {
            let is_candidate = (1..=MAX_SLOT_SIZE).contains(&slot.size);
            self.starts.push(is_candidate.then_some(total));
            total += if is_candidate { slot.size + 1 } else { 0 };
        }
        refill(&mut self.bytes, total as usize, Byte::default());
        refill(&mut self.wholes, func.slots.len(), Whole::default());
        total > 0
    }

    fn survey(&mut self, func: &Func, block: Block) {
        for &value in func.body(block) {
            let (inst, operands) = (&func[value], func.operands(value));
            match inst.op {
                _ if let Some(access) = func.access(inst) => {
                    if access.mem.is_volatile() || matches!(access.ty, Type::F80 | Type::F128) {
                        self.keep_in_memory(func, operands);
                    }
                    self.keep_in_memory(func, &operands[1..]);
                    self.note(func, inst, access.address, access.bytes(), access.ty);
                }
                Op::MemCopy | Op::MemZero => {
                    operands
                        .iter()
                        .for_each(|&address| self.note(func, inst, address, inst.byte_count(), Type::Void));
                }
                _ => self.keep_in_memory(func, operands),
            }
        }
        func.out_edges(block).iter().for_each(|edge| self.keep_in_memory(func, func.args(edge)));
    }

    #[inline]
    fn keep_in_memory(&mut self, func: &Func, values: &[Value]) {
        for inst in values.iter().map(|&value| &func[value]).filter(|inst| inst.op == Op::SlotAddr) {
            self.starts[inst.slot().index()] = None;
        }
    }

    fn note(&mut self, func: &Func, access: &Inst, address: Value, size: u32, ty: Type) {
        let inst = &func[address];
        let Some(start) = (inst.op == Op::SlotAddr).then(|| self.starts[inst.slot().index()]).flatten()
        else {
            return;
        };
        let offset = i64::from(inst.addend()) + if ty == Type::Void { 0 } else { access.offset() };
        if size == 0 || offset < 0 || offset + i64::from(size) > i64::from(func[inst.slot()].size) {
            return self.keep_in_memory(func, &[address]);
        }
        let whole = &mut self.wholes[inst.slot().index()];
        whole.is_ragged |= ty != Type::Void && !(offset as u32).is_multiple_of(size);
        let is_second_kind =
            ty.is_vector() && ![ty, Type::Void].contains(&std::mem::replace(&mut whole.vector, ty));
        if is_second_kind || whole.is_ragged && whole.vector != Type::Void {
            return self.keep_in_memory(func, &[address]);
        }
        let is_store = access.op == Op::Store;
        let bytes = &mut self.bytes[(start + offset as u32) as usize..][..=size as usize];
        for (at, byte) in bytes[..size as usize].iter_mut().enumerate() {
            byte.is_used = true;
            byte.is_bulk |= ty == Type::Void;
            byte.joined |= is_store && at > 0;
        }
        for at in [0, size as usize] {
            *if is_store { &mut bytes[at].store_cut } else { &mut bytes[at].other_cut } = true;
        }
        if ty.is_vector() {
            bytes[0].starts_vector = true;
        } else if bytes[0].ty == Type::Void {
            bytes[0].ty = ty;
        }
    }

    fn cut(&mut self, func: &mut Editor) {
        self.pieces.clear();
        refill(&mut self.spans, func.slots.len(), Span::default());
        for number in 0..func.slots.len() {
            let Some(start) = self.starts[number] else { continue };
            let (bytes, first) =
                (&self.bytes[start as usize..][..func.slots[number].size as usize], self.pieces.len());
            cut_into_pieces(bytes, self.wholes[number].vector, &mut self.pieces);
            let in_bulk = self.pieces[first..].iter().filter(|piece| bytes[piece.offset as usize].is_bulk);
            if in_bulk.count() > MAX_PIECES_IN_BULK {
                self.pieces.truncate(first);
            } else {
                self.spans[number] = Span::new(first, self.pieces.len());
                func.set_slot(SlotId::new(number), Slot::new(0, 1));
            }
        }
        self.ssa.reset();
        for piece in &self.pieces {
            self.ssa.declare(piece.ty);
        }
    }
}

fn cut_into_pieces(bytes: &[Byte], vector: Type, pieces: &mut Vec<Piece>) {
    let mut offset = 0;
    while let Some(byte) = bytes.get(offset) {
        let rest = bytes[offset + 1..].iter().take(7);
        let run = 1 + rest
            .take_while(|it| !it.store_cut && (it.joined || !it.other_cut) && !it.starts_vector)
            .count() as u32;
        let size = if byte.is_used { 1 << run.ilog2() } else { run };
        let (size, ty) = match byte.ty {
            _ if byte.starts_vector => (vector.bytes(), vector),
            ty if ty.is_float() && ty.bytes() == size => (size, ty),
            _ => (size, integer(size)),
        };
        if byte.is_used {
            pieces.push(Piece { offset: offset as u32, size, ty, current: (Block::NONE, Value::NONE) });
        }
        offset += size as usize;
    }
}

fn integer(size: u32) -> Type {
    if size > 4 { Type::I64 } else { Type::I32 }
}

/// Some bytes of a slot that is being replaced.
#[derive(Clone, Copy)]
struct Extent {
    slot: SlotId,
    offset: u32,
    size: u32,
}

struct Rewriter<'a> {
    func: &'a mut Editor,
    scratch: &'a mut Scratch,
    block: Block,
}

impl Rewriter<'_> {
    fn rewrite(&mut self, old: &[Value]) {
        let body = self.func.begin_body();
        for &value in old {
            if self.replace(value).is_none() {
                self.func.list(value);
            }
        }
        self.func.end_body(self.block, body);
    }

    fn replace(&mut self, value: Value) -> Option<()> {
        let inst = self.func[value];
        let [a, b, _] = inst.args;
        match inst.op {
            Op::Load => {
                let width = inst.mem().width();
                let content = self.read(self.extent(a, inst.offset(), width.bytes(inst.ty))?, inst.ty);
                let content = self.converted(content, inst.ty);
                let content = self.extended(content, width);
                self.func.replace(value, content);
            }
            Op::Store => {
                self.write(self.extent(a, inst.offset(), inst.mem().width().bytes(self.func.ty(b)))?, b)
            }
            Op::MemCopy => self.copy(a, Some(b), inst.byte_count())?,
            Op::MemZero => self.copy(a, None, inst.byte_count())?,
            _ => return None,
        }
        Some(())
    }

    fn extent(&self, address: Value, offset: i64, size: u32) -> Option<Extent> {
        let inst = &self.func[address];
        let is_replaced = inst.op == Op::SlotAddr && self.scratch.spans[inst.slot().index()].len > 0;
        is_replaced.then(|| Extent {
            slot: inst.slot(),
            offset: (offset + i64::from(inst.addend())) as u32,
            size,
        })
    }

    /// The numbers of the pieces that overlap an extent.
    fn pieces_in(&self, extent: Extent) -> std::ops::Range<usize> {
        let span = self.scratch.spans[extent.slot.index()].range();
        let pieces = &self.scratch.pieces[span.clone()];
        span.start + pieces.partition_point(|piece| piece.offset + piece.size <= extent.offset)
            ..span.start + pieces.partition_point(|piece| piece.offset < extent.offset + extent.size)
    }

    /// Copies, or clears if there is no source, by the pieces of whichever side is being replaced.
    fn copy(&mut self, to: Value, from: Option<Value>, size: u32) -> Option<()> {
        let guide = self.extent(to, 0, size).or_else(|| self.extent(from?, 0, size))?;
        let mut done = 0;
        while done < size {
            let rest = Extent { offset: guide.offset + done, size: size - done, ..guide };
            let piece = self.scratch.pieces[self.pieces_in(rest).start];
            let mut step = 1 << rest.size.min(piece.offset + piece.size - rest.offset).ilog2();
            for side in [Some(to), from].into_iter().flatten() {
                step = self
                    .extent(side, done.into(), step)
                    .map_or(step, |extent| self.step_among_vectors(extent));
            }
            let (ty, mem) = if step > 8 { (piece.ty, Mem::PLAIN) } else { integer_access(step)? };
            let ty = if step == piece.size { piece.ty } else { ty };
            let content = match from.map(|from| (from, self.extent(from, done.into(), step))) {
                Some((_, Some(extent))) => self.read(extent, ty),
                Some((from, None)) => self.emit(Inst::load(ty, mem, from, done as i32)),
                None => self.func.constant(ty, 0),
            };
            let content = self.converted(content, ty);
            match self.extent(to, done.into(), step) {
                Some(extent) => self.write(extent, content),
                None => _ = self.emit(Inst::store(mem, to, done as i32, content)),
            }
            done += step;
        }
        Some(())
    }

    /// How much of the extent can move at once, if a vector may only be accessed whole or by a lane.
    fn step_among_vectors(&self, extent: Extent) -> u32 {
        let pieces = &self.scratch.pieces[self.pieces_in(extent)];
        match pieces {
            [piece] if piece.size == extent.size => extent.size,
            _ if pieces.iter().any(|piece| piece.ty.is_vector()) => {
                1 << (extent.offset | extent.size | 8).trailing_zeros()
            }
            _ => extent.size.min(8),
        }
    }

    /// The vector that holds the extent: its number, and the lane's among `lanes` unless it is the whole.
    fn vector_at(&self, extent: Extent, ty: Type) -> Option<(usize, Option<(Lanes, u32)>)> {
        let number = self.pieces_in(extent).start;
        let piece = self.scratch.pieces.get(number).filter(|piece| piece.ty.is_vector())?;
        let lane = (extent.size < piece.size).then(|| {
            let lanes = if ty.is_float() { Lanes::of_scalar(ty) } else { Lanes::of_bytes(extent.size) };
            (lanes, (extent.offset - piece.offset) / extent.size)
        });
        Some((number, lane))
    }

    /// The sixteen bytes of a vector that hold a lane.
    fn half_with(&mut self, vector: Value, lanes: Lanes, lane: u32) -> Value {
        if self.func.ty(vector) == Type::V128 {
            vector
        } else {
            self.emit(Inst::half(vector, lane / lanes.count()))
        }
    }

    fn with_lane(&mut self, vector: Value, (lanes, lane): (Lanes, u32), content: Value) -> Value {
        let (half, scalar) = (self.half_with(vector, lanes, lane), self.converted(content, lanes.scalar()));
        let changed = self.emit(Inst::set_lane(lanes, half, lane % lanes.count(), scalar));
        if self.func.ty(vector) == Type::V128 {
            return changed;
        }
        let other = self.half_with(vector, lanes, lane ^ lanes.count());
        let [low, high] = if lane < lanes.count() { [changed, other] } else { [other, changed] };
        self.emit(Inst::binary(Op::Join, Type::V256, low, high))
    }

    /// A value whose low bytes are those of the extent, which is `wanted` as this type.
    fn read(&mut self, extent: Extent, wanted: Type) -> Value {
        if let Some((number, lane)) = self.vector_at(extent, wanted) {
            let vector = self.get(number);
            let Some((lanes, lane)) = lane else { return vector };
            let half = self.half_with(vector, lanes, lane);
            return self.emit(Inst::get_lane(lanes, half, lane % lanes.count()));
        }
        let (pieces, ty) = (self.pieces_in(extent), integer(extent.size));
        let mut whole = Value::NONE;
        for number in pieces.clone() {
            let piece = self.scratch.pieces[number];
            let mut part = self.get(number);
            if piece.offset < extent.offset {
                part = self.converted(part, integer(piece.size));
                part = self.with_constant(Op::ShrU, part, 8 * u64::from(extent.offset - piece.offset));
            }
            if pieces.len() == 1 {
                return part;
            }
            let start = piece.offset.max(extent.offset);
            part = self.placed(part, ty, piece.offset + piece.size - start, start - extent.offset);
            whole =
                if whole == Value::NONE { part } else { self.emit(Inst::binary(Op::Or, ty, whole, part)) };
        }
        whole
    }

    /// Puts the low bytes of `content` into the extent.
    fn write(&mut self, extent: Extent, content: Value) {
        if let Some((number, lane)) = self.vector_at(extent, self.func.ty(content)) {
            let vector = lane.map_or(content, |lane| {
                let old = self.get(number);
                self.with_lane(old, lane, content)
            });
            return self.set(number, vector);
        }
        for number in self.pieces_in(extent) {
            let piece = self.scratch.pieces[number];
            let mut part = content;
            if extent.offset < piece.offset {
                part = self.converted(part, integer(extent.size));
                part = self.with_constant(Op::ShrU, part, 8 * u64::from(piece.offset - extent.offset));
            }
            let start = piece.offset.max(extent.offset);
            let size = (piece.offset + piece.size).min(extent.offset + extent.size) - start;
            if size < piece.size {
                let (ty, position, old) = (integer(piece.size), start - piece.offset, self.get(number));
                let old = self.converted(old, ty);
                let kept = self.with_constant(Op::And, old, !(low_mask(8 * size) << (8 * position)));
                part = self.placed(part, ty, size, position);
                part = self.emit(Inst::binary(Op::Or, ty, kept, part));
            }
            let part = self.converted(part, piece.ty);
            self.set(number, part);
        }
    }

    fn set(&mut self, number: usize, value: Value) {
        self.scratch.pieces[number].current = (self.block, value);
        self.scratch.ssa.write(Var::new(number), self.block, value);
    }

    fn get(&mut self, number: usize) -> Value {
        let Scratch { pieces, ssa, .. } = &mut *self.scratch;
        if pieces[number].current.0 != self.block {
            pieces[number].current = (self.block, ssa.read_at_entry(self.func, Var::new(number), self.block));
        }
        pieces[number].current.1
    }

    /// The low `size` bytes of `value`, moved up by `position` bytes in an integer of type `ty`.
    fn placed(&mut self, value: Value, ty: Type, size: u32, position: u32) -> Value {
        let value = self.converted(value, ty);
        let value = self.with_constant(Op::And, value, low_mask(8 * size));
        self.with_constant(Op::Shl, value, 8 * u64::from(position))
    }

    /// A value of type `ty` with the same low bytes.
    fn converted(&mut self, mut value: Value, ty: Type) -> Value {
        if self.func.ty(value) == ty {
            return value;
        }
        for step in [integer(self.func.ty(value).bytes()), integer(ty.bytes()), ty] {
            let op = match (self.func.ty(value), step) {
                (from, to) if from == to => continue,
                (Type::I32, Type::I64) => Op::Zext,
                (Type::I64, Type::I32) => Op::Wrap,
                _ => Op::Bitcast,
            };
            value = self.emit(Inst::unary(op, step, value));
        }
        value
    }

    fn extended(&mut self, value: Value, width: Width) -> Value {
        let ty = self.func.ty(value);
        match width {
            Width::Full => value,
            Width::S8 => self.emit(Inst::unary(Op::Sext8, ty, value)),
            Width::S16 => self.emit(Inst::unary(Op::Sext16, ty, value)),
            Width::S32 => {
                let narrow = self.converted(value, Type::I32);
                self.emit(Inst::unary(Op::Sext, ty, narrow))
            }
            _ => self.with_constant(Op::And, value, low_mask(8 * width.bytes(ty))),
        }
    }

    fn with_constant(&mut self, op: Op, value: Value, bits: u64) -> Value {
        let ty = self.func.ty(value);
        let constant = self.func.constant(ty, bits);
        self.emit(Inst::binary(op, ty, value, constant))
    }

    fn emit(&mut self, inst: Inst) -> Value {
        self.func.emit(inst)
    }
}
