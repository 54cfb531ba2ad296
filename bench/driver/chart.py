"""Draws compile time against run time, for wasm and for C, as one SVG."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from statistics import geometric_mean

from contenders import compile_wasm, compile_whole, run_wasm, run_whole
from corpus import FOUR
from measure import Task
from rows import CLANG, CLANG_O0, O0, O2

WIDTH, HEIGHT = 430, 320
LEFT, RIGHT, TOP, BOTTOM = 56, 410, 44, 266
DECADES = ["1 ms", "10 ms", "100 ms", "1 s", "10 s"]
SLOWEST = 4


@dataclass(frozen=True)
class Panel:
    title: str
    contenders: list[str]
    compile: Callable[[str, str], Task]
    run: Callable[[str, str], Task]

    def tasks(self) -> list[Task]:
        return [
            task(who, name) for who in self.contenders for name in FOUR for task in (self.compile, self.run)
        ]


PANELS = [
    Panel("WebAssembly", [O0, O2, "winch", "cranelift"], compile_wasm, run_wasm),
    Panel("C", [O0, O2, "tcc", CLANG_O0, CLANG], compile_whole, run_whole),
]


def x_of(seconds: float) -> float:
    return LEFT + (RIGHT - LEFT) * (math.log10(seconds) + 3) / (len(DECADES) - 0.7)


def y_of(slowdown: float) -> float:
    return BOTTOM - (BOTTOM - TOP) * (slowdown - 0.75) / (SLOWEST - 0.75)


def text(x: float, y: float, words: str, style: str = 'text-anchor="middle"') -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{words}</text>'


def axes(title: str) -> list[str]:
    middle = (LEFT + RIGHT) / 2
    parts = [text(middle, 26, title, 'text-anchor="middle" font-size="15" font-weight="bold"')]
    for power, label in enumerate(DECADES):
        x = x_of(10.0 ** (power - 3))
        parts += [f'<path d="M{x:.0f} {TOP}V{BOTTOM}" stroke="#e4e4e4"/>', text(x, BOTTOM + 17, label)]
    for slowdown in range(1, SLOWEST + 1):
        y = y_of(slowdown)
        parts += [
            f'<path d="M{LEFT} {y:.0f}H{RIGHT}" stroke="#e4e4e4"/>',
            text(LEFT - 14, y + 4, f"{slowdown}x"),
        ]
    upright = 'text-anchor="middle" transform="rotate(-90)"'
    run_label = text(-(TOP + BOTTOM) / 2, 20, "run time / native clang -O2", upright)
    return [*parts, text(middle, BOTTOM + 38, "compile time, one thread"), run_label]


def point(panel: Panel, contender: str) -> list[str]:
    seconds = geometric_mean([panel.compile(contender, name).figure("cpu") for name in FOUR])
    slowdown = geometric_mean(
        [panel.run(contender, name).figure("cpu") / run_whole(CLANG, name).figure("cpu") for name in FOUR]
    )
    x, y = x_of(seconds), y_of(min(slowdown, SLOWEST))
    colour = "#c2410c" if contender.startswith("bootlift") else "#475569"
    name = contender.capitalize() if contender in ("winch", "cranelift") else contender
    # Our two points can lie close, so their labels part.
    label = text(x, y + (18 if contender == O2 else -10), name, f'text-anchor="middle" fill="{colour}"')
    return [f'<circle cx="{x:.0f}" cy="{y:.0f}" r="5" fill="{colour}"/>', label]


def svg() -> str:
    size = f'width="{WIDTH * len(PANELS)}" height="{HEIGHT}"'
    lines = [f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">']
    lines.append(f'<rect {size} fill="white"/>')
    for position, panel in enumerate(PANELS):
        lines += [f'<g transform="translate({position * WIDTH})">', *axes(panel.title)]
        lines += [part for contender in panel.contenders for part in point(panel, contender)]
        lines.append("</g>")
    return "\n".join([*lines, "</svg>\n"])
