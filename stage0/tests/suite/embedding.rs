//! Lifted modules at run time: the embedding interface, traps and their backtraces, and the examples.

use ir::Target;

use crate::support::{HOST, ROOT, Scratch, TESTS, builds, run_wat};

#[test]
fn examples_print_what_they_should() {
    for target in Target::LINUX {
        let run = |paths: &[&str]| {
            let paths: Vec<_> = paths.iter().map(|path| format!("{ROOT}/examples/{path}")).collect();
            Scratch::on(target).build_and_run(&paths.iter().map(String::as_str).collect::<Vec<_>>()).ok()
        };
        assert_eq!(run(&["hello.wat"]), "Hello, world!\n");
        assert_eq!(run(&["hello.c"]), "Hello, world!\n");
        assert_eq!(
            run(&["embedding/host.c", "embedding/divide.wat"]),
            "the module says: dividing\n84 / 0 traps: integer divide by zero\n\
         the module says: dividing\n84 / 2 = 42\n"
        );
    }
}

#[test]
fn c_uses_the_whole_interface() {
    let [host, module] = ["c", "wat"].map(|kind| format!("{TESTS}/wasm/embedding.{kind}"));
    for (target, level) in builds() {
        for heap in ["-fno-PIC", "-fPIC"] {
            assert_eq!(Scratch::on(target).build_and_run(&[&host, &module, level, heap]).ok(), "checked\n");
        }
    }
}

#[test]
fn an_embedded_module_has_wasi() {
    let host = "#include <bootlift.h>
        int main(void) {
            return bootlift_instantiate() || bootlift_call(bootlift_find(\"_start\", 6), 0, 0);
        }";
    let ran = Scratch::new()
        .write("main.c", host)
        .build_and_run(&["main.c", &format!("{ROOT}/examples/hello.wat")]);
    assert_eq!(ran.ok(), "Hello, world!\n");
}

#[test]
fn a_missing_import_is_named_by_its_symbol() {
    Scratch::new()
        .write("m.wat", r#"(import "env" "a.b" (func $f)) (start $f)"#)
        .write("main.c", "#include <bootlift.h>\nint main(void) { return bootlift_instantiate(); }")
        .bootlift(&["m.wat", "main.c"])
        .fails(1, &["bootlift_import_env__a$2Eb"]);
}

#[test]
fn an_import_of_another_type_is_refused() {
    let scratch = Scratch::new();
    scratch.write(
        "m.wat",
        r#"(import "e" "f" (func (param i32 f64) (result i64))) (import "e" "g" (global i32))"#,
    );
    let build = |definition: &str, output: &str| {
        scratch.write("main.c", format!("{definition} {{ return 0; }} int main(void) {{}}"));
        scratch.bootlift(&["m.wat", "main.c", "-o", output])
    };
    for definition in [
        "long bootlift_import_e__f(char *text, double b)",
        "long bootlift_import_e__f(int a, float b)",
        "long bootlift_import_e__f(int a, double b, int c)",
        "int bootlift_import_e__f(int a, double b)",
    ] {
        for output in ["program", "printed.c"] {
            build(definition, output).fails(1, &["main.c: ", "e__f` as uint64_t (uint32_t, double)"]);
        }
    }
    build("int bootlift_import_e__g(void)", "program").fails(1, &["e__g` as a variable"]);
    build("int bootlift_import_e__g; long bootlift_import_e__f(int a)", "program").ok();
}

#[test]
fn each_trap_prints_its_kind_and_a_backtrace() {
    check_traps(&builds().collect::<Vec<_>>());
}

pub fn check_traps(builds: &[(Target, &str)]) {
    let traps = [
        ("unreachable", "unreachable instruction executed"),
        ("(drop (i64.load offset=0xffffffff (i32.const -1)))", "out of bounds memory access"),
        ("(memory.fill (local.get 0) (i32.const 0) (i32.const 65536))", "out of bounds memory access"),
        ("(call_indirect (i32.const 2))", "out of bounds table access"),
        ("(call_indirect (local.get 0))", "uninitialized element"),
        ("(call_indirect (i32.const 0))", "indirect call type mismatch"),
        ("(drop (i32.rem_u (local.get 0) (i32.eqz (local.get 0))))", "integer divide by zero"),
        ("(drop (i32.div_s (i32.const 0x80000000) (i32.const -1)))", "integer overflow"),
        ("(drop (i32.trunc_f32_u (f32.const nan)))", "invalid conversion to integer"),
    ];
    for (code, kind) in traps {
        let text = format!(
            r#"(memory 1) (table 2 funcref) (elem (i32.const 0) $inner)
               (func $inner (param i32) {code})
               (func (call $inner (i32.const 1)))
               (func $"red\1b[31m" (call 1))
               (func (export "_start") (call 2))"#
        );
        let backtrace = "    in inner\n    in func[1]\n    in red\\u{1b}[31m\n    in _start\n";
        for &(target, level) in builds {
            let ran = run_wat(target, &text, &[level]);
            assert_eq!(
                (ran.status, ran.stderr),
                (134, format!("wasm trap: {kind}\n{backtrace}")),
                "{code} for {target}"
            );
        }
    }
}

#[test]
fn endless_recursion_has_a_short_backtrace() {
    Target::LINUX.into_iter().for_each(check_endless_recursion);
}

pub fn check_endless_recursion(target: Target) {
    let ran = run_wat(target, r#"(func $again (export "_start") (call $again) (call $again))"#, &[]);
    let expected = format!("wasm trap: call stack exhausted\n{}    ...\n", "    in again\n".repeat(32));
    assert_eq!((ran.status, ran.stderr), (134, expected));
}

/// The segments overlap, go backwards and leave gaps of all sizes, so that joining them is put to the test.
#[test]
fn data_segments_are_written_in_order() {
    const SIZE: usize = 1 << 20;
    let (mut text, mut expected, mut address) = (String::new(), vec![0; SIZE], 0_usize);
    for nth in 0..20_000 {
        address = if nth % 97 == 0 { address.saturating_sub(nth % 500) } else { address + nth * 7 % 61 };
        let contents = vec![b'a' + (nth % 26) as u8; nth % 11];
        expected[address..address + contents.len()].copy_from_slice(&contents);
        text += &format!("(data (i32.const {address}) \"{}\")\n", String::from_utf8(contents).unwrap());
    }
    text += &format!(
        r#"(func (export "_start")
             (i32.store (i32.const {SIZE}) (i32.const 0))
             (i32.store offset=4 (i32.const {SIZE}) (i32.const {SIZE}))
             (drop (call $write (i32.const 1) (i32.const {SIZE}) (i32.const 1) (i32.const {SIZE}))))"#
    );
    let header = r#"(import "wasi_snapshot_preview1" "fd_write"
                      (func $write (param i32 i32 i32 i32) (result i32)))
                    (memory (export "memory") 17)"#;
    assert!(run_wat(HOST, &format!("{header}{text}"), &[]).ok().as_bytes() == expected);
}
