"""csmith's programs, against gcc's builds of them, or for wasm against clang's."""

import os
from pathlib import Path

from cases import Cases, remembered
from settings import AARCH64, HOST, LAUNCHERS, WASM, Failed, Setting, run

REFERENCES = {
    HOST: ["gcc", "-static"],
    AARCH64: ["aarch64-linux-gnu-gcc", "-static"],
    WASM: ["clang-19", "--target=wasm32-wasi"],
}
HEADERS = "-I" + os.environ.get("CSMITH_INCLUDE", "/usr/include/csmith")
# A program that takes longer than this is skipped: many never end.
REFERENCE_SECONDS = 1
# Removing lines must not add undefined behaviour, and these are the likely ways.
CHECKS = ["-Werror=return-type", "-Werror=uninitialized", "-Werror=maybe-uninitialized"]


class Programs(Cases):
    extension = "c"
    removable = "    "
    fillers = ("",)

    def __init__(self) -> None:
        self.version = run(["csmith", "--version"]).decode()

    def generate(self, seed: int) -> str:
        return remembered(f"{self.version} {seed}", lambda: run(["csmith", "--seed", str(seed)])).decode()

    def is_valid(self, text: str) -> bool:
        Path("case.c").write_text(text)
        try:
            run(["gcc", "-S", *CHECKS, HEADERS, "case.c"])
        except Failed:
            return False
        return True

    def expect(self, text: str, setting: Setting) -> bytes:
        def answer() -> bytes:
            Path("case.c").write_text(text)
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
