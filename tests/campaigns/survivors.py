"""Why some mutants pass every test: they compute the same results as the true image.

A survivor that no entry explains fails the campaign. Add a test that catches it, remove the
instruction if nothing needs it, or find out why the change is harmless and say so here.
"""

from dataclasses import dataclass
from fnmatch import fnmatch


@dataclass(frozen=True)
class Explanation:
    """Each pattern may have wildcards, and alternatives with `|` between them."""

    reason: str
    instruction: str = "*"  # the true one, as the disassembler writes it
    change: str = "*"  # see Mutant.change
    routine: str = "*"
    file: str = "*"  # of the instruction itself, not of the macro call

    def fits(self, mutant):
        facts = [
            (self.instruction, str(mutant.before)),
            (self.change, mutant.change),
            (self.routine, mutant.routine),
            (self.file, mutant.original.locations[mutant.address // 4].file),
        ]
        return all(
            any(fnmatch(fact, pattern) for pattern in patterns.split("|"))
            for patterns, fact in facts
        )


EXPLANATIONS = [
    Explanation(
        "The last increment of a run of loads or stores: nothing reads the register again.",
        change="*_inc",
    ),
    Explanation("Zero AND zero is zero too.", "addi x*, x0, 0", "opcode"),
    Explanation(
        "A macro sets a register index that, at this use of it, the register already holds.",
        "addi x*, x0, *",
        "delete",
        file="*/mlkem/*.inc|*/mldsa/*.inc|*/common/*.inc",
    ),
    Explanation(
        "The shifted operand is the zero register.", "bn.* w*, w31|bn.* w*, w31, FG1", "shift"
    ),
    Explanation(
        "The changed bit lies outside the fields of a KMAC register.",
        "addi x2[89], x0, *|lui x29, *|addi x29, x29, *|andi x28, x28, *",
        "imm",
        file="*/hash/kmac/*",
    ),
    Explanation(
        "Any value gives the data registers valid integrity bits; it is overwritten before use.",
        "bn.wsrw *|bn.wsrr *",
        "rs1|rd",
        "hash_init",
    ),
]


def explanation(mutant):
    return next((entry.reason for entry in EXPLANATIONS if entry.fits(mutant)), None)
