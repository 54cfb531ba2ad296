//! The names that outputs have when the user gives none, and what such a name may replace.
//!
//! `a.out`, `STEM.o` and `STEM.d` are every compiler's, so any compiler's output there is an earlier build. A
//! module's stem could be anything of the user's, so there only a lifted program is one.

use super::makefile::Rule;
use crate::driver::Output;
use crate::host::{self, Host};
use crate::options::{Command, Emit, Input, Role, stem};

const MACH_O: &[u8] = b"\xcf\xfa\xed\xfe";
/// ELF, Mach-O (64-bit, 32-bit and universal), wasm, LLVM's bitcode (bare and wrapped), PE, and COFF for
/// x86-64, x86 and AArch64.
const COMPILED: [&[u8]; 11] = [
    b"\x7fELF",
    MACH_O,
    b"\xce\xfa\xed\xfe",
    b"\xca\xfe\xba\xbe",
    b"\0asm",
    b"BC\xc0\xde",
    b"\xde\xc0\x17\x0b",
    b"MZ\x90\0",
    b"\x64\x86",
    b"\x4c\x01",
    b"\x64\xaa",
];
/// A message in `runtime/c/wasm/report.c`, which every lifted program holds, however it was stripped.
const RUNTIME_MESSAGE: &[u8] = b"stopped by an imported function\0";

/// What counts as an earlier build.
#[derive(Clone, Copy)]
pub enum Earlier<'a> {
    Compiled,
    Lifted,
    /// Nothing tells a compiler's assembly from a person's.
    Anything,
    Rule(&'a Rule),
}

pub fn output(command: &Command, inputs: &[Input], compiled: &Output) -> (String, Earlier<'static>) {
    match (command.options.emit, inputs) {
        _ if command.role == Role::As => ("a.out".into(), Earlier::Compiled),
        (Emit::Assembly, [input]) if command.role == Role::Cc => {
            (format!("{}.s", stem(&input.path)), Earlier::Anything)
        }
        (Emit::Executable, [input]) if compiled.is_lifted_command && input.path != "-" => {
            // A file's name must not come to mean the standard output.
            (if stem(&input.path) == "-" { "./-" } else { stem(&input.path) }.into(), Earlier::Lifted)
        }
        (Emit::Executable | Emit::SharedLibrary | Emit::Relocatable, _) => {
            ("a.out".into(), Earlier::Compiled)
        }
        (Emit::Object, [input]) => (format!("{}.o", stem(&input.path)), Earlier::Compiled),
        _ => ("-".into(), Earlier::Compiled),
    }
}

/// Fails if there is a file at `path` that is not an earlier build. An interrupted compiler leaves an empty one.
pub fn protect(host: &dyn Host, path: &str, earlier: Earlier) -> Result<(), String> {
    if path == "-" || !host.info(path).is_some_and(|info| info.regular) {
        return Ok(());
    }
    let old = host.read(path).map_err(|error| host::cannot_read(path, &error))?;
    let (is_earlier, what, option) = match earlier {
        Earlier::Compiled => (
            old.is_empty() || COMPILED.iter().any(|start| old.starts_with(start)),
            "a compiler's output",
            "-o",
        ),
        Earlier::Anything => return Ok(()),
        Earlier::Lifted => (is_lifted(&old), "a lifted program", "-o"),
        Earlier::Rule(rule) => {
            (old.is_empty() || rule.succeeds(&String::from_utf8_lossy(&old)), "this source's rule", "-MF")
        }
    };
    match is_earlier {
        true => Ok(()),
        false => {
            Err(format!("the output would replace '{path}', which is not {what}; name it with {option}"))
        }
    }
}

/// A program that only carries the runtime, as bootlift does, was laid out by another linker.
fn is_lifted(file: &[u8]) -> bool {
    let holds = |bytes: &[u8], part: &[u8]| {
        (0..bytes.len()).any(|at| bytes[at] == part[0] && bytes[at..].starts_with(part))
    };
    let headers = &file[..file.len().min(2048)];
    let is_ours = match file {
        // Ours are never relocated.
        [0x7f, b'E', b'L', b'F', ..] => elf_segments(file).is_some_and(|mut all| !all.any(is_for_relocation)),
        // Ours have no section for strings.
        _ => file.starts_with(MACH_O) && !holds(headers, b"__cstring"),
    };
    is_ours && holds(file, RUNTIME_MESSAGE)
}

/// The type of each program header.
fn elf_segments(file: &[u8]) -> Option<impl Iterator<Item = u32>> {
    const HEADER_BYTES: usize = 56;
    let start = usize::try_from(u64::from_le_bytes(*file.get(32..)?.first_chunk()?)).ok()?;
    let count = u16::from_le_bytes(*file.get(56..)?.first_chunk()?);
    let table =
        file.get(start..)?.get(..usize::from(count) * HEADER_BYTES).filter(|table| !table.is_empty())?;
    Some(table.chunks(HEADER_BYTES).filter_map(|header| Some(u32::from_le_bytes(*header.first_chunk()?))))
}

fn is_for_relocation(kind: u32) -> bool {
    const DYNAMIC: u32 = 2;
    const RELRO: u32 = 0x6474_e552;
    matches!(kind, DYNAMIC | RELRO)
}
