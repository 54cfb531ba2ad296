//! Finds the `I64` values that are pointers.
//!
//! The IR has only integers, but LLVM learns little about an address that it gets by `inttoptr`. Evidence
//! spreads from what is an address for certain, and from what is used as one, over block parameters, sums
//! and direct calls. Where evidence is missing, the value stays an integer, which is slower and never wrong.
//! LLVM takes a `getelementptr` to stay within the object of its base, so only pointer arithmetic becomes one.

use ir::{
    Block, Cfg, Conv, Decls, Func, Module, Op, Param, Region, SigId, Signature, Sym, Target, Type, Value,
};

use crate::library;
use crate::writer::{PTR, Ty};

/// Any state is valid, so the search may stop early. These keep it linear.
const MAX_SWEEPS: usize = 6;
const ROUNDS_OVER_CALLS: usize = 3;
/// A larger constant could be an address itself.
const MAX_CONSTANT_OFFSET: u64 = 1 << 24;

/// A signature with LLVM's types.
#[derive(Clone)]
pub struct Prototype {
    pub sig: SigId,
    pub results: Vec<Ty>,
    /// Only the named ones.
    pub params: Vec<Ty>,
}

pub fn named_params(sig: &Signature) -> &[Param] {
    &sig.params[..sig.variadic.map_or(sig.params.len(), |named| named as usize)]
}

impl Prototype {
    /// Lifted functions keep their integers, since a tail call must give its caller's very type.
    pub fn new(
        decls: &Decls,
        sig: SigId,
        result_is_pointer: impl Fn(usize) -> bool,
        param_is_pointer: impl Fn(usize) -> bool,
    ) -> Prototype {
        let signature = &decls[sig];
        let lower = |ty, is_pointer| match ty {
            Type::I64 if is_pointer && signature.conv == Conv::C => PTR,
            _ => Ty::of(ty),
        };
        let param = |(nth, param): (usize, &Param)| match param {
            Param::Value(ty) => lower(*ty, param_is_pointer(nth)),
            // Apple packs a narrow integer on the stack, where LLVM would give a copy a whole word.
            Param::Copied { size, align: ..=2 } if decls.target == Target::Aarch64Macos => Ty::int(8 * size),
            _ => PTR,
        };
        let results =
            signature.results.iter().enumerate().map(|(nth, &ty)| lower(ty, result_is_pointer(nth)));
        Prototype {
            sig,
            results: results.collect(),
            params: named_params(signature).iter().enumerate().map(param).collect(),
        }
    }

    /// Whether a call by `sig` passes what this expects.
    pub fn suits(&self, decls: &Decls, sig: SigId) -> bool {
        let (own, other) = (&decls[self.sig], &decls[sig]);
        (own.conv, own.variadic, &own.results) == (other.conv, other.variadic, &other.results)
            && named_params(own) == named_params(other)
    }
}

/// The function that a call names, if it names one.
pub fn callee(func: &Func, call: Value) -> Option<Sym> {
    let target = &func[func.operands(call)[0]];
    (target.op == Op::SymAddr && target.addend() == 0).then(|| target.sym())
}

/// Which values of one function are pointers.
pub struct Pointers {
    /// The blocks that the entry reaches, each after its dominators.
    pub blocks: Vec<Block>,
    marks: Vec<bool>,
    changed: bool,
}

/// Gives the pointers of each function, and by symbol the prototypes that are settled.
pub fn infer(module: &Module) -> (Vec<Pointers>, Vec<Option<Prototype>>) {
    let decls = &module.decls;
    let mut cfg = Cfg::default();
    let mut all: Vec<_> = module.funcs.iter().map(|func| Pointers::new(decls, func, &mut cfg)).collect();
    let mut prototypes = library_prototypes(module, &all);
    for _ in 0..ROUNDS_OVER_CALLS {
        for (func, pointers) in module.funcs.iter().zip(&mut all) {
            pointers.spread(decls, func, &prototypes);
            prototypes[func.sym.index()] = Some(pointers.prototype(decls, func));
        }
    }
    (all, prototypes)
}

fn library_prototypes(module: &Module, all: &[Pointers]) -> Vec<Option<Prototype>> {
    let decls = &module.decls;
    let mut prototypes = vec![None; decls.symbols.len()];
    for (func, pointers) in module.funcs.iter().zip(all) {
        let values = pointers.blocks.iter().flat_map(|&block| func.body(block));
        for &call in values.filter(|&&value| func[value].op == Op::Call) {
            if let Some(sym) = callee(func, call)
                && prototypes[sym.index()].is_none()
                && !decls[sym].linkage.is_defined()
                && let Some(known) = library::pointers(&decls[sym].name)
            {
                let known: Vec<_> = known.collect();
                let param = |nth: usize| known.get(nth + 1) == Some(&true);
                prototypes[sym.index()] = Some(Prototype::new(decls, func[call].sig(), |_| known[0], param));
            }
        }
    }
    prototypes
}

/// Whether a value is a distance by the way that it was computed.
fn is_offset(func: &Func, value: Value) -> bool {
    let is_plain = |value: Value| match func[value].op {
        Op::Const => func[value].signed().unsigned_abs() < MAX_CONSTANT_OFFSET,
        Op::Sext | Op::Zext | Op::Sext8 | Op::Sext16 | Op::Mul | Op::Shl | Op::ShrS | Op::ShrU => true,
        Op::DivS | Op::DivU | Op::RemS | Op::RemU | Op::Clz | Op::Ctz | Op::Popcnt => true,
        Op::Load => func[value].mem().width() != ir::Width::Full,
        _ => false,
    };
    match func[value].op {
        Op::Add | Op::Sub => func.operands(value).iter().all(|&operand| is_plain(operand)),
        _ => is_plain(value),
    }
}

impl Pointers {
    fn new(decls: &Decls, func: &Func, cfg: &mut Cfg) -> Pointers {
        cfg.compute(func);
        let is_address = |inst: &ir::Inst| match inst.op {
            Op::SymAddr | Op::SlotAddr | Op::TlsAddr | Op::Alloca | Op::StackSave | Op::FrameAddress => true,
            Op::Load => inst.ty == Type::I64 && inst.mem().region().whole_family() == Some(Region::POINTERS),
            _ => false,
        };
        let mut marks: Vec<_> = func.insts.iter().map(is_address).collect();
        for (value, param) in func.params(Block::ENTRY).iter().zip(&decls[func.sig].params) {
            marks[value.index()] = !matches!(param, Param::Value(_));
        }
        Pointers { blocks: cfg.order.clone(), marks, changed: false }
    }

    pub fn has(&self, value: Value) -> bool {
        self.marks[value.index()]
    }

    pub fn ty(&self, func: &Func, value: Value) -> Ty {
        if self.has(value) { PTR } else { Ty::of(func.ty(value)) }
    }

    /// The pointer and the distance of a sum or difference that is an address.
    pub fn base_and_offset(&self, func: &Func, value: Value) -> Option<(Value, Value)> {
        func.base_and_offset(value)
            .filter(|&(base, offset)| self.has(value) && self.has(base) && !self.has(offset))
    }

    fn mark(&mut self, func: &Func, value: Value) {
        let can_be = matches!(
            func[value].op,
            Op::Param | Op::Add | Op::Sub | Op::Select | Op::Load | Op::Call | Op::Result
        );
        if !self.has(value) && can_be && func.ty(value) == Type::I64 && !is_offset(func, value) {
            (self.marks[value.index()], self.changed) = (true, true);
        }
    }

    /// Two values that are the same thing in the source.
    fn unite(&mut self, func: &Func, a: Value, b: Value) {
        if self.has(a) || self.has(b) {
            self.mark(func, a);
            self.mark(func, b);
        }
    }

    fn spread(&mut self, decls: &Decls, func: &Func, prototypes: &[Option<Prototype>]) {
        let blocks = std::mem::take(&mut self.blocks);
        let values = || blocks.iter().flat_map(|&block| func.body(block));
        for _ in 0..MAX_SWEEPS {
            self.changed = false;
            for &value in values().chain(values().rev()) {
                self.visit(decls, func, value, prototypes);
            }
            for edge in blocks.iter().flat_map(|&block| func.out_edges(block)) {
                for (&arg, &param) in func.args(edge).iter().zip(func.params(edge.to)) {
                    self.unite(func, arg, param);
                }
            }
            if !self.changed {
                break;
            }
        }
        self.blocks = blocks;
    }

    fn visit(&mut self, decls: &Decls, func: &Func, value: Value, prototypes: &[Option<Prototype>]) {
        let inst = &func[value];
        let [a, b, c] = inst.args;
        match inst.op {
            Op::Add | Op::Sub if inst.ty == Type::I64 => self.visit_sum(func, value),
            Op::Select => [b, c].into_iter().for_each(|side| self.unite(func, value, side)),
            Op::MemCopy => [a, b].into_iter().for_each(|address| self.mark(func, address)),
            Op::Store if inst.mem().region().whole_family() == Some(Region::POINTERS) => {
                [a, b].into_iter().for_each(|address| self.mark(func, address));
            }
            Op::Load | Op::Store | Op::MemZero | Op::Prefetch | Op::VaStart | Op::StackRestore => {
                self.mark(func, a)
            }
            Op::AtomicLoad | Op::AtomicStore | Op::AtomicRmw | Op::AtomicCas => self.mark(func, a),
            Op::Call | Op::TailCall => {
                let operands = func.operands(value);
                self.mark(func, operands[0]);
                let known = callee(func, value).and_then(|sym| prototypes[sym.index()].as_ref());
                if let Some(known) = known.filter(|known| known.suits(decls, inst.sig())) {
                    let args = operands[1..].iter().zip(&known.params);
                    let typed = args.chain(known.results.first().map(|ty| (&value, ty)));
                    typed.filter(|(_, ty)| **ty == PTR).for_each(|(&value, _)| self.mark(func, value));
                }
            }
            _ => {}
        }
    }

    fn visit_sum(&mut self, func: &Func, sum: Value) {
        match func.base_and_offset(sum) {
            Some((base, offset)) if func[offset].op != Op::Const => {
                [sum, base].into_iter().for_each(|address| self.mark(func, address));
            }
            Some((base, offset)) if is_offset(func, offset) => self.unite(func, sum, base),
            _ => {}
        }
    }

    fn prototype(&self, decls: &Decls, func: &Func) -> Prototype {
        let ends = || self.blocks.iter().map(|&block| func.terminator(block));
        let returns = |nth: usize| {
            ends().any(|end| {
                func[end].op == Op::Return && func.operands(end).get(nth).is_some_and(|&it| self.has(it))
            })
        };
        Prototype::new(decls, func.sig, returns, |nth| self.has(func.params(Block::ENTRY)[nth]))
    }
}
