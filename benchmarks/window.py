"""The real window at full speed, with every plot live: `python -m benchmarks window`.

Each scenario runs in a process of its own, under Xvfb where there is no display. The regression
is concrete.csv in the folder BPSTUDIO_BENCHMARK_DATA, or else a generated table of its shape.
To profile one: `python -m benchmarks.window_probe "digits, online"`.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.starting import new_installation
from benchmarks.window_scenarios import SCENARIOS

GOAL = "25 frames/s, gaps under 50 ms, Pause under 200 ms, 80% of the speed"
_RESULT = (
    "Frames/s: {frames}. 95% of gaps under {gap_ms:.0f} ms, "
    "Pause {pause_ms:.0f} ms, {share:.0%} of the speed with no window ({steps:,.0f} epochs/s)"
)
_RESTARTS = "95% of gaps under {gap_ms:.0f} ms", "gaps under 40 ms"
_XVFB = ("xvfb-run", "--auto-servernum", "--server-args=-screen 0 1920x1080x24")


def measure() -> list[tuple[str, str, str]]:
    """The work, the result and the goal, for each scenario."""
    rows = []
    for name, scenario in SCENARIOS.items():
        wording, goal = _RESTARTS if scenario.restart else (_RESULT, GOAL)
        result = in_a_window(wording, "benchmarks.window_probe", name)
        rows.append((f"Window, {name}", result, goal))
    return rows


def in_a_window(wording: str, module: str, *arguments: str, seconds: float = 300) -> str:
    """Runs a module as a new installation would, and words the figures that it prints as JSON."""
    command = [sys.executable, "-m", module, *arguments]
    with new_installation() as environment:
        if environment.get("QT_QPA_PLATFORM") == "offscreen":
            if not shutil.which(_XVFB[0]):
                return "not measured: there is no display, and xvfb-run is not installed"
            command = [*_XVFB, *command]
            environment["QT_QPA_PLATFORM"] = "xcb"
        root = Path(__file__).parent.parent
        output = subprocess.check_output(command, cwd=root, env=environment, timeout=seconds)
    return wording.format(**json.loads(output.splitlines()[-1]))
