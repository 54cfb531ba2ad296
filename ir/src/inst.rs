//! An instruction in 16 bytes, and the small enums that its fields hold.

use crate::{Block, Kind, Op, SigId, SlotId, Span, Sym, Type, Value};

/// In `aux`: signed overflow does not happen. Where it does, the result is some integer.
pub const NO_SIGNED_WRAP: u16 = 1;
/// In the `aux` of an `Add` or `Sub`: the first operand is a pointer, and the result stays within its object.
/// A sum without this or [`WITHIN_SECOND`] is of integers, and may lead anywhere.
pub const WITHIN_FIRST: u16 = 2;
/// The same for the second operand of an `Add`.
pub const WITHIN_SECOND: u16 = 4;
/// In the `aux` of `ObjectSize` and `Bounded`: the innermost member counts, not the whole object.
pub const OF_MEMBER: u16 = 1;
/// In the `aux` of `ObjectSize`: the least that is certain, not the most that is possible.
pub const AT_LEAST: u16 = 2;
/// In the `aux` of `ObjectSize`: the answer need not be a constant.
pub const AT_RUN_TIME: u16 = 4;
/// In the `aux` of a `Scope`: it holds all that the function does, once.
pub const WHOLE_FUNCTION: u16 = 1;
/// In the `aux` of `Scoped`, and of a function's parameter: C's `restrict`.
pub const EXCLUSIVE: u16 = 1;
/// In the `aux` of `Clz` and `Ctz`: for zero, the result is some integer.
pub const NONZERO: u16 = 1;
/// In the `aux` of a `Call`: an exception stops here, and `Threw` tells of it. It passes through any other.
pub const CATCHES: u16 = 1;
/// In the `aux` of a function's parameter, a `Call` or a load: the value is a pointer. Whether any other value is
/// one follows from its operands. A value that is not may still be used as an address, of any object that has escaped.
pub const POINTER: u16 = 16;
/// In the `aux` of `TlsAddr`: the variable lies at a fixed distance from the thread pointer, even in a library.
pub const STATIC_BLOCK: u16 = 1;

/// [`Op`] says what the fields mean. Those that are not operands hold plain numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inst {
    pub op: Op,
    /// The type of the result.
    pub ty: Type,
    pub aux: u16,
    pub args: [Value; 3],
}

const _: () = assert!(size_of::<Inst>() == 16);

impl std::hash::Hash for Inst {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        let head = self.op as u64 | (self.ty as u64) << 8 | u64::from(self.aux) << 16;
        state.write_u64(head | u64::from(self.args[2].0) << 32);
        state.write_u64(self.bits());
    }
}

impl Inst {
    #[inline]
    pub(crate) fn new(op: Op, ty: Type, aux: u16, [a, b, c]: [u32; 3]) -> Inst {
        Inst { op, ty, aux, args: [Value(a), Value(b), Value(c)] }
    }

    #[inline]
    pub fn nullary(op: Op, ty: Type) -> Inst {
        Inst::new(op, ty, 0, [0; 3])
    }

    #[inline]
    pub fn unary(op: Op, ty: Type, a: Value) -> Inst {
        Inst::new(op, ty, 0, [a.0, 0, 0])
    }

    #[inline]
    pub fn binary(op: Op, ty: Type, a: Value, b: Value) -> Inst {
        Inst::new(op, ty, 0, [a.0, b.0, 0])
    }

    #[inline]
    pub fn cmp(cond: Cond, a: Value, b: Value) -> Inst {
        Inst::new(Op::Cmp, Type::I32, cond as u16, [a.0, b.0, 0])
    }

    #[inline]
    pub fn load(ty: Type, mem: Mem, address: Value, offset: i32) -> Inst {
        Inst::new(Op::Load, ty, mem.0, [address.0, 0, offset as u32])
    }

    #[inline]
    pub fn store(mem: Mem, address: Value, offset: i32, value: Value) -> Inst {
        Inst::new(Op::Store, Type::Void, mem.0, [address.0, value.0, offset as u32])
    }

    /// The constant of type `ty`, which has four or eight bytes, with the low bits of `bits`.
    #[inline]
    pub fn constant(ty: Type, bits: u64) -> Inst {
        let high = if ty.bytes() == 4 { 0 } else { (bits >> 32) as u32 };
        Inst::new(Op::Const, ty, 0, [bits as u32, high, 0])
    }

    #[inline]
    pub fn sym_addr(pointer: Type, sym: Sym, addend: i32) -> Inst {
        Inst::new(Op::SymAddr, pointer, 0, [sym.0, addend as u32, 0])
    }

    #[inline]
    pub fn slot_addr(pointer: Type, slot: SlotId, addend: i32) -> Inst {
        Inst::new(Op::SlotAddr, pointer, 0, [slot.0, addend as u32, 0])
    }

    pub fn tls_addr(pointer: Type, sym: Sym) -> Inst {
        Inst::new(Op::TlsAddr, pointer, 0, [sym.0, 0, 0])
    }

    #[inline]
    pub(crate) fn param(ty: Type, block: Block) -> Inst {
        Inst::new(Op::Param, ty, 0, [block.0, 0, 0])
    }

    #[inline]
    pub fn ternary(op: Op, ty: Type, args: [Value; 3]) -> Inst {
        Inst { op, ty, aux: 0, args }
    }

    pub fn mem_copy(to: Value, from: Value, bytes: u32) -> Inst {
        Inst::new(Op::MemCopy, Type::Void, 0, [to.0, from.0, bytes])
    }

    pub fn mem_zero(to: Value, bytes: u32) -> Inst {
        Inst::new(Op::MemZero, Type::Void, 0, [to.0, 0, bytes])
    }

    pub fn atomic_rmw(ty: Type, mem: Mem, rmw: Rmw, address: Value, operand: Value) -> Inst {
        Inst::new(Op::AtomicRmw, ty, mem.0, [address.0, operand.0, rmw as u32])
    }

    #[inline]
    pub fn with_mem(self, mem: Mem) -> Inst {
        self.with_aux(mem.0)
    }

    /// A `SymAddr` or `SlotAddr` with another offset.
    #[inline]
    pub fn with_addend(mut self, addend: i32) -> Inst {
        self.args[1].0 = addend as u32;
        self
    }

    /// A `Load` or `Store` at another place. The offset wraps to 32 bits.
    #[inline]
    pub fn at(mut self, address: Value, offset: i64) -> Inst {
        (self.args[0], self.args[2].0) = (address, offset as u32);
        self
    }

    #[inline]
    pub fn with_aux(self, aux: u16) -> Inst {
        Inst { aux, ..self }
    }

    /// Exchanges the operands of a commutative operation or a `Cmp`.
    #[inline]
    pub fn swap_operands(&mut self) {
        self.args.swap(0, 1);
        if self.op == Op::Cmp {
            self.aux = self.cond().swapped() as u16;
        } else if self.aux & (WITHIN_FIRST | WITHIN_SECOND) != 0 {
            self.aux ^= WITHIN_FIRST | WITHIN_SECOND;
        }
    }

    /// Whether it depends on the rounding mode or may raise a floating-point exception.
    pub fn uses_float_environment(&self) -> bool {
        use Op::*;
        match self.op {
            FAdd | FSub | FMul | FDiv | FMin | FMax | Sqrt | Ceil | Floor | Trunc | Nearest | FCmp => true,
            FConvert | FloatToS | FloatToU | FloatToSSat | FloatToUSat | SToFloat | UToFloat => true,
            Vector1 | Vector2 => {
                use crate::VectorOp::{FromF32S, FromF32U, FromF64S, FromF64U};
                self.lanes().is_float()
                    || matches!(self.vector_op(), FromF32S | FromF32U | FromF64S | FromF64U)
            }
            _ => false,
        }
    }

    /// The `Pinned` form of an operation on one or two operands.
    pub fn pinned(self) -> Inst {
        let last = self.args[self.op.arity() as usize - 1];
        Inst { op: Op::Pinned, args: [self.args[0], last, Value(self.op as u32)], ..self }
    }

    /// The operation that a `Pinned` stands for.
    pub fn unpinned(self) -> Inst {
        let op = Op::ALL[self.args[2].index()];
        let second = if op.arity() == 2 { self.args[1] } else { Value(0) };
        Inst { op, args: [self.args[0], second, Value(0)], ..self }
    }

    /// The bits of a `Const`.
    #[inline]
    pub fn bits(&self) -> u64 {
        u64::from(self.args[0].0) | u64::from(self.args[1].0) << 32
    }

    /// The value of an integer `Const`, read as signed.
    #[inline]
    pub fn signed(&self) -> i64 {
        if self.ty == Type::I32 { i64::from(self.args[0].0 as i32) } else { self.bits() as i64 }
    }

    /// The symbol of a `SymAddr` or `TlsAddr`.
    #[inline]
    pub fn sym(&self) -> Sym {
        Sym(self.args[0].0)
    }

    #[inline]
    pub fn slot(&self) -> SlotId {
        SlotId(self.args[0].0)
    }

    /// The offset of a `SymAddr` or `SlotAddr`.
    #[inline]
    pub fn addend(&self) -> i32 {
        self.args[1].0 as i32
    }

    /// The offset of a `Load` or `Store`.
    #[inline]
    pub fn offset(&self) -> i64 {
        let field = self.args[2].0;
        if self.mem().is_heap() { i64::from(field) } else { i64::from(field as i32) }
    }

    /// How much a `MemCopy` or `MemZero` writes.
    #[inline]
    pub fn byte_count(&self) -> u32 {
        self.args[2].0
    }

    /// Which result a `Result` picks.
    #[inline]
    pub fn result_index(&self) -> usize {
        self.args[1].index()
    }

    /// The number of a `Wide` among its function's.
    #[inline]
    pub fn wide_number(&self) -> usize {
        self.args[0].index()
    }

    /// The block of a `Param`.
    #[inline]
    pub fn block(&self) -> Block {
        Block(self.args[0].0)
    }

    /// Where the operands are, for an operation that has a list.
    #[inline]
    pub(crate) fn list(&self) -> Span {
        Span { start: self.args[0].0, len: self.args[1].0 }
    }

    #[inline]
    pub(crate) fn with_list(mut self, list: Span) -> Inst {
        (self.args[0].0, self.args[1].0) = (list.start, list.len);
        self
    }

    #[inline]
    pub fn sig(&self) -> SigId {
        SigId(self.args[2].0)
    }

    #[inline]
    pub fn mem(&self) -> Mem {
        Mem(self.aux)
    }

    #[inline]
    pub fn cond(&self) -> Cond {
        Cond::ALL[self.aux as usize]
    }

    #[inline]
    pub fn float_cond(&self) -> FloatCond {
        FloatCond::ALL[self.aux as usize]
    }

    pub fn trap(&self) -> Trap {
        Trap::ALL[self.aux as usize]
    }

    pub fn rmw(&self) -> Rmw {
        Rmw::ALL[self.args[2].index()]
    }

    /// The operands of an instruction without a list, filled up with `filler`. A test of all three takes no
    /// branch on their number, which a processor cannot foresee.
    #[inline]
    pub fn operands_or(&self, filler: Value) -> [Value; 3] {
        let count = usize::from(self.op.arity());
        let operand = |nth: usize| std::hint::select_unpredictable(nth < count, self.args[nth], filler);
        [operand(0), operand(1), operand(2)]
    }

    /// Whether it gives a pointer whatever its operands are.
    pub fn is_pointer(&self) -> bool {
        use Op::*;
        match self.op {
            SymAddr | SlotAddr | TlsAddr | Alloca | StackSave | FrameAddress => true,
            Param | Call | Load => self.aux & POINTER != 0,
            _ => false,
        }
    }

    /// Whether it is a `Call` at which an exception stops.
    #[inline]
    pub fn catches(&self) -> bool {
        self.op == Op::Call && self.aux & CATCHES != 0
    }

    /// Whether the instruction must stay even if nothing uses its value.
    #[inline]
    pub fn has_effect(&self) -> bool {
        // Without a branch, since passes ask this of every instruction.
        let (kind, mem) = (self.op.kind(), Mem(self.aux));
        (kind == Kind::Effect)
            | (kind == Kind::Terminator)
            | (kind == Kind::Read) & (mem.is_volatile() | mem.is_heap())
    }
}

macro_rules! named_enum {
    ($(#[$doc:meta])* $name:ident { $($(#[$case_doc:meta])* $case:ident $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum $name {
            $($(#[$case_doc])* $case,)*
        }

        impl $name {
            pub const ALL: &[$name] = &[$($name::$case),*];

            pub fn name(self) -> &'static str {
                match self { $($name::$case => $text,)* }
            }
        }
    };
}

named_enum! {
    /// An integer comparison. Each stands beside its negation.
    Cond {
        Eq "eq", Ne "ne",
        LtS "lt_s", GeS "ge_s", GtS "gt_s", LeS "le_s",
        LtU "lt_u", GeU "ge_u", GtU "gt_u", LeU "le_u",
    }
}

impl Cond {
    #[inline]
    pub fn negated(self) -> Cond {
        Cond::ALL[self as usize ^ 1]
    }

    /// The same comparison with its operands exchanged.
    #[inline]
    pub fn swapped(self) -> Cond {
        use Cond::*;
        [Eq, Ne, GtS, LeS, LtS, GeS, GtU, LeU, LtU, GeU][self as usize]
    }

    #[inline]
    pub fn is_signed(self) -> bool {
        matches!(self, Cond::LtS | Cond::GeS | Cond::GtS | Cond::LeS)
    }
}

named_enum! {
    /// A float comparison. Only `Ne` holds when an operand is a NaN.
    FloatCond { Eq "eq", Ne "ne", Lt "lt", Le "le", Gt "gt", Ge "ge", }
}

named_enum! {
    /// What the source says about a branch's condition.
    Hint { None "", Likely "likely", Unlikely "unlikely", }
}

impl Hint {
    pub fn negated(self) -> Hint {
        [Hint::None, Hint::Unlikely, Hint::Likely][self as usize]
    }

    /// The weights of a branch's edges.
    #[inline]
    pub fn weights(self) -> [u32; 2] {
        const USUAL: u32 = 2000;
        [[0, 0], [USUAL, 1], [1, USUAL]][self as usize]
    }
}

named_enum! {
    /// How `AtomicRmw` combines. Front ends write the others as loops over `AtomicCas`.
    Rmw { Add "add", Exchange "exchange", }
}

named_enum! {
    /// Why a program stops. The runtime knows these by number.
    Trap {
        Unreachable "unreachable",
        MemoryBounds "memory_bounds",
        TableBounds "table_bounds",
        NullElement "null_element",
        SignatureMismatch "signature_mismatch",
        DivideByZero "divide_by_zero",
        IntegerOverflow "integer_overflow",
        InvalidConversion "invalid_conversion",
        NullReference "null_reference",
        UnalignedAtomic "unaligned_atomic",
        UnsharedWait "unshared_wait",
    }
}

named_enum! {
    /// How much of an integer an access moves, and how a load extends it. Stores use `U`.
    Width { Full "", U8 "u8", S8 "s8", U16 "u16", S16 "s16", U32 "u32", S32 "s32", }
}

impl Width {
    /// The size of an access to a value of type `ty`.
    #[inline]
    pub fn bytes(self, ty: Type) -> u32 {
        let narrow = (const { &[0, 1, 1, 2, 2, 4, 4] })[self as usize];
        std::hint::select_unpredictable(self == Width::Full, ty.bytes(), narrow)
    }

    #[inline]
    pub fn is_signed(self) -> bool {
        matches!(self, Width::S8 | Width::S16 | Width::S32)
    }
}

/// A class of memory. Accesses to two different regions never overlap, unless one is `ANY` or is
/// the whole of the other's family.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Region(pub u8);

impl Region {
    pub const ANY: Region = Region(0);
    /// A wasm module's linear memory. The address is an `I32` that counts from the module's
    /// [`HeapBase`](crate::HeapBase), and an access out of bounds traps.
    pub const HEAP: Region = Region(1);
    /// Memory that does not change while the program can read it.
    pub const CONSTANT: Region = Region(2);
    /// Front ends give the numbers from here up to 31 their own meanings.
    pub const FIRST_FREE: u8 = 3;
    /// The numbers from here on come in families, whose first member overlaps the others.
    const FAMILY_SIZE: u8 = 32;

    /// The whole of the family that this belongs to, if any.
    pub fn whole_family(self) -> Option<Region> {
        (self.0 >= Region::FAMILY_SIZE).then(|| Region::family(self.0 / Region::FAMILY_SIZE))
    }

    /// The whole of a family, numbered from 1 to 7.
    pub const fn family(number: u8) -> Region {
        Region(number * Region::FAMILY_SIZE)
    }

    /// Equal keys give the same part, and most unequal ones do not.
    pub fn part_of_family(number: u8, key: u64) -> Region {
        Region(Region::family(number).0 + 1 + (key % u64::from(Region::FAMILY_SIZE - 1)) as u8)
    }

    #[inline]
    pub fn may_overlap(self, other: Region) -> bool {
        let (first, second) = (self.0.min(other.0), self.0.max(other.0));
        first == second || first == Region::ANY.0 || first == second - second % Region::FAMILY_SIZE
    }
}

/// How an instruction reaches memory: a width, a region, whether it is volatile, and whether it loads a pointer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Mem(pub u16);

impl Mem {
    /// A whole value, anywhere.
    pub const PLAIN: Mem = Mem(0);
    /// The same for a load of a pointer.
    pub const POINTER: Mem = Mem(POINTER);
    const WIDTH: u16 = 7;
    const VOLATILE: u16 = 8;

    #[inline]
    pub const fn new(width: Width, region: Region) -> Mem {
        Mem(width as u16 | (region.0 as u16) << 8)
    }

    #[inline]
    pub const fn volatile(self) -> Mem {
        Mem(self.0 | Mem::VOLATILE)
    }

    #[inline]
    pub fn of_pointer(self, is_pointer: bool) -> Mem {
        Mem(self.0 & !POINTER | if is_pointer { POINTER } else { 0 })
    }

    #[inline]
    pub fn is_pointer(self) -> bool {
        self.0 & POINTER != 0
    }

    #[inline]
    pub fn with_width(self, width: Width) -> Mem {
        Mem(self.0 & !Mem::WIDTH | width as u16)
    }

    #[inline]
    pub fn width(self) -> Width {
        Width::ALL[(self.0 & Mem::WIDTH) as usize]
    }

    #[inline]
    pub fn region(self) -> Region {
        Region((self.0 >> 8) as u8)
    }

    #[inline]
    pub fn is_heap(self) -> bool {
        self.region() == Region::HEAP
    }

    #[inline]
    pub fn is_volatile(self) -> bool {
        self.0 & Mem::VOLATILE != 0
    }
}
