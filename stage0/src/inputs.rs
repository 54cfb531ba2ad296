//! Finds and reads the inputs, and decides what each one is.

use crate::host::{self, Host};
use crate::options::{Emit, Input, Language, Options, extension};

/// What `-l` may name without a file, because the runtime holds it.
const BUILT_IN_LIBRARIES: &[&str] = &["c", "m", "pthread", "dl", "rt", "gcc", "atomic"];

pub struct Loaded {
    /// As messages name it.
    pub name: String,
    pub language: Language,
    pub bytes: Vec<u8>,
}

/// Reads one input. A library that is built in gives nothing.
pub fn load(input: &Input, options: &Options, host: &dyn Host) -> Result<Option<Loaded>, String> {
    let mut name = input.path.clone();
    if input.language == Some(Language::Library) {
        if BUILT_IN_LIBRARIES.contains(&name.as_str()) {
            return Ok(None);
        }
        name = find_library(&name, options, host)?;
    }
    let bytes = match &input.bytes {
        Some(bytes) => Ok(bytes.clone()),
        None if name == "-" => {
            name = "<stdin>".into();
            host.read_stdin()
        }
        None => host.read(&name),
    };
    let mut bytes = bytes.map_err(|error| format!("cannot read '{name}': {}", host::describe(&error)))?;
    let is_script = bytes.starts_with(b"#!");
    if is_script {
        // The line break stays, so that lines keep their numbers.
        bytes.drain(..bytes.iter().position(|&byte| byte == b'\n').unwrap_or(bytes.len()));
    }
    let language =
        language(input, &bytes, is_script, options.emit).map_err(|problem| format!("{name}: {problem}"))?;
    Ok(Some(Loaded { name, language, bytes }))
}

fn find_library(name: &str, options: &Options, host: &dyn Host) -> Result<String, String> {
    let file = name.strip_prefix(':').map_or_else(|| format!("lib{name}.a"), String::from);
    let mut paths = options.library_dirs.iter().map(|dir| format!("{}/{file}", dir.trim_end_matches('/')));
    paths.find(|path| host.info(path).is_some()).ok_or_else(|| {
        format!("cannot find '-l{name}': no -L folder holds {file}, and only static libraries can be linked")
    })
}

fn language(input: &Input, bytes: &[u8], is_script: bool, emit: Emit) -> Result<Language, &'static str> {
    let preprocessing = matches!(emit, Emit::Preprocessed { .. } | Emit::Macros | Emit::Nothing);
    let is_nameless = input.path == "-" || is_script;
    let starts_as_wat = [&b"("[..], b";;"].iter().any(|start| bytes.trim_ascii_start().starts_with(start));
    match input.named_language() {
        Some(Language::Library) => Ok(Language::Linkable),
        _ if input.language.is_none() && wasm_lift::is_binary(bytes) => Ok(Language::Wasm),
        Some(Language::C) if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") => {
            Err("the file is UTF-16; save it as UTF-8")
        }
        Some(language) => Ok(language),
        None if elf::is_linkable(bytes) => Ok(Language::Linkable),
        None => match extension(&input.path) {
            "C" => Err("a .C file is C++, which is not supported; if it is C, put -x c before it"),
            "cc" | "cpp" | "cxx" => Err("C++ is not supported"),
            "s" | "S" | "asm" => Err("assembly files are not supported"),
            _ if is_nameless && starts_as_wat => Ok(Language::Wasm),
            _ if is_nameless || preprocessing => Ok(Language::C),
            _ => Err(
                "unknown kind of input; expected .c, .i, .wasm, .wat, .o or .a (-x and --from-wasm say which)",
            ),
        },
    }
}
