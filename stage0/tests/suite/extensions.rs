//! The types, builtins and attributes beyond C's core, by running the programs in `tests/extensions/` against gcc's
//! builds of them, or clang's where gcc 12 lacks the feature.

use ir::Target;

use crate::support::{HOST, LEVELS, Ran, Scratch, TESTS, scratches, words};

const WAYS: [&str; 3] = ["-O0", "-O2", "-O2 --backend=llvm"];

fn source(name: &str) -> String {
    format!("{TESTS}/extensions/{name}.c")
}

#[track_caller]
fn assert_same_lines(ours: &str, expected: &str, case: &str) {
    for (number, (ours, right)) in (1..).zip(ours.lines().zip(expected.lines())) {
        assert_eq!(ours, right, "line {number} of {case}");
    }
    assert_eq!(ours.lines().count(), expected.lines().count(), "{case}");
}

/// What the program prints that `compile` builds.
fn reference(scratch: &Scratch, source: &str, compile: impl Fn(&[&str]) -> Ran) -> String {
    compile(&["-w", "-c", "-ffp-contract=off", source, "-o", "reference.o"]).ok();
    scratch.gcc(&["reference.o", "-o", "reference", "-lm", "-latomic"]).ok();
    scratch.run("./reference", &[]).ok()
}

fn check(scratch: &Scratch, source: &str, ways: &[&str], expected: &str) {
    for way in ways {
        let ours = scratch.build_and_run(&[&words(way)[..], &["-w", source]].concat()).ok();
        assert_same_lines(&ours, expected, &format!("{source} with {way} for {}", scratch.target));
    }
}

/// On both processors and through LLVM. WebAssembly has AArch64's `long double`, and macOS has x86-64's.
fn check_against_gcc(name: &str) {
    let source = source(name);
    for scratch in scratches() {
        let expected = reference(&scratch, &source, |words| scratch.gcc(words));
        check(&scratch, &source, &WAYS, &expected);
        if scratch.target == HOST {
            check(&scratch, &source, &["-O1 --libc=system -lm"], &expected);
        }
        let relative = if scratch.target == HOST { Target::X86_64Macos } else { Target::Wasm32Wasi };
        check(&Scratch::on(relative), &source, &LEVELS, &expected);
    }
}

#[test]
fn complex_numbers() {
    check_against_gcc("complex");
}

#[test]
fn interchange_floats() {
    check_against_gcc("floats");
}

#[test]
fn builtins() {
    check_against_gcc("builtins");
}

#[test]
fn bit_precise_integers_and_clangs_builtins() {
    let source = source("like-clang");
    for scratch in scratches() {
        let target = format!("--target={}-gnu", scratch.target);
        let expected =
            reference(&scratch, &source, |words| scratch.run("clang-19", &[&[&*target], words].concat()));
        check(&scratch, &source, &WAYS, &expected);
        if scratch.target == HOST {
            check(&Scratch::on(Target::Wasm32Wasi), &source, &LEVELS, &expected);
        }
    }
}

/// gcc reads an automatic `const` only when it optimizes.
#[test]
fn more_is_constant_than_iso_c_says() {
    let (scratch, source) = (Scratch::new(), source("folds"));
    let expected = reference(&scratch, &source, |words| scratch.gcc(&[&["-O1"], words].concat()));
    check(&scratch, &source, &LEVELS, &expected);
}

#[test]
fn weak_references_and_aliases() {
    for scratch in scratches() {
        let expected = reference(&scratch, &source("symbols"), |words| scratch.gcc(words));
        check(&scratch, &source("symbols"), &WAYS, &expected);
    }
}

#[test]
fn indirect_functions_are_resolved_with_either_linker() {
    for scratch in scratches() {
        for way in ["-O0", "-O2 -fPIC", "-O2 --backend=llvm"] {
            scratch
                .bootlift(
                    &[&words(way)[..], &["--libc=system", "-c", &source("indirect"), "-o", "ours.o"]]
                        .concat(),
                )
                .ok();
            scratch.gcc(&["ours.o", "-o", "program"]).ok();
            assert_eq!(scratch.run("./program", &[]).ok(), "3 7 7 1\n", "{way}");
            check(&scratch, &source("indirect"), &[way], "3 7 7 1\n");
        }
    }
}

#[test]
fn microsofts_convention_crosses_to_and_from_gcc() {
    let (scratch, source) = (Scratch::new(), source("microsoft"));
    scratch.gcc(&["-O2", "-c", "-DCALLEES", &source, "-o", "callees.o"]).ok();
    scratch.gcc(&["-O2", "-c", &source, "-o", "caller.o"]).ok();
    scratch.gcc(&["caller.o", "callees.o", "-o", "reference"]).ok();
    let expected = scratch.run("./reference", &[]).ok();
    for way in ["-O0", "-O2 -g", "-O2 --backend=llvm"] {
        let ways = [format!("{way} callees.o"), format!("{way} -DCALLEES caller.o")];
        check(&scratch, &source, &[&ways[0], &ways[1]], &expected);
    }
}

#[test]
fn what_c_output_cannot_spell_is_refused() {
    let cases = [
        ("volatile __float128 a, b; int main(void) { a = b; }", "`_Float128` cannot be written as C"),
        (
            "_Complex long double f(void) { return 1i; } void *volatile p = f; int main(void) { return !p; }",
            "complex `long double`",
        ),
        (
            "void *r(void) { return 0; } int f(void) __attribute__((ifunc(\"r\"))); int main(void) { f(); }",
            "an indirect function",
        ),
    ];
    for (text, message) in cases {
        Scratch::new().write("a.c", text).bootlift(&words("a.c --emit=c -o out.c")).fails(1, &[message]);
    }
}

/// How many of its format's epsilons a part of a complex result may be from glibc's.
const MAX_DISTANCE: f64 = 6.0;

/// One line of `functions.c`: the epsilon, the argument, and each part of the result as the sum of two numbers.
fn numbers(line: &str) -> [f64; 7] {
    let numbers: Vec<f64> = line.split(' ').skip(1).map(|word| word.parse().unwrap()).collect();
    numbers.try_into().unwrap()
}

fn agree(ours: &str, theirs: &str) -> bool {
    let ([epsilon, x, y, ours @ ..], [_, _, _, theirs @ ..]) = (numbers(ours), numbers(theirs));
    // Annex G leaves many signs open beside a NaN, or where a sine has no limit.
    let is_float = epsilon > f64::EPSILON * 2.0;
    let has_open_signs =
        [x, y].iter().any(|&part| !part.is_finite() || is_float && part == part.signum() * f64::MAX);
    let least = if is_float { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
    [0, 2].into_iter().all(|at| match (ours[at], theirs[at]) {
        (a, b) if a.is_nan() || b.is_nan() => a.is_nan() && b.is_nan(),
        (a, b) if ours[2 - at].is_nan() => a.abs() == b.abs(),
        (a, b) if a == 0.0 && b == 0.0 && has_open_signs => true,
        (a, b) if a.is_infinite() || a == 0.0 && b == 0.0 => a.to_bits() == b.to_bits(),
        (a, b) => {
            // Two doubles show a little less than all of a binary128.
            let tolerance = (MAX_DISTANCE * epsilon.max(f64::EPSILON.powi(2) / 8.0) * b.abs().max(least))
                .max(f64::from_bits(2));
            b.is_finite() && ((a - b) + (ours[at + 1] - theirs[at + 1])).abs() <= tolerance
        }
    })
}

#[test]
fn complex_functions_agree_with_glibcs() {
    let source = source("functions");
    for scratch in scratches() {
        let expected =
            reference(&scratch, &source, |words| scratch.gcc(&[&["-fno-builtin"], words].concat()));
        let ours = scratch.build_and_run(&["-O2", "-fno-builtin", &source]).ok();
        assert_eq!(ours.lines().count(), expected.lines().count());
        let wrong: Vec<_> =
            ours.lines().zip(expected.lines()).filter(|(a, b)| !agree(a, b)).take(8).collect();
        assert!(wrong.is_empty(), "{wrong:#?}");
    }
}

#[test]
fn unwind_init_puts_the_callers_registers_on_the_stack() {
    let source = source("registers");
    for scratch in scratches() {
        let expected = reference(&scratch, &source, |words| scratch.gcc(words));
        assert!(expected.starts_with("107 "), "{expected}");
        check(&scratch, &source, &WAYS, &expected);
    }
}
