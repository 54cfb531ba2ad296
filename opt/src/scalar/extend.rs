//! Extend: lets loads do the extensions of what they read.
//!
//! A sum that is extended is done in 64 bits, if its terms can be had so for nothing. Apart from `simplify` because it
//! needs use counts. Linear in instructions.

use ir::{Editor, Func, Inst, NO_SIGNED_WRAP, Op, Type, Value, Width};
use rustc_hash::FxHashMap;

use crate::pipeline::{Context, Optimizer};

/// How many sums deep the terms may lie.
const MAX_DEPTH: u32 = 2;

pub fn extend(func: &mut Editor, context: &Context, optimizer: &mut Optimizer) -> bool {
    let graph = &mut optimizer.graph;
    graph.need_uses(func);
    let mut widener = Widener { uses: &mut graph.uses, wide: FxHashMap::default() };
    let (mut changed, has_wide) = (false, context.decls.target.pointer() == Type::I64);
    for &block in &graph.cfg.order {
        for at in 0..func.body(block).len() {
            let value = func.body(block)[at];
            let inst = func[value];
            if !matches!(inst.op, Op::And | Op::Sext8 | Op::Sext16 | Op::Sext) {
                continue;
            }
            let operand = func.resolve(inst.args[0]);
            if func[operand].op == Op::Load
                && widener.uses.get(operand.index()) == Some(&1)
                && let Some(width) = joint_width(func, &inst, &func[operand])
            {
                func.set(
                    operand,
                    Inst { ty: inst.ty, ..func[operand].with_mem(func[operand].mem().with_width(width)) },
                );
                widener.uses[operand.index()] = widener.uses[value.index()];
                func.replace(value, operand);
                changed = true;
            } else if inst.op == Op::Sext && has_wide && widener.is_free(func, operand, MAX_DEPTH) {
                let wide = widener.widen(func, operand);
                func.replace(value, wide);
                changed = true;
            }
        }
    }
    for &block in graph.cfg.order.iter().filter(|_| !widener.wide.is_empty()) {
        widener.list(func, block);
    }
    if changed {
        func.resolve_aliases(&graph.cfg.order);
    }
    changed
}

/// The width of a load that reads the same bytes as `load`, and gives what `extension` does.
fn joint_width(func: &Func, extension: &Inst, load: &Inst) -> Option<Width> {
    let masks = |mask| extension.op == Op::And && func.as_const(extension.args[1]) == Some(mask);
    match (load.mem().width(), extension.op) {
        (Width::S8, _) if masks(0xff) => Some(Width::U8),
        (Width::S16, _) if masks(0xffff) => Some(Width::U16),
        (Width::U8, Op::Sext8) | (Width::S8, Op::Sext) => Some(Width::S8),
        (Width::U16, Op::Sext16) | (Width::S16, Op::Sext) => Some(Width::S16),
        (Width::Full, Op::Sext) if load.ty == Type::I32 => Some(Width::S32),
        _ => None,
    }
}

struct Widener<'a> {
    uses: &'a mut [u32],
    /// The extension of each value that has got one.
    wide: FxHashMap<Value, Value>,
}

impl Widener<'_> {
    /// Whether extending the sign of the `I32` `value` takes no instruction.
    fn is_free(&self, func: &Func, value: Value, depth: u32) -> bool {
        let inst = &func[value];
        match inst.op {
            Op::Const | Op::Load => true,
            Op::Add | Op::Sub
                if inst.aux & NO_SIGNED_WRAP != 0 && depth > 0 && self.uses[value.index()] == 1 =>
            {
                inst.args[..2].iter().all(|&term| self.is_free(func, term, depth - 1))
            }
            Op::And => func.as_const(inst.args[1]).is_some_and(|mask| mask >> 31 == 0),
            Op::ShrU => func.as_const(inst.args[1]).is_some_and(|count| count % 32 != 0),
            _ => self.wide.contains_key(&value),
        }
    }

    fn widen(&mut self, func: &mut Editor, value: Value) -> Value {
        let inst = func[value];
        let wide = match inst.op {
            _ if let Some(&known) = self.wide.get(&value) => return known,
            Op::Const => return func.constant(Type::I64, inst.signed() as u64),
            Op::Add | Op::Sub => {
                let [a, b] = [0, 1].map(|nth| self.widen(func, inst.args[nth]));
                Inst::binary(inst.op, Type::I64, a, b)
            }
            Op::Load if !matches!(inst.mem().width(), Width::U8 | Width::U16) => {
                let width =
                    if inst.mem().width().bytes(inst.ty) == 4 { Width::S32 } else { inst.mem().width() };
                Inst { ty: Type::I64, ..inst.with_mem(inst.mem().with_width(width)) }
            }
            _ => Inst::unary(Op::Zext, Type::I64, value),
        };
        let new = func.add_for(value, wide);
        if wide.op != Op::Zext {
            func.set(value, Inst::unary(Op::Wrap, Type::I32, new));
        }
        self.wide.insert(value, new);
        new
    }

    /// Puts each extension beside its value.
    fn list(&self, func: &mut Editor, block: ir::Block) {
        let body = func.begin_body();
        for at in 0..func.body(block).len() {
            let value = func.body(block)[at];
            let wide = self.wide.get(&value).copied();
            let pair = match wide {
                Some(_) if func[value].op == Op::Wrap => {
                    [wide, (self.uses[value.index()] > 1).then_some(value)]
                }
                _ => [Some(value), wide],
            };
            pair.into_iter().flatten().for_each(|it| func.list(it));
        }
        func.end_body(block, body);
    }
}
