//! Proves that an allocation keeps every value where its uses look for it.
//!
//! Runs the allocated function on symbols: a state is a set of facts "this place holds that
//! value", and where paths meet only the facts true on all of them remain. It trusts none of the
//! allocator's bookkeeping. Liveness serves only to forget facts, which can cause no false pass.
//!
//! The fact about a value that lives in memory is not carried from block to block. It holds wherever the
//! value is used if it holds at the end of the defining block, and nothing else writes to the slot in between.

use std::collections::{BTreeMap, BTreeSet};

use ir::{Block, Cfg, EdgeId, Func, Value};

use crate::{Allocator, Flow, MachineFunc, Move, Operand, Place, Reg, RegSet, Role};

#[derive(Clone, Default, PartialEq)]
struct Facts(BTreeSet<(Place, Value)>);

impl Facts {
    fn at(&self, place: Place) -> Vec<Value> {
        self.0.range((place, Value(0))..=(place, Value::NONE)).map(|fact| fact.1).collect()
    }

    fn set(&mut self, place: Place, values: &[Value]) {
        for old in self.at(place) {
            self.0.remove(&(place, old));
        }
        self.0.extend(values.iter().map(|&value| (place, value)));
    }

    fn apply(&mut self, step: &Move) {
        let values = if step.from == Place::Constant { vec![step.value] } else { self.at(step.from) };
        // A move copies only as many bytes as its own value has.
        let moved = if values.contains(&step.value) { &values[..] } else { &[] };
        self.set(step.to, moved);
    }
}

struct Checker<'a> {
    func: &'a Func,
    machine: &'a MachineFunc,
    /// The operands as they were before allocation.
    wanted: &'a [Operand],
    allocator: &'a Allocator,
}

/// `wanted` is a copy of `machine.operands` from before allocation.
pub fn check_allocation(
    func: &Func,
    flow: &Flow,
    machine: &MachineFunc,
    wanted: &[Operand],
    allocator: &Allocator,
) -> Result<(), String> {
    let checker = Checker { func, machine, wanted, allocator };
    if !allocator.liveness.in_memory.is_empty() {
        checker.check_assumptions(&flow.cfg)?;
    }
    let mut entries: Vec<Option<Facts>> = vec![None; func.blocks.len()];
    entries[0] = Some(Facts::default());
    let mut work = BTreeSet::from([0]);
    // Facts only ever shrink, so a use that fails once fails for good.
    while let Some(rank) = work.pop_first() {
        let block = flow.cfg.order[rank as usize];
        let mut facts = entries[block.index()].clone().unwrap_or_default();
        checker.run_block(block, &mut facts).map_err(|problem| format!("block {}: {problem}", block.0))?;
        for edge in func.edge_ids(block) {
            let mut arriving = checker.cross(edge, facts.clone());
            let known = &mut entries[func[edge].to.index()];
            if let Some(known) = known {
                arriving.0.retain(|fact| known.0.contains(fact));
            }
            if known.as_ref() != Some(&arriving) {
                *known = Some(arriving);
                work.insert(flow.cfg.rank(func[edge].to));
            }
        }
    }
    Ok(())
}

impl Checker<'_> {
    fn run_block(&self, block: Block, facts: &mut Facts) -> Result<(), String> {
        if self.allocator.liveness.in_memory.is_empty() {
            return self.run_insts(block, facts);
        }
        facts.0.extend(self.assumed(block));
        self.run_insts(block, facts)?;
        let params = self.func.params(block).iter().copied();
        let defined =
            self.operands(block).filter(|it| !it.is_use()).map(|operand| operand.value).chain(params);
        let mut wanted = defined.filter_map(|value| self.in_memory(value));
        match wanted.find(|it| self.home(it.1) != block || !facts.0.contains(it)) {
            Some((place, value)) => Err(format!("{value:?} is not left in {place:?}")),
            None => Ok(()),
        }
    }

    /// The fact that holds throughout the life of a value, if that lives in memory.
    fn in_memory(&self, value: Value) -> Option<(Place, Value)> {
        let Allocator { result, liveness, .. } = self.allocator;
        liveness.lives[value.index()].is_in_memory.then(|| (Place::Slot(result.slot(value)), value))
    }

    fn home(&self, value: Value) -> Block {
        self.allocator.liveness.lives[value.index()].home
    }

    fn operands(&self, block: Block) -> impl Iterator<Item = &Operand> {
        self.machine.blocks[block.index()].range().flat_map(|at| self.machine.operands(at))
    }

    /// The facts about values in memory that the block takes from those before it.
    fn assumed(&self, block: Block) -> impl Iterator<Item = (Place, Value)> {
        let args = self.func.out_edges(block).iter().flat_map(|edge| self.func.args(edge)).copied();
        let used = self.operands(block).filter(|it| it.is_use()).map(|operand| operand.value).chain(args);
        used.filter_map(|value| self.in_memory(value)).filter(move |it| self.home(it.1) != block)
    }

    /// Nothing may write to such a value's slot in or on the way into a block that lies between its home and a use.
    fn check_assumptions(&self, cfg: &Cfg) -> Result<(), String> {
        let result = &self.allocator.result;
        let mut writers: BTreeMap<Place, BTreeSet<Block>> = BTreeMap::new();
        let mut users: BTreeMap<(Place, Value), Vec<Block>> = BTreeMap::new();
        for &block in &cfg.order {
            let on_edge = |edge: EdgeId| result.moves(edge).iter().map(move |it| (it.to, self.func[edge].to));
            let inside = result.edits(block).iter().map(|edit| (edit.step.to, block));
            for (place, writer) in inside.chain(self.func.edge_ids(block).flat_map(on_edge)) {
                writers.entry(place).or_default().insert(writer);
            }
            self.assumed(block).for_each(|fact| users.entry(fact).or_default().push(block));
        }
        let mut marks = vec![Value::NONE; self.func.blocks.len()];
        for ((place, value), mut work) in users {
            let is_shared = |blocks: &&BTreeSet<Block>| blocks.iter().any(|&it| it != self.home(value));
            let Some(writers) = writers.get(&place).filter(is_shared) else { continue };
            marks[self.home(value).index()] = value;
            while let Some(block) = work.pop() {
                if std::mem::replace(&mut marks[block.index()], value) == value {
                    continue;
                }
                if writers.contains(&block) {
                    return Err(format!(
                        "block {}: {place:?} is overwritten while it holds {value:?}",
                        block.0
                    ));
                }
                work.extend(cfg.preds(block).iter().map(|pred| pred.block));
            }
        }
        Ok(())
    }

    fn run_insts(&self, block: Block, facts: &mut Facts) -> Result<(), String> {
        let mut edits = self.allocator.result.edits(block).iter().peekable();
        for at in self.machine.blocks[block.index()].range() {
            while let Some(edit) = edits.next_if(|edit| edit.before as usize == at) {
                facts.apply(&edit.step);
            }
            self.run_inst(at, facts).map_err(|problem| format!("instruction {at}: {problem}"))?;
        }
        Ok(())
    }

    fn run_inst(&self, at: usize, facts: &mut Facts) -> Result<(), String> {
        let inst = self.machine.insts[at];
        let operands = self.machine.operands(at);
        for (operand, wanted) in operands.iter().zip(&self.wanted[inst.operands.range()]) {
            let fits = match (wanted.reg, operand.reg) {
                (Reg::NONE, Reg::NONE) => wanted.may_be_memory,
                (Reg::NONE, reg) => RegSet::class(self.func.ty(operand.value)).has(reg),
                (fixed, reg) => fixed == reg,
            };
            if !fits || !(RegSet::only(operand.reg) - self.allocator.result.used).is_empty() {
                return Err(format!("{operand:?} is in a place that does not suit it"));
            }
        }
        let in_role = |role: Role| operands.iter().filter(move |operand| operand.role == role);
        in_role(Role::EarlyDef).for_each(|operand| facts.set(Place::Reg(operand.reg), &[operand.value]));
        in_role(Role::Use).try_for_each(|operand| self.expect(facts, operand))?;
        inst.clobbers.iter().for_each(|reg| facts.set(Place::Reg(reg), &[]));
        in_role(Role::Def).for_each(|operand| facts.set(Place::Reg(operand.reg), &[operand.value]));
        operands
            .iter()
            .filter(|operand| operand.role != Role::Use)
            .try_for_each(|operand| self.expect(facts, operand))
    }

    fn expect(&self, facts: &Facts, operand: &Operand) -> Result<(), String> {
        let place = match operand.reg {
            Reg::NONE => Place::Slot(self.allocator.result.slot(operand.value)),
            reg => Place::Reg(reg),
        };
        if facts.0.contains(&(place, operand.value)) {
            return Ok(());
        }
        Err(format!("{place:?} holds {:?}, not {:?}", facts.at(place), operand.value))
    }

    /// Keeps no fact about a value that the target does not have live, so none is left over from
    /// an earlier round of a loop when the value is defined again.
    fn cross(&self, edge: EdgeId, mut facts: Facts) -> Facts {
        self.allocator.result.moves(edge).iter().for_each(|step| facts.apply(step));
        let edge = &self.func[edge];
        let params = self.func.params(edge.to);
        let staying = self.allocator.liveness.live_in(edge.to).iter().map(|live| live.value);
        let mut renaming: Vec<(Value, Value)> = staying.map(|value| (value, value)).collect();
        renaming.extend(self.func.args(edge).iter().copied().zip(params.iter().copied()));
        renaming.sort_unstable();
        let mut arriving = Facts::default();
        for &(place, value) in &facts.0 {
            let first = renaming.partition_point(|pair| pair.0 < value);
            let names = renaming[first..].iter().take_while(|pair| pair.0 == value);
            arriving.0.extend(names.map(|pair| (place, pair.1)));
        }
        arriving
    }
}
