"""Loops whose arrays may have any types, so that one kernel can hold several."""

from collections.abc import Sequence
from itertools import takewhile

from .counters import Index, M, N, Numbers, fixed, product
from .expressions import (
    COMPARISONS,
    F64,
    I32,
    I64,
    INTEGERS,
    U32,
    U64,
    Type,
    Value,
    binary,
    cast,
    compare,
    constant,
    extreme,
    select,
)
from .kernel import GLOBALS, Filter, Kernel, Shapes, Variable
from .operands import (
    condition,
    expression,
    invariant_condition,
    invariant_index,
    leaf,
    near,
    some_constant,
    source,
    update,
)


def elementwise(k: Kernel) -> None:
    with k.loop() as i:
        for _ in range(k.pick([1, 1, 1, 2, 2, 3, 4])):
            update(k, k.pick("aaad"), i)


def copy_or_fill(k: Kernel) -> None:
    with k.loop() as i:
        backward = N + i * -1 if k.is_signed else i
        value = k.pick([k.x, some_constant(k, k.types["a"]), k.counter]) if k.chance(0.3) else None
        k.store("a", near(k, i), value or source(k, backward if k.chance(0.3) else i))


def invariant_store(k: Kernel) -> None:
    with k.loop() as i:
        array, place = k.pick("ad"), invariant_index(k)
        value = expression(k, i, k.types[array], k.pick([0, 1]))
        if k.chance(0.3):
            with k.when(condition(k, i)):
                k.store(array, place, value)
        else:
            k.store(array, place, k.load(array, place) + value if k.chance(0.7) else value)
        if k.chance(0.3):
            update(k, "a", i)


def interleaved(k: Kernel) -> None:
    stride, has_gaps, by_step = k.pick([2, 2, 3, 4]), k.chance(0.35), k.chance(0.25)
    members = k.random.sample(range(stride), k.random.randrange(1, stride) if has_gaps else stride)
    members = sorted(members) if k.chance(0.7) else members
    with k.loop(stride if by_step else 1) as i:
        group, manner = i if by_step else i * stride, k.pick(["gather", "scatter", "both"])
        if manner == "scatter":
            for member in members:
                k.store("a", group + member, expression(k, i, k.types["a"], k.pick([0, 1])))
            return
        values = [k.let(k.load("b", group + member)) for member in members]
        if manner == "gather":
            total = values[0]
            for value in values[1:]:
                total = binary(k.pick("++-"), total, value * k.pick([1, 1, 3, 77]))
            k.store("a", i, total)
            return
        for member in members:
            first = k.pick(values)
            k.store(
                "a", group + member, k.pick([first, binary(k.pick("+-*"), first, k.pick([*values, k.x]))])
            )


def accumulator(k: Kernel) -> Variable:
    ty = k.types["b"]
    ty = k.pick([ty, ty, ty, F64] if ty.is_float else [ty, ty, ty, ty.promoted, I32, U32, I64, U64])
    if not ty.is_float and k.chance(0.1):
        return k.pick(GLOBALS)
    return k.result(ty, k.pick([constant(ty, 0), some_constant(k, ty), k.x]))


def reduce(k: Kernel, total: Variable, index: Index) -> None:
    ty, roll = total.type, k.random.random()
    if roll < 0.1:
        k.assign(total, total.value + condition(k, index))
        return
    if roll < 0.16:
        with k.when(condition(k, index)):
            k.assign(total, some_constant(k, ty))
        return
    value = expression(k, index, ty, k.pick([0, 0, 1, 1, 2]))
    if roll < 0.35:
        value = k.let(cast(value, ty))
        pair = (total.value, value) if k.chance(0.5) else (value, total.value)
        k.assign(total, extreme(k.pick(["<", ">", "<=", ">="]), *pair))
        return
    operator = k.pick("++++-*" if ty.is_float else "+++++--^|&*")
    if operator == "*" and not ty.is_float:
        # A product of even numbers is soon zero.
        value |= 1
    pair = (total.value, value) if k.chance(0.8) else (value, total.value)
    if roll < 0.5:
        with k.when(condition(k, index)):
            k.assign(total, binary(operator, *pair))
    else:
        k.assign(total, binary(operator, *pair))


def reduction(k: Kernel) -> None:
    totals = [accumulator(k) for _ in range(k.pick([1, 1, 1, 2, 3]))]
    with k.loop() as i:
        for total in totals + totals[:1] * k.chance(0.12):
            reduce(k, total, i)
        if k.chance(0.08):
            k.store("a", i, totals[0].value)
        elif k.chance(0.2):
            update(k, "a", i)


def live_after(k: Kernel) -> None:
    last, place = k.result(k.types["b"], k.x), k.result(I32, constant(I32, -1))
    with k.loop() as i:
        value = k.let(cast(expression(k, i, last.type, k.pick([0, 1])), last.type))
        if k.chance(0.5):
            k.assign(last, value)
            k.store("a", i, value)
            return
        with k.when(compare(k.pick(["<", ">", ">=", "=="]), value, k.pick([last.value, k.x]))):
            k.assign(last, value)
            k.assign(place, k.counter)


def carried(k: Kernel) -> None:
    """Values of the turns before, and second counters."""
    ty = k.types["b"]
    earlier = [(k.result if k.chance(0.4) else k.variable)(ty, k.x) for _ in range(k.pick([1, 1, 2]))]
    with k.loop() as i:
        step = k.pick([some_constant(k, ty), k.x]) if k.chance(0.4) else None
        current = k.let(earlier[-1].value + step if step else expression(k, i, ty, k.pick([0, 0, 1])))
        k.store("a", i, binary(k.pick("+-*"), source(k, i) if step else current, earlier[0].value))
        for variable, value in zip(earlier, [*(it.value for it in earlier[1:]), current]):
            k.assign(variable, value)


def branches(k: Kernel) -> None:
    with k.loop() as i:
        if k.chance(0.25):
            update(k, "d", i, 1)
        with k.when(invariant_condition(k) if k.chance(0.35) else condition(k, i)):
            update(k, "a", i, k.pick([0, 1]))
            if k.chance(0.55):
                k.otherwise()
                if k.chance(0.25):
                    with k.when(k.pick([invariant_condition(k), condition(k, i)])):
                        update(k, "a", i, 1)
                else:
                    update(k, k.pick("aaad"), i, k.pick([0, 1]))


def guard(k: Kernel, index: Index) -> tuple[Value, Filter]:
    """A condition, and the turns outside which it is sure to be false."""
    match k.random.randrange(5):
        case 0:
            return compare("<", cast(k.counter, I32), k.m), lambda turns, at: [
                i for i in turns if i < at["m"]
            ]
        case 1:
            return compare(">", cast(k.counter, I32), k.m), lambda turns, at: [
                i for i in turns if i > at["m"]
            ]
        case 2:
            return compare("!=", k.m & 1, 0), lambda turns, at: turns if at["m"] & 1 else []
        case 3:
            test = compare("<", cast(k.counter, I32), k.m) & condition(k, index)
            return test, lambda turns, at: [i for i in turns if i < at["m"]]
    test = compare("!=", cast(k.load("b", index), I32) & (k.m & 1), 0)
    return test, lambda turns, at: turns if at["m"] & 1 else []


def guarded(k: Kernel) -> None:
    """Accesses to `d` that would fault if they did not wait for their condition."""
    with k.loop() as i:
        (test, turns), place = guard(k, i), invariant_index(k) if k.chance(0.2) else near(k, i)
        if k.chance(0.35):
            outer, k.filter = k.filter, turns
            value, k.filter = k.load("d", place), outer
            k.store("a", i, select(test, value, leaf(k, i, k.types["d"]), lazily=True))
            return
        with k.when(test):
            k.filter = turns
            if k.chance(0.5):
                k.store("d", place, expression(k, i, k.types["d"], k.pick([0, 1])))
            else:
                k.store("a", i, k.load("d", place) + source(k, i))


def until_m(turns: Sequence[int], numbers: Numbers) -> Sequence[int]:
    return list(takewhile(lambda i: i != numbers["m"], turns))


def early_exit(k: Kernel) -> None:
    place = k.result(I32, constant(I32, -1))
    with k.loop() as i:
        if k.chance(0.3):
            k.leave(compare("==", cast(k.counter, I32), k.m))
            k.filter = until_m
        else:
            if k.chance(0.3):
                update(k, "a", i, 1)
            test = compare("==", k.load("b", i), k.x) if k.chance(0.6) else condition(k, i)
            k.leave(test, k.pick(["break", "break", "continue"]))
        k.assign(place, k.counter)
        if k.chance(0.6):
            update(k, "a", i, 1)


def search(k: Kernel) -> None:
    """The array ends with what is sought, though the count may go on."""
    k.store("b", M, k.x)
    place = k.result(I32)
    with k.run(k.plain_loop(N)) as i:
        k.filter = lambda turns, at: turns[: at["m"] + 1]
        k.assign(place, k.counter)
        k.leave(compare("==", k.load("b", i), k.x))


def counter_test(k: Kernel) -> Value:
    """One that the counter's range may settle, unless the sum wraps."""
    scaled = k.counter * k.pick([1, 1, 2, -1, 0x4000000]) + k.pick([0, 0, 1, -1, -30, 0x7FFFFFE0, 220])
    bound = k.pick([k.m, constant(I32, 0), constant(I32, k.random.randrange(63))])
    return compare(k.pick(list(COMPARISONS)), cast(scaled, k.pick(INTEGERS)), bound)


def scalar_statement(k: Kernel, total: Variable, index: Index) -> None:
    array, cell = k.pick("aabc"), k.pick([index, index, invariant_index(k)])
    match k.random.randrange(6 if k.loops else 3):
        case 0:
            k.assign(total, total.value * 3 + cast(k.load(array, near(k, cell)), U64))
        case 1:
            update(k, array, cell, 1)
        case 2:
            variable = k.pick(GLOBALS)
            k.assign(variable, variable.value + cast(k.load(array, cell), variable.type))
        case 3:
            with k.when(counter_test(k)):
                k.store(array, cell, k.pick([total, *GLOBALS]).value)
        case 4:
            k.leave(counter_test(k), k.pick(["break", "continue"]))
        case 5:
            k.assign(total, total.value * 2 + counter_test(k))


def scalar(k: Kernel) -> None:
    """What no vectorizer takes, but the passes that move accesses and follow a counter's range do."""
    total = k.result(U64)
    scalar_statement(k, total, N)
    with k.loop() as i:
        for _ in range(k.random.randint(1, 4)):
            scalar_statement(k, total, i)
    scalar_statement(k, total, N)


def group_of_statements(k: Kernel, count: int, base: Index) -> None:
    order, loads_first = list(range(count)), k.chance(0.5)
    if k.chance(0.2):
        k.random.shuffle(order)
    turned = k.pick([0, 0, 0, 0, 1, count - 1])
    weights = [some_constant(k, k.types["a"]) for _ in order] if k.chance(0.3) else []
    waiting = []
    for nth in k.alike(count):
        value = expression(k, base + (order[nth] ^ turned), k.types["a"], k.pick([0, 1, 1, 2]))
        value = binary(k.pick("+*"), value, weights[nth]) if weights else value
        if loads_first:
            waiting.append(k.let(value))
        else:
            k.store("a", base + order[nth], value)
    for place, value in zip(order, waiting):
        k.store("a", base + place, value)


def straight_line(k: Kernel) -> None:
    count = k.pick([2, 2, 3, 4, 4, 4, 5, 6, 8, 8, 12, 16])
    if k.chance(0.15):
        total = accumulator(k)
        for nth in k.alike(count):
            reduce(k, total, fixed(nth))
    elif count <= 8 and k.chance(0.4):
        with k.loop(count) as i:
            group_of_statements(k, count, i)
    else:
        group_of_statements(k, count, k.pick([fixed(0), fixed(0), N]))


def sum_type(k: Kernel) -> Type:
    return k.pick([k.types["a"], k.types["a"].promoted])


def matrix_product(k: Kernel) -> None:
    k.most_turns = 19
    rows, columns, inner = k.plain_loop(fixed(k.pick([1, 2, 3]))), k.some_loop(1, N), k.plain_loop(M)
    place = product(rows.name, "n") + columns.index

    def term() -> Value:
        right = product(inner.name, "n") + columns.index
        right = product(columns.name, "m") + inner.index if k.chance(0.3) else right
        return k.load("b", product(rows.name, "m") + inner.index) * k.load("c", right)

    with k.run(rows):
        if k.chance(0.6):
            middle, innermost = k.pick([(columns, inner), (inner, columns)])
            with k.run(middle), k.run(innermost):
                k.store("a", place, k.load("a", place) + term())
            return
        with k.run(columns):
            total = k.variable(sum_type(k), constant(I32, 0))
            with k.run(inner):
                k.assign(total, total.value + term())
            k.store("a", place, total.value)


def stencil(k: Kernel) -> None:
    k.most_turns = 60
    rows = k.plain_loop(fixed(k.pick([2, 3, 5])))
    with k.run(rows), k.loop(1) as i:
        corner = product(rows.name, "n") + i
        neighbours = [corner + 1, corner + N, corner + N + 1, corner + N + 2, corner + N * 2 + 1]
        array, total = k.pick("bbba"), None
        for index in k.random.sample(neighbours, k.random.randint(2, 5)):
            total = total + k.load(array, index) if total else k.load(array, index)
        assert total
        k.store("a", corner + N + 1, binary("/", total, k.pick([4, 5])) if k.chance(0.6) else total)


def triangle(k: Kernel) -> None:
    """Sums of rows or of columns, where each row is longer than the last."""
    k.most_turns = 40
    with k.run(k.plain_loop(N)) as i, k.run(k.plain_loop(i, "<=")) as j:
        place = k.pick([i, j])
        k.store("a", place, k.load("a", place) + k.load("b", i + j) * k.load("c", k.pick([i, j])))


SHAPES: Shapes = {
    elementwise: 20,
    copy_or_fill: 4,
    invariant_store: 4,
    interleaved: 9,
    reduction: 14,
    live_after: 3,
    carried: 4,
    branches: 8,
    guarded: 5,
    early_exit: 3,
    search: 1,
    scalar: 4,
    straight_line: 9,
    matrix_product: 3,
    stencil: 2,
    triangle: 1,
}
