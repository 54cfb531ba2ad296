//! The folder of `bootlift run`'s cache: a file for each entry, the least recently used going first.
//!
//! An entry is written under a name of its own and renamed into place, so any number of processes may
//! share the folder without a lock. Whatever fails here costs only a compile.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Read};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::SystemTime;
use std::{cmp::Reverse, env, process};

use sha2::{Digest, Sha256};

use super::new_file;

const DEFAULT_LIMIT_MIB: u64 = 1024;
/// Nothing else in the folder is ours to remove. A file that a crash left unfinished ends so too.
const SUFFIX: &str = ".bootlift-run";

fn folder() -> Option<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let of_user = || variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
    variable("BOOTLIFT_CACHE").or_else(|| Some(of_user()?.join("bootlift")))
}

fn limit() -> u64 {
    let given = env::var("BOOTLIFT_CACHE_MIB").ok().and_then(|text| text.parse().ok());
    given.unwrap_or(DEFAULT_LIMIT_MIB).saturating_mul(1 << 20)
}

/// The hash of the key and of this compiler's own executable.
fn name(key: &[u8]) -> Option<String> {
    static BUILD: LazyLock<Option<Sha256>> = LazyLock::new(|| {
        // Where there is such a link, it still leads to this build once another has taken its place.
        let bytes = fs::read("/proc/self/exe").or_else(|_| fs::read(env::current_exe()?));
        Some(Sha256::new_with_prefix(bytes.ok()?))
    });
    Some(format!("{:x}", BUILD.clone()?.chain_update(key).finalize()))
}

pub fn read(key: &[u8]) -> Option<Vec<u8>> {
    let mut file = File::open(folder()?.join(name(key)? + SUFFIX)).ok()?;
    let _ = file.set_modified(SystemTime::now());
    let mut entry = Vec::new();
    file.read_to_end(&mut entry).ok()?;
    Some(entry)
}

pub fn write(key: &[u8], entry: &[u8]) -> Option<()> {
    let (folder, name) = (folder()?, name(key)?);
    if entry.len() as u64 <= limit() {
        DirBuilder::new().recursive(true).mode(0o700).create(&folder).ok()?;
        let temporary = folder.join(format!("{name}-{}{SUFFIX}", process::id()));
        // It may hold embedded files and the values of `--env`, and the folder may be open to others.
        let written = new_file::create(&temporary, entry, 0o600);
        if written.and_then(|()| fs::rename(&temporary, folder.join(name + SUFFIX))).is_err() {
            let _ = fs::remove_file(temporary);
        }
    }
    trim(folder).ok()
}

fn trim(folder: PathBuf) -> io::Result<()> {
    let describe = |file: fs::DirEntry| {
        let status = file.metadata().ok().filter(|_| file.file_name().to_string_lossy().ends_with(SUFFIX))?;
        Some((Reverse(status.modified().ok()?), status.len(), file.path()))
    };
    let mut files: Vec<_> = fs::read_dir(folder)?.flatten().filter_map(describe).collect();
    files.sort();
    let (mut total, limit) = (0, limit());
    for (_, size, path) in files {
        total += size;
        if total > limit {
            let _ = fs::remove_file(path);
        }
    }
    Ok(())
}
