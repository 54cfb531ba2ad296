"""Writes a target's first inputs and its dictionary: `seeds.py TARGET FOLDER DICTIONARY`.

Both come from the repository's own tests and sources. Small inputs mutate best, so long files are cut up.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# As in src/lib.rs.
SEPARATOR = b"\n--next file--\n"
MAX_TEXT = 4096
NAME = re.compile(r"[A-Za-z_]\w*")
LITERAL = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
VERSIONS = b'ONE { global: _start; t[a-c]bl?; "pointer"; local: rep*; };\nTWO { *; } ONE; # end\n'
SCRIPT = b"/* libc */ OUTPUT_FORMAT(elf64-x86-64) GROUP ( a.so, -lb AS_NEEDED ( c.so ) );"
# The sources whose short strings make each dictionary.
WORDS = {
    "preprocessor": ["c-front/src/preprocess/*.rs"],
    "c_parser": ["c-front/src/token.rs", "c-front/src/parse/**/*.rs", "c-front/src/check/**/*.rs"],
    "ir_text": ["ir/src/text/*.rs", "ir/src/op.rs", "ir/src/inst.rs", "ir/src/vector.rs", "ir/src/types.rs"],
    "assembler": ["asm/src/**/*.rs"],
    "linker": ["link/src/synthetic.rs", "elf/src/**/*.rs", "macho/src/*.rs", "backend-wasm/src/object/*.rs"],
}
# Numbers at the ends of their types, for the targets that read text.
NUMBERS = [
    "-1",
    "2147483647",
    "2147483648",
    "4294967295",
    "0x7fffffffffffffff",
    "0xffffffffffffffff",
    "1e999",
]


def files(*patterns: str) -> list[Path]:
    return [path for pattern in patterns for path in sorted(ROOT.glob(pattern))]


def run(*command: str | Path) -> bytes:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def rust_strings(*patterns: str) -> Iterator[str]:
    for path in files(*patterns):
        for raw, plain in re.findall(
            r'''r#"(.*?)"#|'\\?"'|"((?:\\.|[^"\\])*)"''', path.read_text(), re.DOTALL
        ):
            yield raw or re.sub(r"\\(.)", lambda it: "\n" if it[1] == "n" else it[1], plain, flags=re.DOTALL)


def c_in_tests(*modules: str) -> Iterator[str]:
    """The sources in modules of the suite, less the marks of where messages point."""
    for text in rust_strings(*(f"stage0/tests/suite/{module}.rs" for module in modules)):
        if ";" in text or "#" in text:
            yield text.replace("$", "")


def declarations(text: str) -> Iterator[tuple[str, str]]:
    """Each top-level declaration of preprocessed C, and its part that is not a function's body."""
    start, depth, body, last = 0, 0, None, ""
    for token in re.finditer(rf"{LITERAL}|\S", text):
        if token[0] == "{" and depth == 0 and last == ")":
            body = token.start()
        depth += (token[0] == "{") - (token[0] == "}")
        if depth == 0 and (token[0] == ";" or body is not None):
            yield text[start : token.end()], text[start : body or token.end()]
            start, body = token.end(), None
        last = token[0]


def slices(text: str) -> Iterator[str]:
    """Each definition, behind the declarations that first mention the names that it needs."""
    parts: list[str] = []
    needs: list[set[int]] = []
    first: dict[str, int] = {}
    for index, (part, head) in enumerate(declarations(text)):
        parts.append(part)
        needs.append({index}.union(*(needs[first[name]] for name in NAME.findall(part) if name in first)))
        for name in NAME.findall(head):
            first.setdefault(name, index)
        if "{" in part:
            yield re.sub(r"  +", " ", "".join(parts[needed] for needed in sorted(needs[index])))


def with_options(texts: list[str]) -> Iterator[bytes]:
    for number, text in enumerate(sorted({text for text in texts if len(text) < MAX_TEXT})):
        # Any machine and flags, in one of the two newer GNU dialects.
        yield bytes([number * 37 & 0xEF]) + text.encode()


def preprocessor() -> Iterator[bytes]:
    texts = list(c_in_tests("preprocessor", "diagnostics"))
    for path in files(
        "stage0/tests/suite/preprocessor/*", "stage0/tests/cases/macro*.c", "runtime/include/[as]*.h"
    ):
        texts += [path.read_text(), *path.read_text().split("\n\n")]
    header = SEPARATOR + b"#ifndef GUARD\n#define GUARD(x) #x\n#pragma once\nint h = __LINE__;\n#endif\n"
    return (seed + header if b".h" in seed else seed for seed in with_options(texts))


def c_parser() -> Iterator[bytes]:
    texts = list(c_in_tests("c_errors", "diagnostics", "aliasing", "calls", "language"))
    for path in files(
        "stage0/tests/language/*.c", "stage0/tests/cases/[!pr]*.c", "stage0/tests/debugging/*.c"
    ):
        # Without these macros each statement would be many times as long.
        text = re.sub(r"(?<!define )\bSHOW\w*\(", "(void)(", path.read_text())
        command = [os.environ["BOOTLIFT"], "-E", "-P", "-w", "-std=gnu23", f"-I{path.parent}", "-xc", "-"]
        texts += slices(
            subprocess.run(command, check=True, input=text, stdout=subprocess.PIPE, text=True).stdout
        )
    return with_options(texts)


def ir_text() -> Iterator[bytes]:
    for path in files("ir/tests/**/*.ir", "opt/tests/**/*.ir", "checks/selection/*.ir"):
        text = re.sub(r"(?m)^\s*;.*\n", "", path.read_text())
        yield from (part.encode() for part in [text, *text.split("\n\n")] if len(part) < MAX_TEXT)


def assembler() -> Iterator[bytes]:
    for path in files("asm/tests/suite/files/*"):
        for part in path.read_bytes().split(b"\n\n"):
            yield from (pack(options, part[:MAX_TEXT], b"nop\n") for options in range(5))
    for options, machine in enumerate(["x86_64", "aarch64"]):
        for path in files("stage0/tests/language/*.c")[:8]:
            lines = run(f"{machine}-linux-gnu-gcc", "-w", "-O2", "-S", path, "-o", "-").splitlines(True)
            yield from (pack(options, b"".join(lines[at : at + 40])) for at in range(0, len(lines), 400))


def linker() -> Iterator[bytes]:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for machine in ["x86_64", "aarch64"]:
            yield from elf_links(f"{machine}-linux")
        for target in ["x86_64-macos", "aarch64-macos", "wasm32-wasip1"]:
            clang = ["clang-19", "-O1", "--target=" + target.replace("-macos", "-apple-macos12")]
            for compiler in [clang, [os.environ["BOOTLIFT"], f"--target={target}"]]:
                user, used = (built(compiler, name) for name in ["user", "used"])
                yield pack(0, user, used)
                yield pack(4, user, archive("rcs", "used.o"))
        os.chdir(ROOT)


def elf_links(target: str) -> Iterator[bytes]:
    gcc = [f"{target}-gnu-gcc", "-O1", "-fno-stack-protector"]
    Path("versions").write_text("ONE { variable; }; TWO { *; } ONE;")
    used = built([*gcc, "-fPIC"], "used")
    small = "-Wl,-z,max-page-size=16,-z,noseparate-code,-z,norelro,--build-id=none,--version-script=versions"
    run(*gcc, "-shared", "-nostdlib", "-s", small, "used.o", "-o", "used.so")
    library = Path("used.so").read_bytes()
    dialect = "-mtls-dialect=" + ("gnu2" if target.startswith("x86_64") else "trad")
    for flags in [["-fno-pic"], ["-fPIE", "-g1"], ["-fPIC"], ["-fPIC", dialect]]:
        user = built([*gcc, *flags], "user")
        yield pack(0, user, used)
        yield pack(2 if "-fno-pic" in flags else 1, user, library)
        if "-fPIC" in flags:
            yield pack(3, user, library, VERSIONS)
    user = built([os.environ["BOOTLIFT"], f"--target={target}", "-fPIC"], "user")
    yield pack(3, user, archive("rcs", "used.o"), SCRIPT)
    yield pack(0, user, archive("rcS", "used.o"))
    programs = "../../../elf/tests/linking/programs"
    yield pack(
        0, *(built([*gcc, "-ffreestanding"], f"{programs}/{name}") for name in ["start", "features", "other"])
    )


def built(compiler: list[str], program: str) -> bytes:
    output = Path(Path(program).name + ".o")
    run(*compiler, "-c", ROOT / f"checks/fuzz/programs/{program}.c", "-o", output)
    return output.read_bytes()


def archive(flags: str, member: str) -> bytes:
    Path("used.a").unlink(missing_ok=True)
    run("llvm-ar-19", flags, "used.a", member)
    return Path("used.a").read_bytes()


def pack(options: int, *inputs: bytes) -> bytes:
    return bytes([options]) + SEPARATOR.join(inputs)


def main() -> None:
    target, folder, dictionary = sys.argv[1], Path(sys.argv[2]).resolve(), Path(sys.argv[3]).resolve()
    seeds = {source.__name__: source for source in [preprocessor, c_parser, ir_text, linker, assembler]}
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds[target]()):
        (folder / f"seed-{number}").write_bytes(seed)
    words = {word for word in rust_strings(*WORDS[target]) if re.fullmatch(r"[!#-\[\]-z]{2,40}", word)}
    dictionary.write_text(
        "".join(f'"{word}"\n' for word in sorted(words) + (NUMBERS if target != "linker" else []))
    )


if __name__ == "__main__":
    main()
