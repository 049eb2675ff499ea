"""The wheel, installed outside the checkout as a user has it."""

import os
import site
import subprocess
import sys
import sysconfig
import venv
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).parents[1]


def uv(*arguments):
    command = [sys.executable, "-m", "uv", "--quiet", *map(str, arguments)]
    subprocess.run(command, check=True)


class Installed:
    """An environment that has its own studio, and borrows the libraries of the running one."""

    def __init__(self, folder):
        self.folder = folder
        paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
        self.scripts, self.package = Path(paths["scripts"]), Path(paths["purelib"], "bpstudio")

    def install(self):
        """Build the wheel, unless BPSTUDIO_WHEEL names one, and install it."""
        if not (wheel := os.environ.get("BPSTUDIO_WHEEL")):
            # With the `test` extra, the build's requirements are here and need not be fetched.
            offline = ["--offline", "--no-build-isolation"] if find_spec("hatchling") else []
            # It is built from the source archive, so the build writes nothing in the checkout.
            uv("build", *offline, "--python", sys.executable, "--out-dir", self.folder, ROOT)
            (wheel,) = self.folder.glob("*.whl")
        venv.create(self.folder, symlinks=os.name == "posix")
        uv("pip", "install", "--offline", "--no-cache", "--no-deps", "--python", self.folder, wheel)
        # Python reads no .pth file in a borrowed folder, so the checkout stays out of sight.
        borrowed = "\n".join(site.getsitepackages())
        self.package.with_name("borrowed.pth").write_text(borrowed, "utf-8")

    def python(self, script, **variables):
        """Run a script in the current folder, with the installed commands first on the path."""
        environment = {k: v for k, v in os.environ.items() if not k.startswith("PYTHON")}
        environment |= {"PATH": f"{self.scripts}{os.pathsep}{os.environ['PATH']}", **variables}
        done = subprocess.run(
            [self.scripts / "python", "-X", "utf8", "-c", script],
            env=environment | {"PYTHONWARNINGS": "error"},
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout
