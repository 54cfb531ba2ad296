//! Calls that the compiler must not take for ordinary ones.

use crate::support::{Scratch, builds};

const NAMESAKES: &str = r#"
int count;
static __attribute__((noinline)) int strchr(int step) { return count += step; }
static long strlen(const char *text) { return text[0] - 'a' + 40; }

int main(int argc, char **argv) {
    count = 1;
    strchr(argc);
    return count + strlen("abc");
}
"#;

#[test]
fn a_static_function_with_a_library_name_keeps_its_own_meaning() {
    let scratch = Scratch::new();
    assert_eq!(scratch.write("a.c", NAMESAKES).build_and_run(&["a.c", "-O2", "-w"]).status, 42);
}

const OVER_ALIGNED: &str = r#"
#include <stdarg.h>
#include <stdint.h>
#define APART __attribute__((noinline))
struct line { _Alignas(64) int value; };

APART int named(struct line line) {
    volatile uintptr_t address = (uintptr_t)&line;
    return address % 64 ? 0 : line.value;
}
APART int unnamed(int count, ...) {
    va_list list;
    va_start(list, count);
    return va_arg(list, struct line).value;
}
APART int at_depth(int depth) {
    volatile char padding[16 * depth];
    padding[0] = 0;
    return named((struct line){1}) + unnamed(1, (struct line){10}) + padding[0];
}

int main(void) { return at_depth(1) + at_depth(2) + at_depth(3) + at_depth(4); }
"#;

#[test]
fn an_argument_is_aligned_beyond_the_stack_s_own_alignment() {
    for (target, level) in builds() {
        let ran = Scratch::on(target).write("a.c", OVER_ALIGNED).build_and_run(&["a.c", level]);
        assert_eq!(ran.status, 44, "{target} {level}");
    }
}
