"""Whole programs and modules of a few kernels each, their references, and the settings that each seed gets."""

import struct
from collections.abc import Callable
from pathlib import Path
from random import Random

from cases import Cases
from modules import PROBES, Modules
from settings import SETTINGS, Failed, Setting, run

from .calls import POOL_WORDS, ZONE_BYTES, Call, Planner, Pool
from .expressions import I64, unknown
from .helpers import WITH_HELPERS
from .idioms import IDIOMS
from .kernel import Kernel, Shapes
from .limbs import WITH_INT128, narrow_chain
from .shapes import SHAPES
from .vectors import with_vectors

FOLDER = Path(__file__).parent
# Each seed is built in two of the settings that take its language, drawn by these weights.
SHARES = {
    "O2": 17,
    "O3": 7,
    "registers": 7,
    "sse": 12,
    "sse-registers": 6,
    "v3": 14,
    "v3-O3": 12,
    "v3-registers": 7,
    "v1": 3,
    "native": 1,
    "Os": 1,
    "checks": 5,
    "wasm-simd": 5,
    "aarch64": 9,
    "aarch64-O3": 4,
    "aarch64-registers": 4,
    "aarch64-checks": 1,
    "wasm": 3,
    "round-trip": 2,
    "llvm": 1,
    "llvm-parts": 1,
    "llvm-command": 2,
    "tcc": 1,
}
COMMON_SHAPES: Shapes = {**SHAPES, **IDIOMS, narrow_chain: 6}
KERNELS = 3
CALLS = PROBES // KERNELS
PAGE = 65536
# In a module's memory, between the zones.
CALLS_AT, POOLS_AT = 9216, 41984


def language_of(seed: int) -> str:
    return "wasm" if seed % 2 else "c"


def settings_of(seed: int) -> list[str]:
    names = [name for name in SHARES if SETTINGS[name].only in ("", language_of(seed))]
    drawn = Random(f"settings {seed}").choices(names, [SHARES[name] for name in names], k=20)
    return list(dict.fromkeys(drawn))[:2]


def some_shape(random: Random, shapes: Shapes) -> Callable[[Kernel], None]:
    return random.choices(list(shapes), list(shapes.values()))[0]


def some_kernel(random: Random, name: str, is_wasm: bool, shapes: Shapes) -> Kernel:
    kernel = Kernel(random, name, is_wasm)
    some_shape(random, shapes)(kernel)
    if not kernel.tame and kernel.chance(0.1):
        some_shape(random, SHAPES)(kernel)
    return kernel


def plan(kernels: list[Kernel], wraps: bool = False) -> tuple[list[Call], list[Pool]]:
    planners = [Planner(kernel, wraps) for kernel in kernels]
    calls = [planner.call() for planner in planners for _ in range(CALLS)]
    return calls, list(dict.fromkeys(pool for call in calls for pool in call.pools))


def c_kernel(kernel: Kernel) -> str:
    x = kernel.x_from(unknown(I64, "call->x", ""))
    result = f"{kernel.name}(arrays[0], arrays[1], arrays[2], arrays[3], call->n, call->m, {x.c})"
    return (
        f"{kernel.c('__attribute__((noinline))')}"
        f"static u64 call_{kernel.name}(void **arrays, const struct call *call) {{\n"
        f"  u64 result = {result};\n  return result + g * 7ull + h;\n}}\n\n"
    )


def c_pool(pool: Pool) -> str:
    words = ", ".join(map(hex, struct.unpack(f"<{POOL_WORDS}Q", pool.data)))
    return f"{{{pool.float_size}, {{{words}}}}},\n"


def c_call(nth: int, call: Call, pools: list[Pool]) -> str:
    name, places = call.kernel.name, ", ".join(f"{{{it.zone}, {it.offset}}}" for it in call.places)
    filling = ", ".join(f"pools + {pools.index(it)}" for it in call.pools)
    numbers = f"{call.n}, {call.m}, {call.x % 2**64:#x}"
    return f'    {{"{name}/{nth}", call_{name}, {numbers}, {{{places}}}, {{{filling}}}}},\n'


class LoopPrograms(Cases):
    """No program depends on its target, so one reference serves all: gcc. tcc is asked first, being quicker."""

    extension = "c"
    removable = "    "
    fillers = ("",)
    may_skip = False

    def __init__(self) -> None:
        run(["gcc", "-O2", "-c", f"{FOLDER}/harness.c", "-o", "reference.o"])
        self.answers: dict[str, bytes] = {}

    def generate(self, seed: int) -> str:
        random = Random(seed)
        shapes = WITH_INT128 if random.random() < 0.06 else {**COMMON_SHAPES, **WITH_HELPERS}
        kernels = [some_kernel(random, f"k{nth}", False, shapes) for nth in range(KERNELS + 1)]
        calls, pools = plan(kernels)
        return (
            f'#include "harness.h"\nstatic u32 g;\nu64 h;\n\n{"".join(map(c_kernel, kernels))}'
            f"static const struct pool pools[] = {{\n{''.join(map(c_pool, pools))}}};\n"
            f"const struct call calls[] = {{\n{''.join(c_call(*it, pools) for it in enumerate(calls))}{{0}}}};\n"
        )

    def is_valid(self, text: str) -> bool:
        return bool(self.expect(text, SETTINGS["O0"]))

    def ask(self, compiler: str, text: str) -> bytes:
        Path("case.c").write_text(text)
        try:
            run([compiler, "-w", f"-I{FOLDER}", "case.c", "reference.o", "-lm", "-o", "reference"])
            return run(["./reference"], 1)
        except Failed:
            return b""

    def expect(self, text: str, setting: Setting) -> bytes:
        if text not in self.answers:
            needs_gcc = any(word in text for word in ("i128", "u128", "__builtin"))
            self.answers = {text: self.ask("gcc" if needs_gcc else "tcc", text)}
        return self.answers[text]

    def confirm(self, text: str, expected: bytes) -> bytes:
        return self.ask("gcc", text)

    def execute(self, text: str, setting: Setting) -> bytes:
        Path("case.c").write_text(text)
        return setting.execute([f"-I{FOLDER}", "case.c", setting.harness(FOLDER / "harness.c")])

    def describe(self, expected: bytes, actual: bytes) -> str:
        for right, got in zip(expected.splitlines(), actual.splitlines()):
            if right != got:
                part = "memory" if right.split()[:2] == got.split()[:2] else "result"
                return f"the {part} differs after the call {right.split()[0].decode()}"
        return f"it writes {len(actual)} bytes for {len(expected)}"


def data_segment(address: int, data: bytes) -> str:
    escaped = data.hex("\\")
    return f'(data (i32.const {address}) "\\{escaped}")\n'


def wasm_call(call: Call, kernel: int, zones: list[int], pools: list[Pool]) -> bytes:
    arrays = [(zones[it.zone] + it.offset) % 2**32 for it in call.places]
    filling = [POOLS_AT + pools.index(it) * 8 * (POOL_WORDS + 1) for it in call.pools]
    return struct.pack("<15Iq", kernel, call.n, call.m, *arrays, *zones, *filling, call.x)


class LoopModules(Modules):
    fillers = ("",)
    harness = (FOLDER / "harness.wat").read_text()

    def generate(self, seed: int) -> str:
        random = Random(seed)
        pages = random.choice([1, 1, 1, 3, 65536])
        kernels = [
            some_kernel(random, f"k{nth}", True, {**COMMON_SHAPES, with_vectors: 45})
            for nth in range(KERNELS)
        ]
        calls, pools = plan(kernels, wraps=pages == 65536)
        zones = [0, 2 * ZONE_BYTES, 4 * ZONE_BYTES, pages * PAGE - ZONE_BYTES]
        records = [wasm_call(call, kernels.index(call.kernel), zones, pools) for call in calls]
        notes = [
            f";; probe {nth}: {it.kernel.name}, n {it.n}, m {it.m}, arrays {struct.unpack_from('<4i', record, 12)}\n"
            for nth, (it, record) in enumerate(zip(calls, records))
        ]
        return (
            f"(module (memory {pages}{f' {pages}' * (random.random() < 0.5)})\n{''.join(it.wat() for it in kernels)}"
            f"(table funcref (elem {' '.join(f'${it.name}' for it in kernels)}))\n{''.join(notes)}"
            f"(global $calls i32 (i32.const {CALLS_AT}))\n{data_segment(CALLS_AT, b''.join(records))}"
            + data_segment(POOLS_AT, b"".join(struct.pack("<Q", it.float_size) + it.data for it in pools))
            + f"{self.harness})\n"
        )


LANGUAGES: dict[str, Callable[[], Cases]] = {"c": LoopPrograms, "wasm": LoopModules}
