//! An executable on a processor below its `-march`, which qemu imitates.

use ir::Target;

use crate::language::sources;
use crate::support::{HOST, LEVELS, Ran, Scratch, macho_loader, words};

/// Without `lzcnt` the constructor would count from the other end.
const PROGRAM: &str = "#include <unistd.h>
    volatile unsigned one = 1;
    static int zeros;
    static void count(void) { zeros = __builtin_clz(one); write(1, \"ran\", 3); }
    #ifdef __linux__
    __attribute__((section(\".preinit_array\"), used)) static void (*earliest)(void) = count;
    #else
    __attribute__((constructor(101))) static void earliest(void) { count(); }
    #endif
    int main(void) { return zeros != 31; }";
const MODULE: &str = r#"(func (export "_start"))"#;

const BELOW_V2: &str = "core2duo";
const V2: &str = "Nehalem";
const V3: &str = "max";

fn run_on(scratch: &Scratch, cpu: &str) -> Ran {
    let loader = (scratch.target != HOST).then(|| macho_loader(scratch.target));
    let words = ["-cpu", cpu].into_iter().chain(loader.as_deref()).chain(["./program"]);
    scratch.run("qemu-x86_64", &words.collect::<Vec<_>>())
}

#[track_caller]
fn check_refused(scratch: &Scratch, cpu: &str, level: &str) {
    let ran = run_on(scratch, cpu);
    ran.fails(127, &[&format!("this program needs an {level} processor")]);
    assert_eq!(ran.stdout, "");
}

fn with_sources(target: Target) -> Scratch {
    let scratch = Scratch::on(target);
    scratch.write("p.c", PROGRAM).write("m.wat", MODULE);
    scratch
}

#[test]
fn every_kind_of_executable_says_what_it_needs() {
    let kinds = [
        (HOST, "p.c"),
        (HOST, "p.c -O0 --libc=system"),
        (HOST, "p.c -O1 --backend=llvm"),
        (HOST, "p.c --backend=llvm --libc=system"),
        (HOST, "m.wat -Os"),
        (Target::X86_64Macos, "p.c"),
        (Target::X86_64Macos, "m.wat -O1 --backend=llvm"),
    ];
    for (target, line) in kinds {
        println!("{target} {line}");
        let scratch = with_sources(target);
        check_refused(scratch.build(&words(line)), BELOW_V2, "x86-64-v2");
        run_on(&scratch, V2).ok();
        scratch.build(&words(&format!("{line} -march=x86-64-v3")));
        for cpu in [BELOW_V2, V2] {
            check_refused(&scratch, cpu, "x86-64-v3");
        }
        run_on(&scratch, V3).ok();
    }
}

#[test]
fn the_first_level_runs_without_sse3() {
    let scratch = Scratch::new();
    for source in sources("language")
        .into_iter()
        .chain(sources("extensions").into_iter().filter(|it| !it.contains("microsoft")))
    {
        let expected = run_on(scratch.build(&["-w", &source]), V2).stdout;
        for level in LEVELS {
            scratch.build(&["-w", level, "-march=x86-64", &source]);
            assert_eq!(run_on(&scratch, "Opteron_G1").stdout, expected, "{source} with {level}");
        }
    }
}

#[test]
fn each_feature_counts() {
    let scratch = with_sources(HOST);
    scratch.build(&["p.c", "-march=x86-64-v3"]);
    for feature in words("popcnt sse4.2 xsave avx avx2 fma movbe bmi1 bmi2 abm") {
        check_refused(&scratch, &format!("{V3},-{feature}"), "x86-64-v3");
    }
}

#[test]
fn an_object_remembers_its_level() {
    let cases = [
        (HOST, "p.c -o p.o", "p.o"),
        (HOST, "p.c --backend=llvm -o p.o", "p.o --libc=system"),
        (HOST, "p.c -o libp.a", "libp.a -O1 --backend=llvm"),
        (HOST, "m.wat -o m.o", "p.c m.o"),
        (Target::X86_64Macos, "p.c -o p.o", "p.o"),
    ];
    for (target, first, second) in cases {
        let scratch = with_sources(target);
        scratch.bootlift(&words(&format!("{first} -march=x86-64-v3"))).ok();
        check_refused(scratch.build(&words(second)), V2, "x86-64-v3");
        run_on(&scratch, V3).ok();
    }
}

#[test]
fn a_member_that_is_not_linked_asks_for_nothing() {
    let scratch = with_sources(HOST);
    scratch.write("a.c", "int a;").write("b.c", "int b;");
    scratch.bootlift(&words("a.c b.c -march=x86-64-v3 -o libab.a")).ok();
    run_on(scratch.build(&["p.c", "libab.a"]), V2).ok();
    scratch.gcc(&words("p.c -w -Wl,--whole-archive libab.a -Wl,--no-whole-archive")).ok();
}

const KERNEL: &str = "struct big { long skipped, step[3]; };
    long NAME(int *to, const int *from, struct big big, double scale, int n) {
        for (int i = 0; i < n; i++) to[i] = from[i] * 3 + big.step[1];
        return to[n - 1] * scale;
    }";
const CALLER: &str = "struct big { long skipped, step[3]; };
    long first(int *, const int *, struct big, double, int), second(int *, const int *, struct big, double, int);
    int main(void) {
        int a[99], b[99];
        for (int i = 0; i < 99; i++) a[i] = i;
        return first(b, a, (struct big){0, {1, 2}}, 2, 99) != 592 || second(a, b, (struct big){0, {0, 1}}, 1, 50) != 448;
    }";

fn with_kernels(target: Target) -> Scratch {
    let scratch = Scratch::on(target);
    scratch.write("a.c", KERNEL.replace("NAME", "first")).write("b.c", KERNEL.replace("NAME", "second"));
    scratch.write("main.c", CALLER);
    scratch
}

#[test]
fn a_twin_runs_only_where_it_can() {
    for target in [HOST, Target::X86_64Macos] {
        let scratch = with_kernels(target);
        scratch.bootlift(&words("-O2 -c a.c b.c")).ok();
        scratch.build(&words("main.c a.o b.o"));
        run_on(&scratch, V3).ok();
        // The loader for Mach-O uses glibc, which cannot run on some of these.
        for feature in words("xsave avx avx2 fma bmi1 bmi2 abm").into_iter().filter(|_| target == HOST) {
            run_on(&scratch, &format!("{V3},-{feature}")).ok();
        }
        run_on(&scratch, V2).ok();
    }
}

#[test]
fn another_linker_joins_objects_with_twins() {
    let scratch = with_kernels(HOST);
    scratch.bootlift(&words("-O2 -fPIC -c a.c b.c")).ok();
    scratch.gcc(&words("main.c a.o b.o -o program")).ok();
    for cpu in [V2, V3] {
        run_on(&scratch, cpu).ok();
    }
}

#[test]
fn twins_are_only_for_hosted_portable_code() {
    let scratch = with_kernels(HOST);
    let has_twin =
        |flags| scratch.bootlift(&words(&format!("a.c -S -o - {flags}"))).ok().contains("first.avx2");
    assert!(has_twin("-O2"));
    for flags in ["-Os", "-O2 -mno-avx", "-O2 -ffreestanding", "-O2 -march=x86-64-v3", "-O2 -ffast-math"] {
        assert!(!has_twin(flags), "{flags}");
    }
}

#[test]
fn a_function_with_a_twin_runs_its_own_body_though_its_name_is_taken() {
    let scratch = with_kernels(HOST);
    let weak = KERNEL.replace("long NAME", "__attribute__((weak)) long taken");
    scratch.write("a.c", format!("{weak} __typeof__(taken) first __attribute__((alias(\"taken\")));"));
    scratch.write("taken.c", "long taken(void) { return 0; }");
    scratch.bootlift(&words("-O2 -fPIC -c a.c b.c")).ok();
    scratch.gcc(&words("main.c taken.c a.o b.o -o program")).ok();
    for cpu in [V2, V3] {
        run_on(&scratch, cpu).ok();
    }
}
