//! Compiles each operation with its operands in registers, constants, memory and spill slots, and
//! its result used in each way that selection treats apart. Runs the code on edge values, and compares
//! with the host's arithmetic. Random trees of operations do the same for what selection fuses.
//!
//! Each back end's suite includes this file, beside a module `machine` that compiles and runs.

use codegen::{Code, Options};
use ir::{
    Builder, Cond, Decls, FloatCond, Func, Hint, Inst, Linkage, Mem, Op, Param, Signature, SymbolKind, Type,
    Value,
};

use crate::machine::{self, Backend};

/// A function of the type `fn(operands: &mut [u64; 2]) -> u64`, which needs no relocation.
pub struct Trial {
    pub code: Code,
    pub inputs: Vec<[u64; 2]>,
}

/// More than any machine has registers that survive a call.
const LIVE_ACROSS_CALL: usize = 12;

const INTEGERS: [i64; 18] = [
    0,
    1,
    2,
    3,
    8,
    31,
    63,
    127,
    255,
    0xffff,
    -1,
    -128,
    0x7fff_ffff,
    0x8000_0000,
    0xffff_ffff,
    i64::MIN,
    i64::MAX,
    -0x0123_4567_89ab_cdef,
];
const FLOATS: [f64; 14] = [
    0.0,
    -0.0,
    0.5,
    -0.75,
    2.5,
    -3.5,
    2147483648.0,
    -2147483649.0,
    4294967040.0,
    1e19,
    2e19,
    -1e19,
    f64::INFINITY,
    f64::NAN,
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Source {
    Register,
    Constant(u64),
    Memory,
    /// In a register that a call then clobbers, with every preserved register taken.
    Spilled,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Sink {
    Return,
    /// Written back over the first operand.
    Store,
    Branch,
    Select,
}

const SINKS: [Sink; 4] = [Sink::Return, Sink::Store, Sink::Branch, Sink::Select];

#[derive(Clone, Copy, Debug)]
struct Case {
    /// With no operands filled in.
    inst: Inst,
    from: Type,
    arity: usize,
}

fn samples(ty: Type) -> Vec<u64> {
    match ty {
        Type::I32 => INTEGERS.iter().map(|&n| u64::from(n as u32)).collect(),
        Type::I64 => INTEGERS.iter().map(|&n| n as u64).collect(),
        Type::F32 => FLOATS.iter().map(|&x| (x as f32).to_bits().into()).collect(),
        _ => FLOATS.iter().map(|x| x.to_bits()).collect(),
    }
}

fn as_float(ty: Type, bits: u64) -> f64 {
    if ty == Type::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

/// None where the operation is undefined.
fn expected(case: Case, a: u64, b: u64) -> Option<u64> {
    let (x, y, ty) = (as_float(case.from, a), as_float(case.from, b), case.inst.ty);
    let bits = |x: f64| Some(if ty == Type::F32 { (x as f32).to_bits().into() } else { x.to_bits() });
    let half_range = (1u64 << (ty.bits() - 1)) as f64;
    match case.inst.op {
        Op::FMin | Op::FMax if x.is_nan() || y.is_nan() => return bits(f64::NAN),
        Op::FMin => return bits(if x.total_cmp(&y).is_lt() { x } else { y }),
        Op::FMax => return bits(if x.total_cmp(&y).is_gt() { x } else { y }),
        Op::Ceil => return bits(x.ceil()),
        Op::Floor => return bits(x.floor()),
        Op::Trunc => return bits(x.trunc()),
        Op::Nearest => return bits(x.round_ties_even()),
        Op::FloatToS if !(-half_range..half_range).contains(&x.trunc()) => return None,
        Op::FloatToU if !(0.0..2.0 * half_range).contains(&x.trunc()) => return None,
        _ => {}
    }
    let mut func = Func::default();
    let args = [func.constant(case.from, a), func.constant(case.from, b), Value(0)];
    match ir::evaluate(&func, &Inst { args, ..case.inst }) {
        Some(result) => Some(result & u64::MAX >> (64 - ty.bits())),
        None => bits(f64::NAN).filter(|_| ty.is_float()),
    }
}

/// Starts the function of a `Trial`.
pub fn start() -> (Decls, Builder) {
    let mut decls = Decls::new(machine::TARGET);
    let sym = decls.declare("f", SymbolKind::Func, Linkage::Export);
    let sig =
        Signature { params: vec![Param::Value(Type::I64)], results: vec![Type::I64], ..Signature::default() };
    let (sig, mut b) = (decls.intern_sig(&sig), Builder::default());
    b.start(&decls, sym, sig);
    (decls, b)
}

fn build(case: Case, sources: [Source; 2], sink: Sink) -> (Decls, Func) {
    let (mut decls, mut b) = start();
    let memory = b.param(0);
    let mut args = [Value(0); 3];
    for (nth, source) in sources.into_iter().enumerate().take(case.arity) {
        args[nth] = match source {
            Source::Constant(bits) => b.constant(case.from, bits),
            Source::Memory => b.load(case.from, Mem::PLAIN, memory, 8 * nth as i32),
            _ => b.load(case.from, Mem::PLAIN.volatile(), memory, 8 * nth as i32),
        };
    }
    if sources.contains(&Source::Spilled) {
        let callee = b.constant(Type::I64, machine::empty_function());
        let others: Vec<_> =
            (0..LIVE_ACROSS_CALL).map(|_| b.load(Type::I64, Mem::PLAIN.volatile(), memory, 8)).collect();
        let empty = decls.intern_sig(&Signature::default());
        b.call(&decls, empty, callee, &[]);
        others.into_iter().for_each(|other| b.store(Mem::PLAIN, memory, 8, other));
    }
    let result = b.push(Inst { args, ..case.inst });
    finish(&mut b, result, sink);
    (decls, b.func)
}

fn finish(b: &mut Builder, mut result: Value, sink: Sink) {
    let (ty, memory) = (b.func.ty(result), b.param(0));
    let [no, yes] = [0, 1].map(|bits| b.constant(Type::I64, bits));
    match sink {
        Sink::Store => {
            b.store(Mem::PLAIN, memory, 0, result);
            result = b.load(ty, Mem::PLAIN, memory, 0);
        }
        Sink::Select => result = b.select(result, yes, no),
        Sink::Branch => {
            let taken = b.new_block();
            b.branch_away(result, true, taken, Hint::None);
            b.ret(&[no]);
            b.switch_to(taken);
            result = yes;
        }
        Sink::Return => {}
    }
    if ty.is_float() {
        result = b.unary(Op::Bitcast, if ty == Type::F32 { Type::I32 } else { Type::I64 }, result);
    }
    if b.func.ty(result) == Type::I32 {
        result = b.unary(Op::Zext, Type::I64, result);
    }
    b.ret(&[result]);
    b.finish();
}

fn backends() -> impl Iterator<Item = Backend> {
    machine::variants(Options { optimize: true, pic: true, verify: true, ..Options::default() })
        .into_iter()
        .map(Backend::new)
}

/// Trials, and what each should give.
#[derive(Default)]
struct Batch {
    trials: Vec<Trial>,
    wanted: Vec<(String, Type, Vec<u64>)>,
}

impl Batch {
    /// `results` are of type `ty`, and come with their inputs.
    fn add(
        &mut self,
        name: String,
        code: Code,
        (ty, sink): (Type, Sink),
        results: impl Iterator<Item = ([u64; 2], u64)>,
    ) {
        let is_truth = matches!(sink, Sink::Branch | Sink::Select);
        let (inputs, wanted) =
            results.map(|(input, bits)| (input, if is_truth { u64::from(bits != 0) } else { bits })).unzip();
        self.trials.push(Trial { code, inputs });
        self.wanted.push((format!("{name} {sink:?}"), ty, wanted));
    }

    fn run(self) {
        let mut results = machine::run(&self.trials).into_iter();
        for (trial, (name, ty, wanted)) in self.trials.iter().zip(self.wanted) {
            for ([a, b], want) in trial.inputs.iter().zip(wanted) {
                let got = results.next().unwrap();
                let both_nan = ty.is_float() && as_float(ty, got).is_nan() && as_float(ty, want).is_nan();
                assert!(got == want || both_nan, "{name}: {a:#x}, {b:#x} gave {got:#x}, not {want:#x}");
            }
        }
    }
}

fn pairs([first, second]: [Vec<u64>; 2]) -> impl Iterator<Item = [u64; 2]> {
    first.into_iter().flat_map(move |a| second.clone().into_iter().map(move |b| [a, b]))
}

fn check(op: Op, aux: u16, from: Type, to: Type, arity: usize) {
    use Source::*;
    let case = Case { inst: Inst::nullary(op, to).with_aux(aux), from, arity };
    let mut forms = vec![
        [Register, Register],
        [Memory, Register],
        [Register, Memory],
        [Memory, Memory],
        [Spilled, Spilled],
    ];
    for bits in samples(from) {
        forms.extend([
            [Register, Constant(bits)],
            [Memory, Constant(bits)],
            [Spilled, Constant(bits)],
            [Constant(bits), Register],
        ]);
    }
    forms.retain(|form| arity == 2 || form[1] == Register || form[1] == Spilled);
    let sinks = &SINKS[..if to.is_int() { 4 } else { 2 }];
    let values = |source| if let Constant(bits) = source { vec![bits] } else { samples(from) };
    let mut batch = Batch::default();
    for mut backend in backends() {
        for (&sources, &sink) in forms.iter().flat_map(|form| sinks.iter().map(move |sink| (form, sink))) {
            let (decls, mut func) = build(case, sources, sink);
            let code = backend.compile(&decls, &mut func).unwrap();
            let results =
                pairs(sources.map(values)).filter_map(|[a, b]| Some(([a, b], expected(case, a, b)?)));
            batch.add(format!("{case:?} {sources:?}"), code, (to, sink), results);
        }
    }
    batch.run();
}

/// Builds random integer expressions, and evaluates them alongside on each of `inputs`.
struct Trees {
    seed: u64,
    inputs: Vec<[u64; 2]>,
}

impl Trees {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        self.seed = self.seed.wrapping_mul(6364136223846793005).wrapping_add(1);
        choices[(self.seed >> 33) as usize % choices.len()]
    }

    fn constant(&mut self, b: &mut Builder, ty: Type) -> (Value, Vec<u64>) {
        let (edge, count) =
            (self.pick(&INTEGERS), self.pick(&[0, 1, 2, 3, 4, 5, 12, 16, 24, 31, 32, 40, 63]));
        let choices = [edge, count, count, 1 << count, (1i64 << count).wrapping_sub(1), edge << count];
        let bits = self.pick(&choices) as u64 & u64::MAX >> (64 - ty.bits());
        (b.constant(ty, bits), vec![bits; self.inputs.len()])
    }

    fn tree(&mut self, b: &mut Builder, ty: Type, depth: u32) -> (Value, Vec<u64>) {
        use Op::*;
        if depth == 0 {
            let nth = self.pick(&[0, 1]);
            let values = self.inputs.iter().map(|input| input[nth] & u64::MAX >> (64 - ty.bits()));
            return (b.load(ty, Mem::PLAIN, b.param(0), 8 * nth as i32), values.collect());
        }
        let [wider, narrower] = if ty == Type::I64 { [Sext, Zext] } else { [Wrap, Cmp] };
        let ops = [
            Add, Add, Sub, Mul, And, And, Or, Xor, Shl, Shl, ShrS, ShrU, Rotl, Sext8, Sext16, Select, wider,
            narrower,
        ];
        let op = self.pick(&ops);
        let from = match op {
            Sext | Zext => Type::I32,
            Wrap => Type::I64,
            Cmp | Select => self.pick(&[Type::I32, Type::I64]),
            _ => ty,
        };
        let mut operands = vec![self.tree(b, from, depth - 1)];
        for _ in
            0..if op == Select { 2 } else { u32::from(!matches!(op, Sext | Zext | Wrap | Sext8 | Sext16)) }
        {
            let ty = if op == Select { ty } else { from };
            operands.push(if self.pick(&[true, false]) {
                self.constant(b, ty)
            } else {
                self.tree(b, ty, depth - 1)
            });
        }
        if operands.len() == 2 && self.pick(&[true, false, false, false]) {
            operands.reverse();
        }
        let inst = Inst::nullary(op, ty).with_aux(if op == Cmp { self.pick(Cond::ALL) as u16 } else { 0 });
        let value_at = |at: usize| match &operands[..] {
            [condition, yes, no] => if condition.1[at] != 0 { yes } else { no }.1[at],
            all => expected(Case { inst, from, arity: all.len() }, all[0].1[at], all[all.len() - 1].1[at])
                .unwrap(),
        };
        let args = [0, 1, 2].map(|nth| operands.get(nth).map_or(Value(0), |operand| operand.0));
        (b.push(Inst { args, ..inst }), (0..self.inputs.len()).map(value_at).collect())
    }
}

#[test]
fn fused_operations() {
    const TREES: usize = 4000;
    let inputs = pairs([samples(Type::I64), samples(Type::I64)]).step_by(17).collect();
    let (mut trees, mut batch) = (Trees { seed: 1, inputs }, Batch::default());
    for mut backend in backends() {
        for _ in 0..TREES {
            let (decls, mut b) = start();
            let (ty, sink, depth) =
                (trees.pick(&[Type::I32, Type::I64]), trees.pick(&SINKS), trees.pick(&[2, 3]));
            let (result, values) = trees.tree(&mut b, ty, depth);
            finish(&mut b, result, sink);
            let name = ir::text::print_func(&decls, &b.func);
            let code = backend.compile(&decls, &mut b.func).unwrap();
            batch.add(name, code, (ty, sink), trees.inputs.iter().copied().zip(values));
        }
    }
    batch.run();
}

#[test]
fn integer_arithmetic() {
    use Op::*;
    for ty in [Type::I32, Type::I64] {
        for op in
            [Add, Sub, Mul, MulHiS, MulHiU, DivS, DivU, RemS, RemU, And, Or, Xor, Shl, ShrS, ShrU, Rotl, Rotr]
        {
            check(op, 0, ty, ty, 2);
        }
        for op in [Clz, Ctz, Popcnt, Bswap, Sext8, Sext16] {
            check(op, 0, ty, ty, 1);
        }
    }
}

#[test]
fn float_arithmetic() {
    use Op::*;
    for ty in [Type::F32, Type::F64] {
        for op in [FAdd, FSub, FMul, FDiv, FMin, FMax, CopySign] {
            check(op, 0, ty, ty, 2);
        }
        for op in [FNeg, FAbs, Sqrt, Ceil, Floor, Trunc, Nearest] {
            check(op, 0, ty, ty, 1);
        }
    }
}

#[test]
fn comparisons() {
    for (int, float) in [(Type::I32, Type::F32), (Type::I64, Type::F64)] {
        Cond::ALL.iter().for_each(|&cond| check(Op::Cmp, cond as u16, int, Type::I32, 2));
        FloatCond::ALL.iter().for_each(|&cond| check(Op::FCmp, cond as u16, float, Type::I32, 2));
    }
}

#[test]
fn conversions() {
    use {Op::*, Type::*};
    for (op, from, to) in
        [(Sext, I32, I64), (Zext, I32, I64), (Wrap, I64, I32), (FConvert, F32, F64), (FConvert, F64, F32)]
    {
        check(op, 0, from, to, 1);
    }
    for (int, float) in [(I32, F32), (I32, F64), (I64, F32), (I64, F64)] {
        [FloatToS, FloatToU, FloatToSSat, FloatToUSat].into_iter().for_each(|op| check(op, 0, float, int, 1));
        [SToFloat, UToFloat].into_iter().for_each(|op| check(op, 0, int, float, 1));
        if int.bytes() == float.bytes() {
            check(Bitcast, 0, int, float, 1);
            check(Bitcast, 0, float, int, 1);
        }
    }
}
