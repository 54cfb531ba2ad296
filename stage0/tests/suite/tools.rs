//! `cc`, `as`, `ld`, `ar`, `ranlib`, `nm` and `strip`.
//!
//! Each script in `tests/tools` must print the same with ours as with GNU's, for both Linux targets, and complain of
//! nothing. In it `$GCC` is always GNU's, and `$BUNDLED` is the flag for a static libc. Each script in
//! `tests/toolchain` must print what is recorded beside it.

use std::fs;
use std::os::unix::fs::symlink;

use crate::support::{HOST, Scratch, TESTS, assert_holds, scratches, words};

const BOOTLIFT: &str = env!("CARGO_BIN_EXE_bootlift");
const TOOLS: [&str; 7] = ["cc", "as", "ld", "ar", "ranlib", "nm", "strip"];

#[track_caller]
fn transcript(scratch: &Scratch, script: &str, is_ours: bool) -> String {
    let (triple, work) = (format!("{}-gnu", scratch.target), if is_ours { "ours" } else { "gnu" });
    let emulator =
        if scratch.target == HOST { String::new() } else { format!("qemu-aarch64 -L /usr/{triple}") };
    let bundled = if is_ours { "--libc=bundled" } else { "-static" };
    let mut settings =
        vec![format!("GCC={triple}-gcc"), format!("RUN={emulator}"), format!("BUNDLED={bundled}")];
    for tool in TOOLS {
        let link = scratch.path(format!("{triple}-{tool}"));
        let program = match tool {
            _ if is_ours => symlink(BOOTLIFT, &link).map(|()| link.display().to_string()).unwrap(),
            "cc" => format!("{triple}-gcc"),
            _ => format!("{triple}-{tool}"),
        };
        settings.push(format!("{}={program}", tool.to_uppercase()));
    }
    fs::create_dir(scratch.path(work)).unwrap();
    let (settings, script) = (settings.iter().map(String::as_str), format!("{TESTS}/tools/{script}.sh"));
    let ran = scratch.run(
        "env",
        &Vec::from_iter(["-C", work, "LC_ALL=C"].into_iter().chain(settings).chain(["bash", &script])),
    );
    assert_eq!(ran.stderr, "", "with {work}");
    ran.ok()
}

macro_rules! scripts {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            for scratch in scratches() {
                let [expected, actual] = [false, true].map(|is_ours| transcript(&scratch, &stringify!($name).replace('_', "-"), is_ours));
                assert!(!expected.is_empty());
                actual.lines().zip(expected.lines()).for_each(|(ours, right)| assert_eq!(ours, right));
                assert_eq!(actual, expected);
            }
        }
    )*};
}

scripts!(
    archives,
    assembler,
    compressed_debug,
    driver,
    exports,
    indirect_functions,
    keywords,
    linker,
    older_constructors,
    partial_links,
    preprocessor,
    rebinding,
    static_glibc,
    stripping,
    symbol_versions,
    symbols,
    thin_archives,
    unwind_records
);

#[test]
fn recorded_builds_print_what_they_did_with_gcc() {
    let paths = fs::read_dir(format!("{TESTS}/toolchain")).unwrap().map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "sh")) {
        let script = fs::read_to_string(&path).unwrap();
        let libc = if script.contains("Needs --libc=system") { "system" } else { "bundled" };
        let ran = Scratch::new().run("env", &[&format!("CC={BOOTLIFT} --libc={libc}"), "sh", "-c", &script]);
        let expected = fs::read_to_string(path.with_extension("out")).unwrap();
        assert_eq!(format!("{}exit {}\n", ran.stdout, ran.status), expected, "{path:?}: {}", ran.stderr);
    }
}

#[test]
fn one_command_makes_the_links_and_replaces_nothing() {
    let scratch = Scratch::new();
    for _ in 0..2 {
        scratch.bootlift(&words("--link-tools deep/bin")).ok();
    }
    for tool in TOOLS {
        let answer = scratch.bootlift(&[tool, "--version"]).ok();
        assert_holds(&answer, &["bootlift"]);
        for name in [format!("./deep/bin/{tool}"), format!("./deep/bin/bootlift-{tool}")] {
            assert_eq!(scratch.run(&name, &["--version"]).ok(), answer);
        }
    }
    scratch
        .write("taken/ld", "mine")
        .bootlift(&words("--link-tools taken"))
        .fails(1, &["'taken/ld'", "exists"]);
    assert_eq!(scratch.read("taken/ld"), b"mine");
}

#[test]
fn cc_falls_back_on_the_bundled_libc() {
    let scratch = Scratch::new();
    scratch.write(
        "a.c",
        "#include <stdio.h>\n#ifdef __GLIBC__\n#error glibc\n#endif\nint main(void) { puts(\"hi\"); }",
    );
    scratch.bootlift(&words("cc a.c")).fails(1, &["#error glibc"]);
    scratch.bootlift(&words("cc --target=x86_64-macos -c a.c")).ok();
    // A module may be called as a tool is.
    scratch.write("ar", wat::parse_str("(module (func (export \"_start\")))").unwrap());
    scratch.bootlift(&words("ar -o lifted")).ok();
    scratch.run("./lifted", &[]).ok();
}

#[test]
fn ar_indexes_objects_for_every_target() {
    for target in [ir::Target::X86_64Macos, ir::Target::Wasm32Wasi] {
        let scratch = Scratch::on(target);
        scratch
            .write("a.c", "int a(void) { return 7; }")
            .write("main.c", "int a(void); int main(void) { return a(); }");
        scratch.bootlift(&words("-c a.c")).ok();
        scratch.run(BOOTLIFT, &words("ar rcs liba.a a.o")).ok();
        assert_holds(&scratch.run("llvm-nm-19", &words("--print-armap liba.a")).ok(), &["a in a.o"]);
        assert_eq!(scratch.build_and_run(&words("main.c liba.a")).status, 7);
    }
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    let scratch = Scratch::new();
    scratch.write("a.c", "int main(void) {}").bootlift(&words("-c a.c")).ok();
    let cases = [
        ("ld a.o --emit-relocs", 2, "'--emit-relocs'"),
        ("ld a.o -emit-relocs", 2, "'-emit-relocs'"),
        ("ld a.o -T script", 2, "places sections"),
        ("ld a.o -m elf_i386", 2, "elf_x86_64"),
        ("ld a.o --defsym a=b*2", 2, "NAME=SYMBOL+NUMBER"),
        ("ld a.o -z max-page-size=5000", 2, "power of two"),
        ("ld a.o -e main -Ttext-segment=1234", 1, "0x1234"),
        ("ld -r a.o --wrap main", 2, "'--wrap'"),
        ("ld -r a.c", 1, "a.c"),
        ("cc a.c -MG", 2, "'-MG'"),
        ("cc a.c -masm=intel", 2, "'-masm=intel'"),
        ("cc a.c --libc=bundled -Wl,--wrap=main", 2, "'--wrap=main'"),
        ("cc a.c --target=x86_64-macos -Wl,-Map=map", 2, "'-Map'"),
        ("as --32", 2, "'--32'"),
        ("as a.s b.s", 2, "one file"),
        ("ar -M", 2, "'-M'"),
        ("ar rt a.a", 2, "one of the operations"),
        ("nm --demangle a.o", 2, "'--demangle'"),
        ("strip --only-keep-debug a.o", 2, "'--only-keep-debug'"),
        ("strip -R .text* a.o", 1, "refers to the section"),
    ];
    for (line, status, message) in cases {
        scratch.bootlift(&words(line)).fails(status, &[message]);
    }
}

/// No tool may panic on a damaged file.
#[test]
fn damaged_files_get_an_answer() {
    let scratch = Scratch::new();
    scratch
        .write("a.c", "_Thread_local int x; int f(void) { return x; }")
        .gcc(&words("-g -gz -fPIC -c a.c"))
        .ok();
    scratch.bootlift(&words("-shared a.o -o a.so")).ok();
    let mut random = crate::support::Random::new(1);
    for round in 0..200 {
        let mut bytes = scratch.read(["a.o", "a.so"][round % 2]);
        for _ in 0..12 {
            let at = bytes.len() - 1 - random.below(bytes.len().min(3000));
            bytes[at] = [0, 1, 9, 0x80, 0xff][random.below(5)];
        }
        scratch.write("bad.o", bytes);
        for line in
            ["nm bad.o", "nm -D bad.o", "strip -g bad.o -o out", "ld -r bad.o -o out", "ar rc out.a bad.o"]
        {
            let ran = scratch.bootlift(&words(line));
            assert!(ran.status < 2, "round {round}, {line}: {}", ran.stderr);
        }
    }
}
