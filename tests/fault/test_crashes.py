"""Every write, sync and rename goes wrong in turn, and the power is cut after each."""

import copy
import itertools
import os
import random
import shutil
from pathlib import Path

import pytest
from harness.faults import WAYS, Disk, injected, read_trace
from jobs import JOBS

pytestmark = [pytest.mark.plain, pytest.mark.torture]
QUICK_SAMPLE = 4


class Stage:
    """A prepared job, which can be run again and again from the same start."""

    def __init__(self, kind):
        self.world, self.trace = Path("world").resolve(), Path("trace").resolve()
        self.world.mkdir()
        self.job = kind(self.world)
        self.job.prepare()
        shutil.copytree(self.world, "start")
        self.disk = Disk(self.world)
        assert self.act()
        self.steps = read_trace(self.trace)
        assert self.steps

    def act(self, **fault):
        shutil.rmtree(self.world)
        shutil.copytree("start", self.world)
        self.trace.write_bytes(b"")
        return self.job.act(injected(self.world, trace=self.trace, **fault))

    def check(self, done, steps, case):
        shutil.rmtree(os.environ["XDG_CACHE_HOME"], ignore_errors=True)  # each case is a new world
        try:
            self.job.check(done, b"".join(step.data for step in steps))
        except AssertionError as failure:
            story = "\n".join(f"{step.verb} {step.path} {step.argument}" for step in steps)
            story = story.replace(f"{self.world}/", "")
            raise AssertionError(f"{case}, after:\n{story}") from failure


def some(cases, length):
    return random.Random(1).sample(cases, min(len(cases), length(QUICK_SAMPLE, len(cases))))


@pytest.mark.parametrize("kind", JOBS)
def test_a_failure_or_a_kill_at_any_step_needs_no_repair(kind, length):
    stage = Stage(kind)
    cases = some(list(itertools.product(range(1, len(stage.steps) + 1), WAYS)), length)
    for number, way in cases:
        done = stage.act(at=number, how=way)
        stage.check(done, read_trace(stage.trace), f"step {number} {way}")
    print(f"{kind.__name__}: {len(stage.steps)} steps, {len(cases)} faults")


@pytest.mark.parametrize("kind", JOBS)
def test_a_power_cut_at_any_step_loses_nothing_that_was_acknowledged(kind, length):
    stage = Stage(kind)
    last = len(stage.steps)
    cases = {(last, 0), *some(list(itertools.product(range(1, last + 1), range(4))), length)}
    for count, seed in cases:
        disk = copy.deepcopy(stage.disk)
        for step in stage.steps[:count]:
            disk.apply(step)
        disk.cut_power(seed and count * 4 + seed)
        stage.check(count == last, stage.steps[:count], f"power cut with seed {seed}")
    print(f"{kind.__name__}: {len(cases)} power cuts")
