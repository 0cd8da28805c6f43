"""`python -m otbn_pqc.asm`, which the Bazel rules run. Internal."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from otbn_pqc.asm.errors import AsmError
from otbn_pqc.asm.expression import parse_expression
from otbn_pqc.asm.program import assemble
from otbn_pqc.image import STOCK, Feature


def _features(text: str) -> frozenset[Feature]:
    return frozenset(Feature(name) for name in text.split(",") if name)


def _define(text: str) -> tuple[str, int]:
    name, equals, value = text.partition("=")
    return name, parse_expression(value).evaluate({}) if equals else 1


def main(argv: Sequence[str] | None = None) -> int:
    """Assemble the sources and write the outputs. Returns the exit status."""
    parser = argparse.ArgumentParser("python -m otbn_pqc.asm", description="Assemble for OTBN.")
    add = parser.add_argument
    add("sources", nargs="+", type=Path)
    add("-I", dest="include_dirs", action="append", default=[], type=Path, metavar="FOLDER")
    add("-D", dest="defines", action="append", default=[], type=_define, metavar="NAME=VALUE")
    add("--features", default=STOCK, type=_features, help="some of vector,kmac,ext, or nothing")
    add("--keep", action="append", default=[], metavar="NAME", help="link this even if unused")
    add("--name", help="the image's name (default: that of the first source)")
    add("--elf", type=Path, help="write the ELF file here")
    add("--flat", type=Path, help="write flat assembly for OpenTitan's assembler here")
    options = parser.parse_args(argv)
    try:
        program = assemble(
            options.sources,
            name=options.name or options.sources[0].stem,
            include_dirs=options.include_dirs,
            defines=dict(options.defines),
            features=options.features,
            keep=options.keep,
        )
        if options.elf:
            options.elf.write_bytes(program.elf())
        if options.flat:
            options.flat.write_bytes(program.flat().encode())
    except (AsmError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
