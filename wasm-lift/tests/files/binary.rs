//! Inputs that are easier to make than to keep: damaged binaries and huge modules.

use bootlift_wasm_lift::{Role, import_symbol};
use wasmparser::WasmFeatures;

use crate::lift;

fn encode(text: &str) -> Vec<u8> {
    let buffer = wast::parser::ParseBuffer::new(text).unwrap();
    wast::parser::parse::<wast::Wat>(&buffer).unwrap().encode().unwrap()
}

fn error(bytes: &[u8]) -> String {
    lift(bytes, Role::Command).unwrap_err().to_string()
}

const SAMPLE: &str = r#"(module
    (import "wasi_snapshot_preview1" "proc_exit" (func (param i32)))
    (memory 1) (table 2 funcref) (global (mut i32) (i32.const 1)) (elem (i32.const 0) 0 1)
    (func (export "_start") (local i32)
        (loop (block (block (br_table 0 1 (local.get 0))) (local.set 0 (i32.const 1)) (br 1)))
        (table.set (i32.const 0) (ref.func 0))
        (call_indirect (param i32) (i32.div_s (i32.load (global.get 0)) (local.get 0)) (i32.const 0))))"#;

#[test]
fn every_truncation_is_refused_with_an_offset() {
    let binary = encode(SAMPLE);
    lift(&binary, Role::Command).unwrap();
    for length in 0..binary.len() {
        let message = error(&binary[..length]);
        assert!(message.starts_with("m: offset 0x"), "{length}: {message}");
    }
}

#[test]
fn damaged_modules_are_judged_as_the_validator_judges_them() {
    let features = (WasmFeatures::WASM3 - WasmFeatures::GC) | WasmFeatures::LEGACY_EXCEPTIONS;
    let original = encode(SAMPLE);
    for at in 8..original.len() {
        for byte in [0, 1, 2, 3, 5, 0x0b, 0x0e, 0x20, 0x40, 0x6f, 0x7b, 0x7e, 0x80, 0xfc, 0xfd, 0xff] {
            let mut binary = original.clone();
            binary[at] = byte;
            let is_valid = wasmparser::Validator::new_with_features(features).validate_all(&binary).is_ok();
            match lift(&binary, Role::Embedded) {
                Ok(_) => assert!(is_valid, "{byte:#x} at {at}"),
                Err(error) => assert!(!is_valid || error.to_string().contains("import `"), "{error}"),
            }
        }
    }
}

#[test]
fn an_invalid_operator_is_found_by_its_offset() {
    let binary = encode(r#"(module (func (export "_start")) (func i64.const 0 i32.popcnt drop))"#);
    let offset = binary.iter().rposition(|&byte| byte == 0x69).unwrap();
    assert_eq!(error(&binary), format!("m: offset {offset:#x}: type mismatch: expected i32, found i64"));
}

#[test]
fn other_kinds_of_file_are_named() {
    assert!(error(b"\0asm\x0d\0\x01\0").contains("this is a component"));
    assert!(error(b"(component)").contains("this is a component"));
    assert!(error(b"\x7fELF\xff").contains("not WebAssembly"));
    assert!(error(b"").contains("the file is empty"));
    assert!(error(b"<html>").contains("no magic number"));
}

#[test]
fn deep_nesting_needs_no_stack() {
    const DEPTH: usize = 30_000;
    let openers = "block loop local.get 0 if ".repeat(DEPTH);
    let text = format!("(func (param i32) {openers} {})", "local.get 0 br_if 2 end end end ".repeat(DEPTH));
    let small_stack = std::thread::Builder::new().stack_size(256 << 10);
    let thread = small_stack.spawn(move || lift(text.as_bytes(), Role::Embedded).unwrap()).unwrap();
    assert_eq!(thread.join().unwrap().ssa.matches("branch").count(), 2 * DEPTH);
}

#[test]
fn each_of_many_nested_loops_carries_what_the_innermost_changes() {
    const DEPTH: usize = 30_000;
    let (openers, closers) = ("loop ".repeat(DEPTH), "local.get 0 br_if 0 end ".repeat(DEPTH));
    let text = format!("(func (param i32) {openers} (local.set 0 (i32.clz (local.get 0))) {closers})");
    assert_eq!(lift(text.as_bytes(), Role::Embedded).unwrap().ssa.matches(": i32):").count(), DEPTH);
}

#[test]
fn import_symbols_are_readable_and_distinct() {
    assert_eq!(import_symbol("env", "log_text"), "bootlift_import_env__log_text");
    assert_eq!(import_symbol("a_", "_b"), "bootlift_import_a$5F__$5Fb");
    assert_eq!(import_symbol("a__b", "c.d"), "bootlift_import_a$5F$5Fb__c$2Ed");
    assert_eq!(import_symbol("wasi_snapshot_preview1", "fd_write"), "__wasi_fd_write");
}

/// The commonest operators are decoded without wasmparser.
#[test]
fn every_access_has_the_alignments_that_the_validator_allows() {
    let original = encode("(module (memory 1) (func unreachable i32.load offset=7 unreachable nop))");
    let at = original.windows(3).position(|bytes| bytes == [0x28, 2, 7]).unwrap();
    for (opcode, align) in (0x28..=0x3e).flat_map(|opcode| (0..5).map(move |align| (opcode, align))) {
        let mut binary = original.clone();
        binary[at..at + 2].copy_from_slice(&[opcode, align]);
        let is_valid = wasmparser::validate(&binary).is_ok();
        assert_eq!(lift(&binary, Role::Embedded).is_ok(), is_valid, "{opcode:#x} {align}");
    }
}
