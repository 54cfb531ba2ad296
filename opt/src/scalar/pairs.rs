//! Pairs: takes apart the eight bytes that hold two floats, as a small struct's do once it is passed or copied.
//!
//! A float that is picked from a load gets a load of its own, one that is picked from a block's parameter gets a
//! parameter, and a pair that is put together to be stored is stored as two. Else they would go through the integer
//! registers, where `slp` does not look.

use ir::{Block, Cfg, Editor, Func, Inst, Op, Type, Value, Width};
use rustc_hash::FxHashMap;

use crate::pipeline::{Context, Optimizer};

const MAX_PREDS: usize = 8;

pub fn pairs(func: &mut Editor, _: &Context, optimizer: &mut Optimizer) -> bool {
    if !func.insts.iter().any(|inst| inst.op == Op::Bitcast && inst.ty.bytes() == 4) {
        return false;
    }
    optimizer.graph.need_cfg(func);
    let cfg = &optimizer.graph.cfg;
    let mut splitter = Splitter { func, cfg, halves: FxHashMap::default(), unpassed: Vec::new() };
    let values: Vec<Value> = cfg.order.iter().flat_map(|&block| splitter.func.body(block)).copied().collect();
    let picks: Vec<(Value, Value)> = values.into_iter().filter_map(|value| Some((value, splitter.picked(value)?))).collect();
    splitter.pass_halves();
    let mut changed = !picks.is_empty();
    for &block in &cfg.order {
        changed |= splitter.rewrite(block);
    }
    picks.into_iter().for_each(|(value, half)| func.replace(value, half));
    func.resolve_aliases(&cfg.order);
    changed
}

struct Splitter<'a> {
    func: &'a mut Editor,
    cfg: &'a Cfg,
    /// The floats of each load and parameter that has been split.
    halves: FxHashMap<Value, [Value; 2]>,
    /// The parameters whose halves the edges do not pass yet.
    unpassed: Vec<Value>,
}

fn without_bitcast(func: &Func, value: Value) -> Value {
    if func[value].op == Op::Bitcast { func[value].args[0] } else { value }
}

impl Splitter<'_> {
    /// The float that `value` picks from a load or a parameter.
    fn picked(&mut self, value: Value) -> Option<Value> {
        let func = &self.func;
        let word = Some(func[value]).filter(|it| it.op == Op::Bitcast && it.ty == Type::F32)?.args[0];
        let wide = Some(func[word]).filter(|it| it.op == Op::Wrap)?.args[0];
        let is_high = func[wide].op == Op::ShrU && func.as_const(func[wide].args[1]) == Some(32);
        let pair = without_bitcast(func, if is_high { func[wide].args[0] } else { wide });
        Some(self.split(pair)?[usize::from(is_high)])
    }

    fn split(&mut self, pair: Value) -> Option<[Value; 2]> {
        let inst = self.func[pair];
        let halves = match inst.op {
            _ if let Some(&known) = self.halves.get(&pair) => known,
            Op::Load if !inst.has_effect() && inst.mem().width() == Width::Full && inst.offset() < i32::MAX as i64 - 4 => {
                let half = |more| Inst { ty: Type::F32, ..inst.with_mem(inst.mem().of_pointer(false)) }.at(inst.args[0], inst.offset() + more);
                [0, 4].map(|more| self.func.add_for(pair, half(more)))
            }
            Op::Param if inst.block() != Block::ENTRY && self.cfg.preds(inst.block()).len() <= MAX_PREDS => {
                self.unpassed.push(pair);
                [(); 2].map(|()| self.func.push_param(inst.block(), Type::F32))
            }
            _ => return None,
        };
        self.halves.insert(pair, halves);
        Some(halves)
    }

    /// Gives the edges their arguments, in the order in which the parameters were added.
    fn pass_halves(&mut self) {
        let mut done = 0;
        while let Some(&param) = self.unpassed.get(done) {
            let block = self.func[param].block();
            let nth = self.func.params(block).iter().position(|&it| it == param).expect("a block lists its parameters");
            for pred in self.cfg.preds(block) {
                let pair = without_bitcast(self.func, self.func.args(&self.func[pred.edge])[nth]);
                let halves = self.split(pair).unwrap_or_else(|| {
                    let mut code = crate::code::Code::new(self.func, pair);
                    let halves = unpack(&mut code, pair);
                    code.append_to(pred.block);
                    halves
                });
                halves.into_iter().for_each(|half| self.func.push_arg(pred.edge, half));
            }
            done += 1;
        }
    }

    /// The floats that `pair` is known to be made of. Those of a load stay together, which is quicker to copy.
    fn parts(&self, pair: Value) -> Option<[Value; 2]> {
        let (func, pair) = (&self.func, without_bitcast(self.func, pair));
        let float = |word: Value| {
            let narrow = Some(func[word]).filter(|it| it.op == Op::Zext)?.args[0];
            (func[narrow].op == Op::Bitcast).then_some(func[narrow].args[0])
        };
        let raised = |word: Value| (func[word].op == Op::Shl && func.as_const(func[word].args[1]) == Some(32)).then_some(func[word].args[0]);
        let [a, b, _] = func[pair].args;
        match func[pair].op {
            Op::Param => self.halves.get(&pair).copied(),
            Op::Or => [(a, b), (b, a)].into_iter().find_map(|(low, high)| Some([float(low)?, float(raised(high)?)?])),
            _ => None,
        }
    }

    /// Lists the new loads, and splits the stores.
    fn rewrite(&mut self, block: Block) -> bool {
        let (body, mut changed) = (self.func.begin_body(), false);
        for at in 0..self.func.body(block).len() {
            let value = self.func.body(block)[at];
            let is_whole = |it: &ir::Access| it.bytes() == 8 && !it.mem.is_volatile() && !it.mem.is_heap() && it.offset < i32::MAX as i64 - 4;
            let access = self.func.access(&self.func[value]).filter(is_whole);
            if let Some((access, parts)) = access.and_then(|access| Some((access, self.parts(access.stored?)?))) {
                for (part, more) in parts.into_iter().zip([0, 4]) {
                    let store = self.func.add_for(value, Inst::store(access.mem, access.address, access.offset as i32 + more, part));
                    self.func.list(store);
                }
                changed = true;
                continue;
            }
            // Behind the whole, its halves would be picked from it again.
            let loads = access.and_then(|_| self.halves.get(&value));
            loads.into_iter().flatten().chain([&value]).for_each(|&it| self.func.list(it));
        }
        self.func.end_body(block, body);
        changed
    }
}

fn unpack(code: &mut crate::code::Code, pair: Value) -> [Value; 2] {
    let bits = if code.func.ty(pair) == Type::F64 { code.push(Inst::unary(Op::Bitcast, Type::I64, pair)) } else { pair };
    [bits, code.with_constant(Op::ShrU, bits, 32)].map(|wide| {
        let word = code.resized(wide, Type::I32, Op::Zext);
        code.push(Inst::unary(Op::Bitcast, Type::F32, word))
    })
}
