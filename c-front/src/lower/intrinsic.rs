//! The builtins that need more than C's operators.

use ir::{Cond, InlineAsm, Inst, Mem, NONZERO, Op, Trap, Type, Value, Width, abi};

use super::place::Location;
use super::{Lowerer, Operand};
use crate::tree::{ExprId, Intrinsic};
use crate::types::Ty;

/// What `Op::Alloca` aligns to.
pub(super) const STACK_ALIGNMENT: u32 = 16;
/// The byte of an x87 float that holds the sign.
const X87_SIGN_BYTE: i32 = 9;

impl Lowerer<'_, '_> {
    #[inline(never)]
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, operands: &[ExprId], ty: Ty) -> Operand {
        match intrinsic {
            Intrinsic::Vector(builtin) => return self.vector_builtin(builtin, operands, ty),
            Intrinsic::Machine(number) => return self.machine_intrinsic(number, operands, ty),
            _ => {}
        }
        let mut values = [Operand::None; 3];
        for (value, &operand) in values.iter_mut().zip(operands) {
            *value = self.value(operand);
        }
        let [a, b, c] = values;
        let last_constant =
            operands.last().and_then(|&last| self.unit.constant(&self.code[last], self.types)).unwrap_or(0)
                as u32;
        let last_type = operands.last().map_or(ty, |&last| self.code[last].ty.unqualified());
        match intrinsic {
            Intrinsic::Op(op) if self.builder.func.ty(a.word()) == Type::F128 => {
                return Operand::Word(self.change_quad_sign(op, a.word(), b));
            }
            Intrinsic::Op(op) if operands.len() == 2 => {
                return Operand::Word(self.builder.binary(op, a.word(), b.word()));
            }
            Intrinsic::Op(op) => {
                let inst = Inst::unary(op, self.builder.func.ty(a.word()), a.word());
                return Operand::Word(self.builder.compute(if matches!(op, Op::Clz | Op::Ctz) {
                    inst.with_aux(NONZERO)
                } else {
                    inst
                }));
            }
            Intrinsic::Vector(_) | Intrinsic::Machine(_) => unreachable!("it has operands of its own kind"),
            Intrinsic::Supports => {
                let wanted = self.builder.func.as_const(a.word()).expect("it is a literal");
                return Operand::Word(self.supports(ir::Extensions(wanted)));
            }
            Intrinsic::Expect(_) => return a,
            Intrinsic::MicrosoftArguments => {
                return Operand::Word(self.microsoft_word(self.types.parameters(self.own_prototype()).len()));
            }
            Intrinsic::Narrow => return self.convert(a, self.types.class(last_type), self.types.class(ty)),
            Intrinsic::IsConstant => {
                return Operand::Word(self.builder.push(Inst::unary(Op::IsConstant, Type::I32, a.word())));
            }
            Intrinsic::Complex => {
                let (address, size) = (self.temporary(ty), self.types.size(last_type).unwrap_or(0) as u32);
                self.store_to(Location::at(address), last_type, a);
                self.store_to(Location::at(address).plus(size), last_type, b);
                return Operand::Memory(address);
            }
            Intrinsic::ForwardedArguments | Intrinsic::ForwardedCount => {
                return self.forwarded_count(intrinsic == Intrinsic::ForwardedCount);
            }
            Intrinsic::ObjectSize(mode) => {
                let question = Inst::unary(Op::ObjectSize, self.pointer, a.word());
                return Operand::Word(self.builder.push(question.with_aux(mode.into())));
            }
            Intrinsic::Bounded(flags) => {
                let address = Inst::binary(Op::Bounded, self.pointer, a.word(), b.word());
                return Operand::Word(self.builder.push(address.with_aux(flags.into())));
            }
            Intrinsic::Alloca => return Operand::Word(self.alloca(a.word(), last_constant)),
            Intrinsic::FrameAddress => {
                return Operand::Word(self.builder.push(Inst::nullary(Op::FrameAddress, self.pointer)));
            }
            Intrinsic::SignBit => return Operand::Word(self.sign_bit(a, last_type)),
            Intrinsic::CopyBytes | Intrinsic::ZeroBytes => {
                match (intrinsic, last_constant) {
                    (_, 0) => {}
                    (Intrinsic::CopyBytes, size) => self.builder.mem_copy(a.word(), b.word(), size),
                    (_, size) => self.builder.mem_zero(a.word(), size),
                }
                return a;
            }
            Intrinsic::VaArg => {
                let shape = self.shape(ty, false);
                let address = abi::next_argument(&mut self.builder, self.types.target, a.word(), &shape);
                return self.load_from(Location::at(address), ty);
            }
            Intrinsic::AtomicLoad => return self.atomic_load(a.word(), ty),
            Intrinsic::AtomicExchange => return self.atomic_exchange(a.word(), ty, b),
            Intrinsic::AtomicCompareExchange => {
                return Operand::Word(self.compare_exchange(a.word(), last_type, b.word(), c));
            }
            Intrinsic::AtomicFetch { op, inverted } => {
                return self.atomic_update(a.word(), ty, op, self.types.class(ty), b, inverted).0;
            }
            Intrinsic::AtomicStore => self.atomic_store(a.word(), last_type, b),
            Intrinsic::Unreachable => self.builder.unreachable(),
            Intrinsic::Trap => self.builder.trap(Trap::Unreachable),
            Intrinsic::Prefetch => _ = self.builder.push(Inst::unary(Op::Prefetch, Type::Void, a.word())),
            Intrinsic::VaStart => _ = self.builder.push(Inst::unary(Op::VaStart, Type::Void, a.word())),
            Intrinsic::Fence => _ = self.builder.push(Inst::nullary(Op::Fence, Type::Void)),
            Intrinsic::CompilerFence => self.barrier("", ""),
            Intrinsic::Pause => self.barrier("pause", ""),
            Intrinsic::SaveRegisters => match self.types.target.arch() {
                ir::Arch::X86_64 => self.barrier("", "rbx r12 r13 r14 r15"),
                ir::Arch::Aarch64 => self.barrier("", "x19 x20 x21 x22 x23 x24 x25 x26 x27 x28"),
                ir::Arch::Wasm32 => self.barrier("", ""),
            },
        }
        Operand::None
    }

    /// Assembly that may change memory and these registers.
    fn barrier(&mut self, template: &str, registers: &str) {
        let clobbers = ["memory"].into_iter().chain(registers.split_whitespace()).map(String::from).collect();
        self.builder.asm(
            InlineAsm { template: template.into(), clobbers, ..InlineAsm::default() },
            Type::Void,
            &[],
        );
    }

    pub(super) fn alloca(&mut self, size: Value, align: u32) -> Value {
        let slack = i64::from(align.saturating_sub(STACK_ALIGNMENT));
        let size = self.builder.binary_imm(Op::Add, size, slack);
        let address = self.builder.push(Inst::unary(Op::Alloca, self.pointer, size));
        if slack == 0 {
            return address;
        }
        let beyond = self.builder.binary_imm(Op::Add, address, slack);
        self.builder.binary_imm(Op::And, beyond, -i64::from(align))
    }

    fn sign_bit(&mut self, value: Operand, ty: Ty) -> Value {
        let signed = match self.builder.func.ty(value.word()) {
            Type::F32 => self.builder.unary(Op::Bitcast, Type::I32, value.word()),
            Type::F64 => self.builder.unary(Op::Bitcast, Type::I64, value.word()),
            Type::F128 => self.high_word(value.word()).1,
            _ => {
                let address = self.in_memory(value, ty);
                self.builder.load(Type::I32, Mem::PLAIN.with_width(Width::S8), address, X87_SIGN_BYTE)
            }
        };
        self.builder.cmp_imm(Cond::LtS, signed, 0)
    }
}
