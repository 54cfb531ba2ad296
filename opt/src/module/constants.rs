//! Constants: where every call gives an internal function the same constant argument, the function
//! gets the constant and loses the parameter.

use ir::{Block, Func, Inst, Module, Op, Param, SigId, Value};

use super::references::References;
use crate::Facts;

#[derive(Clone, Copy, PartialEq)]
enum Argument {
    Unseen,
    Always(Inst),
    Varies,
}

pub fn propagate_arguments(module: &mut Module, references: &References, facts: &Facts) {
    let mut arguments: Vec<Vec<Argument>> = Vec::with_capacity(module.funcs.len());
    for func in &module.funcs {
        let sig = &module.decls[func.sig];
        let is_free = !references[func.sym].escapes
            && facts.of(func.sym).is_none_or(|facts| facts.builtin.is_none())
            && sig.variadic.is_none()
            && !func.attributes.naked;
        let first = |param: &Param| {
            if matches!(param, Param::Value(_)) { Argument::Unseen } else { Argument::Varies }
        };
        arguments.push(if is_free { sig.params.iter().map(first).collect() } else { Vec::new() });
    }
    let target = |func: &Func, call: Value| {
        let sym = (func[call].op == Op::Call).then(|| func.callee(call))??;
        Some(references[sym].func? as usize)
    };
    for func in &module.funcs {
        for call in (0..func.insts.len()).map(Value::new) {
            match target(func, call) {
                Some(index) if func[call].sig() != module.funcs[index].sig => arguments[index].clear(),
                // The callee would fold the constants in the default rounding mode.
                Some(index) if func.attributes.strict_float => arguments[index].clear(),
                Some(index) => meet(&mut arguments[index], func, &func.operands(call)[1..]),
                None => {}
            }
        }
    }
    let sigs: Vec<_> =
        (0..module.funcs.len()).map(|index| specialize(module, index, &arguments[index])).collect();
    for func in &mut module.funcs {
        for call in (0..func.insts.len()).map(Value::new) {
            if let Some(index) = target(func, call)
                && let Some(sig) = sigs[index]
            {
                func.edit()
                    .retain_arguments(call, sig, |nth| !matches!(arguments[index][nth], Argument::Always(_)));
            }
        }
    }
}

fn meet(known: &mut [Argument], func: &Func, given: &[Value]) {
    for (known, &value) in known.iter_mut().zip(given) {
        let given = Argument::Always(func[value]);
        let agrees = *known == Argument::Unseen || *known == given;
        *known = if agrees && matches!(func[value].op, Op::Const | Op::SymAddr) {
            given
        } else {
            Argument::Varies
        };
    }
}

/// The function's new signature, if it has one.
fn specialize(module: &mut Module, index: usize, arguments: &[Argument]) -> Option<SigId> {
    arguments.iter().find(|argument| matches!(argument, Argument::Always(_)))?;
    let func = module.funcs[index].edit();
    for (nth, argument) in arguments.iter().enumerate() {
        if let Argument::Always(constant) = *argument {
            func.set(func.params(Block::ENTRY)[nth], constant);
        }
    }
    func.drop_replaced_params();
    let (mut sig, mut arguments) = (module.decls[func.sig].clone(), arguments.iter());
    sig.params.retain(|_| !matches!(arguments.next(), Some(Argument::Always(_))));
    func.set_signature(module.decls.intern_sig(&sig));
    Some(func.sig)
}
