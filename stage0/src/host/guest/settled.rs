//! Opens a file in such a state that its identity will show any later change, so that no one need read it to know.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::time::{Duration, UNIX_EPOCH};

use crate::host::cache_folder::identity;

const FINE_TICK: Duration = Duration::from_millis(20);
const COARSE_TICK: Duration = Duration::from_secs(3);
const F_SETSIG: libc::c_int = 10;

pub struct Settled {
    file: File,
    status: Metadata,
}

impl Settled {
    /// Only a regular file. To open a pipe would take what its writer has to say.
    pub fn open(path: &str) -> Option<Settled> {
        fs::metadata(path).ok().filter(|status| status.is_file() && path != "-")?;
        let file = File::open(path).ok()?;
        Some(Settled { status: file.metadata().ok()?, file })
    }

    pub fn size(&self) -> u64 {
        self.status.len()
    }

    pub fn identity(&self) -> String {
        identity(&self.status)
    }

    pub fn first_bytes<const N: usize>(&self) -> Option<[u8; N]> {
        let mut bytes = [0; N];
        self.file.read_exact_at(&mut bytes, 0).ok().map(|()| bytes)
    }

    /// Fails unless what it has copied is all that will ever have this identity.
    pub fn copy_to(&self, copy: &mut impl Write) -> io::Result<()> {
        let is_still = self.outwait_tick().is_some()
            && !self.has_writer()
            && io::copy(&mut (&self.file).take(self.size()), copy)? == self.size()
            && identity(&self.file.metadata()?) == self.identity();
        if is_still { Ok(()) } else { Err(io::ErrorKind::ResourceBusy.into()) }
    }

    /// Two changes within one tick of the file system's clock get the same time. Gives nothing if the wait is long.
    fn outwait_tick(&self) -> Option<()> {
        let (seconds, nanoseconds) = (self.status.ctime().try_into().ok()?, self.status.ctime_nsec() as u32);
        let age = (UNIX_EPOCH + Duration::new(seconds, nanoseconds)).elapsed().ok()?;
        let left = if nanoseconds == 0 { COARSE_TICK } else { FINE_TICK }.saturating_sub(age);
        (left <= FINE_TICK).then(|| std::thread::sleep(left))
    }

    /// Whoever has the file mapped can write to a page again and leave its times alone. Linux then refuses a lease.
    fn has_writer(&self) -> bool {
        let descriptor = self.file.as_raw_fd();
        // SAFETY: the descriptor is open, and the calls take only numbers. A writer who comes while the lease is held
        // is announced by a signal, so that is made one which does nothing.
        unsafe {
            libc::fcntl(descriptor, F_SETSIG, libc::SIGURG);
            let is_refused = libc::fcntl(descriptor, libc::F_SETLEASE, libc::F_RDLCK) != 0
                && io::Error::last_os_error().kind() == io::ErrorKind::WouldBlock;
            libc::fcntl(descriptor, libc::F_SETLEASE, libc::F_UNLCK);
            is_refused
        }
    }
}
