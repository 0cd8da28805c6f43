"""The command-line options by which the Bazel rules describe a program. Internal."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from otbn_pqc import asm
from otbn_pqc.image import Feature


def parser() -> ArgumentParser:
    """Make a parser for the options that `_arguments` in otbn.bzl writes."""
    result = ArgumentParser()
    result.add_argument("--name", required=True)
    result.add_argument("--source", action="append", default=[], type=Path)
    result.add_argument("--include", action="append", default=[], type=Path)
    result.add_argument("--define", action="append", default=[])
    result.add_argument("--feature", action="append", default=[], type=Feature)
    return result


def assemble(options: Namespace, keep: tuple[str, ...] = ()) -> asm.Program:
    """Assemble the program that the options describe."""
    defines: dict[str, int] = {}
    for define in options.define:
        name, _, text = define.partition("=")
        try:
            value = int(text, 0)
        except ValueError:
            raise ValueError(f"defines: {name} must be an integer, not {text!r}") from None
        if defines.setdefault(name, value) != value:
            raise ValueError(f"defines: {name} is both {defines[name]} and {value}")
    return asm.assemble(
        options.source,
        name=options.name,
        include_dirs=options.include,
        defines=defines,
        features=frozenset(options.feature),
        keep=keep,
    )
