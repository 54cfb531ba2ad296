//! Blocks as labels, and edges as copies and `goto`.

use ir::{Block, Conv, Edge, Op, Type, Value};
use rustc_hash::FxHashMap;

use super::variables::Variable;
use super::{Writer, put};

impl Writer<'_> {
    pub(super) fn blocks(&mut self) {
        let (func, cfg, plan) = (self.func, self.cfg, self.plan);
        for (rank, &block) in cfg.order.iter().enumerate() {
            if self.is_jumped_to[block.index()] || cfg.preds(block).len() > 1 {
                put!(self, "_b{rank}:");
            }
            let terminator = func.terminator(block);
            plan.statements(func, block).filter(|&it| it != terminator).for_each(|it| self.statement(it));
            self.terminator(block, cfg.order.get(rank + 1).copied());
        }
        // Not every compiler knows that a trap does not return.
        let last = cfg.order.last().map(|&block| func[func.terminator(block)].op);
        if self.unwinds || matches!(last, Some(Op::Trap | Op::Unreachable)) {
            self.text.extend(self.unwinds.then_some("_unwind:"));
            self.return_nothing();
        }
    }

    fn terminator(&mut self, block: Block, next: Option<Block>) {
        let (value, edges) = (self.func.terminator(block), self.func.out_edges(block));
        let inst = &self.func[value];
        match inst.op {
            Op::Jump => self.take(&edges[0], next),
            Op::Branch => {
                let when = Some(edges[0].to) != next;
                self.text += "if(";
                self.condition(inst.args[0], when);
                self.text.push(')');
                self.take_aside(&edges[usize::from(!when)]);
                self.take(&edges[usize::from(when)], next);
            }
            Op::Switch => self.switch(value, edges, next),
            Op::Return => self.leave(block, self.func.operands(value)),
            Op::TailCall => self.tail_call(value),
            Op::Trap => {
                self.trap(inst.trap());
                self.text += ";\n";
            }
            _ => self.text += "abort();\n",
        }
    }

    fn switch(&mut self, value: Value, edges: &[Edge], next: Option<Block>) {
        let inst = &self.func[value];
        let table = self.func.table(inst).iter().copied().zip(0_u32..);
        let mut cases: Vec<_> = table.filter(|&(edge, _)| edge != 0).collect();
        cases.sort_unstable();
        self.text += "switch(";
        self.operand(inst.args[0]);
        self.text += "){\n";
        for group in cases.chunk_by(|a, b| a.0 == b.0) {
            group.iter().for_each(|(_, index)| put!(self, "case {index}:"));
            self.take(&edges[group[0].0 as usize], None);
        }
        self.text += "}\n";
        self.take(&edges[0], next);
    }

    /// Takes an edge in a single statement.
    fn take_aside(&mut self, edge: &Edge) {
        let start = self.text.len();
        self.take(edge, None);
        if !self.text[start..].starts_with("goto ") {
            self.text.insert(start, '{');
            self.text.insert(self.text.len() - 1, '}');
        }
    }

    fn take(&mut self, edge: &Edge, next: Option<Block>) {
        let start = self.text.len();
        self.copy_arguments(edge);
        if Some(edge.to) != next {
            self.is_jumped_to[edge.to.index()] = true;
            put!(self, "goto _b{};", self.cfg.rank(edge.to));
        }
        self.text.extend((self.text.len() > start).then_some('\n'));
    }

    fn copy_arguments(&mut self, edge: &Edge) {
        let (func, plan) = (self.func, self.plan);
        let between = plan.moves(func, edge).filter(|&(_, arg)| !func[arg].op.is_constant());
        let pairs = between.map(|(param, arg)| (self.variable(param), self.variable(arg)));
        let copies: Vec<_> = pairs.filter(|(to, from)| to != from).collect();
        self.copy_at_once(&copies);
        for (param, arg) in plan.moves(func, edge).filter(|&(_, arg)| func[arg].op.is_constant()) {
            self.assign(param);
            self.apply("", &[arg], ";");
        }
    }

    /// Writes each variable only once nothing will read it. What is then left are cycles.
    fn copy_at_once(&mut self, copies: &[(Variable, Variable)]) {
        let mut sources: FxHashMap<Variable, Variable> = copies.iter().copied().collect();
        let mut readers: FxHashMap<Variable, u32> = FxHashMap::default();
        copies.iter().for_each(|&(_, from)| *readers.entry(from).or_default() += 1);
        for &(mut to, _) in copies {
            while readers.get(&to).is_none_or(|&count| count == 0)
                && let Some(from) = sources.remove(&to)
            {
                put!(self, "{to}={from};");
                readers.entry(from).and_modify(|count| *count -= 1);
                to = from;
            }
        }
        for &(first, _) in copies {
            if sources.contains_key(&first) {
                self.has_spare[first.ty as usize] = true;
                let spare = Variable { number: self.variables.counts[first.ty as usize], ..first };
                put!(self, "{spare}={first};");
                let mut to = first;
                while let Some(from) = sources.remove(&to) {
                    put!(self, "{to}={};", if from == first { spare } else { from });
                    to = from;
                }
            }
        }
    }

    fn leave(&mut self, block: Block, results: &[Value]) {
        if self.allocates {
            self.text += "bl_release(_blocks,0);";
        }
        if self.func.attributes.keeps_frame && self.may_end_in_call(block) {
            self.text += "bl_keep_frame();";
        }
        if results.len() < 2 {
            return self.apply(if results.is_empty() { "return" } else { "return " }, results, ";\n");
        }
        let holder = self.results_holder(self.func.sig);
        for (nth, &result) in results.iter().enumerate() {
            self.apply(&format!("{holder}.r{nth}="), &[result], ";");
        }
        put!(self, "return {holder};\n");
    }

    /// If so, a C compiler might make a jump of the call, and endless recursion would never exhaust the stack.
    fn may_end_in_call(&self, block: Block) -> bool {
        let decides = |&value: &Value| {
            let inst = &self.func[value];
            match inst.op {
                Op::Call => Some(self.printer.decls[inst.sig()].conv == Conv::Instance),
                Op::Store if self.func[inst.args[0]].op != Op::SlotAddr => Some(false),
                _ => self.plan[value].is_volatile.then_some(false),
            }
        };
        self.calls_lifted_code && self.func.body(block).iter().rev().find_map(decides).unwrap_or(true)
    }

    /// Returns to a caller that will not look at the results.
    pub(super) fn return_nothing(&mut self) {
        match self.printer.decls[self.func.sig].results[..] {
            [] => self.text += "return;\n",
            [ty] if ty != Type::V128 => self.text += "return 0;\n",
            _ => {
                self.locals
                    .insert(format!("static {} _nothing;\n", self.printer.prototype(self.func.sig).result));
                self.text += "return _nothing;\n";
            }
        }
    }
}
