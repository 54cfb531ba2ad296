//! What the machine back ends do with inputs of an unusual size.

use crate::support::macos_scratches;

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
