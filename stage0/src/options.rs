//! What to compile and how: [`Options`] for the one routine, and the [`Command`] line that fills them in.

pub use backend_wasm::Exceptions;
pub use codegen::Cpu;
pub use elf::Symbolic;
pub use macho::OsVersion;
pub use opt::{Level, Vectorizing};

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub inputs: Vec<Input>,
    pub emit: Emit,
    pub target: ir::Target,
    pub min_os: OsVersion,
    pub cpu: Cpu,
    /// `-mno-avx`: not even where the processor turns out to have it.
    pub forbids_avx: bool,
    pub level: Level,
    pub backend: Backend,
    pub llvm: Llvm,
    pub wasm: WasmTarget,
    /// How many threads to use at most; by default one for each core.
    pub threads: Option<usize>,
    pub strip: bool,
    /// `-g`: write DWARF, on Linux.
    pub debug: bool,
    /// `-fPIC`: also lets the system choose where a module's memory lies. Objects are always so.
    pub position_independent: bool,
    /// `-ftls-model=initial-exec`: code for a shared library finds its thread-locals without a call.
    pub static_tls: bool,
    /// Check a module's every access to memory, which then needs no reservation of address space.
    pub bounds_checks: bool,
    /// The bundled headers, and the macros that other options imply, are added to these.
    pub c: c_front::preprocess::Options,
    pub dialect: c_front::Options,
    pub assembler: Assembler,
    pub no_strict_aliasing: bool,
    /// `-fstack-reuse=none`
    pub no_stack_reuse: bool,
    pub vectorizing: Vectorizing,
    pub freestanding: bool,
    pub no_bundled_headers: bool,
    /// `-idirafter`: searched behind all other headers.
    pub late_header_dirs: Vec<String>,
    pub no_runtime: bool,
    /// If there are any, an object from C also holds these names of the bundled runtime, and all that it and they
    /// reach of it. Many programs can then be linked with `no_runtime`, and the runtime compiled only once.
    pub runtime_parts: Vec<String>,
    pub linking: Linking,
    pub library_dirs: Vec<String>,
    pub grants: Grants,
    /// `--library`: a module is a library, and no program. In an object or an archive it always is.
    pub library: bool,
    /// What the C names of a wasm library start with. By default it is made of the input's name.
    pub prefix: Option<String>,
    pub inspection: Inspection,
    /// Keep a line on stderr that tells how far a compile is, once it has taken a second.
    pub progress: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Assembler {
    /// Searched for what `.include` and `.incbin` name, behind the folders of C's `-I`.
    pub include_dirs: Vec<String>,
    /// `--defsym`
    pub constants: Vec<(String, i64)>,
    /// Files start in Intel's syntax.
    pub intel: bool,
}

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
    /// `-pie` and `-static`. With the bundled libc the first is refused, and the second always holds.
    pub wants_pie: bool,
    pub wants_static: bool,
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
    /// As in GNU ld, an executable is static unless it is position-independent or a shared library is among the inputs.
    pub follows_inputs: bool,
    /// The linker's own `-nostdlib`: libraries are looked for only where the options say.
    pub no_system_folders: bool,
    /// The files of `--dynamic-list`, and the patterns of `--export-dynamic-symbol`.
    pub dynamic_lists: Vec<String>,
    pub listed_symbols: Vec<String>,
    /// `--exclude-libs`: the names of archives, or `ALL`.
    pub excluded_libraries: Vec<String>,
    pub wraps: Vec<Wrap>,
    /// Where the command line writes the map that the flags want.
    pub map_path: Option<String>,
    pub fatal_warnings: bool,
    pub flags: elf::Flags,
}

impl Linking {
    /// Whether the flags change what a name means, which they can do only between objects.
    pub(crate) fn rebinds_names(&self) -> bool {
        !self.wraps.is_empty() || !self.flags.definitions.is_empty() || self.flags.allows_duplicates
    }
}

/// `--wrap`: an object's reference to `name` means `wrapper`, and one to `real` means `name`.
#[derive(Clone, Debug)]
pub struct Wrap {
    pub(crate) name: String,
    pub(crate) wrapper: String,
    pub(crate) real: String,
}

impl Wrap {
    pub fn new(name: &str) -> Wrap {
        Wrap { name: name.into(), wrapper: format!("__wrap_{name}"), real: format!("__real_{name}") }
    }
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
    /// `-b binary`: a file's bytes become a variable.
    pub is_binary: bool,
}

/// The choices that only the target `wasm32-wasip1` has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WasmTarget {
    pub exceptions: Exceptions,
    /// In bytes; by default 8 MiB.
    pub stack_size: Option<u32>,
}

/// What writes the machine code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Backend {
    #[default]
    Native,
    Llvm,
}

/// What serves release builds.
#[derive(Clone, Debug, Default)]
pub struct Llvm {
    /// Applies to our own back ends too.
    pub training: Training,
    /// Report what LLVM did and did not inline, unroll and vectorize.
    pub remarks: bool,
    /// Keep LLVM's objects in the host's cache, and take them from there. The command line does unless told not to.
    pub caches: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Training {
    #[default]
    None,
    /// The program writes a profile.
    Count,
    /// Optimize by the profile at this path.
    Use(String),
}

#[derive(Clone, Debug)]
pub struct Input {
    /// `-` is the standard input.
    pub path: String,
    /// Without one, the name and then the first bytes decide.
    pub language: Option<Language>,
    /// The contents, if they are not to be read from `path`.
    pub bytes: Option<Vec<u8>>,
    pub mode: LinkMode,
}

impl Input {
    pub fn file(path: impl Into<String>) -> Input {
        Input { path: path.into(), language: None, bytes: None, mode: LinkMode::default() }
    }

    pub fn memory(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Input {
        Input { bytes: Some(bytes.into()), ..Input::file(name) }
    }

    pub(crate) fn is_named_as_script(&self) -> bool {
        self.named_language() == Some(Language::Linkable) && matches!(extension(&self.path), "ld" | "lds")
    }

    /// The language as far as it is known without reading the file.
    pub(crate) fn named_language(&self) -> Option<Language> {
        let extension = extension(&self.path);
        self.language.or(match &*extension.to_ascii_lowercase() {
            // To `cc`, a capital C means C++.
            _ if extension == "C" => None,
            _ if matches!(extension, "S" | "sx") => Some(Language::AssemblyWithMacros),
            "s" => Some(Language::Assembly),
            "c" => Some(Language::C),
            "i" => Some(Language::PreprocessedC),
            "wasm" | "wat" => Some(Language::Wasm),
            "o" | "a" | "so" | "ld" | "lds" => Some(Language::Linkable),
            _ => None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    C,
    PreprocessedC,
    Assembly,
    /// It goes through C's preprocessor first.
    AssemblyWithMacros,
    /// Binary or text.
    Wasm,
    /// An object, an archive, a shared library, or a linker script that stands for some.
    Linkable,
    /// `-l`: the path is the library's name.
    Library,
}

impl Language {
    pub fn is_assembly(self) -> bool {
        matches!(self, Language::Assembly | Language::AssemblyWithMacros)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Emit {
    #[default]
    Executable,
    SharedLibrary,
    Archive,
    Object,
    /// `-r`: one object of all the inputs.
    Relocatable,
    /// The C header of the library that a wasm module becomes.
    Header,
    Assembly,
    /// The whole program as one file of C.
    C,
    Ir,
    /// LLVM IR, of one input or of a program with its runtime, before or after LLVM has optimized it.
    Llvm {
        whole_program: bool,
        optimized: bool,
    },
    /// The text form of the executable for `wasm32-wasip1`.
    Wat,
    WasmStack,
    WasmSsa,
    Preprocessed {
        line_markers: bool,
    },
    /// The macros that are defined at the end of the input.
    Macros,
    /// Nothing: C is only checked.
    Nothing,
}

impl Emit {
    /// Whether the linker makes it.
    pub fn is_linked(self) -> bool {
        matches!(self, Emit::Executable | Emit::SharedLibrary)
    }
}

/// What a lifted module may reach.
#[derive(Clone, Debug, Default)]
pub struct Grants {
    /// Unless it is given, there is a sandbox if there are `dirs`.
    pub sandbox: Option<bool>,
    /// Each folder's path on the host and in the module.
    pub dirs: Vec<(String, String)>,
    /// The same for the folders that are copied into the program. The paths in the module must differ.
    pub embedded: Vec<(String, String)>,
    /// `NAME` or `NAME=VALUE`.
    pub variables: Vec<String>,
}

impl Grants {
    /// Whether anything is restricted or granted.
    pub(crate) fn any(&self) -> bool {
        self.sandbox == Some(true)
            || !self.dirs.is_empty()
            || !self.embedded.is_empty()
            || !self.variables.is_empty()
    }
}

/// Ways to watch the compiler at work.
#[derive(Clone, Debug, Default)]
pub struct Inspection {
    /// List the folders in which headers and libraries are looked for.
    pub verbose: bool,
    pub time: bool,
    pub verify: bool,
    /// The passes after which to print the IR, and those whose changes to print.
    pub dump_after: Vec<String>,
    pub dump_diff: Vec<String>,
    pub opt_limit: Option<u32>,
    pub register_limit: Option<u8>,
    /// The instructions in each of LLVM's parts, in place of the usual number.
    pub part_size: Option<u32>,
}

impl Inspection {
    /// Whether anything is printed about the phases or passes.
    pub(crate) fn reports(&self) -> bool {
        self.time || !self.dump_after.is_empty() || !self.dump_diff.is_empty()
    }
}

/// A parsed command line.
#[derive(Clone, Debug, Default)]
pub struct Command {
    pub role: Role,
    pub temporaries: Option<Temporaries>,
    pub options: Options,
    pub output: Option<String>,
    pub makefile: Makefile,
    /// A question to answer instead of compiling.
    pub query: Option<Query>,
    /// The name that the question is about.
    pub query_name: String,
    pub run: Option<Run>,
}

/// The tool whose command line it is, and whose defaults hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Bootlift,
    Cc,
    As,
    Ld,
}

/// Where `-save-temps` puts its files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Temporaries {
    Here,
    BesideOutput,
}

/// `bootlift run`. The program is the last of the inputs.
#[derive(Clone, Debug, Default)]
pub struct Run {
    pub program: String,
    /// How many of the command line's last words are the program's own.
    pub argument_count: usize,
    pub no_cache: bool,
    pub compiling: Compiling,
    /// Tell `perf` where the functions are, even if it has not started the program.
    pub perf_map: bool,
}

/// When `bootlift run` compiles a module's functions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Compiling {
    /// On demand if the module is a command and the system allows it, and else first.
    #[default]
    Auto,
    First,
    OnDemand,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    Help,
    Manual,
    Completions(Shell),
    Version,
    VersionNumber,
    AssemblerVersion,
    AssemblerHelp,
    LinkerVersion,
    LinkerHelp,
    /// `--link-tools`, whose name is a folder.
    LinkTools,
    Machine,
    /// One of gcc's `-print-` options.
    Print(Fact),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shell {
    Bash,
    Fish,
    Zsh,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact {
    SearchDirs,
    Sysroot,
    Multiarch,
    /// The folder for this variant of the target, of which there is only one.
    VariantDir,
    Variants,
    /// What stands for libgcc.
    CompilerLibrary,
    File,
    Program,
}

/// The rule that lists the files which a compile read.
#[derive(Clone, Debug, Default)]
pub struct Makefile {
    pub wanted: bool,
    /// `-M`: the rule is the output.
    pub only: bool,
    pub system_headers: bool,
    pub phony_targets: bool,
    pub path: Option<String>,
    pub targets: Vec<String>,
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The folder of a path, with its slash.
pub(crate) fn folder(path: &str) -> &str {
    &path[..path.len() - file_name(path).len()]
}

pub(crate) fn extension(path: &str) -> &str {
    file_name(path)
        .rsplit_once('.')
        .filter(|(stem, _)| !stem.is_empty())
        .map_or("", |(_, extension)| extension)
}

pub(crate) fn without_extension(path: &str) -> &str {
    path.strip_suffix(extension(path)).and_then(|rest| rest.strip_suffix('.')).unwrap_or(path)
}

/// A path without its folder and extension.
pub(crate) fn stem(path: &str) -> &str {
    file_name(without_extension(path))
}
