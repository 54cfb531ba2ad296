"""The ways in which a case is built and run."""

import os
import resource
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
KEPT = ROOT / "target" / "differential"
HOST, AARCH64, WASM = "x86_64-linux", "aarch64-linux", "wasm32-wasip1"
LAUNCHERS = {
    HOST: [],
    AARCH64: ["qemu-aarch64"],
    WASM: ["node", "--no-warnings", f"{ROOT}/scripts/run-wasi.mjs"],
}
PROFILE = "bootlift.profile"
BUILD_SECONDS, RUN_SECONDS = 120, 20


class Failed(Exception):
    """A command did not end well."""


def run(command: list[str], seconds: int = BUILD_SECONDS) -> bytes:
    """Gives the command's output. The limit is on processor time, so that a busy machine changes no verdict."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        resource.prlimit(process.pid, resource.RLIMIT_CPU, (seconds, seconds))
        output, errors = process.communicate()
    if process.returncode != 0:
        message = errors.decode(errors="replace").strip()[:400]
        raise Failed(f"{Path(command[0]).name} ends with {process.returncode}: {message}")
    return output


def own_build(target: str) -> list[str]:
    """The command of a bootlift that runs on the target. `scripts/build-aarch64` makes the one for AArch64."""
    if target == HOST:
        return [os.environ["BOOTLIFT"]]
    return [*LAUNCHERS[target], "-L", "/usr/aarch64-linux-gnu", os.environ["BOOTLIFT_AARCH64"]]


@dataclass(frozen=True)
class Setting:
    flags: str
    # Unless it is asked for by name, it gets one seed in this many. With zero it gets none, but for
    # loops, which have shares of their own.
    stride: int
    target: str = HOST
    # What turns bootlift's output into a program for this machine, and the name of that output.
    finisher: str = ""
    intermediate: str = ""
    # "wasm" or "c", if it is only for that kind of case.
    only: str = ""
    # Whether the program is first built to count, and run, and then built with that profile.
    is_trained: bool = False
    # Whether `bootlift run` compiles each function at its first call.
    is_on_demand: bool = False
    # Whether a module is the whole program, as `commands.py` makes it.
    is_command: bool = False

    def harness(self, source: Path) -> str:
        """The input that stands for a C file which every case has: an object that is built once, if one will do."""
        if self.intermediate.endswith(".c"):
            return str(source)
        if not Path(name := f"{source.stem}-{self.target}.o").exists():
            run([os.environ["BOOTLIFT"], f"--target={self.target}", "-c", str(source), "-o", name])
        return name

    def options(self) -> list[str]:
        uncached = ["--no-cache"] if self.is_on_demand or "--backend=llvm" in self.flags else []
        return [f"--target={self.target}", "-w", "--verify", "-j1", *uncached, *self.flags.split()]

    def build(self, inputs: list[str]) -> None:
        run([os.environ["BOOTLIFT"], *self.options(), *inputs, "-o", self.intermediate or "program"])

    def execute(self, inputs: list[str]) -> bytes:
        """Builds and runs a program in the working folder."""
        if self.is_on_demand:
            libraries = [f"-l:{name}" for name in inputs[1:]]
            words = ["run", "--compile=on-demand", *self.options(), "-j2", "-L.", *libraries, inputs[0]]
            return run([*own_build(self.target), *words], BUILD_SECONDS)
        if self.is_trained:
            Path(PROFILE).unlink(missing_ok=True)
            self.build(["--profile", *inputs])
            run([*LAUNCHERS[self.target], "./program"], RUN_SECONDS)
        self.build(["--use-profile", PROFILE, *inputs] if self.is_trained else inputs)
        if not self.finisher:
            return run([*LAUNCHERS[self.target], "./program"], RUN_SECONDS)
        tool, *flags = self.finisher.split()
        run(
            [
                os.environ["BOOTLIFT"] if tool == "bootlift" else tool,
                self.intermediate,
                *flags,
                "-o",
                "program",
            ]
        )
        return run(["./program"], RUN_SECONDS)


SETTINGS = {
    "O0": Setting("-O0", 1),
    "O2": Setting("-O2", 1),
    "O1": Setting("-O1 -g", 20),
    "O3": Setting("-O3 -fPIC", 10),
    "Os": Setting("-Os", 20),
    "sse": Setting("-O2 -mno-avx", 0, only="c"),
    "sse-registers": Setting("-O3 -mno-avx --registers=6", 0, only="c"),
    "v3": Setting("-O2 -march=x86-64-v3", 5),
    "v1": Setting("-O2 -march=x86-64", 10),
    "v3-O0": Setting("-O0 -march=x86-64-v3 --registers=6", 20),
    "v3-O3": Setting("-O3 -march=x86-64-v3", 0),
    "v3-registers": Setting("-O2 -march=x86-64-v3 --registers=6", 0),
    "native": Setting("-O3 -march=native", 0),
    "registers": Setting("-O2 --registers=6", 1),
    "memory": Setting("-O2 --registers=0", 20),
    "checks": Setting("-O2 --bounds-checks", 5, only="wasm"),
    "profile": Setting("-O2", 5, is_trained=True),
    "profile-registers": Setting("-O3 --registers=6", 20, is_trained=True),
    "run": Setting("-O2", 5, only="wasm", is_on_demand=True),
    "aarch64-run": Setting("-O2", 0, AARCH64, only="wasm", is_on_demand=True),
    "aarch64": Setting("-O2", 10, AARCH64),
    "aarch64-O0": Setting("-O0", 20, AARCH64),
    "aarch64-O3": Setting("-O3", 0, AARCH64),
    "aarch64-registers": Setting("-O2 --registers=6", 20, AARCH64),
    "aarch64-checks": Setting("-O2 --bounds-checks", 40, AARCH64, only="wasm"),
    "aarch64-profile": Setting("-O2", 40, AARCH64, is_trained=True),
    "llvm": Setting("-O2 --backend=llvm", 10),
    "llvm-parts": Setting("-O3 --backend=llvm --part-size=1000 -march=x86-64-v3", 40),
    "llvm-command": Setting("-O2 --backend=llvm -march=x86-64-v3", 20, only="wasm", is_command=True),
    "llvm-aarch64-command": Setting("-O3 --backend=llvm", 80, AARCH64, only="wasm", is_command=True),
    "llvm-aarch64": Setting("-O2 --backend=llvm", 40, AARCH64),
    "tcc": Setting("-O2", 10, finisher="tcc -w -lm", intermediate="printed.c"),
    "gcc": Setting("-O2", 80, finisher="gcc -O2 -w -lm", intermediate="printed.c"),
    "clang": Setting("-O2", 80, finisher="clang-19 -O2 -w -lm", intermediate="printed.c", only="wasm"),
    "wasm": Setting("-O2", 10, WASM, only="c"),
    "wasm-O0": Setting("-O0", 20, WASM, only="c"),
    "wasm-simd": Setting("-O2 -msimd128", 0, WASM, only="c"),
    "round-trip": Setting("-O2", 10, WASM, "bootlift --verify -j1", "program.wasm", only="c"),
}
