/* SPDX-License-Identifier: Apache-2.0 */
/* The hash functions of FIPS 203, Section 4.1.
 *
 * A routine named *_start absorbs its input and returns while the permutation runs. The caller
 * does other work, and reads the output afterwards.
 */

.include "hash.inc"
.include "params.inc"

/* Start `function` on the word at x10, followed by the low `bytes` bytes of w0. */
.macro start_seeded function, bytes
  hash_begin \function
  li        x2, w30
  bn.lid    x2, 0(x10)
  hash_word w30
  hash_last w0, \bytes
.endm

/**
 * Start H(ek). hash_digest reads it.
 *
 * @param[in]  x10 key: bytes[EK_BYTES], secret
 * @category hashing
 * clobbered registers: x10, x11
 * clobbered flag groups: none
 */
.routine mlkem_h_start
  hash_begin SHA3_256
  li        x11, EK_BYTES / WORD_BYTES
  jal       x1, hash_absorb
  hash_last wzero, 0
  ret
.endroutine

/**
 * Start G(d || k), which key generation splits into rho and sigma. hash_digest reads it.
 *
 * @param[in]  x10 d: bytes[SYMBOL_BYTES], secret
 * @category hashing
 * clobbered registers: x2, w0
 * clobbered flag groups: FG0
 */
.routine mlkem_g_seed_start
  bn.addi   w0, wzero, K
  start_seeded SHA3_512, 1
  ret
.endroutine

/**
 * Start XOF(rho || two index bytes), for one entry of the matrix.
 *
 * @param[in]  x10 rho: bytes[SYMBOL_BYTES], public
 * @param[in]  w0  index: wide, public
 * @category hashing
 * clobbered registers: x2
 * clobbered flag groups: none
 */
.routine mlkem_xof_start
  start_seeded SHAKE128, 2
  ret
.endroutine

/**
 * Start PRF(seed, nonce). mlkem_prf_read_eta1 reads it, or hash_digest for ETA2.
 *
 * @param[in]  x10 key: bytes[SYMBOL_BYTES], secret
 * @param[in]  w0  nonce: wide, public
 * @category hashing
 * clobbered registers: x2
 * clobbered flag groups: none
 */
.routine mlkem_prf_start
  start_seeded SHAKE256, 1
  ret
.endroutine

/**
 * Store ETA1_BYTES of the PRF that mlkem_prf_start began, and end its session.
 *
 * @param[out] x10 out: bytes[ETA1_BYTES], secret
 * @category hashing
 * clobbered registers: x2, x10, w0
 * clobbered flag groups: none
 */
.routine mlkem_prf_read_eta1
  .alias out, x10

  li        x2, w0
  hash_block
  loopi     4
    hash_lanes w0, 4
    bn.sid    x2, 0(out++)
  endloop
  .if ETA1 == 3
    /* The fifth word begins with the last of the block's 17 lanes. */
    hash_lanes w0, 1
    hash_block
    .for lane, 1, 4
      hash_xor_lane w0, 64 * lane
    .endr
    bn.sid    x2, 0(out++)
    hash_lanes w0, 4
    bn.sid    x2, 0(out)
  .endif
  hash_end
  ret
.endroutine
