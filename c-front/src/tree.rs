//! A checked translation unit: what the checker hands to lowering.
//!
//! Expressions are a typed tree in an arena for each function, with conversions, pointer scaling and array decay written out
//! and constants folded. Reading an lvalue stays implicit. Statements are no tree at all: the checker turns
//! loops, `if` and `switch` into a flat list of labels and jumps.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::Index;

use ir::{Span, index_type};
use rustc_hash::FxHashMap;

use crate::source::Loc;
use crate::token::Name;
use crate::types::{FieldId, Ty, Types};

index_type! {
    /// An expression.
    ExprId
}
index_type! {
    /// A parameter, an automatic variable or a temporary.
    LocalId
}
index_type! {
    /// A function, or a variable of static or thread storage.
    GlobalId
}
index_type! {
    /// A string literal.
    StringId
}
index_type! {
    /// A place to jump to, named in the source or not.
    LabelId
}
index_type! {
    /// A block, as far as it bounds the lives of its variables. Blocks are numbered as they open.
    BlockId
}
index_type! {
    /// A stretch of a block that cannot be jumped into, and may have work to do when it is left.
    GuardId
}

#[derive(Clone, Copy, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Ty,
    pub loc: Loc,
}

const _: () = assert!(size_of::<Expr>() == 24);

/// The spans index [`Unit::operands`], unless they say otherwise.
#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    /// A float's bits or an extended integer, of at most eight bytes.
    Constant(u64),
    /// An index into [`Unit::wide`].
    WideConstant(u32),
    String(StringId),
    Local(LocalId),
    Global(GlobalId),
    /// A compound literal, with its span of [`Unit::initializers`].
    Literal(LocalId, Span),
    Deref(ExprId),
    Member(ExprId, FieldId),
    AddressOf(ExprId),
    /// To the node's type. Between like types it only stops the operand from being an lvalue.
    Convert(ExprId),
    Negate(ExprId),
    Not(ExprId),
    /// Both operands have one representation. A pointer moves by bytes.
    Binary(BinaryOp, ExprId, ExprId),
    /// A chain of `&&`, or of `||`.
    Logical {
        all: bool,
        operands: Span,
    },
    /// A chain of commas.
    Sequence(Span),
    Conditional(ExprId, ExprId, ExprId),
    Assign(ExprId, ExprId),
    /// A compound assignment or an increment, computed in the type of `operand`.
    Update {
        op: BinaryOp,
        gives_old: bool,
        target: ExprId,
        operand: ExprId,
    },
    /// Reads `target` into the variable `old`, and gives it the value of `new`.
    Modify {
        gives_old: bool,
        target: ExprId,
        old: ExprId,
        new: ExprId,
    },
    /// The callee is a `Global` function or a pointer.
    Call(ExprId, Span),
    Intrinsic(Intrinsic, Span),
    /// A statement expression, with its span of [`Code::statements`], and then its value if it has one.
    Statements(Span, ExprId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        self as u8 >= BinaryOp::Eq as u8
    }

    pub fn spelling(self) -> &'static str {
        ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "==", "!=", "<", "<=", ">", ">="][self as usize]
    }
}

/// The builtins that ordinary expressions cannot stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    /// An IR operation on one or two operands, whose result has their type.
    Op(ir::Op),
    /// One of `Unit::intrinsics`.
    Machine(u16),
    /// Whether the processor has the extensions whose bits are its operand.
    Supports,
    /// The complex number of two parts.
    Complex,
    /// Its operand as a `_Float16`. What computes on with it takes the operand, with its excess precision.
    Narrow,
    IsConstant,
    /// Its operand, which is expected to be true or false.
    Expect(bool),
    Unreachable,
    Trap,
    /// Takes a size and a constant alignment.
    Alloca,
    Prefetch,
    FrameAddress,
    SignBit,
    /// Takes the target, the source and a constant size, and gives the target.
    CopyBytes,
    /// Takes the target and a constant size, and gives the target.
    ZeroBytes,
    VaStart,
    VaArg,
    /// The address of the variable arguments of an `ms_abi` function.
    MicrosoftArguments,
    /// As the last argument of a call, the variable arguments of the function that it stands in.
    ForwardedArguments,
    ForwardedCount,
    /// With the flags of the IR's operation of this name, as has the next.
    ObjectSize(u8),
    Bounded(u8),
    /// The atomics take the object's address first.
    AtomicLoad,
    AtomicStore,
    AtomicExchange,
    /// Takes the address of the expected value, and the new value. Says whether it stored.
    AtomicCompareExchange,
    /// Gives the old value. With `inverted` the outcome is complemented, as `nand` needs.
    AtomicFetch {
        op: BinaryOp,
        inverted: bool,
    },
    Fence,
    /// Stops the compiler, but not the processor, from moving memory accesses.
    CompilerFence,
    /// The same, with the processor's hint that this is a spin loop.
    Pause,
    /// Makes the function save every general register that its caller keeps, where a collector can find them.
    SaveRegisters,
    Vector(VectorBuiltin),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VectorBuiltin {
    /// Its operand in every lane.
    Splat,
    /// Takes one or two vectors, and a vector of the numbers of their lanes.
    Shuffle,
    /// Takes two vectors, and a constant for each lane of the result.
    Pick,
    /// Converts each lane.
    Convert,
}

#[derive(Clone, Copy, Debug)]
pub enum Stmt {
    /// What follows comes from here, in this one of the [`Outline`]'s blocks.
    At(Loc, u32),
    Expr(ExprId),
    /// Applies a span of [`Unit::initializers`] to an aggregate. What they leave out is zero.
    Initialize(LocalId, Span),
    /// Keeps the stack pointer in `saved`, then makes room for a variable-length array.
    Allocate {
        array: LocalId,
        size: ExprId,
        saved: LocalId,
    },
    Label(LabelId),
    /// Leaves the guards from `from` out to the label's, and jumps.
    Goto {
        label: LabelId,
        from: GuardId,
    },
    /// Jumps, within one guard, if the truth of `condition` is `when`.
    JumpIf {
        condition: ExprId,
        when: bool,
        label: LabelId,
    },
    /// `cases` is a span of [`Unit::cases`], in order of value.
    Switch {
        value: ExprId,
        cases: Span,
        default: LabelId,
    },
    ComputedGoto(ExprId),
    /// The value may be `NONE`.
    Return {
        value: ExprId,
        from: GuardId,
    },
    Leave {
        from: GuardId,
        to: GuardId,
    },
    /// An index into [`Unit::asms`].
    Asm(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub low: i128,
    pub high: i128,
    pub label: LabelId,
    pub loc: Loc,
}

#[derive(Clone, Copy, Debug)]
pub struct Label {
    /// `NONE` outside every guard.
    pub guard: GuardId,
    pub placed: bool,
    /// Code that can be reached jumps here. Only warnings depend on this.
    pub reached: bool,
    /// A jump to it comes after it, or its address is taken.
    pub reached_later: bool,
    /// What `&&label` gives: a number from one, or zero if nothing asks.
    pub address: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Guard {
    pub parent: GuardId,
    /// Guards are numbered as they open. Those inside this one end just before this number.
    pub end: u32,
    pub kind: GuardKind,
    pub loc: Loc,
}

#[derive(Clone, Copy, Debug)]
pub enum GuardKind {
    /// Makes the call that `__attribute__((cleanup))` asks for.
    Cleanup(ExprId),
    /// Frees a variable-length array, by restoring the stack pointer kept in the variable.
    Stack(LocalId),
    VariableType,
    StatementExpression,
}

/// One step of an initializer. Later steps overwrite earlier ones.
#[derive(Clone, Copy, Debug)]
pub struct Initializer {
    pub offset: u64,
    pub kind: InitializerKind,
}

#[derive(Clone, Copy, Debug)]
pub enum InitializerKind {
    Value(ExprId),
    BitField(ExprId, FieldId),
    /// The first bytes of a string.
    Bytes(StringId, u32),
    Zero(u64),
}

pub struct Asm {
    /// Refers to operands by number.
    pub template: String,
    /// Outputs first.
    pub operands: Vec<AsmOperand>,
    pub clobbers: Vec<String>,
    pub loc: Loc,
    /// Why the statement cannot be compiled, which is an error only if its function is emitted.
    pub refusal: Option<String>,
}

pub struct AsmOperand {
    pub place: ir::AsmPlace,
    /// What the statement reads: a value, or the address of an operand in memory.
    pub input: Option<ExprId>,
    /// The lvalue that receives the register.
    pub output: Option<ExprId>,
    pub bytes: u8,
}

#[derive(Clone, Copy)]
pub struct Local {
    pub name: Option<Name>,
    pub loc: Loc,
    pub ty: Ty,
    /// The alignment asked for, or zero.
    pub align: u32,
    pub address_taken: bool,
    pub used: bool,
    pub is_parameter: bool,
    pub is_register: bool,
    /// The register that `register int x asm("r10")` names.
    pub register: Option<Name>,
    /// `NONE` if it lasts as long as its function.
    pub block: BlockId,
}

/// Yes-or-no facts about a declaration, mostly from attributes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags(u64);

impl Flags {
    pub const NONE: Flags = Flags(0);
    pub const PACKED: Flags = Flags(1);
    pub const WEAK: Flags = Flags(1 << 1);
    pub const ALWAYS_INLINE: Flags = Flags(1 << 2);
    pub const NO_INLINE: Flags = Flags(1 << 3);
    pub const NO_RETURN: Flags = Flags(1 << 4);
    pub const COLD: Flags = Flags(1 << 5);
    pub const NAKED: Flags = Flags(1 << 6);
    /// Emitted even if nothing refers to it.
    pub const KEEP: Flags = Flags(1 << 7);
    pub const MAYBE_UNUSED: Flags = Flags(1 << 8);
    pub const RETURNS_TWICE: Flags = Flags(1 << 9);
    pub const GNU_INLINE: Flags = Flags(1 << 10);
    pub const HIDDEN: Flags = Flags(1 << 11);
    pub const VISIBLE: Flags = Flags(1 << 12);
    pub const TRANSPARENT: Flags = Flags(1 << 13);
    pub const DEPRECATED: Flags = Flags(1 << 14);
    pub const MUST_USE: Flags = Flags(1 << 15);
    pub const INLINE: Flags = Flags(1 << 16);
    pub const THREAD_LOCAL: Flags = Flags(1 << 17);
    pub const CONSTEXPR: Flags = Flags(1 << 18);
    pub const INTERNAL: Flags = Flags(1 << 19);
    /// The function's body serves only for inlining, and its symbol is defined elsewhere.
    pub const INLINE_ONLY: Flags = Flags(1 << 20);
    pub const REFERENCED: Flags = Flags(1 << 21);
    /// A function is named other than to call it.
    pub const ADDRESS_TAKEN: Flags = Flags(1 << 22);
    pub const CANARY: Flags = Flags(1 << 23);
    pub const NO_CANARY: Flags = Flags(1 << 24);
    pub const COMMON: Flags = Flags(1 << 25);
    pub const NO_COMMON: Flags = Flags(1 << 26);
    /// The function may be entered with a misaligned stack.
    pub const REALIGNS_STACK: Flags = Flags(1 << 27);
    pub const UNAVAILABLE: Flags = Flags(1 << 28);
    /// The function asks for the size of an object, so its callers tell what they know of their arguments.
    pub const MEASURES: Flags = Flags(1 << 29);
    /// The function passes its variable arguments on, so it is compiled for each list of their types.
    pub const FORWARDS: Flags = Flags(1 << 30);
    /// The thread-local must be found without a call.
    pub const STATIC_TLS: Flags = Flags(1 << 31);

    /// The name stands for a weak reference to its `alias`.
    pub const WEAK_REFERENCE: Flags = Flags(1 << 40);

    /// Its `alias` is a function that gives the address to use.
    pub const INDIRECT: Flags = Flags(1 << 41);
    pub const MICROSOFT: Flags = Flags(1 << 42);
    /// An `_Alignas` is among its specifiers.
    pub const ALIGNAS: Flags = Flags(1 << 43);

    pub fn without(self, flags: Flags) -> Flags {
        Flags(self.0 & !flags.0)
    }

    /// Whether any of `flags` is set.
    #[inline]
    pub fn has(self, flags: Flags) -> bool {
        self.0 & flags.0 != 0
    }
}

impl std::ops::BitOr for Flags {
    type Output = Flags;

    fn bitor(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }
}

impl std::ops::BitOrAssign for Flags {
    fn bitor_assign(&mut self, other: Flags) {
        self.0 |= other.0;
    }
}

pub struct Global {
    /// What the attribute or the pragma `target` allows a function.
    pub extensions: ir::Extensions,
    /// `None` for a compound literal.
    pub name: Option<Name>,
    /// The symbol's name, if an asm label gives one.
    pub label: Option<Name>,
    pub loc: Loc,
    pub ty: Ty,
    /// The alignment asked for, or zero.
    pub align: u32,
    pub flags: Flags,
    /// The priorities with which it runs at start and at exit.
    pub constructor: Option<u16>,
    pub destructor: Option<u16>,
    pub section: Option<Name>,
    /// The arguments, from zero, whose product is the size of what the function allocates.
    pub allocation: [Option<u8>; 2],
    /// Why no call of the function may remain in the program.
    pub objection: Option<Name>,
    pub definition: Definition,
}

pub enum Definition {
    None,
    /// Zero, unless a later declaration initializes it.
    Tentative,
    Data(Box<Data>),
    Function(Box<Body>),
    /// A second name for this global.
    Alias(GlobalId),
}

#[derive(Clone, Default)]
pub struct Data {
    /// The first bytes. The rest of the object is zero.
    pub bytes: Vec<u8>,
    /// The words that hold addresses, by offset.
    pub addresses: BTreeMap<u64, Address>,
    /// Where the initializer ends, which with a flexible array member lies beyond the type's size.
    pub extent: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub base: Base,
    pub offset: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    /// The address is a plain number.
    Zero,
    Global(GlobalId),
    String(StringId),
}

/// The bulk of a function, which numbers its expressions and statements from zero.
#[derive(Clone, Default)]
pub struct Code {
    pub exprs: Vec<Expr>,
    pub statements: Vec<Stmt>,
}

pub struct Body {
    /// Lowering takes it away, so that the IR of later functions gets its memory.
    pub code: Cell<Code>,
    /// Each parameter, and the type that it is passed as.
    pub parameters: Vec<(LocalId, Ty)>,
    pub locals: Span,
    pub labels: Span,
    pub statements: Span,
    pub first_block: BlockId,
    pub calls_setjmp: bool,
    pub strict_floats: bool,
    /// It uses `isless` or its kin.
    pub compares_quietly: bool,
    pub outline: Outline,
}

/// A function's blocks and what each declares. It is empty unless a debugger is to know them.
#[derive(Default)]
pub struct Outline {
    /// Where each opens, and the block around it. The first is the function.
    pub blocks: Vec<(Loc, u32)>,
    pub locals: Vec<(LocalId, u32)>,
    pub statics: Vec<(GlobalId, u32)>,
}

#[derive(Clone, Copy)]
pub struct StringLiteral {
    /// In [`Unit::string_bytes`], with the final zero.
    pub bytes: Span,
    pub unit_size: u8,
}

#[derive(Default)]
pub struct Unit {
    pub operands: Vec<ExprId>,
    pub wide: Vec<i128>,
    pub initializers: Vec<Initializer>,
    pub cases: Vec<Case>,
    pub labels: Vec<Label>,
    pub guards: Vec<Guard>,
    /// For each block, the first one that opens after it has closed.
    pub block_ends: Vec<BlockId>,
    /// Some function asks for the size of an object.
    pub measures_objects: bool,
    pub asms: Vec<Asm>,
    pub intrinsics: Vec<(crate::intrinsics::Instance, crate::intrinsics::recipe::Step)>,
    pub assembly: Option<ir::FileAsm>,
    pub locals: Vec<Local>,
    pub globals: Vec<Global>,
    pub strings: Vec<StringLiteral>,
    pub string_bytes: Vec<u8>,
    /// The typedefs outside functions, and each enumeration's values, if a debugger is to know them.
    pub typedefs: Vec<(Name, Ty)>,
    pub enumerators: FxHashMap<Ty, Vec<(Name, i128)>>,
}

impl Unit {
    /// The value of a constant node, as [`crate::constant`] holds it.
    #[inline]
    pub fn constant(&self, &Expr { kind, ty, .. }: &Expr, types: &Types) -> Option<i128> {
        match kind {
            ExprKind::Constant(bits) if types.is_signed(ty) => Some((bits as i64).into()),
            ExprKind::Constant(bits) => Some(bits.into()),
            ExprKind::WideConstant(index) => Some(self.wide[index as usize]),
            _ => None,
        }
    }

    pub fn string(&self, id: StringId) -> &[u8] {
        &self.string_bytes[self.strings[id.index()].bytes.range()]
    }
}

macro_rules! index_by {
    ($($owner:ty[$id:ty] => $field:ident: $item:ty,)*) => {$(
        impl Index<$id> for $owner {
            type Output = $item;

            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }

        impl std::ops::IndexMut<$id> for $owner {
            #[inline]
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.index()]
            }
        }
    )*};
}

index_by! {
    Code[ExprId] => exprs: Expr,
    Unit[LocalId] => locals: Local,
    Unit[GlobalId] => globals: Global,
    Unit[LabelId] => labels: Label,
    Unit[GuardId] => guards: Guard,
}
