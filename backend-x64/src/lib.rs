//! The x86-64 back end of bootlift: selects instructions, has `codegen` allocate and lay them out,
//! and encodes them.

mod abi;
#[cfg(feature = "disassembler")]
mod disassemble;
mod emit;
pub mod encode;
mod inst;
mod operands;
mod packed;
mod select;

use codegen::{Buffer, Code, Convention, Edges, Machine, Plan, Reg, RegSet, Transfer, Walk};
use ir::Cfg;

use encode::Encoder;
use inst::{Amode, Inst};

#[cfg(feature = "disassembler")]
pub use disassemble::decode;

pub type Backend = codegen::Backend<X64>;

#[derive(Default)]
pub struct X64 {
    buffer: Buffer<Encoder>,
    edges: Edges,
    upper_used: Vec<bool>,
}

impl Machine for X64 {
    type Inst = Inst;
    type Address = Amode;

    const CONVENTION: &'static Convention = &abi::SYSTEM_V;
    const PRESERVED: RegSet = abi::PRESERVED;
    const USABLE: RegSet = abi::USABLE;
    const HEAP: Reg = abi::HEAP;
    const CALLEE: Reg = abi::R11;
    const CYCLE_SCRATCH: Reg = abi::CYCLE_SCRATCH;
    const EXTENDS_LIFTED: bool = true;
    const FITS_LOOPS: bool = true;

    fn first_registers(limit: u8) -> RegSet {
        abi::first_registers(limit)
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
        emit::emit(plan, self)
    }
}
