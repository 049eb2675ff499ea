import numpy as np
import pytest

from bpstudio.data.data_settings import DataSettings
from bpstudio.data.dataset import Dataset
from bpstudio.data.examples import EXAMPLES
from bpstudio.data.reading import table_from_columns
from bpstudio.errors import StudioError
from bpstudio.study.experiment.architecture import Architecture
from bpstudio.study.experiment.experiment import Experiment


def example(key):
    return Dataset.of(EXAMPLES[key].make(), EXAMPLES[key].settings)


@pytest.mark.parametrize(
    ("key", "asked", "expected"),
    [
        ("sine", {}, ("squared", "linear", 1)),
        ("xor", {}, ("cross-entropy", "sigmoid", 1)),
        ("blobs", {}, ("cross-entropy", "softmax", 3)),
        ("xor", {"loss": "squared"}, ("squared", "tanh", 1)),
        ("blobs", {"loss": "squared", "activation": "relu"}, ("squared", "sigmoid", 3)),
        ("xor", {"output_activation": "linear"}, ("squared", "linear", 1)),
    ],
)
def test_the_outputs_and_the_error_follow_the_task(key, asked, expected):
    experiment = Experiment.of(example(key), Architecture(**asked))
    last = experiment.network.layers[-1]
    assert (experiment.setup.loss, last.activation, len(last.units)) == expected
    if key != "sine":
        off = -1 if last.activation == "tanh" else 0
        assert set(experiment.encoded.train.targets.flat) == {off, 1}


@pytest.mark.parametrize(("key", "output"), [("sine", None), ("xor", "tanh")])
def test_cross_entropy_is_refused_where_it_has_no_meaning(key, output):
    with pytest.raises(StudioError, match="squared error"):
        Architecture(loss="cross-entropy", output_activation=output).network_for(example(key))


@pytest.mark.parametrize(
    ("asked", "size"),
    [({}, 13), ({"hidden_bias": False}, 10), ({"output_bias": False}, 12), ({"hidden": (0,)}, 3)],
)
def test_biases_and_the_hidden_layer_can_be_left_out(asked, size):
    assert Architecture(**{"hidden": (3,), **asked}).network_for(example("xor")).size == size


@pytest.mark.parametrize("bias", [True, False])
def test_a_linear_model_of_categories_has_no_redundant_weight(bias):
    columns = {"a": list("xyz") * 8, "b": list("pqrs") * 6, "y": np.sin(np.arange(24))}
    dataset = Dataset.of(table_from_columns("t", columns), DataSettings())
    experiment = Experiment.of(dataset, Architecture(hidden=(), output_bias=bias))
    design = np.column_stack([experiment.encoded.train.inputs, np.ones(24)])
    used = design[:, experiment.network.mask]
    assert np.linalg.matrix_rank(used) == used.shape[1] == np.linalg.matrix_rank(design)
