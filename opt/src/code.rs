//! Straight code that a pass is writing, and which no block lists yet.

use ir::{Block, Cond, Edge, Editor, Inst, Op, Type, Value};

use crate::analysis::linear::{Factor, Sum};

pub struct Code<'a> {
    pub func: &'a mut Editor,
    pub values: Vec<Value>,
    /// The instruction whose source line the new ones get.
    model: Value,
}

impl<'a> Code<'a> {
    pub fn new(func: &'a mut Editor, model: Value) -> Code<'a> {
        Code { func, values: Vec::new(), model }
    }

    pub fn push(&mut self, inst: Inst) -> Value {
        let value = self.func.add_for(self.model, inst);
        self.values.push(value);
        value
    }

    pub fn binary(&mut self, op: Op, a: Value, b: Value) -> Value {
        self.push(Inst::binary(op, self.func.ty(a), a, b))
    }

    /// Leaves out what changes nothing.
    pub fn with_constant(&mut self, op: Op, a: Value, number: i64) -> Value {
        if matches!((op, number), (Op::Add, 0) | (Op::Mul | Op::DivU, 1)) {
            return a;
        }
        let b = self.func.constant(self.func.ty(a), number as u64);
        self.binary(op, a, b)
    }

    pub fn cmp(&mut self, cond: Cond, a: Value, b: Value) -> Value {
        self.push(Inst::cmp(cond, a, b))
    }

    pub fn cmp_constant(&mut self, cond: Cond, a: Value, number: i64) -> Value {
        let b = self.func.constant(self.func.ty(a), number as u64);
        self.cmp(cond, a, b)
    }

    /// The integer `value`, wrapped to `ty` or extended by `extension`.
    pub fn resized(&mut self, value: Value, ty: Type, extension: Op) -> Value {
        match ty {
            _ if self.func.ty(value) == ty => value,
            Type::I32 => self.push(Inst::unary(Op::Wrap, ty, value)),
            _ => self.push(Inst::unary(extension, ty, value)),
        }
    }

    /// `base + count * step`, in the type of `base`.
    pub fn advanced(&mut self, base: Value, count: Value, step: i64) -> Value {
        if step == 0 {
            return base;
        }
        let count = self.resized(count, self.func.ty(base), Op::Zext);
        let distance = self.with_constant(Op::Mul, count, step);
        self.binary(Op::Add, base, distance)
    }

    /// Computes `sum` as a `ty`. `named` gives the value that stands here for one in it.
    pub fn sum(&mut self, sum: &Sum, ty: Type, pointer: Type, named: &dyn Fn(Value) -> Value) -> Value {
        let mut total = None;
        for ((first, second), by) in sum.terms() {
            let mut term = self.factor(first, ty, pointer, named);
            if let Some(second) = second {
                let second = self.factor(second, ty, pointer, named);
                term = self.binary(Op::Mul, term, second);
            }
            term = self.with_constant(Op::Mul, term, by);
            total = Some(total.map_or(term, |total| self.binary(Op::Add, total, term)));
        }
        match total {
            Some(total) => self.with_constant(Op::Add, total, sum.constant),
            None => self.func.constant(ty, sum.constant as u64),
        }
    }

    fn factor(&mut self, factor: Factor, ty: Type, pointer: Type, named: &dyn Fn(Value) -> Value) -> Value {
        let (value, extension) = match factor {
            Factor::Value(value) | Factor::ZeroExtended(value) => (named(value), Op::Zext),
            Factor::SignExtended(value) => (named(value), Op::Sext),
            Factor::Symbol(sym) => (self.func.intern(Inst::sym_addr(pointer, sym, 0)), Op::Zext),
            Factor::Slot(slot) => (self.func.intern(Inst::slot_addr(pointer, slot, 0)), Op::Zext),
        };
        self.resized(value, ty, extension)
    }

    fn begin(&mut self) -> ir::NewBody {
        let body = self.func.begin_body();
        self.values.drain(..).for_each(|value| self.func.list(value));
        body
    }

    /// Makes what has been written the body of `block`, as the next does.
    pub fn jump(&mut self, block: Block, edge: Edge) {
        let body = self.begin();
        self.func.end_with_jump(block, body, edge);
    }

    pub fn branch(&mut self, block: Block, condition: Value, edges: [Edge; 2]) {
        let body = self.begin();
        self.func.end_with_branch(block, body, condition, edges);
    }

    /// Puts what has been written at the end of `block`.
    pub fn append_to(&mut self, block: Block) {
        self.func.append(block, &self.values);
        self.values.clear();
    }
}
