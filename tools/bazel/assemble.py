"""The action of otbn_binary. Internal."""

import sys
from pathlib import Path

from bazel import program
from otbn_pqc.export.embed import embedded_object


def main() -> None:
    """Assemble a program and write its output files."""
    parser = program.parser()
    parser.add_argument("--elf", type=Path, required=True)
    parser.add_argument("--flat", type=Path, required=True)
    parser.add_argument("--rv32embed", type=Path, required=True)
    options = parser.parse_args()
    try:
        assembled = program.assemble(options)
    except ValueError as error:
        sys.exit(f"error: {error}")
    options.elf.write_bytes(assembled.elf())
    options.flat.write_text(assembled.flat(), encoding="utf-8")
    options.rv32embed.write_bytes(embedded_object(assembled.image))
