"""Loops that machines have single instructions for, and near misses of them. Each sets its arrays' types."""

from .expressions import (
    F32,
    F64,
    FLOATS,
    I8,
    I16,
    I32,
    I64,
    INTEGERS,
    U8,
    U16,
    U32,
    U64,
    Type,
    Value,
    absolute,
    binary,
    cast,
    clamp,
    compare,
    constant,
    extreme,
    integer,
    select,
    unknown,
)
from .kernel import Kernel, Shapes
from .operands import DIVISORS, shift_count

NARROW = [I8, U8, U8, I16, I16, U16]


def nearly(k: Kernel, number: int) -> int:
    return number + k.pick([-1, 1]) if k.chance(0.12) else number


def twice_as_wide(ty: Type) -> Type:
    return integer(ty.bits * 2, ty.is_signed)


def set_sources(k: Kernel, target: Type, sources: Type) -> None:
    k.retype(target, sources)
    if k.chance(0.1):
        k.types["c"] = integer(sources.bits, not sources.is_signed)


def saturate(k: Kernel, value: Value, ty: Type) -> Value:
    """The value must be signed, and wider than the type."""
    low, high, value = nearly(k, ty.least), nearly(k, ty.most), k.let(value)
    if value.low >= low and k.chance(0.7):
        return extreme("<", value, high)
    if value.high <= high and k.chance(0.7):
        return extreme(">", value, low)
    if k.chance(0.4):
        return clamp(value, low, high)
    if k.chance(0.5):
        inner = select(compare(">", value, high), constant(value.type, high), value)
        return select(compare("<", value, low), constant(value.type, low), inner)
    variable = k.variable(value.type, value)
    for operator, bound in k.random.sample([("<", low), (">", high)], 2):
        with k.when(compare(operator, variable.value, bound)):
            k.assign(variable, constant(value.type, bound))
    return variable.value


def saturating(k: Kernel) -> None:
    ty = k.pick([*NARROW, I32, U32])
    set_sources(k, ty, ty)
    with k.loop(1) as i:
        left, right = k.let(k.load("b", i)), k.let(k.load("c", i) if k.chance(0.8) else k.x)
        if not ty.is_signed and k.chance(0.2):
            k.store("a", i, select(compare(k.pick([">", ">=", "<"]), left, right), left - right, 0))
        elif not ty.is_signed and k.chance(0.25):
            total = k.let(cast(left + right, ty))
            k.store("a", i, select(compare(k.pick([">=", ">=", ">"]), total, left), total, ty.most))
        else:
            wide = I64 if ty.bits == 32 else I32
            k.store("a", i, saturate(k, binary(k.pick("+-"), cast(left, wide), cast(right, wide)), ty))


def narrowing(k: Kernel) -> None:
    ty = k.pick([*NARROW, I32])
    k.retype(ty, k.pick([it for it in INTEGERS if it.bits > ty.bits]))
    with k.loop(1) as i:
        value = k.load("b", i) >> k.pick([0, 0, 1, 4, 8])
        if value.type.is_signed:
            k.store("a", i, saturate(k, value, ty))
        else:
            k.store("a", i, extreme("<", k.let(value), nearly(k, ty.most)))


def average(k: Kernel) -> None:
    ty = k.pick([*NARROW, U8, U16, U32])
    set_sources(k, ty if k.chance(0.85) else twice_as_wide(ty), ty)
    with k.loop(1) as i:
        left, right, one = k.load("b", i), k.load("c", i), k.pick([1, 1, 1, 1, 0, 2])
        left = cast(left, U64) if ty is U32 and k.chance(0.6) else left
        total = left + right + one if k.chance(0.7) else left + one + right
        k.store("a", i, total >> nearly(k, 1) if k.chance(0.8) else binary("/", total, 2))


def absolute_differences(k: Kernel) -> None:
    ty = k.pick([*NARROW, U8, U8, U8, I32, U32])
    set_sources(k, ty, ty)
    total = k.result(k.pick([I32, I32, U32, U64, U16]))
    with k.loop(1) as i:
        left, right = k.let(k.load("b", i)), k.let(k.load("c", i))
        if k.chance(0.6):
            distance = absolute(k.let(left - right))
        else:
            distance = select(compare(">", left, right), left - right, right - left)
        if k.chance(0.7):
            k.assign(total, total.value + distance)
        else:
            k.store("a", i, distance)


def multiply_add(k: Kernel) -> None:
    ty = k.pick([*NARROW, I16, I16, I32, U32])
    wide = k.pick([twice_as_wide(ty), twice_as_wide(ty).promoted, I64])
    set_sources(k, wide, ty)
    total, factor = k.result(wide), k.pick([wide, wide.promoted, ty.promoted])
    with k.loop(1) as i:
        places = [i * 2, i * 2 + 1] if k.chance(0.4) else [i]
        products = [cast(k.load("b", it), factor.promoted) * k.load(k.pick("cccb"), it) for it in places]
        value = products[0] + products[1] if products[1:] else products[0]
        if k.chance(0.6):
            k.assign(total, binary(k.pick("+++-"), total.value, value))
        else:
            k.store("a", i, value + k.load("a", i) if k.chance(0.4) else value)


def high_product(k: Kernel) -> None:
    ty = k.pick([*NARROW, I16, U16, I32, U32])
    set_sources(k, ty, ty)
    with k.loop(1) as i:
        right = k.pick([k.load("c", i), k.load("c", i), k.x, constant(ty, nearly(k, ty.most // 3))])
        value = cast(k.load("b", i), twice_as_wide(ty).promoted) * right
        if k.chance(0.3):
            value = (value + (1 << ty.bits - 2)) >> ty.bits - 1
            k.store("a", i, saturate(k, value, ty) if value.type.is_signed and k.chance(0.5) else value)
        else:
            k.store("a", i, value >> nearly(k, ty.bits))


def rotation(k: Kernel) -> None:
    k.retype(ty := k.pick([U8, U16, U32, U32, U64, I32]))
    with k.loop(1) as i:
        value, count = k.let(k.load("b", i)), k.let(shift_count(k, i, ty.bits))
        one, other = k.pick([("<<", ">>"), (">>", "<<")])
        rest = (constant(I32, nearly(k, ty.bits)) - count) & ty.bits - 1
        turned = binary(k.pick("|||^+"), binary(one, value, count), binary(other, value, rest))
        if ty.bits >= 32 and k.chance(0.7):
            turned.wat = f"({ty.wat}.{k.pick(['rotl', 'rotr'])} {value.wat} {cast(count, ty).wat})"
        k.store("a", i, binary("^", turned, k.load("c", i)) if k.chance(0.4) else turned)


def division(k: Kernel) -> None:
    k.retype(ty := k.pick(INTEGERS))
    divisor = k.pick([*DIVISORS, k.random.randint(2, ty.most), ty.most, *[-2, -7, ty.least] * ty.is_signed])
    with k.loop(1) as i:
        # In wasm a divisor may be zero: the trap must come in the right turn.
        right = k.load("c", i) if k.is_wasm and k.chance(0.2) else constant(ty, divisor)
        k.store("a", i, binary(k.pick("//%"), k.load("b", i), right))


def conversion(k: Kernel) -> None:
    whole, real = k.pick([*INTEGERS, I32, I32]), k.pick(FLOATS)
    k.retype(*k.pick([(whole, real), (real, whole), (F32, F64), (F64, F32), (whole, k.pick(INTEGERS))]))
    target, origin = k.types["a"], k.types["b"]
    k.tame = "b" if origin.is_float and k.chance(0.7) else ""
    with k.loop(1) as i:
        value = k.load("b", i)
        if k.is_wasm and origin.is_float and not target.is_float and k.chance(0.6):
            name = f"{target.wat}.{k.pick(['trunc', 'trunc_sat', 'trunc_sat'])}_{origin.wat}{target.suffix}"
            value = unknown(target.promoted, "", f"({name} {value.wat})")
        elif k.chance(0.4):
            value = cast(value, real) * constant(real, k.pick([0.5, 255, 0.1]))
        k.store("a", i, value)


IDIOMS: Shapes = {
    saturating: 4,
    narrowing: 3,
    average: 2,
    absolute_differences: 3,
    multiply_add: 4,
    high_product: 3,
    rotation: 2,
    division: 3,
    conversion: 5,
}
