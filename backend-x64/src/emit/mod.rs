//! Encodes an allocated function, block by block in layout order.

mod control;
mod float;
mod frame;
mod integer;
mod jumps;
mod memory;
mod moves;
mod upper;
mod vector;

use codegen::asm::Bound;
use codegen::{Buffer, Code, Edges, Emit, FRAME_RECORD_BYTES, Label, Move, Operand, Plan, Reg, RelocKind};
use ir::{Block, Sym, Trap};

use crate::abi::{HEAP, RBP, RSP};
use crate::encode::{Address, Encoder, NO_REG, RIP, Rm, Size};
use crate::inst::{Amode, Anchor, Arg, Inst, MOVD_TO_INT, NO_ARG, Src};
use crate::{X64, operands};

/// The register and size whose value the zero flag reflects, and the offset at which it does.
type ZeroFlag = Option<(u8, Size, u32)>;

struct Emitter<'a> {
    plan: &'a Plan<'a, X64>,
    storage: &'a mut X64,
    /// Those of the instruction being encoded.
    operands: &'a [Operand],
    zero_flag: ZeroFlag,
    /// Whether the carry flag is waiting for its user.
    holds_carry: bool,
    /// Whether the upper halves of the vector registers may be in use in the current block.
    is_upper_used: bool,
}

pub fn emit(plan: &Plan<X64>, storage: &mut X64) -> Result<Code, String> {
    storage.buffer.code.use_vex_for_sse(plan.options.cpu.has(ir::Arch::X86_64, ir::Feature::ThreeOperands));
    upper::trace(plan, &mut storage.upper_used);
    let code =
        Emitter { plan, storage, operands: &[], zero_flag: None, holds_carry: false, is_upper_used: false }
            .function()?;
    Ok(Code { marks_branches: plan.func.attributes.marks_branches, ..code })
}

/// The address of what lies `offset` bytes into the function's constants.
fn literal_address(offset: u32) -> Address {
    Address::of_symbol(RIP, RelocKind::Rel32, Sym::NONE, offset as i32)
}

impl<'a> Emit<'a, X64> for Emitter<'a> {
    type Code = Encoder;
    type Address = Address;

    #[inline]
    fn plan(&self) -> &'a Plan<'a, X64> {
        self.plan
    }

    #[inline]
    fn edges(&mut self) -> &mut Edges {
        &mut self.storage.edges
    }

    #[inline]
    fn set_operands(&mut self, operands: &'a [Operand]) {
        self.operands = operands;
    }

    #[inline]
    fn buffer(&mut self) -> &mut Buffer<Encoder> {
        &mut self.storage.buffer
    }

    #[inline]
    fn bind(&mut self, label: Label) {
        self.zero_flag = None;
        self.buffer().bind(label);
    }

    #[inline]
    fn start_block(&mut self, block: Block) {
        self.is_upper_used = self.storage.upper_used.get(block.index()) == Some(&true);
    }

    #[inline]
    fn inst(&mut self, inst: &Inst) {
        match *inst {
            Inst::Entry => {
                self.landing_pad();
                self.entry();
            }
            Inst::Plain { opcode, size, src } => {
                let (result, src) = (self.reg(0), self.rm(src));
                self.code().op(opcode, size, result, src);
            }
            Inst::Store { opcode, size, to, src } => self.store(opcode, size, to, src),
            Inst::Alu { op, size, right } => self.alu_into_result(op, size, right),
            Inst::Carrying { op, size, right } => self.carrying(op, size, right),
            Inst::MulBoth { size, right } => self.multiply_both(size, right),
            Inst::AluInPlace { op, size, to, right } => self.alu(op, size, Rm::Mem(self.address(to)), right),
            Inst::Mul { size, left, right } => self.multiply(size, left, right),
            Inst::AndNot { size, right } => self.and_not(size, right),
            Inst::Shift { op, size, count } => self.shift(op, size, count),
            Inst::Unary { op, size } => self.unary(op, size),
            Inst::Wide { op, size, right } => self.wide(op, size, right),
            Inst::CountZeros { leading, size, may_be_zero } => self.count_zeros(leading, size, may_be_zero),
            Inst::Bswap(size) => self.swap_bytes(size),
            Inst::SetCc(ref test) => self.set_cc(test),
            Inst::Select { ref test, ty } => self.select(test, ty),
            Inst::Sse { opcode, commutes, right } => self.sse(opcode, commutes, right),
            Inst::SseUnary { opcode, size, src, mode } => self.sse_unary(opcode, size, src, mode),
            Inst::FloatBits(size) => {
                let (result, float) = (self.reg(0), self.reg(1));
                self.code().op(MOVD_TO_INT, size, float, Rm::Reg(result));
            }
            Inst::FloatSequence { op, from, to } => self.float_sequence(op, from, to),
            Inst::Vector { op, shape, src, imm } => self.vector(op, shape, src, imm),
            Inst::CopyVector => self.fetch(self.reg(0), self.arg(1), self.type_of(0)),
            Inst::X87 { op, from, to } => self.x87(op, from, to),
            Inst::Copy { to, from, bytes } => self.copy(self.address(to), self.address(from), bytes),
            Inst::Clear { to, bytes } => self.clear(self.address(to), bytes),
            Inst::Atomic { opcode, size, to, value } => self.atomic(opcode, size, to, value),
            Inst::Fence => self.fence(),
            Inst::Prefetch(address) => self.prefetch(address),
            Inst::TlsAddr(sym) => self.tls_address(sym),
            Inst::TlsCall(sym) => self.tls_call(sym),
            Inst::Alloca | Inst::StackSave | Inst::StackRestore | Inst::FrameAddress => self.stack(inst),
            Inst::Call(call) => self.call(call),
            Inst::Asm(number) => self.asm(number, self.operands),
            Inst::TrapIf(ref test, trap) => self.trap_if(test, trap),
            _ => unreachable!("only a block's last instruction leaves it"),
        }
    }

    fn leave(&mut self, block: Block, inst: &Inst) {
        match *inst {
            Inst::Switch { is_bounded } => self.switch(block, is_bounded),
            Inst::Return { x87_results } => self.ret(x87_results),
            Inst::TailCall(call) => self.tail_call(call),
            Inst::Trap(trap) => self.trap(trap),
            _ => self.code().raw(&[0x0f, 0x0b]),
        }
    }

    fn step(&mut self, step: &Move) {
        self.make_move(step);
    }

    fn link_frame_record(&mut self) {
        self.push_frame_record();
    }

    fn fill_frame(&mut self) {
        self.set_up_frame();
    }

    fn jump(&mut self, to: Label) {
        self.buffer().jump(None, to);
    }

    fn branch_to(&mut self, branch: &Inst, outcome: bool, to: Label) {
        let Inst::Branch(test) = branch else { unreachable!("only a branch has two edges") };
        self.test(test);
        self.jump_if(if outcome { test.cc } else { test.cc.negated() }, to);
    }

    /// A `ud1` whose displacement tells the runtime's signal handler which trap it is.
    fn trap(&mut self, trap: Trap) {
        self.code().raw(&[0x0f, 0xb9, 0x40, trap as u8]);
    }

    fn asm_address(&self, amode: Amode) -> Address {
        self.address(amode)
    }

    fn assemble(&mut self, statement: &Bound<Address>) -> Result<codegen::asm::Statement, String> {
        statement.assemble(operands::print, |address| address.symbol.map(|(_, sym)| sym))
    }
}

impl Emitter<'_> {
    #[inline]
    fn code(&mut self) -> &mut Encoder {
        &mut self.storage.buffer.code
    }

    /// The number of the register that an operand is in.
    #[inline]
    fn reg(&self, arg: Arg) -> u8 {
        self.operands[usize::from(arg)].reg.number()
    }

    #[inline]
    fn arg(&self, arg: Arg) -> Rm {
        match self.operands[usize::from(arg)] {
            Operand { reg: Reg::NONE, value, .. } => {
                Rm::Mem(self.spill_slot(self.plan.allocation.slot(value)))
            }
            operand => Rm::Reg(operand.reg.number()),
        }
    }

    #[inline]
    fn rm(&mut self, src: Src) -> Rm {
        match src {
            Src::Arg(arg) => self.arg(arg),
            Src::Mem(amode) => Rm::Mem(self.address(amode)),
            Src::Literal(value) => Rm::Mem(self.literal(value)),
            Src::Imm(_) => unreachable!("selection offers an immediate only where one fits"),
        }
    }

    fn type_of(&self, arg: Arg) -> ir::Type {
        self.plan.func.ty(self.operands[usize::from(arg)].value)
    }

    fn spill_slot(&self, offset: u32) -> Address {
        Address::at(RBP.0, self.plan.frame().spill_area + offset as i32)
    }

    #[inline]
    fn address(&self, amode: Amode) -> Address {
        let Amode { anchor, base, index, scale, disp } = amode;
        let reg = |arg: Arg| if arg == NO_ARG { NO_REG } else { self.reg(arg) };
        let (base, index) = (reg(base), reg(index));
        match anchor {
            Anchor::None => Address::indexed(base, index, scale, disp),
            Anchor::Heap => Address::indexed(HEAP.0, index, scale, disp),
            Anchor::Slot(slot) => {
                Address::indexed(RBP.0, index, scale, disp + self.plan.frame().offset(slot))
            }
            Anchor::Incoming => Address::at(RBP.0, FRAME_RECORD_BYTES + disp),
            Anchor::Outgoing => Address::at(RSP.0, disp),
            Anchor::Sym(sym) if base == NO_REG && index == NO_REG => {
                Address::of_symbol(RIP, RelocKind::Rel32, sym, disp)
            }
            Anchor::Sym(sym) => {
                Address { base, index, scale, disp, symbol: Some((RelocKind::Abs32Signed, sym)) }
            }
        }
    }

    fn has(&self, feature: ir::Feature) -> bool {
        self.plan.options.cpu.has(ir::Arch::X86_64, feature)
    }
}
