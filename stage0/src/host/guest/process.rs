//! Does for a guest what `exec` would: gives it a first stack, and default actions for signals.

use std::ffi::{CString, OsString};
use std::os::unix::ffi::OsStrExt;
use std::{io, mem, ptr};

use memmap2::{MmapMut, MmapOptions};

use super::memory::PAGE;
use crate::host::execute::environ;
use crate::host::limits::limit_of;

const STACK_BYTES: usize = 8 << 20;
/// The compiler works on the first thread, and nothing in it recurses over a module.
const COMPILER_STACK_BYTES: u64 = 1 << 20;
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
    let is_unlimited = |resource| limit_of(resource) == libc::RLIM_INFINITY;
    is_unlimited(libc::RLIMIT_AS)
        && is_unlimited(libc::RLIMIT_DATA)
        && limit_of(libc::RLIMIT_STACK) >= COMPILER_STACK_BYTES
}

/// The signals that are blocked while each side runs, as the kernel's masks.
pub struct Masks {
    pub guest: u64,
    pub host: u64,
}

/// Takes away bootlift's own handlers, and blocks here and in the threads to come those for which the guest may have
/// one, since that must not run on the compiler's thread pointer. A module's runtime handles only faults.
pub fn hand_over_signals(may_handle_any: bool) -> Masks {
    const FAULTS: [libc::c_int; 3] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL];
    // SAFETY: all zero is a valid set, whose first word is the kernel's mask. The calls get valid or null pointers.
    unsafe {
        let [mut held, mut inherited] = [mem::zeroed::<libc::sigset_t>(); 2];
        FAULTS.into_iter().for_each(|signal| _ = libc::sigaddset(&mut held, signal));
        if may_handle_any {
            libc::sigfillset(&mut held);
        }
        libc::pthread_sigmask(libc::SIG_BLOCK, &held, &mut inherited);
        for signal in FAULTS.into_iter().chain([libc::SIGXFSZ]) {
            if libc::signal(signal, libc::SIG_DFL) == libc::SIG_IGN {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
        libc::signal(libc::SIGPIPE, libc::SIG_DFL);
        let none = libc::stack_t { ss_sp: ptr::null_mut(), ss_flags: libc::SS_DISABLE, ss_size: 0 };
        libc::sigaltstack(&none, ptr::null_mut());
        let [held, guest] = [held, inherited].map(|set| ptr::from_ref(&set).cast::<u64>().read());
        Masks { guest, host: guest | held }
    }
}
