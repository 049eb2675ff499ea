import json

from click.testing import CliRunner

from bpstudio.cli.commands import predict
from bpstudio.cli.fitting import train


def test_one_unit_learns_xor_from_a_product(tmp_path):
    data, model = tmp_path / "xor.csv", tmp_path / "xor.json"
    data.write_text("a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
    options = ["--hidden", "0", "--basis", "products", "--out", str(model), "--json"]
    report = json.loads(CliRunner().invoke(train, [str(data), *options]).stdout)
    assert (report["weights"], report["train"]["accuracy"]) == (4, 1)
    assert json.loads(model.read_bytes())["training"]["data"]["basis"] == ["products"]
    rows = CliRunner().invoke(predict, [str(model), str(data)]).stdout.splitlines()[1:]
    assert [row.split(",")[3] for row in rows] == ["0", "1", "1", "0"]
