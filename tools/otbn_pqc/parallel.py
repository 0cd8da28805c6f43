"""Spreads independent simulations over the machine's cores. Internal."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def usable_cores() -> int:
    """The number of cores that this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def parallel_map(
    function: Callable[[_Item], _Result],
    items: Sequence[_Item],
    jobs: int | None = None,
    chunk: int = 1,
) -> Iterator[_Result]:
    """`map` in `jobs` processes (by default one a core), which take `chunk` items at a time."""
    workers = min(jobs or usable_cores(), -(-len(items) // chunk))
    if workers <= 1:
        yield from map(function, items)
        return
    pool = ProcessPoolExecutor(workers)
    try:
        yield from pool.map(function, items, chunksize=chunk)
    finally:
        pool.shutdown(cancel_futures=True)
