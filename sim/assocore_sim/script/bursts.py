"""What the host asks of the bench. All of it fits in JSON."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from amaranth.lib.data import StructLayout

from assocore_hdl.geometry import Geometry
from assocore_hdl.protocol.codec import Beat
from assocore_hdl.protocol.serial import SerialFormat
from assocore_hdl.protocol.wire import Op, Operation, WireFormat

#: The parts that only a bus has. In the first, a command without ``last`` is to be spoilt.
BAD_PACKETS, LONG_PACKET = "bad packets", "long packet"


class LineFault(StrEnum):
    """What happens to a frame on a serial line before it is sent again."""

    DROPPED_BYTE = "dropped byte"
    CORRUPTED_BYTE = "corrupted byte"
    LOST_ANSWER = "lost answer"


class Transaction(NamedTuple):
    """The bytes, in hex, that earn one answer on a bus.

    Attributes
    ----------
    due:
        The words after which the answer may come.
    what:
        What to call it in a failure.
    nulls:
        Bit i is set if byte i goes with its TKEEP, WSTRB or SEL low.
    identifies:
        It is ``IDENTIFY``, which the bench checks, and so none of the burst's commands.
    ends_empty:
        If it ends a packet, TLAST comes on a further transfer, which has no byte.
    """

    data: str
    due: int
    what: str
    ends_packet: bool = False
    nulls: int = 0
    identifies: bool = False
    line_fault: LineFault | None = None
    ends_empty: bool = False

    def words(self, size: int) -> list[tuple[bytes, int]]:
        """Each word of ``size`` bytes, with a bit for each of its bytes that is not null."""
        data = bytes.fromhex(self.data)
        return [
            (data[at : at + size], ~self.nulls >> at & (1 << size) - 1)
            for at in range(0, len(data), size)
        ]


@dataclass(frozen=True)
class Burst:
    """Commands that go in without waiting for answers. It ends with the last answer, or a reset.

    Attributes
    ----------
    part:
        The part of the run that it belongs to.
    commands:
        The beats of each command.
    idle:
        The clocks with ``valid`` low before each beat; repeats.
    idle_undefined:
        Whether the payload is X on those clocks. Otherwise it is junk.
    ready:
        Whether the sink is ready, clock by clock; repeats, and pauses while the core is quiet.
    ready_after_valid:
        Whether the sink also waits until it has seen ``valid``.
    hold:
        The sink takes nothing until an answer waits and no beat has moved for this many clocks.
    linger:
        The clocks to watch for an extra answer at the end.
    reset_after, reset_clocks:
        If given, the burst is cut off after so many clocks by a reset of that length.
    transactions:
        On a bus, what is sent for ``commands``.
    seed:
        Seeds the bench's own choices on a bus, and the junk in chunks on the native ports. With 0
        there is no needless access and no such junk.
    reset_waits:
        On a bus, ``reset_after`` counts from the end of the first command.
    flush, checks_registers:
        On a register bus: FLUSH stands in for the reset; the burst first tries every register.
    """

    part: str
    commands: list[list[Beat]]
    idle: tuple[int, ...] = (0,)
    idle_undefined: bool = False
    ready: tuple[int, ...] = (1,)
    ready_after_valid: bool = False
    hold: int = 0
    linger: int = 0
    reset_after: int | None = None
    reset_clocks: int = 1
    transactions: Sequence[Transaction] = ()
    seed: int = 0
    reset_waits: bool = False
    flush: bool = False
    checks_registers: bool = False


@dataclass(frozen=True)
class Interface:
    """All that the bench knows of the core.

    Attributes
    ----------
    command, answer:
        The width of each field of a whole beat.
    command_port, answer_port:
        The same on the core's own ports, where the pixels are one chunk.
    geometry:
        The fields of the design's ``Geometry``.
    longest_answer:
        The most beats that an answer can have on those ports.
    patience:
        The clocks without a beat after which the core has hung.
    identity:
        What the core must say of itself, in hex.
    operations:
        The fields of each opcode's ``Operation``.
    inputs, outputs:
        The width of each port.
    clocks_per_bit:
        Of a serial line, as the host keeps time.
    """

    command: dict[str, int]
    answer: dict[str, int]
    command_port: dict[str, int]
    answer_port: dict[str, int]
    geometry: dict[str, Any]
    longest_answer: int
    patience: int
    identity: str
    operations: dict[str, dict[str, Any]]
    bus: str
    word_bytes: int
    inputs: dict[str, int]
    outputs: dict[str, int]
    clock: str
    reset: str
    reset_is_low: bool
    clocks_per_bit: float

    def serial(self) -> SerialFormat:
        operations = {Op[name]: Operation(**each) for name, each in self.operations.items()}
        command, answer = (StructLayout({**fields}) for fields in (self.command, self.answer))
        wire = WireFormat(command, answer, operations, Geometry(**self.geometry))
        return SerialFormat(wire, self.word_bytes)
