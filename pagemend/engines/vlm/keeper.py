"""The process that keeps our vLLM servers running while any other process holds a lease on them.

Leases are file locks, which the kernel gives back however their holder ends. In the folder:

    plan.json   what to run. The keeper stops when it is removed.
    held        locked, shared, by all who want the servers kept.
    used        locked, shared, by all who send them pages. Only then is a dead server started again.
    keeper      locked by the keeper for as long as it lives.
    N.log       server N's output. It becomes N.ended when that server dies.
    N.hung      left by a user who finds server N silent. It is killed, as if it had died.
"""

import contextlib
import fcntl
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import msgspec

LOOK_SECONDS = 0.1
RESTART_SECONDS = 1
STOP_SECONDS = 3
# Joins a server's process group and kills all of it once the keeper's end of a pipe closes.
GUARD = ["/bin/sh", "-c", "trap '' TERM; read _; kill -KILL 0"]


class Plan(msgspec.Struct):
    command: list[str]
    ports: list[int]
    environments: list[dict[str, str]]
    key: str
    linger_seconds: float


def read_plan(folder: Path) -> Plan:
    return msgspec.json.decode((folder / "plan.json").read_bytes(), type=Plan)


@contextlib.contextmanager
def locked(file: Path, mode: int) -> Iterator[IO[bytes] | None]:
    """The open file, or None where the mode says not to wait and another process has the lock."""
    with file.open("ab") as opened:
        try:
            fcntl.flock(opened, mode)
        except BlockingIOError:
            yield None
        else:
            yield opened


def is_locked(file: Path) -> bool:
    with locked(file, fcntl.LOCK_EX | fcntl.LOCK_NB) as free:
        return not free


class _Server:
    def __init__(self, folder: Path, plan: Plan, number: int) -> None:
        self.log = folder / f"{number}.log"
        self.hung = self.log.with_suffix(".hung")
        self.hung.unlink(missing_ok=True)
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                [*plan.command, "--port", str(plan.ports[number])],
                env={**os.environ, **plan.environments[number], "VLLM_API_KEY": plan.key},
                stdout=log,
                stderr=log,
                process_group=0,
            )
        self._guard = subprocess.Popen(GUARD, stdin=subprocess.PIPE, process_group=self.process.pid)

    @property
    def is_lost(self) -> bool:
        return self.process.poll() is not None or self.hung.exists()

    def kill(self) -> None:
        """Takes vLLM's engine processes along, which would else keep the GPU's memory."""
        os.killpg(self.process.pid, signal.SIGKILL)
        self._guard.communicate()
        self.process.wait()


def main() -> None:
    folder = Path(sys.argv[1])
    plan = read_plan(folder)
    servers: dict[int, _Server] = {}
    wanted_at = time.monotonic()
    restart_at = 0.0
    while (folder / "plan.json").exists():
        for number in range(len(plan.ports)):
            if number not in servers and time.monotonic() >= restart_at and is_locked(folder / "used"):
                servers[number] = _Server(folder, plan, number)
            elif number in servers and servers[number].is_lost:
                dead = servers.pop(number)
                dead.kill()
                dead.log.replace(dead.log.with_suffix(".ended"))
                restart_at = time.monotonic() + RESTART_SECONDS
        with locked(folder / "held", fcntl.LOCK_EX | fcntl.LOCK_NB) as unwanted:
            if not unwanted:
                wanted_at = time.monotonic()
            elif time.monotonic() - wanted_at >= plan.linger_seconds:
                return _stop(list(servers.values()))  # Under the lock, so that newcomers wait for the end.
        time.sleep(LOOK_SECONDS)
    return _stop(list(servers.values()))


def _stop(servers: list[_Server]) -> None:
    deadline = time.monotonic() + STOP_SECONDS
    for server in servers:
        server.process.terminate()  # Lets it remove its shared memory.
    for server in servers:
        with contextlib.suppress(subprocess.TimeoutExpired):
            server.process.wait(max(0, deadline - time.monotonic()))
        server.kill()
