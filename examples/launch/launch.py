"""Starts a command once for each rank of the launch plan on standard input, all on this machine.

A launcher for a real cluster differs only in starting each process on its node["node"].
"""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed


def main(command: list[str]) -> int:
    processes = [
        subprocess.Popen(command, env={**os.environ, **node["env"], **rank_env}, stdin=subprocess.DEVNULL)
        for node in json.load(sys.stdin)["nodes"]
        for rank_env in node["envByRank"]
    ]
    with ThreadPoolExecutor(len(processes)) as waiting:
        try:
            ended = as_completed(waiting.submit(process.wait) for process in processes)
            return 1 if any(status.result() != 0 for status in ended) else 0
        finally:
            # The others would wait for ever for a rank that failed.
            for process in processes:
                process.terminate()


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit("usage: launch.py COMMAND [ARGUMENT...] < PLAN")
    sys.exit(main(sys.argv[1:]))
