//! Runs binutils and our assembler on the same text.

use std::path::PathBuf;
use std::process::{Command, Output};

use bootlift_asm::{Assembly, Options, assemble};
use platform::Target;
use tempfile::TempDir;

pub struct Gnu {
    pub target: Target,
    folder: TempDir,
}

impl Gnu {
    pub fn new(target: Target) -> Gnu {
        Gnu { target, folder: tempfile::tempdir().unwrap() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn try_run(&self, tool: &str, arguments: &str) -> Output {
        let program = format!("{}-linux-gnu-{tool}", self.target.architecture());
        Command::new(program).args(arguments.split(' ')).current_dir(&self.folder).output().unwrap()
    }

    pub fn run(&self, tool: &str, arguments: &str) -> String {
        let output = self.try_run(tool, arguments);
        assert!(output.status.success(), "{tool}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into()
    }
}

/// The first message, if it fails.
pub fn ours(target: Target, text: &str) -> Result<Assembly, String> {
    let read = |name: &str| std::fs::read(format!("{}/tests/suite/files/{name}", env!("CARGO_MANIFEST_DIR")));
    let options = Options { target, read_file: Some(&read), ..Options::default() };
    assemble(&options, "in.s", text.as_bytes()).map(|it| it.0).map_err(|messages| messages[0].to_string())
}
