//! Makes a file that has its name only once it is whole, where the system can do that.

use std::fs::{File, OpenOptions};
use std::io;
use std::os::fd::IntoRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

/// Fails if `path` exists. After any other error the caller must remove it. `fill` may get a second file.
pub fn create(path: &Path, mode: u32, fill: impl Fn(&mut File) -> io::Result<()>) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    if let Some(mut file) = nameless::open_beside(path, mode) {
        fill(&mut file)?;
        if nameless::link(&file, path).is_ok() {
            return close(file);
        }
    }
    let mut file = OpenOptions::new().write(true).create_new(true).mode(mode).open(path)?;
    fill(&mut file)?;
    close(file)
}

/// A network's file system may report a full disk only now, and dropping the file would not tell.
fn close(file: File) -> io::Result<()> {
    // SAFETY: the descriptor is open, and `into_raw_fd` has taken it from its only owner.
    if unsafe { libc::close(file.into_raw_fd()) } == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// A file without a name vanishes with its process, however that ends. Not every file system has them, and
/// naming one needs `/proc`.
#[cfg(target_os = "linux")]
mod nameless {
    use std::ffi::CString;
    use std::fs::{File, OpenOptions};
    use std::io;
    use std::os::fd::AsRawFd;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::MetadataExt;
    use std::os::unix::fs::OpenOptionsExt;
    use std::path::Path;

    pub fn open_beside(path: &Path, mode: u32) -> Option<File> {
        let folder = Path::new(".").join(path.parent()?);
        let file =
            OpenOptions::new().write(true).custom_flags(libc::O_TMPFILE).mode(mode).open(folder).ok()?;
        // Old kernels forget the umask here on some file systems, which leaves the file open to everyone.
        (file.metadata().ok()?.mode() & libc::S_IWOTH == 0).then_some(file)
    }

    pub fn link(file: &File, path: &Path) -> io::Result<()> {
        let from = CString::new(format!("/proc/self/fd/{}", file.as_raw_fd()))?;
        let to = CString::new(path.as_os_str().as_bytes())?;
        let here = libc::AT_FDCWD;
        // SAFETY: both paths end with a NUL, and outlive the call.
        let status = unsafe { libc::linkat(here, from.as_ptr(), here, to.as_ptr(), libc::AT_SYMLINK_FOLLOW) };
        if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
    }
}
