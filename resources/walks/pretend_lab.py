"""Stands in for a laboratory: fills each empty yield in a run sheet from a made-up formula.

Usage: python3 pretend_lab.py runs.csv
"""

import csv
import sys
from pathlib import Path

CATALYST_LOSS = {"Pd": 0, "Ni": 5, "Cu": 15}


def result(temperature, time, catalyst):
    return 90 - (temperature - 60) ** 2 / 50 - (time - 40) ** 2 / 50 - CATALYST_LOSS[catalyst]


def fill_in(sheet):
    runs = list(csv.DictReader(sheet.read_text("utf-8-sig").splitlines()))
    for run in runs:
        if not run["yield"]:
            run["yield"] = result(float(run["temperature"]), float(run["time"]), run["catalyst"])
    with sheet.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, runs[0])
        writer.writeheader()
        writer.writerows(runs)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    fill_in(Path(sys.argv[1]))
