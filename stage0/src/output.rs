//! Writing results: whole or not at all, and never over an input. Also the makefile rule of `-MD`.

use std::io::{self, ErrorKind};

use crate::host::{self, Host, Stream, WriteMode};

const MAX_SYMBOLIC_LINKS: usize = 40;
const MAX_TEMPORARY_NAMES: u32 = 100;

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

/// Writes a file, or the standard output for `-`.
pub fn write(host: &dyn Host, path: &str, bytes: &[u8], executable: bool) -> Result<(), String> {
    let result = if matches!(path, "-" | "/dev/stdout") {
        host.print(Stream::Stdout, bytes)
    } else if let Some(file) = replaceable_file(host, path) {
        replace(host, &file, bytes, executable)
    } else {
        host.write(path, bytes, WriteMode::Existing)
    };
    match result {
        // The reader has all it wants, as with `| head`.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.map_err(|error| format!("cannot write '{path}': {}", host::describe(&error))),
    }
}

/// The folder of a path, with its slash.
fn folder(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |slash| slash + 1)]
}

/// Where a path leads after its symbolic links, unless that is a device or an open descriptor.
fn replaceable_file(host: &dyn Host, path: &str) -> Option<String> {
    if host.info(path).is_some_and(|info| !info.regular) {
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

/// Writes a new file beside `path`, and renames it into place.
fn replace(host: &dyn Host, path: &str, bytes: &[u8], executable: bool) -> io::Result<()> {
    for attempt in 0..MAX_TEMPORARY_NAMES {
        let temporary = format!("{}.bootlift-{:x}-{attempt}.tmp", folder(path), host.clock().as_nanos());
        match host
            .write(&temporary, bytes, WriteMode::New { executable })
            .and_then(|()| host.rename(&temporary, path))
        {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            Err(error) => {
                let _ = host.remove(&temporary);
                return Err(error);
            }
            Ok(()) => return Ok(()),
        }
    }
    Err(ErrorKind::AlreadyExists.into())
}

pub fn escape_for_make(path: &str) -> String {
    path.replace('$', "$$").replace(' ', "\\ ").replace('#', "\\#")
}

/// `targets: sources headers`, and with `phony` a rule for each header that lets it be deleted.
pub fn make_rule(targets: &str, sources: &[&str], headers: &[&str], phony: bool) -> String {
    let prerequisites: Vec<_> = sources.iter().chain(headers).map(|path| escape_for_make(path)).collect();
    let mut rule = format!("{targets}: {}\n", prerequisites.join(" \\\n "));
    rule.extend(prerequisites[sources.len()..].iter().filter(|_| phony).map(|header| format!("{header}:\n")));
    rule
}
