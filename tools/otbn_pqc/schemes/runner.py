"""Runs one parameter set's images as a host would: load, write, execute, read. Internal."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from otbn_pqc import catalog
from otbn_pqc.catalog import ParameterSet
from otbn_pqc.errors import InputError
from otbn_pqc.image import Image
from otbn_pqc.schemes.interface import MODE_RND, OPERATIONS, sizes
from otbn_pqc.sim import Machine, Run

#: Values by symbol. An integer is written as a 32-bit word.
Inputs = Mapping[str, bytes | int]

#: Enough for the signing loop to reach its own limit on the slowest target.
_MAX_CYCLES = 4_000_000_000


@dataclass(frozen=True)
class Result:
    """What one execution left behind."""

    status: str  # a name from status.inc without STATUS_, such as "OK"; in hex if it has none
    outputs: Mapping[str, bytes]  # empty unless the status is OK
    run: Run


@cache
def status_names(target: str, pset: ParameterSet) -> dict[int, str]:
    """The name of each status code, without the STATUS_ prefix."""
    return {
        value: name.removeprefix("STATUS_")
        for name, value in catalog.constants(target, pset).items()
        if name.startswith("STATUS_") and name != "STATUS_KEEPS_MEMORY"
    }


class Runner:
    """The one way from Python to the images. It checks nothing, so tests can pass bad input.

    `images` replaces the catalog's image of an operation. `run_options` go to `Machine.run` and
    all other keywords to `Machine`. Override `load` or `execute` to prepare or watch a machine.
    """

    def __init__(
        self,
        pset: ParameterSet | str,
        target: catalog.Target | str = catalog.DEFAULT_TARGET,
        *,
        images: Mapping[str, Image] | None = None,
        run_options: Mapping[str, Any] | None = None,
        **machine_options: Any,
    ) -> None:
        try:
            self.pset = catalog.parameter_set(pset)
            self.target = catalog.target(target).name
        except ValueError as error:
            raise InputError(str(error)) from None
        self.images = dict(images or {})
        self.run_options: dict[str, Any] = {"max_cycles": _MAX_CYCLES, **(run_options or {})}
        self.machine_options = machine_options
        self.last_result: Result | None = None

    def image(self, operation: str) -> Image:
        return self.images.get(operation) or catalog.image(self.target, self.pset, operation)

    def load(self, operation: str) -> Machine:
        """A new machine that holds the operation's image and nothing else."""
        return Machine(self.image(operation), **self.machine_options)

    def write(self, machine: Machine, inputs: Inputs, mode: int = 0) -> None:
        """Write `mode` and the inputs. `msg_len` is the length of `msg` unless it is given."""
        values: dict[str, bytes | int] = {"mode": mode, **inputs}
        if isinstance(message := values.get("msg"), bytes):
            values.setdefault("msg_len", len(message))
        for symbol, value in values.items():
            machine.write(symbol, value.to_bytes(4, "little") if isinstance(value, int) else value)

    def execute(self, machine: Machine, operation: str) -> Result:
        """Run a machine whose inputs are in place. A value drawn from RND is an output too."""
        mode = _word(machine, "mode")
        run = machine.run(**self.run_options)
        code = _word(machine, "status")
        status = status_names(self.target, self.pset).get(code, hex(code))
        interface = OPERATIONS[self.pset.scheme][operation]
        drawn = (interface.random,) if interface.random and mode & MODE_RND else ()
        size = sizes(self.pset)
        names = interface.outputs + drawn if status == "OK" else ()
        outputs = {name: machine.read(name, size[name]) for name in names}
        self.last_result = Result(status, outputs, run)
        return self.last_result

    def run(self, operation: str, inputs: Inputs, mode: int = 0) -> Result:
        """One operation on a new machine."""
        machine = self.load(operation)
        self.write(machine, inputs, mode)
        return self.execute(machine, operation)


def _word(machine: Machine, symbol: str) -> int:
    return int.from_bytes(machine.read(symbol, 4), "little")
