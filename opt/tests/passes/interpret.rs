//! An interpreter for the IR's integers, floats, vectors, memory and calls. It shares no code with the
//! optimizer's folding.

use ir::{Block, Cond, FloatCond, Func, Inst, Module, Op, Param, Sym, Trap, Type, Value};

use crate::lanes::{self, Vector};

pub const HEAP_SIZE: usize = 256;
/// No data lies below this address. A function's address is its symbol's number plus one.
const FIRST_ADDRESS: usize = 4096;
const MAX_STEPS: u32 = 5_000_000;

/// All that a run shows to the outside.
#[derive(Debug, PartialEq, Eq)]
pub struct Outcome {
    pub results: Result<Vec<u64>, Trap>,
    /// The name and arguments of each call of an import.
    calls: Vec<(String, Vec<u64>)>,
    exported_data: Vec<Vec<u8>>,
    heap: Vec<u8>,
}

pub fn run(module: &Module, name: &str, args: &[u64]) -> Outcome {
    let addresses = (1..=module.decls.symbols.len() as u64).collect();
    let heap = (0..HEAP_SIZE).map(|at| (at * 37) as u8).collect();
    let mut machine = Machine {
        module,
        addresses,
        memory: vec![0; FIRST_ADDRESS],
        heap,
        calls: Vec::new(),
        vectors: Vec::new(),
        steps: 0,
    };
    machine.load_data();
    let func =
        module.funcs.iter().find(|func| module.decls[func.sym].name == name).expect("no such function");
    let results = machine.call(func.sym, args.to_vec());
    let exported = module.data.iter().filter(|data| module.decls[data.sym].linkage == ir::Linkage::Export);
    let bytes = |data: &ir::Data| {
        machine.memory[machine.addresses[data.sym.index()] as usize..][..data.size as usize].to_vec()
    };
    let exported_data = exported.map(bytes).collect();
    Outcome { results, exported_data, calls: machine.calls, heap: machine.heap }
}

struct Machine<'a> {
    module: &'a Module,
    addresses: Vec<u64>,
    memory: Vec<u8>,
    heap: Vec<u8>,
    calls: Vec<(String, Vec<u64>)>,
    vectors: Vec<Vector>,
    steps: u32,
}

struct Frame<'a> {
    func: &'a Func,
    values: Vec<u64>,
    slots: Vec<u64>,
    /// Those of the latest call.
    results: Vec<u64>,
}

pub fn truncated(bits: u64, ty: Type) -> u64 {
    if ty.bytes() == 4 { bits & 0xffff_ffff } else { bits }
}

pub fn signed(bits: u64, width: u32) -> i64 {
    (bits << (64 - width)) as i64 >> (64 - width)
}

pub fn float_value(bits: u64, ty: Type) -> f64 {
    if ty == Type::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

/// Gives one NaN for all, since their payloads are not specified.
pub fn float_bits(value: f64, ty: Type) -> u64 {
    // As bits, since Rust may give any NaN for the result of a conversion.
    match (ty, value.is_nan()) {
        (Type::F32, true) => f32::NAN.to_bits().into(),
        (Type::F32, false) => (value as f32).to_bits().into(),
        (_, true) => f64::NAN.to_bits(),
        (_, false) => value.to_bits(),
    }
}

impl Machine<'_> {
    fn allocate(&mut self, size: usize) -> u64 {
        let start = self.memory.len().next_multiple_of(16);
        self.memory.resize(start + size, 0);
        start as u64
    }

    fn load_data(&mut self) {
        for data in &self.module.data {
            let address = self.allocate(data.size as usize);
            self.memory[address as usize..][..data.bytes.len()].copy_from_slice(&data.bytes);
            self.addresses[data.sym.index()] = address;
        }
        for &(alias, sym) in &self.module.aliases {
            self.addresses[alias.index()] = self.addresses[sym.index()];
        }
        for data in &self.module.data {
            for pointer in &data.pointers {
                let target = self.addresses[pointer.sym.index()].wrapping_add_signed(pointer.addend.into());
                let at = self.addresses[data.sym.index()] as usize + pointer.offset as usize;
                self.memory[at..at + 8].copy_from_slice(&target.to_le_bytes());
            }
        }
    }

    fn copy(&mut self, to: u64, from: u64, size: usize) {
        self.memory.copy_within(from as usize..from as usize + size, to as usize);
    }

    fn call_import(&mut self, name: &str, args: Vec<u64>) -> u64 {
        match (name, &args[..]) {
            ("memcpy" | "memmove", &[to, from, size]) => self.copy(to, from, size as usize),
            ("memset", &[to, byte, size]) => self.memory[to as usize..][..size as usize].fill(byte as u8),
            ("strlen", &[text]) => {
                return self.memory[text as usize..].iter().take_while(|&&it| it != 0).count() as u64;
            }
            _ => self.calls.push((name.into(), args.clone())),
        }
        args.first().copied().unwrap_or(0)
    }

    fn call(&mut self, sym: Sym, mut args: Vec<u64>) -> Result<Vec<u64>, Trap> {
        let module = self.module;
        let Some(func) = module.funcs.iter().find(|func| func.sym == sym) else {
            return Ok(vec![self.call_import(&module.decls[sym].name, args)]);
        };
        let top = self.memory.len();
        for (param, arg) in module.decls[func.sig].params.iter().zip(&mut args) {
            if let Param::Copied { size, .. } = *param {
                let copy = self.allocate(size as usize);
                self.copy(copy, std::mem::replace(arg, copy), size as usize);
            }
        }
        let slots = func.slots.iter().map(|slot| self.allocate(slot.size as usize)).collect();
        let results = self
            .run_blocks(Frame { func, values: vec![0; func.insts.len()], slots, results: Vec::new() }, args);
        self.memory.truncate(top);
        results
    }

    fn run_blocks(&mut self, mut frame: Frame, mut args: Vec<u64>) -> Result<Vec<u64>, Trap> {
        let (func, mut block) = (frame.func, Block::ENTRY);
        loop {
            for (&param, &arg) in func.params(block).iter().zip(&args) {
                frame.values[param.index()] = truncated(arg, func.ty(param));
            }
            let (&last, body) = func.body(block).split_last().unwrap();
            for &value in body {
                frame.values[value.index()] = truncated(self.execute(&mut frame, value)?, func.ty(value));
            }
            self.steps += 1;
            assert!(self.steps < MAX_STEPS, "the program does not end");
            let operands = self.values(&frame, func.operands(last));
            let nth = match func[last].op {
                Op::Jump => 0,
                Op::Branch => usize::from(operands[0] == 0),
                Op::Switch => {
                    func.table(&func[last]).get(operands[0] as usize).map_or(0, |&nth| nth as usize)
                }
                Op::Return => return Ok(operands),
                Op::Trap => return Err(func[last].trap()),
                _ => panic!("reached the unreachable"),
            };
            let edge = &func.out_edges(block)[nth];
            (block, args) = (edge.to, self.values(&frame, func.args(edge)));
        }
    }

    fn values(&mut self, frame: &Frame, values: &[Value]) -> Vec<u64> {
        let get = |value: &Value| {
            let inst = &frame.func[*value];
            match inst.op {
                Op::Const => inst.bits(),
                Op::Wide => {
                    let half = frame.func.wide[inst.args[0].index()];
                    self.keep([half, if inst.ty == Type::V256 { half } else { 0 }])
                }
                Op::SymAddr => self.addresses[inst.sym().index()].wrapping_add_signed(inst.addend().into()),
                Op::SlotAddr => frame.slots[inst.slot().index()].wrapping_add_signed(inst.addend().into()),
                _ => frame.values[value.index()],
            }
        };
        values.iter().map(get).collect()
    }

    fn bytes(&mut self, access: &Inst, address: u64, ty: Type) -> Result<&mut [u8], Trap> {
        let start = address.wrapping_add_signed(access.offset()) as usize;
        let range = start..start + access.mem().width().bytes(ty) as usize;
        if access.mem().is_heap() {
            return self.heap.get_mut(range).ok_or(Trap::MemoryBounds);
        }
        assert!(start >= FIRST_ADDRESS, "an access through a null pointer");
        Ok(&mut self.memory[range])
    }

    /// A vector's value is its number in a list.
    fn keep(&mut self, vector: Vector) -> u64 {
        self.vectors.push(vector);
        self.vectors.len() as u64 - 1
    }

    fn vector(&self, func: &Func, value: Value, bits: u64) -> Vector {
        if func.ty(value).is_vector() { self.vectors[bits as usize] } else { [bits.into(), 0] }
    }

    fn on_vectors(&mut self, func: &Func, inst: &Inst, operands: &[u64]) -> Result<u64, Trap> {
        let [a, b, c] = [0, 1, 2]
            .map(|nth| operands.get(nth).map_or([0; 2], |&it| self.vector(func, inst.args[nth], it)));
        let mut bytes = b.map(u128::to_le_bytes);
        match inst.op {
            Op::Load | Op::Store => {
                let ty = if inst.op == Op::Load { inst.ty } else { func.ty(inst.args[1]) };
                let memory = self.bytes(inst, operands[0], ty)?;
                let own = &mut bytes.as_flattened_mut()[..memory.len()];
                if inst.op == Op::Load { own.copy_from_slice(memory) } else { memory.copy_from_slice(own) }
            }
            Op::LoadWhere | Op::StoreWhere => {
                let (size, mask) =
                    (inst.lanes().bytes() as usize, if inst.op == Op::LoadWhere { b } else { c });
                for (nth, own) in (0..).zip(bytes.as_flattened_mut().chunks_mut(size)) {
                    if lanes::pick(inst.lanes(), mask, nth) != 0 {
                        let memory = &mut self.memory[operands[0] as usize + nth as usize * size..][..size];
                        if inst.op == Op::LoadWhere {
                            own.copy_from_slice(memory)
                        } else {
                            memory.copy_from_slice(own)
                        }
                    }
                }
            }
            _ => bytes = lanes::compute(inst, func.ty(inst.args[0]), [a, b, c]).map(u128::to_le_bytes),
        }
        let result = bytes.map(u128::from_le_bytes);
        Ok(if inst.ty.is_vector() { self.keep(result) } else { result[0] as u64 })
    }

    fn execute(&mut self, frame: &mut Frame, value: Value) -> Result<u64, Trap> {
        let (func, inst) = (frame.func, &frame.func[value]);
        let operands = self.values(frame, func.operands(value));
        let (a, b, size) = (
            operands.first().copied().unwrap_or(0),
            operands.get(1).copied().unwrap_or(0),
            inst.byte_count() as usize,
        );
        match inst.op {
            Op::Select => return Ok(if a != 0 { b } else { operands[2] }),
            _ if inst.ty.is_vector() || func.operands(value).iter().any(|&it| func.ty(it).is_vector()) => {
                return self.on_vectors(func, inst, &operands);
            }
            Op::Load => {
                let bytes = self.bytes(inst, a, inst.ty)?;
                let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
                return Ok(if inst.mem().width().is_signed() {
                    signed(bits, 8 * bytes.len() as u32) as u64
                } else {
                    bits
                });
            }
            Op::Store => {
                let bytes = self.bytes(inst, a, func.ty(inst.args[1]))?;
                bytes.copy_from_slice(&b.to_le_bytes()[..bytes.len()]);
            }
            Op::MemCopy => self.copy(a, b, size),
            Op::MemZero => self.memory[a as usize..][..size].fill(0),
            Op::TrapIf if a != 0 => return Err(inst.trap()),
            Op::TrapIf => {}
            Op::Call => {
                frame.results = self.call(Sym(a as u32 - 1), operands[1..].to_vec())?;
                return Ok(frame.results.first().copied().unwrap_or(0));
            }
            Op::Scope => return Ok(0),
            Op::Scoped => return Ok(a),
            Op::Result => return Ok(frame.results[inst.result_index()]),
            _ => return Ok(arithmetic(inst, func.ty(inst.args[0]), a, b)),
        }
        Ok(0)
    }
}

fn arithmetic(inst: &Inst, from: Type, a: u64, b: u64) -> u64 {
    let width = from.bits();
    let (x, y, count) = (signed(a, width), signed(b, width), b as u32 % width);
    let (first, second) = (float_value(a, from), float_value(b, from));
    match inst.op {
        Op::Add => a.wrapping_add(b),
        Op::Sub => a.wrapping_sub(b),
        Op::Mul => a.wrapping_mul(b),
        Op::MulHiS => ((i128::from(x) * i128::from(y)) >> width) as u64,
        Op::MulHiU => ((u128::from(a) * u128::from(b)) >> width) as u64,
        Op::DivS => (x / y) as u64,
        Op::RemS => (x % y) as u64,
        Op::DivU => a / b,
        Op::RemU => a % b,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Shl => a << count,
        Op::ShrS => (x >> count) as u64,
        Op::ShrU => a >> count,
        Op::Rotl if width == 32 => (a as u32).rotate_left(count).into(),
        Op::Rotr if width == 32 => (a as u32).rotate_right(count).into(),
        Op::Rotl => a.rotate_left(count),
        Op::Rotr => a.rotate_right(count),
        Op::Clz => (a.leading_zeros() + width - 64).into(),
        Op::Ctz => a.trailing_zeros().min(width).into(),
        Op::Popcnt => a.count_ones().into(),
        Op::Bswap => a.swap_bytes() >> (64 - width),
        Op::Sext8 => signed(a, 8) as u64,
        Op::Sext16 => signed(a, 16) as u64,
        Op::Sext => x as u64,
        Op::Zext | Op::Wrap | Op::Bitcast => a,
        Op::Cmp => u64::from(match inst.cond() {
            Cond::Eq => a == b,
            Cond::Ne => a != b,
            Cond::LtS => x < y,
            Cond::GeS => x >= y,
            Cond::GtS => x > y,
            Cond::LeS => x <= y,
            Cond::LtU => a < b,
            Cond::GeU => a >= b,
            Cond::GtU => a > b,
            Cond::LeU => a <= b,
        }),
        Op::FAdd => float_bits(first + second, from),
        Op::FSub => float_bits(first - second, from),
        Op::FMul => float_bits(first * second, from),
        Op::FDiv => float_bits(first / second, from),
        Op::Sqrt => float_bits(first.sqrt(), from),
        Op::Floor => float_bits(first.floor(), from),
        Op::FAbs => a & !(1 << (width - 1)),
        Op::SToFloat => float_bits(x as f64, inst.ty),
        Op::UToFloat => float_bits(a as f64, inst.ty),
        Op::FCmp => u64::from(match inst.float_cond() {
            FloatCond::Eq => first == second,
            FloatCond::Ne => first != second,
            FloatCond::Lt => first < second,
            FloatCond::Le => first <= second,
            FloatCond::Gt => first > second,
            FloatCond::Ge => first >= second,
        }),
        op => panic!("the interpreter does not know `{}`", op.name()),
    }
}
