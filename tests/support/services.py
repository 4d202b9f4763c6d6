"""Real servers on loopback, stopped with everything that they started."""

import contextlib
import subprocess

import psutil

from tests.support.command import is_listening, wait_until


@contextlib.contextmanager
def running(command, log, port=None, **options):
    with log.open("w") as output:
        process = subprocess.Popen(
            list(map(str, command)), stdout=output, stderr=subprocess.STDOUT, **options
        )
    try:
        if port:
            wait_until(lambda: is_listening(port) or process.poll() is not None)
            assert process.poll() is None, log.read_text()
        yield process
    finally:
        with contextlib.suppress(psutil.NoSuchProcess):
            parent = psutil.Process(process.pid)
            for each in [parent, *parent.children(recursive=True)]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    each.kill()
        process.wait()
