//! Finds LLVM's `opt` and `llc`, and runs them. They read and write pipes, and get no name from an input.

use std::io::ErrorKind;

use crate::host::{self, Finished, Host};

const OLDEST_VERSION: u32 = 19;
/// How far the search for names such as `opt-21` goes.
const NEWEST_SUFFIX: u32 = 30;
const VARIABLE: &str = "BOOTLIFT_LLVM";
/// How much of what a tool says goes into an error.
const MAX_MESSAGE_LINES: usize = 20;

pub struct Tools<'a> {
    host: &'a dyn Host,
    folder: String,
    /// Empty, or a dash and the version.
    suffix: String,
}

fn advice() -> String {
    format!(
        "  install LLVM {OLDEST_VERSION} or newer (Debian and Ubuntu: apt install llvm-{OLDEST_VERSION}; macOS: \
         brew install llvm),\n  and put the folder of its 'opt' and 'llc' on PATH or in {VARIABLE}"
    )
}

impl<'a> Tools<'a> {
    pub fn find(host: &'a dyn Host) -> Result<Tools<'a>, String> {
        if !host.runs_programs() {
            return Err(
                "--backend=llvm is not supported by this build of bootlift, which cannot start LLVM; \
                        use --emit=llvm, or a native build"
                    .into(),
            );
        }
        let chosen = host.variable(VARIABLE).filter(|folder| !folder.is_empty());
        let folders: Vec<String> = match &chosen {
            Some(folder) => vec![folder.clone(), format!("{folder}/bin")],
            None => host.variable("PATH").unwrap_or_default().split(':').map(String::from).collect(),
        };
        let suffixes = (OLDEST_VERSION..=NEWEST_SUFFIX).rev().map(|version| format!("-{version}"));
        let mut problem = None;
        for folder in folders.iter().filter(|folder| !folder.is_empty()) {
            for suffix in suffixes.clone().chain([String::new()]) {
                let tools = Tools { host, folder: folder.clone(), suffix };
                if ["opt", "llc"]
                    .iter()
                    .all(|name| host.info(&tools.path(name)).is_some_and(|info| info.regular))
                {
                    match tools.check_version() {
                        Ok(()) => return Ok(tools),
                        Err(found) => problem.get_or_insert(found),
                    };
                }
            }
        }
        let missing = || match chosen {
            Some(folder) => format!("{VARIABLE} is '{folder}', which holds no 'opt' and 'llc' of LLVM"),
            None => "--backend=llvm needs LLVM, and its 'opt' and 'llc' are not on PATH".into(),
        };
        Err(format!("{}\n{}", problem.unwrap_or_else(missing), advice()))
    }

    /// Changes when they are replaced. The version covers the tools behind a script.
    pub fn identity(&self) -> Option<String> {
        let stamps = [self.host.stamp(&self.path("opt"))?, self.host.stamp(&self.path("llc"))?];
        let version = self.run("llc", &["--version"], b"").ok()?.stdout;
        Some(stamps.concat() + &String::from_utf8_lossy(&version))
    }

    fn path(&self, name: &str) -> String {
        format!("{}/{name}{}", self.folder, self.suffix)
    }

    /// A name with a version in it is believed, which saves starting a process.
    fn check_version(&self) -> Result<(), String> {
        if !self.suffix.is_empty() {
            return Ok(());
        }
        let text = String::from_utf8_lossy(&self.run("opt", &["--version"], b"")?.stdout).into_owned();
        let version =
            text.split_once("LLVM version ").and_then(|(_, rest)| rest.split('.').next()?.parse().ok());
        match version {
            Some(OLDEST_VERSION..) => Ok(()),
            Some(old) => Err(format!("'{}' is LLVM {old}, which is too old", self.path("opt"))),
            None => Err(format!("'{}' does not say that it is LLVM", self.path("opt"))),
        }
    }

    pub fn run(&self, name: &str, arguments: &[&str], input: &[u8]) -> Result<Finished, String> {
        let path = self.path(name);
        let finished =
            self.host.run_program(&path, arguments, input).map_err(|error| match error.kind() {
                ErrorKind::NotFound => format!("cannot start '{path}', or the interpreter that it names"),
                _ => format!("cannot start '{path}': {}", host::describe(&error)),
            })?;
        let Some(failure) = &finished.failure else { return Ok(finished) };
        let lines = finished.stderr.lines().take(MAX_MESSAGE_LINES);
        Err(lines.fold(format!("'{path}' failed ({failure})"), |text, line| {
            text + "\n  " + &line.replace('\t', " ")
        }))
    }
}
