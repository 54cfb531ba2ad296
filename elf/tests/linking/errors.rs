//! Programs that must not link, and inputs that are damaged.

use bootlift_elf::Options;

use crate::support::{Folder, link, with_symbols};

fn problems(folder: &Folder, files: &[&str]) -> Vec<String> {
    folder.link(files, &with_symbols()).unwrap_err().problems
}

#[test]
fn all_undefined_symbols_are_listed_with_their_files() {
    let folder = Folder::new();
    folder.compile("a", "int x(void), y(void), b(void); int main(void) { return y() + x() + x() + b(); }");
    folder.compile("b", "int x(void); int b(void) { return x(); }");
    folder.tool("ar", &["rcs", "libb.a", "b.o"]);
    let expected = [
        "undefined symbol `x`, referenced from a.o, libb.a(b.o)",
        "undefined symbol `y`, referenced from a.o",
    ];
    assert_eq!(problems(&folder, &["a.o", "libb.a"]), expected);
}

#[test]
fn all_duplicate_symbols_are_listed_with_their_files() {
    let folder = Folder::new();
    folder.compile("a", "int x; int main(void) { return 0; }");
    folder.compile("b", "int x; int main(void) { return 1; }");
    let expected =
        ["duplicate symbol `x`, defined in a.o and b.o", "duplicate symbol `main`, defined in a.o and b.o"];
    assert_eq!(problems(&folder, &["a.o", "b.o"]), expected);
}

#[test]
fn thread_locals_and_ordinary_variables_do_not_mix() {
    let folder = Folder::new();
    folder.compile("a", "extern int x; extern _Thread_local int y; int main(void) { return x + y; }");
    folder.compile("b", "_Thread_local int x; int y;");
    let expected = [
        "ordinary use of the thread-local symbol `x`, referenced from a.o",
        "thread-local use of the ordinary symbol `y`, referenced from a.o",
    ];
    assert_eq!(problems(&folder, &["a.o", "b.o"]), expected);
}

#[test]
fn a_field_that_overflows_and_an_image_that_is_too_large_are_refused() {
    let folder = Folder::new();
    folder.compile("a", "char near[3000000000], far[100000]; int main(void) { return near[0] + far[0]; }");
    let overflow = problems(&folder, &["a.o"]);
    assert!(
        matches!(&overflow[..], [problem] if problem.starts_with("a.o: `far` is out of reach")),
        "{overflow:?}"
    );
    let error =
        folder.link(&["a.o"], &Options { address_limit: Some(0x4000_0000), ..with_symbols() }).unwrap_err();
    assert!(error.to_string().contains("past 0x40000000"), "{error}");
}

#[test]
fn unsupported_inputs_are_refused_by_name() {
    let folder = Folder::new();
    folder.compile("b", "int main(void) { return 0; }");
    folder.tool("gcc", &["-c", "-flto", "b.c", "-o", "lto.o"]);
    folder.tool("gcc", &["-c", "-m32", "b.c", "-o", "narrow.o"]);
    folder.tool("gcc", &["-shared", "b.c", "-o", "shared.so"]);
    folder.tool("ar", &["rcsT", "thin.a", "b.o"]);
    let causes = [
        ("lto.o", "-flto"),
        ("narrow.o", "64-bit"),
        ("shared.so", "shared library"),
        ("thin.a", "thin archive"),
        ("b.c", "not an ELF object"),
    ];
    for (file, cause) in causes {
        let problem = &problems(&folder, &[file])[0];
        assert!(problem.starts_with(file) && problem.contains(cause), "{problem}");
    }
}

#[test]
fn damaged_inputs_never_panic() {
    let folder = Folder::new();
    folder.compile_program("features", &["-O2", "-fPIC"]);
    folder.compile_program("other", &["-O2", "-fPIC"]);
    folder.tool("ar", &["rcs", "other.a", "other.o"]);
    let mut files = ["start.o", "features.o", "other.a"].map(|file| (file, folder.read(file)));
    let mut refused = 0;
    for file in 1..files.len() {
        let whole = files[file].1.clone();
        for at in 0..whole.len() {
            for damage in [0x01, 0xff] {
                files[file].1[at] ^= damage;
                refused += usize::from(link(&files, &with_symbols()).is_err());
                files[file].1[at] ^= damage;
            }
        }
        for length in (0..whole.len() - 1).step_by(7) {
            files[file].1 = whole[..length].to_vec();
            assert!(link(&files, &with_symbols()).is_err(), "{} cut to {length} bytes", files[file].0);
        }
        files[file].1 = whole;
    }
    assert!(refused > 1000, "only {refused} were refused");
}
