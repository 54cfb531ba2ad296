//! `bootlift run` of a module, whose functions are compiled at their first calls: it must be like a built program.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::FileExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::programs::fetched;
use crate::run::{BOOTLIFT, entries, shell};
use crate::support::{Scratch, assert_holds};

const RUN: &str = "bootlift run --compile=on-demand";

/// A command whose `$main` gets the number of its arguments. `$say` prints a byte, and `$wait` reads one.
fn command(functions: &str) -> String {
    format!(
        r#"(module
        (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
        (import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
        (import "wasi_snapshot_preview1" "args_sizes_get" (func $sizes (param i32 i32) (result i32)))
        (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
        (memory (export "memory") 1)
        (data (i32.const 0) "\10\00\00\00\01\00\00\00")
        (func $say (param i32)
          (i32.store8 (i32.const 16) (local.get 0))
          (drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8))))
        (func $wait (drop (call $read (i32.const 0) (i32.const 0) (i32.const 1) (i32.const 8))))
        (func (export "_start")
          (drop (call $sizes (i32.const 8) (i32.const 12)))
          (call $main (i32.sub (i32.load (i32.const 8)) (i32.const 1))))
        {functions})"#
    )
}

/// Large enough for the cache.
fn large(functions: &str) -> Vec<u8> {
    let mut module = wat::parse_str(command(functions)).unwrap();
    // A custom section of 2^19 bytes, with an empty name.
    module.extend([0, 0x80, 0x80, 0x20].into_iter().chain(std::iter::repeat_n(0, 1 << 19)));
    module
}

/// Each argument more takes it to other functions, and to another end.
const ENDS: &str = r#"
    (type $step (func (param i32) (result i32)))
    (tag $oops (param i32))
    (global $count (mut i32) (i32.const 0))
    (table $fixed funcref (elem $double $again))
    (table $changing 1 funcref)
    (elem declare func $double)
    (func $double (type $step) (i32.shl (local.get 0) (i32.const 1)))
    (func $again (type $step) (return_call $double (local.get 0)))
    (func $many (param i64 i64 i64 i64 i64 i64 i64 i64 i64 f64 f64 f64 f64 f64 f64 f64 v128 f32) (result i32)
      (i64.add (i64.add (i64.add (local.get 0) (local.get 1)) (i64.add (local.get 2) (local.get 3)))
               (i64.add (i64.add (local.get 4) (local.get 5)) (i64.add (local.get 6) (local.get 7))))
      (i32.wrap_i64 (i64.add (local.get 8)))
      (f64.add (f64.add (f64.add (local.get 9) (local.get 10)) (f64.add (local.get 11) (local.get 12)))
               (f64.add (f64.add (local.get 13) (local.get 14)) (local.get 15)))
      (i32.add (i32.trunc_f64_s))
      (i32.add (i32x4.extract_lane 3 (local.get 16)))
      (i32.add (i32.trunc_f32_s (local.get 17))))
    (func $calls (param $n i32)
      (table.set $changing (i32.const 0) (ref.func $double))
      (loop $more
        (call_indirect $fixed (type $step) (i32.const 1) (i32.and (local.get $n) (i32.const 1)))
        (call_indirect $changing (type $step) (i32.const 0))
        (global.set $count (i32.add (call $double) (global.get $count)))
        (br_if $more (i32.ne (local.tee $n (i32.add (local.get $n) (i32.const 1))) (i32.const 10000))))
      (call $say (i32.div_u (global.get $count) (i32.const 1000)))
      (call $exit (call $many (i64.const 1) (i64.const 2) (i64.const 3) (i64.const 4) (i64.const 5) (i64.const 6)
        (i64.const 7) (i64.const 8) (i64.const 9) (f64.const 1) (f64.const 2) (f64.const 3) (f64.const 4)
        (f64.const 5) (f64.const 6) (f64.const 7) (v128.const i32x4 0 0 0 10) (f32.const 20))))
    (func $_ZN4demo5innerEv (drop (i32.load (i32.const -1))))
    (func $outer (call $_ZN4demo5innerEv) (call $wait))
    (func $deep (call $deep) (call $wait))
    (func $throws (throw $oops (i32.const 69)))
    (func $passes (call $throws) (call $wait))
    (func $catches
      (call $say (block $caught (result i32) (try_table (catch $oops $caught) (call $passes)) (i32.const 0)))
      (call $passes))
    (func $main (param $n i32)
      (if (i32.eq (local.get $n) (i32.const 1)) (then (call $calls (i32.const 0))))
      (if (i32.eq (local.get $n) (i32.const 2)) (then (call $outer)))
      (if (i32.eq (local.get $n) (i32.const 3)) (then (call $deep)))
      (if (i32.eq (local.get $n) (i32.const 4)) (then (call $catches))))"#;

#[test]
fn calls_traps_and_exceptions_are_those_of_a_built_program() {
    let scratch = Scratch::new();
    scratch.write("ends.wasm", large(ENDS));
    let expected: [(i32, &str, &[&str]); 5] = [
        (0, "", &[]),
        (103, "P", &[]),
        (134, "", &["out of bounds memory access\n    in demo::inner()\n    in outer\n    in main\n"]),
        (134, "", &["call stack exhausted\n    in deep\n    in deep\n"]),
        (134, "E", &["uncaught exception\n    in throws\n    in passes\n    in catches\n"]),
    ];
    for options in ["", "-O0 -j1", "-s --bounds-checks"] {
        for (count, (status, stdout, stderr)) in expected.into_iter().enumerate() {
            let run = |how| shell(&scratch, &format!("{how} {options} ends.wasm {}", "x ".repeat(count)));
            let built = run("bootlift run --no-cache --compile=first");
            built.fails(status, if options.contains("-s") { &[] } else { stderr });
            assert_eq!(built.stdout, stdout);
            // Alone, then on top of what the earlier runs have left, and then with nothing to compile.
            for how in [&format!("{RUN} --no-cache --verify"), RUN, RUN] {
                assert_eq!(run(how), built, "{how} {options} with {count} arguments");
            }
        }
    }
}

#[test]
fn an_invalid_function_is_refused_even_if_nothing_calls_it() {
    let scratch = Scratch::new();
    scratch.write("bad.wat", command("(func $main (param i32) (call $say (i32.const 65))) (func i32.add)"));
    let ran = shell(&scratch, "bootlift run bad.wat");
    ran.fails(1, &["bad.wat:15:", "type mismatch"]);
    assert_eq!(ran, shell(&scratch, "bootlift run --compile=first bad.wat"));
}

/// It says `r` and then calls `$step` for ever.
const ENDLESS: &str = r#"
    (func $never (call $wait))
    (func $step (i32.store (i32.const 32) (i32.add (i32.load (i32.const 32)) (i32.const 1))))
    (func $main (param i32)
      (if (local.get 0) (then (call $never)))
      (call $say (i32.const 114))
      (loop $more (call $step) (br $more)))"#;

fn comes_to_hold(holds: impl Fn() -> bool) -> bool {
    (0..6000).inspect(|_| std::thread::sleep(Duration::from_millis(10))).any(|_| holds())
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = fs::remove_file(format!("/tmp/perf-{}.map", self.0.id()));
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn a_loop_that_never_returns_comes_to_call_directly() {
    let scratch = Scratch::new();
    // Enough code for a second thread.
    scratch.write("endless.wat", command(&format!("{ENDLESS} (func {})", "nop ".repeat(10_000))));
    let mut run = Command::new(BOOTLIFT);
    run.args(["run", "--compile=on-demand", "--perf-map"]).arg(scratch.path("endless.wat"));
    let mut running = Running(run.stdout(Stdio::piped()).spawn().unwrap());
    running.0.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    let id = running.0.id();
    let place = |name: &str| {
        let map = fs::read_to_string(format!("/tmp/perf-{id}.map")).unwrap();
        let mut fields = map.lines().rfind(|line| line.ends_with(&format!(" {name}")))?.split(' ');
        let mut number = || u64::from_str_radix(fields.next().unwrap(), 16).unwrap();
        Some((number(), number()))
    };
    let calls_directly = || {
        let ((main, size), Some((step, _))) = (place("main").unwrap(), place("step")) else { return false };
        let mut code = vec![0; size as usize];
        File::open(format!("/proc/{id}/mem")).unwrap().read_exact_at(&mut code, main).unwrap();
        let call = |end: u64| [&[0xe8][..], &(step.wrapping_sub(end) as u32).to_le_bytes()].concat();
        code.windows(5).zip(main + 5..).any(|(bytes, end)| bytes == call(end))
    };
    assert!(comes_to_hold(calls_directly));
    assert!(place("never").is_none() && place("__wasi_fd_write").is_some());
    let maps = fs::read_to_string(format!("/proc/{id}/maps")).unwrap();
    // While a function compiles, only the signals for which the runtime has handlers must wait.
    for thread in fs::read_dir(format!("/proc/{id}/task")).unwrap() {
        let path = thread.unwrap().path().join("status");
        let blocks =
            |mask: u64| fs::read_to_string(&path).unwrap().contains(&format!("SigBlk:\t{mask:016x}"));
        assert!(comes_to_hold(|| blocks(0) || blocks(0x448)));
    }
    assert!(maps.contains("20000000-") && !maps.contains("wx"), "{maps}");
}

#[test]
fn perf_names_the_functions() {
    let scratch = Scratch::new();
    let busy = "(func $main (param i32) (loop $more (i32.store (i32.const 32) (local.get 0))
        (br_if $more (i32.ne (local.tee 0 (i32.add (local.get 0) (i32.const 1))) (i32.const 300000000)))))";
    scratch.write("busy.wat", command(busy));
    let report = format!(
        "perf record -q -N -e cpu-clock:u -o data sh -c 'echo $$ >id; exec {RUN} busy.wat' &&
        perf report -i data --stdio --sort symbol; rm /tmp/perf-$(cat id).map"
    );
    assert_holds(&shell(&scratch, &report).ok(), &["[.] main"]);
}

#[test]
fn signals_end_it_as_they_end_a_built_program() {
    let scratch = Scratch::new();
    scratch.write("endless.wat", command(ENDLESS));
    for (signal, status) in [("TERM", 143), ("SEGV", 139), ("BUS", 135), ("ILL", 132), ("XFSZ", 153)] {
        let start = format!("ulimit -c 0; rm -f out; mkfifo out; {RUN} endless.wat >out &");
        let ran = shell(&scratch, &format!("{start} head -c 1 <out; kill -{signal} $!; wait $!"));
        assert_eq!((ran.status, &*ran.stdout), (status, "r"), "{signal}");
    }
    scratch.write(
        "yes.wat",
        command("(func $main (param i32) (loop $more (call $say (i32.const 121)) (br $more)))"),
    );
    let piped =
        |how| shell(&scratch, &format!("({how} yes.wat; echo $? >status) | head -c 1; cat status")).ok();
    assert_eq!(piped(RUN), "y141\n");
}

/// It says `first`, and with an argument waits for its input and says `second`.
fn saying(first: char, second: char) -> Vec<u8> {
    large(&format!(
        "(func $later (call $say (i32.const {})))
        (func $main (param i32) (call $say (i32.const {})) (if (local.get 0) (then (call $wait) (call $later))))",
        second as u32, first as u32
    ))
}

#[test]
fn the_cache_grows_with_use_and_follows_the_file() {
    let scratch = Scratch::new();
    scratch.write("a.wasm", saying('a', 'b')).write("c.wasm", saying('c', 'd'));
    let run = |before: &str, arguments: &str| shell(&scratch, &format!("{before}; {RUN} {arguments}")).ok();
    assert_eq!((run(":", "--no-cache a.wasm"), entries(&scratch).len()), ("a".into(), 0));
    assert_eq!(run(":", "a.wasm"), "a");
    let first = entries(&scratch);
    assert_eq!((run(":", "a.wasm"), &entries(&scratch), first.len()), ("a".into(), &first, 2));
    assert_eq!(run(":", "a.wasm x"), "ab");
    let grown = entries(&scratch);
    assert_ne!(first, grown);
    assert_eq!((run(":", "a.wasm x"), entries(&scratch)), ("ab".into(), grown));
    // The same file, with the same size and time of change.
    let swap = "touch -r a.wasm time; cp a.wasm old; cat c.wasm >a.wasm; touch -r time a.wasm";
    assert_eq!(run(swap, "a.wasm x"), "cd");
    assert_eq!(run("cat old >a.wasm", "a.wasm x"), "ab");
}

/// The second write to a mapped page leaves the file's times as they were.
#[test]
fn the_cache_is_not_fooled_by_a_mapping() {
    let scratch = Scratch::new();
    let (first, second) = (saying('a', 'b'), saying('c', 'b'));
    let at = first.iter().zip(&second).position(|(old, new)| old != new).unwrap();
    scratch.write("a.wasm", &first);
    let script = format!(
        "import mmap, os\nfile = open('a.wasm', 'r+b')\nmapped = mmap.mmap(file.fileno(), 0)\n\
        for byte in {}, {}:\n mapped[{at}] = byte\n os.system('{RUN} a.wasm')",
        first[at], second[at]
    );
    assert_eq!(shell(scratch.write("change.py", script), "python3 change.py").ok(), "ac");
}

#[test]
fn a_module_may_be_overwritten_while_it_runs() {
    for earlier in [":", "bootlift run a.wasm >/dev/null"] {
        let scratch = Scratch::new();
        scratch.write("a.wasm", saying('a', 'b'));
        let talk = "exec 3>in 4<out; head -c 1 <&4; : >a.wasm; rm -rf cache; echo >&3; cat <&4; wait $!";
        let start = format!("{earlier}; mkfifo in out; {RUN} a.wasm x <in >out &");
        assert_eq!(shell(&scratch, &format!("{start} {talk}")).ok(), "ab");
    }
}

#[test]
fn the_cache_survives_damage_crowds_and_limits() {
    let scratch = Scratch::new();
    scratch.write("a.wasm", saying('a', 'b'));
    assert_eq!(shell(&scratch, &format!("(ulimit -f 8; {RUN} a.wasm) | cat")).ok(), "a");
    assert_eq!(entries(&scratch), []);
    // There is room for the module's copy, and its code must not push that out.
    scratch.write("full.wasm", [saying('a', 'b'), vec![0, 0x80, 0x80, 0x1f], vec![0; 0x1f << 14]].concat());
    let crowded = || shell(&scratch, &format!("BOOTLIFT_CACHE_MIB=1 {RUN} full.wasm")).ok();
    let (_, kept) = (crowded(), entries(&scratch));
    assert_eq!((crowded(), &entries(&scratch), kept.len()), ("a".into(), &kept, 1));
    fs::remove_dir_all(scratch.path("cache")).unwrap();
    assert_eq!(shell(&scratch, &format!("for i in 1 2 3 4; do {RUN} a.wasm & done; wait")).ok(), "aaaa");
    // The module's copy, and its code.
    for (path, _) in <[_; 2]>::try_from(entries(&scratch)).unwrap() {
        let whole = fs::read(&path).unwrap();
        for damaged in [
            &whole[..0],
            &whole[..whole.len() / 2],
            &[&whole[..100], &vec![0xcc; whole.len() - 100]].concat(),
        ] {
            fs::write(&path, damaged).unwrap();
            assert_eq!(shell(&scratch, &format!("{RUN} a.wasm x")).ok(), "ab");
            assert!(fs::read(&path).unwrap() != damaged);
        }
    }
}

#[test]
fn where_code_may_not_change_it_is_compiled_first() {
    let scratch = Scratch::new();
    scratch.write("a.wasm", saying('a', 'b')).write(
        "refuse.c",
        "#include <errno.h>\n#include <sys/syscall.h>\n#include <unistd.h>
        int mprotect(void *start, size_t size, int rights) {
            return rights & 4 ? errno = EACCES, -1 : syscall(SYS_mprotect, start, size, rights);
        }",
    );
    scratch.gcc(&["-shared", "-fPIC", "refuse.c", "-o", "refuse.so"]).ok();
    assert_eq!(shell(&scratch, &format!("{RUN} a.wasm")).ok(), "a");
    for (before, options, reason) in [
        ("LD_PRELOAD=./refuse.so", "", "Permission denied"),
        ("LD_PRELOAD=./refuse.so", "--no-cache", "Permission denied"),
        ("ulimit -v 4000000;", "--bounds-checks", "no room"),
        ("ulimit -s 80;", "", "no room"),
        ("", "-fPIC", "-fPIC"),
    ] {
        assert_eq!(shell(&scratch, &format!("{before} bootlift run {options} a.wasm x")).ok(), "ab");
        shell(&scratch, &format!("{before} {RUN} {options} a.wasm x")).fails(1, &["on demand", reason]);
    }
}

#[test]
fn large_programs_run() {
    let scratch = Scratch::new();
    scratch.write("in.ts", "let one: number = 1").write("in.v", "module top; endmodule");
    let esbuild = format!("{RUN} --dir .::/ {}", fetched("esbuild.wasm"));
    assert_eq!(
        shell(&scratch, &format!("{esbuild} --version >/dev/null; {esbuild} /in.ts")).ok(),
        "let one = 1;\n"
    );
    let yosys = format!("{RUN} --no-sandbox {}", fetched("yosys.wasm"));
    assert_holds(
        &shell(&scratch, &format!("{yosys} -V; {yosys} -q in.v -o out.json; cat out.json")).ok(),
        &["Yosys 0.", r#"\\top": {"#],
    );
}
