//! Writes random programs that end and have one meaning: any graph, counted loops, memory that is
//! reached in overlapping ways, vectors, and calls. Constants and recent values repeat, so that rules fire.

use ir::{
    Block, Builder, Cond, Conv, Data, FloatCond, HeapBase, Hint, Inst, Lanes, Linkage, Mem, Module,
    NO_SIGNED_WRAP, Op, Param, Region, SigId, Signature, Sym, SymbolKind, Trap, Type, Value, Var, VectorOp,
    Width,
};

/// The size of every slot and variable.
const OBJECT_SIZE: u64 = 32;
const INTEGERS: [Type; 2] = [Type::I32, Type::I64];

#[derive(Clone)]
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Random {
        Random(seed.wrapping_mul(0x2545_f491_4f6c_dd1d))
    }

    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 ^ self.0 >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32)
    }

    pub fn below(&mut self, limit: u64) -> u64 {
        self.bits() % limit
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len() as u64) as usize]
    }

    /// Mostly small, or at the edge of a width.
    pub fn number(&mut self) -> u64 {
        match self.below(10) {
            0..4 => self.below(4),
            4 => self.below(100).wrapping_sub(30),
            5 => self.pick(&[8, 16, 24, 31, 32, 48, 56, 63]),
            6 => 0xff << (8 * self.below(8)),
            7 => (1u64 << self.pick(&[7, 8, 15, 16, 31, 32, 63])).wrapping_add(self.below(3)).wrapping_sub(1),
            8 => (1u64 << self.below(64)).wrapping_neg(),
            _ => self.bits() >> self.below(64),
        }
    }
}

/// A module whose `main` takes an `I32` and an `I64`.
pub fn generate(random: &mut Random) -> Module {
    let mut module = Module::default();
    let conv = random.pick(&[Conv::C, Conv::C, Conv::C, Conv::Instance]);
    module.decls.heap = Some(HeapBase::Fixed(0));
    let mut data = Vec::new();
    for (name, linkage) in [("shown", Linkage::Export), ("hidden", Linkage::Internal)] {
        let sym = module.decls.declare(name, SymbolKind::Data, linkage);
        let bytes = (0..OBJECT_SIZE).map(|_| random.number() as u8).collect();
        module.data.push(Data { sym, size: OBJECT_SIZE, align: 8, writable: true, bytes, ..Data::default() });
        data.push(sym);
    }
    let mut intern = |params: &[Param]| {
        let sig =
            Signature { params: params.to_vec(), results: vec![Type::I64, Type::I32], variadic: None, conv };
        module.decls.intern_sig(&sig)
    };
    let [narrow, wide] = INTEGERS.map(Param::Value);
    let main_sig = intern(&[narrow, wide]);
    let sigs = [wide, wide, Param::Copied { size: OBJECT_SIZE as u32, align: 8 }]
        .map(|it| intern(&[narrow, wide, it]));
    let mut callees = Vec::new();
    for left in (0..=random.below(4)).rev() {
        let (name, linkage, sig) = match left {
            0 => ("main", Linkage::Export, main_sig),
            _ => ("helper", Linkage::Internal, random.pick(&sigs)),
        };
        let sym = module.decls.declare(name, SymbolKind::Func, linkage);
        let mut builder = Builder::default();
        builder.start(&module.decls, sym, sig);
        builder.func.attributes.arrives_optimized = conv == Conv::Instance;
        let (vars, recent, objects) = Default::default();
        let (pointer, vector) = (builder.new_var(Type::I64), builder.new_var(Type::V128));
        let (callees_now, has_heap) = (&callees[..], conv == Conv::Instance);
        let mut writer = Writer {
            module: &module,
            callees: callees_now,
            has_heap,
            random,
            builder,
            vars,
            recent,
            objects,
            pointer,
            vector,
        };
        writer.prologue(&data);
        writer.graph();
        writer.builder.finish();
        let func = writer.builder.func;
        module.funcs.push(func);
        callees.push((sym, sig));
    }
    module
}

struct Writer<'a> {
    module: &'a Module,
    callees: &'a [(Sym, SigId)],
    has_heap: bool,
    random: &'a mut Random,
    builder: Builder,
    vars: Vec<(Var, Type)>,
    /// Values that dominate the open block.
    recent: Vec<Value>,
    /// The addresses of whole objects, and a variable that holds one of them.
    objects: Vec<Value>,
    pointer: Var,
    vector: Var,
}

impl Writer<'_> {
    fn prologue(&mut self, data: &[Sym]) {
        for nth in 0..5 {
            let var = self.builder.new_var(INTEGERS[nth % 2]);
            self.builder.write(var, self.builder.param(nth % 2));
            self.vars.push((var, INTEGERS[nth % 2]));
        }
        self.objects.extend(data.iter().map(|&sym| self.builder.sym_addr(sym)));
        self.objects.extend(self.builder.func.params(Block::ENTRY).get(2));
        self.builder.write(self.pointer, self.objects[self.objects.len() - 1]);
        for _ in 0..self.random.below(4) {
            let slot = self.builder.func.add_slot(OBJECT_SIZE as u32, 8);
            let address = self.builder.slot_addr(slot);
            match self.random.below(2) {
                0 => self.builder.mem_zero(address, OBJECT_SIZE as u32),
                _ => self.builder.mem_copy(address, self.random.pick(&self.objects), OBJECT_SIZE as u32),
            }
            self.objects.push(address);
        }
    }

    /// Blocks that may jump anywhere. Each jump backward uses up fuel.
    fn graph(&mut self) {
        let fuel = self.builder.new_var(Type::I32);
        let blocks: Vec<Block> = (0..2 + self.random.below(7)).map(|_| self.builder.new_block()).collect();
        for nth in 0..blocks.len() - 1 {
            self.open(blocks[nth]);
            self.statements(2);
            let mut targets = &blocks[nth + 1..];
            if self.random.below(4) == 0 {
                let used = self.builder.read(fuel);
                let used = self.builder.binary_imm(Op::Add, used, 1);
                self.builder.write(fuel, used);
                let is_empty = self.builder.cmp_imm(Cond::GtU, used, 6);
                self.builder.branch_away(is_empty, true, self.random.pick(targets), Hint::None);
                targets = &blocks;
            }
            let [first, second, third] = [(); 3].map(|()| self.random.pick(targets));
            let condition = self.condition();
            if self.random.below(5) == 0 {
                let index = self.value(Type::I32, 1);
                self.builder.jump_table(index, &[first, second, first], third);
            } else {
                self.builder.branch(condition, blocks[nth + 1], first, self.random.pick(Hint::ALL));
            }
        }
        self.open(blocks[blocks.len() - 1]);
        self.epilogue();
    }

    fn epilogue(&mut self) {
        let mut sum = self.load(Type::I64);
        for (var, ty) in self.vars.clone() {
            let value = self.builder.read(var);
            let value = if ty == Type::I32 { self.builder.unary(Op::Zext, Type::I64, value) } else { value };
            sum = self.builder.binary_imm(Op::Mul, sum, 1_000_003);
            sum = self.builder.binary(Op::Add, sum, value);
        }
        let second = self.condition();
        self.builder.ret(&[sum, second]);
    }

    fn open(&mut self, block: Block) {
        self.builder.switch_to(block);
        self.recent.clear();
    }

    fn statements(&mut self, depth: u32) {
        for _ in 0..self.random.below(4) {
            let (var, ty) = self.random.pick(&self.vars);
            match self.random.below(if depth == 0 { 12 } else { 17 }) {
                0..6 => {
                    let depth = self.random.below(4) as u32;
                    let value = self.value(ty, depth);
                    self.builder.write(var, value);
                }
                6..9 => self.store(),
                9 => self.bulk(),
                10 => self.call(),
                11 if self.random.below(4) == 0 => {
                    self.builder.write(self.pointer, self.random.pick(&self.objects))
                }
                11 if self.random.below(4) == 0 => {
                    let condition = self.condition();
                    self.builder.trap_if(condition, Trap::TableBounds);
                }
                11 => self.vector_statement(),
                12..15 => self.choice(depth - 1),
                _ => self.counted_loop(depth - 1),
            }
        }
    }

    fn vector_statement(&mut self) {
        let vector = self.vector_value(2);
        match self.random.below(3) {
            0 => self.builder.write(self.vector, vector),
            1 => {
                let (object, offset) = (self.object(), self.random.pick(&[0, 4, 8, 16]));
                self.builder.store(Mem::PLAIN, object, offset, vector);
            }
            _ => {
                let lanes = Lanes::of_bytes(self.random.pick(&[1, 2, 4, 8]));
                let lane = self.builder.push(Inst::get_lane(
                    lanes,
                    vector,
                    self.random.below(lanes.count().into()) as u32,
                ));
                self.builder.write(self.vars[usize::from(lanes == Lanes::I64)].0, lane);
            }
        }
    }

    fn vector_value(&mut self, depth: u32) -> Value {
        let lanes = Lanes::of_bytes(self.random.pick(&[1, 2, 4, 8]));
        let lane = self.random.below(lanes.count().into()) as u32;
        match self.random.below(if depth == 0 { 4 } else { 12 }) {
            0 => self.builder.read(self.vector),
            1 => self.builder.func.wide_constant(Type::V128, lanes.repeat(self.random.number())),
            2 => {
                let (object, offset) = (self.object(), self.random.pick(&[0, 4, 8, 16]));
                self.builder.load(Type::V128, Mem::PLAIN, object, offset)
            }
            3 => {
                let scalar = self.value(lanes.scalar(), 0);
                self.builder.push(Inst::splat(lanes, scalar))
            }
            4 | 5 => {
                let (vector, scalar) = (self.vector_value(depth - 1), self.value(lanes.scalar(), 0));
                self.builder.push(Inst::set_lane(lanes, vector, lane, scalar))
            }
            6 => {
                let [a, b] = [(); 2].map(|()| self.vector_value(depth - 1));
                self.builder.shuffle(a, b, [(); 16].map(|()| self.random.below(32) as u8))
            }
            _ => {
                let is_exact = |op: &&VectorOp| {
                    op.exists_for(lanes) && op.needs().is_none() && op.result() == Type::V128
                };
                let op = *self.random.pick(&VectorOp::ALL.iter().filter(is_exact).collect::<Vec<_>>());
                let operand = |nth| {
                    if op.is_shift() && nth == 1 {
                        self.value(Type::I32, 0)
                    } else {
                        self.vector_value(depth - 1)
                    }
                };
                let operands: Vec<Value> = (0..op.operand_count()).map(operand).collect();
                self.builder.vector(op, lanes, &operands)
            }
        }
    }

    fn choice(&mut self, depth: u32) {
        let [otherwise, end] = [(); 2].map(|()| self.builder.new_block());
        for _ in 0..1 + self.random.below(2) {
            let condition = self.condition();
            self.builder.branch_away(condition, self.random.below(2) == 0, otherwise, Hint::None);
        }
        self.statements(depth);
        self.builder.jump(end);
        self.open(otherwise);
        self.statements(depth);
        self.open(end);
    }

    fn counted_loop(&mut self, depth: u32) {
        let counter = self.builder.new_var(Type::I32);
        let [head, end] = [(); 2].map(|()| self.builder.new_block());
        let (first, limit) = (
            self.builder.constant(Type::I32, self.random.below(4).wrapping_sub(2)),
            self.value(Type::I32, 0),
        );
        let limit = self.builder.binary_imm(Op::And, limit, 3);
        self.builder.write(counter, first);
        self.builder.switch_to(head);
        let current = self.builder.read(counter);
        let wide = self.builder.unary(Op::Sext, Type::I64, current);
        self.recent.extend([current, wide]);
        self.statements(depth);
        let one = self.builder.constant(Type::I32, 1);
        let next = self.builder.push(Inst::binary(Op::Add, Type::I32, current, one).with_aux(NO_SIGNED_WRAP));
        self.builder.write(counter, next);
        let goes_on = self.builder.cmp(Cond::LtS, self.random.pick(&[current, next]), limit);
        self.builder.branch(goes_on, head, end, Hint::None);
        self.open(end);
    }

    fn object(&mut self) -> Value {
        if self.random.below(4) == 0 {
            self.builder.read(self.pointer)
        } else {
            self.random.pick(&self.objects)
        }
    }

    fn call(&mut self) {
        if !self.callees.is_empty() {
            let (sym, sig) = self.random.pick(self.callees);
            let (callee, args) = (
                self.builder.sym_addr(sym),
                [self.value(Type::I32, 0), self.value(Type::I64, 0), self.object()],
            );
            let first = self.builder.call(&self.module.decls, sig, callee, &args);
            let second = self.builder.result(first, 1, Type::I32);
            self.builder.write(self.vars[0].0, second);
            self.builder.write(self.vars[1].0, first);
        }
    }

    /// Works on the two halves of objects, so that a copy never overlaps in part.
    fn bulk(&mut self) {
        let size = 1 + self.random.below(OBJECT_SIZE / 2);
        let [low, high] = [0, OBJECT_SIZE / 2].map(|half| {
            let object = self.object();
            self.builder.binary_imm(
                Op::Add,
                object,
                (half + self.random.below(OBJECT_SIZE / 2 - size + 1)) as i64,
            )
        });
        match self.random.below(3) {
            0 => self.builder.mem_zero(low, size as u32),
            1 => self.builder.mem_copy(low, high, size as u32),
            _ => self.builder.mem_copy(high, low, size as u32),
        }
    }

    fn address(&mut self) -> (Region, Value, i32) {
        let offset = self.random.pick(&[0, 0, 0, 8, 8, 4, 1, 6]);
        let (region, ty) = if self.has_heap && self.random.below(2) == 0 {
            (Region::HEAP, Type::I32)
        } else {
            (Region::ANY, Type::I64)
        };
        let mut address = if ty == Type::I32 { self.builder.constant(ty, 0) } else { self.object() };
        if self.random.below(if ty == Type::I32 { 2 } else { 8 }) == 0 {
            let index = self.value(ty, 0);
            let index = self.builder.binary_imm(Op::And, index, if ty == Type::I32 { 0xff } else { 3 });
            let index = self.builder.binary_imm(Op::Add, index, self.random.below(2) as i64);
            let index = self.builder.binary_imm(Op::Shl, index, self.random.below(2) as i64);
            address = self.builder.moved(Op::Add, address, index);
        }
        if ty == Type::I64 && self.random.below(16) == 0 {
            address = self.counted_from_another(address);
        }
        (region, self.builder.binary_imm(Op::Add, address, self.random.pick(&[0, 0, 8])), offset)
    }

    /// The same address, made from integers that start at another object's.
    fn counted_from_another(&mut self, address: Value) -> Value {
        let (anchor, noise) = (self.random.pick(&self.objects), self.builder.param(1));
        let distance = self.builder.binary(Op::Sub, address, anchor);
        let hidden = self.builder.binary(Op::Rotl, distance, noise);
        let distance = self.builder.binary(Op::Rotr, hidden, noise);
        self.builder.binary(Op::Add, anchor, distance)
    }

    fn width(&mut self, ty: Type, choices: &[Width]) -> Width {
        let width = self.random.pick(choices);
        if ty.is_int() && width.bytes(ty) < ty.bytes() && self.random.below(2) == 0 {
            width
        } else {
            Width::Full
        }
    }

    fn load(&mut self, ty: Type) -> Value {
        let ((region, address, offset), width) = (self.address(), self.width(ty, Width::ALL));
        self.builder.load(ty, Mem::new(width, region), address, offset)
    }

    fn store(&mut self) {
        let ty = self.random.pick(&[Type::I32, Type::I64, Type::I32, Type::I64, Type::F64]);
        let (value, width) = (self.value(ty, 1), self.width(ty, &[Width::U8, Width::U16, Width::U32]));
        let (region, address, offset) = self.address();
        self.builder.store(Mem::new(width, region), address, offset, value);
    }

    fn condition(&mut self) -> Value {
        let (ty, depth) =
            (self.random.pick(&[Type::I32, Type::I32, Type::I64]), self.random.pick(&[0, 0, 1, 2]));
        let (a, b) = (self.value(ty, depth), self.right_operand(ty, 0));
        match self.random.below(10) {
            0 if ty == Type::I32 => a,
            1 => {
                let (a, b) = (self.value(Type::F64, 0), self.value(Type::F64, 0));
                let test = self.builder.fcmp(self.random.pick(FloatCond::ALL), a, b);
                self.builder.cmp_imm(self.random.pick(&[Cond::Eq, Cond::Ne]), test, 0)
            }
            _ => self.builder.cmp(self.random.pick(Cond::ALL), a, b),
        }
    }

    fn right_operand(&mut self, ty: Type, depth: u32) -> Value {
        if self.random.below(3) == 0 {
            self.value(ty, depth)
        } else {
            self.builder.constant(ty, self.random.number())
        }
    }

    fn value(&mut self, ty: Type, depth: u32) -> Value {
        let value = match (ty, self.random.below(2)) {
            (Type::F64, 0) => self.load(ty),
            (Type::F64, _) => {
                let (op, from) = self.random.pick(&[
                    (Op::Bitcast, Type::I64),
                    (Op::SToFloat, Type::I64),
                    (Op::UToFloat, Type::I32),
                ]);
                let integer = self.value(from, depth);
                self.builder.unary(op, ty, integer)
            }
            _ if depth == 0 => return self.leaf(ty),
            _ => self.operation(ty, depth - 1),
        };
        self.recent.push(value);
        value
    }

    fn leaf(&mut self, ty: Type) -> Value {
        let mut recent = self.recent.iter().rev().filter(|&&value| self.builder.func.ty(value) == ty);
        match (self.random.below(8), recent.nth(self.random.below(3) as usize)) {
            (0..3, Some(&value)) => value,
            (3, _) => self.builder.constant(ty, self.random.number()),
            (4, _) => self.load(ty),
            (nth, _) => self.builder.read(self.vars[nth as usize % 2 * 2 + usize::from(ty == Type::I64)].0),
        }
    }

    /// Joins bytes of memory or of `word`, mostly in order or in reverse.
    fn assembled(&mut self, ty: Type, word: Value) -> Value {
        let (size, order) = (self.random.pick(&[2, 4, ty.bytes()]), self.random.pick(&[0, 7]));
        let (object, in_memory) = (self.object(), self.random.below(3) > 0);
        let mut whole = self.builder.constant(ty, 0);
        for position in 0..size {
            let nth = if self.random.below(12) == 0 {
                self.random.below(4) as u32
            } else {
                (position ^ order) % size
            };
            if self.random.below(12) == 0 {
                self.store();
            }
            let byte = if in_memory {
                self.builder.load(ty, Mem::PLAIN.with_width(Width::U8), object, nth as i32)
            } else {
                let shifted = self.builder.binary_imm(Op::ShrU, word, (8 * nth).into());
                self.builder.binary_imm(Op::And, shifted, 0xff)
            };
            let placed = self.builder.binary_imm(Op::Shl, byte, (8 * position).into());
            whole = self.builder.binary(Op::Or, whole, placed);
        }
        whole
    }

    fn operation(&mut self, ty: Type, depth: u32) -> Value {
        use Op::*;
        let a = self.value(ty, depth);
        match self.random.below(17) {
            16 => self.assembled(ty, a),
            0 | 1 => {
                let other = self.value(if ty == Type::I32 { Type::I64 } else { Type::I32 }, depth);
                self.builder.unary(
                    if ty == Type::I32 { Wrap } else { self.random.pick(&[Sext, Zext]) },
                    ty,
                    other,
                )
            }
            2 => {
                self.builder.unary(self.random.pick(&[Sext8, Sext16, Sext8, Clz, Ctz, Popcnt, Bswap]), ty, a)
            }
            3 => {
                let (condition, b) = (self.condition(), self.right_operand(ty, depth));
                self.builder.select(condition, a, b)
            }
            4 => {
                let condition = self.condition();
                if ty == Type::I32 { condition } else { self.builder.unary(Zext, ty, condition) }
            }
            5 => {
                let divisor = self.right_operand(ty, 0);
                let divisor = self.builder.binary_imm(And, divisor, 0x7fff_ffff);
                let divisor = self.builder.binary_imm(Or, divisor, 2);
                self.builder.binary(self.random.pick(&[DivS, DivU, RemS, RemU]), a, divisor)
            }
            6 => {
                let count = self.right_operand(ty, 0);
                let width = self.builder.constant(ty, self.random.pick(&[0, 32, 64]));
                let rest = self.builder.binary(Sub, width, count);
                let (left, right) = (self.builder.binary(Shl, a, count), self.builder.binary(ShrU, a, rest));
                self.builder.binary(self.random.pick(&[Or, Xor, Add]), left, right)
            }
            _ => {
                let op = self
                    .random
                    .pick(&[Add, Add, Sub, Sub, Mul, And, And, Or, Xor, Shl, Shl, ShrS, ShrU, Rotl, MulHiU]);
                let b = self.right_operand(ty, depth);
                self.builder.binary(op, a, b)
            }
        }
    }
}
