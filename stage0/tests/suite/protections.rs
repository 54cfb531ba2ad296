//! What flags, attributes and pragmas promise of the C front end and the optimizer: checks, warnings and strictness.

use ir::Target;

use crate::support::{HOST, LEVELS, Route, Scratch, TESTS, Way, assert_holds, chosen, words};
use crate::system_libc::start_with;

const ABORTED: i32 = 134;

fn ways() -> Vec<Way> {
    let llvm = chosen([HOST], Target::LINUX).into_iter().map(|target| Way { target, route: Route::Llvm });
    Target::LINUX.into_iter().map(Way::from).chain(llvm).collect()
}

#[test]
fn strict_floats_obey_the_rounding_mode_and_raise_just_their_flags() {
    let source = format!("{TESTS}/protections/float_environment.c");
    let reference = Scratch::new();
    reference.run("clang-19", &["-w", "-DPRAGMA", &source, "-lm", "-o", "reference"]).ok();
    let expected = reference.run("./reference", &[]).ok();
    for way in ways() {
        for options in ["-O0 -DPRAGMA", "-O2 -DPRAGMA", "-O3 -frounding-math"] {
            let printed = Scratch::on(way).build_and_run(&[&[&*source], &words(options)[..]].concat()).ok();
            assert_eq!(printed, expected, "{way:?} {options}");
        }
    }
}

#[test]
fn the_pragma_for_floats_holds_in_its_function_or_until_it_is_turned_off() {
    let source = "double a(void) { return 1.0 / 3; }
        double b(void) {\n#pragma STDC FENV_ACCESS ON\n return 1.0 / 3; }
        double c(void) { return 1.0 / 3; }\n#pragma STDC FENV_ACCESS ON
        double d(void) { return 1.0 / 3; }\n#pragma STDC FENV_ACCESS OFF
        double e(void) { return 1.0 / 3; }";
    let text = Scratch::new().write("a.c", source).bootlift(&["a.c", "--emit=ir"]).ok();
    let divides: Vec<_> = text.split("\nfunc @").skip(1).map(|body| body.contains("fdiv")).collect();
    assert_eq!(divides, [false, true, false, true, false], "{text}");
}

#[test]
fn object_sizes_and_forwarded_arguments_are_as_with_gcc() {
    let source = format!("{TESTS}/protections/object_sizes.c");
    for target in Target::LINUX {
        let scratch = Scratch::on(target);
        scratch.gcc(&["-w", "-O2", &source, "-o", "reference"]).ok();
        assert_eq!(scratch.build_and_run(&[&source]).ok(), scratch.run("./reference", &[]).ok(), "{target}");
    }
}

/// Each case overflows by `extra` bytes.
const OVERFLOWS: &str = r#"
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
struct person { char name[8]; char rest[24]; };
void *volatile kept;
int main(int argc, char **argv) {
    int extra = atoi(argv[2]);
    char buffer[8], text[32] = "12345678901234", *allocated = malloc(argc + 5);
    struct person person;
    text[7 + extra] = 0;
    switch (*argv[1]) {
    case 'a': memcpy(buffer, text, 8 + extra); break;
    case 'b': strcpy(buffer, text); break;
    case 'c': sprintf(buffer, "%s", text); break;
    case 'd': strcpy(person.name, text); break;
    case 'e': return read(0, buffer + 1, 7 + extra) < 0;
    case 'f': snprintf(buffer, 8 + extra, "%d", 1); break;
    case 'g': memset(allocated, 0, 8 + extra); break;
    }
    kept = buffer, kept = &person, kept = allocated;
}"#;

#[test]
fn fortified_calls_stop_an_overflow_with_either_libc() {
    for way in ways() {
        for (libc, level) in [("system", 2), ("system", 3), ("bundled", 2), ("bundled", 3)] {
            let scratch = Scratch::on(way);
            let options = [format!("--libc={libc}"), format!("-D_FORTIFY_SOURCE={level}")];
            scratch.write("a.c", OVERFLOWS).build(&[
                "a.c",
                "--verify",
                "-Wall",
                "-Werror",
                &options[0],
                &options[1],
            ]);
            for case in words("a b c d e f g") {
                // Only the third level knows a size that is not constant.
                let status = if case == "g" && level < 3 { 0 } else { ABORTED };
                let statuses = ["0", "1"].map(|extra| start_with(&scratch, "program", &[case, extra]).status);
                assert_eq!(statuses, [0, status], "case {case} for {way:?} with {options:?}");
            }
        }
    }
}

#[test]
fn scopes_and_inlined_callees_share_their_stack_space() {
    let callee = "void use(char *); static inline __attribute__((always_inline)) void callee(void) { char b[300]; use(b); }";
    let cases: String = (0..20)
        .map(|n| format!("case {n}: {{ char b[300]; use(b); callee(); take(make()); break; }}"))
        .collect();
    let source = format!(
        "struct s {{ char b[300]; }} make(void); void take(struct s); {callee} void f(int n) {{ switch (n) {{ {cases} }} }}"
    );
    for (options, expected) in [("-O0", 3), ("-O2", 3), ("-fstack-reuse=none", 60)] {
        let text = Scratch::new().write("a.c", &source).bootlift(&["a.c", "--emit=ir", options]).ok();
        assert_eq!(text.matches("size 300").count(), expected, "{options}");
    }
}

/// Snippets that gcc and bootlift must judge alike under the options before them.
const JUDGED: &[(&str, &[&str])] = &[
    (
        "-Wformat -Werror=format-security",
        &[
            "void f(char *s) { printf(s); }",
            "void f(const char *s) { fprintf(stderr, s); }",
            "void say(int, const char *, ...) __attribute__((format(printf, 2, 3))); void f(char *s) { say(1, s); }",
            "char s[] = \"x\"; void f(void) { printf(s); }",
            "void f(char *s) { printf(s, 1); printf(\"%s\", s); printf(s ? \"a\" : \"b\"); printf(\"ab\" + 1); }",
            "static const char s[] = \"x\"; void f(void) { printf(s); }",
            "char *tr(const char *) __attribute__((format_arg(1))); void f(void) { printf(tr(\"x\")); }",
            "char *tr(const char *) __attribute__((format_arg(1))); void f(char *s) { printf(tr(s)); }",
        ],
    ),
    ("-Werror=format=2", &["void f(char *s) { printf(s, 1); }", "void f(void) { printf(\"%d\", 1); }"]),
    (
        "-Werror=vla",
        &[
            "void f(int n) { char b[n]; }",
            "void f(int n, char b[n]);",
            "void f(void) { char b[sizeof(int)]; }",
        ],
    ),
    ("-Werror=vla -Wno-vla", &["void f(int n) { char b[n]; }"]),
    ("-Werror=alloca", &["void *f(int n) { return __builtin_alloca(n); }"]),
    (
        "-Werror=declaration-after-statement",
        &["void f(int n) { n++; int m; }", "void f(int n) { int m; n++; { int k; } }"],
    ),
    (
        "-Werror=strict-prototypes",
        &["int f();", "int (*f)();", "int f() { return 0; }", "int f(void); int f(void) { return 0; }"],
    ),
    ("-Werror=old-style-definition", &["int f(a) int a; { return a; }", "int f();"]),
    (
        "-Werror=missing-prototypes",
        &["void f(void) {}", "void f(void); void f(void) {} static void g(void) {} int main(void) {}"],
    ),
    ("-Werror=pointer-arith", &["void *f(void *p) { return p + 1; }", "char *f(char *p) { return p + 1; }"]),
    ("-Werror=undef", &["#if MISSING\n#endif", "#if defined MISSING && MISSING\n#endif"]),
    ("-Werror=date-time", &["char *s = __DATE__;", "char *s = __FILE__;"]),
    (
        "-Werror=pointer-to-int-cast",
        &["int f(char *p) { return (int)p; }", "long f(char *p) { return (long)p; }"],
    ),
    ("-Werror=int-to-pointer-cast", &["char *f(int n) { return (char *)n; }", "char *p = (char *)4;"]),
    ("-Werror=implicit", &["int f(void) { return g(); }"]),
    ("-Werror=all", &["void f(void) { int unused; }"]),
    (
        "",
        &[
            "#pragma GCC poison old\nint old;",
            "#define NEW old\n#pragma GCC poison old\nint NEW;",
            "#pragma GCC diagnostic error \"-Wvla\"\nvoid f(int n) { char b[n]; }",
            "void f(void) __attribute__((unavailable)); void g(void) { f(); }",
            "void f(void) __attribute__((error(\"no\"))); void g(void) { f(); }",
            "void f(void) __attribute__((error(\"no\"))); static inline void g(int n) { if (n) f(); } void h(void) { g(0); }",
        ],
    ),
    ("-std=c89 -pedantic-errors", NEWER),
    ("-std=c99 -pedantic-errors", NEWER),
    ("-std=gnu11 -pedantic-errors", NEWER),
    ("-std=gnu11 -pedantic-errors", EXTENSIONS),
    ("-std=gnu11 -pedantic", EXTENSIONS.split_at(2).0),
    ("-std=c89 -pedantic-errors -Wno-long-long", &["long long n = 1LL;"]),
];

const NEWER: &[&str] = &[
    "int f(void) { return printf(\"// %d\", EOF); } /* // */",
    "int n; // comment",
    "void f(int n) { n++; { int m; } }",
    "void f(int n) { int k; n++; int m; }",
    "void f(void) { for (int i = 0; i < 2; i++) {} }",
    "long long n;",
    "void f(int n) { char b[n]; }",
    "void f(void) { (int){1}; }",
    "struct s { int a; } v = {.a = 1};",
    "struct s { int a; char b[]; };",
    "enum e { A, };",
    "_Bool b;",
    "#define M(...) 1",
    "double d = 0x1p3;",
    "void f(int a[static 2]);",
    "_Alignas(8) int n;",
    "int n = _Generic(1, int: 1);",
    "struct s { struct { int a; }; };",
    "typedef int t; typedef int t;",
    "int f(void) { return g(); }",
    "int f(void) { return; }",
];

const EXTENSIONS: &[&str] = &[
    "int f(void) { return ({ 1; }); }",
    "int f(int n) { return n ?: 1; }",
    "int f(void) { return __extension__({ 1; }); } __extension__ typedef __int128 wide;",
    "void f(int n) { switch (n) { case 1 ... 2:; } }",
    "void f(void) { a: goto *&&a; }",
    "void f(void) { a: }",
    "void f(void) { a: int n; }",
    "int a[0];",
    "struct s {};",
    "struct s { int a };",
    "__int128 n;",
    "void *f(void *p) { return p + 1; }",
    "int n = sizeof(void);",
    "void *p = (void *)printf;",
    "void (*p)(void) = (void *)0;",
    "int a[2] = {};",
    "int n;;",
    "int n = 0b1;",
    "enum e { A = 0x80000000 };",
    "enum e *p;",
    "void g(void); void f(void) { return g(); }",
    "void f(int) {}",
    "#define M(a...) 1",
    "union u { int a; }; void f(void) { (union u)1; }",
    "struct s { int a; char b[]; } v = {1, \"x\"};",
    "char *p = 1;",
    "void f(unsigned *p) { int *q = p; }",
    "void f(const int *p) { int *q = p; }",
    "int a[1] = {1, 2};",
    "int f(int n) { if (n) return 1; }",
];

#[test]
fn requested_checks_refuse_just_what_gcc_refuses() {
    let (scratch, mut wrong) = (Scratch::new(), Vec::new());
    for (options, snippets) in JUDGED {
        for snippet in *snippets {
            scratch.write("a.c", format!("#include <stdio.h>\n{snippet}\n"));
            let arguments = [&["-O2", "-c", "a.c", "-o", "a.o"], &words(options)[..]].concat();
            let (ours, right) = (scratch.bootlift(&arguments), scratch.gcc(&arguments));
            if ours.status != right.status {
                wrong.push(format!("{options}: {snippet}\nbootlift: {}\ngcc: {}", ours.stderr, right.stderr));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_headers_macros_pass_the_strictest_options() {
    let source =
        "#include <assert.h>\n#include <ctype.h>\n#include <errno.h>\n#include <limits.h>\n#include <math.h>
        #include <stdarg.h>\n#include <stddef.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>
        struct s { int a; };
        int f(char *text, ...);
        int f(char *text, ...) {
            va_list list;
            assert(text != NULL);
            va_start(list, text);
            strcpy(text, va_arg(list, char *));
            return printf(\"%d\", isalpha(errno)) + offsetof(struct s, a) + (LONG_MAX > HUGE_VAL);
        }";
    let strict = "-pedantic-errors -Wall -Wformat=2 -Wundef -Wvla -Wstrict-prototypes -Werror -D_FORTIFY_SOURCE=2 -c a.c";
    for options in ["--libc=bundled", "--libc=system"]
        .map(|libc| ["-std=c89", "-std=gnu17"].map(|std| [libc, std]))
        .concat()
    {
        Scratch::new().write("a.c", source).bootlift(&[&words(strict)[..], &options].concat()).ok();
    }
}

#[test]
fn what_cannot_be_honoured_is_refused_by_name() {
    let scratch = Scratch::new();
    scratch.write("a.c", "int n;");
    for flag in words(
        "-fsplit-stack -fsemantic-interposition -fdiagnostics-format=json -gsplit-dwarf -fcf-protection=check",
    ) {
        scratch.bootlift(&["-c", "a.c", flag]).fails(2, &[flag, "not supported"]);
    }
    let ran = scratch.bootlift(&["-c", "a.c", "-Werror", "-Werror=shadow"]);
    ran.fails(0, &["'-Werror=shadow' checks nothing"]);
    for (source, name) in [
        ("int g(void); int f(void) { __attribute__((musttail)) return g(); }", "musttail"),
        ("__attribute__((zero_call_used_regs(\"all\"))) void f(void) {}", "zero_call_used_regs"),
        ("__attribute__((target(\"general-regs-only\"))) void f(void) {}", "general-regs-only"),
        ("__attribute__((section(\"own\"))) _Thread_local int n;", "section"),
        ("#pragma STDC FENV_ROUND FE_UPWARD", "FENV_ROUND"),
        ("#pragma ms_struct on", "ms_struct"),
    ] {
        scratch.write("a.c", source).bootlift(&["-c", "a.c"]).fails(1, &[name, "not supported"]);
    }
}

#[test]
fn flags_that_change_the_output_do_so() {
    let scratch = Scratch::new();
    scratch.write("in/a.c", "static int g(int n) { return n + 1; } char *name = __FILE__; int f(int n) { return __builtin_clz(g(n)); }");
    let text = |options: &str| scratch.bootlift(&[&["in/a.c", "-o", "-"], &words(options)[..]].concat()).ok();
    assert_holds(&text("--emit=ir -fno-inline"), &["call @g"]);
    assert_holds(&text("--emit=ir -falign-functions=48"), &["align 64"]);
    assert_holds(&text("-S -march=x86-64-v3"), &["lzcnt"]);
    assert!(!text("-S -march=x86-64-v3 -mno-avx2").contains("lzcnt"));
    let object = text("-c -g -ffile-prefix-map=in/=out/");
    assert!(object.contains("out/a.c") && !object.contains("\0in/a.c"));
}

#[test]
fn a_function_realigns_a_stack_that_its_caller_misaligned() {
    let source = r#"
        __attribute__((noinline)) static int misalignment(void) { return (long)__builtin_frame_address(0) % 16; }
        __attribute__((force_align_arg_pointer, used)) int entered(void) {
            _Alignas(16) char buffer[16], *volatile address = buffer;
            return 5 + (long)address % 16 + misalignment();
        }
        __attribute__((naked)) int main(void) { __asm__("call entered; ret"); }"#;
    for level in LEVELS {
        assert_eq!(Scratch::new().write("a.c", source).build_and_run(&["a.c", level]).status, 5);
    }
}

#[test]
fn pragma_once_knows_links_and_tells_copies_with_other_neighbours_apart() {
    let scratch = Scratch::new();
    scratch
        .write("one.h", "#pragma once\nint once = 1;")
        .write("a/own.h", "int a = 2;")
        .write("b/own.h", "int b = 4;");
    std::fs::hard_link(scratch.path("one.h"), scratch.path("hard.h")).unwrap();
    std::os::unix::fs::symlink("one.h", scratch.path("soft.h")).unwrap();
    for name in ["a/all.h", "b/all.h"] {
        scratch.write(name, "#pragma once\n#include \"own.h\"");
    }
    let includes = words("one.h hard.h soft.h a/all.h b/all.h ./a/all.h")
        .into_iter()
        .map(|name| format!("#include \"{name}\"\n"));
    scratch.write("a.c", includes.collect::<String>() + "int main(void) { return once + a + b; }");
    assert_eq!(scratch.build_and_run(&["a.c"]).status, 7);
}

#[test]
fn reads_that_a_program_can_observe_are_made() {
    let source = "struct device { char padding[100]; volatile int status; };
        static int ignore(struct device copy) { return 0; }
        int by_value(struct device *device) { return ignore(*device); }
        void discarded(_Atomic int *flag) { (void)*flag; }";
    let text = Scratch::new().write("a.c", source).bootlift(&["a.c", "--emit=ir"]).ok();
    assert_holds(&text, &["load.volatile", "atomic_load"]);
}

#[test]
fn sync_builtins_end_with_a_barrier_on_aarch64() {
    for call in [
        "fetch_and_add(p, 1)",
        "or_and_fetch(p, 1)",
        "bool_compare_and_swap(p, 1, 2)",
        "lock_test_and_set(p, 1)",
    ] {
        let scratch = Scratch::on(Target::Aarch64Linux);
        let text = scratch
            .write("a.c", format!("int f(int *p) {{ return __sync_{call}; }}"))
            .bootlift(&["-S", "a.c", "-o", "-"])
            .ok();
        assert!(text.rfind("dmb") > text.rfind("stlxr"), "{text}");
    }
}

#[test]
fn a_plain_name_does_not_link_to_a_thread_local() {
    let scratch = Scratch::new();
    scratch.write("a.c", "_Thread_local int n;").write("b.c", "extern int n; int main(void) { return n; }");
    scratch.bootlift(&["a.c", "b.c"]).fails(1, &["`n`, thread-local in only one of a.c and b.c"]);
}

#[test]
fn a_thread_local_may_ask_for_the_static_block() {
    let source = "__thread int fixed __attribute__((tls_model(\"initial-exec\"))), loose;
        int *first(void) { return &fixed; } int *second(void) { return &loose; }";
    for way in ways() {
        let scratch = Scratch::on(way);
        scratch.write("a.c", source).bootlift(&["-c", "-fPIC", "a.c"]).ok();
        let listed = scratch.run("readelf", &["-rW", "a.o"]).ok();
        for (name, is_static) in [("fixed", true), ("loose", false)] {
            let first = listed.lines().find(|line| line.contains(name)).unwrap();
            assert_eq!(first.contains("GOTTP"), is_static, "{way:?}: {first}");
        }
    }
}

#[test]
fn a_call_that_must_not_remain_is_an_error_with_its_reason() {
    let source = "void no(void) __attribute__((error(\"it is too long\"))); void f(int n) { if (N) no(); }";
    for target in Target::LINUX {
        let scratch = Scratch::on(Way::from(target));
        scratch.write("a.c", source).bootlift(&["-c", "-DN=n - n", "a.c"]).ok();
        let failed = scratch.bootlift(&["-c", "-DN=n", "a.c"]);
        assert_eq!(failed.status, 1);
        assert_holds(&failed.stderr, &["a.c:1:", "'no' must not be called, because it is too long"]);
    }
}

#[test]
fn what_would_be_lost_or_misread_is_refused() {
    for (options, source, expected) in [
        ("", "#pragma GCC optimize(\"O2,trapv\")\n", "'trapv' is not supported"),
        ("", "#pragma GCC optimize \"-fshort-enums\"\n", "'short-enums' is not supported"),
        ("", "#pragma GCC optimize(\"stack-protector-all\")\n", "a stack protector is not supported here"),
        ("", "#pragma GCC target(\"general-regs-only\")\n", "'general-regs-only' is not supported"),
        ("", "__attribute__((optimize(\"trapv\"))) void f(void);", "'trapv' is not supported"),
        ("-std=c89", "int half = 4 //**/ 2\n;", "in C89 divides"),
        ("-std=c89 -pedantic-errors", "#if 0\n#endif\nint a; // here\n#if 0\n#endif\n", "a.c:3:8"),
        ("-Wformat -Werror=format-security", "#include <err.h>\nvoid f(char *s) { errx(1, s); }", "a.c:2:"),
    ] {
        let arguments = [words(options), vec!["-c", "a.c"]].concat();
        Scratch::new().write("a.c", source).bootlift(&arguments).fails(1, &[expected]);
    }
    let skipped =
        "#if 0\n// nothing\n#endif\n#pragma GCC optimize(\"no-trapv,no-stack-protector\")\nint a;\n";
    Scratch::new().write("a.c", skipped).bootlift(&words("-c a.c -std=c89 -pedantic-errors")).ok();
    Scratch::new().write("a.c", "").bootlift(&words("a.c -Wl,-R,a.c")).fails(2, &["'-R a.c'"]);
}

#[test]
fn a_call_of_a_replaceable_export_may_change_anything() {
    let scratch = Scratch::new();
    let library = "int state, other; __attribute__((noinline)) void hook(void) { other++; }
        int run(void) { state = 1; hook(); return state; }";
    let user =
        "extern int state; int run(void); void hook(void) { state = 42; } int main(void) { return run(); }";
    scratch.write("a.c", library).write("user.c", user).bootlift(&words("-O2 -shared a.c -o liba.so")).ok();
    scratch.gcc(&words("user.c -L. -la -Wl,-rpath,. -o user")).ok();
    assert_eq!(scratch.run("./user", &[]).status, 42);
}

#[test]
fn a_call_keeps_its_callers_frame_on_request() {
    let source = "int g(int); int f(int n) { return n ? f(n - 1) : g(n); }";
    for (options, calls) in [("-S a.c", 0), ("-S a.c -fno-optimize-sibling-calls", 2)] {
        let listing = Scratch::new().write("a.c", source).bootlift(&words(options)).ok();
        assert_eq!(listing.matches("call").count(), calls, "{listing}");
    }
}

#[test]
fn fortification_sees_through_helpers_and_spares_a_signal_stack() {
    let source = format!("{TESTS}/protections/fortified_further.c");
    for way in ways() {
        let scratch = Scratch::on(way);
        scratch.build(&[&source, "-D_FORTIFY_SOURCE=2"]);
        for (case, status) in
            [("helper", ABORTED), ("aligned", ABORTED), ("reallocated", ABORTED), ("jump", 0)]
        {
            assert_eq!(scratch.run("./program", &[case]).status, status, "{case} for {way:?}");
        }
    }
}
