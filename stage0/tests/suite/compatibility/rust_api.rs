//! A client of the released Rust API, which must go on compiling and working.

use std::io::{self, ErrorKind};
use std::time::Duration;

use bootlift::host::{FileInfo, Stream, WriteMode};
use bootlift::options::{
    Backend, Command, Cpu, Exceptions, Grants, Inspection, Libc, Linking, Llvm, OsVersion, Training,
    WasmTarget,
};
use bootlift::{Emit, Failure, Host, Input, Language, Level, Options, Output, Target, compile};

use crate::support::Scratch;

/// A machine that has one header and nothing else. It supplies only the methods that a host always had to.
struct OneHeader;

fn absent<T>() -> io::Result<T> {
    Err(ErrorKind::NotFound.into())
}

impl Host for OneHeader {
    fn arguments(&self) -> Result<Vec<String>, String> {
        Ok(Vec::new())
    }
    fn variable(&self, _: &str) -> Option<String> {
        None
    }
    fn target(&self) -> Option<String> {
        Some("x86_64-linux".into())
    }
    fn cpu(&self) -> &'static str {
        "x86-64-v2"
    }
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.info(path).map_or_else(absent, |_| Ok("#warning served\n#define ANSWER 42\n".into()))
    }
    fn read_stdin(&self) -> io::Result<Vec<u8>> {
        absent()
    }
    fn info(&self, path: &str) -> Option<FileInfo> {
        (path == "memory/answer.h").then_some(FileInfo { identity: (0, 1), regular: true })
    }
    fn read_link(&self, _: &str) -> Option<String> {
        None
    }
    fn list(&self, _: &str) -> io::Result<Vec<String>> {
        absent()
    }
    fn write(&self, _: &str, _: &[u8], _: WriteMode) -> io::Result<()> {
        panic!("a compile writes nothing")
    }
    fn rename(&self, _: &str, _: &str) -> io::Result<()> {
        absent()
    }
    fn remove(&self, _: &str) -> io::Result<()> {
        absent()
    }
    fn print(&self, _: Stream, _: &[u8]) -> io::Result<()> {
        panic!("a compile prints nothing")
    }
    fn stderr_is_terminal(&self) -> bool {
        false
    }
    fn clock(&self) -> Duration {
        Duration::ZERO
    }
    fn cores(&self) -> usize {
        1
    }
    fn on_large_stack(&self, work: &mut (dyn FnMut() + Send)) {
        work();
    }
    fn on_threads(&self, _: usize, worker: &(dyn Fn() + Sync)) {
        worker();
    }
}

#[test]
fn a_host_of_one_s_own_serves_headers() {
    let command = Command::parse(["-Imemory", "-O0", "main.c"].map(String::from).into(), &OneHeader).unwrap();
    let with_main = |source: &str| {
        compile(
            &Options { inputs: vec![Input::memory("main.c", source)], ..command.options.clone() },
            &OneHeader,
        )
    };
    let Output { bytes, messages, dependencies, .. } =
        with_main("#include <answer.h>\nint main(void) { return ANSWER; }").unwrap();
    assert!(messages.contains("served"), "{messages}");
    assert_eq!(dependencies.iter().map(|file| &file.path).collect::<Vec<_>>(), ["memory/answer.h"]);
    let ran = Scratch::new().write_program("program", bytes).run("./program", &[]);
    assert_eq!(ran.status, 42);
    let Failure { messages, .. } = with_main("#include <other.h>").unwrap_err();
    assert!(messages.contains("main.c:1:"), "{messages}");
}

#[test]
#[allow(clippy::needless_update, reason = "structures may gain fields")]
fn options_keep_their_fields_and_defaults() {
    let spelled_out = Options {
        inputs: Vec::new(),
        emit: Emit::Executable,
        target: Target::X86_64Linux,
        min_os: "12".parse::<OsVersion>().unwrap(),
        cpu: Cpu::Baseline,
        level: Level::O2,
        backend: Backend::Native,
        llvm: Llvm { training: Training::None, remarks: false, ..Llvm::default() },
        wasm: WasmTarget { exceptions: Exceptions::Standard, stack_size: None, ..WasmTarget::default() },
        threads: None,
        strip: false,
        debug: false,
        position_independent: false,
        static_tls: false,
        bounds_checks: false,
        no_strict_aliasing: false,
        freestanding: false,
        no_bundled_headers: false,
        late_header_dirs: Vec::new(),
        no_runtime: false,
        runtime_parts: Vec::new(),
        linking: Linking { libc: Libc::Bundled, sysroot: None, soname: None, ..Linking::default() },
        library_dirs: Vec::new(),
        grants: Grants {
            sandbox: None,
            dirs: Vec::new(),
            embedded: Vec::new(),
            variables: Vec::new(),
            ..Grants::default()
        },
        prefix: None,
        inspection: Inspection { time: false, verify: false, ..Inspection::default() },
        progress: false,
        ..Options::default()
    };
    assert_eq!(format!("{spelled_out:?}"), format!("{:?}", Options::default()));
}

#[test]
fn an_input_s_language_overrides_its_name() {
    let input = Input { language: Some(Language::Wasm), ..Input::memory("module", "(module)") };
    let options = Options { inputs: vec![input], emit: Emit::Object, level: Level::O0, ..Options::default() };
    assert!(compile(&options, &OneHeader).unwrap().bytes.starts_with(b"\x7fELF"));
}
