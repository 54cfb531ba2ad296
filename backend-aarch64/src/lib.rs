//! The AArch64 back end of bootlift: selects `armv8-a` instructions, has `codegen` allocate and lay
//! them out, and encodes them.

mod abi;
mod assemble;
mod disassemble;
mod emit;
mod encode;
mod inst;
mod neon;
mod select;

use codegen::{Buffer, Code, Convention, Edges, Machine, Options, Plan, RegSet, Registers, Transfer, Walk};
use ir::{Cfg, Conv, Decls, Func};

use encode::Encoder;
use inst::{Arg, Inst};

pub use disassemble::disassemble;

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
    const EXTENDS_LIFTED: bool = false;

    fn registers(decls: &Decls, func: &Func, options: Options) -> Registers {
        let mut usable = abi::USABLE;
        if decls[func.sig].conv == Conv::Wasm && decls.heap.is_some() {
            usable -= RegSet::only(abi::HEAP);
        }
        // A callee keeps only the low half of these.
        if func.insts.iter().any(|inst| inst.ty.bytes() > 8) {
            usable -= abi::PRESERVED_FLOATS;
        }
        if let Some(limit) = options.register_limit.filter(|_| func.asms.is_empty()) {
            usable = usable & abi::first_registers(limit);
        }
        Registers { usable, preserved: abi::PRESERVED & usable, scratch: abi::CYCLE_SCRATCH }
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
