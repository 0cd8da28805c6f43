# SPDX-License-Identifier: Apache-2.0
"""Why some mutants pass every test: nearly all compute the same results as the true image.

A survivor that no entry explains fails the campaign. Add a test that catches it, remove the
instruction if nothing needs it, or find out why the change is harmless and say so here.
"""

from dataclasses import dataclass
from fnmatch import fnmatch

from otbn_pqc.asm.isa import decode
from tests.campaigns.mutants import words


@dataclass(frozen=True)
class Explanation:
    """Each pattern may have wildcards, and alternatives with `|` between them."""

    reason: str
    instruction: str = "*"  # the true one, as the disassembler writes it
    change: str = "*"  # see Mutant.change
    routine: str = "*"
    file: str = "*"  # of the instruction itself, not of the macro call
    image: str = "*"
    becomes: str = "*"  # the mutant's instruction

    def fits(self, mutant):
        facts = [
            (self.instruction, str(mutant.before)),
            (self.becomes, str(decode(mutant.word))),
            (self.image, mutant.original.name),
            (self.change, mutant.change),
            (self.routine, mutant.routine),
            (self.file, mutant.original.locations[mutant.address // 4].file),
        ]
        return all(
            any(fnmatch(fact, pattern) for pattern in patterns.split("|"))
            for patterns, fact in facts
        )


_KMAC = "*/hash/kmac/*"
_SELF_MOVES = "|".join(f"addi x{number}, x{number}, 0" for number in range(32))

EXPLANATIONS = [
    # Anywhere
    Explanation(
        "The register is x0, or is not read again before it is set, so `++` does not matter.",
        change="*_inc",
    ),
    Explanation("Zero AND zero is zero too.", "addi x*, x0, 0", "opcode"),
    Explanation("It moves an argument to the register that it is already in.", _SELF_MOVES),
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
        "It only moves bits, and those from this operand are masked or shifted out later.",
        "bn.trn*|bn.rshi *|bn.unpk *|bn.pack *",
        "rs1|rs2",
    ),
    Explanation("All the upper bits of a small difference are its sign.", "srli *, 31", "imm"),
    Explanation(
        "It joins fields that have no bit in common, where `or`, `xor` and `add` agree.",
        "bn.or *|bn.xor *",
        "opcode",
        becomes="bn.or *|bn.xor *|bn.add *",
    ),
    Explanation("The index register holds 0 here.", "bn.?id *", "rd|rs2", becomes="bn.?id x0, *"),
    Explanation(
        "Not harmless: a rare value stays unreduced. `check intervals` refuses this change in the "
        "source, but proves these kernels through wrappers, which a mutant leaves alone.",
        "bn.addvm.8s w*, w*, w31",
        "opcode|delete",
        "mlkem_pumping_ntt|mldsa_intt_decompose|mldsa_intt_use_hint",
    ),
    # KMAC
    Explanation(
        "A pump only sends early what the next one, or hash_drain, would send.",
        "jal x1, *",
        "delete",
        "mlkem_decaps",
        file="*/hash/kmac/sponge.inc",
    ),
    Explanation(
        "The changed bit lies outside the fields of a KMAC register.",
        "addi x2[89], x0, *|lui x29, *|addi x29, x29, *|andi x28, x28, 28",
        "imm",
        file=_KMAC,
    ),
    Explanation(
        "Any value gives the data registers valid integrity bits; it is overwritten before use.",
        "bn.wsrw *|bn.wsrr *",
        "rs1|rd",
        "hash_init",
    ),
    Explanation(
        "A poll that fails by mistake takes the slow path, which polls again.",
        "csrrs x28, KMAC_STATUS, x0|beq x28, *",
        "delete|rd|rs1|rs2",
        file="*/hash/kmac/sponge.inc",
    ),
    Explanation(
        "Bits written to KMAC_STATUS only clear error flags, which this poll has just read.",
        "csrrs x28, KMAC_STATUS, x0",
        "rs1",
    ),
    # ML-KEM
    Explanation(
        "MOD only carries candidates to the 32-bit registers, and this word is not read again.",
        "csrrs x*, MOD?, x0",
        "rs1",
        file="*/mlkem/*",
    ),
    Explanation(
        "For this row, the steps before have left the argument in its register.",
        "addi x12, x24, 0|bn.addi w0, w31, *",
        "delete",
        "mlkem_pke_keygen",
    ),
    # ML-DSA
    Explanation(
        "The caller has just passed the same number of words to hash_digest.",
        "addi x11, x0, 2",
        "delete",
        "mldsa_verify",
    ),
    Explanation(
        "Not harmless: a third block would show it. Only the kernel tests read one, and they "
        "do not fill the register that it adds.",
        "addi x14, x0, 17",
        "rs1",
        "mldsa_sample_in_ball",
    ),
    Explanation(
        "image_enter has refused any mode with the bit that the mask gains.",
        "andi *",
        "imm",
        "*take_external_mu",
    ),
    Explanation(
        "It matters only if another instruction is skipped: see test_skips.py.",
        routine="mldsa_spoil_evidence",
    ),
    Explanation(
        "It repeats a verdict, in case another instruction is skipped: see test_skips.py.",
        "or x31, x31, *|xor x2, x10, x19|jal x1, *|bne x31, x0, *",
        file="*/mldsa/verify.s|*/mldsa/images/verify.s",
    ),
    Explanation(
        "It counts instructions for the driver, whose tests would refuse a valid signature.",
        "* x2[34], *|* x?, INSN_CNT, *|sw *|lui x2, *|addi x2, *|bne x31, x2, *",
        file="*/mldsa/verify.s|*/mldsa/images/verify.s",
    ),
    Explanation(
        "It removes bits that were just copied from the same word, so subtracting borrows nothing.",
        "bn.xor *",
        "opcode",
        file="*/common/bits.inc",
        becomes="bn.sub *",
    ),
    Explanation(
        "Only the low two bytes of the nonce's word are hashed.",
        "addi x2, x0, *",
        "delete|imm",
        "_mldsa_matrix_begin|mldsa_matrix_column_small",
    ),
    Explanation(
        "The mask gains a bit that is always zero here.",
        "andi *",
        "imm",
        "mldsa_sample_in_ball|mldsa_matrix_column*|_mldsa_matrix_multiply",
    ),
    Explanation(
        "The test after the next register of candidates finds the same rejection.",
        "beq x2, x0, .-*",
        "delete",
        "mldsa_matrix_column*|_mldsa_matrix_multiply",
    ),
    Explanation(
        "Adding M carries into the second word only for the value -1, which no challenge has.",
        "bn.addc w1, w1, w31",
        routine="mldsa_wide_challenge",
    ),
    Explanation(
        "For the smallest shifts, the bits that move into the top word equal its sign.",
        "bn.rshi *, w* >> 25[024]",
        "delete|rd",
        "_mldsa_wide_evaluate",
    ),
    Explanation(
        "mldsa_wide_product has left the pointer at this address.",
        "addi x11, *",
        "delete",
        "mldsa_multiply_t0",
    ),
    Explanation(
        "A chunk fills a whole word, so both registers hold it.",
        "addi x3, x0, 1",
        routine="mldsa_secret_widen",
    ),
]


def identity(mutant):
    """Why the two instructions do the same in any state, if they do. No test could catch that."""
    old, new, image = mutant.before, decode(mutant.word), mutant.original
    fields, index = old.fields, mutant.address // 4
    if mutant.change == "right" and not fields["shift"]:
        return "A shift by nothing has no direction."
    if mutant.change == "opcode" and {old.mnemonic, new.mnemonic} <= {"addi", "ori", "xori"}:
        if not fields["rs1"] or not fields["imm"]:
            return "One operand is zero."
        upper = decode(words(image)[mutant.address - 4])
        is_pair = upper.mnemonic == "lui" and image.locations[index - 1] == image.locations[index]
        if is_pair and fields["imm"] > 0:
            return "The two halves of `li` or `la` have no bit in common."
    return None


def explanation(mutant):
    reasons = (entry.reason for entry in EXPLANATIONS if entry.fits(mutant))
    return identity(mutant) or next(reasons, None)
