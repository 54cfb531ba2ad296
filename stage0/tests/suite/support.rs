//! What the suite's modules share: a scratch folder in which to run bootlift and its output.

use std::fs;
use std::io::{Seek, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use ir::Target;
use tempfile::TempDir;

/// The repository, and the folder that holds the suite and its fixtures.
pub const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
pub const TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests");

/// The levels at which generated code is tested.
pub const LEVELS: [&str; 2] = ["-O0", "-O2"];

/// The machine that the tests run on. Any other target's programs run under qemu.
pub const HOST: Target = Target::X86_64Linux;

pub fn is_full_run() -> bool {
    std::env::var_os("BOOTLIFT_FULL").is_some()
}

/// The sample, or all that there is for a full run.
pub fn chosen<T>(sample: impl IntoIterator<Item = T>, all: impl IntoIterator<Item = T>) -> Vec<T> {
    if is_full_run() { all.into_iter().collect() } else { sample.into_iter().collect() }
}

/// The seeds that `BOOTLIFT_SEEDS=FIRST..END` asks for, in place of a test's own.
pub fn asked_seeds() -> Option<std::ops::Range<u64>> {
    let range = std::env::var("BOOTLIFT_SEEDS").ok()?;
    let (first, end) = range.split_once("..").expect("BOOTLIFT_SEEDS is FIRST..END");
    Some(first.parse().unwrap()..end.parse().unwrap())
}

pub fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

#[track_caller]
pub fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

/// Builds a command from its text in a fresh folder, and runs it.
#[track_caller]
pub fn run_wat(way: impl Into<Way>, text: &str, options: &[&str]) -> Ran {
    Scratch::on(way).write("m.wat", text).build_and_run(&[&["m.wat"], options].concat())
}

/// Both Linux targets with every level.
pub fn builds() -> impl Iterator<Item = (Target, &'static str)> {
    Target::LINUX.into_iter().flat_map(|target| LEVELS.map(|level| (target, level)))
}

/// A fresh folder for each Linux target. The output of a failed test names the last one.
pub fn scratches() -> impl Iterator<Item = Scratch> {
    Target::LINUX.into_iter().inspect(|target| println!("for {target}")).map(Scratch::on)
}

/// A fresh folder for each macOS target.
pub fn macos_scratches() -> impl Iterator<Item = Scratch> {
    Target::MACOS.into_iter().inspect(|target| println!("for {target}")).map(Scratch::on)
}

/// The folder that `scripts/build-macho-loader` fills.
static LOADERS: LazyLock<String> = LazyLock::new(|| {
    assert!(Command::new(format!("{ROOT}/scripts/build-macho-loader")).status().unwrap().success());
    format!("{ROOT}/target/macho-loader")
});

/// The Linux program that runs a macOS target's executables.
pub fn macho_loader(target: Target) -> String {
    format!("{}/{}/loader", *LOADERS, target.architecture())
}

/// What turns the IR into an executable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    Native,
    Llvm,
    /// `--emit=c`, and then these words of a C compiler.
    C(&'static [&'static str]),
}

/// One way to build a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Way {
    pub target: Target,
    pub route: Route,
}

impl From<Target> for Way {
    fn from(target: Target) -> Way {
        Way { target, route: Route::Native }
    }
}

/// A finished process.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ran {
    /// As a shell reports it: 128 plus the number of a fatal signal.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    /// Asserts success, and gives the standard output.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, 0, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self.stdout
    }

    /// Asserts the exit status, and that the standard error holds each of `expected`.
    #[track_caller]
    pub fn fails(&self, status: i32, expected: &[&str]) {
        assert_eq!(self.status, status, "stderr:\n{}", self.stderr);
        assert_holds(&self.stderr, expected);
    }
}

/// An empty working folder in which to build for one target. It is removed when dropped.
pub struct Scratch {
    folder: TempDir,
    pub target: Target,
    pub route: Route,
}

impl Scratch {
    pub fn new() -> Scratch {
        Scratch::on(HOST)
    }

    pub fn on(way: impl Into<Way>) -> Scratch {
        let Way { target, route } = way.into();
        Scratch { folder: TempDir::new().unwrap(), target, route }
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes a file, and makes its folders.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Scratch {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    /// The same for a file that will be run. Another process writes it: if this one did, another test's child
    /// could inherit the open file, and until that child had started, the file would be too busy to run.
    pub fn write_program(&self, name: &str, contents: impl AsRef<[u8]>) -> &Scratch {
        self.run_with_input("install", &["-D", "--", "/dev/stdin", name], contents.as_ref()).ok();
        self
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn bootlift(&self, arguments: &[&str]) -> Ran {
        let target = format!("--target={}", self.target);
        let first: &[&str] = if self.target == HOST { &[] } else { &[&target] };
        self.run(env!("CARGO_BIN_EXE_bootlift"), &[first, arguments].concat())
    }

    /// Builds `./program` by this folder's route, which must succeed.
    #[track_caller]
    pub fn build(&self, arguments: &[&str]) -> &Scratch {
        let output: &[&str] = match self.route {
            Route::Native => &["-o", "program"],
            Route::Llvm => &["--backend=llvm", "--no-cache", "-o", "program"],
            Route::C(_) => &["--emit=c", "-o", "printed.c"],
        };
        self.bootlift(&[arguments, output].concat()).ok();
        if let Route::C(cc) = self.route {
            self.run(cc[0], &[&cc[1..], &["printed.c", "-lm", "-o", "program"]].concat()).ok();
        }
        self
    }

    /// Runs the target's gcc. A cross compiler's programs are told where their libraries are.
    pub fn gcc(&self, arguments: &[&str]) -> Ran {
        if self.target == HOST {
            return self.run("gcc", arguments);
        }
        let (triple, architecture) = (format!("{}-gnu", self.target), self.target.architecture());
        let libraries =
            format!("-Wl,-rpath=/usr/{triple}/lib,-I/usr/{triple}/lib/ld-linux-{architecture}.so.1");
        // Only the older kind of search path also serves `pthread_exit`, which loads libgcc_s.
        self.run(&format!("{triple}-gcc"), &[arguments, &[&libraries, "-Wl,--disable-new-dtags"]].concat())
    }

    /// Runs clang for a macOS target, with Apple's headers.
    pub fn clang(&self, arguments: &[&str]) -> Ran {
        let target = format!("--target={}-apple-macos12", self.target.architecture());
        let headers = format!("-isystem{}/apple/include", *LOADERS);
        self.run("clang-19", &[&[&target, &headers, "-nostdlibinc", "-w"], arguments].concat())
    }

    /// The words of a command that runs `./name` from this folder.
    pub fn command_for(&self, program: &str) -> Vec<String> {
        let launcher = match self.target {
            Target::X86_64Linux => Vec::new(),
            Target::Aarch64Linux => vec!["qemu-aarch64".to_string()],
            Target::X86_64Macos | Target::Aarch64Macos => {
                let emulator = (self.target.arch() != HOST.arch()).then(|| "qemu-aarch64".to_string());
                emulator.into_iter().chain([macho_loader(self.target)]).collect()
            }
            Target::Wasm32Wasi => ["target/python/bin/python", "checks/run_wasmtime.py"]
                .map(|path| format!("{ROOT}/{path}"))
                .to_vec(),
        };
        [launcher, vec![self.path(&program["./".len()..]).display().to_string()]].concat()
    }

    /// Runs `./name` from this folder, or a tool from the search path.
    pub fn run(&self, program: &str, arguments: &[&str]) -> Ran {
        self.run_with_input(program, arguments, b"")
    }

    pub fn run_with_input(&self, program: &str, arguments: &[&str], input: &[u8]) -> Ran {
        let mut stdin = tempfile::tempfile().unwrap();
        stdin.write_all(input).and_then(|()| stdin.rewind()).unwrap();
        let words = if program.starts_with("./") { self.command_for(program) } else { vec![program.into()] };
        let mut command = Command::new(&words[0]);
        command
            .args(&words[1..])
            .args(arguments)
            .current_dir(self.path(""))
            .env("PWD", self.folder.path())
            .stdin(Stdio::from(stdin));
        let output = command.output().unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
        Ran {
            status: output.status.code().or(output.status.signal().map(|signal| 128 + signal)).unwrap(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    /// Compiles with `--verify` and these arguments, which must succeed, and runs the result.
    #[track_caller]
    pub fn build_and_run(&self, arguments: &[&str]) -> Ran {
        self.build(&[arguments, &["--verify"]].concat()).run("./program", &[])
    }
}

/// A seeded source of numbers that is the same everywhere.
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Random {
        Random(seed)
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }
}
