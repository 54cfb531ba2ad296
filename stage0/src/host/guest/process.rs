//! Does for a guest what `exec` would: gives it a first stack, and the signals as bootlift found them.

use std::ffi::{CString, OsString};
use std::os::unix::ffi::OsStrExt;
use std::{io, mem, ptr, thread};

use memmap2::{MmapMut, MmapOptions};

use super::memory::PAGE;
use crate::host::execute::environ;

const STACK_BYTES: usize = 8 << 20;
const STACK_ALIGN: usize = 16;
/// What the kernel says of the machine and the user, and not of bootlift's own file.
const INHERITED: [libc::c_ulong; 11] = [
    libc::AT_PAGESZ,
    libc::AT_RANDOM,
    libc::AT_HWCAP,
    libc::AT_HWCAP2,
    libc::AT_SYSINFO_EHDR,
    libc::AT_CLKTCK,
    libc::AT_SECURE,
    libc::AT_UID,
    libc::AT_EUID,
    libc::AT_GID,
    libc::AT_EGID,
];

pub struct Stack {
    map: MmapMut,
    used: usize,
    _arguments: Vec<CString>,
}

impl Stack {
    /// It holds the count of arguments, then those, the environment and the auxiliary vector, each ended by zero.
    pub fn new(arguments: &[OsString]) -> io::Result<Stack> {
        let arguments = arguments.iter().map(|word| CString::new(word.as_bytes()));
        let arguments = arguments.collect::<Result<Vec<_>, _>>()?;
        let mut words = vec![arguments.len()];
        words.extend(arguments.iter().map(|word| word.as_ptr() as usize).chain([0]));
        // SAFETY: the list ends with null, and nothing changes the environment.
        words.extend(
            (0..).map(|nth| unsafe { *environ.add(nth) } as usize).take_while(|&it| it != 0).chain([0]),
        );
        // SAFETY: `getauxval` takes any tag.
        let pair = |tag| [tag as usize, unsafe { libc::getauxval(tag) } as usize];
        words.extend(INHERITED.into_iter().flat_map(pair).chain([0, 0]));

        let bytes: Vec<u8> = words.into_iter().flat_map(usize::to_le_bytes).collect();
        let used = bytes.len().next_multiple_of(STACK_ALIGN);
        let mut map = MmapOptions::new().len(STACK_BYTES + used).stack().map_anon()?;
        map[STACK_BYTES..][..bytes.len()].copy_from_slice(&bytes);
        // SAFETY: the page is the mapping's first, which is never read or written from here.
        if unsafe { libc::mprotect(map.as_mut_ptr().cast(), PAGE, libc::PROT_NONE) } != 0 {
            return Err(io::Error::last_os_error());
        }
        Ok(Stack { map, used, _arguments: arguments })
    }

    pub fn pointer(&self) -> usize {
        self.map.as_ptr() as usize + self.map.len() - self.used
    }
}

/// Whether the compiler can stay without taking from what the user has allowed the program.
pub fn has_room() -> bool {
    [libc::RLIMIT_AS, libc::RLIMIT_DATA].into_iter().all(|resource| {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: the pointer is to a limit.
        unsafe { libc::getrlimit(resource, &mut limit) == 0 && limit.rlim_cur == libc::RLIM_INFINITY }
    })
}

/// Takes away the handlers of Rust and of bootlift, and blocks all signals here and in the threads to come. Gives
/// the mask that the guest is to have.
pub fn hand_over_signals() -> u64 {
    // SAFETY: all zero is a valid set, whose first word is the kernel's mask. The calls get valid or null pointers.
    unsafe {
        let (mut all, mut before) = (mem::zeroed(), mem::zeroed::<libc::sigset_t>());
        libc::sigfillset(&mut all);
        libc::pthread_sigmask(libc::SIG_SETMASK, &all, &mut before);
        for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGXFSZ] {
            if libc::signal(signal, libc::SIG_DFL) == libc::SIG_IGN {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
        libc::signal(libc::SIGPIPE, libc::SIG_DFL);
        let none = libc::stack_t { ss_sp: ptr::null_mut(), ss_flags: libc::SS_DISABLE, ss_size: 0 };
        libc::sigaltstack(&none, ptr::null_mut());
        ptr::from_ref(&before).cast::<u64>().read()
    }
}

/// Runs `main` on this thread, and meanwhile `helper` on up to `count` others.
pub fn beside<T>(count: usize, helper: &(dyn Fn() + Sync), main: impl FnOnce() -> T) -> T {
    thread::scope(|scope| {
        (0..count).map_while(|_| thread::Builder::new().spawn_scoped(scope, helper).ok()).for_each(drop);
        main()
    })
}
