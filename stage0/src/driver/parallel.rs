//! Pure jobs on all cores. Results come back in the jobs' order, so the output cannot depend on timing.

use std::cmp::Reverse;
use std::sync::Mutex;

use super::lock::lock;
use super::progress::Progress;
use crate::host::Host;

/// A thread is worth starting for this much work, in units of about one IR instruction.
const WORK_PER_THREAD: usize = 2000;

#[derive(Clone, Copy)]
pub struct Workers<'a> {
    pub host: &'a dyn Host,
    pub limit: Option<usize>,
    pub progress: Option<&'a Progress>,
}

impl Workers<'_> {
    /// How many threads to use for this much work.
    pub fn count(&self, work: usize) -> usize {
        match work / WORK_PER_THREAD {
            0 | 1 => 1,
            useful => useful.min(self.limit.unwrap_or_else(|| self.host.cores())),
        }
    }

    /// Runs each job, the costliest first. Each thread keeps one `state` for all its jobs.
    pub fn map<Job: Send, State, Done: Send>(
        &self,
        jobs: impl IntoIterator<Item = Job>,
        cost: impl Fn(&Job) -> usize + Sync,
        state: impl Fn() -> State + Sync,
        run: impl Fn(&mut State, Job) -> Done + Sync,
    ) -> Vec<Done> {
        let mut jobs: Vec<(usize, Job)> = jobs.into_iter().enumerate().collect();
        let total = jobs.iter().map(|(_, job)| cost(job)).sum();
        let threads = self.count(total).min(jobs.len());
        self.progress.inspect(|progress| progress.start_jobs(total));
        let run = |state: &mut State, job: Job| {
            let (cost, done) = (cost(&job), run(state, job));
            self.progress.inspect(|progress| progress.finish_job(cost));
            done
        };
        if threads <= 1 {
            let mut state = state();
            return jobs.into_iter().map(|(_, job)| run(&mut state, job)).collect();
        }
        jobs.sort_by_key(|(_, job)| Reverse(cost(job)));
        let results = Mutex::new(Vec::with_capacity(jobs.len()));
        let queue = Mutex::new(jobs.into_iter());
        self.host.on_threads(threads, &|| {
            let mut state = state();
            let taken = std::iter::from_fn(|| lock(&queue).next());
            let done: Vec<_> = taken.map(|(index, job)| (index, run(&mut state, job))).collect();
            lock(&results).extend(done);
        });
        let mut results = std::mem::take(&mut *lock(&results));
        results.sort_unstable_by_key(|&(index, _)| index);
        results.into_iter().map(|(_, done)| done).collect()
    }
}
