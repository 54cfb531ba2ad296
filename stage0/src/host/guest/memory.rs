//! Memory at the fixed addresses that a static executable is linked for.
//!
//! No page is ever writable and executable. To change code is to take execution away for that long, so no other
//! thread may be running it.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::AsRawFd;

use link::Access;

/// The largest that a kernel for this machine may have.
pub const PAGE: usize = if cfg!(target_arch = "aarch64") { 64 << 10 } else { 4 << 10 };

#[derive(Clone, Copy)]
pub struct Region {
    /// A multiple of [`PAGE`].
    pub address: usize,
    pub size: usize,
    pub access: Access,
}

/// What a region starts with. The rest of it is zero.
pub enum Contents<'a> {
    Bytes(&'a [u8]),
    /// Whole pages of a file, which are read when they are touched and copied when they are written.
    Mapped(&'a File, Range<usize>),
}

#[derive(Default)]
pub struct Memory {
    regions: Vec<Region>,
}

fn protection(access: Access) -> libc::c_int {
    match access {
        Access::Read | Access::Relocate => libc::PROT_READ,
        Access::Execute => libc::PROT_READ | libc::PROT_EXEC,
        Access::Write => libc::PROT_READ | libc::PROT_WRITE,
    }
}

impl Memory {
    /// Fails if anything lies there already.
    pub fn add(&mut self, region: Region, contents: Contents) -> io::Result<()> {
        let Region { address, size, access } = region;
        if !address.is_multiple_of(PAGE) {
            return Err(io::Error::other("it is linked for smaller pages"));
        }
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: without `MAP_FIXED` the address is only a hint, so nothing is replaced.
        let start = unsafe { libc::mmap(address as *mut _, size, protection(access), flags, -1, 0) };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        self.regions.push(Region { address: start as usize, ..region });
        match contents {
            _ if start as usize != address => Err(io::ErrorKind::AddrInUse.into()),
            Contents::Bytes(bytes) => self.write(address, bytes),
            Contents::Mapped(_, range) if range.is_empty() => Ok(()),
            Contents::Mapped(file, range) => {
                assert!(range.len() <= size.next_multiple_of(PAGE));
                let (flags, offset) = (libc::MAP_PRIVATE | libc::MAP_FIXED, range.start as libc::off_t);
                // SAFETY: this replaces only a part of what was just mapped.
                let mapped = unsafe {
                    libc::mmap(start, range.len(), protection(access), flags, file.as_raw_fd(), offset)
                };
                if mapped == start { Ok(()) } else { Err(io::Error::last_os_error()) }
            }
        }
    }

    pub fn regions(&self) -> &[Region] {
        &self.regions
    }

    pub fn region_at(&self, address: usize) -> Region {
        let holds = |region: &&Region| address.wrapping_sub(region.address) < region.size;
        *self.regions.iter().find(holds).expect("the address is the guest's")
    }

    fn region_of(&self, range: &Range<usize>) -> Region {
        let region = self.region_at(range.start);
        assert!(
            range.start <= range.end && range.end <= (region.address + region.size).next_multiple_of(PAGE)
        );
        region
    }

    pub fn bytes(&self, range: Range<usize>) -> &[u8] {
        self.region_of(&range);
        // SAFETY: the range is mapped and readable, and the guest runs only while it has this memory to itself.
        unsafe { std::slice::from_raw_parts(range.start as *const u8, range.len()) }
    }

    /// The range must lie in one region.
    pub fn change<T>(&mut self, range: Range<usize>, edit: impl FnOnce(&mut [u8]) -> T) -> io::Result<T> {
        let access = self.region_of(&range).access;
        let protect = |to| {
            let start = range.start / PAGE * PAGE;
            // SAFETY: the pages belong to one of the regions.
            let status = unsafe { libc::mprotect(start as *mut _, range.end - start, protection(to)) };
            if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
        };
        if access != Access::Write {
            protect(Access::Write)?;
        }
        // SAFETY: the range is mapped and writable, and nothing else refers to it while `self` is borrowed.
        let bytes = unsafe { std::slice::from_raw_parts_mut(range.start as *mut u8, range.len()) };
        let result = edit(bytes);
        if access != Access::Write {
            protect(access)?;
        }
        if access == Access::Execute {
            dynasmrt::cache_control::synchronize_icache(bytes);
            dynasmrt::cache_control::prepare_for_execution(bytes);
        }
        Ok(result)
    }

    pub fn write(&mut self, address: usize, bytes: &[u8]) -> io::Result<()> {
        self.change(address..address + bytes.len(), |place| place.copy_from_slice(bytes))
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        for region in &self.regions {
            // SAFETY: `add` mapped it, and nothing borrows it any longer.
            unsafe { libc::munmap(region.address as *mut _, region.size) };
        }
    }
}
