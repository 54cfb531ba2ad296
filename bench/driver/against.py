"""The comparisons with another build of bootlift, which show what a change has cost."""

from collections.abc import Callable

from contenders import REAL, SIMD_WORKLOADS, WORKLOADS, compile_c, compile_wasm, run_c, run_wasm
from measure import Task
from rows import Row, versus

# The method takes smaller differences for noise.
AT_MOST = 1.05


def rows_against_other() -> list[Row]:
    def row(
        title: str, task: Callable[[str, str], Task], options: str, names: list[str], metric: str = "cpu"
    ) -> Row:
        pairs = versus(task, f"this {options}", f"other {options}", names)
        return Row("Another build", title.format(options), "the other", pairs, metric, AT_MOST)

    modules, programs = [*REAL, "esbuild"], REAL + WORKLOADS
    rows = []
    for level in ["-O0", "-O2"]:
        rows += [
            row("wasm {}: compile time", compile_wasm, level, modules),
            row("wasm {}: peak memory", compile_wasm, level, modules, "peak_mib"),
            row("wasm {}: run time", run_wasm, level, modules + SIMD_WORKLOADS),
            row("C {}: compile time", compile_c, level, [*REAL, "hello"]),
            row("C {}: peak memory", compile_c, level, REAL, "peak_mib"),
            row("C {}: run time", run_c, level, programs),
        ]
    return [*rows, row("C {}: run time", run_c, "-O2 --backend=llvm", programs)]
