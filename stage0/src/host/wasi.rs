//! The host layer on WASI preview 1, for `wasm32-unknown-unknown`, whose standard library does no I/O.
//!
//! WASI cannot name the machine or set a run bit. bootlift's runtime offers both through a reserved
//! descriptor and a reserved open flag, and other engines answer that there is no such descriptor.

use std::io::{self, ErrorKind, Read};
use std::mem::ManuallyDrop;
use std::time::Duration;

use wasip1::{Ciovec, Errno, Fd, Iovec};

use super::interface::{FileInfo, Host, Stream, WriteMode};
use super::reading::{entry_name, read_all};

const CONVENTION_FD: Fd = 0x626c_6674;
const OFLAGS_EXECUTABLE: wasip1::Oflags = 0x8000;
const FIRST_PREOPEN: Fd = 3;
const MAX_PATH: usize = 4096;
const PANIC_STATUS: u32 = 101;

pub struct Wasi {
    /// Each granted folder, and its absolute path with a slash at the end.
    preopens: Vec<(Fd, String)>,
    environment: Vec<Vec<u8>>,
    working_dir: String,
}

fn error(errno: Errno) -> io::Error {
    let kind = match errno {
        wasip1::ERRNO_NOENT => ErrorKind::NotFound,
        wasip1::ERRNO_ACCES => ErrorKind::PermissionDenied,
        wasip1::ERRNO_EXIST => ErrorKind::AlreadyExists,
        wasip1::ERRNO_PIPE => ErrorKind::BrokenPipe,
        wasip1::ERRNO_INTR | wasip1::ERRNO_AGAIN => ErrorKind::Interrupted,
        _ => ErrorKind::Other,
    };
    io::Error::new(kind, errno.message().trim().trim_end_matches('.'))
}

type Sizes = unsafe fn() -> Result<(usize, usize), Errno>;
type Strings = unsafe fn(*mut *mut u8, *mut u8) -> Result<(), Errno>;

/// The arguments or the environment. `sizes` and `get` are the two calls that WASI has for one of them.
fn strings(sizes: Sizes, get: Strings) -> Vec<Vec<u8>> {
    // SAFETY: the call takes no memory.
    let (count, size) = unsafe { sizes() }.unwrap_or_default();
    let (mut pointers, mut text) = (vec![std::ptr::null_mut(); count], vec![0; size]);
    // SAFETY: both buffers have the sizes that the host asked for.
    if unsafe { get(pointers.as_mut_ptr(), text.as_mut_ptr()) }.is_err() {
        return Vec::new();
    }
    text.split(|&byte| byte == 0).take(count).map(<[u8]>::to_vec).collect()
}

fn preopen(fd: Fd) -> Option<(Fd, String)> {
    // SAFETY: a folder is the only kind of preopen, so the union holds one.
    let mut name = vec![0; unsafe { wasip1::fd_prestat_get(fd).ok()?.u.dir.pr_name_len }];
    // SAFETY: the buffer has the length that is passed.
    unsafe { wasip1::fd_prestat_dir_name(fd, name.as_mut_ptr(), name.len()) }.ok()?;
    Some((fd, format!("{}/", join("", String::from_utf8_lossy(&name).trim_end_matches('\0')))))
}

/// `path` below the absolute `base`, without empty or `.` parts. The root is the empty string.
fn join(base: &str, path: &str) -> String {
    let parts = base.split('/').chain(path.split('/')).filter(|part| !matches!(*part, "" | "."));
    parts.flat_map(|part| ["/", part]).collect()
}

fn read_link(fd: Fd, path: &str) -> Option<String> {
    let mut text = vec![0; MAX_PATH];
    // SAFETY: the buffer has the length that is passed.
    let length = unsafe { wasip1::path_readlink(fd, path, text.as_mut_ptr(), text.len()) }.ok()?;
    text.truncate(length);
    String::from_utf8(text).ok()
}

fn write_all(fd: Fd, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        // SAFETY: the vector describes `bytes`.
        match unsafe { wasip1::fd_write(fd, &[Ciovec { buf: bytes.as_ptr(), buf_len: bytes.len() }]) }
            .map_err(error)
        {
            Ok(0) => return Err(ErrorKind::WriteZero.into()),
            Ok(written) => bytes = &bytes[written..],
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// Takes a whole entry off the front of what `fd_readdir` wrote, and gives the next one's cookie and its name.
fn take_entry<'a>(bytes: &mut &'a [u8]) -> Option<(u64, &'a [u8])> {
    let header = bytes.split_off(..size_of::<wasip1::Dirent>())?;
    // SAFETY: `header` has the size of a `Dirent`, which holds only integers.
    let entry = unsafe { header.as_ptr().cast::<wasip1::Dirent>().read_unaligned() };
    Some((entry.d_next, bytes.split_off(..entry.d_namlen as usize)?))
}

/// An open descriptor, which is closed when dropped.
struct File(Fd);

impl File {
    /// A full disk may show only now.
    fn close(self) -> io::Result<()> {
        // SAFETY: nothing else holds the descriptor, and it is not closed again.
        unsafe { wasip1::fd_close(ManuallyDrop::new(self).0) }.map_err(error)
    }
}

impl Read for File {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // SAFETY: the vector describes `buffer`.
        unsafe { wasip1::fd_read(self.0, &[Iovec { buf: buffer.as_mut_ptr(), buf_len: buffer.len() }]) }
            .map_err(error)
    }
}

impl Drop for File {
    fn drop(&mut self) {
        // SAFETY: nothing else holds the descriptor.
        let _ = unsafe { wasip1::fd_close(self.0) };
    }
}

impl Wasi {
    /// Also makes a panic print its message, which this target does not do by itself.
    pub fn start() -> Wasi {
        std::panic::set_hook(Box::new(|panic| {
            let _ = write_all(wasip1::FD_STDERR, format!("bootlift {panic}\n").as_bytes());
            // SAFETY: the call takes no memory.
            unsafe { wasip1::proc_exit(PANIC_STATUS) }
        }));
        let preopens = (FIRST_PREOPEN..).map_while(preopen).collect();
        let environment = strings(wasip1::environ_sizes_get, wasip1::environ_get);
        let mut host = Wasi { preopens, environment, working_dir: String::new() };
        host.working_dir = host.variable("PWD").unwrap_or_default();
        host
    }

    pub fn exit(&self, status: u8) {
        // SAFETY: the call takes no memory.
        unsafe { wasip1::proc_exit(status.into()) }
    }

    /// The granted folder that is closest to a path, and the path within it.
    fn resolve(&self, path: &str) -> io::Result<(Fd, String)> {
        let absolute = join(if path.starts_with('/') { "" } else { &self.working_dir }, path) + "/";
        let within = self.preopens.iter().filter_map(|(fd, name)| Some((*fd, absolute.strip_prefix(name)?)));
        let (fd, relative) =
            within.min_by_key(|(_, relative)| relative.len()).ok_or(error(wasip1::ERRNO_NOENT))?;
        Ok((fd, relative.strip_suffix('/').unwrap_or(".").to_string()))
    }

    fn open(
        &self,
        path: &str,
        oflags: wasip1::Oflags,
        rights: wasip1::Rights,
        flags: wasip1::Fdflags,
    ) -> io::Result<File> {
        let (dir, path) = self.resolve(path)?;
        // SAFETY: the call reads only `path`.
        unsafe { wasip1::path_open(dir, wasip1::LOOKUPFLAGS_SYMLINK_FOLLOW, &path, oflags, rights, 0, flags) }
            .map(File)
            .map_err(error)
    }
}

impl Host for Wasi {
    fn arguments(&self) -> Result<Vec<String>, String> {
        let arguments = strings(wasip1::args_sizes_get, wasip1::args_get).into_iter().skip(1);
        arguments
            .map(|raw| String::from_utf8(raw).map_err(|raw| String::from_utf8_lossy(raw.as_bytes()).into()))
            .collect()
    }

    fn program_name(&self) -> Option<String> {
        String::from_utf8(strings(wasip1::args_sizes_get, wasip1::args_get).into_iter().next()?).ok()
    }

    fn variable(&self, name: &str) -> Option<String> {
        let value = self
            .environment
            .iter()
            .find_map(|entry| entry.strip_prefix(name.as_bytes())?.strip_prefix(b"="))?;
        String::from_utf8(value.to_vec()).ok()
    }

    fn target(&self) -> Option<String> {
        read_link(CONVENTION_FD, "target")
    }

    fn cpu(&self) -> &'static str {
        "x86-64-v2"
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let file = self.open(path, 0, wasip1::RIGHTS_FD_READ | wasip1::RIGHTS_FD_FILESTAT_GET, 0)?;
        // SAFETY: the call takes no memory.
        let size = unsafe { wasip1::fd_filestat_get(file.0) }.map_err(error)?.size;
        read_all(file, size)
    }

    fn read_stdin(&self) -> io::Result<Vec<u8>> {
        read_all(&mut *ManuallyDrop::new(File(wasip1::FD_STDIN)), 0)
    }

    fn info(&self, path: &str) -> Option<FileInfo> {
        let (dir, path) = self.resolve(path).ok()?;
        // SAFETY: the call reads only `path`.
        let stat =
            unsafe { wasip1::path_filestat_get(dir, wasip1::LOOKUPFLAGS_SYMLINK_FOLLOW, &path) }.ok()?;
        Some(FileInfo {
            identity: (stat.dev, stat.ino),
            regular: stat.filetype == wasip1::FILETYPE_REGULAR_FILE,
        })
    }

    fn read_link(&self, path: &str) -> Option<String> {
        let (dir, path) = self.resolve(path).ok()?;
        read_link(dir, &path)
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        let folder = self.open(path, wasip1::OFLAGS_DIRECTORY, wasip1::RIGHTS_FD_READDIR, 0)?;
        let (mut names, mut cookie, mut buffer) = (Vec::new(), 0, vec![0; 4 * MAX_PATH]);
        loop {
            // SAFETY: the buffer has the length that is passed.
            let used = unsafe { wasip1::fd_readdir(folder.0, buffer.as_mut_ptr(), buffer.len(), cookie) };
            let mut rest = &buffer[..used.map_err(error)?];
            // A full buffer may end within an entry, which the next call then starts with.
            let is_last = rest.len() < buffer.len();
            while let Some((next_cookie, name)) = take_entry(&mut rest) {
                cookie = next_cookie;
                if !matches!(name, b"." | b"..") {
                    names.push(entry_name(name.to_vec())?);
                }
            }
            if is_last {
                return Ok(names);
            }
        }
    }

    fn write(&self, path: &str, bytes: &[u8], mode: WriteMode) -> io::Result<()> {
        let create = wasip1::OFLAGS_CREAT | wasip1::OFLAGS_EXCL;
        // Some engines trap on an unknown flag, so only a runtime that knows its target is shown ours.
        let (oflags, flags) = match mode {
            WriteMode::New { executable: true } if self.target().is_some() => (create | OFLAGS_EXECUTABLE, 0),
            WriteMode::New { .. } => (create, 0),
            WriteMode::Existing => (0, wasip1::FDFLAGS_APPEND),
        };
        let file = self.open(path, oflags, wasip1::RIGHTS_FD_WRITE, flags)?;
        write_all(file.0, bytes)?;
        file.close()
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        let ((from_dir, from), (to_dir, to)) = (self.resolve(from)?, self.resolve(to)?);
        // SAFETY: the call reads only the two paths.
        unsafe { wasip1::path_rename(from_dir, &from, to_dir, &to) }.map_err(error)
    }

    fn remove(&self, path: &str) -> io::Result<()> {
        let (dir, path) = self.resolve(path)?;
        // SAFETY: the call reads only `path`.
        unsafe { wasip1::path_unlink_file(dir, &path) }.map_err(error)
    }

    fn print(&self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        write_all(if stream == Stream::Stdout { wasip1::FD_STDOUT } else { wasip1::FD_STDERR }, bytes)
    }

    fn stderr_is_terminal(&self) -> bool {
        // SAFETY: the call takes no memory.
        unsafe { wasip1::fd_fdstat_get(wasip1::FD_STDERR) }.is_ok_and(|stat| {
            stat.fs_filetype == wasip1::FILETYPE_CHARACTER_DEVICE
                && stat.fs_rights_base & wasip1::RIGHTS_FD_SEEK == 0
        })
    }

    fn clock(&self) -> Duration {
        // SAFETY: the call takes no memory.
        Duration::from_nanos(unsafe { wasip1::clock_time_get(wasip1::CLOCKID_MONOTONIC, 1) }.unwrap_or(0))
    }

    fn cores(&self) -> usize {
        1
    }

    /// The build script has made the only stack large.
    fn on_large_stack(&self, work: &mut (dyn FnMut() + Send)) {
        work();
    }

    fn on_threads(&self, _count: usize, worker: &(dyn Fn() + Sync)) {
        worker();
    }
}
