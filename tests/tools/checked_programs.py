"""What the tests of checked runs share."""

import shutil

from otbn_pqc import catalog
from otbn_pqc.check.checked_runs import Findings
from otbn_pqc.check.rules import Rulebook
from tests.tools.sim_programs import machine

BUFFERS = """
.section .bss
.globl secret
.buffer secret, 64
.globl public
.buffer public, 64
.globl spare
.buffer spare, 64
"""


def checked(checker, code, rest="", public=bytes(64)):
    """(line, message) of each finding in a program with the three buffers above."""
    m = machine(code, rest + BUFFERS)
    m.write("secret", bytes([1, 0, 0, 0] * 16))
    m.write("public", public)
    rulebook, findings = Rulebook(m.image), Findings()
    run = m.run(rules=rulebook.rules([(m.address("secret"), 64)]))
    findings.add(rulebook, run.violations)
    return [(finding.location.line, finding.message) for finding in findings.of(checker)]


def edited_decaps(folder, monkeypatch, file, old, new):
    """ML-KEM-512 decapsulation with one edit to its sources, and the line of that edit."""
    copy = folder / "crypto"
    shutil.copytree(catalog.CRYPTO_DIR, copy)
    text = (copy / file).read_text()
    assert text.count(old) == 1, f"{file} has changed: choose another place for this edit"
    (copy / file).write_text(text.replace(old, new))
    with monkeypatch.context() as patch:
        patch.setattr(catalog, "CRYPTO_DIR", copy)
        image = catalog.image(catalog.DEFAULT_TARGET, "ML-KEM-512", "decaps")
    return {"decaps": image}, text[: text.index(old)].count("\n") + 1
