"""Memories with a bank for each lane, and the way to read one lane of them."""

from collections.abc import Sequence
from typing import Any

from amaranth import Cat, Module, Mux, Shape, Signal, Value
from amaranth.lib import memory, wiring
from amaranth.lib.wiring import In, Out

from .logic import any_of, data_register, delayed, index_shape, one_hot
from .preload import TiledMemory, needs_tiles, preloaded_ram

#: Stores up to this deep usually become LUT RAM, and deeper ones block RAM.
LUT_RAM_DEPTH = 16
MIRROR_LATENCY = 2

#: No reader uses a word read in the clock that writes it. Saying so spares synthesis the logic
#: that would order the two.
_UNORDERED: dict[str, Any] = {"no_rw_check": 1}


def ram(shape: Any, depth: int) -> memory.Memory | TiledMemory:
    """A memory whose words are used only after the clock that writes them."""
    if needs_tiles(Shape.cast(shape).width, depth):
        return TiledMemory(shape, depth, (), _UNORDERED)
    return memory.Memory(shape=shape, depth=depth, init=(), attrs=_UNORDERED)


def preloaded(
    width: int, depth: int, init: Sequence[int], style: str = ""
) -> memory.Memory | TiledMemory:
    """A :func:`ram` with first contents. ``style`` may ask for ``"block"`` or ``"registers"``."""
    return preloaded_ram(width, depth, init, _UNORDERED | ({"ram_style": style} if style else {}))


def rows_for(slots: int, lanes: int) -> int:
    """Slot ``s`` is in lane ``s % lanes`` of row ``s // lanes``."""
    return -(-slots // lanes)


class LaneStore(wiring.Component):
    """A memory for each lane, with shared addresses. Reset does not touch them.

    Latency: a read takes 1 clock. A store one word deep is plain registers, read at once.

    Parameters
    ----------
    init:
        The first contents; word ``i`` goes to address ``i // lanes`` of lane ``i % lanes``.
    in_registers:
        Ask for flip-flops, where a block RAM would be nearly empty and none can be spared.

    Members
    -------
    write_lanes: In(lanes)
        The lanes that take ``write_data`` at ``write_address``.
    read_address: In(range(depth)).array(read_ports)
    read_data: Out(width).array(read_ports, lanes)
    """

    write_lanes: Signal
    write_address: Signal
    write_data: Signal
    read_address: list[Signal]
    read_data: list[list[Signal]]

    def __init__(
        self,
        *,
        width: int,
        depth: int,
        lanes: int = 1,
        read_ports: int = 1,
        init: Sequence[int] = (),
        in_registers: bool = False,
    ) -> None:
        self.depth = depth
        self.init = init
        self._style = "registers" if in_registers else ""
        super().__init__(
            {
                "write_lanes": In(lanes),
                "write_address": In(index_shape(depth)),
                "write_data": In(width),
                "read_address": In(index_shape(depth)).array(read_ports),
                "read_data": Out(width).array(read_ports, lanes),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        width, lanes = len(self.write_data), len(self.write_lanes)
        for lane in range(lanes):
            init = self.init[lane::lanes]
            if self.depth == 1:
                word = data_register(width, f"lane{lane}", init[0] if init else 0)
                with m.If(self.write_lanes[lane]):
                    m.d.sync += word.eq(self.write_data)
                m.d.comb += [words[lane].eq(word) for words in self.read_data]
                continue
            m.submodules[f"lane{lane}"] = bank = preloaded(width, self.depth, init, self._style)
            write = bank.write_port()
            m.d.comb += [
                write.en.eq(self.write_lanes[lane]),
                write.addr.eq(self.write_address),
                write.data.eq(self.write_data),
            ]
            for address, words in zip(self.read_address, self.read_data, strict=True):
                read = bank.read_port()
                m.d.comb += [read.addr.eq(address), words[lane].eq(read.data)]
        return m


def mirror_depth(lanes: int, depth: int) -> int:
    """Each address of the store starts at a power of two in its mirror."""
    return (depth - 1 << index_shape(lanes).width) + lanes


def mirrored(
    m: Module, store: LaneStore, name: str, *, lane: Value, write: Value, write_lane: Value
) -> Value:
    """The word in ``lane`` at the store's first read address, ``MIRROR_LATENCY`` clocks later.

    It comes from a *mirror*, a copy of all the lanes in one memory. With many lanes that is
    smaller and faster than a :class:`LanePicker`. ``write`` says that ``write_lane`` is written.
    """
    lanes = len(store.write_lanes)
    init = [0] * mirror_depth(lanes, store.depth)
    for at, word in enumerate(store.init):
        init[at // lanes << len(lane) | at % lanes] = word
    mirror = LaneStore(width=len(store.write_data), depth=len(init), init=init)
    m.submodules[f"{name}_mirror"] = mirror
    m.d.comb += [
        mirror.read_address[0].eq(Cat(lane, store.read_address[0])),
        mirror.write_address.eq(Cat(write_lane, store.write_address)),
        mirror.write_lanes.eq(write),
        mirror.write_data.eq(store.write_data),
    ]
    return delayed(m, mirror.read_data[0][0], MIRROR_LATENCY - 1, f"{name}_picked")


class LanePicker(wiring.Component):
    """Picks one lane from what a :class:`LaneStore` reads.

    Latency: after the store's address.

    Members
    -------
    lane: In(range(lanes))
        Given in the same clock as the store's address.
    words: In(width).array(lanes)
        The store's data, a clock later.
    word: Out(width)
        ``LanePicker.latency(lanes, depth)`` clocks after the address.
    """

    lane: Signal
    words: list[Signal]
    word: Signal

    def __init__(self, *, width: int, lanes: int, depth: int) -> None:
        self.latency_clocks = self.latency(lanes, depth)
        super().__init__(
            {"lane": In(index_shape(lanes)), "words": In(width).array(lanes), "word": Out(width)}
        )

    @staticmethod
    def latency(lanes: int, depth: int) -> int:
        # A memory leaves little time for logic after it, so its words get a register first.
        return 1 if lanes == 1 else 2 if depth == 1 else 3

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        if len(self.words) == 1:
            m.d.comb += self.word.eq(self.words[0])
            return m
        chosen = delayed(m, one_hot(self.lane, len(self.words)), 1, "chosen")
        gated = [
            delayed(m, Mux(chosen[lane], word, 0), self.latency_clocks - 2, f"lane{lane}_gated")
            for lane, word in enumerate(self.words)
        ]
        m.d.comb += self.word.eq(delayed(m, any_of(gated), 1, "picked"))
        return m
