//! The native host's threads and stacks.

use std::cell::Cell;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{io, thread};

use corosensei::stack::DefaultStack;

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

/// Stays on this thread. Another would cost a small compile a tenth of its time, with the heap of its own that it gets.
pub fn on_large_stack(work: &mut (dyn FnMut() + Send)) {
    struct Leaving;
    impl Drop for Leaving {
        fn drop(&mut self) {
            HAS_LARGE_STACK.set(false);
        }
    }
    let stack = (!HAS_LARGE_STACK.get()).then(|| DefaultStack::new(STACK_SIZE).ok()).flatten();
    let Some(stack) = stack else { return work() };
    HAS_LARGE_STACK.set(true);
    let _even_by_panic = Leaving;
    corosensei::on_stack(stack, work);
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
