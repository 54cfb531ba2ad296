//! Real programs, unmodified: lifted from wasm and compiled from C, they must give their right outputs.
//!
//! `scripts/programs` fetches them. A sample runs by default, and `BOOTLIFT_FULL=1` asks for every program at
//! every level, in every way.
//! Under qemu, which is slow, both the sample and the whole are smaller.

use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use ir::Target;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::support::{HOST, LEVELS, ROOT, Ran, Scratch, TESTS, Way, chosen};

const ARM: Target = Target::Aarch64Linux;
pub const C_PROGRAMS: [&str; 4] = ["lua", "sqlite", "zlib", "bzip2"];

/// The SHA-256 of what they print under wasmtime.
const ESBUILD_OUTPUT: &str = "22436d562de0e19195f0b06b791a6174f3f4d66f92f2cd4081f2332a0959e699";
const BOOLECTOR_OUTPUT: &str = "6f43fc510c7087276d50629ee19bee3bd288671b65ff71753eec5de50e98bffb";
/// The same of the file that yosys writes.
const YOSYS_NETLIST: &str = "6d36cdb1dfdac396c87d2116a8a5a8d56db6c82f5d36267ff43936c32b6f4e68";
const SATISFIABLE: i32 = 10;

static MANIFEST: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_slice(&fs::read(driver("manifest.json")).unwrap()).unwrap());

fn driver(name: &str) -> String {
    format!("{ROOT}/bench/programs/{name}")
}

fn fixture(name: &str) -> String {
    format!("{TESTS}/programs/{name}")
}

pub fn fetched(path: &str) -> String {
    static FETCHED: LazyLock<bool> =
        LazyLock::new(|| Command::new(format!("{ROOT}/scripts/programs")).status().unwrap().success());
    assert!(*FETCHED, "scripts/programs failed");
    format!("{ROOT}/target/programs/{path}")
}

/// Every level on the host, and the default one under qemu.
const EVERY_BUILD: [(Target, &str); 3] = [(HOST, "-O0"), (HOST, "-O2"), (ARM, "-O2")];

fn every_program_and_level(target: Target) -> impl Iterator<Item = (&'static str, Target, &'static str)> {
    C_PROGRAMS.into_iter().flat_map(move |name| LEVELS.map(|level| (name, target, level)))
}

fn every_program_and_build() -> impl Iterator<Item = (&'static str, Target, &'static str)> {
    every_program_and_level(HOST).chain(every_program_and_level(ARM))
}

pub fn expected_output(name: &str) -> &str {
    MANIFEST[name]["expected_stdout"].as_str().unwrap()
}

fn listed(name: &str, key: &str, prefix: &str) -> Vec<String> {
    let items = MANIFEST[name][key].as_array().unwrap();
    items.iter().map(|item| format!("{prefix}{}", item.as_str().unwrap())).collect()
}

/// What the compiler is given for a C program.
struct Build {
    way: Way,
    flags: Vec<String>,
    sources: Vec<String>,
}

impl Build {
    /// The program without a driver, in its default configuration.
    fn library(name: &str, way: Way, level: &str) -> Build {
        let folder = fetched(&format!("src/{name}/"));
        let mut flags = listed(name, "include_dirs", &format!("-I{folder}"));
        flags.extend([level, "--verify"].map(String::from));
        Build { way, flags, sources: listed(name, "sources", &folder) }
    }

    fn of_manifest(name: &str, way: Way, level: &str) -> Build {
        let mut build = Build::library(name, way, level);
        build.flags.extend(listed(name, "defines", "-D"));
        build.sources.push(driver(MANIFEST[name]["driver"].as_str().unwrap()));
        build
    }

    fn arguments<'a>(&'a self, inputs: &'a [String], more: &[&'a str]) -> Vec<&'a str> {
        self.flags.iter().chain(inputs).map(String::as_str).chain(more.iter().copied()).collect()
    }

    fn in_one_command(&self) -> Scratch {
        let scratch = Scratch::on(self.way);
        scratch.build(&self.arguments(&self.sources, &["-lm", "-lpthread", "-ldl"]));
        scratch
    }

    fn file_by_file(&self) -> Scratch {
        let scratch = Scratch::on(self.way);
        let objects: Vec<String> = (0..self.sources.len()).map(|index| format!("{index}.o")).collect();
        for (source, object) in self.sources.chunks(1).zip(&objects) {
            scratch.bootlift(&self.arguments(source, &["-c", "-o", object])).ok();
        }
        scratch.build(&self.arguments(&objects, &[]));
        scratch
    }
}

fn lifted(name: &str, way: Way, options: &[&str]) -> Scratch {
    let (scratch, module) = (Scratch::on(way), fetched(&format!("{name}.wasm")));
    scratch.build(&[&[&module, "--verify"], options].concat());
    scratch
}

fn sha256(text: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(text))
}

/// One of `C_PROGRAMS`, built by clang and lifted.
pub fn check_module(name: &str, way: Way, level: &str) {
    let output = lifted(name, way, &[level]).run("./program", &[]).ok();
    assert_eq!(output, expected_output(name), "{name} {way:?} {level}");
}

pub fn check_esbuild(way: Way, level: &str) {
    let scratch = lifted("esbuild", way, &[level, "--dir", ".::/"]);
    scratch.write("in.ts", fs::read(fetched("in.ts")).unwrap());
    let output = scratch.run("./program", &["/in.ts", "--minify", "--target=es2017"]).ok();
    assert_eq!(sha256(&output), ESBUILD_OUTPUT, "{way:?} {level}");
}

pub fn check_boolector(way: Way, level: &str) {
    let scratch = lifted("boolector", way, &[level, "--dir", "."]);
    scratch.write("factor.smt2", fs::read(driver("factor.smt2")).unwrap());
    let ran = scratch.run("./program", &["factor.smt2"]);
    assert_eq!(
        (ran.status, sha256(&ran.stdout).as_str()),
        (SATISFIABLE, BOOLECTOR_OUTPUT),
        "{way:?} {level}"
    );
}

pub fn check_yosys(way: Way, level: &str) {
    // With its data inside, the program is one file.
    let share = fetched("yosys-share::/share");
    let scratch = lifted("yosys", way, &[level, "--dir", ".", "--embed", &share, "--dir", "tmp::/tmp"]);
    fs::create_dir(scratch.path("tmp")).unwrap();
    scratch.write("top.v", fs::read(driver("top.v")).unwrap());
    scratch.run("./program", &["-q", "-p", "synth_ice40 -top top -json top.json", "top.v"]).ok();
    assert_eq!(sha256(scratch.read("top.json")), YOSYS_NETLIST, "{way:?} {level}");
}

/// One of `C_PROGRAMS`, compiled in one command. The level comes first among the options.
pub fn build_c_program(name: &str, way: Way, options: &[&str]) -> Scratch {
    let mut build = Build::of_manifest(name, way, options[0]);
    build.flags.extend(options[1..].iter().map(ToString::to_string));
    build.in_one_command()
}

pub fn check_c_program(name: &str, way: Way, level: &str) {
    let scratch = build_c_program(name, way, &[level]);
    assert_eq!(scratch.run("./program", &[]).ok(), expected_output(name), "{name} {way:?} {level}");
}

pub fn check_c_file_by_file(name: &str, way: Way, level: &str) {
    let scratch = Build::of_manifest(name, way, level).file_by_file();
    assert_eq!(scratch.run("./program", &[]).ok(), expected_output(name), "{name} {way:?} {level}");
}

pub fn check_lua_libraries(way: Way, level: &str) {
    let expected = fs::read_to_string(fixture("libraries.out")).unwrap();
    let mut build = Build::library("lua", way, level);
    let folder = listed("lua", "include_dirs", &fetched("src/lua/")).remove(0);
    let libraries = ["ldblib", "linit", "liolib", "loadlib", "loslib"];
    build.sources.extend(libraries.map(|library| format!("{folder}/{library}.c")));
    build.sources.push(fixture("lua_host.c"));
    build.flags.push("-DLUA_USE_LINUX".into());
    let output = build.in_one_command().run("./program", &[&fixture("libraries.lua")]).ok();
    assert_eq!(output, expected, "{way:?} {level}");
}

pub fn check_sqlite_threads(way: Way, level: &str) {
    let expected = fs::read_to_string(fixture("sqlite_threads.out")).unwrap();
    let mut build = Build::library("sqlite", way, level);
    build.sources.push(fixture("sqlite_threads.c"));
    assert_eq!(build.in_one_command().run("./program", &[]).ok(), expected, "{way:?} {level}");
}

#[test]
fn modules_built_by_clang() {
    for (name, target, level) in chosen(
        [("lua", HOST, "-O2"), ("sqlite", HOST, "-O2"), ("zlib", HOST, "-O0"), ("lua", ARM, "-O2")],
        every_program_and_build(),
    ) {
        check_module(name, target.into(), level);
    }
}

#[test]
fn esbuild() {
    for (target, level) in chosen([(HOST, "-O2")], EVERY_BUILD) {
        check_esbuild(target.into(), level);
    }
}

#[test]
fn boolector() {
    for (target, level) in chosen([(HOST, "-O2")], EVERY_BUILD) {
        check_boolector(target.into(), level);
    }
}

/// Runs the program in a folder beside `data`, once with each way to write that folder in place of `DATA`.
fn check_with_each_path(scratch: &Scratch, arguments: &str, check: impl Fn(Ran)) {
    for folder in ["../data", "$TOP/data", "link"] {
        let command = format!(
            "TOP=$PWD; mkdir -p work; cd work; ln -sfn ../data link; ../program {}",
            arguments.replace("DATA", folder)
        );
        check(scratch.run("sh", &["-c", &command]));
    }
}

#[test]
fn boolector_takes_any_path() {
    let scratch = lifted("boolector", HOST.into(), &["-O0"]);
    scratch.write("data/in.smt2", "(set-logic QF_BV) (assert false) (check-sat)");
    check_with_each_path(&scratch, "DATA/in.smt2", |ran| assert_eq!(ran.stdout, "unsat\n"));
}

#[test]
#[ignore = "only in a full run"]
fn esbuild_and_yosys_take_any_path() {
    let scratch = lifted("esbuild", HOST.into(), &["-O0"]);
    scratch.write("data/in.ts", "let one: number = 1");
    check_with_each_path(&scratch, "DATA/in.ts", |ran| assert_eq!(ran.ok(), "let one = 1;\n"));

    let scratch = lifted("yosys", HOST.into(), &["-O0"]);
    scratch.write("data/in.v", "module top; endmodule");
    check_with_each_path(&scratch, "-q DATA/in.v -o DATA/out.json", |ran| {
        ran.ok();
        assert!(String::from_utf8(scratch.read("data/out.json")).unwrap().contains(r#"\\top": {"#));
        fs::remove_file(scratch.path("data/out.json")).unwrap();
    });
}

#[test]
#[ignore = "only in a full run"]
fn yosys() {
    check_yosys(HOST.into(), "-O2");
}

#[test]
fn c_in_one_command() {
    for (name, target, level) in chosen(
        [("lua", HOST, "-O2"), ("bzip2", HOST, "-O2"), ("sqlite", ARM, "-O2")],
        every_program_and_build(),
    ) {
        check_c_program(name, target.into(), level);
    }
}

#[test]
fn c_file_by_file() {
    for (name, target, level) in chosen(
        [("zlib", HOST, "-O2"), ("sqlite", HOST, "-O0")],
        every_program_and_level(HOST).chain([("zlib", ARM, "-O2")]),
    ) {
        check_c_file_by_file(name, target.into(), level);
    }
}

#[test]
fn lua_with_all_its_libraries() {
    for (target, level) in EVERY_BUILD {
        check_lua_libraries(target.into(), level);
    }
}

#[test]
fn sqlite_on_files_with_threads() {
    for (target, level) in chosen([(HOST, "-O2")], EVERY_BUILD) {
        check_sqlite_threads(target.into(), level);
    }
}
