"""The commands with which each contender compiles and runs the programs.

A contender's name is its command, such as `clang -O2`, or an engine's name. A build's products lie in
WORK/BUILD/FORM-CONTENDER, where the form is `files`, `whole`, `wasm` or `simd`.
"""

import shutil
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

from corpus import FETCHED, READY_MADE, program, source
from measure import ROOT, WORK, Task, slug

HERE = Path(__file__).resolve().parent
# Copies of the build that is measured and of the one that `--against` names. A copy starts faster than the
# file that a linker wrote, by a tenth of a small compile, and stays the same while its original is rebuilt.
BOOTLIFT, OTHER = WORK / "this-bootlift", WORK / "other-bootlift"
NODE_PREFIX, NODE_PACKAGE = ROOT / "target/bench/node", "nodejs=26"
WASMTIME = ["cranelift", "winch"]
RUN_SECONDS, EMULATED_SECONDS = 20, 300


def compiler(contender: str) -> list[str]:
    """Adds the tool's path and one thread, and gives a peer the instructions that bootlift assumes."""
    tool, *options = contender.split()
    names_machine = any(option.startswith(("-march=", "--target=")) for option in options)
    machine = [] if names_machine else ["-march=x86-64-v2"]
    tools = {
        "bootlift": [str(BOOTLIFT), "-j1"],
        "other": [str(OTHER), "-j1"],
        "clang": ["clang-19", *machine],
        "gcc": ["gcc", *machine],
        "tcc": ["tcc"],
    }
    return (
        tools[tool] + options + (["--no-cache"] if tool == "bootlift" and "--backend=llvm" in options else [])
    )


def with_system_libc(contender: str) -> list[str]:
    return compiler(contender) + (["--libc=system"] if contender.startswith(("bootlift", "other")) else [])


def build_task(
    build: str, what: str, command: list[str], inputs: list[Path], needs: Task | None = None
) -> Task:
    product = WORK / slug(build) / slug(what)
    command = [*command, "-o", str(product)]
    return Task(f"build {build}, {what}", command, [needs] if needs else [], inputs, product)


def run_task(name: str, what: str, built: Task, engine: list[str] | None = None) -> Task:
    """An engine reports the cost of the run alone."""
    wanted = program(name)
    return Task(
        f"run {name}, {what}",
        [*(engine or []), str(built.product), *wanted.arguments],
        [built],
        stdout_sha256=wanted.stdout_sha256,
        result_file=wanted.result_file,
        reports_itself=engine is not None,
        cpu_limit=RUN_SECONDS,
    )


@cache
def compile_whole(contender: str, build: str) -> Task:
    """All files in one command, with the contender's usual libc."""
    command = [*compiler(contender), *source(build).arguments(), *([] if build == "hello" else ["-lm"])]
    return build_task(build, f"whole {contender}", command, source(build).inputs())


@cache
def run_whole(contender: str, name: str) -> Task:
    return run_task(name, f"whole {contender}", compile_whole(contender, program(name).build))


@cache
def compile_files(contender: str, build: str) -> Task:
    """An object for each file, against the system's libc."""
    command = [*with_system_libc(contender), "-c", *source(build).arguments()]
    return Task(
        f"build {build}, objects {contender}",
        command,
        inputs=source(build).inputs(),
        product=WORK / build / slug(f"objects {contender}"),
        fills_folder=True,
        is_measured_once=True,
    )


@cache
def compile_each_file(contender: str, build: str) -> Task:
    """The same, as a build tool would do it."""
    files, command = source(build).files, [*with_system_libc(contender), "-c", "-w", *source(build).flags]
    tool, script = Path(shutil.which(command[0]) or command[0]), HERE / "each_file.py"
    return Task(
        f"build {build}, each file {contender}",
        [sys.executable, "-B", str(script), *command, "--", *map(str, files)],
        inputs=[tool, script, *source(build).inputs()],
        product=WORK / build / slug(f"each file {contender}"),
        fills_folder=True,
        reports_itself=True,
    )


@cache
def link_files(contender: str, build: str) -> Task:
    compiled = compile_files(contender, build)
    objects = [f"{compiled.product}/{path.stem}.o" for path in source(build).files]
    command = [*with_system_libc(contender), *objects, "-lm"]
    return build_task(build, f"files {contender}", command, [], compiled)


@cache
def run_files(contender: str, name: str) -> Task:
    return run_task(name, f"files {contender}", link_files(contender, program(name).build))


@cache
def instruction_counter() -> Task:
    plugin = HERE / "count_instructions.c"
    return build_task("qemu", "counter.so", ["gcc", "-O2", "-shared", "-fPIC", str(plugin)], [plugin])


@cache
def run_emulated(contender: str, name: str) -> Task:
    plugin = instruction_counter()
    qemu = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-plugin", str(plugin.product)]
    task = run_task(name, f"files {contender}", link_files(contender, program(name).build), qemu)
    return replace(task, needs=[*task.needs, plugin], is_measured_once=True, cpu_limit=EMULATED_SECONDS)


@cache
def run_with_profile(contender: str, name: str) -> Task:
    """Any argument makes a driver take its input for training."""
    counting, folder = (
        compile_whole(f"{contender} --profile", name),
        WORK / name / slug(f"counts {contender}"),
    )
    command = [str(counting.product), "training"]
    training = Task(f"train {name}, {contender}", command, [counting], product=folder, fills_folder=True)
    profile = ["--use-profile", str(folder / "bootlift.profile")]
    command = [*compiler(contender), *profile, *source(name).arguments(), "-lm"]
    what = f"whole {contender} --use-profile"
    return run_task(name, what, build_task(name, what, command, [], training))


@cache
def compile_sqlite_object(contender: str) -> Task:
    amalgamation = replace(source("sqlite"), files=source("sqlite").files[:1])
    command = [*compiler(contender), "-c", *amalgamation.arguments()]
    return build_task("sqlite", f"sqlite3.o {contender}", command, amalgamation.files)


@cache
def compile_module(build: str, form: str) -> Task:
    command = ["clang-19", "--target=wasm32-wasi", "-O2", "-Wl,--strip-debug", "-Wl,-z,stack-size=1048576"]
    command += ["-msimd128"] if form == "simd" else []
    command += [*source(build).arguments(), *source(build).wasi_flags]
    return build_task(build, f"{form}.wasm", command, source(build).inputs())


def wasmtime(strategy: str, action: str) -> list[str]:
    return [sys.executable, "-B", str(HERE / "wasmtime_peer.py"), strategy, action]


@cache
def translate(contender: str, build: str, form: str) -> Task:
    """From wasm to machine code."""
    made = None if build in READY_MADE else compile_module(build, form)
    module = made.product if made and made.product else FETCHED / f"{build}.wasm"
    what = f"{form} {contender}"
    if contender not in WASMTIME:
        return build_task(build, what, [*compiler(contender), "--dir", ".::/", str(module)], [module], made)
    inputs = [module, HERE / "wasmtime_peer.py", ROOT / "target/python/installed"]
    task = build_task(build, what, [*wasmtime(contender, "compile"), str(module)], inputs, made)
    return replace(task, reports_itself=True)


@cache
def from_conda(prefix: Path, package: str) -> list[Task]:
    """Nothing if it is there."""
    command = ["micromamba", "create", "-q", "-y", "-p", str(prefix), "-c", "conda-forge", package]
    return [] if (prefix / "bin").exists() else [Task(f"install {package} from conda-forge", command)]


@cache
def run_module(contender: str, name: str, form: str) -> Task:
    build, what = program(name).build, f"{form} {contender}"
    if contender != "v8":
        engine = wasmtime(contender, "run") if contender in WASMTIME else None
        return run_task(name, what, translate(contender, build, form), engine)
    # The optimizing compiler finishes every function before the run starts.
    node = NODE_PREFIX / "bin/node"
    engine = [str(node), "--no-warnings", "--no-liftoff", "--no-wasm-lazy-compilation", "--single-threaded"]
    task = run_task(name, what, compile_module(build, form), [*engine, str(HERE / "v8_peer.mjs")])
    return replace(task, needs=[*from_conda(NODE_PREFIX, NODE_PACKAGE), *task.needs])


def compile_wasm(contender: str, name: str) -> Task:
    return translate(contender, name, "wasm")


def run_wasm(contender: str, name: str) -> Task:
    return run_module(contender, name, "wasm")


def run_simd(contender: str, name: str) -> Task:
    return run_module(contender, name, "simd")
