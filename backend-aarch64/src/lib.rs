//! The AArch64 back end of bootlift: selects `armv8-a` instructions, has `codegen` allocate and lay
//! them out, and encodes them.

mod abi;
#[cfg(feature = "disassembler")]
mod disassemble;
mod emit;
mod encode;
mod inst;
mod neon;
mod operands;
mod reloc;
mod select;

use codegen::{Buffer, Code, Convention, Edges, Machine, Plan, Reg, RegSet, Transfer, Walk};
use ir::{Cfg, Func};

use encode::Encoder;
use inst::{Arg, Inst};

#[cfg(feature = "disassembler")]
pub use disassemble::decode;

pub type Backend = codegen::Backend<Aarch64>;

#[derive(Default)]
pub struct Aarch64 {
    buffer: Buffer<Encoder>,
    edges: Edges,
}

impl Machine for Aarch64 {
    type Inst = Inst;
    /// Inline assembly gets each address in a register.
    type Address = Arg;

    const CONVENTION: &'static Convention = &abi::AAPCS64;
    const PRESERVED: RegSet = abi::PRESERVED;
    const USABLE: RegSet = abi::USABLE;
    const HEAP: Reg = abi::HEAP;
    const CALLEE: Reg = abi::CALLEE;
    const CYCLE_SCRATCH: Reg = abi::CYCLE_SCRATCH;
    const EXTENDS_LIFTED: bool = false;
    const FITS_LOOPS: bool = false;

    /// A callee keeps only the low half of these.
    fn left_alone(func: &Func) -> RegSet {
        if func.insts.iter().any(|inst| inst.ty.bytes() > 8) { abi::PRESERVED_FLOATS } else { RegSet::EMPTY }
    }

    fn first_registers(limit: u8) -> RegSet {
        abi::first_registers(limit)
    }

    fn select(walk: Walk<Aarch64>, cfg: &Cfg) -> Result<(), String> {
        select::select(walk, cfg)
    }

    #[inline]
    fn transfer(inst: &Inst) -> Transfer {
        match inst {
            Inst::Call(_) | Inst::Asm(_) => Transfer::Opaque,
            Inst::Jump => Transfer::Jump,
            Inst::Branch(_) => Transfer::Branch,
            Inst::Switch { .. } => Transfer::Switch,
            Inst::Return => Transfer::Return,
            _ => Transfer::Other,
        }
    }

    fn emit(&mut self, plan: &Plan<Aarch64>) -> Result<Code, String> {
        emit::emit(plan, self)
    }
}
