//! What each tool says of itself.
//!
//! Build systems choose their flags by words in these texts: Meson looks for "Free Software Foundation" in a
//! compiler's, and it and libtool for "GNU" in the others'. Each text also says that it is bootlift.

use crate::driver::compile;
use crate::host::Host;
use crate::options::{Emit, Input, Options};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The release of GNU's binutils whose options the tools follow.
const BINUTILS: &str = "2.40";

/// The release of gcc that the predefined macros name.
pub fn gcc_version(host: &dyn Host) -> String {
    let inputs = vec![Input::memory("version.c", "__GNUC__ __GNUC_MINOR__ __GNUC_PATCHLEVEL__")];
    let options = Options { inputs, emit: Emit::Preprocessed { line_markers: false }, ..Options::default() };
    let printed = compile(&options, host).expect("the macros are predefined").bytes;
    Vec::from_iter(String::from_utf8_lossy(&printed).split_whitespace()).join(".")
}

pub fn of_cc(host: &dyn Host) -> String {
    format!(
        "bootlift {VERSION}\ngcc version {} is what it stands in for; it is not the Free Software Foundation's GCC.\n",
        gcc_version(host)
    )
}

/// The first line has one number, at its end, where scripts look for it.
pub fn of_binutil(name: &str) -> String {
    format!(
        "GNU {name} (compatible: bootlift) {BINUTILS}\nThis is bootlift {VERSION}, and no part of GNU's binutils.\n"
    )
}
