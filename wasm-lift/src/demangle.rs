//! Turns the symbols that Rust and C++ leave in a name section back into the names in their source.

use std::fmt::{self, Write};

/// A mangled name can refer to its own parts, and so stand for one that is exponentially longer.
const MAX_BYTES: usize = 4096;

#[derive(Default)]
struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() > MAX_BYTES { Err(fmt::Error) } else { Ok(()) }
    }
}

/// Nothing if `name` is not mangled, or if the result would be too long. A seed leaves all names as they are.
pub fn demangle(name: &str) -> Option<String> {
    if !ir::IS_WHOLE || !name.starts_with("_Z") && !name.starts_with("_R") {
        return None;
    }
    let mut out = Bounded::default();
    // Rust's older scheme is a part of C++'s, in which a name ends with a hash.
    match rustc_demangle::try_demangle(name) {
        Ok(rust) => write!(out, "{rust:#}").ok()?,
        Err(_) => {
            cpp_demangle::Symbol::new(name).ok()?.structured_demangle(&mut out, &Default::default()).ok()?
        }
    }
    Some(out.0)
}
