//! The command line: parses it, has the driver compile, and writes what comes back.

mod arguments;
mod compiles;
mod default_names;
mod makefile;
mod output;
mod queries;

pub use arguments::help;
use output::File;

use crate::driver::messages::{error_lines, report, say};
use crate::host::Host;
use crate::options::Command;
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
    let arguments = host.arguments().map_err(|argument| format!("the argument '{argument}' is not UTF-8"))?;
    let mut command = Command::parse(arguments, host)?;
    if let Some(query) = command.query {
        let text = queries::answer(query, &command, host);
        let written = output::write(host, &[File { path: "-", bytes: text.as_bytes(), executable: false }]);
        return Ok(report(host, &command.options, written));
    }
    if let Some(program) = &command.run {
        run::check(&command, host)?;
        say(host, &run::run(&command, program, host));
        return Ok(false);
    }
    let inputs = std::mem::take(&mut command.options.inputs);
    compiles::run(&command, &inputs, host)
}
