//! How each part of the IR is written as bytes: numbers in LEB128, and the rest field by field.

use super::Definition;
use crate::{
    AsmOperand, AsmPlace, Attributes, Block, BlockData, Conv, Data, Edge, Func, Holds, InlineAsm, Inlining,
    Lifetime, MachineCode, Pool, Protector,
};
use crate::{Inst, Linkage, Op, Param, Pointer, SigId, Signature, Slot, Span, Sym, Symbol, SymbolKind};
use crate::{Type, Value};

pub(super) trait Record: Sized {
    fn write(&self, out: &mut Vec<u8>);

    /// Takes one record from the front of `input`.
    fn read(input: &mut &[u8]) -> Self;
}

impl Record for u8 {
    fn write(&self, out: &mut Vec<u8>) {
        out.push(*self);
    }

    #[inline]
    fn read(input: &mut &[u8]) -> u8 {
        *input.split_off_first().expect("a record is whole")
    }
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Record for $number {
            fn write(&self, out: &mut Vec<u8>) {
                let mut rest = *self;
                while rest >= 0x80 {
                    out.push(rest as u8 | 0x80);
                    rest >>= 7;
                }
                out.push(rest as u8);
            }

            #[inline]
            fn read(input: &mut &[u8]) -> $number {
                let (mut number, mut shift) = (0, 0);
                loop {
                    let byte = u8::read(input);
                    number |= <$number>::from(byte & 0x7f) << shift;
                    if byte < 0x80 {
                        return number;
                    }
                    shift += 7;
                }
            }
        }
    )*};
}

numbers!(u16, u32, u64, u128);

/// Types that are written as a number: how to make it from one, and one from it.
macro_rules! numbered {
    ($($name:ty: $to:expr, $from:expr;)*) => {$(
        impl Record for $name {
            fn write(&self, out: &mut Vec<u8>) {
                let to: fn($name) -> u32 = $to;
                to(*self).write(out);
            }

            #[inline]
            fn read(input: &mut &[u8]) -> $name {
                let from: fn(u32) -> $name = $from;
                from(u32::read(input))
            }
        }
    )*};
}

const LINKAGES: [Linkage; 5] =
    [Linkage::Import, Linkage::WeakImport, Linkage::Internal, Linkage::Export, Linkage::Weak];
const SYMBOL_KINDS: [SymbolKind; 3] = [SymbolKind::Func, SymbolKind::Data, SymbolKind::ThreadLocal];
const INLININGS: [Inlining; 4] = [Inlining::Auto, Inlining::Wanted, Inlining::Always, Inlining::Never];
const HOLDS: [Holds; 3] = [Holds::Scalars, Holds::Array, Holds::Buffer];
const PROTECTORS: [Protector; 4] = [Protector::None, Protector::Buffers, Protector::Strong, Protector::All];
const CONVS: [Conv; 2] = [Conv::C, Conv::Instance];

fn position<T: PartialEq>(all: &[T], value: T) -> u32 {
    all.iter().position(|known| *known == value).expect("the table lists every case") as u32
}

numbered! {
    bool: u32::from, |number| number != 0;
    i32: i32::cast_unsigned, u32::cast_signed;
    Value: |value| value.0, Value;
    Block: |block| block.0, Block;
    Sym: |sym| sym.0, Sym;
    SigId: |sig| sig.0, SigId;
    Op: |op| op as u32, |number| Op::ALL[number as usize];
    Type: |ty| ty as u32, |number| Type::ALL[number as usize];
    Linkage: |linkage| position(&LINKAGES, linkage), |number| LINKAGES[number as usize];
    SymbolKind: |kind| position(&SYMBOL_KINDS, kind), |number| SYMBOL_KINDS[number as usize];
    Inlining: |inlining| position(&INLININGS, inlining), |number| INLININGS[number as usize];
    Holds: |holds| position(&HOLDS, holds), |number| HOLDS[number as usize];
    Protector: |protector| position(&PROTECTORS, protector), |number| PROTECTORS[number as usize];
    Conv: |conv| position(&CONVS, conv), |number| CONVS[number as usize];
}

/// Structs with all their fields, so that a new field cannot be forgotten, but for those that are not stored.
macro_rules! structs {
    ($($name:ident { $($field:ident),* $(; $($unstored:ident),*)? })*) => {$(
        impl Record for $name {
            fn write(&self, out: &mut Vec<u8>) {
                $(self.$field.write(out);)*
            }

            #[inline]
            fn read(input: &mut &[u8]) -> $name {
                $name { $($field: Record::read(input),)* $($($unstored: Default::default()),*)? }
            }
        }
    )*};
}

structs! {
    Symbol { name, kind, linkage, hidden, is_indirect }
    Signature { params, results, variadic, conv }
    Data { sym, size, align, writable, bytes, pointers, code }
    MachineCode { text_size, kinds, frame_rules }
    Pointer { offset, sym, addend }
    Func { sym, sig, attributes, insts, order, blocks, edges, lists, tables, slots, wide, asms, templates; constants, wide_constants, source, version, parcel }
    Attributes { inlining, calls_setjmp, naked, align, protector, marks_branches, strict_float, no_tail_calls, has_scopes, arrives_optimized, exact, keeps_frame, compares_quietly, stays_compact; may_fork, is_wide_twin, extensions, calls }
    Inst { op, ty, aux, args }
    BlockData { insts, params, edges, cold }
    Edge { to, args, weight }
    Span { start, len }
    Slot { size, align, holds, lifetime }
    Lifetime { layer, start, end }
    InlineAsm { template, operands, clobbers, symbols, location }
    AsmOperand { place, reads, writes, bytes, is_float }
}

impl<T: Record, const N: usize> Record for [T; N] {
    fn write(&self, out: &mut Vec<u8>) {
        self.iter().for_each(|item| item.write(out));
    }

    #[inline]
    fn read(input: &mut &[u8]) -> [T; N] {
        std::array::from_fn(|_| T::read(input))
    }
}

impl<T: Record> Record for Vec<T> {
    fn write(&self, out: &mut Vec<u8>) {
        (self.len() as u32).write(out);
        self.iter().for_each(|item| item.write(out));
    }

    fn read(input: &mut &[u8]) -> Vec<T> {
        (0..u32::read(input)).map(|_| T::read(input)).collect()
    }
}

impl<T: Record> Record for Option<T> {
    fn write(&self, out: &mut Vec<u8>) {
        self.is_some().write(out);
        self.iter().for_each(|item| item.write(out));
    }

    fn read(input: &mut &[u8]) -> Option<T> {
        bool::read(input).then(|| T::read(input))
    }
}

impl<T: Record> Record for Box<T> {
    fn write(&self, out: &mut Vec<u8>) {
        (**self).write(out);
    }

    fn read(input: &mut &[u8]) -> Box<T> {
        Box::new(T::read(input))
    }
}

/// Takes a string's bytes from the front of `input`.
pub(super) fn read_bytes<'a>(input: &mut &'a [u8]) -> &'a [u8] {
    let length = u32::read(input) as usize;
    input.split_off(..length).expect("a record is whole")
}

impl Record for String {
    fn write(&self, out: &mut Vec<u8>) {
        (self.len() as u32).write(out);
        out.extend_from_slice(self.as_bytes());
    }

    fn read(input: &mut &[u8]) -> String {
        str::from_utf8(read_bytes(input)).expect("it was a string").into()
    }
}

/// Writes one case of an enum.
fn write_case(number: u8, field: &impl Record, out: &mut Vec<u8>) {
    out.push(number);
    field.write(out);
}

impl Record for Param {
    fn write(&self, out: &mut Vec<u8>) {
        match *self {
            Param::Value(ty) => write_case(0, &ty, out),
            Param::Copied { size, align } => write_case(1, &[size, align], out),
            Param::ResultAddress => out.push(2),
        }
    }

    fn read(input: &mut &[u8]) -> Param {
        match u8::read(input) {
            0 => Param::Value(Record::read(input)),
            1 => Param::Copied { size: Record::read(input), align: Record::read(input) },
            _ => Param::ResultAddress,
        }
    }
}

impl Record for AsmPlace {
    fn write(&self, out: &mut Vec<u8>) {
        match self {
            AsmPlace::Register => out.push(0),
            AsmPlace::Memory => out.push(1),
            AsmPlace::Immediate => out.push(2),
            AsmPlace::Named(name) => write_case(3, name, out),
            AsmPlace::Same(operand) => write_case(4, operand, out),
        }
    }

    fn read(input: &mut &[u8]) -> AsmPlace {
        match u8::read(input) {
            0 => AsmPlace::Register,
            1 => AsmPlace::Memory,
            2 => AsmPlace::Immediate,
            3 => AsmPlace::Named(Record::read(input)),
            _ => AsmPlace::Same(Record::read(input)),
        }
    }
}

impl Record for Definition {
    fn write(&self, out: &mut Vec<u8>) {
        match self {
            Definition::None => out.push(0),
            Definition::Func(func) => write_case(1, func, out),
            Definition::Data(data) => write_case(2, data, out),
            Definition::Alias(target) => write_case(3, target, out),
        }
    }

    fn read(input: &mut &[u8]) -> Definition {
        match u8::read(input) {
            0 => Definition::None,
            1 => Definition::Func(Record::read(input)),
            2 => Definition::Data(Record::read(input)),
            _ => Definition::Alias(Record::read(input)),
        }
    }
}

impl<T: Record> Record for Pool<T> {
    fn write(&self, out: &mut Vec<u8>) {
        self.0.write(out);
    }

    fn read(input: &mut &[u8]) -> Pool<T> {
        Pool(Record::read(input))
    }
}
