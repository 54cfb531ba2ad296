//! Reads one instruction for a listing, in AT&T's syntax.

use codegen::listing::{Decoded, NAME};
use iced_x86::{Decoder, Formatter, GasFormatter, Instruction, OpKind, SymbolResolver, SymbolResult};

/// Prefixes that only pad the calls which find a thread-local. The decoder would drop them.
const PADDED: [&[u8]; 3] = [&[0x66, 0x48, 0x8d], &[0x66, 0x66, 0x48, 0xe8], &[0x66, 0x48, 0xe8]];

/// Names the operand of one kind.
struct Named(Option<fn(OpKind) -> bool>);

impl SymbolResolver for Named {
    fn symbol(
        &mut self,
        inst: &Instruction,
        _: u32,
        operand: Option<u32>,
        address: u64,
        _: u32,
    ) -> Option<SymbolResult<'_>> {
        self.0?(inst.op_kind(operand?)).then(|| SymbolResult::with_str(address, NAME))
    }
}

pub fn decode(code: &[u8], offset: u64, field: Option<u32>) -> Decoded {
    let mut decoder = Decoder::with_ip(64, code, offset, 0);
    let inst = decoder.decode();
    if inst.is_invalid()
        || PADDED.iter().any(|start| code.starts_with(start))
        || code.starts_with(&[0x48, 0xe8])
    {
        return Decoded { length: 1, text: String::new(), target: None };
    }
    let (field, places) =
        (field.map(|it| it as usize).filter(|&it| it < inst.len()), decoder.get_constant_offsets(&inst));
    let is_branch = inst.op_kinds().any(|kind| kind == OpKind::NearBranch64);
    let target = if is_branch {
        Some(inst.near_branch_target())
    } else {
        inst.is_ip_rel_memory_operand().then(|| inst.ip_rel_memory_address())
    };
    let is_named: Option<fn(OpKind) -> bool> = match field {
        Some(at) if places.has_displacement() && at == places.displacement_offset() => {
            Some(|kind| kind == OpKind::Memory)
        }
        Some(at)
            if places.has_immediate()
                && at == places.immediate_offset()
                && (is_branch || target.is_none()) =>
        {
            Some(|kind| kind != OpKind::Memory)
        }
        None if target.is_some() => Some(|kind| matches!(kind, OpKind::Memory | OpKind::NearBranch64)),
        _ => None,
    };
    let mut formatter = GasFormatter::with_options(Some(Box::new(Named(is_named))), None);
    let options = formatter.options_mut();
    options.set_first_operand_char_index(8);
    options.set_space_after_operand_separator(true);
    options.set_rip_relative_addresses(true);
    options.set_uppercase_hex(false);
    options.set_show_branch_size(false);
    let mut text = String::new();
    formatter.format(&inst, &mut text);
    Decoded { length: inst.len(), text, target: target.filter(|_| field.is_none()) }
}
