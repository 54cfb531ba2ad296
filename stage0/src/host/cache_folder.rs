//! The folder of the cache: a file for each entry, the least recently used going first.
//!
//! An entry is written under a name of its own and renamed into place, so any number of processes may
//! share the folder without a lock. Whatever fails here costs only a compile.
//!
//! Its time of access says when it was last used. Its time of change is a *seal*, which stands for the system's
//! present boot: while that is there, neither a write nor a crash has touched the entry, so it need not be read to
//! be trusted.

use std::fs::{self, DirBuilder, File, FileTimes, Metadata};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{cmp::Reverse, env, process};

use sha2::{Digest, Sha256};

use super::limits::largest_file;
use super::new_file;

const DEFAULT_LIMIT_MIB: u64 = 1024;
/// Nothing else in the folder is ours to remove. A file that a crash left unfinished ends so too.
const SUFFIX: &str = ".bootlift-run";

fn folder() -> Option<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let of_user = || variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
    variable("BOOTLIFT_CACHE").or_else(|| Some(of_user()?.join("bootlift")))
}

/// In bytes.
pub fn limit() -> u64 {
    let given = env::var("BOOTLIFT_CACHE_MIB").ok().and_then(|text| text.parse().ok());
    given.unwrap_or(DEFAULT_LIMIT_MIB).saturating_mul(1 << 20)
}

/// A write changes the last of these times, and no program can set that.
pub fn identity(status: &Metadata) -> String {
    let times = [status.mtime(), status.mtime_nsec(), status.ctime(), status.ctime_nsec()];
    format!("{:?}", (status.dev(), status.ino(), status.len(), times))
}

/// The hash of the key and of which file this compiler is.
fn name(key: &[u8]) -> Option<String> {
    static BUILD: LazyLock<Option<String>> = LazyLock::new(|| {
        // Where there is such a link, it still leads to this build once another has taken its place.
        Some(identity(&fs::metadata("/proc/self/exe").or_else(|_| fs::metadata(env::current_exe()?)).ok()?))
    });
    Some(format!("{:x}", Sha256::new_with_prefix(BUILD.as_ref()?).chain_update(key).finalize()))
}

/// An even second long ago, which any file system can keep.
pub static SEAL: LazyLock<Option<SystemTime>> = LazyLock::new(|| {
    let boot = Sha256::digest(fs::read("/proc/sys/kernel/random/boot_id").ok()?);
    let seconds = u32::from_le_bytes(*boot.first_chunk()?) >> 3 << 1;
    Some(UNIX_EPOCH + Duration::from_secs(u64::from(seconds | 1 << 29)))
});

fn open(key: &[u8]) -> Option<File> {
    let file = File::open(folder()?.join(name(key)? + SUFFIX)).ok()?;
    let _ = file.set_times(FileTimes::new().set_accessed(SystemTime::now()));
    Some(file)
}

/// Only an entry that has its seal.
#[cfg(target_os = "linux")]
pub fn map(key: &[u8]) -> Option<(File, memmap2::Mmap)> {
    let (file, seal) = (open(key)?, (*SEAL)?);
    file.metadata().ok()?.modified().ok().filter(|&time| time == seal)?;
    // SAFETY: an entry is never changed, only replaced, and no other user can open it.
    let map = unsafe { memmap2::Mmap::map(&file) }.ok()?;
    Some((file, map))
}

pub fn read(key: &[u8]) -> Option<Vec<u8>> {
    let mut entry = Vec::new();
    open(key)?.read_to_end(&mut entry).ok()?;
    Some(entry)
}

pub fn write(key: &[u8], parts: &[&[u8]]) {
    let size = parts.iter().map(|part| part.len() as u64).sum();
    write_with(key, size, |file| parts.iter().try_for_each(|part| file.write_all(part)));
}

pub fn write_with(key: &[u8], size: u64, fill: impl Fn(&mut File) -> io::Result<()>) -> Option<()> {
    let (folder, name) = (folder()?, name(key)?);
    if size <= limit().min(largest_file()) {
        DirBuilder::new().recursive(true).mode(0o700).create(&folder).ok()?;
        let temporary = folder.join(format!("{name}-{}{SUFFIX}", process::id()));
        if create(&temporary, fill).and_then(|()| fs::rename(&temporary, folder.join(name + SUFFIX))).is_err()
        {
            let _ = fs::remove_file(temporary);
        }
    }
    // A build through LLVM writes thousands of entries, and need not list the folder for each.
    static ROOM: AtomicU64 = AtomicU64::new(0);
    if ROOM.fetch_update(Relaxed, Relaxed, |room| room.checked_sub(size)).is_err() {
        ROOM.store(trim(folder, limit()).ok()?, Relaxed);
    }
    Some(())
}

fn create(path: &Path, fill: impl Fn(&mut File) -> io::Result<()>) -> io::Result<()> {
    // It may hold embedded files and the values of `--env`, and the folder may be open to others.
    new_file::create(path, 0o600, |file| {
        fill(file)?;
        let now = SystemTime::now();
        file.set_times(FileTimes::new().set_accessed(now).set_modified(SEAL.unwrap_or(now)))
    })
}

/// Gives the room that is left.
fn trim(folder: PathBuf, limit: u64) -> io::Result<u64> {
    let describe = |file: fs::DirEntry| {
        let status = file.metadata().ok().filter(|_| file.file_name().to_string_lossy().ends_with(SUFFIX))?;
        Some((Reverse(status.accessed().ok()?), status.len(), file.path()))
    };
    let mut files: Vec<_> = fs::read_dir(folder)?.flatten().filter_map(describe).collect();
    files.sort();
    let (mut total, mut kept) = (0, 0);
    for (_, size, path) in files {
        total += size;
        if total > limit {
            let _ = fs::remove_file(path);
        } else {
            kept = total;
        }
    }
    Ok(limit - kept)
}
