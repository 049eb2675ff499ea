import numpy as np
import pandas as pd
import pytest

import bpstudio


def mixtures(count, seed):
    rng = np.random.default_rng(seed)
    causes = rng.normal(size=(count, 3)) + 3 * rng.integers(2, size=(count, 1))
    x = causes @ np.random.default_rng(0).normal(size=(3, 7)) + rng.normal(0, 0.2, (count, 7))
    return pd.DataFrame(x, columns=list("abcdefg")).assign(y=np.where(causes[:, 0] > 1, "hi", "lo"))


def uniform_mixes(table):
    numbers = table.select_dtypes("number")
    drawn = np.random.default_rng(1).uniform(numbers.min(), numbers.max(), (2000, numbers.shape[1]))
    return pd.DataFrame(drawn, columns=numbers.columns)


@pytest.mark.parametrize("rows", [150, 1500])
def test_real_rows_are_familiar_and_mixes_of_their_columns_are_not(rows, tmp_path):
    table = mixtures(rows, 1)
    bpstudio.train(table, target="y", hidden=[0], decay=0.01).model.save(tmp_path / "m.json")
    model = bpstudio.load_model(tmp_path / "m.json")
    assert model.predict(mixtures(2000, 2), details=True)["unfamiliar"].mean() <= 0.05
    found = model.predict(uniform_mixes(table), details=True)
    assert found["unfamiliar"].mean() >= 0.85
    assert any(note.startswith("Unfamiliar") for note in found.notes)


def test_a_concrete_that_nobody_has_mixed(shared_data):
    table = pd.read_csv(shared_data / "clean" / "concrete.csv")
    model = bpstudio.train(table[table.index % 5 > 0], epochs=20).model
    odd = dict(zip(table, np.transpose([[154, 22, 37, 149, 32, 866, 599, 28]]), strict=False))
    assert model.predict(odd, details=True)["unfamiliar"][0]
    assert model.predict(table[table.index % 5 == 0], details=True)["unfamiliar"].mean() <= 0.05
    assert model.predict(uniform_mixes(table), details=True)["unfamiliar"].mean() >= 0.85
