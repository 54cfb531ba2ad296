"""Kernels in C that call a function of their own: with small structs by value, or with `restrict` parameters."""

from dataclasses import replace

from .counters import N, fixed
from .expressions import F32, F64, I32, U64, Type, Value, binary, unknown
from .kernel import ARRAYS, Kernel, Shapes
from .operands import some_constant
from .shapes import copy_or_fill, elementwise, invariant_store, reduction, scalar, scalar_statement

MANNERS = ["static", "static inline", "__attribute__((noinline))"]


def member_expression(k: Kernel, ty: Type, nth: int, count: int) -> Value:
    def member(name: str) -> Value:
        return unknown(ty, f"{name}.m{(nth + k.pick([0, 0, 0, 1, 2])) % count}", "")

    value = member("p")
    for _ in range(k.pick([1, 1, 2])):
        others = [
            member("q"),
            member("q"),
            member("p") * member("q"),
            unknown(ty, "x", ""),
            some_constant(k, ty),
        ]
        value = binary(k.pick(["+", "-", "*", "+-"[nth % 2]]), value, k.pick(others))
    return value


def small_structs(k: Kernel) -> None:
    k.retype(ty := k.pick([F32, F32, F32, F64, I32]))
    count, struct, function = k.pick([2, 2, 3, 4, 4]), f"struct {k.name}_point", f"{k.name}_combine"
    members = ", ".join(member_expression(k, ty, nth, count).c for nth in k.alike(count))
    k.helpers = (
        f"{struct} {{ {ty.name} {', '.join(f'm{nth}' for nth in range(count))}; }};\n"
        f"{k.pick(MANNERS)} {struct} {function}({struct} p, {struct} q, {ty.name} x) {{\n"
        f"  return ({struct}){{{members}}};\n}}\n"
    )
    point = f"{k.name}_last"
    k.emit(f"{struct} {point} = {{x, 1}};", "")
    with k.loop(1) as i:
        p, q = (", ".join(k.load(array, i * count + nth).c for nth in range(count)) for array in "bc")
        k.emit(f"{point} = {function}(({struct}){{{p}}}, {k.pick([f'({struct}){{{q}}}', point])}, x);", "")
        for nth in range(count):
            k.store("a", i * count + nth, unknown(ty, f"{point}.m{nth}", ""))


def call(k: Kernel, callee: Kernel) -> Value:
    """Passes the arrays in any order, each from one of its first elements."""
    arguments = {
        name: (array, k.random.randrange(4)) for name, array in zip(ARRAYS, k.random.sample(ARRAYS, 4))
    }
    for access in callee.accesses:
        array, offset = arguments[access.array]
        k.accesses.append(replace(access, array=array, index=access.index + offset))
    pointers = ", ".join(f"{array} + {offset}" for array, offset in arguments.values())
    return unknown(U64, f"{callee.name}({pointers}, n, m, x)", "")


def restricted_calls(k: Kernel) -> None:
    """A callee's promise ends with the call, also when it is inlined in a loop."""
    k.retype(k.types["a"])
    callee = Kernel(k.random, f"{k.name}_callee", is_wasm=False)
    callee.types, callee.restricted = k.types, k.pick(["abcd", "ab", "a"])
    k.pick([scalar, scalar, elementwise, copy_or_fill, invariant_store, reduction])(callee)
    k.helpers, k.are_apart, total = callee.c(k.pick(MANNERS)), True, k.result(U64)

    def call_among_statements() -> None:
        for _ in range(k.pick([1, 2])):
            scalar_statement(k, total, k.pick([N, fixed(1)]))
            k.assign(total, total.value * 5 + call(k, callee))

    if k.chance(0.5):
        with k.run(k.plain_loop(fixed(k.pick([2, 3, 20])))):
            call_among_statements()
    else:
        call_among_statements()
    scalar_statement(k, total, N)


WITH_HELPERS: Shapes = {small_structs: 4, restricted_calls: 5}
