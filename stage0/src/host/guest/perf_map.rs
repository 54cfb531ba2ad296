//! The file in which `perf` looks up code that belongs to no file.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::{env, process};

use crate::host::limits::largest_file;

pub struct PerfMap {
    file: File,
    room: u64,
}

impl PerfMap {
    /// Whether `perf` has started this process.
    pub fn is_expected() -> bool {
        env::var_os("PERF_BUILDID_DIR").is_some()
    }

    pub fn create() -> io::Result<PerfMap> {
        let path = format!("/tmp/perf-{}.map", process::id());
        // Anyone can guess the name, so nothing that is there already is written to.
        let _ = fs::remove_file(&path);
        let file = OpenOptions::new().write(true).create_new(true).mode(0o600).open(path)?;
        Ok(PerfMap { file, room: largest_file() })
    }

    pub fn add(&mut self, start: usize, size: usize, name: &str) {
        let line = format!("{start:x} {size:x} {name}\n");
        if let Some(room) = self.room.checked_sub(line.len() as u64) {
            self.room = room;
            let _ = self.file.write_all(line.as_bytes());
        }
    }
}
