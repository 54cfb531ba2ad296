//! Reads one instruction for a listing.

use codegen::listing::{Decoded, NAME};
use yaxpeax_arch::{Decoder, U8Reader};
use yaxpeax_arm::armv8::a64::{InstDecoder, Instruction, Opcode, Operand};

pub(crate) fn instruction(word: [u8; 4]) -> Option<Instruction> {
    InstDecoder::default().decode(&mut U8Reader::new(&word)).ok()
}

/// Puts the name in place of the zero that the linker will replace.
fn relocated(text: &str) -> String {
    match (text.strip_suffix(']'), text.split_once("#0x0").or_else(|| text.split_once("$+0x0"))) {
        _ if text.starts_with("blr") => text.into(),
        (_, Some((before, after))) => format!("{before}{NAME}{after}"),
        (Some(open), None) => format!("{open}, {NAME}]"),
        (None, None) => format!("{}, {NAME}", text.replacen("mov", "add", 1)),
    }
}

/// The decoder leaves out `uxtw` where GNU as needs it: behind a narrow last operand of a wide sum or difference.
fn with_extension(text: String, inst: &Instruction) -> String {
    let is_sum = matches!(inst.opcode, Opcode::ADD | Opcode::ADDS | Opcode::SUB | Opcode::SUBS);
    let is_wide = text.split_once(' ').is_some_and(|it| it.1.starts_with(['x', 's']));
    let ends_narrow = text.rsplit_once(", ").is_some_and(|it| it.1.starts_with('w'));
    if is_sum && is_wide && ends_narrow { text + ", uxtw" } else { text }
}

pub fn decode(code: &[u8], offset: u64, field: Option<u32>) -> Decoded {
    let Some(inst) = code.first_chunk().and_then(|&word| instruction(word)) else {
        return Decoded { length: code.len().min(4), text: String::new(), target: None };
    };
    let distance =
        |operand: &Operand| if let Operand::PCOffset(distance) = *operand { Some(distance) } else { None };
    let distance =
        inst.operands.iter().find_map(distance).filter(|_| field != Some(0) && inst.opcode != Opcode::ADRP);
    let plain = with_extension(inst.to_string(), &inst);
    let line = match plain.split_once('$') {
        _ if field == Some(0) => relocated(&plain),
        Some((start, _)) if distance.is_some() => format!("{start}{NAME}"),
        _ => plain,
    };
    let (mnemonic, operands) = line.split_once(' ').unwrap_or((&line, ""));
    let text = format!("{mnemonic:7} {operands}").trim_end().into();
    Decoded { length: 4, text, target: distance.map(|it| offset.wrapping_add_signed(it)) }
}
