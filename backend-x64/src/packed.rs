//! The table of SSE instructions on whole vectors. For `x86-64-v3` each is written in its VEX form.

use crate::encode::Opcode;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Packed {
    pub opcode: Opcode,
    pub commutes: bool,
    /// Whether it surely reads all the bytes of a source in memory, and so traps as their load would.
    pub reads_all: bool,
    /// Sets the W bit.
    pub is_wide: bool,
}

const PLAIN: Packed = Packed { opcode: Opcode::two(0), commutes: false, reads_all: true, is_wide: false };
const COMMUTES: Packed = Packed { commutes: true, ..PLAIN };
const PARTIAL: Packed = Packed { reads_all: false, ..PLAIN };
const WIDE: Packed = Packed { is_wide: true, ..PLAIN };
const PARTIAL_WIDE: Packed = Packed { is_wide: true, ..PARTIAL };

impl Packed {
    /// The form for vectors of type `ty`.
    pub fn on(self, ty: ir::Type) -> Packed {
        Packed { opcode: self.opcode.widened_if(ty == ir::Type::V256), ..self }
    }
}

/// A row is a name, a prefix, an opcode map, an opcode and a kind.
macro_rules! table {
    ($($name:ident $prefix:literal $map:literal $byte:literal $kind:ident;)*) => {
        $(pub const $name: Packed = Packed {
            opcode: Opcode::two($byte).in_map($map).prefixed($prefix),
            ..$kind
        };)*

        #[cfg(test)]
        const ALL: &[(&str, Packed)] = &[$((stringify!($name), $name)),*];
    };
}

table! {
    PAND 0x66 1 0xdb COMMUTES;
    PANDN 0x66 1 0xdf PLAIN;
    POR 0x66 1 0xeb COMMUTES;
    PXOR 0x66 1 0xef COMMUTES;
    PTEST 0x66 2 0x17 PLAIN;

    PADDB 0x66 1 0xfc COMMUTES;
    PADDW 0x66 1 0xfd COMMUTES;
    PADDD 0x66 1 0xfe COMMUTES;
    PADDQ 0x66 1 0xd4 COMMUTES;
    PSUBB 0x66 1 0xf8 PLAIN;
    PSUBW 0x66 1 0xf9 PLAIN;
    PSUBD 0x66 1 0xfa PLAIN;
    PSUBQ 0x66 1 0xfb PLAIN;
    PADDSB 0x66 1 0xec COMMUTES;
    PADDSW 0x66 1 0xed COMMUTES;
    PADDUSB 0x66 1 0xdc COMMUTES;
    PADDUSW 0x66 1 0xdd COMMUTES;
    PSUBSB 0x66 1 0xe8 PLAIN;
    PSUBSW 0x66 1 0xe9 PLAIN;
    PSUBUSB 0x66 1 0xd8 PLAIN;
    PSUBUSW 0x66 1 0xd9 PLAIN;
    PABSB 0x66 2 0x1c PLAIN;
    PABSW 0x66 2 0x1d PLAIN;
    PABSD 0x66 2 0x1e PLAIN;
    PAVGB 0x66 1 0xe0 COMMUTES;
    PAVGW 0x66 1 0xe3 COMMUTES;

    PMULLW 0x66 1 0xd5 COMMUTES;
    PMULLD 0x66 2 0x40 COMMUTES;
    PMULHW 0x66 1 0xe5 COMMUTES;
    PMULHUW 0x66 1 0xe4 COMMUTES;
    PMULDQ 0x66 2 0x28 COMMUTES;
    PMULUDQ 0x66 1 0xf4 COMMUTES;
    PMULHRSW 0x66 2 0x0b COMMUTES;
    PMADDWD 0x66 1 0xf5 COMMUTES;
    PMADDUBSW 0x66 2 0x04 PLAIN;
    PSADBW 0x66 1 0xf6 COMMUTES;

    PMINSB 0x66 2 0x38 COMMUTES;
    PMINSW 0x66 1 0xea COMMUTES;
    PMINSD 0x66 2 0x39 COMMUTES;
    PMINUB 0x66 1 0xda COMMUTES;
    PMINUW 0x66 2 0x3a COMMUTES;
    PMINUD 0x66 2 0x3b COMMUTES;
    PMAXSB 0x66 2 0x3c COMMUTES;
    PMAXSW 0x66 1 0xee COMMUTES;
    PMAXSD 0x66 2 0x3d COMMUTES;
    PMAXUB 0x66 1 0xde COMMUTES;
    PMAXUW 0x66 2 0x3e COMMUTES;
    PMAXUD 0x66 2 0x3f COMMUTES;
    PCMPEQB 0x66 1 0x74 COMMUTES;
    PCMPEQW 0x66 1 0x75 COMMUTES;
    PCMPEQD 0x66 1 0x76 COMMUTES;
    PCMPEQQ 0x66 2 0x29 COMMUTES;
    PCMPGTB 0x66 1 0x64 PLAIN;
    PCMPGTW 0x66 1 0x65 PLAIN;
    PCMPGTD 0x66 1 0x66 PLAIN;
    PCMPGTQ 0x66 2 0x37 PLAIN;

    PSLLW 0x66 1 0xf1 PARTIAL;
    PSLLD 0x66 1 0xf2 PARTIAL;
    PSLLQ 0x66 1 0xf3 PARTIAL;
    PSRLW 0x66 1 0xd1 PARTIAL;
    PSRLD 0x66 1 0xd2 PARTIAL;
    PSRLQ 0x66 1 0xd3 PARTIAL;
    PSRAW 0x66 1 0xe1 PARTIAL;
    PSRAD 0x66 1 0xe2 PARTIAL;
    PSLLW_IMMEDIATE 0x66 1 0x71 PLAIN;
    PSLLD_IMMEDIATE 0x66 1 0x72 PLAIN;
    PSLLQ_IMMEDIATE 0x66 1 0x73 PLAIN;
    VPSLLVD 0x66 2 0x47 PLAIN;
    VPSLLVQ 0x66 2 0x47 WIDE;
    VPSRLVD 0x66 2 0x45 PLAIN;
    VPSRLVQ 0x66 2 0x45 WIDE;
    VPSRAVD 0x66 2 0x46 PLAIN;

    PACKSSWB 0x66 1 0x63 PLAIN;
    PACKSSDW 0x66 1 0x6b PLAIN;
    PACKUSWB 0x66 1 0x67 PLAIN;
    PACKUSDW 0x66 2 0x2b PLAIN;
    PMOVSXBW 0x66 2 0x20 PARTIAL;
    PMOVSXBD 0x66 2 0x21 PARTIAL;
    PMOVSXWD 0x66 2 0x23 PARTIAL;
    PMOVSXDQ 0x66 2 0x25 PARTIAL;
    PMOVZXBW 0x66 2 0x30 PARTIAL;
    PMOVZXBD 0x66 2 0x31 PARTIAL;
    PMOVZXWD 0x66 2 0x33 PARTIAL;
    PMOVZXDQ 0x66 2 0x35 PARTIAL;
    PUNPCKLBW 0x66 1 0x60 PARTIAL;
    PUNPCKLWD 0x66 1 0x61 PARTIAL;
    PUNPCKLDQ 0x66 1 0x62 PARTIAL;
    PUNPCKLQDQ 0x66 1 0x6c PARTIAL;
    PUNPCKHBW 0x66 1 0x68 PARTIAL;
    PUNPCKHWD 0x66 1 0x69 PARTIAL;
    PUNPCKHDQ 0x66 1 0x6a PARTIAL;
    PUNPCKHQDQ 0x66 1 0x6d PARTIAL;
    PSHUFB 0x66 2 0x00 PLAIN;
    PSHUFD 0x66 1 0x70 PLAIN;
    PSHUFLW 0xf2 1 0x70 PLAIN;
    PSHUFHW 0xf3 1 0x70 PLAIN;
    PALIGNR 0x66 3 0x0f PLAIN;
    PBLENDW 0x66 3 0x0e PLAIN;
    PBLENDVB 0x66 2 0x10 PLAIN;
    SHUFPS 0x00 1 0xc6 PLAIN;
    MOVDDUP 0xf2 1 0x12 PARTIAL;
    VPBROADCASTB 0x66 2 0x78 PARTIAL;
    VPBROADCASTW 0x66 2 0x79 PARTIAL;
    VBROADCASTSS 0x66 2 0x18 PARTIAL;
    VPBROADCASTQ 0x66 2 0x59 PARTIAL;
    VPBLENDVB 0x66 3 0x4c PLAIN;
    VPMASKMOVD 0x66 2 0x8c PARTIAL;
    VPMASKMOVD_OUT 0x66 2 0x8e PARTIAL;
    VINSERTI128 0x66 3 0x38 PARTIAL;
    VEXTRACTI128 0x66 3 0x39 PARTIAL;
    VPERM2I128 0x66 3 0x46 PARTIAL;
    VPERMQ 0x66 3 0x00 WIDE;

    MOVD 0x66 1 0x6e PARTIAL;
    MOVQ 0x66 1 0x6e PARTIAL_WIDE;
    MOVD_OUT 0x66 1 0x7e PLAIN;
    MOVQ_OUT 0x66 1 0x7e WIDE;
    PINSRB 0x66 3 0x20 PARTIAL;
    PINSRW 0x66 1 0xc4 PARTIAL;
    PINSRD 0x66 3 0x22 PARTIAL;
    PINSRQ 0x66 3 0x22 PARTIAL_WIDE;
    INSERTPS 0x66 3 0x21 PARTIAL;
    PEXTRB 0x66 3 0x14 PLAIN;
    PEXTRW 0x66 3 0x15 PLAIN;
    PEXTRD 0x66 3 0x16 PLAIN;
    PEXTRQ 0x66 3 0x16 WIDE;
    PMOVMSKB 0x66 1 0xd7 PARTIAL;
    MOVMSKPS 0x00 1 0x50 PARTIAL;
    MOVMSKPD 0x66 1 0x50 PARTIAL;

    ADDPS 0x00 1 0x58 COMMUTES;
    ADDPD 0x66 1 0x58 COMMUTES;
    SUBPS 0x00 1 0x5c PLAIN;
    SUBPD 0x66 1 0x5c PLAIN;
    MULPS 0x00 1 0x59 COMMUTES;
    MULPD 0x66 1 0x59 COMMUTES;
    DIVPS 0x00 1 0x5e PLAIN;
    DIVPD 0x66 1 0x5e PLAIN;
    MINPS 0x00 1 0x5d PLAIN;
    MINPD 0x66 1 0x5d PLAIN;
    MAXPS 0x00 1 0x5f PLAIN;
    MAXPD 0x66 1 0x5f PLAIN;
    SQRTPS 0x00 1 0x51 PLAIN;
    SQRTPD 0x66 1 0x51 PLAIN;
    CMPPS 0x00 1 0xc2 PLAIN;
    CMPPD 0x66 1 0xc2 PLAIN;
    CMPSS 0xf3 1 0xc2 PARTIAL;
    CMPSD 0xf2 1 0xc2 PARTIAL;
    ROUNDPS 0x66 3 0x08 PLAIN;
    ROUNDPD 0x66 3 0x09 PLAIN;
    VFMADD231PS 0x66 2 0xb8 PLAIN;
    VFMADD231PD 0x66 2 0xb8 WIDE;
    VFNMADD231PS 0x66 2 0xbc PLAIN;
    VFNMADD231PD 0x66 2 0xbc WIDE;

    CVTDQ2PS 0x00 1 0x5b PLAIN;
    CVTDQ2PD 0xf3 1 0xe6 PARTIAL;
    CVTTPS2DQ 0xf3 1 0x5b PLAIN;
    CVTTPD2DQ 0x66 1 0xe6 PLAIN;
    CVTPD2PS 0x66 1 0x5a PLAIN;
    CVTPS2PD 0x00 1 0x5a PARTIAL;
}

/// The predicates of `CMPPS` and `CMPPD`.
pub mod predicate {
    pub const EQUAL: u8 = 0;
    pub const LESS: u8 = 1;
    pub const LESS_OR_EQUAL: u8 = 2;
    pub const UNORDERED: u8 = 3;
    pub const NOT_EQUAL: u8 = 4;
}

#[cfg(test)]
mod tests {
    use iced_x86::{Decoder, DecoderOptions};

    use super::*;
    use crate::encode::{Address, Encoder, Imm, Rm, Size};

    fn mnemonic(write: impl FnOnce(&mut Encoder)) -> String {
        let mut code = Encoder::default();
        write(&mut code);
        format!("{:?}", Decoder::new(64, &code.bytes, DecoderOptions::NONE).decode().mnemonic())
            .to_uppercase()
    }

    #[test]
    fn iced_reads_each_instruction_as_its_name() {
        for &(name, Packed { opcode, is_wide, .. }) in ALL {
            let name = name.split('_').next().unwrap();
            let size = if is_wide { Size::Quad } else { Size::Long };
            // Register 6 is also the extension that makes a shift by an immediate go left.
            let only_wide = opcode.widened_if(name.ends_with("128") || name == "VPERMQ");
            let source = if name == "VPMASKMOVD" { Rm::Mem(Address::at(0, 0)) } else { Rm::Reg(9) };
            let vex = mnemonic(|code| code.vex(only_wide, size, [6, 0], source, Imm::byte(1)));
            // Its VEX form has another opcode.
            assert!(
                name == "PBLENDVB" || vex == format!("V{}", name.trim_start_matches('V')),
                "{name} reads as {vex}"
            );
            if !name.starts_with('V') {
                assert_eq!(mnemonic(|code| code.op_imm(opcode, size, 6, Rm::Reg(9), Imm::byte(1))), name);
            }
        }
    }
}
