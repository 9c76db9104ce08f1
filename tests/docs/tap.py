"""Reports checks as lines of TAP, which Meson counts."""

import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def shell(command: str, folder: Path, env: Mapping[str, str] | None = None) -> tuple[int, str]:
    """The exit status, and both outputs together."""
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", command],
        cwd=folder,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        check=False,
    )
    return done.returncode, done.stdout


class Tap:
    def __init__(self) -> None:
        self.count = 0
        self.failed = False

    def check(self, name: str, passed: bool, detail: object = "") -> None:
        self.count += 1
        print(f"{'ok' if passed else 'not ok'} {self.count} - {name}")
        if not passed:
            self.failed = True
            print(f"{name}:\n{detail}", file=sys.stderr)

    def skip(self, name: str, reason: str) -> None:
        self.check(f"{name} # SKIP {reason}", True)

    def finish(self) -> int:
        print(f"1..{self.count}")
        return int(self.failed)
