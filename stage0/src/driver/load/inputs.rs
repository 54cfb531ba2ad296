//! Finds and reads the inputs, and decides what each one is.

use super::archive::Contents;
use super::{binary, system};
use crate::driver::messages::beyond_seed;
use crate::host::{self, Bytes, Host};
use crate::options::{Emit, Input, Language, Libc, LinkMode, Options, extension};

/// What `-l` may name without a file, because the runtime holds it.
const BUILT_IN_LIBRARIES: &[&str] =
    &["c", "m", "pthread", "dl", "rt", "crypt", "resolv", "util", "gcc", "atomic"];
/// The same beside the system's libc. These come with gcc, which need not be installed.
const COMPILER_LIBRARIES: &[&str] = &["gcc", "gcc_eh", "atomic"];
/// Linker scripts may name others; this ends a cycle of them.
const MAX_SCRIPTS: usize = 1000;

pub struct Loaded {
    /// As messages name it.
    pub name: String,
    pub language: Language,
    pub bytes: Bytes,
    pub mode: LinkMode,
    /// It was found in one of the folders for libraries.
    pub is_searched: bool,
}

impl Loaded {
    /// Takes the source away, and leaves in its place an object that has no bytes yet.
    pub fn leave_object(&mut self, name: &str) -> Loaded {
        let object =
            Loaded { name: name.into(), language: Language::Linkable, bytes: Vec::new().into(), ..*self };
        std::mem::replace(self, object)
    }
}

/// Reads one input, or those that it stands for if it is a linker script.
pub fn read_all(input: &Input, options: &Options, host: &dyn Host) -> Result<Vec<Loaded>, String> {
    let mut files = Vec::new();
    let mut work = Vec::from_iter(read(input, options, host)?);
    let mut scripts = 0;
    while let Some(file) = work.pop() {
        let may_be_script =
            ir::IS_WHOLE && file.language == Language::Linkable && options.linking.libc == Libc::System;
        let text = (may_be_script && !elf::is_linkable(&file.bytes)).then(|| str::from_utf8(&file.bytes));
        let Some(Ok(text)) = text else {
            files.push(file);
            continue;
        };
        scripts += 1;
        if scripts > MAX_SCRIPTS {
            return Err(format!("{}: more than the limit of {MAX_SCRIPTS} linker scripts", file.name));
        }
        let script = elf::read_script(&file.name, text).map_err(|error| error.to_string())?;
        let may_define = scripts == 1 && input.is_named_as_script();
        if !may_define && !script.definitions.is_empty() {
            return Err(format!(
                "{}: a script that defines symbols must be an input that ends with .lds or .ld",
                file.name
            ));
        }
        for named in script.inputs.iter().rev() {
            let mode = LinkMode { as_needed: file.mode.as_needed || named.as_needed, ..file.mode };
            work.extend(read(&system::script_input(named.name, mode, options, host), options, host)?);
        }
    }
    Ok(files)
}

/// Reads one input. A library that is built in gives nothing.
pub fn read(input: &Input, options: &Options, host: &dyn Host) -> Result<Option<Loaded>, String> {
    let mut name = input.path.clone();
    let is_searched = input.language == Some(Language::Library);
    if is_searched {
        let built_in =
            if options.linking.libc == Libc::System { COMPILER_LIBRARIES } else { BUILT_IN_LIBRARIES };
        // Without the runtime, the real one serves if it is there.
        let is_found = || options.no_runtime && find_library(&name, input.mode, options, host).is_ok();
        if built_in.contains(&name.as_str()) && !is_found() {
            return Ok(None);
        }
        name = find_library(&name, input.mode, options, host)?;
    }
    let bytes = match &input.bytes {
        Some(bytes) => Ok(bytes.clone().into()),
        None if name == "-" => {
            name = "<stdin>".into();
            host.read_stdin().map(Bytes::from)
        }
        None if is_searched || matches!(input.named_language(), Some(Language::Linkable | Language::C)) => {
            host.view(&name)
        }
        None => host.read(&name).map(Bytes::from),
    };
    let mut bytes = bytes.map_err(|error| {
        let hint = if name == "run" { "\n  to run a program, put 'run' before the options" } else { "" };
        host::cannot_read(&name, &error) + hint
    })?;
    if input.mode.is_binary && !is_searched && input.language == Some(Language::Linkable) {
        bytes = binary::object(&name, &bytes, options.target).map_err(|error| error.to_string())?.into();
    } else if elf::is_thin_archive(&bytes) {
        if !ir::IS_WHOLE {
            return Err(beyond_seed(&format!("{name}: a thin archive")));
        }
        bytes = Contents { is_thin: false, ..Contents::read(&name, &bytes, host)? }.write()?.into();
    }
    let is_script = bytes.starts_with(b"#!");
    if is_script {
        // The line break stays, so that lines keep their numbers.
        bytes = bytes[bytes.iter().position(|&byte| byte == b'\n').unwrap_or(bytes.len())..].to_vec().into();
    }
    let language =
        language(input, &bytes, is_script, options.emit).map_err(|problem| format!("{name}: {problem}"))?;
    Ok(Some(Loaded { name, language, bytes, mode: input.mode, is_searched }))
}

fn find_library(name: &str, mode: LinkMode, options: &Options, host: &dyn Host) -> Result<String, String> {
    let is_system = options.linking.libc == Libc::System;
    let (shared, archive) = (format!("lib{name}.so"), format!("lib{name}.a"));
    let files: &[&str] = match name.strip_prefix(':') {
        Some(file) => &[file],
        None if !is_system || mode.static_only => &[&archive],
        // Only gcc's own folder has these two without a number.
        None if name == "gcc_s" => &["libgcc_s.so.1"],
        None if name == "stdc++" => &["libstdc++.so.6"],
        None => &[&shared, &archive],
    };
    search(files, options, host).ok_or_else(|| {
        let files = files.join(" or ");
        match name {
            _ if !is_system => format!(
                "cannot find '-l{name}': no -L folder holds {files}, and shared libraries need --libc=system"
            ),
            "c" | ":crt1.o" | ":Scrt1.o" | ":rcrt1.o" => format!(
                "cannot find the system's {files}; install the libc's development files, or give --sysroot"
            ),
            _ => format!("cannot find '-l{name}': neither a -L folder nor one of the system's holds {files}"),
        }
    })
}

/// The first of `files` in the first folder for libraries that has any.
pub fn search(files: &[&str], options: &Options, host: &dyn Host) -> Option<String> {
    let dirs = options.library_dirs.iter().map(|dir| dir.trim_end_matches('/'));
    let mut paths = dirs.flat_map(|dir| files.iter().map(move |file| format!("{dir}/{file}")));
    paths.find(|path| host.info(path).is_some())
}

fn language(input: &Input, bytes: &[u8], is_script: bool, emit: Emit) -> Result<Language, &'static str> {
    let preprocessing = matches!(emit, Emit::Preprocessed { .. } | Emit::Macros | Emit::Nothing);
    let is_nameless = input.path == "-" || is_script;
    let starts_as_wat = [&b"("[..], b";;"].iter().any(|start| bytes.trim_ascii_start().starts_with(start));
    match input.named_language() {
        Some(Language::Library) => Ok(Language::Linkable),
        Some(Language::Linkable) | None if backend_wasm::is_object(bytes) => Ok(Language::Linkable),
        _ if input.language.is_none() && wasm_lift::is_binary(bytes) => Ok(Language::Wasm),
        Some(Language::C | Language::Assembly | Language::AssemblyWithMacros)
            if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") =>
        {
            Err("the file is UTF-16; save it as UTF-8")
        }
        Some(language) => Ok(language),
        None if elf::is_linkable(bytes) || macho::is_macho(bytes) => Ok(Language::Linkable),
        None => match extension(&input.path) {
            "C" => Err("a .C file is C++, which is not supported; if it is C, put -x c before it"),
            "cc" | "cpp" | "cxx" => Err("C++ is not supported"),
            "asm" => Err(
                "the syntax of NASM and MASM is not supported; if the file has GNU's, put -x assembler before it",
            ),
            _ if is_nameless && starts_as_wat => Ok(Language::Wasm),
            _ if is_nameless || preprocessing => Ok(Language::C),
            _ => Err(
                "unknown kind of input; expected .c, .i, .s, .S, .wasm, .wat, .o, .a or .so (-x and --from-wasm say which)",
            ),
        },
    }
}
