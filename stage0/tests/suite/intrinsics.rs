//! Each row of the tables of intrinsics, on random operands, against gcc's headers, or clang's for wasm.

use std::fmt::Write;

use c_front::intrinsics::{Element, Instance, Kind, Shape};
use ir::{Arch, Target};

use crate::support::{HOST, LEVELS, Scratch, TESTS, assert_holds, is_full_run, words};

const ALL_OF_AARCH64: &str = "-march=armv8.2-a+crypto+sha3+dotprod+i8mm";

fn scalar_type(Element { kind, bytes }: Element) -> String {
    match kind {
        Kind::Float => if bytes == 4 { "float" } else { "double" }.into(),
        Kind::Signed => format!("int{}_t", 8 * bytes),
        _ => format!("uint{}_t", 8 * bytes),
    }
}

/// The C type of a scalar or a vector, and its lanes as the harness is told of them.
fn described(instance: &Instance, shape: Shape) -> Option<(String, String)> {
    let (Shape::Scalar(element) | Shape::Vector(element, ..)) = shape else { return None };
    let kind = if element.kind == Kind::Float { 'f' } else { 'i' };
    Some((
        shape.typedef(instance.arch).unwrap_or(scalar_type(element)),
        format!("'{kind}', {}", element.bytes),
    ))
}

fn constant(instance: &Instance, least: i64, most: i64, round: usize) -> i64 {
    match round {
        _ if instance.name.contains("gather") => 1 << round,
        0 => least,
        1 => most,
        2 => least + 5 % (most - least + 1),
        _ => least + 0x9c % (most - least + 1),
    }
}

/// Gives the argument, after adding the lines that make it.
fn argument(text: &mut String, instance: &Instance, nth: usize, round: usize) -> String {
    let (shape, before) = (instance.parameters[nth], instance.parameters[nth.saturating_sub(1)]);
    let Some((ty, mut lanes)) = described(instance, shape) else {
        return match shape {
            Shape::Constant(least, most) => constant(instance, least, most, round).to_string(),
            _ => {
                format!("(void *)(memory + {})", if instance.name.contains("gather") { 0 } else { 32 * nth })
            }
        };
    };
    if instance.name.contains("gather") && matches!(before, Shape::Pointer { .. }) {
        lanes = format!("'x', {}", if instance.name.contains("i64") { 8 } else { 4 });
    }
    // Of a NaN gcc 12 gives the processor's flag, where Intel defines C's answer.
    if instance.name.contains("comi") {
        lanes = lanes.replace('f', "o");
    }
    writeln!(text, "{ty} a{nth}; fill(&a{nth}, sizeof a{nth}, {lanes});").unwrap();
    format!("a{nth}")
}

fn function(instance: &Instance) -> String {
    let mut text = format!("static void test{}(void) {{\n", instance.name);
    let has_constant = instance.parameters.iter().any(|it| matches!(it, Shape::Constant(..)));
    for round in 0..if has_constant { 4 } else { 1 } {
        text += "{\n";
        let arguments: Vec<_> =
            (0..instance.parameters.len()).map(|nth| argument(&mut text, instance, nth, round)).collect();
        let call = format!("{}({})", instance.name, arguments.join(", "));
        // These leave all or half of the result open.
        let is_cast_up = instance.name.starts_with("_mm256_cast") && instance.name.contains("128_");
        let bytes = if instance.name.contains("undefined") {
            "0"
        } else if is_cast_up {
            "16"
        } else {
            "sizeof r"
        };
        text += &match described(instance, instance.result) {
            Some((ty, lanes)) => format!("{ty} r = {call}; note(&r, {bytes}, {lanes});\n}}\n"),
            None => format!("{call};\n}}\n"),
        };
    }
    text + "}\n"
}

/// On x86-64 each function asks for just what its intrinsic needs, and runs only if the processor has that.
fn program(instances: &[Instance], header: &str) -> String {
    let mut text =
        format!("#include <stdint.h>\n#include <{header}>\n#include \"{TESTS}/intrinsics/harness.h\"\n");
    let mut calls = String::new();
    for instance in instances {
        if instance.arch == Arch::X86_64 {
            let needs = if instance.needs == "crc32" { "sse4.2" } else { instance.needs };
            let more = if instance.bytes == 32 { ",avx" } else { "" };
            let more = if needs.starts_with('v') { ",avx2,aes,pclmul" } else { more };
            writeln!(text, "__attribute__((target(\"{needs}{more}\")))").unwrap();
            write!(calls, "if (__builtin_cpu_supports(\"{needs}\")) ").unwrap();
        }
        text += &function(instance);
        writeln!(calls, "run(\"{0}\", test{0});", instance.name).unwrap();
    }
    text + "int main(void) {\n" + &calls + "return 0;\n}\n"
}

fn check(target: Target, header: &str, flags: &str, ways: &[&str]) {
    // gcc lacks the names behind our macros, and rounds twice in two that Arm defines as fused.
    let is_comparable = |name: &str| !name.starts_with("__v") && !matches!(name, "vfma_n_f64" | "vfms_n_f64");
    let all = Instance::all(target.arch()).into_iter().filter(|it| is_comparable(&it.name));
    let instances: Vec<_> = all.step_by(if is_full_run() { 1 } else { 5 }).collect();
    let scratch = Scratch::on(target);
    scratch.write("test.c", program(&instances, header));
    let line = format!("-O1 -w -ffp-contract=off {flags} test.c");
    let expected = if target.arch() == Arch::Wasm32 {
        scratch
            .run(
                "clang-19",
                &words(&format!("--target=wasm32 {line} -ffreestanding -c -o reference.o -Dmain=run_all")),
            )
            .ok();
        scratch.write("main.c", "int run_all(void);\nint main(void) { run_all(); }\n");
        scratch.build_and_run(&["main.c", "reference.o"]).ok()
    } else {
        scratch.gcc(&words(&format!("{line} -o reference"))).ok();
        scratch.run("./reference", &[]).ok()
    };
    assert!(expected.lines().count() > instances.len() / 3);
    for way in ways {
        let ours = scratch.build_and_run(&words(&format!("{way} {flags} test.c"))).ok();
        let wrong: Vec<_> =
            ours.lines().zip(expected.lines()).filter(|it| it.0 != it.1).map(|it| words(it.0)[0]).collect();
        assert!(
            wrong.is_empty() && ours.lines().count() == expected.lines().count(),
            "with {way}: {}",
            wrong.join(" ")
        );
    }
}

#[test]
fn those_of_x86_64_compute_what_gccs_do() {
    check(
        HOST,
        "immintrin.h",
        "",
        &["-O0", "-O2", "-O2 -march=x86-64", "-O2 -mavx2", "-O2 --backend=llvm", "-O2 -mavx2 --backend=llvm"],
    );
}

#[test]
fn those_of_aarch64_compute_what_gccs_do() {
    check(
        Target::Aarch64Linux,
        "arm_neon.h>\n#include <arm_acle.h",
        ALL_OF_AARCH64,
        &["-O0", "-O2", "-O2 --backend=llvm"],
    );
}

#[test]
fn those_of_wasm_compute_what_clangs_do() {
    check(Target::Wasm32Wasi, "wasm_simd128.h", "-msimd128", &LEVELS);
}

#[test]
fn the_headers_own_functions_and_the_choice_by_processor_are_as_gccs() {
    let (scratch, source) = (Scratch::new(), format!("{TESTS}/intrinsics/x86.c"));
    scratch.gcc(&[&source, "-o", "reference"]).ok();
    let expected = scratch.run("./reference", &[]).ok();
    assert_holds(&expected, &["136\n1 "]);
    for way in ["-O0", "-O2", "-O2 --libc=system", "-O2 --backend=llvm"] {
        assert_eq!(scratch.build_and_run(&[&words(way)[..], &[&source]].concat()).ok(), expected, "{way}");
    }
    scratch.build(&["-O2", &source]);
    assert_holds(&scratch.run("qemu-x86_64", &words("-cpu Nehalem ./program")).ok(), &["136\n1 0 0 0 0\n"]);
}

#[test]
fn misuse_is_refused_by_name() {
    let cases = [
        ("_mm_aesenc_si128(a, a)", "'_mm_aesenc_si128' needs -maes"),
        ("_mm_shuffle_epi32(a, n)", "must be a constant from 0 to 255"),
        ("_mm_insert_epi16(a, 1, 8)", "must be a constant from 0 to 7"),
        ("_mm_add_epi8(a)", "argument"),
        ("_mm512_add_epi8(a, a)", "'_mm512_add_epi8' is not supported"),
    ];
    let scratch = Scratch::new();
    for (call, message) in cases {
        scratch.write(
            "bad.c",
            format!("#include <immintrin.h>\n__m128i f(__m128i a, int n) {{ return {call}; }}\n"),
        );
        scratch.bootlift(&words("-c bad.c")).fails(1, &["bad.c:2:", message]);
    }
}

#[test]
fn avx_alone_passes_wide_vectors_only_among_static_functions() {
    let scratch = Scratch::new();
    let write = |text: &str| scratch.write("wide.c", format!("#include <immintrin.h>\n{text}\n"));
    let refused = [
        "__m256 shared(__m256 a) { return a; }",
        "static __m256 own(__m256 a) { return a; } void *taken = own;",
        "void other(__m256); void f(__m256 *a) { other(*a); }",
        "__attribute__((target(\"avx2\"))) static void wide(__m256 a) {} void f(__m256 *a) { wide(*a); }",
        "void f(__m256 *a) { __asm__(\"vaddps %0, %0, %0\" : \"+x\"(*a)); }",
    ];
    for text in refused {
        write(text).bootlift(&words("-mavx -c wide.c")).fails(1, &["wide.c:2:", "needs AVX2"]);
        scratch.bootlift(&words("-mavx2 -c wide.c")).ok();
    }
    write(
        "static __m256 twice(__m256 a) { return a + a; } int main(void) { return twice(_mm256_set1_ps(3))[7] != 6; }",
    );
    scratch.build(&words("-O0 -mavx wide.c")).run("qemu-x86_64", &words("-cpu SandyBridge ./program")).ok();
}

#[test]
fn what_asks_for_less_gets_less() {
    let scratch = Scratch::new();
    let text = "volatile int n = 3; __attribute__((target(\"arch=x86-64\"))) int main(void) {
        return (n << n) - 24 + __builtin_cpu_supports(\"x86-64-v4\"); }";
    scratch.write("less.c", text).build(&words("-O2 -mavx2 less.c"));
    for cpu in ["Nehalem", "Haswell"] {
        scratch.run("qemu-x86_64", &["-cpu", cpu, "./program"]).ok();
    }
    scratch.bootlift(&words("-mavx2 -mno-bmi2 less.c")).fails(2, &["'-mno-bmi2' is not supported with AVX2"]);
}

#[test]
fn gnu_as_takes_a_listing_with_aarch64s_extensions() {
    let scratch = Scratch::on(Target::Aarch64Linux);
    scratch.write(
        "crc.c",
        "#include <arm_acle.h>\nint main(int n, char **v) { return __crc32cb(0, n) != 0xf26b8303; }\n",
    );
    scratch.bootlift(&words("-march=armv8-a+crc -S crc.c -o crc.s")).ok();
    scratch.gcc(&words("crc.s -o crc")).ok();
    scratch.run("./crc", &[]).ok();
}

#[test]
fn only_the_targets_own_headers_exist() {
    let headers = ["immintrin.h", "cpuid.h", "arm_neon.h", "wasm_simd128.h"];
    let bits: Vec<_> =
        (0..).zip(headers).map(|(nth, name)| format!("__has_include(<{name}>) << {nth}")).collect();
    let scratch = Scratch::new();
    for (flag, found) in
        [("--libc=system", 3), ("--target=aarch64-macos", 4), ("--target=wasm32-wasip1", 8), ("--emit=c", 0)]
    {
        scratch.write(
            "ask.c",
            format!("#if ({}) != {found}\n#error\n#endif\nint main(void) {{}}\n", bits.join(" | ")),
        );
        scratch.bootlift(&[flag, "ask.c", "-o", "out"]).ok();
    }
}

#[test]
fn flags_define_the_macros_of_their_extensions() {
    let cases = [
        ("", "__SSE4_2__", "__AVX__"),
        ("-march=core2", "__SSSE3__", "__SSE4_1__"),
        ("-mavx2", "__AVX__", "__FMA__"),
        ("-march=haswell -mno-avx2", "__FMA__", "__AVX2__"),
        ("-march=znver3", "__VAES__", "__GFNI__"),
        ("--target=aarch64-linux -march=armv8-a+crypto", "__ARM_FEATURE_AES", "__ARM_FEATURE_CRC32"),
        ("--target=wasm32-wasip1 -msimd128", "__wasm_simd128__", "__SSE2__"),
        ("--emit=c", "__STDC__", "__SSE2__"),
    ];
    let scratch = Scratch::new();
    for (flags, set, unset) in cases {
        scratch.write(
            "macros.c",
            format!("#if !defined {set} || defined {unset}\n#error\n#endif\nint main(void) {{}}\n"),
        );
        scratch.bootlift(&words(&format!("{flags} macros.c -o out"))).ok();
    }
}
