//! The x86-64 back end of bootlift.

pub mod assemble;
pub mod encode;

pub struct Backend;

impl Backend {
    pub fn new(_: codegen::Options) -> Backend {
        Backend
    }

    pub fn compile(&mut self, _: &ir::Decls, _: &mut ir::Func) -> Result<codegen::Code, String> {
        Err("the back end is not written yet".into())
    }
}

pub fn disassemble(_: &ir::Decls, _: ir::Sym, _: &codegen::Code) -> String {
    String::new()
}
