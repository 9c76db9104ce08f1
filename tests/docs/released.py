"""What was written against a release, or stored with it, still works.

usage: released.py WARPSIM

Each folder of tests/released/ is frozen. It holds a config, a kernel, a GPU description, a report and
an H100's record, and in interface.json the commands' options and the keys of their JSON.
"""

import json
import shlex
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tap import ROOT, Tap, shell


def keys_of(value: object, path: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            yield from keys_of(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from keys_of(item, f"{path}[]")


def check_release(tap: Tap, release: Path, warpsim: str, report: Path) -> None:
    for command, promised in json.loads((release / "interface.json").read_text()).items():
        name = f"{release.name}: {command}"
        _, usage = shell(f"{warpsim} {command} --help", release)
        lost = set(promised["options"].split()) - set(usage.replace(",", " ").split())
        tap.check(f"{name} has its options", not lost, lost)
        if "arguments" in promised:
            line = f"{warpsim} {command} {promised['arguments']} --json {shlex.quote(str(report))}"
            status, output = shell(line, release)
            keys = set(keys_of(json.loads(report.read_text()))) if status == 0 else set()
            lost = set(promised["keys"]) - keys
            tap.check(f"{name} works and has its keys", status == 0 and not lost, (output, lost))


def main() -> int:
    tap = Tap()
    warpsim = shlex.quote(str(Path(sys.argv[1]).resolve()))
    with tempfile.TemporaryDirectory() as folder:
        for release in sorted((ROOT / "tests" / "released").iterdir()):
            check_release(tap, release, warpsim, Path(folder) / "report.json")
    return tap.finish()


if __name__ == "__main__":
    sys.exit(main())
