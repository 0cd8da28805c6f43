"""The action of otbn_binary. Internal."""

import sys
from pathlib import Path

from bazel import program


def main() -> None:
    """Assemble a program and write its output files."""
    parser = program.parser()
    parser.add_argument("--elf", type=Path, required=True)
    parser.add_argument("--flat", type=Path, required=True)
    options = parser.parse_args()
    try:
        assembled = program.assemble(options)
    except ValueError as error:
        sys.exit(f"error: {error}")
    options.elf.write_bytes(assembled.elf())
    options.flat.write_text(assembled.flat(), encoding="utf-8")
