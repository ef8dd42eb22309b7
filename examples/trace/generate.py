"""Writes nodes.csv and jobs.csv beside this file: a made-up week on a small mixed fleet."""

import csv
import math
import random
from pathlib import Path

HERE = Path(__file__).parent
HOUR = 3600
WEEK = 7 * 24 * HOUR
LOAD = 0.85
JOBS = 1000

# Name, nodes, CPUs, memory in GiB, GPUs.
MAKES = [("a100", 12, 96, 1024, 8), ("h100", 6, 112, 2048, 8), ("l4", 8, 48, 192, 4)]

# Nodes and GPUs on each, with the weight of that size.
SIZES = {(1, 1): 55, (1, 2): 18, (1, 4): 15, (1, 8): 9, (2, 8): 3}


def write(name: str, header: str, rows: list[list[object]]) -> None:
    with (HERE / name).open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header.split(","))
        writer.writerows(rows)


def nodes() -> list[list[object]]:
    return [
        [f"{kind}-{number:02}", cpus, gib * 1024, kind, gpus]
        for kind, count, cpus, gib, gpus in MAKES
        for number in range(1, count + 1)
    ]


def jobs(rng: random.Random) -> list[list[object]]:
    sizes = rng.choices(list(SIZES), list(SIZES.values()), k=JOBS)
    lengths = [rng.lognormvariate(0, 1) for _ in sizes]
    fleet_seconds = WEEK * sum(count * gpus for _, count, _, _, gpus in MAKES)
    scale = LOAD * fleet_seconds / sum(n * g * length for (n, g), length in zip(sizes, lengths))
    arrivals = sorted(rng.randrange(WEEK) for _ in sizes)
    rows: list[list[object]] = []
    for number, (arrive, (count, gpus), length) in enumerate(zip(arrivals, sizes, lengths)):
        seconds = math.ceil(length * scale)
        limit = math.ceil(seconds * rng.uniform(1, 3) / HOUR) * HOUR
        types = rng.choices(["", "h100", "a100|h100"], [75, 10, 15])[0]
        cpus, mib = gpus * rng.choice([4, 8, 12]), gpus * rng.choice([16, 32, 64]) * 1024
        rows.append([f"j{number:03}", arrive, arrive + seconds, arrive + limit, count, gpus, types, cpus, mib])
    return rows


if __name__ == "__main__":
    write("nodes.csv", "node,cpus,memory_mib,gpu_type,gpus", nodes())
    columns = "job,arrive,end,expected_end,nodes,gpus_per_node,gpu_types,cpus_per_node,memory_mib_per_node"
    write("jobs.csv", columns, jobs(random.Random(1)))
