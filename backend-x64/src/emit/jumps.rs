//! The two sizes of a jump, for `codegen`'s buffer.

use codegen::Encoding;

use crate::encode::Encoder;
use crate::inst::Cc;

impl Encoding for Encoder {
    type Jump = Option<Cc>;

    const UNIT: u32 = 1;
    const SHORT_JUMP: u8 = 2;
    const FILLER: u8 = 0xcc;

    #[inline]
    fn long_size(cc: Option<Cc>) -> u8 {
        if cc.is_some() { 6 } else { 5 }
    }

    #[inline]
    fn reaches(_: Option<Cc>, distance: i32) -> bool {
        i8::try_from(distance - i32::from(Self::SHORT_JUMP)).is_ok()
    }

    #[inline]
    fn write_jump(out: &mut Vec<u8>, cc: Option<Cc>, size: u8, distance: i32) {
        let [d0, d1, d2, d3] = (distance - i32::from(size)).to_le_bytes();
        match (cc, size) {
            (None, Self::SHORT_JUMP) => out.extend([0xeb, d0]),
            (Some(cc), Self::SHORT_JUMP) => out.extend([0x70 + cc.0, d0]),
            (None, _) => out.extend([0xe9, d0, d1, d2, d3]),
            (Some(cc), _) => out.extend([0x0f, 0x80 + cc.0, d0, d1, d2, d3]),
        }
    }

    fn pad(out: &mut Vec<u8>, bytes: usize) {
        asm::x86::pad_with_nops(out, bytes);
    }
}
