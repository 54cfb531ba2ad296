"""Shrinks a failing case by removing runs of lines, the longest first."""

import time
from collections.abc import Callable, Iterator

from cases import Cases

# A run may be this many lines longer than planned, to end where its stack effect and its brackets balance.
SLACK = 6


def candidates(cases: Cases, lines: list[str], start: int, length: int) -> Iterator[list[str]]:
    limit = start
    while limit < min(len(lines), start + length + SLACK) and lines[limit].startswith(cases.removable):
        limit += 1
    for filler in cases.fillers:
        for end in range(min(start + length, limit), limit + 1):
            shorter = [*lines[:start], *filler.splitlines(keepends=True), *lines[end:]]
            if len(shorter) < len(lines) and cases.is_valid("".join(shorter)):
                yield shorter
                break


def shrink(cases: Cases, text: str, still_fails: Callable[[str], bool], seconds: float) -> str:
    lines, deadline = text.splitlines(keepends=True), time.monotonic() + seconds
    length, size_before = len(lines), len(lines)
    while time.monotonic() < deadline:
        start = 0
        while start < len(lines) and time.monotonic() < deadline:
            failing = (each for each in candidates(cases, lines, start, length) if still_fails("".join(each)))
            if shorter := next(failing, None):
                lines = shorter
                continue
            # Each function's lines are tried from its first.
            stop, start = start + length, start + 1
            while start < min(stop, len(lines)) and lines[start - 1].startswith(cases.removable):
                start += 1
        if length == 1 and len(lines) == size_before:
            break
        length, size_before = max(length // 3, 1), len(lines)
    return "".join(lines)
