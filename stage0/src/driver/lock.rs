//! Takes a lock that workers share.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A panic in one worker reaches the caller anyway, so the others need not add theirs.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
