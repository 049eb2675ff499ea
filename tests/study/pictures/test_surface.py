import numpy as np
from numpy.testing import assert_allclose

from bpstudio.study.experiment import network_edits
from bpstudio.study.pictures.surface import Box, Plane, Surface
from bpstudio.study.workspace.workspace import Workspace


def test_the_surface_of_a_line_is_its_squared_error():
    line = network_edits.with_layer_size(Workspace.of_example("sine").experiment, 1, 0)
    plane = Plane.of_weights(line.run.weights, (0, 1), ("slope", "bias"))
    surface = Surface.of(line.setup.objective, plane, Box(-1, 2, -3, 1), 5, 1e9)
    x, t = line.encoded.train.inputs[:, 0], line.encoded.train.targets[:, 0]
    by_hand = [[np.mean((w * x + b - t) ** 2) / 2 for w in surface.xs] for b in surface.ys]
    assert_allclose(surface.values, by_hand)
    assert plane.whole
    assert not surface.sample
    assert "32 rows" in Surface.of(line.setup.objective, plane, Box(0, 1, 0, 1), 5, 1).sample


def test_a_slice_follows_the_path():
    experiment = Workspace.of_example("moons").experiment
    for _ in range(10):
        weights, path = experiment.run.weights, np.array(experiment.run.history.path)
        plane = Plane.of_path(experiment.setup.objective, weights, path)
        assert_allclose(plane.axes @ plane.axes.T, np.eye(2), atol=1e-9)
        assert_allclose(plane.lift(0, 0), weights)
        experiment = experiment.advance()
    principal = np.linalg.svd(path - weights)[2][:2]
    assert_allclose(np.abs(plane.axes @ principal.T), np.eye(2), atol=1e-7)
    assert 0 < plane.share_of([path]) < 1
