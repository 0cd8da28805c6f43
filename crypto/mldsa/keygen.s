/* SPDX-License-Identifier: Apache-2.0 */
/* Key generation. images/keygen.s has the buffers. */

.include "backend.inc"
.include "calls.inc"
.include "series.inc"
.include "status.inc"

.alias index, x18
.alias s, x19             /* in s_nibbles, which has s1 and then s2 */

/* Begin the hash of polynomial `index` of ExpandS. */
.macro start_secret
  la        x10, seeds + SEED_BYTES
  addi      x11, index, 0
  jal       x1, mldsa_hash_seed_and_counter
.endm

/**
 * ML-DSA.KeyGen_internal (FIPS 204, Algorithm 6).
 *
 * @param[in]  seed: bytes[SEED_BYTES], secret
 * @param[out] pk: bytes[PK_BYTES], secret
 * @param[out] sk: bytes[SK_BYTES], secret
 * @uses seeds, s_nibbles, v_poly, w_vector
 * @category control
 * clobbered registers: x2 to x22, x26, x27, w0 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine mldsa_keygen
  .alias s_out, x20
  .alias end, x21

  /* (rho, rho', K) = H(xi || k || l, 128) */
  hash_begin SHAKE256
  absorb    seed, SEED_BYTES
  bn.addi   w0, wzero, K
  bn.addi   w1, wzero, L
  bn.or     w0, w0, w1 << 8
  hash_last w0, 2
  digest    seeds, 2 * SEED_BYTES + DIGEST_BYTES

  li        x2, w0
  bn.lid    x2, seeds(x0)
  .declassify w0, "rho is part of the public key"
  bn.sid    x2, pk + PK_RHO(x0)
  bn.sid    x2, sk + SK_RHO(x0)
  bn.lid    x2, seeds + SEED_BYTES + DIGEST_BYTES(x0)
  bn.sid    x2, sk + SK_KEY(x0)

  /* ExpandS (Algorithm 33). KMAC starts on each polynomial while the one before is encoded. */
  li        index, 0
  li        end, L + K
  la        s, s_nibbles
  la        s_out, sk + SK_S1
  hash_series SHAKE256, SECRET_BLOCKS
  start_secret
next_secret:
  addi      x12, s, 0
  jal       x1, mldsa_secret_sample
  addi      index, index, 1
  beq       index, end, encode
  start_secret
encode:
  addi      x10, s, 0
  addi      x11, s_out, 0
  jal       x1, mldsa_secret_encode
  addi      s, s, NIBBLES_BYTES
  addi      s_out, s_out, S_BYTES
  bne       index, end, next_secret
  jal       x0, _mldsa_keygen_complete
.endroutine

/**
 * Work out `pk`, and the tr and t0 of `sk`, from the rho, s1 and s2 that `sk` already has.
 *
 * The host checks a key by comparing the result with what it wrote.
 *
 * @param[out]    pk: bytes[PK_BYTES], secret
 * @param[in,out] sk: bytes[SK_BYTES], secret
 * @uses s_nibbles, v_poly, w_vector
 * @category control
 * clobbered registers: x2 to x22, x26, x27, w0 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine mldsa_derive_public_key
  .alias invalid, x10

  li        x2, w0
  bn.lid    x2, sk + SK_RHO(x0)
  .declassify w0, "rho is part of the public key"
  bn.sid    x2, pk + PK_RHO(x0)

  /* This checks the range, and makes fields of three bits into nibbles. */
  .assert (L + K) * SECRET_BYTES <= K * POLY_BYTES, "the decoded secrets fit in w_vector"
  la        x10, sk + SK_S1
  .if SECRET_BITS == 4
    la        x11, s_nibbles
  .else
    la        x11, w_vector
  .endif
  jal       x1, mldsa_secrets_decode
  bne       invalid, x0, bad_key
  .if S_BITS == 4
    copy      sk + SK_S1, s_nibbles, (L + K) * NIBBLES_BYTES
  .endif
  jal       x0, _mldsa_keygen_complete
bad_key:
  li        x10, STATUS_BAD_SK
  jal       x0, image_fail
.endroutine

/**
 * Lines 5 to 10 of Algorithm 6, once `pk` begins with rho.
 *
 * A * s1 is summed column by column, so only one polynomial of NTT(s1) exists at a time. Then KMAC takes
 * in each row of `pk` while the next is worked out.
 *
 * @param[in]  s_nibbles: nibbles[L + K], secret
 * @uses pk, sk, v_poly, w_vector
 * @category control
 * clobbered registers: x2 to x22, x26, x27, w0 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine _mldsa_keygen_complete
  .alias row, x20
  .alias t1_out, x21
  .alias t0_out, x22

  /* w = A * NTT(s1) */
  matrix_series
  li        index, 0
  la        s, s_nibbles
  loopi     L
    .ifndef FUSED_KERNELS
      addi      x10, s, 0
      la        x11, v_poly
      jal       x1, mldsa_nibbles_decode
    .endif
    la        x10, pk + PK_RHO
    addi      x11, index, 0
    la        x12, v_poly
    la        x13, w_vector
    .ifdef FUSED_KERNELS
      addi      x14, s, 0
      jal       x1, mldsa_matrix_column_small
    .else
      jal       x1, mldsa_matrix_column
    .endif
    addi      index, index, 1
    addi      s, s, NIBBLES_BYTES
  endloop
  hash_series_end

  /* (t1, t0) = Power2Round(NTT^-1(w) + s2), and tr = H(pk, 64) */
  hash_begin SHAKE256
  la        pump_next, pk
  li        pump_words, PK_T1 / WORD_BYTES
  la        row, w_vector
  la        t1_out, pk + PK_T1
  la        t0_out, sk + SK_T0
  loopi     K
    hash_pump
    addi      x10, row, 0
    jal       x1, mldsa_intt
    hash_pump
    addi      x10, row, 0
    addi      x11, s, 0
    addi      x12, t1_out, 0
    addi      x13, t0_out, 0
    jal       x1, mldsa_power2round_encode
    addi      pump_words, pump_words, T1_BYTES / WORD_BYTES
    addi      s, s, NIBBLES_BYTES
    addi      row, row, POLY_BYTES
    addi      t1_out, t1_out, T1_BYTES
    addi      t0_out, t0_out, T0_BYTES
  endloop
  addi      x10, pump_next, 0
  addi      x11, pump_words, 0
  jal       x1, hash_absorb
  hash_last wzero, 0
  la        x10, sk + SK_TR
  li        x11, DIGEST_BYTES / WORD_BYTES
  jal       x0, hash_digest
.endroutine
