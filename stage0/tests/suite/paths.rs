//! Outside the sandbox, a lifted module's paths and working folder are those of its native build.

use std::os::unix::fs::symlink;

use ir::Target;

use crate::programs::fetched;
use crate::support::{HOST, Route, Scratch, TESTS, Way, chosen, words};
use crate::wasi::{PROBE, check, lift_for, top};

const EVERY_USE: [&str; 7] =
    ["ONE_CALL", "FILES", "GETCWD", "GETCWD_ALLOCATING", "GETCWD_ALONE", "CHDIR", "UNUSED_CHDIR"];
/// The linker then leaves it to the start function to copy the data.
const SHARED_MEMORY: &str =
    "-O1 -matomics -mbulk-memory -Wl,--shared-memory,--no-check-features,--max-memory=16777216";
const ARGUMENTS: &str =
    "$TOP/in ${TOP#/}/in here ./here ../other/x other/x $TOP/other/x /$TOP//x ../link/../x /dev/null";

/// Runs a command in `work`, in a fresh tree where every wrong reading of a path finds another file.
fn run_in_tree(scratch: &Scratch, command: &str) -> String {
    let top = top(scratch);
    scratch.run("rm", &["-rf", "work", "other", "link", "pointer", "in"]).ok();
    for name in ["in", "x", "other/x", "other/sub/deep", "work/here", "work/x", "work/other/x"] {
        scratch
            .write(name, format!("{name}\n"))
            .write(&format!("work{top}/{name}"), format!("copy of {name}\n"));
    }
    symlink("other/sub", scratch.path("link")).unwrap();
    scratch.run("sh", &["-c", &format!("export TOP={top} && cd work && {command}")]).ok()
}

fn clang(scratch: &Scratch, source: &str, flags: &str) {
    let source = format!("{TESTS}/wasi/{source}.wasi.c");
    scratch
        .run(
            "clang-19",
            &[&["--target=wasm32-wasi", "-w", &source, "-o", "m.wasm"], &words(flags)[..]].concat(),
        )
        .ok();
}

/// `paths.wasi.c` as `m.wasm`, and what its native build prints.
struct Case {
    scratch: Scratch,
    expected: String,
}

impl Case {
    fn new(way: impl Into<Way>, uses: &str, flags: &str) -> Case {
        println!("{uses} {flags}");
        let (scratch, uses) = (Scratch::on(way), format!("-DUSES={uses}"));
        scratch.run("gcc", &["-w", &uses, &format!("{TESTS}/wasi/paths.wasi.c"), "-o", "native"]).ok();
        clang(&scratch, "paths", &format!("{uses} {flags}"));
        Case { expected: run_in_tree(&scratch, &format!("../native {ARGUMENTS}")), scratch }
    }

    #[track_caller]
    fn check_command(&self, command: &str) {
        assert_eq!(run_in_tree(&self.scratch, &format!("{command} {ARGUMENTS}")), self.expected);
    }

    #[track_caller]
    fn check(&self, arguments: &str) {
        self.scratch.build(&[&words(arguments)[..], &["--verify"]].concat());
        self.check_command(&self.scratch.command_for("./program").join(" "));
    }
}

#[test]
fn whatever_part_of_wasi_libc_is_linked() {
    let flags = ["-O0", "-O2 -s", "-Oz -flto -s", "-O1 -Wl,--stack-first", SHARED_MEMORY];
    for (nth, uses) in EVERY_USE.into_iter().enumerate() {
        for flags in chosen([flags[nth % flags.len()]], flags) {
            Case::new(HOST, uses, flags).check("m.wasm");
        }
    }
}

#[test]
fn after_wasm_opt() {
    let passes = ["-O3", "--asyncify -O2", "--flatten", "-aimfs 100 -Oz"];
    let every = EVERY_USE.into_iter().flat_map(|uses| passes.map(|passes| (uses, passes)));
    let sample = ["ONE_CALL", "CHDIR", "GETCWD", "GETCWD_ALLOCATING"].into_iter().zip(passes);
    for (uses, passes) in chosen(sample, every) {
        let case = Case::new(HOST, uses, "-O2");
        let wasm_opt = fetched("wasm-opt.cjs");
        let arguments =
            [&[&wasm_opt, "m.wasm", "--strip-debug", "-o", "opt.wasm"], &words(passes)[..]].concat();
        case.scratch.run("node", &arguments).ok();
        case.check("opt.wasm");
    }
}

#[test]
fn by_every_route() {
    let routes = [Route::Llvm, Route::C(&["gcc"])].map(|route| Way { target: HOST, route });
    let targets = [Target::Aarch64Linux, Target::X86_64Macos].map(Way::from);
    for way in routes.into_iter().chain(targets) {
        for uses in ["GETCWD", "CHDIR"] {
            Case::new(way, uses, "-O1").check("m.wasm -O0");
        }
    }
}

#[test]
fn under_options_that_keep_the_users_files() {
    for uses in ["GETCWD", "CHDIR"] {
        let case = Case::new(HOST, uses, "-O1");
        case.scratch.write("data/x", "embedded\n");
        for options in
            ["--bounds-checks", "--no-sandbox --dir /", "--no-sandbox --dir .", "--embed data::/other"]
        {
            case.check(&format!("m.wasm {options}"));
        }
        case.check_command(concat!(env!("CARGO_BIN_EXE_bootlift"), " run --no-sandbox ../m.wasm"));
    }
}

#[test]
fn as_a_part_of_a_c_program() {
    let host = r#"
        #include <bootlift.h>
        #include <stdio.h>
        #include <string.h>
        #include <unistd.h>
        extern char **__wasi_arguments;
        int main(int argc, char **argv) {
            char before[4096], after[4096];
            __wasi_arguments = argv;
            getcwd(before, sizeof before);
            return bootlift_instantiate() || bootlift_call(bootlift_find("_start", 6), NULL, NULL) ||
                   strcmp(before, getcwd(after, sizeof after));
        }"#;
    for uses in ["FILES", "CHDIR"] {
        let case = Case::new(HOST, uses, "-O1");
        case.scratch.write("host.c", host);
        case.check("host.c m.wasm");
    }
}

#[test]
fn a_folder_under_another_name_hides_only_that_name() {
    let scratch = Scratch::new();
    scratch.write("probe.wasm", &*PROBE).write("data/file", "embedded").write("box/file", "granted");
    scratch.write("work/share/file", "real").write("work/shared/file", "longer").write("above", "above");
    let options =
        "probe.wasm --no-sandbox --embed data::/share --embed data::assets --dir ../box::/share/box";
    check(
        scratch.build(&words(options)),
        "cd work && ../program",
        "read /share/file => embedded
         read //./share/box/../file => embedded
         read /share/box/file => granted
         read share/file => real
         read TOP/work/share/file => real
         read /share/..TOP/above => above
         read /shared/file => NOENT
         read assets/file => embedded
         read TOP/work/assets/file => embedded
         read assets/../../above => above
         read /assets/file => NOENT
         write /share/new x => ROFS
         write share/new x => ok
         mkdir /share => EXIST",
    );

    clang(&scratch, "paths", "-DUSES=CHDIR -O1");
    scratch.write("data/sub/x", "inner\n").write("data/x", "outer\n");
    scratch.build(&["m.wasm", "--embed", "data::/share"]);
    let output = run_in_tree(&scratch, "in=$TOP/in; TOP=/share/sub/../sub ../program $in");
    assert!(output.contains(": 0\n/share/sub\nx: inner\n../x: outer\n"), "{output}");
}

/// Opens its one argument under `descriptor`, and exits with the size of that file.
fn opener(descriptor: &str, more: &str) -> String {
    let import = |name: &str, params: &str| {
        format!(r#"(import "wasi_snapshot_preview1" "{name}" (func ${name} (param {params}) (result i32)))"#)
    };
    let imports = [
        import("args_get", "i32 i32"),
        import("args_sizes_get", "i32 i32"),
        import("fd_filestat_get", "i32 i32"),
        import("fd_prestat_dir_name", "i32 i32 i32"),
        import("path_open", "i32 i32 i32 i32 i32 i64 i64 i32 i32"),
    ];
    format!(
        r#"{} (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
        (memory (export "memory") 1) (data (i32.const 0) "\03") {more}
        (func (export "_start")
          (drop (call $fd_prestat_dir_name (i32.const 3) (i32.const 32) (i32.const 8)))
          (drop (call $args_sizes_get (i32.const 4) (i32.const 8)))
          (drop (call $args_get (i32.const 16) (i32.const 1024)))
          (drop (call $path_open {descriptor} (i32.const 1) (i32.load (i32.const 20))
            (i32.sub (i32.add (i32.load (i32.const 8)) (i32.const 1023)) (i32.load (i32.const 20)))
            (i32.const 0) (i64.const 2) (i64.const 0) (i32.const 0) (i32.const 12)))
          (if (call $fd_filestat_get (i32.load (i32.const 12)) (i32.const 64)) (then unreachable))
          (call $exit (i32.load (i32.const 96))))"#,
        imports.join("\n")
    )
}

const COMPUTED: &str = "(i32.load (i32.const 0))";

/// The sizes of the files at `paths`, as an `opener` finds them.
fn sizes(scratch: &Scratch, paths: &str) -> String {
    run_in_tree(scratch, &format!("for path in {paths}; do ../program $path; printf '%s ' $?; done"))
}

#[test]
fn paths_that_arrive_untouched() {
    let zig = r#"(data (i32.const 512) "failed to init preopens: ")"#;
    for module in [opener("(i32.const 3)", ""), opener(COMPUTED, zig)] {
        let scratch = lift_for(HOST, module.as_bytes(), &[]);
        assert_eq!(sizes(&scratch, "x ../x $TOP/in ${TOP#/}/in"), "7 2 3 11 ");
    }
}

#[test]
fn a_stripped_go_module_gets_the_real_root() {
    let go = r#"(data (i32.const 512) "syscall.preparePath")"#;
    assert_eq!(sizes(&lift_for(HOST, opener(COMPUTED, go).as_bytes(), &[]), "${TOP#/}/in"), "3 ");
}

#[test]
fn an_unknown_resolver_is_refused_until_its_root_is_given() {
    let scratch = Scratch::new();
    scratch.write("m.wat", opener(COMPUTED, ""));
    for options in ["", "--emit=c", "-c", "--no-sandbox --dir /tmp"] {
        let ran = scratch.bootlift(&words(&format!("m.wat -o out {options}")));
        ran.fails(1, &["m.wat:4:", "not recognized", "`--dir .`", "`--no-sandbox --dir /`"]);
    }
    for (options, size) in
        [("--dir .", "11 "), ("--no-sandbox --dir .", "11 "), ("--no-sandbox --dir /", "3 ")]
    {
        assert_eq!(
            sizes(scratch.build(&words(&format!("m.wat {options}"))), "${TOP#/}/in"),
            size,
            "{options}"
        );
    }
}

#[test]
fn the_search_is_known_by_what_it_does() {
    let scratch = Scratch::new();
    for flags in ["-O2", "-Oz", "-O2 -DOLD"] {
        clang(&scratch, "resolver", flags);
        let output = run_in_tree(scratch.build(&["m.wasm"]), "../program x ../x $TOP/in ${TOP#/}/in");
        assert_eq!(output, "work/x\nx\nin\ncopy of in\n", "{flags}");
    }
    for (variant, doubt) in
        [("ROOT_AS_FOLDER", "link-time optimization"), ("OWN_FOLDER", "of its own"), ("SNAPSHOT", "snapshot")]
    {
        clang(&scratch, "resolver", &format!("-O2 -D{variant}"));
        scratch.bootlift(&["m.wasm"]).fails(1, &[doubt, "`--dir .`"]);
    }
}

#[test]
fn a_working_folder_without_a_name_stops_only_a_program_that_needs_it() {
    for (uses, status) in [("ONE_CALL", 0), ("CHDIR", 1)] {
        let scratch = Scratch::new();
        clang(&scratch, "paths", &format!("-DUSES={uses}"));
        let command = "top=$PWD && mkdir gone && cd gone && rmdir ../gone && $top/program";
        let ran = scratch.build(&["m.wasm"]).run("sh", &["-c", command]);
        assert_eq!(
            (ran.status, ran.stderr.contains("cannot find the working folder")),
            (status, status == 1)
        );
    }
}

#[test]
fn a_module_with_the_bundled_libc_follows_links_into_its_working_folder() {
    let source = r#"
        #include <stdio.h>
        #include <unistd.h>
        int main(int count, char **folders) {
            char line[4096];
            for (int i = 1; i < count; i++) {
                printf("%d ", chdir(folders[i]));
                puts(getcwd(line, sizeof line));
                FILE *file = fopen("../x", "r");
                puts(file ? fgets(line, sizeof line, file) : "none");
            }
        }"#;
    let scratch = Scratch::new();
    scratch.write("a.c", source).gcc(&["a.c", "-o", "native"]).ok();
    scratch.bootlift(&["a.c", "-o", "m.wasm"]).ok();
    scratch.build(&["m.wasm"]);
    let run = |program| {
        let links = "ln -s $TOP/link ../pointer";
        run_in_tree(&scratch, &format!("{links} && {program} ../link .. $TOP/work ../pointer/../sub missing"))
    };
    assert_eq!(run("../program"), run("../native"));
}
