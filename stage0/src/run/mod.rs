//! `bootlift run`: compiles one input through the one routine, and becomes the program.

mod cache;
mod fields;
mod recorder;

use crate::driver::messages::{error_lines, say};
use crate::driver::{compile, load};
use crate::host::{self, Host};
use crate::options::{Command, Emit, Input, Language, Options, Run};

/// Returns only if it fails, with the messages.
pub fn run(command: &Command, run: &Run, host: &dyn Host) -> String {
    let as_error = |problem: String| error_lines(&problem, command.options.c.diagnostics.color);
    let options = match with_program_read(&command.options, host) {
        Ok(options) => options,
        Err(problem) => return as_error(problem),
    };
    let compiled = if run.no_cache { compile(&options, host) } else { cache::compile(&options, host) };
    match compiled {
        Ok(output) => {
            say(host, &output.messages);
            let error = host.execute(&output.bytes, &run.program, run.argument_count);
            as_error(format!("cannot start '{}': {}", run.program, host::describe(&error)))
        }
        Err(failure) => failure.messages,
    }
}

/// The program's contents decide the cache's key, and its language whether there is a sandbox.
fn with_program_read(options: &Options, host: &dyn Host) -> Result<Options, String> {
    let mut options = options.clone();
    let input = options.inputs.pop().ok_or("no input files")?;
    let file = load::read(&input, &options, host)?.ok_or("no input files")?;
    if file.language == Language::Wasm {
        options.grants.sandbox.get_or_insert(true);
    }
    options.inputs.push(Input { language: Some(file.language), ..Input::memory(file.name, file.bytes) });
    Ok(options)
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
