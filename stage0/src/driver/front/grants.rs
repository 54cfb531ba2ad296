//! Tells the WASI runtime what a lifted module may reach, and how its paths arrive.

use runtime::layout;
use wasm_lift::{PathStyle, Wasm};

use crate::driver::context::Error;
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

fn has_directory(grants: &Grants) -> bool {
    !grants.dirs.is_empty() || !grants.embedded.is_empty()
}

/// The runtime's function that gives the module its folders.
pub fn preopener(grants: &Grants, wasm: &Wasm) -> Result<&'static str, Error> {
    Ok(match path_style(grants, wasm)? {
        None => "__preopen_grants",
        Some(_) if has_directory(grants) => "__preopen_host_and_grants",
        Some(_) => "__preopen_host",
    })
}

/// The records that `runtime/c/wasi/grants.h` describes.
pub fn records(options: &Options, wasm: &Wasm) -> Result<Vec<u8>, Error> {
    let grants = &options.grants;
    let style = match path_style(grants, wasm)? {
        None => layout::PATHS_GRANTED,
        Some(PathStyle::Untouched) => layout::PATHS_UNTOUCHED,
        Some(PathStyle::Unstripped) => layout::PATHS_UNSTRIPPED,
        Some(PathStyle::Split) => layout::PATHS_SPLIT,
        Some(PathStyle::Pwd) => layout::PATHS_PWD,
    };
    let mut records = vec![style, if has_directory(grants) { layout::GRANT_DIRECTORY } else { b'-' }];
    let mut add = |tag: u8, strings: &[&str]| {
        records.push(tag);
        records.extend(strings.iter().flat_map(|string| string.bytes().chain([0])));
    };
    // C does not know its target until it is compiled.
    if options.emit != Emit::C {
        add(layout::GRANT_TARGET, &[&options.target.to_string()]);
    }
    if is_sandboxed(grants) {
        add(layout::GRANT_SANDBOX, &[""]);
    }
    if wasm.honours_pwd() {
        add(layout::GRANT_HONOURS_PWD, &[""]);
    }
    grants.dirs.iter().for_each(|(host, guest)| add(layout::GRANT_DIRECTORY, &[host, guest]));
    grants.embedded.iter().for_each(|(_, guest)| add(layout::GRANT_DIRECTORY, &["", guest]));
    grants.variables.iter().for_each(|variable| add(layout::GRANT_VARIABLE, &[variable]));
    add(layout::GRANT_END, &[]);
    Ok(records)
}
