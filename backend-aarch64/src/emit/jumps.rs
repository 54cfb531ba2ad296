//! The short and long forms of what names a label, for `codegen`'s buffer.
//!
//! A test of a bit reaches 32 KiB, and other conditional branches, `adr` and loads of literals 1 MiB.
//! The long forms reach as far as `b` does.

use codegen::Encoding;

use crate::abi::{X16, X17};
use crate::encode::{
    ADD, Access, B, Encoder, Extend, MOVZ, NOP, Relative, WIDE, adr, branch, move_wide, with,
};

#[derive(Clone, Copy)]
pub enum Jump {
    Always,
    If(Relative),
    /// Puts the address of a constant in `x17`.
    Address,
    /// Loads a constant into a vector register. The long form overwrites `x17`.
    Load {
        reg: u8,
        bytes: u8,
    },
}

impl Encoding for Encoder {
    type Jump = Jump;

    const UNIT: u32 = 4;
    const SHORT_JUMP: u8 = 4;
    const FILLER: u8 = 0;

    fn long_size(jump: Jump) -> u8 {
        match jump {
            Jump::Always => 4,
            Jump::If(_) => 8,
            Jump::Address | Jump::Load { .. } => 12,
        }
    }

    #[inline]
    fn reaches(jump: Jump, distance: i32) -> bool {
        match jump {
            Jump::Always => true,
            Jump::If(branch) => branch.reaches(distance),
            Jump::Address | Jump::Load { .. } => distance < 1 << 20,
        }
    }

    fn write_jump(out: &mut Vec<u8>, jump: Jump, size: u8, distance: i32) {
        let mut put = |words: &[u32]| out.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        // Constants lie ahead. `x17` gets the low part of the way there, and `x16` the rest.
        let near = with(adr(distance & 0xffff), &[X17]);
        let rest = with(move_wide(MOVZ, distance as u64, 16), &[X16]);
        match (jump, size == Self::SHORT_JUMP) {
            (Jump::Always, _) => put(&[branch(B, distance)]),
            (Jump::If(test), true) => put(&[test.to(distance)]),
            (Jump::If(test), false) => put(&[test.negated().to(8), branch(B, distance - 4)]),
            (Jump::Address, true) => put(&[with(adr(distance), &[X17])]),
            (Jump::Address, false) => put(&[near, rest, with(ADD | WIDE, &[X17, X17, X16])]),
            (Jump::Load { reg, bytes }, true) => put(&[Relative::load_float(bytes.into(), reg).to(distance)]),
            (Jump::Load { reg, bytes }, false) => {
                let load = Access::load(true, bytes.into()).indexed(Extend::None, false);
                put(&[near, rest, with(load, &[reg, X17, X16])]);
            }
        }
    }

    fn pad(out: &mut Vec<u8>, bytes: usize) {
        out.extend(NOP.to_le_bytes().into_iter().cycle().take(bytes));
    }
}
