"""Small random expressions and conditions over the elements near an index."""

from .counters import Index, M, N, fixed
from .expressions import (
    COMPARISONS,
    I32,
    Type,
    Value,
    absolute,
    binary,
    cast,
    compare,
    constant,
    extreme,
    float_function,
    negate,
    select,
    unknown,
)
from .kernel import Kernel

DIVISORS = [2, 3, 4, 5, 7, 8, 9, 10, 16, 100, 255, 256, 1000, 65535, 1000003]


def near(k: Kernel, index: Index) -> Index:
    if k.chance(0.75):
        return index
    # An unsigned index below zero would be a huge one.
    return index + k.pick([1, 1, 2, 3, 4, 8, 17] + [-1, -1, -2, -4] * k.is_signed)


def source(k: Kernel, index: Index) -> Value:
    return k.load(k.pick("bbbccad"), near(k, index))


def invariant_index(k: Kernel) -> Index:
    return k.pick([fixed(0), fixed(0), fixed(1), fixed(20), N, M])


def some_constant(k: Kernel, ty: Type) -> Value:
    if ty.is_float:
        return constant(ty, k.pick([0.0, 1, 2, -1, 0.5, 0.1, 3, -2.75, 255, 1e6]))
    edges = [ty.least, ty.most, ty.most >> 1, 1 << k.random.randrange(ty.bits), k.random.getrandbits(ty.bits)]
    return constant(ty, k.pick([0, 1, 1, 2, 3, 5, 15, 100, 255, -1, -7, *edges]))


def leaf(k: Kernel, index: Index, ty: Type) -> Value:
    roll = k.random.random()
    if roll < 0.1:
        return some_constant(k, ty)
    if roll < 0.18:
        value = k.x
    elif roll < 0.23 and k.loops:
        value = k.counter
    else:
        value = k.load(k.pick("abcd"), invariant_index(k)) if roll < 0.27 else source(k, index)
    return cast(value, ty) if ty.is_float or value.type.is_float or k.chance(0.4) else value


def shift_count(k: Kernel, index: Index, bits: int) -> Value:
    if k.chance(0.6):
        return constant(I32, k.pick([1, 1, 2, bits // 2, bits - 1, k.random.randrange(bits)]))
    return (k.m if k.chance(0.6) else cast(source(k, index), I32)) & bits - 1


def integer_operation(k: Kernel, left: Value, index: Index, ty: Type) -> Value:
    match k.random.randrange(8):
        case 0:
            return binary(k.pick("//%"), left, k.pick(DIVISORS + [-3, -8] * left.type.is_signed))
        case 1:
            return negate(left) if k.chance(0.5) else binary("^", left, -1)
        case 2:
            return absolute(k.let(left))
        case 3:
            return left * some_constant(k, ty)
    bits = min(ty.bits, left.type.bits) if k.chance(0.8) else left.type.bits
    return binary(k.pick(["<<", ">>", ">>"]), left, shift_count(k, index, bits))


def float_operation(k: Kernel, left: Value, index: Index, ty: Type) -> Value:
    right = cast(leaf(k, index, ty), left.type) if k.is_wasm and k.chance(0.3) else None
    if right:
        return unknown(left.type, "", f"({left.type.wat}.{k.pick(['min', 'max'])} {left.wat} {right.wat})")
    if k.chance(0.3):
        return negate(left)
    return float_function(k.pick(["abs", "abs", "sqrt", "floor", "ceil", "trunc"]), left)


def expression(k: Kernel, index: Index, ty: Type, operations: int = -1) -> Value:
    """It is a float if `ty` is, but need not be of that type."""
    if operations < 0:
        operations = k.pick([1, 1, 1, 2, 2, 3])
    if operations == 0:
        return leaf(k, index, ty)
    left, roll = expression(k, index, ty, operations - 1), k.random.random()
    if not ty.is_float and k.chance(0.15):
        left = cast(left, ty)
    if roll < 0.6:
        right = expression(k, index, ty, int(k.chance(0.15)))
        return binary(k.pick("++--**/" if ty.is_float else "+++--**&|^"), left, right)
    if roll < 0.68:
        return extreme(k.pick(["<", ">", "<=", ">="]), k.let(left), k.let(leaf(k, index, ty)))
    if roll < 0.75:
        return select(condition(k, index), left, leaf(k, index, ty), lazily=k.chance(0.3))
    return (float_operation if ty.is_float else integer_operation)(k, left, index, ty)


def condition(k: Kernel, index: Index) -> Value:
    array = k.pick("bbca")
    ty, left = k.types[array], k.load(array, near(k, index))
    if not ty.is_float and k.chance(0.15):
        return compare(k.pick(["==", "!="]), left & k.pick([1, 3, 0x80]), 0)
    test = compare(k.pick(list(COMPARISONS)), left, leaf(k, index, ty) if k.chance(0.7) else 0)
    if k.chance(0.12):
        other = condition(k, index)
        return k.pick([test & other, test | other, select(test, other, 0, lazily=True)])
    return test


def invariant_condition(k: Kernel) -> Value:
    return k.pick([compare("!=", k.m & 1, 0), compare(">", k.m, 40), compare(k.pick(["<", ">="]), k.x, 1)])


def update(k: Kernel, array: str, index: Index, operations: int = -1) -> None:
    """One statement that stores to an element."""
    ty, target = k.types[array], near(k, index)
    if k.chance(0.25):
        value = expression(k, index, ty, k.pick([0, 1]))
        k.store(
            array, target, binary(k.pick("+-*" if ty.is_float else "++-^|&"), k.load(array, target), value)
        )
    else:
        k.store(array, target, expression(k, index, ty, operations))
