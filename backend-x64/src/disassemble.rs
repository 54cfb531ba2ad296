//! Prints a compiled function as AT&T assembly, for reading.

use std::collections::BTreeSet;
use std::fmt::Write;

use codegen::listing::{label, name_of};
use codegen::{Code, Reloc};
use iced_x86::{Decoder, Formatter, GasFormatter, Instruction, OpKind, SymbolResolver, SymbolResult};
use ir::{Decls, Sym};

/// Names the operand of a branch or a relocated field, by its instruction's address.
struct Names {
    function: String,
    /// In order: a field's offset, and what it refers to.
    fields: Vec<(u64, String)>,
}

impl SymbolResolver for Names {
    fn symbol(
        &mut self,
        inst: &Instruction,
        _: u32,
        operand: Option<u32>,
        address: u64,
        size: u32,
    ) -> Option<SymbolResult<'_>> {
        let kind = inst.op_kind(operand?);
        let field = self.fields.get(self.fields.partition_point(|field| field.0 < inst.ip()));
        let has_memory = inst.op_kinds().any(|kind| kind == OpKind::Memory);
        let name = match field.filter(|field| field.0 < inst.next_ip()) {
            Some((_, name)) if size >= 4 && (kind == OpKind::Memory || !has_memory) => name.clone(),
            None if kind == OpKind::NearBranch64
                || kind == OpKind::Memory && inst.is_ip_rel_memory_operand() =>
            {
                label(&self.function, address)
            }
            _ => return None,
        };
        Some(SymbolResult::with_string(address, name))
    }
}

/// What a relocation refers to. `end` is the end of its instruction.
fn target(decls: &Decls, own: Sym, reloc: &Reloc, end: u64) -> String {
    use codegen::RelocKind::*;
    let is_relative = !matches!(reloc.kind, Abs64 | Abs32Signed | TlsOffset32);
    let offset = i64::from(reloc.addend) + if is_relative { end as i64 - i64::from(reloc.offset) } else { 0 };
    let suffix = match reloc.kind {
        GotLoad32 => "@GOTPCREL",
        TlsOffset32 => "@TPOFF",
        TlsGotRel32 => "@GOTTPOFF",
        TlsGeneralDynamic => "@TLSGD",
        _ => "",
    };
    let name = name_of(decls, reloc.sym);
    match offset {
        0 => format!("{name}{suffix}"),
        _ if reloc.sym == own => label(&name, offset as u64),
        _ => format!("{name}{suffix}{offset:+}"),
    }
}

pub fn disassemble(decls: &Decls, sym: Sym, code: &Code) -> String {
    let function = name_of(decls, sym);
    let insts: Vec<Instruction> =
        Decoder::new(64, &code.bytes[..code.text_size as usize], 0).into_iter().collect();
    let end_of = |reloc: &Reloc| {
        let at = insts.partition_point(|inst| inst.next_ip() <= reloc.offset.into());
        insts.get(at).map_or(0, Instruction::next_ip)
    };
    let fields: Vec<_> = code
        .relocs
        .iter()
        .map(|reloc| (reloc.offset.into(), target(decls, sym, reloc, end_of(reloc))))
        .collect();
    let labels = referenced_offsets(sym, code, &insts);
    let mut formatter = GasFormatter::with_options(
        Some(Box::new(Names { function: function.clone(), fields: fields.clone() })),
        None,
    );
    let options = formatter.options_mut();
    options.set_first_operand_char_index(8);
    options.set_space_after_operand_separator(true);
    options.set_rip_relative_addresses(true);
    options.set_uppercase_hex(false);
    let mut text = format!("{function}:\n");
    let mark = |text: &mut String, offset: u64| {
        if labels.contains(&offset) {
            _ = writeln!(text, "{}:", label(&function, offset));
        }
    };
    for inst in &insts {
        mark(&mut text, inst.ip());
        text.push_str("    ");
        formatter.format(inst, &mut text);
        text.push('\n');
    }
    let mut offset = (code.text_size as usize).next_multiple_of(16);
    while let Some(word) = code.bytes.get(offset..).and_then(|rest| rest.first_chunk::<4>()) {
        mark(&mut text, offset as u64);
        let pointer = fields.binary_search_by_key(&(offset as u64), |field| field.0).ok();
        _ = match pointer {
            Some(at) => writeln!(text, "    .quad   {}", fields[at].1),
            None => writeln!(text, "    .long   {:#x}", u32::from_le_bytes(*word)),
        };
        offset += if pointer.is_some() { 8 } else { 4 };
    }
    text
}

/// The offsets in the function that something refers to.
fn referenced_offsets(sym: Sym, code: &Code, insts: &[Instruction]) -> BTreeSet<u64> {
    let is_relocated = |inst: &&Instruction| {
        let next = code.relocs.partition_point(|reloc| u64::from(reloc.offset) < inst.ip());
        code.relocs.get(next).is_some_and(|reloc| u64::from(reloc.offset) < inst.next_ip())
    };
    let local = insts.iter().filter(|inst| !is_relocated(inst));
    let targets = local.map(|inst| {
        if inst.is_ip_rel_memory_operand() { inst.ip_rel_memory_address() } else { inst.near_branch_target() }
    });
    let own = code.relocs.iter().filter(|reloc| reloc.sym == sym).map(|reloc| reloc.addend as u64);
    targets.chain(own).filter(|&offset| offset != 0).collect()
}
