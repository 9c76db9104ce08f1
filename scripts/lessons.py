"""The gains that the tutorial and the examples teach: from the IR, and on a card."""

import json
import subprocess
from pathlib import Path
from typing import NamedTuple

from corpus import CORPUS, ROOT, Json, records

EXAMPLES = ROOT / "configs" / "examples"


class Figure(NamedTuple):
    simulated: float
    real: float


def gain(slow: Figure, fast: Figure, times_the_work: int = 1) -> Figure:
    return Figure(
        times_the_work * slow.simulated / fast.simulated, times_the_work * slow.real / fast.real
    )


def report(warpsim: Path, *arguments: str | Path) -> Json:
    command = [warpsim.resolve(), *arguments, "--json", "-"]
    parsed: Json = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))
    return parsed


def validated(warpsim: Path, gpu: str, names: str) -> list[Figure]:
    record = ROOT / "validate" / "records" / f"{gpu}.json"
    configs = sorted(EXAMPLES.glob(f"{names}.yaml"))
    results = report(warpsim, "validate", "--replay", record, *configs)["results"]
    cycles = [kernel["cycles"] for result in results for kernel in result["kernels"]]
    return [Figure(both["simulator"], both["gpu"]) for both in cycles]


def twins(warpsim: Path, gpu: str) -> list[Figure]:
    """Divergence was timed on an H200 only, which has the H100's SMs."""
    simulated = report(warpsim, "run", CORPUS / "lessons.yaml", "--cold", "--gpu", gpu)
    real = json.loads((CORPUS / "slips" / "h200.json").read_text())["cycles"]["divergence"][:2]
    for program in ("strided_copy", "transpose"):
        real += [launch["cycles"] for launch in records(CORPUS, gpu)[program]["launches"][:3]]
    pairs = zip(simulated["launches"], real, strict=True)
    return [Figure(launch["cycles"], cycles) for launch, cycles in pairs]


def gains(warpsim: Path, gpu: str) -> dict[str, Figure]:
    one_warp, _, six_warps, _, six_chains = validated(warpsim, gpu, "latency_hiding")
    full, half, quarter = validated(warpsim, gpu, "occupancy_shared")
    naive, in_tiles = validated(warpsim, gpu, "matmul")
    split, whole, dense, stride_2, stride_8, direct, tiled, padded = twins(warpsim, gpu)
    return {
        "Six warps in place of one": gain(one_warp, six_warps, 6),
        "Six chains in place of one": gain(one_warp, six_chains),
        "Occupancy from 25% to 50%": gain(quarter, half),
        "Occupancy from 50% to 100%": gain(half, full),
        "A product in tiles": gain(naive, in_tiles),
        "A branch that splits no warp †": gain(split, whole),
        "Stride 1 in place of 2 †": gain(stride_2, dense, 2),
        "Stride 1 in place of 8 †": gain(stride_8, dense, 8),
        "A transpose through shared memory †": gain(direct, tiled),
        "Padding its tile †": gain(tiled, padded),
    }
