//! gcc's builtin functions and types. Most builtins become ordinary expressions, so they fold like any other.

use ir::Op;

use super::atomic::{self, Atomic};
use super::library::is_library_function;
use super::numeric::{BitQuery, FloatOrder, FloatQuery};
use super::{Checked, Checker, Meaning};
use crate::constant;
use crate::source::Loc;
use crate::token::Name;
use crate::tree::{BinaryOp, ExprId, ExprKind, Flags, GlobalId, Intrinsic};
use crate::types::{Length, Member, Packing, Ty};

/// How many callers up `__builtin_frame_address` may look.
const MAX_FRAME_LEVEL: i128 = 255;

#[derive(Clone, Copy)]
pub enum Builtin {
    /// These five have a syntax of their own.
    Offsetof,
    TypesCompatible,
    VaArg,
    Choose,
    ConvertVector,
    ShuffleVector,
    Shuffle,
    VaStart,
    VaEnd,
    VaCopy,
    ConstantP,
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
    /// Of this many bytes.
    Swap(u8),
    Rotate(Op, Ty),
    /// With the type of its operands, unless it is generic.
    Overflow(BinaryOp, Option<Ty>),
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
        "va_start" | "c23_va_start" => Builtin::VaStart,
        "va_end" => Builtin::VaEnd,
        "va_copy" => Builtin::VaCopy,
        "constant_p" => Builtin::ConstantP,
        "expect" | "expect_with_probability" => Builtin::Expect,
        "assume_aligned" => Builtin::AssumeAligned,
        "object_size" | "dynamic_object_size" => Builtin::ObjectSize { is_dynamic: name != "object_size" },
        "va_arg_pack" => Builtin::Forwarded(Intrinsic::ForwardedArguments),
        "va_arg_pack_len" => Builtin::Forwarded(Intrinsic::ForwardedCount),
        "extract_return_addr" => Builtin::Identity,
        "unreachable" => Builtin::Simple(Intrinsic::Unreachable),
        "trap" => Builtin::Simple(Intrinsic::Trap),
        "ia32_pause" => Builtin::Simple(Intrinsic::Pause),
        "prefetch" => Builtin::Prefetch,
        "frame_address" => Builtin::Frame { return_address: false },
        "return_address" => Builtin::Frame { return_address: true },
        "bswap16" => Builtin::Swap(2),
        "bswap32" => Builtin::Swap(4),
        "bswap64" => Builtin::Swap(8),
        "rotateleft32" => Builtin::Rotate(Op::Rotl, Ty::UINT),
        "rotateleft64" => Builtin::Rotate(Op::Rotl, Ty::ULLONG),
        "rotateright32" => Builtin::Rotate(Op::Rotr, Ty::UINT),
        "rotateright64" => Builtin::Rotate(Op::Rotr, Ty::ULLONG),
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
            let family = bit_builtin(name).or_else(|| overflow_builtin(name)).or_else(|| float_builtin(name));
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
        _ => return None,
    };
    Some(Builtin::Bits(query, ty))
}

fn overflow_builtin(name: &str) -> Option<Builtin> {
    let name = name.strip_suffix("_overflow")?;
    let operations = [("add", BinaryOp::Add), ("sub", BinaryOp::Sub), ("mul", BinaryOp::Mul)];
    let ((sign, size), op) =
        operations.into_iter().find_map(|(word, op)| Some((name.split_once(word)?, op)))?;
    match (sign, integer_suffix(size)) {
        ("", ("", Ty::INT)) => Some(Builtin::Overflow(op, None)),
        ("s", ("", ty)) => Some(Builtin::Overflow(op, Some(ty))),
        ("u", ("", ty)) => Some(Builtin::Overflow(op, Some(ty.to_unsigned()))),
        _ => None,
    }
}

fn float_builtin(name: &str) -> Option<Builtin> {
    [("", Ty::DOUBLE), ("f", Ty::FLOAT), ("l", Ty::LDOUBLE)].into_iter().find_map(|(suffix, ty)| {
        Some(match name.strip_suffix(suffix)? {
            "inf" | "huge_val" => Builtin::Infinity(ty),
            "nan" => Builtin::Nan { ty, quiet: true },
            "nans" => Builtin::Nan { ty, quiet: false },
            "isnan" => Builtin::Classify(FloatQuery::Nan),
            "isinf" => Builtin::Classify(FloatQuery::Infinite),
            "isfinite" | "finite" => Builtin::Classify(FloatQuery::Finite),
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
        for (name, ty) in
            [("__builtin_va_list", va_list), ("__int128_t", Ty::INT128), ("__uint128_t", Ty::UINT128)]
        {
            self.scopes.bind(self.pp.names.intern(name), Loc::NONE, Meaning::Typedef(ty));
        }
    }

    /// The builtin that an undeclared `name` calls, if any.
    pub fn find_builtin(&mut self, name: Name, loc: Loc) -> Checked<Option<Builtin>> {
        let text = self.pp.names.text(name);
        match lookup(&text) {
            None if text.starts_with("__builtin_") => {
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

    /// The address of the structure that a `va_list` holds.
    fn va_list(&mut self, list: ExprId) -> Checked<ExprId> {
        let is_array = ir::abi::va_list(self.types.target).is_array;
        let list = if is_array { self.value(list)? } else { list };
        let (ty, loc) = (self.ty(list), self.loc(list));
        let structure = if is_array { self.types.pointee(ty) } else { Some(ty) };
        if structure.map(Ty::unqualified) != Some(self.va_list_tag) {
            return self.fail(loc, format!("expected a 'va_list', found {}", self.spell(ty)));
        }
        if is_array { Ok(list) } else { self.address_of(list, loc) }
    }

    pub fn va_arg(&mut self, list: ExprId, ty: Ty, loc: Loc) -> Checked<ExprId> {
        let (list, ty) = (self.va_list(list)?, ty.unqualified());
        if self.types.size(ty).is_none() || self.types.is_array(ty) {
            return self.fail(loc, format!("'va_arg' cannot read {}", self.spell(ty)));
        }
        let passed = self.types.argument_type(ty);
        if passed != self.types.underlying(ty) {
            self.warn(loc, "varargs", format!("{} is passed as {}", self.spell(ty), self.spell(passed)));
        }
        let argument = self.intrinsic(Intrinsic::VaArg, &[list], passed, loc);
        Ok(self.convert(argument, ty))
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
            (Builtin::VaStart, &[list, ..]) => {
                self.variadic_function(name, loc)?;
                let list = self.va_list(list)?;
                self.intrinsic(Intrinsic::VaStart, &[list], Ty::VOID, loc)
            }
            (Builtin::VaEnd, &[list]) => self.va_list(list).map(|list| self.convert(list, Ty::VOID))?,
            (Builtin::VaCopy, &[to, from]) => {
                let (to, from) = (self.va_list(to)?, self.va_list(from)?);
                let (to, from) = (self.dereference(to, loc)?, self.dereference(from, loc)?);
                self.assign(to, from, loc).map(|copy| self.convert(copy, Ty::VOID))?
            }
            (Builtin::ShuffleVector, &[a, b, ref numbers @ ..]) => {
                self.shuffle_by_constants([a, b], numbers, loc)?
            }
            (Builtin::Shuffle, [_, _] | [_, _, _]) => self.shuffle_by_mask(arguments, loc)?,
            (Builtin::ConstantP, &[value]) => {
                let is_string = matches!(self.kind(value), ExprKind::AddressOf(object) if matches!(self.kind(object), ExprKind::String(_)));
                self.literal((is_string || self.constant(value).is_some()).into(), Ty::INT, loc)
            }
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
            (Builtin::Swap(bytes), &[value]) => {
                let ty =
                    self.types.integer_of_size(bytes.into(), false).expect("every target has these sizes");
                self.swap_bytes(value, ty, loc)?
            }
            (Builtin::Rotate(op, ty), &[value, count]) => {
                let operands = [self.argument(value, ty)?, self.argument(count, ty)?];
                self.intrinsic(Intrinsic::Op(op), &operands, ty, loc)
            }
            (Builtin::Overflow(op, None), &[a, b, result]) => {
                self.checked_arithmetic(op, a, b, result, loc)?
            }
            (Builtin::Overflow(op, Some(ty)), &[a, b, result]) => {
                let pointer = self.types.pointer_to(ty);
                let (a, b, result) =
                    (self.argument(a, ty)?, self.argument(b, ty)?, self.argument(result, pointer)?);
                self.checked_arithmetic(op, a, b, result, loc)?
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

    /// The function that is being read, which the builtin `name` needs to have variable arguments.
    fn variadic_function(&mut self, name: Name, loc: Loc) -> Checked<GlobalId> {
        let is_variadic =
            |&id: &GlobalId| self.types.prototype(self.unit[id].ty).is_some_and(|it| it.variadic);
        self.flow.function.filter(is_variadic).ok_or_else(|| {
            let name = self.pp.names.text(name).replacen("__builtin_", "", 1);
            self.error(loc, format!("'{name}' is used in a function without '...'"))
        })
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
