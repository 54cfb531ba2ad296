//! Writes random programs for the vectorizers and the other loop passes: a few statements over arrays that may overlap,
//! in a loop or written out several times.

use ir::{
    Builder, Cond, Conv, Data, FloatCond, HeapBase, Hint, Linkage, Mem, Module, Op, Param, Region, Signature,
    SymbolKind, Type, Value, Var, Width,
};

use crate::generate::Random;
use crate::interpret::{HEAP_SIZE, float_bits};

/// The most turns that `main` may be asked for.
pub const MAX_TURNS: u64 = 100;
/// Each array starts in the middle of so many bytes, unless it shares another's.
const ROOM: u64 = 7000;
const ARRAYS: u64 = 3;

/// A module whose `main` takes the number of turns, and a byte for each array that moves it.
pub fn generate(random: &mut Random) -> Module {
    let mut module = Module::default();
    let in_heap = random.below(4) == 0;
    let cells = (0..ARRAYS * ROOM).map(|_| random.number() as u8).collect();
    let [cells, size] =
        [("cells", cells), ("size", HEAP_SIZE.to_le_bytes().to_vec())].map(|(name, bytes)| {
            let sym = module.decls.declare(name, SymbolKind::Data, Linkage::Export);
            let size = bytes.len() as u64;
            module.data.push(Data { sym, size, align: 8, writable: true, bytes, ..Data::default() });
            sym
        });
    (module.decls.heap, module.decls.heap_size) = (Some(HeapBase::Fixed(0)), Some((size, 0)));
    let sig = module.decls.intern_sig(&Signature {
        params: vec![Param::Value(Type::I32), Param::Value(Type::I64)],
        results: vec![Type::I64],
        variadic: None,
        conv: if in_heap { Conv::Instance } else { Conv::C },
    });
    let (sym, mut builder) =
        (module.decls.declare("main", SymbolKind::Func, Linkage::Export), Builder::default());
    builder.start(&module.decls, sym, sig);
    builder.func.attributes.arrives_optimized = in_heap;
    let ty = random.pick(&[Type::I32, Type::I32, Type::I32, Type::I64, Type::F32, Type::F64]);
    let (total, turn, cells) = (builder.new_var(ty), builder.param(0), builder.sym_addr(cells));
    let mut writer = Writer { random: random.clone(), builder, ty, total, turn, arrays: Vec::new() };
    (0..ARRAYS).for_each(|nth| writer.add_array(nth, (!in_heap).then_some(cells)));
    if random.below(3) == 0 {
        writer.written_out()
    } else {
        writer.in_a_loop()
    }
    writer.finish();
    module.funcs.push(writer.builder.func);
    module
}

#[derive(Clone, Copy)]
struct Array {
    start: Value,
    mem: Mem,
    /// In elements.
    stride: i64,
}

struct Writer {
    random: Random,
    builder: Builder,
    /// Of all the arithmetic.
    ty: Type,
    total: Var,
    turn: Value,
    arrays: Vec<Array>,
}

impl Writer {
    fn add_array(&mut self, nth: u64, cells: Option<Value>) {
        let moved = self.builder.binary_imm(Op::ShrU, self.builder.param(1), 8 * nth as i64);
        let moved = self.builder.binary_imm(Op::And, moved, 0xff);
        let (region, start) = match cells {
            None => (Region::HEAP, self.builder.unary(Op::Wrap, Type::I32, moved)),
            Some(cells) => {
                let middle = ROOM * self.random.pick(&[nth, nth, 0]) + ROOM / 2;
                let start = self.builder.binary_imm(Op::Add, cells, middle as i64);
                (
                    Region::ANY,
                    if self.random.below(2) == 0 { start } else { self.builder.moved(Op::Add, start, moved) },
                )
            }
        };
        let width = self.random.pick(Width::ALL);
        let is_narrow = self.ty.is_int() && width.bytes(self.ty) < self.ty.bytes();
        let mem = Mem::new(if is_narrow { width } else { Width::Full }, region);
        self.arrays.push(Array {
            start,
            mem,
            stride: self.random.pick(&[1, 1, 1, 1, 1, 1, 1, 1, 2, 3, 4, -1, 0]),
        });
    }

    fn in_a_loop(&mut self) {
        let (counter, [head, end]) =
            (self.builder.new_var(Type::I32), [(); 2].map(|()| self.builder.new_block()));
        self.builder.switch_to(head);
        self.turn = self.builder.read(counter);
        self.statements();
        let next = self.builder.binary_imm(Op::Add, self.turn, 1);
        self.builder.write(counter, next);
        let goes_on = self.builder.cmp(
            self.random.pick(&[Cond::LtS, Cond::LtU, Cond::Ne]),
            next,
            self.builder.param(0),
        );
        self.builder.branch(goes_on, head, end, Hint::None);
        self.builder.switch_to(end);
    }

    fn written_out(&mut self) {
        let (turns, same) = (self.random.pick(&[2, 4, 4, 7, 8, 16]), self.random.clone());
        for turn in 0..turns {
            (self.turn, self.random) = (self.builder.constant(Type::I32, turn), same.clone());
            self.statements();
        }
    }

    fn finish(&mut self) {
        let mut total = self.builder.read(self.total);
        if !self.ty.is_int() {
            total = self.builder.unary(
                Op::Bitcast,
                if self.ty == Type::F32 { Type::I32 } else { Type::I64 },
                total,
            );
        }
        let total = if self.ty.bytes() == 4 { self.builder.unary(Op::Zext, Type::I64, total) } else { total };
        self.builder.ret(&[total]);
        self.builder.finish();
    }

    fn statements(&mut self) {
        for _ in 0..self.random.pick(&[1, 1, 2, 3]) {
            let end = self.builder.new_block();
            if self.random.below(5) == 0 {
                let (a, b) = (self.value(0), self.value(0));
                let condition = self.compared(a, b);
                self.builder.branch_away(condition, true, end, Hint::None);
            }
            let value = self.value(2);
            if self.random.below(4) == 0 {
                self.add_to_total(value)
            } else {
                self.store(value)
            }
            self.builder.switch_to(end);
        }
    }

    fn add_to_total(&mut self, value: Value) {
        let total = self.builder.read(self.total);
        let total = match self.random.pick(&[Op::Add, Op::Add, Op::Xor, Op::Select]) {
            Op::Select => self.extreme(total, value),
            op => self.builder.binary(if self.ty.is_int() { op } else { Op::FAdd }, total, value),
        };
        self.builder.write(self.total, total);
    }

    fn element(&mut self) -> (Mem, Value, i32) {
        let Array { start, mem, stride } = self.random.pick(&self.arrays);
        let size = mem.width().bytes(self.ty);
        let turn = if mem.is_heap() { self.turn } else { self.builder.unary(Op::Sext, Type::I64, self.turn) };
        let distance = self.builder.binary_imm(Op::Mul, turn, stride * i64::from(size));
        (mem, self.builder.moved(Op::Add, start, distance), self.random.pick(&[0, 0, 0, 1, 2]) * size as i32)
    }

    fn store(&mut self, value: Value) {
        let (mem, address, offset) = self.element();
        let width = match mem.width() {
            Width::S8 => Width::U8,
            Width::S16 => Width::U16,
            Width::S32 => Width::U32,
            width => width,
        };
        self.builder.store(mem.with_width(width), address, offset, value);
    }

    fn compared(&mut self, a: Value, b: Value) -> Value {
        match self.ty.is_int() {
            true => self.builder.cmp(self.random.pick(Cond::ALL), a, b),
            false => self.builder.fcmp(self.random.pick(FloatCond::ALL), a, b),
        }
    }

    fn extreme(&mut self, a: Value, b: Value) -> Value {
        let test = self.compared(a, b);
        self.builder.select(test, a, b)
    }

    fn converted(&mut self, number: Value) -> Value {
        match self.ty {
            Type::I32 => number,
            Type::I64 => self.builder.unary(Op::Sext, self.ty, number),
            _ => self.builder.unary(Op::SToFloat, self.ty, number),
        }
    }

    fn value(&mut self, depth: u32) -> Value {
        match self.random.below(if depth == 0 { 10 } else { 30 }) {
            0 => self.converted(self.turn),
            1 => self.converted(self.builder.param(0)),
            2 if self.ty.is_int() => self.builder.constant(self.ty, self.random.number()),
            2 => self.builder.constant(self.ty, float_bits(self.random.pick(&[0.75, 3.0, 1e9]), self.ty)),
            3..10 => {
                let (mem, address, offset) = self.element();
                self.builder.load(self.ty, mem, address, offset)
            }
            _ => {
                let (a, b) = (self.value(depth - 1), self.value(depth - 1));
                if self.ty.is_int() { self.on_integers(a, b) } else { self.on_floats(a, b) }
            }
        }
    }

    fn on_floats(&mut self, a: Value, b: Value) -> Value {
        match self.random.pick(&[
            Op::FAdd,
            Op::FSub,
            Op::FMul,
            Op::FDiv,
            Op::FAbs,
            Op::Sqrt,
            Op::Floor,
            Op::Select,
        ]) {
            Op::Select => self.extreme(a, b),
            op @ (Op::FAbs | Op::Sqrt | Op::Floor) => self.builder.unary(op, self.ty, a),
            op => self.builder.binary(op, a, b),
        }
    }

    fn on_integers(&mut self, a: Value, b: Value) -> Value {
        use Op::*;
        let op = self.random.pick(&[Add, Add, Sub, Sub, Mul, Mul, And, Or, Xor, Shl, ShrS, ShrU, Rotl]);
        let result = self.builder.binary(op, a, b);
        match self.random.below(10) {
            0 => self.extreme(a, b),
            1 => {
                let (least, most) = self.random.pick(&[(0, 255), (-128, 127), (0, 65535), (-32768, 32767)]);
                [(Cond::LtS, least), (Cond::GtS, most)].into_iter().fold(result, |value, (cond, limit)| {
                    let (is_beyond, limit) = (
                        self.builder.cmp_imm(cond, value, limit),
                        self.builder.constant(self.ty, limit as u64),
                    );
                    self.builder.select(is_beyond, limit, value)
                })
            }
            2 => {
                let (is_negative, zero) =
                    (self.builder.cmp_imm(Cond::LtS, result, 0), self.builder.constant(self.ty, 0));
                let negated = self.builder.binary(Sub, zero, result);
                self.builder.select(is_negative, negated, result)
            }
            3 | 4 => {
                let (rounding, count) = self.random.pick(&[(1, 1), (0, 1), (0, 16), (0x4000, 15), (0, 7)]);
                let rounded = self.builder.binary_imm(Add, result, rounding);
                self.builder.binary_imm(self.random.pick(&[ShrS, ShrU]), rounded, count)
            }
            _ => result,
        }
    }
}
