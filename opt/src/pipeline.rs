//! The table of function passes, and the order in which they run.

use ir::{Conv, Decls, Editor, Func};

use crate::analysis::alias::Aliasing;
use crate::analysis::evolution::Evolution;
use crate::analysis::graph::Graph;
use crate::analysis::natural::NaturalLoop;
use crate::duplicate::Duplicator;
use crate::loops::{bulk, carry, hoist, ranges, unroll, widen};
use crate::scalar::{
    dce, extend, flow, recursion, scopes, select, share, simplify, sink, sizes, slots, strict, thread,
};
use crate::{Facts, Level, Options};

/// What a pass may read beside its function.
pub(crate) struct Context<'a> {
    pub decls: &'a Decls,
    pub facts: &'a Facts,
    pub options: &'a Options<'a>,
}

/// Runs the function passes. Keep one for each thread, since it reuses its storage.
#[derive(Default)]
pub struct Optimizer {
    pub(crate) graph: Graph,
    pub(crate) aliasing: Aliasing,
    pub(crate) duplicator: Duplicator,
    pub(crate) natural: NaturalLoop,
    pub(crate) evolution: Evolution,
    pub(crate) ranges: ranges::Scratch,
    pub(crate) simplify: simplify::Scratch,
    pub(crate) dce: dce::Scratch,
    pub(crate) flow: flow::Scratch,
    pub(crate) slots: slots::Scratch,
    pub(crate) thread: thread::Scratch,
    pub(crate) select: select::Scratch,
    pub(crate) hoist: hoist::Scratch,
    pub(crate) carry: carry::Scratch,
    pub(crate) sink: sink::Scratch,
    pub(crate) share: share::Scratch,
}

pub(crate) struct Pass {
    pub name: &'static str,
    /// Says whether it left work for the steps that follow from it.
    run: fn(&mut Editor, &Context, &mut Optimizer) -> bool,
    /// The levels at which it runs.
    in_c: &'static [Level],
    /// Wasm arrives optimized, so some passes would find nothing there.
    in_wasm: &'static [Level],
}

const REQUIRED: &[Level] = &[Level::O0, Level::O1, Level::O2, Level::O3, Level::Os];
const ALWAYS: &[Level] = &[Level::O1, Level::O2, Level::O3, Level::Os];
const THOROUGH: &[Level] = &[Level::O2, Level::O3, Level::Os];
const FOR_SPEED: &[Level] = &[Level::O2, Level::O3];

const SLOTS: Pass = Pass { name: "slots", run: slots::slots, in_c: ALWAYS, in_wasm: &[] };
const SIMPLIFY: Pass = Pass { name: "simplify", run: simplify::simplify, in_c: ALWAYS, in_wasm: ALWAYS };
const DCE: Pass = Pass { name: "dce", run: dce::dce, in_c: ALWAYS, in_wasm: ALWAYS };
const FLOW: Pass = Pass { name: "flow", run: flow::flow, in_c: ALWAYS, in_wasm: ALWAYS };
const THREAD: Pass = Pass { name: "thread", run: thread::thread, in_c: THOROUGH, in_wasm: &[Level::O3] };
const SELECT: Pass = Pass { name: "select", run: select::select, in_c: THOROUGH, in_wasm: &[] };
const RECURSION: Pass = Pass { name: "recursion", run: recursion::recursion, in_c: THOROUGH, in_wasm: &[] };
const UNROLL: Pass = Pass { name: "unroll", run: unroll::unroll, in_c: FOR_SPEED, in_wasm: &[] };
const HOIST: Pass = Pass { name: "hoist", run: hoist::hoist, in_c: FOR_SPEED, in_wasm: FOR_SPEED };
const WIDEN: Pass = Pass { name: "widen", run: widen::widen, in_c: FOR_SPEED, in_wasm: &[] };
const CARRY: Pass = Pass { name: "carry", run: carry::carry, in_c: FOR_SPEED, in_wasm: &[] };
const BULK: Pass = Pass { name: "bulk", run: bulk::bulk, in_c: FOR_SPEED, in_wasm: &[] };
const EXTEND: Pass = Pass { name: "extend", run: extend::extend, in_c: THOROUGH, in_wasm: &[] };
const SINK: Pass = Pass { name: "sink", run: sink::sink, in_c: THOROUGH, in_wasm: &[] };
const SIZES: Pass = Pass { name: "sizes", run: sizes::sizes, in_c: ALWAYS, in_wasm: &[] };
const LAST_SIZES: Pass = Pass { name: "sizes", run: sizes::last_sizes, in_c: REQUIRED, in_wasm: &[] };
const SCOPES: Pass = Pass { name: "scopes", run: scopes::scopes, in_c: THOROUGH, in_wasm: &[] };
const LAST_SCOPES: Pass = Pass { name: "scopes", run: scopes::last_scopes, in_c: REQUIRED, in_wasm: &[] };
const RANGES: Pass = Pass { name: "ranges", run: ranges::ranges, in_c: THOROUGH, in_wasm: &[] };
const SHARE: Pass = Pass { name: "share", run: share::share, in_c: REQUIRED, in_wasm: &[] };

pub(crate) const PASSES: &[Pass] = &[
    SLOTS, SIMPLIFY, DCE, FLOW, SIZES, THREAD, SELECT, RECURSION, UNROLL, SCOPES, RANGES, HOIST, WIDEN,
    CARRY, BULK, EXTEND, SINK, SHARE,
];

/// A pass, and the steps to take only if it changed something.
pub(crate) struct Step(&'static Pass, &'static [Step]);

const fn just(pass: &'static Pass) -> Step {
    Step(pass, &[])
}

const REFOLD: &[Step] = &[just(&SIMPLIFY), just(&DCE)];
const TIDY: &[Step] = &[just(&SIMPLIFY), just(&DCE), just(&FLOW)];
/// Folding often leaves a slot with nothing but plain accesses.
const TIDY_SLOTS: &[Step] = &[just(&SIMPLIFY), just(&DCE), Step(&SLOTS, REFOLD), just(&FLOW)];

/// What makes a function smaller. The inliner runs it on each callee before judging its size.
pub(crate) const EARLY: &[&[Step]] = &[
    &[just(&SLOTS)],
    TIDY_SLOTS,
    &[
        Step(&SIZES, TIDY_SLOTS),
        Step(&THREAD, TIDY),
        just(&RECURSION),
        Step(&SELECT, TIDY),
        Step(&UNROLL, TIDY_SLOTS),
        Step(&SCOPES, REFOLD),
    ],
];

/// What suits a function only once nothing more will be inlined into it.
const LATE: &[Step] = &[
    Step(&LAST_SIZES, TIDY_SLOTS),
    Step(&RANGES, TIDY),
    Step(&WIDEN, REFOLD),
    just(&HOIST),
    Step(&CARRY, REFOLD),
    Step(&BULK, REFOLD),
    just(&LAST_SCOPES),
    just(&EXTEND),
    just(&SINK),
    just(&SHARE),
];

/// What is left to do before another optimizer takes over.
pub(crate) const BEFORE_EXPORT: &[Step] = &[just(&LAST_SIZES), just(&LAST_SCOPES)];

impl Optimizer {
    pub fn optimize(&mut self, func: &mut Func, decls: &Decls, facts: &Facts, options: &Options) {
        let context = Context { decls, facts, options };
        let is_simplified = facts.of(func.sym).is_some_and(|facts| facts.is_simplified);
        let early = if is_simplified { &[] } else { EARLY };
        self.run(early.iter().chain([&LATE]), func.edit(), &context);
    }

    /// Runs the function pass of this name alone, whatever the level. False if there is none.
    pub fn run_pass(
        &mut self,
        name: &str,
        func: &mut Func,
        decls: &Decls,
        facts: &Facts,
        options: &Options,
    ) -> bool {
        self.graph.forget();
        let pass = PASSES.iter().find(|pass| pass.name == name);
        pass.map(|pass| self.observed(pass, func.edit(), &Context { decls, facts, options })).is_some()
    }

    pub(crate) fn run<'a>(
        &mut self,
        stages: impl IntoIterator<Item = &'a &'static [Step]>,
        func: &mut Editor,
        context: &Context,
    ) {
        self.graph.forget();
        strict::pin(func);
        stages.into_iter().for_each(|steps| self.take(steps, func, context));
        strict::unpin(func);
    }

    fn take(&mut self, steps: &[Step], func: &mut Editor, context: &Context) {
        let is_wasm = context.decls[func.sig].conv == Conv::Wasm;
        let level = if context.options.covers(func) { context.options.level } else { Level::O0 };
        for Step(pass, then) in steps {
            let levels = if is_wasm { pass.in_wasm } else { pass.in_c };
            if levels.contains(&level) && self.observed(pass, func, context) {
                self.take(then, func, context);
            }
        }
    }

    fn observed(&mut self, pass: &Pass, func: &mut Editor, context: &Context) -> bool {
        context.options.tell(pass.name, false, context.decls, std::slice::from_ref(&**func));
        let changed = (pass.run)(func, context, self);
        context.options.tell(pass.name, true, context.decls, std::slice::from_ref(&**func));
        changed
    }
}
