//! Rewrites code that finds thread-locals at run time.
//!
//! Code compiled for shared libraries asks the dynamic linker where a thread-local is. For an
//! executable's own, the offset from the thread pointer is a constant, so each such sequence becomes one of the
//! same length that adds that constant, as the ABI lays down. `__tls_get_addr` is then never called.
//! The rewrites here are x86-64's; AArch64's are in [`aarch64`].

use crate::aarch64::{self, Field, Subject};
use crate::quoted;
use crate::{Error, Object, Reloc, RelocKind};

/// `mov %fs:0, %rax`
const LOAD_THREAD_POINTER: [u8; 9] = [0x64, 0x48, 0x8b, 0x04, 0x25, 0, 0, 0, 0];
/// An operand-size prefix, which pads an instruction that ignores it.
const PADDING: u8 = 0x66;

pub(crate) fn relax(object: &mut Object<'_>) -> Result<(), Error> {
    for piece in &mut object.pieces {
        let relocs = &mut object.relocs[piece.relocs.start as usize..piece.relocs.end as usize];
        for index in 0..relocs.len() {
            let rewrite = match relocs[index].kind {
                RelocKind::TlsGeneralDynamic => general_dynamic,
                RelocKind::TlsLocalDynamic => local_dynamic,
                RelocKind::TlsDescriptor => descriptor,
                RelocKind::TlsDescriptorCall => descriptor_call,
                RelocKind::Aarch64(Subject::TlsDescriptor, _) => aarch64::descriptor,
                RelocKind::Aarch64(Subject::TlsIndex, _) => aarch64::general_dynamic,
                RelocKind::Aarch64(Subject::TlsGotEntry, Field::Page21) => aarch64::initial_exec,
                _ => continue,
            };
            if rewrite(piece.bytes.to_mut(), &mut relocs[index..]).is_none() {
                let name = quoted(object.symbols[relocs[index].symbol as usize].name);
                let problem =
                    format!("{}: unsupported code sequence for the thread-local {name}", object.name);
                return Err(Error::new(problem));
            }
        }
    }
    Ok(())
}

/// The code from `before` bytes ahead of a relocation's field.
fn code_at<'c>(code: &'c mut [u8], reloc: &Reloc, before: usize) -> Option<&'c mut [u8]> {
    code.get_mut((reloc.offset as usize).checked_sub(before)?..)
}

/// A field that held a distance from the end of its instruction now holds the offset itself.
fn make_offset(reloc: &mut Reloc) {
    reloc.kind = RelocKind::TlsOffset32;
    reloc.addend = reloc.addend.wrapping_add(4);
}

/// `lea x@tlsgd(%rip), %rdi; call __tls_get_addr` becomes `mov %fs:0, %rax; lea x@tpoff(%rax), %rax`.
fn general_dynamic(code: &mut [u8], relocs: &mut [Reloc]) -> Option<()> {
    let [argument, call, ..] = relocs else { return None };
    let code = code_at(code, argument, 4)?.get_mut(..16)?;
    let is_call = matches!(code[8..12], [PADDING, PADDING, 0x48, 0xe8] | [PADDING, 0x48, 0xff, 0x15]);
    if code[..4] != [PADDING, 0x48, 0x8d, 0x3d] || !is_call || call.offset != argument.offset + 8 {
        return None;
    }
    code[..9].copy_from_slice(&LOAD_THREAD_POINTER);
    code[9..12].copy_from_slice(&[0x48, 0x8d, 0x80]);
    argument.offset = call.offset;
    make_offset(argument);
    call.kind = RelocKind::None;
    Some(())
}

/// `lea x@tlsld(%rip), %rdi; call __tls_get_addr` becomes `mov %fs:0, %rax`.
fn local_dynamic(code: &mut [u8], relocs: &mut [Reloc]) -> Option<()> {
    let [argument, call, ..] = relocs else { return None };
    let code = code_at(code, argument, 3)?;
    let padding = match code {
        [0x48, 0x8d, 0x3d, _, _, _, _, 0xe8, _, _, _, _, ..] => 3,
        [0x48, 0x8d, 0x3d, _, _, _, _, 0xff, 0x15, _, _, _, _, ..] => 4,
        _ => return None,
    };
    if call.offset != argument.offset + 2 + padding as u32 {
        return None;
    }
    code[..padding].fill(PADDING);
    code[padding..][..9].copy_from_slice(&LOAD_THREAD_POINTER);
    argument.kind = RelocKind::None;
    call.kind = RelocKind::None;
    Some(())
}

/// `lea x@tlsdesc(%rip), %reg` becomes `mov $x@tpoff, %reg`.
fn descriptor(code: &mut [u8], relocs: &mut [Reloc]) -> Option<()> {
    let [rex @ (0x48 | 0x4c), opcode @ 0x8d, modrm, ..] = code_at(code, &relocs[0], 3)? else { return None };
    // The register moves from the `reg` field to the `rm` field, and its high bit with it.
    *rex = 0x48 | (*rex >> 2 & 1);
    *opcode = 0xc7;
    *modrm = 0xc0 | (*modrm >> 3 & 7);
    make_offset(&mut relocs[0]);
    Some(())
}

/// `call *(%rax)` becomes a two-byte `nop`.
fn descriptor_call(code: &mut [u8], relocs: &mut [Reloc]) -> Option<()> {
    let code = code_at(code, &relocs[0], 0)?.get_mut(..2).filter(|code| **code == [0xff, 0x10])?;
    code.copy_from_slice(&[PADDING, 0x90]);
    relocs[0].kind = RelocKind::None;
    Some(())
}
