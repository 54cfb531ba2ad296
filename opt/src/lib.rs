//! The optimizer of bootlift.
//!
//! [`optimize_module`] does the work that needs the whole program. After it each function is a job
//! of its own for an [`Optimizer`], which may also be given functions that no module pass has seen.

use ir::{Decls, Func, Module};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Level {
    O0,
    O1,
    #[default]
    O2,
    O3,
    Os,
}

/// Told to an observer twice for each pass that runs, on the thread that runs it.
#[derive(Clone, Copy)]
pub struct Event<'a> {
    pub pass: &'static str,
    /// False just before the pass, and true just after.
    pub done: bool,
    pub decls: &'a Decls,
    /// The function that the pass works on, or all of them.
    pub funcs: &'a [Func],
}

#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    pub level: Level,
    /// Leaves alone the functions whose symbol's number is this or more, to bisect a miscompile.
    pub limit: Option<u32>,
    pub observer: Option<&'a (dyn Fn(Event) + Sync)>,
}

/// Runs a worker on any number of threads at once, at least one, and returns when all have ended.
pub type Threads<'a> = &'a dyn Fn(&(dyn Fn() + Sync));

/// What module passes have learned about symbols. The default knows nothing.
#[derive(Default)]
pub struct Facts {}

/// The name of every pass.
pub fn pass_names() -> impl Iterator<Item = &'static str> {
    std::iter::empty()
}

/// Call it at every level. Symbols that are not `Internal` are taken to be used from outside.
pub fn optimize_module(_module: &mut Module, _options: &Options, _threads: Threads) -> Facts {
    Facts::default()
}

/// Runs the function passes. Keep one for each thread, since it reuses its storage.
#[derive(Default)]
pub struct Optimizer {}

impl Optimizer {
    pub fn optimize(&mut self, _func: &mut Func, _decls: &Decls, _facts: &Facts, _options: &Options) {}
}
