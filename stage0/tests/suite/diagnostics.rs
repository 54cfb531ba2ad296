//! What errors and warnings look like, and the flags that steer them.

use crate::support::{Random, Scratch, is_full_run};

#[test]
fn an_error_shows_its_line_and_the_trail_to_it() {
    let scratch = Scratch::new();
    scratch
        .write("main.c", "/* one */\n#include \"a.h\"\n")
        .write("a.h", "#define INNER(x) x + @\n#define OUTER INNER(1)\nint a = OUTER 2;\n");
    let ran = scratch.bootlift(&["-c", "main.c"]);
    assert_eq!((ran.status, ran.stderr.as_str()), (1, include_str!("diagnostics/trail.txt")));
}

#[test]
fn several_errors_in_one_run_and_then_a_stop() {
    let scratch = Scratch::new();
    scratch
        .write("a.c", "#error one\n#bogus\n")
        .write("b.c", "#if\n#endif\n")
        .write("many.c", "#error\n".repeat(99));
    scratch.bootlift(&["a.c", "b.c"]).fails(1, &["#error one", "a.c:1:2", "'bogus'", "a.c:2:2", "b.c:1:4"]);
    let ran = scratch.bootlift(&["many.c"]);
    ran.fails(1, &["many.c:20:", "stopping after 20 errors"]);
    assert!(!ran.stderr.contains("many.c:21:"));
    assert!(!scratch.path("a.out").exists());
}

#[test]
fn columns_count_characters() {
    let scratch = Scratch::new();
    scratch.write("utf8.c", "/* \u{e9}\u{e9} */ @\r\n").write("latin1.c", b"/* \xe9\xe9 */ @");
    scratch.bootlift(&["utf8.c", "latin1.c"]).fails(1, &["utf8.c:1:10", "latin1.c:1:10"]);
}

#[test]
fn warning_flags() {
    let scratch = Scratch::new();
    scratch.write("main.c", "#warning careful\n").write("system/quiet.h", "#define A 1\n#define A 2\n");
    let outcome = |flags: &[&str]| {
        let ran = scratch.bootlift(&[&["-E", "main.c"], flags].concat());
        (ran.status, ran.stderr.lines().next().unwrap_or_default().to_string())
    };
    let (warned, failed) = ("warning: #warning careful [-Wcpp]", "error: #warning careful [-Wcpp]");
    assert_eq!(outcome(&["-Wall", "-Wunheard-of"]), (0, warned.into()));
    assert_eq!(outcome(&["-Werror"]), (1, failed.into()));
    assert_eq!(outcome(&["-Werror=cpp"]), (1, failed.into()));
    assert_eq!(outcome(&["-Werror", "-Wno-error=cpp"]), (0, warned.into()));
    assert_eq!(outcome(&["-Wno-cpp", "-Wcpp"]), (0, warned.into()));
    assert_eq!(outcome(&["-Werror", "-w"]), (0, String::new()));
    assert_eq!(outcome(&["-Wno-cpp", "-isystem", "system", "-include", "quiet.h"]), (0, String::new()));
    assert!(outcome(&["-Wno-cpp", "-Isystem", "-include", "quiet.h"]).1.contains("'A' redefined"));
}

#[test]
fn colour_only_when_asked_and_never_from_the_source() {
    let scratch = Scratch::new();
    scratch.write("main.c", "#line 1 \"\\033[2J\"\n#error \x1b[2J\n");
    assert!(!scratch.bootlift(&["main.c", "\x1b[2J.c"]).stderr.contains('\x1b'));
    assert!(!scratch.bootlift(&["main.c"]).stderr.contains('\x1b'));
    assert!(scratch.bootlift(&["main.c", "-fdiagnostics-color"]).stderr.contains("\x1b[0m"));
}

#[test]
fn malformed_directives_and_literals() {
    let cases = [
        ("/* open", "unterminated comment", "1:1"),
        ("#if 0\n/* open\n#endif", "unterminated comment", "2:1"),
        ("char *s = \"open;\n", "missing terminating \" character", "1:11"),
        ("#if 1\n", "has no #endif", "1:1"),
        ("#endif\n", "no matching #if", "1:1"),
        ("#if 1\n#else\n#else\n#endif\n", "only #endif may follow #else", "3:1"),
        ("#if 1 / 0\n#endif\n", "division by zero", "1:7"),
        ("#if (1\n#endif\n", "expected ')'", "1:7"),
        ("#if 1.0\n#endif\n", "floating constant", "1:5"),
        ("#if 08\n#endif\n", "invalid digit '8'", "1:5"),
        ("#if 1lul\n#endif\n", "invalid suffix 'lul'", "1:5"),
        ("#if 18446744073709551616\n#endif\n", "does not fit", "1:5"),
        ("#if ''\n#endif\n", "empty character constant", "1:5"),
        ("#if defined\n#endif\n", "the name of a macro", "1:12"),
        ("#if __has_include\n#endif\n", "needs an operand", "1:5"),
        ("#define 1\n", "the name of a macro", "1:9"),
        ("#define F(a, a)\n", "duplicate parameter", "1:14"),
        ("#define F(a) #b\n", "not followed by a macro parameter", "1:14"),
        ("#define F a ##\n", "no right operand", "1:15"),
        ("#define F(...) __VA_OPT__(\n", "unterminated __VA_OPT__", "1:27"),
        ("#define F(a, b)\nF(1)\n", "takes 2 arguments, but 1", "2:1"),
        ("#define F(a)\nF(1\n", "unterminated call", "2:1"),
        ("#define F(a) a ## +\nint F(x);\n", "pasting 'x' and '+'", "2:7"),
        ("#include <missing.h>\n", "cannot find the file 'missing.h'", "1:10"),
        ("#include <linux/fs.h>\n", "searched only with --libc=system", "1:10"),
        ("#if 1\u{a0}\n#endif\n", "found U+00A0", "1:6"),
        ("#include missing\n", "expected \"FILENAME\"", "1:10"),
        ("#embed __FILE__ odd(1)\n", "#embed parameter 'odd'", "1:17"),
        ("#line x\n", "expected a line number", "1:2"),
        ("_Pragma(1)\n", "one string literal", "1:1"),
    ];
    for (source, message, place) in cases {
        let ran = Scratch::new().write("main.c", source).bootlift(&["-c", "main.c"]);
        ran.fails(1, &[message, &format!("main.c:{place}\n")]);
    }
}

#[test]
fn damaged_source_is_preprocessed_or_refused_without_a_panic() {
    let original = include_bytes!("preprocessor/macros.c");
    let pieces: Vec<_> =
        "\n#if |\n#else|\n#endif|\n#include |\n#embed |\n#line |\n#pragma pack(|\n#undef |\\\n|\\|\"|'|\
                          /*|##|#|(|)|,|\n|\0|\u{e9}|\\u00|_Pragma(\"|__has_include(|__VA_OPT__(|defined |..."
            .split('|')
            .collect();
    let mut random = Random::new(1);
    let mut below = |bound| random.below(bound);
    let rounds = if is_full_run() { 30_000 } else { 500 };
    let mut refused = 0;
    for _ in 0..rounds {
        let mut source = original.to_vec();
        for _ in 0..=below(6) {
            let start = below(source.len());
            let end = source.len().min(start + below(8));
            source.splice(start..end, pieces[below(pieces.len())].bytes());
        }
        source.truncate(below(2 * source.len()));
        let inputs = vec![bootlift::Input::memory("main.c", source)];
        let emit = bootlift::Emit::Preprocessed { line_markers: true };
        let options = bootlift::Options { inputs, emit, ..Default::default() };
        if let Err(failure) = bootlift::compile(&options, &bootlift::host::Native) {
            assert!(failure.messages.contains("error: "), "{failure}");
            refused += 1;
        }
    }
    assert!(0 < refused && refused < rounds);
}
