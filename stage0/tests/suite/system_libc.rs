//! `--libc=system`, shared libraries and archives. What gcc and its linker build is the reference.

use bootlift::host::Native;
use bootlift::options::Command;
use ir::Target;

use crate::support::{HOST, LEVELS, Ran, Random, Scratch, assert_holds, scratches, words};

const SYSTEM: &str = "--libc=system";
const SOURCES: [(&str, &str); 6] = [
    ("libc.c", include_str!("../system/libc.c")),
    ("library.c", include_str!("../system/library.c")),
    ("host.c", include_str!("../system/host.c")),
    ("loader.c", include_str!("../system/loader.c")),
    ("sections.c", include_str!("../system/sections.c")),
    ("unwind.c", include_str!("../system/unwind.c")),
];
const BESIDE: &str = "-Wl,-rpath,$ORIGIN";

fn folders() -> impl Iterator<Item = Scratch> {
    scratches().inspect(|scratch| SOURCES.iter().for_each(|(name, text)| _ = scratch.write(name, text)))
}

pub fn start(scratch: &Scratch, program: &str) -> Ran {
    start_with(scratch, program, &[])
}

/// Another machine's loader and libraries are where Debian puts them.
pub fn start_with(scratch: &Scratch, program: &str, arguments: &[&str]) -> Ran {
    match scratch.target {
        HOST => scratch.run(&format!("./{program}"), arguments),
        _ => scratch.run("qemu-aarch64", &[&["-L", "/usr/aarch64-linux-gnu", program], arguments].concat()),
    }
}

#[track_caller]
pub fn ours(scratch: &Scratch, line: &str) -> String {
    scratch.bootlift(&words(&format!("{SYSTEM} --verify {line} -o ours"))).ok();
    assert_well_formed(scratch, "ours");
    start(scratch, "ours").ok()
}

#[track_caller]
pub fn gccs(scratch: &Scratch, line: &str) -> String {
    scratch.gcc(&words(&format!("{line} -Wl,--fatal-warnings -o gccs"))).ok();
    start(scratch, "gccs").ok()
}

/// Gives all that readelf says of the file.
#[track_caller]
pub fn assert_well_formed(scratch: &Scratch, file: &str) -> String {
    let ran = scratch.run("readelf", &["--wide", "--all", "--debug-dump=frames", file]);
    assert_eq!(ran.stderr, "");
    ran.ok()
}

#[test]
fn programs_use_glibc() {
    for scratch in folders() {
        let expected = gccs(&scratch, "libc.c -lm");
        for options in ["-O0 -pie", "-O2 -no-pie -s", "-O2 -D_FORTIFY_SOURCE=2 -std=c11 -Wall -Werror"] {
            assert_eq!(
                ours(&scratch, &format!("{options} libc.c -lm -lpthread -ldl")),
                expected,
                "{options}"
            );
        }
        scratch.bootlift(&[SYSTEM, "-c", "libc.c"]).ok();
        assert_eq!(gccs(&scratch, "libc.o -lm"), expected);
        scratch.bootlift(&[SYSTEM, "libc.c"]).fails(1, &["undefined symbol `cos`, referenced from libc.c"]);
    }
}

#[test]
fn other_compilers_objects_get_copies_and_one_address_for_each_function() {
    for scratch in folders() {
        let expected = gccs(&scratch, "libc.c -lm");
        scratch.gcc(&words("-O2 -c libc.c -fno-pie -D_FORTIFY_SOURCE=2 -fstack-protector-all")).ok();
        assert_eq!(ours(&scratch, "-no-pie libc.o -lm"), expected);
        assert!(assert_well_formed(&scratch, "ours").contains("_COPY "));
        if scratch.target == HOST {
            let refusal = "code that is not position-independent uses";
            scratch.bootlift(&words("--libc=system libc.o -lm")).fails(1, &[refusal, "libc.o"]);
        }
        scratch.run("clang-19", &words(&format!("--target={}-gnu -O1 -c libc.c", scratch.target))).ok();
        assert_eq!(ours(&scratch, "libc.o -lm"), expected);
    }
}

#[test]
fn every_header_of_glibc_is_accepted() {
    let listed = Scratch::new().run("dpkg", &["-L", "libc6-dev"]).ok();
    // These only say that they are gone, or exist on one machine or for one program.
    let left_out = words("regexp.h sys/elf.h sys/vm86.h a.out.h fpu_control.h ieee754.h");
    let names = listed.lines().filter_map(|path| path.strip_prefix("/usr/include/"));
    let names = names.map(|name| name.trim_start_matches("x86_64-linux-gnu/"));
    let is_public = |name: &&str| {
        name.ends_with(".h") && !["bits/", "gnu/", "finclude/"].iter().any(|dir| name.starts_with(dir))
    };
    let names: Vec<_> = names.filter(is_public).filter(|name| !left_out.contains(name)).collect();
    assert!(names.len() > 200);
    for scratch in scratches() {
        let text =
            names.iter().map(|name| format!("#if __has_include(<{name}>)\n#include <{name}>\n#endif\n"));
        scratch.write("all.c", text.collect::<String>());
        let ran =
            scratch.bootlift(&words("--libc=system -c all.c -D_GNU_SOURCE -D_FORTIFY_SOURCE=3 -std=gnu23"));
        assert_eq!((ran.status, ran.stderr.as_str()), (0, ""));
    }
}

#[test]
fn libraries_and_hosts_mix_with_gccs() {
    for scratch in folders() {
        scratch.gcc(&words("-shared -fPIC library.c -o libx.so")).ok();
        let host = format!("host.c -L. -lx {BESIDE}");
        let (expected, loaded) = (gccs(&scratch, &host), gccs(&scratch, "loader.c -rdynamic"));
        assert!(
            expected.contains("host's") && loaded.contains("library's atexit\nclosed"),
            "{expected}{loaded}"
        );
        assert_eq!(ours(&scratch, &host), expected);
        for level in LEVELS {
            scratch.bootlift(&[level, "--verify", "library.c", "-o", "libx.so"]).ok();
            assert_well_formed(&scratch, "libx.so");
            assert_eq!(gccs(&scratch, &format!("-fno-pie -no-pie {host}")), expected);
            assert_eq!(ours(&scratch, &format!("{level} {host}")), expected);
            assert_eq!(ours(&scratch, "loader.c -rdynamic"), loaded);
        }
        scratch.bootlift(&words("--libc=system -fPIC -c library.c")).ok();
        scratch.gcc(&words("-shared library.o -o libx.so")).ok();
        assert_eq!(ours(&scratch, &host), expected);
        scratch.bootlift(&words("-shared library.o -s -o libx.so")).ok();
        assert_eq!(gccs(&scratch, &host), expected);
        assert_eq!(gccs(&scratch, "loader.c -rdynamic"), loaded);
        scratch.bootlift(&words("--libc=system loader.c -o ours")).ok();
        assert!(start(&scratch, "ours").stdout.contains("undefined symbol: from_host"));
    }
}

#[test]
fn thread_locals_work_in_every_model() {
    for scratch in folders() {
        scratch.gcc(&words("-shared -fPIC library.c -o libx.so")).ok();
        let expected = gccs(&scratch, "host.c ./libx.so");
        let dialect = if scratch.target == HOST { "-mtls-dialect=gnu2" } else { "-mtls-dialect=trad" };
        for model in ["-ftls-model=global-dynamic", "-ftls-model=initial-exec", dialect] {
            scratch.gcc(&["-O2", "-fPIC", model, "-c", "library.c", "host.c"]).ok();
            scratch.bootlift(&words("library.o -o libx.so")).ok();
            assert_eq!(ours(&scratch, "host.o ./libx.so"), expected, "{model}");
        }
        scratch.gcc(&words("-O2 -fno-pie -c host.c library.c")).ok();
        assert_eq!(ours(&scratch, "-no-pie host.o ./libx.so"), expected);
        scratch.bootlift(&words("library.o -o libx.so")).fails(1, &["library.o", "compile with -fPIC"]);
    }
}

#[test]
fn a_loaded_library_may_have_large_thread_locals() {
    let library = "static _Thread_local char big[1 << 20];
                   double next(int at, double x) { big[at] += 2; return big[at] * x + at; }";
    let loader = r#"
        #include <dlfcn.h>
        #include <stdio.h>
        int main(void) {
            void *library = dlopen("./libbig.so", RTLD_NOW);
            if (!library) return puts(dlerror());
            double (*next)(int, double) = dlsym(library, "next");
            printf("%g ", next(1000, 0.25));
            printf("%g", next(1000, 0.5));
        }
    "#;
    for scratch in scratches() {
        scratch
            .write("big.c", library)
            .write("main.c", loader)
            .bootlift(&words("--verify big.c -o libbig.so"))
            .ok();
        assert_eq!(gccs(&scratch, "main.c"), "1000.5 1002");
    }
}

#[test]
fn version_scripts_choose_and_version_the_exports() {
    let script = "V1 { global: bump; count?r; /* both */ local: *; };\n# later\nV2 { [sw]*; address_*; } V1;";
    for scratch in folders() {
        let exports = |file| {
            let listed = scratch.run("nm", &["-D", "--defined-only", file]).ok();
            let named = listed.lines().map(words).filter(|fields| fields[1] != "A");
            named.map(|fields| fields[2].to_string()).collect::<Vec<_>>()
        };
        let build =
            "-shared -fPIC library.c -Wl,--version-script -Wl,x.map -Wl,-soname,libx.so.1 -o libx.so.1";
        scratch.write("x.map", script).gcc(&words(build)).ok();
        let host = format!("host.c libx.so.1 {BESIDE}");
        let expected = (exports("libx.so.1"), gccs(&scratch, &host));
        scratch.bootlift(&words(build)).ok();
        assert_eq!((exports("libx.so.1"), ours(&scratch, &host)), expected);
        assert_eq!(start(&scratch, "gccs").ok(), expected.1);
        let described = assert_well_formed(&scratch, "ours");
        assert_holds(
            &described,
            &["Shared library: [libx.so.1]", "bump@V1", "words@V2", "GNU_RELRO", "BIND_NOW"],
        );
        scratch
            .write("x.map", "V1 {\n extern \"C++\" { a; }; };")
            .bootlift(&words(build))
            .fails(1, &["x.map:2: found `C++`"]);
    }
}

#[test]
fn linker_flags_decide_what_is_bound_and_loaded() {
    let scratch = folders().next().unwrap();
    scratch.bootlift(&words("library.c -o libx.so -Wl,-z,defs")).fails(1, &["undefined symbol `from_host`"]);
    scratch.bootlift(&words("library.c -o libx.so -Wl,-Bsymbolic-functions")).ok();
    assert!(ours(&scratch, "host.c ./libx.so").starts_with("loaded\nlibrary's\n"));
    scratch.bootlift(&words("library.c -o libx.so -fvisibility=hidden")).ok();
    assert_eq!(scratch.run("nm", &["-D", "--defined-only", "libx.so"]).ok(), "");

    scratch.write("one.c", "int which(void) { return 1; }").write("two.c", "int which(void) { return 2; }");
    scratch.write(
        "main.c",
        "int printf(const char *, ...), which(void); int main(void) { printf(\"%d\", which()); }",
    );
    scratch.bootlift(&words("one.c -o libw.a")).ok();
    scratch.bootlift(&words("two.c -o libw.so")).ok();
    scratch
        .write("libscript.so", "/* either */ INPUT(AS_NEEDED(-lm) libw.a)")
        .write("libloop.so", "INPUT(-lloop)");
    let cases = [
        ("-lw", "2", 2),
        ("libw.a -lw", "1", 2),
        ("-Wl,--as-needed libw.a -lw -lm", "1", 1),
        ("-Wl,--push-state,-Bstatic -lw -Wl,--pop-state -lm", "1", 2),
        ("-lw -Wl,--whole-archive libw.a", "1", 2),
        ("-lscript", "1", 1),
    ];
    for (libraries, output, needed) in cases {
        assert_eq!(ours(&scratch, &format!("main.c -L. {BESIDE} {libraries}")), output, "{libraries}");
        assert_eq!(assert_well_formed(&scratch, "ours").matches("(NEEDED)").count(), needed, "{libraries}");
    }

    let library = scratch.read("libw.so");
    scratch.write("libcut.so", &library[..library.len() / 2]);
    let refusals = [
        ("--libc=system -L. -lloop", 1, "limit of 1000 linker scripts"),
        ("--libc=system libcut.so", 1, "libcut.so: malformed"),
        ("--libc=system -lnone", 1, "libnone.so or libnone.a"),
        ("--libc=system --sysroot=. -nostdinc", 1, "give --sysroot"),
        ("--libc=system --target=aarch64-linux libw.so", 1, "libw.so: a library for x86_64-linux"),
        ("libw.so", 1, "needs --libc=system"),
        ("--libc=system -static libw.so", 1, "libw.so: a shared library cannot be linked with '-static'"),
        ("--libc=bundled -shared", 2, "'--libc=bundled'"),
        ("-pie", 2, "'-pie'"),
        ("-shared -Wl,-soname", 2, "followed by a value"),
    ];
    for (options, status, message) in refusals {
        scratch.bootlift(&words(&format!("main.c {options}"))).fails(status, &[message]);
    }
}

#[test]
fn a_sysroot_gives_headers_and_libraries() {
    let scratch = Scratch::on(Target::Aarch64Linux);
    scratch
        .write("root/usr/include/extra.h", "#define EXTRA \"extra\"")
        .write("main.c", "#include <extra.h>\n#include <stdio.h>\nint main(void) { puts(EXTRA); }");
    for part in ["include", "lib"] {
        std::os::unix::fs::symlink(format!("/usr/aarch64-linux-gnu/{part}"), scratch.path("root").join(part))
            .unwrap();
    }
    assert_eq!(ours(&scratch, "--sysroot root main.c"), "extra\n");
}

#[test]
fn tables_of_addresses_are_read_only() {
    let source = "int x, *const pointer = &x; int main(void) { *(int *volatile *)&pointer = 0; }";
    for scratch in scratches() {
        scratch.write("a.c", source).bootlift(&words("--libc=system -O0 a.c -o ours")).ok();
        assert_eq!(start(&scratch, "ours").status, 128 + 11);
    }
}

#[test]
fn foreign_objects_keep_their_unwind_tables() {
    for scratch in folders() {
        scratch.gcc(&words("-O1 -fexceptions -ffunction-sections -c unwind.c")).ok();
        let expected = gccs(&scratch, "unwind.o");
        assert!(expected.ends_with("left 3\nleft 2\nleft 1\n"), "{expected}");
        assert_eq!(ours(&scratch, "unwind.o"), expected);
        assert_eq!(ours(&scratch, "unwind.o -lgcc_s"), expected);
        assert!(!assert_well_formed(&scratch, "ours").contains("unreached"));
    }
}

#[test]
fn the_section_attribute_gathers_tables() {
    for scratch in folders() {
        let expected = gccs(&scratch, "sections.c -fno-toplevel-reorder");
        assert_eq!(expected, "early\n3 24 1\n");
        for level in LEVELS {
            assert_eq!(ours(&scratch, &format!("{level} sections.c")), expected);
            assert_eq!(scratch.build_and_run(&[level, "sections.c"]).ok(), expected);
        }
        scratch.bootlift(&words("--libc=system -c sections.c")).ok();
        assert_eq!(gccs(&scratch, "sections.o"), expected);
        assert_eq!(ours(&scratch, "sections.o"), expected);
    }
}

#[test]
fn archives_are_what_ar_would_write() {
    for scratch in scratches() {
        scratch
            .write("a_rather_long_file_name.c", "int one(void) { return 1; }")
            .write("src/b.c", "int two = 2;");
        scratch.write("c.c", "int main(void) { return 1; }").gcc(&["-c", "c.c"]).ok();
        scratch.write("main.c", "int one(void); extern int two; int main(void) { return one() + two - 3; }");
        scratch.bootlift(&words("a_rather_long_file_name.c src/b.c c.o -o libx.a")).ok();
        assert_eq!(gccs(&scratch, "main.c libx.a"), "");
        assert_eq!(scratch.build_and_run(&["main.c", "libx.a"]).ok(), "");

        scratch.bootlift(&words("-c a_rather_long_file_name.c src/b.c")).ok();
        scratch.run("llvm-ar-19", &words("rcsD reference.a a_rather_long_file_name.o b.o c.o")).ok();
        for listing in [["nm", "-s"], ["ar", "tv"]] {
            let list = |file| scratch.run(listing[0], &[listing[1], file]).ok();
            assert_eq!(list("libx.a"), list("reference.a"));
        }
    }
}

#[test]
fn llvm_compiles_for_the_systems_libc() {
    let scratch = folders().next().unwrap();
    scratch.gcc(&words("-shared -fPIC library.c -o libx.so")).ok();
    let expected = gccs(&scratch, "host.c ./libx.so");
    scratch.bootlift(&words("--backend=llvm library.c -o libx.so")).ok();
    assert_eq!(ours(&scratch, "--backend=llvm host.c ./libx.so"), expected);
    assert_eq!(ours(&scratch, "--backend=llvm sections.c"), "early\n3 24 1\n");
}

#[test]
fn gdb_stops_in_a_shared_library() {
    let scratch = folders().next().unwrap();
    scratch.bootlift(&words("-g library.c -o libx.so")).ok();
    ours(&scratch, "-g host.c ./libx.so");
    let commands =
        ["set breakpoint pending on", "break secret", "run", "backtrace", "print counter", "print words[1]"];
    let arguments: Vec<_> =
        commands.iter().flat_map(|command| ["-ex", command]).chain(["-nx", "-batch", "ours"]).collect();
    let session = scratch.run("gdb", &arguments).ok();
    assert_holds(&session, &["in bump () at library.c:", "in main () at host.c:", "$1 = 41", "\"one\""]);
}

#[test]
fn damaged_libraries_and_unwind_tables_cause_no_panic() {
    let scratch = folders().next().unwrap();
    scratch.gcc(&words("-O1 -fPIC -fexceptions -c library.c")).ok();
    scratch.gcc(&words("-O1 -fno-pie -c host.c")).ok();
    scratch.bootlift(&words("library.o -s -o libx.so")).ok();
    let mut random = Random::new(1);
    for (file, options) in [("library.o", "-shared"), ("libx.so", "--libc=system -no-pie host.o")] {
        let command = Command::parse(
            words(&format!("{options} -nostdlib -j1"))
                .into_iter()
                .map(|word| match word {
                    "host.o" => scratch.path(word).display().to_string(),
                    _ => word.into(),
                })
                .chain([file.into()])
                .collect(),
            &Native,
        );
        let (mut options, whole) = (command.unwrap().options, scratch.read(file));
        let mut outcomes = [0; 2];
        for _ in 0..300 {
            let mut bytes = whole.clone();
            (0..4).for_each(|_| bytes[random.below(whole.len())] ^= 1 << random.below(8));
            options.inputs.last_mut().unwrap().bytes = Some(bytes);
            let failure = bootlift::compile(&options, &Native).err();
            outcomes[usize::from(failure.is_some_and(|failure| failure.messages.contains(file)))] += 1;
        }
        assert!(outcomes.iter().all(|&count| count > 0), "{file}: {outcomes:?}");
    }
}
