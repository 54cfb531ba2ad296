//! Linking: objects and archives both ways with gcc, whole programs, and the shape of an executable.

use ir::Target;
use object::elf::{PF_W, PF_X, PT_GNU_STACK, PT_LOAD};
use object::read::elf::{ElfFile64, ProgramHeader};
use object::{LittleEndian, Object, ObjectSymbol, SymbolKind};

use crate::support::{LEVELS, Scratch, scratches};

const MAIN: &str = r#"
    int printf(const char *, ...);
    extern int counter, table[];
    extern _Thread_local int per_thread;
    extern const char *const words[];
    int bump(void), (*own_address(void))(void);
    __attribute__((weak)) int absent(void);
    __attribute__((weak)) int replaced(void) { return 1; }
    int call_back(int x) { return x * 2; }
    static int same_name(void) { return 1; }
    __attribute__((constructor(300))) static void second(void) { printf("second "); }
    __attribute__((constructor)) static void third(void) { printf("third\n"); }
    __attribute__((destructor(200))) static void last(void) { printf("last\n"); }
    int main(void) {
        per_thread += 10;
        int bumped = bump();
        printf("%d %d %d %d %s\n", bumped, counter, table[2], per_thread, words[1]);
        printf("%d %d %d %d\n", absent ? absent() : -1, replaced(), same_name(), own_address() == bump);
    }
"#;

const OTHER: &str = r#"
    int printf(const char *, ...), call_back(int);
    int counter, table[] = {1, 2, 3};
    _Thread_local int per_thread = 5;
    static _Thread_local int calls;
    const char *const words[] = {"zero", "one"};
    static int same_name(void) { return 20; }
    int replaced(void) { return 2; }
    int real_bump(void) { counter += same_name(); return call_back(per_thread++) + ++calls; }
    int bump(void) __attribute__((alias("real_bump")));
    int (*own_address(void))(void) { return bump; }
    __attribute__((constructor(200))) static void first(void) { printf("first "); }
    __attribute__((destructor)) static void before_last(void) { printf("before "); }
"#;

const OUTPUT: &str = "first second third\n31 20 3 16 one\n-1 2 1 1\nbefore last\n";

const HELLO: &str = "#include <stdio.h>\nint main(void) { puts(\"hello\"); }";

fn two_files() -> Scratch {
    with_two_files(Scratch::new())
}

fn with_two_files(scratch: Scratch) -> Scratch {
    scratch.write("main.c", MAIN).write("other.c", OTHER);
    scratch
}

fn gcc_link_and_run(scratch: &Scratch, arguments: &[&str]) -> String {
    scratch.gcc(&[arguments, &["-Wl,--fatal-warnings", "-o", "by-gcc"]].concat()).ok();
    scratch.run("./by-gcc", &[]).ok()
}

fn function_names(executable: &[u8]) -> Vec<&str> {
    let file = ElfFile64::<LittleEndian>::parse(executable).unwrap();
    file.symbols()
        .filter(|symbol| symbol.kind() == SymbolKind::Text)
        .map(|symbol| symbol.name().unwrap())
        .collect()
}

#[test]
fn sources_and_own_objects_link_in_every_mix() {
    for scratch in scratches().map(with_two_files) {
        assert_eq!(gcc_link_and_run(&scratch, &["main.c", "other.c"]), OUTPUT);
        for level in LEVELS {
            scratch.bootlift(&[level, "-c", "main.c", "other.c"]).ok();
            for main in ["main.c", "main.o"] {
                for other in ["other.c", "other.o"] {
                    assert_eq!(
                        scratch.build_and_run(&[level, main, other]).ok(),
                        OUTPUT,
                        "{level} {main} {other}"
                    );
                }
            }
        }
    }
}

#[test]
fn gcc_links_our_objects() {
    for scratch in scratches().map(with_two_files) {
        for level in LEVELS {
            scratch.bootlift(&[level, "-c", "main.c", "other.c"]).ok();
            assert_eq!(gcc_link_and_run(&scratch, &["-pie", "main.o", "other.c"]), OUTPUT);
            assert_eq!(gcc_link_and_run(&scratch, &["-no-pie", "main.c", "other.o"]), OUTPUT);
            assert_eq!(gcc_link_and_run(&scratch, &["-Wl,--gc-sections", "main.o", "other.o"]), OUTPUT);
        }
    }
}

#[test]
fn gcc_makes_a_shared_library_of_our_object() {
    for scratch in scratches().map(with_two_files) {
        // Not `OUTPUT`: the executable's weak definition wins, and each file's destructors run apart.
        scratch.gcc(&["-shared", "-fPIC", "other.c", "-o", "libother.so"]).ok();
        let expected = gcc_link_and_run(&scratch, &["main.c", "./libother.so"]);
        for level in LEVELS {
            scratch.bootlift(&[level, "-fPIC", "-c", "other.c"]).ok();
            scratch.gcc(&["-shared", "other.o", "-o", "libother.so"]).ok();
            assert_eq!(gcc_link_and_run(&scratch, &["main.c", "./libother.so"]), expected);
        }
    }
}

#[test]
fn we_link_gccs_objects() {
    for scratch in scratches().map(with_two_files) {
        for model in ["-fno-pie", "-fPIE", "-fPIC", "-fcommon", "-fstack-protector-all"] {
            scratch.gcc(&["-O2", "-g", model, "-c", "main.c", "other.c"]).ok();
            for inputs in [["main.o", "other.c"], ["main.c", "other.o"], ["main.o", "other.o"]] {
                assert_eq!(scratch.build_and_run(&inputs).ok(), OUTPUT, "{model} {inputs:?}");
            }
        }
    }
}

#[test]
fn branches_reach_beyond_128_mib() {
    let scratch = with_two_files(Scratch::on(Target::Aarch64Linux));
    let gap = |name| format!(".section .text.{name},\"axR\",@nobits\n.space 70 << 20\n");
    scratch.write("gap.s", gap("first") + &gap("second")).gcc(&["-O2", "-c", "gap.s", "other.c"]).ok();
    assert_eq!(scratch.build_and_run(&["main.c", "gap.o", "other.o"]).ok(), OUTPUT);
    assert!(scratch.path("program").metadata().unwrap().len() > 128 << 20);
}

#[test]
fn an_object_for_another_machine_is_refused() {
    let scratch = two_files();
    for (made_for, target) in [("x86_64-linux", "aarch64-linux"), ("aarch64-linux", "x86_64-linux")] {
        scratch.bootlift(&["--target", made_for, "-c", "other.c"]).ok();
        scratch.run("ar", &["rcs", "lib.a", "other.o"]).ok();
        for (input, name) in [("other.o", "other.o"), ("lib.a", "lib.a(other.o)")] {
            let message = format!("{name}: an object for {made_for}, but the target is {target}");
            scratch.bootlift(&["--target", target, "main.c", input]).fails(1, &[&message]);
        }
    }
}

#[test]
fn plain_uses_of_libc_cross_in_both_directions() {
    let source = r#"
        #include <assert.h>
        #include <errno.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        int main(int argc, char **argv) {
            char *copy = strcpy(malloc(64), "99999999999999999999");
            int number;
            assert(argv[argc] == NULL);
            strtol(copy, NULL, 10);
            int error = errno, count = sscanf("42", "%d", &number);
            fprintf(stdout, "%d %d %d\n", error == ERANGE, count, number);
        }
    "#;
    for scratch in scratches() {
        scratch.write("a.c", source).bootlift(&["-c", "a.c"]).ok();
        assert_eq!(gcc_link_and_run(&scratch, &["a.o"]), "1 1 42\n");
        scratch.gcc(&["-O2", "-U_FORTIFY_SOURCE", "-c", "a.c"]).ok();
        assert_eq!(scratch.build_and_run(&["a.o"]).ok(), "1 1 42\n");
    }
}

#[test]
fn libraries_are_found_and_give_only_what_is_needed() {
    let scratch = two_files();
    scratch.write("unused.c", "int absent(void) { return 7; } int counter = 1;").write("lib/keep", "");
    scratch.bootlift(&["-c", "main.c", "other.c", "unused.c"]).ok();
    scratch.run("ar", &["rcs", "lib/libother.a", "other.o", "unused.o"]).ok();
    scratch.run("ar", &["rcs", "libmain.a", "main.o"]).ok();
    assert_eq!(gcc_link_and_run(&scratch, &["main.c", "-Llib", "-lother"]), OUTPUT);
    let commands: [&[&str]; 3] = [
        &["main.c", "-Llib", "-lother", "-lm", "-lpthread", "-ldl", "-lrt"],
        &["-l", "other", "main.o", "-L", "lib"],
        &["lib/libother.a", "libmain.a"],
    ];
    for command in commands {
        assert_eq!(scratch.build_and_run(command).ok(), OUTPUT, "{command:?}");
    }
    scratch.bootlift(&["main.c", "-lother"]).fails(1, &["-lother"]);
}

#[test]
fn a_program_may_define_the_runtimes_names() {
    let source = r#"
        int puts(const char *);
        char *strdup(const char *);
        int write = 3;
        const char *memmove(void) { return "own memmove"; }
        static _Alignas(16) char arena[1 << 16];
        static unsigned long used;
        void *malloc(unsigned long size) { return arena + (used += (size + 15) / 16 * 16) - (size + 15) / 16 * 16; }
        void free(void *block) {}
        int main(void) {
            char *copy = strdup(memmove());
            puts(copy);
            return write + (copy >= arena && copy < arena + sizeof arena);
        }
    "#;
    let scratch = Scratch::new();
    scratch.write("a.c", source).bootlift(&["-w", "-fno-builtin", "-c", "a.c"]).ok();
    for input in ["a.c", "a.o"] {
        let ran = scratch.build_and_run(&["-w", "-fno-builtin", input]);
        assert_eq!((ran.status, ran.stdout.as_str()), (4, "own memmove\n"), "{input}");
    }
}

#[test]
fn a_program_can_do_without_the_runtime() {
    let scratch = Scratch::new();
    scratch.write("a.c", r#"void _start(void) { __asm__ volatile("syscall" : : "a"(60), "D"(7)); }"#);
    assert_eq!(scratch.build_and_run(&["-nostdlib", "a.c"]).status, 7);
    assert_eq!(function_names(&scratch.read("program")), ["_start"]);
    scratch.write("b.c", HELLO).bootlift(&["-nostdlib", "b.c"]).fails(1, &["`_start` is not defined"]);
}

#[test]
fn undefined_and_duplicate_symbols_name_their_files() {
    let scratch = Scratch::new();
    scratch.write("a.c", "int x(void), b(void); extern int y; int main(void) { return x() + y + b(); }");
    scratch
        .write("b.c", "int x(void); int b(void) { return x(); }")
        .write("c.c", "int b(void) { return 0; }");
    scratch.bootlift(&["-c", "b.c", "c.c"]).ok();
    let undefined =
        ["undefined symbol `x`, referenced from a.c, b.c\n", "undefined symbol `y`, referenced from a.c\n"];
    for level in LEVELS {
        scratch.bootlift(&[level, "a.c", "b.c"]).fails(1, &undefined);
    }
    scratch.bootlift(&["a.c", "b.o"]).fails(1, &["`x`, referenced from a.c, b.o\n"]);
    scratch.bootlift(&["b.c"]).fails(1, &["undefined symbol `main`"]);
    for (first, second) in [("b.c", "c.c"), ("b.c", "c.o"), ("b.o", "c.o")] {
        let message = format!("duplicate symbol `b`, defined in {first} and {second}\n");
        scratch.bootlift(&["a.c", first, second]).fails(1, &[&message]);
    }
    let object = scratch.read("b.o");
    scratch
        .write("cut.o", &object[..object.len() / 2])
        .bootlift(&["a.c", "cut.o"])
        .fails(1, &["cut.o: malformed"]);
    assert!(!scratch.path("a.out").exists());
}

#[test]
fn executables_are_static_and_never_both_writable_and_executable() {
    for scratch in scratches().map(with_two_files) {
        scratch.write("m.wat", r#"(module (memory (export "memory") 1) (func (export "_start")))"#);
        for inputs in [&["main.c", "other.c"][..], &["m.wat"]] {
            scratch.build_and_run(inputs).ok();
            let bytes = scratch.read("program");
            let file = ElfFile64::<LittleEndian>::parse(&*bytes).unwrap();
            let flags_of = |kind| {
                let headers =
                    file.elf_program_headers().iter().filter(|header| header.p_type(LittleEndian) == kind);
                let flags = headers.map(|header| header.p_flags(LittleEndian));
                flags.map(|flags| (flags.contains(PF_W), flags.contains(PF_X))).collect::<Vec<_>>()
            };
            assert_eq!(flags_of(PT_LOAD), [(false, false), (false, true), (true, false)]);
            assert_eq!(flags_of(PT_GNU_STACK), [(true, false)]);
            assert_eq!(
                (flags_of(object::elf::PT_INTERP), flags_of(object::elf::PT_DYNAMIC)),
                (vec![], vec![])
            );
        }
    }
}

#[test]
fn only_reachable_functions_are_kept_and_named() {
    let source = r#"
        int puts(const char *), printf(const char *, ...);
        void unreached(void) { printf("%f", 1.0); }
        __attribute__((noinline)) void reached(void) { puts("hello"); }
        int main(void) { reached(); }
    "#;
    let scratch = Scratch::new();
    scratch.write("a.c", source).bootlift(&["-c", "a.c"]).ok();
    for input in ["a.c", "a.o"] {
        assert_eq!(scratch.build_and_run(&[input]).ok(), "hello\n");
        let bytes = scratch.read("program");
        let names = function_names(&bytes);
        assert!(["_start", "main", "reached"].iter().all(|name| names.contains(name)), "{names:?}");
        assert!(!names.iter().any(|name| name.contains("unreached") || name.contains("printf")), "{names:?}");
    }
}

/// Its runtime is not optimized as a whole, but still learns that nothing is embedded.
#[test]
fn a_command_lacks_the_code_for_embedded_files() {
    let scratch = Scratch::new();
    let module = r#"(module
        (import "wasi_snapshot_preview1" "fd_seek" (func $seek (param i32 i64 i32 i32) (result i32)))
        (memory (export "memory") 1)
        (func (export "_start") (drop (call $seek (i32.const 9) (i64.const 0) (i32.const 0) (i32.const 0)))))"#;
    scratch.write("a.wat", module).build_and_run(&["a.wat"]).ok();
    let names = function_names(&scratch.read("program")).join(" ");
    assert!(names.contains("__wasi_fd_seek") && !names.contains("__embedded"), "{names}");
}

#[test]
fn stripped_hello_world_is_small() {
    let scratch = Scratch::new();
    let formatted = "#include <stdio.h>\nint main(int count, char **_) { printf(\"%d %f\\n\", count, 2.5); }";
    for (source, output, limit) in [(HELLO, "hello\n", 4096), (formatted, "1 2.500000\n", 18 << 10)] {
        assert_eq!(scratch.write("a.c", source).build_and_run(&["-s", "a.c"]).ok(), output);
        let bytes = scratch.read("program");
        assert!(bytes.len() <= limit, "{} bytes for {output:?}", bytes.len());
        assert_eq!(function_names(&bytes), [""; 0]);
    }
}

#[test]
fn output_depends_on_neither_folder_nor_threads() {
    let outputs = ["-j1", "-j2"].map(|threads| {
        let scratch = two_files();
        scratch.bootlift(&[threads, "-c", scratch.path("other.c").to_str().unwrap()]).ok();
        scratch.bootlift(&[threads, scratch.path("main.c").to_str().unwrap(), "other.o"]).ok();
        (scratch.read("other.o"), scratch.read("a.out"))
    });
    assert!(outputs[0] == outputs[1]);
}
