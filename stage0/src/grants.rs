//! Tells the WASI runtime what a lifted module may reach, and how its paths arrive.

use wasm_lift::{PathStyle, Wasm};

use crate::compile::Error;
use crate::options::{Emit, Grants, Options};

fn is_sandboxed(grants: &Grants) -> bool {
    grants.sandbox.unwrap_or(!grants.dirs.is_empty())
}

/// wasi-libc calls the root both `.` and `/`.
fn names_root(guest: &str) -> bool {
    guest.split('/').all(|name| matches!(name, "" | "."))
}

/// Whether no other root is put in place of the host's. `--dir .` and `--dir /` alone ask for none.
pub fn wants_host_paths(grants: &Grants) -> bool {
    !is_sandboxed(grants)
        && !grants.dirs.iter().any(|(host, guest)| names_root(guest) && host != guest)
        && !grants.embedded.iter().any(|(_, guest)| names_root(guest))
}

/// A module whose paths cannot be made the host's is refused, unless the user has chosen its root.
fn path_style(grants: &Grants, wasm: &Wasm) -> Result<Option<PathStyle>, Error> {
    match wasm.path_style().transpose() {
        Err(_) if grants.dirs.iter().any(|(_, guest)| names_root(guest)) => Ok(None),
        style => Ok(style?),
    }
}

/// The records that `runtime/c/wasi/grants.h` describes.
pub fn records(options: &Options, wasm: &Wasm) -> Result<Vec<u8>, Error> {
    let grants = &options.grants;
    let mut records = String::from(match path_style(grants, wasm)? {
        None => '-',
        Some(PathStyle::Untouched) => 't',
        Some(PathStyle::Unstripped) => 'u',
        Some(PathStyle::Split) => 's',
        Some(PathStyle::Pwd) => 'p',
    });
    records.push(if grants.dirs.is_empty() && grants.embedded.is_empty() { '-' } else { 'D' });
    // C does not know its target until it is compiled.
    if options.emit != Emit::C {
        records += &format!("T{}\0", options.target);
    }
    if is_sandboxed(grants) {
        records += "S\0";
    }
    if wasm.honours_pwd() {
        records += "P\0";
    }
    records.extend(grants.dirs.iter().map(|(host, guest)| format!("D{host}\0{guest}\0")));
    records.extend(grants.embedded.iter().map(|(_, guest)| format!("D\0{guest}\0")));
    records.extend(grants.variables.iter().map(|variable| format!("E{variable}\0")));
    Ok((records + "\0").into_bytes())
}
