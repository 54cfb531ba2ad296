//! The driver: options, the naming and writing of outputs, and behaving as `cc` does.

use std::fs;
use std::os::unix::fs::symlink;

use crate::support::{Scratch, words};

const HELLO: &str = "#include <stdio.h>\nint main(void) { puts(\"hello\"); }\n";
const EXITS_WITH_7: &str = r#"(module (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
    (memory (export "memory") 1) (func (export "_start") (call $exit (i32.add (i32.const 3) (i32.const 4)))))"#;

fn with_sources() -> Scratch {
    let scratch = Scratch::new();
    scratch
        .write("hello.c", HELLO)
        .write("src/seven.wat", EXITS_WITH_7)
        .write("src/main.c", "#include \"two.h\"\nint main(void) { return two() + 1; }\n")
        .write("src/two.h", "#include <stddef.h>\nint two(void);\n")
        .write("src/two.c", "int two(void) { return 2; }\n");
    scratch
}

fn listing(scratch: &Scratch) -> Vec<String> {
    let entries = fs::read_dir(scratch.path("")).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn queries() {
    let scratch = Scratch::new();
    assert_eq!(scratch.bootlift(&["--version"]).ok(), concat!("bootlift ", env!("CARGO_PKG_VERSION"), "\n"));
    assert_eq!(
        scratch.bootlift(&["-dumpmachine", "--target", "x86_64-unknown-linux-gnu"]).ok(),
        "x86_64-linux\n"
    );
    assert_eq!(
        scratch.bootlift(&words("-dumpmachine --target=aarch64-linux-gnu -march=armv8-a")).ok(),
        "aarch64-linux\n"
    );
    assert!(scratch.bootlift(&["--help"]).ok().contains("--dir HOST[::GUEST]"));
}

#[test]
fn the_manual_has_every_option_of_the_help() {
    let manual = include_str!("../../../docs/command-line.md");
    for line in bootlift::help().lines().filter(|line| line.starts_with("  -")) {
        let name = line.trim_start().split([' ', ',']).next().unwrap();
        assert!(manual.contains(&format!("`{name}")), "docs/command-line.md lacks {name}");
    }
}

#[test]
fn bad_usage_is_refused_by_name() {
    let scratch = with_sources();
    scratch.bootlift(&[]).fails(2, &["no input files"]);
    scratch.bootlift(&words("-c hello.c src/two.c -o both.o")).fails(2, &["several inputs"]);
    scratch.bootlift(&words("hello.c --target=riscv64-linux")).fails(2, &["riscv64-linux", "x86_64-linux"]);
    scratch.bootlift(&words("hello.c --target=aarch64-linux -march=x86-64-v3")).fails(2, &["armv8-a"]);
    scratch.write("loop", "@loop").bootlift(&["@loop"]).fails(2, &["response files"]);
    let refused = "--bogus -o -j0 -O99 -std=c++17 -xc++ --emit=bogus --backend=bogus --libc=musl -Tscript \
                   -march=i686 -m32 -fshort-enums -fsanitize=address -Wl,--emit-relocs --dir=::x --env==1 \
                   --dump-after=bogus --sandbox=yes";
    for option in refused.split(' ') {
        scratch.bootlift(&["hello.c", option]).fails(2, &[&format!("'{option}'")]);
    }
    assert_eq!(listing(&scratch), ["hello.c", "loop", "src"]);
}

#[test]
fn bad_input_leaves_the_old_output() {
    let scratch = with_sources();
    let wasm = wat::parse_str(EXITS_WITH_7).unwrap();
    scratch
        .write("cut.wasm", &wasm[..wasm.len() / 2])
        .write("notes.txt", "text")
        .write("broken.o", b"\x7fELF")
        .write("wide.c", b"\xff\xfei\0")
        .write("out", "old");
    let cases = [
        ("missing.c gone.c", "cannot read 'gone.c'"),
        ("src", "cannot read 'src'"),
        ("notes.txt", "unknown kind of input"),
        ("wide.c", "UTF-16"),
        ("cut.wasm", "cut.wasm"),
        ("hello.c broken.o", "broken.o"),
        ("hello.c -lmissing", "libmissing.a"),
        ("src/main.c", "two"),
        ("hello.c --sandbox", "only to a wasm input"),
        ("hello.c --emit=wasmssa", "needs a wasm input"),
        ("src/seven.wat src/seven.wat", "only one wasm module"),
    ];
    for (inputs, message) in cases {
        scratch.bootlift(&words(&format!("{inputs} -o out"))).fails(1, &[message]);
        assert_eq!(scratch.read("out"), b"old");
    }
    scratch.bootlift(&words("hello.c -o missing/out")).fails(1, &["cannot write 'missing/out'"]);
    scratch.bootlift(&words("hello.c -o src")).fails(1, &["cannot write 'src'"]);
    scratch.bootlift(&words("hello.c -o /dev/full")).fails(1, &["No space left"]);
}

#[test]
fn default_output_names() {
    let scratch = with_sources();
    for line in ["hello.c", "src/seven.wat", "-c src/main.c src/two.c", "-fsyntax-only hello.c"] {
        assert_eq!(scratch.bootlift(&words(line)).ok(), "");
    }
    assert_eq!(listing(&scratch), ["a.out", "hello.c", "main.o", "seven", "src", "two.o"]);
    assert_eq!(scratch.run("./a.out", &[]).ok(), "hello\n");
    assert_eq!(scratch.run("./seven", &[]).status, 7);
    assert_eq!(scratch.build_and_run(&["main.o", "two.o"]).status, 3);
}

#[test]
fn a_default_name_spares_the_users_files() {
    let scratch = with_sources();
    scratch.write("hello.c.wat", EXITS_WITH_7).bootlift(&words("hello.c -o ours")).ok();
    scratch.bootlift(&words("src/seven.wat -o seven.c")).ok();
    scratch.gcc(&words("-static seven.c -lm -o theirs")).ok();
    let compiler = fs::read(env!("CARGO_BIN_EXE_bootlift")).unwrap();
    let cases: [(&str, &str, &[u8]); 11] = [
        ("hello.c.wat", "hello.c", HELLO.as_bytes()),
        ("src/seven.wat", "seven", b"#!/bin/sh\n"),
        ("src/seven.wat", "seven", &scratch.read("ours")),
        ("src/seven.wat", "seven", &scratch.read("theirs")),
        ("src/seven.wat", "seven", &compiler),
        ("src/seven.wat", "seven", b"\x7fELF"),
        ("hello.c", "a.out", b"the answer to a.in\n"),
        ("-c hello.c", "hello.o", b"notes"),
        ("-c -MD src/two.c", "two.d", b"import two : two;\n"),
        ("-c -MD src/two.c", "two.d", b"Note: my own\n"),
        ("-c -MD src/two.c -o trace.o", "trace.d", b"syscall:::entry { @[execname] = count() }\n"),
    ];
    for (line, name, contents) in cases {
        scratch.write(name, contents).bootlift(&words(line)).fails(1, &[&format!("would replace '{name}'")]);
        assert!(scratch.read(name) == contents, "{line}");
    }
    assert!(!scratch.path("two.o").exists());
    scratch.bootlift(&words("src/seven.wat -o seven")).ok();
    scratch.bootlift(&words("-c -MD -MF two.d src/two.c")).ok();
}

#[test]
fn a_default_name_replaces_an_earlier_build() {
    let scratch = with_sources();
    let settings =
        ["-s", "--target=aarch64-linux", "-s --target=aarch64-macos", "-s -O1 --backend=llvm", "-O0"];
    for setting in settings {
        scratch.bootlift(&words(&format!("src/seven.wat {setting}"))).ok();
    }
    scratch.run("strip", &["seven"]).ok();
    scratch.bootlift(&["src/seven.wat"]).ok();
    assert_eq!(scratch.run("./seven", &[]).status, 7);

    for earlier in ["gcc hello.c", "gcc -c -MD -MP src/main.c", "clang-19 -c -flto -MD -MT other src/two.c"] {
        scratch.run("env", &words(earlier)).ok();
    }
    scratch.write("hello.o", "").bootlift(&words("-c -MD src/main.c src/two.c hello.c")).ok();
    scratch.bootlift(&words("hello.c --target=wasm32-wasip1")).ok();
    scratch.bootlift(&words("main.o two.o")).ok();
    assert_eq!(scratch.run("./a.out", &[]).status, 3);
}

#[test]
fn kinds_of_text() {
    let scratch = with_sources();
    let text = |line: &str| scratch.bootlift(&words(line)).ok();
    assert!(text("-S src/two.c").contains("ret"));
    assert!(text("--emit wasmstack src/seven.wat").contains("i32.const 3"));
    scratch.write("SEVEN.WAT", EXITS_WITH_7);
    assert!(text("--emit=wasmssa SEVEN.WAT").contains("call"));
    assert_eq!(ir::text::parse(&text("--emit=ir src/main.c")).unwrap().funcs.len(), 1);
    text("src/two.c -o two.s");
    assert_eq!(scratch.read("two.s"), text("--emit=asm src/two.c").as_bytes());
}

#[test]
fn inputs_are_never_overwritten() {
    let scratch = with_sources();
    let wasm = wat::parse_str(EXITS_WITH_7).unwrap();
    scratch.write("module", &wasm);
    symlink("hello.c", scratch.path("link")).unwrap();
    for line in
        ["hello.c -o link", "-E hello.c -o ./hello.c", "-c src/main.c -o src/two.h", "module -o module"]
    {
        scratch.bootlift(&words(line)).fails(1, &["would overwrite"]);
    }
    scratch.bootlift(&words("hello.c -o hello.c")).fails(1, &["would overwrite"]);
    scratch.bootlift(&words("-c hello.c -MD -MF hello.c")).fails(1, &["would overwrite"]);
    assert_eq!((scratch.read("hello.c"), scratch.read("module")), (HELLO.into(), wasm));
}

#[test]
fn outputs_are_replaced_and_links_and_devices_are_kept() {
    let scratch = with_sources();
    scratch.write("src/real", "old");
    fs::hard_link(scratch.path("src/real"), scratch.path("other")).unwrap();
    symlink("src/real", scratch.path("link")).unwrap();
    scratch.bootlift(&words("hello.c -o link")).ok();
    assert!(scratch.path("link").is_symlink());
    assert_eq!(scratch.run("./src/real", &[]).ok(), "hello\n");
    assert_eq!(scratch.read("other"), b"old");

    scratch.bootlift(&words("hello.c -o /dev/null")).ok();
    let script = "echo first; \"$0\" -E -P src/two.c -o /dev/fd/1";
    scratch.run("sh", &["-c", &format!("({script}) > log"), env!("CARGO_BIN_EXE_bootlift")]).ok();
    assert_eq!(scratch.read("log"), b"first\nint two(void) { return 2; }\n");
}

#[test]
fn a_replaced_output_leaves_no_file_behind() {
    let scratch = with_sources();
    scratch.write("out/two.o", "old").bootlift(&words("-c src/two.c -o out/two.o")).ok();
    assert!(scratch.read("out/two.o").starts_with(b"\x7fELF"));
    assert_eq!(fs::read_dir(scratch.path("out")).unwrap().count(), 1);
}

#[test]
fn closed_standard_streams_are_empty() {
    let scratch = with_sources();
    let script = "\"$0\" -E -P -xc - -o out.i <&- >&- 2>&-";
    scratch.run("sh", &["-c", script, env!("CARGO_BIN_EXE_bootlift")]).ok();
    assert_eq!(scratch.read("out.i"), b"");
}

#[test]
fn stdin_response_files_and_harmless_flags() {
    let scratch = Scratch::new();
    scratch.write("outer", "-o 'my program'\r\n@inner").write("inner", r#"-DTEXT=\"a\ b\" "-xc" -"#);
    let flags = "@outer -pipe -g -fPIC -fno-strict-aliasing -fstack-protector-strong -m64 -mtune=generic -pedantic \
                 -Wall -Wl,-z,now,--gc-sections -static -pthread -lm -lpthread -ldl -lrt";
    let source = b"#include <stdio.h>\nint main(void) { puts(TEXT); }";
    scratch.run_with_input(env!("CARGO_BIN_EXE_bootlift"), &words(flags), source).ok();
    assert_eq!(scratch.run("./my program", &[]).ok(), "a b\n");
}

#[test]
fn libraries_are_searched_for() {
    let scratch = with_sources();
    scratch.bootlift(&words("-c src/two.c")).ok();
    scratch.run("ar", &words("rcs src/libtwo.a two.o")).ok();
    assert_eq!(scratch.build_and_run(&words("src/main.c -L. -L src -ltwo")).status, 3);
}

#[test]
fn makefile_rules() {
    let scratch = with_sources();
    let rule = |name: &str| String::from_utf8(scratch.read(name)).unwrap().replace(" \\\n", "");
    scratch.bootlift(&words("-c -MD src/main.c")).ok();
    assert_eq!(rule("main.d"), "main.o: src/main.c src/two.h\n");
    scratch.bootlift(&["-c", "-MMD", "-MP", "src/main.c", "-o", "src/a b.o"]).ok();
    assert_eq!(rule("src/a b.d"), "src/a\\ b.o: src/main.c src/two.h\nsrc/two.h:\n");
    scratch.bootlift(&words("-c -Wp,-MD,deps -MT x -MQ $y src/two.c")).ok();
    assert_eq!(rule("deps"), "x $$y: src/two.c\n");

    scratch.write("user.c", "#include <two.h>\n");
    assert_eq!(scratch.bootlift(&words("-MM -isystem src user.c")).ok(), "user.o: user.c\n");
    assert_eq!(scratch.bootlift(&words("-M -isystem src user.c")).ok(), "user.o: user.c src/two.h\n");
}

#[test]
fn the_output_does_not_depend_on_threads_or_watching() {
    let scratch = Scratch::new();
    let function = |n| format!("int f{n}(int x) {{ int s = 0; while (x--) s += x * {n} ^ s; return s; }}\n");
    scratch.write("many.c", (0..1000).map(function).collect::<String>());
    scratch.bootlift(&words("-c many.c -j1 -o one.o")).ok();
    let pass = opt::pass_names().last().unwrap();
    let watched =
        scratch.bootlift(&words(&format!("-c many.c -j4 -o four.o --time --verify --dump-after={pass}")));
    watched.fails(0, &["ms  C front end", "ms  total", &format!("; after {pass}")]);
    assert!(scratch.read("one.o") == scratch.read("four.o"));
}

#[test]
fn thousands_of_files_each_get_their_object() {
    let (scratch, count) = (Scratch::new(), if crate::support::is_full_run() { 20_000 } else { 2000 });
    let names = Vec::from_iter((0..count).map(|nth| format!("f{nth}.c")));
    names.iter().zip(0..).for_each(|(name, nth)| _ = scratch.write(name, format!("int number_{nth}_ = 1;")));
    scratch.write("list", names.join("\n"));
    // The second time, each output must be told from every input.
    for _ in 0..2 {
        scratch.bootlift(&["-c", "@list"]).ok();
    }
    for nth in 0..count {
        let object = scratch.read(&format!("f{nth}.o"));
        assert!(String::from_utf8_lossy(&object).contains(&format!("number_{nth}_")), "f{nth}.o");
    }
}

#[test]
fn no_output_replaces_the_input_of_another_compile() {
    let (scratch, names) = (Scratch::new(), Vec::from_iter((0..50).map(|nth| format!("f{nth}.c"))));
    names.iter().for_each(|name| _ = scratch.write(name, "int x;"));
    let arguments = Vec::from_iter(names.iter().map(String::as_str).chain(["-c"]));
    scratch.bootlift(&arguments).ok();
    scratch.bootlift(&arguments).ok();
    fs::remove_file(scratch.path("f3.o")).unwrap();
    std::os::unix::fs::symlink("f40.c", scratch.path("f3.o")).unwrap();
    scratch.bootlift(&arguments).fails(1, &["the output 'f3.o' would overwrite the input 'f40.c'"]);
    assert_eq!(scratch.read("f40.c"), b"int x;");
}
