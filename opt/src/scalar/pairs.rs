//! Pairs: takes apart the eight bytes that hold two floats, as a small struct's do once it is passed or copied.
//!
//! A float that is picked from a load gets a load of its own, one that is picked from a block's parameter gets a
//! parameter, and a pair that is put together to be stored is stored as two. Else they would go through the integer
//! registers, where `slp` does not look.

use std::collections::VecDeque;

use ir::{Block, Cfg, Editor, Func, Inst, Op, Type, Value};
use rustc_hash::FxHashMap;

use crate::code::Code;
use crate::pipeline::{Context, Optimizer};

const MAX_PREDS: usize = 8;
const MAX_DEPTH: u32 = 8;

pub fn pairs(func: &mut Editor, _: &Context, optimizer: &mut Optimizer) -> bool {
    if !func.insts.iter().any(|inst| inst.op == Op::Bitcast) {
        return false;
    }
    optimizer.graph.need_cfg(func);
    let cfg = &optimizer.graph.cfg;
    let mut splitter = Splitter { func, cfg, halves: FxHashMap::default(), unpassed: VecDeque::new() };
    let values: Vec<Value> = cfg.order.iter().flat_map(|&block| splitter.func.body(block)).copied().collect();
    let picks: Vec<_> = values.iter().filter_map(|&value| Some((value, splitter.picked(value)?))).collect();
    splitter.pass_halves();
    let stores: FxHashMap<_, _> =
        values.iter().filter_map(|&value| Some((value, splitter.stored(value)?))).collect();
    splitter.pass_halves();
    cfg.order.iter().for_each(|&block| splitter.rewrite(block, &stores));
    let changed = !picks.is_empty() || !stores.is_empty();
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
    unpassed: VecDeque<Value>,
}

/// Where one half of eight bytes comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Word {
    Bits(u32),
    Float(Value),
    /// This half of a value that is not put together here.
    Half(Value, usize),
}

fn word_of(func: &Func, value: Value, half: usize, depth: u32) -> Option<Word> {
    let (Inst { op, args: [a, b, _], .. }, deeper) = (func[value], depth.checked_sub(1)?);
    let (of, bits) = (
        |it, half| word_of(func, it, half, deeper),
        |it| func.as_const(it).map(|bits| (bits >> (32 * half)) as u32),
    );
    let moves_word = || func.as_const(b) == Some(32);
    match op {
        Op::Const => bits(value).map(Word::Bits),
        Op::Zext if half == 1 => Some(Word::Bits(0)),
        Op::Bitcast if func.ty(a) == Type::F32 => Some(Word::Float(a)),
        Op::Bitcast | Op::Zext | Op::Wrap => of(a, half),
        Op::Shl | Op::ShrU if func.ty(value) == Type::I64 && moves_word() => {
            if (op == Op::Shl) == (half == 1) { of(a, 1 - half) } else { Some(Word::Bits(0)) }
        }
        Op::And if bits(b) == Some(0) => Some(Word::Bits(0)),
        Op::And if bits(b) == Some(u32::MAX) => of(a, half),
        Op::Or => match (of(a, half)?, of(b, half)?) {
            (word, Word::Bits(0)) | (Word::Bits(0), word) => Some(word),
            _ => None,
        },
        _ => (func.ty(value).bytes() == 8).then_some(Word::Half(value, half)),
    }
}

impl Splitter<'_> {
    /// One half of `value` as a float, if that takes no integer register.
    fn float(&mut self, value: Value, half: usize) -> Option<Value> {
        match word_of(self.func, value, half, MAX_DEPTH)? {
            Word::Bits(bits) => Some(self.func.constant(Type::F32, bits.into())),
            Word::Float(float) => Some(float),
            Word::Half(pair, half) => Some(self.split(pair)?[half]),
        }
    }

    fn floats(&mut self, pair: Value) -> Option<[Value; 2]> {
        Some([self.float(pair, 0)?, self.float(pair, 1)?])
    }

    /// The float that `value` picks from a pair.
    fn picked(&mut self, value: Value) -> Option<Value> {
        let word = Some(self.func[value]).filter(|it| it.op == Op::Bitcast && it.ty == Type::F32)?.args[0];
        self.float(word, 0)
    }

    /// The floats of a pair that `store` writes, if it is put together or has been taken apart. A pair that is only
    /// copied is quicker whole.
    fn stored(&mut self, store: Value) -> Option<[Value; 2]> {
        let pair = self.func.access(&self.func[store]).filter(is_whole)?.stored?;
        let words = [word_of(self.func, pair, 0, MAX_DEPTH)?, word_of(self.func, pair, 1, MAX_DEPTH)?];
        let is_float = |word: &Word| match *word {
            Word::Half(pair, _) => self.func.ty(pair) == Type::F64 || self.halves.contains_key(&pair),
            word => matches!(word, Word::Float(_)),
        };
        let is_worthwhile = match words {
            [Word::Half(a, 0), Word::Half(b, 1)] if a == b => {
                self.func[a].op == Op::Param && self.halves.contains_key(&a)
            }
            [Word::Half(..), Word::Half(..)] => true,
            _ => words.iter().any(is_float),
        };
        is_worthwhile.then(|| self.floats(pair))?
    }

    fn split(&mut self, pair: Value) -> Option<[Value; 2]> {
        let inst = self.func[pair];
        let halves = match inst.op {
            _ if let Some(&known) = self.halves.get(&pair) => known,
            Op::Load if self.func.access(&inst).is_some_and(|it| is_whole(&it)) => {
                let half = |more| {
                    Inst { ty: Type::F32, ..inst.with_mem(inst.mem().of_pointer(false)) }
                        .at(inst.args[0], inst.offset() + more)
                };
                [0, 4].map(|more| self.func.add_for(pair, half(more)))
            }
            Op::Param if inst.block() != Block::ENTRY && self.cfg.preds(inst.block()).len() <= MAX_PREDS => {
                self.unpassed.push_back(pair);
                [(); 2].map(|()| self.func.push_param(inst.block(), Type::F32))
            }
            _ => return None,
        };
        self.halves.insert(pair, halves);
        Some(halves)
    }

    /// Gives the edges their arguments, in the order in which the parameters were added.
    fn pass_halves(&mut self) {
        while let Some(param) = self.unpassed.pop_front() {
            let block = self.func[param].block();
            let nth = self
                .func
                .params(block)
                .iter()
                .position(|&it| it == param)
                .expect("a block lists its parameters");
            for pred in self.cfg.preds(block) {
                let pair = self.func.args(&self.func[pred.edge])[nth];
                let halves = self.floats(pair).unwrap_or_else(|| {
                    let mut code = Code::new(self.func, pair);
                    let halves = unpack(&mut code, pair);
                    code.append_to(pred.block);
                    halves
                });
                halves.into_iter().for_each(|half| self.func.push_arg(pred.edge, half));
            }
        }
    }

    /// Lists the new loads, and splits the stores.
    fn rewrite(&mut self, block: Block, stores: &FxHashMap<Value, [Value; 2]>) {
        let body = self.func.begin_body();
        for at in 0..self.func.body(block).len() {
            let value = self.func.body(block)[at];
            let Some((access, parts)) = self.func.access(&self.func[value]).zip(stores.get(&value)) else {
                // Behind the whole, the halves of a load would be picked from it again.
                self.halves
                    .get(&value)
                    .into_iter()
                    .flatten()
                    .chain([&value])
                    .for_each(|&it| self.func.list(it));
                continue;
            };
            for (&part, more) in parts.iter().zip([0, 4]) {
                let store = self.func.add_for(
                    value,
                    Inst::store(access.mem, access.address, access.offset as i32 + more, part),
                );
                self.func.list(store);
            }
        }
        self.func.end_body(block, body);
    }
}

fn is_whole(access: &ir::Access) -> bool {
    access.bytes() == 8
        && !access.mem.is_volatile()
        && !access.mem.is_heap()
        && access.offset < i64::from(i32::MAX) - 4
}

fn unpack(code: &mut Code, pair: Value) -> [Value; 2] {
    let bits = if code.func.ty(pair) == Type::F64 {
        code.push(Inst::unary(Op::Bitcast, Type::I64, pair))
    } else {
        pair
    };
    [bits, code.with_constant(Op::ShrU, bits, 32)].map(|wide| {
        let word = code.resized(wide, Type::I32, Op::Zext);
        code.push(Inst::unary(Op::Bitcast, Type::F32, word))
    })
}
