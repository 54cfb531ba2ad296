//! Origin: which object each address comes from, and whether that object's address escapes.
//!
//! Provenance follows pointer arithmetic and block parameters. An address that goes anywhere else escapes, and one
//! that comes from anywhere else may point into any object that has escaped. One walk, and rarely another.

use ir::{Block, Cfg, Func, Op, SlotId, Sym, Value, refill};

/// How many sums are followed to a symbol. Enough for an element of a two-dimensional array.
const MAX_SUMS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Object {
    Unknown,
    Slot(SlotId),
    Symbol(Sym),
    /// Whatever is reached through this `Scoped`, or this parameter of the function.
    Through(Value),
}

#[derive(Default)]
pub struct Origins {
    /// For each value, the `SlotAddr`, `Scoped` or parameter that it comes from. Empty if nothing is traced.
    roots: Vec<Value>,
    slot_escapes: Vec<bool>,
    root_escapes: Vec<bool>,
    /// The block parameters that a back edge gives another origin than their first.
    mixed: Vec<Value>,
    /// The blocks with parameters.
    merges: Vec<Block>,
}

/// How far a walk trusts a parameter before it has seen all the edges.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Trust {
    UnlessMixed,
    Never,
}

impl Origins {
    /// Traces slots and scoped pointers.
    pub fn compute(&mut self, func: &Func, cfg: &Cfg) {
        self.roots.clear();
        if func.attributes.has_scopes || func.slots.iter().any(|slot| slot.size > 0) {
            self.trace(func, cfg, &[]);
        }
    }

    /// Traces slots and the function's parameters.
    pub fn compute_with_parameters(&mut self, func: &Func, cfg: &Cfg) {
        self.trace(func, cfg, func.params(Block::ENTRY));
    }

    fn trace(&mut self, func: &Func, cfg: &Cfg, params: &[Value]) {
        self.mixed.clear();
        for trust in [Trust::UnlessMixed, Trust::UnlessMixed, Trust::Never] {
            // A `longjmp` comes back by no edge, and with whatever was stored on its way.
            refill(&mut self.slot_escapes, func.slots.len(), func.attributes.calls_setjmp);
            refill(&mut self.root_escapes, func.insts.len(), func.attributes.calls_setjmp);
            self.roots.clear();
            let own_root = |(inst, index): (&ir::Inst, u32)| {
                if inst.op == Op::SlotAddr { Value(index) } else { Value::NONE }
            };
            self.roots.extend(func.insts.iter().zip(0..).map(own_root));
            params.iter().for_each(|&param| self.roots[param.index()] = param);
            let known = self.mixed.len();
            self.merges.clear();
            for &block in &cfg.order {
                if func[block].params.len > 0 {
                    self.merges.push(block);
                    self.enter(func, cfg, block, trust, known);
                }
                let mut rest = func.body(block);
                while let Some(at) = rest.iter().position(|&value| self.may_matter(&func[value])) {
                    self.visit(func, rest[at], params.is_empty());
                    rest = &rest[at + 1..];
                }
            }
            (0..self.merges.len()).for_each(|nth| self.check_arguments(func, cfg, self.merges[nth]));
            if self.mixed.len() == known {
                return;
            }
            self.mixed.sort_unstable();
        }
    }

    /// Gives each parameter the origin of its first argument, if all that come from above agree.
    fn enter(&mut self, func: &Func, cfg: &Cfg, block: Block, trust: Trust, known: usize) {
        let [first, others @ ..] = cfg.preds(block) else { return };
        for (nth, &param) in func.params(block).iter().enumerate().filter(|_| trust != Trust::Never) {
            let root = self.root(func, func.args(&func[first.edge])[nth]);
            let agrees = |pred: &ir::Pred| {
                cfg.is_back_edge(pred.block, block)
                    || self.are_alike(func, root, func.args(&func[pred.edge])[nth])
            };
            if root != Value::NONE
                && others.iter().all(agrees)
                && self.mixed[..known].binary_search(&param).is_err()
            {
                self.roots[param.index()] = root;
            }
        }
    }

    /// False for most instructions, none of whose operands is traced. To take any field for one only costs a `visit`.
    #[inline]
    fn may_matter(&self, inst: &ir::Inst) -> bool {
        let root = |nth: usize| self.roots[inst.args[nth].index().min(self.roots.len() - 1)].0;
        (root(0) & root(1) & root(2) != Value::NONE.0) | inst.op.has_list() | (inst.op == Op::Scoped)
    }

    fn visit(&mut self, func: &Func, value: Value, starts_at_scopes: bool) {
        let escaping = match func[value].op {
            Op::Load | Op::MemCopy | Op::MemZero | Op::Cmp | Op::Jump => return,
            Op::Store => &func[value].args[1..2],
            Op::Add | Op::Sub if let Some((base, offset)) = func.base_and_offset(value) => {
                self.roots[value.index()] = self.root(func, base);
                &[offset]
            }
            Op::Scoped => {
                let operands = func.operands(value);
                self.roots[value.index()] =
                    if starts_at_scopes { value } else { self.root(func, operands[0]) };
                operands
            }
            _ => func.operands(value),
        };
        escaping.iter().for_each(|&address| self.escape(func, address));
    }

    /// An argument escapes unless its parameter goes on standing for its object.
    fn check_arguments(&mut self, func: &Func, cfg: &Cfg, block: Block) {
        for pred in cfg.preds(block) {
            for (&arg, &param) in func.args(&func[pred.edge]).iter().zip(func.params(block)) {
                match self.roots[param.index()] {
                    Value::NONE => self.escape(func, arg),
                    root if !self.are_alike(func, root, arg) => self.mixed.push(param),
                    _ => {}
                }
            }
        }
    }

    fn are_alike(&self, func: &Func, root: Value, address: Value) -> bool {
        object_at(func, root) == object_at(func, self.root(func, address))
    }

    #[inline]
    fn escape(&mut self, func: &Func, address: Value) {
        match object_at(func, self.roots[address.index()]) {
            Object::Slot(slot) => self.slot_escapes[slot.index()] = true,
            Object::Through(root) => self.root_escapes[root.index()] = true,
            _ => {}
        }
    }

    #[inline]
    fn root(&self, func: &Func, address: Value) -> Value {
        match func[address].op {
            Op::SlotAddr => address,
            _ => self.roots.get(address.index()).copied().unwrap_or(Value::NONE),
        }
    }

    /// Notes where an `Add` or `Sub` points. Call it for each new one.
    #[inline]
    pub fn derive(&mut self, func: &Func, sum: Value) {
        if !self.roots.is_empty()
            && let Some((base, _)) = func.base_and_offset(sum)
            && let root = self.root(func, base)
            && root != Value::NONE
        {
            self.roots.resize(func.insts.len(), Value::NONE);
            self.roots[sum.index()] = root;
        }
    }

    #[inline]
    pub fn object_of(&self, func: &Func, mut address: Value) -> Object {
        let root = self.root(func, address);
        if root != Value::NONE {
            return object_at(func, root);
        }
        for _ in 0..MAX_SUMS {
            let Some((base, _)) = func.base_and_offset(address) else { break };
            address = base;
        }
        match func[address].op {
            Op::SymAddr | Op::TlsAddr => Object::Symbol(func[address].sym()),
            _ => Object::Unknown,
        }
    }

    /// Whether an address of unknown origin may have come from the object.
    #[inline]
    pub fn escapes(&self, object: Object) -> bool {
        match object {
            _ if self.roots.is_empty() => true,
            Object::Slot(slot) => self.slot_escapes.get(slot.index()) != Some(&false),
            Object::Through(root) => self.root_escapes[root.index()],
            _ => true,
        }
    }
}

#[inline]
fn object_at(func: &Func, root: Value) -> Object {
    match root {
        Value::NONE => Object::Unknown,
        _ if func[root].op == Op::SlotAddr => Object::Slot(func[root].slot()),
        _ => Object::Through(root),
    }
}
