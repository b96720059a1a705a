# amaranth: UnusedElaboratable=no
"""The bipolar layer on its own, against the weight matrix."""

import numpy as np
import pytest
from amaranth.sim import Simulator

from assocore_golden import Image
from assocore_hdl import BipolarLayer


def fields(states):
    image = Image.from_bipolar(states)
    return {"value": image.value, "known": image.known}


def run_passes(layer, rows, passes):
    """Runs `passes` back to back. Returns the state and `changed` after each."""
    lanes, timing = len(layer.occupied), layer.timing
    period = rows + timing.gap
    seen = [[None, None] for _ in passes]

    def at(clock, delay):
        number, row = divmod(clock - delay, period)
        return (passes[number], row) if 0 <= number < len(passes) and row < rows else (None, None)

    async def bench(ctx):
        for clock in range(len(passes) * period + timing.changed):
            job, row = at(clock, 0)
            ctx.set(layer.sweep, {"valid": bool(job), "first": row == 0, "last": row == rows - 1})
            if job:
                ctx.set(layer.source, fields(job["source"]))
                ctx.set(layer.threshold_set, job["set"])
                ctx.set(layer.meta, job["number"] * rows + row)
                for lane in range(lanes):
                    slot = row * lanes + lane
                    ctx.set(layer.occupied[lane], int(job["occupied"][slot]))
                    ctx.set(layer.source_images[lane], Image.of(job["sources"][slot]).value)
            for meta, delay in (
                (layer.fetch_meta, timing.target_images - 1),
                (layer.compared_meta, timing.agreeing),
            ):
                job, row = at(clock, delay)
                assert not job or ctx.get(meta) == job["number"] * rows + row
            job, row = at(clock, timing.target_images)
            for lane in range(lanes if job else 0):
                ctx.set(
                    layer.target_images[lane], Image.of(job["targets"][row * lanes + lane]).value
                )
            job, row = at(clock, timing.previous)
            if row == rows - 1:
                ctx.set(layer.swap, job["previous"] is not None)
                if job["previous"] is not None:
                    ctx.set(layer.previous, fields(job["previous"]))
            job, row = at(clock, timing.state)
            assert ctx.get(layer.updated) == (row == rows - 1)
            if row == rows - 1:
                assert ctx.get(layer.updated_meta) == job["number"] * rows + row
                state = ctx.get(layer.state)
                seen[job["number"]][0] = (state.value & state.known, state.known)
            job, row = at(clock, timing.changed)
            if row == rows - 1:
                seen[job["number"]][1] = ctx.get(layer.changed)
            await ctx.tick()

    simulator = Simulator(layer)
    simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    simulator.run()
    return seen


@pytest.mark.parametrize(
    ("width", "thresholds", "lanes", "rows"),
    [
        (1, [[0]], 1, 1),
        (4, [[0] * 5], 1, 3),
        (8, [[0] * 3], 2, 1),
        (4, [[0] * 4], 8, 1),
        (5, [[0, 2, -3, 99], [1, 0, 0]], 1, 2),
        (5, [[0, 2, -3, -99], [1, 0, 0]], 3, 1),
        (7, [[0, 1, -1], [2, 0, 0]], 5, 2),
        (3, [[0, 1, -1, 4] * 16, [2, 0, 0]], 2, 2),
    ],
)
@pytest.mark.parametrize("direct", [False, True])
def test_passes_follow_the_weight_matrix(width, thresholds, lanes, rows, direct):
    rng = np.random.default_rng(1)
    neurons, slots = len(thresholds[0]), lanes * rows
    passes, expected, state, holds = [], [], np.zeros(neurons, int), set()
    for number in range(60):
        job = {
            "number": number,
            "source": rng.integers(-1, 2, width),
            "sources": rng.choice([-1, 1], (slots, width)),
            "targets": rng.choice([-1, 1], (slots, neurons)),
            "occupied": rng.random(slots) < 0.8,
            "set": int(rng.integers(len(thresholds))),
            "previous": rng.integers(-1, 2, neurons) if number % 3 else None,
        }
        if number % 10 == 0:  # the largest sums, of either sign
            job["source"] = np.full(width, rng.choice([-1, 1]))
            job["sources"][:], job["targets"][:], job["occupied"][:] = 1, job["targets"][0], True
        net = job["source"] @ (job["sources"].T * job["occupied"]) @ job["targets"]
        before = state if job["previous"] is None else job["previous"]
        state = before.copy()
        for neuron, threshold in enumerate(thresholds[job["set"]]):
            if net[neuron] == threshold:
                holds.add(before[neuron])
            else:
                state[neuron] = np.sign(net[neuron] - threshold)
        passes.append(job)
        expected.append([tuple(fields(state).values()), int((state != before).any())])

    assert holds == {-1, 0, 1}
    layer = BipolarLayer(
        source_width=width,
        thresholds=thresholds,
        lanes=lanes,
        rows=rows,
        meta_shape=8,
        direct=direct,
    )
    assert run_passes(layer, rows, passes) == expected


def test_a_layer_with_no_neuron_is_refused():
    with pytest.raises(ValueError, match="a layer needs at least one"):
        BipolarLayer(source_width=4, thresholds=[[]])
