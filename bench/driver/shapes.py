"""Inputs of any size in the shapes that tempt a compiler to take quadratic time."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

MAIN = "int main(int argc, char **argv) { return f(argc, (int *)argv); }\n"


def many_functions(size: int) -> str:
    body = "int g{0}(int x, int *p) {{ while (x < p[{1}]) x += p[x & 7] * {0}; return x ^ g{2}(x, p); }}\n"
    functions = "".join(body.format(n, n % 9, n // 2) for n in range(size))
    return functions + f"int f(int x, int *p) {{ return g{size - 1}(x, p); }}\n" + MAIN


def huge_function(size: int) -> str:
    step = "if (p[{1}] > a) {{ a += b * {0}; p[{2}] = c; }} else {{ c ^= a; b -= p[{2}]; }} if (c == {0}) goto out;\n"
    steps = "".join(step.format(n, n % 61, n % 53) for n in range(size))
    return f"int f(int a, int *p) {{ int b = 1, c = 2;\n{steps}out: return a + b + c; }}\n" + MAIN


def huge_switch(size: int) -> str:
    cases = "".join(
        f"case {n * (1 if n % 2 else 3) * 2 + n % 2}: a = a * {n} + p[{n % 31}]; break;\n"
        for n in range(size)
    )
    return f"int f(int a, int *p) {{ while (*p) switch (*p++) {{\n{cases}}} return a; }}\n" + MAIN


def huge_initializer(size: int) -> str:
    rows = "".join(f'{{{n}, "row {n}", {{{n % 7}, {n % 11}}}}},\n' for n in range(size))
    table = f"struct row {{ int key; const char *name; short pair[2]; }} table[] = {{\n{rows}}};\n"
    return table + "int f(int a, int *p) { return table[a].key + *p; }\n" + MAIN


def nested_module(opening: str, closing: str, size: int) -> str:
    body = "".join(opening.format(n) for n in range(size)) + "".join(closing.format(n) for n in range(size))
    return f'(module (memory (export "memory") 1) (func (export "_start") (local i32)\n{body}))\n'


def nested_blocks(size: int) -> str:
    opening = "block i32.const {0} i32.load local.get 0 i32.lt_u br_if 0\n"
    return nested_module(opening, "local.get 0 i32.load local.set 0 end\n", size)


def nested_loops(size: int) -> str:
    opening = "loop local.get 0 i32.const {0} i32.store\n"
    return nested_module(opening, "local.get 0 i32.load local.tee 0 br_if 0 end\n", size)


@dataclass(frozen=True)
class Shape:
    name: str
    extension: str
    size: int
    write: Callable[[int], str]

    def save(self, path: Path, size: int) -> None:
        path.write_text(self.write(size))


SHAPES = [
    Shape("many functions", "c", 3000, many_functions),
    Shape("one huge function", "c", 3000, huge_function),
    Shape("a huge switch", "c", 3000, huge_switch),
    Shape("a huge initializer", "c", 20000, huge_initializer),
    Shape("deeply nested blocks", "wat", 5000, nested_blocks),
    Shape("deeply nested loops", "wat", 5000, nested_loops),
]
