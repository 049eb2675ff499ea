"""Epochs in another process are the very epochs that this one would take."""

import time

import pytest

from bpstudio.study.experiment.elsewhere import Elsewhere
from bpstudio.study.experiment.options import experiment_from
from bpstudio.study.experiment.training import train_to_end


@pytest.mark.parametrize(("optimizer", "epochs"), [("gd", 800), ("lbfgs", 150)])
def test_a_run_that_is_handed_over_twice_ends_alike(optimizer, epochs, csv_of):
    start = experiment_from(
        csv_of("penguins"),
        {"optimizer": optimizer, "epochs": epochs, "patience": 0, "tolerance": 0},
    )
    elsewhere, experiment = Elsewhere(), start.advance()
    try:
        while not (first := next(stretch := elsewhere.stretch(experiment), None)):
            time.sleep(0.05)
        stretch.close()
        *_, experiment = elsewhere.stretch(first)
    finally:
        elsewhere.close()
    assert experiment.run.epoch == epochs - 1
    runs = [train_to_end(each).run for each in (experiment, start)]
    assert (
        len(
            {
                (r.weights.tobytes(), r.history.records.tobytes(), b"".join(r.history.path))
                for r in runs
            }
        )
        == 1
    )
