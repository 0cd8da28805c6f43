"""ML-KEM. Internal: import `MLKEM` from `otbn_pqc`."""

from otbn_pqc.schemes.base import Bytes, Scheme


class MLKEM(Scheme):
    """ML-KEM-512, -768 or -1024 (FIPS 203) on simulated OTBN, as in `MLKEM(768)`."""

    _SCHEME = "mlkem"

    def keygen(self, seed: Bytes | None = None) -> tuple[bytes, bytes]:
        """Return `(ek, dk)` for a 64-byte seed (d, then z), or for a random one."""
        outputs = self._run("keygen", {"seed": self._given_or_random("seed", seed)}).outputs
        return outputs["ek"], outputs["dk"]

    def encaps(self, ek: Bytes, m: Bytes | None = None) -> tuple[bytes, bytes]:
        """Return `(ss, ct)`: a shared secret and its ciphertext. Give `m` only in tests."""
        inputs = {"ek": self._exact("ek", ek), "m": self._given_or_random("m", m)}
        outputs = self._run("encaps", inputs).outputs
        return outputs["ss"], outputs["ct"]

    def decaps(self, dk: Bytes, ct: Bytes) -> bytes:
        """Return the shared secret. A changed ciphertext gives an unrelated one, not an error."""
        inputs = {"dk": self._exact("dk", dk), "ct": self._exact("ct", ct)}
        return self._run("decaps", inputs).outputs["ss"]
