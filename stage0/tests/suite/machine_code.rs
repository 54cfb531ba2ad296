//! What the back ends promise beyond a program's results: canaries, probes, landing pads, alignment and float flags.

use ir::Target;

use crate::support::{HOST, LEVELS, Scratch, TESTS, assert_holds, macos_scratches, scratches, words};
use crate::system_libc::{assert_well_formed, gccs, ours, start};

fn source(name: &str) -> String {
    format!("{TESTS}/frames/{name}")
}

#[test]
fn no_frame_steps_over_a_guard_page() {
    for scratch in scratches() {
        for level in LEVELS {
            assert_eq!(scratch.build_and_run(&[level, "-w", &source("guard_page.c")]).ok(), "");
        }
    }
}

/// At `-O0` each `a` lives in memory. With a slot for each of them, the frames would take 16 MB.
#[test]
fn long_lives_that_are_apart_share_a_slot() {
    let scope = format!("{{ long a = zero + 1; {} sum += a; }}", "if (zero) sum++;".repeat(14));
    let in_loop =
        format!("{{ long kept = zero + 2; for (int i = 0; i < 2; i++) {{ sum += kept; {scope} }} }}");
    let source = format!(
        "volatile int zero;
         long f(int depth) {{ long sum = 0; if (!depth) return 0; {} {in_loop} return sum + f(depth - 1); }}
         int main(void) {{ return f(5000) != 5000 * 406; }}",
        scope.repeat(400)
    );
    for scratch in scratches() {
        assert_eq!(scratch.write("deep.c", &source).build_and_run(&["-O0", "--verify", "deep.c"]).ok(), "");
    }
}

#[test]
fn a_command_takes_the_runtime_as_machine_code_if_that_suits_the_processor() {
    let scratch = Scratch::on(Target::X86_64Linux);
    scratch.write("empty.wat", r#"(module (memory (export "memory") 1) (func (export "_start")))"#);
    for (processor, is_compiled) in [("-march=x86-64-v2", false), ("-march=x86-64", true)] {
        let ran = scratch.bootlift(&[processor, "empty.wat", "--dump-after=share", "-o", "program"]);
        assert_eq!((ran.status, ran.stderr.contains("func @__wasm_run(")), (0, is_compiled), "{processor}");
        assert_eq!(scratch.run("./program", &[]).ok(), "");
    }
}

/// Each way to overrun, with the bytes that fit, and with enough to reach the canary.
const OVERRUNS: [[&str; 3]; 5] =
    [["b", "16", "25"], ["n", "16", "25"], ["g", "16", "200"], ["g", "15", "201"], ["s", "16", "25"]];

/// How `./program` ends, and what it prints, for each.
fn overruns(scratch: &Scratch) -> Vec<(bool, String)> {
    let run = |way, count| {
        let ran = scratch.run("./program", &[way, count]);
        assert!(matches!(ran.status, 0 | 134), "{way} {count}: {ran:?}");
        (ran.status == 134, if way == "s" { ran.stdout } else { String::new() })
    };
    OVERRUNS.iter().flat_map(|&[way, fits, overruns]| [run(way, fits), run(way, overruns)]).collect()
}

#[test]
fn a_canary_stops_an_overrun_as_gccs_does() {
    let (host, source) = (Scratch::new(), source("overrun.c"));
    host.gcc(&["-O2", "-fstack-protector-strong", &source, "-o", "program"]).ok();
    let expected = overruns(&host);
    assert!(expected.iter().map(|it| it.0).eq([false, true].repeat(OVERRUNS.len())), "{expected:?}");
    for scratch in scratches().chain(macos_scratches()).chain([Scratch::on(Target::Wasm32Wasi)]) {
        for options in ["-O0 -g -fstack-protector-all", "-O2 -fstack-protector-strong"] {
            assert_eq!(overruns(scratch.build(&words(&format!("--verify {options} {source}")))), expected);
        }
        scratch.bootlift(&["-fstack-protector-strong", "-c", &source]).ok();
        assert_eq!(overruns(scratch.build(&["overrun.o"])), expected);
    }
    for scratch in scratches() {
        scratch.bootlift(&["--libc=system", "-fstack-protector-strong", "-c", &source]).ok();
        scratch.gcc(&words("overrun.o -o program")).ok();
        assert_eq!(overruns(&scratch), expected);
    }
    assert_eq!(overruns(host.build(&["--libc=system", "-fstack-protector-strong", &source])), expected);
}

#[test]
fn each_level_protects_the_frames_that_gcc_protects() {
    let source = "void use(void *);
        void none(void) { use(0); use(0); }
        void scalar(void) { int x; use(&x); }
        void numbers(void) { int x[4]; use(x); }
        void buffer(void) { char x[8]; use(x); }
        void growing(int n) { use(__builtin_alloca(n)); }";
    let scratch = Scratch::new();
    scratch.write("a.c", source);
    let protected = || {
        let listing = scratch.run("objdump", &["-dr", "a.o"]).ok();
        let functions = listing.split("\n\n").filter(|text| text.contains("__stack_chk_fail"));
        let mut names: Vec<String> = functions.map(|text| words(text)[1].into()).collect();
        names.sort();
        names
    };
    for flag in
        ["-fno-stack-protector", "-fstack-protector", "-fstack-protector-strong", "-fstack-protector-all"]
    {
        scratch.gcc(&["-O1", flag, "-c", "a.c"]).ok();
        let expected = protected();
        scratch.bootlift(&["-O1", flag, "-c", "a.c"]).ok();
        assert_eq!(protected(), expected, "{flag}");
    }
}

const BRANCHES: &str = "#include <setjmp.h>
    int outside(int);
    static int callback(int x) { return (__int128)x * x * x / (x + 1); }
    int (*pointer)(int) = callback;
    int again(jmp_buf place) { return setjmp(place) ? 1 : outside(0); }
    int choose(int x) {
        switch (x) {
        case 0: return outside(3) + 1;
        case 1: return outside(5) * 3;
        case 2: return outside(8) - 7;
        case 3: return outside(9) ^ 5;
        case 4: return outside(2) | 9;
        case 5: return outside(1) & 6;
        }
        return 0;
    }";

#[test]
fn indirect_branches_land_on_pads() {
    let scratch = Scratch::new();
    scratch.write("a.c", BRANCHES).bootlift(&words("-fcf-protection a.c -o liba.so")).ok();
    let listing = scratch.run("objdump", &words("-d --no-show-raw-insn --no-addresses liba.so")).ok();
    assert_holds(&listing, &["<callback>:\n\tendbr64", "<finalize>:\n\tendbr64", "notrack jmp"]);
    let again = listing.split("\n\n").find(|text| text.starts_with("<again>:\n\tendbr64")).unwrap();
    assert_eq!(again.lines().skip_while(|line| !line.contains("call")).nth(1), Some("\tendbr64"));
    assert!(!scratch.bootlift(&words("--libc=system -S a.c")).ok().contains("endbr64"));
}

#[test]
fn an_output_claims_the_checks_that_all_its_inputs_pass() {
    let scratch = Scratch::new();
    scratch.write("a.c", BRANCHES).write("b.c", "int outside(int x) { return x; } int main(void) {}");
    let claims = |file| {
        let described = assert_well_formed(&scratch, file);
        described.lines().find_map(|line| Some(line.split_once("x86 feature: ")?.1.to_string()))
    };
    scratch.bootlift(&words("--libc=system -fPIC -fcf-protection -c a.c")).ok();
    assert_eq!(claims("a.o").as_deref(), Some("IBT, SHSTK"));
    for (kind, expected) in [("full", Some("IBT, SHSTK")), ("return", Some("SHSTK")), ("none", None)] {
        scratch.gcc(&["-fPIC", &format!("-fcf-protection={kind}"), "-c", "b.c"]).ok();
        scratch.gcc(&words("-shared -nostdlib a.o b.o -o libgnu.so")).ok();
        scratch.bootlift(&words("a.o b.o -o libours.so")).ok();
        assert_eq!(
            [claims("libgnu.so").as_deref(), claims("libours.so").as_deref()],
            [expected; 2],
            "{kind}"
        );
        assert_eq!(assert_well_formed(&scratch, "libours.so").contains("GNU_PROPERTY "), expected.is_some());
    }
    scratch.bootlift(&words("a.o b.c -o libours.so")).ok();
    assert_eq!(claims("libours.so"), None);
    // The bundled `longjmp` knows no shadow stack.
    scratch.build_and_run(&words("-fcf-protection a.c b.c")).ok();
    assert_eq!(claims("program"), None);
}

#[test]
fn functions_are_aligned_as_asked() {
    let source = "int printf(const char *, ...);
        #define F(name, n) __attribute__((aligned(n))) int name(int x) { return x + n; }
        F(a, 2) F(b, 64) F(c, 4096) F(d, 32) F(e, LARGE)
        int (*volatile table[])(int) = {a, b, c, d, e};
        int main(void) { for (int i = 0; i < 5; i++) printf(\"%lu \", (unsigned long)table[i] % table[i](0)); }";
    for scratch in scratches().chain(macos_scratches()).chain([Scratch::on(Target::Wasm32Wasi)]) {
        let is_linux = Target::LINUX.contains(&scratch.target);
        let large = if is_linux { "-DLARGE=262144" } else { "-DLARGE=2048" };
        assert_eq!(scratch.write("a.c", source).build_and_run(&["-Os", large, "a.c"]).ok(), "0 0 0 0 0 ");
        scratch.bootlift(&[large, "-c", "a.c"]).ok();
        assert_eq!(scratch.build_and_run(&["a.o"]).ok(), "0 0 0 0 0 ");
        if is_linux {
            assert_eq!(gccs(&scratch, "-no-pie a.o"), ours(&scratch, "a.o"));
        } else {
            scratch.bootlift(&["-DLARGE=32768", "a.c"]).fails(1, &["alignment"]);
        }
    }
}

#[test]
fn asm_aligns_wherever_its_statement_lands() {
    let source = r#"int printf(const char *, ...);
        #ifdef __x86_64__
        #define HERE "1: lea 1b(%%rip), %0"
        #else
        #define HERE "1: adr %0, 1b"
        #endif
        #define AT(directive) ({ unsigned long at; __asm__ volatile("nop\n" directive "\n" HERE : "=r"(at)); at; })
        int main(int argc, char **argv) {
            for (int i = 0; i < argc; i++)
                printf("%lu ", argv[i][0] ? AT(".p2align 6") % 64 : 1);
            printf("%lu %lu ", AT(".balign 2048") % 2048, AT(".balign 32; nop\n.p2align 3") % 8);
            printf("%lu", AT(".align 8") % (ALIGN_IS_A_POWER ? 256 : 8));
        }"#;
    for scratch in scratches().chain(macos_scratches()) {
        let meaning = format!("-DALIGN_IS_A_POWER={}", u8::from(scratch.target != HOST));
        for level in ["-O0", "-O2", "-Os"] {
            assert_eq!(scratch.write("a.c", source).build_and_run(&[level, &meaning, "a.c"]).ok(), "0 0 0 0");
        }
    }
}

#[test]
fn in_apples_arm64_assembly_a_semicolon_starts_a_comment() {
    let source = r#"int ten(void) { return 10; }
        __attribute__((naked)) int jump(void) { __asm__("nop %% b _ten ; b _nowhere"); }
        int main(void) {
            long x = jump();
            __asm__("add %0, %0, #1 ; add %0, %0, #2\n add %0, %0, #4 %%%% add %0, %0, #8" : "+r"(x));
            return x;
        }"#;
    let scratch = Scratch::on(Target::Aarch64Macos);
    scratch.write("a.c", source).clang(&words("-c a.c")).ok();
    assert_eq!([["a.o"], ["a.c"]].map(|input| scratch.build_and_run(&input).status), [23; 2]);
}

#[test]
fn only_the_sync_helpers_end_with_a_barrier() {
    let source = "int x; volatile int y;
        int main(void) { return __sync_fetch_and_add(&x, 1) + y + __atomic_exchange_n(&x, 2, __ATOMIC_ACQUIRE); }";
    let scratch = Scratch::on(Target::Aarch64Linux);
    scratch.write("a.c", source).gcc(&words("-O2 -c a.c")).ok();
    assert_eq!(scratch.build_and_run(&["a.o"]).status, 1);
    let listing = scratch.run("aarch64-linux-gnu-objdump", &["-d", "program"]).ok();
    let has_barrier = |name| {
        let mut functions = listing.split("\n\n");
        functions
            .find(|text| text.lines().next().unwrap_or_default().contains(name))
            .unwrap()
            .contains("dmb\tish")
    };
    assert_eq!(["ldadd4_sync", "swp4_"].map(has_barrier), [true, false]);
}

#[test]
fn strict_floats_raise_the_flags_that_clangs_do() {
    for scratch in scratches() {
        let source = source("flags.c");
        scratch.run("clang-19", &[&format!("--target={}-gnu", scratch.target), "-c", &source]).ok();
        scratch.gcc(&words("flags.o -lm -o gccs")).ok();
        let expected = start(&scratch, "gccs").ok();
        assert_holds(&expected, &["nan < one: 0 invalid\n", "isless(nan, one): 0\n", "0): 0 zero\n"]);
        for level in LEVELS {
            assert_eq!(scratch.build_and_run(&[level, &source]).ok(), expected, "{level}");
        }
    }
}
