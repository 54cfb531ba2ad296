//! Gives inline assembly its operands.
//!
//! Outputs never share a register with an input, as if each were marked `&`.

use ir::{AsmOperand, AsmPlace, InlineAsm, Value};

use super::{Arg, NO_ARG, Select, Walk};
use crate::{Machine, Operand, Reg, RegSet, Role};

/// An operand of inline assembly.
#[derive(Clone, Copy, Debug)]
pub enum AsmArg<Address> {
    /// `initial` is the operand that it starts as a copy of, if any.
    Reg {
        arg: Arg,
        bytes: u8,
        initial: Arg,
    },
    Mem(Address),
    Constant(Value),
}

type Args<M> = Vec<AsmArg<<M as Machine>::Address>>;

pub struct Asm<M: Machine> {
    pub source: InlineAsm,
    pub args: Args<M>,
}

pub trait SelectAsm<'a, M: Machine>: Select<'a, M> {
    /// The registers that operands may have.
    const USABLE: RegSet;
    /// The stack pointer and the frame pointer.
    const FRAME: RegSet;

    fn register_named(name: &str) -> Option<Reg>;

    fn clobbered(&mut self, asm: &InlineAsm) -> Result<RegSet, String>;

    /// Adds the operands of an address, which the statement may read after it has written an output.
    fn asm_address(&mut self, address: Value) -> M::Address;

    /// The register that a clobber or an operand names.
    fn named(name: &str) -> Result<Reg, String> {
        match Self::register_named(name) {
            Some(reg) if Self::FRAME.has(reg) => {
                Err(format!("register `{name}` holds the frame, and inline assembly cannot claim it"))
            }
            Some(reg) => Ok(reg),
            None => Err(format!("unknown register `{name}` in inline assembly")),
        }
    }

    /// Selects the root. `make` gives the instruction for a number in `Selection::asms`.
    fn select_asm(&mut self, make: fn(u32) -> M::Inst) -> Result<(), String> {
        let source = self.func.statement(self.root, self.options.cpu == ir::Cpu::V3);
        let (args, clobbers) = match self.func[self.root].op.is_machine() {
            true => (self.instruction_operands(&source), RegSet::EMPTY),
            false => {
                self.asm_operands(&source).map_err(|problem| format!("{}: {problem}", source.location))?
            }
        };
        self.out.asms.push(Asm { source, args });
        self.finish_clobbering(make(self.out.asms.len() as u32 - 1), clobbers);
        Ok(())
    }

    /// A lone instruction reads all its operands before it writes its result, so they may share a register.
    fn instruction_operands(&mut self, asm: &InlineAsm) -> Args<M> {
        let (root, is_tied) = (self.root, asm.operands[0].reads);
        let role = if is_tied || asm.template.contains(';') { Role::LateUse } else { Role::Use };
        let mut args = Vec::new();
        for (operand, input) in asm.operands[1..].iter().zip(self.func.operands(root).to_vec()) {
            let arg = match &operand.place {
                AsmPlace::Same(_) => self.read_tied(input),
                _ => self.read(role, input),
            };
            if let AsmPlace::Named(name) = &operand.place {
                self.last_operand().reg = Self::register_named(name).expect("the machine has it");
            }
            args.push((arg, operand.bytes));
        }
        let result = self.add_operand(Operand::new(Role::Def, root));
        let initial = if is_tied { std::mem::replace(&mut args[0].0, result) } else { NO_ARG };
        let inputs = args.into_iter().map(|(arg, bytes)| AsmArg::Reg { arg, bytes, initial: NO_ARG });
        [AsmArg::Reg { arg: result, bytes: asm.operands[0].bytes, initial }]
            .into_iter()
            .chain(inputs)
            .collect()
    }

    /// Gives the clobbered registers too.
    fn asm_operands(&mut self, asm: &InlineAsm) -> Result<(Args<M>, RegSet), String> {
        let mut inputs = self.func.operands(self.root).to_vec().into_iter();
        let mut outputs = 0;
        let mut args: Args<M> = Vec::new();
        for operand in &asm.operands {
            let input = if operand.reads { inputs.next() } else { None };
            let output = operand.writes.then(|| self.asm_output(outputs, input, operand));
            outputs += u32::from(operand.writes);
            args.push(match (&operand.place, input) {
                (AsmPlace::Same(earlier), _) => match args[usize::from(*earlier)] {
                    AsmArg::Reg { arg, .. } => AsmArg::Reg { arg, bytes: operand.bytes, initial: NO_ARG },
                    other => other,
                },
                (AsmPlace::Memory, Some(address)) => AsmArg::Mem(self.asm_address(address)),
                (AsmPlace::Immediate, Some(value)) => AsmArg::Constant(value),
                (AsmPlace::Named(name), _) => {
                    self.asm_register(Self::named(name)?, input, output, operand.bytes)
                }
                _ => self.asm_register(Reg::NONE, input, output, operand.bytes),
            });
        }
        self.out.results.clear();
        self.touch_frame();
        let clobbers = self.clobbered(asm)?;
        if !self.has_room(clobbers)? {
            self.pin_updated(&args, clobbers);
            if !self.has_room(clobbers)? {
                return Err("inline assembly needs more registers than there are".into());
            }
        }
        Ok((args, clobbers))
    }

    /// The value of output number `index`, or a temporary if nothing uses it.
    fn asm_output(&mut self, index: u32, input: Option<Value>, operand: &AsmOperand) -> Value {
        if index == 0 {
            return self.root;
        }
        let wanted = self
            .out
            .results
            .iter()
            .find(|&&result| self.func[result].result_index() == index as usize)
            .copied();
        wanted.unwrap_or_else(|| {
            self.temporary(input.map_or(operand.unread_type(), |input| self.func.ty(input)))
        })
    }

    fn asm_register(
        &mut self,
        reg: Reg,
        input: Option<Value>,
        output: Option<Value>,
        bytes: u8,
    ) -> AsmArg<M::Address> {
        let is_fixed = reg != Reg::NONE;
        let initial = input.map_or(NO_ARG, |input| {
            let arg = self.read(if is_fixed { Role::Use } else { Role::LateUse }, input);
            self.last_operand().reg = reg;
            arg
        });
        let arg = match output {
            Some(output) if is_fixed => self.define_in(output, reg),
            Some(output) => self.add_operand(Operand::new(Role::EarlyDef, output)),
            None => initial,
        };
        AsmArg::Reg { arg, bytes, initial }
    }

    /// Whether there are registers enough for the operands that name none. Refuses names that conflict.
    fn has_room(&self, clobbers: RegSet) -> Result<bool, String> {
        let (mut read, mut written, mut loose) = (RegSet::EMPTY, RegSet::EMPTY, [0, 0]);
        for operand in self.pending() {
            let class = RegSet::class(self.func.ty(operand.value));
            let claimed = if operand.is_use() { &mut read } else { &mut written };
            if operand.reg == Reg::NONE {
                loose[usize::from(class == RegSet::FLOATS)] += 1;
            } else if claimed.has(operand.reg) || !(class & Self::USABLE).has(operand.reg) {
                return Err("an operand of inline assembly cannot have the register that it names".into());
            }
            *claimed |= RegSet::only(operand.reg);
        }
        let free = Self::USABLE - read - written - clobbers;
        Ok(loose[0] <= (free & RegSet::INTEGERS).count() && loose[1] <= (free & RegSet::FLOATS).count())
    }

    /// Names one register for each output and the input that it starts as, which otherwise take two.
    fn pin_updated(&mut self, args: &[AsmArg<M::Address>], clobbers: RegSet) {
        let Walk { func, out, first_pending, .. } = &mut **self;
        let pending = &mut out.machine.operands[*first_pending..];
        let mut free = pending.iter().fold(Self::USABLE - clobbers, |free, it| free - RegSet::only(it.reg));
        for &arg in args {
            let AsmArg::Reg { arg, initial, .. } = arg else { continue };
            let Ok([output, input]) = pending.get_disjoint_mut([arg, initial].map(usize::from)) else {
                continue;
            };
            let suitable = free & RegSet::class(func.ty(output.value)) & RegSet::class(func.ty(input.value));
            if let (Reg::NONE, Some(reg)) = (output.reg, suitable.first()) {
                (output.reg, output.role, input.reg, input.role) = (reg, Role::Def, reg, Role::Use);
                free -= RegSet::only(reg);
            }
        }
    }
}
