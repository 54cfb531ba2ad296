//! The linker's flags and scripts that shape a file. GNU ld is the reference.

use ir::Target;
use object::{Object, ObjectSection, ObjectSegment};

use crate::support::{Scratch, assert_holds, macos_scratches, scratches, words};
use crate::system_libc::{assert_well_formed, gccs, ours, start};

const HELLO: &str = "int puts(const char *); int main(void) { return puts(\"hello\") < 0; }";

#[test]
fn version_scripts_choose_among_patterns_as_gnu_ld_does() {
    let scripts = [
        "{ global: *; local: api_*; };",
        "{ global: api_*; local: api_private; *; };",
        "{ global: *; *_priv*; local: api*; };",
        "{ global: util_[!a]; \"api_*\"; \"api_open\"; local: *; };",
        "{ global: extern \"C\" { api_open; util_*; }; api_v2; local: *; };",
        "V1 { global: util_*; }; V2 { global: util_b*; } V1; V3 { } V2;",
        "V1 { global: util_b*; api_open; }; V2 { global: util_*; api_*; local: *_v2; } V1;",
        "V1 { local: util_*; }; V2 { global: *_a; }; V3 { global: *; };",
        "V1 { global: *; }; V2 { global: *; local: api_?2; };",
    ];
    let scratch = Scratch::new();
    let names = words("api_open api_private api_v2 util_a util_b other");
    let source: String = names.iter().map(|name| format!("int {name}(void) {{ return 1; }}\n")).collect();
    scratch.write("a.c", source).bootlift(&words("-fPIC -c a.c")).ok();
    let exports = || {
        let listed = scratch.run("nm", &words("-D --defined-only liba.so")).ok();
        listed.lines().filter_map(|line| Some(line.split_once(" T ")?.1.to_string())).collect::<Vec<_>>()
    };
    let build = words("-shared a.o -Wl,--version-script=a.map -o liba.so");
    for script in scripts {
        scratch.write("a.map", script).gcc(&build).ok();
        let expected = exports();
        scratch.bootlift(&build).ok();
        assert_eq!(exports(), expected, "{script}");
    }
    for (script, message) in [("V1 { }; { a; };", "the only one"), ("V1 { }; V1 { };", "defined twice")] {
        assert_ne!(scratch.write("a.map", script).gcc(&build).status, 0);
        scratch.bootlift(&build).fails(1, &["a.map:1", message]);
    }
}

#[test]
fn a_script_cannot_ask_for_another_format() {
    let scratch = Scratch::new();
    scratch.write("a.c", HELLO).write("libraw.so", "OUTPUT_FORMAT(binary)");
    scratch.bootlift(&words("--libc=system a.c -L. -lraw")).fails(1, &["libraw.so:1: found `binary`"]);
}

#[test]
fn lazy_binding_looks_up_only_what_is_called() {
    let library = "int printf(const char *, ...), missing(void); double cos(double);
        int run(int x) { return x ? missing() : printf(\"%d %g \", x, cos(x)) + printf(\"again\"); }";
    let loader = "#include <dlfcn.h>\n#include <stdio.h>
        int main(void) {
            void *library = dlopen(\"./liba.so\", RTLD_LAZY);
            library ? ((int (*)(int))dlsym(library, \"run\"))(0) : printf(\"refused\");
        }";
    for scratch in scratches() {
        scratch.write("a.c", library).write("main.c", loader);
        for (flag, expected) in [("lazy", "0 1 again"), ("now", "refused")] {
            let build = format!("-shared -fPIC a.c -lm -Wl,-z,{flag} -o liba.so");
            scratch.gcc(&words(&build)).ok();
            assert_eq!(gccs(&scratch, "main.c"), expected);
            scratch.bootlift(&words(&build)).ok();
            assert_well_formed(&scratch, "liba.so");
            for kind in ["-pie", "-no-pie"] {
                assert_eq!(ours(&scratch, &format!("main.c {kind} -Wl,-z,{flag}")), expected);
            }
        }
    }
}

#[test]
fn preinit_array_runs_before_a_librarys_constructors() {
    let say = "long write(int, const char *, long);
        #define SAY(name, attributes) attributes static void name(void) { write(1, #name \" \", sizeof #name); }\n";
    let program = "SAY(own, __attribute__((constructor(101)))) SAY(early, ) int main(void) {}
        __attribute__((used, section(\".preinit_array\"))) static void (*entry)(void) = early;";
    for scratch in scratches() {
        scratch.write("a.c", format!("{say} SAY(library, __attribute__((constructor)))"));
        scratch.write("main.c", format!("{say} {program}")).gcc(&words("-shared -fPIC a.c -o liba.so")).ok();
        scratch.bootlift(&words("--libc=system -c main.c")).ok();
        for input in ["main.c", "main.o"] {
            let line = format!("{input} -Wl,--no-as-needed ./liba.so");
            assert_eq!([gccs(&scratch, &line), ours(&scratch, &line)], ["early library own "; 2]);
        }
    }
}

#[test]
fn init_and_fini_run_around_the_other_hooks() {
    let library =
        "int puts(const char *); void _init(void) { puts(\"init\"); } void _fini(void) { puts(\"fini\"); }
        __attribute__((constructor(101))) static void first(void) { puts(\"first\"); }
        __attribute__((destructor(101))) static void last(void) { puts(\"last\"); }";
    let scratch = Scratch::new();
    scratch.write("a.c", library).write("main.c", HELLO);
    let (build, host) =
        (words("-shared -fPIC -nostartfiles a.c -o liba.so"), "main.c -Wl,--no-as-needed ./liba.so");
    scratch.gcc(&build).ok();
    let expected = gccs(&scratch, host);
    assert_eq!(expected, "init\nfirst\nhello\nlast\nfini\n");
    scratch.bootlift(&build).ok();
    assert_eq!(gccs(&scratch, host), expected);

    let part = "int puts(const char *); void early(void) { puts(\"early\"); } __asm__(\".section .init; call early; .text\");";
    scratch.write("part.c", part).gcc(&words("-c part.c")).ok();
    assert_eq!(ours(&scratch, "main.c -l:crti.o part.o -l:crtn.o"), gccs(&scratch, "main.c part.o"));
    assert_eq!(scratch.build_and_run(&words("main.c part.o")).ok(), "early\nhello\n");
}

#[test]
fn norelro_leaves_tables_writable() {
    let source = "int x, *const pointer = &x; int main(void) { *(int *volatile *)&pointer = 0; }";
    let scratch = Scratch::new();
    scratch.write("a.c", source);
    assert_eq!(ours(&scratch, "-O0 a.c -Wl,-z,norelro"), gccs(&scratch, "a.c -Wl,-z,norelro"));
    scratch.bootlift(&words("--libc=system -O0 a.c -Wl,-z,norelro,-z,relro -o ours")).ok();
    assert_eq!(start(&scratch, "ours").status, 128 + 11);
}

#[test]
fn a_program_finds_its_notes() {
    let source = r#"int printf(const char *, ...);
        extern const char __ehdr_start[];
        int main(void) {
            const unsigned long *segment = (const void *)(__ehdr_start + 64);
            for (int left = *(const short *)(__ehdr_start + 56); left--; segment += 7)
                for (const unsigned *note = (const void *)(__ehdr_start + segment[1]), *end = note + segment[4] / 4;
                     (unsigned)segment[0] == 4 && note < end; note += 4 + (note[1] + 3) / 4)
                    if (note[2] == 3 || note[2] == 77)
                        printf("%s %u %x\n", (const char *)(note + 3), note[1], note[4]);
        }
        __asm__(".section .note.own, \"a\", @note; .balign 4; .long 4, 4, 77; .asciz \"own\"; .long 0x1234");"#;
    for scratch in scratches() {
        scratch.write("a.c", source).gcc(&words("-c a.c")).ok();
        let line = "a.o -Wl,--build-id=0x01020304ff060708";
        let expected = gccs(&scratch, line);
        assert_eq!(expected, "GNU 8 4030201\nown 4 1234\n");
        assert_eq!(ours(&scratch, line), expected);
        assert_eq!(scratch.build_and_run(&words(line)).ok(), expected);
        assert_eq!(ours(&scratch, "a.o -Wl,--build-id,--build-id=none"), "own 4 1234\n");
    }
}

#[test]
fn a_build_id_follows_the_contents() {
    let scratch = Scratch::new();
    let id = |source: &str, options: &str| {
        let file = scratch.write("a.c", source).build(&words(&format!("a.c {options}"))).read("program");
        object::File::parse(&*file).unwrap().build_id().unwrap().map(<[u8]>::to_vec)
    };
    for libc in ["--libc=bundled", "--libc=system"] {
        let options = format!("{libc} -Wl,--build-id");
        let first = id(HELLO, &options);
        assert_eq!(first.as_ref().map(Vec::len), Some(20));
        assert_eq!(id(HELLO, &options), first);
        assert_ne!(id(&HELLO.replace("hello", "jello"), &options), first);
        assert_eq!(id(HELLO, libc), None);
    }
    scratch.bootlift(&words("a.c -Wl,--build-id=0x123")).fails(2, &["--build-id=0x123", "pairs of"]);
}

#[test]
fn separate_code_shares_its_pages_with_nothing() {
    for scratch in scratches() {
        scratch.write("a.c", HELLO);
        assert_eq!(ours(&scratch, "a.c -Wl,-z,separate-code"), "hello\n");
        assert_eq!(scratch.build_and_run(&words("a.c -Wl,-z,separate-code")).ok(), "hello\n");
        for bytes in ["ours", "program"].map(|name| scratch.read(name)) {
            let file = object::File::parse(&*bytes).unwrap();
            let (start, size) = file.section_by_name(".text").unwrap().file_range().unwrap();
            let page = file.segments().last().unwrap().align();
            assert!(start.is_multiple_of(page));
            assert!(
                bytes[(start + size) as usize..(start + size).next_multiple_of(page) as usize]
                    .iter()
                    .all(|&it| it == 0)
            );
        }
    }
}

#[test]
fn flags_decide_what_is_kept() {
    let scratch = Scratch::new();
    scratch
        .write("a.c", format!("{HELLO} const char version[] = \"@(#) 1.0\";"))
        .gcc(&words("-g -fdata-sections -c a.c"))
        .ok();
    let cases = [
        ("--gc-sections", [false, true]),
        ("--no-gc-sections", [true, true]),
        ("--gc-sections,-S", [false, false]),
    ];
    for (flags, expected) in cases {
        let line = format!("a.o -Wl,{flags}");
        assert_eq!(ours(&scratch, &line), gccs(&scratch, &line));
        scratch.build(&words(&line));
        for file in ["gccs", "ours", "program"] {
            let described = assert_well_formed(&scratch, file);
            assert_eq!(
                [" version\n", ".debug_info"].map(|it| described.contains(it)),
                expected,
                "{flags} {file}"
            );
        }
    }
}

#[test]
fn the_loader_can_use_the_older_hash_table() {
    let scratch = Scratch::new();
    let library: String = (0..40).map(|nth| format!("int f{nth}(void) {{ return {nth}; }}")).collect();
    scratch.write("a.c", library).bootlift(&words("a.c -Wl,--hash-style=sysv,-z,origin -o liba.so")).ok();
    assert_holds(&assert_well_formed(&scratch, "liba.so"), &["(HASH)", "ORIGIN"]);
    // The loader prefers the newer table, so its tag becomes that of DT_DEBUG.
    let mut bytes = scratch.read("liba.so");
    let at = bytes.chunks(8).position(|word| word == 0x6fff_fef5u64.to_le_bytes()).unwrap();
    bytes[8 * at..][..8].copy_from_slice(&21u64.to_le_bytes());
    scratch
        .write("liba.so", bytes)
        .write("main.c", "int f0(), f17(), f39(); int main(void) { return f0() + f17() + f39() - 56; }");
    assert_eq!(gccs(&scratch, "main.c ./liba.so"), "");
}

#[test]
fn the_cortex_a53s_erratum_is_worked_around() {
    let sequence = |skipped: u32, between: &str| {
        format!(
            ".balign 4096; .rept {skipped}; nop; .endr; adrp x1, value; str xzr, [sp, #-16]; {between}; ldr w2, [x1, :lo12:value]; add w0, w0, w2\n"
        )
    };
    let text = format!(
        ".globl main; main: mov w0, 0\n{}{}{}ret; .data; value: .long 7; .section .note.GNU-stack",
        sequence(1022, ""),
        sequence(1023, "nop"),
        sequence(1021, "")
    );
    let scratch = Scratch::on(Target::Aarch64Linux);
    scratch.write("a.s", text).gcc(&words("-c a.s")).ok();
    assert_eq!(scratch.build_and_run(&["a.o"]).status, 21);
    let listing = scratch.run("aarch64-linux-gnu-objdump", &words("--disassemble=main program")).ok();
    let pages: Vec<_> =
        listing.lines().map(words).filter(|fields| fields.get(2..4) == Some(&["adrp", "x1,"])).collect();
    assert!(
        pages[0][0].ends_with("ff4:")
            && pages.iter().all(|it| !it[0].ends_with("ff8:") && !it[0].ends_with("ffc:")),
        "{pages:?}"
    );
}

#[test]
fn mach_o_tells_thread_locals_from_variables() {
    let sources = [
        ("local.c", "_Thread_local int x = 1;"),
        ("plain.c", "int x = 1;"),
        ("reads_local.c", "extern _Thread_local int x; int main(void) { return x; }"),
        ("reads_plain.c", "extern int x; int main(void) { return x; }"),
        ("points.c", "extern int x; int *volatile p = &x; int main(void) { return *p; }"),
    ];
    let ordinary_use = Some("ordinary use of the thread-local symbol `x`");
    let cases = [
        ("reads_plain", "local", ordinary_use),
        ("points", "local", ordinary_use),
        ("reads_local", "plain", Some("thread-local use of the ordinary symbol `x`")),
        ("reads_local", "local", None),
    ];
    for scratch in macos_scratches() {
        for (name, text) in sources {
            scratch.write(name, text).clang(&["-c", name]).ok();
        }
        for (user, definer, problem) in cases {
            for [first, second] in [["c", "o"], ["o", "c"], ["o", "o"]] {
                let ran = scratch.bootlift(&words(&format!("{user}.{first} {definer}.{second} -o program")));
                match problem {
                    Some(problem) => ran.fails(1, &[problem]),
                    None => assert_eq!((ran.status, scratch.run("./program", &[]).status), (0, 1)),
                }
            }
        }
    }
}
