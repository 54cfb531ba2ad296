//! What the C front end says about programs that are wrong, doubtful or not supported.
//!
//! In each source, `$` marks the column that the message must point at.

use crate::support::{Ran, Random, Scratch, is_full_run};

fn compile(marked: &str, flags: &[&str]) -> (Ran, String) {
    let place = marked.find('$').map_or(String::new(), |offset| format!("a.c:1:{}\n", offset + 1));
    let scratch = Scratch::new();
    scratch.write("a.c", marked.replace('$', ""));
    (scratch.bootlift(&[&["-c", "a.c"], flags].concat()), place)
}

fn assert_one_error(cases: &[(&str, &str)]) {
    for &(source, message) in cases {
        let (ran, place) = compile(source, &["-w"]);
        ran.fails(1, &[message, &place]);
        assert_eq!(ran.stderr.matches("error: ").count(), 1, "{}", ran.stderr);
    }
}

#[test]
fn a_storage_class_that_cannot_apply_is_not_dropped() {
    assert_one_error(&[
        ("_Thread_local int $f(void) { return 0; }", "only a variable can be thread-local"),
        ("extern __thread int a, $f(void);", "only a variable can be thread-local"),
        ("typedef int F(void); static _Thread_local F $f;", "only a variable can be thread-local"),
        ("void g(void) { _Thread_local int $f(void); }", "only a variable can be thread-local"),
        ("typedef _Thread_local int $T;", "only a variable can be thread-local"),
        ("struct s { $_Thread_local int a; };", "a member cannot have a storage class"),
        ("void f($register _Thread_local int a);", "the only storage class for a parameter"),
        ("int a = ($_Thread_local int)1;", "a type name cannot have a storage class"),
        ("void f(void) { _Thread_local int $a; }", "must be 'static' or 'extern'"),
        ("void f(void) { _Thread_local __auto_type $a = 1; }", "must be 'static' or 'extern'"),
        ("void f(void) { extern __auto_type $a = 1; }", "only the definition of a variable"),
        ("typedef __auto_type $a = 1;", "only the definition of a variable"),
    ]);
}

#[test]
fn declarations() {
    assert_one_error(&[
        ("$size n; size m;", "unknown type name 'size'"),
        ("$long char c;", "do not go together"),
        ("int a; long $a;", "conflicting types for 'a': 'long' here, but 'int' before"),
        ("int f(int); int $f(char *(*)[2]);", "'int (char *(*)[2])' here"),
        ("int a = 1; int $a = 2;", "'a' is defined twice"),
        ("int f(void); static int $f(void);", "is 'static' here"),
        ("void f(int a) { int $a; }", "'a' is already declared in this scope"),
        ("struct s { int a; }; struct $s { int a; };", "'struct s' is defined twice"),
        ("struct s; union $s *p;", "a different kind of tag"),
        ("struct s { int a; $struct { int a; }; };", "duplicate member 'a'"),
        ("struct s { struct s $inner; };", "incomplete type 'struct s'"),
        ("struct s { int $a[]; int b; };", "must come last"),
        ("struct s { char a : $9; };", "cannot be 9 bits wide"),
        ("struct s $x;", "'x' has the incomplete type"),
        ("int a[0 $- 1];", "is negative"),
        ("int n; int a[$n];", "needs a constant length"),
        ("char a$[1ull << 62];", "too large"),
        ("int f$(void)[2];", "cannot return 'int [2]'"),
        ("enum e : char { $BIG = 300 };", "does not fit"),
        ("_Alignas($3) int a;", "power of two"),
        ("$_Static_assert(1 > 2, \"why\");", "static assertion failed: why"),
        ("int f(void); int a = $f();", "must be constant"),
        ("int a[2] = {[$2] = 1};", "outside the bounds of 'int [2]'"),
        ("struct s { int a; } x = {.$b = 1};", "'struct s' has no member 'b'"),
        ("int a[2] = $1;", "must be a list in braces"),
        ("int $f(void) __attribute__((alias(\"g\")));", "is not defined here"),
    ]);
}

#[test]
fn expressions() {
    assert_one_error(&[
        ("int f(void) { return $x + 1; return x; }", "'x' is not declared"),
        ("int f(int *p) { return p $* 2; }", "'*' cannot combine 'int *' and 'int'"),
        ("void f(double d) { d $%= 2; }", "'%' cannot combine 'double' and 'int'"),
        ("void f(int n) { $*n; }", "'int' is not a pointer"),
        ("void f(const int n) { $n++; }", "read-only object"),
        ("void f(int n) { (int)$n = 1; }", "not an object"),
        ("struct s { const int a; }; void f(struct s a) { $a = a; }", "read-only member"),
        ("struct s { int a : 2; }; void f(struct s a) { $&a.a; }", "address of a bit-field"),
        ("struct s { int a; }; int f(struct s *p) { return p.$a; }", "use '->'"),
        (
            "struct s { int a; }; int f(struct s a) { return $a; }",
            "returning 'struct s' as 'int' is not possible",
        ),
        ("struct s { int a; }; void f(struct s a) { if ($a) { f(a); } else f(a); }", "a condition cannot"),
        ("void g(int, int); void f(void) { $g(1); }", "too few arguments: expected 2, found 1"),
        ("void f(int n) { $n(); }", "cannot be called"),
        ("void g(void); int f(void) { return 1 $+ g(); }", "'int' and 'void'"),
        ("float f(int *p) { return $(float)p; }", "cannot cast 'int *' to 'float'"),
        ("int a = $sizeof(struct s);", "incomplete type"),
        ("int a = $_Generic(1.0, int: 1);", "no association for 'double'"),
        ("void f(int n) { __builtin_va_list l; $__builtin_va_start(l, n); }", "without '...'"),
        ("int a = $__builtin_clz(1, 2);", "cannot take 2 arguments"),
    ]);
}

#[test]
fn statements() {
    assert_one_error(&[
        ("void f(void) { $break; }", "'break' outside"),
        ("void f(void) { goto $out; }", "the label 'out' is not defined"),
        ("void f(void) { a: $a: ; }", "defined twice"),
        ("void f(int n) { switch (n) { case 1 ... 5: case $3: ; } }", "duplicate case value 3"),
        ("void f(int n) { switch (n) { case $n: ; } }", "integer constant expression"),
        ("void f(int n) { goto $in; int a[n]; in: ; }", "enters the scope of a variable-length array"),
        ("void f(int n) { switch (n) { n = ({ case $1: 2; }); } }", "enters a statement expression"),
        ("void f(int n) { for (int i = $; i < n; i++) { n++; } }", "expected an expression, found ';'"),
        ("void f(int n) { n = $1\n n = 2; }", "expected ';' after this"),
        ("void f(int n) { if (n) { n++$;", "found end of file"),
        ("void f(void) { char $a[1l << 31]; a[0] = 1; }", "larger than the limit"),
    ]);
}

#[test]
fn the_extended_types_and_attributes_have_their_rules() {
    assert_one_error(&[
        ("$_Complex _Bool z;", "cannot consist of '_Bool'"),
        ("int f(_Complex double z) { return z $< 1; }", "'<' cannot combine '_Complex double' and 'int'"),
        ("void f(_Complex int z) { z $%= 2; }", "'%' cannot combine"),
        ("void f(int *p) { $__real__ p; }", "has no real or imaginary part"),
        ("void f(_Complex double z) { $(int *)z; }", "cannot cast"),
        ("void f(void) { $__builtin_complex(1.0, 2.0f); }", "must have one floating type"),
        ("double x = $1.0ii;", "invalid suffix 'ii'"),
        ("$_BitInt(1) n;", "needs at least 2 bits"),
        ("$long _BitInt(9) n;", "do not go together"),
        ("void *b[5]; void f(void) { $__builtin_longjmp(b, 2); }", "must be 1"),
        ("int $f(void) __attribute__((weakref(\"g\")));", "must be 'static'"),
        ("int r; int $f(void) __attribute__((ifunc(\"r\")));", "must be functions"),
        ("__attribute__((ms_abi)) int $x;", "applies only to functions"),
        ("int f(void); __attribute__((ms_abi)) int $f(void);", "conflicting types"),
    ]);
}

#[test]
fn invalid_declarations_are_refused() {
    assert_one_error(&[
        ("void f(void) { for (static int $i = 0;;); }", "only automatic variables"),
        ("$restrict int x;", "'restrict' applies to pointers to objects"),
        ("void (*restrict $p)(void);", "'restrict' applies to pointers to objects"),
        ("int f($const void);", "cannot be qualified"),
        ("int $a[static 3];", "only the first brackets of a parameter"),
        ("void f(int (*$a)[const 3]);", "only the first brackets of a parameter"),
        ("void f(int a[static$]);", "expected an expression"),
        ("void f(void) { int $a[*]; }", "only a prototype"),
        ("void $f(int a[*]) {}", "only a prototype"),
        ("typedef _Alignas(8) int $t;", "a typedef cannot have '_Alignas'"),
        ("_Alignas(8) int $f(void);", "a function cannot have '_Alignas'"),
        ("void f(_Alignas(8) int $a);", "a parameter cannot have '_Alignas'"),
        ("void f(void) { register _Alignas(8) int $a; }", "cannot have '_Alignas'"),
        ("_Alignas(1) int $x;", "cannot lower the alignment"),
        ("typedef int f(void) ${ return 0; }", "expected ';'"),
        ("register int $f(void);", "cannot be 'auto' or 'register'"),
        ("int f(a, $a) int a; { return a; }", "listed twice"),
        ("void f(void) { register struct { int a; } s; $&s.a; }", "a 'register' variable"),
        ("$_Atomic(const int) x;", "cannot be qualified"),
        ("int x = _Generic(1, int: 1, long: 2, $long: 3);", "match the same type"),
        ("int x = _Generic(1, $void: 1, default: 2);", "cannot have the type 'void'"),
        ("constexpr int $x;", "needs an initializer"),
    ]);
}

#[test]
fn the_value_of_a_switch_is_no_condition() {
    let scratch = Scratch::new();
    scratch.write("a.c", "int f(int a, int b) { switch (a = b) { case 1: return a; } return 0; }");
    scratch.bootlift(&["-c", "-Wall", "-Werror", "a.c"]).ok();
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    assert_one_error(&[
        ("$_Decimal64 d;", "type '_Decimal64' is not supported"),
        ("$_BitInt(129) n;", "must have from 1 to 128 bits"),
        (
            "__attribute__((ms_abi)) __int128 f(void); void $g(void) { f(); }",
            "an 'ms_abi' function is not supported",
        ),
        (
            "typedef int v __attribute__(($ext_vector_type(4)));",
            "attribute 'ext_vector_type' is not supported",
        ),
        ("void f(long double x) { $__asm__(\"\" :: \"y\"(x)); }", "constraint \"y\" is not supported"),
        ("void f(void) { void $g(void) {} }", "nested functions are not supported"),
        ("int a = $__builtin_apply_args();", "'__builtin_apply_args' is not supported"),
    ]);
}

#[test]
fn one_run_reports_the_errors_of_many_statements() {
    let source = "int a = {1, +};\nstruct s { int x y; int z; };\nint f(struct s s) {\n  while (s.z +) {\n    b = 1;\n  }\n  \
                  return s;\n}\nint g(int, ) { return 0; }\nvoid h(void) { f(); }\n";
    let (ran, _) = compile(source, &[]);
    let lines: Vec<&str> =
        ran.stderr.split("--> a.c:").skip(1).filter_map(|rest| rest.split(':').next()).collect();
    assert_eq!(lines, ["1", "2", "4", "5", "7", "9", "10"], "{}", ran.stderr);
}

fn assert_warns(source: &str, name: &str, flags: &[&str]) {
    let (ran, place) = compile(source, flags);
    ran.fails(0, &[&format!("[-W{name}]"), &place]);
    assert_eq!(ran.stderr.matches("warning: ").count(), 1, "{}", ran.stderr);
}

#[test]
fn warnings_that_are_always_on() {
    for (source, name) in [
        ("int f(void) { return $g(); }", "implicit-function-declaration"),
        ("static $a = 1;", "implicit-int"),
        ("int *f(long *p) { return $p; }", "incompatible-pointer-types"),
        ("int *f(int n) { return $n; }", "int-conversion"),
        ("int *f(const int *p) { return $p; }", "discarded-qualifiers"),
        ("int f(int *p, long *q) { return p $== q; }", "distinct-pointer-types"),
        ("int f(void) { $return; }", "return-type"),
        ("char c = $300;", "overflow"),
        ("int f(int n) { return n $/ 0; }", "div-by-zero"),
        ("int f(int n) { return n $<< 32; }", "shift-count-overflow"),
        ("int a[1] = {1, $2, 3};", "excess-initializers"),
        ("int a __attribute__(($shiny));", "attributes"),
        ("[[deprecated]] int g(void); int f(void) { return $g(); }", "deprecated-declarations"),
        ("[[nodiscard]] int g(void); void f(void) { $g(); }", "unused-result"),
    ] {
        assert_warns(source, name, &[]);
    }
}

#[test]
fn operands_that_are_never_evaluated_draw_no_warning() {
    let source = "int f(int n) { if (0) n /= 0; return (0 && n / 0) + (1 ? n : n << 40) + sizeof(n % 0); }";
    assert_eq!(compile(source, &["-Wall"]).0.stderr, "");
}

#[test]
fn damaged_programs_are_compiled_or_refused_without_a_panic() {
    let header = include_str!("../language/show.h")
        .replace("#include <stdio.h>", "int printf(), putchar();\ntypedef unsigned long size_t;");
    let sources = [
        include_str!("../language/bit-fields.c"),
        include_str!("../language/calls.c"),
        include_str!("../language/data.c"),
    ];
    let rounds = if is_full_run() { 10_000 } else { 200 };
    let (mut random, mut refused) = (Random::new(1), 0);
    for _ in 0..rounds {
        let source = sources[random.below(sources.len())].replace("#include \"show.h\"", &header);
        let mut words: Vec<&str> = source.split(' ').collect();
        let victim = random.below(words.len());
        words[victim] = words[random.below(words.len())];
        let inputs = vec![bootlift::Input::memory("a.c", words.join(" ").into_bytes())];
        let mut options = bootlift::Options {
            inputs,
            emit: bootlift::Emit::Ir,
            level: bootlift::Level::O0,
            ..Default::default()
        };
        options.inspection.verify = true;
        if let Err(failure) = bootlift::compile(&options, &bootlift::host::Native) {
            assert!(failure.messages.contains("--> "), "{failure}");
            refused += 1;
        }
    }
    assert!(0 < refused && refused < rounds);
}

#[test]
fn warnings_that_wall_adds() {
    for (source, name) in [
        ("void f(void) { int $n; }", "unused-variable"),
        ("static void $f(void) {}", "unused-function"),
        ("void f(void) { $out: ; }", "unused-label"),
        ("void f(int n) { n $== 1; }", "unused-value"),
        ("void f(int n) { if (n $= 1) {} if ((n = 2)) {} }", "parentheses"),
        ("int f(int n) { if (n) return 1; $} int g(int n) { for (;;) if (n) return 1; }", "return-type"),
        ("unsigned *f(int *p) { return $p; }", "pointer-sign"),
        ("int printf(const char *, ...); void f(long n) { printf(\"%*ld%% %d\", 1, n, $n); }", "format"),
    ] {
        assert_warns(source, name, &["-Wall"]);
        assert_warns(source, name, &[&format!("-W{name}")]);
        assert_eq!(compile(source, &[]).0.stderr, "");
    }
}
