"""The compare command."""

from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from bpstudio.cli import printing
from bpstudio.cli.flags import PATH, data_argument, flags, force_flag, json_flag
from bpstudio.cli.outputs import check_outputs, write_files
from bpstudio.data.data_settings import DataSettings
from bpstudio.data.dataset import Dataset
from bpstudio.data.reading import ReadOptions
from bpstudio.files.table_file import planned_table
from bpstudio.study.compare.curves import Curves
from bpstudio.study.compare.models import TITLES, CompareSettings
from bpstudio.study.compare.sampling import sampled_table
from bpstudio.study.evaluation.report import Report
from bpstudio.study.experiment.options import pick, source_from
from bpstudio.study.experiment.training import one_blas_thread


@click.command()
@data_argument
@click.option("--sample-out", type=PATH, help="Save rows sampled from a model.")
@force_flag
@flags(ReadOptions, DataSettings, CompareSettings)
@json_flag
def compare(data: Path, sample_out: Path | None, **options: Any) -> None:
    """Compare logistic regression with generative models."""
    check_outputs(None, sample_out, data, options["test_file"])
    settings, dataset = pick(CompareSettings, options), Dataset.of(*source_from(data, options))
    curves = Curves.of(dataset, settings)
    with one_blas_thread():
        for _ in tqdm(range(curves.splits), unit=" splits", leave=False, disable=None):
            curves = curves.advance()
    if sample_out:
        write_files([planned_table(sample_out, sampled_table(dataset, settings), {})])
    report = {
        "sizes": list(curves.sizes),
        "splits": curves.splits,
        "error": dict(zip(TITLES, curves.mean.tolist(), strict=True)),
        "standard_error": dict(zip(TITLES, curves.standard_error.tolist(), strict=True)),
        "verdict": curves.verdict,
        "notes": [*dataset.schema.notes, *dataset.schema.guesses, *curves.notes()],
    }
    printing.show(report, _text)


def _text(report: Report) -> list[str]:
    means, spreads = report["error"], report["standard_error"]
    rows = (
        [size, *(f"{means[name][i]:.4f} ± {spreads[name][i]:.4f}" for name in TITLES)]
        for i, size in enumerate(report["sizes"])
    )
    return [
        f"Share of test rows misclassified: mean ± standard error of {report['splits']} splits",
        "",
        *printing.aligned(["training rows", *TITLES], rows),
        "",
        report["verdict"],
    ]
