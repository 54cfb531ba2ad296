//! Effects: what a function may read and write beside its own frame, and so what a call of it may.
//!
//! Either is a short list of variables and of parameters, for all that can be reached from them by arithmetic, or
//! else anything. Types play no part, so a call hides a pun as it does from a compiler that sees one file.

use ir::{Block, Cfg, Func, Kind, Op, SigId, Sym, Value};

use super::alias::{Aliasing, Place};
use super::origin::{Object, Origins};
use crate::facts::Facts;

const MAX_TARGETS: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Variable(Sym),
    Argument(usize),
}

/// `None` stands for anything. Synchronizing with another thread counts as reading and writing that.
pub type Targets = Option<Vec<Target>>;

/// The default knows nothing.
#[derive(Clone, Default)]
pub struct Effects {
    pub reads: Targets,
    pub writes: Targets,
    /// What numbers the arguments, if the function is in the module.
    sig: Option<SigId>,
}

/// Which side of the effects is asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Read,
    Write,
}

impl Effects {
    pub fn on_arguments(reads: &[usize], writes: &[usize]) -> Effects {
        let targets = |numbers: &[usize]| Some(numbers.iter().copied().map(Target::Argument).collect());
        Effects { reads: targets(reads), writes: targets(writes), sig: None }
    }

    /// Needs a function without garbage.
    pub fn of(func: &Func, facts: &Facts, cfg: &mut Cfg, origins: &mut Origins) -> Effects {
        if func.order.iter().any(|&value| is_opaque(func, facts, value)) {
            return Effects::default();
        }
        cfg.compute(func);
        origins.compute_with_parameters(func, cfg);
        let targets = |side| {
            let mut gatherer = Gatherer { func, facts, origins, side, targets: Vec::new() };
            func.order.iter().try_for_each(|&value| gatherer.visit(value)).map(|()| gatherer.targets)
        };
        Effects { reads: targets(Use::Read), writes: targets(Use::Write), sig: Some(func.sig) }
    }
}

/// Whether an instruction may write anything, whatever its operands.
fn is_opaque(func: &Func, facts: &Facts, value: Value) -> bool {
    match func[value].op {
        Op::Store => func[value].mem().is_heap(),
        Op::MemCopy | Op::MemZero => false,
        Op::TailCall => true,
        op => op.kind() == Kind::Effect && targets(func, facts, value, Use::Write).is_none(),
    }
}

/// What an effect other than a store, a copy or a clearing may read or write.
#[inline]
pub fn targets<'a>(func: &Func, facts: &'a Facts, effect: Value, side: Use) -> Option<&'a [Target]> {
    match func[effect].op {
        Op::Call => {
            let effects = &facts.of(func.callee(effect)?)?.effects;
            // By another prototype, the arguments may be others.
            if effects.sig.is_some_and(|sig| sig != func[effect].sig()) {
                return None;
            }
            if side == Use::Read { effects.reads.as_deref() } else { effects.writes.as_deref() }
        }
        // Whoever handles a trap may look at anything.
        Op::TrapIf if side == Use::Read => None,
        Op::TrapIf | Op::Prefetch | Op::StackSave | Op::FrameAddress | Op::Pinned | Op::Scope => Some(&[]),
        _ => None,
    }
}

/// The same as places in the caller. A call that lacks an argument reaches anything.
#[inline]
pub fn places<'a>(
    func: &'a Func,
    facts: &'a Facts,
    aliasing: &'a Aliasing,
    effect: Value,
    side: Use,
) -> Option<impl Iterator<Item = Place> + 'a> {
    let (targets, args) =
        (targets(func, facts, effect, side)?, func.call(effect).map_or(&[][..], |call| call.args));
    targets.iter().all(|target| !matches!(*target, Target::Argument(nth) if nth >= args.len())).then(|| {
        targets.iter().map(move |target| match *target {
            Target::Variable(sym) => Aliasing::variable(facts, sym, effect),
            Target::Argument(nth) => aliasing.reach(func, facts, args[nth], effect),
        })
    })
}

struct Gatherer<'a> {
    func: &'a Func,
    facts: &'a Facts,
    origins: &'a Origins,
    side: Use,
    targets: Vec<Target>,
}

impl Gatherer<'_> {
    /// `None` once it may be anything.
    fn visit(&mut self, value: Value) -> Option<()> {
        let inst = &self.func[value];
        match (inst.op, self.side) {
            (Op::Load, Use::Read) if inst.has_effect() => None,
            (Op::Load, Use::Read) | (Op::Store | Op::MemCopy | Op::MemZero, Use::Write) => {
                self.reach(inst.args[0])
            }
            (Op::MemCopy, Use::Read) => self.reach(inst.args[1]),
            (Op::Store, Use::Read) if inst.mem().is_volatile() => None,
            (Op::Trap, Use::Read) => None,
            (Op::Store | Op::MemZero, Use::Read) => Some(()),
            (op, side) if op.kind() == Kind::Effect => {
                targets(self.func, self.facts, value, side)?.iter().try_for_each(|&target| match target {
                    Target::Argument(nth) => self.reach(*self.func.call(value)?.args.get(nth)?),
                    variable => self.add(variable),
                })
            }
            _ => Some(()),
        }
    }

    fn reach(&mut self, address: Value) -> Option<()> {
        match self.origins.object_of(self.func, address) {
            Object::Unknown => None,
            Object::Slot(_) => Some(()),
            Object::Symbol(sym) if self.facts.is_read_only(sym) && self.side == Use::Read => Some(()),
            Object::Symbol(sym) => self.add(Target::Variable(sym)),
            Object::Through(root) => self.add(Target::Argument(
                self.func.params(Block::ENTRY).iter().position(|&param| param == root)?,
            )),
        }
    }

    fn add(&mut self, target: Target) -> Option<()> {
        if !self.targets.contains(&target) {
            self.targets.push(target);
        }
        (self.targets.len() <= MAX_TARGETS).then_some(())
    }
}
