//! Every combination of options, inputs, target and output that is not supported.

use std::collections::BTreeSet;

use ir::{Arch, Protector, System, Target};

use super::scope::{is_whole_program, needs_no_back_end, takes_all_inputs};
use crate::driver::library;
use crate::driver::load::Loaded;
use crate::driver::messages::beyond_seed;
use crate::options::{Backend, Emit, Language, Libc, Linking, Options, OsVersion, Training, WasmTarget};

/// Refuses options that do not go together, whatever the inputs are.
pub fn of_options(options: &Options) -> Result<(), String> {
    let problem = for_seed(options).or_else(|| for_target(options));
    problem.or_else(|| for_libc(options).map(String::from)).map_or(Ok(()), Err)
}

fn for_seed(options: &Options) -> Option<String> {
    let only = ir::SEED?;
    let is_text_of_c = matches!(options.emit, Emit::Preprocessed { .. } | Emit::Macros | Emit::Nothing);
    let is_code = matches!(options.emit, Emit::Executable | Emit::Object | Emit::Archive);
    let lacking = match options.emit {
        _ if options.target != only => &format!("a target other than {only}"),
        Emit::SharedLibrary => "a shared library",
        Emit::Assembly => "'-S'",
        Emit::Relocatable => "'-r'",
        _ if !is_text_of_c && !is_code => "this kind of output",
        _ if options.backend == Backend::Llvm => "'--backend=llvm'",
        _ if options.llvm.training != Training::None => "a profile",
        _ if options.linking.libc == Libc::System => "the system's libc",
        _ if options.linking.flags.wants_map => "a map",
        _ if !options.grants.embedded.is_empty() => "'--embed'",
        _ if options.debug => "debug information",
        _ if options.inspection.reports() || options.inspection.verify => "watching the passes",
        _ => return None,
    };
    Some(beyond_seed(lacking))
}

fn for_target(options: &Options) -> Option<String> {
    let (target, wasm, flags) = (options.target, Target::Wasm32Wasi, &options.linking.flags);
    let (is_linux, is_macos) = (target.system() == System::Linux, target.system() == System::Macos);
    let dialect = &options.dialect;
    Some(match options.emit {
        _ if options.wasm != WasmTarget::default() && target != wasm => {
            format!("--wasm-exceptions and --wasm-stack apply only to {wasm}")
        }
        _ if options.min_os != OsVersion::default() && !is_macos => {
            format!("'--min-os' applies only to macOS, not to {target}")
        }
        _ if dialect.marks_branches && target.arch() != Arch::X86_64 => {
            format!("'-fcf-protection' applies only to x86-64, not to {target}")
        }
        // LLVM would turn the libc's own `floor` into a call of itself.
        _ if options.cpu == ir::Cpu::V1
            && (options.backend == Backend::Llvm || matches!(options.emit, Emit::Llvm { .. })) =>
        {
            "a processor without SSE4.2 is not supported through LLVM".into()
        }
        Emit::Wat if target != wasm => format!("a wasm output needs the target {wasm}"),
        Emit::SharedLibrary if !is_linux => "shared libraries are written only for Linux".into(),
        _ if options.linking.libc == Libc::System && !is_linux => {
            "'--libc=system' is supported only on Linux".into()
        }
        Emit::Relocatable if !is_linux => "'-r' is supported only on Linux".into(),
        Emit::Relocatable if options.linking.rebinds_names() => {
            "the linker's '--wrap', '--defsym' and '-z muldefs' are not supported with '-r'".into()
        }
        Emit::Executable | Emit::Wat if !is_linux && let Some(flag) = flag_for_elf(&options.linking) => {
            format!("the linker's '{flag}' is supported only on Linux")
        }
        Emit::Executable if is_macos && flags.separates_code => {
            "the linker's '-z separate-code' is not supported on macOS".into()
        }
        Emit::Executable | Emit::Wat if target == wasm && options.linking.exports_all => {
            format!("the linker's '--export-dynamic' is not supported for {wasm}")
        }
        _ if target == wasm && options.llvm.training != Training::None => {
            format!("a profile does not apply to {wasm}; train and build for a native target")
        }
        Emit::C if options.llvm.training != Training::None => "a profile does not apply to C output".into(),
        Emit::C
            if dialect.protector != Protector::None
                || dialect.marks_branches
                || dialect.function_alignment > 1 =>
        {
            "a stack protector, -fcf-protection and a function's alignment cannot be written as C; \
             give them to the compiler that builds the file"
                .into()
        }
        Emit::C | Emit::Header | Emit::Object | Emit::Archive | Emit::Relocatable | Emit::SharedLibrary => {
            return None;
        }
        _ if options.library => {
            "'--library' applies only to C output, a header, an object, an archive or a shared library".into()
        }
        _ => return None,
    })
}

/// A flag that is given, and that only the linker of ELF files obeys.
fn flag_for_elf(linking: &Linking) -> Option<&'static str> {
    let flags = &linking.flags;
    let given = [
        (flags.keeps_unused, "--no-gc-sections"),
        (!linking.wraps.is_empty(), "--wrap"),
        (!flags.definitions.is_empty(), "--defsym"),
        (!flags.required.is_empty(), "--require-defined"),
        (flags.entry.is_some(), "-e"),
        (flags.hooks != [None, None], "-init"),
        (flags.wants_map, "-Map"),
        (flags.base.is_some(), "-Ttext-segment"),
        (flags.stack_size > 0, "-z stack-size"),
        (flags.page_size.is_some(), "-z max-page-size"),
        (flags.executable_stack == Some(true), "-z execstack"),
        (flags.allows_duplicates, "-z muldefs"),
        (flags.allows_undefined, "--unresolved-symbols"),
    ];
    given.into_iter().find_map(|(is_given, flag)| is_given.then_some(flag))
}

fn for_libc(options: &Options) -> Option<&'static str> {
    let linking = &options.linking;
    let (is_linux, is_system) = (options.target.system() == System::Linux, linking.libc == Libc::System);
    Some(match options.emit {
        Emit::C if is_system => "'--libc=system' does not apply to C output",
        Emit::Llvm { whole_program: true, .. } if is_system => {
            "a whole program in LLVM's IR holds the bundled libc"
        }
        _ if is_system => return None,
        Emit::SharedLibrary => "a shared library cannot use '--libc=bundled'",
        Emit::Executable if is_linux && linking.wants_pie => "'-pie' needs --libc=system",
        Emit::Executable if linking.wraps.iter().any(|wrap| wrap.name == "main") => {
            "the linker's '--wrap=main' needs --libc=system"
        }
        _ if linking.sysroot.is_some() => "'--sysroot' needs --libc=system",
        Emit::Executable if linking.no_start_files || linking.no_default_libraries => {
            "'-nostartfiles' and '-nodefaultlibs' need --libc=system"
        }
        _ => return None,
    })
}

/// Refuses inputs of which the output cannot be made.
pub fn of_inputs(options: &Options, files: &[Loaded]) -> Result<(), String> {
    let modules: Vec<_> = files.iter().filter(|file| file.language == Language::Wasm).collect();
    let is_for_wasm =
        options.target == Target::Wasm32Wasi && !(needs_no_back_end(options.emit) && modules.is_empty());
    let problem = is_for_wasm.then(|| for_wasm_target(options, files, &modules)).flatten();
    let problem = problem.or_else(|| for_output(options, files));
    problem.or_else(|| for_modules(options, files, &modules)).map_or(Ok(()), Err)
}

fn for_wasm_target(options: &Options, files: &[Loaded], modules: &[&Loaded]) -> Option<String> {
    let target = options.target;
    let is_supported =
        matches!(options.emit, Emit::Executable | Emit::Wat | Emit::Object | Emit::Assembly | Emit::Archive);
    if !is_supported || options.backend == Backend::Llvm {
        return Some(format!("{target} has only the outputs wasm, wat, obj, asm, ir and archives"));
    }
    let is_conversion = files.len() == 1 && is_whole_program(options) && !options.grants.any();
    let name = &modules.first().filter(|_| !is_conversion)?.name;
    Some(format!("{name}: for {target}, a module can only be converted between .wasm and .wat, by itself"))
}

fn for_output(options: &Options, files: &[Loaded]) -> Option<String> {
    let first = |is_wrong: &dyn Fn(&Loaded) -> bool, problem: &str| {
        files.iter().find(|file| is_wrong(file)).map(|file| format!("{}: {problem}", file.name))
    };
    let (is_linkable, is_wasm) = (
        |file: &Loaded| file.language == Language::Linkable,
        |file: &Loaded| file.language == Language::Wasm,
    );
    let is_assembled = match options.emit {
        Emit::Executable | Emit::SharedLibrary | Emit::Archive | Emit::Relocatable | Emit::Object => {
            options.target != Target::Wasm32Wasi
        }
        Emit::Preprocessed { .. } | Emit::Macros => {
            files.iter().all(|file| file.language != Language::Assembly)
        }
        _ => false,
    };
    match options.emit {
        _ if !is_assembled && files.iter().any(|file| file.language.is_assembly()) => first(
            &|file| file.language.is_assembly(),
            "assembly can only become machine code for x86-64 or AArch64",
        ),
        Emit::Archive => first(
            &|file| is_linkable(file) && elf::is_archive(&file.bytes),
            "an archive is made of C files, modules and objects",
        ),
        Emit::C if files.is_empty() => Some("no input files".into()),
        Emit::C => first(&is_linkable, "an object or an archive cannot be written as C"),
        Emit::Executable if options.linking.libc == Libc::System => {
            let is_misplaced =
                |file: &Loaded| options.linking.wants_static && elf::is_shared_library(&file.bytes);
            first(&is_wasm, "to link a module with the system's libc, first make it an object with -c")
                .or_else(|| first(&is_misplaced, "a shared library cannot be linked with '-static'"))
        }
        _ if takes_all_inputs(options) => None,
        _ if files.len() != 1 => Some("this kind of output is made from one input".into()),
        Emit::WasmStack | Emit::WasmSsa | Emit::Header => {
            first(&|file| !is_wasm(file), "this output needs a wasm input")
        }
        Emit::Preprocessed { .. } | Emit::Macros | Emit::Nothing => {
            first(&|file| is_wasm(file) || is_linkable(file), "this output needs a C input")
        }
        _ => first(&is_linkable, "this output needs a C input"),
    }
}

fn for_modules(options: &Options, files: &[Loaded], modules: &[&Loaded]) -> Option<String> {
    let is_program = takes_all_inputs(options) && !matches!(options.emit, Emit::Archive | Emit::Relocatable);
    match (modules, options.emit) {
        ([_, ..], _) if !ir::IS_WHOLE && options.emit != Emit::Executable => {
            Some(beyond_seed("a module as a library"))
        }
        ([], _) if options.library => Some("'--library' applies only to a wasm input".into()),
        ([], _) if options.grants.any() && (is_program || options.target == Target::Wasm32Wasi) => {
            Some("--sandbox, --dir, --embed and --env apply only to a wasm input".into())
        }
        // The counts are written by a destructor, which a module's library cannot have.
        ([first, ..], Emit::Object | Emit::Archive | Emit::Relocatable | Emit::SharedLibrary)
            if options.llvm.training == Training::Count =>
        {
            Some(format!("{}: '--profile' is not supported for a module that becomes a library", first.name))
        }
        (_, Emit::Archive | Emit::Relocatable | Emit::SharedLibrary) => {
            let mut taken = BTreeSet::new();
            let mut named = modules.iter().map(|file| (&file.name, library::prefix(options, &file.name)));
            let (name, prefix) = named.find(|(_, prefix)| !taken.insert(prefix.clone()))?;
            Some(format!("{name}: another module already has the prefix '{prefix}'"))
        }
        (_, Emit::C) if options.library && files.len() > 1 => {
            Some("a library in C is made from one module alone".into())
        }
        ([file], Emit::C) if ir::IS_WHOLE && options.library => {
            let prefix = library::prefix(options, &file.name);
            let advice = "choose another with --prefix";
            backend_c::is_reserved(&format!("{prefix}_"))
                .then(|| format!("{}: C output keeps the prefix '{prefix}' for itself; {advice}", file.name))
        }
        ([_, second, ..], _) => Some(format!("{}: a program can hold only one wasm module", second.name)),
        _ => None,
    }
}
