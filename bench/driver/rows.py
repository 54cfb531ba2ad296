"""The comparisons with the peers, by section."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from multiprocessing import Process

from contenders import (
    build_task,
    compile_each_file,
    compile_files,
    compile_sqlite_object,
    compile_wasm,
    compile_whole,
    compiler,
    run_emulated,
    run_files,
    run_simd,
    run_wasm,
    run_whole,
    run_with_profile,
)
from corpus import FOUR, LIBRARIES, LOOPS, SHIPPED
from linking import linking_rows
from measure import WORK, Task, slug
from release import release_rows
from row import Pairing, Row, in_section, versus
from seed import compile_seed, self_compile, self_compile_from_seed
from shapes import SHAPES, Shape
from starting import starting_rows

O0, O2, V3 = "bootlift -O0", "bootlift -O2", "bootlift -O2 -march=x86-64-v3"
O3_V3, CLANG_O3_V3 = "bootlift -O3 -march=x86-64-v3", "clang -O3 -march=x86-64-v3"
CLANG, CLANG_O0, GCC = "clang -O2", "clang -O0", "gcc -O2"
ARM_O0, ARM_O2 = f"{O0} --target=aarch64-linux", f"{O2} --target=aarch64-linux"
ARM_CLANG = f"{CLANG} --target=aarch64-linux-gnu"
LARGE = ["sqlite", "esbuild"]
SEED_SECTION = "bootlift.c"
GROWTH = 10
FILES = 2000
PAUSE_SECONDS = 10
# It cannot compile the others.
FOR_TCC = [name for name in LIBRARIES if name not in ("opus", "box2d", "brotli")]


def sqlite_object(name: str, title: str, peer: str, ours: str, theirs: str, most: float | None) -> Row:
    pairing = versus(lambda contender, _: compile_sqlite_object(contender), ours, theirs)
    return Row(name, title, peer, pairing, ["sqlite"], most)


def with_and_without_profile(name: str) -> tuple[Task, Task]:
    return run_with_profile(O2, name), run_whole(O2, name)


def c_rows() -> list[Row]:
    at_o2, at_o3 = versus(run_files, O2, CLANG), versus(run_files, O3_V3, CLANG_O3_V3)
    gcc = versus(run_files, O2, GCC)
    whole = versus(run_whole, f"{O2} --libc=system", f"{CLANG} -flto -fuse-ld=lld")
    return [
        Row("libraries", "Libraries, -O2", CLANG, at_o2, LIBRARIES, 0.97, 1.15),
        Row("shipped", "Libraries with their intrinsics, -O2", CLANG, at_o2, SHIPPED, 1.05, 1.25),
        Row("loops-O2", "Loops, -O2", CLANG, at_o2, LOOPS, 1),
        Row("loops-sse", "Loops, -O2 -mno-avx", CLANG, versus(run_files, f"{O2} -mno-avx", CLANG), LOOPS, 1),
        Row("loops-O3", "Loops, -O3 -march=x86-64-v3", CLANG_O3_V3, at_o3, LOOPS, 1.1),
        Row("libraries-O3", "Libraries, -O3 -march=x86-64-v3", CLANG_O3_V3, at_o3, LIBRARIES),
        Row("libraries-lto", "Libraries as whole programs, -O2", f"{CLANG} -flto", whole, LIBRARIES),
        Row("libraries-gcc", "Libraries, -O2", GCC, gcc, LIBRARIES),
        Row("loops-gcc", "Loops, -O2", GCC, gcc, LOOPS),
        Row("profile", "With a profile, -O2", "without", with_and_without_profile, ["lua", "sqlite"], 0.9),
    ]


def wasm_rows() -> list[Row]:
    def against(peer: str, suffix: str) -> list[Row]:
        scalar, simd = versus(run_wasm, V3, peer.lower()), versus(run_simd, V3, peer.lower())
        return [
            Row(f"wasm-libraries{suffix}", "Libraries", peer, scalar, LIBRARIES),
            Row(f"simd-libraries{suffix}", "Libraries with SIMD", peer, simd, LIBRARIES),
            Row(f"wasm-loops{suffix}", "Loops", peer, scalar, LOOPS),
            Row(f"simd-loops{suffix}", "Loops with SIMD", peer, simd, LOOPS),
        ]

    libraries, simd_libraries, loops, simd_loops = against("Cranelift", "")
    return [
        replace(libraries, at_most=0.7, each_at_most=1),
        replace(simd_libraries, at_most=0.7, each_at_most=1),
        replace(loops, at_most=0.5),
        simd_loops,
        *against("V8", "-v8"),
    ]


def aarch64_rows() -> list[Row]:
    def module_time(level: str, ours: str) -> Row:
        pairing = versus(compile_wasm, ours, f"bootlift {level}")
        return Row(
            f"aarch64-wasm-compile{level}", f"wasm {level}: compile time", "x86-64", pairing, LARGE, 1.25
        )

    def c_time(level: str, ours: str) -> Row:
        title = f"C {level}: compile time of sqlite3.c"
        return sqlite_object(f"aarch64-c-compile{level}", title, "x86-64", ours, f"bootlift {level}", 1.25)

    sizes, runs = versus(compile_files, ARM_O2, ARM_CLANG), versus(run_emulated, ARM_O2, ARM_CLANG)
    count = partial(Row, peer=CLANG, pairing=runs, at_most=1.1, metric="instructions")
    return [
        Row("aarch64-size", "Libraries, -O2: code size", CLANG, sizes, LIBRARIES, 1.05, metric="code"),
        count("aarch64-libraries", "Libraries, -O2: instructions run", programs=LIBRARIES),
        count("aarch64-loops", "Loops, -O2: instructions run", programs=LOOPS),
        *(row(*build) for row in (module_time, c_time) for build in [("-O2", ARM_O2), ("-O0", ARM_O0)]),
    ]


def compile_rows() -> list[Row]:
    def each(name: str, title: str, peer: str, pairing: Pairing, programs: list[str], most: float) -> Row:
        return Row(name, title, peer, pairing, programs, most, most)

    def cold(contender: str, _: str) -> Task:
        task = compile_sqlite_object(contender)
        return replace(task, name=f"{task.name}, cold", pause=PAUSE_SECONDS, samples=[])

    files_o2, files_o0 = versus(compile_each_file, O2, CLANG), versus(compile_each_file, O0, "tcc")
    modules_o2, modules_o0 = versus(compile_wasm, O2, "cranelift"), versus(compile_wasm, O0, "winch")
    large, small = [*LARGE, "yosys"], ["lua", "zlib", "bzip2", "boolector"]
    return [
        Row("files-O2", "Libraries, a process for each file, -O2", CLANG, files_o2, LIBRARIES, 1 / 30),
        Row("files-O0", "Libraries, a process for each file, -O0", "tcc", files_o0, FOR_TCC, 1.1),
        sqlite_object("c-compile-O0", "sqlite3.c, -O0", "tcc", O0, "tcc", 1.3),
        Row("c-compile-cold", "sqlite3.c, -O0, after a pause", "tcc", versus(cold, O0, "tcc"), ["sqlite"]),
        sqlite_object("c-compile-O2", "sqlite3.c, -O2", CLANG_O0, O2, CLANG_O0, 0.35),
        each("wasm-compile-O2", "Large modules, -O2", "Cranelift", modules_o2, large, 1 / 8),
        each("wasm-compile-small", "Small modules, -O2", "Cranelift", modules_o2, small, 1 / 6),
        each("wasm-compile-O0", "Modules, -O0", "Winch", modules_o0, [*LARGE, *small], 1 / 1.5),
    ]


def target_rows() -> list[Row]:
    def cranelift(name: str, what: str, pairing: Pairing, programs: list[str], most: float) -> Row:
        metric = "peak_mib" if "memory" in what else "cpu"
        return Row(name, f"wasm -O2: {what}", "Cranelift", pairing, programs, most, most, metric)

    compiling, running = versus(compile_wasm, O2, "cranelift"), versus(run_wasm, O2, "cranelift")
    winch_running = versus(run_wasm, O0, "winch")
    hello, threads = versus(compile_whole, "bootlift", "tcc"), versus(compile_wasm, f"{O2} -j2", O2)
    return [
        cranelift("esbuild-run", "run time of esbuild", running, ["esbuild"], 1),
        Row("wasm-run-O0", "wasm -O0: run time", "Winch", winch_running, FOUR, 1),
        cranelift("esbuild-memory", "peak memory on esbuild", compiling, ["esbuild"], 0.5),
        # Cranelift takes longer than `measure.MOST_SECONDS` over it, and so compiles it only once.
        cranelift("yosys-memory", "peak memory on yosys", compiling, ["yosys"], 0.5),
        cranelift("yosys-run", "run time of yosys", running, ["yosys"], 1),
        Row("c-run-O0", "C -O0: run time", CLANG_O0, versus(run_whole, O0, CLANG_O0), FOUR, 1),
        Row("hello", "hello world, source to executable", "tcc", hello, ["hello"], 2),
        Row("threads", "esbuild at -j2: wall time", "-j1", threads, ["esbuild"], 1 / 1.7, metric="wall"),
    ]


def seed_rows() -> list[Row]:
    def row(title: str, task: Callable[[str, str], Task], ours: str, peer: str, most: float | None) -> Row:
        return Row("seed", title, peer, versus(task, ours, peer), ["bootlift.c"], most)

    compiling = [(O0, CLANG_O0, 0.25), (O0, "tcc", None), (O2, CLANG_O0, None), (O2, CLANG, None)]
    running = [(CLANG_O0, 0.4), (CLANG, 1.2), ("tcc", None)]
    stages = versus(self_compile, "stage1", "stage0")
    return [
        *(row(f"{ours}: compile time", compile_seed, ours, peer, most) for ours, peer, most in compiling),
        *(row(f"built by {O2}: self-compile time", self_compile_from_seed, O2, *peer) for peer in running),
        Row("stage1", "stage1 compiling bootlift.wasm", "stage0 -j1", stages, ["bootlift.wasm"], 1.5),
    ]


def other_rows() -> list[Row]:
    builds = versus(compile_whole, O2, CLANG)
    at_v2 = versus(run_wasm, O2, "cranelift")
    memory = sqlite_object("c-memory", "C -O2: peak memory on sqlite3.c", CLANG_O0, O2, CLANG_O0, None)
    return [
        Row("wasm-libraries-v2", "wasm -O2: run time of the libraries", "Cranelift", at_v2, LIBRARIES),
        Row("c-compile-whole", "C -O2: compile time of whole programs", CLANG, builds, FOUR),
        replace(memory, metric="peak_mib"),
        Row("c-size", "C -O2: size, with our libc and without theirs", CLANG, builds, FOUR, metric="size"),
        Row("c-run-tcc", "C -O0: run time", "tcc", versus(run_whole, O0, "tcc"), FOUR),
    ]


def level_rows() -> list[Row]:
    rows = []
    for level in ["-O0", "-O1", "-Os", "-O3"]:
        name, ours = f"level{level}", f"bootlift {level}"
        builds = versus(compile_whole, ours, O2)
        rows += [
            Row(name, f"C {level}: compile time", "-O2", builds, FOUR),
            Row(name, f"C {level}: run time", "-O2", versus(run_whole, ours, O2), FOUR),
            Row(name, f"C {level}: size", "-O2", builds, FOUR, metric="size"),
        ]
    return rows


@cache
def shape_task(shape: Shape, size: int) -> Task:
    source = WORK / slug(f"{shape.name} {size}.{shape.extension}")
    # A child's peak memory is never reported below its parent's, so the large text is made elsewhere.
    writer = Process(target=shape.save, args=(source, size))
    writer.start()
    writer.join()
    return build_task(shape.name, f"size {size}", [*compiler(O2), "-w", str(source)], [source])


def many_files_task(count: int) -> Task:
    """Each object lands in the working folder, where later runs find the earlier ones."""
    folder = WORK / f"{count}-files"
    folder.mkdir(exist_ok=True)
    for number in range(count):
        (folder / f"unit{number}.c").write_text(f"int f{number}(int x) {{ return x + {number}; }}\n")
    listing = folder / "list"
    listing.write_text("".join(f"{folder.name}/unit{number}.c\n" for number in range(count)))
    return Task(f"compile {count} files apart", [*compiler(O2), "-c", f"@{listing}"])


def growth_rows() -> list[Row]:
    def row(name: str, task: Callable[[int], Task], size: int) -> Row:
        title = f"{name}: compile time"
        return Row("growth", title, f"size {size}", lambda _: (task(GROWTH * size), task(size)), [name])

    rows = []
    for shape in SHAPES:
        time = row(shape.name, partial(shape_task, shape), shape.size)
        rows += [time, replace(time, title=f"{shape.name}: peak memory", metric="peak_mib")]
    return [*rows, row("many files under -c", many_files_task, FILES)]


def rows_against_peers() -> list[Row]:
    return [
        *in_section("Compile time", compile_rows() + linking_rows()),
        *in_section("bootlift run: wall time, on all cores", starting_rows()),
        *in_section("Run time of C", c_rows()),
        *in_section("Run time of wasm, at -O2 -march=x86-64-v3", wasm_rows()),
        *in_section("Through LLVM", release_rows()),
        *in_section("AArch64", aarch64_rows()),
        *in_section("Targets", target_rows()),
        *in_section(SEED_SECTION, seed_rows()),
        *in_section("Other comparisons", other_rows()),
        *in_section("Levels", level_rows()),
        *in_section(f"Growth at {GROWTH} times the size", growth_rows()),
    ]
