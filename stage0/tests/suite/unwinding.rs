//! Unwind tables, as libgcc's unwinder and LLVM's tools read them.

use crate::support::{HOST, LEVELS, Scratch, TESTS, assert_holds, macos_scratches, scratches, words};
use crate::system_libc::{assert_well_formed, gccs, ours};

const APPLY: &str = "int calls; void apply(void (*f)(void)) { calls++; f(); calls++; }";
const THROWER: &str = r#"
    extern "C" { int printf(const char *, ...); void apply(void (*)()); }
    struct Guard { ~Guard() { printf("destroyed "); } };
    int main() {
        try { apply([] { Guard guard; apply([] { throw 7; }); }); } catch (int n) { printf("caught %d", n); }
    }"#;

fn with_sources(scratch: Scratch) -> Scratch {
    for name in ["shapes.c", "stepper.c", "cleanups.c"] {
        scratch.write(name, std::fs::read(format!("{TESTS}/frames/{name}")).unwrap());
    }
    scratch.write("apply.c", APPLY).write("thrower.cc", THROWER);
    scratch
}

#[test]
fn libgcc_unwinds_from_every_instruction() {
    for scratch in scratches().map(with_sources) {
        scratch.gcc(&words("-shared -fPIC shapes.c -o libshapes.so")).ok();
        scratch.gcc(&words("stepper.c ./libshapes.so -o gccs")).ok();
        let expected = scratch.run("./gccs", &["without stepping"]).ok();
        let step = || assert_eq!(scratch.run("./gccs", &[]).ok(), expected);
        for options in ["-O0", "-O2", "-Os -Wl,-z,lazy", "-O2 -fstack-protector-strong"] {
            println!("{options}");
            scratch.bootlift(&words(&format!("{options} shapes.c -o libshapes.so"))).ok();
            assert_well_formed(&scratch, "libshapes.so");
            step();
        }
        scratch.bootlift(&words("--libc=system -fPIC -c shapes.c")).ok();
        scratch.bootlift(&words("shapes.o -o libshapes.so")).ok();
        step();
        // GNU ld describes its own stubs only on x86-64. On AArch64 the stepper passes over them.
        scratch.gcc(&words("-shared -nostartfiles -Wl,--gc-sections shapes.o -o libshapes.so")).ok();
        step();
    }
}

#[test]
fn cleanups_run_through_our_frames_in_every_kind_of_output() {
    for scratch in scratches().map(with_sources) {
        scratch.gcc(&words("-O1 -fexceptions -c cleanups.c")).ok();
        let expected = gccs(&scratch, "cleanups.o apply.c");
        assert_eq!(expected, "left 3\nleft 2\nleft 1\n");
        let unwinder = scratch.gcc(&["-print-file-name=libgcc_eh.a"]).ok();
        for level in LEVELS {
            assert_eq!(ours(&scratch, &format!("{level} cleanups.o apply.c -lgcc_s")), expected);
            let arguments = [level, "-s", "cleanups.o", "apply.c", unwinder.trim()];
            assert_eq!(scratch.build_and_run(&arguments).ok(), expected);
        }
        scratch.bootlift(&words("apply.c -o libapply.a")).ok();
        assert_eq!(gccs(&scratch, "cleanups.o libapply.a"), expected);
        assert_eq!(scratch.build_and_run(&["cleanups.o", "libapply.a", unwinder.trim()]).ok(), expected);
        assert_well_formed(&scratch, "program");
    }
}

#[test]
fn an_exception_passes_through_a_callback() {
    let scratch = with_sources(Scratch::on(HOST));
    scratch.run("g++", &words("-O1 -c thrower.cc")).ok();
    scratch.bootlift(&words("-c apply.c")).ok();
    let expected = gccs(&scratch, "thrower.o apply.o -lstdc++");
    assert_eq!(expected, "destroyed caught 7");
    assert_eq!(ours(&scratch, "thrower.o apply.c -l:libstdc++.so.6 -lgcc_s"), expected);
    let [support, unwinder] =
        ["libsupc++.a", "libgcc_eh.a"].map(|name| scratch.gcc(&[&format!("-print-file-name={name}")]).ok());
    assert_eq!(
        scratch.build_and_run(&["thrower.o", "apply.c", support.trim(), unwinder.trim()]).ok(),
        expected
    );
}

#[test]
fn a_static_program_has_tables_only_for_a_reader() {
    let scratch = with_sources(Scratch::new());
    // Its record names a personality routine, which nothing here defines.
    scratch.write("main.cc", "extern \"C\" int getchar(); int main() noexcept { return getchar() + 1; }");
    scratch.run("g++", &words("-c main.cc")).ok();
    for (options, has_tables) in [("", false), ("-g", true), ("-Wl,--eh-frame-hdr", true)] {
        scratch.build_and_run(&words(&format!("main.o apply.c {options}"))).ok();
        let described = assert_well_formed(&scratch, "program");
        assert_eq!(
            [".eh_frame", "GNU_EH_FRAME"].map(|it| described.contains(it)),
            [has_tables; 2],
            "{options}"
        );
    }
}

#[test]
fn a_replaced_weak_function_takes_its_record_with_it() {
    for scratch in scratches().map(with_sources) {
        scratch.write(
            "weak.c",
            "__attribute__((weak)) void apply(void (*f)(void)) {} int kept(void) { return 1; }",
        );
        scratch.gcc(&words("-O1 -fexceptions -c cleanups.c")).ok();
        scratch.bootlift(&words("-c weak.c apply.c")).ok();
        let expected = gccs(&scratch, "weak.o cleanups.o apply.o");
        assert_eq!(ours(&scratch, "weak.o cleanups.o apply.o -lgcc_s -Wl,--no-gc-sections"), expected);
    }
}

#[test]
fn a_modules_object_describes_each_of_its_functions() {
    let module = r#"(module (func $inner (param i32) (result i32) (i32.div_u (i32.const 9) (local.get 0)))
        (func (export "outer") (param i32) (result i32) (i32.add (call $inner (local.get 0)) (local.get 0))))"#;
    for scratch in scratches() {
        scratch.write("m.wat", module).bootlift(&words("-O0 -c m.wat -o m.o")).ok();
        scratch
            .write("main.c", "int main(void) {}")
            .gcc(&words("main.c m.o -Wl,--fatal-warnings -o program"))
            .ok();
        let (symbols, frames) =
            (scratch.run("nm", &["program"]).ok(), assert_well_formed(&scratch, "program"));
        for name in ["inner", "m_call_outer"] {
            let address = symbols.lines().map(words).find(|fields| fields.last() == Some(&name)).unwrap()[0];
            assert_holds(&frames, &[&format!("pc={address}..")]);
        }
    }
}

/// Each function's rows of rules, without their addresses.
fn rows(scratch: &Scratch, file: &str) -> Vec<String> {
    let dump = scratch.run("llvm-dwarfdump-19", &["--eh-frame", file]).ok();
    dump.lines().filter_map(|line| Some(line.split_once(": CFA=")?.1.into())).collect()
}

#[test]
fn mach_o_has_the_tables_of_elf_where_llvms_linker_finds_them() {
    for (scratch, linux) in macos_scratches().map(with_sources).zip(scratches().map(with_sources)) {
        let source =
            format!("{APPLY} __attribute__((weak)) int again(void (*f)(void)) {{ f(); f(); return 1; }}");
        for scratch in [&scratch, &linux] {
            scratch.write("a.c", &source).bootlift(&words("-c a.c")).ok();
        }
        let expected = rows(&linux, "a.o");
        assert!(expected.len() > 8 && rows(&scratch, "a.o") == expected, "{expected:?}");
        let arch = scratch.target.architecture().replace("aarch64", "arm64");
        let link =
            format!("-arch {arch} -platform_version macos 12.0 12.0 -dylib -dead_strip a.o -o a.dylib");
        scratch.run("ld64.lld-19", &words(&link)).ok();
        assert_eq!(rows(&scratch, "a.dylib"), expected);
        let listed =
            scratch.run("llvm-objdump-19", &words("--macho --unwind-info --dwarf=frames a.dylib")).ok();
        for line in scratch.run("llvm-nm-19", &["a.dylib"]).ok().lines().filter(|line| line.contains(" T ")) {
            let address = &line[8..16];
            assert_holds(
                &listed,
                &[&format!("function offset=0x{address}, enc"), &format!("pc={address}...")],
            );
        }
    }
}

#[test]
fn a_mach_o_executable_has_tables_for_libsystems_unwinder() {
    let main = r#"int trace(void *, void *) __asm__("_libSystem$_Unwind_Backtrace");
        int main(void) { return TRACE + 1; }"#;
    for scratch in macos_scratches().map(with_sources) {
        assert_eq!(rows(scratch.write("main.c", main).build(&["-DTRACE=0", "main.c"]), "program"), [""; 0]);
        scratch.build(&["-O0", "-DTRACE=trace(0,0)", "main.c"]);
        let symbols = scratch.run("llvm-nm-19", &["program"]).ok();
        let address = symbols.lines().find(|line| line.ends_with(" _main")).unwrap();
        let frames = scratch.run("llvm-dwarfdump-19", &["--eh-frame", "program"]).ok();
        assert_holds(&frames, &[&format!("pc={}...", &address[7..16])]);
        scratch.bootlift(&words("-c apply.c")).ok();
        scratch.bootlift(&words("-DTRACE=trace(0,0) main.c apply.o")).fails(1, &["apply.o", "unwinder"]);
    }
}
