//! C for which the optimizer's usual assumptions about memory do not hold. Statuses are those of gcc's builds.

use crate::support::{Scratch, builds};

#[track_caller]
fn ends_with(status: i32, source: &str) {
    for (target, level) in builds() {
        let ran = Scratch::on(target).write("a.c", source).build_and_run(&["a.c", level]);
        assert_eq!(ran.status, status, "{target} {level}");
    }
}

const DISTANCE: &str = r#"
#define APART __attribute__((noinline))
char by_length[8];

APART int index_by_distance(int number) {
    char text[8], *end = text + 8, *start = end;
    do *--start = number % 10; while (number /= 10);
    by_length[3] = 1;
    by_length[end - start] = *start;
    return by_length[3];
}
APART int index_from_the_end(int back) {
    char text[8];
    text[5] = 1;
    *(text + 8 - back) = 30;
    return text[5];
}

int main(void) { return index_by_distance(789) + index_from_the_end(3); }
"#;

#[test]
fn the_distance_between_two_pointers_points_into_nothing() {
    ends_with(37, DISTANCE);
}

const SAME_BITS: &str = r#"
#include <stdlib.h>
__attribute__((noinline)) long retype(void **pointer, long *number, void *same) {
    long *as_number = same;
    void **as_pointer = same;
    *pointer = (void *)1;
    *number = 5;
    *as_pointer = (void *)*as_number;
    return (long)*pointer;
}

int main(void) {
    void *memory = malloc(8);
    return retype(memory, memory, memory);
}
"#;

#[test]
fn a_store_of_the_same_bits_may_change_their_type() {
    ends_with(5, SAME_BITS);
}

const JUMP_INTO_LOOP: &str = r#"
#include <setjmp.h>
jmp_buf again;
int sum, turns;

int main(void) {
    int step = 1;
    while (turns++ < 3) {
        setjmp(again);
        sum += step;
    }
    if (step == 1) {
        step = 10;
        longjmp(again, 1);
    }
    return sum;
}
"#;

/// C leaves the value open, but programs count on what unoptimized code does.
#[test]
fn a_longjmp_into_a_loop_finds_the_latest_value() {
    ends_with(13, JUMP_INTO_LOOP);
}

const VOLATILE_COPIES: &str = r#"
#include <string.h>
#define COPY(size, qualifier, member_qualifier) { \
    static qualifier struct { member_qualifier char bytes[size]; } shared[2]; \
    typeof_unqual(shared[0]) before, after; \
    for (int at = 0; at < size; at++) before.bytes[at] = at + 1; \
    shared[0] = before; \
    after = shared[0]; \
    right += !memcmp(&before, &after, size) && !shared[1].bytes[0]; \
}
#define BOTH(size) COPY(size, volatile, ) COPY(size, , volatile)

int main(void) {
    int right = 0;
    BOTH(1) BOTH(7) BOTH(8) BOTH(21) BOTH(64) BOTH(72) BOTH(203)
    return right;
}
"#;

#[test]
fn a_volatile_struct_is_copied_whole() {
    ends_with(14, VOLATILE_COPIES);
}

#[test]
fn every_copy_of_a_volatile_struct_reaches_memory() {
    let declarations = [
        "typedef struct { int flag; } T; static volatile T shared;",
        "typedef struct { struct { volatile int flag; }; } T; static T shared;",
    ];
    let bodies = [
        ("T copy; do copy = shared; while (!copy.flag);", 1),
        ("shared = given; shared = given;", 2),
        ("(void)shared; ignore(shared); ignore(shared);", 3),
    ];
    for declaration in declarations {
        for (body, least) in bodies {
            let source = format!("{declaration} static void ignore(T it) {{}} void f(T given) {{ {body} }}");
            let printed = Scratch::new().write("a.c", source).bootlift(&["a.c", "-c", "--emit=ir"]).ok();
            assert!(printed.matches("volatile [@shared]").count() >= least, "{body}\n{printed}");
        }
    }
}
