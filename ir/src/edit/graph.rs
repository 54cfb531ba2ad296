//! Edits of blocks, their parameters and their edges.

use super::{Editor, NewBody};
use crate::{Block, BlockData, Cfg, Edge, EdgeId, Func, Inst, Op, Span, Type, Value};

/// The copies of values that [`Editor::copy_block`] has made since the last [`Twins::forget`].
#[derive(Default)]
pub struct Twins {
    copies: Vec<(u32, Value)>,
    round: u32,
}

impl Twins {
    pub fn forget(&mut self) {
        self.round += 1;
    }

    fn note(&mut self, value: Value, copy: Value) {
        self.copies.resize(self.copies.len().max(value.index() + 1), (u32::MAX, Value::NONE));
        self.copies[value.index()] = (self.round, copy);
    }

    /// The value's copy, or else the value.
    #[inline]
    pub fn of(&self, value: Value) -> Value {
        self.copies
            .get(value.index())
            .filter(|(round, _)| *round == self.round)
            .map_or(value, |&(_, copy)| copy)
    }
}

impl Editor {
    pub fn add_block(&mut self) -> Block {
        self.graph().blocks.push(BlockData::default());
        Block::new(self.blocks.len() - 1)
    }

    /// A new block with parameters of the same types as those of `model`.
    pub fn add_block_like(&mut self, model: Block) -> Block {
        let block = self.add_block();
        self.copy_params(model, block);
        block
    }

    fn copy_params(&mut self, model: Block, block: Block) {
        let start = self.lists.len();
        for at in self[model].params.range() {
            let param = self.add(Inst { args: Inst::param(Type::Void, block).args, ..self[self.lists[at]] });
            self.0.lists.push(param);
        }
        self.0.block_mut(block).params = Span::new(start, self.lists.len());
    }

    pub fn set_cold(&mut self, block: Block) {
        self.0.block_mut(block).cold = true;
    }

    /// Gives `block` one more parameter. Each edge that leads there needs a [`Editor::push_arg`].
    pub fn push_param(&mut self, block: Block, ty: Type) -> Value {
        let param = self.add_param(block, ty);
        self.extend_params(block, [param]);
        param
    }

    pub fn push_arg(&mut self, edge: EdgeId, arg: Value) {
        self.extend_args(edge, [arg]);
    }

    /// A parameter for `block`, which [`Editor::extend_params`] may give it later.
    pub fn add_param(&mut self, block: Block, ty: Type) -> Value {
        self.add(Inst::param(ty, block))
    }

    pub fn extend_params(&mut self, block: Block, more: impl IntoIterator<Item = Value>) {
        let params = self.extended(self[block].params, more);
        self.code().block_mut(block).params = params;
    }

    pub(crate) fn extend_args(&mut self, edge: EdgeId, more: impl IntoIterator<Item = Value>) {
        let args = self.extended(self[edge].args, more);
        self.code().edge_mut(edge).args = args;
    }

    /// Puts a new parameter in the place of number `nth`, which the caller must define in some other way.
    pub fn exchange_param(&mut self, block: Block, nth: usize, ty: Type) -> Value {
        let (param, at) = (self.add(Inst::param(ty, block)), self[block].params.start as usize + nth);
        self.code().lists.0[at] = param;
        param
    }

    #[inline]
    pub fn set_arg(&mut self, edge: EdgeId, nth: usize, arg: Value) {
        let args = self[edge].args.range();
        self.code().lists.0[args][nth] = arg;
    }

    /// Drops the parameters of `block` that `keep` refuses, and their arguments.
    pub fn retain_params(&mut self, cfg: &Cfg, block: Block, keep: impl Fn(&Func, Value) -> bool) {
        let params = self[block].params;
        let is_kept = |func: &Func, nth: usize| keep(func, func.lists[params.start as usize + nth]);
        for pred in cfg.preds(block) {
            self.0.edge_mut(pred.edge).args = self.thin(self[pred.edge].args, is_kept);
        }
        self.code().block_mut(block).params = self.thin(params, is_kept);
    }

    /// Drops the function's own parameters that have been set to something else.
    pub fn drop_replaced_params(&mut self) {
        let params = self[Block::ENTRY].params;
        let kept =
            self.thin(params, |func, nth| func[func.lists[params.start as usize + nth]].op == Op::Param);
        self.code().block_mut(Block::ENTRY).params = kept;
    }

    /// An edge for one of the `end_with` methods.
    pub fn new_edge(&mut self, to: Block, args: &[Value]) -> Edge {
        Edge::new(to, self.add_list(args))
    }

    /// The same, which passes on the parameters of `block`.
    pub fn passing_edge(&mut self, to: Block, block: Block) -> Edge {
        Edge::new(to, self.copy_list(self[block].params))
    }

    /// The same, like an edge that stays in use.
    pub fn copy_edge(&mut self, edge: EdgeId) -> Edge {
        Edge { args: self.copy_list(self[edge].args), ..self[edge] }
    }

    /// Says how often each of the block's edges is taken.
    pub fn weigh(&mut self, block: Block, weights: impl IntoIterator<Item = u32>) {
        for (edge, weight) in self.edge_ids(block).zip(weights) {
            self.graph().edge_mut(edge).weight = weight;
        }
    }

    /// Leads an edge, with its arguments, to another block.
    pub fn redirect(&mut self, edge: EdgeId, to: Block) {
        self.graph().edge_mut(edge).to = to;
    }

    /// Leads an edge where `other` leads, which is then of no further use.
    pub fn lead_like(&mut self, edge: EdgeId, other: Edge) {
        let own = self.graph().edge_mut(edge);
        (own.to, own.args) = (other.to, other.args);
    }

    /// Leads `edge` to where its target jumps, which must do nothing else.
    #[inline]
    pub fn skip_target(&mut self, edge: EdgeId) {
        let onward = self.out_edges(self[edge].to)[0];
        let args = self.passed_on(self[edge], onward.args);
        self.lead_like(edge, Edge { args, ..onward });
    }

    /// Turns the jump that ends `block` into the return that is all of its target.
    pub fn return_at_once(&mut self, block: Block) {
        let edge = self.out_edges(block)[0];
        let last = self.exit(edge.to);
        let results = self.passed_on(edge, last.list());
        self.set(self.terminator(block), last.with_list(results));
        self.graph().block_mut(block).edges = Span::default();
    }

    /// A copy of `list`, which the target of `edge` uses, in terms of the edge's arguments.
    #[inline]
    fn passed_on(&mut self, edge: Edge, list: Span) -> Span {
        let start = self.lists.len();
        for at in list.range() {
            let value = self.lists[at];
            let position = self.params(edge.to).iter().position(|&param| param == value);
            let passed = position.map_or(value, |nth| self.args(&edge)[nth]);
            self.0.lists.push(passed);
        }
        Span::new(start, self.lists.len())
    }

    /// Puts a new block on an edge, and gives it. The arguments move to the block's own edge.
    pub fn split_edge(&mut self, edge: EdgeId) -> Block {
        let (block, old) = (self.add_block(), self[edge]);
        self.lead_like(edge, Edge::new(block, Span::default()));
        self.end_with_jump(block, self.begin_body(), Edge::new(old.to, old.args));
        block
    }

    /// Leaves `block` only its edge `edge`. `terminator`, which is or will be its last instruction, becomes a jump.
    #[inline]
    pub fn keep_only(&mut self, block: Block, terminator: Value, edge: EdgeId) {
        self.set(terminator, Inst::nullary(Op::Jump, Type::Void));
        self.0.edge_mut(edge).weight = 0;
        self.graph().block_mut(block).edges = Span { start: edge.0, len: 1 };
    }

    /// Makes `block` end with a jump along one of its edges.
    pub fn jump_along(&mut self, block: Block, edge: EdgeId) {
        self.keep_only(block, self.terminator(block), edge);
    }

    /// Gives the branch that ends `block` the negation of its condition, and exchanges its edges.
    pub fn invert_branch(&mut self, block: Block, negation: Value) {
        let first = self[block].edges.start as usize;
        self.set_operand(self.terminator(block), 0, negation);
        self.graph().edges.0.swap(first, first + 1);
    }

    /// Gives `block` another terminator, and the edges for it.
    pub fn set_exit(&mut self, block: Block, terminator: Inst, edges: &[Edge]) {
        self.set(self.terminator(block), terminator);
        self.set_edges(block, edges);
    }

    fn set_edges(&mut self, block: Block, edges: &[Edge]) {
        self.graph().block_mut(block).edges =
            Span { start: self.edges.len() as u32, len: edges.len() as u32 };
        self.0.edges.extend_from_slice(edges);
    }

    /// Ends a new body with an unlisted terminator, and gives it to `block`.
    pub fn end_with(&mut self, block: Block, body: NewBody, terminator: Value, edges: &[Edge]) {
        self.list(terminator);
        self.end_body(block, body);
        self.set_edges(block, edges);
    }

    pub fn end_with_jump(&mut self, block: Block, body: NewBody, edge: Edge) {
        let jump = self.add(Inst::nullary(Op::Jump, Type::Void));
        self.end_with(block, body, jump, &[edge]);
    }

    pub fn end_with_branch(&mut self, block: Block, body: NewBody, condition: Value, edges: [Edge; 2]) {
        let branch = self.add(Inst::unary(Op::Branch, Type::Void, condition));
        self.end_with(block, body, branch, &edges);
    }

    /// Ends a new body with all of `last`, and gives it and that block's edges to `block`.
    pub fn end_like(&mut self, block: Block, body: NewBody, last: Block) {
        self.list_from(last, 0..self.body(last).len());
        self.end_body(block, body);
        self.graph().block_mut(block).edges = self[last].edges;
    }

    /// Moves the instructions from `position` on, and the edges, to a new block. `block` is left for the caller
    /// to end, and the values `params`, which must be listed nowhere else, become the new block's parameters.
    pub fn split(&mut self, block: Block, position: usize, params: &[Value]) -> Block {
        let (rest, body) = (self.add_block(), self[block].insts.range());
        for &param in params {
            self.set(param, Inst::param(self.ty(param), rest));
        }
        let (insts, params) = (Span::new(body.start + position, body.end), self.add_list(params));
        *self.0.block_mut(rest) = BlockData { insts, params, ..self[block] };
        rest
    }

    /// Ends `block` with `terminator` in place of the instruction at `position`, and of all behind it.
    pub fn end_at(&mut self, block: Block, position: usize, terminator: Inst, edges: Option<&[Edge]>) {
        let (start, terminator) = (self[block].insts.start as usize, self.add(terminator));
        self.code().order.0[start + position] = terminator;
        self.0.block_mut(block).insts.len = position as u32 + 1;
        edges.inspect(|edges| self.set_edges(block, edges));
    }

    /// Moves the entry's contents and parameters to a new block, to which edges may lead.
    pub fn detach_entry(&mut self) -> Block {
        let head = self.add_block();
        *self.0.block_mut(head) = self[Block::ENTRY];
        for at in self[head].params.range() {
            self.0.inst_mut(self.lists[at]).args[0].0 = head.0;
        }
        self.copy_params(head, Block::ENTRY);
        let edge = self.passing_edge(head, Block::ENTRY);
        self.end_with_jump(Block::ENTRY, self.begin_body(), edge);
        head
    }

    /// Copies a block. Its edges lead where the old ones do. `twins` gains each value's copy, and gives the
    /// copies of operands.
    #[inline]
    pub fn copy_block(&mut self, block: Block, twins: &mut Twins) -> Block {
        let (twin, old) = (self.add_block_like(block), self[block]);
        for (&param, &copy) in self.params(block).iter().zip(self.params(twin)) {
            twins.note(param, copy);
        }
        let body = self.begin_body();
        for at in old.insts.range() {
            let value = self.order[at];
            let copy = self.add_copy(value, |operand| twins.of(operand));
            self.list(copy);
            twins.note(value, copy);
        }
        self.end_body(twin, body);
        let first_edge = self.edges.len();
        for edge in self.edge_ids(block) {
            let copy = self.copy_edge(edge);
            self.0.lists.0[copy.args.range()].iter_mut().for_each(|arg| *arg = twins.of(*arg));
            self.0.edges.push(copy);
        }
        let edges = Span::new(first_edge, self.edges.len());
        *self.graph().block_mut(twin) = BlockData { edges, cold: old.cold, ..self[twin] };
        twin
    }
}
