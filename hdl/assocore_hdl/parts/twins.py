"""Stream registers for beats whose pixels lie all over the chip."""

from collections.abc import Callable
from typing import Any

from amaranth import Cat, Module, Shape, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

#: From this many pixels a beat, their registers lie far from the control logic.
_WIDE_PIXELS = 48


def beat_register(part: Callable[[Any], Any], beat: data.Layout, shape: Any = None) -> Any:
    """``part`` for a stream of ``beat``, or of a ``shape`` that starts with one."""
    shape, image, unknown = shape or beat, beat["image"], beat["unknown"]
    if image.width < _WIDE_PIXELS:
        return part(shape)
    return Twins(part, shape, slice(image.offset, unknown.offset + unknown.width))


class Twins(wiring.Component):
    """Two like stream registers in step: one for the pixels of each beat, and one for the rest.

    Latency: 1 clock.

    The gate that enables a wide register is placed amid its bits. If it enabled the other fields
    too, a signal would have to go from the control logic to that gate and back within a clock.
    """

    input: stream.Interface
    output: stream.Interface

    def __init__(self, part: Callable[[Any], Any], shape: Any, pixels: slice) -> None:
        self._part, self._shape, self._pixels = part, shape, pixels
        super().__init__(
            {"input": In(stream.Signature(shape)), "output": Out(stream.Signature(shape))}
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        start, stop = self._pixels.start, self._pixels.stop
        m.submodules.pixels = pixels = self._part(stop - start)
        m.submodules.rest = rest = self._part(Shape.cast(self._shape).width - (stop - start))
        taken, given = Value.cast(self.input.payload), Value.cast(self.output.payload)
        for twin in (pixels, rest):
            m.d.comb += [
                twin.input.valid.eq(self.input.valid),
                twin.output.ready.eq(self.output.ready),
            ]
        m.d.comb += [
            pixels.input.payload.eq(taken[start:stop]),
            rest.input.payload.eq(Cat(taken[:start], taken[stop:])),
            given.eq(
                Cat(rest.output.payload[:start], pixels.output.payload, rest.output.payload[start:])
            ),
            self.input.ready.eq(rest.input.ready),
            self.output.valid.eq(rest.output.valid),
        ]
        return m
