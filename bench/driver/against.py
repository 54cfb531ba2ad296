"""The comparisons with another build of bootlift, which show what a change has cost."""

from collections.abc import Callable
from dataclasses import replace

from contenders import compile_sqlite_object, compile_wasm, compile_whole, run_files, run_wasm, run_whole
from corpus import FOUR, LIBRARIES, LOOPS
from measure import Task
from row import Row, in_section, versus

# The method takes smaller differences for noise.
AT_MOST = 1.05


def compile_large(contender: str, name: str) -> Task:
    return compile_sqlite_object(contender) if name == "sqlite" else compile_wasm(contender, name)


def rows_against_other() -> list[Row]:
    def row(name: str, title: str, task: Callable[[str, str], Task], options: str, names: list[str]) -> Row:
        pairing = versus(task, f"bootlift {options}", f"other {options}")
        metric = "peak_mib" if "memory" in title else "cpu"
        return Row(name, title.format(options), "the other", pairing, names, AT_MOST, metric=metric)

    title = "{}: compile time of sqlite3.c, esbuild and yosys"
    large = row("compile-time", title, compile_large, "-O2", ["sqlite", "esbuild", "yosys"])
    rows, modules = [replace(large, at_most=1.2)], [*FOUR, "esbuild"]
    for level in ["-O0", "-O2"]:
        rows += [
            row(f"wasm-compile{level}", "wasm {}: compile time", compile_wasm, level, modules),
            row(f"wasm-compile{level}", "wasm {}: peak memory", compile_wasm, level, modules),
            row(f"c-compile{level}", "C {}: compile time", compile_whole, level, [*FOUR, "hello"]),
            row(f"c-compile{level}", "C {}: peak memory", compile_whole, level, FOUR),
        ]
    rows += [
        row("wasm-run-O0", "wasm {}: run time", run_wasm, "-O0", modules),
        row("wasm-libraries", "wasm {}: run time", run_wasm, "-O2", [*LIBRARIES, "esbuild"]),
        row("wasm-loops", "wasm {}: run time of the loops", run_wasm, "-O2", LOOPS),
        row("c-run-O0", "C {}: run time", run_whole, "-O0", FOUR),
        row("libraries", "C {}: run time", run_files, "-O2", LIBRARIES),
        row("loops-O2", "C {}: run time of the loops", run_files, "-O2", LOOPS),
        row("c-llvm", "C {}: run time", run_whole, "-O2 --backend=llvm", FOUR),
    ]
    return in_section("Another build", rows)
