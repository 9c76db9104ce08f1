"""The CUDA programs in corpus/: building them, their records, and running them in warpsim."""

import hashlib
import json
import math
import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
CORPUS = ROOT / "corpus"
EXTRA = CORPUS / "extra"
UNSEEN = CORPUS / "unseen"
HOPPER = CORPUS / "hopper"
BUILT = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "warpsim" / "corpus"
NVCC = ["nvcc", "-O3", "-std=c++17", "-cudart", "shared", "-lineinfo"]
RECORDED_ARCH = "sm_90"
FOR_HOPPER = [
    "-gencode=arch=compute_90a,code=[sm_90a,compute_90a]",
    "--expt-relaxed-constexpr",
    "-DNDEBUG",
    "-lcuda",
]

Json = dict[str, Any]


def has_toolkit() -> bool:
    return os.environ.get("WITH_CUDA") != "false" and all(map(shutil.which, ["nvcc", "nvdisasm"]))


def build(source: Path, arch: str = RECORDED_ARCH) -> Path:
    content = hashlib.sha256(source.read_bytes() + (CORPUS / "corpus.h").read_bytes())
    program = BUILT / f"{source.stem}-{arch}-{content.hexdigest()[:12]}"
    if not program.exists():
        BUILT.mkdir(parents=True, exist_ok=True)
        partial = program.with_suffix(f".{os.getpid()}")
        flags = [f"-arch={arch}"]
        if source.parent == HOPPER:
            flags = [*FOR_HOPPER, "-I", os.environ.get("CUTLASS_INCLUDE", "/usr/include")]
        subprocess.run([*NVCC, *flags, "-I", CORPUS, source, "-o", partial], check=True)
        partial.rename(program)
    return program


def command_for(source: Path, arch: str) -> list[str]:
    """Triton uses the Toolkit's ptxas, as it did for the records."""
    if source.suffix == ".cu":
        return [str(build(source, arch))]
    python = os.environ.get("PYTHON", "python3")
    return ["env", f"TRITON_PTXAS_PATH={shutil.which('ptxas')}", python, "-B", str(source)]


def replace_text(path: Path, text: str) -> None:
    """A full disk or a kill leaves the old file whole."""
    partial = path.with_name(f"{path.name}.partial")
    partial.write_text(text)
    partial.replace(path)


def print_tap(results: list[tuple[bool, str]]) -> None:
    print(f"1..{len(results)}")
    for number, (passed, text) in enumerate(results, 1):
        print(f"{'ok' if passed else 'not ok'} {number} - {text}")


def records(folder: Path, gpu: str) -> dict[str, Json]:
    programs: dict[str, Json] = json.loads((folder / f"{gpu}.json").read_text())["programs"]
    return programs


def same_line(got: str, want: str) -> bool:
    """A line that starts with `close` holds approximate results: see corpus.h."""
    if not want.startswith("close "):
        return got == want
    ours, theirs = got.split(), want.split()
    return (
        len(ours) == len(theirs)
        and ours[:2] == theirs[:2]
        and all(
            math.isclose(float(a), float(b), rel_tol=1e-4) for a, b in zip(ours[2:], theirs[2:])
        )
    )


@dataclass
class Run:
    launches: list[Json]
    cpu_seconds: float
    peak_bytes: int
    errors: str


def simulate(
    warpsim: Path,
    source: Path,
    record: Json,
    options: list[str],
    arch: str = RECORDED_ARCH,
    preload: Path | None = None,
) -> Run:
    """Runs a program with cold caches, and checks its output against the card's."""
    program = (["env", f"LD_PRELOAD={preload}"] if preload else []) + command_for(source, arch)
    with tempfile.TemporaryDirectory() as folder:
        report, out, err = (Path(folder) / name for name in ("report.json", "out", "err"))
        command = [warpsim.resolve(), "exec", "--cold", *options, "--json", report]
        with out.open("w") as stdout, err.open("w") as stderr:
            child = subprocess.Popen(
                [*map(str, command), "--", *program], stdout=stdout, stderr=stderr
            )
            _, child.returncode, usage = os.wait4(child.pid, 0)
        if child.returncode:
            raise SystemExit(f"{source.stem}: {err.read_text()}")
        lines = out.read_text().splitlines()
        if len(lines) != len(record["output"]) or not all(map(same_line, lines, record["output"])):
            raise SystemExit(f"{source.stem}: its output is not the card's")
        launches = json.loads(report.read_text())["launches"]
        errors = err.read_text()
    return Run(launches, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, errors)
