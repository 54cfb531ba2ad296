//! Real programs, unmodified: lifted from wasm and compiled from C, they must give their right outputs.
//!
//! `scripts/programs` fetches them. A sample runs by default, and `BOOTLIFT_FULL=1` asks for every program at
//! every level, in every way.

use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::support::{LEVELS, Scratch};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
const C_PROGRAMS: [&str; 4] = ["lua", "sqlite", "zlib", "bzip2"];

/// The SHA-256 of what they print under wasmtime.
const ESBUILD_OUTPUT: &str = "22436d562de0e19195f0b06b791a6174f3f4d66f92f2cd4081f2332a0959e699";
const BOOLECTOR_OUTPUT: &str = "6f43fc510c7087276d50629ee19bee3bd288671b65ff71753eec5de50e98bffb";
const SATISFIABLE: i32 = 10;

static MANIFEST: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_slice(&fs::read(driver("manifest.json")).unwrap()).unwrap());

fn driver(name: &str) -> String {
    format!("{ROOT}/bench/programs/{name}")
}

fn fixture(name: &str) -> String {
    format!("{ROOT}/stage0/tests/programs/{name}")
}

fn fetched(path: &str) -> String {
    static FETCHED: LazyLock<bool> =
        LazyLock::new(|| Command::new(format!("{ROOT}/scripts/programs")).status().unwrap().success());
    assert!(*FETCHED, "scripts/programs failed");
    format!("{ROOT}/target/programs/{path}")
}

/// The sample, or all that there is for a full run.
fn chosen<T>(sample: impl IntoIterator<Item = T>, all: impl IntoIterator<Item = T>) -> Vec<T> {
    let is_full = std::env::var_os("BOOTLIFT_FULL").is_some();
    if is_full { all.into_iter().collect() } else { sample.into_iter().collect() }
}

fn every_program_and_level() -> impl Iterator<Item = (&'static str, &'static str)> {
    C_PROGRAMS.into_iter().flat_map(|name| LEVELS.map(|level| (name, level)))
}

fn expected_output(name: &str) -> &str {
    MANIFEST[name]["expected_stdout"].as_str().unwrap()
}

fn listed(name: &str, key: &str, prefix: &str) -> Vec<String> {
    let items = MANIFEST[name][key].as_array().unwrap();
    items.iter().map(|item| format!("{prefix}{}", item.as_str().unwrap())).collect()
}

/// What the compiler is given for a C program.
struct Build {
    flags: Vec<String>,
    sources: Vec<String>,
}

impl Build {
    /// The program without a driver, in its default configuration.
    fn library(name: &str, level: &str) -> Build {
        let folder = fetched(&format!("src/{name}/"));
        let mut flags = listed(name, "include_dirs", &format!("-I{folder}"));
        flags.extend([level, "--verify"].map(String::from));
        Build { flags, sources: listed(name, "sources", &folder) }
    }

    fn of_manifest(name: &str, level: &str) -> Build {
        let mut build = Build::library(name, level);
        build.flags.extend(listed(name, "defines", "-D"));
        build.sources.push(driver(MANIFEST[name]["driver"].as_str().unwrap()));
        build
    }

    fn compile(&self, scratch: &Scratch, inputs: &[String], output: &[&str]) {
        let arguments: Vec<&str> = self.flags.iter().chain(inputs).map(String::as_str).collect();
        scratch.bootlift(&[&arguments, output].concat()).ok();
    }

    fn in_one_command(&self) -> Scratch {
        let scratch = Scratch::new();
        self.compile(&scratch, &self.sources, &["-o", "program", "-lm", "-lpthread", "-ldl"]);
        scratch
    }

    fn file_by_file(&self) -> Scratch {
        let scratch = Scratch::new();
        let objects: Vec<String> = (0..self.sources.len()).map(|index| format!("{index}.o")).collect();
        for (source, object) in self.sources.chunks(1).zip(&objects) {
            self.compile(&scratch, source, &["-c", "-o", object]);
        }
        self.compile(&scratch, &objects, &["-o", "program"]);
        scratch
    }
}

fn lifted(name: &str, options: &[&str]) -> Scratch {
    let (scratch, module) = (Scratch::new(), fetched(&format!("{name}.wasm")));
    scratch.bootlift(&[&[&module, "--verify", "-o", "program"], options].concat()).ok();
    scratch
}

fn sha256(text: &str) -> String {
    format!("{:x}", Sha256::digest(text))
}

#[test]
fn modules_built_by_clang() {
    for (name, level) in
        chosen([("lua", "-O2"), ("sqlite", "-O2"), ("zlib", "-O0")], every_program_and_level())
    {
        assert_eq!(
            lifted(name, &[level]).run("./program", &[]).ok(),
            expected_output(name),
            "{name} {level}"
        );
    }
}

#[test]
fn esbuild() {
    for level in chosen(["-O2"], LEVELS) {
        let scratch = lifted("esbuild", &[level, "--dir", ".::/"]);
        scratch.write("in.ts", fs::read(fetched("in.ts")).unwrap());
        let output = scratch.run("./program", &["/in.ts", "--minify", "--target=es2017"]).ok();
        assert_eq!(sha256(&output), ESBUILD_OUTPUT, "{level}");
    }
}

#[test]
fn boolector() {
    for level in chosen(["-O2"], LEVELS) {
        let scratch = lifted("boolector", &[level, "--dir", "."]);
        scratch.write("factor.smt2", fs::read(driver("factor.smt2")).unwrap());
        let ran = scratch.run("./program", &["factor.smt2"]);
        assert_eq!((ran.status, sha256(&ran.stdout).as_str()), (SATISFIABLE, BOOLECTOR_OUTPUT), "{level}");
    }
}

#[test]
fn c_in_one_command() {
    for (name, level) in chosen([("lua", "-O2"), ("bzip2", "-O2")], every_program_and_level()) {
        let scratch = Build::of_manifest(name, level).in_one_command();
        assert_eq!(scratch.run("./program", &[]).ok(), expected_output(name), "{name} {level}");
    }
}

#[test]
fn c_file_by_file() {
    for (name, level) in chosen([("zlib", "-O2"), ("sqlite", "-O0")], every_program_and_level()) {
        let scratch = Build::of_manifest(name, level).file_by_file();
        assert_eq!(scratch.run("./program", &[]).ok(), expected_output(name), "{name} {level}");
    }
}

#[test]
fn lua_with_all_its_libraries() {
    let expected = fs::read_to_string(fixture("libraries.out")).unwrap();
    for level in LEVELS {
        let mut build = Build::library("lua", level);
        let folder = listed("lua", "include_dirs", &fetched("src/lua/")).remove(0);
        let libraries = ["ldblib", "linit", "liolib", "loadlib", "loslib"];
        build.sources.extend(libraries.map(|library| format!("{folder}/{library}.c")));
        build.sources.push(fixture("lua_host.c"));
        build.flags.push("-DLUA_USE_LINUX".into());
        assert_eq!(
            build.in_one_command().run("./program", &[&fixture("libraries.lua")]).ok(),
            expected,
            "{level}"
        );
    }
}

#[test]
fn sqlite_on_files_with_threads() {
    let expected = fs::read_to_string(fixture("sqlite_threads.out")).unwrap();
    for level in chosen(["-O2"], LEVELS) {
        let mut build = Build::library("sqlite", level);
        build.sources.push(fixture("sqlite_threads.c"));
        assert_eq!(build.in_one_command().run("./program", &[]).ok(), expected, "{level}");
    }
}
