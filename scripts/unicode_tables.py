#!/usr/bin/env python3
"""Derive the character classes, widths and case mappings of runtime/c/libc/wide/unicode.h.

Usage: scripts/unicode_tables.py [FOLDER]

FOLDER holds the Unicode Character Database. The default is where Debian's unicode-data puts it.
"""

import re
import sys
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeVar

HEADER = Path(__file__).resolve().parent.parent / "runtime/c/libc/wide/unicode.h"
COLUMNS = 110
CATEGORY, UPPER, LOWER = 2, 12, 13
UNICODE_END = 0x110000
PAGE_LENGTH, ROW_LENGTH = 512, 16
UNPRINTABLE = ("Cc", "Cs", "Zl", "Zp")
UNBREAKABLE_SPACES = {0xA0, 0x2007, 0x202F}
SOFT_HYPHEN = 0xAD
# The vowels and final consonants of Hangul join the syllable that a leading consonant starts.
JOINING_JAMO = {*range(0x1160, 0x1200), *range(0xD7B0, 0xD800)}
# Terminals draw the circled numbers on black squares and the hexagrams as wide as their neighbours.
WIDE_BY_CUSTOM = {*range(0x3248, 0x3250), *range(0x4DC0, 0x4E00)}
# A character's byte has its width plus one, or zero if it cannot be printed, below these bits.
WIDTH_PLUS_ONE = 3
CLASS_BITS = {"LETTER": 4, "DIGIT": 8, "PUNCTUATION": 16, "CAPITAL": 32, "SMALL": 64}

Item = TypeVar("Item")


def read_characters(text: str) -> dict[int, list[str]]:
    """The fields of each character. A large block has lines only for its ends."""
    characters = {}
    previous = 0
    for line in text.splitlines():
        fields = line.split(";")
        code = int(fields[0], 16)
        for each in range(previous if fields[1].endswith("Last>") else code, code + 1):
            characters[each] = fields
        previous = code
    return characters


def having(text: str, name: str) -> set[int]:
    ranges = re.findall(rf"^(\w+)(?:\.\.(\w+))? *; *{name}\b", text, re.MULTILINE)
    return {code for first, last in ranges for code in range(int(first, 16), int(last or first, 16) + 1)}


def array(declaration: str, items: Iterable[object]) -> str:
    text = " ".join(f"{item}," for item in items)
    body = textwrap.fill(text, COLUMNS, initial_indent="    ", subsequent_indent="    ")
    return f"\nstatic const {declaration} = {{\n{body}\n}};\n"


def share(items: Sequence[Item]) -> tuple[list[Item], list[int]]:
    """The distinct items, and where each item is among them."""
    places = {item: place for place, item in enumerate(dict.fromkeys(items))}
    return list(places), [places[item] for item in items]


def pieces(values: list[int], length: int) -> list[tuple[int, ...]]:
    return [tuple(values[start : start + length]) for start in range(0, len(values), length)]


def matrix(name: str, rows: list[tuple[int, ...]]) -> str:
    kind = "char" if max(map(max, rows)) < 256 else "short"
    texts = ("{" + ", ".join(map(str, row)) + "}" for row in rows)
    return array(f"unsigned {kind} {name}[][{len(rows[0])}]", texts)


def table(name: str, values: list[int]) -> str:
    rows, row_numbers = share(pieces(values, ROW_LENGTH))
    pages, page_numbers = share(pieces(row_numbers, PAGE_LENGTH // ROW_LENGTH))
    assert len(pages) <= 256 and max(values) < 256
    return (
        array(f"unsigned char {name}_pages[]", page_numbers)
        + matrix(f"{name}_rows", pages)
        + matrix(f"{name}_bytes", rows)
    )


def case_table(name: str, mapping: dict[int, int]) -> str:
    end = (max(mapping) // PAGE_LENGTH + 1) * PAGE_LENGTH
    distances, numbers = share([mapping.get(code, code) - code for code in range(end)])
    return table(name, numbers) + array(f"int {name}_distances[]", distances)


def main() -> None:
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else "/usr/share/unicode")
    characters = read_characters((folder / "UnicodeData.txt").read_text())
    core, listed, east_asian = (
        (folder / f"{name}.txt").read_text()
        for name in ("DerivedCoreProperties", "PropList", "EastAsianWidth")
    )
    version = re.findall(r"\d+\.\d+\.\d+", core)[0]
    to_upper, to_lower = (
        {code: int(fields[column], 16) for code, fields in characters.items() if fields[column]}
        for column in (UPPER, LOWER)
    )

    def of_category(*names: str) -> set[int]:
        return {code for code, fields in characters.items() if fields[CATEGORY] in names}

    # C allows only ten digits, so those of other scripts count as letters.
    digits = set(range(ord("0"), ord("9") + 1))
    letters = having(core, "Alphabetic") | (of_category("Nd") - digits)
    printable = characters.keys() - of_category(*UNPRINTABLE)
    classes = {
        "LETTER": letters,
        "DIGIT": digits,
        "PUNCTUATION": printable - letters - digits - (of_category("Zs") - UNBREAKABLE_SPACES),
        "CAPITAL": having(core, "Uppercase") | to_lower.keys(),
        "SMALL": having(core, "Lowercase") | to_upper.keys(),
    }
    visible_formats = having(listed, "Prepended_Concatenation_Mark") | {SOFT_HYPHEN}
    widthless = (of_category("Mn", "Me", "Cf") - visible_formats) | JOINING_JAMO
    wide = having(east_asian, "[WF]") | WIDE_BY_CUSTOM
    properties = [0] * UNICODE_END
    for code in printable:
        properties[code] = 1 + (0 if code in widthless else 2 if code in wide else 1)
    for name, members in classes.items():
        for code in members:
            properties[code] |= CLASS_BITS[name]
    bits = ", ".join(f"{name} = {bit}" for name, bit in CLASS_BITS.items())
    HEADER.write_text(
        f"/* Generated by scripts/unicode_tables.py from Unicode {version}; do not edit. */\n#pragma once\n"
        f"\nenum {{ PAGE_LENGTH = {PAGE_LENGTH}, ROW_LENGTH = {ROW_LENGTH} }};\n"
        f"enum {{ WIDTH_PLUS_ONE = {WIDTH_PLUS_ONE}, {bits} }};\n"
        + table("properties", properties)
        + case_table("to_upper", to_upper)
        + case_table("to_lower", to_lower)
    )


if __name__ == "__main__":
    main()
