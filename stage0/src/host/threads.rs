//! The native host's threads.

use std::cell::Cell;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{io, thread};

/// Only the pages that are touched cost anything.
const STACK_SIZE: usize = 64 << 20;
const TICK: Duration = Duration::from_millis(200);

thread_local! {
    static HAS_LARGE_STACK: Cell<bool> = const { Cell::new(false) };
}

fn spawn<'scope>(
    scope: &'scope thread::Scope<'scope, '_>,
    work: impl FnOnce() + Send + 'scope,
) -> io::Result<thread::ScopedJoinHandle<'scope, ()>> {
    thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, || {
        HAS_LARGE_STACK.set(true);
        work();
    })
}

pub fn on_large_stack(work: &mut (dyn FnMut() + Send)) {
    let ran = !HAS_LARGE_STACK.get() && thread::scope(|scope| spawn(scope, &mut *work).is_ok());
    if !ran {
        work();
    }
}

pub fn on_threads(count: usize, worker: &(dyn Fn() + Sync)) {
    beside(count.saturating_sub(1), worker, worker);
}

/// Runs `main` on this thread, and meanwhile `helper` on up to `count` others.
pub fn beside<T>(count: usize, helper: &(dyn Fn() + Sync), main: impl FnOnce() -> T) -> T {
    thread::scope(|scope| {
        // If the system refuses a thread, the others do its share.
        (0..count).map_while(|_| spawn(scope, helper).ok()).for_each(drop);
        main()
    })
}

pub fn with_ticks(tick: &(dyn Fn() + Sync), work: &mut dyn FnMut()) {
    thread::scope(|scope| {
        let (_alive_while_working, end) = mpsc::channel::<()>();
        let _ = thread::Builder::new().spawn_scoped(scope, move || {
            while end.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                tick();
            }
        });
        work();
    });
}
