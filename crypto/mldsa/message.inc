/* SPDX-License-Identifier: Apache-2.0 */
/* The two steps from `msg` to mu. Verification takes them far apart. Both change x2 and x3. */

.include "calls.inc"
.include "hash.inc"
.include "status.inc"

.alias length, x3

.macro load_length
  la        x2, msg_len
  lw        length, 0(x2)
.endm

/* Load it, and go to `label` if it is too large as an unsigned number: if it or MSG_MAX_BYTES minus it
 * has the top bit set. */
.macro branch_if_too_long label
  load_length
  li        x2, MSG_MAX_BYTES
  sub       x2, x2, length
  or        x2, x2, length
  srli      x2, x2, 31
  bne       x2, x0, \label
.endm

/* `representative` = H(tr || `length` bytes of `msg`, 64), with tr at x12. */
.macro hash_message
  hash_begin SHAKE256
  addi      x10, x12, 0
  li        x11, DIGEST_BYTES / WORD_BYTES
  jal       x1, hash_absorb
  la        x10, msg
  addi      x11, length, 0
  jal       x1, hash_absorb_last
  digest    representative, DIGEST_BYTES
.endm
