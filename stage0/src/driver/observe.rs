//! `--time`, `--verify`, `--dump-after` and `--dump-diff`: watching the phases and passes from any thread.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Mutex;
use std::time::Duration;

use ir::{Decls, Func, Sym};
use similar::TextDiff;

use super::lock::lock;
use super::progress::Progress;
use crate::host::Host;
use crate::options::Inspection;

thread_local! {
    static PASS_START: Cell<Duration> = const { Cell::new(Duration::ZERO) };
    /// The text of each function as the running pass found it.
    static BEFORE: Cell<BTreeMap<Sym, String>> = const { Cell::new(BTreeMap::new()) };
}

pub struct Observer<'a> {
    host: &'a dyn Host,
    options: &'a Inspection,
    progress: Option<&'a Progress>,
    start: Duration,
    /// Each step's time over all threads, in the order of their first runs.
    times: Mutex<Vec<(&'static str, Duration)>>,
    /// Text, and the number of the function's symbol to sort it by.
    dumps: Mutex<Vec<(usize, String)>>,
    /// The first thing that the verifier found.
    fault: Mutex<Option<String>>,
}

impl<'a> Observer<'a> {
    pub fn new(host: &'a dyn Host, options: &'a Inspection, progress: Option<&'a Progress>) -> Observer<'a> {
        let (times, dumps, fault) = Default::default();
        Observer { host, options, progress, start: host.clock(), times, dumps, fault }
    }

    pub fn watches_passes(&self) -> bool {
        self.options.reports() || self.options.verify
    }

    pub fn time<T>(&self, step: &'static str, work: impl FnOnce() -> T) -> T {
        self.progress.inspect(|progress| progress.start_step(step));
        let mut finished = self.laps();
        let result = work();
        finished(step);
        result
    }

    /// Starts a row of steps. Call the result with each step's name as it ends.
    pub fn laps(&self) -> impl FnMut(&'static str) {
        let mut start = self.options.time.then(|| self.host.clock());
        move |step| {
            if let Some(start) = &mut start {
                *start = self.add_time(step, *start);
            }
        }
    }

    /// Counts the time since `start`, and gives the present.
    fn add_time(&self, step: &'static str, start: Duration) -> Duration {
        let now = self.host.clock();
        let time = now - start;
        let mut times = lock(&self.times);
        match times.iter_mut().find(|(name, _)| *name == step) {
            Some((_, total)) => *total += time,
            None => times.push((step, time)),
        }
        now
    }

    pub fn pass(&self, event: opt::Event) {
        let compares = self.options.dump_diff.iter().any(|pass| pass == event.pass);
        if !event.done {
            if compares {
                BEFORE.set(texts(event));
            }
            return PASS_START.set(self.host.clock());
        }
        if self.options.time {
            self.add_time(event.pass, PASS_START.get());
        }
        if compares {
            self.compare(event, BEFORE.take());
        }
        for func in event.funcs {
            if self.options.dump_after.iter().any(|pass| pass == event.pass) {
                let text = format!("; after {}\n{}\n", event.pass, ir::text::print_func(event.decls, func));
                lock(&self.dumps).push((func.sym.index(), text));
            }
            self.verify(event.pass, event.decls, func);
        }
    }

    /// Keeps a diff for each function that a pass has changed, made or dropped.
    fn compare(&self, event: opt::Event, before: BTreeMap<Sym, String>) {
        let after = texts(event);
        for sym in before.keys().chain(after.keys().filter(|sym| !before.contains_key(sym))) {
            let [old, new] = [&before, &after].map(|texts| texts.get(sym).map_or("", String::as_str));
            if old != new {
                let name = event.decls[*sym].name.escape_debug();
                let [first, second] = ["before", "after"].map(|when| format!("{name} {when} {}", event.pass));
                let text = TextDiff::from_lines(old, new).unified_diff().header(&first, &second).to_string();
                lock(&self.dumps).push((sym.index(), text));
            }
        }
    }

    pub fn verify(&self, step: &str, decls: &Decls, func: &Func) {
        if ir::IS_WHOLE
            && self.options.verify
            && let Err(problem) = ir::verify(decls, func)
        {
            lock(&self.fault)
                .get_or_insert_with(|| format!("internal error: invalid IR after {step}: {problem}"));
        }
    }

    /// Fails once the verifier has, so that invalid IR goes no further.
    pub fn verified(&self) -> Result<(), String> {
        if self.options.verify { lock(&self.fault).clone().map_or(Ok(()), Err) } else { Ok(()) }
    }

    /// The dumps, and then the times.
    pub fn report(&self) -> String {
        let mut dumps = lock(&self.dumps);
        dumps.sort_by_key(|&(sym, _)| sym);
        let mut text: String = dumps.iter().map(|(_, dump)| dump.as_str()).collect();
        if ir::IS_WHOLE && self.options.time {
            let total = ("total (wall clock)", self.host.clock() - self.start);
            for (step, time) in lock(&self.times).iter().chain([&total]) {
                let _ = writeln!(text, "{:10.2} ms  {step}", time.as_secs_f64() * 1e3);
            }
        }
        text
    }
}

fn texts(event: opt::Event) -> BTreeMap<Sym, String> {
    event.funcs.iter().map(|func| (func.sym, ir::text::print_func_by_index(event.decls, func))).collect()
}
