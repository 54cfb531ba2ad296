//! Instruction selection: the patterns that `codegen`'s backward walk matches.
//!
//! In lifted functions every `I32` is zero-extended in its register, since any may be an address.

mod address;
mod asm;
mod call;
mod condition;
mod float;
mod integer;
mod memory;
mod vector;
mod wide;

use codegen::{Role, Select, SelectAsm, SelectCalls, Walk};
use ir::Feature;
use ir::{Cfg, Op, Type, Value};

use crate::X64;
use crate::encode::{Opcode, Size};
use crate::inst::{Arg, Inst, Src, size_of};

struct Selector<'a>(Walk<'a, X64>);

codegen::extends!(Selector<'a> => Walk<'a, X64>);

pub fn select(walk: Walk<X64>, cfg: &Cfg) -> Result<(), String> {
    Selector(walk).select_function(cfg)
}

impl<'a> Select<'a, X64> for Selector<'a> {
    fn select_root(&mut self) -> Result<(), String> {
        use Op::*;
        let inst = self.func[self.root];
        match inst.op {
            Add | Sub | Mul | MulHiS | MulHiU | DivS | DivU | RemS | RemU | And | Or | Xor | Shl | ShrS
            | ShrU | Rotl | Rotr => self.integer_binary(inst),
            Popcnt | Ceil | Floor | Trunc | Nearest if self.has_only_sse2() && inst.ty != Type::F80 => {
                self.scalar_in_lanes(inst)
            }
            Clz | Ctz | Popcnt | Bswap | Sext8 | Sext16 | Sext | Zext | Wrap => self.integer_unary(inst),
            FAdd | FSub | FMul | FDiv | FMin | FMax | CopySign | FNeg | FAbs | Sqrt | Ceil | Floor
            | Trunc | Nearest | FConvert | FloatToS | FloatToU | FloatToSSat | FloatToUSat | SToFloat
            | UToFloat | Bitcast => self.float(inst),
            Cmp | FCmp | Select | TrapIf | Branch | Switch => self.conditional(inst),
            Load | Store | MemCopy | MemZero | AtomicLoad | AtomicStore | AtomicRmw | AtomicCas | Fence
            | Prefetch | TlsAddr | Alloca | StackSave | StackRestore | FrameAddress => self.memory(inst),
            Splat | GetLane | SetLane | Shuffle | Vector1 | Vector2 | Vector3 => self.vector(inst),
            Join | Half | LoadWhere | StoreWhere => self.wide_vector(inst),
            VaStart => self.va_start(inst.args[0]),
            Call => self.call(self.root, false),
            Asm | Machine1 | Machine2 | Machine3 => return self.select_asm(Inst::Asm),
            Result => self.want_result(),
            Return => self.ret(),
            TailCall => self.call(self.root, true),
            Threw => unreachable!("a catching call has an edge instead by now"),
            IsConstant | ObjectSize | Bounded | Pinned | Scope | Scoped => {
                unreachable!("only the optimizer sees these")
            }
            Jump => self.finish(Inst::Jump),
            Trap => self.finish(Inst::Trap(inst.trap())),
            Unreachable => self.finish(Inst::Unreachable),
            Const | Wide | SymAddr | SlotAddr | Param | Alias => {
                unreachable!("no block lists a floating value")
            }
        }
        Ok(())
    }

    fn entry(&mut self) {
        self.receive_parameters(Inst::Entry);
    }

    fn call(&mut self, value: Value, is_tail: bool) {
        self.select_call(value, is_tail);
    }
}

impl Selector<'_> {
    fn has(&self, feature: Feature) -> bool {
        self.options.cpu.has(ir::Arch::X86_64, feature)
    }

    /// Emits `opcode` on `value` ahead of the instruction under construction.
    fn converted(&mut self, opcode: Opcode, size: Size, value: Value) -> Value {
        self.aside(Type::I64, |this| Inst::Plain { opcode, size, src: Src::Arg(this.tied(value)) })
    }

    /// An operand in a register or its spill slot.
    #[inline]
    fn reg_or_slot(&mut self, role: Role, value: Value) -> Arg {
        let arg = self.reg(role, value);
        self.last_operand().may_be_memory = true;
        arg
    }

    /// An operand that is copied to the result, unless the two share a register.
    #[inline]
    fn tied(&mut self, value: Value) -> Arg {
        let arg = self.reg_or_slot(Role::Use, value);
        self.last_operand().tied = true;
        arg
    }

    /// The value as an immediate that the processor sign-extends.
    #[inline]
    fn immediate(&self, value: Value) -> Option<i32> {
        let inst = &self.func[value];
        if inst.op == Op::Const && inst.ty.is_int() { i32::try_from(inst.signed()).ok() } else { None }
    }

    /// An operand in a register or anywhere in memory.
    #[inline]
    fn reg_or_memory(&mut self, role: Role, value: Value) -> Src {
        let inst = self.func[value];
        if inst.op == Op::Const && inst.ty.is_float() {
            Src::Literal(value)
        } else if self.is_foldable_load(value) && inst.mem().width() == ir::Width::Full {
            Src::Mem(self.fold_load(role, value))
        } else {
            Src::Arg(self.reg_or_slot(role, value))
        }
    }

    #[inline]
    fn any_source(&mut self, role: Role, value: Value) -> Src {
        match self.immediate(value) {
            Some(imm) => Src::Imm(imm),
            None => self.reg_or_memory(role, value),
        }
    }

    fn reg_or_immediate(&mut self, value: Value) -> Src {
        match self.immediate(value) {
            Some(imm) => Src::Imm(imm),
            None => Src::Arg(self.reg(Role::Use, value)),
        }
    }

    /// Selects the root as `opcode` applied to `value`.
    fn plain(&mut self, opcode: Opcode, size: Size, value: Value) {
        self.define(self.root);
        let src = self.reg_or_memory(Role::Use, value);
        self.finish(Inst::Plain { opcode, size, src });
    }

    fn root_size(&self) -> Size {
        size_of(self.func.ty(self.root))
    }
}
