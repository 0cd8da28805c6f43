"""Keys as SubjectPublicKeyInfo and PKCS #8, in DER. Internal.

The key classes of `cryptography` would expand a seed on the host, and they know neither
ML-KEM-512 nor keys without their seed. So only its ASN.1 codec is used.
"""

from dataclasses import dataclass
from typing import Annotated

from cryptography.hazmat import asn1
from cryptography.x509 import ObjectIdentifier

from otbn_pqc.catalog import ParameterSet
from otbn_pqc.errors import InputError
from otbn_pqc.schemes.interface import sizes

_OIDS = {
    "ML-KEM-512": "2.16.840.1.101.3.4.4.1",
    "ML-KEM-768": "2.16.840.1.101.3.4.4.2",
    "ML-KEM-1024": "2.16.840.1.101.3.4.4.3",
    "ML-DSA-44": "2.16.840.1.101.3.4.3.17",
    "ML-DSA-65": "2.16.840.1.101.3.4.3.18",
    "ML-DSA-87": "2.16.840.1.101.3.4.3.19",
}


@dataclass(frozen=True)
class SecretKey:
    """A key's seed, its FIPS encoding, or both."""

    seed: bytes | None = None
    expanded: bytes | None = None


@asn1.sequence
class _Algorithm:
    oid: ObjectIdentifier
    parameters: asn1.Null | ObjectIdentifier | None  # only to name the keys of other algorithms


@asn1.sequence
class _PublicKeyInfo:
    algorithm: _Algorithm
    key: asn1.BitString


@asn1.sequence
class _PrivateKeyInfo:
    version: int
    algorithm: _Algorithm
    key: bytes
    attributes: Annotated[list[asn1.TLV] | None, asn1.Implicit(0)]
    public_key: Annotated[asn1.BitString | None, asn1.Implicit(1)]


@asn1.sequence
class _Both:
    seed: bytes
    expanded: bytes


_SEED_TAG = b"\x80"  # [0] IMPLICIT, in place of OCTET STRING's
_OCTET_STRING_TAG = b"\x04"


def _algorithm(pset: ParameterSet) -> _Algorithm:
    return _Algorithm(oid=ObjectIdentifier(_OIDS[pset.name]), parameters=None)


def encode_public(pset: ParameterSet, key: bytes) -> bytes:
    bits = asn1.BitString(data=key, padding_bits=0)
    return asn1.encode_der(_PublicKeyInfo(algorithm=_algorithm(pset), key=bits))


def encode_secret(pset: ParameterSet, key: SecretKey) -> bytes:
    if key.seed and key.expanded:
        choice = asn1.encode_der(_Both(seed=key.seed, expanded=key.expanded))
    elif key.seed:
        choice = _SEED_TAG + asn1.encode_der(key.seed)[1:]
    else:
        choice = asn1.encode_der(key.expanded)
    info = _PrivateKeyInfo(
        version=0, algorithm=_algorithm(pset), key=choice, attributes=None, public_key=None
    )
    return asn1.encode_der(info)


def decode(pset: ParameterSet, data: bytes) -> bytes | SecretKey:
    """A public or a secret key. The caller checks the lengths."""
    info: _PublicKeyInfo | _PrivateKeyInfo
    try:
        info = asn1.decode_der(_PublicKeyInfo, data)
    except ValueError:
        try:
            info = asn1.decode_der(_PrivateKeyInfo, data)
        except ValueError:
            raise InputError(
                "cut off or damaged: its DER is neither SubjectPublicKeyInfo nor plain PKCS #8"
            ) from None
    oid = info.algorithm.oid.dotted_string
    if oid != _OIDS[pset.name]:
        names = [name for name, known in _OIDS.items() if known == oid]
        found = names[0] if names else f"an unknown algorithm (OID {oid})"
        raise InputError(f"holds a key of {found}, not of {pset.name}")
    if isinstance(info, _PublicKeyInfo):
        return info.key.as_bytes()
    return _secret_key(pset, info.key)


def _secret_key(pset: ParameterSet, choice: bytes) -> SecretKey:
    size = sizes(pset)
    # OpenSSL's "bare-seed" and "bare-priv" formats leave out the inner tag.
    if len(choice) == size["seed"]:
        return SecretKey(seed=choice)
    if len(choice) == size.get("dk", size.get("sk")):
        return SecretKey(expanded=choice)
    try:
        if choice.startswith(_SEED_TAG):
            return SecretKey(seed=asn1.decode_der(bytes, _OCTET_STRING_TAG + choice[1:]))
        if choice.startswith(_OCTET_STRING_TAG):
            return SecretKey(expanded=asn1.decode_der(bytes, choice))
        both = asn1.decode_der(_Both, choice)
    except ValueError:
        raise InputError("its private key is not a seed, an expanded key or both") from None
    return SecretKey(both.seed, both.expanded)
