//! The analyses that passes share, each computed when first asked for, and small edits of the graph.

use ir::{Block, Cfg, Edge, EdgeId, Func, Inst, Loops, Op, Span, Type, Value, refill};

/// A pass calls the `need` methods and then reads the fields. One that edits a function says so.
#[derive(Default)]
pub struct Graph {
    pub cfg: Cfg,
    pub loops: Loops,
    /// How often each value is an operand or an argument.
    pub uses: Vec<u32>,
    has_cfg: bool,
    has_loops: bool,
    has_uses: bool,
}

impl Graph {
    pub fn edges_changed(&mut self) {
        (self.has_cfg, self.has_loops, self.has_uses) = (false, false, false);
    }

    pub fn values_changed(&mut self) {
        self.has_uses = false;
    }

    /// Says that the caller has just filled `uses`.
    pub fn uses_counted(&mut self) {
        self.has_uses = true;
    }

    pub fn need_cfg(&mut self, func: &Func) {
        if !std::mem::replace(&mut self.has_cfg, true) {
            self.cfg.compute(func);
        }
    }

    pub fn need_dominators(&mut self, func: &Func) {
        self.need_cfg(func);
        self.cfg.compute_dominators();
    }

    /// Includes dominators.
    pub fn need_loops(&mut self, func: &Func) {
        self.need_dominators(func);
        if !std::mem::replace(&mut self.has_loops, true) {
            self.loops.compute(&self.cfg, func.blocks.len());
        }
    }

    pub fn need_uses(&mut self, func: &Func) {
        self.need_cfg(func);
        if !std::mem::replace(&mut self.has_uses, true) {
            refill(&mut self.uses, func.insts.len(), 0);
            for &block in &self.cfg.order {
                for_each_use(func, block, |value| self.uses[value.index()] += 1);
            }
        }
    }

    pub fn has_cycle(&mut self, func: &Func) -> bool {
        self.need_cfg(func);
        self.cfg.has_cycle()
    }

    /// Whether an edge that closes a cycle leads to `block`.
    pub fn is_cycle_head(&self, block: Block) -> bool {
        self.cfg.preds(block).last().is_some_and(|pred| self.cfg.is_back_edge(pred.block, block))
    }
}

#[inline]
pub fn for_each_use(func: &Func, block: Block, mut visit: impl FnMut(Value)) {
    for &value in func.body(block) {
        func.operands(value).iter().for_each(|&operand| visit(operand));
    }
    for edge in func.out_edges(block) {
        func.args(edge).iter().for_each(|&arg| visit(arg));
    }
}

/// The block's terminator.
#[inline]
pub fn exit(func: &Func, block: Block) -> Inst {
    func[func.terminator(block)]
}

/// The block's edge number `nth`.
#[inline]
pub fn edge_of(func: &Func, block: Block, nth: u32) -> EdgeId {
    EdgeId(func[block].edges.start + nth)
}

/// The number of the edge that a `Branch` or `Switch` takes when its operand has these bits.
pub fn edge_taken(func: &Func, terminator: &Inst, bits: u64) -> u32 {
    if terminator.op == Op::Branch {
        return u32::from(bits == 0);
    }
    let table = func.table(terminator);
    if bits < table.len() as u64 { table[bits as usize] } else { 0 }
}

/// Makes `block` end with a jump along `edge`.
pub fn jump_along(func: &mut Func, block: Block, edge: EdgeId) {
    let terminator = func.terminator(block);
    func[terminator] = Inst::nullary(Op::Jump, Type::Void);
    func[block].edges = Span { start: edge.0, len: 1 };
}

/// Ends `block`, whose body is the tail of `func.order` from `start` on, with a jump.
pub fn close_with_jump(func: &mut Func, block: Block, start: usize, edge: Edge) {
    let jump = func.add(Inst::nullary(Op::Jump, Type::Void));
    func.order.push(jump);
    func[block].insts = Span::new(start, func.order.len());
    func[block].edges = Span { start: func.edges.len() as u32, len: 1 };
    func.edges.push(edge);
}

/// Gives `block` the edges of a branch.
pub fn set_edges(func: &mut Func, block: Block, edges: [Edge; 2]) {
    func[block].edges = Span { start: func.edges.len() as u32, len: 2 };
    func.edges.extend(edges);
}

/// Adds an instruction to the body that is being written at the end of `func.order`.
#[inline]
pub fn emit(func: &mut Func, inst: Inst) -> Value {
    let value = func.add(inst);
    func.order.push(value);
    value
}

/// Puts `values` just before the block's terminator.
pub fn append(func: &mut Func, block: Block, values: &[Value]) {
    let (start, body) = (func.order.len(), func[block].insts.range());
    func.order.extend_from_within(body.start..body.end - 1);
    func.order.extend_from_slice(values);
    func.order.push(func.order[body.end - 1]);
    func[block].insts = Span::new(start, func.order.len());
}

/// Drops from the block's body the instructions that `keep` refuses.
#[inline]
pub fn retain(func: &mut Func, block: Block, mut keep: impl FnMut(Value) -> bool) {
    let body = func[block].insts.range();
    let mut end = body.start;
    for at in body.clone() {
        let value = func.order[at];
        func.order[end] = value;
        end += usize::from(keep(value));
    }
    func[block].insts = Span::new(body.start, end);
}

/// A copy of `list` with `value` at its end.
pub fn with_last(func: &mut Func, list: Span, value: Value) -> Span {
    let start = func.lists.len();
    func.lists.extend_from_within(list.range());
    func.lists.push(value);
    Span::new(start, func.lists.len())
}

/// Gives `block` new parameters of the same types as those of `model`.
pub fn copy_params(func: &mut Func, model: Block, block: Block) -> Span {
    let start = func.lists.len();
    for at in func[model].params.range() {
        let param = func.add_param(block, func.ty(func.lists[at]));
        func.lists.push(param);
    }
    func[block].params = Span::new(start, func.lists.len());
    func[block].params
}

/// A list with the same values and a span of its own.
pub fn copy_list(func: &mut Func, list: Span) -> Span {
    let start = func.lists.len();
    func.lists.extend_from_within(list.range());
    Span::new(start, func.lists.len())
}

/// Drops the parameters of `block` that `keep` refuses, and their arguments.
pub fn retain_params(func: &mut Func, cfg: &Cfg, block: Block, keep: impl Fn(&Func, Value) -> bool) {
    let params = func[block].params;
    let thin = |func: &mut Func, list: Span| {
        let mut end = list.start as usize;
        for (param, at) in params.range().zip(list.range()) {
            if keep(func, func.lists[param]) {
                func.lists[end] = func.lists[at];
                end += 1;
            }
        }
        Span::new(list.start as usize, end)
    };
    for pred in cfg.preds(block) {
        func[pred.edge].args = thin(func, func[pred.edge].args);
    }
    func[block].params = thin(func, params);
}

/// All the bits of an integer type.
#[inline]
pub fn mask_of(ty: Type) -> u64 {
    if ty.bytes() == 4 { u32::MAX.into() } else { u64::MAX }
}

/// The lowest `count` bits, for a count from 1 to 64.
#[inline]
pub fn low_mask(count: u32) -> u64 {
    u64::MAX >> (64 - count)
}
