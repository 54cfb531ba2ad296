//! The operations, and what each one means.
//!
//! Integer arithmetic wraps. Shift and rotate counts have the type of the shifted value and are
//! taken modulo its width. Nothing traps but `Trap`, `TrapIf` and accesses to the heap region.
//! `a`, `b` and `c` below are an instruction's three fields.

/// What the optimizer may do with an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Belongs to no block's instruction list: a constant, a parameter or an alias.
    Floating,
    /// Depends on its operands alone: may be shared, dropped, or run where it was not asked for.
    Pure,
    /// May be shared or dropped, but is undefined for some operands, so never run speculatively.
    Partial,
    /// Reads memory. Its [`Mem`](crate::Mem) says whether it is also an effect.
    Read,
    /// Stays right behind the instruction whose result it picks, but may be dropped.
    Projection,
    /// Is kept, and keeps its order among other effects.
    Effect,
    Terminator,
}

/// In the table's operand column: the operands are the `b` values from `a` on in the list pool.
pub(crate) const LIST: u8 = 4;

macro_rules! ops {
    ($($(#[$doc:meta])* $op:ident $name:literal $kind:ident $operands:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum Op {
            $($(#[$doc])* $op,)*
        }

        impl Op {
            pub const ALL: &[Op] = &[$(Op::$op),*];

            pub fn name(self) -> &'static str {
                match self { $(Op::$op => $name,)* }
            }

            // This and the next are tables, since a `match` would merge with the caller's tests into an indirect jump,
            // which no processor foresees.
            #[inline]
            pub fn kind(self) -> Kind {
                (const { &[$(Kind::$kind),*] })[self as usize]
            }

            /// How many leading fields are values, or `LIST`.
            #[inline]
            pub(crate) fn arity(self) -> u8 {
                (const { &[$($operands),*] })[self as usize]
            }
        }
    };
}

ops! {
    /// The bits in `a` (low) and `b` (high). A 32-bit constant has a zero high half.
    Const "const" Floating 0;
    /// The 16-byte constant `Func::wide[a]`.
    Wide "wide" Floating 0;
    /// The address of symbol `a`, plus the signed offset `b`.
    SymAddr "sym" Floating 0;
    /// The address of stack slot `a`, plus the signed offset `b`.
    SlotAddr "slot" Floating 0;
    /// A parameter of block `a`.
    Param "param" Floating 0;
    /// Replaced by `a`. Exists only until `Func::resolve_aliases`.
    Alias "alias" Floating 1;

    /// `Add`, `Sub`, `Mul` and `Shl` may carry [`NO_SIGNED_WRAP`](crate::NO_SIGNED_WRAP), and the first two
    /// [`WITHIN_FIRST`](crate::WITHIN_FIRST).
    Add "add" Pure 2;
    Sub "sub" Pure 2;
    Mul "mul" Pure 2;
    /// The high half of the signed product.
    MulHiS "mulhi_s" Pure 2;
    MulHiU "mulhi_u" Pure 2;
    /// Undefined for a zero divisor, and for the least integer divided by -1. So is `RemS`.
    DivS "div_s" Partial 2;
    DivU "div_u" Partial 2;
    RemS "rem_s" Partial 2;
    RemU "rem_u" Partial 2;
    And "and" Pure 2;
    Or "or" Pure 2;
    Xor "xor" Pure 2;
    Shl "shl" Pure 2;
    ShrS "shr_s" Pure 2;
    ShrU "shr_u" Pure 2;
    Rotl "rotl" Pure 2;
    Rotr "rotr" Pure 2;
    /// The width for zero, as is `Ctz`, unless it carries [`NONZERO`](crate::NONZERO).
    Clz "clz" Pure 1;
    Ctz "ctz" Pure 1;
    Popcnt "popcnt" Pure 1;
    Bswap "bswap" Pure 1;
    /// Compares integers by the [`Cond`](crate::Cond) in `aux`. The result is an `I32`, 0 or 1.
    Cmp "cmp" Pure 2;
    /// `b` if the integer `a` is not zero, else `c`.
    Select "select" Pure 3;
    /// Sign-extends the low 8 bits, keeping the type. Zero extension is an `And`.
    Sext8 "sext8" Pure 1;
    Sext16 "sext16" Pure 1;
    /// `I32` to `I64`.
    Sext "sext" Pure 1;
    Zext "zext" Pure 1;
    /// `I64` to `I32`.
    Wrap "wrap" Pure 1;

    FAdd "fadd" Pure 2;
    FSub "fsub" Pure 2;
    FMul "fmul" Pure 2;
    FDiv "fdiv" Pure 2;
    /// A NaN if either operand is one, and -0 is below +0. Not for `F80`, nor is `FMax`.
    FMin "fmin" Pure 2;
    FMax "fmax" Pure 2;
    CopySign "copysign" Pure 2;
    FNeg "fneg" Pure 1;
    FAbs "fabs" Pure 1;
    Sqrt "sqrt" Pure 1;
    /// The four roundings are not for `F80`.
    Ceil "ceil" Pure 1;
    Floor "floor" Pure 1;
    Trunc "trunc" Pure 1;
    /// Rounds to nearest, ties to even.
    Nearest "nearest" Pure 1;
    /// Compares floats by the [`FloatCond`](crate::FloatCond) in `aux`.
    FCmp "fcmp" Pure 2;
    /// From one float type to another.
    FConvert "fconvert" Pure 1;
    /// Truncates to a signed integer. Out of range, the result is some integer.
    FloatToS "float_to_s" Pure 1;
    FloatToU "float_to_u" Pure 1;
    /// Truncates and saturates, and a NaN gives zero. Not for `F80`.
    FloatToSSat "float_to_s_sat" Pure 1;
    FloatToUSat "float_to_u_sat" Pure 1;
    SToFloat "s_to_float" Pure 1;
    UToFloat "u_to_float" Pure 1;
    /// Between an integer and a float of one size.
    Bitcast "bitcast" Pure 1;

    /// Every lane is the scalar `a`, cut to the [`Lanes`](crate::Lanes) in `aux`.
    Splat "splat" Pure 1;
    /// Lane number `c` of `a`. A narrow one is zero-extended.
    GetLane "get_lane" Pure 1;
    /// `a` with the scalar `b` in lane number `c`.
    SetLane "set_lane" Pure 2;
    /// The bytes of `a` and then `b` that those of `c` number. `c` is a `Wide`, with bytes below 32.
    Shuffle "shuffle" Pure 3;
    /// The instruction `Func::templates[aux]`, on so many operands. See [`machine`](crate::machine).
    Machine1 "machine1" Pure 1;
    Machine2 "machine2" Pure 2;
    Machine3 "machine3" Pure 3;
    /// These three compute the [`VectorOp`](crate::VectorOp) in `aux`, on the lanes there.
    Vector1 "vector1" Pure 1;
    Vector2 "vector2" Pure 2;
    Vector3 "vector3" Pure 3;
    /// The `V256` whose halves are `a` and `b`.
    Join "join" Pure 2;
    /// Half number `c` of the `V256` `a`.
    Half "half" Pure 1;
    /// The lanes at address `a` that are all ones in the mask `b`. The others are not read, and give zero.
    LoadWhere "load_where" Effect 2;
    /// Writes at address `a` the lanes of `b` that are all ones in the mask `c`, and touches no others.
    StoreWhere "store_where" Effect 3;

    /// Reads at address `a` plus offset `c`, as the [`Mem`](crate::Mem) in `aux` says. Any
    /// alignment will do. The offset is signed, but unsigned in the heap region.
    Load "load" Read 1;
    /// Writes `b` at address `a` plus offset `c`.
    Store "store" Effect 2;
    /// Copies `c` bytes to `a` from `b`. The two are the same or do not overlap.
    MemCopy "memcopy" Effect 2;
    /// Clears `c` bytes at `a`.
    MemZero "memzero" Effect 1;
    /// The atomics are sequentially consistent, work on integers, have a `Mem` in `aux`, take no
    /// offset, and zero-extend a narrow result.
    AtomicLoad "atomic_load" Effect 1;
    AtomicStore "atomic_store" Effect 2;
    /// Combines `b` into address `a` by the [`Rmw`](crate::Rmw) in `c`, and gives the old value.
    AtomicRmw "atomic_rmw" Effect 2;
    /// Writes `c` at `a` if `b` is there, and gives the old value.
    AtomicCas "atomic_cas" Effect 3;
    Fence "fence" Effect 0;
    Prefetch "prefetch" Effect 1;
    /// The address of the running thread's copy of symbol `a`.
    TlsAddr "tls" Pure 0;

    /// How many bytes of its object lie from the address `a` on. `aux` holds [`OF_MEMBER`](crate::OF_MEMBER) and its
    /// kin. Unknown, that is all ones, or zero as a least value. No back end sees this or the next three.
    ObjectSize "object_size" Pure 1;
    /// The address `a`, at which an object of `b` bytes starts, or with `OF_MEMBER` a member.
    Bounded "bounded" Pure 2;
    /// An `I32`: 1 if the optimizer finds `a` to be a constant, and else 0.
    IsConstant "is_constant" Pure 1;
    /// The float operation `c` on `a` and perhaps `b`, while the optimizer must leave it where it is.
    Pinned "pinned" Effect 2;

    /// Opens an alias scope, each time that it runs. It may carry [`WHOLE_FUNCTION`](crate::WHOLE_FUNCTION). No back
    /// end sees this or the next.
    Scope "scope" Effect 0;
    /// The address `a`, as it enters the scope `b`. What the scope writes through an [`EXCLUSIVE`](crate::EXCLUSIVE) one,
    /// it reaches in no other way, and what it writes in another way it never reaches through that one.
    Scoped "scoped" Pure 2;

    /// Grows the frame by `a` bytes, and gives their address, aligned to 16.
    Alloca "alloca" Effect 1;
    StackSave "stack_save" Effect 0;
    /// Frees what `Alloca` has given since the `StackSave` that gave `a`.
    StackRestore "stack_restore" Effect 1;
    /// Fills the target's `va_list` at `a`.
    VaStart "va_start" Effect 1;
    /// The frame record: the caller's frame address, then the return address.
    FrameAddress "frame_address" Effect 0;

    /// Calls the first operand with the rest, by signature `c`. Its value is the first result.
    /// It may carry [`CATCHES`](crate::CATCHES).
    Call "call" Effect LIST;
    /// Runs `Func::asms[c]` on its inputs. Its value is the first output.
    Asm "asm" Effect LIST;
    /// Result number `b`, from 1, of the `Call` or `Asm` `a`.
    Result "result" Projection 1;
    /// An `I32`: 1 if an exception ended the catching `Call` `a`, whose results are then some values, and
    /// else 0. It stands among the call's `Result`s.
    Threw "threw" Projection 1;
    /// Raises the [`Trap`](crate::Trap) in `aux` if the integer `a` is not zero.
    TrapIf "trap_if" Effect 1;

    /// Takes the block's only edge.
    Jump "jump" Terminator 0;
    /// Takes edge 0 if the integer `a` is not zero, else edge 1.
    Branch "branch" Terminator 1;
    /// Takes the edge whose number is entry `a` of the `c` entries from `Func::tables[b]` on, or
    /// edge 0 if the unsigned `a` lies beyond them.
    Switch "switch" Terminator 1;
    Return "return" Terminator LIST;
    /// A `Call` that gives up this function's frame first, and whose results are this function's. Both
    /// have the wasm convention, and all the arguments have registers.
    TailCall "tail_call" Terminator LIST;
    /// Raises the [`Trap`](crate::Trap) in `aux`.
    Trap "trap" Terminator 0;
    /// Is never reached, and the optimizer may assume so.
    Unreachable "unreachable" Terminator 0;
}

impl Op {
    /// The payload of a NaN result is unspecified, so float sums and products count too.
    #[inline]
    pub fn is_commutative(self) -> bool {
        use Op::*;
        matches!(self, Add | Mul | MulHiS | MulHiU | And | Or | Xor | FAdd | FMul)
    }

    /// Whether the value is known before the function runs, or fixed relative to its frame.
    #[inline]
    pub fn is_constant(self) -> bool {
        matches!(self, Op::Const | Op::Wide | Op::SymAddr | Op::SlotAddr)
    }

    /// Whether the first operand is called by the signature in `c`.
    #[inline]
    pub fn is_call(self) -> bool {
        matches!(self, Op::Call | Op::TailCall)
    }

    /// Whether the function's caller goes on after it.
    #[inline]
    pub fn returns(self) -> bool {
        matches!(self, Op::Return | Op::TailCall)
    }

    /// Whether the operands are in the list pool.
    #[inline]
    pub fn has_list(self) -> bool {
        self.arity() == LIST
    }
}
