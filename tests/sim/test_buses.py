"""``verify`` passes the generated cores on every bus, and fails bus logic that is broken."""

import json
import re
import shlex
import subprocess
import sys
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path

import pytest

from assocore_golden import ArtSpec, BamSpec, Classify, Image, Read, Recall, Store, model_of
from assocore_hdl import Bus, BusSpec, to_verilog
from assocore_hdl.bus.tops import Pinout
from assocore_sim import FailureKind, SimulatedCore, ToolError, verify
from assocore_sim.script.packets import Packager
from assocore_sim.stimulus import write_script

pytestmark = pytest.mark.xdist_group("buses")

KOSKO = [["101010", "1100"], ["111000", "1010"]]
HEBB = BamSpec(rule="hebb", layers=[6, 4], chains=KOSKO, capacity=2, lanes=2)
NEAREST = BamSpec(rule="nearest", layers=[6, 4], chains=KOSKO)
ART = ArtSpec(pixels=6, vigilance=0.6, prototypes=["111000"], classes=2, bank=0, lanes=2)

STREAM, LITE, WISHBONE = BusSpec(Bus.AXI_STREAM), BusSpec(Bus.AXI_LITE), BusSpec(Bus.WISHBONE)
WIDE = BusSpec(Bus.AXI_STREAM, width=256)
UART = BusSpec(Bus.UART, clock=1_000_000, baud=141_000)
TINY = {"count": 4, "effort": 0.01}


@pytest.mark.parametrize(
    ("spec", "bus"),
    [
        pytest.param(ART, replace(STREAM, width=8), id="art-stream-8"),
        pytest.param(HEBB, replace(STREAM, width=24), id="hebb-stream-24"),
        pytest.param(NEAREST, WIDE, id="nearest-stream-256"),
        pytest.param(ART, LITE, id="art-lite"),
        pytest.param(ART, WISHBONE, id="art-wishbone"),
        pytest.param(NEAREST, UART, id="nearest-uart"),
        pytest.param(ART, UART, id="art-uart"),
    ],
)
def test_generated_cores_pass(spec, bus, capfd, tmp_path):
    rtl = []
    if spec is ART:  # the tests of faults need this Verilog too
        rtl = [tmp_path / "inner.v"]
        rtl[0].write_text(inner_verilog(bus))
    report = verify(spec, name="inner", bus=bus, rtl=rtl, **TINY)
    assert report.failures == ()
    assert all(report.parts[part] for part in ("bad packets", "long packet", "resets", "random"))
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("bus", "kinds"),
    [
        (STREAM, ["unknown opcode", "cut off after 4", "mixed opcodes", "null", "IDENTIFY"]),
        (UART, ["unknown opcode", "cut off after 1", "mixed opcodes", "too long", "IDENTIFY"]),
    ],
    ids=["stream", "uart"],
)
def test_the_script_has_every_kind_of_bad_packet(bus, kinds):
    script = Packager(NEAREST, bus).script(write_script(NEAREST, seed=1, count=0, on_bus=True))
    transactions = [transaction for burst in script for transaction in burst.transactions]
    for kind in kinds:
        assert any(kind in transaction.what for transaction in transactions), kind
    if bus is UART:
        assert len({transaction.line_fault for transaction in transactions} - {None}) == 3
    else:
        assert any(
            transaction.nulls and not transaction.ends_packet for transaction in transactions
        )
        (long,) = (burst for burst in script if burst.part == "long packet")
        assert [transaction.ends_packet for transaction in long.transactions].index(True) > 256
        assert long.transactions[-1].ends_empty
        assert any("cut off by an empty" in transaction.what for transaction in transactions)
        assert any(transaction.nulls & 0xF == 0xF for transaction in long.transactions)


@cache
def inner_verilog(bus):
    return to_verilog(ART, "inner", bus)


def wrapped(folder, bus, **changes):
    """A module ``core`` round the real one, whose side of each port is ``i_<port>``."""
    pinout = Pinout(ART, bus)
    drivers = dict(
        (f"i_{port.name}", port.name)
        if port.direction == "input"
        else (port.name, f"i_{port.name}")
        for port in pinout.ports
    )
    declared = ", ".join(f"{p.direction} [{p.width - 1}:0] {p.name}" for p in pinout.ports)
    lines = [
        f"module core({declared});",
        *(f"wire [{port.width - 1}:0] i_{port.name};" for port in pinout.ports),
        *(f"assign {name} = {value};" for name, value in (drivers | changes).items()),
        f"inner inner({', '.join(f'.{port.name}(i_{port.name})' for port in pinout.ports)});",
        "endmodule",
    ]
    (folder / "core.v").write_text("\n".join(lines) + "\n" + inner_verilog(bus))
    return [folder / "core.v"]


RULE = FailureKind.BUS_RULE
# Each row is a fault: its bus, its wiring, what must be reported, and words of the description.
FAULTS = {
    "no tlast": (STREAM, {"m_axis_tlast": "0"}, RULE, "TLAST is missing"),
    "no empty end": (STREAM, {"m_axis_tkeep": "15"}, RULE, "an empty last transfer"),
    "tkeep out": (STREAM, {"m_axis_tkeep": "7"}, RULE, "not all ones"),
    "x": (STREAM, {"m_axis_tdata": "'bx"}, FailureKind.UNDEFINED, "m_axis_tdata"),
    "ignores stalls": (STREAM, {"i_m_axis_tready": "1"}, FailureKind.UNSTABLE, "in a stall"),
    "valid in reset": (STREAM, {"m_axis_tvalid": "i_m_axis_tvalid | !aresetn"}, RULE, "in reset"),
    "deaf": (STREAM, {"i_s_axis_tvalid": "0"}, FailureKind.MISSING_ANSWER, "took IDENTIFY"),
    "stray ack": (WISHBONE, {"wb_ack_o": "1"}, RULE, "no request"),
    "no irq": (WISHBONE, {"irq": "0"}, RULE, "irq was 0"),
    "wrong identity port": (BusSpec(), {"identity": "0"}, FailureKind.IDENTITY, "identity port"),
}


@pytest.mark.parametrize(("bus", "changes", "kind", "words"), FAULTS.values(), ids=list(FAULTS))
def test_broken_bus_logic_fails(bus, changes, kind, words, tmp_path):
    report = verify(ART, bus=bus, rtl=wrapped(tmp_path, bus, **changes), **TINY)
    assert not report.passed
    assert report.failures[0].kind == kind
    assert words in report.failures[0].description


def test_a_retry_that_is_carried_out_again_fails(tmp_path):
    text, changes = re.subn(r"repeated <= .*;", "repeated <= 0;", inner_verilog(UART))
    assert changes == 1
    (tmp_path / "core.v").write_text(text)
    report = verify(ART, bus=UART, rtl=[tmp_path / "core.v"], top="inner", **TINY)
    assert [failure.kind for failure in report.failures] == [RULE]
    assert "a retry must not be carried out again" in report.failures[0].description


def test_a_wrong_divisor_fails(tmp_path):
    (tmp_path / "core.v").write_text(inner_verilog(UART))
    bus = replace(UART, baud=125_000)
    report = verify(ART, bus=bus, rtl=[tmp_path / "core.v"], top="inner", **TINY)
    assert not report.passed
    assert list(report.parts) == ["real baud rate"]


def test_verilog_for_another_bus_is_refused(tmp_path):
    with pytest.raises(ToolError, match="wb_clk_i is missing"):
        verify(ART, bus=WISHBONE, rtl=wrapped(tmp_path, STREAM), **TINY)


def test_a_wrong_identity_fails_and_the_line_to_reproduce_it_names_the_bus(tmp_path):
    design = tmp_path / "inner.toml"
    design.write_text('name = "inner"\nkind = "art"\npixels = 6\nvigilance = 0.6\nclasses = 3\n')
    (tmp_path / "core.v").write_text(inner_verilog(replace(STREAM, width=24)))
    options = ["--bus", "axi-stream", "--width", "24"]
    command = [Path(sys.executable).with_name("assocore"), "verify", design, *options, "--json"]
    command += ["--rtl", tmp_path / "core.v", "--no-shrink"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1, done.stderr
    record = json.loads(done.stdout)
    assert "not the design's core, by IDENTIFY" in record["failures"][0]
    assert shlex.join(options) in record["reproduce"]


@pytest.mark.parametrize(
    ("spec", "query"),
    [(ART, Classify(Image.of("110000"))), (HEBB, Recall(0, Image.of("101010")))],
    ids=["art", "hebb"],
)
def test_wide_words_keep_the_native_rate(spec, query):
    def gaps(bus):
        timed = SimulatedCore(spec, bus=bus).run_timed([query] * 80)
        assert [each.answer for each in timed] == model_of(spec).run([query] * 80)
        return [after.clock - before.clock for before, after in pairwise(timed)]

    assert gaps(WIDE) == ([1] * 79 if spec is ART else gaps(BusSpec()))


def test_a_simulated_core_runs_through_a_bus():
    core, model = SimulatedCore(NEAREST, bus=LITE), model_of(NEAREST)
    chain = (Image.of("000111"), Image.of("0001"))
    for commands in ([Store(1, chain), Store(0, chain[:1]), Read(-1)], [Recall(1, chain[1])]):
        assert core.run(commands) == model.run(commands)
