"""The neurons' inputs: each adds or subtracts the overlaps, by its own stored pixels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from amaranth import Cat, Const, Module, Mux, Shape, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from ...parts.logic import data_register, delayed, index_shape, lookup, named
from ...parts.scanner import SWEEP

#: So many neurons with several lanes are too large for an iCE40.
_WIDE = 64


@dataclass(frozen=True)
class SumsTiming:
    """Clocks from a row's overlaps to its ``images``, and from the last row's to the ``margins``.

    ``gap`` is the idle clocks that must part one pass from the next.
    """

    images: int
    margins: int
    gap: int


def sums_timing(*, thresholds: Sequence[Sequence[int]], lanes: int, rows: int) -> SumsTiming:
    if lanes == 1:
        return SumsTiming(images=0, margins=3, gap=2)
    return SumsTiming(
        images=2, margins=_tree_latency(lanes) + _accumulates(thresholds, rows), gap=0
    )


def _tree_latency(lanes: int) -> int:
    return 2 + max(1, ceil_log2(lanes) - 1)


def _accumulates(thresholds: Sequence[Sequence[int]], rows: int) -> bool:
    return rows > 1 or any(map(any, thresholds))


def signed_up_to(bound: int) -> Shape:
    return Shape.cast(range(-bound - 1, bound + 1))


class Sums(wiring.Component):
    """For each neuron, ``net - threshold`` over the rows of one pass.

    Parameters
    ----------
    thresholds:
        For each set of thresholds, one for each neuron.

    Members
    -------
    sweep: In(SWEEP)
    overlaps: In(signed).array(lanes)
        0 for an empty slot.
    threshold_set: In(range(len(thresholds)))
        Given with the first row.
    images: In(neurons).array(lanes)
    margins: Out(signed).array(neurons)
    carries: Out(neurons)
        For one clock, ``margins[j] + carries[j]`` is neuron ``j``'s ``net - threshold``.
    """

    sweep: Any
    overlaps: list[Signal]
    threshold_set: Signal
    images: list[Signal]
    margins: list[Signal]
    carries: Signal

    def __init__(
        self, *, source_width: int, lanes: int, rows: int, thresholds: Sequence[Sequence[int]]
    ) -> None:
        self._source_width = source_width
        self._rows = rows
        # A threshold that no net can reach acts like any other that far out.
        reach = source_width * lanes * rows
        self._offsets = [
            tuple(-max(-reach - 1, min(reach + 1, each)) for each in neuron)
            for neuron in zip(*thresholds, strict=True)
        ]
        largest = max(abs(offset) for neuron in self._offsets for offset in neuron)
        self._margin = signed_up_to(reach + largest)
        neurons = len(self._offsets)
        super().__init__(
            {
                "sweep": In(SWEEP),
                "overlaps": In(signed_up_to(source_width)).array(lanes),
                "threshold_set": In(index_shape(len(thresholds))),
                "images": In(neurons).array(lanes),
                "margins": Out(self._margin).array(neurons),
                "carries": Out(neurons),
            }
        )

    def _starts(self, m: Module, threshold_set: Value) -> list[Value]:
        """Where each neuron's sum starts. Neurons with the same thresholds share one table."""

        @cache
        def start(offsets: tuple[int, ...]) -> Value:
            value = lookup(offsets, threshold_set, self._margin)
            return value if isinstance(value, Const) else named(m, value, "minus_threshold")

        return [start(offsets) for offsets in self._offsets]


class SerialSums(Sums):
    """Sums each neuron's input for one lane, with adders that never subtract.
    Latency: 3 clocks from the last row.

    A neuron adds twice the overlap where its pixel is 1. One more clock then takes the total
    of all overlaps from every neuron.
    """

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        closing = delayed(m, self.sweep.last, 1, "closing")
        addend = data_register(self._margin, "addend")
        adding = data_register(len(self.carries), "adding")
        minus_total = data_register(self._margin, "minus_total")
        m.d.sync += minus_total.eq(Mux(self.sweep.first, 0, minus_total) - self.overlaps[0])
        with m.If(closing):
            m.d.sync += [addend.eq(minus_total), adding.eq(-1)]
        with m.Else():
            m.d.sync += [addend.eq(self.overlaps[0] << 1), adding.eq(self.images[0])]

        for neuron, start in enumerate(self._starts(m, self.threshold_set)):
            margin = data_register(self._margin, f"neuron{neuron}_margin")
            with m.If(self.sweep.first):
                m.d.sync += margin.eq(start)
            with m.Elif(adding[neuron]):
                m.d.sync += margin.eq(margin + addend)
            m.d.comb += self.margins[neuron].eq(margin)
        return m


class PairedSums(Sums):
    """Sums each neuron's input for several lanes, with a tree of adders.
    Latency: 2 clocks, 1 for each level of the tree, and 1 to add up rows or thresholds.

    Two lanes give a neuron the sum or the difference of their overlaps, or the negative of
    either. Sums and differences are shared by all neurons, and each of a term's bits is then one
    4-input function. A term is negated by inverting it; the 1 that this leaves owing goes in as
    the carry of a later adder.
    """

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        pairs = self._pairs(m)
        accumulates = _accumulates(self._offsets, self._rows)
        ahead = _tree_latency(len(self.overlaps)) - 1
        first_next = delayed(m, self.sweep.first, ahead, "first_row_next")
        # A second register for each sum, started by its own set and reset inputs, saves a LUT a
        # bit. An iCE40 would pay two cells for that one, so narrow layers do without.
        is_narrow = len(self.carries) < _WIDE
        restart = delayed(m, first_next, is_narrow, "first_row")
        starts = self._starts(m, delayed(m, self.threshold_set, ahead + is_narrow, "threshold_set"))

        carries = []
        for neuron, start in enumerate(starts):
            terms = [
                (
                    Mux(differ[neuron], difference, total) ^ negate[neuron].as_signed(),
                    negate[neuron],
                )
                for total, difference, differ, negate in pairs
            ]
            row_sum, owed = self._add_tree(m, terms, f"neuron{neuron}")
            if accumulates:
                margin = data_register(self._margin, f"neuron{neuron}_margin")
                if is_narrow:
                    m.d.sync += margin.eq(_add(Mux(restart, start, margin), row_sum, owed))
                else:
                    carried = data_register(self._margin, f"neuron{neuron}_carried")
                    added = named(m, _add(carried, row_sum, owed), f"neuron{neuron}_added")
                    m.d.sync += [margin.eq(added), carried.eq(Mux(restart, start, added))]
                row_sum, owed = margin, Const(0, 1)
            m.d.comb += self.margins[neuron].eq(row_sum)
            carries.append(owed)
        m.d.comb += self.carries.eq(Cat(carries))
        return m

    def _pairs(self, m: Module) -> list[tuple[Value, Value, Value, Value]]:
        """For each pair of lanes: sum, difference, where their pixels differ, where to negate."""
        overlaps = [
            delayed(m, overlap, 1, f"lane{lane}_overlap")
            for lane, overlap in enumerate(self.overlaps)
        ]
        images = list(self.images)
        if len(overlaps) % 2:
            overlaps.append(Const(0, overlaps[0].shape()))
            images.append(images[-1])
        pairs = []
        for lane in range(0, len(overlaps), 2):
            name = f"pair{lane // 2}"
            total = data_register(signed_up_to(2 * self._source_width), f"{name}_sum")
            difference = data_register(total.shape(), f"{name}_difference")
            m.d.sync += [
                total.eq(overlaps[lane] + overlaps[lane + 1]),
                difference.eq(overlaps[lane] - overlaps[lane + 1]),
            ]
            differ = named(m, images[lane] ^ images[lane + 1], f"{name}_differ")
            pairs.append((total, difference, differ, named(m, ~images[lane], f"{name}_negate")))
        return pairs

    def _add_tree(
        self, m: Module, terms: list[tuple[Value, Value]], name: str
    ) -> tuple[Value, Value]:
        """Add up terms that each owe a carry, into one that owes a carry."""
        lanes = len(self.overlaps)
        for level in range(1, max(1, ceil_log2(len(terms))) + 1):
            shape = signed_up_to(min(lanes, 2 << level) * self._source_width + 1)
            sums = []
            for index in range(0, len(terms), 2):
                partial = data_register(shape, f"{name}_sum{level}_{index // 2}")
                value, owed = terms[index]
                if index + 1 < len(terms):
                    value, owed = _add(value, terms[index + 1][0], owed), terms[index + 1][1]
                m.d.sync += partial.eq(value)
                sums.append((partial, delayed(m, owed, 1, f"{partial.name}_owed")))
            terms = sums
        return terms[0]


def _add(a: Value, b: Value, carry: Value) -> Value:
    """``a + b + carry`` as one signed adder."""
    return (Cat(carry, a).as_signed() + Cat(Const(1, 1), b).as_signed())[1:].as_signed()
