"""The errors of `MLKEM` and `MLDSA`. Internal: import them from `otbn_pqc`."""


class InputError(ValueError):
    """A key, length, argument or file cannot be used. The message names the cause."""


class InvalidKeyError(InputError):
    """A key has the wrong length, or fails one of the standards' checks."""


class OperationError(RuntimeError):
    """OTBN did not finish an operation, for a reason other than the caller's input."""
