//! `--dump-diff`.

use crate::support::{Scratch, assert_holds, words};

fn dump(scratch: &Scratch, line: &str) -> String {
    let ran = scratch.bootlift(&words(&format!("{line} -o out.o")));
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    ran.stderr
}

#[test]
fn a_diff_shows_only_what_a_pass_changed() {
    let scratch = Scratch::new();
    scratch.write("a.c", "static int twice(int x) { return x + x; }\nint f(int x) { return twice(x); }");
    let inlined = dump(&scratch, "a.c --dump-diff=inline");
    assert!(inlined.starts_with("--- f before inline\n+++ f after inline\n@@ "), "{inlined}");
    let has = |sign, word| inlined.lines().any(|line| line.starts_with(sign) && line.contains(word));
    assert!(has("- ", "call") && has("+ ", "add") && inlined.matches("+++").count() == 1, "{inlined}");

    assert_holds(&dump(&scratch, "a.c --dump-diff"), &[&inlined, "+++ twice after strip\n", " +0,0 @@\n"]);
    assert_eq!(dump(&scratch, "a.c -O0 --dump-diff=inline"), "");
    scratch.bootlift(&words("a.c --dump-diff=bogus")).fails(2, &["the passes are"]);
}

#[test]
fn diffs_are_the_same_on_any_number_of_threads() {
    let (mut c, mut wat) = (String::from("static int f0(int x) { return x; }\n"), String::new());
    for nth in 1..500 {
        c += &format!("int f{nth}(int x) {{ while (x > {nth}) x = x / 3 + 1 * f0(x & 1); return x; }}\n");
        let sums = "i32.const 1 i32.add ".repeat(10);
        wat += &format!("(func (export \"f{nth}\") (param i32) (result i32) local.get 0 {sums})\n");
    }
    let scratch = Scratch::new();
    scratch.write("many.c", c).write("many.wat", wat);
    for input in ["many.c", "many.wat"] {
        let [one, four] = ["-j1", "-j4"].map(|jobs| dump(&scratch, &format!("{input} {jobs} --dump-diff")));
        assert!(one.contains("\n+++ ") && one == four, "{input}");
    }
}

#[test]
fn a_removed_value_renames_no_other() {
    let scratch = Scratch::new();
    scratch.write("a.c", "int g(int); int f(int x) { x * 3; return g(g(g(g(g(g(g(x))))))); }");
    let diffs = dump(&scratch, "a.c --dump-diff");
    let changed: Vec<_> =
        diffs.lines().filter(|line| line.starts_with("- ") || line.starts_with("+ ")).collect();
    assert!(!changed.is_empty() && !changed.concat().contains("call"), "{diffs}");
}
