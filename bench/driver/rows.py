"""The comparisons: which tasks each one sets against which, and the ratio that it should keep."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing import Process

from contenders import (
    REAL,
    SIMD_WORKLOADS,
    WORK,
    WORKLOADS,
    command_task,
    compile_c,
    compile_sqlite_object,
    compile_wasm,
    compiler,
    product_of,
    run_c,
    run_wasm,
    self_compile,
)
from measure import Task
from seed import compile_seed, self_compile_from_seed
from shapes import SHAPES, Shape

O0, O2, V3 = "bootlift -O0", "bootlift -O2", "bootlift -O2 -march=x86-64-v3"
LLVM, LLVM_V3 = f"{O2} --backend=llvm", f"{V3} --backend=llvm"
CLANG, CLANG_O0 = "clang -O2", "clang -O0"
ARM_O0, ARM_O2 = f"{O0} --target=aarch64-linux", f"{O2} --target=aarch64-linux"
ARM_CLANG = "clang --target=aarch64-linux-gnu -O2"
GROWTH = 10
FILES = 2000


def geometric_mean(values: list[float]) -> float:
    return math.exp(sum(map(math.log, values)) / len(values))


@dataclass(frozen=True)
class Row:
    """Our figure over the peer's, as a geometric mean if there are several pairs."""

    section: str
    title: str
    peer: str
    # By program: our task and the peer's.
    pairs: dict[str, tuple[Task, Task]]
    metric: str = "cpu"
    at_most: float | None = None
    each_at_most: float | None = None

    def ratios(self) -> dict[str, float]:
        return {
            name: ours.best(self.metric) / peer.best(self.metric) for name, (ours, peer) in self.pairs.items()
        }

    def ratio(self) -> float:
        return geometric_mean(list(self.ratios().values()))

    def figure(self, side: int) -> float:
        return geometric_mean([pair[side].best(self.metric) for pair in self.pairs.values()])

    def spread(self) -> float:
        return max(task.spread(self.metric) for pair in self.pairs.values() for task in pair)

    def holds(self) -> bool | None:
        if self.at_most is None:
            return None
        return self.ratio() <= self.at_most and max(self.ratios().values()) <= (self.each_at_most or math.inf)


def versus(
    task: Callable[[str, str], Task], ours: str, peer: str, names: list[str]
) -> dict[str, tuple[Task, Task]]:
    return {name: (task(ours, name), task(peer, name)) for name in names}


def sqlite_object(ours: str, peer: str) -> dict[str, tuple[Task, Task]]:
    return {"sqlite3.c": (compile_sqlite_object(ours), compile_sqlite_object(peer))}


def target_rows() -> list[Row]:
    def row(
        title: str,
        peer: str,
        pairs: dict[str, tuple[Task, Task]],
        at_most: float,
        each: float | None = None,
        metric: str = "cpu",
    ) -> Row:
        return Row("Targets", title, peer, pairs, metric, at_most, each)

    large = ["sqlite", "esbuild"]
    esbuild = versus(compile_wasm, O2, "cranelift", ["esbuild"])
    # Cranelift takes longer than `measure.MOST_SECONDS` over it, and so compiles it only once.
    yosys = versus(compile_wasm, O2, "cranelift", ["yosys"])
    threads = versus(compile_wasm, f"{O2} -j2", O2, ["esbuild"])
    stages = {"bootlift.wasm": (self_compile("stage1"), self_compile("stage0"))}
    return [
        row("wasm -O2: compile time", "Cranelift", versus(compile_wasm, O2, "cranelift", large), 0.2, 0.2),
        row(
            "wasm -O2 -march=x86-64-v3: run time",
            "Cranelift",
            versus(run_wasm, V3, "cranelift", REAL),
            1,
            1.15,
        ),
        row(
            "wasm -O2 -march=x86-64-v3: run time of the SIMD workloads",
            "Cranelift",
            versus(run_wasm, V3, "cranelift", SIMD_WORKLOADS),
            1.05,
            1.05,
        ),
        row("wasm -O2: run time of esbuild", "Cranelift", versus(run_wasm, O2, "cranelift", ["esbuild"]), 1),
        row("wasm -O0: compile time", "Winch", versus(compile_wasm, O0, "winch", large), 1, 1),
        row("wasm -O0: run time", "Winch", versus(run_wasm, O0, "winch", REAL), 1),
        row("wasm -O2: peak memory on esbuild", "Cranelift", esbuild, 0.5, metric="peak_mib"),
        row("wasm -O2: compile time of yosys", "Cranelift", yosys, 0.2),
        row("wasm -O2: peak memory on yosys", "Cranelift", yosys, 0.5, metric="peak_mib"),
        row("wasm -O2: run time of yosys", "Cranelift", versus(run_wasm, O2, "cranelift", ["yosys"]), 1),
        row("C -O2: compile time of sqlite3.c", CLANG_O0, sqlite_object(O2, CLANG_O0), 1),
        row("C -O2: run time", CLANG, versus(run_c, O2, CLANG, REAL), 1.2, 1.4),
        row("C -O0: compile time of sqlite3.c", "tcc", sqlite_object(O0, "tcc"), 2.5),
        row("C -O0: run time", CLANG_O0, versus(run_c, O0, CLANG_O0, REAL), 1),
        row("C through LLVM: run time", CLANG, versus(run_c, LLVM, CLANG, REAL), 1.05),
        row(
            "wasm through LLVM, -march=x86-64-v3: run time",
            "Cranelift",
            versus(run_wasm, LLVM_V3, "cranelift", REAL),
            0.95,
        ),
        row("hello world, source to executable", "tcc", versus(compile_c, "bootlift", "tcc", ["hello"]), 2),
        row("esbuild at -j2: wall time", "-j1", threads, 1 / 1.7, metric="wall"),
        row("stage1 compiling bootlift.wasm", "stage0 -j1", stages, 1.5),
    ]


def seed_rows() -> list[Row]:
    def row(title: str, task: Callable[[str], Task], ours: str, peer: str, at_most: float | None) -> Row:
        return Row("bootlift.c", title, peer, {"bootlift.c": (task(ours), task(peer))}, at_most=at_most)

    compiling = [(O0, CLANG_O0, 0.25), (O0, "tcc", None), (O2, CLANG_O0, None), (O2, CLANG, None)]
    running = [(CLANG_O0, 0.4), (CLANG, 1.2), ("tcc", None)]
    return [
        row(f"{ours}: compile time", compile_seed, ours, peer, most) for ours, peer, most in compiling
    ] + [
        row(f"built by {O2}: self-compile time", self_compile_from_seed, O2, peer, most)
        for peer, most in running
    ]


def other_rows() -> list[Row]:
    section = "Other comparisons"
    return [
        Row(
            section,
            "wasm -O2: compile time, the rest",
            "Cranelift",
            versus(compile_wasm, O2, "cranelift", ["lua", "zlib", "bzip2", "boolector"]),
        ),
        Row(section, "wasm -O2: run time", "Cranelift", versus(run_wasm, O2, "cranelift", REAL)),
        Row(
            section,
            "wasm -O2: run time of the workloads",
            "Cranelift",
            versus(run_wasm, O2, "cranelift", WORKLOADS),
        ),
        Row(
            section,
            "wasm -O2: run time of the SIMD workloads",
            "Cranelift",
            versus(run_wasm, O2, "cranelift", SIMD_WORKLOADS),
        ),
        Row(section, "C -O2: run time of the workloads", CLANG, versus(run_c, O2, CLANG, WORKLOADS)),
        Row(section, "C -O2: compile time of whole programs", CLANG, versus(compile_c, O2, CLANG, REAL)),
        Row(section, "C -O2: peak memory on sqlite3.c", CLANG_O0, sqlite_object(O2, CLANG_O0), "peak_mib"),
        Row(
            section,
            "C -O2: size, with our libc and without theirs",
            CLANG,
            versus(compile_c, O2, CLANG, REAL),
            "size",
        ),
        Row(section, "C -O0: run time", "tcc", versus(run_c, O0, "tcc", REAL)),
    ]


def aarch64_rows() -> list[Row]:
    section, large = "AArch64", ["sqlite", "esbuild"]
    times = {
        "wasm -O2: compile time": versus(compile_wasm, ARM_O2, O2, large),
        "wasm -O0: compile time": versus(compile_wasm, ARM_O0, O0, large),
        "C -O2: compile time of sqlite3.c": sqlite_object(ARM_O2, O2),
        "C -O0: compile time of sqlite3.c": sqlite_object(ARM_O0, O0),
    }
    rows = [Row(section, title, "x86-64", pairs, at_most=1.25) for title, pairs in times.items()]
    sizes = sqlite_object(ARM_O2, ARM_CLANG)
    return [*rows, Row(section, "C -O2: code size of sqlite3.c", ARM_CLANG, sizes, "code")]


def level_rows() -> list[Row]:
    rows = []
    for level in ["-O0", "-O1", "-Os", "-O3"]:
        builds = versus(compile_c, f"bootlift {level}", O2, REAL)
        rows += [
            Row("Levels", f"C {level}: compile time", "-O2", builds),
            Row("Levels", f"C {level}: run time", "-O2", versus(run_c, f"bootlift {level}", O2, REAL)),
            Row("Levels", f"C {level}: size", "-O2", builds, "size"),
        ]
    return rows


def shape_task(shape: Shape, size: int) -> Task:
    source = product_of(f"{shape.name} {size}.{shape.extension}")
    # A child's peak memory is never reported below its parent's, so the large text is made elsewhere.
    writer = Process(target=shape.save, args=(source, size))
    writer.start()
    writer.join()
    return command_task(f"compile {shape.name}, {size}", [*compiler(O2), "-w", str(source)])


def many_files_task(count: int) -> Task:
    """Each object lands in the working folder, where later runs find the earlier ones."""
    folder = product_of(f"{count} files")
    folder.mkdir(exist_ok=True)
    for number in range(count):
        (folder / f"unit{number}.c").write_text(f"int f{number}(int x) {{ return x + {number}; }}\n")
    listing = folder / "list"
    listing.write_text("".join(f"{folder.name}/unit{number}.c\n" for number in range(count)))
    return Task(f"compile {count} files apart", [*compiler(O2), "-c", f"@{listing}"])


def growth_rows() -> list[Row]:
    section, rows = f"Growth at {GROWTH} times the size", []
    for shape in SHAPES:
        pairs = {shape.name: (shape_task(shape, GROWTH * shape.size), shape_task(shape, shape.size))}
        rows += [
            Row(section, f"{shape.name}: compile time", f"size {shape.size}", pairs),
            Row(section, f"{shape.name}: peak memory", f"size {shape.size}", pairs, "peak_mib"),
        ]
    files = {"files": (many_files_task(GROWTH * FILES), many_files_task(FILES))}
    return [*rows, Row(section, "many files under -c: compile time", f"size {FILES}", files)]


def all_rows() -> list[Row]:
    WORK.mkdir(parents=True, exist_ok=True)
    return target_rows() + seed_rows() + other_rows() + aarch64_rows() + level_rows() + growth_rows()
