//! A function: a graph of blocks with parameters, held in a few flat vectors.
//!
//! An instruction's index is its value, and never changes. A block names a span of `order`, which
//! lists its instructions and ends with its terminator, so moving code rewrites only four bytes an
//! instruction. To grow a span, the editor writes it anew at the end of its vector.
//!
//! The [`Builder`](crate::Builder) writes a function, and only the [`Editor`](crate::Editor) changes one. Constants and
//! slots belong to no block, so anyone may add them.
//!
//! Block 0 is the entry: its parameters are the function's, and no edge leads to it. Blocks that it
//! does not reach, and instructions that no block lists, are garbage that nothing may look at.

use std::ops::{Index, Range};

use rustc_hash::FxHashMap;

use crate::cfg::Parcel;
use crate::constants::Constants;
use crate::op::LIST;
use crate::{
    Block, EdgeId, Holds, Inst, Op, Pool, Protector, SigId, Slot, SlotId, Sym, Type, Value, Version,
    WITHIN_FIRST, WITHIN_SECOND, source,
};

/// A run of entries in one of a function's vectors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    #[inline]
    pub fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, len: (end - start) as u32 }
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct BlockData {
    /// In `Func::order`.
    pub insts: Span,
    /// In `Func::lists`.
    pub params: Span,
    /// In `Func::edges`. The terminator chooses among them by number.
    pub edges: Span,
    /// Known to run rarely.
    pub cold: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub to: Block,
    /// In `Func::lists`: one value for each parameter of `to`. No two edges share a span.
    pub args: Span,
    /// How often it is taken, beside its block's other edges. Zero if that is not known.
    pub weight: u32,
}

impl Edge {
    /// The weight of an edge that training never took. Any other's is greater by its count.
    pub const NEVER: u32 = 1;

    /// The weights of a block's edges that were taken this often. Counts beyond 32 bits keep only their ratios.
    pub fn weights_for(counts: &[u64]) -> impl Iterator<Item = u32> {
        let divisor = counts.iter().max().map_or(0, |most| most / u64::from(u32::MAX - Edge::NEVER)) + 1;
        counts.iter().map(move |count| count.div_ceil(divisor) as u32 + Edge::NEVER)
    }

    /// How often training took it, in all the places that it was copied to.
    #[inline]
    pub fn count(&self) -> u32 {
        self.weight.saturating_sub(Edge::NEVER)
    }

    #[inline]
    pub(crate) fn new(to: Block, args: Span) -> Edge {
        Edge { to, args, weight: 0 }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Inlining {
    #[default]
    Auto,
    /// Declared `inline`.
    Wanted,
    Always,
    Never,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    pub inlining: Inlining,
    /// Calls `setjmp` or its like, so a stack location never holds two different values.
    pub calls_setjmp: bool,
    /// Has no prologue: the body is inline assembly without operands.
    pub naked: bool,
    /// What its address must be a multiple of, or zero.
    pub align: u32,
    pub protector: Protector,
    /// `-fcf-protection`: marks the places that an indirect jump or call may reach.
    pub marks_branches: bool,
    /// It may run in any rounding mode, and may read the exception flags. So a back end keeps every float
    /// operation that a block lists, used or not, in its place among the effects.
    pub strict_float: bool,
    /// No call that it makes is to take the place of its frame, so that a backtrace shows it.
    pub no_tail_calls: bool,
    /// It may have a `Scope`.
    pub has_scopes: bool,
    /// Another compiler has optimized it, so the passes that would find nothing are left out.
    pub arrives_optimized: bool,
    /// Nothing in it is undefined. Integers wrap, a NaN has the bits that the machine gives it, and memory is up to
    /// date at every trap.
    pub exact: bool,
    /// Each call of it takes a frame, which a backtrace finds by its record, and which may exhaust the stack as a trap.
    pub keeps_frame: bool,
    /// It has a comparison that must raise no flag for a NaN, such as `isless`. No mask stands for one.
    pub compares_quietly: bool,
    /// Its loops are neither copied nor padded for speed.
    pub stays_compact: bool,
    /// It may get a twin for `x86-64-v3`, to use where that can run.
    pub may_fork: bool,
    /// It is such a twin, and is optimized already.
    pub is_wide_twin: bool,
    /// What it may use of the processor, beyond the level of the whole program.
    pub extensions: crate::Extensions,
    /// How often training called it, if a profile says. Its weights are then counts.
    pub calls: Option<u64>,
}

/// A GNU `asm` statement.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct InlineAsm {
    /// Refers to operands by number only, and writes a literal `%` as `%%`.
    pub template: String,
    /// As the template numbers them.
    pub operands: Vec<AsmOperand>,
    pub clobbers: Vec<String>,
    /// The symbols that the template names, as [`bind_asm_symbols`](crate::merge::bind_asm_symbols) finds them.
    pub symbols: Vec<Sym>,
    /// `file:line:column`, for errors.
    pub location: String,
}

/// The instruction has one input for each operand that `reads`, and one result for each that
/// `writes`, in order. An operand in memory only reads: its input is the address.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AsmOperand {
    pub place: AsmPlace,
    /// An input, a `+` output, or an output that a digit constraint ties an input to.
    pub reads: bool,
    pub writes: bool,
    /// The size of the C type, which picks the register's name.
    pub bytes: u8,
    /// Whether it is an output for a float or vector register.
    pub is_float: bool,
}

impl AsmOperand {
    /// A type for an output that nothing reads, and whose value the optimizer may have dropped.
    pub fn unread_type(&self) -> Type {
        match (self.is_float, self.bytes) {
            (false, _) => Type::I64,
            (true, 16) => Type::V128,
            (true, 32) => Type::V256,
            (true, _) => Type::F64,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AsmPlace {
    /// Any register that suits the value's type.
    Register,
    /// The register of this name, such as `rax`.
    Named(String),
    Memory,
    /// The input is a constant by the time that code is emitted, or that is an error.
    Immediate,
    /// The same place as this earlier operand. It neither reads nor writes.
    Same(u8),
}

#[derive(Clone, Debug, Default)]
pub struct Func {
    pub sym: Sym,
    pub sig: SigId,
    pub attributes: Attributes,
    pub insts: Pool<Inst>,
    pub order: Pool<Value>,
    pub blocks: Pool<BlockData>,
    pub edges: Pool<Edge>,
    /// The pool of parameters, edge arguments and long operand lists.
    pub lists: Pool<Value>,
    /// The pool of `Switch` tables. An entry is the number of one of the block's edges.
    pub tables: Pool<u32>,
    pub slots: Pool<Slot>,
    pub wide: Pool<u128>,
    pub asms: Pool<InlineAsm>,
    pub(crate) templates: Pool<String>,
    pub source: Option<Box<source::Body>>,
    pub(crate) version: Version,
    pub(crate) parcel: Parcel,
    /// Only a cache: two values may still be the same constant.
    pub(crate) constants: Constants,
    pub(crate) wide_constants: FxHashMap<(Type, u128), Value>,
}

impl Block {
    pub const ENTRY: Block = Block(0);
}

impl Func {
    /// Empties the function, keeping its storage.
    pub(crate) fn reset(&mut self, sym: Sym, sig: SigId) {
        (self.sym, self.sig, self.attributes) = (sym, sig, Attributes::default());
        self.insts.clear();
        self.order.clear();
        self.blocks.clear();
        self.edges.clear();
        self.lists.clear();
        self.tables.clear();
        self.slots.clear();
        self.wide.clear();
        self.asms.clear();
        self.templates.clear();
        self.source = None;
        self.parcel.forget();
        self.forget_constants();
    }

    /// A copy without spare room, or the table of its constants.
    pub fn trimmed(&mut self) -> Func {
        self.forget_constants();
        // Even an empty table would be copied with all its room.
        let constants = std::mem::take(&mut self.constants);
        let copy = self.clone();
        self.constants = constants;
        copy
    }

    /// Becomes a copy of `other` in the storage that it has. A worker edits a function there, where it has room to grow.
    pub fn load(&mut self, other: &Func) {
        let Func { sym, sig, attributes, version, .. } = *other;
        (self.sym, self.sig, self.attributes, self.version) = (sym, sig, attributes, version);
        self.insts.load(&other.insts);
        self.order.load(&other.order);
        self.blocks.load(&other.blocks);
        self.edges.load(&other.edges);
        self.lists.load(&other.lists);
        self.tables.load(&other.tables);
        self.slots.load(&other.slots);
        self.wide.load(&other.wide);
        self.asms.load(&other.asms);
        self.templates.load(&other.templates);
        self.source.clone_from(&other.source);
        self.parcel.open();
        self.constants.load(&other.constants);
        self.wide_constants.clone_from(&other.wide_constants);
    }

    /// After an edit of constants in place, the table of wide ones would lead to the wrong values.
    pub(crate) fn forget_constants(&mut self) {
        self.constants.clear();
        if !self.wide_constants.is_empty() {
            self.wide_constants = FxHashMap::default();
        }
    }

    /// The value of a constant instruction.
    #[inline]
    pub fn intern(&mut self, inst: Inst) -> Value {
        self.constants.intern(&mut self.insts.0, inst)
    }

    /// The constant of type `ty` with the low bits of `bits`.
    #[inline]
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        match ty.bytes() {
            4 | 8 => self.intern(Inst::constant(ty, bits)),
            _ => self.wide_constant(ty, bits.into()),
        }
    }

    pub fn wide_constant(&mut self, ty: Type, bits: u128) -> Value {
        *self.wide_constants.entry((ty, bits)).or_insert_with(|| {
            self.insts.push(Inst::new(Op::Wide, ty, 0, [self.wide.len() as u32, 0, 0]));
            self.wide.push(bits);
            Value::new(self.insts.len() - 1)
        })
    }

    /// The bits of `value`, if it is a `Const`.
    #[inline]
    pub fn as_const(&self, value: Value) -> Option<u64> {
        let inst = &self[value];
        (inst.op == Op::Const).then(|| inst.bits())
    }

    /// Each at least once. Those that only garbage names are among them.
    pub fn named_symbols(&self) -> impl Iterator<Item = Sym> {
        let addresses = self.insts.iter().filter(|inst| matches!(inst.op, Op::SymAddr | Op::TlsAddr));
        addresses.map(|inst| inst.sym()).chain(self.asms.iter().flat_map(|asm| asm.symbols.iter().copied()))
    }

    /// The pointer and the distance of an `Add` or `Sub` that stays within the pointer's object.
    #[inline]
    pub fn base_and_offset(&self, sum: Value) -> Option<(Value, Value)> {
        let Inst { op, aux, args: [a, b, _], .. } = self[sum];
        match op {
            Op::Add | Op::Sub if aux & WITHIN_FIRST != 0 || self[b].op == Op::Const => Some((a, b)),
            Op::Add if aux & WITHIN_SECOND != 0 => Some((b, a)),
            _ => None,
        }
    }

    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self[value].ty
    }

    pub fn add_slot(&mut self, size: u32, align: u32) -> SlotId {
        self.push_slot(Slot::new(size, align))
    }

    pub fn push_slot(&mut self, slot: Slot) -> SlotId {
        self.slots.push(slot);
        SlotId::new(self.slots.len() - 1)
    }

    /// Whether its frame gets a canary, given the slots that are still in use and whether it has an `Alloca`.
    pub fn needs_canary(&self, mut used: impl Iterator<Item = SlotId>, grows_frame: bool) -> bool {
        match self.attributes.protector {
            Protector::None => false,
            Protector::Buffers => grows_frame || used.any(|slot| self[slot].holds == Holds::Buffer),
            Protector::Strong => grows_frame || used.next().is_some(),
            Protector::All => true,
        }
    }

    #[inline]
    pub fn body(&self, block: Block) -> &[Value] {
        &self.order[self[block].insts.range()]
    }

    #[inline]
    pub fn terminator(&self, block: Block) -> Value {
        self.order[self[block].insts.range().end - 1]
    }

    /// The block's terminator.
    #[inline]
    pub fn exit(&self, block: Block) -> Inst {
        self[self.terminator(block)]
    }

    /// The block's edge number `nth`.
    #[inline]
    pub fn edge(&self, block: Block, nth: u32) -> EdgeId {
        EdgeId(self[block].edges.start + nth)
    }

    #[inline]
    pub fn params(&self, block: Block) -> &[Value] {
        &self.lists[self[block].params.range()]
    }

    #[inline]
    pub fn out_edges(&self, block: Block) -> &[Edge] {
        &self.edges[self[block].edges.range()]
    }

    #[inline]
    pub fn edge_ids(&self, block: Block) -> impl DoubleEndedIterator<Item = EdgeId> + use<> {
        self[block].edges.range().map(EdgeId::new)
    }

    /// Whether it is known how often each of the block's edges is taken.
    #[inline]
    pub fn is_weighted(&self, block: Block) -> bool {
        self[block].edges.len > 1 && self.out_edges(block).iter().all(|edge| edge.weight > 0)
    }

    /// Whether the weights say that a branch nearly always goes one way, so that a processor foresees it.
    #[inline]
    pub fn is_lopsided(&self, block: Block) -> bool {
        const ODDS: u32 = 32;
        let [a, b] = self.out_edges(block) else { return false };
        self.is_weighted(block) && a.weight.min(b.weight) <= a.weight.max(b.weight) / ODDS
    }

    /// Whether a profile says that training called it.
    #[inline]
    pub fn has_run(&self) -> bool {
        crate::IS_WHOLE && self.attributes.calls.is_some_and(|calls| calls > 0)
    }

    #[inline]
    pub fn args(&self, edge: &Edge) -> &[Value] {
        &self.lists[edge.args.range()]
    }

    /// The number of the edge that a `Branch` or `Switch` takes when its operand has these bits.
    pub fn edge_taken(&self, terminator: &Inst, bits: u64) -> u32 {
        if terminator.op == Op::Branch {
            return u32::from(bits == 0);
        }
        let table = self.table(terminator);
        if bits < table.len() as u64 { table[bits as usize] } else { 0 }
    }

    /// The entries of a `Switch`.
    pub fn table(&self, switch: &Inst) -> &[u32] {
        &self.tables[Span { start: switch.args[1].0, len: switch.args[2].0 }.range()]
    }

    /// The values that an instruction reads. A terminator also reads its edges' arguments.
    #[inline]
    pub fn operands(&self, value: Value) -> &[Value] {
        let inst = &self[value];
        match inst.op.arity() {
            LIST => &self.lists[inst.list().range()],
            count => &inst.args[..count as usize],
        }
    }
}

macro_rules! index_by {
    ($($id:ty => $field:ident: $item:ty, $change:ident;)*) => {$(
        impl Index<$id> for Func {
            type Output = $item;

            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }

        impl Func {
            #[inline]
            pub(crate) fn $change(&mut self, id: $id) -> &mut $item {
                &mut self.$field.0[id.index()]
            }
        }
    )*};
}

index_by! {
    Value => insts: Inst, inst_mut;
    Block => blocks: BlockData, block_mut;
    EdgeId => edges: Edge, edge_mut;
    SlotId => slots: Slot, slot_mut;
}
