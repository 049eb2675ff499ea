"""The studio works without what the bundle leaves out."""

import ast
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
WITHOUT_NUMBA = """
import sys, threading, time
import numpy as np, pytest

sys.path.insert(0, sys.argv[1])
import loops
sys.modules["bpstudio.core.kernels.loops"], sys.modules["numba"] = loops, None

from bpstudio.core.kernels.epoch import Epoch
from tests.random_networks import random_objective

objective, weights = random_objective(np.random.default_rng(0))
epoch = Epoch.of(objective, weights, np.zeros(3_000_000, int))
given = (epoch, 0, len(epoch.order), epoch.laid_out(), epoch.laid_out(), 0.0)
(thread := threading.Thread(target=loops.online, args=given)).start()
time.sleep(0.01)
assert thread.is_alive(), "the kernel kept the GIL"
sys.exit(pytest.main(["-q", "tests/core/test_kernels.py", "-k", "not cache"]))
"""


def test_every_import_of_the_source_works():
    left_out = runpy.run_path(ROOT / "packaging" / "bundle_files" / "left_out.py")["LEFT_OUT"]
    imports = {
        ast.unparse(node)
        for path in (ROOT / "bpstudio").rglob("*.py")
        if not ".".join(path.relative_to(ROOT).parts).startswith(tuple(left_out))
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Import | ast.ImportFrom)
        and not re.search("kernels|__future__", ast.unparse(node))
    }
    assert "from scipy.optimize import minimize" in imports
    script = [f"import sys; sys.modules.update(dict.fromkeys({left_out}))", *sorted(imports)]
    subprocess.run([sys.executable, "-"], input="\n".join(script), text=True, cwd=ROOT, check=True)


@pytest.mark.slow
@pytest.mark.timeout(300)
def test_precompiled_kernels_match_their_twins_and_release_the_gil(tmp_path):
    script = ROOT / "packaging" / "bundle_files" / "precompiling.py"
    subprocess.run([sys.executable, script, tmp_path], check=True)
    subprocess.run([sys.executable, "-c", WITHOUT_NUMBA, tmp_path], cwd=ROOT, check=True)
