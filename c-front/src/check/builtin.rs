//! gcc's builtin functions and types. Most builtins become ordinary expressions, so they fold like any other.

use ir::Op;

use super::atomic::{self, Atomic};
use super::library::is_library_function;
use super::literal::FLOAT_SUFFIXES;
use super::numeric::{BitQuery, FloatOrder, FloatQuery};
use super::{Checked, Checker, Meaning};
use crate::constant;
use crate::source::Loc;
use crate::token::Name;
use crate::tree::{BinaryOp, ExprId, Flags, Intrinsic};
use crate::types::{Length, Member, Packing, Ty};

/// How many callers up `__builtin_frame_address` may look.
const MAX_FRAME_LEVEL: i128 = 255;

const BUILT_IN_TYPES: [(&str, Ty); 8] = [
    ("__int128_t", Ty::INT128),
    ("__uint128_t", Ty::UINT128),
    ("_Float16", Ty::FLOAT16),
    ("_Float32", Ty::FLOAT32),
    ("_Float32x", Ty::FLOAT32X),
    ("_Float64", Ty::FLOAT64),
    ("_Float64x", Ty::FLOAT64X),
    ("_Float128", Ty::FLOAT128),
];
const X86_TYPES: [(&str, Ty); 2] = [("__float80", Ty::LDOUBLE), ("__float128", Ty::FLOAT128)];

#[derive(Clone, Copy)]
pub enum Builtin {
    /// These five have a syntax of their own.
    Offsetof,
    TypesCompatible,
    VaArg,
    Choose,
    ConvertVector,
    /// One of `Unit::intrinsics`.
    Machine(u16),
    CpuInit,
    CpuSupports,
    ShuffleVector,
    Shuffle,
    VaStart,
    VaEnd,
    VaCopy,
    ConstantP,
    TypeClass,
    Position {
        wants_line: bool,
    },
    FunctionName,
    Complex,
    SetJump,
    LongJump,
    Assume,
    AlignedAlloca,
    ClearCache,
    IntegerPower(Ty),
    Expect,
    AssumeAligned,
    ObjectSize {
        is_dynamic: bool,
    },
    Forwarded(Intrinsic),
    Identity,
    Simple(Intrinsic),
    Prefetch,
    Frame {
        return_address: bool,
    },
    Bits(BitQuery, Ty),
    /// Counts the bits of an unsigned integer of any width.
    GenericBits(Op),
    /// Of this many bytes.
    Swap(u8),
    Reverse(u8),
    Rotate(Op, u8),
    /// With the type of its operands, unless it is generic.
    Overflow(BinaryOp, Option<Ty>),
    WouldOverflow(BinaryOp),
    WithCarry(BinaryOp, Ty),
    Infinity(Ty),
    Nan {
        ty: Ty,
        quiet: bool,
    },
    Classify(FloatQuery),
    FpClassify,
    Compare(FloatOrder),
    Atomic(Atomic),
    Library,
}

fn lookup(name: &str) -> Option<Builtin> {
    let Some(name) = name.strip_prefix("__builtin_") else {
        return atomic::lookup(name).map(Builtin::Atomic);
    };
    Some(match name {
        "offsetof" => Builtin::Offsetof,
        "types_compatible_p" => Builtin::TypesCompatible,
        "va_arg" => Builtin::VaArg,
        "choose_expr" => Builtin::Choose,
        "convertvector" => Builtin::ConvertVector,
        "shufflevector" => Builtin::ShuffleVector,
        "shuffle" => Builtin::Shuffle,
        "va_start" | "c23_va_start" | "ms_va_start" => Builtin::VaStart,
        "va_end" | "ms_va_end" => Builtin::VaEnd,
        "va_copy" | "ms_va_copy" => Builtin::VaCopy,
        "constant_p" => Builtin::ConstantP,
        "classify_type" => Builtin::TypeClass,
        "LINE" | "FILE" => Builtin::Position { wants_line: name == "LINE" },
        "FUNCTION" => Builtin::FunctionName,
        "complex" => Builtin::Complex,
        "setjmp" => Builtin::SetJump,
        "longjmp" => Builtin::LongJump,
        "assume" => Builtin::Assume,
        "cpu_init" => Builtin::CpuInit,
        "cpu_supports" => Builtin::CpuSupports,
        "alloca_with_align" => Builtin::AlignedAlloca,
        "__clear_cache" => Builtin::ClearCache,
        "expect" | "expect_with_probability" => Builtin::Expect,
        "assume_aligned" => Builtin::AssumeAligned,
        "object_size" | "dynamic_object_size" => Builtin::ObjectSize { is_dynamic: name != "object_size" },
        "va_arg_pack" => Builtin::Forwarded(Intrinsic::ForwardedArguments),
        "va_arg_pack_len" => Builtin::Forwarded(Intrinsic::ForwardedCount),
        "extract_return_addr" | "frob_return_addr" => Builtin::Identity,
        "unreachable" => Builtin::Simple(Intrinsic::Unreachable),
        "trap" => Builtin::Simple(Intrinsic::Trap),
        "unwind_init" => Builtin::Simple(Intrinsic::SaveRegisters),
        "ia32_pause" => Builtin::Simple(Intrinsic::Pause),
        "prefetch" => Builtin::Prefetch,
        "frame_address" => Builtin::Frame { return_address: false },
        "return_address" => Builtin::Frame { return_address: true },

        "clzg" => Builtin::GenericBits(Op::Clz),
        "ctzg" => Builtin::GenericBits(Op::Ctz),
        "popcountg" => Builtin::GenericBits(Op::Popcnt),
        "fpclassify" => Builtin::FpClassify,
        "isinf_sign" => Builtin::Classify(FloatQuery::InfiniteSign),
        "isnormal" => Builtin::Classify(FloatQuery::Normal),
        "isgreater" => Builtin::Compare(FloatOrder::Plain(BinaryOp::Gt)),
        "isgreaterequal" => Builtin::Compare(FloatOrder::Plain(BinaryOp::Ge)),
        "isless" => Builtin::Compare(FloatOrder::Plain(BinaryOp::Lt)),
        "islessequal" => Builtin::Compare(FloatOrder::Plain(BinaryOp::Le)),
        "islessgreater" => Builtin::Compare(FloatOrder::LessOrGreater),
        "isunordered" => Builtin::Compare(FloatOrder::Unordered),
        _ => {
            let families = [bit_builtin, sized_builtin, overflow_builtin, float_builtin];
            let family = families.into_iter().find_map(|family| family(name));
            return family.or_else(|| is_library_function(name).then_some(Builtin::Library));
        }
    })
}

/// Splits off the suffix that picks `int`, `long` or `long long`.
fn integer_suffix(name: &str) -> (&str, Ty) {
    let stem = name.strip_suffix("ll").map(|stem| (stem, Ty::LLONG));
    stem.or(name.strip_suffix('l').map(|stem| (stem, Ty::LONG))).unwrap_or((name, Ty::INT))
}

fn bit_builtin(name: &str) -> Option<Builtin> {
    let (stem, ty) = integer_suffix(name);
    let query = match stem {
        "clz" => BitQuery::Count(Op::Clz),
        "ctz" => BitQuery::Count(Op::Ctz),
        "popcount" => BitQuery::Count(Op::Popcnt),
        "parity" => BitQuery::Parity,
        "ffs" => BitQuery::FirstSet,
        "clrsb" => BitQuery::RedundantSigns,
        "addc" => return Some(Builtin::WithCarry(BinaryOp::Add, ty.to_unsigned())),
        "subc" => return Some(Builtin::WithCarry(BinaryOp::Sub, ty.to_unsigned())),
        _ => return None,
    };
    Some(Builtin::Bits(query, ty))
}

/// Those whose names end in a number of bits.
fn sized_builtin(name: &str) -> Option<Builtin> {
    let sizes = [("128", 16), ("8", 1), ("16", 2), ("32", 4), ("64", 8)];
    Some(match sizes.into_iter().find_map(|(bits, bytes)| Some((name.strip_suffix(bits)?, bytes)))? {
        ("bswap", bytes @ 2..) => Builtin::Swap(bytes),
        ("bitreverse", bytes @ ..=8) => Builtin::Reverse(bytes),
        ("rotateleft", bytes @ ..=8) => Builtin::Rotate(Op::Rotl, bytes),
        ("rotateright", bytes @ ..=8) => Builtin::Rotate(Op::Rotr, bytes),
        _ => return None,
    })
}

fn overflow_builtin(name: &str) -> Option<Builtin> {
    let (name, ending) = name.split_once("_overflow")?;
    let operations = [("add", BinaryOp::Add), ("sub", BinaryOp::Sub), ("mul", BinaryOp::Mul)];
    let ((sign, size), op) =
        operations.into_iter().find_map(|(word, op)| Some((name.split_once(word)?, op)))?;
    match (sign, integer_suffix(size)) {
        ("", ("", Ty::INT)) if ending == "_p" => Some(Builtin::WouldOverflow(op)),
        _ if !ending.is_empty() => None,
        ("", ("", Ty::INT)) => Some(Builtin::Overflow(op, None)),
        ("s", ("", ty)) => Some(Builtin::Overflow(op, Some(ty))),
        ("u", ("", ty)) => Some(Builtin::Overflow(op, Some(ty.to_unsigned()))),
        _ => None,
    }
}

fn float_builtin(name: &str) -> Option<Builtin> {
    FLOAT_SUFFIXES.into_iter().find_map(|(suffix, ty)| {
        Some(match name.strip_suffix(suffix)? {
            "inf" | "huge_val" => Builtin::Infinity(ty),
            "nan" => Builtin::Nan { ty, quiet: true },
            "nans" => Builtin::Nan { ty, quiet: false },
            "isnan" => Builtin::Classify(FloatQuery::Nan),
            "isinf" => Builtin::Classify(FloatQuery::Infinite),
            "isfinite" | "finite" => Builtin::Classify(FloatQuery::Finite),
            "powi" if suffix.len() <= 1 => Builtin::IntegerPower(ty),
            "signbit" => Builtin::Classify(FloatQuery::Sign),
            _ => return None,
        })
    })
}

/// Answers `__has_builtin`.
pub fn has_builtin(name: &str) -> bool {
    lookup(name).is_some()
}

impl Checker<'_, '_> {
    pub(super) fn predeclare_types(&mut self) {
        let layout = ir::abi::va_list(self.types.target);
        let tag = self.pp.names.intern(layout.tag);
        self.va_list_tag = self.types.new_record(Some(tag), false);
        let members: Vec<_> = layout
            .fields
            .iter()
            .map(|&(name, is_pointer)| Member {
                name: Some(self.pp.names.intern(name)),
                loc: Loc::NONE,
                ty: if is_pointer { Ty::VOID_POINTER } else { Ty::UINT },
                width: None,
                align: 0,
                packed: false,
            })
            .collect();
        let laid_out = self.types.complete_record(self.va_list_tag, &members, Packing::default());
        debug_assert!(laid_out.is_ok());
        let va_list = if layout.is_array {
            self.types.array_of(self.va_list_tag, Length::Fixed(1))
        } else {
            self.va_list_tag
        };
        let mut names = vec![("__builtin_va_list", va_list)];
        if self.types.target.arch() == ir::Arch::X86_64 {
            names.extend(X86_TYPES);
            names.push(("__builtin_ms_va_list", self.types.pointer_to(Ty::CHAR)));
        }
        for (name, ty) in names.into_iter().chain(BUILT_IN_TYPES).filter(|&(_, ty)| self.types.exists(ty)) {
            self.scopes.bind(self.pp.names.intern(name), Loc::NONE, Meaning::Typedef(ty));
        }
    }

    /// The builtin that an undeclared `name` calls, if any.
    pub fn find_builtin(&mut self, name: Name, loc: Loc) -> Checked<Option<Builtin>> {
        if let Some(number) = self.find_intrinsic(name) {
            return Ok(Some(Builtin::Machine(number)));
        }
        let text = self.pp.names.text(name).to_string();
        match lookup(&text) {
            None if text.starts_with("__builtin_") || self.is_missing_intrinsic(&text) => {
                self.fail(loc, format!("{} is not supported", self.quote(name)))
            }
            found => Ok(found),
        }
    }

    /// An object at address zero, in which `offsetof` designates a part.
    pub fn object_at_zero(&mut self, ty: Ty, loc: Loc) -> Checked<ExprId> {
        let pointer = self.types.pointer_to(ty);
        let null = self.literal(0, pointer, loc);
        self.dereference(null, loc)
    }

    pub fn offset_of(&mut self, part: ExprId, loc: Loc) -> Checked<ExprId> {
        let address = self.address_of(part, loc)?;
        Ok(self.convert(address, Ty::SIZE))
    }

    pub fn types_compatible(&mut self, a: Ty, b: Ty, loc: Loc) -> ExprId {
        self.literal(self.types.compatible_unqualified(a, b).into(), Ty::INT, loc)
    }

    /// The arguments are on the operand stack, from `first` on.
    #[inline(never)]
    pub fn builtin_call(&mut self, builtin: Builtin, name: Name, first: usize, loc: Loc) -> Checked<ExprId> {
        let mut arguments = self.operands.split_off(first);
        for argument in &mut arguments {
            *argument = self.value(*argument)?;
        }
        // What a builtin pushes on the operand stack is evaluated before its result.
        match self.expand(builtin, name, &arguments, loc)? {
            Some(result) => Ok(self.sequence(first, result)),
            None => self.fail(loc, format!("{} cannot take {} arguments", self.quote(name), arguments.len())),
        }
    }

    /// Evaluates `value` ahead of the builtin's result, and gives an expression that may be used many times.
    pub(super) fn once(&mut self, value: ExprId) -> ExprId {
        let (evaluated, again) = self.temporary(value);
        if evaluated != again {
            self.operands.push(evaluated);
        }
        again
    }

    /// Evaluates arguments whose values do not matter.
    pub(super) fn ignore(&mut self, arguments: &[ExprId]) {
        for &argument in arguments {
            if self.constant(argument).is_none() {
                self.operands.push(argument);
            }
        }
    }

    pub(super) fn argument(&mut self, value: ExprId, ty: Ty) -> Checked<ExprId> {
        let value = self.convert_for_initializer(value, ty)?;
        Ok(self.convert(value, ty))
    }

    /// `None` for the wrong number of arguments.
    fn expand(
        &mut self,
        builtin: Builtin,
        name: Name,
        arguments: &[ExprId],
        loc: Loc,
    ) -> Checked<Option<ExprId>> {
        Ok(Some(match (builtin, arguments) {
            (Builtin::Machine(number), _) => self.call_intrinsic(number, arguments, loc)?,
            (Builtin::CpuInit, []) => self.nothing(loc),
            (Builtin::CpuSupports, &[name]) => self.cpu_supports(name, loc)?,
            (Builtin::VaStart, &[list, ..]) => self.va_start(name, list, loc)?,
            (Builtin::VaEnd, &[list]) => self.va_end(list, loc)?,
            (Builtin::VaCopy, &[to, from]) => self.va_copy(to, from, loc)?,
            (Builtin::ShuffleVector, &[a, b, ref numbers @ ..]) => {
                self.shuffle_by_constants([a, b], numbers, loc)?
            }
            (Builtin::Shuffle, [_, _] | [_, _, _]) => self.shuffle_by_mask(arguments, loc)?,
            (Builtin::ConstantP, &[value]) => self.is_constant(value, loc),
            (Builtin::TypeClass, &[value]) => self.type_class(value, loc),
            (Builtin::Position { wants_line }, []) => self.source_position(wants_line, loc)?,
            (Builtin::FunctionName, []) => self.name_of_function(loc).and_then(|name| self.value(name))?,
            (Builtin::Complex, &[real, imaginary]) => self.complex_of_parts([real, imaginary], loc)?,
            (Builtin::SetJump, &[buffer]) => self.set_jump(buffer, loc)?,
            (Builtin::LongJump, &[buffer, value]) => self.long_jump(buffer, value, loc)?,
            (Builtin::IntegerPower(ty), &[base, exponent]) => self.integer_power(base, exponent, ty, loc)?,
            (Builtin::Assume, [_]) => self.nothing(loc),
            (Builtin::AlignedAlloca, &[size, bits]) => self.aligned_alloca(size, bits, loc)?,
            (Builtin::ClearCache, [_, _]) => self.clear_cache(arguments, loc)?,
            (Builtin::Expect, &[value, expected, ..]) => {
                self.ignore(&arguments[1..]);
                let value = self.argument(value, Ty::LONG)?;
                self.truth(expected).map_or(value, |expected| self.expectation(value, expected, loc))
            }
            (Builtin::AssumeAligned, &[pointer, _, ..]) | (Builtin::Identity, &[pointer]) => {
                self.ignore(&arguments[1..]);
                self.cast(pointer, Ty::VOID_POINTER, loc)?
            }
            (Builtin::ObjectSize { is_dynamic }, &[pointer, kind]) => {
                self.object_size(pointer, kind, is_dynamic, loc)?
            }
            (Builtin::Forwarded(intrinsic), []) => {
                let function = self.variadic_function(name, loc)?;
                self.unit[function].flags |= Flags::FORWARDS;
                self.intrinsic(intrinsic, &[], Ty::INT, loc)
            }
            (Builtin::Simple(intrinsic), []) => self.intrinsic(intrinsic, &[], Ty::VOID, loc),
            (Builtin::Prefetch, &[address, ..]) => {
                let address = self.cast(address, Ty::VOID_POINTER, loc)?;
                self.intrinsic(Intrinsic::Prefetch, &[address], Ty::VOID, loc)
            }
            (Builtin::Frame { return_address }, &[level]) => self.frame(level, return_address, loc)?,
            (Builtin::Bits(query, ty), &[value]) => self.bit_query(query, value, ty, loc)?,
            (Builtin::GenericBits(op), &[value]) => self.count_bits(op, value, None, loc)?,
            (Builtin::GenericBits(op @ (Op::Clz | Op::Ctz)), &[value, if_zero]) => {
                self.count_bits(op, value, Some(if_zero), loc)?
            }
            (Builtin::Swap(bytes), &[value]) => self.swap_bytes(value, self.unsigned_type(bytes), loc)?,
            (Builtin::Reverse(bytes), &[value]) => {
                self.reverse_bits(value, self.unsigned_type(bytes), loc)?
            }
            (Builtin::Rotate(op, bytes), &[value, count]) => {
                self.rotate(op, value, count, self.unsigned_type(bytes), loc)?
            }
            (Builtin::WouldOverflow(op), &[a, b, sample]) => self.would_overflow(op, [a, b], sample, loc)?,
            (Builtin::WithCarry(op, ty), &[a, b, carry, out]) => {
                self.with_carry(op, [a, b, carry, out], ty, loc)?
            }
            (Builtin::Overflow(op, None), &[a, b, result]) => {
                self.checked_arithmetic(op, [a, b], result, loc)?
            }
            (Builtin::Overflow(op, Some(ty)), &[a, b, result]) => {
                let pointer = self.types.pointer_to(ty);
                let (a, b, result) =
                    (self.argument(a, ty)?, self.argument(b, ty)?, self.argument(result, pointer)?);
                self.checked_arithmetic(op, [a, b], result, loc)?
            }
            (Builtin::Infinity(ty), []) => self.float_constant(ty, constant::infinity, loc),
            (Builtin::Nan { ty, quiet }, &[text]) => self.nan(text, ty, quiet, loc)?,
            (Builtin::Classify(query), &[value]) => {
                self.float_operand(value).and_then(|value| self.float_query(query, value, loc))?
            }
            (Builtin::FpClassify, &[nan, infinite, normal, subnormal, zero, value]) => {
                self.classify(value, [nan, infinite, normal, subnormal, zero], loc)?
            }
            (Builtin::Compare(order), &[a, b]) => self.float_order(order, a, b, loc)?,
            (Builtin::Atomic(atomic), _) => {
                let is_sync = self.pp.names.bytes(name).starts_with(b"__sync_");
                let result = self.atomic_builtin(atomic, arguments, loc)?;
                return Ok(result.map(|result| if is_sync { self.full_barrier(result, loc) } else { result }));
            }
            (Builtin::Library, _) => {
                let name = self.pp.names.text(name).replacen("__builtin_", "", 1);
                self.call_builtin(&name, arguments, loc)?
            }
            _ => return Ok(None),
        }))
    }

    fn unsigned_type(&self, bytes: u8) -> Ty {
        self.types.integer_of_size(bytes.into(), false).expect("every target has these sizes")
    }

    fn nothing(&mut self, loc: Loc) -> ExprId {
        let zero = self.literal(0, Ty::INT, loc);
        self.convert(zero, Ty::VOID)
    }

    /// The alignment is given in bits.
    fn aligned_alloca(&mut self, size: ExprId, bits: ExprId, loc: Loc) -> Checked<ExprId> {
        let align = self.integer_constant(bits, loc).and_then(|bits| self.alignment(bits, loc))?.div_ceil(8);
        let operands = [self.argument(size, Ty::SIZE)?, self.literal(align.into(), Ty::SIZE, loc)];
        Ok(self.intrinsic(Intrinsic::Alloca, &operands, Ty::VOID_POINTER, loc))
    }

    /// Only AArch64 must be told that code has been written.
    fn clear_cache(&mut self, bounds: &[ExprId], loc: Loc) -> Checked<ExprId> {
        if self.types.target.arch() != ir::Arch::Aarch64 {
            self.ignore(bounds);
            return Ok(self.intrinsic(Intrinsic::CompilerFence, &[], Ty::VOID, loc));
        }
        let ty = self.types.function(Ty::VOID, &[Ty::VOID_POINTER; 2], false, false);
        self.call_as("__clear_cache", ty, bounds, loc)
    }

    /// Walks the frame records, each of which holds the caller's frame address and then the return address.
    fn frame(&mut self, level: ExprId, return_address: bool, loc: Loc) -> Checked<ExprId> {
        let Some(level @ 0..=MAX_FRAME_LEVEL) = self.constant(level) else {
            return self
                .fail(loc, format!("the level of a frame must be a constant from 0 to {MAX_FRAME_LEVEL}"));
        };
        if self.types.target.arch() == ir::Arch::Wasm32 && (return_address || level > 0) {
            return self.fail(loc, "WebAssembly hides return addresses and the frames of callers");
        }
        let record = self.types.pointer_to(Ty::VOID_POINTER);
        let mut address = self.intrinsic(Intrinsic::FrameAddress, &[], Ty::VOID_POINTER, loc);
        for word in (0..level).map(|_| 0).chain(return_address.then_some(1)) {
            let (frame, index) = (self.convert(address, record), self.literal(word, Ty::INT, loc));
            address = self.subscript(frame, index, loc)?;
        }
        Ok(self.conversion(address, Ty::VOID_POINTER))
    }
}
