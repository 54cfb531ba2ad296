//! Runs the WebAssembly specification's test scripts on real executables.
//!
//!     cargo run --example spec -- FOLDER_OR_SCRIPT...
//!
//! Each module is compiled with `harness.c` by the one routine, with `--verify`, and driven over pipes.
//! `BOOTLIFT_FULL=1` asks for every setting, and `SPEC_SETTING=text` for the whole of those whose names hold
//! the text.

mod compiler;
mod imports;
mod process;
mod script;
mod settings;
mod store;
mod values;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Mutex;
use std::{env, fs, io, thread};

use bootlift::Host;
use bootlift::host::Native;
use compiler::Compiler;
use script::Tally;
use settings::{Setting, settings};

const MAX_FAILURES_SHOWN: usize = 40;

fn find_scripts(path: &Path) -> io::Result<Vec<PathBuf>> {
    if path.is_file() {
        return Ok(vec![path.to_owned()]);
    }
    let mut scripts = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    scripts.retain(|script| script.extension().is_some_and(|extension| extension == "wast"));
    scripts.sort();
    Ok(scripts)
}

fn run_all(scripts: &[PathBuf], compiler: &Compiler) -> Tally {
    let (queue, total) = (Mutex::new(compiler.setting.choose(scripts)), Mutex::new(Tally::default()));
    let next = || queue.lock().unwrap().next();
    let work = || {
        let mut tally = Tally::default();
        while let Some(path) = next() {
            let name = path.display().to_string();
            let result = fs::read_to_string(path).map_err(|error| error.to_string()).and_then(|text| {
                if !compiler.setting.bears_on(&text) {
                    return Ok(());
                }
                script::run(&name, &text, compiler, &mut tally).map_err(|error| error.to_string())
            });
            tally.failures.extend(result.err().map(|error| format!("{name}: {error}")));
        }
        let mut total = total.lock().unwrap();
        total.passed.add(tally.passed);
        total.failures.extend(tally.failures);
        for (reason, count) in tally.skipped {
            total.skipped.entry(reason).or_default().add(count);
        }
    };
    thread::scope(|scope| {
        for _ in 0..Native.cores() {
            scope.spawn(work);
        }
    });
    total.into_inner().unwrap()
}

fn print(setting: &Setting, tally: &Tally) {
    for failure in tally.failures.iter().take(MAX_FAILURES_SHOWN) {
        println!("FAILED {failure}");
    }
    let sample =
        if setting.stride > 1 { format!(", one script in {}", setting.stride) } else { String::new() };
    println!("{}{sample}\n   running  refusing", setting.name());
    println!("  {:8}  {:8}  passed", tally.passed.running, tally.passed.refusing);
    for (reason, count) in tally.skipped.iter().filter(|(_, count)| count.total() > 0) {
        println!("  {:8}  {:8}  skipped: {}", count.running, count.refusing, reason.describe());
    }
}

fn run() -> Result<bool, String> {
    let mut scripts = Vec::new();
    for path in env::args().skip(1) {
        scripts.extend(find_scripts(Path::new(&path)).map_err(|error| format!("{path}: {error}"))?);
    }
    if scripts.is_empty() {
        return Err("no scripts: name a folder of .wast files".to_owned());
    }
    let (mut passed, mut failed, mut skipped) = (0, 0, 0);
    for setting in settings() {
        let tally = run_all(&scripts, &Compiler::new(setting)?);
        print(&setting, &tally);
        passed += tally.passed.total();
        failed += tally.failures.len();
        skipped += tally.skipped.values().map(|count| count.total()).sum::<usize>();
    }
    println!("{passed} passed, {failed} failed, {skipped} skipped");
    Ok(failed == 0 && passed > 0)
}

fn main() -> ExitCode {
    // The program is its own `bootlift run`, so that it needs no other build.
    if env::args().nth(1).as_deref() == Some("run") {
        return bootlift::main(&Native).into();
    }
    match run() {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(message) => {
            eprintln!("{message}");
            ExitCode::FAILURE
        }
    }
}
