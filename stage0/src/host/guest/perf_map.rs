//! The file in which `perf` looks up code that belongs to no file.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::{env, process};

pub struct PerfMap(File);

impl PerfMap {
    /// Whether `perf` has started this process.
    pub fn is_expected() -> bool {
        env::var_os("PERF_BUILDID_DIR").is_some()
    }

    pub fn create() -> io::Result<PerfMap> {
        let path = format!("/tmp/perf-{}.map", process::id());
        // Anyone can guess the name, so nothing that is there already is written to.
        let _ = fs::remove_file(&path);
        OpenOptions::new().write(true).create_new(true).mode(0o600).open(path).map(PerfMap)
    }

    pub fn add(&mut self, start: usize, size: usize, name: &str) {
        let _ = self.0.write_all(format!("{start:x} {size:x} {name}\n").as_bytes());
    }
}
