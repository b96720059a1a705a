"""Walks the part of the store that a query has a cue for."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...geometry import Geometry
from ...parts.chunks import last_chunk
from ...parts.logic import any_of, data_register, index_shape, named
from ...parts.scanner import SWEEP, Scanner


class CueScanner(wiring.Component):
    """Gives, for each row of the store, the chunks of each layer that has a cue.

    Latency: none; when idle, the first row comes in the clock that asks for it.

    Members
    -------
    start, pause, starting, row, chunk, opens_row, sweep:
        As in a :class:`Scanner`.
    finds, cued, entry: In
        The layers: ``entry``, and for a ``find`` the later ones in ``cued``. They must stay until
        the scan ends.
    layer: Out
    """

    start: Signal
    pause: Signal
    finds: Signal
    cued: Signal
    entry: Signal
    starting: Signal
    row: Signal
    layer: Signal
    chunk: Signal
    opens_row: Signal
    sweep: Any

    def __init__(self, geometry: Geometry) -> None:
        self._geometry = geometry
        layers = len(geometry.widths)
        super().__init__(
            {
                "start": In(1),
                "pause": In(1),
                "finds": In(1),
                "cued": In(layers),
                "entry": In(index_shape(layers)),
                "starting": Out(1),
                "row": Out(index_shape(geometry.rows)),
                "layer": Out(index_shape(layers)),
                "chunk": Out(index_shape(geometry.chunks)),
                "opens_row": Out(1),
                "sweep": Out(SWEEP),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        geometry, layers = self._geometry, len(self.cued)
        m.submodules.rows = rows = Scanner(geometry.rows, geometry.chunks)
        if geometry.is_chunked:
            m.d.comb += rows.ends_early.eq(rows.chunk == last_chunk(geometry, self.layer))
        m.d.comb += [
            rows.start.eq(self.start),
            rows.pause.eq(self.pause),
            self.starting.eq(rows.starting),
            self.row.eq(rows.row),
            self.chunk.eq(rows.chunk),
            self.opens_row.eq(rows.opens_row),
            self.sweep.eq(rows.sweep),
        ]
        if layers == 1:
            if geometry.rows > 1 and not geometry.is_chunked:
                # This lets the next command in, from afar. The last row needs no `start`.
                m.d.comb += self.sweep.last.eq((rows.row == geometry.rows - 1) & ~self.pause)
            return m

        # The layer addresses the store, and the end of a scan lets the next command in. So both
        # are worked out a step ahead, where they can be.
        left, several_left = data_register(layers, "layers_left"), data_register(1, "several_left")
        next_layer = data_register(self.layer.shape(), "next_layer")
        with m.If(rows.past_first_image):
            m.d.comb += [self.layer.eq(next_layer), rows.goes_on.eq(several_left)]
        with m.Else():
            several = self.finds & _but_lowest(self.cued).any()
            m.d.comb += [self.layer.eq(self.entry), rows.goes_on.eq(several)]
        later = named(m, _but_lowest(Mux(rows.past_first_image, left, self.cued)), "later")
        with m.If(rows.ends_image):
            m.d.sync += [
                left.eq(later),
                next_layer.eq(_lowest(later)),
                several_left.eq(_but_lowest(later).any()),
            ]
        return m


def _lowest(bits: Value) -> Value:
    """The place of the lowest 1, or else 0."""
    return any_of([Mux(bits[at] & ~bits[:at].any(), at, 0) for at in range(1, len(bits))])


def _but_lowest(bits: Value) -> Value:
    return Cat(bits[at] & bits[:at].any() for at in range(len(bits)))
