//! The statements of a block, but for its calls and its terminator.

use ir::{Inst, Op, Trap, Type, Value};

use super::{Writer, put};
use crate::vector::{helper_name, member};

/// The runtime's one use of assembly for arithmetic, which divides 128 bits by 64.
const WIDE_DIVISION: &str = "divq %2";
const BARRIERS: [&str; 3] = ["", "pause", "yield"];

impl Writer<'_> {
    pub(super) fn statement(&mut self, value: Value) {
        let (func, inst) = (self.func, &self.func[value]);
        let [a, b, c] = inst.args;
        match inst.op {
            Op::Call => return self.call(value),
            Op::Prefetch => return,
            op if op.is_machine() => self.refuse("an intrinsic of one machine"),
            Op::Vector1 | Op::Vector2 if func.attributes.strict_float && inst.uses_float_environment() => {
                self.refuse("arithmetic on vectors that heeds the floating-point environment")
            }
            _ if inst.ty == Type::V128 && inst.op != Op::Result => self.vector(value),
            Op::Store if func.ty(b) == Type::V128 => self.vector_access(value, "store", b),
            Op::Store => {
                self.place(value, func.ty(b));
                self.text.push('=');
                self.narrowed(b, inst.mem().width().bytes(func.ty(b)));
            }
            Op::MemCopy => self.apply("bl_copy_bytes(", &[a, b], &format!(",{})", c.0)),
            Op::MemZero => self.apply("bl_zero_bytes(", &[a], &format!(",{})", c.0)),
            Op::AtomicLoad | Op::AtomicStore | Op::AtomicRmw | Op::AtomicCas => self.atomic(value),
            Op::Fence => self.text += "bl_fence()",
            Op::Alloca => {
                self.assign(value);
                self.apply("_blocks=bl_alloca(_blocks,", &[a], ")");
            }
            Op::StackSave => {
                self.assign(value);
                self.text += "_blocks";
            }
            Op::StackRestore => self.apply("_blocks=bl_release(_blocks,", &[a], ")"),
            Op::VaStart => match self.printer.prototype(func.sig).named.checked_sub(1) {
                Some(last) => self.apply("bl_va_start(", &[a], &format!(",{})", self.param_name(last))),
                None => self.refuse("`va_start` without a named parameter"),
            },
            Op::FrameAddress => self.refuse("the address of a frame or of a caller"),
            Op::Asm => self.assembly(value),
            Op::TrapIf => {
                self.apply("if(", &[a], ")");
                self.trap(inst.trap());
            }
            _ => {
                self.assign(value);
                self.right_side(value);
            }
        }
        self.text += ";\n";
    }

    fn right_side(&mut self, value: Value) {
        let inst = &self.func[value];
        let [a, b, _] = inst.args;
        match inst.op {
            Op::Result if self.func[a].op == Op::Asm => self.text += "_remainder",
            Op::Result => put!(self, "_{}.r{}", self.printer.prototype(self.func[a].sig()).result, b.0),
            Op::Threw => self.text += "_threw",
            Op::GetLane => {
                self.operand(a);
                put!(self, ".{}[{}]", member(inst.lanes()), inst.lane());
            }
            Op::Vector1 => {
                self.apply(&format!("{}(&", helper_name(inst.vector_op(), inst.lanes())), &[a], ")")
            }
            _ => self.computation(value),
        }
    }

    pub(super) fn assign(&mut self, value: Value) {
        let variable = self.variable(value);
        put!(self, "{variable}=");
    }

    pub(super) fn apply(&mut self, before: &str, values: &[Value], after: &str) {
        self.text += before;
        self.list(values);
        self.text += after;
    }

    pub(super) fn trap(&mut self, trap: Trap) {
        if self.printer.options.has_wasm {
            put!(self, "bl_trap({})", trap as u8);
        } else {
            self.text += "bl_illegal_instruction()";
        }
    }

    fn atomic(&mut self, value: Value) {
        let (inst, operands) = (&self.func[value], self.func.operands(value));
        let ty = if inst.op == Op::AtomicStore { self.func.ty(inst.args[1]) } else { inst.ty };
        let (name, bits) = (inst.op.name(), inst.mem().width().bytes(ty) * 8);
        let combination =
            if inst.op == Op::AtomicRmw { format!("_{}", inst.rmw().name()) } else { String::new() };
        if inst.ty != Type::Void {
            self.assign(value);
        }
        self.apply(&format!("bl_{name}{combination}(bl_u{bits},"), operands, ")");
    }

    fn assembly(&mut self, value: Value) {
        let asm = self.func.asm(value);
        let inputs = self.func.operands(value);
        let only_reads = asm.operands.iter().all(|operand| !operand.writes)
            && inputs.iter().all(|&input| self.func.ty(input).is_int());
        if only_reads && BARRIERS.contains(&asm.template.as_str()) && !self.func.attributes.naked {
            inputs.iter().for_each(|&input| self.apply("bl_escape(", &[input], ");"));
            self.text += "bl_barrier()";
        } else if asm.template == WIDE_DIVISION && asm.location.starts_with("c/support/") {
            self.locals.insert("bl_u64 _remainder;\n".into());
            self.assign(value);
            self.apply("bl_divide_wide(", inputs, ",&_remainder)");
        } else {
            let refusal = self.printer.refusal(self.func.sym, "inline assembly");
            self.problem.get_or_insert(format!("{}: in {refusal}", asm.location));
        }
    }

    /// An instruction whose result is a vector.
    fn vector(&mut self, value: Value) {
        let (inst, to) = (&self.func[value], self.variable(value));
        let Inst { op, args: [a, b, c], .. } = *inst;
        let name = match op {
            Op::Load => return self.vector_access(value, "load", value),
            Op::Select => {
                put!(self, "{to}=*(");
                self.selector(a);
                self.apply("?&", &[b], ":&");
                return self.apply("", &[c], ")");
            }
            Op::SetLane => {
                if self.func[a].op.is_constant() || self.variable(a) != to {
                    self.apply(&format!("{to}="), &[a], ";");
                }
                put!(self, "{to}.{}[{}]=", member(inst.lanes()), inst.lane());
                return self.narrowed(b, inst.lanes().bytes());
            }
            Op::Splat => {
                put!(self, "bl_splat({to},{},", member(inst.lanes()));
                self.narrowed(a, inst.lanes().bytes());
                return self.text.push(')');
            }
            Op::Shuffle => "bl_shuffle".to_owned(),
            Op::Vector1 | Op::Vector2 | Op::Vector3 => helper_name(inst.vector_op(), inst.lanes()),
            _ => return self.refuse(&format!("a vector from `{}`", op.name())),
        };
        put!(self, "{name}(&{to}");
        for &operand in self.func.operands(value) {
            self.apply(if self.func.ty(operand) == Type::V128 { ",&" } else { "," }, &[operand], "");
        }
        self.text.push(')');
    }

    fn vector_access(&mut self, access: Value, kind: &str, vector: Value) {
        self.apply(&format!("bl_{kind}128(bl_{}64,", self.manner(access)), &[vector], ",");
        self.address(&self.func[access]);
        self.text.push(')');
    }
}
