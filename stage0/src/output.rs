//! Writing results: whole or not at all, and never over an input.

use std::io::{self, ErrorKind};

use crate::host::{self, Host, Stream, WriteMode};

const MAX_SYMBOLIC_LINKS: usize = 40;
const MAX_TEMPORARY_NAMES: u32 = 100;

pub struct File<'a> {
    /// `-` is the standard output.
    pub path: &'a str,
    pub bytes: &'a [u8],
    pub executable: bool,
}

/// A new file that waits beside the one which it will replace. Unless it does, it is removed.
struct Staged<'a> {
    host: &'a dyn Host,
    temporary: Option<String>,
    destination: String,
}

/// Fails if `output` is one of the files in `inputs`, by whatever path.
pub fn protect<'a>(
    host: &dyn Host,
    output: &str,
    inputs: impl IntoIterator<Item = &'a str>,
) -> Result<(), String> {
    let Some(existing) = host.info(output).filter(|info| info.regular && output != "-") else {
        return Ok(());
    };
    match inputs.into_iter().find(|input| host.info(input) == Some(existing)) {
        Some(input) => {
            Err(format!("the output '{output}' would overwrite the input '{input}'; choose another with -o"))
        }
        None => Ok(()),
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

/// The folder of a path, with its slash.
fn folder(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |slash| slash + 1)]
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
