"""The arguments of a kernel's calls: counts, where the arrays lie, and what they hold.

There are four zones of memory. Before a call each is filled with words drawn from a pool, and after it each is hashed.
In C an inaccessible page lies on either side of each. In wasm the first starts the memory, and the last ends it.
"""

import struct
from dataclasses import dataclass
from math import inf, nan
from random import Random

from .counters import Numbers, some_count
from .expressions import F32, Type
from .kernel import TAME, Access, Kernel

# As in the harnesses.
ZONES, ZONE_BYTES, POOL_WORDS = 4, 8192, 32
# Leaves an array room to be moved about in its zone.
LONGEST = ZONE_BYTES - 1024
FLAVOURS = ["any", "any", "edges", "edges", "small"]


@dataclass(frozen=True)
class Pool:
    # The size of the floats in it, or zero.
    float_size: int
    data: bytes


@dataclass(frozen=True)
class Place:
    zone: int
    # In bytes, of the element 0. Only what is accessed need be in the zone.
    offset: int


@dataclass
class Call:
    kernel: Kernel
    n: int
    m: int
    x: int
    places: list[Place]
    pools: list[Pool]


def some_floats(random: Random, flavour: str, count: int) -> list[float]:
    if flavour == "small":
        return [random.randint(-8, 8) / 2 for _ in range(count)]
    # Of many magnitudes, so that the order of a sum shows.
    numbers = [random.uniform(-1, 1) * random.choice([1, 2, 2, 300, TAME]) for _ in range(count)]
    if flavour == "edges":
        edges = [
            0.0,
            -0.0,
            0.0,
            -0.0,
            inf,
            -inf,
            nan,
            1e-40,
            3e38,
            2.0**31,
            -(2.0**31),
            2.0**32,
            2.0**63,
            255.5,
        ]
        numbers[:6] = random.sample(edges, 6)
    return numbers


def some_pool(random: Random, ty: Type, flavour: str) -> Pool:
    count = POOL_WORDS * 8 // ty.size
    if ty.is_float:
        return Pool(
            ty.size, struct.pack(f"<{count}{'f' if ty is F32 else 'd'}", *some_floats(random, flavour, count))
        )
    if flavour == "any":
        return Pool(0, random.randbytes(POOL_WORDS * 8))
    sign, half = 1 << ty.bits - 1, 1 << ty.bits // 2
    edges = [
        0,
        1,
        -1,
        -1,
        -2,
        sign,
        sign,
        sign - 1,
        sign + 1,
        half,
        half - 1,
        half // 2,
        -half // 2,
        sign // 3,
    ]
    numbers = edges if flavour == "edges" else range(-3 if ty.is_signed else 0, 9)
    elements = [(it % (2 * sign)).to_bytes(ty.size, "little") for it in numbers]
    return Pool(0, b"".join(random.choices(elements, k=count)))


def corners(access: Access, numbers: Numbers) -> list[Numbers]:
    """An index is linear in each counter, so its least and greatest values come in first and last turns."""
    found = [numbers]
    for loop in access.loops:
        outer, found = found, []
        for at in outer:
            turns = access.filter(loop.turns(at), at) if loop is access.loops[-1] else loop.turns(at)
            found += [{**at, loop.name: turn} for turn in {*turns[:1], *turns[-1:]}]
    return found


def extents(kernel: Kernel, numbers: Numbers) -> dict[str, range]:
    """The bytes that may be accessed, for each array that has any."""
    indices: dict[str, list[int]] = {}
    previous, points = None, []
    for access in kernel.accesses:
        if previous != (previous := (access.loops, access.filter)):
            points = corners(access, numbers)
        for at in points:
            index = access.index.at(at)
            indices.setdefault(access.array, []).extend((index, index + access.elements))
    return {
        it: range(min(ends) * (size := kernel.types[it].size), max(ends) * size)
        for it, ends in indices.items()
    }


class Planner:
    def __init__(self, kernel: Kernel, wraps: bool) -> None:
        """`wraps`: the memory has all of 4 GiB, so what runs off one end may come in at the other."""
        self.kernel, self.random, self.wraps = kernel, kernel.random, wraps
        self.flavours = self.random.choices(FLAVOURS, k=2)
        self.pools: dict[tuple[Type, str], Pool] = {}

    def pool(self, array: str, flavour: str) -> Pool:
        key = self.kernel.types[array], "any" if array in self.kernel.tame else flavour
        if key not in self.pools:
            self.pools[key] = some_pool(self.random, *key)
        return self.pools[key]

    def may_overlap(self, one: str, other: str) -> bool:
        kernel = self.kernel
        first, second = kernel.types[one], kernel.types[other]
        if kernel.are_apart or {one, other} & {*kernel.tame, *kernel.restricted}:
            return False
        if first.is_float or second.is_float:
            # Otherwise the bits of a NaN would show.
            return first is second
        return kernel.is_wasm or first.size == second.size or 1 in (first.size, second.size)

    def alignment(self, array: str) -> int:
        ty = self.kernel.types[array]
        return 1 if self.kernel.is_wasm and not ty.is_float and self.kernel.chance(0.2) else ty.size

    def overrun(self, array: str) -> int:
        """How far an array sticks out of wasm's memory."""
        kernel = self.kernel
        if not kernel.is_wasm or kernel.chance(0.6):
            return 0
        if self.wraps and not all(self.may_overlap(array, other) for other in kernel.types):
            return 0
        return self.alignment(array) * kernel.pick([1, 1, 2, 3, 5, self.random.randint(1, 40)])

    def place_alone(self, array: str, extent: range, zone: int) -> Place:
        least, most, roll = -extent.start, ZONE_BYTES - extent.stop, self.random.random()
        is_first, is_last = (not self.kernel.is_wasm or zone == it for it in (0, ZONES - 1))
        if is_last and roll < 0.5:
            return Place(zone, most + self.overrun(array))
        if is_first and roll > 0.75:
            return Place(zone, least - self.overrun(array))
        offset = self.random.randint(least + 400, most - 400)
        return Place(zone, offset - offset % (self.alignment(array) if self.kernel.chance(0.7) else 64))

    def place_beside(self, array: str, extent: range, other: Place, other_extent: range) -> Place | None:
        kernel, step = self.kernel, self.alignment(array)
        # The checks for overlap decide at the distances where the two just touch.
        touching = kernel.pick([other_extent.stop - extent.start, other_extent.start - extent.stop])
        small, wide = self.random.randint(-4, 4), self.random.randint(-40, 40)
        distance = kernel.pick(
            [0, small * step, small * step, wide * step, wide * step, touching + small // 3 * step]
        )
        for offset in (other.offset + distance, other.offset - distance):
            offset -= offset % step
            if offset + extent.start >= 0 and offset + extent.stop <= ZONE_BYTES:
                return Place(other.zone, offset)
        return None

    def place_all(self, accessed: dict[str, range]) -> dict[str, Place]:
        places: dict[str, Place] = {}
        free = [*self.random.sample([1, 2], 2), *self.kernel.pick([[0, 3], [0, 3], [3, 0]])]
        overlap = self.kernel.pick([0, 0, 0.5, 1])
        for array in self.random.sample(list(accessed), len(accessed)):
            place = None
            if places and self.kernel.chance(overlap):
                other = self.kernel.pick(list(places))
                if all(self.may_overlap(array, it) for it in places if places[it].zone == places[other].zone):
                    place = self.place_beside(array, accessed[array], places[other], accessed[other])
            places[array] = place or self.place_alone(array, accessed[array], free.pop())
        return places

    def some_x(self, pool: Pool) -> int:
        """Often one of the elements, so that a search finds it."""
        if pool.float_size:
            return self.random.randint(-8, 8) * self.kernel.pick([4, 4, 37])
        start = self.random.randrange(POOL_WORDS) * 8
        return int.from_bytes(pool.data[start : start + 8], "little", signed=True)

    def call(self) -> Call:
        kernel, flavour = self.kernel, self.kernel.pick(self.flavours)
        n, m = (some_count(self.random, kernel.most_turns) for _ in "nm")
        while max(map(len, (accessed := extents(kernel, {"n": n, "m": m})).values()), default=0) > LONGEST:
            assert n or m, f"{kernel.name} is too large for a zone"
            n, m = n // 2, m // 2
        places = self.place_all(accessed)
        owners = {place.zone: array for array, place in reversed(places.items())}
        pools = [self.pool(owners.get(zone, "a"), flavour) for zone in range(ZONES)]
        # An array that is not accessed lies where it cannot be.
        nowhere = Place(ZONES - 1, ZONE_BYTES + 64)
        x = self.some_x(self.pool("b", flavour))
        return Call(kernel, n, m, x, [places.get(array, nowhere) for array in kernel.types], pools)
