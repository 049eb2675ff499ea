"""Sets up Backprop Studio in .venv on first use, then runs it. Needs only Python.

python3 packaging/start.py               open the app
python3 packaging/start.py test [ARGS]   run the tests; ARGS go to pytest
python3 packaging/start.py ARGS          run `bpstudio ARGS`
"""

import ctypes
import hashlib
import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
import venv
from pathlib import Path

# Old Pythons must get as far as this message, so the file keeps to syntax that 3.6 can parse.
PYTHON_VERSION = f"{sys.version_info[0]}.{sys.version_info[1]}"
if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(f"Backprop Studio needs Python 3.11 or later, and this is Python {PYTHON_VERSION}.")

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"

# What Qt's wheels leave to the system, with the Debian or Ubuntu package of each.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libOpenGL.so.0": "libopengl0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xinerama.so.0": "libxcb-xinerama0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def main(arguments: list[str]) -> None:
    testing = arguments[:1] == ["test"]
    opens_window = not arguments or Path(arguments[0]).is_file()
    if sys.platform == "linux" and (testing or opens_window):
        provide_qt_libraries()
    prepare_environment(testing)
    if testing:
        os.chdir(ROOT)
        parallel = ["--numprocesses=auto", "--maxprocesses=4"]
        hand_over([program("python"), "-m", "pytest", *parallel, *arguments[1:]])
    else:
        hand_over([program("bpstudio"), *arguments])


def program(name: str) -> str:
    windows = sys.platform == "win32"
    return str(ENVIRONMENT / (f"Scripts/{name}.exe" if windows else f"bin/{name}"))


def hand_over(command: list[str]) -> None:
    """Become the command, so that signals and the exit code are its own."""
    if sys.platform == "win32":  # there, exec returns to the prompt without waiting
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


def prepare_environment(testing: bool) -> None:
    # Written last, so an environment without it was interrupted and cannot be trusted.
    stamp = ENVIRONMENT / "installed-from"
    sources = ("pyproject.toml", "constraints.txt", "packaging/build_hook.py")
    # The folder counts too: an environment holds absolute paths.
    contents = os.fsencode(ROOT) + b"".join((ROOT / name).read_bytes() for name in sources)
    fingerprint = hashlib.sha256(contents).hexdigest()
    whole = stamp.is_file() and has_its_python()
    wanted = fingerprint + " with tests" * testing
    if whole and stamp.read_text().startswith(wanted):
        return
    say(f"Installing Backprop Studio's packages in {ENVIRONMENT}. This can take a few minutes.")
    if not whole:
        create_environment()
    install_packages(".[test]" if testing else ".")
    if not testing:  # so that no first run waits for the compiler
        warm_up = "from bpstudio.core.warming import use_every_kernel; use_every_kernel()"
        subprocess.call([program("python"), "-c", warm_up], stdout=sys.stderr)
    stamp.write_text(wanted)


def has_its_python() -> bool:
    """On Windows the environment's own program outlives the Python that it starts."""
    settings = ENVIRONMENT / "pyvenv.cfg"
    lines = settings.read_text("utf-8").splitlines() if settings.is_file() else []
    homes = [
        line.partition("=")[2].strip() for line in lines if line.startswith(("home", "executable"))
    ]
    return all(Path(place).exists() for place in (program("python"), *homes))


def create_environment() -> None:
    if importlib.util.find_spec("ensurepip") is None:  # Debian and Ubuntu package it separately
        package = f"python{PYTHON_VERSION}-venv"
        say(f"This Python cannot make environments without the package {package}.")
        if not (shutil.which("apt-get") and run_as_root(apt_steps([package]))):
            sys.exit(f"Install {package}, then run this again.")
    venv.create(ENVIRONMENT, clear=True, with_pip=True, symlinks=sys.platform != "win32")


def install_packages(wanted: str) -> None:
    # Python compiles what it imports anyway; compiling every file first only adds to the wait.
    command = [program("python"), "-m", "pip", "install", "--quiet", "--no-compile"]
    command += ["--disable-pip-version-check", "--editable", wanted]
    # A newer Python or an older system may have no wheels of the tested versions. That should
    # fail at once, and not start compiling them.
    tested = ["--constraint", "constraints.txt", "--only-binary", ":all:"]
    if subprocess.call([*command, *tested], cwd=ROOT, stdout=sys.stderr) == 0:
        return
    say("The tested versions did not install. Trying the newest that suit this computer.")
    if subprocess.call([*command, "--prefer-binary"], cwd=ROOT, stdout=sys.stderr) != 0:
        sys.exit("pip could not install the packages; its reason is above.")


def provide_qt_libraries() -> None:
    missing = [library for library in QT_LIBRARIES if not can_load(library)]
    fonts = [] if has_font() else ["a font"]
    if not (missing or fonts):
        return
    say(f"The window needs what this system lacks: {', '.join(missing + fonts)}.")
    if shutil.which("apt-get"):
        packages = [QT_LIBRARIES[library] for library in missing]
        steps = apt_steps(packages + (["fonts-dejavu-core"] if fonts else []))
    elif shutil.which("dnf"):  # it finds packages by the libraries that they provide
        packages = [f"{library}()(64bit)" for library in missing]
        steps = [["dnf", "install", "-y", *packages, *(["dejavu-sans-fonts"] if fonts else [])]]
    else:
        steps = []
    if not (steps and run_as_root(steps)):
        # Some are needed only under X11, so the window may open even so.
        say("Going on without them. If the window or the tests fail, install them first.")


def can_load(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def has_font() -> bool:
    folders = ("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts")
    return any(any(Path(folder).expanduser().rglob("*.[ot]t[fc]")) for folder in folders)


def apt_steps(packages: list[str]) -> list[list[str]]:
    install = ["apt-get", "install", "-y", "--no-install-recommends", *packages]
    return [["apt-get", "update"], install]


def run_as_root(steps: list[list[str]]) -> bool:
    """Show the steps and run them; anyone but root is asked first. True if they worked."""
    root = sys.platform != "win32" and os.geteuid() == 0
    prefix = [] if root else ["sudo"]
    say("To install:\n    " + " && ".join(shlex.join(prefix + step) for step in steps))
    if not (root or (shutil.which("sudo") and user_agrees())):
        return False
    # One dead source fails `apt-get update` yet leaves the rest usable, so the last step decides.
    codes = [subprocess.call(prefix + step, stdout=sys.stderr) for step in steps]
    return codes[-1] == 0


def user_agrees() -> bool:
    if not (sys.stdin and sys.stdin.isatty()):
        return False
    say("Run that now? [y/N] ", end="")
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def say(message: str, end: str = "\n") -> None:
    """Standard output is left to the command, whose JSON or CSV may be piped."""
    print(message, end=end, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Backprop Studio could not be set up: {error}")
