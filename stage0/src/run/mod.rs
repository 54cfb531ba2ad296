//! `bootlift run`: compiles one input and becomes the program. A module is compiled [on demand](demand) where
//! that can be done, and anything else first, as a whole.

mod cache;
#[cfg(target_os = "linux")]
mod demand;
mod fields;
mod program;
mod recorder;

use program::{Ending, Program};

use crate::driver::compile;
use crate::driver::messages::{error_lines, say};
use crate::host::{self, Host};
use crate::options::{Command, Compiling, Emit, Run};

/// Returns only if it fails, with the messages.
pub fn run(command: &Command, run: &Run, host: &dyn Host) -> String {
    let as_error = |problem: &str| error_lines(problem, command.options.c.diagnostics.color);
    let Some(mut program) = Program::of(&command.options) else { return as_error("no input files") };
    let ending = match on_demand(&mut program, run, host) {
        Ending::Declined(_) if run.compiling != Compiling::OnDemand && !run.perf_map => {
            as_a_whole(program, run, host)
        }
        ending => ending,
    };
    match ending {
        Ending::Declined(reason) => {
            as_error(&format!("cannot compile '{}' on demand: {reason}", run.program))
        }
        Ending::Failed(failure) => failure.messages,
        Ending::Error(problem) => as_error(&problem),
    }
}

#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
fn on_demand(program: &mut Program, run: &Run, host: &dyn Host) -> Ending {
    #[cfg(target_os = "linux")]
    if run.compiling != Compiling::First {
        return demand::run(program, run, host);
    }
    Ending::Declined(
        if run.compiling == Compiling::First { "--compile=first says not to" } else { "that needs Linux" }
            .into(),
    )
}

fn as_a_whole(program: Program, run: &Run, host: &dyn Host) -> Ending {
    let options = match program.into_options(host) {
        Ok(options) => options,
        Err(problem) => return Ending::Error(problem),
    };
    let compiled = if run.no_cache { compile(&options, host) } else { cache::compile(&options, host) };
    compiled.map_or_else(Ending::Failed, |output| {
        say(host, &output.messages);
        let error = host.execute(&output.bytes, &run.program, run.argument_count);
        Ending::Error(format!("cannot start '{}': {}", run.program, host::describe(&error)))
    })
}

/// Refuses the options that ask for something other than a program that runs here.
pub fn check(command: &Command, host: &dyn Host) -> Result<(), String> {
    let options = &command.options;
    if options.emit != Emit::Executable || command.output.is_some() || command.makefile.wanted {
        return Err("'bootlift run' writes no file; leave out the options that choose an output".into());
    }
    if host.target().as_deref().and_then(ir::Target::parse) != Some(options.target) {
        return Err(format!("this machine cannot run a program for {}", options.target));
    }
    Ok(())
}
