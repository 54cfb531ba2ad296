//! The library functions that the compiler knows: their types, for `__builtin_NAME` and for calls without a
//! declaration, and the calls that need not be made.

use ir::{Op, Type};

use super::string_folds::StringFold;
use super::{Checked, Checker, PrintFormat};
use crate::constant;
use crate::source::Loc;
use crate::token::Name;
use crate::tree::{BinaryOp, ExprId, ExprKind, Flags, GlobalId, Intrinsic};
use crate::types::{Class, Qualifiers, Ty};

/// A longer copy or clear is left to the library.
const MAX_INLINE_BYTES: i128 = 256;

#[rustfmt::skip]
fn is_math_of_one(name: &str) -> bool {
    matches!(
        name,
        "acos" | "acosh" | "asin" | "asinh" | "atan" | "atanh" | "cbrt" | "cos" | "cosh" | "erf" | "erfc"
        | "exp" | "exp2" | "expm1" | "lgamma" | "log" | "log10" | "log1p" | "log2" | "logb" | "nearbyint"
        | "round" | "sin" | "sinh" | "tan" | "tanh" | "tgamma"
    )
}

#[rustfmt::skip]
fn is_math_of_two(name: &str) -> bool {
    matches!(
        name,
        "atan2" | "fdim" | "fmax" | "fmin" | "fmod" | "hypot" | "nextafter" | "pow" | "remainder"
    )
}

#[rustfmt::skip]
fn is_complex_of_one(name: &str) -> bool {
    matches!(
        name,
        "acos" | "acosh" | "asin" | "asinh" | "atan" | "atanh" | "cos" | "cosh" | "exp" | "log" | "proj"
        | "sin" | "sinh" | "sqrt" | "tan" | "tanh"
    )
}

#[derive(Clone, Copy)]
pub enum Shortcut {
    Absolute,
    Alloca,
    Copy,
    Fill,
    Length,
    Float(Op),
    /// Of a complex number.
    Part(usize),
    Conjugate,
    Strings(StringFold),
}

#[derive(Clone, Copy)]
pub struct Function {
    /// A letter for the result and one for each parameter, as `Parser::library_type` reads them.
    signature: &'static str,
    /// What the letter `f` stands for, and with it `c`, its complex type.
    float: Ty,
    shortcut: Option<Shortcut>,
}

fn complex_function(name: &str, float: Ty) -> Option<Function> {
    let (signature, shortcut) = match name.strip_prefix('c')? {
        "real" => ("fc", Some(Shortcut::Part(0))),
        "imag" => ("fc", Some(Shortcut::Part(1))),
        "onj" => ("cc", Some(Shortcut::Conjugate)),
        "abs" | "arg" => ("fc", None),
        "pow" => ("ccc", None),
        name if is_complex_of_one(name) => ("cc", None),
        _ => return None,
    };
    Some(Function { signature, float, shortcut })
}

fn math_function(name: &str, float: Ty) -> Option<Function> {
    let (signature, op) = match name {
        "fabs" => ("ff", Some(Op::FAbs)),
        "sqrt" => ("ff", Some(Op::Sqrt)),
        "ceil" => ("ff", Some(Op::Ceil)),
        "floor" => ("ff", Some(Op::Floor)),
        "trunc" => ("ff", Some(Op::Trunc)),
        "copysign" => ("fff", Some(Op::CopySign)),
        "rint" => ("ff", None),
        "fma" => ("ffff", None),
        "ldexp" | "scalbn" => ("ffi", None),
        "frexp" | "modf" => ("ffp", None),
        "ilogb" => ("if", None),
        "scalbln" => ("ffl", None),
        "remquo" => ("fffp", None),
        "lrint" | "lround" => ("lf", None),
        "llrint" | "llround" => ("Lf", None),
        _ if is_math_of_one(name) => ("ff", None),
        _ if is_math_of_two(name) => ("fff", None),
        _ => return complex_function(name, float),
    };
    Some(Function { signature, float, shortcut: op.map(Shortcut::Float) })
}

fn function(name: &str) -> Option<Function> {
    let (signature, shortcut) = match name {
        "abs" => ("ii", Some(Shortcut::Absolute)),
        "labs" => ("ll", Some(Shortcut::Absolute)),
        "llabs" => ("LL", Some(Shortcut::Absolute)),
        "alloca" => ("pz", Some(Shortcut::Alloca)),
        "memcpy" => ("ppPz", Some(Shortcut::Copy)),
        "memset" => ("ppiz", Some(Shortcut::Fill)),
        "strlen" => ("zS", Some(Shortcut::Length)),
        "memmove" | "mempcpy" => ("ppPz", None),
        "memcmp" => ("iPPz", Some(Shortcut::Strings(StringFold::CompareBytes))),
        "strcmp" => ("iSS", Some(Shortcut::Strings(StringFold::Compare))),
        "strncmp" => ("iSSz", Some(Shortcut::Strings(StringFold::Compare))),
        "strchr" => ("sSi", Some(Shortcut::Strings(StringFold::Find))),
        "bcmp" => ("iPPz", None),
        "memchr" => ("pPiz", None),
        "bzero" => ("vpz", None),
        "bcopy" => ("vPpz", None),
        "strnlen" => ("zSz", None),
        "strndup" => ("sSz", None),
        "toupper" | "tolower" | "isalnum" | "isalpha" | "isdigit" | "islower" | "isprint" | "isspace"
        | "isupper" | "isxdigit" => ("ii", None),
        "aligned_alloc" => ("pzz", None),
        "posix_memalign" => ("ipzz", None),
        "_setjmp" => ("ip", None),
        "_longjmp" => ("vpi", None),
        "fputs" => ("iSp", None),
        "fputc" | "putc" => ("iip", None),
        "fwrite" => ("zPzzp", None),
        "fprintf" => ("ipS.", None),
        "vprintf" => ("iSV", None),
        "vfprintf" => ("ipSV", None),
        "vsprintf" => ("isSV", None),
        "vsnprintf" => ("iszSV", None),
        "scanf" => ("iS.", None),
        "sscanf" => ("iSS.", None),
        "strcpy" | "strcat" | "stpcpy" => ("ssS", None),
        "strncpy" | "strncat" | "stpncpy" => ("ssSz", None),
        "strcasecmp" => ("iSS", None),
        "strncasecmp" => ("iSSz", None),
        "strrchr" | "index" | "rindex" => ("sSi", None),
        "strstr" | "strpbrk" => ("sSS", None),
        "strspn" | "strcspn" => ("zSS", None),
        "strdup" => ("sS", None),
        "malloc" => ("pz", None),
        "calloc" => ("pzz", None),
        "realloc" => ("ppz", None),
        "free" => ("vp", None),
        "abort" => ("v", None),
        "exit" | "_exit" | "_Exit" => ("vi", None),
        "puts" => ("iS", None),
        "putchar" => ("ii", None),
        "printf" => ("iS.", None),
        "sprintf" => ("isS.", None),
        "snprintf" => ("iszS.", None),
        "__memcpy_chk" | "__memmove_chk" | "__mempcpy_chk" => ("ppPzz", None),
        "__memset_chk" => ("ppizz", None),
        "__strcpy_chk" | "__stpcpy_chk" | "__strcat_chk" => ("ssSz", None),
        "__strncpy_chk" | "__stpncpy_chk" | "__strncat_chk" => ("ssSzz", None),
        "__printf_chk" => ("iiS.", None),
        "__fprintf_chk" => ("ipiS.", None),
        "__sprintf_chk" => ("isizS.", None),
        "__snprintf_chk" => ("iszizS.", None),
        "__vprintf_chk" => ("iiSV", None),
        "__vfprintf_chk" => ("ipiSV", None),
        "__vsprintf_chk" => ("isizSV", None),
        "__vsnprintf_chk" => ("iszizSV", None),
        "fabsq" | "copysignq" => return math_function(name.strip_suffix('q')?, Ty::FLOAT128),
        _ if let Some(name) = name.strip_suffix("f128") => return math_function(name, Ty::FLOAT128),
        // No mathematical function has a longer name, and most names are longer.
        _ if name.len() > "remainderf".len()
            || name.contains(|c: char| c == '_' || c.is_ascii_uppercase()) =>
        {
            return None;
        }
        _ => {
            return math_function(name, Ty::DOUBLE)
                .or_else(|| math_function(name.strip_suffix('f')?, Ty::FLOAT))
                .or_else(|| math_function(name.strip_suffix('l')?, Ty::LDOUBLE));
        }
    };
    Some(Function { signature, float: Ty::DOUBLE, shortcut })
}

pub fn is_library_function(name: &str) -> bool {
    function(name).is_some()
}

/// Whether the IR lacks the operation for floats of this class.
fn needs_library(op: Op, class: Class) -> bool {
    match class {
        Class::Float(Type::F80) => matches!(op, Op::Ceil | Op::Floor | Op::Trunc),
        Class::Float(Type::F128) => op != Op::FAbs,
        _ => false,
    }
}

impl Checker<'_, '_> {
    fn library_type(&mut self, function: Function) -> Ty {
        let mut types = Vec::new();
        for letter in function.signature.trim_end_matches('.').chars() {
            types.push(match letter {
                'v' => Ty::VOID,
                'i' => Ty::INT,
                'l' => Ty::LONG,
                'L' => Ty::LLONG,
                'z' => Ty::SIZE,
                'f' => function.float,
                'c' => self.types.complex_of(function.float).expect("the type is floating"),
                'p' => Ty::VOID_POINTER,
                'P' => self.types.pointer_to(Ty::VOID.with(Qualifiers::CONST)),
                'V' if ir::abi::va_list(self.types.target).is_array => {
                    self.types.pointer_to(self.va_list_tag)
                }
                'V' => self.va_list_tag,
                's' => self.types.pointer_to(Ty::CHAR),
                _ => self.types.pointer_to(Ty::CHAR.with(Qualifiers::CONST)),
            });
        }
        self.types.function(types[0], &types[1..], function.signature.ends_with('.'), false)
    }

    /// The type of the library function of this name.
    pub(super) fn known_type(&mut self, name: Name) -> Option<Ty> {
        function(&self.pp.names.text(name)).map(|function| self.library_type(function))
    }

    /// Notes what the name of a function with external linkage says about it.
    pub(super) fn recognize(&mut self, id: GlobalId, name: Name) {
        let text = self.pp.names.text(name);
        let known = &mut self.known[id.index()];
        match text.trim_start_matches('_') {
            "setjmp" | "sigsetjmp" | "vfork" | "getcontext" => self.unit[id].flags |= Flags::RETURNS_TWICE,
            _ if self.options.no_builtins && text != "alloca" => return,
            _ => {}
        }
        known.format = known.format.or(match &*text {
            "printf" => Some(PrintFormat { format: 0, first: 1 }),
            "fprintf" | "sprintf" | "dprintf" => Some(PrintFormat { format: 1, first: 2 }),
            "snprintf" => Some(PrintFormat { format: 2, first: 3 }),
            _ => None,
        });
        match &*text {
            "abort" | "exit" => self.unit[id].flags |= Flags::NO_RETURN,
            "malloc" => self.unit[id].allocation = [Some(0), None],
            "calloc" => self.unit[id].allocation = [Some(0), Some(1)],
            "realloc" => self.unit[id].allocation = [Some(1), None],
            _ => {}
        }
        if let Some(function) = function(&text).filter(|function| function.shortcut.is_some()) {
            let (expected, declared) = (self.library_type(function), self.unit[id].ty);
            let has_prototype =
                self.types.prototype(declared).is_some_and(|prototype| !prototype.unspecified);
            let is_standard = has_prototype && self.types.compatible(expected, declared);
            self.known[id.index()].shortcut = function.shortcut.filter(|_| is_standard);
        }
    }

    /// Calls a library function, whatever the program has declared.
    pub(super) fn call_library(&mut self, name: &str, arguments: &[ExprId], loc: Loc) -> Checked<ExprId> {
        let Some(function) = function(name) else {
            return self.fail(loc, format!("'__builtin_{name}' is not supported"));
        };
        let (ty, first) = (self.library_type(function), self.operands.len());
        self.operands.extend_from_slice(arguments);
        if let (Some(shortcut), Some(prototype)) = (function.shortcut, self.types.prototype(ty)) {
            self.convert_arguments(prototype, first, loc)?;
            if let Some(expr) = self.shortcut(shortcut, None, first, loc)? {
                return Ok(expr);
            }
        }
        self.call_pushed(name, ty, first, loc)
    }

    /// Calls the function of this name as one of type `ty`, whatever the program has declared.
    pub(super) fn call_as(&mut self, name: &str, ty: Ty, arguments: &[ExprId], loc: Loc) -> Checked<ExprId> {
        let first = self.operands.len();
        self.operands.extend_from_slice(arguments);
        self.call_pushed(name, ty, first, loc)
    }

    fn call_pushed(&mut self, name: &str, ty: Ty, first: usize, loc: Loc) -> Checked<ExprId> {
        let name = self.pp.names.intern(name);
        let id = self.implicit_global(name, ty, loc);
        let mut callee = self.global(id, loc);
        if !self.types.compatible(self.ty(callee), ty) {
            callee = self.address(callee, ty, loc);
        }
        self.call(callee, first, loc)
    }

    /// `__builtin_NAME`. A checked copy is a plain one where the room is unknown or is enough.
    pub(super) fn call_builtin(&mut self, name: &str, arguments: &[ExprId], loc: Loc) -> Checked<ExprId> {
        let plain = name
            .strip_prefix("__")
            .and_then(|name| name.strip_suffix("_chk"))
            .filter(|it| !it.contains("printf"));
        let (Some(plain), [_, _, _, ..]) = (plain, arguments) else {
            return self.call_library(name, arguments, loc);
        };
        let arguments: Vec<ExprId> = arguments.iter().map(|&argument| self.once(argument)).collect();
        let checked = self.call_library(name, &arguments, loc)?;
        let (rest, room) =
            (&arguments[..arguments.len() - 1], self.convert(arguments[arguments.len() - 1], Ty::SIZE));
        let needed = match *rest {
            [_, _, length] if plain != "strncat" => self.convert(length, Ty::SIZE),
            _ => self.literal(-1, Ty::SIZE, loc),
        };
        let (fits, unchecked) =
            (self.binary(BinaryOp::Le, needed, room, loc)?, self.call_library(plain, rest, loc)?);
        let fits = self.expectation(fits, true, loc);
        self.choose(fits, unchecked, checked)
    }

    /// What to do in place of a call, whose converted arguments are on the operand stack from `first` on.
    /// There is no `callee` for a `__builtin_`, which need not set `errno`.
    pub(super) fn shortcut(
        &mut self,
        shortcut: Shortcut,
        callee: Option<ExprId>,
        first: usize,
        loc: Loc,
    ) -> Checked<Option<ExprId>> {
        let small = |size| self.constant(size).is_some_and(|size| size <= MAX_INLINE_BYTES);
        let expr = match (shortcut, &self.operands[first..]) {
            (Shortcut::Copy, &[to, from, size]) if small(size) => {
                self.intrinsic(Intrinsic::CopyBytes, &[to, from, size], Ty::VOID_POINTER, loc)
            }
            (Shortcut::Fill, &[to, byte, size]) if small(size) && self.constant(byte) == Some(0) => {
                self.intrinsic(Intrinsic::ZeroBytes, &[to, size], Ty::VOID_POINTER, loc)
            }
            (Shortcut::Length, &[string]) if let Some(text) = self.constant_string(string) => {
                self.literal(text.len() as i128, Ty::SIZE, loc)
            }
            (Shortcut::Alloca, &[size]) => {
                self.lint(loc, "alloca", "this is a use of 'alloca'");
                let align = self.literal(1, Ty::SIZE, loc);
                self.intrinsic(Intrinsic::Alloca, &[size, align], Ty::VOID_POINTER, loc)
            }
            (Shortcut::Part(part), &[value]) => {
                self.complex_part(value, part, loc).map(|part| self.conversion(part, self.ty(part)))?
            }
            (Shortcut::Conjugate, &[value]) => self.negate_complex(value, true, loc)?,
            (Shortcut::Strings(fold), arguments) if self.wants_constant() => {
                let arguments = arguments.to_vec();
                let Some(folded) = self.fold_strings(fold, &arguments, loc)? else { return Ok(None) };
                folded
            }
            (Shortcut::Absolute, &[value]) => self.absolute(value, loc)?,
            (Shortcut::Float(op), &[value]) if needs_library(op, self.types.class(self.ty(value))) => {
                return Ok(None);
            }
            (Shortcut::Float(Op::Sqrt), &[value]) if let Some(callee) = callee => {
                self.checked_root(callee, value, loc)?
            }
            (Shortcut::Float(op), &[value]) => self.float_operation(op, &[value], loc),
            (Shortcut::Float(op), &[value, sign]) => self.float_operation(op, &[value, sign], loc),
            _ => return Ok(None),
        };
        self.operands.truncate(first);
        Ok(Some(expr))
    }

    fn absolute(&mut self, value: ExprId, loc: Loc) -> Checked<ExprId> {
        let (evaluated, value) = self.temporary(value);
        let zero = self.literal(0, Ty::INT, loc);
        let (is_negative, negated) =
            (self.binary(BinaryOp::Lt, evaluated, zero, loc)?, self.negate(value, loc)?);
        self.choose(is_negative, negated, value)
    }

    /// A square root that calls the library only where that sets `errno`.
    fn checked_root(&mut self, callee: ExprId, value: ExprId, loc: Loc) -> Checked<ExprId> {
        let (evaluated, value) = self.temporary(value);
        let (zero, first) = (self.literal(0, Ty::INT, loc), self.operands.len());
        let is_negative = self.binary(BinaryOp::Lt, evaluated, zero, loc)?;
        let is_negative = self.expectation(is_negative, false, loc);
        self.operands.push(value);
        let arguments = self.take_operands(first);
        let call = self.node(ExprKind::Call(callee, arguments), self.ty(value).unqualified(), loc);
        let root = self.float_operation(Op::Sqrt, &[value], loc);
        self.choose(is_negative, call, root)
    }

    pub(super) fn expectation(&mut self, value: ExprId, expected: bool, loc: Loc) -> ExprId {
        if self.constant(value).is_some() {
            return value;
        }
        self.intrinsic(Intrinsic::Expect(expected), &[value], self.ty(value).unqualified(), loc)
    }

    pub(super) fn float_operation(&mut self, op: Op, operands: &[ExprId], loc: Loc) -> ExprId {
        let ty = self.types.plain(self.ty(operands[0]));
        if let (Class::Float(format), Some(value)) = (self.types.class(ty), self.constant(operands[0])) {
            let sign = constant::sign_bit(format);
            match (op, operands.get(1).and_then(|&other| self.constant(other))) {
                (Op::FAbs, _) => return self.literal(value & !sign, ty, loc),
                (Op::CopySign, Some(other)) => return self.literal(value & !sign | other & sign, ty, loc),
                _ if self.wants_constant()
                    && let Some(result) = constant::unary(op, format, value) =>
                {
                    return self.literal(result, ty, loc);
                }
                _ => {}
            }
        }
        self.intrinsic(Intrinsic::Op(op), operands, ty, loc)
    }
}
