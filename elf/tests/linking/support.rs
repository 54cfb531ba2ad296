//! Builds inputs with the host's tools, in a temporary folder.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use bootlift_elf::{Flags, Options, read, write_executable};
use link::{Error, Input};
use platform::Target;

pub fn with_symbols() -> Options<'static> {
    static FLAGS: LazyLock<Flags> = LazyLock::new(Flags::default);
    Options { target: Target::X86_64Linux, symbols: true, address_limit: None, debug: false, flags: &FLAGS }
}

pub struct Folder(tempfile::TempDir, Target);

impl Folder {
    /// A folder that holds `start.o`.
    pub fn new() -> Folder {
        Folder::on(Target::X86_64Linux)
    }

    /// For AArch64, programs are built by the cross compiler and run under qemu.
    pub fn on(target: Target) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap(), target);
        folder.compile_program("start", &["-ffreestanding"]);
        folder
    }

    pub fn read(&self, file: &str) -> Vec<u8> {
        fs::read(self.0.path().join(file)).unwrap()
    }

    pub fn write(&self, file: &str, bytes: &[u8]) {
        fs::write(self.0.path().join(file), bytes).unwrap();
    }

    /// Runs a tool that must succeed without a warning, and returns what it prints.
    pub fn tool(&self, tool: &str, arguments: &[&str]) -> String {
        let output = Command::new(tool).args(arguments).current_dir(&self.0).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && errors.is_empty(), "{tool} {arguments:?}: {errors}");
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn gcc(&self, arguments: &[&str]) {
        self.tool(&format!("{}-gnu-gcc", self.1), arguments);
    }

    /// Compiles `programs/NAME.c` to `NAME.o`.
    pub fn compile_program(&self, name: &str, flags: &[&str]) {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/linking/programs/{name}.c"));
        self.gcc(&[&["-c", "-fno-stack-protector", source.to_str().unwrap()], flags].concat());
    }

    /// Compiles `text` to `NAME.o`, with a section for each function and variable.
    pub fn compile(&self, name: &str, text: &str) {
        let source = format!("{name}.c");
        self.write(&source, text.as_bytes());
        self.gcc(&["-c", "-fno-stack-protector", "-ffunction-sections", "-fdata-sections", &source]);
    }

    /// Links `start.o` and `files`.
    pub fn link(&self, files: &[&str], options: &Options) -> Result<Vec<u8>, Error> {
        let files = [&["start.o"], files].concat();
        link(
            &files.iter().map(|&file| (file, self.read(file))).collect::<Vec<_>>(),
            &Options { target: self.1, ..*options },
        )
    }

    /// The output and the exit status of an executable.
    pub fn run(&self, executable: &[u8]) -> (String, Option<i32>) {
        // Another test's child may inherit a file that this process writes, which would keep it from running.
        self.write("written", executable);
        self.tool("cp", &["written", "program"]);
        let path = self.0.path().join("program");
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        let output = match self.1 {
            Target::X86_64Linux => Command::new(path).output().unwrap(),
            _ => Command::new("qemu-aarch64").arg(path).output().unwrap(),
        };
        (String::from_utf8(output.stdout).unwrap(), output.status.code())
    }
}

pub fn link(files: &[(&str, Vec<u8>)], options: &Options) -> Result<Vec<u8>, Error> {
    let (mut objects, mut archives) = (Vec::new(), Vec::new());
    for (name, bytes) in files {
        match read(name.to_string(), bytes)? {
            Input::Object(object) => objects.push(object),
            Input::Archive(archive) => archives.push(archive),
        }
    }
    link::load_members(&mut objects, &archives, [])?;
    write_executable(objects, options).map(|linked| linked.bytes)
}
