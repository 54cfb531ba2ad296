//! Compiles C to bootlift's IR.
//!
//! The parser (`parse`) pulls tokens from the [`preprocess`]or and has `check` type each construct as it is
//! read. That leaves a `tree` of the whole file, and `lower` turns the part of it that is used into IR.

mod check;
mod chunk;
mod constant;
pub mod diagnostic;
pub mod intrinsics;
pub mod literal;
mod lower;
mod parse;
pub mod preprocess;
pub mod source;
pub mod survey;
pub mod token;
mod tree;
mod types;
mod warnings;

use preprocess::{Features, Preprocessor};

pub const FEATURES: Features =
    Features { has_builtin: check::has_builtin, has_attribute: check::has_attribute };

impl Options {
    #[inline(always)]
    fn describes(&self) -> bool {
        ir::IS_WHOLE && self.describes
    }
}

/// The options that matter after preprocessing.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `-fwrapv`: signed overflow wraps.
    pub wrapv: bool,
    /// `-fno-builtin`: a call of `memcpy` or its like is only a call.
    pub no_builtins: bool,
    /// `-fstrict-aliasing`: accesses of different types do not overlap.
    pub strict_aliasing: bool,
    /// An optimizer follows, which may answer `__builtin_constant_p`.
    pub optimizes: bool,
    /// Tell the optimizer of `restrict` parameters.
    pub restricts: bool,
    /// `-fcommon`: several files may have a tentative definition of one variable.
    pub common: bool,
    /// `-fgnu89-inline`
    pub gnu89_inline: bool,
    /// `-fvisibility=hidden`
    pub hidden: bool,
    /// `-g`: describe the source for a debugger.
    pub describes: bool,
    /// Keep every named variable in memory, where a debugger finds it.
    pub keeps_variables: bool,
    /// `-fdebug-prefix-map`
    pub debug_prefixes: preprocess::PrefixMap,
    /// `-frounding-math` or `-ftrapping-math`: every function is as under `#pragma STDC FENV_ACCESS ON`.
    pub rounding_math: bool,
    pub trapping_math: bool,
    /// `-fstack-protector` and its kin.
    pub protector: ir::Protector,
    /// `-fcf-protection`
    pub marks_branches: bool,
    /// Whether a function may get a twin for a better processor.
    pub may_fork: bool,
    /// The output can have vector registers of 32 bytes.
    pub wide_vectors: bool,
    /// What all code of the program may use, and what the flags allow this file.
    pub level_extensions: ir::Extensions,
    pub extensions: ir::Extensions,
    /// `-falign-functions`, or zero.
    pub function_alignment: u32,
    /// `-fno-inline`
    pub no_inlining: bool,
    /// `-fno-optimize-sibling-calls`
    pub no_tail_calls: bool,
    /// `-fstrict-flex-arrays`: from 0, where any array that ends a struct may be longer than declared, to 3.
    pub flexible_array_level: u8,
}

/// An empty table with room for what the system's headers put into it. Memory that is never touched costs nothing,
/// while a table that grows is copied, and faults in new pages each time.
fn roomy<T>() -> Vec<T> {
    const BYTES: usize = 192 << 10;
    Vec::with_capacity(BYTES / size_of::<T>())
}

/// Compiles one translation unit, unless it has errors. The preprocessor's report holds every message.
pub fn compile(preprocessor: &mut Preprocessor, options: &Options) -> Option<ir::Module> {
    preprocessor.defers_bodies = true;
    let (unit, types) = parse::parse(preprocessor, options);
    if preprocessor.diagnostics.has_errors() {
        return None;
    }
    let module = lower::lower(&unit, &types, preprocessor, options);
    (!preprocessor.diagnostics.has_errors()).then_some(module)
}
