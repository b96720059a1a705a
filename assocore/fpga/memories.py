"""The shape of every memory in a core, found without building it.

A test holds this list against the elaborated hardware.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, reduce
from math import gcd
from operator import or_
from typing import Any, NamedTuple

from amaranth.utils import ceil_log2

from assocore_golden import ArtSpec, BamSpec, Spec
from assocore_hdl.art import store as art_store
from assocore_hdl.art.engine import SearchEngine
from assocore_hdl.art.ranks import ranks_for
from assocore_hdl.art.scoring import Scoring
from assocore_hdl.bam.hebb.firm import copy_depth
from assocore_hdl.bam.hebb.schedule import Schedule
from assocore_hdl.bam.nearest.engine import NearestEngine
from assocore_hdl.bam.store import bands_of, has_mirror, has_target_port
from assocore_hdl.bus.spec import Bus, BusSpec
from assocore_hdl.geometry import Geometry
from assocore_hdl.parts.intake import page_count
from assocore_hdl.parts.preload import MAX_MEMORY_BITS, needs_tiles
from assocore_hdl.parts.stage import Queue
from assocore_hdl.parts.store import LUT_RAM_DEPTH, mirror_depth
from assocore_hdl.protocol.frames import OVERHEAD
from assocore_hdl.protocol.serial import SerialFormat
from assocore_hdl.protocol.wire import wire_format
from assocore_hdl.timing import most_in_flight


class Memory(NamedTuple):
    """``copies`` memories of one shape, each with ``reads`` read ports and, unless a ROM, a write.

    Attributes
    ----------
    padding:
        The bits of ``width`` that hold nothing.
    style:
        ``"block"`` or ``"registers"``, if the Verilog asks for one.
    """

    width: int
    depth: int
    copies: int = 1
    reads: int = 1
    padding: int = 0
    is_rom: bool = False
    style: str = ""


def memories_of(spec: Spec, bus: BusSpec) -> list[Memory]:
    geometry = Geometry.of(spec)
    return [*_ENGINES[spec.engine](spec, geometry), *_adapter(spec, geometry, bus)]


def _art(spec: ArtSpec, geometry: Geometry) -> Iterator[Memory]:
    scoring, count = Scoring.of(spec), spec.width.bit_length()
    yield from _pages(geometry, keeps_unknown=spec.bank > 0)
    yield from _store(geometry.chunk, geometry.scan_clocks, spec.lanes)
    yield from _store(2 * geometry.chunk, geometry.scan_clocks, spec.lanes * spec.bank)
    if art_store.has_mirror(spec):
        yield from _store(spec.width, spec.lanes)
        yield from _store(2 * spec.width, spec.lanes, spec.bank)
    yield from _store(1 + scoring.weight_width, scoring.groups, scoring.scorers)
    yield from _store(2 + count, scoring.groups, scoring.scorers * spec.bank)
    yield from _queue(2 + _index_bits(spec.classes) + count, SearchEngine.in_flight(spec))
    if not geometry.is_chunked:
        yield from _store(count, spec.width + 1)
        by_overlap, by_size = _rank_tables(spec.width, spec.choice, geometry.rows > LUT_RAM_DEPTH)
        yield from (each._replace(copies=spec.lanes) for each in by_overlap)
        yield from by_size


def _chains(spec: BamSpec, geometry: Geometry) -> Iterator[Memory]:
    """What both rules have."""
    yield from _pages(geometry, keeps_unknown=not has_target_port(spec))
    for band in bands_of(geometry):
        depth = geometry.rows * sum(geometry.layer_chunks[layer] for layer in band.layers)
        yield from _store(band.high - band.low, depth, spec.lanes, reads=1 + has_target_port(spec))
        yield from _store(band.high - band.low, mirror_depth(spec.lanes, depth), has_mirror(spec))
    style = "registers" if geometry.is_chunked and spec.capacity <= 256 else ""
    yield from (flags._replace(style=style) for flags in _store(spec.lanes, geometry.rows))


def _nearest(spec: BamSpec, geometry: Geometry) -> Iterator[Memory]:
    yield from _chains(spec, geometry)
    if geometry.is_chunked:
        return
    rows, layers, queries = geometry.rows, len(spec.layers), NearestEngine.in_flight(spec)
    yield from _queue(_index_bits(rows) + _index_bits(spec.lanes), queries)
    yield from _queue(3 + _index_bits(spec.capacity) + sum(spec.widths).bit_length(), queries)
    yield from _queue(_index_bits(layers) + 2 * spec.width, queries)
    yield from _queue(spec.width, queries * layers)


def _hebb(spec: BamSpec, geometry: Geometry) -> Iterator[Memory]:
    assert spec.max_passes is not None
    yield from _chains(spec, geometry)
    rows, layers, count = geometry.rows, len(spec.layers), spec.width.bit_length()
    threads = 1
    if geometry.is_chunked:
        yield from _store(spec.lanes * (1 + count), rows)
        yield from _ram(2 * geometry.chunk, layers + 1 << _index_bits(geometry.chunks))
    else:
        schedule = Schedule.of(spec)
        threads, tags = schedule.threads, schedule.tags
        yield from _store(2 * spec.width, threads, 2)
        yield from _ram(2 * spec.width, tags * layers)
        passes = (spec.max_passes * (layers - 1)).bit_length()
        for width in (3 + passes, 1 + _index_bits(spec.capacity), count):
            yield from _ram(width, tags)
        style = "block" * (copy_depth(spec) > LUT_RAM_DEPTH)
        yield from (each._replace(style=style) for each in _store(spec.width, copy_depth(spec)))
    yield from _store(2 * spec.lanes, (threads - 1 << ceil_log2(rows)) + rows)


_ENGINES: dict[str, Callable[[Any, Geometry], Iterator[Memory]]] = {
    "art": _art,
    "nearest": _nearest,
    "hebb": _hebb,
}


def _adapter(spec: Spec, geometry: Geometry, bus: BusSpec) -> Iterator[Memory]:
    if bus.kind is Bus.NATIVE:
        return
    if geometry.is_chunked:
        yield from _ram(8, -(-spec.width // 8)) * 2
    if bus.kind is Bus.UART:
        serial = SerialFormat(wire_format(spec))
        longest = max(
            max(serial.command_length(op), serial.answer_length(op)) for op in serial.opcodes
        )
        yield from _ram(8, 2 << ceil_log2(longest + OVERHEAD + 2))
    else:
        yield from _queue(3, most_in_flight(spec) + Queue.LATENCY)


def _pages(geometry: Geometry, *, keeps_unknown: bool) -> list[Memory]:
    depth = page_count(geometry) << _index_bits(geometry.chunks) * geometry.is_chunked
    return _ram(geometry.chunk * (1 + keeps_unknown), depth) if depth else []


def _queue(width: int, depth: int) -> list[Memory]:
    return [Memory(width, depth - 1)] * (depth > Queue.LATENCY)


def _ram(width: int, depth: int) -> list[Memory]:
    return _store(width, depth) if needs_tiles(width, depth) else [Memory(width, depth)]


def _store(width: int, depth: int, copies: int = 1, *, reads: int = 1) -> list[Memory]:
    """A ``LaneStore``, which is plain registers if it is one word deep."""
    if depth == 1 or not copies:
        return []
    return [
        _padded(Memory(bits, words, copies, reads), bits if min(bits, 16) * words > 64 else 0)
        for bits, words in (_tiles(width, depth) if needs_tiles(width, depth) else [(width, depth)])
    ]


def _tiles(width: int, depth: int) -> Iterator[tuple[int, int]]:
    most_words = max(MAX_MEMORY_BITS // (width + -width % 16), 4096)
    words = min(1 << most_words.bit_length() - 1, depth + -depth % 8)
    bits = MAX_MEMORY_BITS // words // 16 * 16
    for start in range(0, depth, words):
        left = min(words, depth - start)
        yield from ((min(bits, width - low), left + -left % 8) for low in range(0, width, bits))


def _padded(memory: Memory, used: int) -> Memory:
    """With the padding that keeps the contents of ``used`` bits a word safe on an iCE40."""
    if not used:
        return memory
    depth = memory.depth
    padding = -used % (16 // gcd(-(-depth // 256), 8))
    depth += -depth % 8 * (depth > 256)
    return memory._replace(width=memory.width + padding, depth=depth, padding=padding)


@cache
def _rank_tables(pixels: int, choice: Fraction, in_block_ram: bool) -> list[list[Memory]]:
    ranks, bits = ranks_for(pixels, choice), _index_bits(pixels)
    depth = 1 << (bits if in_block_ram or bits <= 4 else bits - 2)
    rom = Memory(ranks.width, depth, is_rom=True, style="block" * in_block_ram)

    def part(words: list[int]) -> Memory:
        varying = reduce(or_, (word ^ words[0] for word in words)).bit_count()
        padded = _padded(rom, varying if in_block_ram or min(varying, 16) * depth > 1024 else 0)
        # Synthesis drops the bits that are the same in every word.
        return padded._replace(width=varying + padded.padding)

    tables = []
    for entries in (ranks.of_overlap, ranks.of_size):
        words = [0, *entries[1:], *[0] * (1 << bits)][: 1 << bits]
        words[pixels % len(words)] = entries[pixels]
        tables.append([part(words[at : at + depth]) for at in range(0, len(words), depth)])
    return tables


def _index_bits(count: int) -> int:
    return max(1, ceil_log2(count))
