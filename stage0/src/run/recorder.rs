//! A host that notes what a compile learns from the machine, so that a cache can ask the same again.
//!
//! A header that was looked for and not found counts as much as one that was read.

use std::collections::BTreeSet;
use std::io;
use std::sync::Mutex;
use std::time::Duration;

use sha2::{Digest, Sha256};

use super::fields::{put, take};
use crate::driver::lock::lock;
use crate::host::{FileInfo, Finished, Host, Stream, WriteMode};

pub type Hash = [u8; 32];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Question {
    Read,
    Info,
    Link,
    Variable,
    List,
}

const QUESTIONS: [Question; 5] =
    [Question::Read, Question::Info, Question::Link, Question::Variable, Question::List];

fn hash_of_contents(contents: &io::Result<Vec<u8>>) -> Hash {
    contents.as_ref().map_or(Hash::default(), |bytes| Sha256::digest(bytes).into())
}

fn hash_of(answer: &impl std::fmt::Debug) -> Hash {
    Sha256::digest(format!("{answer:?}")).into()
}

/// Whether the host gives the answers in what [`Recorder::finish`] wrote.
pub fn still_holds(mut record: &[u8], host: &dyn Host) -> bool {
    let next_holds = |record: &mut &[u8]| {
        let question = QUESTIONS.get(usize::from(*record.split_off_first()?))?;
        let subject = str::from_utf8(take(record)?).ok()?;
        let answer = match question {
            Question::Read => hash_of_contents(&host.read(subject)),
            Question::Info => hash_of(&host.info(subject)),
            Question::Link => hash_of(&host.read_link(subject)),
            Question::List => hash_of(&host.list(subject)),
            Question::Variable => hash_of(&host.variable(subject)),
        };
        Some(answer == take(record)?)
    };
    while !record.is_empty() {
        if next_holds(&mut record) != Some(true) {
            return false;
        }
    }
    true
}

pub struct Recorder<'a> {
    host: &'a dyn Host,
    /// Nothing, once the compile has done what cannot be asked again.
    answers: Mutex<Option<BTreeSet<(Question, String, Hash)>>>,
}

impl<'a> Recorder<'a> {
    pub fn new(host: &'a dyn Host) -> Recorder<'a> {
        Recorder { host, answers: Mutex::new(Some(BTreeSet::new())) }
    }

    pub fn finish(&self) -> Option<Vec<u8>> {
        let mut record = Vec::new();
        for (question, subject, answer) in lock(&self.answers).take()? {
            record.push(question as u8);
            put(&mut record, subject.as_bytes());
            put(&mut record, &answer);
        }
        Some(record)
    }

    fn note<T>(&self, question: Question, subject: &str, answer: T, hash: fn(&T) -> Hash) -> T {
        let entry = (question, subject.into(), hash(&answer));
        if let Some(answers) = &mut *lock(&self.answers) {
            answers.insert(entry);
        }
        answer
    }

    /// The host, for a step whose outcome the record cannot vouch for.
    fn unrecorded(&self) -> &dyn Host {
        *lock(&self.answers) = None;
        self.host
    }
}

impl Host for Recorder<'_> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.note(Question::Read, path, self.host.read(path), hash_of_contents)
    }

    fn info(&self, path: &str) -> Option<FileInfo> {
        self.note(Question::Info, path, self.host.info(path), hash_of)
    }

    fn read_link(&self, path: &str) -> Option<String> {
        self.note(Question::Link, path, self.host.read_link(path), hash_of)
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        self.note(Question::List, path, self.host.list(path), hash_of)
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.note(Question::Variable, name, self.host.variable(name), hash_of)
    }

    fn arguments(&self) -> Result<Vec<String>, String> {
        self.unrecorded().arguments()
    }

    fn read_stdin(&self) -> io::Result<Vec<u8>> {
        self.unrecorded().read_stdin()
    }

    fn write(&self, path: &str, bytes: &[u8], mode: WriteMode) -> io::Result<()> {
        self.unrecorded().write(path, bytes, mode)
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        self.unrecorded().rename(from, to)
    }

    fn remove(&self, path: &str) -> io::Result<()> {
        self.unrecorded().remove(path)
    }

    fn target(&self) -> Option<String> {
        self.host.target()
    }

    fn cpu(&self) -> &'static str {
        self.host.cpu()
    }

    fn print(&self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        self.host.print(stream, bytes)
    }

    fn stderr_is_terminal(&self) -> bool {
        self.host.stderr_is_terminal()
    }

    fn clock(&self) -> Duration {
        self.host.clock()
    }

    fn cores(&self) -> usize {
        self.host.cores()
    }

    fn on_large_stack(&self, work: &mut (dyn FnMut() + Send)) {
        self.host.on_large_stack(work);
    }

    fn on_threads(&self, count: usize, worker: &(dyn Fn() + Sync)) {
        self.host.on_threads(count, worker);
    }

    fn runs_programs(&self) -> bool {
        self.host.runs_programs()
    }

    fn run_program(&self, path: &str, arguments: &[&str], input: &[u8]) -> io::Result<Finished> {
        self.unrecorded().run_program(path, arguments, input)
    }

    fn stamp(&self, path: &str) -> Option<String> {
        self.unrecorded().stamp(path)
    }

    fn cached(&self, key: &[u8]) -> Option<Vec<u8>> {
        self.host.cached(key)
    }

    fn cache(&self, key: &[u8], entry: &[u8]) {
        self.host.cache(key, entry);
    }

    fn with_ticks(&self, tick: &(dyn Fn() + Sync), work: &mut dyn FnMut()) {
        self.host.with_ticks(tick, work);
    }
}
