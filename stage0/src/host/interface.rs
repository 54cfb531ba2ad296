//! The trait that a host implements, and the values that pass through it.

use std::io;
use std::time::Duration;

use super::bytes::Bytes;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileInfo {
    /// The device and inode, which are equal for two paths to one file.
    pub identity: (u64, u64),
    /// It is not a folder, device, pipe or socket.
    pub regular: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WriteMode {
    /// Make a file that must not exist yet.
    New { executable: bool },
    /// Write to one that does, such as a device.
    Existing,
}

/// A program that has ended.
#[derive(Clone, Debug)]
pub struct Finished {
    /// How it ended, unless it succeeded.
    pub failure: Option<String>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

pub trait Host: Sync {
    /// The arguments after the program's name. An error is one that is not UTF-8.
    fn arguments(&self) -> Result<Vec<String>, String>;
    /// The path or name by which the program was started.
    fn program_name(&self) -> Option<String> {
        None
    }
    fn variable(&self, name: &str) -> Option<String>;
    /// The name of the target that this machine runs, if it is known.
    fn target(&self) -> Option<String>;
    /// The name that `-march` has for this machine's processor. On any but x86-64 it is x86-64's baseline.
    fn cpu(&self) -> &'static str;

    /// A copy and never a mapping, so that nothing which happens to the file later can harm the compile.
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;
    /// May be a mapping, for C files and for the objects and libraries of a link, which can be large.
    fn view(&self, path: &str) -> io::Result<Bytes> {
        self.read(path).map(Bytes::Copied)
    }
    fn read_stdin(&self) -> io::Result<Vec<u8>>;
    /// Follows symbolic links. A host that tells of a folder must also tell of the folders in it.
    fn info(&self, path: &str) -> Option<FileInfo>;
    fn read_link(&self, path: &str) -> Option<String>;
    /// The names in a folder, without `.` and `..`, in any order.
    fn list(&self, path: &str) -> io::Result<Vec<String>>;
    fn write(&self, path: &str, bytes: &[u8], mode: WriteMode) -> io::Result<()>;
    fn rename(&self, from: &str, to: &str) -> io::Result<()>;
    fn remove(&self, path: &str) -> io::Result<()>;
    /// Gives the file at `path` the permissions of the one at `model`, where files have any.
    fn copy_permissions(&self, _model: &str, _path: &str) -> io::Result<()> {
        Ok(())
    }
    /// Makes `path`, and its folders, a symbolic link to this program, unless it is one already.
    fn link_to_self(&self, _path: &str) -> io::Result<()> {
        Err(io::Error::other("this build of bootlift does not know its own file"))
    }
    fn print(&self, stream: Stream, bytes: &[u8]) -> io::Result<()>;
    fn stderr_is_terminal(&self) -> bool;

    /// The time since some fixed moment.
    fn clock(&self) -> Duration;
    fn cores(&self) -> usize;
    /// Runs `work` with a stack deep enough for the front ends' nesting limits.
    fn on_large_stack(&self, work: &mut (dyn FnMut() + Send));
    /// Runs `worker` on this thread and up to `count - 1` others, and returns when all have ended.
    fn on_threads(&self, count: usize, worker: &(dyn Fn() + Sync));
    /// Runs `work`, and meanwhile calls `tick` a few times a second, if there are threads.
    fn with_ticks(&self, _tick: &(dyn Fn() + Sync), work: &mut dyn FnMut()) {
        work();
    }

    fn runs_programs(&self) -> bool {
        false
    }
    /// Runs the file at `path` to its end, with no shell between.
    fn run_program(&self, _path: &str, _arguments: &[&str], _input: &[u8]) -> io::Result<Finished> {
        Err(io::ErrorKind::Unsupported.into())
    }
    /// Becomes the program, with this name and the last `argument_count` of the arguments, or fails.
    fn execute(&self, _executable: &[u8], _name: &str, _argument_count: usize) -> io::Error {
        io::Error::other("this build of bootlift cannot start programs; compile with -o, and run the result")
    }
    /// Whether a program may run inside this very process, and end it.
    fn lends_process(&self) -> bool {
        false
    }
    /// What this very build of bootlift last gave to [`Host::cache`] under the key. It may be damaged.
    fn cached(&self, _key: &[u8]) -> Option<Vec<u8>> {
        None
    }
    fn cache(&self, _key: &[u8], _entry: &[u8]) {}
}
