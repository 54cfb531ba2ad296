//! What the machine back ends do with inputs of an unusual size.

use crate::support::{macos_scratches, scratches};

#[test]
fn an_object_for_macos_names_places_far_into_a_symbol() {
    let source = "char table[1 << 24];\n\
        char *ahead(void) { return table + 0x7fffff; }\n\
        char *far_ahead(void) { return table + 0x800000; }\n\
        char *far_back(void) { return table - 0x800001; }\n";
    let main = "extern char table[];\nchar *ahead(void), *far_ahead(void), *far_back(void);\n\
        int printf(const char *, ...);\n\
        int main(void) { printf(\"%tx %tx %tx\", ahead() - table, far_ahead() - table, table - far_back()); }";
    for scratch in macos_scratches() {
        scratch.write("table.c", source).write("main.c", main);
        scratch.bootlift(&["-w", "-c", "table.c"]).ok();
        assert_eq!(scratch.build_and_run(&["main.c", "table.o"]).ok(), "7fffff 800000 800001");
    }
}

#[test]
fn asm_takes_many_labels_and_names_its_limit_on_brackets() {
    for scratch in scratches() {
        let jump = if scratch.target == ir::Target::X86_64Linux { "jmp" } else { "b" };
        let jumps: String =
            (0..2000).map(|nth| format!("l{nth}: {jump} 1f; 1: {jump} l{};", nth + 1)).collect();
        scratch.write("labels.c", format!("int main(void) {{ __asm__(\"{jumps} l2000:\"); }}"));
        scratch.build_and_run(&["labels.c"]).ok();
        for depth in [64, 65] {
            let number = format!("{}1{}", "(".repeat(depth), ")".repeat(depth));
            scratch.write("deep.c", format!("void f(void) {{ __asm__(\".long {number}\"); }}"));
            match (depth, scratch.bootlift(&["-c", "deep.c"])) {
                (64, ran) => _ = ran.ok(),
                (_, ran) => ran.fails(1, &["deep.c:1", "brackets nest deeper than the limit of 64"]),
            }
        }
    }
}
