//! The optimizer of bootlift.
//!
//! [`optimize_module`] does the work that needs the whole program. After it each function is a job
//! of its own for an [`Optimizer`], which may also be given functions that no module pass has seen.

mod analysis;
mod code;
mod duplicate;
mod facts;
mod loops;
mod module;
mod pipeline;
pub mod profile;
mod scalar;
mod vector;

use ir::{Decls, Func};

pub use facts::Facts;
pub use module::{optimize_joined, optimize_lifted, optimize_module, prepare_for_export};
pub use pipeline::Optimizer;
pub use vector::Vectorizing;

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
    pub cpu: ir::Cpu,
    /// Leaves alone the functions whose symbol's number is this or more, to bisect a miscompile.
    pub limit: Option<u32>,
    /// Assumes nothing about functions that have the C library's names.
    pub no_builtins: bool,
    /// Another file may replace an export that is not hidden, so a call of one may do anything.
    pub interposable: bool,
    /// Gives every stack slot a place of its own.
    pub no_sharing: bool,
    /// The [total](profile::Profile::total) of the profile, beside which a count is hot or not.
    pub profile_total: u64,
    pub vectorizing: Vectorizing,
    pub observer: Option<&'a (dyn Fn(Event) + Sync)>,
}

impl Options<'_> {
    /// Whether `func` is to be optimized.
    fn covers(&self, func: &Func) -> bool {
        self.level != Level::O0 && self.limit.is_none_or(|limit| func.sym.0 < limit) && !func.attributes.naked
    }

    /// Whether `func` may grow where its counts say that this pays.
    fn spends_on(&self, func: &Func) -> bool {
        func.has_run() && matches!(self.level, Level::O2 | Level::O3) && self.covers(func)
    }

    /// Whether it pays to add `size` instructions, to speed up something that training ran this often.
    fn pays(&self, runs: f32, size: u32) -> bool {
        /// The share of the profile's total that is worth one instruction.
        const PRICE: f32 = 1e-6;
        runs >= (PRICE * self.profile_total as f32).max(1.0) * (1 + size) as f32
    }

    fn tell(&self, pass: &'static str, done: bool, decls: &Decls, funcs: &[Func]) {
        if let Some(observer) = self.observer {
            observer(Event { pass, done, decls, funcs });
        }
    }
}

/// Runs a worker on any number of threads at once, at least one, and returns when all have ended.
pub type Threads<'a> = &'a dyn Fn(&(dyn Fn() + Sync));

/// The name of every pass.
pub fn pass_names() -> impl Iterator<Item = &'static str> {
    module::PASSES.into_iter().chain(pipeline::PASSES.iter().map(|pass| pass.name))
}
