//! A running executable, and the messages that `harness.c` exchanges with the runner.

use std::env;
use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::process::{Child, ChildStdout, Command, Stdio};

use bootlift::Host;
use bootlift::host::Native;
use bootlift::options::Cpu;

use crate::settings::{AARCH64_BUILD, Setting};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Call,
    Get,
    Done,
    Import,
}

pub struct Message {
    pub kind: Kind,
    pub number: u64,
    pub values: Vec<u128>,
}

pub struct Process {
    child: Child,
    output: BufReader<ChildStdout>,
    _files: Vec<File>,
}

/// A file on a disk cannot be run while it is open for writing, as it would be in any child that another thread
/// had just forked. One in memory can.
fn in_memory(executable: &[u8]) -> io::Result<File> {
    // SAFETY: the name ends with a NUL.
    let descriptor = unsafe { libc::memfd_create(c"module".as_ptr(), libc::MFD_CLOEXEC) };
    if descriptor < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the descriptor is open, and nothing else owns it.
    let mut file = unsafe { File::from_raw_fd(descriptor) };
    file.write_all(executable)?;
    Ok(file)
}

fn path_of(file: &File) -> String {
    format!("/proc/{}/fd/{}", std::process::id(), file.as_raw_fd())
}

impl Process {
    /// Has `bootlift run` compile a module on demand, beside objects that hold the runtime.
    pub fn run(module: &[u8], objects: &[&[u8]], setting: &Setting) -> io::Result<Process> {
        let files: Vec<_> =
            objects.iter().copied().chain([module]).map(in_memory).collect::<io::Result<_>>()?;
        let mut command = Command::new(env::current_exe()?);
        if setting.target.arch() == ir::Arch::Aarch64 {
            command = Command::new("qemu-aarch64");
            command
                .args(["-cpu", "cortex-a53", "-L", "/usr/aarch64-linux-gnu"])
                .args(env::var_os(AARCH64_BUILD));
        }
        command.args(["run", "--compile=on-demand", "--no-cache", "--verify", "-nostdlib", "-L/"]);
        command.arg(format!("--target={}", setting.target));
        command.args(files[..objects.len()].iter().map(|object| format!("-l:{}", path_of(object))));
        command.arg(path_of(&files[objects.len()]));
        Process::spawn(command, files)
    }

    /// Another machine's executable runs under qemu.
    pub fn start(executable: &[u8], setting: &Setting) -> io::Result<Process> {
        let file = in_memory(executable)?;
        let path = path_of(&file);
        let mut command = Command::new(&path);
        let lacks_instructions = setting.cpu == Cpu::V3 && Native.cpu() != "x86-64-v3";
        if Native.target() != Some(setting.target.to_string()) || lacks_instructions || setting.cpu == Cpu::V1
        {
            command = Command::new(format!("qemu-{}", setting.target.architecture()));
            // qemu's own choice of AArch64 processor has far more features, which are slow to set up.
            let cpu = match (setting.target.arch(), setting.cpu) {
                (ir::Arch::Aarch64, _) => "cortex-a53",
                (_, Cpu::V1) => "Opteron_G1",
                _ => "max",
            };
            command.args(["-cpu", cpu]).arg(path);
        }
        Process::spawn(command, vec![file])
    }

    fn spawn(mut command: Command, files: Vec<File>) -> io::Result<Process> {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let output = BufReader::new(child.stdout.take().expect("stdout is piped"));
        Ok(Process { child, output, _files: files })
    }

    pub fn send(&mut self, message: &Message, name: &str) -> Result<(), String> {
        let header = [message.kind as u64, message.number, message.values.len() as u64];
        let words = header.iter().flat_map(|word| word.to_le_bytes());
        let values = message.values.iter().flat_map(|value| value.to_le_bytes());
        let bytes: Vec<u8> = words.chain(values).chain(name.bytes()).collect();
        self.child.stdin.as_mut().expect("stdin is piped").write_all(&bytes).map_err(|_| self.ended())
    }

    pub fn receive(&mut self) -> Result<Message, String> {
        let kind = if self.word()? == Kind::Import as u64 { Kind::Import } else { Kind::Done };
        let (number, count) = (self.word()?, self.word()?);
        let value = |_| Ok::<_, String>(u128::from(self.word()?) | u128::from(self.word()?) << 64);
        Ok(Message { kind, number, values: (0..count).map(value).collect::<Result<_, _>>()? })
    }

    fn word(&mut self) -> Result<u64, String> {
        let mut bytes = [0; 8];
        self.output.read_exact(&mut bytes).map_err(|_| self.ended())?;
        Ok(u64::from_le_bytes(bytes))
    }

    fn ended(&mut self) -> String {
        // Waiting closes the child's input, so it is kept for the next message to fail on.
        let input = self.child.stdin.take();
        let status = self.child.wait().map_or_else(|error| error.to_string(), |status| status.to_string());
        self.child.stdin = input;
        format!("the program ended with {status}")
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
