//! The host layer on the standard library, for Unix systems.

use std::ffi::OsString;
use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{self, IsTerminal, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use std::{env, thread};

use super::bytes::Bytes;
use super::interface::{FileInfo, Finished, Host, Stream, WriteMode};
use super::reading::{entry_name, read_all};
use super::{cache_folder, execute, mapping, new_file, threads};

pub struct Native;

fn open_with_size(path: &str) -> io::Result<(File, u64)> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    Ok((file, size))
}

impl Host for Native {
    fn arguments(&self) -> Result<Vec<String>, String> {
        // A program that is run may have any bytes as arguments, and `execute` takes those afresh.
        let first = env::args_os().nth(1).unwrap_or_default();
        let is_run = first == "run" || first.as_encoded_bytes().starts_with(b"run -");
        let mend = |raw: OsString| {
            let text = raw.display().to_string();
            if is_run { Ok(text) } else { Err(text) }
        };
        env::args_os().skip(1).map(|argument| argument.into_string().or_else(mend)).collect()
    }

    fn program_name(&self) -> Option<String> {
        env::args_os().next().map(|name| name.display().to_string())
    }

    fn variable(&self, name: &str) -> Option<String> {
        env::var(name).ok()
    }

    fn target(&self) -> Option<String> {
        Some(format!("{}-{}", env::consts::ARCH, env::consts::OS))
    }

    fn cpu(&self) -> &'static str {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("movbe")
        {
            return "x86-64-v3";
        }
        "x86-64-v2"
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let (file, size) = open_with_size(path)?;
        read_all(file, size)
    }

    fn view(&self, path: &str) -> io::Result<Bytes> {
        let (file, size) = open_with_size(path)?;
        match mapping::map(&file, size) {
            Some(mapping) => Ok(Bytes::Mapped(Box::new(mapping))),
            None => read_all(file, size).map(Bytes::Copied),
        }
    }

    fn read_stdin(&self) -> io::Result<Vec<u8>> {
        read_all(io::stdin().lock(), 0)
    }

    fn info(&self, path: &str) -> Option<FileInfo> {
        let metadata = fs::metadata(path).ok()?;
        Some(FileInfo { identity: (metadata.dev(), metadata.ino()), regular: metadata.is_file() })
    }

    fn read_link(&self, path: &str) -> Option<String> {
        fs::read_link(path).ok()?.into_os_string().into_string().ok()
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        fs::read_dir(path)?.map(|entry| entry_name(entry?.file_name().into_encoded_bytes())).collect()
    }

    fn write(&self, path: &str, bytes: &[u8], mode: WriteMode) -> io::Result<()> {
        match mode {
            WriteMode::New { executable } => {
                new_file::create(path.as_ref(), if executable { 0o777 } else { 0o666 }, |file| {
                    file.write_all(bytes)
                })
            }
            WriteMode::Existing => OpenOptions::new().append(true).open(path)?.write_all(bytes),
        }
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        fs::rename(from, to)
    }

    fn remove(&self, path: &str) -> io::Result<()> {
        fs::remove_file(path)
    }

    fn copy_permissions(&self, model: &str, path: &str) -> io::Result<()> {
        // The new file may have another owner, whose rights the old one's set-ID bits must not give away.
        fs::set_permissions(path, Permissions::from_mode(fs::metadata(model)?.mode() & 0o777))
    }

    fn link_to_self(&self, path: &str) -> io::Result<()> {
        let own = env::current_exe()?.canonicalize()?;
        if fs::canonicalize(path).is_ok_and(|known| known == own) {
            return Ok(());
        }
        Path::new(path).parent().map_or(Ok(()), fs::create_dir_all)?;
        symlink(own, path)
    }

    fn print(&self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        match stream {
            Stream::Stdout => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
            Stream::Stderr => io::stderr().write_all(bytes),
        }
    }

    fn stderr_is_terminal(&self) -> bool {
        io::stderr().is_terminal()
    }

    fn clock(&self) -> Duration {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        START.elapsed()
    }

    fn cores(&self) -> usize {
        thread::available_parallelism().map_or(1, usize::from)
    }

    fn on_large_stack(&self, work: &mut (dyn FnMut() + Send)) {
        threads::on_large_stack(work);
    }

    fn on_threads(&self, count: usize, worker: &(dyn Fn() + Sync)) {
        threads::on_threads(count, worker);
    }

    fn with_ticks(&self, tick: &(dyn Fn() + Sync), work: &mut dyn FnMut()) {
        threads::with_ticks(tick, work);
    }

    fn runs_programs(&self) -> bool {
        true
    }

    fn run_program(&self, path: &str, arguments: &[&str], input: &[u8]) -> io::Result<Finished> {
        let (reader, mut writer) = io::pipe()?;
        let child = Command::new(path)
            .args(arguments)
            .stdin(reader)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let output = thread::scope(|scope| {
            // If the program stops reading, its status says why.
            thread::Builder::new().spawn_scoped(scope, move || writer.write_all(input))?;
            child.wait_with_output()
        })?;
        Ok(Finished {
            failure: (!output.status.success()).then(|| output.status.to_string()),
            stdout: output.stdout,
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        })
    }

    fn execute(&self, executable: &[u8], name: &str, argument_count: usize) -> io::Error {
        execute::execute(executable, &execute::own_arguments(name, argument_count))
    }

    fn lends_process(&self) -> bool {
        true
    }

    fn stamp(&self, path: &str) -> Option<String> {
        fs::metadata(path).ok().map(|status| cache_folder::identity(&status))
    }

    fn cached(&self, key: &[u8]) -> Option<Vec<u8>> {
        cache_folder::read(key)
    }

    fn cache(&self, key: &[u8], entry: &[u8]) {
        cache_folder::write(key, &[entry]);
    }
}
