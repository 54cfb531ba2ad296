//! The words of the NEON instructions, in their forms for whole vectors of bytes or of singles.

use ir::Lanes;

/// In an instruction that widens or narrows, picks the high half of the narrow vector.
pub const UPPER: u32 = 1 << 30;
/// Flipped, it makes a long product or a long sum of pairs add to its result.
pub const ACCUMULATES: u32 = 1 << 14;

macro_rules! table {
    ($($name:ident $word:literal;)*) => {
        $(pub const $name: u32 = $word;)*

        #[cfg(test)]
        const ALL: &[(&str, u32)] = &[$((stringify!($name), $name)),*];
    };
}

table! {
    AND 0x4e20_1c00;
    BIC 0x4e60_1c00;
    ORR 0x4ea0_1c00;
    EOR 0x6e20_1c00;
    BSL 0x6e60_1c00;
    MVN 0x6e20_5800;
    CNT 0x4e20_5800;

    ADD 0x4e20_8400;
    SUB 0x6e20_8400;
    MUL 0x4e20_9c00;
    MLA 0x4e20_9400;
    NEG 0x6e20_b800;
    ABS 0x4e20_b800;
    SQADD 0x4e20_0c00;
    UQADD 0x6e20_0c00;
    SQSUB 0x4e20_2c00;
    UQSUB 0x6e20_2c00;
    SMAX 0x4e20_6400;
    UMAX 0x6e20_6400;
    SMIN 0x4e20_6c00;
    UMIN 0x6e20_6c00;
    URHADD 0x6e20_1400;
    SQRDMULH 0x6e20_b400;
    SMULL 0x0e20_c000;
    UMULL 0x2e20_c000;
    SADDW 0x0e20_1000;
    UADDW 0x2e20_1000;
    ADDP 0x4e20_bc00;
    UMAXP 0x6e20_a400;
    SADDLP 0x4e20_2800;
    UADDLP 0x6e20_2800;
    ADDV 0x4e31_b800;

    CMEQ 0x6e20_8c00;
    CMGT 0x4e20_3400;
    CMGE 0x4e20_3c00;
    CMHI 0x6e20_3400;
    CMHS 0x6e20_3c00;
    CMEQ_ZERO 0x4e20_9800;
    CMLT_ZERO 0x4e20_a800;

    SSHL 0x4e20_4400;
    USHL 0x6e20_4400;
    SHL 0x4f00_5400;
    SSHR 0x4f00_0400;
    USHR 0x6f00_0400;
    SSRA 0x4f00_1400;
    USRA 0x6f00_1400;
    SSHLL 0x0f00_a400;
    USHLL 0x2f00_a400;
    XTN 0x0e21_2800;
    SQXTN 0x0e21_4800;
    UQXTN 0x2e21_4800;
    SQXTUN 0x2e21_2800;

    FADD 0x4e20_d400;
    FSUB 0x4ea0_d400;
    FMUL 0x6e20_dc00;
    FDIV 0x6e20_fc00;
    FMAX 0x4e20_f400;
    FMIN 0x4ea0_f400;
    FMLA 0x4e20_cc00;
    FMLS 0x4ea0_cc00;
    FABS 0x4ea0_f800;
    FNEG 0x6ea0_f800;
    FSQRT 0x6ea1_f800;
    FRINTN 0x4e21_8800;
    FRINTM 0x4e21_9800;
    FRINTP 0x4ea1_8800;
    FRINTZ 0x4ea1_9800;
    FCMEQ 0x4e20_e400;
    FCMGE 0x6e20_e400;
    FCMGT 0x6ea0_e400;
    SCVTF 0x4e21_d800;
    UCVTF 0x6e21_d800;
    FCVTZS 0x4ea1_b800;
    FCVTZU 0x6ea1_b800;
    FCVTN 0x0e61_6800;
    FCVTL 0x0e61_7800;

    DUP 0x4e00_0400;
    DUP_INTEGER 0x4e00_0c00;
    DUP_TO_SCALAR 0x5e00_0400;
    INS 0x6e00_0400;
    INS_INTEGER 0x4e00_1c00;
    UMOV 0x0e00_3c00;
    ZIP1 0x4e00_3800;
    ZIP2 0x4e00_7800;
    UZP1 0x4e00_1800;
    UZP2 0x4e00_5800;
    TRN1 0x4e00_2800;
    TRN2 0x4e00_6800;
    REV16 0x4e20_1800;
    REV32 0x6e20_0800;
    REV64 0x4e20_0800;
    EXT 0x6e00_0000;
    TBL 0x4e00_0000;
    TBL_PAIR 0x4e00_2000;
}

/// The field that gives most instructions their lanes.
pub fn size(lanes: Lanes) -> u32 {
    (lanes.bytes().ilog2() - if lanes.is_float() { 2 } else { 0 }) << 22
}

/// The field that names a lane in `DUP`, `INS` and `UMOV`.
pub fn element(lanes: Lanes, lane: u32) -> u32 {
    ((2 * lane + 1) * lanes.bytes()) << 16
}

/// Copies lane `from` of one vector to lane `to` of another.
pub fn insertion(lanes: Lanes, to: u32, from: u32) -> u32 {
    INS | element(lanes, to) | (from * lanes.bytes()) << 11
}

/// The field of `SHL`, or with a count of zero of an extension of `lanes`.
pub fn left_by(lanes: Lanes, count: u32) -> u32 {
    (8 * lanes.bytes() + count) << 16
}

pub fn right_by(lanes: Lanes, count: u32) -> u32 {
    (16 * lanes.bytes() - count) << 16
}

/// The `movi` or `mvni` that makes `bits`.
pub fn immediate(bits: u128) -> Option<u32> {
    const MOVI: u32 = 0x4f00_0400;
    const INVERTS: u32 = 1 << 29;
    let word =
        |mode: u32, byte: u8| MOVI | mode << 12 | u32::from(byte >> 5) << 16 | u32::from(byte & 31) << 5;
    // Lanes, the position of the byte in each, and the mode for that.
    let modes = [(Lanes::I8, 0, 14), (Lanes::I16, 0, 8), (Lanes::I16, 8, 10)];
    let modes = modes.into_iter().chain((0..4).map(|nth| (Lanes::I32, 8 * nth, 2 * nth)));
    for (lanes, shift, mode) in modes {
        for (wanted, inversion) in [(bits, 0), (!bits, INVERTS)] {
            let byte = (wanted >> shift) as u8;
            if lanes.repeat(u64::from(byte) << shift) == wanted {
                return Some(word(mode, byte) | inversion);
            }
        }
    }
    let bytes = (bits as u64).to_le_bytes();
    let is_mask = Lanes::I64.repeat(bits as u64) == bits && bytes.iter().all(|byte| matches!(byte, 0 | 0xff));
    is_mask.then(|| word(14, (0..8).map(|nth| bytes[nth] & 1 << nth).sum()) | INVERTS)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(word: u32) -> String {
        let word = crate::encode::with(word, &[1, 2]);
        crate::disassemble::instruction(word.to_le_bytes()).map_or_else(String::new, |inst| inst.to_string())
    }

    #[test]
    fn yaxpeax_reads_each_instruction_as_its_name() {
        for &(name, word) in ALL {
            let name = name.split('_').next().unwrap().to_lowercase();
            let (fields, alias) = match name.as_str() {
                "dup" | "ins" | "umov" => (element(Lanes::I16, 1), "mov"),
                "shl" | "sshr" | "ushr" | "ssra" | "usra" | "sshll" | "ushll" => (left_by(Lanes::I16, 3), ""),
                "sqrdmulh" => (size(Lanes::I16), ""),
                _ => (0, ""),
            };
            let text = text(word | fields);
            let mnemonic = text.split_once(' ').map_or("?", |parts| parts.0);
            assert!(mnemonic == name || mnemonic == alias, "{name} reads as `{text}`");
        }
    }
}
