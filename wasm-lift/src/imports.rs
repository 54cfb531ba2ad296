//! Which imports a module may have, and the C symbols that they stand for.

use std::fmt::Write;

use rustc_hash::FxHashMap;
use wasmparser::{ExternalKind, FuncType, Import, TypeRef};

use crate::error::Problem;
use crate::sections::Sections;
use crate::types::letters;
use crate::{Role, proposals};

pub const WASI: &str = "wasi_snapshot_preview1";

/// The C symbol for an import, as `bootlift.h` describes it. No two imports share one.
pub fn import_symbol(module: &str, name: &str) -> String {
    if module == WASI {
        return format!("__wasi_{name}");
    }
    format!("bootlift_import_{}__{}", escaped(module), escaped(name))
}

fn escaped(name: &str) -> String {
    let bytes = name.as_bytes();
    let is_plain = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_alphanumeric);
    let mut symbol = String::new();
    for (at, &byte) in bytes.iter().enumerate() {
        if is_plain(at) || byte == b'_' && at > 0 && is_plain(at - 1) && is_plain(at + 1) {
            symbol.push(char::from(byte));
        } else {
            let _ = write!(symbol, "${byte:02X}");
        }
    }
    symbol
}

/// Everything that keeps the module from playing its role.
pub fn check(sections: &Sections, role: Role) -> Vec<Problem> {
    // Its other imports, such as the shared memory, are beside the point.
    if let Some(&(offset, _)) = sections.imports.iter().find(|(_, import)| starts_threads(import)) {
        return vec![proposals::refusal(offset, "thread spawning (wasi-threads)")];
    }
    let mut problems = Vec::new();
    let mut first_types = FxHashMap::default();
    for &(offset, import) in &sections.imports {
        let first = *first_types.entry((import.module, import.name)).or_insert(import.ty);
        let name = || format!("{}.{}", import.module, import.name);
        let cause = match wasi_type(&import) {
            Some(expected) if !is_function(sections, import.ty, expected) => {
                format!("import `{}` must be a function of type {}", name(), spelled(expected))
            }
            None if role == Role::Command || import.module == WASI => format!("unknown import `{}`", name()),
            _ if !can_be_one(sections, first, import.ty) => {
                format!("`{}` is imported with two types", name())
            }
            _ => continue,
        };
        problems.push(Problem { offset, cause });
    }
    if role == Role::Command {
        problems.extend(check_start(sections));
    }
    problems
}

fn starts_threads(import: &Import) -> bool {
    matches!((import.module, import.name), ("wasi", "thread-spawn" | "thread_spawn"))
}

fn check_start(sections: &Sections) -> Option<Problem> {
    let Some(&(offset, start)) = sections.exports.iter().find(|export| export.1.name == "_start") else {
        let cause = "no `_start` export: this is not a WASI command, so call it from a C program, \
                     or make a library of it with -c or -shared";
        return Some(Problem { offset: 0, cause: cause.to_owned() });
    };
    let fits = start.kind == ExternalKind::Func
        && has_type(&sections.types[sections.functions[start.index as usize] as usize], ("", ""));
    (!fits).then(|| Problem { offset, cause: "`_start` must be a function of type () -> ()".to_owned() })
}

/// Whether one definition could satisfy both. Limits are checked when the program runs.
fn can_be_one(sections: &Sections, a: TypeRef, b: TypeRef) -> bool {
    match (a, b) {
        (TypeRef::Func(a), TypeRef::Func(b)) => {
            sections.type_ids[a as usize] == sections.type_ids[b as usize]
        }
        (TypeRef::Tag(a), TypeRef::Tag(b)) => {
            can_be_one(sections, TypeRef::Func(a.func_type_idx), TypeRef::Func(b.func_type_idx))
        }
        (TypeRef::Table(a), TypeRef::Table(b)) => (a.element_type, a.table64) == (b.element_type, b.table64),
        (TypeRef::Memory(a), TypeRef::Memory(b)) => (a.memory64, a.shared) == (b.memory64, b.shared),
        _ => a == b,
    }
}

/// Parameters and results, in the letters of `types::letters`.
type Letters = (&'static str, &'static str);

fn is_function(sections: &Sections, ty: TypeRef, expected: Letters) -> bool {
    matches!(ty, TypeRef::Func(index) if has_type(&sections.types[index as usize], expected))
}

fn has_type(ty: &FuncType, (params, results): Letters) -> bool {
    letters(ty.params()) == params && letters(ty.results()) == results
}

fn spelled((params, results): Letters) -> String {
    let list = |letters: &str| {
        letters.chars().map(|letter| if letter == 'i' { "i32" } else { "i64" }).collect::<Vec<_>>().join(", ")
    };
    format!("({}) -> ({})", list(params), list(results))
}

fn wasi_type(import: &Import) -> Option<Letters> {
    if import.module != WASI {
        return None;
    }
    let params = match import.name {
        "proc_exit" => return Some(("i", "")),
        "sched_yield" => "",
        "fd_close" | "fd_datasync" | "fd_sync" | "proc_raise" => "i",
        "args_get" | "args_sizes_get" | "environ_get" | "environ_sizes_get" | "clock_res_get" => "ii",
        "fd_fdstat_get" | "fd_fdstat_set_flags" | "fd_filestat_get" | "fd_prestat_get" => "ii",
        "fd_renumber" | "fd_tell" | "random_get" | "sock_shutdown" => "ii",
        "fd_prestat_dir_name" | "sock_accept" => "iii",
        "path_create_directory" | "path_remove_directory" | "path_unlink_file" => "iii",
        "fd_read" | "fd_write" | "poll_oneoff" => "iiii",
        "path_filestat_get" | "path_symlink" | "sock_send" => "iiiii",
        "path_readlink" | "path_rename" | "sock_recv" => "iiiiii",
        "path_link" => "iiiiiii",
        "clock_time_get" => "iIi",
        "fd_advise" | "fd_filestat_set_times" => "iIIi",
        "fd_allocate" | "fd_fdstat_set_rights" => "iII",
        "fd_filestat_set_size" => "iI",
        "fd_pread" | "fd_pwrite" | "fd_readdir" => "iiiIi",
        "fd_seek" => "iIii",
        "path_filestat_set_times" => "iiiiIIi",
        "path_open" => "iiiiiIIii",
        _ => return None,
    };
    Some((params, "i"))
}
