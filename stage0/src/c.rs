//! Runs the C front end, with the bundled headers as a folder that exists only in memory.

use std::io;

use c_front::preprocess::{self, Define, Files, Preprocessor};
use c_front::source::Text;
use ir::Protector;

use crate::compile::{Error, Session};
use crate::inputs::Loaded;
use crate::options::{Emit, Language, Level, Libc};

pub const BUNDLED_DIR: &str = "<bundled>";
/// Beside the system's libc: the headers that adapt some of its own, and those that it expects of a compiler.
const ADAPTERS_DIR: &str = "<bundled>/bits/glibc";
const COMPILER_DIR: &str = "<bundled>/compiler";
const COMPILER_HEADERS: &str = "bits/integer_limits.h bits/size.h bootlift.h float.h iso646.h stdalign.h stdarg.h \
    stdatomic.h stdbool.h stddef.h stdnoreturn.h tgmath.h";
/// About how many bytes of source make one IR instruction.
const BYTES_PER_INSTRUCTION: usize = 8;
/// About how much memory the tree and the IR take for each byte of source.
const MEMORY_PER_BYTE: usize = 7;

impl Files for Session<'_> {
    fn read(&self, path: &str) -> io::Result<Text> {
        let is_compilers =
            |name: &&str| COMPILER_HEADERS.split(' ').any(|known| known == name.trim_start_matches('/'));
        match path.strip_prefix(COMPILER_DIR).filter(is_compilers).or(path.strip_prefix(BUNDLED_DIR)) {
            Some(name) => {
                Ok(runtime::header(name.trim_start_matches('/')).ok_or(io::ErrorKind::NotFound)?.into())
            }
            None => Ok(self.host.read(path)?.into()),
        }
    }

    fn are_one_file(&self, first: &str, second: &str) -> bool {
        self.host.info(first).is_some_and(|info| self.host.info(second) == Some(info))
    }

    fn advice_on_missing_header(&self) -> Option<&'static str> {
        let is_linux = self.options.target.system() == ir::System::Linux;
        (is_linux && self.options.linking.libc == Libc::Bundled && !self.options.no_bundled_headers)
            .then_some("the system's headers are searched only with --libc=system")
    }
}

impl Session<'_> {
    /// Compiles each file to IR, in parallel.
    pub fn compile_c(&self, files: Vec<Loaded>) -> Result<Vec<ir::Module>, Error> {
        let mut dialect = self.options.dialect.clone();
        dialect.no_builtins |= self.options.freestanding;
        dialect.restricts = !matches!(self.options.level, Level::O0 | Level::O1);
        dialect.strict_aliasing = dialect.restricts && !self.options.no_strict_aliasing;
        dialect.describes = self.describes_source();
        dialect.keeps_variables = dialect.describes && self.options.level == Level::O0;
        let names: Vec<_> = files.iter().map(|file| file.name.clone()).collect();
        let mut modules = self.each_c_file(files, |preprocessor| c_front::compile(preprocessor, &dialect))?;
        for (module, name) in modules.iter_mut().zip(names) {
            module.name = name;
            module.funcs.iter().for_each(|func| self.observer.verify("the C front end", &module.decls, func));
        }
        self.observer.verified()?;
        Ok(modules)
    }

    pub fn preprocess(&self, file: Loaded) -> Result<Vec<u8>, Error> {
        let texts = self.each_c_file(vec![file], |preprocessor| match self.options.emit {
            Emit::Preprocessed { line_markers } => Some(preprocessor.print(line_markers)),
            _ => Some(preprocessor.print_macros()),
        })?;
        Ok(texts.concat())
    }

    /// Runs `work` on a preprocessor for each file, and keeps the messages and the list of files read.
    fn each_c_file<T: Send>(
        &self,
        files: Vec<Loaded>,
        work: impl Fn(&mut Preprocessor) -> Option<T> + Sync,
    ) -> Result<Vec<T>, Error> {
        let run = |(): &mut (), file: Loaded| {
            self.observer.time("C front end", || {
                self.host.expect_allocations(file.bytes.len().saturating_mul(MEMORY_PER_BYTE));
                let options = self.c_options(file.language);
                let mut preprocessor =
                    Preprocessor::new(&options, self, &file.name, file.bytes.into(), c_front::FEATURES);
                let result = work(&mut preprocessor);
                (result, preprocessor.report(), preprocessor.dependencies().to_vec())
            })
        };
        let mut results = Vec::new();
        let cost = |file: &Loaded| file.bytes.len() / BYTES_PER_INSTRUCTION;
        for (result, report, read) in self.workers.map(files, cost, || (), run) {
            self.record(&report.text, read.into_iter().filter(|file| !file.path.starts_with(BUNDLED_DIR)));
            results.push(result.filter(|_| !report.failed));
        }
        results.into_iter().collect::<Option<_>>().ok_or(Error::Reported)
    }

    fn c_options(&self, language: Language) -> preprocess::Options {
        let options = self.options;
        let mut c = options.c.clone();
        c.target = options.target;
        c.preprocessed = language == Language::PreprocessedC;
        match options.linking.libc {
            _ if options.no_bundled_headers => {}
            Libc::Bundled => c.system_dirs.push(BUNDLED_DIR.into()),
            Libc::System => c.system_dirs.extend([ADAPTERS_DIR.into(), COMPILER_DIR.into()]),
        }
        c.system_dirs.extend_from_slice(&options.late_header_dirs);
        let implied = [
            (options.freestanding, "__STDC_HOSTED__=0"),
            (options.level == Level::O0, "__NO_INLINE__"),
            (options.level != Level::O0, "__OPTIMIZE__"),
            (options.level == Level::Os, "__OPTIMIZE_SIZE__"),
            (self.position_independent(), "__PIC__=2"),
            (self.position_independent(), "__pic__=2"),
            (options.dialect.protector == Protector::Buffers, "__SSP__"),
            (options.dialect.protector == Protector::Strong, "__SSP_STRONG__=3"),
            (options.dialect.protector == Protector::All, "__SSP_ALL__=2"),
            (options.dialect.marks_branches, "__CET__=3"),
            (options.dialect.rounding_math, "__ROUNDING_MATH__"),
        ];
        c.defines.splice(
            ..0,
            implied.iter().filter(|(holds, _)| *holds).map(|&(_, name)| Define::Set(name.into())),
        );
        if options.freestanding {
            c.defines.insert(0, Define::Unset("__STDC_HOSTED__".into()));
        }
        c
    }
}
