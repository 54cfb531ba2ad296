//! What does not fit an instruction's field: far branches and constants, large frames and long copies.

use bootlift_backend_aarch64::decode;
use codegen::Options;
use ir::{Builder, Case, Cond, Decls, Hint, Mem, Op, Region, Type, Value, Width};

use crate::machine::{self, Backend};
use crate::operations::{Trial, start};

/// The listing, and the result for each input.
fn run(decls: &Decls, mut b: Builder, inputs: &[u64]) -> (String, Vec<u64>) {
    b.finish();
    let code =
        Backend::new(Options { optimize: true, ..Options::default() }).compile(decls, &mut b.func).unwrap();
    let listing = codegen::listing::function(decls, (b.func.sym, Clone::clone(&code)), decode).unwrap();
    (listing, machine::run(&[Trial { code, inputs: inputs.iter().map(|&input| [input, 0]).collect() }]))
}

/// Leaves by a different kind of branch for each input, over `filler` instructions.
fn branches_over(filler: usize) -> String {
    let (decls, mut b) = start();
    let input = b.load(Type::I64, Mem::PLAIN, b.param(0), 0);
    let (float, factor) =
        (b.unary(Op::SToFloat, Type::F64, input), b.constant(Type::F64, 100.1f64.to_bits()));
    let product = b.binary(Op::FMul, float, factor);
    let scaled = b.unary(Op::FloatToS, Type::I64, product);
    let conditions = [
        b.binary_imm(Op::And, input, 1 << 40),
        b.cmp_imm(Cond::Eq, input, 0),
        b.cmp_imm(Cond::GtU, input, 50),
    ];
    let mut exits = Vec::new();
    for condition in conditions {
        exits.push(b.new_block());
        b.branch_away(condition, true, exits[exits.len() - 1], Hint::Unlikely);
    }
    let (long_way, near) = (b.new_block(), [(); 8].map(|()| b.new_block()));
    let cases: Vec<_> = (1..).zip(near).map(|(number, to)| Case { low: number, high: number, to }).collect();
    b.switch(input, &cases, long_way);
    for (block, result) in near.into_iter().zip(1..) {
        b.switch_to(block);
        let result = b.constant(Type::I64, result);
        b.ret(&[result]);
    }
    b.switch_to(long_way);
    (0..filler).for_each(|_| b.store(Mem::PLAIN.volatile(), b.param(0), 8, scaled));
    b.ret(&[scaled]);
    for (block, result) in exits.into_iter().zip(100..) {
        b.switch_to(block);
        let result = b.constant(Type::I64, result);
        b.ret(&[result]);
    }
    let (listing, results) = run(&decls, b, &[1 << 40, 0, 51, 1, 8, 20]);
    assert_eq!(results, [100, 101, 102, 1, 8, 2002]);
    listing
}

#[test]
fn only_what_is_out_of_reach_takes_its_long_form() {
    let count = |listing: &str, mnemonic: &str| {
        listing.lines().filter(|line| line.split_whitespace().next() == Some(mnemonic)).count()
    };
    // A long branch is its own opposite, over a `b`. A far load starts with an `adr`, as the switch does.
    for (filler, wanted) in [(100, [0, 0, 0, 1]), (10_000, [1, 0, 0, 1]), (270_000, [1, 1, 1, 2])] {
        let listing = branches_over(filler);
        assert_eq!(
            ["tbz", "cbnz", "b.ls", "adr"].map(|mnemonic| count(&listing, mnemonic)),
            wanted,
            "{filler}"
        );
    }
}

fn byte(b: &mut Builder, address: Value, offset: i32) -> Value {
    b.load(Type::I64, Mem::new(Width::U8, Region::ANY).volatile(), address, offset)
}

#[test]
fn copies_and_clears_of_any_size_work_anywhere_in_a_large_frame() {
    for (bytes, gap) in [1, 3, 7, 15, 16, 31, 256, 257, 4096, 70_001]
        .into_iter()
        .flat_map(|n| [(n, 1), (n, 4099), (n, 1 << 20)])
    {
        let (decls, mut b) = start();
        let input = b.load(Type::I64, Mem::PLAIN, b.param(0), 0);
        let slots = [b.func.add_slot(bytes + 1, 1), b.func.add_slot(bytes + gap + 1, 1)];
        let [from, far] = slots.map(|slot| b.slot_addr(slot));
        let (to, last) = (b.binary_imm(Op::Add, far, gap.into()), bytes as i32 - 1);
        let narrow = Mem::new(Width::U8, Region::ANY);
        for (address, offset) in [(from, 0), (from, last), (from, last + 1), (to, -1), (to, last + 1)] {
            b.store(narrow, address, offset, input);
        }
        b.mem_copy(to, from, bytes);
        b.mem_zero(from, bytes);
        let mut seen = b.constant(Type::I64, 0);
        for (address, offset) in
            [(to, -1), (to, 0), (to, last), (to, last + 1), (from, 0), (from, last), (from, last + 1)]
        {
            let (shifted, next) = (b.binary_imm(Op::Shl, seen, 8), byte(&mut b, address, offset));
            seen = b.binary(Op::Or, shifted, next);
        }
        b.ret(&[seen]);
        assert_eq!(run(&decls, b, &[0xa7]).1, [0xa7_a7a7_a700_00a7], "{bytes} bytes, {gap} apart");
    }
}
