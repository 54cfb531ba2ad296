//! The table of function passes, and the order in which they run.

use ir::{Costs, Decls, Editor, Feature, Func};

use crate::analysis::alias::Aliasing;
use crate::analysis::evolution::Evolution;
use crate::analysis::graph::Graph;
use crate::analysis::natural::NaturalLoop;
use crate::duplicate::Duplicator;
use crate::facts::Progress;
use crate::loops::{
    batch, carry, defer, forward, hoist, ranges, reduce, repeat, unroll, unswitch, vectorize, widen,
};
use crate::scalar::{
    dce, extend, flow, pairs, recursion, scopes, select, share, simplify, sink, sizes, slots, strict, thread,
};
use crate::vector::slp;
use crate::{Facts, Level, Options};

/// What a pass may read beside its function.
pub(crate) struct Context<'a> {
    pub decls: &'a Decls,
    pub facts: &'a Facts,
    pub options: &'a Options<'a>,
}

impl Context<'_> {
    #[inline]
    pub fn costs(&self) -> Costs {
        Costs::of(self.decls.target, self.options.cpu)
    }

    /// The size of the largest vector that code may gain, if it may gain any.
    pub fn vector_bytes(&self) -> Option<u32> {
        let has = |feature| self.options.cpu.has(self.decls.target.arch(), feature);
        has(Feature::Vectors).then(|| if has(Feature::WideVectors) { 32 } else { 16 })
    }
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
    levels: &'static [Level],
    /// The same for a function that arrives optimized.
    again: &'static [Level],
}

const REQUIRED: &[Level] = &[Level::O0, Level::O1, Level::O2, Level::O3, Level::Os];
const ALWAYS: &[Level] = &[Level::O1, Level::O2, Level::O3, Level::Os];
const THOROUGH: &[Level] = &[Level::O2, Level::O3, Level::Os];
const FOR_SPEED: &[Level] = &[Level::O2, Level::O3];

const SLOTS: Pass = Pass { name: "slots", run: slots::slots, levels: ALWAYS, again: &[] };
const SIMPLIFY: Pass = Pass { name: "simplify", run: simplify::simplify, levels: ALWAYS, again: ALWAYS };
const DCE: Pass = Pass { name: "dce", run: dce::dce, levels: ALWAYS, again: ALWAYS };
const FLOW: Pass = Pass { name: "flow", run: flow::flow, levels: ALWAYS, again: ALWAYS };
const THREAD: Pass = Pass { name: "thread", run: thread::thread, levels: THOROUGH, again: &[Level::O3] };
const SELECT: Pass = Pass { name: "select", run: select::select, levels: THOROUGH, again: &[] };
const RECURSION: Pass = Pass { name: "recursion", run: recursion::recursion, levels: THOROUGH, again: &[] };
const UNROLL: Pass = Pass { name: "unroll", run: unroll::unroll, levels: FOR_SPEED, again: &[] };
const HOIST: Pass = Pass { name: "hoist", run: hoist::hoist, levels: FOR_SPEED, again: FOR_SPEED };
const WIDEN: Pass = Pass { name: "widen", run: widen::widen, levels: FOR_SPEED, again: &[] };
const CARRY: Pass = Pass { name: "carry", run: carry::carry, levels: FOR_SPEED, again: &[] };
const VECTORIZE: Pass =
    Pass { name: "vectorize", run: vectorize::vectorize, levels: FOR_SPEED, again: FOR_SPEED };
const UNSWITCH: Pass = Pass { name: "unswitch", run: unswitch::unswitch, levels: FOR_SPEED, again: &[] };
const DEFER: Pass = Pass { name: "defer", run: defer::defer, levels: FOR_SPEED, again: &[] };
const FORWARD: Pass = Pass { name: "forward", run: forward::forward, levels: FOR_SPEED, again: &[] };
const REDUCE: Pass = Pass { name: "reduce", run: reduce::reduce, levels: FOR_SPEED, again: &[] };
const REPEAT: Pass = Pass { name: "repeat", run: repeat::repeat, levels: THOROUGH, again: &[] };
const BATCH: Pass = Pass { name: "batch", run: batch::batch, levels: FOR_SPEED, again: &[] };
const PAIRS: Pass = Pass { name: "pairs", run: pairs::pairs, levels: THOROUGH, again: &[] };
const SLP: Pass = Pass { name: "slp", run: slp::slp, levels: FOR_SPEED, again: &[] };
const EXTEND: Pass = Pass { name: "extend", run: extend::extend, levels: THOROUGH, again: &[] };
const SINK: Pass = Pass { name: "sink", run: sink::sink, levels: THOROUGH, again: &[] };
const SIZES: Pass = Pass { name: "sizes", run: sizes::sizes, levels: ALWAYS, again: &[] };
const LAST_SIZES: Pass = Pass { name: "sizes", run: sizes::last_sizes, levels: REQUIRED, again: &[] };
const EXPORTED_SIZES: Pass = Pass { name: "sizes", run: sizes::exported_sizes, levels: REQUIRED, again: &[] };
const SCOPES: Pass = Pass { name: "scopes", run: scopes::scopes, levels: THOROUGH, again: &[] };
const LAST_SCOPES: Pass = Pass { name: "scopes", run: scopes::last_scopes, levels: REQUIRED, again: &[] };
const RANGES: Pass = Pass { name: "ranges", run: ranges::ranges, levels: THOROUGH, again: &[] };
const SHARE: Pass = Pass { name: "share", run: share::share, levels: REQUIRED, again: &[] };

pub(crate) const PASSES: &[Pass] = &[
    SLOTS, SIMPLIFY, DCE, FLOW, SIZES, THREAD, SELECT, RECURSION, UNROLL, SCOPES, RANGES, HOIST, WIDEN,
    CARRY, VECTORIZE, SLP, UNSWITCH, DEFER, FORWARD, REDUCE, BATCH, PAIRS, EXTEND, SINK, REPEAT, SHARE,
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
    Step(&PAIRS, &[just(&DCE), just(&SIMPLIFY), just(&DCE), just(&FLOW), Step(&SELECT, TIDY)]),
    Step(&RANGES, TIDY),
    just(&HOIST),
    Step(&UNSWITCH, &[just(&SIMPLIFY), just(&DCE), just(&FLOW), just(&HOIST)]),
    Step(&CARRY, REFOLD),
    just(&DEFER),
    Step(&VECTORIZE, &[just(&SIMPLIFY), just(&DCE), just(&FLOW), just(&HOIST)]),
    just(&FORWARD),
    Step(&REDUCE, REFOLD),
    Step(&WIDEN, REFOLD),
    Step(&BATCH, &[just(&FLOW), just(&SIMPLIFY), just(&DCE), just(&FLOW)]),
    just(&SHARE),
    Step(&SLP, &[just(&DCE), just(&SIMPLIFY), just(&DCE)]),
    just(&LAST_SCOPES),
    just(&EXTEND),
    just(&SINK),
    just(&REPEAT),
];

/// What is left to do before another optimizer takes over.
pub(crate) const BEFORE_EXPORT: &[Step] = &[just(&EXPORTED_SIZES), just(&LAST_SCOPES)];

impl Optimizer {
    pub fn optimize(&mut self, func: &mut Func, decls: &Decls, facts: &Facts, options: &Options) {
        if func.attributes.is_wide_twin {
            return;
        }
        let progress = facts.of(func.sym).map_or(Progress::None, |facts| facts.progress);
        let level = if progress == Progress::Finished { Level::O0 } else { options.level };
        let options = &Options { cpu: func.attributes.extensions.raise(options.cpu), level, ..*options };
        let context = Context { decls, facts, options };
        let early = if progress == Progress::None { EARLY } else { &[] };
        self.graph.start(func);
        self.take_all(early.iter().chain([&LATE]), func.edit(), &context);
        self.graph.hand_on(func);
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
        self.take_all(stages, func, context);
    }

    fn take_all<'a>(
        &mut self,
        stages: impl IntoIterator<Item = &'a &'static [Step]>,
        func: &mut Editor,
        context: &Context,
    ) {
        strict::pin(func);
        stages.into_iter().for_each(|steps| self.take(steps, func, context));
        strict::unpin(func);
    }

    fn take(&mut self, steps: &[Step], func: &mut Editor, context: &Context) {
        let level = if context.options.covers(func) { context.options.level } else { Level::O0 };
        for Step(pass, then) in steps {
            let levels = if func.attributes.arrives_optimized { pass.again } else { pass.levels };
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
