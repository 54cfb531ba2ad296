//! What the machine back ends do with inputs of an unusual size.

use ir::Target;

use crate::exceptions::check_random;
use crate::support::{Scratch, TESTS, chosen, macos_scratches, scratches};

#[test]
fn an_object_for_macos_names_places_far_into_a_symbol() {
    let source = "char table[1 << 24];\n\
        char *ahead(void) { return table + 0x7fffff; }\n\
        char *far_ahead(void) { return table + 0x800000; }\n\
        char *far_back(void) { return table - 0x800001; }\n";
    let main = "extern char table[];\nchar *ahead(void), *far_ahead(void), *far_back(void);\n\
        int printf(const char *, ...);\n\
        int main(void) { printf(\"%tx %tx %tx\", ahead() - table, far_ahead() - table, table - far_back()); }";
    for scratch in macos_scratches() {
        scratch.write("table.c", source).write("main.c", main);
        scratch.bootlift(&["-w", "-c", "table.c"]).ok();
        assert_eq!(scratch.build_and_run(&["main.c", "table.o"]).ok(), "7fffff 800000 800001");
    }
}

#[test]
fn asm_takes_many_labels_and_names_its_limit_on_brackets() {
    for scratch in scratches() {
        let jump = if scratch.target == Target::X86_64Linux { "jmp" } else { "b" };
        let jumps: String =
            (0..2000).map(|nth| format!("l{nth}: {jump} 1f; 1: {jump} l{};", nth + 1)).collect();
        scratch.write("labels.c", format!("int main(void) {{ __asm__(\"{jumps} l2000:\"); }}"));
        scratch.build_and_run(&["labels.c"]).ok();
        for depth in [64, 65] {
            let number = format!("{}1{}", "(".repeat(depth), ")".repeat(depth));
            scratch.write("deep.c", format!("void f(void) {{ __asm__(\".long {number}\"); }}"));
            match (depth, scratch.bootlift(&["-c", "deep.c"])) {
                (64, ran) => _ = ran.ok(),
                (_, ran) => ran.fails(1, &["deep.c:1", "brackets nest deeper than the limit of 64"]),
            }
        }
    }
}

/// The values and blocks are too many for liveness, whose budget covers 2^22 pairs of them.
#[test]
fn thousands_of_values_outlive_thousands_of_branches() {
    const COUNT: u64 = 1500;
    let each = |line: fn(u64) -> String| (0..COUNT).map(line).collect::<String>();
    let source = format!(
        "int printf(const char *, ...);\nvolatile int one = 1, count;\nint main(void) {{\nlong sum = 0;\n\
         for (int round = 0; round < 2; round++) {{\n{}{}{}}}\nprintf(\"%ld %d\", sum, count);\n}}",
        each(|nth| format!(
            "{} v{nth} = one * {nth} + round;\n",
            ["int", "double", "long"][nth as usize % 3]
        )),
        each(|_| "if (one) count++;\n".into()),
        each(|nth| format!("sum += (long)v{nth} * {nth};\n")),
    );
    let sum: u64 = (0..COUNT).map(|nth| (2 * nth + 1) * nth).sum();
    for scratch in scratches() {
        let printed = scratch.write("many.c", &source).build(&["-O0", "many.c"]).run("./program", &[]).ok();
        assert_eq!(printed, format!("{sum} {}", 2 * COUNT));
    }
}

#[test]
fn programs_run_the_same_with_their_values_in_memory() {
    for scratch in scratches() {
        for name in chosen(vec!["control"], vec!["control", "calls", "frames", "vectors"]) {
            let source = format!("{TESTS}/language/{name}.c");
            scratch.gcc(&["-w", &source, "-o", "reference", "-lm"]).ok();
            let ours = scratch.build_and_run(&["-w", "--registers=0", &source]);
            assert_eq!(ours, scratch.run("./reference", &[]), "{name}");
        }
        for seed in chosen(1..2, 1..4) {
            check_random(scratch.target.into(), seed, &[&["--registers=0"]]);
        }
    }
}

#[test]
fn a_switch_reaches_cases_beyond_the_reach_of_a_short_table() {
    const CASES: u32 = 400;
    let step = |case: u32, nth: u32| 7 * case + nth + 3;
    let steps = |case| (0..50).map(|nth| format!("v = v * {} + 1;", step(case, nth))).collect::<String>();
    let cases: String = (0..CASES).map(|case| format!("case {case}: {} break;\n", steps(case))).collect();
    let factors = (0..CASES).flat_map(|case| (0..50).map(move |nth| step(case, nth)));
    let wanted = factors.fold(0u32, |v, factor| v.wrapping_mul(factor).wrapping_add(1));
    let program = format!(
        "volatile unsigned v, sum;
        int main(void) {{
            for (int i = 0; i < {CASES}; i++, sum++) switch (i) {{ {cases} }}
            return v != {wanted}u || sum != {CASES};
        }}"
    );
    Scratch::on(Target::Aarch64Linux).write("a.c", program).build_and_run(&["a.c", "-O2"]).ok();
}
