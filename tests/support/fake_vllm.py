"""Stands in for vLLM's command: a scripted server with an engine process that ignores SIGTERM."""

import argparse
import json
import os
import signal
import subprocess
import sys

from tests.support.server import ScriptedServer

if __name__ == "__main__":
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--model")
    parser.add_argument("--port", type=int)
    options, _ = parser.parse_known_args()
    if options.model == "no/such-model":
        sys.exit("OSError: no/such-model is not a valid model identifier\nSee the root cause above.")
    engine = subprocess.Popen(["/bin/sh", "-c", "trap '' TERM; exec sleep 300"])
    start = {
        "pids": [os.getpid(), engine.pid],
        "keeper": os.getppid(),
        "arguments": sys.argv[1:],
        "device": os.environ.get("CUDA_VISIBLE_DEVICES"),
        "no_usage_stats": os.environ.get("VLLM_NO_USAGE_STATS"),
    }
    with open(os.environ["FAKE_VLLM_STARTS"], "a") as starts:  # noqa: PTH123
        starts.write(json.dumps(start) + "\n")
    with ScriptedServer(models=[options.model], key=os.environ["VLLM_API_KEY"], port=options.port):
        signal.pause()
