//! The tools beside the compiler. Each is chosen by the program's name, or else by the first argument.
//!
//! `cc`, `as` and `ld` are other command lines for the one routine. The rest work on finished files, and are here.

mod ar;
mod nm;
mod strip;
mod switches;

use ir::Target;
use switches::{Line, Switch};

use super::arguments::{expand_response_files, names_module};
use super::{identity, output};
use crate::driver::messages::report;
use crate::host::{self, Host};
use crate::options::{Options, Role, file_name};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    Compiler(Role),
    Utility(Utility),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Utility {
    Ar,
    Ranlib,
    Nm,
    Strip,
}

const TOOLS: [(&str, Tool); 7] = [
    ("cc", Tool::Compiler(Role::Cc)),
    ("as", Tool::Compiler(Role::As)),
    ("ld", Tool::Compiler(Role::Ld)),
    ("ar", Tool::Utility(Utility::Ar)),
    ("ranlib", Tool::Utility(Utility::Ranlib)),
    ("nm", Tool::Utility(Utility::Nm)),
    ("strip", Tool::Utility(Utility::Strip)),
];

fn named(name: &str) -> Option<Tool> {
    TOOLS.iter().find(|(known, _)| *known == name).map(|&(_, tool)| tool)
}

/// Which tool is meant. A name such as `aarch64-linux-gnu-cc` also gives the target, as the first argument.
pub fn choose(arguments: &mut Vec<String>, host: &dyn Host) -> Tool {
    let path = host.program_name().unwrap_or_default();
    let (prefix, name) = file_name(&path).rsplit_once('-').unwrap_or(("", file_name(&path)));
    if let Some(tool) = named(if name == "gcc" { "cc" } else { name }) {
        if matches!(tool, Tool::Compiler(_)) && Target::parse(prefix).is_some() {
            arguments.insert(0, format!("--target={prefix}"));
        }
        return tool;
    }
    let tool = arguments.first().and_then(|first| named(first).filter(|_| !names_module(first, host)));
    tool.inspect(|_| _ = arguments.remove(0)).unwrap_or(Tool::Compiler(Role::Bootlift))
}

/// Makes the links that start each tool by its name. It replaces nothing.
pub fn link_all(folder: &str, host: &dyn Host) -> Result<(), String> {
    let paths =
        TOOLS.iter().flat_map(|(name, _)| [format!("{folder}/{name}"), format!("{folder}/bootlift-{name}")]);
    let link = |path: String| {
        let made = host.link_to_self(&path);
        made.err().map(|error| format!("cannot make the link '{path}': {}", host::describe(&error)))
    };
    let problems: Vec<_> = paths.filter_map(link).collect();
    if problems.is_empty() { Ok(()) } else { Err(problems.join("\n")) }
}

impl Utility {
    fn syntax(self) -> (&'static str, &'static str, &'static [Switch]) {
        match self {
            Utility::Ar => ("ar", ar::USAGE, ar::SWITCHES),
            Utility::Ranlib => ("ranlib", ar::RANLIB_USAGE, ar::RANLIB_SWITCHES),
            Utility::Nm => ("nm", nm::USAGE, nm::SWITCHES),
            Utility::Strip => ("strip", strip::USAGE, strip::SWITCHES),
        }
    }

    /// Whether it succeeded. An error is a message about bad usage.
    pub fn run(self, arguments: Vec<String>, host: &dyn Host) -> Result<bool, String> {
        let ((name, usage, table), arguments) = (self.syntax(), expand_response_files(arguments, host)?);
        let mut line =
            Line::parse(if self == Utility::Ar { ar::with_dash(arguments) } else { arguments }, table)?;
        let report = |result| report(host, &Options::default(), result);
        if line.has("help") || line.has("version") {
            let text =
                if line.has("help") { switches::help(usage, table) } else { identity::of_binutil(name) };
            return Ok(report(output::print(host, text.as_bytes())));
        }
        if self == Utility::Nm && line.operands.is_empty() {
            line.operands.push("a.out".into());
        }
        let on_each = |work: &dyn Fn(&str) -> Result<(), String>| {
            line.operands.iter().filter(|path| !report(work(path))).count() == 0
        };
        Ok(match self {
            Utility::Ar => report(ar::Archiver::new(&line, host)?.run()),
            Utility::Ranlib if line.operands.is_empty() => return Err("no archive is named".into()),
            Utility::Ranlib => on_each(&|path| ar::ranlib(path, host)),
            Utility::Nm => nm::Lister::new(&line).map(|lister| on_each(&|path| lister.list(path, host)))?,
            Utility::Strip => {
                strip::check(&line).map(|()| on_each(&|path| strip::strip(&line, path, host)))?
            }
        })
    }
}
