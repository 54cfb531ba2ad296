//! Seeded tests that optimization keeps the meaning. `BOOTLIFT_FULL=1` tries many more seeds.

use bootlift_opt::Level;
use ir::text::{parse, print_module};
use ir::{Module, Type};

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
