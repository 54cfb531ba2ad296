//! What the specification's scripts leave out: atomics, memories that move, and `--bounds-checks`.

use std::fmt::Write;
use std::time::{Duration, Instant};

use crate::support::{HOST, ROOT, Scratch, Way, builds, run_wat};

const WASI: &str =
    r#"(import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))"#;
const UPDATES: [&str; 7] = ["add", "sub", "and", "or", "xor", "xchg", "cmpxchg"];
const ACCESSES: [(&str, &str); 7] =
    [("i32", ""), ("i32", "8"), ("i32", "16"), ("i64", ""), ("i64", "8"), ("i64", "16"), ("i64", "32")];
/// Every pair is tried as the old value and the operand. Some are equal only in their low parts.
const OPERANDS: [u64; 4] = [0x0123_4567_89ab_cdef, 0xffff_0000_89ab_cdef, 0x7777_7777_7777_77ef, u64::MAX];

/// Each atomic operator's text, applied to `$at` in `$m` with the operand `$x`, and giving an `i64`.
fn atomic_operations() -> Vec<String> {
    let mut operations = Vec::new();
    for (ty, bits) in ACCESSES {
        let extension = if bits.is_empty() { "" } else { "_u" };
        let (narrow, widen) = if ty == "i32" { ("i32.wrap_i64", "i64.extend_i32_u") } else { ("", "") };
        let (place, operand) = ("$m offset=8", format!("local.get $x {narrow}"));
        operations.push(format!("{ty}.atomic.load{bits}{extension} {place} {widen}"));
        operations.push(format!("{operand} {ty}.atomic.store{bits} {place} atomic.fence i64.const 0"));
        for update in UPDATES {
            let new = if update == "cmpxchg" { format!("{ty}.const -1234") } else { String::new() };
            operations
                .push(format!("{operand} {new} {ty}.atomic.rmw{bits}.{update}{extension} {place} {widen}"));
        }
    }
    operations.push("i32.const 5 memory.atomic.notify $m offset=8 i64.extend_i32_u".into());
    operations
}

/// A command that prints each operation's result, and the word that it leaves, in hexadecimal letters.
fn atomics_module(memories: &str, address: &str) -> String {
    let (mut functions, mut calls) = (String::new(), String::new());
    let mut operations = atomic_operations();
    if memories.contains("shared") {
        operations
            .push("local.get $x i64.const 1000 memory.atomic.wait64 $m offset=8 i64.extend_i32_u".into());
        operations.push(
            "local.get $x i32.wrap_i64 i64.const 0 memory.atomic.wait32 $m offset=8 i64.extend_i32_u".into(),
        );
    }
    for (nth, operation) in operations.iter().enumerate() {
        let _ = writeln!(
            functions,
            "(func $f{nth} (param $at {address}) (param $old i64) (param $x i64)
               (i64.store $m offset=8 (local.get $at) (local.get $old))
               local.get $at {operation} call $print
               (call $print (i64.load $m offset=8 (local.get $at))))"
        );
        let _ = writeln!(calls, "(call $f{nth} ({address}.const 65520) (local.get 0) (local.get 1))");
    }
    let pairs = OPERANDS
        .iter()
        .flat_map(|old| OPERANDS.map(|x| format!("(call $all (i64.const {old}) (i64.const {x}))")));
    format!(
        r#"{WASI} {memories} {functions}
        (func $all (param i64 i64) {calls})
        (func $print (param $value i64) (local $at i32)
          (loop $digit
            (i64.store8 $out offset=16 (local.get $at)
              (i64.add (i64.const 97) (i64.and (local.get $value) (i64.const 15))))
            (local.set $value (i64.shr_u (local.get $value) (i64.const 4)))
            (br_if $digit (i32.ne (local.tee $at (i32.add (local.get $at) (i32.const 1))) (i32.const 16))))
          (i32.store8 $out (i32.const 32) (i32.const 10))
          (i64.store $out (i32.const 0) (i64.const 0x1100000010))
          (drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8))))
        (func (export "_start") {})"#,
        pairs.collect::<String>()
    )
    .replace("$out", if memories.contains("$out") { "$out" } else { "$m" })
}

fn run_in_node(text: &str) -> String {
    let buffer = wast::parser::ParseBuffer::new(text).unwrap();
    let binary = wast::parser::parse::<wast::Wat>(&buffer).unwrap().encode().unwrap();
    Scratch::new()
        .write("m.wasm", binary)
        .run("node", &[&format!("{ROOT}/scripts/run-wasi.mjs"), "m.wasm"])
        .ok()
}

/// node knows only one 32-bit memory, and every other kind must give the same answers.
#[test]
fn atomics_do_what_they_do_in_node() {
    for shared in ["shared", ""] {
        let plain = atomics_module(&format!(r#"(memory $m (export "memory") 1 1 {shared})"#), "i32");
        let wide = atomics_module(
            &format!(r#"(memory $m i64 1 1 {shared}) (memory $out (export "memory") 1)"#),
            "i64",
        );
        let expected = run_in_node(&plain);
        assert!(expected.lines().count() >= 2 * atomic_operations().len() * OPERANDS.len().pow(2));
        for (target, level) in builds() {
            for (text, heap) in [(&plain, "-fno-PIC"), (&plain, "--bounds-checks"), (&wide, "-fno-PIC")] {
                let printed = run_wat(target, text, &[level, heap]).ok();
                assert!(printed == expected, "{shared} {target} {level} {heap}");
            }
        }
    }
}

#[test]
fn atomics_and_references_trap() {
    let (unaligned, outside) = ("unaligned atomic access", "out of bounds memory access");
    let traps = [
        ("(drop (i32.atomic.load (local.get 0)))", unaligned),
        ("(i64.atomic.store offset=2 (local.get 0) (i64.const 0))", unaligned),
        ("(drop (i64.atomic.rmw16.add_u offset=1 (local.get 0) (i64.const 0)))", unaligned),
        ("(drop (memory.atomic.notify (local.get 0) (i32.const 0)))", unaligned),
        ("(drop (i32.atomic.load offset=65534 (local.get 0)))", outside),
        ("(drop (memory.atomic.notify offset=65534 (local.get 0) (i32.const 0)))", outside),
        ("(drop (memory.atomic.wait32 offset=2 (local.get 0) (i32.const 1) (i64.const 0)))", "not shared"),
        ("(call_ref $t (ref.null $t))", "null reference"),
    ];
    for (code, kind) in traps {
        let text = format!(
            r#"(type $t (func)) (memory 1) (func $f (param i32) {code})
               (func (export "_start") (call $f (i32.const 2)))"#
        );
        for heap in ["-fno-PIC", "--bounds-checks"] {
            run_wat(HOST, &text, &[heap]).fails(134, &[kind, "in f\n"]);
        }
    }
}

#[test]
fn a_wait_lasts_for_its_timeout() {
    let scratch = Scratch::new();
    let text = r#"(memory 1 1 shared)
        (func (export "_start")
          (drop (memory.atomic.wait32 (i32.const 0) (i32.const 0) (i64.const 200_000_000))))"#;
    scratch.write("m.wat", text).build(&["m.wat"]);
    let start = Instant::now();
    scratch.run("./program", &[]).ok();
    assert!(start.elapsed() >= Duration::from_millis(200));
}

/// Grows its memory a page at a time until that fails, and checks that each page kept its mark.
const GROWER: &str = r#"
    (memory ADDRESS 0 LIMIT)
    (func (export "_start") (local $at ADDRESS)
      (block $full (loop $more
        (br_if $full (ADDRESS.eq (memory.grow (ADDRESS.const 1)) (ADDRESS.const -1)))
        (if (i32.load offset=65532 (local.get $at)) (then unreachable))
        (ADDRESS.store (local.get $at) (local.get $at))
        (local.set $at (ADDRESS.add (local.get $at) (ADDRESS.const 65536)))
        (br $more)))
      (if (ADDRESS.lt_u (memory.size) (ADDRESS.const 1000)) (then unreachable))
      (loop $back
        (local.set $at (ADDRESS.sub (local.get $at) (ADDRESS.const 65536)))
        (if (ADDRESS.ne (ADDRESS.load (local.get $at)) (local.get $at)) (then unreachable))
        (br_if $back (ADDRESS.ne (local.get $at) (ADDRESS.const 0)))))"#;

fn grower(address: &str, limit: &str) -> String {
    GROWER.replace("ADDRESS", address).replace("LIMIT", limit)
}

pub fn check_growth(way: Way, level: &str) {
    run_wat(way, &grower("i32", "1000"), &[level, "--bounds-checks"]).ok();
    run_wat(way, &grower("i64", "1000"), &[level]).ok();
}

#[test]
fn checked_memories_keep_their_contents_as_they_grow() {
    builds().for_each(|(target, level)| check_growth(target.into(), level));
}

#[test]
fn checked_memories_need_no_reservation() {
    let scratch = Scratch::new();
    let run_limited = |address, heap| {
        scratch.write("m.wat", grower(address, "")).build(&["m.wat", heap]);
        scratch.run("sh", &["-c", "ulimit -v 200000 && ./program"])
    };
    run_limited("i32", "--bounds-checks").ok();
    run_limited("i64", "-fno-PIC").ok();
    run_limited("i32", "-fno-PIC").fails(1, &["cannot reserve 8 GiB", "--bounds-checks"]);
}

#[test]
fn a_64_bit_memory_goes_past_4_gib() {
    let text = r#"
        (memory i64 0x10002) (data (i64.const 0x1_0000_0000) "high")
        (func $load (param i64) (result i32) (i32.load offset=0x1_0000_0000 (local.get 0)))
        (func $wraps (drop (call $load (i64.const -0x1_0000_0000))))
        (func (export "_start")
          (memory.copy (i64.const 0x1_0001_0000) (i64.const 0x1_0000_0000) (i64.const 1000))
          (if (i32.ne (call $load (i64.const 0x1_0000)) (i32.const 0x68676968)) (then unreachable))
          (if (i32.load (i64.const 0)) (then unreachable))
          (call $wraps))"#;
    run_wat(HOST, text, &[]).fails(134, &["out of bounds memory access", "in wraps"]);
}

#[test]
fn a_store_across_the_end_writes_nothing() {
    let ones = "v128.const i64x2 -1 -1";
    let stores = [
        (1, "i32.const -1 i32.store16".to_owned()),
        (3, "i32.const -1 i32.store".to_owned()),
        (3, "i64.const -1 i64.store32".to_owned()),
        (7, "f64.const 0.1 f64.store".to_owned()),
        (8, format!("{ones} v128.store")),
        (15, format!("{ones} v128.store")),
        (7, format!("{ones} v128.store64_lane 1")),
        (24, "i32.const 7 i32.const 32 memory.fill".to_owned()),
        (8, "i32.const 0 i32.const 16 memory.copy".to_owned()),
    ];
    let function = |(nth, (room, store)): (usize, &(u32, String))| {
        format!("(func (export \"{nth}\") (param i32) local.get 0 i32.const {room} i32.sub {store})")
    };
    let functions: String = stores.iter().enumerate().map(function).collect();
    let module = format!(
        r#"(module (memory 1) (data (i32.const 0) "0123456789abcdef") {functions}
            (func (export "end") (result i32) (v128.any_true (v128.or (v128.load (i32.const 65504))
                (v128.load (i32.const 65520))))))"#
    );
    let host = format!(
        r#"#include <bootlift.h>
        int main(void) {{
            union bootlift_value size = {{.i32 = 65536}}, written;
            if (bootlift_instantiate()) return 100;
            for (char name = '0'; name < '0' + {}; name++)
                if (!bootlift_call(bootlift_find(&name, 1), &size, 0)
                    || bootlift_call(bootlift_find("end", 3), 0, &written) || written.i32) return name;
        }}"#,
        stores.len()
    );
    for target in ir::Target::LINUX {
        for option in ["-O0", "-O2", "--backend=llvm"] {
            let scratch = Scratch::on(target);
            scratch.write("a.wat", &module).write("a.c", &host);
            assert_eq!(scratch.build_and_run(&["a.wat", "a.c", option]).status, 0, "{target} {option}");
        }
    }
}
