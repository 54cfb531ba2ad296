//! What the optimizer concludes from C's types, and where it must conclude nothing.

use crate::support::Scratch;

const PUNNING: &str = r#"
#define APART __attribute__((noinline))
union word { unsigned whole; unsigned short halves[2]; float real; };
struct base { int kind; };
struct derived { struct base base; int extra; };

APART int through_union(union word *a, union word *b) { a->whole = 1; b->halves[0] = 2; return a->whole; }
APART int through_cast(int *a, void *b) { *a = 1; *(short *)b = 2; return *a; }
APART int through_bytes(struct base *a, char *b) { a->kind = 1; *b = 2; return a->kind; }
APART int through_sign(int *a, unsigned *b) { *a = 1; *b = 2; return *a; }
APART int through_member(struct derived *a, int *b) { a->extra = 1; *b = 2; return a->extra; }
APART int through_base(struct derived *a, struct base *b) { a->base.kind = 1; b->kind = 2; return a->base.kind; }

int main(void) {
    union word w;
    struct derived d;
    return through_union(&w, &w) + through_cast(&d.extra, &d.extra) + through_bytes(&d.base, (char *)&d)
        + through_sign(&d.extra, (unsigned *)&d.extra) + through_member(&d, &d.extra) + through_base(&d, &d.base);
}
"#;

#[test]
fn accesses_that_may_overlap_see_each_other() {
    let scratch = Scratch::new();
    assert_eq!(scratch.write("a.c", PUNNING).build_and_run(&["a.c", "-O2"]).status, 12);
}

#[test]
fn other_types_and_members_are_kept_apart_unless_the_program_objects() {
    let reloads = |declaration: &str, flag: &str| {
        let scratch = Scratch::new();
        let function =
            "int f(struct s *a, struct s *b, other *c) { a->x = 1; b->y = 2; *c = 3; return a->x; }";
        scratch.write("a.c", format!("struct s {{ int x, y; }}; {declaration} {function}"));
        scratch.bootlift(&["a.c", "-O2", flag, "--emit=ir"]).ok().contains("load")
    };
    assert!(!reloads("typedef short other;", "-fstrict-aliasing"));
    assert!(reloads("typedef short other;", "-fno-strict-aliasing"));
    assert!(reloads("typedef short __attribute__((may_alias)) other;", "-fstrict-aliasing"));
    for (request, is_lax) in [
        ("__attribute__((optimize(\"-fno-strict-aliasing\")))", true),
        ("__attribute__((optimize(\"unroll-loops\", 0)))", true),
        ("_Pragma(\"GCC optimize \\\"O3,no-strict-aliasing\\\"\")", true),
        ("__attribute__((optimize(\"O3\")))", false),
    ] {
        assert_eq!(
            reloads(&format!("typedef short other; {request}"), "-fstrict-aliasing"),
            is_lax,
            "{request}"
        );
    }
}

#[test]
fn a_file_can_ask_that_signed_overflow_wraps() {
    let source = "#pragma GCC optimize(\"wrapv\")
        int main(int n, char **v) { int big = 0x7ffffffe + n; return big + 1 > big; }";
    assert_eq!(Scratch::new().write("a.c", source).build_and_run(&["a.c", "-O2"]).status, 0);
}

const RETYPING: &str = r#"
#include <stdlib.h>
#define APART __attribute__((noinline))
APART int read_between_stores(void *a, float *b) {
    float *real = a;
    int *whole = a;
    *real = 20;
    float seen = *b;
    *whole = 7;
    return seen;
}
APART void put_back(long *a, double *b) { long saved = *a; *b = 2; *a = saved; }

int main(void) {
    void *memory = calloc(1, 8);
    int sum = read_between_stores(memory, memory);
    *(long *)memory = 100;
    put_back(memory, memory);
    return sum + *(long *)memory;
}
"#;

#[test]
fn a_store_may_change_the_type_of_allocated_memory() {
    for backend in ["--backend=native", "--backend=llvm"] {
        let ran = Scratch::new().write("a.c", RETYPING).build_and_run(&["a.c", "-O2", backend]);
        assert_eq!(ran.status, 120, "{backend}");
    }
}

#[test]
fn a_store_in_a_loop_may_give_memory_a_new_type() {
    let program = "#include <stdlib.h>
        #define APART __attribute__((noinline))
        APART void fixed(int *p, float *q, int n) { for (int i = 0; i < n; i++) *p = i, q[i] = 1; }
        APART void moving(int *p, float *q, int n) { for (int i = 0; i < n; i++) p[i] = i, q[i] = 1; }
        int main(int count, char **words) {
            void *volatile memory = malloc(1000);
            fixed((int *)memory + 63, memory, 63 + count);
            int first = ((float *)memory)[63] == 1;
            moving(memory, (float *)memory + 1, 63 + count);
            return 10 * first + (((int *)memory)[5] == 5);
        }";
    assert_eq!(Scratch::new().write("a.c", program).build_and_run(&["a.c", "-O2"]).status, 11);
}

#[test]
fn only_a_plainly_constant_variable_of_another_file_is_read_once() {
    let loads = |declaration: &str, read: &str| {
        let scratch = Scratch::new();
        scratch.write(
            "a.c",
            format!("extern {declaration}; int f(char *p, int i) {{ *p = {read}; return {read}; }}"),
        );
        scratch.bootlift(&["a.c", "-O2", "--emit=ir"]).ok().matches("load").count()
    };
    assert_eq!(loads("const int table[]", "table[i]"), 1);
    assert_eq!(loads("int table[]", "table[i]"), 2);
    assert_eq!(loads("int table[]", "((const int *)table)[i]"), 2);
    assert_eq!(loads("const volatile int table[]", "table[i]"), 2);
    assert_eq!(loads("const int *const table", "table[i]"), 3);
}
