//! Inputs that would grow with their square or faster, if SSA construction and inlining had no bounds.

use std::fmt::Write;

use crate::support::Scratch;

const LOCALS: u32 = 2000;

/// Each local is set before a call that may throw, and one handler reads them all.
fn many_locals_and_calls(throws_at: u32) -> String {
    let (mut sets, mut reads) = (String::new(), String::new());
    for local in 0..LOCALS {
        writeln!(sets, "(local.set {local} (global.get $calls)) call $step").unwrap();
        writeln!(reads, "i32.const 3 i32.mul local.get {local} i32.add").unwrap();
    }
    format!(
        r#"(module
          (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
          (tag $enough) (global $calls (mut i32) (i32.const 0))
          (func $step
            (global.set $calls (i32.add (global.get $calls) (i32.const 1)))
            (if (i32.gt_u (global.get $calls) (i32.const {throws_at})) (then (throw $enough))))
          (func (export "_start") (local {types})
            block try_table (catch $enough 0) {sets} end end
            i32.const 0 {reads} i32.const 101 i32.rem_u call $exit))"#,
        types = "i32 ".repeat(LOCALS as usize)
    )
}

#[test]
fn locals_beyond_the_budget_keep_their_values_in_memory() {
    const THROWS_AT: u32 = LOCALS - 7;
    let values = (0..LOCALS).map(|local| if local <= THROWS_AT { local } else { 0 });
    let hash = values.fold(0, |hash: u32, value| hash.wrapping_mul(3).wrapping_add(value));
    let scratch = Scratch::new();
    scratch.write("a.wat", many_locals_and_calls(THROWS_AT));
    assert_eq!(scratch.build_and_run(&["a.wat"]).status, (hash % 101) as i32);
    assert!(scratch.bootlift(&["a.wat", "--emit=wasmssa"]).ok().contains("store [$0"));
}

#[test]
fn always_inline_holds_in_a_cycle_through_a_plain_function() {
    let source = "int plain(int);
        static inline __attribute__((always_inline)) int inner(int n) { return n ? plain(n - 1) + 1 : 0; }
        static inline __attribute__((always_inline)) int outer(int n) { return inner(n) + 1; }
        int plain(int n) { return outer(n); }
        int main(void) { return plain(3) + outer(1); }";
    let scratch = Scratch::new();
    assert_eq!(scratch.write("a.c", source).build_and_run(&["-O0", "a.c"]).status, 10);
    let code = scratch.bootlift(&["-O0", "-S", "a.c", "-o", "-"]).ok();
    assert!(code.contains("plain") && !code.contains("inner") && !code.contains("outer"), "{code}");
}

#[test]
fn always_inline_does_not_double_for_ever() {
    let head = "static inline __attribute__((always_inline)) void";
    let mut source = format!("volatile int count; {head} f0(void) {{ count++; }}\n");
    for level in 1..=22 {
        writeln!(source, "{head} f{level}(void) {{ f{0}(); f{0}(); }}", level - 1).unwrap();
    }
    source += "int main(void) { f22(); return count >> 16; }";
    let scratch = Scratch::new();
    assert_eq!(scratch.write("a.c", source).build_and_run(&["a.c"]).status, 64);
    assert!(scratch.read("program").len() < 1 << 22);
}
