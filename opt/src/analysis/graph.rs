//! The analyses of the graph that passes share. Each is computed when first asked for, and again after the editor
//! has changed what it rests on.

use ir::{Cfg, Frequencies, Func, Loops, Op, Version, refill};

use super::cycles::Cycles;

/// A pass calls the `need` methods and then reads the fields, which stay as they are while it edits.
#[derive(Default)]
pub struct Graph {
    pub cfg: Cfg,
    pub loops: Loops,
    pub cycles: Cycles,
    pub frequencies: Frequencies,
    /// How often each value is an operand or an argument.
    pub uses: Vec<u32>,
    /// The versions of the function that they were computed for.
    cfg_for: Option<u32>,
    loops_for: Option<u32>,
    cycles_for: Option<u32>,
    frequencies_for: Option<Version>,
    uses_for: Option<Version>,
}

/// Whether `computed_for` must be brought up to `version`, which it then is.
fn renew<T: PartialEq + Copy>(computed_for: &mut Option<T>, version: T) -> bool {
    computed_for.replace(version) != Some(version)
}

impl Graph {
    /// Must come before the work on another function.
    pub fn forget(&mut self) {
        (self.cfg_for, self.loops_for, self.frequencies_for, self.uses_for) = (None, None, None, None);
        self.cycles_for = None;
    }

    /// Starts the work on a function, which may come with its `Cfg`.
    pub fn start(&mut self, func: &mut Func) {
        self.forget();
        self.cfg_for = self.cfg.take_from(func).then(|| func.version().graph);
    }

    /// Ends it, and leaves the `Cfg` with the function if that is up to date.
    pub fn hand_on(&mut self, func: &mut Func) {
        if func.carries_cfg() && self.cfg_for == Some(func.version().graph) {
            self.cfg.leave_with(func);
        }
        self.forget();
    }

    /// Says that the caller has just filled `uses`.
    pub fn uses_counted(&mut self, func: &Func) {
        self.uses_for = Some(func.version());
    }

    pub fn need_cfg(&mut self, func: &Func) {
        if renew(&mut self.cfg_for, func.version().graph) {
            self.cfg.compute(func);
        }
    }

    pub fn need_dominators(&mut self, func: &Func) {
        self.need_cfg(func);
        self.cfg.compute_dominators();
    }

    /// Includes dominators.
    pub fn need_loops(&mut self, func: &Func) {
        self.need_dominators(func);
        if renew(&mut self.loops_for, func.version().graph) {
            self.loops.compute(&self.cfg, func.blocks.len());
        }
    }

    /// Includes dominators.
    pub fn need_cycles(&mut self, func: &Func) {
        self.need_dominators(func);
        if renew(&mut self.cycles_for, func.version().graph) {
            self.cycles.compute(&self.cfg, func.blocks.len());
        }
    }

    /// Includes loops.
    pub fn need_frequencies(&mut self, func: &Func) {
        self.need_loops(func);
        if renew(&mut self.frequencies_for, func.version()) {
            let makes_call = |block| func.body(block).iter().any(|&value| func[value].op == Op::Call);
            self.frequencies.estimate(func, &self.cfg, &self.loops, &makes_call);
        }
    }

    pub fn need_uses(&mut self, func: &Func) {
        self.need_cfg(func);
        if renew(&mut self.uses_for, func.version()) {
            refill(&mut self.uses, func.insts.len(), 0);
            for &block in &self.cfg.order {
                func.body(block).iter().for_each(|&value| func.count_operands(value, 1, &mut self.uses));
                for edge in func.out_edges(block) {
                    func.args(edge).iter().for_each(|arg| self.uses[arg.index()] += 1);
                }
            }
        }
        // Constants come without an edit.
        self.uses.resize(func.insts.len(), 0);
    }

    pub fn has_cycle(&mut self, func: &Func) -> bool {
        self.need_cfg(func);
        self.cfg.has_cycle()
    }
}
