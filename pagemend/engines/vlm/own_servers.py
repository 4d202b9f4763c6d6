"""Leases on vLLM servers of our own: one for each GPU, shared by this user's processes on the machine."""

import contextlib
import fcntl
import hashlib
import logging
import os
import secrets
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
import platformdirs

from pagemend.engines.vlm.endpoint import LOOPBACK, Endpoint
from pagemend.engines.vlm.fitness import find_vllm, serving_gpus
from pagemend.engines.vlm.keeper import Plan, is_locked, locked, read_plan
from pagemend.engines.vlm.profiles import choose_profile
from pagemend.engines.vlm.prompts import DOTS_IMAGE
from pagemend.machine import Gpu, gpus
from pagemend.settings import Settings
from pagereader.errors import PagemendError, UsageError

LINGER_VARIABLE = "PAGEMEND_VLLM_LINGER"

START_SECONDS = 3600  # The first start downloads some 16 GB.
LOOK_SECONDS = 0.25
LOG_LINES_SHOWN = 12
CPU_SEQUENCES = 4
# A CPU without bfloat16 instructions emulates them, several times as slowly.
CPU_ARGUMENTS = ["--dtype", "float32", "--max-num-seqs", str(CPU_SEQUENCES), "--enforce-eager"]
# A gigabyte of cache, and patience: on a busy machine one step can outlast vLLM's own limit of 300 s.
CPU_ENVIRONMENT = {"VLLM_CPU_KVCACHE_SPACE": "1", "VLLM_EXECUTE_MODEL_TIMEOUT_SECONDS": "1800"}
SERVER_ENVIRONMENT = {
    "VLLM_NO_USAGE_STATS": "1",
    "DO_NOT_TRACK": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "VLLM_HOST_IP": LOOPBACK,  # For the sockets between vLLM's own processes.
    "GLOO_SOCKET_IFNAME": "lo",
    "NCCL_SOCKET_IFNAME": "lo",
}


def hold() -> contextlib.AbstractContextManager[None]:
    return _lease(_folder(gpus()) / "held")


@contextlib.contextmanager
def use_own_servers(model: str, settings: Settings) -> Iterator[list[Endpoint]]:
    """Starts the servers unless they run already, and waits until they are healthy."""
    devices = gpus()
    folder = _folder(devices)
    wanted = _plan(model, settings, serving_gpus(model, devices, settings.vllm_args))
    with _lease(folder / "held"), contextlib.ExitStack() as stack:
        with locked(folder / "start", fcntl.LOCK_EX):
            plan = _agree_on_plan(folder, wanted)
            for log in folder.glob("*.ended"):
                log.unlink(missing_ok=True)
            stack.enter_context(_lease(folder / "used"))
        stack.enter_context(_keeper_kept_alive(folder))
        _wait_for_health(folder, plan, model)
        capacity = Endpoint.capacity if devices else 2 * CPU_SEQUENCES
        yield [
            Endpoint(f"http://{LOOPBACK}:{port}/v1", plan.key, capacity, (folder / f"{number}.hung").touch)
            for number, port in enumerate(plan.ports)
        ]


@contextlib.contextmanager
def _lease(file: Path) -> Iterator[None]:
    with locked(file, fcntl.LOCK_SH):
        yield


def _folder(devices: Sequence[Gpu]) -> Path:
    """Named for the host too, since machines may share a home folder."""
    place = " ".join([socket.gethostname(), *sorted(gpu.uuid for gpu in devices)])
    folder = (
        platformdirs.user_state_path("pagemend") / "vllm" / hashlib.sha256(place.encode()).hexdigest()[:12]
    )
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def _plan(model: str, settings: Settings, devices: Sequence[Gpu]) -> Plan:
    profile = choose_profile(settings.profile, model)
    command = [
        *find_vllm().command(model),
        *("--max-model-len", str(profile.context_tokens)),
        *("--limit-mm-per-prompt", '{"image":1,"video":0}'),  # Else memory is set aside for video.
        "--disable-uvicorn-access-log",
        *([] if devices else CPU_ARGUMENTS),
        # Else vLLM would add a second place for the image.
        *(["--chat-template-content-format", "string"] if DOTS_IMAGE in profile.prompt else []),
        *settings.vllm_args,
        *("--host", LOOPBACK),
    ]
    # Each server would else start a thread for every core, and they would fight over them.
    placements = [{"CUDA_VISIBLE_DEVICES": gpu.uuid, "OMP_NUM_THREADS": "1"} for gpu in devices]
    on_cpu = {name: os.environ.get(name, value) for name, value in CPU_ENVIRONMENT.items()}
    environments = [SERVER_ENVIRONMENT | placement for placement in placements or [on_cpu]]
    try:
        linger = float(os.environ.get(LINGER_VARIABLE) or 0)
    except ValueError:
        raise UsageError(f"{LINGER_VARIABLE} must be a number of seconds") from None
    # The key keeps the machine's other users out.
    return Plan(command, _free_ports(len(environments)), environments, secrets.token_hex(16), linger)


def _free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        return [
            stack.enter_context(socket.create_server((LOOPBACK, 0))).getsockname()[1] for _ in range(count)
        ]


def _agree_on_plan(folder: Path, wanted: Plan) -> Plan:
    """The running plan if it serves the same; else ours, once the servers of the other have stopped."""
    file = folder / "plan.json"
    in_use = is_locked(folder / "used")
    if file.exists() and (in_use or is_locked(folder / "keeper")):
        if (running := read_plan(folder)).command == wanted.command:
            return running
        if in_use:
            raise PagemendError("another run is serving a different model here: try again when it has ended")
    file.unlink(missing_ok=True)
    with locked(folder / "keeper", fcntl.LOCK_EX):
        draft = file.with_suffix(".new")
        draft.write_bytes(msgspec.json.encode(wanted))
        draft.replace(file)
    return wanted


@contextlib.contextmanager
def _keeper_kept_alive(folder: Path) -> Iterator[None]:
    """Starts a keeper whenever there is none, so that even its death is only a short outage."""
    done = threading.Event()

    def watch() -> None:
        while not done.is_set():
            with locked(folder / "keeper", fcntl.LOCK_EX | fcntl.LOCK_NB) as vacant:
                if vacant:
                    _start_keeper(folder, vacant.fileno())
            done.wait(LOOK_SECONDS)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()


def _start_keeper(folder: Path, lock: int) -> None:
    file = folder / "keeper.log"
    with file.open("wb") as log:
        keeper = subprocess.Popen(
            [sys.executable, "-c", "from pagemend.engines.vlm.keeper import main; main()", str(folder)],
            env={**os.environ, "PYTHONSAFEPATH": "1"},
            pass_fds=[lock],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,  # It outlives this run, and this run's Ctrl-C.
        )

    def reap() -> None:
        if keeper.wait() > 0:
            file.replace(file.with_suffix(".ended"))

    threading.Thread(target=reap, daemon=True).start()


def _wait_for_health(folder: Path, plan: Plan, model: str) -> None:
    if all(map(_is_healthy, plan.ports)):
        return
    logging.getLogger("pagemend").info("Starting vLLM with %s. Its logs are in %s", model, folder)
    deadline = time.monotonic() + START_SECONDS
    while not all(map(_is_healthy, plan.ports)):
        if log := next(folder.glob("*.ended"), None):
            raise UsageError(f"vLLM could not start with {model}. From {log}:\n{_cause(log)}")
        if time.monotonic() > deadline:
            raise PagemendError(f"vLLM was not ready after {START_SECONDS} s. Its logs are in {folder}")
        time.sleep(LOOK_SECONDS)


def _cause(log: Path) -> str:
    """The lines that name an error: the last lines alone mostly say to look further up."""
    lines = log.read_text(errors="replace").splitlines()
    errors = [line for line in lines if "Error: " in line or "error: " in line]
    return "\n".join(list(dict.fromkeys(errors or lines))[-LOG_LINES_SHOWN:])


def _is_healthy(port: int) -> bool:
    import http.client

    try:
        with contextlib.closing(http.client.HTTPConnection(LOOPBACK, port, timeout=5)) as connection:
            connection.request("GET", "/health")
            return connection.getresponse().status == 200
    except (OSError, http.client.HTTPException):
        return False
