//! Exceptions and tail calls, against node wherever it has them: it knows only the older form of exceptions.

mod random;

use std::fs;

use ir::Target;

use crate::support::{HOST, ROOT, Scratch, TESTS, Way, asked_seeds, builds, chosen};
use random::Form;

fn fixture(name: &str) -> String {
    format!("{TESTS}/exceptions/{name}")
}

/// Writes `name`: a command with the fields in `text`, which may call `$print`.
fn write_command(scratch: &Scratch, name: &str, text: &str) {
    let print = fs::read_to_string(fixture("print.wat")).unwrap();
    scratch.write(name, wat::parse_str(format!("(module {print} {text})")).unwrap());
}

fn in_node(scratch: &Scratch, module: &str) -> String {
    let output = scratch.run("node", &[&format!("{ROOT}/scripts/run-wasi.mjs"), module]).ok();
    assert!(!output.is_empty(), "{module} prints nothing");
    output
}

/// Both forms of one random program.
pub fn check_random(way: Way, seed: u64, builds: &[&[&str]]) {
    let scratch = Scratch::on(way);
    write_command(&scratch, "older.wasm", &random::module(seed, Form::Older));
    write_command(&scratch, "table.wasm", &random::module(seed, Form::Table));
    let expected = in_node(&scratch, "older.wasm");
    for module in ["older.wasm", "table.wasm"] {
        for options in builds {
            let output = scratch.build_and_run(&[&[module], *options].concat()).ok();
            assert_eq!(output, expected, "seed {seed} {module} {way:?} {options:?}");
        }
    }
}

pub fn check_cxx(way: Way, level: &str) {
    let scratch = Scratch::on(way);
    let target = ["--target=wasm32-wasi", "-fwasm-exceptions", "-mtail-call", "-nostdlib++"];
    let sources = [&fixture("program.cpp")[..], &fixture("runtime.cpp"), "-o", "m.wasm"];
    scratch.run("clang++-19", &[&target[..], &[level, "-Wl,--strip-debug"], &sources].concat()).ok();
    assert_eq!(
        scratch.build_and_run(&["m.wasm", level]).ok(),
        in_node(&scratch, "m.wasm"),
        "{way:?} {level}"
    );
}

pub fn check_tail_calls(way: Way, level: &str) {
    let scratch = Scratch::on(way);
    write_command(&scratch, "m.wasm", &fs::read_to_string(fixture("tail-calls.wat")).unwrap());
    assert_eq!(
        scratch.build_and_run(&["m.wasm", level]).ok(),
        in_node(&scratch, "m.wasm"),
        "{way:?} {level}"
    );
}

/// `name` is that of a C program and its module, which check themselves.
fn check_embedded(name: &str, way: Way, options: &[&str]) {
    let [host, module] = ["c", "wat"].map(|kind| fixture(&format!("{name}.{kind}")));
    let output = Scratch::on(way).build_and_run(&[&[&host[..], &module], options].concat()).ok();
    assert_eq!(output, "checked\n", "{way:?} {options:?}");
}

pub fn check_host(way: Way, level: &str) {
    check_embedded("host", way, &[level]);
}

pub fn check_collector(way: Way, level: &str) {
    check_embedded(
        "collector",
        way,
        &[level, if way.target == HOST { "-DROUNDS=500" } else { "-DROUNDS=50" }],
    );
}

/// Gives the report, whose backtrace only some routes have.
pub fn check_uncaught(way: Way, level: &str) -> String {
    let text = r#"(tag $wanted) (tag $other)
        (func $inner (throw $other))
        (func $outer (call $inner) (call $inner))
        (func (export "_start") (block (try_table (catch $wanted 0) (nop))) (call $outer) (call $outer))"#;
    let ran = Scratch::on(way).write("m.wat", text).build_and_run(&["m.wat", level]);
    ran.fails(134, &["wasm trap: uncaught exception\n"]);
    ran.stderr
}

/// Everything, for another route than the native one.
pub fn check_cases(way: Way, level: &str) {
    check_random(way, 0, &[&[level]]);
    check_cxx(way, level);
    check_tail_calls(way, level);
    check_host(way, level);
    check_collector(way, level);
    check_uncaught(way, level);
}

fn for_each_build(check: fn(Way, &str)) {
    builds().for_each(|(target, level)| check(target.into(), level));
}

#[test]
fn random_programs_do_what_they_do_in_node() {
    let builds: [&[&str]; 4] = [&["-O0"], &["-O2"], &["-O2", "--registers=6"], &["-O3", "-fPIC"]];
    for target in Target::LINUX {
        for seed in asked_seeds().map_or_else(|| chosen(0..3, 0..24), Vec::from_iter) {
            check_random(target.into(), seed, &builds);
        }
    }
}

#[test]
fn cxx_does_what_it_does_in_node() {
    for_each_build(check_cxx);
}

#[test]
fn tail_calls_take_constant_stack() {
    for_each_build(check_tail_calls);
}

#[test]
fn the_host_throws_and_stops_exceptions() {
    for_each_build(check_host);
}

#[test]
fn running_out_of_stack_leaves_nothing_half_done() {
    for target in Target::LINUX {
        check_embedded("exhaustion", target.into(), &[]);
    }
}

#[test]
fn memory_does_not_grow_with_the_exceptions_thrown() {
    for_each_build(check_collector);
}

#[test]
fn an_uncaught_exception_has_a_backtrace() {
    for_each_build(|way, level| {
        let report = check_uncaught(way, level);
        assert_eq!(report, "wasm trap: uncaught exception\n    in inner\n    in outer\n    in _start\n");
    });
}
