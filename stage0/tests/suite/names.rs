//! Names from a module or a source file stay plain text, and mean nothing to whatever reads the output.

use crate::support::{HOST, Route, Scratch, Way, chosen};

/// What follows a line break in a name, and so must never start a line.
const ESCAPED: &str = "ESCAPED";

/// Each is special to C, LLVM, an assembler, a format, a command or a terminal.
const AWKWARD: [&str; 18] = [
    "a*/b",
    "quote\"'",
    "backslash\\",
    "line\nESCAPED",
    "return\rESCAPED",
    "trigraph??/",
    "escape\x1b[31m",
    "short\u{9b}31m",
    "\x01raw",
    "llvm.trap",
    "llvm.used",
    ".L1",
    "0",
    "int",
    "-o",
    "@file name",
    "%s%n",
    "{exports}$^",
];

/// A module may also have these, which in C would end the name or mean the libc's or the runtime's own.
const RESERVED: [&str; 10] = [
    "",
    "nul\0",
    "flip\u{202e}",
    "main",
    "memcpy",
    "malloc",
    "errno",
    "linux",
    "__wasi_main",
    "__wasi_grants",
];

const TCC: Route = Route::C(&["tcc"]);
/// Under ISO C, trigraphs are replaced.
const GCC: Route = Route::C(&["gcc", "-std=c11", "-w"]);

fn ways() -> impl Iterator<Item = Scratch> {
    let routes = chosen([Route::Native, Route::Llvm, GCC], [Route::Native, Route::Llvm, GCC, TCC]);
    routes
        .into_iter()
        .inspect(|route| println!("by {route:?}"))
        .map(|route| Scratch::on(Way { target: HOST, route }))
}

#[track_caller]
fn assert_plain(text: &str) {
    let steers = |c: char| c.is_control() && c != '\t' || c == '\u{202e}';
    let line = text.split('\n').find(|line| line.contains(steers) || line.starts_with(ESCAPED));
    assert_eq!(line, None);
}

fn wat_string(name: &str) -> String {
    format!("\"{}\"", name.bytes().map(|byte| format!("\\{byte:02x}")).collect::<String>())
}

fn c_string(name: &str) -> String {
    format!("\"{}\"", name.bytes().map(|byte| format!("\\{byte:03o}")).collect::<String>())
}

fn wasm_names() -> impl Iterator<Item = String> {
    AWKWARD.into_iter().chain(RESERVED).map(wat_string)
}

/// `_start` calls through a function of each name, and the last one traps.
fn chain_of_calls() -> String {
    let function = |(nth, name): (usize, String)| {
        let next = nth + 1;
        format!(
            "(func $f{nth} (@name {name}) (export {name}) (local (@name {name}) i32) (call $f{next}))
             (global (@name {name}) (mut i32) (i32.const 0))\n"
        )
    };
    format!(
        "(module (@name {}) {} (func $f{} unreachable) (func (export \"_start\") (call $f0)))",
        wat_string(&AWKWARD.concat()),
        wasm_names().enumerate().map(function).collect::<String>(),
        wasm_names().count()
    )
}

/// Exports each name, as the import of that name from the module of that name.
fn imports_and_exports() -> String {
    let import = |name: String| format!("(func (export {name}) (import {name} {name}) (result i32))\n");
    format!("(module {})", wasm_names().map(import).collect::<String>())
}

#[test]
fn a_modules_names_in_text() {
    let scratch = Scratch::new();
    let file = "a*\nESCAPED\x1b\\.wat";
    for module in [chain_of_calls(), imports_and_exports()] {
        scratch.write(file, module);
        for kind in ["asm", "llvm", "header", "ir", "wasmstack", "wat"] {
            assert_plain(&scratch.bootlift(&[file, "-g", "--emit", kind]).ok());
        }
        assert_plain(&scratch.bootlift(&[file, "-S", "--target=aarch64-linux"]).ok());
        let watched = scratch.bootlift(&[file, "-S", "--time", "--dump-after=dce"]);
        watched.fails(0, &["; after dce", "ms  total"]);
        assert_plain(&watched.stderr);
    }
}

#[test]
fn a_modules_names_in_a_program_and_its_backtrace() {
    for scratch in ways() {
        let ran = scratch.write("m.wat", chain_of_calls()).build(&["m.wat", "-g"]).run("./program", &[]);
        ran.fails(134, &["unreachable"]);
        assert_plain(&ran.stderr);
        if let Route::C(_) = scratch.route {
            assert_plain(&String::from_utf8(scratch.read("printed.c")).unwrap());
        } else {
            ran.fails(134, &["in escape\\u{1b}[31m\n", "in %s%n\n", "in llvm.trap\n", "in malloc\n"]);
        }
    }
}

#[test]
fn a_modules_names_in_a_library() {
    let scratch = Scratch::new();
    scratch.write("m.wat", imports_and_exports());
    let refused = scratch.bootlift(&["m.wat", "-xc", "/dev/null"]);
    refused.fails(1, &[]);
    assert_plain(&refused.stderr);

    scratch.bootlift(&["-O0", "-c", "m.wat"]).ok();
    let header = scratch.bootlift(&["--emit=header", "m.wat"]).ok();
    let calls = header.lines().filter_map(|line| line.strip_prefix("enum m_status m_call_")?.split_once('('));
    let (mut functions, mut imports, mut checks) = (String::new(), String::new(), String::new());
    for (nth, (name, _)) in calls.enumerate() {
        functions += &format!("static uint32_t f{nth}(void) {{ return {nth}; }}\n");
        imports += &format!("f{nth}, ");
        checks += &format!("right += !m_call_{name}(&result) && result == {nth};\n");
    }
    let host = format!(
        "{header}{functions}int main(void) {{ uint32_t result, right = 0;
         m_instantiate(&(struct m_imports){{{imports}}});\n{checks}return right; }}"
    );
    scratch.write("host.c", host).gcc(&["-std=c11", "host.c", "m.o", "-o", "host"]).ok();
    assert_eq!(scratch.run("./host", &[]).status as usize, wasm_names().count());
}

/// Has a function and a variable with each name as its label, in a file of that name, and prints those.
fn labelled_c() -> String {
    let (mut text, mut calls) = ("int puts(const char *);\n".to_string(), String::new());
    for (nth, name) in AWKWARD.map(c_string).iter().enumerate() {
        text += &format!(
            "#line 1 {name}\nstatic const char *volatile v{nth} __asm__({name} \"v\") = __FILE__;
             static void f{nth}(void) __asm__({name});\nstatic void f{nth}(void) {{ puts(v{nth}); }}\n"
        );
        calls += &format!("f{nth}(); ");
    }
    format!("{text}int main(void) {{ {calls}}}\n")
}

#[test]
fn labels_and_file_names_in_c() {
    let expected = AWKWARD.join("\n") + "\n";
    for scratch in ways() {
        assert_eq!(
            scratch.write("p.c", labelled_c()).build(&["p.c", "-g"]).run("./program", &[]).ok(),
            expected
        );
    }
    let scratch = Scratch::new();
    scratch.write("p.c", labelled_c());
    for kind in ["-S", "--emit=llvm", "--emit=c", "--emit=ir", "--emit=wat", "-E"] {
        assert_plain(&scratch.bootlift(&["p.c", "-g", kind]).ok());
    }
    scratch.bootlift(&["p.c", "-o", "p.i"]).ok();
    assert_eq!(scratch.build_and_run(&["p.i", "-O0"]).ok(), expected);
    // In an object it would be another symbol, `a`.
    scratch
        .write("nul.c", "int f __asm__(\"a\\0b\");")
        .bootlift(&["-c", "nul.c"])
        .fails(1, &["nul.c:1", "null"]);
}

#[test]
fn names_that_are_keywords_or_the_libcs_elsewhere() {
    let names =
        "inline restrict asm typeof bool true nullptr linux unix memcpy abort sqrt errno int32_t NULL";
    let define =
        |name| format!("static int {name}(int x) {{ static volatile int one = 1; return x + one; }}\n");
    let calls: String = names.split(' ').map(|name| format!("n = {name}(n); ")).collect();
    let source = names.split(' ').map(define).collect::<String>()
        + &format!("int main(void) {{ int n = 0; {calls}return n; }}");
    for scratch in ways() {
        let ran = scratch.write("p.c", &source).build(&["p.c", "-std=c89", "-O0"]).run("./program", &[]);
        assert_eq!(ran.status as usize, names.split(' ').count());
    }
}

#[test]
fn messages() {
    let scratch = Scratch::new();
    let raw = "\x1b]0;title\x07 \u{9b}2J \u{202e}";
    let string = c_string(&AWKWARD.concat());
    let sources = [
        format!("#error {raw}"),
        format!("#include \"{raw}\""),
        format!("#line 1 {string}\nint x = /* {raw} */ y;"),
        format!("_Static_assert(0, {string});"),
        format!("int f(void) __asm__({string}); int main(void) {{ return f(); }}"),
        format!("int main(void) {{ __asm__({string}); }}"),
        format!("int x __attribute__((section({string})));"),
    ];
    let file = format!("{raw}\nESCAPED.c");
    for source in sources {
        let ran = scratch.write(&file, source).bootlift(&[&file]);
        ran.fails(1, &["error"]);
        assert_plain(&ran.stderr);
    }
    let object = format!("{raw}\nESCAPED.o");
    for arguments in
        [["-c", &object], ["-v", &object], ["-v", &format!("-I{raw}")], ["-c", &format!("-{raw}")]]
    {
        let ran = scratch.bootlift(&[&arguments[..], &["-xc", "/dev/null"]].concat());
        assert!(ran.stderr.contains("title"), "{ran:?}");
        assert_plain(&ran.stderr);
    }
}

#[test]
fn make_reads_the_names_in_a_rule() {
    let scratch = Scratch::new();
    let headers = ["a b.h", "$(error x).h", "a#b.h", "a:b.h", "a\\ b.h", "a\\b.h", "a=b.h"];
    let includes: String = headers.iter().map(|name| format!("#include \"{name}\"\n")).collect();
    for name in headers {
        scratch.write(name, "");
    }
    scratch.write("p.c", includes).bootlift(&["-c", "-MD", "-MP", "p.c"]).ok();
    scratch.write("Makefile", "include p.d\np.o:\n\t$(info $^)\n");
    let listed = scratch.run("make", &["-Bs", "--no-print-directory", "p.o"]).ok();
    assert_eq!(listed.lines().next(), Some(&*format!("p.c {}", headers.join(" "))));

    for name in ["a;command.c", "a!=command.c", "a\nb.c", "a\x1b.c"] {
        let ran = scratch.write(name, "").bootlift(&["-M", name]);
        ran.fails(1, &["a makefile rule cannot name"]);
        assert_plain(&ran.stderr);
    }
}

#[test]
fn llvm_is_started_with_no_name_from_an_input() {
    let scratch = Scratch::new();
    for tool in ["opt-19", "llc-19"] {
        let script = format!("#!/bin/sh\nprintf '%s\\n' \"$@\" >>log\nexec {tool} \"$@\"\n");
        scratch.write_program(&format!("tools/{tool}"), script);
    }
    let arguments_for = |input: &str, source: &str, output: &str| {
        scratch.write("log", "").write(input, source);
        let start = ["BOOTLIFT_LLVM=tools", env!("CARGO_BIN_EXE_bootlift"), "--opt-remarks", "-c"];
        let ran = scratch.run("env", &[&start[..], &["-o", output, "--", input]].concat());
        ran.fails(0, &[]);
        assert_plain(&ran.stderr);
        String::from_utf8(scratch.read("log")).unwrap()
    };
    let usual = arguments_for("p.c", "int x;", "p.o");
    assert!(usual.contains("-filetype=obj"));
    assert_eq!(arguments_for("-o @x $(y).c", &labelled_c(), "@-a b.o"), usual);
    assert!(scratch.path("@-a b.o").exists());
}

#[test]
fn a_module_named_as_the_standard_output_becomes_a_file() {
    let scratch = Scratch::new();
    scratch.write("-.wat", "(module (func (export \"_start\")))");
    assert_eq!(scratch.bootlift(&["-O0", "./-.wat"]).ok(), "");
    scratch.run("./-", &[]).ok();
}
