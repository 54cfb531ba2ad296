//! Seeded tests that optimization keeps the meaning. `BOOTLIFT_FULL=1` tries many more seeds.

use bootlift_opt::{Level, Options};
use ir::text::{parse, print_module};
use ir::{Block, Cpu, Edge, Module, Target, Type};

use crate::arrays;
use crate::generate::{Random, generate};
use crate::interpret::run;

fn seeds(quick: u64) -> std::ops::Range<u64> {
    0..if std::env::var_os("BOOTLIFT_FULL").is_some() { 40 * quick } else { quick }
}

fn assert_same(before: &Module, after: &Module, inputs: &[u64], what: &str) {
    let (old, new) = (run(before, "main", inputs), run(after, "main", inputs));
    assert!(
        old == new,
        "{what} on {inputs:?}:\n{}\n{}\n{old:?}\n{new:?}",
        print_module(before),
        print_module(after)
    );
}

fn assert_same_at_random(before: &Module, after: &Module, random: &mut Random, seed: u64) {
    for _ in 0..6 {
        assert_same(before, after, &[random.number(), random.number()], &format!("seed {seed}"));
    }
}

#[test]
fn levels_keep_the_meaning() {
    for seed in seeds(1500) {
        let mut random = Random::new(seed);
        let before = generate(&mut random);
        let mut after = before.clone();
        crate::optimize(&mut after, random.pick(&[Level::O1, Level::O2, Level::O2, Level::O3, Level::Os]));
        assert_same_at_random(&before, &after, &mut random, seed);
    }
}

#[test]
fn vectors_keep_the_meaning() {
    let machines = [
        (Target::X86_64Linux, Cpu::Baseline),
        (Target::X86_64Linux, Cpu::V3),
        (Target::Aarch64Linux, Cpu::Baseline),
    ];
    let (seeds, mut vectorized) = (seeds(1500), 0);
    for seed in seeds.clone() {
        let mut random = Random::new(seed);
        let (before, (target, cpu)) = (arrays::generate(&mut random), random.pick(&machines));
        let mut after = before.clone();
        after.decls.target = target;
        crate::optimize_with(&mut after, &Options { cpu, ..crate::checked(Level::O2) });
        vectorized += u64::from(after.funcs[0].insts.iter().any(|inst| inst.ty.is_vector()));
        for most in [9, 20, 40, 70, arrays::MAX_TURNS, arrays::MAX_TURNS] {
            let moves = (0..3).fold(0, |moves, _| moves << 8 | random.number() & 0xff);
            assert_same(&before, &after, &[1 + random.below(most), moves], &format!("seed {seed}"));
        }
    }
    assert!(3 * vectorized > seeds.end, "only {vectorized} programs got vectors");
}

#[test]
fn any_counts_keep_the_meaning() {
    const COUNTS: [u64; 5] = [0, 1, 300, 1 << 20, u64::MAX];
    for seed in seeds(500) {
        let mut random = Random::new(seed);
        let before = generate(&mut random);
        let mut after = before.clone();
        for func in after.funcs.iter_mut().map(ir::Func::edit) {
            func.attributes_mut().calls = Some(random.pick(&COUNTS));
            for block in (0..func.blocks.len()).map(Block::new) {
                let counts: Vec<_> = func.edge_ids(block).map(|_| random.pick(&COUNTS)).collect();
                func.weigh(block, Edge::weights_for(&counts));
            }
        }
        crate::optimize(&mut after, Level::O2);
        assert_same_at_random(&before, &after, &mut random, seed);
    }
}

#[test]
fn passes_keep_the_meaning_in_any_order() {
    let names: Vec<_> = bootlift_opt::pass_names().skip_while(|&name| name != "slots").collect();
    for seed in seeds(1000) {
        let mut random = Random::new(!seed);
        let before = generate(&mut random);
        let mut after = before.clone();
        crate::run_passes(&mut after, &[(); 8].map(|()| random.pick(&names)));
        assert_same_at_random(&before, &after, &mut random, seed);
    }
}

#[test]
fn text_keeps_the_meaning() {
    for seed in seeds(50) {
        let mut random = Random::new(seed);
        let before = generate(&mut random);
        let after = parse(&print_module(&before)).unwrap();
        assert_same_at_random(&before, &after, &mut random, seed);
    }
}

#[test]
fn division_by_constants_is_exact() {
    for seed in seeds(2000) {
        let mut random = Random::new(seed);
        let (ty, op) =
            (random.pick(&[Type::I32, Type::I64]), random.pick(&["div_s", "div_u", "rem_s", "rem_u"]));
        let divisor = crate::interpret::truncated(random.number(), ty);
        if divisor == 0 || divisor.count_ones() == ty.bits() {
            continue;
        }
        let (name, shift) = (ty.name(), random.pick(&[0, 0, 1, 17]));
        let body = format!("y = shr_u x, {shift}\nz = {op} y, {divisor}\nreturn z");
        let before = parse(&format!("func @main(x: {name}) -> {name} {{\nentry:\n{body}\n}}")).unwrap();
        let mut after = before.clone();
        crate::optimize(&mut after, Level::O2);
        // The error is greatest just below the last multiple of the divisor.
        for top in [u64::MAX >> (64 - ty.bits()), u64::MAX >> (65 - ty.bits()), random.number()] {
            let multiple = (top >> shift) / divisor * divisor;
            for input in [top >> shift, multiple, multiple.wrapping_sub(1), multiple.wrapping_neg(), !top] {
                assert_same(&before, &after, &[input << shift], op);
            }
        }
    }
}

#[test]
fn fills_and_copies_move_the_same_bytes() {
    let bytes: String = (0..2048).map(|at| format!("\\{:02x}", at % 251)).collect();
    for seed in seeds(200) {
        let mut random = Random::new(seed);
        let (shift, width, ty) =
            random.pick(&[(0, ".u8", "i32"), (1, ".u16", "i64"), (2, "", "i32"), (3, "", "f64")]);
        let gap = random.pick(&[-40, -3, 0, 1, 15, 16, 17, 31, 64]);
        let copy = format!("x: {ty} = load{width} [address + {gap}]\nstore{width} [address], x");
        let fill = format!("store{width} [address], 0x1234abcd:{ty}");
        let (work, tested) = (random.pick(&[&copy, &fill]), random.pick(&["i", "next"]));
        let (test, is_down) =
            random.pick(&[("lt_s", false), ("le_u", false), ("ne", false), ("ne", true), ("gt_s", true)]);
        let test = if is_down { format!("cmp.{test} left, 0") } else { format!("cmp.{test} {tested}, n") };
        let text = format!(
            "data @array size 2048 align 8 writable = \"{bytes}\"
            func @main(n: i64) {{
            entry:
                jump loop(0, n)
            loop(i: i64, left: i64):
                offset = shl i, {shift}
                address = add offset, @array+64
                {work}
                next = add i, 1
                fewer = add left, -1
                more = {test}
                branch more, loop(next, fewer), done
            done:
                return
            }}"
        );
        let before = parse(&text).unwrap();
        let mut after = before.clone();
        crate::run_passes(&mut after, &["vectorize"]);
        let reads_its_own = work == &copy && gap < 0;
        assert!(reads_its_own || after.funcs[0].blocks.len() > before.funcs[0].blocks.len(), "{text}");
        for count in [1, 4, 5, 8, 16, 17, 31, 32, 33, 34, 64, 100] {
            assert_same(&before, &after, &[count], &format!("seed {seed}"));
        }
    }
}
