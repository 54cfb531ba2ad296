//! Lifts WebAssembly to bootlift's IR.

use std::fmt;

/// What the module is in the program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// The whole program: it imports only WASI, and only its `_start` is called.
    #[default]
    Command,
    /// A part of a C program, which supplies its other imports and may use all its exports.
    Embedded,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub target: ir::Target,
    pub role: Role,
    /// Let the system choose where the linear memory lies.
    pub position_independent: bool,
}

/// Prints as `file:line:column: cause` or `file: offset 0x1f: cause`.
#[derive(Debug)]
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

pub fn is_binary(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\0asm")
}

pub struct Source<'a>(&'a [u8]);

impl<'a> Source<'a> {
    pub fn new(_name: &'a str, bytes: &'a [u8]) -> Result<Source<'a>, Error> {
        Ok(Source(bytes))
    }
}

pub struct Wasm<'a>(&'a Source<'a>);

pub fn declare<'a>(_source: &'a Source<'a>, _options: &Options) -> Result<(ir::Module, Wasm<'a>), Error> {
    Err(Error("lifting is not written yet".into()))
}

impl Wasm<'_> {
    pub fn body_count(&self) -> usize {
        0
    }

    pub fn body_size(&self, _body: usize) -> usize {
        self.0.0.len()
    }

    pub fn honours_pwd(&self) -> bool {
        false
    }

    pub fn print_stack(&self, _body: usize, _out: &mut String) -> Result<(), Error> {
        Ok(())
    }
}

#[derive(Default)]
pub struct Lifter {}

impl Lifter {
    pub fn lift(&mut self, _: &Wasm, _: &ir::Decls, _body: usize, _: &mut ir::Builder) -> Result<(), Error> {
        Ok(())
    }
}
