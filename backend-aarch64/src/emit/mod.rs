//! Encodes an allocated function, block by block in layout order.

mod frame;
mod jumps;
mod memory;
mod moves;
mod peephole;

use codegen::asm::Bound;
use codegen::{Buffer, Code, Edges, Emit, Label, Move, Naming, Operand, Plan, Position};
use ir::{Block, EdgeId, HeapBase, Trap, Type, Value, Width};

use crate::abi::{V30, X16, X17, ZR};
use crate::encode::{
    ADD, Access, BR, Cc, Encoder, Extend, HALVE_2D, HALVE_4S, MOVI_ONES, Relative, SETS_FLAGS, SUB, Shift,
    UDF, WIDE, arithmetic_immediate,
};
use crate::inst::{Arg, Form, Inst, NO_ARG, Test, ZERO};
use crate::{Aarch64, neon, operands};
use jumps::Jump;

/// With a trap's number added, the immediate of the `udf` by which the runtime's signal handler knows it.
const TRAP_MARK: u32 = 0xb100;
const SHORT_TABLE_REACH: usize = 4 << 16;
/// How far a `b` reaches.
const MAX_FUNCTION_BYTES: usize = 128 << 20;

struct Emitter<'a> {
    plan: &'a Plan<'a, Aarch64>,
    storage: &'a mut Aarch64,
    /// Those of the instruction being encoded.
    operands: &'a [Operand],
    /// The value whose place in the heap `x17` points at.
    pointed_at: Option<Value>,
    last: Option<(Position, peephole::Last)>,
    tables: Naming,
}

pub fn emit(plan: &Plan<Aarch64>, storage: &mut Aarch64) -> Result<Code, String> {
    if let Some(HeapBase::Fixed(_)) = plan.decls.heap {
        return Err("a heap at a fixed address is not supported on AArch64".into());
    }
    let mut encode =
        |tables| Emitter { plan, storage, operands: &[], pointed_at: None, last: None, tables }.function();
    let mut code = encode(Naming::WordsBefore)?;
    if code.bytes.len() >= SHORT_TABLE_REACH && !plan.func.tables.is_empty() {
        code = encode(Naming::Distance)?;
    }
    if code.bytes.len() >= MAX_FUNCTION_BYTES {
        let name = &plan.decls[plan.func.sym].name;
        return Err(format!(
            "function `{name}` is too large: its code must stay below {MAX_FUNCTION_BYTES} bytes"
        ));
    }
    Ok(Code { align: code.align.max(4), ..code })
}

impl<'a> Emit<'a, Aarch64> for Emitter<'a> {
    type Code = Encoder;
    /// The number of the register that holds it.
    type Address = u8;

    #[inline]
    fn plan(&self) -> &'a Plan<'a, Aarch64> {
        self.plan
    }

    #[inline]
    fn edges(&mut self) -> &mut Edges {
        &mut self.storage.edges
    }

    #[inline]
    fn buffer(&mut self) -> &mut Buffer<Encoder> {
        &mut self.storage.buffer
    }

    fn bind(&mut self, label: Label) {
        self.last = None;
        self.buffer().bind(label);
    }

    fn start_block(&mut self, _: Block) {
        self.pointed_at = None;
    }

    #[inline]
    fn set_operands(&mut self, operands: &'a [Operand]) {
        self.operands = operands;
    }

    #[inline]
    fn inst(&mut self, inst: &Inst) {
        match *inst {
            Inst::Entry => self.entry(),
            Inst::Plain(form) => self.form(form),
            Inst::Conditional(compare, user) => self.conditional(compare, user),
            Inst::SelectVector(compare, cc) => self.choose_vector(compare, cc),
            Inst::CopyVector => self.copy_vector(),
            Inst::Update(form) => {
                self.copy_vector();
                self.form(form);
            }
            Inst::LookUpInPair => self.look_up_in_pair(),
            Inst::CopySign(ty) => self.copy_sign(ty),
            Inst::Access(access, arg, at) => self.access(access, self.reg(arg), at),
            Inst::Address(at) => self.address(self.reg(0), at),
            Inst::Copy { to, from, bytes } => self.copy(self.locate(to), self.locate(from), bytes),
            Inst::Clear { to, bytes } => self.clear(self.locate(to), bytes),
            Inst::Atomic { op, bytes } => self.atomic(op, bytes),
            Inst::TlsAddr(sym) => self.tls_address(sym),
            Inst::TlsCall(sym) => self.tls_call(sym),
            Inst::Alloca => self.alloca(),
            Inst::Call(call) => self.call(call),
            Inst::Asm(number) => self.asm(number, self.operands),
            Inst::TrapIf(test, trap) => {
                let (branch, label) = (self.test(test), self.trap_label(trap));
                self.buffer().jump(Jump::If(branch), label);
            }
            _ => unreachable!("only a block's last instruction leaves it"),
        }
    }

    fn leave(&mut self, block: Block, inst: &Inst) {
        match *inst {
            Inst::Switch { is_bounded } => self.switch(block, is_bounded),
            Inst::Return => self.ret(),
            Inst::TailCall(call) => self.tail_call(call),
            Inst::Trap(trap) => self.trap(trap),
            _ => self.put(UDF, &[]),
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
        self.buffer().jump(Jump::Always, to);
    }

    fn branch_to(&mut self, branch: &Inst, outcome: bool, to: Label) {
        let Inst::Branch(test) = *branch else { unreachable!("only a branch has two edges") };
        let branch = self.test(test);
        self.buffer().jump(Jump::If(if outcome { branch } else { branch.negated() }), to);
    }

    fn trap(&mut self, trap: Trap) {
        self.put(UDF | (TRAP_MARK + trap as u32), &[]);
    }

    fn asm_address(&self, base: Arg) -> u8 {
        self.reg(base)
    }

    fn assemble(&mut self, statement: &Bound<u8>) -> Result<codegen::asm::Statement, String> {
        self.take_x17();
        statement.assemble(operands::print, |_| None)
    }
}

impl Emitter<'_> {
    #[inline]
    fn code(&mut self) -> &mut Encoder {
        &mut self.storage.buffer.code
    }

    #[inline]
    fn put(&mut self, word: u32, regs: &[u8]) {
        self.code().put(word, regs);
    }

    /// What an operand puts in a register field.
    #[inline]
    fn reg(&self, arg: Arg) -> u8 {
        match arg {
            NO_ARG => 0,
            ZERO => ZR,
            _ => self.operands[usize::from(arg)].reg.number(),
        }
    }

    /// Gives `x17`, about to be overwritten.
    fn take_x17(&mut self) -> u8 {
        self.pointed_at = None;
        X17
    }

    #[inline]
    fn form(&mut self, form: Form) {
        self.put(form.word, &form.args.map(|arg| self.reg(arg)));
    }

    /// Gives the branch that is then taken if the test holds.
    fn test(&mut self, test: Test) -> Relative {
        let (if_zero, holds_if_zero) = match test {
            Test::Flags(compare, cc) => {
                self.compare(compare);
                return Relative::branch_if(cc);
            }
            Test::Zero { arg, size, holds_if_zero } => {
                (Relative::branch_if_zero(size, self.reg(arg)), holds_if_zero)
            }
            Test::Bit { arg, bit, holds_if_zero } => {
                (Relative::branch_if_clear(bit.into(), self.reg(arg)), holds_if_zero)
            }
        };
        if holds_if_zero { if_zero } else { if_zero.negated() }
    }

    fn choose_vector(&mut self, compare: Form, cc: Cc) {
        self.form(compare);
        self.move_vector(V30, self.reg(1));
        self.put(Relative::branch_if(cc).to(8), &[]);
        self.move_vector(V30, self.reg(2));
        self.move_vector(self.reg(0), V30);
    }

    fn copy_vector(&mut self) {
        self.move_register(self.operands[0].reg, self.operands[1].reg);
    }

    /// The table must be in neighbouring registers, as the two scratch ones are.
    fn look_up_in_pair(&mut self) {
        let mut table = self.reg(1);
        if self.reg(2) != table + 1 {
            self.move_vector(V30, table);
            self.move_vector(V30 + 1, self.reg(2));
            table = V30;
        }
        self.put(neon::TBL_PAIR, &[self.reg(0), table, self.reg(3)]);
    }

    /// Picks bits from the two operands by a mask of all but the sign.
    fn copy_sign(&mut self, ty: Type) {
        self.put(MOVI_ONES, &[V30]);
        self.put(if ty == Type::F32 { HALVE_4S } else { HALVE_2D }, &[V30, V30]);
        self.put(neon::BSL, &[V30, self.reg(1), self.reg(2)]);
        self.move_vector(self.reg(0), V30);
    }

    fn switch(&mut self, block: Block, is_bounded: bool) {
        const COMPARE: u32 = SUB | SETS_FLAGS | WIDE;
        let (func, index) = (self.plan.func, self.reg(0));
        if is_bounded {
            let count = func.table(&func[func.terminator(block)]).len();
            if let Some(word) = arithmetic_immediate(COMPARE, count as i64) {
                self.put(word, &[ZR, index]);
            } else {
                self.code().constant(X16, count as u64);
                self.put(COMPARE, &[ZR, index, X16]);
            }
            let default = self.edge_label(EdgeId(func[block].edges.start));
            self.buffer().jump(Jump::If(Relative::branch_if(Cc::HIGHER_OR_SAME)), default);
        }
        let table = self.switch_table(block, self.tables);
        let (label, start) = (self.buffer().literal_label(table), self.take_x17());
        self.buffer().jump(Jump::Address, label);
        let (width, sum) = match self.tables {
            Naming::WordsBefore => (Width::U16, SUB | Shift::Left.of_operand(2)),
            _ => (Width::S32, ADD),
        };
        self.put(Access::load_extending(Type::I64, width).indexed(Extend::None, true), &[X16, start, index]);
        self.put(sum | WIDE, &[X16, start, X16]);
        self.put(BR, &[0, X16]);
    }
}
