//! The command line: splits a command into compiles as `cc` does, names their outputs, and writes them.

use std::collections::HashSet;

use crate::compile::error_lines;
use crate::host::{Host, Stream};
use crate::options::{self, Command, Emit, Input, Language, Libc, Options, Query, stem, without_extension};
use crate::parallel::Workers;
use crate::{Output, compile, output, run, system};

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

/// There is nowhere to report a failure to report.
pub(crate) fn say(host: &dyn Host, text: &str) {
    let _ = host.print(Stream::Stderr, text.as_bytes());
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
                say(host, &format!("warning: '{}' is unused, since nothing is linked\n", input.path))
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
        output::write(self.host, "-", text.as_bytes(), false)
    }

    fn deliver(&self, job: &Options, compiled: &Output) -> Result<(), String> {
        let makefile = &self.command.makefile;
        let path = self.command.output.clone().unwrap_or_else(|| default_output(job, compiled));
        let rule = if makefile.wanted { self.rule(job, compiled) } else { None };
        let mut files = Vec::new();
        if job.emit != Emit::Nothing && !makefile.only {
            files.push((&path, &compiled.bytes[..], job.emit.is_linked()));
        }
        files.extend(rule.iter().map(|(path, text)| (path, text.as_bytes(), false)));

        let named =
            self.command.options.inputs.iter().filter(|input| input.language != Some(Language::Library));
        let inputs =
            named.map(|input| &*input.path).chain(compiled.dependencies.iter().map(|file| &*file.path));
        files.iter().try_for_each(|(path, ..)| output::protect(self.host, path, inputs.clone()))?;
        files
            .iter()
            .try_for_each(|&(path, bytes, executable)| output::write(self.host, path, bytes, executable))
    }

    /// Where the makefile rule goes, and its text.
    fn rule(&self, job: &Options, compiled: &Output) -> Option<(String, String)> {
        let makefile = &self.command.makefile;
        let is_source =
            |input: &&Input| !matches!(input.named_language(), Some(Language::Linkable | Language::Library));
        let mut sources: Vec<_> =
            job.inputs.iter().filter(is_source).map(|input| input.path.as_str()).collect();
        let object = format!("{}.o", stem(sources.first()?));
        let output = self.command.output.as_deref().filter(|&path| path != "-");
        let path = match &makefile.path {
            Some(path) => path.clone(),
            None if makefile.only => output.unwrap_or("-").to_string(),
            None => format!("{}.d", without_extension(output.unwrap_or(&object))),
        };
        let built = output.filter(|_| !matches!(job.emit, Emit::Preprocessed { .. })).unwrap_or(&object);
        let targets = if makefile.targets.is_empty() {
            output::escape_for_make(built)
        } else {
            makefile.targets.join(" ")
        };
        let mut seen = HashSet::new();
        let listed = compiled.dependencies.iter().filter(|file| makefile.system_headers || !file.system);
        let headers: Vec<_> =
            listed.map(|file| file.path.as_str()).filter(|&path| seen.insert(path)).collect();
        sources.retain(|&path| path != "-");
        Some((path, output::make_rule(&targets, &sources, &headers, makefile.phony_targets)))
    }
}

fn default_output(job: &Options, compiled: &Output) -> String {
    match (job.emit, &job.inputs[..]) {
        (Emit::Executable, [input]) if compiled.is_lifted_command && input.path != "-" => {
            stem(&input.path).into()
        }
        (Emit::Executable | Emit::SharedLibrary, _) => "a.out".into(),
        (Emit::Object, [input]) => format!("{}.o", stem(&input.path)),
        _ => "-".into(),
    }
}
