//! Tests of the optimizer. All of them run the IR, before and after, in a small interpreter.

mod arrays;
mod files;
mod generate;
mod interpret;
mod lanes;
mod random;

use bootlift_opt::{Event, Level, Optimizer, Options, optimize_module};
use ir::Module;

fn verify_after_pass(event: Event) {
    for func in event.funcs.iter().filter(|_| event.done) {
        ir::verify(event.decls, func).unwrap_or_else(|error| panic!("after {}: {error}", event.pass));
    }
}

fn checked(level: Level) -> Options<'static> {
    Options { level, observer: Some(&verify_after_pass), ..Options::default() }
}

/// Optimizes as the driver does, verifying after each pass.
fn optimize(module: &mut Module, level: Level) {
    optimize_with(module, &checked(level));
}

fn optimize_with(module: &mut Module, options: &Options) {
    let facts = optimize_module(module, options, &|worker| worker());
    let mut optimizer = Optimizer::default();
    for func in &mut module.funcs {
        optimizer.optimize(func, &module.decls, &facts, options);
    }
}

/// Runs function passes by name.
fn run_passes(module: &mut Module, names: &[&str]) {
    let (mut optimizer, facts) = (Optimizer::default(), Default::default());
    for func in &mut module.funcs {
        for name in names {
            assert!(
                optimizer.run_pass(name, func, &module.decls, &facts, &checked(Level::O3)),
                "no pass {name}"
            );
        }
    }
}
