//! `-g`, as gdb and perf see it. The reference for a session is the same session on gcc's build.

use ir::Target;

use crate::support::{HOST, Route, Scratch, TESTS, Way};

const NATIVE: Way = Way { target: HOST, route: Route::Native };
const LLVM: Way = Way { target: HOST, route: Route::Llvm };
const ARM: Way = Way { target: Target::Aarch64Linux, route: Route::Native };

fn with_sources(way: Way) -> Scratch {
    let scratch = Scratch::on(way);
    for name in ["area.c", "frames.c", "shapes.c", "shapes.h"] {
        scratch.write(name, std::fs::read(format!("{TESTS}/debugging/{name}")).unwrap());
    }
    scratch
}

/// Starts `./program` in gdb, stopped before it has done anything, and gives what the commands print.
fn gdb(scratch: &Scratch, commands: &str) -> String {
    let (server, start) = match scratch.target {
        HOST => ("", "starti >/dev/null"),
        _ => (
            "qemu-aarch64 -g socket program >/dev/null & until [ -S socket ]; do sleep 0.1; done;",
            "target remote socket",
        ),
    };
    scratch.write("commands", format!("set print address off\n{start}\necho started\\n\n{commands}\nkill\n"));
    let ran = scratch
        .run("sh", &["-c", &format!("rm -f socket; {server} gdb-multiarch -nx -batch -x commands program")]);
    assert!(!ran.stderr.contains("DW_") && !ran.stderr.contains("Dwarf"), "{}", ran.stderr);
    let output = ran.ok();
    let lines = output.lines().skip_while(|&line| line != "started").skip(1);
    lines.filter(|line| !line.starts_with('[')).flat_map(|line| [line, "\n"]).collect()
}

const SESSION: &str = "break main
    continue
    next 3
    print shape
    print *shape.next->next->name@2
    print sizeof(extent)
    next
    step
    backtrace
    break shapes.c:14
    continue
    continue
    print count
    print i
    print total
    print aligned
    print lengths[1]
    print large
    print scale
    print calls
    step
    backtrace
    next
    info locals
    print calls
    print shape->colour
    up 2
    print large.words
    down 2
    finish
    delete
    advance 17
    print count
    whatis shape";

fn session_on_gcc(target: Target) -> String {
    let scratch = with_sources(target.into());
    scratch.gcc(&["-g", "-static", "shapes.c", "area.c", "-o", "program"]).ok();
    let expected = gdb(&scratch, SESSION);
    assert!(expected.contains("colour = GREEN, corners = 5, tilt = -2"), "{expected}");
    expected
}

fn check_session(way: Way) {
    let scratch = with_sources(way);
    scratch.build(&["-g", "--verify", "shapes.c", "area.c"]);
    assert_eq!(gdb(&scratch, SESSION), session_on_gcc(way.target), "{way:?}");
}

#[test]
fn gdb_shows_what_it_shows_of_gcc_s_build() {
    [NATIVE, ARM, LLVM].into_iter().for_each(check_session);
}

#[test]
fn objects_keep_their_debug_information_under_either_linker() {
    let (scratch, expected) = (with_sources(NATIVE), session_on_gcc(HOST));
    scratch.bootlift(&["-g", "-c", "shapes.c", "area.c"]).ok();
    scratch.gcc(&["-static", "shapes.o", "area.o", "-o", "program"]).ok();
    assert_eq!(gdb(&scratch, SESSION), expected);
    scratch.gcc(&["-g", "-c", "area.c"]).ok();
    assert_eq!(gdb(scratch.build(&["shapes.o", "area.o"]), SESSION), expected);
}

fn check_optimized(way: Way) {
    let scratch = with_sources(way);
    scratch.build(&["-g", "-O2", "frames.c"]);
    let checked = scratch.run("llvm-dwarfdump-19", &["--verify", "program"]).ok();
    assert!(checked.contains("No errors"), "{checked}");
    let trace = gdb(&scratch, "break leaf\ncontinue\nbacktrace");
    let frames = trace.lines().filter(|line| line.starts_with('#'));
    let frames: Vec<_> = frames
        .map(|line| (line.split_whitespace().nth(1).unwrap(), line.rsplit(':').next().unwrap()))
        .collect();
    assert_eq!(frames, [("leaf", "7"), ("inlined", "12"), ("wrapped", "18"), ("main", "30")], "{way:?}");

    // At every instruction, the caller's frame and a preserved register are as they were at the call.
    let preserved = if way.target == HOST { "$rbx" } else { "$x19" };
    let show = format!(
        "select-frame function main\nprintf \"= %lx %lx %lx\\n\", $pc, $sp, {preserved}\nselect-frame 0"
    );
    let steps = format!("break *forwards\ncontinue\nwhile !$_caller_is(\"main\", 0)\n{show}\nstepi\nend");
    let trace = gdb(&scratch, &steps);
    let seen: Vec<_> = trace.lines().filter(|line| line.starts_with("= ")).collect();
    assert!(seen.len() > 30 && seen.iter().all(|line| *line == seen[0]), "{way:?}\n{trace}");
}

#[test]
fn gdb_walks_optimized_code_from_every_instruction() {
    [NATIVE, ARM, LLVM].into_iter().for_each(check_optimized);
}

#[test]
fn debug_information_does_not_change_optimized_code() {
    let scratch = with_sources(NATIVE);
    for source in ["frames.c", "shapes.c"] {
        let (described, plain) =
            (scratch.bootlift(&["-S", "-O2", "-g", source]).ok(), scratch.bootlift(&["-S", source]).ok());
        assert_eq!(
            described.split_once(".section .debug_").unwrap().0,
            plain.split_once(".section .note").unwrap().0
        );
    }
}

#[test]
fn perf_walks_frame_pointers_without_debug_information() {
    let scratch = with_sources(NATIVE);
    scratch.build(&["frames.c"]);
    scratch
        .run("perf", &["record", "-N", "-e", "cpu-clock:u", "-g", "-o", "samples", "./program", "20000000"])
        .ok();
    let stacks = scratch.run("perf", &["script", "-i", "samples", "-F", "ip,sym"]).ok();
    let names = |stack: &str| {
        stack.lines().filter_map(|line| line.split_whitespace().nth(1)).collect::<Vec<_>>().join(" ")
    };
    assert!(stacks.split("\n\n").any(|stack| names(stack).starts_with("wrapped main")), "{stacks}");
}

const MANGLED: &str = r#"(module
    (func $_ZN4core9panicking5panic17h0123456789abcdefE (param i32) (drop (i32.div_u (i32.const 1) (local.get 0))))
    (func $_RNvCs1234_7mycrate3foo (call 0 (i32.const 0)) (call 0 (i32.const 1)))
    (func $_ZN5Shape4areaEi (call 1) (call 1))
    (func $_Znot (export "_start") (call 2) (call 2)))"#;

#[test]
fn a_lifted_module_shows_its_names_demangled() {
    let scratch = Scratch::new();
    scratch.write("names.wat", MANGLED).build(&["-g", "-O2", "names.wat"]);
    let names = ["core::panicking::panic", "mycrate::foo", "Shape::area(int)", "_Znot"];
    scratch.run("./program", &[]).fails(134, &[&names.map(|name| format!("    in {name}\n")).concat()]);
    let trace = gdb(&scratch, "continue\nbacktrace 4");
    for (number, name) in names.iter().enumerate() {
        assert!(trace.contains(&format!("#{number}  {name} ")), "{trace}");
    }
}
