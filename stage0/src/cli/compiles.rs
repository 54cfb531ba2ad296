//! Splits a command into compiles as `cc` does, runs them, and names and writes their outputs.
//!
//! A compile sees only its own inputs, so the time is linear in their number.

use super::default_names::{self, Earlier};
use super::output::{self, File, Protected};
use super::{makefile, temporaries};
use crate::driver::messages::{report, say, warning_line};
use crate::driver::parallel::Workers;
use crate::driver::{Output, compile, plan};
use crate::host::Host;
use crate::options::{Command, Emit, Input, Language, Options};

/// A guess at the work in one input, in IR instructions: enough to be worth a thread.
const WORK_PER_INPUT: usize = 2000;

/// Whether every compile succeeded. `inputs` have been taken out of the command, whose options each compile copies.
pub fn run(command: &Command, inputs: &[Input], host: &dyn Host) -> Result<bool, String> {
    let (options, jobs) = (&command.options, split(command, inputs, host)?);
    let workers = Workers { host, limit: options.threads, progress: None };
    // With enough inputs to keep every thread busy, each input gets one.
    let threads = if workers.count(jobs.len() * WORK_PER_INPUT) == 1 { options.threads } else { Some(1) };
    let run = |(): &mut (), job: &&[Input]| {
        compile(&Options { inputs: job.to_vec(), threads, ..options.clone() }, host)
    };
    let named = inputs.iter().filter(|input| input.language != Some(Language::Library));
    let protected = Protected::new(named.map(|input| &*input.path));
    let mut succeeded = true;
    for (job, result) in jobs.iter().zip(workers.map(&jobs, |_| WORK_PER_INPUT, || (), run)) {
        say(host, result.as_ref().map_or_else(|failure| &failure.messages, |output| &output.messages));
        succeeded &= result
            .is_ok_and(|output| report(host, options, deliver(command, job, &output, &protected, host)));
    }
    Ok(succeeded)
}

/// The inputs of each compile.
fn split<'a>(command: &Command, inputs: &'a [Input], host: &dyn Host) -> Result<Vec<&'a [Input]>, String> {
    if plan::takes_all_inputs(&command.options) {
        return Ok(vec![inputs]);
    }
    let mut jobs = Vec::new();
    for input in inputs {
        match input.named_language() {
            Some(Language::Library) => {}
            Some(Language::Linkable) => {
                say(host, &warning_line(&format!("'{}' is unused, since nothing is linked", input.path)))
            }
            _ => jobs.push(std::slice::from_ref(input)),
        }
    }
    match jobs.len() {
        0 => Err("no source files".into()),
        2.. if command.output.is_some() => {
            Err("-o cannot name one output for several inputs unless they are linked".into())
        }
        _ => Ok(jobs),
    }
}

fn deliver(
    command: &Command,
    job: &[Input],
    compiled: &Output,
    inputs: &Protected,
    host: &dyn Host,
) -> Result<(), String> {
    let emit = command.options.emit;
    let (default_path, default_kind) = default_names::output(command, job, compiled);
    let path = command.output.as_deref().unwrap_or(&default_path);
    let rule = makefile::rule(command, job, &compiled.dependencies)?;
    // The rule goes first: a new output beside an old rule would look up to date when it is not.
    let mut files = Vec::from_iter(rule.iter().map(|rule| File::plain(&rule.path, rule.text.as_bytes())));
    let map_path = command.options.linking.map_path.as_deref().filter(|_| emit.is_linked());
    files.extend(map_path.map(|path| File::plain(path, compiled.map.as_bytes())));
    let temporaries = temporaries::make(command, job, host);
    files.extend(temporaries.iter().map(|(path, bytes)| File::plain(path, bytes)));
    let has_output = emit != Emit::Nothing && !command.makefile.only;
    if has_output {
        files.push(File { executable: emit.is_linked(), ..File::plain(path, &compiled.bytes) });
    }

    let dependencies = Protected::new(compiled.dependencies.iter().map(|file| &*file.path));
    for file in &files {
        inputs.check(host, file.path)?;
        dependencies.check(host, file.path)?;
    }
    if has_output && command.output.is_none() {
        default_names::protect(host, path, default_kind)?;
    }
    if let Some(rule) = rule.as_ref().filter(|rule| !rule.is_named) {
        default_names::protect(host, &rule.path, Earlier::Rule(rule))?;
    }
    output::write(host, &files)
}
