"""Makes the figures in the README and in docs/ from one data file. Internal.

The pages are written by hand, except between `<!-- NAME:begin -->` and `<!-- NAME:end -->`.
"""

import re
from collections.abc import Mapping
from pathlib import Path

import click

from otbn_pqc import files
from otbn_pqc.bench.docs import benchmarks, charts, data, hardware
from otbn_pqc.cli import common

_BLOCK = re.compile(r"(<!-- ([\w-]+):begin -->\n).*?(<!-- \2:end -->)", re.DOTALL)


def fill(page: Path, blocks: Mapping[str, str]) -> bytes:
    """The page with new contents in its marked blocks, which must be exactly `blocks`."""
    text = page.read_text(encoding="utf-8")
    found = {match[2] for match in _BLOCK.finditer(text)}
    if odd := found ^ set(blocks):
        raise click.ClickException(f"{page}: missing or unknown markers: {', '.join(sorted(odd))}")
    return _BLOCK.sub(lambda match: f"{match[1]}{blocks[match[2]]}\n{match[3]}", text).encode()


def generate(root: Path) -> dict[Path, bytes]:
    """The contents that the data file gives each page and chart of the checkout at `root`."""
    figures = data.Figures(root)
    pages = {
        root / "README.md": benchmarks.readme_blocks(figures),
        root / "docs/benchmarks.md": benchmarks.blocks(figures),
        root / "docs/hardware.md": hardware.blocks(figures),
    }
    drawn = {root / "docs/charts" / name: svg for name, svg in charts.draw(figures).items()}
    return {page: fill(page, blocks) for page, blocks in pages.items()} | drawn


@click.command()
@click.option("--no-measure", is_flag=True, help="Keep the data file, and redo the rest from it.")
@click.option(
    "--root",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    envvar="BUILD_WORKSPACE_DIRECTORY",
    default=".",
    help="The checkout.",
)
def main(no_measure: bool, root: Path) -> None:
    """Measure every target, and rewrite the data file, the charts and the pages' figures."""
    if not no_measure:
        record = data.record(lambda items, total: common.with_progress(items, total, "Benchmark"))
        files.write_all([files.Output(root / data.DATA_FILE, record)], overwrite=True)
    (root / "docs/charts").mkdir(exist_ok=True)
    outputs = [files.Output(path, contents) for path, contents in generate(root).items()]
    files.write_all(outputs, overwrite=True)
