//! Both sides of a call, by WebAssembly's basic C ABI.
//!
//! A result of more than one word goes through an address that is passed first. Variable arguments go into
//! a buffer in the caller's frame, whose address is passed last.

use ir::{AsmPlace, Block, InlineAsm, Inst, Linkage, Op, Signature, Span, Sym, Target, Type, Value, Width};
use wasm_encoder::{FuncType, Instruction};

use super::memory::COPY;
use super::{Lowerer, NO_PARTS, Parts, STACK_ALIGNMENT, part_count, value_type};
use crate::graph::{Action, Mobility, NodeId};

pub(super) const LIFTED: &str = "lifted WebAssembly cannot be compiled back to WebAssembly";
/// The room that each result in memory is given, which keeps what follows aligned.
const RESULT_BYTES: u32 = 16;

fn returns_in_memory(sig: &Signature) -> bool {
    sig.results.iter().map(|&ty| part_count(ty)).sum::<usize>() > 1
}

fn named_count(sig: &Signature) -> usize {
    sig.variadic.map_or(sig.params.len(), |named| named as usize)
}

pub fn function_type(sig: &Signature) -> FuncType {
    let named = sig.params[..named_count(sig)].iter().map(|param| param.ty(Target::Wasm32Wasi));
    let result_address = returns_in_memory(sig).then_some(Type::I32);
    let params = result_address.into_iter().chain(named).chain(sig.variadic.map(|_| Type::I32));
    let results = sig.results.iter().filter(|_| !returns_in_memory(sig));
    FuncType::new(
        params.flat_map(|ty| std::iter::repeat_n(value_type(ty), part_count(ty))).flatten(),
        results.filter_map(|&ty| value_type(ty)),
    )
}

/// The offset of each value when they lie side by side, aligned to their sizes, and the size of all.
fn lay_out(types: impl Iterator<Item = Type>) -> (Vec<i32>, u32) {
    let mut end = 0u32;
    let offsets = types.map(|ty| {
        end = end.next_multiple_of(ty.bytes()) + ty.bytes();
        (end - ty.bytes()) as i32
    });
    (offsets.collect(), end)
}

/// The instruction that stands for a function which the runtime declares but nothing defines.
fn intrinsic(name: &str) -> Option<(Action, &'static [Type], &'static [Type])> {
    const WORD: Type = Type::I32;
    Some(match name.strip_prefix("__wasm32_")? {
        "memory_size" => (Action::Plain(Instruction::MemorySize(0)), &[], &[WORD]),
        "memory_grow" => (Action::Plain(Instruction::MemoryGrow(0)), &[WORD], &[WORD]),
        "memory_copy" => (Action::Plain(COPY), &[WORD; 3], &[]),
        "memory_fill" => (Action::Plain(Instruction::MemoryFill(0)), &[WORD; 3], &[]),
        "long_jump" => (Action::LongJump, &[WORD], &[]),
        _ => return None,
    })
}

impl<'a> Lowerer<'a> {
    pub(super) fn function_parameters(&mut self) -> Span {
        let sig = &self.decls[self.func.sig];
        self.result_address = returns_in_memory(sig).then(|| self.parameter(Type::I32));
        let mut nodes = Vec::from_iter(self.result_address);
        nodes.extend(self.parameters(self.func.params(Block::ENTRY)));
        if sig.variadic.is_some() {
            self.variable_arguments = self.parameter(Type::I32);
            nodes.push(self.variable_arguments);
        }
        self.graph.add_list(&nodes)
    }

    /// The operand of the `return`, unless there is none or the results are in memory.
    pub(super) fn returned(&mut self, values: &[Value]) -> Option<NodeId> {
        let Some(address) = self.result_address else { return values.first().map(|&value| self.node(value)) };
        let (offsets, _) = lay_out(values.iter().map(|&value| self.func.ty(value)));
        for (&value, offset) in values.iter().zip(offsets) {
            self.store_value(Width::Full, address, offset, value);
        }
        None
    }

    /// The function that a call names outright.
    fn callee(&self, call: Value) -> Option<Sym> {
        let target = self.func[self.func.operands(call)[0]];
        let is_function = || self.decls[target.sym()].kind == ir::SymbolKind::Func;
        (target.op == Op::SymAddr && target.addend() == 0 && is_function()).then(|| target.sym())
    }

    /// The name of what a call names, if the program does not define it.
    pub(super) fn imported_callee(&self, call: Value) -> Option<&'a str> {
        let symbol = &self.decls[self.callee(call)?];
        (symbol.linkage == Linkage::Import).then_some(&symbol.name)
    }

    pub(super) fn call(&mut self, call: Value) -> Result<Parts, String> {
        let (inst, operands) = (self.func[call], self.func.operands(call));
        let (sig, arguments) = (&self.decls[inst.sig()], &operands[1..]);
        if inst.catches() {
            return Err(LIFTED.into());
        }
        if self.is_setjmp(call) {
            return Ok([self.setjmp(arguments[0]), NodeId::NONE]);
        }
        if let Some((action, params, results)) = self.imported_callee(call).and_then(intrinsic)
            && arguments.iter().map(|&value| self.func.ty(value)).eq(params.iter().copied())
            && sig.results == results
        {
            let nodes = self.nodes(arguments);
            return Ok([self.effect(action, inst.ty, &nodes), NodeId::NONE]);
        }
        self.frame.is_claimed = true;
        let mut nodes = self.arguments(sig, arguments);
        let action = match self.callee(call) {
            Some(sym) => Action::Call(sym, inst.sig()),
            None => {
                nodes.push(self.node(operands[0]));
                Action::CallIndirect(inst.sig())
            }
        };
        if !returns_in_memory(sig) {
            return Ok([self.effect(action, inst.ty, &nodes), NodeId::NONE]);
        }
        self.effect(action, Type::Void, &nodes);
        Ok(self.result_in_memory(sig, 0))
    }

    /// Fills the buffer of variable arguments, and gives the operands of the call.
    fn arguments(&mut self, sig: &Signature, arguments: &[Value]) -> Vec<NodeId> {
        let (named, variable) = arguments.split_at(named_count(sig));
        let (offsets, size) = lay_out(variable.iter().map(|&value| self.func.ty(value)));
        let result_size = if returns_in_memory(sig) { RESULT_BYTES * sig.results.len() as u32 } else { 0 };
        if result_size + size > self.scratch.1 {
            let size = (result_size + size).next_power_of_two();
            self.scratch = (self.reserve(size, STACK_ALIGNMENT), size);
        }
        self.last_results = self.scratch.0;
        let mut nodes = Vec::from_iter((result_size > 0).then(|| self.frame_address(self.last_results)));
        nodes.extend(self.nodes(named));
        if sig.variadic.is_some() {
            let buffer = match variable {
                [] => self.constant(Type::I32, 0),
                _ => self.frame_address(self.scratch.0.wrapping_add(result_size as i32)),
            };
            for (&value, offset) in variable.iter().zip(offsets) {
                self.store_value(Width::Full, buffer, offset, value);
            }
            nodes.push(buffer);
        }
        nodes
    }

    fn result_in_memory(&mut self, sig: &Signature, nth: usize) -> Parts {
        let (base, (offsets, _)) =
            (self.frame_address(self.last_results), lay_out(sig.results.iter().copied()));
        self.load_parts(sig.results[nth], Width::Full, base, offsets[nth], Mobility::Read)
    }

    pub(super) fn result(&mut self, inst: Inst) -> Parts {
        let (source, nth) = (inst.args[0], inst.result_index());
        match self.func[source].op {
            Op::Asm => self.asm_output(source, nth, inst.ty),
            _ => self.result_in_memory(&self.decls[self.func[source].sig()], nth),
        }
    }

    fn inline_asm(&self, value: Value) -> &'a InlineAsm {
        self.func.asm(value)
    }

    /// An empty statement only hinders the optimizer, which has run.
    pub(super) fn asm(&mut self, value: Value) -> Result<Parts, String> {
        let asm = self.inline_asm(value);
        let names_register = asm.operands.iter().any(|operand| matches!(operand.place, AsmPlace::Named(_)));
        if names_register || !asm.template.trim().is_empty() {
            let place = if asm.location.is_empty() { String::new() } else { format!(" at {}", asm.location) };
            return Err(format!("the inline assembly{place} is not supported on WebAssembly"));
        }
        Ok(if self.func.ty(value) == Type::Void {
            NO_PARTS
        } else {
            self.asm_output(value, 0, self.func.ty(value))
        })
    }

    /// An output of an empty statement: the input that shares its place, or else any value.
    fn asm_output(&mut self, asm: Value, nth: usize, ty: Type) -> Parts {
        let mut inputs = self.func.operands(asm).iter();
        let operands = self.inline_asm(asm).operands.iter();
        let paired = operands.map(|operand| (operand.writes, operand.reads.then(|| inputs.next()).flatten()));
        match paired.filter(|&(writes, _)| writes).nth(nth) {
            Some((_, Some(&input))) if self.func.ty(input) == ty => self.parts(input),
            Some((_, Some(&input))) if self.func.ty(input).is_int() && ty.is_int() => {
                let input = self.node(input);
                [self.unary(if ty == Type::I64 { Op::Zext } else { Op::Wrap }, ty, input), NodeId::NONE]
            }
            _ => {
                let zero = self.constant(ty, 0);
                [zero, if ty == Type::F128 { zero } else { NodeId::NONE }]
            }
        }
    }
}
