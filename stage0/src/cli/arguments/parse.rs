//! Reads a command line against the option table, then settles what depends on several options.

use ir::{System, Target};

use super::parser::Parser;
use super::response::{ResponseFiles, split_words};
use super::table::{Argument, Entry, entries};
use super::{assembler, linker};
use crate::driver::load::system;
use crate::driver::plan;
use crate::host::Host;
use crate::options::{Backend, Command, Emit, Language, Level, Libc, Options, Query, Role, Run, extension};

impl Command {
    /// Parses the arguments after the program's name. An error is a message about bad usage.
    pub fn parse(arguments: Vec<String>, host: &dyn Host) -> Result<Command, String> {
        Command::parse_as(Role::Bootlift, arguments, host)
    }

    pub(crate) fn parse_as(role: Role, arguments: Vec<String>, host: &dyn Host) -> Result<Command, String> {
        let (mut parser, mut files) = (Parser::new(role, arguments, host), ResponseFiles::default());
        while let Some(argument) = parser.next()? {
            match argument.strip_prefix('@').filter(|_| parser.command.run.is_none()) {
                Some(path) => parser.rest.extend(files.read(path, host)?),
                None => parser.argument(&argument)?,
            }
            while let Some(path) = parser.linker.response_files.pop() {
                parser
                    .rest
                    .extend(files.read(&path, host)?.into_iter().flat_map(|word| [word, "-Xlinker".into()]));
            }
        }
        parser.finish(host)
    }
}

/// A module that happens to be called as one of bootlift's commands is still an input.
pub fn names_module(word: &str, host: &dyn Host) -> bool {
    host.info(word).is_some_and(|info| info.regular)
        && host.read(word).is_ok_and(|bytes| wasm_lift::is_binary(&bytes))
}

/// If `argument` is this spelling of the option, the value that is attached to it, if any.
fn attached<'a>(entry: &Entry, name: &str, argument: &'a str) -> Option<Option<&'a str>> {
    let rest = argument.strip_prefix(name)?;
    match entry.argument {
        Argument::Joined(_) => Some(Some(rest)),
        _ if rest.is_empty() => Some(None),
        Argument::None => None,
        Argument::Value(_) if name.starts_with("--") => rest.strip_prefix('=').map(Some),
        Argument::Value(_) => Some(Some(rest)),
    }
}

impl Parser {
    fn new(role: Role, arguments: Vec<String>, host: &dyn Host) -> Parser {
        let mut parser = Parser { rest: arguments.into_iter().rev().collect(), ..Parser::default() };
        (parser.command.role, parser.compile_only) = (role, role == Role::As);
        if role == Role::Cc {
            let diagnostics = &mut parser.command.options.c.diagnostics;
            (diagnostics.in_gnu_form, diagnostics.error_limit) = (true, Some(0));
        } else if role == Role::Ld {
            (parser.command.options.no_runtime, parser.command.options.linking.follows_inputs) = (true, true);
        }
        let is_run = |first: &mut String| {
            role == Role::Bootlift
                && (first == "run" && !names_module(first, host) || first.starts_with("run -"))
        };
        if let Some(first) = parser.rest.pop_if(is_run) {
            // Linux passes all that follows the interpreter in a `#!` line as one word.
            parser.rest.extend(split_words(&first).into_iter().skip(1).rev());
            parser.command.run = Some(Run::default());
        }
        parser
    }

    fn next(&mut self) -> Result<Option<String>, String> {
        match self.rest.pop() {
            // The host lets such words through for the sake of the program's own arguments.
            Some(word) if self.command.run.is_some() && word.contains(char::REPLACEMENT_CHARACTER) => {
                Err(format!("the argument '{word}' is not UTF-8"))
            }
            word => Ok(word),
        }
    }

    fn argument(&mut self, argument: &str) -> Result<(), String> {
        let named = |problem| format!("'{argument}': {problem}");
        match self.command.role {
            Role::Ld => return linker::word(self, argument).map_err(named),
            Role::As => return assembler::word(self, argument).map_err(named),
            _ if argument == "--" => {
                while let Some(path) = self.next()? {
                    self.input(&path, self.language);
                }
            }
            _ if argument.starts_with("--print-") => self.option(&argument[1..])?,
            _ if argument.starts_with('-') && argument != "-" => self.option(argument)?,
            _ => self.input(argument, self.language),
        }
        Ok(())
    }

    fn option(&mut self, argument: &str) -> Result<(), String> {
        let spellings = entries().flat_map(|entry| entry.names.iter().map(move |name| (entry, name)));
        let second = |word: &str| word.as_bytes().get(1).copied();
        let (entry, _, value) = spellings
            .filter(|(_, name)| name.len() < 2 || second(name) == second(argument))
            .filter_map(|(entry, name)| Some((entry, name, attached(entry, name, argument)?)))
            .max_by_key(|(_, name, _)| name.len())
            .ok_or_else(|| format!("unknown option '{argument}'"))?;
        match (entry.argument, value) {
            (Argument::Value(what), None) => {
                let value = self.next()?.ok_or_else(|| format!("'{argument}' must be followed by {what}"))?;
                (entry.apply)(self, &value).map_err(|problem| format!("'{argument} {value}': {problem}"))
            }
            _ => (entry.apply)(self, value.unwrap_or_default())
                .map_err(|problem| format!("'{argument}': {problem}")),
        }
    }

    fn finish(mut self, host: &dyn Host) -> Result<Command, String> {
        assembler::finish(&mut self)?;
        let role = self.command.role;
        let no_inputs = self.command.options.inputs.is_empty()
            || self.command.run.as_ref().is_some_and(|run| run.program.is_empty());
        if self.command.options.inspection.verbose && no_inputs {
            self.command.query.get_or_insert(Query::Version);
        }
        if self.linker.wants_version && no_inputs {
            self.command.query.get_or_insert(Query::LinkerVersion);
        }
        self.command.options.linking.libc = self.linker.libc.unwrap_or_default();
        match self.command.query {
            Some(Query::Machine | Query::Print(_)) => {}
            Some(_) => return Ok(self.command),
            None if no_inputs => return Err("no input files".into()),
            None => {}
        }
        let emit = self.settle_emit()?;
        let is_named_wasm = extension(self.command.output.as_deref().unwrap_or_default()) == "wasm";
        let is_wasm = emit == Emit::Wat || emit == Emit::Executable && is_named_wasm;
        let options = &mut self.command.options;
        options.backend = match (self.backend, self.needs_llvm) {
            (Some(Backend::Native), Some(option)) => return Err(format!("'{option}' needs --backend=llvm")),
            (None, Some(_)) => Backend::Llvm,
            (backend, _) => backend.unwrap_or_default(),
        };
        if self.no_cache && self.command.run.is_none() && options.backend != Backend::Llvm {
            return Err("'--no-cache': only 'bootlift run' has this option, and --backend=llvm".into());
        }
        options.llvm.caches = options.backend == Backend::Llvm && !self.no_cache;
        let whole_program = options.backend == Backend::Llvm && !self.compile_only && !self.assembly_only;
        options.emit = if let Emit::Llvm { optimized, .. } = emit {
            Emit::Llvm { whole_program, optimized }
        } else {
            emit
        };
        options.level =
            self.level.unwrap_or(if options.debug || role != Role::Bootlift { Level::O0 } else { Level::O2 });
        options.target = target(self.target.take(), self.system.or(is_wasm.then_some(System::Wasi)), host)?;
        let is_file = |path: &&String| host.info(path).is_some_and(|info| info.regular);
        if let Some(path) = self.linker.folders_or_files.iter().find(is_file) {
            return Err(format!("the linker's '-R {path}' names a file, and only a folder is supported"));
        }
        if let Some(name) = self.linker.waiting {
            return Err(format!("the linker's '-{name}' must be followed by a value"));
        }
        options.linking.libc = self.linker.libc.unwrap_or_else(|| usual_libc(role, options, host));
        linker::finish(&mut self);
        super::machine::settle(&mut self, host)?;
        let options = &mut self.command.options;
        if options.c.lists_missing_headers && !self.command.makefile.only {
            return Err("'-MG' needs -M or -MM".into());
        }
        plan::check(options)?;
        options.c.diagnostics.color = self.color.unwrap_or_else(|| wants_color(host));
        options.progress = is_capable_terminal(host);
        if let Some(seconds) = host.variable("SOURCE_DATE_EPOCH").filter(|seconds| !seconds.is_empty()) {
            options.c.timestamp =
                seconds.parse().map_err(|_| "SOURCE_DATE_EPOCH is not a number of seconds")?;
        }
        Ok(self.command)
    }

    fn settle_emit(&self) -> Result<Emit, String> {
        let preprocessed = Emit::Preprocessed { line_markers: !self.no_line_markers };
        let by_flag = [
            (self.command.makefile.only, preprocessed),
            (self.preprocess_only && self.macros_only, Emit::Macros),
            (self.preprocess_only, preprocessed),
            (self.syntax_only, Emit::Nothing),
            (self.assembly_only, Emit::Assembly),
            (self.compile_only, Emit::Object),
            (self.relocatable, Emit::Relocatable),
            (self.shared, Emit::SharedLibrary),
            // Only under its own name does bootlift go by the output's extension.
            (self.command.role != Role::Bootlift, Emit::Executable),
        ];
        if let Some(emit) = self.emit.or(by_flag.iter().find(|(given, _)| *given).map(|&(_, emit)| emit)) {
            return Ok(emit);
        }
        let output = self.command.output.as_deref().unwrap_or_default();
        match extension(output) {
            "o" => Ok(Emit::Object),
            "h" => Ok(Emit::Header),
            "a" => Ok(Emit::Archive),
            "so" => Ok(Emit::SharedLibrary),
            "s" | "asm" => Ok(Emit::Assembly),
            "c" => Ok(Emit::C),
            "ir" => Ok(Emit::Ir),
            "ll" => Ok(Emit::Llvm { whole_program: false, optimized: false }),
            "i" => Ok(preprocessed),
            "wat" => Ok(Emit::Wat),
            "dylib" => Err(format!("'-o {output}': writing a .dylib file is not supported")),
            _ => Ok(Emit::Executable),
        }
    }
}

/// The machine's `cc` uses the machine's libc, if that can be compiled for. A module needs the bundled one.
fn usual_libc(role: Role, options: &Options, host: &dyn Host) -> Libc {
    let has_module = options.inputs.iter().any(|input| input.named_language() == Some(Language::Wasm));
    let is_system = match role {
        _ if options.emit == Emit::SharedLibrary => true,
        Role::Bootlift | Role::As => false,
        Role::Cc if !ir::IS_WHOLE => false,
        Role::Ld => true,
        Role::Cc => !has_module && options.emit != Emit::C && system::is_installed(options, host),
    };
    if is_system { Libc::System } else { Libc::Bundled }
}

/// Without `--target`, the target is this machine, but for the system if `--emit` names a format.
fn target(given: Option<String>, system: Option<System>, host: &dyn Host) -> Result<Target, String> {
    let (is_given, wasm) = (given.is_some(), Target::Wasm32Wasi);
    if system == Some(System::Wasi) {
        let agrees = given.is_none_or(|name| Target::parse(&name) == Some(wasm));
        return if agrees { Ok(wasm) } else { Err(format!("a wasm output needs the target {wasm}")) };
    }
    let default = || ir::SEED.map(|only| only.to_string()).or_else(|| host.target());
    let name = given.or_else(default).ok_or("this engine has no default target; give --target")?;
    let target = Target::parse(&name).ok_or_else(|| {
        let supported = Target::ALL.map(|target| target.to_string()).join(", ");
        format!("the target '{name}' is not supported; --target may be {supported}")
    })?;
    let (arch, own_system) = target.parts();
    let chosen = Target::of(arch, system.unwrap_or(own_system));
    chosen.filter(|&chosen| !is_given || chosen == target).ok_or_else(|| {
        let format = if system == Some(System::Macos) { "macho" } else { "elf" };
        format!("'--emit={format}' does not suit the target {target}")
    })
}

fn wants_color(host: &dyn Host) -> bool {
    is_capable_terminal(host) && host.variable("NO_COLOR").is_none_or(|value| value.is_empty())
}

fn is_capable_terminal(host: &dyn Host) -> bool {
    host.stderr_is_terminal() && host.variable("TERM").is_none_or(|terminal| terminal != "dumb")
}
