from dataclasses import replace

import numpy as np
import pytest

from bpstudio.errors import StudioError
from bpstudio.files.model_file import model_bytes, read_model
from bpstudio.study.experiment.options import experiment_from, table_from
from bpstudio.study.experiment.training import train_to_end
from bpstudio.study.model.model import Model
from bpstudio.study.model.reopening import experiment_from_model
from bpstudio.study.reshaping.pruning import PRUNERS
from bpstudio.study.reshaping.session import Session


def columns(seed=0, rows=120):
    rng = np.random.default_rng(seed)
    a, b = rng.normal(3, 2, (2, rows))
    kind = rng.choice(["p", "q", "r"], rows).tolist()
    return {"a": a, "b": b, "kind": kind, "y": 50 + 9 * np.tanh(a - 3) + rng.normal(size=rows)}


def trained(**options):
    return train_to_end(experiment_from(columns(), {"hidden": 3, "epochs": 30, **options}))


def ended(method, experiment):
    session = Session.start(method, experiment)
    while not session.ending:
        session = session.advance()
    return session


def predicted(model, data):
    return model.predict(table_from(data, {})).columns["predicted_y"]


@pytest.mark.parametrize("name", PRUNERS)
def test_the_result_is_smaller_and_an_ordinary_experiment(name, tmp_path):
    before = trained(optimizer="rprop", decay=1e-3)
    after = ended(PRUNERS[name](), before).work.experiment
    assert after.network.size < before.network.size
    assert (after.setup.requested, after.setup.optimizer) == (
        before.setup.requested,
        before.setup.optimizer,
    )
    assert after.encoded is before.encoded
    path = tmp_path / "model.json"
    path.write_bytes(model_bytes(Model.of(after)))
    model = read_model(path)
    assert np.array_equal(predicted(model, columns(1)), predicted(Model.of(after), columns(1)))
    further = train_to_end(experiment_from_model(model, table_from(columns(), {})))
    assert further.run.epoch > after.run.epoch
    assert np.array_equal(further.network.mask, after.network.mask)
    assert not further.network.weights[~after.network.mask].any()


def test_the_last_path_and_the_fewest_weights_end_a_run():
    session = ended(PRUNERS["obs"](error_tolerance=1e6), trained())
    assert (session.ending.stop, session.stage.weights) == ("last-path", 3)
    session = ended(PRUNERS["obd"](error_tolerance=1e6, min_weights=12, per_step=4), trained())
    assert session.ending.stop == "size-limit"
    assert session.stage.weights >= 12


def test_frozen_weights_stay():
    experiment = trained()
    network = experiment.network
    frozen = network.topology.sources == network.layers[1].units[0]
    experiment = experiment.with_network(replace(network, frozen=frozen))
    after = ended(PRUNERS["obs"](min_weights=18), experiment).work.experiment.network
    assert np.array_equal(after.weights[after.frozen], network.weights[frozen])


def test_only_a_network_off_its_minimum_is_objected_to():
    method = PRUNERS["obd"]()
    assert "not at a minimum" in method.needs_training_reason(trained(epochs=1))
    assert not method.needs_training_reason(trained(hidden=0))


@pytest.mark.parametrize("options", [{}, {"output_bias": False}, {"basis": "squares"}])
def test_reopening_on_other_rows_keeps_every_prediction(options):
    model, other = Model.of(trained(**options)), dict(reversed(columns(5, 70).items()))
    other["kind"] = ["p", "new"] * 35
    again = Model.of(experiment_from_model(model, table_from(other, {})))
    assert predicted(again, columns(2)) == pytest.approx(predicted(model, columns(2)))


def test_reopening_refuses_a_new_class():
    model = Model.of(trained(target="kind"))
    with pytest.raises(StudioError, match="does not know"):
        experiment_from_model(model, table_from(columns() | {"kind": ["p", "z"] * 60}, {}))
