/* SPDX-License-Identifier: Apache-2.0 */
/* Decapsulation, last phase: re-encryption and implicit rejection.
 *
 * There is no room for a part of c while its counterpart is computed, so each is compared at the
 * start of the next execution. The host learns nothing of the outcome.
 */

.macro entries
  entry     encrypt
  entry     stash
  entry     select
.endm
.include "phase.inc"
.include "encrypt.inc"

/* Add the differences in `bytes` bytes to `difference`. FG0.Z says whether there are none yet. */
.macro compare_part bytes
  call_3    compare_words, compressed, expected, (\bytes) / WORD_BYTES
  load_words w1, 1, difference
  bn.or     w0, w0, w1
  bn.sid    x0, difference(x0)
.endm

/**
 * Compare the part before, and make part `index` (FIPS 203, Algorithm 18, lines 8 and 9).
 *
 * @param[in] x10 index: u32 in [0, K], public
 * @uses poly, chunk_words, message, difference
 * @category control
 * clobbered registers: x2 to x13, x18, w0 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine encrypt
  addi      index, x10, 0
  beq       index, x0, compared
  compare_part U_BYTES
compared:
  encrypt_row
.endroutine

/**
 * Compare v. Unless anything has differed, the second key replaces the first (lines 9 to 12).
 *
 * @param[in,out] keys: bytes[2 * SS_BYTES], secret
 * @uses poly, chunk_words, difference
 * @category control
 * clobbered registers: x2, x3, x10 to x12, w0, w1
 * clobbered flag groups: FG0
 */
.routine select
  compare_part V_BYTES
  li        x3, keys
  load_words w0, 2, 0, x3
  bn.sel    w0, w1, w0, FG0.Z
  bn.sid    x0, 0(x3)
  ret
.endroutine

.section .data
.buffer difference, WORD_BYTES
.input expected, public
.overlay expected, chunk_words, U_BYTES
.input keys
.output keys
.overlay keys, noise_bytes, 2 * SS_BYTES
.assert U_BYTES + ETA2_BYTES <= PACKED_BYTES, "`expected` runs into `noise_bytes`"
