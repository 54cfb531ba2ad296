//! The preprocessor, against `gcc -E` where gcc has the feature and against the standard elsewhere.

use crate::support::Scratch;

/// The words of a text, with white space kept only inside literals and between two words.
fn tokens(text: &str) -> String {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let (mut out, mut quote, mut gap) = (String::new(), None, false);
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        if quote.is_none() && c.is_whitespace() {
            gap = true;
            continue;
        }
        if std::mem::take(&mut gap) && is_word(c) && out.ends_with(is_word) {
            out.push(' ');
        }
        out.push(c);
        match c {
            '\\' if quote.is_some() => out.extend(chars.next()),
            '"' | '\'' if quote.is_none() => quote = Some(c),
            _ if quote == Some(c) => quote = None,
            _ => {}
        }
    }
    out
}

#[track_caller]
fn agrees_with_gcc(scratch: &Scratch, flags: &[&str]) {
    let arguments = [&["-E", "-P", "-w", "main.c"], flags].concat();
    assert_eq!(tokens(&scratch.bootlift(&arguments).ok()), tokens(&scratch.run("gcc", &arguments).ok()));
}

#[track_caller]
fn check(source: impl AsRef<[u8]>) {
    agrees_with_gcc(Scratch::new().write("main.c", source), &[]);
}

#[track_caller]
fn expands_to(scratch: &Scratch, expected: &str) {
    assert_eq!(tokens(&scratch.bootlift(&["-E", "-P", "main.c"]).ok()), tokens(expected));
}

#[test]
fn rescanning_and_pasting() {
    check(include_str!("preprocessor/macros.c"));
}

#[test]
fn conditions() {
    let conditions = "\
        -1 < 0u; -1 < 0; 18446744073709551615 > 0; 0x8000000000000000 > 0; -1 >> 63 == -1; 1 << 63 < 0; \
        -1u >> 63 == 1; 4 << -1 == 2; (1 ? -1 : 0u) > 0; 0 && 1 / 0; 1 || 1 % 0; 0 ? 1 / 0 : 2; \
        -7 / 2 == -3; -7 % 2 == -1; (-9223372036854775807 - 1) / -1 < 0; 1 - 2 - 3 == -4; 2 + 3 * 4 == 14; \
        1 ? 0 : 1 ? 1 : 1; (1, 0); ~0 == -1; !!7 == 1; 6 & 3 ^ 2; 1 | 2 == 2; '\\377' < 0; 'ab' == 24930; \
        L'\\xffffffff' < 0; u'a' - 98 > 0; '\\n' == 10; 0b101 == 5; 010 == 8; 1ULL; unknown; true; \
        defined ONE; defined(TWO); HAS_ONE; ONE + ONE == 2; CALL(ONE); CALL; defined __has_include";
    let mut source = String::from("#define ONE 1\n#define HAS_ONE defined(ONE)\n#define CALL(x) x\n");
    for (index, condition) in conditions.split("; ").enumerate() {
        source += &format!("#if {condition}\nyes{index}\n#else\nno{index}\n#endif\n");
    }
    check(source);
}

#[test]
fn skipped_groups_are_only_scanned() {
    check(
        "#if 0\nit's\n\"/*\" '\"' // /*\n/*\n#endif\n*/ x \\\n#endif\n#if (\n#else\n#endif\n#bogus\n\
         /**/ %: elifdef NO\nwrong\n#elifndef NO\nright\n#elif 1 / 0\nwrong\n#else\nwrong\n#endif\nend\n",
    );
}

#[test]
fn a_splice_may_fall_anywhere() {
    let source = "#define ab(x) #x /* c */\nab(\"q\\\\\" 'r' L\"s\") a<<=b ... 1.5e+3 x->y %:%: // z\nend\n";
    let expected = Scratch::new().write("main.c", source).bootlift(&["-E", "-P", "main.c"]).ok();
    assert_eq!(expected, "\"\\\"q\\\\\\\\\\\" 'r' L\\\"s\\\"\" a<<=b ... 1.5e+3 x->y %:%:\nend\n");
    for position in 0..source.len() {
        let spliced = format!("{}\\\r\n{}", &source[..position], &source[position..]);
        expands_to(Scratch::new().write("main.c", spliced), &expected);
    }
}

#[test]
fn text_as_editors_save_it() {
    check(b"\xef\xbb\xbf#define A 1 \\\r\n + 2\r\n\x0c/* caf\xe9 */\tA\x0b__LINE__ // no end");
    check("#define A 1\rA __LINE__\r");
    let source = "#define caf\\u00e9 1\n#define \u{3bb}(x$) x$\ncaf\u{e9} \\U000003bb(2)\n";
    expands_to(Scratch::new().write("main.c", source), "1 2");
}

#[test]
fn lines_asked_for_in_any_order() {
    let (near, far) = ("\n".repeat(3), "/* a line */\n".repeat(400));
    let mut source = String::from("#define SWAP(a, b) b a __LINE__\n__LINE__\n");
    for gap in [&near, &far] {
        source += &format!("SWAP(__LINE__,{gap}__LINE__) __LINE__\n#include \"twice.h\"\n");
        source += &format!("#include \"twice.h\"\n{gap}__LINE__\n");
    }
    source += "#line 7\n__LINE__\n";
    for header in [&near, &far].map(|gap| format!("__LINE__{gap}__LINE__\n")) {
        agrees_with_gcc(Scratch::new().write("main.c", &source).write("twice.h", header), &[]);
    }
}

/// A compile reads a macro's body only at its first use, and `-E` reads it at once.
#[track_caller]
fn compiles_as_its_preprocessed_text(source: &str) {
    let scratch = Scratch::new();
    scratch.write("main.c", source).bootlift(&["-E", "-w", "main.c", "-o", "main.i"]).ok();
    let ir = |file| scratch.bootlift(&["-w", "-O0", "--emit=ir", file, "-o", "-"]).ok();
    assert_eq!(ir("main.c"), ir("main.i"), "{source}");
}

#[test]
fn a_body_means_the_same_when_it_is_read_late() {
    let source = "#define TEXT(...) #__VA_ARGS__\n#define SHOW(...) TEXT(__VA_ARGS__)\n\
        #define A(x, y) x /* c\n */ +y \"#/*\" a/b // z\n#define B (x)1'0/*\n*/2\n#define C x\n#define PAIR(x) x%:%:x\n\
        #pragma push_macro(\"C\")\n#undef C\n#define C y\n#pragma pop_macro(\"C\")\n\
        char a[] = SHOW(A(y,\n#define D(x) x x\nC) B PAIR(1) D(2));\n";
    compiles_as_its_preprocessed_text(source);
    for position in 0..source.len() {
        compiles_as_its_preprocessed_text(&format!("{}\\\n{}", &source[..position], &source[position..]));
    }
}

#[test]
fn a_macro_that_is_never_used_is_still_checked() {
    let scratch = Scratch::new();
    let compile = |source: &str| scratch.write("main.c", source).bootlift(&["-c", "-Werror", "main.c"]);
    compile("#define A 1 ##\n").fails(1, &["'##' has no right operand"]);
    compile("#define A(x) %:y\n").fails(1, &["'#' is not followed by a macro parameter"]);
    compile("#define A(...) __VA_OPT__\n").fails(1, &["__VA_OPT__ needs parentheses"]);
    compile("#define A 1 /* open\n").fails(1, &["unterminated comment"]);
    compile("#define A 123456789\n#define A 123456780\n").fails(1, &["'A' redefined"]);
    compile("#define A(x) x 123456789 \"a long string here\"\n#define A(x) x  123456789 \"a long string here\"\nint i;").ok();
}

#[test]
fn a_folder_that_lacks_one_header_is_searched_for_the_next() {
    let scratch = Scratch::new();
    scratch
        .write("none/other.h", "")
        .write("first/sub/b.h", "first_b\n")
        .write("first/sub/deep/c.h", "first_c\n")
        .write("second/sub/a.h", "second_a\n")
        .write("second/sub/b.h", "second_b\n")
        .write("main.c", "#include <sub/a.h>\n#include <sub/b.h>\n#include <sub/deep/c.h>\n");
    agrees_with_gcc(&scratch, &["-Inone", "-Imissing", "-Ifirst", "-Isecond"]);
}

#[test]
fn trigraphs_only_in_strict_modes() {
    let scratch = Scratch::new();
    scratch.write("main.c", "??=define A ??<??>\nA \"???!\"\n");
    agrees_with_gcc(&scratch, &["-std=c11"]);
    agrees_with_gcc(&scratch, &["-std=gnu11"]);
}

#[test]
fn header_search() {
    let scratch = Scratch::new();
    scratch
        .write("first/both.h", "first __FILE__ __INCLUDE_LEVEL__\n#include_next <both.h>\n")
        .write(
            "second/both.h",
            "second\n#if !__has_include_next(<both.h>)\nlast\n#endif\n#include \"near.h\"\n",
        )
        .write("second/near.h", "near __BASE_FILE__ __FILE_NAME__\n")
        .write("quoted/near.h", "quoted\n")
        .write("forced.h", "forced A B(1) C\n")
        .write("once.h", "#pragma once\nonce\n")
        .write("guarded.h", "/**/\n#ifndef G\n#define G\nguarded\n#endif\n")
        .write("tail.h", "#ifndef T\n#define T\n#endif\ntail\n")
        .write("else.h", "#if !defined(E)\n#define E\n#else\nagain\n#endif\n");
    let twice =
        ["once", "first/../once", "guarded", "tail", "else"].map(|name| format!("#include \"{name}.h\"\n"));
    let rest = "#undef G\n#include \"guarded.h\"\n#define NAME <both.h>\n#include NAME\n#include \"near.h\"\n\
                #if __has_include(NAME) && __has_include(\"once.h\") && !__has_include(<once.h>)\nfound\n#endif\n";
    scratch.write("main.c", twice.concat().repeat(2) + rest);
    let flags = "-Ifirst -I first -isystem second -iquote quoted -include forced.h -DA -DB(x)=x+x -DC=1 -UC";
    agrees_with_gcc(&scratch, &flags.split(' ').collect::<Vec<_>>());
}

#[test]
fn pragmas_and_line_numbers() {
    check(
        "#define X 1\n#pragma push_macro(\"X\")\n#undef X\nX\n#pragma pop_macro(\"X\")\nX\n\
         #define DO(x) _Pragma(#x)\n#define SWAP(a, b) b a\nSWAP(DO(one \"1\"), before DO(two))\n\
         #pragma unknown X\n#define N 40\n#line N \"a\\\\b.c\"\n__LINE__ __FILE__\n# 7\n\n__LINE__\n",
    );
}

#[test]
fn embed() {
    let source = "#embed \"data\"\n;\n#embed \"data\" limit(1 + 1) prefix(a,) __suffix__(,b) if_empty(c)\n;\n\
                  #embed \"empty\" prefix(a) if_empty(c)\n\
                  #if __has_embed(\"data\") == 1 && __has_embed(\"empty\") == 2 && !__has_embed(\"none\") \\\n\
                  && !__has_embed(\"data\" unknown(1))\nyes\n#endif\n";
    let scratch = Scratch::new();
    scratch.write("main.c", source).write("data", b"\0\r\xff").write("empty", "");
    expands_to(&scratch, "0,13,255; a,0,13,b; c yes");
}

#[test]
fn printed_tokens_stay_apart() {
    let source = "#define I(x) x\nI(+)+ I(a)b I(1)e I(/)* I(/)/ I(.)I(.). I(L)\"\" I(<)I(<)= I(1e)+\n";
    let text = Scratch::new().write("main.c", source).bootlift(&["-E", "-P", "main.c"]).ok();
    assert_eq!(text, "+ + a b 1 e / * / / . . . L \"\" < < = 1e +\n");
}

#[test]
fn line_markers_lead_gcc_to_the_source() {
    let scratch = Scratch::new();
    let main =
        format!("#include \"a.h\"\n#define F(x) x\nint b = F(\n1);\n{}int c = in_main;\n", "\n".repeat(20));
    scratch.write("a.h", "\n\nint a = in_header;\n").write("main.c", main);
    scratch.bootlift(&["-E", "main.c", "-o", "main.i"]).ok();
    let ran = scratch.run("gcc", &["-fsyntax-only", "main.i"]);
    ran.fails(1, &["from main.c:1", "a.h:3:", "main.c:25:"]);
    assert!(!ran.stderr.contains("linemarker"), "{}", ran.stderr);
    scratch.bootlift(&["-c", "main.i"]).fails(1, &["a.h:3:", "main.c:25:"]);
}

#[test]
fn predefined_integer_macros_are_gccs() {
    let scratch = Scratch::new();
    let arguments = ["-dM", "-E", "-O2", "-march=x86-64-v2", "-fno-pie", "-xc", "-"];
    let (ours, theirs) = (scratch.bootlift(&arguments).ok(), scratch.run("gcc", &arguments).ok());
    let different = ["GNUC_", "VERSION__ \"", "0x1p", "0x1.", "bootlift", "EMBED", "BITINT", "DATE", "TIME"];
    let compared: Vec<_> =
        ours.lines().filter(|line| !different.iter().any(|part| line.contains(part))).collect();
    let missing: Vec<_> =
        compared.iter().filter(|line| theirs.lines().all(|other| other != **line)).collect();
    assert!(compared.len() > 150 && missing.is_empty(), "{missing:?}");
}

#[test]
fn the_date_comes_from_the_options() {
    let date_at = |timestamp| {
        let mut options = bootlift::Options::default();
        options.inputs.push(bootlift::Input::memory("main.c", "__DATE__ __TIME__"));
        options.emit = bootlift::Emit::Preprocessed { line_markers: false };
        options.c.timestamp = timestamp;
        String::from_utf8(bootlift::compile(&options, &bootlift::host::Native).unwrap().bytes).unwrap()
    };
    assert_eq!(date_at(0), "\"Jan  1 1970\" \"00:00:00\"\n");
    assert_eq!(date_at(1_709_251_199), "\"Feb 29 2024\" \"23:59:59\"\n");
}
