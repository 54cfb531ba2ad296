//! Hands inline assembly to the assembler, with the places that its operands got.

use codegen::{Asm, AsmArg, Emit};
use ir::Op;

use super::Emitter;
use crate::Aarch64;
use crate::assemble::{Operand, assemble};
use crate::inst::{Arg, NO_ARG};

impl Emitter<'_> {
    pub(super) fn asm(&mut self, asm: &Asm<Aarch64>) {
        self.take_x17();
        let (source, decls) = (&self.plan.func.asms[asm.source as usize], self.plan.decls);
        let operands: Result<Vec<_>, _> = asm.args.iter().map(|&arg| self.asm_operand(arg)).collect();
        let unique = self.buffer().offset();
        if let Err(problem) =
            operands.and_then(|operands| assemble(self.code(), source, &operands, unique, decls))
        {
            self.error.get_or_insert(format!("{}: {problem}", source.location));
        }
    }

    fn asm_operand(&mut self, arg: AsmArg<Arg>) -> Result<Operand, String> {
        match arg {
            AsmArg::Mem(base) => Ok(Operand::Memory(self.reg(base))),
            AsmArg::Reg { arg, initial, .. } => {
                let reg = self.operands[usize::from(arg)].reg;
                if initial != NO_ARG {
                    self.move_register(reg, self.operands[usize::from(initial)].reg);
                }
                Ok(Operand::Register(reg))
            }
            AsmArg::Constant(value) => match self.plan.func[value] {
                inst if inst.op == Op::Const => Ok(Operand::Number(inst.signed())),
                inst if inst.op == Op::SymAddr => Ok(Operand::Symbol(inst.sym(), inst.addend())),
                _ => Err("an `i` operand of inline assembly is not a constant".into()),
            },
        }
    }
}
