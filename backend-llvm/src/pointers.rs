//! Gives LLVM's type `ptr` to the values that are pointers, and to the parameters and results that carry them.
//!
//! The IR marks the pointers that come from outside a function or from memory, and the sums that stay within an object.
//! A choice among values is a pointer if any of them is. Any other address is an integer, of which LLVM assumes nothing.

use ir::{Block, Cfg, Conv, Decls, Func, Module, Op, Param, SigId, Signature, Target, Type, Value};

use crate::library;
use crate::writer::{PTR, Ty};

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

/// Which values of one function are pointers.
pub struct Pointers {
    /// The blocks that the entry reaches, each after its dominators.
    pub blocks: Vec<Block>,
    marks: Vec<bool>,
}

/// Gives the pointers of each function, and by symbol the prototypes that are settled.
pub fn find(module: &Module) -> (Vec<Pointers>, Vec<Option<Prototype>>) {
    let decls = &module.decls;
    let mut cfg = Cfg::default();
    let all: Vec<_> = module.funcs.iter().map(|func| Pointers::new(decls, func, &mut cfg)).collect();
    let mut prototypes = library_prototypes(module, &all);
    for (func, pointers) in module.funcs.iter().zip(&all) {
        prototypes[func.sym.index()] = Some(pointers.prototype(decls, func));
    }
    (all, prototypes)
}

fn library_prototypes(module: &Module, all: &[Pointers]) -> Vec<Option<Prototype>> {
    let decls = &module.decls;
    let mut prototypes = vec![None; decls.symbols.len()];
    for (func, pointers) in module.funcs.iter().zip(all) {
        let values = pointers.blocks.iter().flat_map(|&block| func.body(block));
        for &call in values.filter(|&&value| func[value].op == Op::Call) {
            if let Some(sym) = func.callee(call)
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

/// Each value, with one that is a pointer if it is. Sorted.
fn derivations(func: &Func, blocks: &[Block]) -> Vec<(Value, Value)> {
    let mut pairs = Vec::new();
    for &block in blocks {
        for &value in func.body(block) {
            let inst = &func[value];
            if inst.op == Op::Select {
                pairs.extend([(inst.args[1], value), (inst.args[2], value)]);
            } else if let Some((base, _)) = func.base_and_offset(value) {
                pairs.push((base, value));
            }
        }
        for edge in func.out_edges(block) {
            pairs.extend(func.args(edge).iter().copied().zip(func.params(edge.to).iter().copied()));
        }
    }
    pairs.sort_unstable_by_key(|(source, _)| source.0);
    pairs
}

impl Pointers {
    fn new(decls: &Decls, func: &Func, cfg: &mut Cfg) -> Pointers {
        cfg.compute(func);
        let is_within = |inst: &ir::Inst| {
            matches!(inst.op, Op::Add | Op::Sub) && inst.aux & (ir::WITHIN_FIRST | ir::WITHIN_SECOND) != 0
        };
        let is_pointer = |inst: &ir::Inst| inst.ty == Type::I64 && (inst.is_pointer() || is_within(inst));
        let mut marks: Vec<_> = func.insts.iter().map(is_pointer).collect();
        for (value, param) in func.params(Block::ENTRY).iter().zip(&decls[func.sig].params) {
            marks[value.index()] |= !matches!(param, Param::Value(_));
        }
        let pairs = derivations(func, &cfg.order);
        let mut work: Vec<_> = (0..marks.len()).filter(|&index| marks[index]).collect();
        while let Some(index) = work.pop() {
            let from = &pairs[pairs.partition_point(|(source, _)| source.index() < index)..];
            for (_, derived) in from.iter().take_while(|(source, _)| source.index() == index) {
                if !std::mem::replace(&mut marks[derived.index()], true) {
                    work.push(derived.index());
                }
            }
        }
        Pointers { blocks: cfg.order.clone(), marks }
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
