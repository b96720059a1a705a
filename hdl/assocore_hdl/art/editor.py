"""The commands of the classifier other than a well-formed ``classify``."""

from typing import Any

from amaranth import Module, Mux, Signal, Value
from amaranth.lib import data
from amaranth.lib.wiring import Out

from assocore_golden.art_spec import ArtSpec

from ..parts.chunks import ChunkCounter
from ..parts.core import Unit
from ..parts.logic import below, data_register, delayed, index_shape, one_hot, times
from ..parts.slot_divider import SlotDivider
from ..protocol.wire import Kind, Op, Status
from .engine import search_port
from .ranks import ranks_for
from .scoring import Scoring
from .store import edit_port, pick_latency, rank_table, settings_latency
from .table import CountTable
from .vigilance import vigilance_port


class ClassEditor(Unit):
    """Learns, edits and reads the classes, and refuses bad commands, one at a time.

    Latency: depends on the command.

    It borrows the idle engine to search, and to count the pixels of a new prototype. A whole image
    is written in one clock. For one in chunks the class is freed, copied to, and committed again,
    so a reset at any point leaves it old, free or new.
    """

    store: Any
    search: Any
    vigilance: Any

    def __init__(self, spec: ArtSpec) -> None:
        self._spec = spec
        self._scoring = Scoring.of(spec)
        members = {
            "store": Out(edit_port(spec)),
            "search": Out(search_port(spec)),
            "vigilance": Out(vigilance_port(spec)),
        }
        super().__init__(spec, members)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        spec, command, store, search = self._spec, self.command, self.store, self.search
        answer, result, geometry = self.answer, search.result, self._scoring.geometry
        in_chunks = geometry.is_chunked
        # Clocks to wait, less one: for pixels or a new weight, and for all of a class.
        pixels_wait = max(pick_latency(spec), CountTable.LATENCY) - 1
        counting = 0 if in_chunks else self._scoring.counting_latency
        class_wait = max(pixels_wait, settings_latency(spec), counting)

        narrowing = Signal()
        eroding = Signal()
        beat = Signal(index_shape(1 + spec.bank))
        op = data_register(8, "op")
        status = data_register(range(max(Status) + 1), "status")
        class_ = data_register(result.class_.shape(), "class_")
        overlap = data_register(result.overlap.shape(), "overlap")
        group = data_register(store.group.shape(), "group")
        scorer = data_register(store.scorer.shape(), "scorer")
        wait = data_register(range(class_wait + 1), "wait")
        m.d.sync += wait.eq(wait - 1)

        m.submodules.chunks = chunks = ChunkCounter(geometry.chunks)
        asks, good = self._decoded(m), self._checks(m)
        searches = asks.learn | asks.enroll
        locating = Signal()
        located = Signal()
        slot = Mux(searches, class_, command["class"]) if in_chunks else command["class"]
        self._locate(m, slot, group, scorer, run=locating, done=located)
        # Block RAM leaves no time for logic after it.
        fetched = Signal()
        held = delayed(m, store.settings.weight, 1, "held_weight")
        committed = held.committed
        self._weigh(m, Mux(narrowing, overlap, search.ones), asks.set_detector, held.size, fetched)
        detector_place = one_hot(command.index[: len(beat)], spec.bank or 1)
        m.d.comb += [
            search.keep.eq(Mux(eroding, store.pixels.prototype, -1)),
            store.chunk.eq(chunks.index),
            self.reach.chunk.eq(chunks.index),
            store.write_group.eq(asks.clear),
            store.prototype.eq(search.image),
            store.pattern.value.eq(command.image),
            store.pattern.unknown.eq(command.unknown),
            store.terms.tolerance.eq(Mux(good.tolerance_fits, command.tolerance, spec.width)),
            self.vigilance.new_numerator.eq(command.numerator),
            self.vigilance.new_denominator.eq(command.denominator),
            answer.payload.op.eq(op),
            answer.payload.status.eq(status),
            answer.payload["class"].eq(class_),
            answer.payload.overlap.eq(overlap),
            answer.payload.last.eq(~asks.read | (beat == spec.bank) & chunks.on_last),
        ]

        names_a_class = (
            asks.read | asks.forget | asks.load & good.whole | asks.set_detector & good.detector
        )
        names_a_good_class = delayed(m, names_a_class & good.class_, 1, "names_a_good_class")
        has_ones = delayed(m, search.ones != 0, 1, "has_ones")
        writing = "vacate" if in_chunks else "commit"

        def finish(outcome: Status) -> None:
            m.d.sync += status.eq(outcome)
            m.next = "show"

        def write_pixels() -> None:
            with m.If(asks.set_detector):
                m.d.comb += store.write_patterns.eq(detector_place)
            with m.Else():
                m.d.comb += store.write_prototype.eq(1)

        with m.FSM(name="state") as fsm:
            with m.State("idle"):
                m.d.sync += [
                    op.eq(Mux(command.op.matches(*self._wire.operations), command.op, Op.INVALID)),
                    status.eq(Status.OK),
                    class_.eq(0),
                    overlap.eq(0),
                    group.eq(0),
                ]
                with m.If(self.request):
                    m.next = "check"

            with m.State("check"):
                with m.If(self.facts.malformed):
                    finish(Status.ERROR)
                with m.Elif((searches | asks.load & in_chunks) & good.whole):
                    m.d.sync += search.start.eq(1)
                    m.next = "search"
                with m.Else():
                    m.next = "dispatch"

            with m.State("dispatch"):
                with m.If(names_a_good_class | searches & good.whole & in_chunks):
                    m.next = "locate"
                with m.Elif(asks.set_vigilance & good.vigilance):
                    m.next = "set vigilance"
                with m.Elif(asks.clear):
                    m.next = "clear"
                with m.Elif(asks.read_vigilance):
                    finish(Status.OK)
                with m.Else():
                    finish(Status.ERROR)

            with m.State("search"):
                m.d.sync += [search.start.eq(0), wait.eq(pixels_wait)]
                with m.If(search.done & asks.load & in_chunks):
                    m.next = "dispatch"
                with m.Elif(search.done):
                    m.d.sync += [group.eq(result.group), scorer.eq(result.scorer)]
                    with m.If(result.won):
                        m.d.sync += [class_.eq(result.class_), overlap.eq(result.overlap)]
                        finish(Status.MATCH)
                        with m.If(asks.learn):
                            m.d.sync += [store.active.eq(1), narrowing.eq(1)]
                            m.next = "dispatch" if in_chunks else "fetch prototype"
                    with m.Elif(result.empty):
                        finish(Status.EMPTY)
                    with m.Elif(result.has_free):
                        m.d.sync += [
                            class_.eq(result.class_),
                            overlap.eq(search.ones),
                            status.eq(Status.NEW),
                        ]
                        m.next = "dispatch" if in_chunks else "commit"
                    with m.Else():
                        finish(Status.FULL)

            with m.State("locate"):
                m.d.comb += locating.eq(1)
                m.d.sync += wait.eq(class_wait)
                with m.If(located):
                    m.d.sync += store.active.eq(1)
                    m.next = "fetch class"

            with m.State("fetch class"):
                with m.If(wait == 0):
                    m.next = "edit"

            with m.State("edit"):
                m.d.comb += fetched.eq(1)
                with m.If(asks.forget):
                    m.next = "free"
                with m.Elif(searches | asks.load & has_ones | asks.set_detector & committed):
                    m.next = writing
                with m.Elif(asks.read):
                    m.d.sync += status.eq(Mux(committed, Status.OK, Status.EMPTY))
                    m.next = "show"
                with m.Else():
                    finish(Status.ERROR)

            with m.State("fetch prototype"):
                with m.If(wait == 0):
                    m.d.sync += eroding.eq(narrowing)
                    m.next = "copy" if in_chunks else "commit"

            if in_chunks:
                with m.State("vacate"):
                    m.d.comb += store.write_weight.eq(1)
                    m.d.sync += wait.eq(0)
                    m.next = "fetch prototype"

                with m.State("copy"):
                    write_pixels()
                    m.d.comb += chunks.advance.eq(1)
                    m.d.sync += wait.eq(pixels_wait)
                    m.next = "fetch prototype"
                    with m.If(chunks.on_last):
                        m.next = "commit"

            with m.State("commit"):
                if not in_chunks:
                    write_pixels()
                m.d.comb += [
                    store.weight.committed.eq(1),
                    store.write_weight.eq(~asks.set_detector | in_chunks),
                ]
                with m.If(asks.set_detector):
                    m.d.comb += [
                        store.terms.kind.eq(command.kind),
                        store.write_terms.eq(detector_place),
                    ]
                with m.Elif(~eroding):
                    m.d.comb += store.write_terms.eq(-1)
                m.d.sync += [eroding.eq(0), narrowing.eq(0)]
                m.next = "answer"

            with m.State("free"):
                m.d.comb += store.write_weight.eq(1)
                m.next = "answer"

            with m.State("set vigilance"):
                m.d.comb += self.vigilance.write.eq(1)
                m.next = "answer"

            with m.State("clear"):
                m.d.comb += store.write_weight.eq(1)
                with m.If(group == self._scoring.groups - 1):
                    m.next = "answer"
                with m.Else():
                    m.d.sync += group.eq(group + 1)

            with m.State("show"):
                m.next = "answer"

            with m.State("answer"):
                m.d.comb += [answer.valid.eq(1), chunks.advance.eq(answer.ready & asks.read)]
                with m.If(answer.ready & answer.payload.last):
                    m.d.sync += [beat.eq(0), self.taken.eq(1)]
                    m.next = "take"
                with m.Elif(answer.ready):
                    m.d.sync += [beat.eq(beat + chunks.on_last), wait.eq(pixels_wait)]
                    m.next = "fetch chunk" if in_chunks else "show"

            if in_chunks:
                with m.State("fetch chunk"):
                    with m.If(wait == 0):
                        m.next = "show"

            with m.State("take"):
                m.d.sync += [store.active.eq(0), self.taken.eq(0)]
                m.next = "idle"

        m.d.comb += self.idle.eq(fsm.ongoing("idle"))
        answering = fsm.ongoing("show") | fsm.ongoing("answer")
        self._show(m, asks, answering & (status == Status.OK), beat)
        return m

    def _locate(
        self, m: Module, slot: Value, group: Signal, scorer: Signal, *, run: Value, done: Signal
    ) -> None:
        """Find where a class is kept. With a scorer in every lane, its group is its row."""
        spec, store = self._spec, self.store
        addresses = {"group": (self._scoring.scorers, group, scorer)}
        if self._scoring.geometry.is_chunked:
            row, lane = data_register(len(store.row), "row"), data_register(len(store.lane), "lane")
            addresses["row"] = (spec.lanes, row, lane)
        else:
            row, lane = group, scorer
        m.d.comb += [store.group.eq(group), store.scorer.eq(scorer), store.row.eq(row)]
        m.d.comb += [store.lane.eq(lane), done.eq(1)]
        for name, (lanes, quotient, remainder) in addresses.items():
            m.submodules[f"{name}_divider"] = divider = SlotDivider(slots=spec.classes, lanes=lanes)
            m.d.comb += [divider.slot.eq(slot), divider.run.eq(run)]
            with m.If(~divider.done):
                m.d.comb += done.eq(0)
            with m.If(run):
                m.d.sync += [quotient.eq(divider.row), remainder.eq(divider.lane)]

    def _weigh(self, m: Module, ones: Value, unchanged: Value, held: Value, fetched: Value) -> None:
        """Drive the weight to be written. What learning leaves of a prototype is its overlap."""
        spec, store = self._spec, self.store
        size = delayed(m, ones, 1, "size")
        if not self._scoring.divides:
            m.submodules.size_ranks = ranks = rank_table(
                spec, ranks_for(spec.width, spec.choice).of_size
            )
            m.d.comb += [ranks.count.eq(size), store.weight.size.eq(ranks.entry)]
            return
        divisor = data_register(store.weight.size.shape(), "divisor")
        m.d.comb += store.weight.size.eq(divisor)
        with m.If(~unchanged):
            m.d.sync += divisor.eq(
                times(size, spec.choice.denominator) + self._scoring.weight_of(0)
            )
        with m.Elif(fetched):
            m.d.sync += divisor.eq(held)

    def _decoded(self, m: Module) -> Any:
        """Which opcode the waiting command has, a clock later."""
        names = {op.name.lower(): op for op in self._wire.operations}
        asks = data_register(data.StructLayout(dict.fromkeys(names, 1)), "asks")
        m.d.sync += [asks[name].eq(self.command.op == op) for name, op in names.items()]
        if not self._spec.bank:
            # It is always refused, and a constant takes it off the path to the store's strobes.
            m.d.sync += asks.set_detector.eq(0)
        return asks

    def _checks(self, m: Module) -> Any:
        """Which fields of the waiting command are good, a clock later."""
        spec, command = self._spec, self.command
        bits = spec.width.bit_length()
        has_pattern = command.kind.matches(Kind.NEGATIVE, Kind.POSITIVE) & self.facts.cued
        checks = {
            "whole": ~self.facts.any_unknown,
            "class_": below(command["class"], spec.classes),
            "detector": below(command.index, spec.bank)
            & ((command.kind == Kind.NONE) | has_pattern),
            "tolerance_fits": below(command.tolerance, spec.width + 1),
            "vigilance": (command.numerator[:bits] != 0)
            & below(command.numerator, 1 << bits)
            & (command.numerator[:bits] <= command.denominator[:bits])
            & below(command.denominator, spec.width + 1),
        }
        good = data_register(data.StructLayout(dict.fromkeys(checks, 1)), "good")
        m.d.sync += [good[name].eq(check) for name, check in checks.items()]
        return good

    def _show(self, m: Module, asks: Any, succeeds: Value, beat: Signal) -> None:
        """Drive the fields of the answers to ``read`` and ``read_vigilance``, a clock behind."""
        pixels, bank, shown = self.store.pixels, self.store.settings.terms, self.answer.payload
        with m.If(delayed(m, asks.read_vigilance & succeeds, 1, "show_vigilance")):
            m.d.comb += [
                shown.numerator.eq(self.vigilance.numerator),
                shown.denominator.eq(self.vigilance.denominator),
            ]
        reading = asks.read & succeeds
        with m.If(delayed(m, reading & (beat == 0), 1, "show_prototype")):
            m.d.comb += shown.image.eq(pixels.prototype)
        for place, (pattern, terms) in enumerate(zip(pixels.patterns, bank, strict=True)):
            present = reading & (beat == place + 1) & (terms.kind != Kind.NONE)
            with m.If(delayed(m, present, 1, f"show_detector{place}")):
                m.d.comb += [
                    shown.image.eq(pattern.value & ~pattern.unknown),
                    shown.unknown.eq(pattern.unknown),
                    shown.kind.eq(terms.kind),
                    shown.tolerance.eq(terms.tolerance),
                ]
