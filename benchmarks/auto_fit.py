"""`bpstudio fit` against the best of four scikit-learn models at their defaults.

python -m benchmarks.auto_fit [SPLITS [TABLE ...]], with the tables in BPSTUDIO_BENCHMARK_DATA.
"""

import os
import sys
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn import ensemble, linear_model, metrics, neural_network

from bpstudio.study.autofit.members import Member
from bpstudio.study.autofit.reporting import fit_from
from bpstudio.study.evaluation.scores import scores
from bpstudio.study.experiment.experiment import Experiment

TABLES = ("concrete", "airfoil", "yacht", "auto_mpg", "wdbc", "pima", "ionosphere")


def peer_scores(ours: Experiment, seed: int) -> list[float]:
    """On the same training and test rows, with the same scaled inputs."""
    encoded, dataset = ours.encoded, ours.dataset
    classes, target = dataset.task == "classification", dataset.targets[0]
    values = target.codes if classes else target.numbers
    known, wanted = values[dataset.split.train], values[dataset.split.test]
    mlp = neural_network.MLPClassifier if classes else neural_network.MLPRegressor
    trees = (
        ensemble.HistGradientBoostingClassifier
        if classes
        else ensemble.HistGradientBoostingRegressor
    )
    linear = linear_model.LogisticRegression if classes else linear_model.LinearRegression
    peers = (
        linear(),
        mlp(random_state=seed),
        mlp(solver="lbfgs", random_state=seed),
        trees(random_state=seed),
    )
    with warnings.catch_warnings(action="ignore"):
        fitted = [peer.fit(encoded.train.inputs, known) for peer in peers]
    inputs = encoded.test.inputs
    if classes:
        return [
            metrics.log_loss(wanted, p.predict_proba(inputs), labels=p.classes_) for p in fitted
        ]
    return [metrics.root_mean_squared_error(wanted, p.predict(inputs)) for p in fitted]


def coverage(ours: Experiment) -> float:
    """The share of test rows within 1.96 times the out-of-fold noise."""
    network, test = ours.network, ours.encoded.test
    layers = tuple(block.matrix(network.weights) for block in network.topology.blocks)
    answers = Member(network.layers[1].activation, layers, 0).pre_activations(test.inputs)
    return float(np.mean(np.abs(answers - test.targets) <= 1.96 * np.array(ours.origin.noise)))


def compare(path: Path, splits: int) -> float:
    errors, seconds, covered = [], [], []
    for seed in range(splits):
        start = time.perf_counter()
        best = fit_from(path, {"seed": seed}).best
        seconds.append(time.perf_counter() - start)
        test = scores(best)["test"]
        assert test is not None
        measure = "rmse" if best.origin.noise else "loss"
        errors.append([test.as_json()[measure], *peer_scores(best, seed)])
        if best.origin.noise:
            covered.append(coverage(best))
    ours, *peers = np.mean(errors, axis=0)
    print(
        f"{path.stem:11} ours {ours:.4g}, peer {min(peers):.4g}, ratio {ours / min(peers):.3f},",
        f"slowest fit {max(seconds):.1f} s"
        + (f", covered {np.mean(covered):.1%}" if covered else ""),
        flush=True,
    )
    return float(ours / min(peers))


def main(splits: str = "5", *tables: str) -> None:
    if not (folder := os.environ.get("BPSTUDIO_BENCHMARK_DATA")):
        sys.exit("Set BPSTUDIO_BENCHMARK_DATA to the folder that holds the tables.")
    ratios = [
        compare(next(Path(folder).rglob(f"{name}.csv")), int(splits)) for name in tables or TABLES
    ]
    print(f"Geometric mean {np.exp(np.log(ratios).mean()):.3f}, worst {max(ratios):.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
