"""Where the chains are kept."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from amaranth import Cat, Module, Mux, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from assocore_golden.bam_spec import BamSpec, Chain, Rule

from ..geometry import Geometry
from ..parts.logic import delayed, index_shape, is_power_of_two, lookup, named, times
from ..parts.store import LUT_RAM_DEPTH, MIRROR_LATENCY, LanePicker, LaneStore, mirrored

#: Padding is worth a memory of its own once it would fill this many bits, or this share of a lane.
_SPLIT_BITS, _SPLIT_SHARE = 4096, 1 / 16
#: A small part has no block RAM to spare for so few flags.
_FLAGS_IN_REGISTERS = 256
_MIRRORED_LANES = 16


def has_mirror(spec: BamSpec) -> bool:
    """Whether single images are read from a mirror, as the store is very many lanes of LUT RAM.

    Such a store spreads across the chip, so its address also gets a clock to travel.
    """
    geometry = Geometry.of(spec)
    is_shallow = not geometry.is_chunked and _depth(geometry) <= LUT_RAM_DEPTH
    return spec.rule is Rule.NEAREST and spec.lanes >= _MIRRORED_LANES and is_shallow


def read_latency(spec: BamSpec) -> int:
    """A store in block RAM has a register after it, and one with a mirror a register before it.

    Under ``hebb`` that clock would lengthen every pass, and the stores are small.
    """
    is_large = spec.lanes > 1 and _depth(Geometry.of(spec)) > LUT_RAM_DEPTH
    return 2 if spec.rule is Rule.NEAREST and (is_large or has_mirror(spec)) else 1


def pick_latency(spec: BamSpec) -> int:
    if has_mirror(spec):
        return read_latency(spec) - 1 + MIRROR_LATENCY
    return read_latency(spec) - 1 + LanePicker.latency(spec.lanes, _depth(Geometry.of(spec)))


def _depth(geometry: Geometry) -> int:
    return sum(geometry.layer_chunks) * geometry.rows


class Band(NamedTuple):
    """Bits ``low`` up to ``high`` of the words of those ``layers`` that reach past ``low``."""

    low: int
    high: int
    layers: tuple[int, ...]

    @property
    def name(self) -> str:
        return f"images_from{self.low}" if self.low else "images"


def bands_of(geometry: Geometry) -> list[Band]:
    """The memories of a lane, side by side, so that a narrow layer is not padded to the widest."""
    widths = [min(width, geometry.chunk) for width in geometry.widths]
    worthwhile = min(_SPLIT_BITS, _SPLIT_SHARE * sum(geometry.widths) * geometry.rows)
    bands, low, padding = [], 0, 0
    for high in sorted(set(widths)):
        padding += widths.count(high) * (geometry.chunk - high) * geometry.rows
        if high == geometry.chunk or padding >= worthwhile:
            bands.append(Band(low, high, tuple(k for k, width in enumerate(widths) if width > low)))
            low, padding = high, 0
    return bands


def read_port(spec: BamSpec) -> wiring.Signature:
    """A reader's view of the store.

    ``read_latency`` clocks after ``layer``, ``row`` and ``chunk`` come the row's ``images`` and
    ``occupied``; after ``pick_latency`` clocks comes ``picked``, the image in ``lane``. Pixels that
    the layer does not have are undefined.
    """
    geometry = Geometry.of(spec)
    width = geometry.chunk
    return wiring.Signature(
        {
            "layer": Out(index_shape(len(spec.layers))),
            "row": Out(index_shape(geometry.rows)),
            "chunk": Out(index_shape(geometry.chunks)),
            "lane": Out(index_shape(spec.lanes)),
            "images": In(width).array(spec.lanes),
            "occupied": In(spec.lanes),
            "picked": In(width),
        }
    )


def has_target_port(spec: BamSpec) -> bool:
    """Whether one pass compares images while another is still adding up."""
    return spec.rule is Rule.HEBB and not Geometry.of(spec).is_chunked


def target_port(spec: BamSpec) -> wiring.Signature:
    """The second read port that ``hebb`` needs, with the same timing."""
    members = read_port(spec).members
    return wiring.Signature({name: members[name] for name in ("layer", "row", "chunk", "images")})


def watch_port(spec: BamSpec) -> wiring.Signature:
    """What the editor writes. ``begins`` comes with the first change of every write."""
    return wiring.Signature(
        {
            "begins": Out(1),
            "has_image": Out(1),
            "slot": Out(index_shape(spec.capacity)),
            "layer": Out(index_shape(len(spec.layers))),
            "image": Out(Geometry.of(spec).chunk),
        }
    )


def edit_port(spec: BamSpec) -> wiring.Signature:
    """The editor's view: a read port, which it owns while ``active``, and writes at its address.

    ``lane_bit`` is ``lane``, decoded, for a write of an image.
    """
    return wiring.Signature(
        {
            **read_port(spec).members,
            "active": Out(1),
            "lane_bit": Out(spec.lanes),
            "write_image": Out(1),
            "image": Out(Geometry.of(spec).chunk),
            "write_occupied": Out(1),
            "new_occupied": Out(spec.lanes),
        }
    )


class ChainStore(wiring.Component):
    """The image of every slot at every layer, and a flag for each slot that holds a chain.

    Latency: from a row's address to its images.
    """

    source: Any
    target: Any
    edit: Any

    def __init__(self, spec: BamSpec) -> None:
        self._spec = spec
        self._geometry = Geometry.of(spec)
        members = {"source": In(read_port(spec)), "edit": In(edit_port(spec))}
        if has_target_port(spec):
            members["target"] = In(target_port(spec))
        self.latency_clocks = read_latency(spec)
        super().__init__(members)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        spec, edit = self._spec, self.edit
        geometry, lanes = self._geometry, spec.lanes
        chains = [*spec.chains, *[None] * (geometry.rows * lanes - spec.capacity)]
        m.submodules.flags = flags = LaneStore(
            width=lanes,
            depth=geometry.rows,
            in_registers=geometry.is_chunked and spec.capacity <= _FLAGS_IN_REGISTERS,
            init=[
                sum(1 << lane for lane in range(lanes) if chains[row * lanes + lane])
                for row in range(geometry.rows)
            ],
        )

        early = int(has_mirror(spec))
        late = read_latency(spec) - 1 - early

        def shared(name: str) -> Value:
            chosen = Mux(edit.active, getattr(edit, name), getattr(self.source, name))
            return delayed(m, named(m, chosen, name), early, f"read_{name}")

        layer, row, chunk, lane = map(shared, ("layer", "row", "chunk", "lane"))
        readers = [(layer, row, chunk)]
        if has_target := has_target_port(spec):
            readers.append((self.target.layer, self.target.row, self.target.chunk))
        memories = {band: self._keep(m, band, chains, readers) for band in bands_of(geometry)}

        def read(port: int, lane: int) -> Value:
            return Cat(memory.read_data[port][lane] for memory in memories.values())

        row_images = [delayed(m, read(0, each), late, f"lane{each}_image") for each in range(lanes)]
        if has_mirror(spec):
            words = [
                mirrored(
                    m, each, band.name, lane=lane, write=self._writes(band), write_lane=edit.lane
                )
                for band, each in memories.items()
            ]
            picked = Cat(words)
        else:
            m.submodules.picker = picker = LanePicker(
                width=geometry.chunk, lanes=lanes, depth=_depth(geometry)
            )
            m.d.comb += [
                picker.lane.eq(delayed(m, lane, late, "picked_lane")),
                Cat(picker.words).eq(Cat(row_images)),
            ]
            picked = picker.word
        m.d.comb += [
            flags.read_address[0].eq(delayed(m, row, late, "flags_row")),
            flags.write_address.eq(edit.row),
            flags.write_lanes.eq(edit.write_occupied),
            flags.write_data.eq(edit.new_occupied),
        ]
        for port in (self.source, edit):
            m.d.comb += [port.occupied.eq(flags.read_data[0][0]), port.picked.eq(picked)]
            m.d.comb += [word.eq(each) for word, each in zip(port.images, row_images, strict=True)]
        if has_target:
            m.d.comb += [word.eq(read(1, each)) for each, word in enumerate(self.target.images)]
        return m

    def _writes(self, band: Band) -> Value:
        layers = range(len(self._spec.layers))
        return self.edit.write_image & lookup(
            [k in band.layers for k in layers], self.edit.layer, 1
        )

    def _keep(
        self, m: Module, band: Band, chains: Sequence[Chain | None], readers: Sequence[Any]
    ) -> LaneStore:
        """One band of every lane. It holds all the rows of one chunk, then those of the next."""
        geometry, edit, width = self._geometry, self.edit, band.high - band.low
        planes = [(k, chunk) for k in band.layers for chunk in range(geometry.layer_chunks[k])]
        firsts = [
            planes.index((k, 0)) if k in band.layers else 0 for k in range(len(geometry.widths))
        ]
        m.submodules[band.name] = memory = LaneStore(
            width=width,
            depth=len(planes) * geometry.rows,
            lanes=geometry.lanes,
            read_ports=len(readers),
            init=[
                geometry.chunk_of(chain[k].value, chunk) >> band.low & (1 << width) - 1
                if chain
                else 0
                for k, chunk in planes
                for chain in chains
            ],
        )

        def address(layer: Value, row: Value, chunk: Value) -> Value:
            rows = geometry.rows
            if is_power_of_two(rows):
                plane = lookup(firsts, layer, index_shape(len(planes)))
                return Cat(row[: ceil_log2(rows)], plane + chunk if geometry.is_chunked else plane)
            start = (
                lookup([first * rows for first in firsts], layer, range(len(planes) * rows)) + row
            )
            return start + times(chunk, rows) if geometry.is_chunked else start

        written = Mux(self._writes(band), edit.lane_bit, 0)
        m.d.comb += [
            *(port.eq(address(*at)) for port, at in zip(memory.read_address, readers, strict=True)),
            memory.write_address.eq(address(edit.layer, edit.row, edit.chunk)),
            memory.write_lanes.eq(written),
            memory.write_data.eq(edit.image[band.low : band.high]),
        ]
        return memory
