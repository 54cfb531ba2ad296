//! What `ulimit` allows this process.

#[cfg(target_env = "gnu")]
type Resource = libc::__rlimit_resource_t;
#[cfg(not(target_env = "gnu"))]
type Resource = libc::c_int;

pub fn limit_of(resource: Resource) -> u64 {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the pointer is to a limit.
    unsafe { libc::getrlimit(resource, &mut limit) };
    limit.rlim_cur
}

/// To write past it raises a signal, which would end a program that is running here.
pub fn largest_file() -> u64 {
    limit_of(libc::RLIMIT_FSIZE)
}
