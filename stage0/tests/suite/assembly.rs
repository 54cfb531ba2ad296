//! Files of assembly, the `asm` of C that needs a whole assembler, and `-S` as an assembler's input.

use ir::{Arch, Target};

use crate::language::sources;
use crate::support::{
    LEVELS, Route, Scratch, TESTS, Way, assert_holds, chosen, macos_scratches, scratches, words,
};

const SUM: &str = "8642 #define START\n";

fn path(name: &str) -> String {
    format!("{TESTS}/assembly/{name}")
}

/// The programs of the language's tests: a few, or all.
fn programs() -> Vec<String> {
    let is_sample =
        |source: &String| ["/control.c", "/data.c", "/atomics.c"].iter().any(|name| source.ends_with(name));
    let mut programs = chosen(sources("language").into_iter().filter(is_sample), sources("language"));
    programs.push(path("inline.c"));
    programs
}

fn compile(scratch: &Scratch, arguments: &[&str]) {
    scratch.bootlift(arguments).ok();
}

/// Links with the system's libc, and gives what the program prints.
fn with_system_libc(scratch: &Scratch, arguments: &[&str]) -> String {
    scratch.build(&[&["--libc=system"], arguments].concat());
    crate::system_libc::start_with(scratch, "program", &[]).stdout
}

fn reference(scratch: &Scratch, source: &str) -> String {
    scratch.gcc(&["-w", source, "-o", "reference", "-lm", "-latomic", "-pthread"]).ok();
    scratch.run("./reference", &[]).stdout
}

#[test]
fn a_file_of_assembly_joins_every_kind_of_output() {
    let (c, assembly, include) = (path("sum.c"), path("sum.S"), format!("-I{}", path("")));
    for scratch in scratches().chain(macos_scratches()) {
        assert_eq!(scratch.build_and_run(&[&include, &c, &assembly]).ok(), SUM);
        compile(&scratch, &[&include, "-c", &assembly]);
        compile(&scratch, &[&include, &assembly, "-o", "libsum.a"]);
        assert_eq!(scratch.build_and_run(&[&c, "sum.o"]).ok(), SUM);
        assert_eq!(scratch.build_and_run(&[&c, "libsum.a"]).ok(), SUM);
    }
    for scratch in scratches() {
        compile(&scratch, &["-E", &assembly, "-o", "plain.s"]);
        compile(&scratch, &[&include, "-c", "plain.s", "-g", "-MD"]);
        assert_holds(&String::from_utf8(scratch.read("plain.d")).unwrap(), &["sum.h"]);
        scratch.gcc(&[&c, "plain.o", "-o", "linked", "-Wl,--fatal-warnings"]).ok();
        assert_eq!(scratch.run("./linked", &[]).ok(), SUM);
        assert_holds(&scratch.run("readelf", &words("--debug-dump=decodedline linked")).ok(), &["sum.S"]);
        assert_eq!(with_system_libc(&scratch, &[&include, &c, &assembly]), SUM);
    }
}

#[test]
fn inline_assembly_behaves_as_with_gcc() {
    let source = path("inline.c");
    for target in Target::LINUX {
        let scratch = Scratch::on(target);
        let expected = reference(&scratch, &source);
        assert_holds(&expected, &["hello; # there 108\n-5 0 5\n", "\n1042\n"]);
        for options in LEVELS {
            assert_eq!(scratch.build_and_run(&[options, &source]).ok(), expected, "{options} for {target}");
        }
        assert_eq!(
            Scratch::on(Way { target, route: Route::Llvm }).build_and_run(&[&source]).ok(),
            expected,
            "LLVM for {target}"
        );
        assert_eq!(with_system_libc(&scratch, &[&source]), expected);
        compile(&scratch, &["-c", &source]);
        scratch.gcc(&words("inline.o -o linked")).ok();
        assert_eq!(scratch.run("./linked", &[]).ok(), expected);
    }
}

#[test]
fn a_listing_gives_the_same_program_with_either_assembler() {
    for (scratch, source) in scratches()
        .flat_map(|scratch| programs().into_iter().map(move |it| (Scratch::on(scratch.target), it)))
    {
        let expected = reference(&scratch, &source);
        for options in ["-O0 -g", "-O2 -fPIC"] {
            scratch
                .bootlift(&[&words(options)[..], &words("-w --libc=system -S -o out.s"), &[&source]].concat())
                .ok();
            scratch
                .gcc(&words(
                    "out.s -o by-gnu -lm -latomic -pthread -Wa,--fatal-warnings -Wl,--fatal-warnings",
                ))
                .ok();
            assert_eq!(scratch.run("./by-gnu", &[]).stdout, expected, "{source} with {options}");
            assert_eq!(with_system_libc(&scratch, &["out.s", "-lm"]), expected, "{source} with {options}");
        }
    }
}

#[test]
fn a_listing_for_macos_gives_the_same_program() {
    for scratch in macos_scratches() {
        let source = format!("{TESTS}/language/control.c");
        let expected = scratch.build_and_run(&["-w", &source]).stdout;
        compile(&scratch, &["-w", "-S", &source, "-o", "out.s"]);
        assert_eq!(scratch.build_and_run(&["out.s"]).stdout, expected);
        let target = format!("--target={}-apple-macos12", scratch.target.architecture());
        scratch.run("clang-19", &[&target, "-c", "out.s"]).ok();
        assert_eq!(scratch.build_and_run(&["out.o"]).stdout, expected);
    }
}

#[test]
fn what_other_compilers_write_is_assembled() {
    for (scratch, source) in scratches()
        .flat_map(|scratch| programs().into_iter().map(move |it| (Scratch::on(scratch.target), it)))
    {
        let is_plain =
            scratch.target.arch() == Arch::X86_64 && !source.contains("asm") && !source.contains("inline");
        let check = |options: &str| {
            let expected = reference(&scratch, "out.s");
            compile(&scratch, &words("-c out.s"));
            scratch.gcc(&words("out.o -o linked -lm -latomic -pthread")).ok();
            assert_eq!(scratch.run("./linked", &[]).stdout, expected, "{source} with {options}");
            assert_eq!(scratch.run("readelf", &words("--debug-dump=info,line,frames,loc linked")).stderr, "");
        };
        for options in ["-O2 -g -fPIC"].into_iter().chain(is_plain.then_some("-O1 -masm=intel")) {
            scratch.gcc(&[&words(options)[..], &words("-w -S -o out.s"), &[&source]].concat()).ok();
            check(options);
        }
    }
    for scratch in scratches() {
        let source = format!("{TESTS}/language/calls.c");
        let target = format!("--target={}-linux-gnu", scratch.target.architecture());
        scratch
            .run("clang-19", &[&target, "-Wno-implicit-int", "-O2", "-g", "-S", &source, "-o", "out.s"])
            .ok();
        scratch.run("clang-19", &[&target, "-c", "out.s"]).ok();
        assert_eq!(with_system_libc(&scratch, &["out.s", "-lm"]), reference(&scratch, "out.o"));
    }
}

#[test]
fn errors_name_the_line_of_the_source() {
    let scratch = Scratch::new();
    scratch.write("bad.S", "#include <limits.h>\n#define TWO nop; nop\nTWO\n    frob\n");
    scratch.bootlift(&words("-c bad.S")).fails(1, &["bad.S:4: error: unknown instruction `frob`"]);
    scratch.write("bad.c", "int x;\n\n__asm__(\"nop\\n.long 1/0\");");
    scratch.bootlift(&words("-c bad.c")).fails(1, &["bad.c:4: error: division by zero"]);
    scratch.write("twice.c", "int x = 1;\n__asm__(\".data\\nx: .long 2\");");
    scratch.bootlift(&words("-c twice.c")).fails(1, &["twice.c: the symbol `x` is defined twice"]);
    scratch
        .bootlift(&words("--target=wasm32-wasip1 -c twice.c"))
        .fails(1, &["twice.c:2:1: this output cannot hold 'asm'"]);
    scratch.bootlift(&words("bad.S -o out.c")).fails(1, &["bad.S: assembly can only become machine code"]);
}
