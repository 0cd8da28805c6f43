"""The images' symbols and their lengths, as docs/images.md states them. Internal.

The lengths are those of the standards' tables, so a test can hold the assembly against them.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from otbn_pqc.catalog import ParameterSet

MODE_MU = 1
MODE_RND = 2
MSG_MAX_BYTES = 2048


@dataclass(frozen=True)
class Operation:
    """The symbols of one image, apart from `mode` and `status`."""

    inputs: tuple[str, ...]  # in the default mode
    outputs: tuple[str, ...]
    random: str | None = None  # the input that MODE_RND draws

    @property
    def modes(self) -> int:
        """The bits of `mode` that the image takes."""
        return (MODE_MU if "msg" in self.inputs else 0) | (MODE_RND if self.random else 0)


#: By scheme and operation. With MODE_MU, `mu` stands in for `msg` and `msg_len`.
OPERATIONS: Mapping[str, Mapping[str, Operation]] = {
    "mlkem": {
        "keygen": Operation(("seed",), ("ek", "dk"), random="seed"),
        "encaps": Operation(("ek", "m"), ("ct", "ss"), random="m"),
        "decaps": Operation(("dk", "ct"), ("ss",)),
    },
    "mldsa": {
        "keygen": Operation(("seed",), ("pk", "sk"), random="seed"),
        "sign": Operation(("sk", "rnd", "msg", "msg_len"), ("sig",), random="rnd"),
        "verify": Operation(("pk", "sig", "msg", "msg_len"), ()),
    },
}

_OF_SCHEME = {
    "mlkem": {"seed": 64, "m": 32, "ss": 32},
    "mldsa": {"seed": 32, "rnd": 32, "mu": 64},
}

# FIPS 203, Table 3, and FIPS 204, Table 2.
_OF_SET = {
    "ML-KEM-512": {"ek": 800, "dk": 1632, "ct": 768},
    "ML-KEM-768": {"ek": 1184, "dk": 2400, "ct": 1088},
    "ML-KEM-1024": {"ek": 1568, "dk": 3168, "ct": 1568},
    "ML-DSA-44": {"pk": 1312, "sk": 2560, "sig": 2420},
    "ML-DSA-65": {"pk": 1952, "sk": 4032, "sig": 3309},
    "ML-DSA-87": {"pk": 2592, "sk": 4896, "sig": 4627},
}


def sizes(pset: ParameterSet) -> dict[str, int]:
    """The length in bytes of each byte string of fixed length, by symbol."""
    return _OF_SCHEME[pset.scheme] | _OF_SET[pset.name]
