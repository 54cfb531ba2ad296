//! The command line: parses it, has the driver compile, and writes what comes back.

mod arguments;
mod compiles;
mod default_names;
mod identity;
mod makefile;
mod output;
mod queries;
mod temporaries;
mod tools;

pub use arguments::help;
use tools::Tool;

use crate::driver::messages::{beyond_seed, error_lines, report, say};
use crate::host::Host;
use crate::options::{Command, Query, Role};
use crate::run;

const BAD_INPUT: u8 = 1;
const BAD_USAGE: u8 = 2;

/// Runs the command in the host's arguments, and gives the exit status.
pub fn main(host: &dyn Host) -> u8 {
    match obey(host) {
        Ok(true) => 0,
        Ok(false) => BAD_INPUT,
        Err(problem) => {
            say(host, &(error_lines(&problem, false) + "Try 'bootlift --help'.\n"));
            BAD_USAGE
        }
    }
}

/// Whether the command succeeded. An error is a message about bad usage.
fn obey(host: &dyn Host) -> Result<bool, String> {
    let mut arguments =
        host.arguments().map_err(|argument| format!("the argument '{argument}' is not UTF-8"))?;
    let mut command = match tools::choose(&mut arguments, host) {
        Tool::Utility(_) | Tool::Compiler(Role::Ld) if !ir::IS_WHOLE => return Err(beyond_seed("this tool")),
        Tool::Compiler(role) => Command::parse_as(role, arguments, host)?,
        Tool::Utility(utility) => return utility.run(arguments, host),
    };
    refuse_in_seed(&command)?;
    if let Some(query) = command.query {
        let answer = || queries::answer(query, &command, host);
        let result = match query {
            Query::LinkTools => tools::link_all(&command.query_name, host),
            Query::Version if command.role == Role::Cc && command.options.inspection.verbose => {
                say(host, &answer());
                Ok(())
            }
            _ => output::print(host, answer().as_bytes()),
        };
        return Ok(report(host, &command.options, result));
    }
    if ir::IS_WHOLE
        && let Some(program) = &command.run
    {
        run::check(&command, host)?;
        say(host, &run::run(&command, program, host));
        return Ok(false);
    }
    let inputs = std::mem::take(&mut command.options.inputs);
    compiles::run(&command, &inputs, host)
}

/// What a seed lacks of the command line. The driver refuses the rest.
fn refuse_in_seed(command: &Command) -> Result<(), String> {
    Err(beyond_seed(match command.query {
        _ if ir::IS_WHOLE => return Ok(()),
        Some(Query::Manual) => "'--man'",
        Some(Query::Completions(_)) => "'--completions'",
        None if command.run.is_some() => "'run'",
        None if command.temporaries.is_some() => "'-save-temps'",
        _ => return Ok(()),
    }))
}
