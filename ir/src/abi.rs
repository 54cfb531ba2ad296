//! How aggregates and variable arguments are passed, decided once for all back ends.
//!
//! A front end describes a value as a [`Shape`], and learns whether it travels as scalar [`Piece`]s or in
//! memory. The IR then sees only scalars and [`Param::Copied`](crate::Param). The rules are those of the
//! System V x86-64 ABI, section 3.2.3.

use crate::{Builder, Cond, Hint, Mem, Op, Target, Type, Value};

const EIGHTBYTE: u32 = 8;
const INTEGER_REGISTERS: u32 = 6;
const FLOAT_REGISTERS: u32 = 8;
/// A variadic function saves each float register in this many bytes, behind the integer registers.
const SAVED_FLOAT_BYTES: u32 = 16;

/// The members of the structure in a `va_list`, each a pointer or else a 32-bit count.
pub const VA_LIST_FIELDS: [(&str, bool); 4] =
    [("gp_offset", false), ("fp_offset", false), ("overflow_arg_area", true), ("reg_save_area", true)];
const INTEGER_OFFSET: i32 = 0;
const FLOAT_OFFSET: i32 = 4;
const OVERFLOW_AREA: i32 = 8;
const SAVE_AREA: i32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Class {
    Padding,
    Integer,
    Sse,
    X87,
    X87Up,
    Memory,
}

impl Class {
    fn merge(self, other: Class) -> Class {
        match (self, other) {
            (Class::Padding, class) => class,
            _ if self == other => self,
            (Class::Memory, _) | (_, Class::Memory) => Class::Memory,
            (Class::Integer, _) | (_, Class::Integer) => Class::Integer,
            _ => Class::Memory,
        }
    }
}

/// A value's size and alignment, and the scalars in it.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub size: u32,
    pub align: u32,
    classes: [Class; 2],
}

/// The part of a value that one register holds. An integer piece may be narrower than its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub offset: u32,
    pub bytes: u32,
    pub ty: Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    /// An empty aggregate has no pieces.
    Pieces([Option<Piece>; 2]),
    /// An argument is copied to the stack. A result is written through a hidden first argument, which is
    /// also returned.
    Memory,
}

impl Shape {
    pub fn new(target: Target, size: u32, align: u32) -> Shape {
        let Target::X86_64Linux = target;
        Shape { size, align, classes: [if size > 2 * EIGHTBYTE { Class::Memory } else { Class::Padding }; 2] }
    }

    /// Whether the scalars inside have a say. If not, they need not be added.
    pub fn depends_on_contents(&self) -> bool {
        !self.classes.contains(&Class::Memory)
    }

    /// Adds an integer or a float of `bytes` bytes.
    pub fn add_scalar(&mut self, offset: u32, bytes: u32, ty: Type) {
        match ty {
            _ if !offset.is_multiple_of(bytes) => self.classes = [Class::Memory; 2],
            Type::F80 => {
                self.classes = [self.classes[0].merge(Class::X87), self.classes[1].merge(Class::X87Up)]
            }
            Type::F32 | Type::F64 => self.add(offset, bytes, Class::Sse),
            _ => self.add(offset, bytes, Class::Integer),
        }
    }

    /// Adds the bytes that a bit-field touches, which need no alignment.
    pub fn add_bits(&mut self, offset: u32, bytes: u32) {
        self.add(offset, bytes, Class::Integer);
    }

    fn add(&mut self, offset: u32, bytes: u32, class: Class) {
        for index in offset / EIGHTBYTE..(offset + bytes).div_ceil(EIGHTBYTE) {
            self.classes[index as usize] = self.classes[index as usize].merge(class);
        }
    }

    pub fn as_result(&self) -> Passing {
        if self.classes == [Class::X87, Class::X87Up] {
            return Passing::Pieces([
                Some(Piece { offset: 0, bytes: Type::F80.bytes(), ty: Type::F80 }),
                None,
            ]);
        }
        self.in_registers()
    }

    fn in_registers(&self) -> Passing {
        let mut pieces = [None; 2];
        for (index, class) in self.classes.into_iter().enumerate() {
            let offset = index as u32 * EIGHTBYTE;
            let bytes = self.size.saturating_sub(offset).min(EIGHTBYTE);
            let ty = match (class, bytes) {
                (Class::Padding, _) => continue,
                (Class::Integer, ..=4) => Type::I32,
                (Class::Integer, _) => Type::I64,
                (Class::Sse, ..EIGHTBYTE) => Type::F32,
                (Class::Sse, _) => Type::F64,
                (Class::X87 | Class::X87Up | Class::Memory, _) => return Passing::Memory,
            };
            pieces[index] = Some(Piece { offset, bytes: bytes.min(ty.bytes()), ty });
        }
        Passing::Pieces(pieces)
    }
}

/// Counts the registers that a call's arguments have taken so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct Registers {
    integers: u32,
    floats: u32,
}

impl Registers {
    /// Accounts for a scalar argument, which goes to the stack by itself when its registers have run out.
    #[inline]
    pub fn scalar(&mut self, ty: Type) {
        match ty {
            Type::I32 | Type::I64 => self.integers += 1,
            Type::F32 | Type::F64 | Type::V128 => self.floats += 1,
            Type::F80 | Type::Void => {}
        }
    }

    /// An aggregate goes to the stack as a whole unless every piece finds a register.
    pub fn aggregate(&mut self, shape: &Shape) -> Passing {
        let Passing::Pieces(pieces) = shape.in_registers() else { return Passing::Memory };
        let mut after = *self;
        pieces.iter().flatten().for_each(|piece| after.scalar(piece.ty));
        if after.integers > self.integers.max(INTEGER_REGISTERS)
            || after.floats > self.floats.max(FLOAT_REGISTERS)
        {
            return Passing::Memory;
        }
        *self = after;
        Passing::Pieces(pieces)
    }
}

/// Steps the `va_list` at `list` over one argument, and gives that argument's address.
pub fn next_argument(builder: &mut Builder, list: Value, shape: &Shape) -> Value {
    let mut needed = Registers::default();
    let Passing::Pieces(pieces) = needed.aggregate(shape) else { return next_on_stack(builder, list, shape) };
    let (on_stack, done, address) = (builder.new_block(), builder.new_block(), builder.new_var(Type::I64));
    let integer_end = INTEGER_REGISTERS * EIGHTBYTE;
    let float_end = integer_end + FLOAT_REGISTERS * SAVED_FLOAT_BYTES;
    let demands = [
        (INTEGER_OFFSET, needed.integers * EIGHTBYTE, integer_end),
        (FLOAT_OFFSET, needed.floats * SAVED_FLOAT_BYTES, float_end),
    ];
    for (field, bytes, end) in demands.into_iter().filter(|&(_, bytes, _)| bytes > 0) {
        let used = builder.load(Type::I32, Mem::PLAIN, list, field);
        let exhausted = builder.cmp_imm(Cond::GtU, used, (end - bytes).into());
        builder.branch_away(exhausted, true, on_stack, Hint::None);
    }
    let saved = match pieces {
        [Some(piece), None] if shape.size <= EIGHTBYTE => next_in_register(builder, list, piece.ty),
        _ => gather(builder, list, shape, pieces),
    };
    builder.write(address, saved);
    builder.jump(done);
    builder.switch_to(on_stack);
    let spilled = next_on_stack(builder, list, shape);
    builder.write(address, spilled);
    builder.switch_to(done);
    builder.read(address)
}

fn next_in_register(builder: &mut Builder, list: Value, ty: Type) -> Value {
    let (field, step) =
        if ty.is_int() { (INTEGER_OFFSET, EIGHTBYTE) } else { (FLOAT_OFFSET, SAVED_FLOAT_BYTES) };
    let used = builder.load(Type::I32, Mem::PLAIN, list, field);
    let next = builder.binary_imm(Op::Add, used, step.into());
    builder.store(Mem::PLAIN, list, field, next);
    let (area, offset) =
        (builder.load(Type::I64, Mem::PLAIN, list, SAVE_AREA), builder.unary(Op::Zext, Type::I64, used));
    builder.binary(Op::Add, area, offset)
}

/// Puts an argument that came in several registers together again.
fn gather(builder: &mut Builder, list: Value, shape: &Shape, pieces: [Option<Piece>; 2]) -> Value {
    let slot = builder.func.add_slot(2 * EIGHTBYTE, shape.align.max(EIGHTBYTE));
    let whole = builder.slot_addr(slot);
    for piece in pieces.into_iter().flatten() {
        let saved = next_in_register(builder, list, piece.ty);
        let value = builder.load(piece.ty, Mem::PLAIN, saved, 0);
        builder.store(Mem::PLAIN, whole, piece.offset as i32, value);
    }
    whole
}

fn next_on_stack(builder: &mut Builder, list: Value, shape: &Shape) -> Value {
    let mut address = builder.load(Type::I64, Mem::PLAIN, list, OVERFLOW_AREA);
    if shape.align > EIGHTBYTE {
        address = builder.binary_imm(Op::Add, address, i64::from(shape.align) - 1);
        address = builder.binary_imm(Op::And, address, -i64::from(shape.align));
    }
    let next = builder.binary_imm(Op::Add, address, shape.size.next_multiple_of(EIGHTBYTE).into());
    builder.store(Mem::PLAIN, list, OVERFLOW_AREA, next);
    address
}
