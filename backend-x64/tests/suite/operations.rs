//! Compiles each operation with its operands in registers, constants, memory and spill slots, and
//! its result used in each way that selection treats apart. Decodes the code with iced-x86, runs it
//! on edge values, and compares with the host's arithmetic.

use bootlift_backend_x64::Backend;
use codegen::{Cpu, Options};
use iced_x86::Decoder;
use ir::{
    Builder, Cond, Decls, FloatCond, Func, Hint, Inst, Linkage, Mem, Op, Param, Signature, SymbolKind,
    Target, Type, Value,
};
use memmap2::{Mmap, MmapMut};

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

extern "C" fn nothing() {}

/// Writes `fn(operands: *mut [u64; 2]) -> u64`.
fn build(decls: &mut Decls, case: Case, sources: [Source; 2], sink: Sink) -> Func {
    let sym = decls.declare("f", SymbolKind::Func, Linkage::Export);
    let sig =
        Signature { params: vec![Param::Value(Type::I64)], results: vec![Type::I64], ..Signature::default() };
    let (sig, empty) = (decls.intern_sig(&sig), decls.intern_sig(&Signature::default()));
    let mut b = Builder::default();
    b.start(decls, sym, sig);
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
        let callee = b.constant(Type::I64, nothing as *const () as u64);
        let others: Vec<_> = (0..8).map(|_| b.load(Type::I64, Mem::PLAIN.volatile(), memory, 8)).collect();
        b.call(decls, empty, callee, &[]);
        others.into_iter().for_each(|other| b.store(Mem::PLAIN, memory, 8, other));
    }
    let result = b.push(Inst { args, ..case.inst });
    finish(&mut b, result, sink);
    b.func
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

fn load(backend: &mut Backend, case: Case, sources: [Source; 2], sink: Sink) -> Mmap {
    let mut decls = Decls::new(Target::X86_64Linux);
    let mut func = build(&mut decls, case, sources, sink);
    let code = backend.compile(&decls, &mut func).unwrap();
    assert!(
        Decoder::new(64, &code.bytes[..code.text_size as usize], 0)
            .into_iter()
            .all(|inst| !inst.is_invalid())
    );
    let mut memory = MmapMut::map_anon(code.bytes.len()).unwrap();
    memory.copy_from_slice(&code.bytes);
    memory.make_exec().unwrap()
}

fn run(code: &Mmap, case: Case, sources: [Source; 2], sink: Sink) {
    // SAFETY: the mapping holds a function of this signature that needs no relocation.
    let function: extern "C" fn(&mut [u64; 2]) -> u64 = unsafe { std::mem::transmute(code.as_ptr()) };
    let values =
        |source: Source| if let Source::Constant(bits) = source { vec![bits] } else { samples(case.from) };
    for (a, b) in
        values(sources[0]).into_iter().flat_map(|a| values(sources[1]).into_iter().map(move |b| (a, b)))
    {
        let Some(result) = expected(case, a, b) else { continue };
        let want = if matches!(sink, Sink::Branch | Sink::Select) { u64::from(result != 0) } else { result };
        let (got, ty) = (function(&mut [a, b]), case.inst.ty);
        let both_nan = ty.is_float() && as_float(ty, got).is_nan() && as_float(ty, want).is_nan();
        assert!(
            got == want || both_nan,
            "{case:?} {sources:?} {sink:?}: {a:#x}, {b:#x} gave {got:#x}, not {want:#x}"
        );
    }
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
    let sinks = &[Sink::Return, Sink::Store, Sink::Branch, Sink::Select][..if to.is_int() { 4 } else { 2 }];
    let has_v3 = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2");
    for cpu in [Cpu::Baseline, Cpu::V3].into_iter().filter(|&cpu| has_v3 || cpu == Cpu::Baseline) {
        let mut backend =
            Backend::new(Options { optimize: true, pic: true, verify: true, cpu, ..Options::default() });
        for (&sources, &sink) in forms.iter().flat_map(|form| sinks.iter().map(move |sink| (form, sink))) {
            run(&load(&mut backend, case, sources, sink), case, sources, sink);
        }
    }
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
