"""The manual's commands work, its links lead somewhere, and its settings page is up to date.

usage: pages.py WARPSIM GENERATE_MANUAL

Each line of a ```sh block that starts with warpsim is run, if it works on the project's own files
and needs no GPU. Of the others, and of blocks after `<!-- slow -->`, only the options are checked.
"""

import os
import re
import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tap import ROOT, Tap, shell

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(<!-- slow -->\s*)?^```sh\n(.*?)^```", re.MULTILINE | re.DOTALL)
ON_OWN_FILES = re.compile(r" (configs|kernels)/|^warpsim (occupancy|show) -")
NEEDS_MORE = re.compile(r" -- |\.so\b|\.cu\b|^warpsim validate (?!.*--replay validate/)")


def commands(page: Path) -> Iterator[tuple[str, bool]]:
    """Each with whether it can run here."""
    for slow, block in BLOCK.findall(page.read_text()):
        for line in block.replace("\\\n", " ").splitlines():
            line = re.sub(r"^build/|\s+#.*", "", line)
            if line.startswith("warpsim "):
                runs = ON_OWN_FILES.search(line) and not NEEDS_MORE.search(line)
                yield line, bool(runs and not slow)


def check_commands(tap: Tap, page: Path, env: dict[str, str]) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for part in "configs", "kernels", "validate/records":
            shutil.copytree(ROOT / part, folder / part)
        for line, runs in commands(page):
            if runs and os.environ.get("SANITIZE"):
                tap.skip(f"{page.name}: {line}", "too long under the sanitizers")
                continue
            words = line.split(" -- ")[0]
            asked = line if runs else f"warpsim {line.split()[1]} --help"
            status, output = shell(asked, folder, env)
            options = [] if runs else re.findall(r" (--[a-z-]+)", words)
            known = all(f"{option} " in output for option in options)
            tap.check(f"{page.name}: {line}", status == 0 and known, output)


def check_links(tap: Tap, page: Path) -> None:
    targets = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text())
    missing = [target for target in targets if not (page.parent / target).exists()]
    tap.check(f"{page.name}: links", not missing, missing)


def main() -> int:
    warpsim, generator = (Path(argument).resolve() for argument in sys.argv[1:])
    env = os.environ | {"PATH": f"{warpsim.parent}:{os.environ['PATH']}"}
    tap = Tap()
    for page in PAGES:
        check_commands(tap, page, env)
        check_links(tap, page)
    unlisted = [page.name for page in PAGES[1:] if page.name not in PAGES[0].read_text()]
    tap.check("the README lists every page", not unlisted, unlisted)
    status, changes = shell(
        f"{shlex.quote(str(generator))} settings | diff docs/settings.md -", ROOT
    )
    tap.check("docs/settings.md is as `ninja settings-page` writes it", status == 0, changes)
    return tap.finish()


if __name__ == "__main__":
    sys.exit(main())
