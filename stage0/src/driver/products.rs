//! What each stage hands to the next.

use ir::merge::Origins;
use ir::{Decls, Module, Sym};
use opt::Facts;
use wasm_lift::Wasm;

/// From `front`.
pub enum Translated<'a> {
    /// The plan asks for nothing that needs the IR.
    Output(Vec<u8>),
    Assembly(Box<asm::Assembly>),
    Parts(Box<Parts<'a>>),
}

/// The IR that no round has taken yet.
#[derive(Default)]
pub struct Parts<'a> {
    /// One for each C file.
    pub modules: Vec<Module>,
    pub lifted: Option<Unit<'a>>,
    /// What the runtime needs to know of the lifted module, and for a command its `main`.
    pub glue: Option<Module>,
}

/// A module that is optimized and emitted as one.
#[derive(Default)]
pub struct Unit<'a> {
    pub module: Module,
    /// Where there is one, `module` only declares its functions. Each job lifts the body that it works on.
    pub bodies: Option<Wasm<'a>>,
    pub origins: Origins,
    /// What `optimize` has learned of the whole module.
    pub facts: Facts,
    /// The same for LLVM, by function.
    pub reaches: Vec<ir::Reach>,
}

/// From `join`.
pub struct Joined<'a> {
    pub unit: Unit<'a>,
    /// A lifted module that goes into the same file. No pass could see all of it, so it is no part of `unit`.
    pub beside: Option<Unit<'a>>,
}

/// From `emit`.
pub enum Emitted {
    Text(Vec<u8>),
    MachineCode(Compiled<(Sym, codegen::Code)>),
    Wasm(Compiled<backend_wasm::Code>),
    Llvm(LlvmObjects),
}

/// A module without its functions' IR, and their code.
pub struct Compiled<Code> {
    pub module: Module,
    pub code: Vec<Code>,
    /// What its `asm` outside functions has become.
    pub assembly: Option<Box<asm::Assembly>>,
    pub origins: Origins,
}

pub struct LlvmObjects {
    pub parts: Vec<backend_llvm::Compiled>,
    /// Of the module that LLVM was given.
    pub decls: Decls,
    pub origins: Origins,
}
