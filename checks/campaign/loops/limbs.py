"""Wide products and chains of carries: in a type of twice the width, and spelled in pieces, with near misses."""

from collections.abc import Callable

from .counters import Index, fixed
from .expressions import (
    I64,
    I128,
    U32,
    U64,
    U128,
    Type,
    Value,
    binary,
    cast,
    compare,
    constant,
    select,
    unknown,
)
from .idioms import nearly, twice_as_wide
from .kernel import Kernel, Shapes, Variable

# Works on the limbs at an index, and updates the carry.
Step = Callable[[Kernel, Index, Variable], None]
HALF = 0xFFFFFFFF


def chain(k: Kernel, limb: Type, steps: list[Step]) -> None:
    k.retype(limb)
    step, carry = k.pick(steps), k.result(limb, k.pick([constant(limb, 0), constant(limb, 0), k.m & 1, k.x]))
    if k.chance(0.5):
        with k.loop(1) as i:
            step(k, i, carry)
    else:
        for nth in k.alike(k.random.randint(1, 5)):
            step(k, fixed(nth), carry)


def widened(k: Kernel, value: Value) -> Value:
    return cast(value, twice_as_wide(k.types["b"]))


def split(k: Kernel, index: Index, carry: Variable, wide: Value) -> None:
    wide = k.let(wide)
    k.store("a", index, wide)
    k.assign(carry, wide >> nearly(k, carry.type.bits))


def add_wide(k: Kernel, index: Index, carry: Variable) -> None:
    terms = k.random.sample([k.load("b", index), k.load("c", index), carry.value], 3)
    split(k, index, carry, widened(k, terms[0]) + terms[1] + terms[2])


def subtract_wide(k: Kernel, index: Index, carry: Variable) -> None:
    split(k, index, carry, widened(k, k.load("b", index)) - k.load("c", index) - carry.value)
    k.assign(carry, carry.value & 1 if k.chance(0.7) else constant(carry.type, 0) - carry.value)


def multiply_wide(k: Kernel, index: Index, carry: Variable) -> None:
    total = widened(k, k.load("b", index)) * (k.x if k.chance(0.6) else k.load("c", index))
    total = total + k.load("a", index) if k.chance(0.6) else total
    split(k, index, carry, total + carry.value)


def below(k: Kernel, left: Value, right: Value) -> Value:
    test = compare("<", left, right) if k.chance(0.7) else compare(">", right, left)
    return cast(compare("<=", left, right) if k.chance(0.08) else test, left.type)


def add_in_pieces(k: Kernel, index: Index, carry: Variable) -> None:
    left, right = k.let(k.load("b", index)), k.let(k.load("c", index))
    second, third = k.random.sample([right, carry.value], 2)
    partial = k.let(left + second)
    total = k.let(partial + third)
    k.store("a", index, total)
    if k.chance(0.2):
        wrapped = compare("<=", total, left)
        k.assign(carry, select(compare("!=", carry.value, 0), wrapped, compare("<", total, left)))
        return
    carries = (
        below(k, partial, k.pick([left, second])),
        below(k, total, k.pick([partial, third, third, left])),
    )
    k.assign(carry, binary(k.pick("+|"), *carries))


def subtract_in_pieces(k: Kernel, index: Index, carry: Variable) -> None:
    left, right = k.let(k.load("b", index)), k.let(k.load("c", index))
    partial = k.let(left - right)
    total = k.let(partial - carry.value)
    k.store("a", index, total)
    first = below(k, left, k.pick([right, partial]))
    k.assign(carry, binary(k.pick("+|"), first, below(k, partial, k.pick([carry.value, total]))))


def high_half(k: Kernel, left: Value, right: Value) -> tuple[Value, Value]:
    """The product of two 64-bit numbers from those of their halves, as its high and low parts."""
    halves = [(k.let(it & (HALF >> k.chance(0.03))), k.let(it >> 32)) for it in (left, right)]
    low, cross, other_cross, high = (k.let(x * y) for x in halves[0] for y in halves[1])
    match k.random.randrange(3):
        case 0:
            first = k.let(other_cross + (low >> 32))
            middle = k.let(cross + (first & HALF))
            top = high + (first >> 32) + (middle >> nearly(k, 32))
        case 1:
            middle = k.let((low >> 32) + (other_cross & HALF) + cross)
            top = (other_cross >> 32) + (middle >> nearly(k, 32)) + high
        case _:
            middle = k.let((low >> 32) + (cross & HALF) + (other_cross & HALF))
            top = high + (cross >> 32) + (other_cross >> 32) + (middle >> nearly(k, 32))
    return k.let(top), k.let(left * right if k.chance(0.5) else middle << 32 | low & HALF)


def multiply_in_pieces(k: Kernel, index: Index, carry: Variable) -> None:
    high, low = high_half(k, k.let(k.load("b", index)), k.x if k.chance(0.5) else k.let(k.load("c", index)))
    total = k.let(low + carry.value)
    k.store("a", index, total)
    k.assign(carry, high + below(k, total, low) if k.chance(0.7) else high)


def add_with_builtins(k: Kernel, index: Index, carry: Variable) -> None:
    name, total = f"__builtin_{k.pick(['add', 'sub'])}_overflow", k.variable(carry.type)
    first = k.let(unknown(U32, f"{name}({k.load('b', index).c}, {k.load('c', index).c}, &{total.name})", ""))
    second = k.let(unknown(U32, f"{name}({total.name}, {carry.name}, &{total.name})", ""))
    k.store("a", index, total.value)
    k.assign(carry, binary(k.pick("+|"), first, second))


def narrow_chain(k: Kernel) -> None:
    if k.chance(0.4):
        chain(k, U32, [add_wide, subtract_wide, multiply_wide, add_in_pieces, subtract_in_pieces])
    else:
        chain(k, U64, [add_in_pieces, subtract_in_pieces, multiply_in_pieces, multiply_in_pieces])


def wide_chain(k: Kernel) -> None:
    chain(k, U64, [add_wide, subtract_wide, multiply_wide, multiply_wide, add_with_builtins])


def wide_sum(k: Kernel) -> None:
    """Products, signed or not, that are added up in 128 bits or folded to 64."""
    k.retype(k.pick([U64, U64, I64]))
    k.types["c"] = k.pick([k.types["b"], k.types["b"], U64, I64, U32])
    total, overflows = k.result(U128), k.result(U64)
    k.kept.append(total.value >> 64)
    with k.loop(1) as i:
        term = k.let(cast(k.load("b", i), k.pick([U128, U128, I128])) * k.load("c", i))
        if k.chance(0.3):
            k.store("a", i, binary(k.pick("^+"), cast(term >> nearly(k, 64), U64), cast(term, U64)))
            return
        k.assign(total, binary(k.pick("++-"), total.value, term))
        if k.chance(0.4):
            k.assign(overflows, overflows.value + below(k, total.value, cast(term, U128)))
        if k.chance(0.4):
            k.store("a", i, total.value)
            k.assign(total, total.value >> k.pick([64, 64, 51, 1, 100]))


WITH_INT128: Shapes = {wide_chain: 3, wide_sum: 2}
