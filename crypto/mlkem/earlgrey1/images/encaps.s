/* SPDX-License-Identifier: Apache-2.0 */
/* Encapsulation, last phase: the ciphertext. */

.macro entries
  entry     encrypt
  entry     stash
.endm
.include "phase.inc"
.include "encrypt.inc"

/**
 * One part of it.
 *
 * @param[in] x10 index: u32 in [0, K], public
 * @uses poly, chunk_words, message
 * @category control
 * clobbered registers: x2 to x13, x18, w0 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine encrypt
  addi      index, x10, 0
  encrypt_row
.endroutine

.output compressed
