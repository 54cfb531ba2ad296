//! How much of its inputs an output is made from, as far as the options say.

use crate::options::{Emit, Libc, Options};

/// Whether the output is made from all the inputs and the bundled runtime.
pub fn is_whole_program(options: &Options) -> bool {
    options.linking.libc == Libc::Bundled
        && matches!(options.emit, Emit::Executable | Emit::Wat | Emit::Llvm { whole_program: true, .. })
}

/// Whether one output is made from all the inputs, and not one from each.
pub fn takes_all_inputs(options: &Options) -> bool {
    is_whole_program(options)
        || options.emit.is_linked()
        || matches!(options.emit, Emit::Archive | Emit::Relocatable | Emit::C)
}

/// Whether the output needs no back end, if the input is C.
pub fn needs_no_back_end(emit: Emit) -> bool {
    matches!(emit, Emit::Preprocessed { .. } | Emit::Macros | Emit::Nothing | Emit::Ir)
}
