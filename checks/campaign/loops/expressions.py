"""Typed expressions, each spelled in C and in wasm at once.

A value knows its range. Where C would leave a result undefined, the operation is done in the unsigned type or on a
clamped operand, and elsewhere it is written plainly.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from math import inf


class Type:
    def __init__(self, name: str) -> None:
        self.name, self.bits = name, int(name[1:])
        self.size = self.bits // 8
        self.is_float, self.is_signed = name[0] == "f", name[0] != "u"
        self.wat = name if name[0] in "fv" else "i64" if self.bits > 32 else "i32"
        self.suffix = "" if self.is_float else "_s" if self.is_signed else "_u"
        self.least = -(1 << self.bits - 1) if self.is_signed else 0
        self.most = self.least + (1 << self.bits) - 1

    @property
    def promoted(self) -> Type:
        return I32 if self.bits < 32 else self

    @property
    def unsigned(self) -> Type:
        return integer(self.bits, False)

    def holds(self, low: float, high: float) -> bool:
        return self.least <= low and high <= self.most


INTEGERS = I8, U8, I16, U16, I32, U32, I64, U64 = [Type(f"{sign}{8 << n}") for n in range(4) for sign in "iu"]
FLOATS = F32, F64 = Type("f32"), Type("f64")
I128, U128, V128 = Type("i128"), Type("u128"), Type("v128")
BY_NAME = {it.name: it for it in [*INTEGERS, I128, U128]}
ARITHMETIC = {"+": "add", "-": "sub", "*": "mul", "&": "and", "|": "or", "^": "xor", "<<": "shl"}
SIGNED_ARITHMETIC = {"/": "div", "%": "rem", ">>": "shr"}
COMPARISONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}


def integer(bits: int, is_signed: bool) -> Type:
    return BY_NAME[f"{'i' if is_signed else 'u'}{bits}"]


@dataclass(slots=True)
class Value:
    # Never narrower than an int.
    type: Type
    c: str
    wat: str
    # A float that may be a NaN has no finite bounds.
    low: float
    high: float

    def __add__(self, other: Operand) -> Value:
        return binary("+", self, other)

    def __sub__(self, other: Operand) -> Value:
        return binary("-", self, other)

    def __mul__(self, other: Operand) -> Value:
        return binary("*", self, other)

    def __and__(self, other: Operand) -> Value:
        return binary("&", self, other)

    def __or__(self, other: Operand) -> Value:
        return binary("|", self, other)

    def __lshift__(self, other: Operand) -> Value:
        return binary("<<", self, other)

    def __rshift__(self, other: Operand) -> Value:
        return binary(">>", self, other)


Operand = Value | int


def unknown(ty: Type, c: str, wat: str) -> Value:
    """Any value of the type."""
    low, high = (-inf, inf) if ty.is_float else (ty.least, ty.most)
    return Value(ty.promoted, c, wat, low, high)


def constant(ty: Type, number: float) -> Value:
    ty = ty.promoted
    if ty.is_float:
        c = repr(float(number)) + "f" * (ty is F32)
    else:
        number = (int(number) - ty.least) % (1 << ty.bits) + ty.least
        suffix = "u" * (not ty.is_signed) + "ll" * (ty.bits > 32)
        c = f"{number + 1}{suffix} - 1" if number == ty.least < 0 else f"{number}{suffix}"
    return Value(ty, f"({c})" if c[0] == "-" else c, f"({ty.wat}.const {number})", number, number)


def cast(value: Value, to: Type) -> Value:
    source, c = value.type, f"({to.name}){value.c}"
    if source is to:
        return value
    if to.is_float:
        change = "convert" if not source.is_float else "promote" if to is F64 else "demote"
        return Value(
            to, c, f"({to.wat}.{change}_{source.wat}{source.suffix} {value.wat})", value.low, value.high
        )
    if source.is_float:
        return truncate(value, to)
    wat = value.wat
    if source.wat != to.wat:
        wat = f"(i32.wrap_i64 {wat})" if to.wat == "i32" else f"(i64.extend_i32{source.suffix} {wat})"
    if to.holds(value.low, value.high):
        return Value(to.promoted, c, wat, value.low, value.high)
    if to.bits < 32:
        wat = f"(i32.extend{to.bits}_s {wat})" if to.is_signed else f"(i32.and {wat} (i32.const {to.most}))"
    return unknown(to, c, wat)


def truncate(value: Value, to: Type) -> Value:
    # The bounds ignore rounding, and so stay well inside the type.
    if not -1e9 < value.low <= value.high < 1e9:
        value = clamp(value, -40000 if to.is_signed else 0, 70000)
    whole = to.promoted if value.low >= 0 else integer(to.promoted.bits, True)
    wat = f"({whole.wat}.trunc_sat_{value.type.wat}{whole.suffix} {value.wat})"
    return cast(unknown(whole, f"({whole.name}){value.c}", wat), to)


def balance(left: Value, right: Operand) -> tuple[Value, Value]:
    """C's usual arithmetic conversions."""
    if isinstance(right, int):
        return left, constant(left.type, right)
    ty = max(left.type, right.type, key=lambda it: (it.is_float, it.bits, not it.is_signed))
    return cast(left, ty), cast(right, ty)


def bounds(operator: str, left: Value, right: Value) -> tuple[float, float]:
    """Of the result, if nothing wrapped."""
    ty = left.type
    if inf in (-left.low, left.high, -right.low, right.high):
        return -inf, inf
    match operator:
        case "+":
            return left.low + right.low, left.high + right.high
        case "-":
            return left.low - right.high, left.high - right.low
        case "*":
            products = [x * y for x in (left.low, left.high) for y in (right.low, right.high)]
            return min(products), max(products)
        case "<<":
            return (0, left.high * 2**right.high) if left.low >= 0 else (-inf, inf)
        case ">>":
            return min(int(left.low) >> int(right.low), 0), max(int(left.high) >> int(right.low), 0)
        case "&" if max(left.low, right.low) >= 0:
            return 0, min(it.high for it in (left, right) if it.low >= 0)
        case "|" | "^" if min(left.low, right.low) >= 0:
            return 0, (1 << int(max(left.high, right.high)).bit_length()) - 1
    return (-inf, inf) if ty.is_float else (ty.least, ty.most)


def binary(operator: str, left: Value, operand: Operand) -> Value:
    """The caller sees to it that a shift's count is in range, and that an integer divisor is neither 0 nor -1."""
    if operator in ("<<", ">>"):
        count = constant(I32, operand) if isinstance(operand, int) else operand
        right = replace(cast(count, left.type), c=count.c)
    else:
        left, right = balance(left, operand)
    ty, (low, high) = left.type, bounds(operator, left, right)
    if not ty.is_float and not ty.holds(low, high):
        if ty.is_signed:
            return cast(binary(operator, cast(left, ty.unsigned), cast(right, ty.unsigned)), ty)
        low, high = ty.least, ty.most
    name = ARITHMETIC.get(operator) or SIGNED_ARITHMETIC[operator] + ty.suffix
    return Value(
        ty, f"({left.c} {operator} {right.c})", f"({ty.wat}.{name} {left.wat} {right.wat})", low, high
    )


def comparison_name(operator: str, ty: Type) -> str:
    return f"{ty.wat}.{COMPARISONS[operator]}{'' if operator in ('==', '!=') else ty.suffix}"


def compare(operator: str, left: Value, operand: Operand) -> Value:
    left, right = balance(left, operand)
    wat = f"({comparison_name(operator, left.type)} {left.wat} {right.wat})"
    return Value(I32, f"({left.c} {operator} {right.c})", wat, 0, 1)


def select(condition: Value, yes: Value, operand: Operand, lazily: bool = False) -> Value:
    """wasm computes both sides, unless `lazily`."""
    yes, no = balance(yes, operand)
    wat = f"(select {yes.wat} {no.wat} {condition.wat})"
    if lazily:
        wat = f"(if (result {yes.type.wat}) {condition.wat} (then {yes.wat}) (else {no.wat}))"
    return Value(
        yes.type, f"({condition.c} ? {yes.c} : {no.c})", wat, min(yes.low, no.low), max(yes.high, no.high)
    )


def extreme(operator: str, left: Value, right: Operand) -> Value:
    """The lesser for `<`, and the greater for `>`."""
    return select(compare(operator, left, right), left, right)


def clamp(value: Value, low: int, high: int) -> Value:
    """A NaN gives `low`. The bounds must lie in the value's type."""
    return replace(extreme("<", extreme(">", value, low), high), low=low, high=high)


def negate(value: Value) -> Value:
    if value.type.is_float:
        return unknown(value.type, f"NEGATE({value.c})", f"({value.type.wat}.neg {value.wat})")
    return constant(value.type, 0) - value


def float_function(name: str, value: Value) -> Value:
    c = f"{'fabs' if name == 'abs' else name}{'f' * (value.type is F32)}({value.c})"
    return unknown(value.type, c, f"({value.type.wat}.{name} {value.wat})")


def absolute(value: Value) -> Value:
    if value.type.is_float:
        return float_function("abs", value)
    return select(compare("<", value, 0), negate(value), value)
