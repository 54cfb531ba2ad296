//! Prints a compiled function as assembly, for reading.

use std::collections::BTreeSet;
use std::fmt::Write;

use codegen::aarch64::{Field, Subject};
use codegen::listing::{label, name_of};
use codegen::{Code, Reloc, RelocKind};
use ir::{Decls, Sym};
use yaxpeax_arch::{Decoder, U8Reader};
use yaxpeax_arm::armv8::a64::{InstDecoder, Instruction, Operand};

pub(crate) fn decode(word: [u8; 4]) -> Option<Instruction> {
    InstDecoder::default().decode(&mut U8Reader::new(&word)).ok()
}

/// The offset in the function that the instruction at `offset` refers to.
fn local_target(inst: &Instruction, offset: u64) -> Option<u64> {
    inst.operands.iter().find_map(|operand| match *operand {
        Operand::PCOffset(distance) => offset.checked_add_signed(distance),
        _ => None,
    })
}

/// What GNU's syntax writes before the symbol.
fn prefix(kind: RelocKind) -> &'static str {
    let RelocKind::Aarch64(subject, field) = kind else { return "" };
    match (subject, field) {
        (Subject::Address, Field::Low12 { .. }) => ":lo12:",
        (Subject::GotEntry, Field::Page21) => ":got:",
        (Subject::GotEntry, Field::Low12 { .. }) => ":got_lo12:",
        (Subject::TlsOffset, Field::High12) => ":tprel_hi12:",
        (Subject::TlsOffset, Field::Low12 { .. }) => ":tprel_lo12_nc:",
        (Subject::TlsGotEntry, Field::Page21) => ":gottprel:",
        (Subject::TlsGotEntry, Field::Low12 { .. }) => ":gottprel_lo12:",
        (Subject::TlsDescriptor, Field::Page21) => ":tlsdesc:",
        (Subject::TlsDescriptor, Field::Low12 { .. }) => ":tlsdesc_lo12:",
        _ => "",
    }
}

/// Puts the symbol in place of the zero that the linker will replace.
fn relocated(decls: &Decls, text: &str, reloc: &Reloc) -> String {
    let prefix = prefix(reloc.kind);
    let addend = if reloc.addend == 0 { String::new() } else { format!("{:+}", reloc.addend) };
    let name = format!("{prefix}{}{addend}", name_of(decls, reloc.sym));
    match (text.strip_suffix(']'), text.split_once("#0x0").or_else(|| text.split_once("$+0x0"))) {
        (_, Some((before, after))) => format!("{before}{name}{after}"),
        (Some(open), None) => format!("{open}, {name}]"),
        (None, None) => format!("{}, {name}", text.replacen("mov", "add", 1)),
    }
}

pub fn disassemble(decls: &Decls, sym: Sym, code: &Code) -> String {
    let function = name_of(decls, sym);
    let words = || code.bytes.as_chunks::<4>().0.iter().copied().zip((0u64..).step_by(4));
    let inst_at = |word, offset| decode(word).filter(|_| offset < code.text_size.into());
    let reloc_at = |offset: u64| code.relocs.binary_search_by_key(&offset, |reloc| reloc.offset.into()).ok();
    let local = words().filter(|&(_, offset)| reloc_at(offset).is_none());
    let labels: BTreeSet<u64> =
        local.filter_map(|(word, offset)| local_target(&inst_at(word, offset)?, offset)).collect();
    let mut text = format!("{function}:\n");
    for (word, offset) in words() {
        if labels.contains(&offset) {
            _ = writeln!(text, "{}:", label(&function, offset));
        }
        let inst = inst_at(word, offset);
        let plain =
            inst.map_or_else(|| format!(".long {:#x}", u32::from_le_bytes(word)), |inst| inst.to_string());
        let line = match (
            reloc_at(offset),
            inst.and_then(|inst| local_target(&inst, offset)),
            plain.split_once('$'),
        ) {
            (Some(at), ..) => relocated(decls, &plain, &code.relocs[at]),
            (None, Some(target), Some((start, _))) => format!("{start}{}", label(&function, target)),
            _ => plain,
        };
        let (mnemonic, operands) = line.split_once(' ').unwrap_or((&line, ""));
        _ = writeln!(text, "    {}", format!("{mnemonic:7} {operands}").trim_end());
    }
    text
}
