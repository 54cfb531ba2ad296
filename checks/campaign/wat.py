"""Takes apart a module's text, as wasmprinter lays it out: one field or instruction on each line."""

import re
from dataclasses import dataclass, field

SCALARS = {"i8x16": "i32", "i16x8": "i32", "i32x4": "i32", "i64x2": "i64", "f32x4": "f32", "f64x2": "f64"}
COMMENT = re.compile(r" \(;.*?;\)| ;;.*")
COMPARISON = re.compile(r"(eqz?|ne|[lg][te](_[su])?)$")


@dataclass(frozen=True)
class Signature:
    params: tuple[str, ...]
    results: tuple[str, ...]

    @staticmethod
    def parse(line: str) -> "Signature":
        def types(keyword: str) -> tuple[str, ...]:
            match = re.search(rf"\({keyword} ([^)]*)\)", line)
            return tuple(match[1].split()) if match else ()

        return Signature(types("param"), types("result"))

    def __str__(self) -> str:
        return f"(param {' '.join(self.params)}) (result {' '.join(self.results)})"


@dataclass
class Function:
    signature: Signature
    locals: list[str] = field(default_factory=list)
    body: list[str] = field(default_factory=list)


@dataclass
class Storage:
    """A memory or a table."""

    index_type: str
    minimum: int
    maximum: int
    # "shared" or nothing for a memory, and a table's type of element.
    kind: str

    @staticmethod
    def parse(words: list[str], least: int) -> "Storage":
        minimum, maximum = (max(int(word), least) for word in words if word.isdigit())
        kind = "" if words[-1].isdigit() else words[-1]
        return Storage("i64" if words[0] == "i64" else "i32", minimum, maximum, kind)

    def __str__(self) -> str:
        return f"{self.index_type} {self.minimum} {self.maximum} {self.kind}"


class Module:
    """Its memories have at least one page, and its tables at least `TABLE_SIZE` elements."""

    TABLE_SIZE = 8

    def __init__(self, lines: list[str]) -> None:
        self.types: list[Signature] = []
        self.functions: list[Function] = []
        self.memories: list[Storage] = []
        self.tables: list[Storage] = []
        self.tags: list[tuple[str, ...]] = []
        self.globals: list[str] = []
        # All but types, functions, memories and tables.
        self.fields: list[str] = []
        for line in lines:
            if line.startswith("    (local "):
                self.functions[-1].locals = line.strip(" ()\n").split()[1:]
            elif line.startswith("    "):
                self.functions[-1].body.append(COMMENT.sub("", line).strip())
            elif line.startswith("  ("):
                self.add_field(line.strip())

    def add_field(self, line: str) -> None:
        keyword, _, *words = line.strip("()").split()
        if keyword == "type":
            self.types.append(Signature.parse(line))
        elif keyword == "func":
            self.functions.append(Function(Signature.parse(line)))
        elif keyword == "memory":
            self.memories.append(Storage.parse(words, 1))
        elif keyword == "table":
            self.tables.append(Storage.parse(words, self.TABLE_SIZE))
        elif keyword != "export":
            self.fields.append(line)
        if keyword == "tag":
            self.tags.append(Signature.parse(line).params)
        elif keyword == "global":
            self.globals.append(words[1].rstrip(")") if words[0] == "(mut" else words[0])


def result_type(operator: str) -> str | None:
    """The type of what a numeric, vector or memory operator gives."""
    prefix, _, name = operator.partition(".")
    if "store" in name:
        return None
    if prefix in SCALARS.values():
        return "i32" if COMPARISON.match(name) else prefix
    if prefix not in SCALARS and prefix != "v128":
        return None
    if name in ("any_true", "all_true", "bitmask"):
        return "i32"
    return SCALARS[prefix] if name.startswith("extract_lane") else "v128"
