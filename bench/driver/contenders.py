"""The programs, and the commands with which each contender compiles and runs them."""

import json
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from measure import Task, sha256

ROOT = Path(__file__).resolve().parents[2]
FETCHED = ROOT / "target/programs"
WORK = ROOT / "target/bench/work"
BOOTLIFT = str(ROOT / "target/release/bootlift")
# Copies of this build and of the one that `--against` names. A copy starts faster than the file that a linker
# wrote, by a tenth of a small compile, so both sides must be one.
THIS, OTHER = WORK / "this-bootlift", WORK / "other-bootlift"
ESBUILD_SHA256 = "22436d562de0e19195f0b06b791a6174f3f4d66f92f2cd4081f2332a0959e699"
YOSYS_SHA256 = "6d36cdb1dfdac396c87d2116a8a5a8d56db6c82f5d36267ff43936c32b6f4e68"

REAL = ["lua", "sqlite", "zlib", "bzip2"]
WORKLOADS = ["floats", "calls", "allocation"]
SIMD_WORKLOADS = ["matrix", "hash", "scan"]
WASMTIME = ["cranelift", "winch"]


@dataclass(frozen=True)
class Program:
    flags: list[str]
    sources: list[str]
    stdout_sha256: str
    arguments: tuple[str, ...] = ()
    result_file: str | None = None


@cache
def program(name: str) -> Program:
    if name == "yosys":
        script = "synth_ice40 -top top -json top.json"
        return Program([], [], YOSYS_SHA256, ("-q", "-p", script, "top.v"), "top.json")
    if name == "esbuild":
        return Program([], [], ESBUILD_SHA256, ("/in.ts", "--minify", "--target=es2017"))
    if name in WORKLOADS + SIMD_WORKLOADS:
        source = ROOT / f"bench/workloads/{name}.c"
        return Program([], [str(source)], sha256(source.with_suffix(".out").read_bytes()))
    if name == "hello":
        return Program([], [str(ROOT / "examples/hello.c")], "")
    entry = json.loads((ROOT / "bench/programs/manifest.json").read_text())[name]
    folder = FETCHED / "src" / name
    flags = [f"-I{folder / path}" for path in entry["include_dirs"]] + [
        f"-D{text}" for text in entry["defines"]
    ]
    sources = [str(folder / path) for path in entry["sources"]] + [
        str(ROOT / "bench/programs" / entry["driver"])
    ]
    return Program(flags, sources, sha256(entry["expected_stdout"].encode()))


def product_of(name: str) -> Path:
    return WORK / "-".join(name.replace(",", "").replace("=", "").split())


def compiler(contender: str) -> list[str]:
    """A contender's name is its command, but for the tool's path and one thread."""
    tool, *options = contender.split()
    tools = {
        "bootlift": [BOOTLIFT, "-j1"],
        "this": [str(THIS), "-j1"],
        "other": [str(OTHER), "-j1"],
        "clang": ["clang-19"],
        "tcc": ["tcc"],
    }
    return tools[tool] + options


def command_task(name: str, command: list[str], needs: Task | None = None) -> Task:
    product = product_of(name)
    return Task(name, [*command, "-o", str(product)], needs, product=product)


@cache
def compile_c(contender: str, name: str) -> Task:
    source = program(name)
    libraries = [] if name == "hello" else ["-lm"]
    command = [*compiler(contender), "-w", *source.flags, *source.sources, *libraries]
    return command_task(f"compile {name} from C, {contender}", command)


@cache
def compile_sqlite_object(contender: str) -> Task:
    source = program("sqlite")
    command = [*compiler(contender), "-w", "-c", *source.flags, source.sources[0]]
    return command_task(f"compile sqlite3.c, {contender}", command)


@cache
def run_c(contender: str, name: str) -> Task:
    built = compile_c(contender, name)
    return Task(f"run {name} from C, {contender}", [str(built.product)], built, program(name).stdout_sha256)


@cache
def module(name: str) -> tuple[str, Task | None]:
    """The path of a program's wasm, and the task that makes it, if one must."""
    if name not in WORKLOADS + SIMD_WORKLOADS:
        return str(FETCHED / f"{name}.wasm"), None
    command = ["clang-19", "--target=wasm32-wasi", "-O2", "-Wl,--strip-debug", *program(name).sources]
    task = command_task(f"{name}.wasm", command + (["-msimd128"] if name in SIMD_WORKLOADS else []))
    return str(task.product), task


def wasmtime(strategy: str, action: str) -> list[str]:
    return [sys.executable, "-B", str(Path(__file__).with_name("wasmtime_peer.py")), strategy, action]


@cache
def compile_wasm(contender: str, name: str) -> Task:
    title = f"compile {name} from wasm, {contender}"
    path, needs = module(name)
    if contender not in WASMTIME:
        return command_task(title, [*compiler(contender), "--dir", ".::/", path], needs)
    product = product_of(title)
    command = [*wasmtime(contender, "compile"), path, str(product)]
    return Task(title, command, needs, product=product, reports_itself=True)


@cache
def run_wasm(contender: str, name: str) -> Task:
    built, source = compile_wasm(contender, name), program(name)
    is_peer = contender in WASMTIME
    command = [*(wasmtime(contender, "run") if is_peer else []), str(built.product), *source.arguments]
    title = f"run {name} from wasm, {contender}"
    return Task(title, command, built, source.stdout_sha256, None, is_peer, source.result_file)


@cache
def self_compile(stage: str) -> Task:
    folder = ROOT / "target/bootstrap"
    tool = [BOOTLIFT, "-j1"] if stage == "stage0" else [str(folder / stage)]
    return command_task(f"compile bootlift.wasm, {stage}", [*tool, str(folder / "bootlift.wasm")])
