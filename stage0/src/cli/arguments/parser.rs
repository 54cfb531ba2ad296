//! What is known halfway through a command line, and the small steps by which an option changes it.

use ir::System;

use crate::options::{Backend, Command, Emit, Input, Language, Level, Libc, LinkMode};

pub type Applied = Result<(), String>;

/// The command so far, and the options whose meaning waits for the whole line.
#[derive(Default)]
pub struct Parser {
    pub command: Command,
    /// The arguments still to read, the next one last.
    pub rest: Vec<String>,
    /// `-x`
    pub language: Option<Language>,
    pub emit: Option<Emit>,
    pub compile_only: bool,
    pub assembly_only: bool,
    pub preprocess_only: bool,
    pub syntax_only: bool,
    pub no_line_markers: bool,
    pub macros_only: bool,
    pub level: Option<Level>,
    pub backend: Option<Backend>,
    /// An option that makes sense only with LLVM.
    pub needs_llvm: Option<&'static str>,
    pub no_cache: bool,
    pub shared: bool,
    pub relocatable: bool,
    pub linker: LinkerState,
    /// A flag of the assembler whose value is the next word.
    pub waiting_in_assembler: Option<&'static str>,
    /// `-iprefix`
    pub header_prefix: String,
    pub target: Option<String>,
    /// The system whose format `--emit` names.
    pub system: Option<System>,
    /// `-march` and `-mcpu`
    pub processor: Option<String>,
    pub tuned_processor: Option<String>,
    /// Such as `avx2` and `no-fma`, in order.
    pub extension_flags: Vec<String>,
    pub color: Option<bool>,
}

/// What the linker's flags so far mean for those to come.
#[derive(Default)]
pub struct LinkerState {
    pub mode: LinkMode,
    pub saved_modes: Vec<LinkMode>,
    /// A flag whose value is the next word.
    pub waiting: Option<&'static str>,
    pub libc: Option<Libc>,
    /// The values of `-R`, which to GNU ld means something else for a file.
    pub folders_or_files: Vec<String>,
    /// Those that have been named and not yet read.
    pub response_files: Vec<String>,
    /// `-v`
    pub wants_version: bool,
    /// The flags whose defaults depend on the tool and the libc.
    pub keeps_unused: Option<bool>,
    pub binds_lazily: Option<bool>,
    pub build_id: Option<Option<elf::BuildId>>,
}

impl Parser {
    pub fn input(&mut self, path: &str, language: Option<Language>) {
        if let Some(run) = self.command.run.as_mut().filter(|_| language != Some(Language::Library)) {
            (run.program, run.argument_count) = (path.into(), std::mem::take(&mut self.rest).len());
        }
        self.command.options.inputs.push(Input { language, mode: self.linker.mode, ..Input::file(path) });
    }
}

pub fn set<T>(field: &mut T, value: T) -> Applied {
    *field = value;
    Ok(())
}

pub fn add<T>(list: &mut Vec<T>, item: impl Into<T>) -> Applied {
    list.push(item.into());
    Ok(())
}

pub fn number(text: &str) -> Result<u64, String> {
    elf::parse_number(text).ok_or_else(|| "expected a number".into())
}

/// Whether `name` is among the words of `list`, in which a star matches any ending.
pub fn listed(list: &str, name: &str) -> bool {
    list.split(' ')
        .any(|entry| entry.strip_suffix('*').map_or(entry == name, |start| name.starts_with(start)))
}
