//! Halves: turns each vector of 32 bytes into two of 16, which is what the back ends' registers hold.
//!
//! The old value becomes the low half.

use ir::{Block, Editor, Inst, Op, Type, Value};

use crate::pipeline::{Context, Optimizer};

const HALF: u32 = 16;

pub fn halves(func: &mut Editor, _: &Context, optimizer: &mut Optimizer) -> bool {
    if !func.insts.iter().any(|inst| inst.ty == Type::V256) {
        return false;
    }
    optimizer.graph.need_cfg(func);
    let order = &optimizer.graph.cfg.order;
    let mut splitter = Splitter { highs: vec![None; func.insts.len()], func };
    order.iter().for_each(|&block| splitter.split_block(block));
    order.iter().for_each(|&block| splitter.pass_highs(block));
    func.resolve_aliases(order);
    true
}

struct Splitter<'a> {
    func: &'a mut Editor,
    /// The high half of each value that was split.
    highs: Vec<Option<Value>>,
}

impl Splitter<'_> {
    fn high(&self, value: Value) -> Option<Value> {
        self.highs[value.index()]
    }

    fn split_block(&mut self, block: Block) {
        for nth in 0..self.func.params(block).len() {
            let param = self.func.params(block)[nth];
            if self.func.ty(param) == Type::V256 {
                self.func.set(param, Inst { ty: Type::V128, ..self.func[param] });
                self.highs[param.index()] = Some(self.func.push_param(block, Type::V128));
            }
        }
        let body = self.func.begin_body();
        for at in 0..self.func.body(block).len() {
            let value = self.func.body(block)[at];
            self.func.list(value);
            if self.func.ty(value) == Type::V256 {
                self.highs[value.index()] = Some(self.split_result(value));
            } else {
                self.split_use(value);
            }
        }
        self.func.end_body(block, body);
    }

    /// Gives the high half.
    fn split_result(&mut self, value: Value) -> Value {
        let low = Inst { ty: Type::V128, ..self.func[value] };
        self.func.set(value, low);
        let mut high = low;
        for operand in &mut high.args[..self.func.operands(value).len()] {
            *operand = self.high(*operand).unwrap_or(*operand);
        }
        match low.op {
            Op::Load => high = low.at(low.args[0], low.offset() + i64::from(HALF)),
            Op::SetLane => {
                let Some(lane) = lane_in_high(&low) else { return high.args[0] };
                self.func.replace(value, low.args[0]);
                high = Inst::set_lane(low.lanes(), high.args[0], lane, low.args[1]);
            }
            _ => {}
        }
        self.emit_for(value, high)
    }

    fn split_use(&mut self, value: Value) {
        let inst = self.func[value];
        if let Some(access) = self.func.access(&inst)
            && let Some(high) = access.stored.and_then(|stored| self.high(stored))
        {
            let store = Inst::store(access.mem, access.address, 0, high);
            self.emit_for(value, store.at(access.address, access.offset + i64::from(HALF)));
        } else if inst.op == Op::GetLane
            && let Some((high, lane)) = self.high(inst.args[0]).zip(lane_in_high(&inst))
        {
            self.func.set(value, Inst::get_lane(inst.lanes(), high, lane));
        }
    }

    fn emit_for(&mut self, model: Value, inst: Inst) -> Value {
        let value = self.func.add_for(model, inst);
        self.func.list(value);
        value
    }

    fn pass_highs(&mut self, block: Block) {
        for edge in self.func.edge_ids(block) {
            for nth in 0..self.func.args(&self.func[edge]).len() {
                if let Some(high) = self.high(self.func.args(&self.func[edge])[nth]) {
                    self.func.push_arg(edge, high);
                }
            }
        }
    }
}

fn lane_in_high(inst: &Inst) -> Option<u32> {
    inst.lane().checked_sub(inst.lanes().count())
}
