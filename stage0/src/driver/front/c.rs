//! Runs the C front end, with the bundled headers as a folder that exists only in memory.

use std::io;

use c_front::preprocess::{self, Define, Files, Preprocessor};
use c_front::source::Text;
use ir::{Extensions, Protector};

use crate::driver::context::{Context, Error};
use crate::driver::load::Loaded;
use crate::driver::plan::Plan;
use crate::options::{Emit, Language, Level, Libc, Options};

const BUNDLED_DIR: &str = "<bundled>";
/// Beside the system's libc: the headers that adapt some of its own, and those that it expects of a compiler.
const ADAPTERS_DIR: &str = "<bundled>/bits/glibc";
const COMPILER_DIR: &str = "<bundled>/compiler";
#[rustfmt::skip]
const COMPILER_HEADERS: [&str; 14] = [
    "bits/integer_limits.h", "bits/size.h", "bootlift.h", "float.h", "iso646.h", "stdalign.h", "stdarg.h",
    "stdatomic.h", "stdbool.h", "stddef.h", "stdnoreturn.h", "tgmath.h", "unwind.h", "mm_malloc.h",
];
/// About how many bytes of source make one IR instruction.
const BYTES_PER_INSTRUCTION: usize = 8;

/// The machine whose intrinsics a bundled header is for.
fn machine_of(header: &str) -> Option<ir::Arch> {
    match header.trim_start_matches('/') {
        "arm_acle.h" | "arm_neon.h" => Some(ir::Arch::Aarch64),
        "wasm_simd128.h" => Some(ir::Arch::Wasm32),
        name => (name.contains("intrin") || name == "cpuid.h").then_some(ir::Arch::X86_64),
    }
}

/// The host's files, and the bundled headers.
struct Headers<'a>(&'a Context<'a>);

impl Files for Headers<'_> {
    fn read(&self, path: &str) -> io::Result<Text> {
        let is_compilers = |name: &&str| {
            machine_of(name).is_some() || COMPILER_HEADERS.contains(&name.trim_start_matches('/'))
        };
        // Programs ask `__has_include` which machine they are on. C output is for any.
        let is_foreign = |arch| arch != self.0.options.target.arch() || self.0.options.emit == Emit::C;
        match path.strip_prefix(COMPILER_DIR).filter(is_compilers).or(path.strip_prefix(BUNDLED_DIR)) {
            Some(name) if machine_of(name).is_some_and(is_foreign) => Err(io::ErrorKind::NotFound.into()),
            Some(name) => {
                Ok(runtime::header(name.trim_start_matches('/')).ok_or(io::ErrorKind::NotFound)?.into())
            }
            None => Ok(self.0.host.read(path)?.into()),
        }
    }

    fn has_folder(&self, path: &str) -> bool {
        !path.starts_with(BUNDLED_DIR) && self.0.host.info(path).is_some()
    }

    fn are_one_file(&self, first: &str, second: &str) -> bool {
        self.0.host.info(first).is_some_and(|info| self.0.host.info(second) == Some(info))
    }

    fn advice_on_missing_header(&self) -> Option<&'static str> {
        let is_linux = self.0.options.target.system() == ir::System::Linux;
        (is_linux && self.0.options.linking.libc == Libc::Bundled && !self.0.options.no_bundled_headers)
            .then_some("the system's headers are searched only with --libc=system")
    }
}

/// Compiles each file to IR, in parallel.
pub fn compile(cx: &Context, plan: &Plan, files: Vec<Loaded>) -> Result<Vec<ir::Module>, Error> {
    let mut dialect = cx.options.dialect.clone();
    dialect.no_builtins |= cx.options.freestanding;
    dialect.restricts = !matches!(cx.options.level, Level::O0 | Level::O1);
    dialect.optimizes = cx.options.level != Level::O0;
    dialect.strict_aliasing = dialect.restricts && !cx.options.no_strict_aliasing;
    let is_portable = cx.options.target.arch() == ir::Arch::X86_64 && cx.options.cpu != ir::Cpu::V3;
    dialect.may_fork =
        is_portable && dialect.restricts && !cx.options.freestanding && !cx.options.forbids_avx;
    dialect.level_extensions = Extensions::of_level(cx.options.target, cx.options.cpu);
    dialect.wide_vectors = cx.options.emit != Emit::C;
    dialect.describes = plan.code.describes_source;
    dialect.keeps_variables = dialect.describes && cx.options.level == Level::O0;
    let names: Vec<_> = files.iter().map(|file| file.name.clone()).collect();
    let mut modules = each_file(cx, plan, files, |preprocessor| c_front::compile(preprocessor, &dialect))?;
    for (module, name) in modules.iter_mut().zip(names) {
        module.name = name;
        let is_text = matches!(cx.options.emit, Emit::C | Emit::Llvm { whole_program: true, .. });
        if let Some(assembly) =
            module.assembly.as_ref().filter(|_| is_text || cx.options.target.arch() == ir::Arch::Wasm32)
        {
            return Err(
                format!("{}: this output cannot hold 'asm' outside a function", assembly.location).into()
            );
        }
        module.funcs.iter().for_each(|func| cx.observer.verify("the C front end", &module.decls, func));
    }
    cx.observer.verified()?;
    Ok(modules)
}

/// The text that `print` gets from the preprocessor.
pub fn preprocess(
    cx: &Context,
    plan: &Plan,
    files: Vec<Loaded>,
    print: impl Fn(&mut Preprocessor) -> Vec<u8> + Sync,
) -> Result<Vec<u8>, Error> {
    Ok(each_file(cx, plan, files, |preprocessor| Some(print(preprocessor)))?.concat())
}

/// Compiles C that bootlift has written, to which the user's options for C do not apply.
pub fn compile_generated(cx: &Context, name: &str, text: String) -> Result<ir::Module, Error> {
    let (headers, system_dirs) = (Headers(cx), vec![BUNDLED_DIR.into()]);
    let options = preprocess::Options { target: cx.options.target, system_dirs, ..Default::default() };
    let mut preprocessor =
        Preprocessor::new(&options, &headers, name, text.into_bytes().into(), c_front::FEATURES);
    let module = c_front::compile(&mut preprocessor, &c_front::Options::default());
    let report = preprocessor.report();
    module.filter(|_| !report.failed).ok_or(Error::Message(report.text))
}

/// Runs `work` on a preprocessor for each file, and keeps the messages and the list of files read.
fn each_file<T: Send>(
    cx: &Context,
    plan: &Plan,
    files: Vec<Loaded>,
    work: impl Fn(&mut Preprocessor) -> Option<T> + Sync,
) -> Result<Vec<T>, Error> {
    let run = |(): &mut (), file: Loaded| {
        cx.observer.time("C front end", || {
            let (options, headers) = (preprocessor_options(cx.options, plan, file.language), Headers(cx));
            let mut preprocessor =
                Preprocessor::new(&options, &headers, &file.name, (&*file.bytes).into(), c_front::FEATURES);
            let result = work(&mut preprocessor);
            (result, preprocessor.report(), preprocessor.dependencies().to_vec())
        })
    };
    let mut results = Vec::new();
    let cost = |file: &Loaded| file.bytes.len() / BYTES_PER_INSTRUCTION;
    for (result, report, read) in cx.workers.map(files, cost, || (), run) {
        cx.record(&report.text, read.into_iter().filter(|file| !file.path.starts_with(BUNDLED_DIR)));
        results.push(result.filter(|_| !report.failed));
    }
    results.into_iter().collect::<Option<_>>().ok_or(Error::Reported)
}

fn preprocessor_options(options: &Options, plan: &Plan, language: Language) -> preprocess::Options {
    let mut c = options.c.clone();
    c.target = options.target;
    c.preprocessed = language == Language::PreprocessedC;
    c.assembly = language == Language::AssemblyWithMacros;
    match options.linking.libc {
        _ if options.no_bundled_headers => {}
        Libc::Bundled => c.system_dirs.push(BUNDLED_DIR.into()),
        Libc::System => c.system_dirs.extend([ADAPTERS_DIR.into(), COMPILER_DIR.into()]),
    }
    c.system_dirs.extend_from_slice(&options.late_header_dirs);
    let implied = [
        (c.assembly, "__ASSEMBLER__"),
        (options.freestanding, "__STDC_HOSTED__=0"),
        (options.level == Level::O0, "__NO_INLINE__"),
        (options.level != Level::O0, "__OPTIMIZE__"),
        (options.level == Level::Os, "__OPTIMIZE_SIZE__"),
        (plan.code.position_independent, "__PIC__=2"),
        (plan.code.position_independent, "__pic__=2"),
        (options.dialect.protector == Protector::Buffers, "__SSP__"),
        (options.dialect.protector == Protector::Strong, "__SSP_STRONG__=3"),
        (options.dialect.protector == Protector::All, "__SSP_ALL__=2"),
        (options.target.arch() != ir::Arch::Wasm32 && options.emit != Emit::C, "__GCC_ASM_FLAG_OUTPUTS__"),
        (options.dialect.marks_branches, "__CET__=3"),
        (options.dialect.rounding_math, "__ROUNDING_MATH__"),
    ];
    // C output is for any machine.
    let extensions = options.dialect.extensions | Extensions::of_level(options.target, options.cpu);
    let extensions = extensions.iter().filter(|_| options.emit != Emit::C);
    let implied = implied.into_iter().filter(|it| it.0).map(|it| it.1);
    let names = implied.chain(extensions.flat_map(|it| it.macros.split_whitespace()));
    let is_wanted = |name: &&str| !c.only_standard_macros || preprocess::is_standard_macro(name);
    c.defines.splice(..0, names.filter(is_wanted).map(|name| Define::Set(name.into())));
    if options.freestanding {
        c.defines.insert(0, Define::Unset("__STDC_HOSTED__".into()));
    }
    c
}
