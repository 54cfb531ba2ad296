//! The parts that LLVM gets of a large program, and their cache.

use std::fs;

use ir::Target;

use crate::llvm::{FIXTURES, TARGETS, fake_tools, way};
use crate::support::{HOST, Scratch, chosen};

const STAGE0: &str = env!("CARGO_BIN_EXE_bootlift");

#[test]
fn names_and_effects_cross_between_parts() {
    let (source, reference) = (format!("{FIXTURES}/parts.c"), Scratch::new());
    reference.gcc(&[&source, "-o", "program"]).ok();
    let expected = reference.run("./program", &[]).ok();
    // The runtime's `printf` stays out, or it would be most of the parts.
    let printf = "#include <unistd.h>\n#include <stdarg.h>
        int printf(const char *format, ...) {
            va_list list;
            va_start(list, format);
            for (int nth = 0; nth < 5; nth++) {
                char text[12], *at = text + 11;
                *at = nth < 4 ? ' ' : '\\n';
                for (int n = va_arg(list, int); n; n /= 10) *--at = '0' + n % 10;
                write(1, at, text + 12 - at);
            }
            return 0;
        }";
    for target in chosen([HOST], TARGETS) {
        let scratch = Scratch::on(way(target));
        let output =
            scratch.write("print.c", printf).build_and_run(&["--part-size=20", "-g", &source, "print.c"]);
        assert_eq!(output.ok(), expected, "{target}");
    }
}

/// Each part has its own unwind records and debug information, which every linker must find.
#[test]
fn an_object_of_parts_links_anywhere() {
    let source = r#"#include <execinfo.h>
        #define APART __attribute__((noinline))
        static volatile int calls;
        APART static int depth(void) { void *frames[20]; return backtrace(frames, 20) + calls; }
        APART static int inner(void) { return depth() + calls; }
        APART static int outer(void) { return inner() + calls; }
        int main(void) { return outer() - depth() + 40; }"#;
    let scratch = Scratch::new();
    let options = ["--backend=llvm", "--no-cache", "--part-size=1", "--libc=system", "-g"];
    scratch.write("p.c", source).bootlift(&[&options[..], &["-c", "-fPIC", "p.c"]].concat()).ok();
    assert!(scratch.run("readelf", &["-SW", "p.o"]).ok().matches(" .debug_info").count() > 3);
    scratch.gcc(&["p.o", "-o", "by-gcc"]).ok();
    scratch.run("llvm-dwarfdump-19", &["--verify", "by-gcc"]).ok();
    assert_eq!(scratch.run("./by-gcc", &[]).status, 42);
    assert_eq!(scratch.build_and_run(&[&options[..], &["p.c"]].concat()).status, 42);
}

/// Each gives 42.
#[test]
fn what_parts_could_not_share_stays_whole() {
    let sources = [
        r#"APART int value(void) { int n; asm("mov shared(%%rip), %0" : "=r"(n)); return n; }
           APART void holder(void) { asm(".data; shared: .long 42; .previous"); }
           int main(void) { holder(); return value(); }"#,
        r#"APART void holder(void) { asm(".data; shared: .long 42; .previous"); }
           int main(void) { extern int shared; holder(); return shared; }"#,
        r#"static inline int number(int n) { int result; asm("mov %1, %0" : "=r"(result) : "i"(n)); return result; }
           APART int other(void) { return number(40); }
           int main(void) { return number(2) + other(); }"#,
        r#"int variable; extern int second __attribute__((alias("variable")));
           APART int other(void) { return variable; }
           int main(void) { variable = 1; second = 21; int seen = variable; return seen + other(); }"#,
    ];
    let scratch = Scratch::on(way(Target::X86_64Linux));
    scratch.write("user.c", "extern int second __attribute__((weak)); int *user = &second;");
    scratch.bootlift(&["-c", "user.c"]).ok();
    for source in sources {
        scratch.write("p.c", format!("#define APART __attribute__((noinline))\n{source}"));
        assert_eq!(scratch.build_and_run(&["--part-size=1", "p.c", "user.o"]).status, 42, "{source}");
    }
}

#[test]
fn a_volatile_load_in_another_part_is_repeated() {
    let source = "#include <signal.h>
        #include <sys/time.h>
        static volatile int flag;
        static void set(int unused) { flag = 42; }
        __attribute__((noinline)) static int ready(void) { return flag; }
        __attribute__((noinline)) static int asks(void) { return ready(); }
        int main(void) {
            signal(SIGALRM, set);
            int seen = asks() + ready();
            setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 20000}, 0);
            for (long turn = 0; turn < 1l << 34 && !seen; turn++) seen = asks() ? ready() : 0;
            return seen;
        }";
    let scratch = Scratch::on(way(HOST));
    assert_eq!(scratch.write("p.c", source).build_and_run(&["--part-size=1", "p.c"]).status, 42);
}

/// Each function adds to the payload of what it catches, and every other one only passes it on.
#[test]
fn an_exception_passes_through_parts() {
    let step = |nth: usize| {
        let (call, work) =
            (format!("(call $f{} (local.get 0))", nth + 1), "(call $work (local.get 0))".repeat(40));
        let body = match nth % 2 {
            0 => format!(
                "(throw $tag (i32.add (local.get 0) (block $h (result i32) (try_table (catch $tag $h) {call}) unreachable)))"
            ),
            _ => call,
        };
        format!("(func $f{nth} (param i32) {work} {body})")
    };
    let module = format!(
        r#"(import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32))) (memory (export "memory") 1)
           (tag $tag (param i32)) (func $work (param i32) (i32.store (local.get 0) (i32.const 0))) {}
           (func $f6 (param i32) (throw $tag (i32.const 30)))
           (func (export "_start") (call $exit (block $h (result i32)
             (try_table (catch $tag $h) (call $f0 (i32.add (i32.load (i32.const 64)) (i32.const 4)))) unreachable)))"#,
        (0..6).map(step).collect::<String>()
    );
    for target in chosen([HOST], TARGETS) {
        let scratch = Scratch::on(way(target));
        assert_eq!(scratch.write("m.wat", &module).build_and_run(&["--part-size=60", "m.wat"]).status, 42);
    }
}

/// A program of a few parts, whose builds log each start of `llc`.
struct Project(Scratch);

impl Project {
    fn new() -> Project {
        let project = Project(Scratch::new());
        project.install("");
        project.edit("status = 0;");
        project
    }

    fn install(&self, comment: &str) {
        let real = self.0.run("llvm-config-19", &["--bindir"]).ok();
        fake_tools(&self.0, "tools", "-19", |tool| {
            format!("echo {tool} $1 >>log\nexec '{}/{tool}' \"$@\" {comment}", real.trim())
        });
    }

    /// `statement` goes into the first function.
    fn edit(&self, statement: &str) {
        let function = |nth: usize| {
            let steps = format!("seen = seen * 3 + {nth}; text = \"{nth}\";").repeat(60);
            format!("void f{nth}(void) {{ {} {steps} }}\n", if nth == 0 { statement } else { "" })
        };
        let (functions, names): (String, String) =
            (0..8).map(|it| (function(it), format!("f{it},"))).collect();
        let source = format!(
            "volatile unsigned seen, status; const char *volatile text; {functions} void (*volatile all[])(void) = {{{names}}};
             int main(void) {{ all[0](); return status; }}"
        );
        self.0.write("p.c", source);
    }

    /// Gives how many parts were compiled, and the program's status.
    fn build(&self, options: &str) -> (usize, i32) {
        let script = format!(
            ": >log; BOOTLIFT_LLVM=tools BOOTLIFT_CACHE=cache \"$0\" --backend=llvm --part-size=700 p.c {options} -o program"
        );
        self.0.run("sh", &["-c", &script, STAGE0]).ok();
        let compiled = String::from_utf8(self.0.read("log")).unwrap().matches("llc -O").count();
        (compiled, self.0.run("./program", &[]).status)
    }
}

#[test]
fn a_rebuild_compiles_only_what_has_changed() {
    let project = Project::new();
    let (all, _) = project.build("-j1 --no-cache");
    let first = project.0.read("program");
    assert!(all >= 5 && !project.0.path("cache").exists(), "{all}");
    for compiled in [all, 0] {
        assert_eq!(project.build("-j2"), (compiled, 0));
        assert!(project.0.read("program") == first);
    }
    project.edit("status = 9; text = \"a new string\";");
    assert_eq!(project.build(""), (1, 9));

    let entries = fs::read_dir(project.0.path("cache")).unwrap().map(|entry| entry.unwrap().path());
    for path in entries {
        let mut bytes = fs::read(&path).unwrap();
        bytes[100] ^= 1;
        fs::write(path, bytes).unwrap();
    }
    assert_eq!(project.build(""), (all, 9));
}

#[test]
fn the_cache_knows_other_options_tools_and_included_files() {
    let project = Project::new();
    project.edit(
        r#"char *held; asm("lea 1f(%%rip), %0; .data; 1: .incbin \"byte\"; .previous" : "=r"(held)); status = *held;"#,
    );
    project.0.write("byte", [3]);
    let (all, status) = project.build("");
    assert_eq!(status, 3);
    project.0.write("byte", [4]);
    assert_eq!(project.build(""), (1, 4));
    assert_eq!(project.build("-O3"), (all, 4));
    project.install("# another build");
    assert_eq!(project.build(""), (all, 4));
}

/// Each body must trap, after the first word is printed and before the second. `$edge` is the memory's last 8 bytes.
#[test]
fn a_command_traps_between_the_same_calls() {
    let at = |offset: u32| format!("(i32.load offset={offset} (local.get $edge))");
    let put = |offset: u32| format!("(i32.store offset={offset} (local.get $edge) (i32.const 0))");
    let bodies = [
        format!("(call $say) (drop {}) (drop {})", at(0), at(5)),
        format!("(call $say) (global.set $kept (i32.and (i32.add {} {}) (i32.const 255)))", at(5), at(0)),
        format!(
            "(call $say) {}",
            [0, 1, 2, 5, 3].map(|it| format!("(drop (i32.mul {} (i32.const 0)))", at(it))).concat()
        ),
        format!("(call $say) {}", [0, 4, 8, 12, 8, 12].map(put).concat()),
        // What the call parts, and what only one arm has, covers nothing.
        format!("{} (call $say) {}", [0, 1, 2, 4].map(put).concat(), put(8)),
        format!("(call $say) (if (global.get $kept) (then (drop {}))) (drop {})", at(16), at(8)),
        "(call $say) (drop (i32.load (i32.const 65532))) (drop (i32.load offset=1 (i32.const 65532)))".into(),
    ];
    let function = |body: &String| format!("(func (param $edge i32) {body} (call $say))");
    // The number of arguments chooses the body.
    let module = format!(
        r#"(import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
           (import "wasi_snapshot_preview1" "args_sizes_get" (func $sizes (param i32 i32) (result i32)))
           (memory (export "memory") 1) (global $kept (export "kept") (mut i32) (i32.const 0))
           (data (i32.const 0) "\08\00\00\00\04\00\00\00word\f8\ff") {}
           (table funcref (elem 2 {}))
           (func $say (drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 32))))
           (func (export "_start") (drop (call $sizes (i32.const 40) (i32.const 44)))
             (call_indirect (param i32) (i32.load (i32.const 12)) (i32.load (i32.const 40))))"#,
        bodies.iter().map(function).collect::<String>(),
        (2..).take(bodies.len()).map(|index| format!("{index} ")).collect::<String>()
    );
    for target in chosen([HOST], TARGETS) {
        let scratch = Scratch::on(way(target));
        scratch.write("m.wat", &module).build(&["-O3", "m.wat"]);
        for (nth, body) in bodies.iter().enumerate() {
            let ran = scratch.run("./program", &vec!["-"; nth]);
            assert_eq!(ran.stdout, "word", "{target}: {body}");
            ran.fails(134, &["out of bounds memory access"]);
        }
    }
}
