//! Finds out how a module's paths reach WASI, so that outside the sandbox they can mean what they mean natively.
//!
//! wasi-libc starts in `/` and drops a path's leading slashes, so a host cannot tell `a/b` from `/a/b`. Here its
//! code is recognized by what it computes, since names and exact instructions do not survive `wasm-opt`:
//!
//! - With `chdir` linked, it joins each relative path to a variable. That variable gets the real working folder.
//! - Without, the two loops that drop slashes are switched off, and the path arrives as it was written.
//!
//! What is not recognized is refused. Searches for a few bytes choose the functions to look at, so the cost is a
//! handful of passes of `memmem` and the lifting of some dozens of bodies.

mod asyncify;
mod body;
mod code;
mod image;
mod joint_optimization;
mod search;
mod working_folder;

use ir::Decls;

use self::code::Code;
use self::search::Searches;
pub use self::working_folder::WorkingFolder;
use crate::imports::WASI;
use crate::{Error, Wasm};

/// Go keeps the names of its functions as data, so this outlasts any stripping.
const GO_RESOLVER: &[u8] = b"syscall.preparePath";
/// Zig's start-up collects the folders' names for the program, but its library resolves nothing with them.
const ZIG_START: &[u8] = b"failed to init preopens: ";
const OWN_FOLDERS: &str = "it has folders of its own beside the host's";
const UNKNOWN_RESOLVER: &str = "it looks them up with code that is not recognized";

/// What the runtime must give a module for its paths to be the host's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathStyle {
    /// It never resolves a path itself, so descriptor 3 can be the working folder.
    Untouched,
    /// The same, as long as it learns of no other folder.
    Unstripped,
    /// It looks for absolute paths under a folder named `/`, and for any others under `.`.
    Split,
    /// It joins relative paths to `PWD`.
    Pwd,
}

/// What is done to the value on top of the stack, just before an operator takes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    Replace(u32),
    Add(u32),
    /// Hand it to the runtime, as the address of the new working folder's name.
    SettleFolder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Patch {
    pub body: usize,
    /// Of the operator, in its body.
    pub offset: u32,
    pub change: Change,
}

pub struct Paths {
    pub style: PathStyle,
    /// Sorted.
    pub patches: Vec<Patch>,
    pub working_folder: Option<WorkingFolder>,
}

/// Why a module's paths cannot be made exact.
type Doubt = &'static str;

impl Paths {
    fn unchanged(style: PathStyle) -> Paths {
        Paths { style, patches: Vec::new(), working_folder: None }
    }

    pub fn find(wasm: &Wasm, decls: &Decls) -> Result<Paths, Error> {
        if wasm.sections.honours_pwd {
            return Ok(Paths::unchanged(PathStyle::Pwd));
        }
        let code = Code { wasm, decls };
        let path_calls = imports(wasm, |name| name.starts_with("path_"));
        let name_calls = imports(wasm, |name| name == "fd_prestat_dir_name");
        let found = if path_calls.is_empty() || name_calls.is_empty() {
            without_search(&code)
        } else {
            of_resolver(&code, &name_calls, &path_calls)
        };
        found.map_err(|doubt| refusal(wasm, doubt))
    }

    pub fn settles_folder(&self) -> bool {
        self.patches.iter().any(|patch| patch.change == Change::SettleFolder)
    }

    pub fn patches_of(&self, body: usize) -> &[Patch] {
        let rest = &self.patches[self.patches.partition_point(|patch| patch.body < body)..];
        &rest[..rest.partition_point(|patch| patch.body == body)]
    }
}

/// The function indices of WASI's imports with such a name.
fn imports(wasm: &Wasm, wanted: impl Fn(&str) -> bool) -> Vec<usize> {
    let functions = wasm.sections.imports.iter().filter(|it| matches!(it.1.ty, wasmparser::TypeRef::Func(_)));
    functions.enumerate().filter(|(_, it)| it.1.module == WASI && wanted(it.1.name)).map(|it| it.0).collect()
}

/// Even a module that resolves no paths may have `getcwd`.
fn without_search(code: &Code) -> Result<Paths, Doubt> {
    Ok(Paths { working_folder: working_folder::of_getcwd(code)?, ..Paths::unchanged(PathStyle::Untouched) })
}

/// For a module that learns the names of its folders and uses paths.
fn of_resolver(code: &Code, name_calls: &[usize], path_calls: &[usize]) -> Result<Paths, Doubt> {
    let only_zig_reads_names = || {
        code.has_data(ZIG_START) && name_calls.iter().map(|&call| code.count_calls(call)).sum::<usize>() == 1
    };
    let has_fixed_descriptors = || path_calls.iter().all(|&call| code.has_constant_first_argument(call));
    match Searches::find(code)? {
        Some(searches) if searches.strip_slashes() => of_wasi_libc(code, &searches, name_calls),
        Some(_) => Ok(Paths::unchanged(PathStyle::Split)),
        None if code.has_data(GO_RESOLVER) => Ok(Paths::unchanged(PathStyle::Pwd)),
        None if only_zig_reads_names() || has_fixed_descriptors() => without_search(code),
        None => Err(UNKNOWN_RESOLVER),
    }
}

fn of_wasi_libc(code: &Code, searches: &Searches, name_calls: &[usize]) -> Result<Paths, Doubt> {
    if let Some(variable) = working_folder::joined_to_paths(code, searches)? {
        let patches = working_folder::patch_chdir(code, variable.address)?;
        return Ok(Paths { style: PathStyle::Split, patches, working_folder: Some(variable) });
    }
    // An absolute path that keeps its slash would pass by any other folder.
    if !searches.know_only_preopens(code, name_calls) {
        return Err(OWN_FOLDERS);
    }
    let working_folder = working_folder::of_getcwd(code)?;
    if working_folder.is_none() && joint_optimization::may_have_folded_getcwd(code, searches) {
        return Err(working_folder::FOLDED);
    }
    Ok(Paths { style: PathStyle::Unstripped, patches: searches.keep_slashes(), working_folder })
}

fn refusal(wasm: &Wasm, doubt: Doubt) -> Error {
    let imports = &wasm.sections.imports;
    let import = imports.iter().find(|it| it.1.name == "fd_prestat_dir_name").or(imports.first());
    let cause = format!(
        "cannot tell this module's relative paths from its absolute ones: {doubt}. Give `--dir .` to make the \
         working folder its root, or `--no-sandbox --dir /` to give it absolute paths only"
    );
    wasm.source.error_at(import.map_or(0, |it| it.0), &cause)
}
