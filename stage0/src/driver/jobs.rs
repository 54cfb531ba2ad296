//! One job for each function, on all cores: it lifts the body if need be, optimizes it, and hands it to an emitter.
//!
//! A job keeps only what the emitter made, so the IR of a whole wasm module is never held. Each thread has one
//! `state` of the emitter's, which it reuses from function to function.

use ir::{Builder, Decls, Func};
use opt::{Facts, Optimizer};
use wasm_lift::{Lifter, Wasm};

use super::context::{Context, Error};
use super::optimize;
use super::products::Unit;

/// About how many bytes of a body make one IR instruction.
const BYTES_PER_INSTRUCTION: usize = 3;

/// What one thread reuses from body to body.
#[derive(Default)]
pub struct Lifting {
    lifter: Lifter,
    builder: Builder,
    optimizer: Optimizer,
    facts: Facts,
}

impl Lifting {
    pub fn lift(
        &mut self,
        cx: &Context,
        decls: &Decls,
        wasm: &Wasm,
        body: usize,
        optimizes: bool,
    ) -> Result<&mut Func, Error> {
        let Lifting { lifter, builder, optimizer, facts } = self;
        cx.observer.time("lift", || lifter.lift(wasm, decls, body, builder))?;
        cx.observer.verify("lifting", decls, &builder.func);
        cx.observer.verified()?;
        if optimizes {
            optimize::function(cx, optimizer, decls, facts, &mut builder.func)?;
        }
        Ok(&mut builder.func)
    }
}

/// Finishes a unit's bodies, and then the functions that it holds, which it gives up.
pub fn all<State, T: Send>(
    cx: &Context,
    unit: &mut Unit,
    optimizes_bodies: bool,
    state: impl Fn() -> State + Sync,
    finish: impl Fn(&mut State, &Decls, &mut Func) -> Result<T, Error> + Sync,
) -> Result<Vec<T>, Error> {
    let Some(wasm) = unit.bodies.take() else { return held(cx, unit, state, finish) };
    let mut done = bodies(cx, &unit.module.decls, &wasm, optimizes_bodies, &state, &finish)?;
    done.extend(held(cx, unit, state, finish)?);
    Ok(done)
}

pub fn bodies<State, T: Send>(
    cx: &Context,
    decls: &Decls,
    wasm: &Wasm,
    optimizes: bool,
    state: impl Fn() -> State + Sync,
    finish: impl Fn(&mut State, &Decls, &mut Func) -> Result<T, Error> + Sync,
) -> Result<Vec<T>, Error> {
    let start = || (Lifting::default(), state());
    let run = |(lifting, state): &mut (Lifting, State), body| {
        finish(state, decls, lifting.lift(cx, decls, wasm, body, optimizes)?)
    };
    let cost = |&body: &usize| wasm.body_size(body) / BYTES_PER_INSTRUCTION + 1;
    cx.workers.map(0..wasm.body_count(), cost, start, run).into_iter().collect()
}

/// Takes the functions out of the module, so that each one's IR is freed as soon as it is finished.
pub fn held<State, T: Send>(
    cx: &Context,
    unit: &mut Unit,
    state: impl Fn() -> State + Sync,
    finish: impl Fn(&mut State, &Decls, &mut Func) -> Result<T, Error> + Sync,
) -> Result<Vec<T>, Error> {
    let (funcs, decls, facts) = (std::mem::take(&mut unit.module.funcs), &unit.module.decls, &unit.facts);
    let run = |(workspace, optimizer, state): &mut (Func, Optimizer, State), func: Func| {
        workspace.load(&func);
        drop(func);
        optimize::function(cx, optimizer, decls, facts, workspace)?;
        finish(state, decls, workspace)
    };
    let start = || (Func::default(), Optimizer::default(), state());
    cx.workers.map(funcs, |func| func.insts.len(), start, run).into_iter().collect()
}
