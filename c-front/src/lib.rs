//! Compiles C to bootlift's IR.

pub mod diagnostic;
pub mod literal;
pub mod preprocess;
pub mod source;
pub mod token;

pub const FEATURES: preprocess::Features =
    preprocess::Features { has_builtin: |_| false, has_attribute: |_| false };

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub wrapv: bool,
    pub no_builtins: bool,
    pub common: bool,
    pub gnu89_inline: bool,
    pub hidden: bool,
    pub all_warnings: bool,
}

pub fn compile(preprocessor: &mut preprocess::Preprocessor, _: &Options) -> Option<ir::Module> {
    preprocessor.diagnostics.error(source::Loc::NONE, "the C parser is not written yet");
    None
}
