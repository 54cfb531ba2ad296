"""One comparison: the tasks that it sets against each other, and the ratio that it should keep."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import geometric_mean

from corpus import HELD_OUT
from measure import Task

# Gives our task and the peer's for a program. It is called only for the rows and programs that were chosen.
Pairing = Callable[[str], tuple[Task, Task]]


def versus(task: Callable[[str, str], Task], ours: str, peer: str) -> Pairing:
    return lambda name: (task(ours, name), task(peer, name))


@dataclass(frozen=True)
class Row:
    """Our figure over the peer's, as a geometric mean if there are several programs."""

    # For `--rows`.
    name: str
    title: str
    peer: str
    pairing: Pairing
    programs: list[str]
    at_most: float | None = None
    each_at_most: float | None = None
    metric: str = "cpu"
    section: str = ""
    # In place of a ratio: how many seconds more than the peer it may take.
    margin: float | None = None

    @cached_property
    def pairs(self) -> dict[str, tuple[Task, Task]]:
        return {name: self.pairing(name) for name in self.programs}

    def tasks(self) -> list[Task]:
        return [task for pair in self.pairs.values() for task in pair]

    def failures(self) -> list[str]:
        return [name for name, (ours, peer) in self.pairs.items() if ours.has_failed or peer.has_failed]

    def figures(self) -> dict[str, tuple[float, float]]:
        """Ours and the peer's, for each program that did not fail."""
        return {
            name: (ours.figure(self.metric), peer.figure(self.metric))
            for name, (ours, peer) in self.pairs.items()
            if name not in self.failures()
        }

    def means(self) -> tuple[float, float]:
        ours, peer = zip(*self.figures().values())
        return geometric_mean(ours), geometric_mean(peer)

    def ratios(self) -> dict[str, float]:
        return {name: ours / peer for name, (ours, peer) in self.figures().items()}

    def ratio(self) -> float:
        return geometric_mean(self.ratios().values())

    def worst(self) -> tuple[str, float]:
        return max(self.ratios().items(), key=lambda item: item[1])

    def spread(self) -> float:
        return max(task.spread(self.metric) for name in self.figures() for task in self.pairs[name])

    def holds(self) -> bool | None:
        is_whole = not self.failures()
        if self.margin is not None:
            return is_whole and all(ours - peer <= self.margin for ours, peer in self.figures().values())
        if self.at_most is None:
            return None
        return (
            is_whole and self.ratio() <= self.at_most and self.worst()[1] <= (self.each_at_most or math.inf)
        )

    def only(self, is_wanted: Callable[[str], bool]) -> "Row":
        return replace(self, programs=list(filter(is_wanted, self.programs)))


def in_section(section: str, rows: list[Row]) -> list[Row]:
    """The programs that are held out get rows of their own, under the same names."""
    parts = []
    for row in rows:
        held_out = replace(row.only(HELD_OUT.__contains__), title=f"{row.title}, held out")
        parts += [row.only(lambda name: name not in HELD_OUT), held_out]
    return [replace(part, section=section) for part in parts if part.programs]
