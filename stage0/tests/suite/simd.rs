//! Vectors: seeded random modules against node, C's calls against gcc's code, and what C refuses.
//!
//! The specification's scripts test each operator alone. These modules keep many vectors alive, and hold
//! the patterns that the back ends fold: constants, loads, lane stores, regular shuffles and tests in branches.

use crate::support::{HOST, LEVELS, Random, Scratch, TESTS, builds, chosen, scratches, words};

const LOCALS: usize = 20;
const FUNCTIONS: usize = 6;
const STATEMENTS: usize = 30;

/// Lanes, and operators on them that take one vector and two.
const OPERATORS: [(&str, &str, &str); 7] = [
    ("v128", "not", "and or xor andnot"),
    (
        "i8x16",
        "neg abs popcnt",
        "add sub add_sat_s add_sat_u sub_sat_s sub_sat_u min_s min_u max_s max_u avgr_u swizzle eq ne lt_s \
         le_s gt_u ge_u narrow_i16x8_s narrow_i16x8_u",
    ),
    (
        "i16x8",
        "neg abs extend_low_i8x16_s extend_high_i8x16_s extend_high_i8x16_u extadd_pairwise_i8x16_s \
         extadd_pairwise_i8x16_u",
        "add sub mul add_sat_s sub_sat_u min_u max_s avgr_u q15mulr_sat_s ne gt_s lt_u narrow_i32x4_s \
         narrow_i32x4_u extmul_low_i8x16_s extmul_high_i8x16_u",
    ),
    (
        "i32x4",
        "neg abs extend_low_i16x8_u extend_high_i16x8_s extadd_pairwise_i16x8_s extadd_pairwise_i16x8_u \
         trunc_sat_f32x4_s trunc_sat_f32x4_u trunc_sat_f64x2_s_zero trunc_sat_f64x2_u_zero",
        "add sub mul min_s max_u eq ge_s le_u dot_i16x8_s extmul_low_i16x8_u extmul_high_i16x8_s",
    ),
    (
        "i64x2",
        "neg abs extend_low_i32x4_s extend_high_i32x4_u",
        "add sub mul ne lt_s ge_s extmul_low_i32x4_s extmul_high_i32x4_u",
    ),
    (
        "f32x4",
        "neg abs sqrt ceil nearest convert_i32x4_s convert_i32x4_u demote_f64x2_zero",
        "add sub mul div min max pmin pmax lt ge",
    ),
    (
        "f64x2",
        "neg abs sqrt floor trunc convert_low_i32x4_s convert_low_i32x4_u promote_low_f32x4",
        "add sub mul div min max pmin pmax gt le",
    ),
];
/// Lanes, their size, and their scalar type.
const LANES: [(&str, usize, &str); 6] = [
    ("i8x16", 1, "i32"),
    ("i16x8", 2, "i32"),
    ("i32x4", 4, "i32"),
    ("i64x2", 8, "i64"),
    ("f32x4", 4, "f32"),
    ("f64x2", 8, "f64"),
];
const LOADS: &str = "load load load load load8x8_s load8x8_u load16x4_s load16x4_u load32x2_s load32x2_u \
    load8_splat load16_splat load32_splat load64_splat load32_zero load64_zero";

/// Statements read the first 256 bytes of memory, and each leaves its result in a place of its own behind them.
const RESULT_BYTES: usize = 256 + 16 * FUNCTIONS * STATEMENTS;

const HOST_C: &str = r#"#include <bootlift.h>
#include <stdio.h>
int main(void) {
    bootlift_instantiate();
    for (uint32_t at = 0;; at += 8) {
        union bootlift_value argument = {.i32 = at}, word;
        if (bootlift_call(bootlift_find("word", 4), &argument, &word) != BOOTLIFT_OK)
            return 0;
        printf("%u %lld\n", at, (long long)word.i64);
    }
}"#;

const HOST_JS: &str = "
const { word } = new WebAssembly.Instance(new WebAssembly.Module(require('fs').readFileSync('m.wasm'))).exports;
try { for (let at = 0; ; at += 8) console.log(`${at} ${word(at)}`); } catch {}";

struct Generator(Random);

impl Generator {
    fn below(&mut self, bound: usize) -> usize {
        self.0.below(bound)
    }

    fn word(&mut self, words: &'static str) -> &'static str {
        words.split(' ').nth(self.below(words.split(' ').count())).unwrap()
    }

    fn local(&mut self) -> String {
        format!("(local.get $v{})", self.below(LOCALS))
    }

    /// The immediate and the address of an access.
    fn place(&mut self) -> (String, &'static str) {
        (format!("offset={}", self.below(200)), ["(local.get $turn)", "(i32.const 5)"][self.below(2)])
    }

    fn constant(&mut self) -> String {
        let (period, style) = (1 << self.below(5), self.below(4));
        let byte = |_| [self.below(256), 255 * self.below(2), self.below(2) * self.below(256), 0][style];
        let bytes: Vec<usize> = (0..period).map(byte).collect();
        format!("(v128.const i8x16 {})", numbers((0..16).map(|at| bytes[at % period])))
    }

    fn scalar(&mut self, ty: &str, depth: usize) -> String {
        let kinds: Vec<_> = LANES.into_iter().filter(|lanes| lanes.2 == ty).collect();
        let ((lanes, size, _), (offset, address)) = (kinds[self.below(kinds.len())], self.place());
        match self.below(5) {
            0 => format!("({ty}.const {})", self.below(70)),
            1 => format!("({ty}.load {offset} {address})"),
            2 if ty == "i32" => {
                let test =
                    self.word("v128.any_true i8x16.all_true i16x8.all_true i32x4.all_true i64x2.all_true");
                format!("({}({test} {}))", self.word("i32.eqz i32.popcnt"), self.vector(depth))
            }
            3 if ty == "i32" => format!("({}.bitmask {})", LANES[self.below(4)].0, self.vector(depth)),
            _ => {
                let sign = if size < 4 { self.word("_s _u") } else { "" };
                format!("({lanes}.extract_lane{sign} {} {})", self.below(16 / size), self.vector(depth))
            }
        }
    }

    /// Mostly one of the regular kinds, on lanes of any size.
    fn shuffle(&mut self) -> String {
        let (size, style) = (1 << self.below(4), self.below(11));
        let count = 16 / size;
        let (start, flip, odd) = (self.below(count), self.below(2) * count, self.below(2));
        let source = |lane: usize| match style {
            0 => lane % 2 * count + (odd * count + lane) / 2,
            1 => 2 * lane + odd,
            2 => lane % 2 * count + (lane & !1) + odd,
            3 => start + lane,
            4 => start,
            5 => lane ^ start,
            6 => lane + self.below(2) * count,
            7 if lane != start => lane,
            8 => lane * 2 / count * count + self.below(count),
            9 if lane * 2 / count != odd => lane,
            9 => odd * count / 2 + self.below(count / 2),
            _ => self.below(2 * count),
        };
        let lanes: Vec<usize> = (0..count).map(source).collect();
        format!("i8x16.shuffle {}", numbers((0..16).map(|at| (lanes[at / size] ^ flip) * size + at % size)))
    }

    fn operation(&mut self, depth: usize) -> String {
        let (lanes, unary, binary) = OPERATORS[self.below(OPERATORS.len())];
        let (name, second) = match self.below(3) {
            0 => (self.word(unary), String::new()),
            _ => (self.word(binary), self.vector(depth)),
        };
        let result = format!("({lanes}.{name} {} {second})", self.vector(depth));
        match lanes.starts_with('f') && !["lt", "le", "gt", "ge"].contains(&name) {
            // The bits of a NaN are not specified.
            true => format!("(v128.and (local.tee $t {result}) ({lanes}.eq (local.get $t) (local.get $t)))"),
            false => result,
        }
    }

    /// Operations whose operands let a back end take a shorter way.
    fn idiom(&mut self, depth: usize) -> String {
        let (a, b, sign) = (self.vector(depth), self.local(), self.word("s u"));
        let (lanes, constant, count) = (LANES[self.below(3)].0, self.constant(), self.below(3));
        match self.below(6) {
            0 => format!("(i8x16.swizzle {a} (i8x16.shr_u {b} (i32.const {})))", 3 + count),
            1 => format!("(i8x16.swizzle {a} (v128.and {b} {constant}))"),
            2 => format!(
                "(i64x2.mul (i64x2.shr_u {a} (i32.const {})) (v128.and {b} (v128.const i32x4 -1 {} -1 0)))",
                31 + count,
                self.below(2)
            ),
            3 => format!("({lanes}.{} {a} {constant})", self.word("lt_u gt_u")),
            _ => {
                let bytes =
                    if count == 0 { a } else { format!("(v128.load{}_zero (local.get $turn))", 32 * count) };
                format!(
                    "(i32x4.extend_low_i16x8_{sign} (i16x8.extend_low_i8x16_{} {bytes}))",
                    self.word("s u")
                )
            }
        }
    }

    fn vector(&mut self, depth: usize) -> String {
        let ((lanes, size, ty), (offset, address)) = (LANES[self.below(LANES.len())], self.place());
        let (lane, inner) = (self.below(16 / size), depth.saturating_sub(1));
        match self.below(if depth == 0 { 6 } else { 26 }) {
            0..3 => self.local(),
            3 => self.constant(),
            4 | 5 => format!("(v128.{} {offset} {address})", self.word(LOADS)),
            6 => format!("({lanes}.splat {})", self.scalar(ty, inner)),
            7 => format!("({lanes}.replace_lane {lane} {} {})", self.vector(inner), self.scalar(ty, inner)),
            8 => format!("(v128.load{}_lane {offset} {lane} {address} {})", 8 * size, self.vector(inner)),
            9 | 10 => {
                let (lanes, name) = (LANES[self.below(4)].0, self.word("shl shr_s shr_u"));
                format!("({lanes}.{name} {} {})", self.vector(inner), self.scalar("i32", 0))
            }
            11 => format!("(v128.bitselect {} {} {})", self.local(), self.vector(inner), self.vector(inner)),
            12 => format!("(select {} {} {})", self.local(), self.local(), self.scalar("i32", inner)),
            13..17 => format!("({} {} {})", self.shuffle(), self.vector(inner), self.vector(0)),
            17 | 18 => self.idiom(inner),
            _ => self.operation(inner),
        }
    }

    fn statement(&mut self, number: usize) -> String {
        let (local, size, (offset, address)) = (self.below(LOCALS), 1 << self.below(4), self.place());
        let place = format!("(i32.const {})", 256 + 16 * number);
        // A sum keeps the locals from decaying into masks and zeros.
        let update = format!(
            "(v128.store {place} (local.tee $t {}))
             (local.set $v{local} (i32x4.add (local.get $t) (local.get $v{local})))\n",
            self.vector(2)
        );
        match self.below(10) {
            0 => format!("(if {} (then {update}))", self.scalar("i32", 1)),
            1 => {
                let (bits, lane, stored) = (8 * size, self.below(16 / size), self.local());
                format!("(v128.store{bits}_lane {offset} {lane} {address} {stored}) {update}")
            }
            2 => {
                let arguments: String = (0..10).map(|_| self.local()).collect();
                format!(
                    "(call $rotate {arguments}) (global.set $kept) (local.set $v0) (local.set $v1) {update}"
                )
            }
            _ => update,
        }
    }

    fn module(&mut self) -> String {
        let data: String = (0..256).map(|_| format!("\\{:02x}", self.below(256))).collect();
        let mut text = format!(
            r#"(module (memory 1) (data (i32.const 0) "{data}") (global $kept (mut v128) {})
            (func $rotate (param {}) (result v128 v128 v128)
              (v128.xor (local.get 9) (local.get 0)) (i8x16.sub (local.get 8) (global.get $kept)) (local.get 7))
            (func (export "word") (param i32) (result i64)
              (if (i32.eq (local.get 0) (i32.const {RESULT_BYTES})) (then unreachable)) (i64.load (local.get 0)))
            (start $all) (func $all {})"#,
            self.constant(),
            "v128 ".repeat(10),
            (0..FUNCTIONS).map(|function| format!("(call $f{function})")).collect::<String>(),
        );
        for function in 0..FUNCTIONS {
            text += &format!("(func $f{function} (local $turn i32) (local $t v128)");
            text.extend((0..LOCALS).map(|nth| format!("(local $v{nth} v128)")));
            text.extend(
                (0..LOCALS).map(|nth| format!("(local.set $v{nth} (v128.load (i32.const {})))", 11 * nth)),
            );
            text += "(loop ";
            text.extend((0..STATEMENTS).map(|nth| self.statement(function * STATEMENTS + nth)));
            text += "(local.tee $turn (i32.add (local.get $turn) (i32.const 1))) (br_if 0 (i32.ne (i32.const 3)))))";
        }
        text + ")"
    }
}

fn numbers(bytes: impl Iterator<Item = usize>) -> String {
    bytes.map(|byte| format!("{byte} ")).collect()
}

#[test]
fn random_modules_compute_what_node_does() {
    for seed in chosen(0..4, 0..40) {
        let module = wat::parse_str(Generator(Random::new(seed)).module()).unwrap();
        let expected = Scratch::new().write("m.wasm", &module).run("node", &["-e", HOST_JS]).ok();
        assert_eq!(expected.lines().count(), RESULT_BYTES / 8);
        for (target, level) in builds() {
            let scratch = Scratch::on(target);
            scratch.write("m.wasm", &module).write("host.c", HOST_C);
            let cpus: &[&str] = if target == HOST { &["x86-64-v2", "native"] } else { &["armv8-a"] };
            for cpu in cpus {
                let (cpu, registers) =
                    (format!("-march={cpu}"), ["--registers=3", "--registers=32"][seed as usize % 2]);
                let actual = scratch.build_and_run(&[level, &cpu, registers, "m.wasm", "host.c"]).ok();
                let difference = actual.lines().zip(expected.lines()).find(|(ours, right)| ours != right);
                assert!(
                    actual == expected,
                    "seed {seed}, {target} {level} {cpu} {registers}: {difference:?}"
                );
            }
        }
    }
}

const DECLARATIONS: &str = "typedef int v __attribute__((vector_size(16)));
typedef float f __attribute__((vector_size(16)));
";

/// Each of these holds the vector `x`.
const HOLDERS: [&str; 7] = [
    "struct { v x; }",
    "struct { v x; f y; }",
    "struct { f w[3]; v x; }",
    "struct { char c; v x; }",
    "union { v x; f y; }",
    "union { v x; double d[2]; }",
    "union { v x; long l; }",
];

/// Functions that take holders in registers, on the stack and as variable arguments, and a `main` that checks them.
fn callees_and_caller() -> [String; 2] {
    let mut callees = format!("#include <stdarg.h>\n{DECLARATIONS}");
    let (mut caller, mut checks) = (DECLARATIONS.to_owned(), String::new());
    for (nth, holder) in HOLDERS.iter().enumerate() {
        let head = format!(
            "typedef {holder} t{nth}; t{nth} f{nth}(v a, t{nth} b, double c, t{nth} d, t{nth} e, ...)"
        );
        caller += &format!("{head};\n");
        callees += &format!(
            "{head} {{ va_list list; va_start(list, e); b.x += a * (int)c + d.x * 3 + e.x * 5;
                for (int i = 0; i < 4; i++) {{ b.x = b.x * 2 + va_arg(list, v); b.x -= va_arg(list, t{nth}).x; }}
                return b; }}\n"
        );
        let [b, d, e, g] = [2, 3, 4, 5].map(|factor| format!("(t{nth}){{.x = a * {factor}}}"));
        let rest = format!(", a * 7, {g}").repeat(4);
        checks += &format!(
            "r = f{nth}(a, {b}, 6, {d}, {e}{rest}).x - a * 622; if (r[0] | r[1] | r[2] | r[3]) return {nth} + 1;"
        );
    }
    [callees, format!("{caller} int main(void) {{ v r, a = {{1, -20, 300, 4000}}; {checks} }}")]
}

#[test]
fn vectors_pass_to_and_from_gcc() {
    let [callees, caller] = callees_and_caller();
    for scratch in scratches() {
        scratch.write("callees.c", &callees).write("caller.c", &caller);
        for (theirs, ours) in [("callees.c", "caller.c"), ("caller.c", "callees.c")] {
            scratch.gcc(&["-c", "-fno-stack-protector", theirs, "-o", "theirs.o"]).ok();
            LEVELS.into_iter().for_each(|level| _ = scratch.build_and_run(&[level, ours, "theirs.o"]).ok());
        }
    }
}

/// qemu has AVX2 whatever the host has.
#[test]
fn wide_vectors_are_one_register_with_avx2() {
    let (scratch, source) = (Scratch::new(), format!("{TESTS}/language/vector-sizes.c"));
    scratch.gcc(&["-w", &source, "-o", "reference"]).ok();
    let expected = scratch.run("./reference", &[]).ok();
    for options in ["-O0", "-O2", "-O2 --registers=6", "-O2 --backend=llvm"] {
        scratch.build(&[&words(options)[..], &["-w", "-march=x86-64-v3", &source]].concat());
        assert_eq!(scratch.run("qemu-x86_64", &["-cpu", "max", "./program"]).ok(), expected, "{options}");
    }
    scratch
        .write("sum.c", "typedef int v __attribute__((vector_size(32))); v sum(v a, v b) { return a + b; }");
    let listing = scratch.bootlift(&words("-O2 -march=x86-64-v3 -S sum.c -o -")).ok();
    assert!(
        listing.contains("%ymm1") && !listing.contains("vzeroupper") && !listing.contains("(%r"),
        "{listing}"
    );
}

#[test]
fn misused_vectors_are_refused() {
    let cases = [
        ("typedef int odd __attribute__((vector_size(24)));", "must be a power of two"),
        ("typedef int big __attribute__((vector_size(8192)));", "at most 4096"),
        ("typedef int small __attribute__((vector_size(2)));", "a vector of 2 bytes has no room for 'int'"),
        ("int __attribute__((vector_size(32))) c = a;", "is not possible"),
        ("typedef int *p; p x __attribute__((vector_size(16)));", "a vector of 'int *' is not supported"),
        ("a + b;", "'+' cannot combine"),
        ("a * 0.5;", "'*' cannot combine"),
        ("b % b;", "'%' cannot combine"),
        ("int n = 0; n += a;", "'+' cannot combine"),
        ("~b;", "unary '~' does not apply"),
        ("a = b;", "is not possible"),
        ("a = 1;", "is not possible"),
        ("(long)a;", "cannot cast"),
        ("a ? a : a;", "a condition cannot have the type"),
        ("(a + a)[0] = 1;", "cannot assign"),
        ("__builtin_shufflevector(a, a, 0, 1, 2);", "must be a power of two"),
        ("__builtin_shufflevector(a, a, 0, 1, 2, 8);", "a constant from -1 to 7"),
        ("__builtin_shufflevector(1, 2, 0);", "a shuffle needs vectors"),
        ("__builtin_shuffle(a, b);", "cannot number the lanes"),
        ("__builtin_convertvector(a, int);", "cannot convert the lanes"),
    ];
    for (statement, message) in cases {
        let scratch = Scratch::new();
        scratch.write("bad.c", format!("{DECLARATIONS}void g(v a, f b) {{ {statement} }}"));
        scratch.bootlift(&["-c", "bad.c"]).fails(1, &["bad.c:3:", message]);
    }
}
