#!/usr/bin/env python3
"""Installs pinned conda-forge packages into FOLDER/bin, with no root, conda tool or virtual environment.

Each GROUP names a list of packages beside this file, GROUP.txt. A run that was interrupted is finished by the next.
"""

from __future__ import annotations

import argparse
import asyncio
import fcntl
import importlib
import importlib.util
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
RATTLER = "py-rattler==0.30.0"


def packages(*lists: Path) -> set[str]:
    return {package for path in lists if path.exists() for package in path.read_text().split()}


def fetch_rattler(state: Path) -> Path:
    """The conda installer as a library. It appears by a rename, so it is never half there."""
    library, partial = state / RATTLER, state / "partial"
    if not library.exists():
        if sys.version_info < (3, 10) or not importlib.util.find_spec("pip"):
            sys.exit("installing the tools needs Python 3.10 or later with pip (Debian and Ubuntu: python3-pip)")
        shutil.rmtree(partial, ignore_errors=True)
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--only-binary=:all:", "--target", str(partial)]
        if subprocess.run([*pip, RATTLER], check=False).returncode:
            sys.exit(f"pip could not install {RATTLER}; check its access to PyPI and run this again")
        partial.rename(library)
    return library


async def install(wanted: set[str], folder: Path, state: Path) -> None:
    sys.path.insert(0, str(fetch_rattler(state)))
    rattler = importlib.import_module("rattler")
    gateway = rattler.Gateway(cache_dir=state / "index")
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], sorted(wanted), gateway=gateway, virtual_packages=machine)
    await rattler.install(records, folder, cache_dir=state / "packages", show_progress=sys.stderr.isatty())


def main() -> None:
    lists = {path.stem: path for path in HERE.glob("*.txt")}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("groups", nargs="+", choices=sorted(lists), metavar="GROUP")
    options = parser.parse_args()
    folder: Path = options.folder.resolve()
    state = folder / ".installer"
    state.mkdir(parents=True, exist_ok=True)
    with (state / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        receipt = state / "installed"
        installed, wanted = packages(receipt), packages(*(lists[group] for group in options.groups))
        if wanted <= installed:
            return
        print(f"installing {', '.join(sorted(wanted - installed))} into {folder}", flush=True)
        # Other groups' packages stay, unless their pin has changed.
        wanted |= installed & packages(*lists.values())
        receipt.unlink(missing_ok=True)
        asyncio.run(install(wanted, folder, state))
        receipt.write_text("\n".join(sorted(wanted)))


if __name__ == "__main__":
    main()
