//! Seeded random modules, whose results, traps and memory must be what node's are.
//!
//! They are heavy in what the specification's scripts are light in: many live values, nested control
//! flow, calls with long signatures, and dispatch loops. `BOOTLIFT_SEEDS=FIRST..END` picks the seeds.

use crate::support::{LEVELS, Scratch, Way, asked_seeds, scratches};

const TYPES: [&str; 4] = ["i32", "i64", "f32", "f64"];
const FUNCTIONS: usize = 12;
const LOCALS_PER_TYPE: usize = 7;
const INTERESTING: [i64; 14] =
    [0, 1, -1, 2, 7, 8, 31, 32, 63, 255, 0x7fff_ffff, 0x8000_0000, 0xffff_ffff, i64::MIN];

const HOST_C: &str = r#"#include <bootlift.h>
#include <stdio.h>
int main(void) {
    bootlift_instantiate();
    for (uint32_t nth = 0; nth < 60; nth++) {
        union bootlift_value argument = {.i32 = nth}, hash;
        int trapped = bootlift_call(bootlift_find("run", 3), &argument, NULL) != BOOTLIFT_OK;
        bootlift_call(bootlift_find("hash", 4), NULL, &hash);
        printf("%u %d %lld\n", nth, trapped, (long long)hash.i64);
    }
}"#;

const HOST_JS: &str = "
const compiled = new WebAssembly.Module(require('fs').readFileSync('m.wasm'));
const { run, hash } = new WebAssembly.Instance(compiled).exports;
for (let nth = 0; nth < 60; nth++) {
    let trapped = 0;
    try { run(nth); } catch { trapped = 1; }
    console.log(`${nth} ${trapped} ${hash()}`);
}";

/// `$mix` folds a value into the hash, and `$settle` makes all NaNs alike before their bits are seen.
const PRELUDE: &str = r#"(memory 1 1)
(global $fuel (mut i32) (i32.const 0)) (global $hash (mut i64) (i64.const 0))
(global $i32 (mut i32) (i32.const 3)) (global $i64 (mut i64) (i64.const -5))
(global $f32 (mut f32) (f32.const 0.5)) (global $f64 (mut f64) (f64.const 1e9))
(func $settle_f32 (param f32) (result f32)
  (select (local.get 0) (f32.const 9) (f32.eq (local.get 0) (local.get 0))))
(func $settle_f64 (param f64) (result f64)
  (select (local.get 0) (f64.const 9) (f64.eq (local.get 0) (local.get 0))))
(func $mix_i64 (param i64)
  (i64.mul (i64.xor (global.get $hash) (local.get 0)) (i64.const 0x100000001b3))
  (global.set $hash (i64.rotl (i64.const 9))))
(func $mix_i32 (param i32) (call $mix_i64 (i64.extend_i32_u (local.get 0))))
(func $mix_f64 (param f64) (call $mix_i64 (i64.reinterpret_f64 (call $settle_f64 (local.get 0)))))
(func $mix_f32 (param f32) (call $mix_f64 (f64.promote_f32 (local.get 0))))
(func (export "hash") (result i64) (local $at i32)
  (loop (call $mix_i64 (i64.load (local.get $at)))
    (br_if 0 (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 8))) (i32.const 512))))
  (call $mix_i32 (global.get $i32)) (call $mix_i64 (global.get $i64))
  (call $mix_f32 (global.get $f32)) (call $mix_f64 (global.get $f64))
  (global.get $hash))
"#;

/// True while fuel lasts. Every backward branch and call is under it.
const HAS_FUEL: &str = "(block (result i32) (global.set $fuel (i32.sub (global.get $fuel) (i32.const 1)))
    (i32.gt_s (global.get $fuel) (i32.const 0)))";

#[derive(Clone)]
struct Signature {
    params: Vec<&'static str>,
    results: Vec<&'static str>,
}

struct Generator {
    state: u64,
    signatures: Vec<Signature>,
    /// The labels of the blocks around the statement being written, and of the dispatch loops.
    exits: Vec<usize>,
    dispatches: Vec<usize>,
    labels: usize,
}

impl Generator {
    fn next(&mut self) -> u64 {
        self.state =
            self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        self.state ^ self.state >> 32
    }

    fn below(&mut self, bound: usize) -> usize {
        (self.next() % bound as u64) as usize
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn word(&mut self, words: &'static str) -> &'static str {
        self.pick(&words.split(' ').collect::<Vec<_>>())
    }

    fn local(&mut self, ty: &str) -> String {
        format!("${ty}_{}", self.below(LOCALS_PER_TYPE))
    }

    fn constant(&mut self, ty: &str) -> String {
        let value =
            if self.below(2) == 0 { self.pick(&INTERESTING) } else { self.next() as i64 >> self.below(64) };
        match ty {
            "i32" => format!("(i32.const {})", value as i32),
            "i64" => format!("(i64.const {value})"),
            _ => format!("({ty}.const {value}{})", self.word(". .5 e-3")),
        }
    }

    /// Nearly always in bounds, and near other accesses.
    fn address(&mut self, depth: usize) -> String {
        let mask = if self.below(400) == 0 { 0x1_ffff } else { self.pick(&[0x0f, 0x38, 0xff]) };
        match self.below(4) {
            0 => format!("(i32.const {})", self.below(24)),
            1 => "(local.get $pointer)".to_owned(),
            2 => {
                let offset = self.below(24);
                format!(
                    "(i32.wrap_i64 (i64.add (i64.extend_i32_u (local.get $pointer)) (i64.const {offset})))"
                )
            }
            _ => format!("(i32.and {} (i32.const {mask}))", self.value("i32", depth)),
        }
    }

    fn access(&mut self, ty: &str, kind: &str, depth: usize) -> String {
        let width = match ty {
            "i32" => self.pick(&["", "", "8", "16"]),
            "i64" => self.pick(&["", "", "8", "16", "32"]),
            _ => "",
        };
        let sign = if kind == "load" && !width.is_empty() { self.word("_s _u") } else { "" };
        format!(
            "{ty}.{kind}{width}{sign} offset={} {}",
            self.pick(&[0, 0, 1, 4, 8, 130]),
            self.address(depth)
        )
    }

    /// A value whose bits are the same in every engine.
    fn settled(&mut self, ty: &str, depth: usize) -> String {
        let value = self.value(ty, depth);
        if ty.starts_with('f') { format!("(call $settle_{ty} {value})") } else { value }
    }

    fn value(&mut self, ty: &str, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return if self.below(3) == 0 {
                self.constant(ty)
            } else {
                format!("(local.get {})", self.local(ty))
            };
        };
        match self.below(20) {
            0..=2 => self.value(ty, 0),
            3 => format!("(local.tee {} {})", self.local(ty), self.value(ty, depth)),
            4 => format!("(global.get ${ty})"),
            5 | 6 => format!("({})", self.access(ty, "load", depth)),
            7 => format!(
                "(select {} {} {})",
                self.value(ty, depth),
                self.value(ty, depth),
                self.condition(depth)
            ),
            8 => {
                let (condition, a, b) = (self.condition(depth), self.value(ty, depth), self.value(ty, depth));
                format!("(if (result {ty}) {condition} (then {a}) (else {b}))")
            }
            9 => {
                let (condition, a, b) = (self.condition(depth), self.value(ty, depth), self.value(ty, depth));
                format!("(block (result {ty}) ({ty}.add (br_if 0 {a} {condition}) {b}))")
            }
            10..=12 => self.conversion(ty, depth),
            _ if ty.starts_with('f') => self.float_operation(ty, depth),
            _ => self.integer_operation(ty, depth),
        }
    }

    fn condition(&mut self, depth: usize) -> String {
        let ty = self.word("i32 i32 i32 i64 i64 f32 f64");
        let op = match ty {
            "f32" | "f64" => self.word("eq ne lt gt le ge"),
            _ if self.below(4) == 0 => return format!("({ty}.eqz {})", self.value(ty, depth)),
            _ => self.word("eq ne lt_s lt_u gt_s gt_u le_s le_u ge_s ge_u"),
        };
        format!("({ty}.{op} {} {})", self.value(ty, depth), self.value(ty, depth / 2))
    }

    fn conversion(&mut self, to: &str, depth: usize) -> String {
        let (from, sign) = (self.pick(&TYPES), self.word("s u"));
        let op = match (to, from) {
            ("i32", "i32") => return self.condition(depth),
            ("i32", "i64") => "wrap_i64".to_owned(),
            ("i64", "i32") => format!("extend_i32_{sign}"),
            ("i64", "i64") => "extend32_s".to_owned(),
            ("f32", "f64") => "demote_f64".to_owned(),
            ("f64", "f32") => "promote_f32".to_owned(),
            _ if to == from => "neg".to_owned(),
            _ if to[1..] == from[1..] && self.below(3) == 0 => {
                return format!("({to}.reinterpret_{from} {})", self.settled(from, depth));
            }
            ("f32" | "f64", _) => format!("convert_{from}_{sign}"),
            _ if self.below(60) == 0 => format!("trunc_{from}_{sign}"),
            _ => format!("trunc_sat_{from}_{sign}"),
        };
        format!("({to}.{op} {})", self.value(from, depth))
    }

    fn float_operation(&mut self, ty: &str, depth: usize) -> String {
        let a = self.value(ty, depth);
        match self.below(8) {
            0 | 1 => format!("({ty}.{} {a})", self.word("abs ceil floor trunc nearest sqrt")),
            2 => format!("({ty}.copysign {a} {})", self.settled(ty, depth)),
            _ => format!("({ty}.{} {a} {})", self.word("add sub mul div min max"), self.value(ty, depth)),
        }
    }

    fn integer_operation(&mut self, ty: &str, depth: usize) -> String {
        let a = self.value(ty, depth);
        let b = if self.below(3) == 0 { self.constant(ty) } else { self.value(ty, depth) };
        match self.below(12) {
            0 => format!("({ty}.{} {a})", self.word("clz ctz popcnt extend8_s extend16_s")),
            1 => {
                let bit = self.below(40).min(2);
                format!(
                    "({ty}.{} {a} ({ty}.or {b} ({ty}.const {bit})))",
                    self.word("div_s div_u rem_s rem_u")
                )
            }
            _ => format!(
                "({ty}.{} {a} {b})",
                self.word("add add add sub mul and or xor shl shr_s shr_u rotl rotr")
            ),
        }
    }

    fn statements(&mut self, depth: usize) -> String {
        (0..1 + self.below(4)).map(|_| self.statement(depth) + "\n").collect()
    }

    fn statement(&mut self, depth: usize) -> String {
        let ty = self.word("i32 i32 i64 i64 f32 f64");
        match self.below(if depth == 0 { 16 } else { 26 }) {
            0..=6 => format!("(local.set {} {})", self.local(ty), self.value(ty, 3)),
            7 | 8 => format!("({} {})", self.access(ty, "store", 2), self.settled(ty, 2)),
            9 => format!("(global.set ${ty} {})", self.value(ty, 2)),
            10 => format!("(call $mix_{ty} {})", self.value(ty, 1)),
            11 => format!("(local.set $pointer {})", self.address(1)),
            12 => self.bulk(),
            13 => self.call(),
            14 | 15 => self.branch(),
            16..=18 => {
                let (condition, a, b) =
                    (self.condition(2), self.statements(depth - 1), self.statements(depth - 1));
                format!(
                    "(if {condition} (then {a}) {})",
                    if self.below(2) == 0 { format!("(else {b})") } else { String::new() }
                )
            }
            19 | 20 => {
                let label = self.new_label();
                self.exits.push(label);
                let body = self.statements(depth - 1);
                self.exits.pop();
                format!("(block $l{label} {body})")
            }
            21..=23 => {
                let (body, count) = (self.statements(depth - 1), self.local("i32"));
                let again = format!(
                    "(i32.ne (i32.and (local.tee {count} (i32.add (local.get {count}) (i32.const 1)))
                       (i32.const 3)) (i32.const 0))"
                );
                format!("(loop {body} (br_if 0 (i32.and {again} {HAS_FUEL})))")
            }
            _ => self.dispatch_loop(depth - 1),
        }
    }

    fn new_label(&mut self) -> usize {
        self.labels += 1;
        self.labels
    }

    fn bulk(&mut self) -> String {
        let size =
            if self.below(3) == 0 { self.address(0) } else { format!("(i32.const {})", self.below(140)) };
        match self.below(2) {
            0 => format!("(memory.copy {} {} {size})", self.address(1), self.address(1)),
            _ => format!("(memory.fill {} {} {size})", self.address(1), self.value("i32", 0)),
        }
    }

    fn call(&mut self) -> String {
        let callee = self.below(FUNCTIONS);
        let Signature { params, results } = self.signatures[callee].clone();
        let mut text = format!("(i32.const {})", self.below(4).saturating_sub(1));
        text.extend(params.iter().map(|ty| self.value(ty, 1)));
        text += &match self.below(3) {
            0 => format!(
                "(call_indirect (type $t{callee}) (i32.add (i32.const {callee}) (i32.load (i32.const 9000))))"
            ),
            _ => format!("(call $f{callee})"),
        };
        text.extend(results.iter().rev().map(|ty| format!("(local.set {})", self.local(ty))));
        format!("(if {HAS_FUEL} (then {text}))")
    }

    fn branch(&mut self) -> String {
        let (exits, dispatches) = (self.exits.clone(), self.dispatches.clone());
        if !dispatches.is_empty() && self.below(2) == 0 {
            let choice = match self.below(8) {
                0 => format!("(local.set $pc (i32.and {} (i32.const 7)))", self.value("i32", 1)),
                1 => String::new(),
                _ => format!("(local.set $pc (i32.const {}))", self.below(8)),
            };
            let (condition, label) =
                (format!("(i32.and {} {HAS_FUEL})", self.condition(1)), self.pick(&dispatches));
            return format!("(if {condition} (then {choice} (br $l{label})))");
        }
        if exits.is_empty() {
            return String::new();
        }
        let (first, second) = (self.pick(&exits), self.pick(&exits));
        match self.below(3) {
            0 => format!(
                "(block (br_table $l{first} 0 $l{second} 0 0 (i32.and {} (i32.const 7))))",
                self.value("i32", 1)
            ),
            _ => format!("(br_if $l{first} {})", self.condition(2)),
        }
    }

    fn dispatch_loop(&mut self, depth: usize) -> String {
        let (label, cases) = (self.new_label(), 2 + self.below(4));
        let table: String =
            (0..2 + self.below(6)).map(|nth| format!("{} ", (nth + self.below(2)) % cases)).collect();
        let mut text = format!("{}(br_table {table}(local.get $pc))", "(block ".repeat(cases));
        self.dispatches.push(label);
        text.extend((0..cases).map(|_| format!(")\n{}{}", self.statements(depth), self.branch())));
        self.dispatches.pop();
        format!("(loop $l{label} {text})")
    }

    fn function(&mut self, index: usize) -> String {
        let Signature { params, results } = self.signatures[index].clone();
        let (param_list, result_list) = (params.join(" "), results.join(" "));
        let mut text = format!(
            "(type $t{index} (func (param i32 {param_list}) (result {result_list})))
             (func $f{index} (param $pc i32) (param {param_list}) (result {result_list}) (local $pointer i32)"
        );
        let locals = || TYPES.iter().flat_map(|&ty| (0..LOCALS_PER_TYPE).map(move |nth| (ty, nth)));
        text.extend(locals().map(|(ty, nth)| format!("(local ${ty}_{nth} {ty})")));
        for (nth, ty) in params.iter().enumerate() {
            text += &format!("(local.set {} (local.get {}))", self.local(ty), nth + 1);
        }
        for ty in TYPES.repeat(3) {
            text += &format!("(local.set {} {})", self.local(ty), self.constant(ty));
        }
        text += &if self.below(2) == 0 {
            self.dispatch_loop(2)
        } else {
            self.statements(3) + &self.statements(3)
        };
        let seen = locals().filter(|_| self.below(2) == 0);
        text.extend(seen.map(|(ty, nth)| format!("(call $mix_{ty} (local.get ${ty}_{nth}))")));
        text.extend(results.iter().map(|ty| self.value(ty, 1)));
        text + ")\n"
    }

    fn types(&mut self, bound: usize) -> Vec<&'static str> {
        (0..self.below(bound)).map(|_| self.pick(&TYPES)).collect()
    }

    fn module(seed: u64) -> String {
        let (signatures, exits, dispatches) = Default::default();
        let mut generator = Generator { state: seed, signatures, exits, dispatches, labels: 0 };
        for _ in 0..FUNCTIONS {
            let signature = Signature { params: generator.types(22), results: generator.types(5) };
            generator.signatures.push(signature);
        }
        let names: String = (0..FUNCTIONS).map(|index| format!(" $f{index}")).collect();
        let mut text = format!("{PRELUDE}(table funcref (elem{names}))\n");
        text.extend((0..FUNCTIONS).map(|index| generator.function(index)));
        text += r#"(func (export "run") (param $nth i32) (global.set $fuel (i32.const 200))"#;
        for (index, Signature { params, results }) in generator.signatures.clone().into_iter().enumerate() {
            let (nth, count) = ("(local.get $nth)", format!("(i32.const {FUNCTIONS})"));
            text += &format!(
                "(if (i32.eq (i32.rem_u {nth} {count}) (i32.const {index})) (then (i32.div_u {nth} {count})"
            );
            text.extend(params.iter().map(|ty| generator.constant(ty)));
            text += &format!("(call $f{index})");
            text.extend(results.iter().rev().map(|ty| format!("(call $mix_{ty})")));
            text += "))\n";
        }
        text + ")"
    }
}

fn seeds() -> std::ops::Range<u64> {
    asked_seeds().unwrap_or(0..6)
}

/// For a way that takes no objects.
pub fn check_in_one_command(way: Way, seeds: std::ops::Range<u64>) {
    let scratch = Scratch::on(way);
    scratch.write("host.c", HOST_C).write("host.js", HOST_JS);
    for seed in seeds {
        scratch.write("m.wasm", wat::parse_str(Generator::module(seed)).unwrap());
        let expected = scratch.run("node", &["host.js"]).ok();
        assert_eq!(scratch.build_and_run(&["m.wasm", "host.c"]).ok(), expected, "seed {seed} {way:?}");
    }
}

#[test]
fn random_modules_do_what_they_do_in_node() {
    for scratch in scratches() {
        scratch.write("host.c", HOST_C).write("host.js", HOST_JS).bootlift(&["-c", "host.c"]).ok();
        for seed in seeds() {
            let text = Generator::module(seed);
            scratch.write("m.wasm", wat::parse_str(&text).unwrap());
            let expected = scratch.run("node", &["host.js"]).ok();
            assert!(expected.lines().any(|line| line.contains(" 0 ")), "seed {seed}: every call traps");
            for options in LEVELS.map(|level| [level, "-fno-PIC"]).into_iter().chain([["-O2", "-fPIC"]]) {
                let built =
                    scratch.bootlift(&[&["m.wasm", "host.o", "--verify", "-o", "m"], &options[..]].concat());
                let ran = if built.status == 0 { scratch.run("./m", &[]) } else { built };
                if ran.stdout != expected {
                    let kept = format!("{}/random-{seed}.wat", env!("CARGO_TARGET_TMPDIR"));
                    std::fs::write(&kept, &text).unwrap();
                    let difference =
                        expected.lines().zip(ran.stdout.lines()).find(|(right, got)| right != got);
                    panic!("{kept} with {options:?}: {difference:?}, status {}\n{}", ran.status, ran.stderr);
                }
            }
        }
    }
}
