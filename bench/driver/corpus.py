"""The programs: what each is built from, how it is run, and what it must print."""

import json
import subprocess
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from measure import ROOT, sha256

FETCHED = ROOT / "target/programs"
DRIVERS = ROOT / "bench/programs"
MANIFEST = json.loads((DRIVERS / "manifest.json").read_text())
ESBUILD_SHA256 = "22436d562de0e19195f0b06b791a6174f3f4d66f92f2cd4081f2332a0959e699"
# Each job's design, and the hash of its netlist.
YOSYS_JOBS = {
    "yosys": ("top.v", "6d36cdb1dfdac396c87d2116a8a5a8d56db6c82f5d36267ff43936c32b6f4e68"),
    "yosys-wide": ("wide.v", "c8b1ef0ca28f30e0c68a84a8017f0512ea8ea25d614e4c608ab14753bcadb7bd"),
}
# The option with which a module only prints its version, and the hash of that.
VERSIONS = {
    "yosys-version": ("-V", "11c9d7243ed430980275c9590f147549b99e255ae2253554a87e11b6af680658"),
    "esbuild-version": ("--version", "c0472ebd5e87101546086b873029c8e6b5b99460b97c596aa992fccbfb52027a"),
}
# A fused multiply-add would change the results.
EXACT = "-ffp-contract=off"

# Each file of loops, by the name of its build. Beside it lies the line that each of its loops prints.
LOOP_FILES = {
    "loops": ROOT / "bench/loops/loops.c",
    "held-out-loops": ROOT / "bench/loops/held-out/loops.c",
}
LOOP_OUTPUTS = {
    line.split()[0]: (build, line)
    for build, path in LOOP_FILES.items()
    for line in path.with_suffix(".out").read_text().splitlines(keepends=True)
}

LIBRARIES: list[str] = list(MANIFEST)
# Behind a library's name, it leaves on the intrinsics that the library would use.
AS_SHIPPED = "-simd"
SHIPPED = [name + AS_SHIPPED for name in LIBRARIES if "portable" in MANIFEST[name]]
LOOPS = list(LOOP_OUTPUTS)
# For the rows that are not about how good optimized code is.
FOUR = ["lua", "sqlite", "zlib", "bzip2"]
READY_MADE = ["esbuild", "boolector", "yosys"]
HELD_OUT = {name for name in LIBRARIES if MANIFEST[name]["driver"].startswith("held-out/")} | {
    name for name in LOOPS if LOOP_OUTPUTS[name][0] == "held-out-loops"
}


@dataclass(frozen=True)
class Source:
    files: list[Path]
    flags: list[str] = field(default_factory=list)
    # Our own, since a package's change only with its version.
    headers: list[Path] = field(default_factory=list)
    wasi_flags: list[str] = field(default_factory=list)

    def arguments(self) -> list[str]:
        return ["-w", *self.flags, *map(str, self.files)]

    def inputs(self) -> list[Path]:
        return self.files + self.headers


@dataclass(frozen=True)
class Program:
    # The name of its source or its ready-made module. Loops share one.
    build: str
    stdout_sha256: str
    arguments: tuple[str, ...] = ()
    result_file: str | None = None


def library_source(build: str) -> Source:
    name = build.removesuffix(AS_SHIPPED)
    entry, folder = MANIFEST[name], FETCHED / "src" / name
    if not folder.exists():
        subprocess.run([ROOT / "scripts/programs", "--source", name], check=True)
    found = [path for pattern in entry["sources"] for path in sorted(folder.glob(pattern))]
    files = [path for path in found if path.name not in entry.get("skip", [])]
    flags = [f"-I{folder / path}" for path in entry["include_dirs"]]
    flags += [f"-D{text}" for text in entry["defines"]] + (entry.get("portable", []) if name == build else [])
    # It holds the headers that the library's own build would write.
    configuration = DRIVERS / f"{name}-include"
    if configuration.exists():
        flags.append(f"-I{configuration}")
    headers = sorted([*DRIVERS.glob("*.h"), *configuration.glob("*.h")])
    wasi_flags = [f"-I{DRIVERS / 'wasi-include'}", *entry.get("clang_wasi_flags", [])]
    return Source([*files, DRIVERS / entry["driver"]], [EXACT, *flags], headers, wasi_flags)


@cache
def source(build: str) -> Source:
    if build == "hello":
        return Source([ROOT / "examples/hello.c"])
    if build in LOOP_FILES:
        return Source([LOOP_FILES[build]], [EXACT], [ROOT / "bench/loops/harness.h", DRIVERS / "common.h"])
    return library_source(build)


def program(name: str) -> Program:
    if name in YOSYS_JOBS:
        (design, netlist), script = YOSYS_JOBS[name], "synth_ice40 -top top -json top.json"
        return Program("yosys", netlist, ("-q", "-p", script, design), "top.json")
    if name in VERSIONS:
        option, printed = VERSIONS[name]
        return Program(name.removesuffix("-version"), printed, (option,))
    if name == "esbuild":
        return Program(name, ESBUILD_SHA256, ("/in.ts", "--minify", "--target=es2017"))
    if name in LOOP_OUTPUTS:
        build, line = LOOP_OUTPUTS[name]
        return Program(build, sha256(line.encode()), (name,))
    return Program(name, sha256(MANIFEST[name.removesuffix(AS_SHIPPED)]["expected_stdout"].encode()))
