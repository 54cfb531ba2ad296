//! Allocates random functions, irreducible ones included, with very few registers, and has the
//! checker prove each result. Then damages allocations, to show that the checker can say no.

use bootlift_codegen::{
    Allocator, Budget, Flow, MachineFunc, MachineInst, Operand, Reg, RegSet, Registers, Role, Wrapping,
    check_allocation,
};
use ir::{Builder, Decls, Func, Hint, Inst, Linkage, Op, Signature, Span, SymbolKind, Target, Type, Value};

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}

/// `scale` multiplies the numbers of variables and blocks.
fn random_func(random: &mut Random, scale: usize) -> Func {
    let mut decls = Decls::new(Target::X86_64Linux);
    let sym = decls.declare("f", SymbolKind::Func, Linkage::Export);
    let sig = decls.intern_sig(&Signature::default());
    let mut builder = Builder::default();
    builder.start(&decls, sym, sig);
    let vars: Vec<_> = (0..2 + random.below(12 * scale)).map(|_| builder.new_var(Type::I64)).collect();
    let blocks: Vec<_> = (0..1 + random.below(12 * scale)).map(|_| builder.new_block()).collect();
    for &block in &blocks {
        builder.switch_to(block);
        for _ in 0..random.below(8) {
            let (a, b) = (builder.read(random.pick(&vars)), builder.read(random.pick(&vars)));
            let value =
                if random.below(4) == 0 { a } else { builder.push(Inst::binary(Op::Add, Type::I64, a, b)) };
            builder.write(random.pick(&vars), value);
        }
        let test = builder.read(random.pick(&vars));
        let test = builder.push(Inst::unary(Op::Popcnt, Type::I64, test));
        let targets = [0; 3].map(|_| random.pick(&blocks));
        match random.below(8) {
            0 => builder.jump_table(test, &targets[1..], targets[0]),
            1..=2 => builder.branch(test, targets[0], targets[1], random.pick(Hint::ALL)),
            3..=6 => builder.branch_away(test, true, targets[0], Hint::None),
            _ => {}
        }
    }
    let last = builder.read(vars[0]);
    builder.ret(&[last]);
    builder.finish();
    builder.func
}

/// Gives an instruction random constraints, as a back end might.
fn random_operands(random: &mut Random, func: &Func, value: Value, operands: &mut Vec<Operand>) -> RegSet {
    let style = random.below(8);
    for (nth, &input) in func.operands(value).iter().enumerate() {
        let mut operand = Operand::new(Role::Use, input);
        match (style, nth) {
            (0, _) | (1, 0) => operand.reg = Reg(nth as u8),
            (1 | 2, 1) => operand.role = Role::LateUse,
            _ => (operand.may_be_memory, operand.tied) = (random.below(2) == 0, random.below(2) == 0),
        }
        operands.push(operand);
    }
    if func.ty(value) == Type::Void {
        return RegSet::EMPTY;
    }
    let mut result = Operand::new(if style == 3 { Role::EarlyDef } else { Role::Def }, value);
    result.reg = if style <= 1 { Reg(random.below(2) as u8) } else { Reg::NONE };
    operands.push(result);
    match style {
        0 => RegSet(0xfff3),
        1 => RegSet(3),
        _ => RegSet::EMPTY,
    }
}

struct Allocated {
    func: Func,
    flow: Flow,
    machine: MachineFunc,
    wanted: Vec<Operand>,
    allocator: Allocator,
}

impl Allocated {
    fn new(seed: u64) -> Allocated {
        Allocated::by(Allocator::default(), seed, 1)
    }

    fn by(mut allocator: Allocator, seed: u64, scale: usize) -> Allocated {
        let random = &mut Random(seed);
        let func = random_func(random, scale);
        let mut flow = Flow::default();
        flow.cfg.compute(&func);
        flow.estimate(&func, &vec![false; func.blocks.len()]);
        let blocks = vec![Span::default(); func.blocks.len()];
        let mut machine = MachineFunc { block_operands: blocks.clone(), blocks, ..MachineFunc::default() };
        for &block in &flow.cfg.order {
            let (first, first_operand) = (machine.insts.len(), machine.operands.len());
            for &value in func.body(block) {
                let start = machine.operands.len();
                let clobbers = random_operands(random, &func, value, &mut machine.operands);
                machine
                    .insts
                    .push(MachineInst { operands: Span::new(start, machine.operands.len()), clobbers });
            }
            machine.blocks[block.index()] = Span::new(first, machine.insts.len());
            machine.block_operands[block.index()] = Span::new(first_operand, machine.operands.len());
        }
        let usable = RegSet(random.pick(&[0b111, 0b1111, 0b11_1111]));
        let registers = Registers { usable, preserved: usable & RegSet(0b1100), scratch: Reg(20) };
        // With a small budget, some values live in memory.
        let budget = if seed.is_multiple_of(3) {
            Budget {
                each: random.below(4),
                shared: random.below(60 * scale.pow(3)),
                given_up: seed as usize % 4,
            }
        } else {
            Budget::of(&func)
        };
        allocator.analyze(&func, &flow, &mut machine, seed.is_multiple_of(2), budget);
        let wanted = machine.operands.clone();
        allocator.allocate(&func, &flow, &mut machine, registers, &Wrapping::default());
        Allocated { func, flow, machine, wanted, allocator }
    }

    fn check(&self) -> Result<(), String> {
        check_allocation(&self.func, &self.flow, &self.machine, &self.wanted, &self.allocator)
    }

    fn describe(&self) -> String {
        let result = &self.allocator.result;
        let edits = Vec::from_iter(self.flow.cfg.order.iter().map(|&block| result.edits(block)));
        let moves =
            Vec::from_iter((0..self.func.edges.len()).map(|edge| result.moves(ir::EdgeId::new(edge))));
        format!("{:?} {edits:?} {moves:?}", self.machine.operands)
    }
}

#[test]
fn random_functions_pass_the_checker() {
    let seeds = if std::env::var_os("BOOTLIFT_FULL").is_some() { 50_000 } else { 4_000 };
    for seed in 0..seeds {
        assert_eq!(Allocated::new(seed).check(), Ok(()), "seed {seed}");
    }
}

/// Liveness takes their values in several bands, of which a small budget serves only some.
#[test]
fn larger_functions_pass_the_checker() {
    for seed in 0..60 {
        assert_eq!(Allocated::by(Allocator::default(), seed, 5).check(), Ok(()), "seed {seed}");
    }
}

/// Which functions a thread has had before depends on timing.
#[test]
fn earlier_functions_leave_no_trace() {
    let mut allocator = Allocator::default();
    for seed in 0..1500 {
        let reused = Allocated::by(allocator, seed, 2);
        assert!(reused.describe() == Allocated::by(Allocator::default(), seed, 2).describe(), "seed {seed}");
        allocator = reused.allocator;
    }
}

#[test]
fn the_checker_notices_a_result_in_the_wrong_register() {
    for seed in 0..200 {
        let mut allocated = Allocated::new(seed);
        let operands = &mut allocated.machine.operands;
        let is_read =
            |value: Value| operands.iter().any(|operand| operand.is_use() && operand.value == value);
        let Some(at) = operands.iter().position(|operand| !operand.is_use() && is_read(operand.value)) else {
            continue;
        };
        operands[at].reg = Reg((operands[at].reg.0 + 1) % 3);
        assert!(allocated.check().is_err(), "seed {seed}");
    }
}
