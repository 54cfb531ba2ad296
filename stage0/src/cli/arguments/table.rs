//! The one table of options, which drives parsing, `--help`, the manual page and the completions.
//! The longest matching name wins.

use c_front::preprocess::{Define, ShownMacros, Standard};

use super::parser::{Applied, Parser, add, set};
use super::{assembler, flags, linker};
use crate::cli::makefile;
use crate::driver::library;
use crate::options::{
    Backend, Compiling, Emit, Exceptions, Fact, Language, Level, Query, Run, Shell, Temporaries, Training,
};

#[derive(Clone, Copy)]
pub enum Argument {
    None,
    /// In the next word, or attached: `-Idir`, `--dir=HOST`.
    Value(&'static str),
    /// Attached, and maybe empty.
    Joined(&'static str),
}

type Apply = fn(&mut Parser, &str) -> Applied;

pub struct Entry {
    pub names: &'static [&'static str],
    pub argument: Argument,
    /// Empty for options that `--help` leaves out.
    pub help: &'static str,
    /// The values that a shell offers.
    pub choices: &'static [&'static str],
    pub apply: Apply,
}

impl Entry {
    const fn of(self, choices: &'static [&'static str]) -> Entry {
        Entry { choices, ..self }
    }
}

const fn flag(names: &'static [&'static str], help: &'static str, apply: Apply) -> Entry {
    Entry { names, argument: Argument::None, help, choices: &[], apply }
}

const fn value(
    names: &'static [&'static str],
    what: &'static str,
    help: &'static str,
    apply: Apply,
) -> Entry {
    Entry { names, argument: Argument::Value(what), help, choices: &[], apply }
}

const fn joined(
    names: &'static [&'static str],
    what: &'static str,
    help: &'static str,
    apply: Apply,
) -> Entry {
    Entry { names, argument: Argument::Joined(what), help, choices: &[], apply }
}

pub const GROUPS: &[(&str, &[Entry])] = &[
    ("Input and output", FILES),
    ("Code generation", CODE),
    ("Profile-guided builds", PROFILES),
    ("Release builds through LLVM", LLVM),
    ("What a lifted module may reach (by default, all that the user may)", GRANTS),
    ("With run", RUNNING),
    ("C", C),
    ("Warnings", WARNINGS),
    ("Makefile dependencies", MAKEFILE),
    ("Linking", LINKING),
    ("Looking inside", INSPECTION),
    ("Information", QUERIES),
];

const FILES: &[Entry] = &[
    value(
        &["-o", "--output"],
        "FILE",
        "the output; default: a.out, a module's stem, or stdout for text",
        |p, v| set(&mut p.command.output, Some(v.into())),
    ),
    value(
        &["--emit"],
        "KIND",
        "elf, macho, obj, header, asm, llvm, c, wasm, wat, ir, wasmstack or wasmssa",
        emit,
    ),
    flag(&["-c"], "write an object for each C file or module", |p, _| set(&mut p.compile_only, true)),
    flag(&["-S"], "print the machine code", |p, _| set(&mut p.assembly_only, true)),
    flag(&["-E"], "only preprocess", |p, _| set(&mut p.preprocess_only, true)),
    flag(&["-fsyntax-only"], "only check C", |p, _| set(&mut p.syntax_only, true)),
    value(
        &["-x"],
        "LANGUAGE",
        "what the next inputs are: c, cpp-output, assembler, assembler-with-cpp, wasm or none",
        language,
    ),
    flag(
        &["-save-temps", "--save-temps", "-save-temps=obj"],
        "also write STEM.i and STEM.s beside the output",
        |p, _| set(&mut p.command.temporaries, Some(Temporaries::BesideOutput)),
    ),
    flag(&["-save-temps=cwd"], "", |p, _| set(&mut p.command.temporaries, Some(Temporaries::Here))),
    flag(&["--library"], "with --emit=c: write a module as a library, and not as a program", |p, _| {
        set(&mut p.command.options.library, true)
    }),
    value(
        &["--prefix"],
        "NAME",
        "what a wasm library's C names start with; default: the input's stem",
        |p, v| {
            library::check_prefix(v)?;
            set(&mut p.command.options.prefix, Some(v.into()))
        },
    ),
    value(&["--from-wasm"], "FILE", "an input that is wasm, whatever its name", |p, v| {
        p.input(v, Some(Language::Wasm));
        Ok(())
    }),
];

const CODE: &[Entry] = &[
    joined(&["-O"], "LEVEL", "0, 1, 2, 3 or s; default: 2, or 0 under -g", level),
    value(
        &["--target", "-target"],
        "TRIPLE",
        "x86_64 or aarch64 with -linux or -macos, or wasm32-wasip1; default: this machine",
        |p, v| set(&mut p.target, Some(v.into())),
    ),
    value(
        &["--min-os", "-mmacosx-version-min=", "-mmacos-version-min="],
        "VERSION",
        "the oldest macOS to run on; default: 12",
        |p, v| set(&mut p.command.options.min_os, v.parse()?),
    ),
    joined(&["-march="], "CPU", "x86-64-v2 (the default), x86-64-v3, armv8-a or native", |p, v| {
        set(&mut p.processor, Some(v.into()))
    }),
    value(&["-j", "--jobs"], "N", "threads; default: all cores", |p, v| {
        let count = v.parse().ok().filter(|&count| count > 0).ok_or("expected a number of threads")?;
        set(&mut p.command.options.threads, Some(count))
    }),
    joined(&["-g"], "", "write debug information, and default to -O0", flags::debug),
    flag(&["-s"], "leave symbols out of the executable", |p, _| set(&mut p.command.options.strip, true)),
    flag(
        &["--bounds-checks"],
        "check a module's accesses, in place of reserving 8 GiB for its memory",
        |p, _| set(&mut p.command.options.bounds_checks, true),
    ),
    value(
        &["--wasm-exceptions"],
        "FORM",
        "for setjmp in wasm: standard, or legacy for node 20",
        wasm_exceptions,
    )
    .of(&["standard", "legacy"]),
    value(&["--wasm-stack"], "BYTES", "the size of the stack in wasm; default: 8 MiB", wasm_stack),
    joined(&["-f"], "FLAG", "as in gcc; one that cannot be honoured is refused", flags::feature),
    joined(&["-m"], "FLAG", "", super::machine::flag),
    joined(&["-masm="], "SYNTAX", "", assembler::syntax),
    joined(&["-Wa,"], "OPTIONS", "as in GNU as: -I, --defsym and more", assembler::words),
    value(&["-Xassembler"], "OPTION", "", assembler::word),
    // There are no other programs to run, to feed or to tune.
    flag(
        &["-pipe", "--pipe", "-pass-exit-codes", "-no-canonical-prefixes", "-integrated-as", "-nostdinc++"],
        "",
        |_, _| Ok(()),
    ),
    flag(&["-Qunused-arguments", "-Qn", "-Qy"], "", |_, _| Ok(())),
    value(&["--param"], "NAME=VALUE", "", |_, _| Ok(())),
];

const PROFILES: &[Entry] = &[
    flag(&["--profile"], "make the program append its counts to bootlift.profile", |p, _| {
        set(&mut p.command.options.llvm.training, Training::Count)
    }),
    value(&["--use-profile"], "FILE", "optimize by those counts", |p, v| {
        set(&mut p.command.options.llvm.training, Training::Use(v.into()))
    }),
];

const LLVM: &[Entry] = &[
    value(&["--backend"], "NAME", "native (the default) or llvm, which the options below imply", |p, v| {
        match v {
            "native" => set(&mut p.backend, Some(Backend::Native)),
            "llvm" => set(&mut p.backend, Some(Backend::Llvm)),
            _ => Err("expected native or llvm".into()),
        }
    }),
    flag(&["--emit-opt-ir"], "write LLVM's IR as it is after optimization", |p, _| {
        p.needs_llvm = Some("--emit-opt-ir");
        set(&mut p.emit, Some(Emit::Llvm { whole_program: false, optimized: true }))
    }),
    flag(&["--opt-remarks"], "print what LLVM inlined, unrolled and vectorized, and why not", |p, _| {
        p.needs_llvm = Some("--opt-remarks");
        set(&mut p.command.options.llvm.remarks, true)
    }),
];

fn host_and_guest(value: &str) -> Result<(String, String), String> {
    match value.split_once("::").unwrap_or((value, value)) {
        ("", _) | (_, "") => Err("expected HOST or HOST::GUEST".into()),
        (host, guest) => Ok((host.into(), guest.into())),
    }
}

const GRANTS: &[Entry] = &[
    flag(&["--sandbox"], "only stdio, arguments, clocks, randomness and the grants below", |p, _| {
        set(&mut p.command.options.grants.sandbox, Some(true))
    }),
    flag(&["--no-sandbox"], "keep the user's rights, even with --dir", |p, _| {
        set(&mut p.command.options.grants.sandbox, Some(false))
    }),
    value(&["--dir"], "HOST[::GUEST]", "grant a folder; implies --sandbox", |p, v| {
        add(&mut p.command.options.grants.dirs, host_and_guest(v)?)
    }),
    value(&["--embed"], "HOST[::GUEST]", "copy a folder into the program, to be read there", |p, v| {
        let (embedded, folder) = (&mut p.command.options.grants.embedded, host_and_guest(v)?);
        if embedded.iter().any(|(_, guest)| *guest == folder.1) {
            return Err("a folder is already embedded under that name".into());
        }
        add(embedded, folder)
    }),
    value(&["--env"], "NAME[=VALUE]", "grant or set an environment variable", |p, v| {
        match v.chars().next() {
            None | Some('=') => Err("expected NAME or NAME=VALUE".into()),
            _ => add(&mut p.command.options.grants.variables, v),
        }
    }),
];

const RUNNING: &[Entry] = &[
    flag(&["--no-cache"], "neither read nor write the cache, which LLVM's builds use too", |p, _| {
        p.command.run.iter_mut().for_each(|run| run.no_cache = true);
        set(&mut p.no_cache, true)
    }),
    flag(&["--compile=first"], "compile all of a module before it starts", |p, _| {
        set(&mut running(p)?.compiling, Compiling::First)
    }),
    flag(&["--compile=on-demand"], "compile each function at its first call, or else fail", |p, _| {
        set(&mut running(p)?.compiling, Compiling::OnDemand)
    }),
    flag(&["--perf-map"], "name the functions for a perf that attaches later", |p, _| {
        set(&mut running(p)?.perf_map, true)
    }),
];

fn running(parser: &mut Parser) -> Result<&mut Run, String> {
    Ok(parser.command.run.as_mut().ok_or("only 'bootlift run' has this option")?)
}

const C: &[Entry] = &[
    value(&["-I"], "DIR", "search DIR for headers", |p, v| add(&mut p.command.options.c.include_dirs, v)),
    value(&["-iquote"], "DIR", "the same, only for \"file\"", |p, v| {
        add(&mut p.command.options.c.quote_dirs, v)
    }),
    value(&["-isystem"], "DIR", "the same, after -I and without warnings", |p, v| {
        add(&mut p.command.options.c.system_dirs, v)
    }),
    value(&["-idirafter"], "DIR", "the same, after the libc's headers", |p, v| {
        add(&mut p.command.options.late_header_dirs, v)
    }),
    value(&["-iprefix"], "PREFIX", "", |p, v| set(&mut p.header_prefix, v.into())),
    value(&["-iwithprefix"], "DIR", "", |p, v| {
        add(&mut p.command.options.late_header_dirs, p.header_prefix.clone() + v)
    }),
    value(&["-iwithprefixbefore"], "DIR", "", |p, v| {
        add(&mut p.command.options.c.include_dirs, p.header_prefix.clone() + v)
    }),
    flag(&["-nostdinc"], "do not search the libc's headers", |p, _| {
        set(&mut p.command.options.no_bundled_headers, true)
    }),
    value(&["-include", "--include"], "FILE", "read FILE first", |p, v| {
        add(&mut p.command.options.c.forced_includes, v)
    }),
    value(&["-imacros", "--imacros"], "FILE", "the same, only for its macros", |p, v| {
        add(&mut p.command.options.c.macro_files, v)
    }),
    flag(&["-undef"], "predefine only the macros of ISO C", |p, _| {
        set(&mut p.command.options.c.only_standard_macros, true)
    }),
    value(&["-D"], "NAME[=VALUE]", "define a macro", |p, v| {
        add(&mut p.command.options.c.defines, Define::Set(v.into()))
    }),
    value(&["-U"], "NAME", "undefine a macro", |p, v| {
        add(&mut p.command.options.c.defines, Define::Unset(v.into()))
    }),
    joined(&["-std=", "--std="], "NAME", "c89 to c23, or gnu89 to gnu23; default: gnu17", standard),
    flag(&["-ansi", "--ansi"], "", |p, _| standard(p, "c89")),
    flag(&["-pthread"], "", |p, _| add(&mut p.command.options.c.defines, Define::Set("_REENTRANT".into()))),
    flag(&["-P"], "with -E: no line markers", |p, _| set(&mut p.no_line_markers, true)),
    flag(&["-dM"], "with -E: list the macros instead", |p, _| set(&mut p.macros_only, true)),
    flag(&["-dD"], "with -E: keep #define and #undef", |p, _| {
        set(&mut p.command.options.c.shown_macros, ShownMacros::Definitions)
    }),
    flag(&["-dN"], "", |p, _| set(&mut p.command.options.c.shown_macros, ShownMacros::Names)),
    flag(&["-dI"], "with -E: keep #include", |p, _| set(&mut p.command.options.c.shows_includes, true)),
    flag(&["-C"], "with -E: keep comments", |p, _| set(&mut p.command.options.c.shows_comments, true)),
    joined(&["-Wp,"], "OPTIONS", "", flags::preprocessor),
    value(&["-Xpreprocessor"], "OPTION", "", flags::preprocessor_word),
];

const WARNINGS: &[Entry] = &[
    flag(&["-w"], "show no warnings", |p, _| set(&mut p.command.options.c.diagnostics.no_warnings, true)),
    joined(&["-W"], "NAME", "-Wall, -Werror, -Werror=NAME, -WNAME or -Wno-NAME", flags::warning),
    flag(&["-pedantic", "--pedantic"], "warn of what ISO C does not have", |p, _| flags::pedantic(p, false)),
    flag(&["-pedantic-errors", "--pedantic-errors"], "refuse it", |p, _| flags::pedantic(p, true)),
    value(&["--color"], "WHEN", "auto, always or never", flags::color),
];

const MAKEFILE: &[Entry] = &[
    flag(&["-MD"], "also write a rule that lists the files read", |p, _| makefile(p, true, false)),
    flag(&["-MMD"], "the same, without -isystem headers", |p, _| makefile(p, false, false)),
    flag(&["-M"], "print only the rule", |p, _| makefile(p, true, true)),
    flag(&["-MM"], "the same, without -isystem headers", |p, _| makefile(p, false, true)),
    value(&["-MF"], "FILE", "where the rule goes; default: the output with .d", |p, v| {
        set(&mut p.command.makefile.path, Some(v.into()))
    }),
    value(&["-MT"], "TARGET", "the rule's target", |p, v| add(&mut p.command.makefile.targets, v)),
    value(&["-MQ"], "TARGET", "the same, escaped for make", |p, v| {
        add(&mut p.command.makefile.targets, makefile::escape(v)?)
    }),
    flag(&["-MG"], "with -M or -MM: list a missing header, as one still to be made", |p, _| {
        set(&mut p.command.options.c.lists_missing_headers, true)
    }),
    flag(&["-MP"], "add an empty rule for each header", |p, _| {
        set(&mut p.command.makefile.phony_targets, true)
    }),
];

const LINKING: &[Entry] = &[
    value(&["-L"], "DIR", "search DIR for libraries", |p, v| add(&mut p.command.options.library_dirs, v)),
    value(&["-l"], "NAME", "link libNAME.a, or with the system's libc libNAME.so", |p, v| {
        p.input(v, Some(Language::Library));
        Ok(())
    }),
    value(&["-B"], "DIR", "", |p, v| {
        add(&mut p.command.options.library_dirs, v)
            .and(add(&mut p.command.options.c.system_dirs, format!("{}/include", v.trim_end_matches('/'))))
    }),
    flag(&["-nostdlib"], "link without any libc", |p, _| set(&mut p.command.options.no_runtime, true)),
    value(&["--libc"], "NAME", "bundled (the default, static) or system (dynamic)", linker::libc),
    value(&["--sysroot", "-isysroot"], "DIR", "where the system's headers and libraries are", |p, v| {
        set(&mut p.command.options.linking.sysroot, Some(v.into()))
    }),
    flag(&["-shared", "--shared"], "write a shared library, which uses the system's libc", |p, _| {
        set(&mut p.shared, true)
    }),
    flag(&["-static", "--static"], "use no shared library; with the bundled libc it is always so", |p, _| {
        set(&mut p.command.options.linking.wants_static, true)
    }),
    flag(&["-pie"], "", |p, _| linker::pie(p, true)),
    flag(&["-no-pie"], "with the system's libc: an executable at a fixed address", |p, _| {
        linker::pie(p, false)
    }),
    flag(&["-rdynamic", "-export-dynamic"], "let libraries use all of the executable's symbols", |p, _| {
        set(&mut p.command.options.linking.exports_all, true)
    }),
    flag(&["-nostartfiles"], "", |p, _| set(&mut p.command.options.linking.no_start_files, true)),
    flag(&["-nodefaultlibs", "-nolibc"], "", |p, _| {
        set(&mut p.command.options.linking.no_default_libraries, true)
    }),
    flag(&["-static-libgcc", "-shared-libgcc", "-static-libstdc++"], "", |_, _| Ok(())),
    joined(&["-Wl,"], "OPTIONS", "as in GNU ld: -rpath, -soname, --version-script and more", linker::words),
    value(&["-Xlinker"], "OPTION", "", linker::word),
    flag(&["-static-pie"], "", |p, _| {
        p.command.options.linking.wants_static = true;
        linker::pie(p, true)
    }),
    flag(&["-r"], "join the inputs into one object", |p, _| set(&mut p.relocatable, true)),
    value(&["-u"], "SYMBOL", "link and keep what defines SYMBOL", |p, v| linker::with_value(p, "u", v)),
    value(&["-e", "--entry"], "SYMBOL", "start the program there", |p, v| linker::with_value(p, "e", v)),
    value(&["-z"], "KEYWORD", "", |p, v| linker::with_value(p, "z", v)),
    value(&["-T"], "FILE", "", |p, v| linker::with_value(p, "T", v)),
];

const INSPECTION: &[Entry] = &[
    flag(&["--time"], "print the time of each phase", |p, _| {
        set(&mut p.command.options.inspection.time, true)
    }),
    flag(&["--verify"], "check the IR after each pass, and the register allocation", |p, _| {
        set(&mut p.command.options.inspection.verify, true)
    }),
    value(&["--dump-after"], "PASS", "print the IR after a pass", |p, v| {
        add(&mut p.command.options.inspection.dump_after, pass(v)?)
    }),
    flag(&["--dump-diff"], "print what each pass changes, or with =PASS what that one does", |p, _| {
        set(&mut p.command.options.inspection.dump_diff, opt::pass_names().map(String::from).collect())
    }),
    joined(&["--dump-diff="], "PASS", "", |p, v| add(&mut p.command.options.inspection.dump_diff, pass(v)?)),
    value(&["--opt-limit"], "N", "optimize only functions among the first N symbols", |p, v| {
        set(&mut p.command.options.inspection.opt_limit, Some(v.parse().map_err(|_| "expected a number")?))
    }),
    value(
        &["--registers"],
        "N",
        "allocate only N registers of each class, to test under pressure",
        |p, v| {
            set(
                &mut p.command.options.inspection.register_limit,
                Some(v.parse().map_err(|_| "expected a number")?),
            )
        },
    ),
    value(&["--part-size"], "N", "give LLVM parts of at most N instructions, to test the split", |p, v| {
        set(&mut p.command.options.inspection.part_size, Some(v.parse().map_err(|_| "expected a number")?))
    }),
];

const QUERIES: &[Entry] = &[
    flag(&["-h", "--help"], "print this help", |p, _| set(&mut p.command.query, Some(Query::Help))),
    flag(&["-V", "--version"], "print the version", |p, _| set(&mut p.command.query, Some(Query::Version))),
    flag(&["--man"], "print the manual page", |p, _| set(&mut p.command.query, Some(Query::Manual))),
    value(&["--completions"], "SHELL", "print completions for bash, fish or zsh", completions)
        .of(&["bash", "fish", "zsh"]),
    flag(&["-v", "--verbose"], "list the folders that are searched", |p, _| {
        set(&mut p.command.options.inspection.verbose, true)
    }),
    value(&["--link-tools"], "DIR", "make the links cc, as, ld, ar, ranlib, nm and strip in DIR", |p, v| {
        p.command.query_name = v.into();
        set(&mut p.command.query, Some(Query::LinkTools))
    }),
    flag(&["-dumpversion", "-dumpfullversion"], "", |p, _| {
        set(&mut p.command.query, Some(Query::VersionNumber))
    }),
    flag(&["-dumpmachine"], "print the target", |p, _| set(&mut p.command.query, Some(Query::Machine))),
    flag(&["-print-search-dirs"], "", |p, v| print(p, Fact::SearchDirs, v)),
    flag(&["-print-sysroot"], "", |p, v| print(p, Fact::Sysroot, v)),
    flag(&["-print-multiarch"], "", |p, v| print(p, Fact::Multiarch, v)),
    flag(&["-print-multi-directory", "-print-multi-os-directory"], "", |p, v| print(p, Fact::VariantDir, v)),
    flag(&["-print-multi-lib"], "", |p, v| print(p, Fact::Variants, v)),
    flag(&["-print-libgcc-file-name"], "", |p, _| print(p, Fact::CompilerLibrary, "")),
    joined(&["-print-file-name="], "FILE", "", |p, v| print(p, Fact::File, v)),
    joined(&["-print-prog-name="], "NAME", "", |p, v| print(p, Fact::Program, v)),
];

fn pass(name: &str) -> Result<&str, String> {
    let known = opt::pass_names().find(|&known| known == name);
    known.ok_or_else(|| format!("the passes are {}", opt::pass_names().collect::<Vec<_>>().join(", ")))
}

fn print(parser: &mut Parser, fact: Fact, name: &str) -> Applied {
    parser.command.query_name = name.into();
    set(&mut parser.command.query, Some(Query::Print(fact)))
}

fn emit(parser: &mut Parser, kind: &str) -> Applied {
    let emit = match kind {
        "elf" | "macho" => {
            parser.system = Some(if kind == "elf" { ir::System::Linux } else { ir::System::Macos });
            Emit::Executable
        }
        "obj" => Emit::Object,
        "header" => Emit::Header,
        "asm" => Emit::Assembly,
        "c" => Emit::C,
        "llvm" => Emit::Llvm { whole_program: false, optimized: false },
        "ir" => Emit::Ir,
        "wasmstack" => Emit::WasmStack,
        "wasmssa" => Emit::WasmSsa,
        "wasm" => {
            parser.system = Some(ir::System::Wasi);
            Emit::Executable
        }
        "wat" => Emit::Wat,
        _ => {
            return Err(
                "expected elf, macho, obj, header, asm, llvm, c, wasm, wat, ir, wasmstack or wasmssa".into(),
            );
        }
    };
    set(&mut parser.emit, Some(emit))
}

fn wasm_exceptions(parser: &mut Parser, form: &str) -> Applied {
    let exceptions = match form {
        "standard" => Exceptions::Standard,
        "legacy" => Exceptions::Legacy,
        _ => return Err("expected standard or legacy".into()),
    };
    set(&mut parser.command.options.wasm.exceptions, exceptions)
}

fn wasm_stack(parser: &mut Parser, bytes: &str) -> Applied {
    let size = bytes.parse().map_err(|_| "expected a number of bytes below 4 GiB")?;
    set(&mut parser.command.options.wasm.stack_size, Some(size))
}

fn completions(parser: &mut Parser, shell: &str) -> Applied {
    let shell = match shell {
        "bash" => Shell::Bash,
        "fish" => Shell::Fish,
        "zsh" => Shell::Zsh,
        _ => return Err("expected bash, fish or zsh".into()),
    };
    set(&mut parser.command.query, Some(Query::Completions(shell)))
}

fn language(parser: &mut Parser, name: &str) -> Applied {
    parser.language = match name {
        "c" => Some(Language::C),
        "cpp-output" => Some(Language::PreprocessedC),
        "wasm" | "wat" => Some(Language::Wasm),
        "assembler" => Some(Language::Assembly),
        "assembler-with-cpp" => Some(Language::AssemblyWithMacros),
        "none" => None,
        _ => return Err("expected c, cpp-output, assembler, assembler-with-cpp, wasm or none".into()),
    };
    Ok(())
}

fn level(parser: &mut Parser, name: &str) -> Applied {
    let level = match name {
        "0" => Level::O0,
        "" | "1" | "g" => Level::O1,
        "2" => Level::O2,
        "3" | "4" | "5" | "6" | "7" | "8" | "9" | "fast" => Level::O3,
        "s" | "z" => Level::Os,
        _ => return Err("expected -O0, -O1, -O2, -O3 or -Os".into()),
    };
    set(&mut parser.level, Some(level))
}

fn standard(parser: &mut Parser, name: &str) -> Applied {
    set(&mut parser.command.options.c.standard, Standard::parse(name).ok_or("not a C standard")?)
}

fn makefile(parser: &mut Parser, system_headers: bool, only: bool) -> Applied {
    let makefile = &mut parser.command.makefile;
    (makefile.wanted, makefile.system_headers, makefile.only) = (true, system_headers, only);
    Ok(())
}

pub fn entries() -> impl Iterator<Item = &'static Entry> {
    GROUPS.iter().flat_map(|(_, entries)| entries.iter())
}
