"""csmith's programs, against gcc's builds of them, or for wasm against clang's."""

import os
from pathlib import Path
from random import Random

from cases import Cases, remembered
from settings import AARCH64, HOST, LAUNCHERS, SETTINGS, WASM, Failed, Setting, run

REFERENCES = {
    HOST: ["gcc"],
    AARCH64: ["aarch64-linux-gnu-gcc", "-static"],
    WASM: ["clang-19", "--target=wasm32-wasi"],
}
HEADERS = "-I" + os.environ.get("CSMITH_INCLUDE", "/usr/include/csmith")
# Many programs never end. This ends one that has used a tenth of a second on this machine, and it is skipped.
STOPWATCH = """
#include <sys/time.h>
__attribute__((constructor)) static void stop_soon(void) {
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 100000}, 0);
}
"""
REFERENCE_SECONDS = 5
# Each seed turns some of these on, so that what remains comes close together. Without volatile objects, for one,
# the optimizer may do far more.
SWITCHES = ["--no-volatiles", "--no-pointers", "--no-jumps", "--no-structs", "--no-arrays", "--inline-function"]
# Removing lines must not add undefined behaviour, and these are the likely ways.
CHECKS = ["-Werror=return-type", "-Werror=uninitialized", "-Werror=maybe-uninitialized"]


class Programs(Cases):
    extension = "c"
    removable = "    "
    fillers = ("",)

    def __init__(self) -> None:
        self.version = run(["csmith", "--version"]).decode()

    def generate(self, seed: int) -> str:
        random = Random(seed)
        command = ["csmith", "--seed", str(seed), "--quiet", "--max-funcs", str(random.randint(2, 8))]
        command += [switch for switch in SWITCHES if random.random() < 0.25]
        return remembered(f"{self.version} {command}", lambda: run(command)).decode()

    def is_valid(self, text: str) -> bool:
        Path("case.c").write_text(text)
        try:
            run(["gcc", "-S", *CHECKS, HEADERS, "case.c"])
        except Failed:
            return False
        return True

    def expect(self, text: str, setting: Setting) -> bytes:
        def answer() -> bytes:
            if setting.target != HOST and not self.expect(text, SETTINGS["O0"]):
                return b""
            Path("case.c").write_text(text + STOPWATCH if setting.target == HOST else text)
            run([*REFERENCES[setting.target], "-w", HEADERS, "case.c", "-o", "reference"])
            try:
                return run([*LAUNCHERS[setting.target], "./reference"], REFERENCE_SECONDS)
            except Failed:
                return b""

        return remembered(setting.target + text, answer)

    def execute(self, text: str, setting: Setting) -> bytes:
        Path("case.c").write_text(text)
        return setting.execute([HEADERS, "case.c"])

    def describe(self, expected: bytes, actual: bytes) -> str:
        return f"it prints {actual!r} for {expected!r}"
