//! Writing results: whole or not at all, and never over an input.

use std::cell::OnceCell;
use std::io::{self, ErrorKind};

use rustc_hash::FxHashMap;

use crate::host::{self, Host, Stream, WriteMode};
use crate::options::folder;

const MAX_SYMBOLIC_LINKS: usize = 40;
const MAX_TEMPORARY_NAMES: u32 = 100;

pub struct File<'a> {
    /// `-` is the standard output.
    pub path: &'a str,
    pub bytes: &'a [u8],
    pub executable: bool,
    /// The file whose permissions it gets, if it is a changed copy of one.
    pub model: Option<&'a str>,
}

impl<'a> File<'a> {
    pub fn plain(path: &'a str, bytes: &'a [u8]) -> File<'a> {
        File { path, bytes, executable: false, model: None }
    }
}

/// A new file that waits beside the one which it will replace. Unless it does, it is removed.
struct Staged<'a> {
    host: &'a dyn Host,
    temporary: Option<String>,
    destination: String,
}

/// Files that no output may replace. Each is looked at once at most, however many outputs there are.
pub struct Protected<'a> {
    paths: Vec<&'a str>,
    by_identity: OnceCell<FxHashMap<(u64, u64), &'a str>>,
}

impl<'a> Protected<'a> {
    pub fn new(paths: impl Iterator<Item = &'a str>) -> Protected<'a> {
        Protected { paths: paths.collect(), by_identity: OnceCell::new() }
    }

    /// Fails if `output` is one of the files, by whatever path.
    pub fn check(&self, host: &dyn Host, output: &str) -> Result<(), String> {
        let Some(existing) = host.info(output).filter(|info| info.regular && output != "-") else {
            return Ok(());
        };
        // Of two paths to one file, the first is kept.
        let regular = |&path: &&'a str| Some((host.info(path).filter(|info| info.regular)?.identity, path));
        let by_identity =
            self.by_identity.get_or_init(|| self.paths.iter().rev().filter_map(regular).collect());
        by_identity.get(&existing.identity).map_or(Ok(()), |input| {
            Err(format!("the output '{output}' would overwrite the input '{input}'; choose another with -o"))
        })
    }
}

/// Replaces no file until all are written, and then each in turn.
pub fn write(host: &dyn Host, files: &[File]) -> Result<(), String> {
    let cannot_write =
        |file: &File, error: &io::Error| format!("cannot write '{}': {}", file.path, host::describe(error));
    let (mut staged, mut streams) = (Vec::new(), Vec::new());
    for file in files {
        let Some(destination) = replaceable_file(host, file.path) else {
            streams.push(file);
            continue;
        };
        let new = Staged::new(host, destination, file).map_err(|error| {
            let is_denied = error.kind() == ErrorKind::PermissionDenied;
            let hint = "\n  an output is written as a new file, so its folder must be writable";
            cannot_write(file, &error) + if is_denied { hint } else { "" }
        })?;
        staged.push((file, new));
    }
    for file in streams {
        write_directly(host, file).map_err(|error| cannot_write(file, &error))?;
    }
    staged.into_iter().try_for_each(|(file, new)| new.replace().map_err(|error| cannot_write(file, &error)))
}

pub fn print(host: &dyn Host, bytes: &[u8]) -> Result<(), String> {
    write(host, &[File::plain("-", bytes)])
}

fn write_directly(host: &dyn Host, file: &File) -> io::Result<()> {
    let result = if is_stdout(file.path) {
        host.print(Stream::Stdout, file.bytes)
    } else {
        host.write(file.path, file.bytes, WriteMode::Existing)
    };
    match result {
        // The reader has all it wants, as with `| head`.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

fn is_stdout(path: &str) -> bool {
    matches!(path, "-" | "/dev/stdout")
}

/// Where a path leads after its symbolic links, unless that is a device or an open descriptor.
fn replaceable_file(host: &dyn Host, path: &str) -> Option<String> {
    if is_stdout(path) || host.info(path).is_some_and(|info| !info.regular) {
        return None;
    }
    let mut path = path.to_string();
    for _ in 0..MAX_SYMBOLIC_LINKS {
        if path.starts_with("/proc/") && folder(&path).ends_with("/fd/") || path.starts_with("/dev/fd/") {
            return None;
        }
        path = match host.read_link(&path) {
            Some(target) if target.starts_with('/') => target,
            Some(target) => format!("{}{target}", folder(&path)),
            None => return Some(path),
        };
    }
    None
}

impl<'a> Staged<'a> {
    fn new(host: &'a dyn Host, destination: String, file: &File) -> io::Result<Staged<'a>> {
        for attempt in 0..MAX_TEMPORARY_NAMES {
            let stamp = host.clock().as_nanos();
            let temporary = format!("{}.bootlift-{stamp:x}-{attempt}.tmp", folder(&destination));
            let written = host.write(&temporary, file.bytes, WriteMode::New { executable: file.executable });
            if !written.as_ref().is_err_and(|error| error.kind() == ErrorKind::AlreadyExists) {
                let copy_permissions = |model| host.copy_permissions(model, &temporary);
                let written = written.and_then(|()| file.model.map_or(Ok(()), copy_permissions));
                let staged = Staged { host, temporary: Some(temporary), destination };
                return written.map(|()| staged);
            }
        }
        Err(ErrorKind::AlreadyExists.into())
    }

    fn replace(mut self) -> io::Result<()> {
        self.temporary.iter().try_for_each(|temporary| self.host.rename(temporary, &self.destination))?;
        self.temporary = None;
        Ok(())
    }
}

impl Drop for Staged<'_> {
    fn drop(&mut self) {
        if let Some(temporary) = &self.temporary {
            let _ = self.host.remove(temporary);
        }
    }
}
