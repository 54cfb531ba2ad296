//! What ELF says of each processor: its number, its pages and its relocations.

use link::RelocKind::{self, Aarch64};
use link::aarch64::Field::*;
use link::aarch64::Subject::*;
use object::elf;
use platform::{Arch, Target};

pub(crate) struct Machine {
    pub number: elf::Machine,
    /// The largest that a kernel may use.
    pub page_size: u64,
    /// Each kind of relocation with its types, the most frequent first. Its first type is the one written.
    pub relocations: &'static [(RelocKind, elf::RelocationType)],
    /// Where glibc's loader is.
    pub interpreter: &'static str,
    pub loader: LoaderTypes,
}

/// The relocations that the loader applies.
#[derive(Clone, Copy)]
pub(crate) struct LoaderTypes {
    pub relative: elf::RelocationType,
    pub address: elf::RelocationType,
    pub table_word: elf::RelocationType,
    /// The address of a function itself, and never that of its stand-in.
    pub jump: elf::RelocationType,
    pub copy: elf::RelocationType,
    /// What an indirect function's resolver returns.
    pub resolved: elf::RelocationType,
    pub module: elf::RelocationType,
    pub block_offset: elf::RelocationType,
    pub thread_offset: elf::RelocationType,
    pub descriptor: elf::RelocationType,
}

impl Machine {
    pub fn of(target: Target) -> Machine {
        match target.arch() {
            Arch::X86_64 => Machine {
                number: elf::EM_X86_64,
                page_size: 4 << 10,
                relocations: X86_64,
                interpreter: "/lib64/ld-linux-x86-64.so.2",
                loader: LoaderTypes {
                    relative: elf::R_X86_64_RELATIVE,
                    address: elf::R_X86_64_64,
                    table_word: elf::R_X86_64_GLOB_DAT,
                    jump: elf::R_X86_64_JUMP_SLOT,
                    copy: elf::R_X86_64_COPY,
                    resolved: elf::R_X86_64_IRELATIVE,
                    module: elf::R_X86_64_DTPMOD64,
                    block_offset: elf::R_X86_64_DTPOFF64,
                    thread_offset: elf::R_X86_64_TPOFF64,
                    descriptor: elf::R_X86_64_TLSDESC,
                },
            },
            _ => Machine {
                number: elf::EM_AARCH64,
                page_size: 64 << 10,
                relocations: AARCH64,
                interpreter: "/lib/ld-linux-aarch64.so.1",
                loader: LoaderTypes {
                    relative: elf::R_AARCH64_RELATIVE,
                    address: elf::R_AARCH64_ABS64,
                    table_word: elf::R_AARCH64_GLOB_DAT,
                    jump: elf::R_AARCH64_JUMP_SLOT,
                    copy: elf::R_AARCH64_COPY,
                    resolved: elf::R_AARCH64_IRELATIVE,
                    module: elf::R_AARCH64_TLS_DTPMOD,
                    block_offset: elf::R_AARCH64_TLS_DTPREL,
                    thread_offset: elf::R_AARCH64_TLS_TPREL,
                    descriptor: elf::R_AARCH64_TLSDESC,
                },
            },
        }
    }
}

const X86_64: &[(RelocKind, elf::RelocationType)] = &[
    (RelocKind::Call32, elf::R_X86_64_PLT32),
    (RelocKind::Rel32, elf::R_X86_64_PC32),
    (RelocKind::Abs64, elf::R_X86_64_64),
    (RelocKind::GotLoad32, elf::R_X86_64_REX_GOTPCRELX),
    (RelocKind::GotRel32, elf::R_X86_64_GOTPCREL),
    (RelocKind::Abs32, elf::R_X86_64_32),
    (RelocKind::Abs32Signed, elf::R_X86_64_32S),
    (RelocKind::Rel64, elf::R_X86_64_PC64),
    (RelocKind::GotEntry64, elf::R_X86_64_GOT64),
    (RelocKind::FromGot64, elf::R_X86_64_GOTOFF64),
    (RelocKind::TlsOffset32, elf::R_X86_64_TPOFF32),
    (RelocKind::TlsOffset64, elf::R_X86_64_TPOFF64),
    (RelocKind::TlsGotRel32, elf::R_X86_64_GOTTPOFF),
    (RelocKind::TlsGeneralDynamic, elf::R_X86_64_TLSGD),
    (RelocKind::TlsLocalDynamic, elf::R_X86_64_TLSLD),
    (RelocKind::TlsDescriptor, elf::R_X86_64_GOTPC32_TLSDESC),
    (RelocKind::TlsDescriptorCall, elf::R_X86_64_TLSDESC_CALL),
    (RelocKind::None, elf::R_X86_64_NONE),
    (RelocKind::GotLoad32, elf::R_X86_64_GOTPCRELX),
    // These name `_GLOBAL_OFFSET_TABLE_` as their symbol.
    (RelocKind::Rel32, elf::R_X86_64_GOTPC32),
    (RelocKind::Rel64, elf::R_X86_64_GOTPC64),
    // This one needs the function, or its stand-in, within the image.
    (RelocKind::FromGot64, elf::R_X86_64_PLTOFF64),
    (RelocKind::TlsBlockOffset32, elf::R_X86_64_DTPOFF32),
    (RelocKind::TlsBlockOffset64, elf::R_X86_64_DTPOFF64),
];

const AARCH64: &[(RelocKind, elf::RelocationType)] = &[
    (Aarch64(Address, Call), elf::R_AARCH64_CALL26),
    (Aarch64(Address, Page21), elf::R_AARCH64_ADR_PREL_PG_HI21),
    (Aarch64(Address, Low12 { scale: 0 }), elf::R_AARCH64_ADD_ABS_LO12_NC),
    (Aarch64(Address, Jump), elf::R_AARCH64_JUMP26),
    (RelocKind::Abs64, elf::R_AARCH64_ABS64),
    (Aarch64(GotEntry, Page21), elf::R_AARCH64_ADR_GOT_PAGE),
    (Aarch64(GotEntry, Low12 { scale: 3 }), elf::R_AARCH64_LD64_GOT_LO12_NC),
    (RelocKind::Rel32, elf::R_AARCH64_PREL32),
    (RelocKind::Rel64, elf::R_AARCH64_PREL64),
    (RelocKind::Abs32, elf::R_AARCH64_ABS32),
    (Aarch64(Address, Low12 { scale: 0 }), elf::R_AARCH64_LDST8_ABS_LO12_NC),
    (Aarch64(Address, Low12 { scale: 1 }), elf::R_AARCH64_LDST16_ABS_LO12_NC),
    (Aarch64(Address, Low12 { scale: 2 }), elf::R_AARCH64_LDST32_ABS_LO12_NC),
    (Aarch64(Address, Low12 { scale: 3 }), elf::R_AARCH64_LDST64_ABS_LO12_NC),
    (Aarch64(Address, Low12 { scale: 4 }), elf::R_AARCH64_LDST128_ABS_LO12_NC),
    (Aarch64(Address, Bytes21), elf::R_AARCH64_ADR_PREL_LO21),
    (Aarch64(Address, Words(19)), elf::R_AARCH64_LD_PREL_LO19),
    (Aarch64(Address, Words(19)), elf::R_AARCH64_CONDBR19),
    (Aarch64(Address, Words(14)), elf::R_AARCH64_TSTBR14),
    (Aarch64(Address, Move { group: 0, is_last: true }), elf::R_AARCH64_MOVW_UABS_G0),
    (Aarch64(Address, Move { group: 0, is_last: false }), elf::R_AARCH64_MOVW_UABS_G0_NC),
    (Aarch64(Address, Move { group: 1, is_last: true }), elf::R_AARCH64_MOVW_UABS_G1),
    (Aarch64(Address, Move { group: 1, is_last: false }), elf::R_AARCH64_MOVW_UABS_G1_NC),
    (Aarch64(Address, Move { group: 2, is_last: true }), elf::R_AARCH64_MOVW_UABS_G2),
    (Aarch64(Address, Move { group: 2, is_last: false }), elf::R_AARCH64_MOVW_UABS_G2_NC),
    (Aarch64(Address, Move { group: 3, is_last: true }), elf::R_AARCH64_MOVW_UABS_G3),
    (Aarch64(GotEntry, Words(19)), elf::R_AARCH64_GOT_LD_PREL19),
    (Aarch64(GotEntry, FromGotPage15), elf::R_AARCH64_LD64_GOTPAGE_LO15),
    (Aarch64(TlsOffset, High12), elf::R_AARCH64_TLSLE_ADD_TPREL_HI12),
    (Aarch64(TlsOffset, Low12 { scale: 0 }), elf::R_AARCH64_TLSLE_ADD_TPREL_LO12_NC),
    (Aarch64(TlsOffset, Whole12), elf::R_AARCH64_TLSLE_ADD_TPREL_LO12),
    (Aarch64(TlsOffset, Move { group: 0, is_last: true }), elf::R_AARCH64_TLSLE_MOVW_TPREL_G0),
    (Aarch64(TlsOffset, Move { group: 0, is_last: false }), elf::R_AARCH64_TLSLE_MOVW_TPREL_G0_NC),
    (Aarch64(TlsOffset, Move { group: 1, is_last: true }), elf::R_AARCH64_TLSLE_MOVW_TPREL_G1),
    (Aarch64(TlsOffset, Move { group: 1, is_last: false }), elf::R_AARCH64_TLSLE_MOVW_TPREL_G1_NC),
    (Aarch64(TlsOffset, Move { group: 2, is_last: true }), elf::R_AARCH64_TLSLE_MOVW_TPREL_G2),
    (Aarch64(TlsGotEntry, Page21), elf::R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21),
    (Aarch64(TlsGotEntry, Low12 { scale: 3 }), elf::R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC),
    (Aarch64(TlsGotEntry, Words(19)), elf::R_AARCH64_TLSIE_LD_GOTTPREL_PREL19),
    (Aarch64(TlsDescriptor, Page21), elf::R_AARCH64_TLSDESC_ADR_PAGE21),
    (Aarch64(TlsDescriptor, Low12 { scale: 3 }), elf::R_AARCH64_TLSDESC_LD64_LO12),
    (Aarch64(TlsDescriptor, Low12 { scale: 0 }), elf::R_AARCH64_TLSDESC_ADD_LO12),
    (Aarch64(TlsDescriptor, Words(19)), elf::R_AARCH64_TLSDESC_LD_PREL19),
    (Aarch64(TlsDescriptor, Bytes21), elf::R_AARCH64_TLSDESC_ADR_PREL21),
    (Aarch64(TlsDescriptor, Call), elf::R_AARCH64_TLSDESC_CALL),
    (Aarch64(TlsIndex, Page21), elf::R_AARCH64_TLSGD_ADR_PAGE21),
    (Aarch64(TlsIndex, Low12 { scale: 0 }), elf::R_AARCH64_TLSGD_ADD_LO12_NC),
    (RelocKind::None, elf::R_AARCH64_NONE),
];
