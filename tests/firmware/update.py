"""Rewrites crypto/driver/sets/ and the figures in docs/firmware.md.

./bazelw run //tests/firmware:update
"""

import os
import tempfile
from pathlib import Path

from otbn_pqc import catalog, files
from otbn_pqc.bench.docs import fill
from tests.firmware import figures
from tests.firmware.known_answers import set_source
from tests.firmware.toolchain import Build

PAGE = "docs/firmware.md"


def set_files():
    """Their contents, by path below crypto/driver."""
    return {f"sets/{s.scheme}{s.number}.c": set_source(s).encode() for s in catalog.SETS.values()}


def page(root, build):
    return fill(root / PAGE, figures.blocks(build))


def main():
    root = Path(os.environ.get("BUILD_WORKSPACE_DIRECTORY", "."))
    sets = [files.Output(root / "crypto/driver" / name, data) for name, data in set_files().items()]
    files.write_all(sets, overwrite=True)
    with tempfile.TemporaryDirectory() as work:
        files.write_all([files.Output(root / PAGE, page(root, Build(Path(work))))], overwrite=True)


if __name__ == "__main__":
    main()
