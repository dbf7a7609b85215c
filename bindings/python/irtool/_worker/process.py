"""A child process that runs the user's code, and may crash or hang."""

from __future__ import annotations

import contextlib
import os
import pickle
import re
import select
import signal
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from irtool._common import places
from irtool._worker.channel import Channel

_POLL_SECONDS = 0.2
_LOG_LINES = 3
_VISIBLE_CARDS = ("CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "ASCEND_RT_VISIBLE_DEVICES")


class Lost(Exception):
    """A worker crashed or ran out of time, so the command is over."""


class Worker(Channel):
    """`stack` ends it and removes what it left. `timeout` counts from now."""

    def __init__(
        self,
        stack: contextlib.ExitStack,
        python: str,
        timeout: float | None,
        sees_cards: bool,
        directory: Path | None = None,
    ) -> None:
        self._timeout = timeout
        self._started = time.monotonic()
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="irtool-")))
        self._faults = stack.enter_context((folder / "faults").open("w+b"))
        self._log = stack.enter_context((folder / "log").open("w+b"))
        (their_input, output), (answers, their_output) = os.pipe(), os.pipe()
        descriptors = their_input, their_output, self._faults.fileno()
        super().__init__(answers, output)
        # MindSpore would write these into the working directory.
        folders = ("MS_OM_PATH", "MS_COMPILER_CACHE_PATH", "ASCEND_WORK_PATH")
        environment = {"GLOG_v": "4", **dict.fromkeys(folders, str(folder)), **os.environ}
        environment.update(dict.fromkeys(() if sees_cards else _VISIBLE_CARDS, ""))
        try:
            self._process = subprocess.Popen(
                [
                    os.path.abspath(python) if os.sep in python else python,
                    Path(__file__).absolute().with_name("boot.py"),
                    *map(str, descriptors),
                ],
                stdin=subprocess.PIPE,
                stdout=2,
                stderr=self._log,
                pass_fds=descriptors,
                env=environment,
                cwd=directory,
                start_new_session=True,
            )
        except OSError as error:
            raise Lost(f"cannot run {python}: {error.strerror}") from None
        finally:
            os.close(their_input)
            os.close(their_output)
        stack.callback(self._end)

    def _end(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        with contextlib.suppress(BrokenPipeError):
            self.outgoing.close()

    def send(self, kind: str, content: Any) -> None:
        with contextlib.suppress(BrokenPipeError):  # The next `receive` says why.
            super().send(kind, content)

    def receive(self) -> Any:
        # A process that the model forked keeps the pipe open, so its end cannot be relied on.
        while not select.select([self.incoming], [], [], _POLL_SECONDS)[0]:
            if self._process.poll() is not None:
                raise self._crash()
            if self._timeout is not None and time.monotonic() - self._started > self._timeout:
                self._process.send_signal(signal.SIGUSR1)
                with contextlib.suppress(subprocess.TimeoutExpired):
                    self._process.wait(_POLL_SECONDS)
                message = f"timed out: still running after {self._timeout:g} s (--timeout)"
                raise Lost(places.quote(self._last_place(), message))
        try:
            return super().receive()
        except (EOFError, pickle.UnpicklingError):
            raise self._crash() from None

    def _last_place(self) -> tuple[str, int] | None:
        self._faults.seek(0)
        frames = re.findall(
            r'File "(.+)", line (\d+)', self._faults.read().decode("unicode_escape")
        )
        return places.innermost((path, int(line)) for path, line in reversed(frames))

    def _crash(self) -> Lost:
        status = self._process.wait()
        message = f"the model's process ended early, with status {status}"
        if status < 0:
            message = f"the model's process crashed: {signal.strsignal(-status)} (signal {-status})"
        if status == -signal.SIGKILL:
            message += ", perhaps for lack of memory"
        self._log.seek(max(self._log.seek(0, os.SEEK_END) - 1000, 0))
        last_words = self._log.read().decode(errors="replace").strip().splitlines()[-_LOG_LINES:]
        return Lost("\n".join([places.quote(self._last_place(), message), *last_words]))
