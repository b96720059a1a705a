"""Where the classes are kept."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from amaranth import Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from assocore_golden.art_spec import ArtSpec, Detector

from ..geometry import Geometry
from ..parts.logic import delayed, index_shape, named, one_hot, times
from ..parts.store import LUT_RAM_DEPTH, LanePicker, LaneStore, mirrored
from ..protocol.wire import Kind
from .scoring import Scoring
from .table import CountTable

_MIRRORED_LANES = 8


def pick_latency(spec: ArtSpec) -> int:
    """Clocks from the editor's address to the pixels there."""
    picking = LanePicker.latency(spec.lanes, Geometry.of(spec).scan_clocks)
    return Scoring.of(spec).read_delay + picking


def has_mirror(spec: ArtSpec) -> bool:
    """Whether the editor reads pixels from a copy in RAM, which saves a wide multiplexer."""
    return Geometry.of(spec).scan_clocks == 1 and spec.lanes >= _MIRRORED_LANES


def settings_latency(spec: ArtSpec) -> int:
    """Clocks from the editor's address to the weight and the terms there."""
    scoring = Scoring.of(spec)
    return LanePicker.latency(scoring.scorers, scoring.groups) + scoring.weight_clock


def rank_table(spec: ArtSpec, entries: Sequence[int]) -> CountTable:
    """Where the store is deep enough for block RAM, a little more of it saves much logic."""
    is_deep = Geometry.of(spec).rows > LUT_RAM_DEPTH
    return CountTable(entries, width=Scoring.of(spec).rank_width, in_block_ram=is_deep)


def pattern_layout(spec: ArtSpec) -> data.StructLayout:
    return data.StructLayout(dict.fromkeys(("value", "unknown"), Geometry.of(spec).chunk))


def terms_layout(spec: ArtSpec) -> data.StructLayout:
    return data.StructLayout({"kind": range(max(Kind) + 1), "tolerance": range(spec.width + 1)})


def weight_layout(spec: ArtSpec) -> data.StructLayout:
    """``size`` is the part of a score that comes from the prototype: ``Scoring.weight_of``."""
    return data.StructLayout({"committed": 1, "size": Scoring.of(spec).weight_width})


def pixels_signature(spec: ArtSpec) -> wiring.Signature:
    """One chunk of a class, as a comparator takes it."""
    return wiring.Signature(
        {
            "prototype": Out(Geometry.of(spec).chunk),
            "patterns": Out(pattern_layout(spec)).array(spec.bank),
        }
    )


def settings_signature(spec: ArtSpec) -> wiring.Signature:
    """The rest of a class, as a scorer takes it: ``weight`` comes ``weight_clock`` clocks later."""
    return wiring.Signature(
        {"weight": Out(weight_layout(spec)), "terms": Out(terms_layout(spec)).array(spec.bank)}
    )


def _address(spec: ArtSpec) -> dict[str, wiring.Member]:
    geometry = Geometry.of(spec)
    counts = {"row": geometry.rows, "chunk": geometry.chunks, "group": Scoring.of(spec).groups}
    return {name: Out(index_shape(count)) for name, count in counts.items()}


def scan_port(spec: ArtSpec) -> wiring.Signature:
    """The engine's view of the store.

    Each lane's pixels come a clock and the ``read_delay`` after ``row`` and ``chunk``, and each
    scorer's settings a clock after ``group``.
    """
    # Named one by one, because Amaranth cannot flip an array of interfaces.
    lanes = {f"lane{lane}": In(pixels_signature(spec)) for lane in range(spec.lanes)}
    scorers = {f"scorer{n}": In(settings_signature(spec)) for n in range(Scoring.of(spec).scorers)}
    return wiring.Signature(_address(spec) | lanes | scorers)


def edit_port(spec: ArtSpec) -> wiring.Signature:
    """The editor's view: one class, whose pixels are in ``lane`` and settings in ``scorer``.

    It owns the read address while ``active``. A write lands whole on the clock after its strobe, so
    reset cannot split it. The pixels, the size and the tolerance must stay until then.
    ``write_group`` widens a write of weights to all scorers.
    """
    return wiring.Signature(
        {
            "active": Out(1),
            **_address(spec),
            "lane": Out(index_shape(spec.lanes)),
            "scorer": Out(index_shape(Scoring.of(spec).scorers)),
            "pixels": In(pixels_signature(spec)),
            "settings": In(settings_signature(spec)),
            "write_prototype": Out(1),
            "prototype": Out(Geometry.of(spec).chunk),
            "write_patterns": Out(spec.bank or 1),
            "pattern": Out(pattern_layout(spec)),
            "write_weight": Out(1),
            "write_group": Out(1),
            "weight": Out(weight_layout(spec)),
            "write_terms": Out(spec.bank or 1),
            "terms": Out(terms_layout(spec)),
        }
    )


class ClassStore(wiring.Component):
    """The prototype, the weight and the detector bank of every class.

    Latency: a read takes 1 clock.
    """

    scan: Any
    edit: Any

    def __init__(self, spec: ArtSpec) -> None:
        self._spec = spec
        super().__init__({"scan": In(scan_port(spec)), "edit": In(edit_port(spec))})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        self._keep_pixels(m)
        self._keep_settings(m)
        return m

    def _keep_pixels(self, m: Module) -> None:
        spec, edit, geometry = self._spec, self.edit, Geometry.of(self._spec)
        row, chunk = (
            named(m, Mux(edit.active, getattr(edit, name), getattr(self.scan, name)), name)
            for name in ("row", "chunk")
        )

        def address(row: Value, chunk: Value) -> Value:
            return times(chunk, geometry.rows) + row if geometry.is_chunked else row

        def in_chunks(words: Sequence[int]) -> list[int]:
            words = [*words, *[0] * (geometry.rows * spec.lanes - len(words))]
            return [geometry.chunk_of(word, at) for at in range(geometry.chunks) for word in words]

        memories = _Memories(
            m,
            depth=geometry.scan_clocks,
            readers=[getattr(self.scan, f"lane{lane}") for lane in range(spec.lanes)],
            picked=edit.pixels,
            lane=edit.lane,
            written=named(m, one_hot(edit.lane, spec.lanes), "written_lane"),
            written_address=delayed(m, address(edit.row, edit.chunk), 1, "written_address"),
            has_mirror=has_mirror(spec),
            read_delay=Scoring.of(spec).read_delay,
        )
        read = named(m, address(row, chunk), "address")
        memories.keep(
            "prototypes",
            lambda class_: class_.prototype,
            read=read,
            write=edit.write_prototype,
            word=edit.prototype,
            init=in_chunks([each.value if each else 0 for each in spec.prototypes]),
        )
        for place in range(spec.bank):
            detectors = [bank[place] for bank in spec.detectors]
            values = in_chunks([each.pattern.value if each else 0 for each in detectors])
            unknowns = in_chunks([each.pattern.unknown if each else 0 for each in detectors])
            memories.keep(
                f"detector{place}_patterns",
                lambda class_, place=place: class_.patterns[place],
                read=read,
                write=edit.write_patterns[place],
                word=edit.pattern,
                init=[
                    _bits(pattern_layout(spec), value=value, unknown=unknown)
                    for value, unknown in zip(values, unknowns, strict=True)
                ],
            )

    def _keep_settings(self, m: Module) -> None:
        spec, edit, scoring = self._spec, self.edit, Scoring.of(self._spec)
        weight, terms = (
            Signal.like(edit.weight, name="weight"),
            Signal.like(edit.terms, name="terms"),
        )
        m.d.comb += [
            weight.size.eq(edit.weight.size),
            weight.committed.eq(delayed(m, edit.weight.committed, 1, "committing")),
            terms.tolerance.eq(edit.terms.tolerance),
            terms.kind.eq(delayed(m, edit.terms.kind, 1, "written_kind")),
        ]
        written = Mux(edit.write_group, -1, one_hot(edit.scorer, scoring.scorers))
        memories = _Memories(
            m,
            depth=scoring.groups,
            readers=[getattr(self.scan, f"scorer{each}") for each in range(scoring.scorers)],
            picked=edit.settings,
            lane=edit.scorer,
            written=named(m, written[: scoring.scorers], "written_scorers"),
            written_address=delayed(m, edit.group, 1, "written_group"),
        )
        group = named(m, Mux(edit.active, edit.group, self.scan.group), "group")
        memories.keep(
            "weights",
            lambda class_: class_.weight,
            read=delayed(m, group, scoring.weight_clock, "weight_group"),
            write=edit.write_weight,
            word=weight,
            init=[
                _bits(weight_layout(spec), committed=1, size=scoring.weight_of(each.ones))
                if each
                else 0
                for each in spec.prototypes
            ],
        )
        for place in range(spec.bank):
            memories.keep(
                f"detector{place}_terms",
                lambda class_, place=place: class_.terms[place],
                read=group,
                write=edit.write_terms[place],
                word=terms,
                init=[self._terms_of(bank[place]) for bank in spec.detectors],
            )

    def _terms_of(self, detector: Detector | None) -> int:
        if detector is None:
            return 0
        tolerance = min(detector.tolerance, self._spec.width)
        return _bits(terms_layout(self._spec), kind=Kind[detector.kind.name], tolerance=tolerance)


@dataclass(frozen=True)
class _Memories:
    """Memories of one shape: each has a bank for every reader, and the editor picks one."""

    m: Module
    depth: int
    readers: Sequence[Any]
    picked: Any
    lane: Value
    written: Value
    written_address: Value
    has_mirror: bool = False
    read_delay: int = 0

    def keep(
        self,
        name: str,
        part: Callable[[Any], Any],
        *,
        read: Value,
        write: Value,
        word: Any,
        init: list[int],
    ) -> None:
        m, width, depth, lanes = self.m, len(Value.cast(word)), self.depth, len(self.readers)
        m.submodules[name] = store = LaneStore(width=width, depth=depth, lanes=lanes, init=init)
        m.d.comb += [
            store.read_address[0].eq(read),
            store.write_address.eq(self.written_address),
            store.write_lanes.eq(delayed(m, Mux(write, self.written, 0), 1, f"{name}_written")),
            store.write_data.eq(word),
        ]
        words = [
            delayed(m, each, self.read_delay, f"{name}{lane}_read")
            for lane, each in enumerate(store.read_data[0])
        ]
        m.d.comb += [
            part(each).eq(stored) for each, stored in zip(self.readers, words, strict=True)
        ]
        if self.has_mirror:
            landing = delayed(m, write, 1, f"{name}_mirrored")
            lane = delayed(m, self.lane, 1, f"{name}_mirrored_lane")
            picked = mirrored(m, store, name, lane=self.lane, write=landing, write_lane=lane)
            m.d.comb += part(self.picked).eq(picked)
            return
        m.submodules[f"{name}_picker"] = picker = LanePicker(width=width, depth=depth, lanes=lanes)
        m.d.comb += [picker.lane.eq(self.lane), part(self.picked).eq(picker.word)]
        m.d.comb += [choice.eq(stored) for choice, stored in zip(picker.words, words, strict=True)]


def _bits(layout: data.StructLayout, **fields: int) -> int:
    return sum(value << layout[name].offset for name, value in fields.items())
