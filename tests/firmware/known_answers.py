"""The files of crypto/driver/sets/, with the self-test's answers as the references give them."""

import hashlib

from otbn_pqc.reference import answer

#: As in crypto/driver/self_test.c.
TEXT = b"otbn-pqc power-on self-test: every input is a prefix of this text"
MESSAGE, CONTEXT = TEXT[:27], TEXT[:8]

_BYTES_PER_LINE = 19

_TEMPLATE = """\
// {title}: its images, and the answers for its self-test, from {reference}.
// Written by `./bazelw run //tests/firmware:update`.

#include "../self_test.h"

DEFINE_{scheme}_IMAGES({number});

// clang-format off
{arrays}// clang-format on

DEFINE_{scheme}_KAT({number});
"""


def _digest(*outputs):
    return hashlib.shake_256(b"".join(outputs)).digest(32)


def _mlkem(pset):
    keys = answer(pset, "keygen", {"seed": TEXT[:64]}).outputs
    sent = answer(pset, "encaps", {"ek": keys["ek"], "m": TEXT[:32]}).outputs
    forged = bytes([sent["ct"][0] ^ 1]) + sent["ct"][1:]
    rejection = answer(pset, "decaps", {"dk": keys["dk"], "ct": forged}).outputs["ss"]
    return {"digest": _digest(keys["ek"], keys["dk"], forged, sent["ss"], sent["ss"], rejection)}


def _mldsa(pset):
    keys = answer(pset, "keygen", {"seed": TEXT[:32]}).outputs
    m_prime = bytes([0, len(CONTEXT)]) + CONTEXT + MESSAGE
    sig = answer(pset, "sign", {"sk": keys["sk"], "rnd": TEXT[:32], "msg": m_prime}).outputs["sig"]
    digest = _digest(keys["pk"], keys["sk"], sig)
    return {"digest": digest, "stored_pk": keys["pk"], "stored_sig": sig}


def _array(name, data):
    rows = [data[at : at + _BYTES_PER_LINE] for at in range(0, len(data), _BYTES_PER_LINE)]
    body = "".join("    " + "".join(f"{byte:#04x}," for byte in row) + "\n" for row in rows)
    return f"_Alignas(4) static const uint8_t {name}[] = {{\n{body}}};\n"


def set_source(pset):
    """The text of one set's file."""
    make, reference = (_mlkem, "kyber-py") if pset.scheme == "mlkem" else (_mldsa, "dilithium-py")
    return _TEMPLATE.format(
        title=pset.name,
        reference=reference,
        scheme=pset.scheme.upper(),
        number=pset.number,
        arrays="".join(_array(name, data) for name, data in make(pset).items()),
    )
