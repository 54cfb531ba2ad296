//! Remembers the executables of large inputs that are compiled as a whole.
//!
//! An entry's key is a hash of the options and the program's bytes, to which the host adds its own build.
//! The entry holds what else the compile asked of the host, and counts only while the answers are the same.

use sha2::{Digest, Sha256};

use super::fields::{put, take};
use super::recorder::{Hash, Recorder, still_holds};
use crate::driver::cache::{keep, recall};
use crate::driver::{self, Failure, Output};
use crate::host::Host;
use crate::options::{Input, Options};

/// Anything smaller compiles in about the time that the hashes take.
pub const LARGE_INPUT: usize = 256 << 10;

pub fn compile(options: &Options, host: &dyn Host) -> Result<Output, Failure> {
    let Some(key) = key_of_executable(options) else { return driver::compile(options, host) };
    if let Some(output) = recall(host, &key).and_then(|entry| decode(&entry, host)) {
        return Ok(output);
    }
    let recorder = Recorder::new(host);
    let output = driver::compile(options, &recorder)?;
    if let Some(record) = recorder.finish() {
        let mut entry = Vec::new();
        [&record, output.messages.as_bytes(), &output.bytes].iter().for_each(|part| put(&mut entry, part));
        keep(host, &key, &entry);
    }
    Ok(output)
}

/// There is none for a small program, or if the user wants to watch the compiler at work.
fn key_of_executable(options: &Options) -> Option<Hash> {
    let (program, libraries) = options.inputs.split_last()?;
    let bytes = program.bytes.as_ref().filter(|bytes| bytes.len() >= LARGE_INPUT)?;
    let settings = || Options { inputs: libraries.into(), ..options.clone() };
    (!options.inspection.reports()).then(|| key(&settings(), program, bytes))
}

/// The inputs of `options` are the libraries. Of `program` only the name and the language count.
pub fn key(options: &Options, program: &Input, contents: &[u8]) -> Hash {
    let settings = Options { threads: None, progress: false, ..options.clone() };
    let described = format!("{:?}", (settings, &program.path, program.language));
    Sha256::new().chain_update(described).chain_update(contents).finalize().into()
}

fn decode(mut rest: &[u8], host: &dyn Host) -> Option<Output> {
    if !still_holds(take(&mut rest)?, host) {
        return None;
    }
    let messages = str::from_utf8(take(&mut rest)?).ok()?.into();
    Some(Output { messages, bytes: take(&mut rest)?.into(), ..Output::default() })
}
