/* SPDX-License-Identifier: Apache-2.0 */
/* Signing. images/sign.s has the buffers. */

.include "cache.inc"
.include "calls.inc"
.include "status.inc"
.include "wide_product.inc"

.alias kappa, x18
.alias index, x19
.alias row, x20       /* in w_vector */
.alias z_row, x21     /* in sig: first y, then z */
.alias key_row, x22   /* in secrets, or in the t0 of sk */
.alias hint_row, x23
.alias cached, x24    /* whether an earlier attempt has filled the matrix cache */
.alias rejected, x10

.macro decode_secrets
  la        x10, sk + SK_S1
  la        x11, secrets
  jal       x1, mldsa_secrets_decode
.endm

/* ExpandMask (Algorithm 34) as one series, for which all of y must come before the matrix. The hash's
 * output is the encoding of y, and goes to `sig`. */
.macro draw_masks
  hash_series SHAKE256, MASK_BLOCKS
  addi      x11, kappa, 0
  la        x10, mask_seed
  la        z_row, sig + ALIGNED_Z
  loopi     L
    jal       x1, mldsa_hash_seed_and_counter
    .for block, 0, MASK_BLOCKS
      mask_block block, z_row, w0, x0
    .endr
    addi      x11, x11, 1
  endloop
.endm

/**
 * ML-DSA.Sign_internal (FIPS 204, Algorithm 7). On failure it sets `failure`.
 *
 * It reads either `mu`, or `msg` and `msg_len`, as `mode` says.
 *
 * @param[in]  sk: bytes[SK_BYTES], secret
 * @param[in]  rnd: bytes[SEED_BYTES], secret
 * @param[in]  mode: bytes[4], public
 * @uses sig, mu, msg, msg_len, rho, representative, mask_seed, secrets, v_poly, c_poly, w_vector
 * @category control
 * clobbered registers: x2 to x24, x26, x27, w0 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine mldsa_sign
  /* skDecode. t0 stays encoded until an attempt gets as far as the hints. */
  li        x2, w0
  bn.lid    x2, sk + SK_RHO(x0)
  .declassify w0, "rho is part of the public key"
  la        x3, rho
  bn.sid    x2, 0(x3)
  decode_secrets
  bne       rejected, x0, bad_key

  jal       x1, mldsa_take_external_mu
  bne       x10, x0, have_mu
  la        x12, sk + SK_TR
  jal       x1, mldsa_hash_message
  bne       failure, x0, done
have_mu:

  /* rho'' = H(K || rnd || mu, 64) */
  hash_begin SHAKE256
  absorb    sk + SK_KEY, SEED_BYTES
  la        x10, rnd
  jal       x1, hash_absorb
  la        x10, representative
  li        x11, DIGEST_BYTES
  jal       x1, hash_absorb_last
  digest    mask_seed, DIGEST_BYTES

  li        kappa, 0
  li        cached, 0
attempt:
  jal       x1, mldsa_sign_commit
  li        cached, 1
  bne       failure, x0, done
  .ifdef HASH_HAS_SERIES
    decode_secrets
  .endif
  jal       x1, mldsa_sign_respond
  bne       rejected, x0, again
  jal       x1, mldsa_sign_hint
  beq       rejected, x0, accepted
again:
  addi      kappa, kappa, L
  li        x2, SIGN_ATTEMPTS * L
  bne       kappa, x2, attempt
  li        x10, STATUS_SIGN_LIMIT
  jal       x0, fail

bad_key:
  li        x10, STATUS_BAD_SK
fail:
  jal       x1, image_fail
  ret

accepted:
  .if !SIG_IS_ALIGNED
    /* Close the gap between c~ and z. */
    li        x2, w0
    bn.lid    x2, sig + ALIGNED_Z - WORD_BYTES(x0)
    bn.rshi   w0, w0, wzero >> 128
    la        x10, sig + ALIGNED_Z
    la        x11, sig + ALIGNED_Z - WORD_BYTES
    jal       x1, mldsa_shift_response
    bn.rshi   w0, wzero, w0 >> 128
    li        x2, w0
    bn.sid    x2, sig + ALIGNED_SIG_BYTES - WORD_BYTES(x0)
  .endif
done:
  ret
.endroutine

/**
 * Begin an attempt: y, w = A * y and c~ (FIPS 204, Algorithm 7, lines 11 to 15).
 *
 * Leaves c~ and the encoded y in `sig`, and w, decomposed, in `w_vector`.
 *
 * @param[in]  x18 kappa: u32 in [0, SIGN_ATTEMPTS * L), public
 * @param[in]  x24 cached: u32 in [0, 1], public
 * @param[in]  rho: bytes[SEED_BYTES], public
 * @param[in]  mask_seed: bytes[DIGEST_BYTES], secret
 * @param[in]  representative: bytes[DIGEST_BYTES], secret
 * @param[out] sig: bytes[ALIGNED_HINT], secret
 * @param[out] w_vector: split[K], secret
 * @uses v_poly, c_poly
 * @category control
 * clobbered registers: x2 to x17, x19 to x21, x26, x27, w0 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine mldsa_sign_commit
  .alias w1_row, x21      /* in v_poly */
  .assert K * W1_BYTES <= POLY_BYTES, "no room"

  .ifdef WHOLE_PRODUCT
    beq       cached, x0, by_columns
    la        x10, mask_seed
    addi      x11, kappa, 0
    la        x12, sig + ALIGNED_Z
    la        x13, w_vector
    jal       x1, mldsa_mask_product
    jal       x0, have_w
by_columns:
  .endif
  .ifdef HASH_HAS_SERIES
    draw_masks
  .endif
  matrix_series
  li        index, 0
  la        z_row, sig + ALIGNED_Z
  loopi     L
    .ifdef HASH_HAS_SERIES
      addi      x10, z_row, 0
      la        x11, v_poly
      jal       x1, mldsa_mask_decode
    .else
      la        x10, mask_seed
      add       x11, kappa, index
      jal       x1, mldsa_hash_seed_and_counter
      addi      x12, z_row, 0
      la        x13, v_poly
      jal       x1, mldsa_expand_mask
    .endif
    la        x10, rho
    addi      x11, index, 0
    la        x12, v_poly
    la        x13, w_vector
    addi      x14, cached, 0
    la        x15, c_poly
    jal       x1, mldsa_matrix_column_cached
    addi      index, index, 1
    addi      z_row, z_row, Z_BYTES
  endloop
  hash_series_end

have_w:
  jal       x1, mldsa_hash_commitment_begin
  la        row, w_vector
  la        w1_row, v_poly
  addi      pump_next, w1_row, 0
  li        pump_words, 0
  loopi     K
    hash_pump
    addi      x10, row, 0
    .ifdef FUSED_KERNELS
      jal       x1, mldsa_intt_begin
    .else
      jal       x1, mldsa_intt
    .endif
    hash_pump
    addi      x10, row, 0
    addi      x11, w1_row, 0
    .ifdef FUSED_KERNELS
      jal       x1, mldsa_intt_decompose
    .else
      jal       x1, mldsa_decompose_encode
    .endif
    addi      pump_words, pump_words, W1_BYTES / WORD_BYTES
    addi      row, row, POLY_BYTES
    addi      w1_row, w1_row, W1_BYTES
  endloop
  addi      x10, pump_next, 0
  addi      x11, pump_words, 0
  jal       x1, hash_absorb
  hash_last wzero, 0
  digest    sig, CTILDE_WORDS * WORD_BYTES
  ret
.endroutine

/**
 * The challenge, r0 and z, with their bounds (FIPS 204, Algorithm 7, lines 16 to 23).
 *
 * It stops at the first polynomial that is out of bounds, and tries r0 first because that fails
 * more often. So there is one public rejection decision for each polynomial.
 *
 * @param[in,out] sig: bytes[ALIGNED_HINT], secret
 * @param[in,out] w_vector: split[K], secret
 * @param[in]     secrets: secret[L + K], secret
 * @param[out]    x10 rejected: u32 in [0, 1], public
 * @uses c_poly
 * @category control
 * clobbered registers: x2 to x17, x20 to x22, w0 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine mldsa_sign_respond
  la        x10, sig
  la        x11, c_nibbles
  jal       x1, mldsa_sample_in_ball
  la        x10, c_nibbles
  la        x11, c_factor
  jal       x1, mldsa_challenge_prepare

  /* r0 = LowBits(w) - c * s2 */
  la        row, w_vector
  la        key_row, secrets + L * SECRET_BYTES
next_r0:
  jal       x1, _mldsa_sign_next_product
  addi      x10, row, 0
  la        x11, cs_product
  jal       x1, mldsa_subtract_cs2
  bne       rejected, x0, done
  addi      row, row, POLY_BYTES
  la        x2, w_vector + K * POLY_BYTES
  bne       row, x2, next_r0

  /* z = y + c * s1 */
  la        z_row, sig + ALIGNED_Z
  la        key_row, secrets
next_z:
  jal       x1, _mldsa_sign_next_product
  addi      x10, z_row, 0
  la        x11, cs_product
  jal       x1, mldsa_add_cs1
  bne       rejected, x0, done
  addi      z_row, z_row, Z_BYTES
  la        x2, sig + ALIGNED_HINT
  bne       z_row, x2, next_z
done:
  ret
.endroutine

/**
 * Multiply the next polynomial of s1 or s2 by c.
 *
 * @param[in]  x22 key_row: secret[1], secret
 * @param[in]  c_factor: challenge[1], public
 * @param[out] cs_product: product[1], secret
 * @category control
 * clobbered registers: x2 to x17, x22, w0 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine _mldsa_sign_next_product
  addi      x10, key_row, 0
  la        x11, c_factor
  la        x12, cs_product
  jal       x1, mldsa_small_product
  addi      key_row, key_row, SECRET_BYTES
  ret
.endroutine

/**
 * The hints, with the bounds on c * t0 and on their number (FIPS 204, Algorithm 7, lines 25 to 28).
 *
 * The hints of each row go to the start of `w_vector`, over rows that are no longer needed.
 *
 * @param[in]     sk: bytes[SK_BYTES], secret
 * @param[in,out] w_vector: split[K], secret
 * @param[out]    x10 rejected: u32 in [0, 1], public
 * @uses sig, v_poly, c_poly
 * @category control
 * clobbered registers: x2 to x17, x20, x22, x23, w0 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine mldsa_sign_hint
  /* c_nibbles lies in c_poly, so c goes to v_poly, and c_poly takes the rows of c * t0. The
   * rest of v_poly is spare. */
  .assert WIDE_FACTOR_BYTES + CLASSES_BYTES <= POLY_BYTES, "no room"
  la        x10, c_nibbles
  la        x11, v_poly
  jal       x1, mldsa_t0_factor

  la        row, w_vector
  la        hint_row, w_vector
  la        key_row, sk + SK_T0
next_row:
  addi      x10, key_row, 0
  la        x11, v_poly
  la        x12, c_poly
  addi      x13, x11, WIDE_FACTOR_BYTES
  jal       x1, mldsa_multiply_t0
  addi      x10, row, 0
  la        x11, c_poly
  jal       x1, mldsa_make_hint
  .if CT0_CAN_FAIL
    bne       rejected, x0, done
  .endif
  .declassify w0, "hints"
  li        x2, w0
  bn.sid    x2, 0(hint_row++)
  addi      row, row, POLY_BYTES
  addi      key_row, key_row, T0_BYTES
  la        x2, sk + SK_BYTES
  bne       key_row, x2, next_row

  la        x10, w_vector
  la        x11, sig + ALIGNED_HINT
  jal       x1, mldsa_hint_encode
done:
  ret
.endroutine
