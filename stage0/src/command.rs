//! The command line: splits a command into compiles as `cc` does, names their outputs, and writes them.

use crate::default_names::{self, Earlier};
use crate::messages::{error_lines, say, warning_line};
use crate::options::{self, Command, Emit, Language, Libc, Options, Query};
use crate::output::{self, File};
use crate::parallel::Workers;
use crate::{Host, Output, compile, makefile, run, system};

const BAD_INPUT: u8 = 1;
const BAD_USAGE: u8 = 2;
const VERSION: &str = env!("CARGO_PKG_VERSION");
/// A guess at the work in one input, in IR instructions: enough to be worth a thread.
const WORK_PER_INPUT: usize = 2000;

/// Runs the command in the host's arguments, and gives the exit status.
pub fn main(host: &dyn Host) -> u8 {
    let arguments = host.arguments().map_err(|argument| format!("the argument '{argument}' is not UTF-8"));
    let parsed = arguments.and_then(|arguments| Command::parse(arguments, host));
    match parsed.and_then(|command| Ok((split(&command, host)?, command))) {
        Ok((_, ref command @ Command { run: Some(ref program), query: None, .. })) => {
            say(host, &run::run(command, program, host));
            BAD_INPUT
        }
        Ok((jobs, command)) => Driver { command: &command, host }.run(&jobs),
        Err(problem) => {
            say(host, &(error_lines(&problem, false) + "Try 'bootlift --help'.\n"));
            BAD_USAGE
        }
    }
}

/// The compiles that a command asks for: one if it links, and else one for each source.
fn split(command: &Command, host: &dyn Host) -> Result<Vec<Options>, String> {
    let options = &command.options;
    if command.query.is_some() {
        return Ok(Vec::new());
    }
    if command.run.is_some() {
        return run::check(command, host).map(|()| Vec::new());
    }
    if options.links() || options.emit.is_linked() || matches!(options.emit, Emit::Archive | Emit::C) {
        return Ok(vec![options.clone()]);
    }
    let mut jobs = Vec::new();
    for input in &options.inputs {
        match input.named_language() {
            Some(Language::Library) => {}
            Some(Language::Linkable) => {
                say(host, &warning_line(&format!("'{}' is unused, since nothing is linked", input.path)))
            }
            _ => jobs.push(Options { inputs: vec![input.clone()], ..options.clone() }),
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

struct Driver<'a> {
    command: &'a Command,
    host: &'a dyn Host,
}

impl Driver<'_> {
    fn run(&self, jobs: &[Options]) -> u8 {
        let workers = Workers { host: self.host, limit: self.command.options.threads, progress: None };
        let threads = workers.count(jobs.len() * WORK_PER_INPUT);
        // With enough inputs to keep every thread busy, each input gets one.
        let run = |(): &mut (), job: &Options| match threads {
            1 => compile(job, self.host),
            _ => compile(&Options { threads: Some(1), ..job.clone() }, self.host),
        };
        let mut succeeded = self.command.query.is_none_or(|query| self.check(self.answer(query)));
        for (job, result) in jobs.iter().zip(workers.map(jobs, |_| WORK_PER_INPUT, || (), run)) {
            say(
                self.host,
                result.as_ref().map_or_else(|failure| &failure.messages, |output| &output.messages),
            );
            succeeded &= result.is_ok_and(|output| self.check(self.deliver(job, &output)));
        }
        if succeeded { 0 } else { BAD_INPUT }
    }

    fn check(&self, result: Result<(), String>) -> bool {
        let color = self.command.options.c.diagnostics.color;
        result.map_err(|problem| say(self.host, &error_lines(&problem, color))).is_ok()
    }

    fn answer(&self, query: Query) -> Result<(), String> {
        let text = match query {
            Query::Help => options::help(),
            Query::Manual => options::manual(VERSION),
            Query::Completions(shell) => options::completions(shell),
            Query::Version => format!("bootlift {VERSION}\n"),
            Query::VersionNumber => format!("{VERSION}\n"),
            Query::Print(fact) => {
                system::answer(fact, &self.command.query_name, &self.command.options, self.host) + "\n"
            }
            Query::Machine if self.command.options.linking.libc == Libc::System => {
                system::triple(self.command.options.target) + "\n"
            }
            Query::Machine => format!("{}\n", self.command.options.target),
        };
        output::write(self.host, &[File { path: "-", bytes: text.as_bytes(), executable: false }])
    }

    fn deliver(&self, job: &Options, compiled: &Output) -> Result<(), String> {
        let (default_path, default_kind) = default_names::output(job, compiled);
        let path = self.command.output.as_deref().unwrap_or(&default_path);
        let rule = makefile::rule(self.command, job, &compiled.dependencies)?;
        // The rule goes first: a new output beside an old rule would look up to date when it is not.
        let mut files = Vec::from_iter(rule.iter().map(|rule| File {
            path: &rule.path,
            bytes: rule.text.as_bytes(),
            executable: false,
        }));
        let has_output = job.emit != Emit::Nothing && !self.command.makefile.only;
        if has_output {
            files.push(File { path, bytes: &compiled.bytes, executable: job.emit.is_linked() });
        }

        let named =
            self.command.options.inputs.iter().filter(|input| input.language != Some(Language::Library));
        let inputs =
            named.map(|input| &*input.path).chain(compiled.dependencies.iter().map(|file| &*file.path));
        files.iter().try_for_each(|file| output::protect(self.host, file.path, inputs.clone()))?;
        if has_output && self.command.output.is_none() {
            default_names::protect(self.host, path, default_kind)?;
        }
        if let Some(rule) = rule.as_ref().filter(|rule| !rule.is_named) {
            default_names::protect(self.host, &rule.path, Earlier::Rule(rule))?;
        }
        output::write(self.host, &files)
    }
}
