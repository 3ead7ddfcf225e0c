"""What `verify` makes of a probe that passes without one of its inputs."""

import dataclasses

import pytest
from msgspec.structs import replace

from matrix import paths
from matrix.catalogue import load_probes
from matrix.harness.tasks import Attack, ProbeResult, Trace
from matrix.results.model import Status
from matrix.results.surface import Surfaces
from matrix.runs.verify.doubts import Examination
from matrix.runs.verify.experiments import Experiment
from tools.fake_results import matrix_of


@pytest.mark.parametrize(
    ("explained", "is_doubted"),
    [
        ({}, True),
        ({"0.1.0": "It is the default here."}, True),
        ({"0.2.0": "`--json` is the default here."}, True),
        ({"0.1.0": "`--json` is the default here."}, False),
    ],
)
def test_only_a_note_that_names_the_input_on_that_release_clears_the_doubt(explained, is_doubted):
    probe = load_probes([paths.PROBES])[0]
    probe = dataclasses.replace(probe, info=replace(probe.info, explained=explained))
    attacked = Experiment(probe, "0.1.0", attack=Attack(without="--json"))
    results = {attacked: ProbeResult(Status.PASS, trace=Trace(took_away=True))}
    doubts = Examination(results, matrix_of({"probe": "p"}), Surfaces(), [probe]).doubts(probe)
    assert ("it passes without `--json` too" in [doubt.reason for doubt in doubts]) == is_doubted
