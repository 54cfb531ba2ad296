//! Inline: replaces calls by copies of their callees, which are already optimized.
//!
//! A callee is inlined if it must be, if it is small for the place of the call, or if this is its
//! only call. Limits on the caller's growth and frame keep the whole linear and the stack shallow.
//! With a profile it leaves out the rare calls, and `hot` adds the frequent ones.

use ir::{
    Attributes, Block, Copier, Editor, Func, Inlining, Inst, Lifetime, Op, Param, Protector, Slot, SlotId,
    Value,
};

use super::references::References;
use super::summary::{Summary, size_of};
use crate::Level;
use crate::analysis::graph::Graph;
use crate::pipeline::Context;
use crate::scalar::scopes;

/// Sizes are as [`size_of`] counts, beyond that of the call itself.
struct Limits {
    ordinary: u32,
    declared_inline: u32,
    /// Added for a call in a loop, and for each constant argument that the callee works with.
    in_loop: u32,
    per_constant: u32,
    called_once: u32,
}

impl Limits {
    fn at(level: Level) -> Limits {
        let [ordinary, declared_inline, in_loop, per_constant, called_once] = match level {
            Level::O0 | Level::O1 => [2, 16, 0, 0, 0],
            Level::Os => [0, 2, 0, 0, 400],
            Level::O2 => [16, 60, 30, 5, 600],
            Level::O3 => [45, 150, 80, 12, 2000],
        };
        Limits { ordinary, declared_inline, in_loop, per_constant, called_once }
    }
}

/// A caller may grow by this much, and by twice its own size, through callees that stay around.
const BASE_GROWTH: u32 = 600;
/// Nothing is added by choice to a function of this size.
const MAX_CALLER: u32 = 12_000;
/// The bytes by which a caller's frame may grow.
pub const MAX_FRAME_GROWTH: u32 = 512;
/// With a profile, a call is cold if it runs less often for each call of its function. `hot` may still inline it.
const COLD_FREQUENCY: f32 = 0.05;
/// A call that seems to run less often than this, outside loops, gets less room.
const RARE_FREQUENCY: f32 = 0.1;
/// Nested `always_inline` functions can double at each level. So the attribute counts only up to these
/// numbers of instructions, but always for a callee as small as an intrinsic.
const MAX_FORCED_CALLEE: usize = 20_000;
const MAX_FORCED_CALLER: usize = 200_000;
const MAX_INTRINSIC: usize = 100;

/// The functions that earlier waves have finished. The others have a blank summary.
pub struct Callees<'a> {
    pub funcs: &'a [Func],
    pub summaries: &'a [Summary],
    pub references: &'a References,
}

impl Callees<'_> {
    /// The function that `value` calls, if it can be inlined there.
    #[inline]
    fn target(&self, func: &Func, value: Value) -> Option<(&Func, &Summary)> {
        let is_plain_call = func[value].op == Op::Call && !func[value].catches();
        let sym = is_plain_call.then(|| func.callee(value))??;
        let index = self.references[sym].func? as usize;
        let (body, summary) = (&self.funcs[index], &self.summaries[index]);
        (summary.can_inline && body.sig == func[value].sig()).then_some((body, summary))
    }

    /// The call, if it can be inlined. `graph` has the frequencies from when it stood in `block`.
    #[inline]
    pub fn site(&self, func: &Func, graph: &Graph, block: Block, call: Value) -> Option<Site<'_>> {
        let ((body, summary), frequency) = (self.target(func, call)?, graph.frequencies.of(block));
        // A call would keep in memory, also for the hot paths, a variable whose address it gets.
        let passes_slot = || func.operands(call).iter().any(|&arg| func[arg].op == Op::SlotAddr);
        let is_cold = match func.attributes.calls {
            None => func[block].cold || graph.frequencies.is_cold(block),
            Some(0) => true,
            Some(_) => frequency < COLD_FREQUENCY && !passes_slot(),
        };
        let (is_only_call, is_in_loop) =
            (self.references[body.sym].is_called_once(), graph.loops.depth(block) > 0);
        Some(Site { call, body, summary, frequency, is_only_call, is_cold, is_in_loop })
    }

    fn passes_function(&self, func: &Func, call: Value) -> bool {
        let mut args = func.operands(call)[1..].iter().map(|&arg| &func[arg]);
        args.any(|arg| arg.op == Op::SymAddr && self.references[arg.sym()].func.is_some())
    }
}

#[derive(Default)]
pub struct Outcome {
    pub changed: bool,
    /// A function's address was passed to a callee that calls through a pointer.
    pub may_reveal_calls: bool,
}

pub struct Site<'a> {
    pub call: Value,
    pub body: &'a Func,
    pub summary: &'a Summary,
    /// How often it runs for each call of its function.
    pub frequency: f32,
    is_only_call: bool,
    is_cold: bool,
    is_in_loop: bool,
}

impl Site<'_> {
    /// How much larger a copy of the callee is than the call.
    pub fn added(&self, func: &Func) -> u32 {
        self.summary.size.saturating_sub(size_of(func, self.call))
    }
}

/// What the caller can still take.
struct Budget {
    limits: Limits,
    size: u32,
    growth: u32,
    frame: u32,
    /// The caller is itself small enough to be inlined in several places.
    stays_small: bool,
}

pub fn inline(
    func: &mut Editor,
    callees: &Callees,
    context: &Context,
    graph: &mut Graph,
    copier: &mut Copier,
) -> Outcome {
    if !(0..func.insts.len()).any(|at| callees.target(func, Value::new(at)).is_some()) {
        return Outcome::default();
    }
    graph.forget();
    graph.need_frequencies(func);
    let size = graph.cfg.order.iter().flat_map(|&block| func.body(block)).map(|&it| size_of(func, it)).sum();
    let limits = Limits::at(context.options.level);
    let stays_small = size <= limits.declared_inline && callees.references[func.sym].calls > 1;
    let mut budget =
        Budget { limits, size, growth: BASE_GROWTH + 2 * size, frame: MAX_FRAME_GROWTH, stays_small };
    let is_wanted = |func: &Func, site: &Site| {
        is_forced(func, site.body)
            || context.options.covers(func) && suits(func, site, context) && budget.grant(func, site)
    };
    replace_calls(func, callees, context, graph, copier, is_wanted)
}

/// Inlines at each site that `is_wanted`, but not within the copies. `graph` must have the frequencies.
pub fn replace_calls(
    func: &mut Editor,
    callees: &Callees,
    context: &Context,
    graph: &Graph,
    copier: &mut Copier,
    mut is_wanted: impl FnMut(&Func, &Site) -> bool,
) -> Outcome {
    let (mut outcome, mut clock) = (Outcome::default(), last_moment(&func.slots));
    // A call may stand within a copy of an earlier round, whose slots are then in use.
    let layers = func.slots.iter().map(|slot| slot.lifetime.layer.saturating_add(1));
    let first_layer = layers.fold(Lifetime::FIRST_INLINED_LAYER, u32::max);
    for &original in &graph.cfg.order {
        let (mut block, mut positions) = (original, 0..func.body(original).len());
        while let Some(at) = positions.next() {
            let site = callees.site(func, graph, original, func.body(block)[at]);
            if let Some(Site { call, body, summary, .. }) = site.filter(|site| is_wanted(func, site)) {
                outcome.may_reveal_calls |= summary.calls_indirectly && callees.passes_function(func, call);
                outcome.changed = true;
                let (first_slot, first_value) = (func.slots.len(), func.insts.len());
                block = splice(func, block, at, body, context, copier);
                positions = 0..func.body(block).len();
                if body.attributes.has_scopes {
                    scopes::nest(func, first_value);
                }
                confine_to_call(func, first_slot, first_layer, &mut clock);
                inherit_attributes(func.attributes_mut(), body, summary);
            }
        }
    }
    outcome
}

/// The latest moment that a lifetime names.
fn last_moment(slots: &[Slot]) -> u32 {
    slots
        .iter()
        .filter(|slot| slot.lifetime != Lifetime::WHOLE)
        .map(|slot| slot.lifetime.end)
        .max()
        .unwrap_or(0)
}

/// Moves the lifetimes of a callee's slots to layers and moments of their own, since the calls of one round never overlap.
fn confine_to_call(func: &mut Editor, first_slot: usize, first_layer: u32, clock: &mut u32) {
    let (first, length) = (*clock, last_moment(&func.slots[first_slot..]).max(1));
    *clock = first.saturating_add(length);
    for slot in (first_slot..func.slots.len()).map(SlotId::new) {
        let Lifetime { layer, start, end } = func[slot].lifetime;
        let lifetime = match (*clock, layer.checked_add(first_layer)) {
            (u32::MAX, _) | (_, None) => Lifetime::WHOLE,
            (_, Some(layer)) => Lifetime { layer, start: first + start, end: first + end.min(length) },
        };
        func.set_slot(slot, Slot { lifetime, ..func[slot] });
    }
}

/// What protects a callee's code must go on doing so in its caller.
fn inherit_attributes(caller: &mut Attributes, callee: &Func, summary: &Summary) {
    caller.strict_float |= callee.attributes.strict_float && summary.computes_floats;
    caller.compares_quietly |= callee.attributes.compares_quietly;
    if caller.protector != Protector::None {
        caller.protector = caller.protector.max(callee.attributes.protector);
    }
}

/// Whether one function may stand in the other, as far as their conventions and their ways with floats and canaries go.
pub fn suits(caller: &Func, Site { body: callee, summary, .. }: &Site, context: &Context) -> bool {
    let (outer, inner) = (caller.attributes, callee.attributes);
    let loses_canary = outer.protector == Protector::None && inner.protector != Protector::None;
    !loses_canary
        && outer.extensions.contains(inner.extensions)
        && (outer.strict_float == inner.strict_float || !summary.computes_floats)
        && (outer.exact, context.decls[caller.sig].conv) == (inner.exact, context.decls[callee.sig].conv)
}

fn is_forced(caller: &Func, callee: &Func) -> bool {
    let limit = if caller.insts.len() <= MAX_FORCED_CALLER { MAX_FORCED_CALLEE } else { MAX_INTRINSIC };
    callee.attributes.inlining == Inlining::Always && callee.insts.len() <= limit
}

impl Budget {
    fn grant(&mut self, func: &Func, site: &Site) -> bool {
        let added = site.added(func);
        let is_cold = site.is_cold || site.body[Block::ENTRY].cold;
        let allowed = if is_cold { 0 } else { self.allowance(func, site) };
        let may_move =
            if is_cold || self.stays_small { allowed } else { self.limits.called_once.max(allowed) };
        let moves = site.is_only_call && added <= may_move;
        let fits = site.summary.frame <= self.frame && (added == 0 || self.size < MAX_CALLER);
        let granted = fits && (moves || added <= allowed.min(self.growth));
        if granted {
            self.size += added;
            self.frame -= site.summary.frame;
            self.growth -= if moves { 0 } else { added };
        }
        granted
    }

    /// How much a copy of the callee may add to the program.
    fn allowance(&self, func: &Func, site: &Site) -> u32 {
        let Limits { ordinary, declared_inline, in_loop, per_constant, .. } = self.limits;
        let args = func.operands(site.call)[1..].iter().zip(0..32);
        let constants = args
            .filter(|&(&arg, nth)| func[arg].op.is_constant() && site.summary.deciding >> nth & 1 != 0)
            .count();
        let base = if site.body.attributes.inlining == Inlining::Wanted { declared_inline } else { ordinary };
        let base = if !site.is_in_loop && site.frequency < RARE_FREQUENCY { base * 2 / 5 } else { base };
        base + constants as u32 * per_constant + if site.is_in_loop { in_loop } else { 0 }
    }
}

/// Replaces the call at position `at`, and gives the new block that holds the rest of `block`.
fn splice(
    func: &mut Editor,
    block: Block,
    at: usize,
    body: &Func,
    context: &Context,
    copier: &mut Copier,
) -> Block {
    let sig = &context.decls[body.sig];
    let rest = func.inline(block, at, body, &sig.results, copier);
    let entry = func.edge(block, 0);
    for (nth, param) in sig.params.iter().enumerate() {
        if let Param::Copied { size, align } = *param {
            let (slot, source) = (func.add_slot(Slot::new(size, align)), func.args(&func[entry])[nth]);
            let own = func.intern(Inst::slot_addr(func.ty(source), slot, 0));
            let copy = func.add(Inst::mem_copy(own, source, size));
            func.set_arg(entry, nth, own);
            func.append(block, &[copy]);
        }
    }
    rest
}
