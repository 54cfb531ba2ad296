//! Replaces this process with a program that is held in memory.
//!
//! The program so inherits the process's id, streams, signals and exit status, with nothing in between.

use std::ffi::{CString, OsString};
use std::fs::{self, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::CommandExt;
use std::process::{self, Command};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{convert::Infallible, env};

// SAFETY: this is the type that POSIX gives it.
#[cfg(target_os = "linux")]
unsafe extern "C" {
    pub static environ: *const *const libc::c_char;
}

/// A program's name, and the last `count` of bootlift's arguments as they were given.
pub fn own_arguments(name: &str, count: usize) -> Vec<OsString> {
    let own = env::args_os().skip(env::args_os().len().saturating_sub(count));
    [name.into()].into_iter().chain(own).collect()
}

/// The first of `arguments` is the program's name.
pub fn execute(executable: &[u8], arguments: &[OsString]) -> io::Error {
    // Some systems forbid running from memory, and then a file is the only way.
    #[cfg(target_os = "linux")]
    let _ = from_memory(executable, arguments);
    let Err(error) = from_temporary_file(executable, arguments);
    error
}

#[cfg(target_os = "linux")]
fn from_memory(executable: &[u8], arguments: &[OsString]) -> io::Result<Infallible> {
    use std::os::fd::FromRawFd;

    let words = arguments.iter().map(|word| CString::new(word.as_bytes())).collect::<Result<Vec<_>, _>>()?;
    let pointers: Vec<_> = words.iter().map(|word| word.as_ptr()).chain([std::ptr::null()]).collect();
    // SAFETY: the name ends with a NUL.
    let descriptor = unsafe { libc::memfd_create(c"bootlift-run".as_ptr(), libc::MFD_CLOEXEC) };
    if descriptor < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the descriptor is open, and nothing else owns it.
    let mut file = unsafe { fs::File::from_raw_fd(descriptor) };
    file.write_all(executable)?;
    // SAFETY: both lists end with null, their strings outlive the call, and nothing changes the
    // environment. Rust ignores SIGPIPE, which the program must not inherit.
    unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_DFL);
        libc::fexecve(descriptor, pointers.as_ptr(), environ);
    }
    Err(io::Error::last_os_error())
}

fn from_temporary_file(executable: &[u8], arguments: &[OsString]) -> io::Result<Infallible> {
    let stamp = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
    let path = env::temp_dir().join(format!("bootlift-run-{}-{stamp:x}", process::id()));
    let mut file = OpenOptions::new().write(true).create_new(true).mode(0o700).open(&path)?;
    let started = file.write_all(executable).and_then(|()| {
        drop(file);
        let _open_until_started = remove_once_started(&CString::new(path.as_os_str().as_bytes())?)?;
        Err(Command::new(&path).arg0(&arguments[0]).args(&arguments[1..]).exec())
    });
    let _ = fs::remove_file(&path);
    started
}

/// Leaves a process behind that removes the file when the pipe closes, as starting a program makes it do.
/// It is a grandchild, so that the program finds no child that it did not start.
fn remove_once_started(path: &CString) -> io::Result<io::PipeWriter> {
    let (mut reader, writer) = io::pipe()?;
    // SAFETY: the copies call only `fork`, `close`, `read`, `unlink` and `_exit`, which are safe after a fork, and
    // they never return. The path ends with a NUL, and `waitpid` allows a null status.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            if libc::fork() == 0 {
                drop(writer);
                let _ = reader.read(&mut [0]);
                libc::unlink(path.as_ptr());
            }
            libc::_exit(0);
        } else if child > 0 {
            libc::waitpid(child, std::ptr::null_mut(), 0);
        }
    }
    Ok(writer)
}
