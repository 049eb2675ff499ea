"""The bundle's kernels, which are compiled beforehand, pass the kernels' own tests."""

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


@pytest.mark.slow
@pytest.mark.timeout(300)
def test_they_need_no_numba_and_release_the_gil(tmp_path):
    script = ROOT / "packaging" / "bundle_files" / "precompiling.py"
    subprocess.run([sys.executable, script, tmp_path], check=True)
    subprocess.run([sys.executable, "-c", WITHOUT_NUMBA, tmp_path], cwd=ROOT, check=True)
