//! The line that a terminal shows while a slow compile runs.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use super::lock::lock;
use crate::host::{Host, Stream};

/// A compile that is done sooner shows nothing.
const PATIENCE: Duration = Duration::from_secs(1);
const ERASE_LINE: &str = "\r\x1b[K";

#[derive(Default)]
pub struct Progress {
    step: Mutex<&'static str>,
    /// The cost of the parallel jobs at hand, and of those among them that are finished.
    total: AtomicUsize,
    done: AtomicUsize,
}

impl Progress {
    pub fn start_step(&self, step: &'static str) {
        *lock(&self.step) = step;
    }

    pub fn start_jobs(&self, cost: usize) {
        self.done.store(0, Relaxed);
        self.total.store(cost, Relaxed);
    }

    pub fn finish_job(&self, cost: usize) {
        self.done.fetch_add(cost, Relaxed);
    }

    /// Keeps the line up to date during `work`, and erases it afterward.
    pub fn show_during(&self, host: &dyn Host, work: &mut dyn FnMut()) {
        let (start, shown) = (host.clock(), AtomicBool::new(false));
        let print = |text: &str| drop(host.print(Stream::Stderr, format!("{ERASE_LINE}{text}").as_bytes()));
        let tick = || {
            let elapsed = host.clock() - start;
            if elapsed >= PATIENCE {
                shown.store(true, Relaxed);
                print(&format!("bootlift: {} ({} s)", self.describe(), elapsed.as_secs()));
            }
        };
        host.with_ticks(&tick, work);
        if shown.into_inner() {
            print("");
        }
    }

    fn describe(&self) -> String {
        let (done, total) = (self.done.load(Relaxed) as u64, self.total.load(Relaxed) as u64);
        if (1..total).contains(&done) {
            format!("compiling, {}%", done * 100 / total)
        } else {
            lock(&self.step).to_string()
        }
    }
}
