//! The x86-64 back end of bootlift: selects instructions, has `codegen` allocate and lay them out,
//! and encodes them.

mod abi;
pub mod assemble;
mod disassemble;
mod emit;
pub mod encode;
mod inst;
mod packed;
mod select;

use codegen::{Code, Convention, Machine, Options, Plan, RegSet, Registers, Transfer, Walk};
use ir::{Cfg, Conv, Decls, Func, HeapBase};

use inst::{Amode, Inst};

pub use disassemble::disassemble;

pub type Backend = codegen::Backend<X64>;

#[derive(Default)]
pub struct X64 {
    scratch: emit::Scratch,
}

impl Machine for X64 {
    type Inst = Inst;
    type Address = Amode;

    const CONVENTION: &'static Convention = &abi::SYSTEM_V;
    const PRESERVED: RegSet = abi::PRESERVED;
    const EXTENDS_LIFTED: bool = true;

    fn registers(decls: &Decls, func: &Func, options: Options) -> Registers {
        let mut usable = abi::USABLE;
        if decls[func.sig].conv == Conv::Wasm && matches!(decls.heap, Some(HeapBase::Variable(_))) {
            usable -= RegSet::only(abi::HEAP);
        }
        if let Some(limit) = options.register_limit.filter(|_| func.asms.is_empty()) {
            usable = usable & abi::first_registers(limit);
        }
        Registers { usable, preserved: abi::PRESERVED & usable, scratch: abi::CYCLE_SCRATCH }
    }

    fn select(walk: Walk<X64>, cfg: &Cfg) -> Result<(), String> {
        select::select(walk, cfg)
    }

    #[inline]
    fn transfer(inst: &Inst) -> Transfer {
        match inst {
            Inst::Call(_) | Inst::Asm(_) => Transfer::Opaque,
            Inst::Jump => Transfer::Jump,
            Inst::Branch(_) => Transfer::Branch,
            Inst::Switch { .. } => Transfer::Switch,
            Inst::Return { .. } => Transfer::Return,
            _ => Transfer::Other,
        }
    }

    fn emit(&mut self, plan: &Plan<X64>) -> Result<Code, String> {
        emit::emit(plan, &mut self.scratch)
    }
}
