"""The commands of the chain memory other than a well-formed query."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib.wiring import Out

from assocore_golden.bam_spec import BamSpec

from ..geometry import Geometry
from ..parts.chunks import ChunkCounter, last_chunk, present_pixels
from ..parts.core import Unit
from ..parts.logic import below, data_register, delayed, index_shape, named, one_hot
from ..parts.slot_divider import SlotDivider
from ..protocol.wire import Op, Status
from .store import edit_port, pick_latency, read_latency


class ChainEditor(Unit):
    """Runs ``store``, ``forget``, ``read`` and ``clear``, and refuses bad commands.

    Latency: depends on the command; one runs at a time.

    The intake has checked a chain whole before the store is touched. Its slot is then marked
    empty, copied to, and marked occupied, so a reset at any point leaves it old, empty or new.
    """

    store: Any

    def __init__(self, spec: BamSpec) -> None:
        self._spec = spec
        self._geometry = Geometry.of(spec)
        super().__init__(spec, {"store": Out(edit_port(spec))}, fetches=True)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        spec, command, store, answer = self._spec, self.command, self.store, self.answer
        geometry, top = self._geometry, len(spec.layers) - 1

        layer = Signal(index_shape(top + 1))  # the image being copied or answered
        op = data_register(8, "op")
        status = data_register(range(max(Status) + 1), "status")
        row = data_register(store.row.shape(), "row")
        lane = data_register(store.lane.shape(), "lane")
        occupied = data_register(spec.lanes, "occupied")
        in_range = data_register(1, "in_range")
        wait = data_register(range(pick_latency(spec) + 1), "wait")

        m.submodules.divider = divider = SlotDivider(slots=spec.capacity, lanes=spec.lanes)
        m.submodules.chunks = chunks = ChunkCounter(geometry.chunks)
        present = named(m, present_pixels(geometry, layer, chunks.index), "present")
        lane_bit = delayed(m, one_hot(lane, spec.lanes), 1, "lane_bit")
        on_top = named(m, layer == top, "on_top")
        # The command stays until it is taken, so its opcode can be decoded a clock ahead.
        reads, stores, forgets, clears, recalls = (
            delayed(m, command.op == each, 1, f"is_{each.name.lower()}")
            for each in (Op.READ, Op.STORE, Op.FORGET, Op.CLEAR, Op.RECALL)
        )
        has_chain_answer = recalls | reads
        m.d.comb += [
            divider.slot.eq(command.slot),
            self.reach.chunk.eq(chunks.index),
            store.image.eq(command.image),
            store.chunk.eq(chunks.index),
            store.layer.eq(layer),
            store.row.eq(row),
            store.lane.eq(lane),
            store.lane_bit.eq(lane_bit),
            answer.payload.op.eq(op),
            answer.payload.status.eq(status),
            answer.payload.last.eq(on_top & chunks.on_last | ~has_chain_answer),
        ]

        with m.FSM(name="state") as fsm:
            with m.State("idle"):
                m.d.sync += [
                    op.eq(Mux(command.op.matches(*self._wire.operations), command.op, Op.INVALID)),
                    in_range.eq(below(command.slot, spec.capacity)),
                    status.eq(Status.OK),
                    row.eq(0),
                ]
                with m.If(self.request):
                    m.d.sync += store.active.eq(1)
                    m.next = "check"

            with m.State("check"):
                names_a_slot = (stores & ~self.facts.any_unknown | reads | forgets) & in_range
                with m.If(names_a_slot & ~self.facts.malformed):
                    m.next = "locate"
                with m.Elif(clears & ~self.facts.malformed):
                    m.next = "clear"
                with m.Else():
                    m.d.sync += [status.eq(Status.ERROR), wait.eq(0)]
                    m.next = "fetch image"

            with m.State("clear"):
                m.d.comb += store.write_occupied.eq(1)
                with m.If(row == geometry.rows - 1):
                    m.next = "answer"
                with m.Else():
                    m.d.sync += row.eq(row + 1)

            with m.State("locate"):
                m.d.comb += divider.run.eq(1)
                with m.If(divider.done):
                    m.d.sync += [row.eq(divider.row), lane.eq(divider.lane)]
                    m.d.sync += wait.eq(read_latency(spec))
                    m.next = "fetch flags"

            with m.State("fetch flags"):
                m.d.sync += [occupied.eq(store.occupied), wait.eq(wait - 1)]
                with m.If(wait == 0):
                    m.next = "vacate"

            with m.State("vacate"):
                m.d.comb += store.new_occupied.eq(occupied & ~lane_bit)
                with m.If(reads):
                    with m.If((occupied & lane_bit) == 0):
                        m.d.sync += status.eq(Status.EMPTY)
                    m.d.sync += wait.eq(0)
                    m.next = "fetch image"
                with m.Else():
                    m.d.comb += store.write_occupied.eq(1)
                    m.next = "answer"
                    with m.If(stores):
                        m.next = "reach"

            with m.State("reach"):
                m.d.comb += self.reach.image.eq(layer)
                m.d.sync += store.write_image.eq(1)
                m.next = "copy"

            with m.State("copy"):
                ends_layer = chunks.index == last_chunk(geometry, layer)
                m.d.comb += [chunks.advance.eq(1), chunks.ends_early.eq(ends_layer)]
                m.d.sync += store.write_image.eq(0)
                with m.If(on_top & ends_layer):
                    m.next = "occupy"
                with m.Else():
                    m.d.sync += layer.eq(layer + ends_layer)
                    m.next = "reach"

            with m.State("occupy"):
                m.d.comb += [store.new_occupied.eq(occupied | lane_bit), store.write_occupied.eq(1)]
                m.next = "answer"

            with m.State("fetch image"):
                m.d.sync += wait.eq(wait - 1)
                with m.If(wait == 0):
                    m.next = "answer"

            with m.State("answer"):
                m.d.comb += [answer.valid.eq(1), chunks.advance.eq(answer.ready & has_chain_answer)]
                with m.If(answer.ready & answer.payload.last):
                    m.d.sync += [layer.eq(0), self.taken.eq(1)]
                    m.next = "take"
                with m.Elif(answer.ready):
                    m.d.sync += [layer.eq(layer + chunks.on_last), wait.eq(pick_latency(spec) - 1)]
                    m.next = "fetch image"

            with m.State("take"):
                m.d.sync += [store.active.eq(0), self.taken.eq(0)]
                m.next = "idle"

        m.d.comb += self.idle.eq(fsm.ongoing("idle"))
        answering = fsm.ongoing("fetch image") | fsm.ongoing("answer")
        showing = delayed(m, answering & reads & (status == Status.OK), 1, "showing")
        if geometry.is_chunked:  # between beats `picked` may be a word that no memory has
            showing &= answer.valid
        m.d.comb += answer.payload.image.eq(Mux(showing, store.picked & present, 0))
        return m
