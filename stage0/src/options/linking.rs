//! What to link with and how: the choice of libc, and the flags that `-Wl,` passes to a linker.

use elf::BuildId;
pub use elf::Symbolic;
use ir::System;

use super::flags::listed;
use super::parse::Parser;
use super::table::{Applied, add, set};
use super::{Emit, Options};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Libc {
    /// bootlift's own, linked statically.
    #[default]
    Bundled,
    /// The system's headers and shared libraries.
    System,
}

#[derive(Clone, Debug, Default)]
pub struct Linking {
    /// A shared library always uses the system's.
    pub libc: Libc,
    /// The folder that holds the system's headers and libraries.
    pub sysroot: Option<String>,
    /// `-no-pie`: an executable that uses the system's libc lies at a fixed address.
    pub fixed_address: bool,
    pub no_start_files: bool,
    pub no_default_libraries: bool,
    pub interpreter: Option<String>,
    pub soname: Option<String>,
    pub run_paths: Vec<String>,
    /// `--disable-new-dtags`
    pub inherits_run_paths: bool,
    pub version_scripts: Vec<String>,
    /// `-rdynamic`
    pub exports_all: bool,
    pub symbolic: Symbolic,
    pub no_undefined: bool,
    /// `-z nodelete`
    pub stays_loaded: bool,
    pub flags: elf::Flags,
}

/// How a library is linked. Each flag holds for the inputs behind it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LinkMode {
    /// A shared library is recorded only if it supplies something.
    pub as_needed: bool,
    /// `-l` finds only archives.
    pub static_only: bool,
    /// Every member of an archive is linked.
    pub whole_archive: bool,
}

/// What the flags so far mean for those to come.
#[derive(Default)]
pub struct LinkerState {
    pub mode: LinkMode,
    saved_modes: Vec<LinkMode>,
    /// A flag whose value is the next word.
    waiting: Option<&'static str>,
    pub libc: Option<Libc>,
    pub wants_static: bool,
    pub wants_pie: bool,
}

/// Flags that ask for what the linker does anyway, or only tune its speed and messages.
/// Names here have no dashes, since a linker takes one or two. A star matches any ending.
const HARMLESS: &str = "\
    O* v ( ) allow-shlib-undefined start-group end-group fatal-warnings no-relax relax sort-common* \
    undefined-version warn-*";

const HARMLESS_KEYWORDS: &str = "combreloc noexecstack text";

const WITH_VALUE: [&str; 10] =
    ["dynamic-linker", "hash-style", "rpath-link", "rpath", "soname", "version-script", "L", "R", "h", "z"];

pub fn libc(parser: &mut Parser, name: &str) -> Applied {
    match name {
        "bundled" => set(&mut parser.linker.libc, Some(Libc::Bundled)),
        "system" => set(&mut parser.linker.libc, Some(Libc::System)),
        _ => Err("expected bundled or system".into()),
    }
}

pub fn words(parser: &mut Parser, words: &str) -> Applied {
    words.split(',').try_for_each(|text| word(parser, text))
}

pub fn word(parser: &mut Parser, word: &str) -> Applied {
    if let Some(name) = parser.linker.waiting.take() {
        return with_value(parser, name, word);
    }
    let flag = word.strip_prefix("--").or(word.strip_prefix('-')).ok_or("not supported")?;
    if listed(HARMLESS, flag) {
        return Ok(());
    }
    for name in WITH_VALUE {
        match flag.strip_prefix(name) {
            Some("") => return set(&mut parser.linker.waiting, Some(name)),
            Some(value) if name.len() == 1 && name != "h" => return with_value(parser, name, value),
            Some(value) if value.starts_with('=') => return with_value(parser, name, &value[1..]),
            _ => {}
        }
    }
    let (options, state) = (&mut parser.command.options, &mut parser.linker);
    let flags = &mut options.linking.flags;
    if let Some(style) = flag.strip_prefix("build-id=").or((flag == "build-id").then_some("sha1")) {
        return set(&mut flags.build_id, build_id(style)?);
    }
    match flag {
        "S" | "strip-debug" => set(&mut flags.strips_debug, true),
        "gc-sections" | "no-gc-sections" => set(&mut flags.keeps_unused, flag == "no-gc-sections"),
        "eh-frame-hdr" => set(&mut flags.unwind_tables, true),
        "s" | "strip-all" => set(&mut options.strip, true),
        "E" | "export-dynamic" => set(&mut options.linking.exports_all, true),
        "no-export-dynamic" => set(&mut options.linking.exports_all, false),
        "no-undefined" => set(&mut options.linking.no_undefined, true),
        "Bsymbolic" => set(&mut options.linking.symbolic, Symbolic::All),
        "Bsymbolic-functions" => set(&mut options.linking.symbolic, Symbolic::Functions),
        "enable-new-dtags" => set(&mut options.linking.inherits_run_paths, false),
        "disable-new-dtags" => set(&mut options.linking.inherits_run_paths, true),
        "as-needed" | "no-as-needed" => set(&mut state.mode.as_needed, flag == "as-needed"),
        "whole-archive" | "no-whole-archive" => set(&mut state.mode.whole_archive, flag == "whole-archive"),
        "Bstatic" | "static" => set(&mut state.mode.static_only, true),
        "Bdynamic" => set(&mut state.mode.static_only, false),
        "push-state" => add(&mut state.saved_modes, state.mode),
        "pop-state" => set(&mut state.mode, state.saved_modes.pop().ok_or("no --push-state came before")?),
        _ => Err("not supported".into()),
    }
}

/// A style gives only the length, since nothing can check another linker's hash.
fn build_id(style: &str) -> Result<Option<BuildId>, String> {
    let digits = style.strip_prefix("0x").unwrap_or_default().replace(['-', ':'], "");
    let digits: Option<Vec<u32>> = digits.chars().map(|digit| digit.to_digit(16)).collect();
    Ok(Some(match (style, digits) {
        ("none", _) => return Ok(None),
        ("sha1" | "tree", _) => BuildId::Hash(20),
        ("md5" | "uuid", _) => BuildId::Hash(16),
        ("fast", _) => BuildId::Hash(8),
        (_, Some(digits)) if !digits.is_empty() && digits.len().is_multiple_of(2) => {
            BuildId::Given(digits.chunks(2).map(|pair| (16 * pair[0] + pair[1]) as u8).collect())
        }
        _ => {
            return Err(
                "expected none, sha1, md5, uuid, fast, tree, or 0x and pairs of hexadecimal digits".into()
            );
        }
    }))
}

fn with_value(parser: &mut Parser, name: &str, value: &str) -> Applied {
    let Options { linking, library_dirs, .. } = &mut parser.command.options;
    match (name, value) {
        ("dynamic-linker", _) => set(&mut linking.interpreter, Some(value.into())),
        ("rpath" | "R", _) => add(&mut linking.run_paths, value),
        // The libraries that a library needs are never read.
        ("rpath-link", _) => Ok(()),
        ("soname" | "h", _) => set(&mut linking.soname, Some(value.into())),
        ("version-script", _) => add(&mut linking.version_scripts, value),
        ("L", _) => add(library_dirs, value),
        ("hash-style", "gnu" | "sysv" | "both") => set(&mut linking.flags.has_sysv_hash, value != "gnu"),
        ("hash-style", _) => Err("expected gnu, sysv or both".into()),
        (_, "lazy" | "now") => set(&mut linking.flags.binds_lazily, value == "lazy"),
        (_, "relro" | "norelro") => set(&mut linking.flags.stays_writable, value == "norelro"),
        (_, "separate-code" | "noseparate-code") => {
            set(&mut linking.flags.separates_code, value == "separate-code")
        }
        (_, "origin") => set(&mut linking.flags.needs_origin, true),
        (_, "defs" | "undefs") => set(&mut linking.no_undefined, value == "defs"),
        (_, "nodelete") => set(&mut linking.stays_loaded, true),
        _ if listed(HARMLESS_KEYWORDS, value) => Ok(()),
        _ => Err("not supported".into()),
    }
}

impl LinkerState {
    /// Chooses the libc, once the target and the kind of output are known.
    pub fn settle(&self, options: &mut Options) -> Applied {
        if let Some(name) = self.waiting {
            return Err(format!("the linker's '-{name}' must be followed by a value"));
        }
        let is_shared = options.emit == Emit::SharedLibrary;
        options.linking.libc = self.libc.unwrap_or(if is_shared { Libc::System } else { Libc::Bundled });
        let (is_linux, is_system) =
            (options.target.system() == System::Linux, options.linking.libc == Libc::System);
        let problem = match options.emit {
            Emit::Archive if options.target == ir::Target::Wasm32Wasi && !is_system => return Ok(()),
            Emit::SharedLibrary | Emit::Archive if !is_linux => "libraries are written only for Linux",
            _ if is_system && !is_linux => "'--libc=system' is supported only on Linux",
            Emit::Executable if !is_linux && options.linking.flags.keeps_unused => {
                "the linker's '--no-gc-sections' is supported only on Linux"
            }
            Emit::Executable
                if options.target.system() == System::Macos && options.linking.flags.separates_code =>
            {
                "the linker's '-z separate-code' is not supported on macOS"
            }
            Emit::C if is_system => "'--libc=system' does not apply to C output",
            Emit::Llvm { whole_program: true, .. } if is_system => {
                "a whole program in LLVM's IR holds the bundled libc"
            }
            Emit::SharedLibrary if !is_system => "a shared library cannot use '--libc=bundled'",
            Emit::Executable if is_system && self.wants_static => {
                "'-static' is not supported with --libc=system; the bundled libc is always static"
            }
            Emit::Executable if is_linux && !is_system && self.wants_pie => "'-pie' needs --libc=system",
            _ if !is_system && options.linking.sysroot.is_some() => "'--sysroot' needs --libc=system",
            Emit::Executable
                if !is_system && (options.linking.no_start_files || options.linking.no_default_libraries) =>
            {
                "'-nostartfiles' and '-nodefaultlibs' need --libc=system"
            }
            _ => return Ok(()),
        };
        Err(problem.into())
    }
}
