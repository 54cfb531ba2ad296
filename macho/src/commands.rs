//! The header and the load commands, which objects and executables share.

use std::fmt;
use std::str::FromStr;

use link::Section;
use object::LittleEndian as LE;
use object::macho::{self, FileFlags, FileType, LoadCommandType, SectionFlags};
use object::write::macho::{BuildVersionCommand, Encoder, MachHeader, SectionHeader, SegmentCommand};
use platform::{Arch, Target};

pub(crate) fn encoder() -> Encoder<LE> {
    Encoder::new(LE, true)
}

pub(crate) fn processor(target: Target) -> (macho::CpuType, macho::CpuSubtype) {
    match target.arch() {
        Arch::X86_64 => (macho::CPU_TYPE_X86_64, macho::CPU_SUBTYPE_X86_64_ALL.into()),
        _ => (macho::CPU_TYPE_ARM64, macho::CPU_SUBTYPE_ARM64_ALL.into()),
    }
}

/// The oldest macOS on which a file is to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct OsVersion(pub u16, pub u8, pub u8);

impl OsVersion {
    /// The first with `preadv`, and with a dyld that applies chained fixups on both processors.
    const OLDEST: OsVersion = OsVersion(11, 0, 0);
}

impl Default for OsVersion {
    fn default() -> OsVersion {
        OsVersion(12, 0, 0)
    }
}

impl fmt::Display for OsVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

impl FromStr for OsVersion {
    type Err = String;

    fn from_str(text: &str) -> Result<OsVersion, String> {
        let mut parts = text.splitn(3, '.');
        let mut next = || parts.next().unwrap_or("0");
        let (Ok(major), Ok(minor), Ok(update)) = (next().parse(), next().parse(), next().parse()) else {
            return Err("expected a version of macOS, such as 13 or 14.2".into());
        };
        let version = OsVersion(major, minor, update);
        if version < OsVersion::OLDEST {
            return Err(format!("the oldest macOS that is supported is {}", OsVersion::OLDEST));
        }
        Ok(version)
    }
}

/// A name in its field of 16 bytes.
pub(crate) fn padded(name: impl AsRef<[u8]>) -> [u8; 16] {
    std::array::from_fn(|index| name.as_ref().get(index).copied().unwrap_or(0))
}

/// The header of a section of this kind in an object, but for its place.
pub(crate) fn section_header(section: Section, address: u64, size: u64, align: u64) -> SectionHeader {
    let (segment, name, kind) = match section {
        Section::Text => ("__TEXT", "__text", macho::S_REGULAR),
        Section::ReadOnly => ("__TEXT", "__const", macho::S_REGULAR),
        Section::Got => ("__DATA", "__got", macho::S_REGULAR),
        Section::Relocated => ("__DATA", "__const", macho::S_REGULAR),
        Section::InitArray => ("__DATA", "__mod_init_func", macho::S_MOD_INIT_FUNC_POINTERS),
        Section::FiniArray => ("__DATA", "__mod_term_func", macho::S_MOD_TERM_FUNC_POINTERS),
        Section::Data => ("__DATA", "__data", macho::S_REGULAR),
        Section::TlsDescriptors => ("__DATA", "__thread_vars", macho::S_THREAD_LOCAL_VARIABLES),
        Section::TlsData => ("__DATA", "__thread_data", macho::S_THREAD_LOCAL_REGULAR),
        Section::TlsZero => ("__DATA", "__thread_bss", macho::S_THREAD_LOCAL_ZEROFILL),
        Section::Unwind => ("__TEXT", "__eh_frame", macho::S_COALESCED),
        Section::Properties | Section::BuildId | Section::Note | Section::Dynamic | Section::Debug => {
            unreachable!("only ELF has these")
        }
        Section::Zero => ("__DATA", "__bss", macho::S_ZEROFILL),
    };
    let attributes = match section {
        Section::Text => macho::S_ATTR_PURE_INSTRUCTIONS.0 | macho::S_ATTR_SOME_INSTRUCTIONS.0,
        Section::Unwind => {
            macho::S_ATTR_NO_TOC.0 | macho::S_ATTR_STRIP_STATIC_SYMS.0 | macho::S_ATTR_LIVE_SUPPORT.0
        }
        _ => 0,
    };
    SectionHeader {
        sectname: padded(name),
        segname: padded(segment),
        addr: address,
        size,
        offset: 0,
        align: align.ilog2(),
        reloff: 0,
        nreloc: 0,
        flags: SectionFlags(u32::from(kind.0) | attributes),
        reserved1: 0,
        reserved2: 0,
        reserved3: 0,
    }
}

/// Load commands as they are collected.
#[derive(Default)]
pub(crate) struct Commands {
    bytes: Vec<u8>,
    count: u32,
}

impl Commands {
    /// Where to write one more command.
    pub fn add(&mut self) -> &mut Vec<u8> {
        self.count += 1;
        &mut self.bytes
    }

    /// The offset in the file of the next command.
    pub fn end(&self) -> usize {
        encoder().mach_header_size() as usize + self.bytes.len()
    }

    /// A command of which the encoder knows nothing.
    pub fn plain(&mut self, kind: LoadCommandType, parts: &[&[u8]]) {
        let mut data = parts.concat();
        data.resize(data.len().next_multiple_of(8), 0);
        encoder().load_command(self.add(), kind, &data);
    }

    pub fn segment(&mut self, segment: SegmentCommand, sections: &[SectionHeader]) {
        encoder().segment_command(self.add(), &SegmentCommand { nsects: sections.len() as u32, ..segment });
        sections.iter().for_each(|section| encoder().section_header(&mut self.bytes, section));
    }

    /// The version of the SDK is the oldest system's too, since it only decides how strict dyld is.
    pub fn build_version(&mut self, OsVersion(major, minor, update): OsVersion) {
        let minos = macho::Version::new(major, minor, update);
        let command = BuildVersionCommand { platform: macho::PLATFORM_MACOS, minos, sdk: minos, ntools: 0 };
        encoder().build_version_command(self.add(), &command);
    }

    /// Writes the header and the commands over the start of `file`.
    pub fn write(&self, file: &mut [u8], target: Target, filetype: FileType, flags: FileFlags) {
        let ((cputype, cpusubtype), sizeofcmds) = (processor(target), self.bytes.len() as u32);
        let mut start = Vec::new();
        let header = MachHeader { cputype, cpusubtype, filetype, ncmds: self.count, sizeofcmds, flags };
        encoder().mach_header(&mut start, &header);
        start.extend_from_slice(&self.bytes);
        file[..start.len()].copy_from_slice(&start);
    }
}

/// Pads `file` with zeros, and gives its new length.
pub(crate) fn align_file(file: &mut Vec<u8>, align: u64) -> u32 {
    file.resize(file.len().next_multiple_of(align as usize), 0);
    file.len() as u32
}
