//! A function: a graph of blocks with parameters, held in a few flat vectors.
//!
//! An instruction's index is its value, and never changes. A block names a span of `order`, which
//! lists its instructions and ends with its terminator, so moving code rewrites only four bytes an
//! instruction. To grow a span, a pass writes it anew at the end of its vector.
//!
//! Block 0 is the entry: its parameters are the function's, and no edge leads to it. Blocks that it
//! does not reach, and instructions that no block lists, are garbage that nothing may look at.

use std::ops::{Index, IndexMut, Range};

use rustc_hash::FxHashMap;

use crate::op::LIST;
use crate::{
    Block, EdgeId, Holds, Inst, Op, Protector, SigId, Slot, SlotId, Sym, Type, Value, WITHIN_FIRST,
    WITHIN_SECOND, source,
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
}

/// A GNU `asm` statement.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct InlineAsm {
    /// Refers to operands by number only, and writes a literal `%` as `%%`.
    pub template: String,
    /// Outputs first, as the template numbers them.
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
    pub insts: Vec<Inst>,
    pub order: Vec<Value>,
    pub blocks: Vec<BlockData>,
    pub edges: Vec<Edge>,
    /// The pool of parameters, edge arguments and long operand lists.
    pub lists: Vec<Value>,
    /// The pool of `Switch` tables. An entry is the number of one of the block's edges.
    pub tables: Vec<u32>,
    pub slots: Vec<Slot>,
    pub wide: Vec<u128>,
    pub asms: Vec<InlineAsm>,
    pub source: Option<Box<source::Body>>,
    /// Only a cache: two values may still be the same constant.
    pub(crate) constants: FxHashMap<Inst, Value>,
    pub(crate) wide_constants: FxHashMap<(Type, u128), Value>,
}

impl Block {
    pub const ENTRY: Block = Block(0);
}

impl Func {
    /// Empties the function, keeping its storage.
    pub fn reset(&mut self, sym: Sym, sig: SigId) {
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
        self.source = None;
        self.forget_constants();
    }

    /// Must follow any edit of a constant in place.
    pub fn forget_constants(&mut self) {
        // Clearing costs as much as the largest table ever held.
        if self.constants.capacity() > 1024 {
            self.constants = FxHashMap::default();
        }
        self.constants.clear();
        if !self.wide_constants.is_empty() {
            self.wide_constants = FxHashMap::default();
        }
    }

    /// Adds an instruction that no block lists yet.
    #[inline]
    pub fn add(&mut self, inst: Inst) -> Value {
        self.insts.push(inst);
        Value::new(self.insts.len() - 1)
    }

    /// The value of a constant instruction.
    #[inline]
    pub fn intern(&mut self, inst: Inst) -> Value {
        *self.constants.entry(inst).or_insert_with(|| {
            self.insts.push(inst);
            Value::new(self.insts.len() - 1)
        })
    }

    /// The constant of type `ty` with the low bits of `bits`.
    #[inline]
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        let high = match ty.bytes() {
            4 => 0,
            8 => (bits >> 32) as u32,
            _ => return self.wide_constant(ty, bits.into()),
        };
        self.intern(Inst::new(Op::Const, ty, 0, [bits as u32, high, 0]))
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

    pub fn add_block(&mut self) -> Block {
        self.blocks.push(BlockData::default());
        Block::new(self.blocks.len() - 1)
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

    pub fn add_list(&mut self, values: &[Value]) -> Span {
        let start = self.lists.len();
        self.lists.extend_from_slice(values);
        Span::new(start, self.lists.len())
    }

    /// Makes a parameter for `block`. The caller lists it in the block's `params`.
    pub fn add_param(&mut self, block: Block, ty: Type) -> Value {
        self.add(Inst::new(Op::Param, ty, 0, [block.0, 0, 0]))
    }

    #[inline]
    pub fn body(&self, block: Block) -> &[Value] {
        &self.order[self[block].insts.range()]
    }

    #[inline]
    pub fn terminator(&self, block: Block) -> Value {
        self.order[self[block].insts.range().end - 1]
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

    #[inline]
    pub fn args(&self, edge: &Edge) -> &[Value] {
        &self.lists[edge.args.range()]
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
            LIST => &self.lists[Span { start: inst.args[0].0, len: inst.args[1].0 }.range()],
            count => &inst.args[..count as usize],
        }
    }

    #[inline]
    pub fn operands_mut(&mut self, value: Value) -> &mut [Value] {
        let inst = &mut self.insts[value.index()];
        match inst.op.arity() {
            LIST => &mut self.lists[Span { start: inst.args[0].0, len: inst.args[1].0 }.range()],
            count => &mut inst.args[..count as usize],
        }
    }

    /// Makes `old` an alias of `new`.
    #[inline]
    pub fn replace(&mut self, old: Value, new: Value) {
        self[old] = Inst::unary(Op::Alias, self.ty(old), new);
    }

    /// The value at the end of a chain of aliases, which it shortens.
    #[inline]
    pub fn resolve(&mut self, value: Value) -> Value {
        let mut end = value;
        while self[end].op == Op::Alias {
            end = self[end].args[0];
        }
        let mut step = value;
        while step != end {
            step = std::mem::replace(&mut self[step].args[0], end);
        }
        end
    }

    /// Rewrites the operands of `value` past aliases.
    #[inline]
    pub fn resolve_operands(&mut self, value: Value) {
        let Inst { op, args, .. } = self[value];
        if op.has_list() {
            return self.resolve_list(Span { start: args[0].0, len: args[1].0 });
        }
        for (at, &arg) in args[..op.arity() as usize].iter().enumerate() {
            if self[arg].op == Op::Alias {
                self[value].args[at] = self.resolve(arg);
            }
        }
    }

    #[inline]
    pub fn resolve_list(&mut self, list: Span) {
        for at in list.range() {
            self.lists[at] = self.resolve(self.lists[at]);
        }
    }

    /// Rewrites every use in `blocks` past aliases, and drops the aliases from their bodies.
    pub fn resolve_aliases(&mut self, blocks: &[Block]) {
        for &block in blocks {
            let range = self[block].insts.range();
            let mut kept = range.start;
            for at in range.clone() {
                let value = self.order[at];
                if self[value].op != Op::Alias {
                    self.resolve_operands(value);
                    self.order[kept] = value;
                    kept += 1;
                }
            }
            self[block].insts = Span::new(range.start, kept);
            for edge in self.edge_ids(block) {
                self.resolve_list(self[edge].args);
            }
        }
    }
}

macro_rules! index_by {
    ($($id:ty => $field:ident: $item:ty,)*) => {$(
        impl Index<$id> for Func {
            type Output = $item;

            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }

        impl IndexMut<$id> for Func {
            #[inline]
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.index()]
            }
        }
    )*};
}

index_by! {
    Value => insts: Inst,
    Block => blocks: BlockData,
    EdgeId => edges: Edge,
    SlotId => slots: Slot,
}
