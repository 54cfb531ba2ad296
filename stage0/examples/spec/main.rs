//! Runs the WebAssembly specification's test scripts on real executables.
//!
//!     cargo run --example spec -- FOLDER_OR_SCRIPT...
//!
//! Each module is compiled with `harness.c` by the one routine, with `--verify`, and driven over pipes.
//! `BOOTLIFT_FULL=1` asks for every setting, and `SPEC_SETTING=text` for those whose names hold the text.

mod compiler;
mod imports;
mod process;
mod script;
mod store;
mod values;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Mutex;
use std::{env, fs, io, thread};

use bootlift::host::Native;
use bootlift::options::Cpu;
use bootlift::{Host, Level};
use compiler::{Compiler, Setting};
use ir::Target;
use script::Tally;

/// qemu is slow to start each module, so a sample takes one script in this many.
const SAMPLE_STRIDE: usize = 4;
const MAX_FAILURES_SHOWN: usize = 40;

fn settings() -> Vec<Setting> {
    let setting = |name, level, position_independent| Setting {
        name,
        target: Target::X86_64Linux,
        level,
        position_independent,
        cpu: Cpu::default(),
        stride: 1,
    };
    let is_full = env::var_os("BOOTLIFT_FULL").is_some_and(|value| value == "1");
    let emulated =
        |name, level, stride| Setting { target: Target::Aarch64Linux, stride, ..setting(name, level, false) };
    let mut settings = vec![
        setting("-O0", Level::O0, false),
        setting("-O2", Level::O2, false),
        setting("-O2 -fPIC", Level::O2, true),
        emulated("-O2 --target=aarch64-linux", Level::O2, if is_full { 1 } else { SAMPLE_STRIDE }),
    ];
    if is_full {
        settings.push(setting("-O0 -fPIC", Level::O0, true));
        settings.push(emulated("-O0 --target=aarch64-linux", Level::O0, SAMPLE_STRIDE));
        if Native.cpu() == "x86-64-v3" {
            settings.push(Setting { cpu: Cpu::V3, ..setting("-O2 -march=x86-64-v3", Level::O2, false) });
        }
    }
    let only = env::var("SPEC_SETTING").unwrap_or_default();
    settings.retain(|setting| setting.name.contains(&only));
    settings
}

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
    let (queue, total) =
        (Mutex::new(scripts.iter().step_by(compiler.setting.stride)), Mutex::new(Tally::default()));
    let next = || queue.lock().unwrap().next();
    let work = || {
        let mut tally = Tally::default();
        while let Some(path) = next() {
            let name = path.display().to_string();
            let result = fs::read_to_string(path).map_err(|error| error.to_string()).and_then(|text| {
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
    println!("{}{sample}\n   running  refusing", setting.name);
    println!("  {:8}  {:8}  passed", tally.passed.running, tally.passed.refusing);
    for (reason, count) in tally.skipped.iter().filter(|(_, count)| count.total() > 0) {
        println!("  {:8}  {:8}  skipped: {reason}", count.running, count.refusing);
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
    match run() {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(message) => {
            eprintln!("{message}");
            ExitCode::FAILURE
        }
    }
}
