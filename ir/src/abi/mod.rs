//! The IR's side of the calling conventions that [`platform::abi`] describes: the hidden parameter for a result, and
//! the code that takes a variable argument from its list.

mod aapcs64;
mod system_v;
mod wasm32;

use platform::abi::WORD;
pub use platform::abi::system_v::COMPLEX_X87;
pub use platform::abi::{MAX_PIECES, Padding, Passing, Piece, Pieces, Registers, Shape, VaList, va_list};

use crate::{Arch, Builder, Mem, Op, Param, Target, Type, Value};

/// The hidden first parameter of a function whose result is in memory. If it is an ordinary value, the
/// function also returns it.
pub fn result_address(target: Target) -> Param {
    match target.arch() {
        Arch::X86_64 => Param::Value(target.pointer()),
        Arch::Aarch64 | Arch::Wasm32 => Param::ResultAddress,
    }
}

/// Steps the `va_list` at `list` over one argument, and gives that argument's address.
pub fn next_argument(builder: &mut Builder, target: Target, list: Value, shape: &Shape) -> Value {
    let (mut needed, pointer) = (Registers::default(), target.pointer());
    match (needed.aggregate(shape).1, target) {
        (Passing::Reference, _) => {
            let mut word = Shape::new(target, pointer.bytes(), pointer.bytes(), pointer.bytes());
            word.add_scalar(0, pointer.bytes(), pointer);
            let address = next_argument(builder, target, list, &word);
            builder.load(pointer, Mem::POINTER, address, 0)
        }
        (Passing::Memory, _) => system_v::next_in_memory(builder, list, shape),
        (Passing::Pieces(pieces), Target::X86_64Linux | Target::X86_64Macos) => {
            system_v::next_by_value(builder, list, shape, pieces, needed)
        }
        (Passing::Pieces(pieces), Target::Aarch64Linux) => {
            aapcs64::next_by_value(builder, list, shape, &pieces)
        }
        // Apple's list is only a pointer into the stack.
        (Passing::Pieces(_), Target::Aarch64Macos) => {
            next_on_stack(builder, list, 0, shape.size, if shape.size > 0 { shape.align } else { WORD })
        }
        (Passing::Pieces(pieces), Target::Wasm32Wasi) => wasm32::next_by_value(builder, list, shape, &pieces),
    }
}

/// Steps over an argument on the stack. The list's pointer to the next one is at offset `field`.
fn next_on_stack(builder: &mut Builder, list: Value, field: i32, size: u32, align: u32) -> Value {
    let mut address = builder.load(Type::I64, Mem::POINTER, list, field);
    if align > WORD {
        address = round_up(builder, address, align);
    }
    let next = builder.binary_imm(Op::Add, address, size.next_multiple_of(WORD).into());
    builder.store(Mem::PLAIN, list, field, next);
    address
}

fn round_up(builder: &mut Builder, value: Value, align: u32) -> Value {
    let beyond = builder.binary_imm(Op::Add, value, i64::from(align) - 1);
    builder.binary_imm(Op::And, beyond, -i64::from(align))
}
