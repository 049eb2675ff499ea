"""Calls functions in child processes: side by side, or where a crash must not end the studio.

`multiprocessing` would fork the window or import the caller's script again, and refuses to start
from one of its own pools. Pickles pass only between these processes, and never come from a file.
"""

import os
import pickle
import signal
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from threading import Lock, Thread, Timer
from typing import IO, Any, TypeVar

from bpstudio import progress

T = TypeVar("T")
_Pipe = IO[bytes] | int

BUNDLE_ARGUMENT = "--child-process"  # a bundle has no `python -m`
POLL = 0.05  # seconds between checks for cancellation
_IDLE = 5  # seconds that `call_in_child` keeps a child for the next call
_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class ChildDied(Exception):
    """A child process crashed or was killed before it answered."""


class ProcessPool:
    """Up to `count` children, started as calls need them. One that dies fails only its own call."""

    def __init__(self, count: int) -> None:
        self._threads, self._lock, self._closed = ThreadPoolExecutor(count), Lock(), False
        self._started: list[subprocess.Popen[bytes]] = []
        self._idle: list[subprocess.Popen[bytes]] = []

    def submit(self, function: Callable[..., T], *arguments: object) -> Future[T]:
        return self._threads.submit(self._call, function, arguments)

    def close(self) -> None:
        """End every child at once, even in the middle of a call."""
        with self._lock:
            self._closed = True
            for child in self._started:
                child.kill()
        self._threads.shutdown(cancel_futures=True)
        for child in self._started:
            with suppress(OSError), child:  # closes its pipes and waits
                pass

    def _call(self, function: Callable[..., Any], arguments: tuple[object, ...]) -> Any:
        arrays: list[pickle.PickleBuffer] = []  # they go down the pipe without being copied
        request = pickle.dumps((function, arguments), 5, buffer_callback=arrays.append)
        with self._lock:
            if self._closed:
                raise ChildDied("the pool was closed")
            self._idle = [child for child in self._idle if child.poll() is None]
            if not self._idle:
                self._started.append(_start())
            child = self._idle.pop() if self._idle else self._started[-1]
        assert child.stdin and child.stdout
        try:
            pickle.dump((request, arrays), child.stdin, 5)
            child.stdin.flush()
            reply = pickle.load(child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            child.kill()
            raise ChildDied(f"a worker process ended with code {child.wait()}") from None
        with self._lock:
            self._idle.append(child)
        result, error = pickle.loads(reply)
        if error is not None:
            raise error
        return result


class Streamer:
    """One child that runs generators. It works on while this process is busy with their items."""

    def __init__(self) -> None:
        self._child = _start()

    def items(self, function: Callable[[], Iterator[T]]) -> Generator[T, None, None]:
        """Yield the items of `function()`, which must not be None. Closing this stops the child."""
        self._send(function)
        try:
            while (item := self._reply()) is not None:
                yield item
        except GeneratorExit:
            self._send(int)
            # The items and any error on the way are dropped, or the next job would get them.
            while not isinstance(self._reply(wanted=False), int):
                pass

    def close(self) -> None:
        self._child.kill()
        with suppress(OSError), self._child:
            pass

    def _send(self, function: Callable[..., object], *arguments: object) -> None:
        assert self._child.stdin
        try:
            pickle.dump((pickle.dumps((function, arguments), 5), []), self._child.stdin)
            self._child.stdin.flush()
        except (OSError, ValueError):
            raise ChildDied("a worker process has ended") from None

    def _reply(self, wanted: bool = True) -> Any:
        assert self._child.stdout
        try:
            result, error = pickle.loads(pickle.load(self._child.stdout))
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            raise ChildDied("a worker process has ended") from None
        if wanted and error is not None:
            raise ChildDied(str(error))
        return result


_spare: dict[Timer, ProcessPool] = {}
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_spare.clear)


def call_in_child(function: Callable[..., T], *arguments: object) -> T:
    """Call a function in a child process, which cancelling ends. A crash raises `ChildDied`."""

    def retire() -> None:
        if _spare.pop(timer, None):
            pool.close()

    try:
        timer, pool = _spare.popitem()
        timer.cancel()
    except KeyError:
        pool = ProcessPool(1)
    try:
        future = pool.submit(function, *arguments)
        while not wait([future], POLL).done:
            progress.check_cancelled()
    except BaseException:
        pool.close()
        raise
    timer = Timer(_IDLE, retire)
    timer.daemon, _spare[timer] = True, pool
    timer.start()
    return future.result()


def _start() -> subprocess.Popen[bytes]:
    arguments = [BUNDLE_ARGUMENT] if getattr(sys, "frozen", False) else []
    return _python(__name__, arguments, subprocess.PIPE, subprocess.DEVNULL)


def start_command(
    arguments: Sequence[str], stdout: _Pipe, stderr: _Pipe
) -> subprocess.Popen[bytes]:
    """Start `bpstudio` with these arguments. The command should call `exit_with_parent`."""
    return _python("bpstudio", arguments, stdout, stderr)


def exit_with_parent() -> None:
    """End this process as soon as its standard input closes, as it does when the parent dies."""

    def watch() -> None:
        with suppress(OSError):
            os.read(0, 1)
        os._exit(1)

    Thread(target=watch, daemon=True).start()


def _python(
    module: str, arguments: Sequence[str], stdout: _Pipe, stderr: _Pipe
) -> subprocess.Popen[bytes]:
    # Neither Python (-P) nor a relative entry may put the current folder on the child's path.
    inherited = filter(os.path.isabs, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    path = os.pathsep.join([str(Path(__file__).resolve().parents[1]), *inherited])
    entry = [] if getattr(sys, "frozen", False) else ["-P", "-m", module]
    return subprocess.Popen(
        [sys.executable, *entry, *arguments],
        stdin=subprocess.PIPE,
        stdout=stdout,
        stderr=stderr,
        env={**os.environ, **dict.fromkeys(_THREADS, "1"), "PYTHONPATH": path},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def serve() -> None:
    """Answer calls, in a child process, until the parent closes the pipe or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to act on
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for standard in (0, 1):  # so that a stray print cannot reach the pipe
        os.dup2(os.open(os.devnull, os.O_RDWR), standard)
    requests: SimpleQueue[tuple[bytes, list[bytearray]]] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                requests.put(pickle.load(incoming))
        finally:
            os._exit(0)

    def send(reply: bytes) -> None:
        pickle.dump(reply, outgoing)
        outgoing.flush()

    Thread(target=listen, daemon=True).start()
    sender = ThreadPoolExecutor(1)  # an item may overfill the pipe, and the parent may be busy
    sent = sender.submit(outgoing.flush)
    while True:
        try:
            request, arrays = requests.get()
            function, arguments = pickle.loads(request, buffers=arrays)
            result = function(*arguments)
            if isinstance(result, Generator):  # for a `Streamer`: until the parent speaks again
                for item in result:
                    sent.result()
                    sent = sender.submit(send, pickle.dumps((item, None)))
                    time.sleep(1e-5)  # lets the sender and the listener have the GIL
                    if not requests.empty():
                        break
                result = None
            reply = pickle.dumps((result, None))
        except Exception as error:
            error.add_note(f"In the child process:\n{traceback.format_exc()}")
            reply = pickle.dumps((None, error))
        sender.submit(send, reply).result()


if __name__ == "__main__":
    serve()
