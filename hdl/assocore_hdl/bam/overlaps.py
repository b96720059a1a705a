"""The XNOR-popcount units."""

from typing import Any

from amaranth import Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..parts.logic import delayed, state_layout
from ..parts.popcount import Popcount

POPCOUNT_LEVELS = 4


class Overlaps(wiring.Component):
    """Compares a state with ``lanes`` stored images, ``width`` pixels a clock.

    The overlap of the state with an image is ``2 * agreeing - known``. If ``pixels`` is more
    than ``width``, the counts add up over the chunks of an image. With ``direct`` the gates feed
    the counters with no register between, for images that come early in their clock.

    Members
    -------
    state: In(state_layout(width))
    images: In(width).array(lanes)
    opens: In(1)
        This is the first chunk.
    agreeing: Out.array(lanes)
        The known pixels of the state that equal each image's, after ``Overlaps.latency`` clocks.
    known: Out
        The known pixels of the state, at the same time.
    """

    state: Any
    images: list[Signal]
    opens: Signal
    agreeing: list[Signal]
    known: Signal

    def __init__(self, *, width: int, lanes: int, pixels: int = 0, direct: bool = False) -> None:
        self._width, self._direct = width, direct
        self.latency_clocks = self.latency(width, pixels, direct=direct)
        self._pixels = max(width, pixels)
        super().__init__(
            {
                "state": In(state_layout(width)),
                "images": In(width).array(lanes),
                "opens": In(1),
                "agreeing": Out(range(self._pixels + 1)).array(lanes),
                "known": Out(range(self._pixels + 1)),
            }
        )

    @staticmethod
    def latency(width: int, pixels: int = 0, *, direct: bool = False) -> int:
        return (not direct) + Popcount.latency(width, POPCOUNT_LEVELS, pixels)

    def elaborate(self, platform: Any) -> Module:
        m = Module()

        opened = delayed(m, self.opens, not self._direct, "opened")

        def count(name: str, bits: Value) -> Value:
            m.submodules[name] = popcount = Popcount(
                self._width, levels=POPCOUNT_LEVELS, pixels=self._pixels
            )
            m.d.comb += [
                popcount.bits.eq(delayed(m, bits, not self._direct, f"{name}_bits")),
                popcount.opens.eq(opened),
            ]
            return popcount.count

        for lane, (image, agreeing) in enumerate(zip(self.images, self.agreeing, strict=True)):
            agree = ~(self.state.value ^ image) & self.state.known
            m.d.comb += agreeing.eq(count(f"lane{lane}", agree))
        m.d.comb += self.known.eq(count("known_pixels", self.state.known))
        return m
