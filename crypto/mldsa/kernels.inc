/* SPDX-License-Identifier: Apache-2.0 */
/* What every back end of ML-DSA provides. `otbn-pqc check --checker interface` holds it to this.
 *
 * Pointers are aligned to 32 bytes. A kernel may change x2 to x17, w0 to w30, ACC and the flags. Only
 * those for A and y hash; the others may run while a session is open. A verdict is 0 or 1.
 *
 * params.inc and wide_product.inc have the shared types. backend.inc gives these four their form. All
 * have POLY_BYTES, so that a buffer can change from one to another in place:
 *
 *   poly    A polynomial. Decoders give POLY_CENTRE + coefficient, and mldsa_intt [0, Q).
 *   ntt     Its transform.
 *   accum   A row of A times a vector, in the NTT domain.
 *   split   w after Decompose: w1 * 2^SPLIT_BITS + w0 + SPLIT_OFFSET, in the order of a poly.
 *
 * For each KIND of the first three, a lane holds KIND_SCALE times a coefficient, modulo Q; or if
 * there is a KIND_NOISE, the fraction of that. Hexadecimal digit i of KIND_ORDER, from the right, is
 * the bit of the coefficient's index that is bit i of the lane's.
 *
 * The public kernels also take macros from canonical.inc. They may change x2, x3, w29 and w30:
 *
 *   begin_modular                  Sets w26 and w27 for the next two.
 *   add_modular wd, wa, wb         wd = wa + wb in each lane, less Q if that is Q or more.
 *   subtract_modular wd, wa, wb    wd = wa - wb in each lane, plus Q if that is negative.
 *   begin_candidates               Sets w23 to w25 for the next.
 *   spread_candidates wd           Moves the eight 24-bit fields at the bottom of wd to its lanes.
 *   pack_poly bits, complement     Packs the poly at x10, which it destroys, into fields at x11, and
 *                                  complements them if asked to. Changes both, and w0 to w30.
 *   unpack_poly bits, complement   The reverse, from the fields at x10 to a poly at x11.
 */

/**
 * Set MOD, if the back end uses it. This runs before any other kernel.
 *
 * @kernel mldsa_init in init.s
 */

/**
 * NTT, in place.
 *
 * @kernel mldsa_ntt in ntt.s
 * @param[in,out] x10 a: poly[1] -> ntt[1], secret
 */

/**
 * NTT^-1, in place.
 *
 * @kernel mldsa_intt in intt.s
 * @param[in,out] x10 a: accum[1] -> poly[1], secret
 */

/**
 * sums[i] += A[i][column] * NTT(v) for all rows. Column 0 sets them.
 *
 * @kernel mldsa_matrix_column in matrix.s
 * @param[in]     x10 rho: bytes[SEED_BYTES], public
 * @param[in]     x11 column: u32, public
 * @param[in,out] x12 v: poly[1] -> bytes[POLY_BYTES], secret
 * @param[in,out] x13 sums: accum[column ? K : 0] -> accum[K], secret
 */

/**
 * The same with the cache of cache.s, which it fills if `filled` is 0, and otherwise uses.
 *
 * @kernel mldsa_matrix_column_cached in matrix.s
 * @param[in]     x10 rho: bytes[SEED_BYTES], public
 * @param[in]     x11 column: u32, public
 * @param[in,out] x12 v: poly[1] -> bytes[POLY_BYTES], secret
 * @param[in,out] x13 sums: accum[column ? K : 0] -> accum[K], secret
 * @param[in]     x14 filled: u32, public
 * @param[out]    x15 spare: bytes[POLY_BYTES], secret
 */

/**
 * One polynomial of ExpandMask, both encoded and ready for the NTT, after mldsa_hash_seed_and_counter.
 *
 * @kernel mldsa_expand_mask in sample.s
 * @param[out] x12 y_encoded: bytes[Z_BYTES], secret
 * @param[out] x13 y: poly[1], secret
 */

/**
 * One polynomial of y, ready for the NTT, from its encoding.
 *
 * @kernel mldsa_mask_decode in pack.s
 * @param[in]  x10 encoded: bytes[Z_BYTES], secret
 * @param[out] x11 out: poly[1], secret
 */

/**
 * A small polynomial, ready for the NTT.
 *
 * @kernel mldsa_nibbles_decode in pack.s
 * @param[in]  x10 encoded: nibbles[1], secret
 * @param[out] x11 out: poly[1], secret
 */

/**
 * One polynomial of z, ready for the NTT, and whether its norm is gamma1 - beta or more.
 *
 * @kernel mldsa_z_decode in pack.s
 * @param[in]  x10 encoded: bytes[Z_BYTES], public
 * @param[out] x11 out: poly[1], public
 * @param[out] x10 too_large: u32, public
 */

/**
 * Prepare c for mldsa_multiply_t0, in the first WIDE_FACTOR_BYTES of `out`.
 *
 * @kernel mldsa_t0_factor in key_product.s
 * @param[in]  x10 c: nibbles[1], public
 * @param[out] x11 out: bytes[WIDE_WORK_BYTES], public
 */

/**
 * c * t0 in [0, Q), from one polynomial of the secret key.
 *
 * @kernel mldsa_multiply_t0 in key_product.s
 * @param[in]  x10 encoded: bytes[T0_BYTES], secret
 * @param[in]  x11 c: bytes[WIDE_FACTOR_BYTES], public
 * @param[out] x12 out: poly[1], secret
 * @param[out] x13 spare: classes[1], secret
 */

/**
 * Prepare c for mldsa_subtract_ct1: in the first WIDE_FACTOR_BYTES of `out`, and in a buffer.
 *
 * @kernel mldsa_t1_factor in key_product.s
 * @param[in]  x10 c: nibbles[1], public
 * @param[out] x11 out: bytes[WIDE_WORK_BYTES], public
 * @param[out] mldsa_ct1_rest: poly[1], public
 */

/**
 * NTT^-1(row) - c * t1 * 2^d in [0, Q), in place, from one polynomial of the public key.
 *
 * @kernel mldsa_subtract_ct1 in key_product.s unless FUSED_KERNELS
 * @param[in,out] x10 row: accum[1] -> poly[1], public
 * @param[in]     x11 encoded: bytes[T1_BYTES], public
 * @param[in]     x12 c: bytes[WIDE_FACTOR_BYTES], public
 * @param[out]    x13 spare: bytes[WIDE_WORK_BYTES], public
 * @param[in]     mldsa_ct1_rest: poly[1], public
 */

/**
 * Power2Round(a + s2), encoded as in the keys.
 *
 * @kernel mldsa_power2round_encode in round.s
 * @param[in]  x10 a: poly[1], secret
 * @param[in]  x11 s2: nibbles[1], secret
 * @param[out] x12 t1_out: bytes[T1_BYTES], secret
 * @param[out] x13 t0_out: bytes[T0_BYTES], secret
 */

/**
 * Decompose each lane in place, whatever their order, and w1Encode the high bits of a poly.
 *
 * @kernel mldsa_decompose_encode in round.s
 * @param[in,out] x10 row: poly[1] -> split[1], secret
 * @param[out]    x11 out: bytes[W1_BYTES], secret
 */

/**
 * The hints of a row that mldsa_subtract_cs2 has accepted.
 *
 * If CT0_CAN_FAIL, x10 becomes the verdict whether the norm of c * t0 is gamma2 or more.
 *
 * @kernel mldsa_make_hint in round.s
 * @param[in]  x10 row: split[1], secret
 * @param[in]  x11 ct0: poly[1], secret
 * @param[out] w0  hints: wide, secret
 */

/**
 * w1Encode(UseHint(h, row)).
 *
 * @kernel mldsa_use_hint_encode in round.s
 * @param[in]  x10 row: poly[1], public
 * @param[in]  x11 h: hints[1], public
 * @param[out] x12 out: bytes[W1_BYTES], public
 */

/**
 * Take c * s2 from the low bits, and say whether their norm is then gamma2 - beta or more.
 *
 * @kernel mldsa_subtract_cs2 in respond.s
 * @param[in,out] x10 row: split[1], secret
 * @param[in]     x11 product: product[1], secret
 * @param[out]    x10 rejected: u32, public
 */

/**
 * z = y + c * s1, both encoded. If its norm is gamma1 - beta or more, the bytes mean nothing.
 *
 * @kernel mldsa_add_cs1 in respond.s
 * @param[in,out] x10 encoded: bytes[Z_BYTES], secret
 * @param[in]     x11 product: product[1], secret
 * @param[out]    x10 rejected: u32, public
 */

/* A back end that defines FUSED_KERNELS has these too, and scheme code then takes them instead. */

/**
 * mldsa_nibbles_decode of s into v, and mldsa_matrix_column.
 *
 * @kernel mldsa_matrix_column_small in matrix.s if FUSED_KERNELS
 * @param[in]     x10 rho: bytes[SEED_BYTES], public
 * @param[in]     x11 column: u32, public
 * @param[out]    x12 v: bytes[POLY_BYTES], secret
 * @param[in,out] x13 sums: accum[column ? K : 0] -> accum[K], secret
 * @param[in]     x14 s: nibbles[1], secret
 */

/**
 * All of y, encoded, and A * NTT(y) from the cache. Where cache.inc defines WHOLE_PRODUCT,
 * mldsa_matrix_column_cached need only fill that.
 *
 * @kernel mldsa_mask_product in mask_product.s if WHOLE_PRODUCT
 * @param[in]  x10 seed: bytes[DIGEST_BYTES], secret
 * @param[in]  x11 kappa: u32, public
 * @param[out] x12 y_encoded: bytes[L * Z_BYTES], secret
 * @param[out] x13 sums: accum[K], secret
 */

/**
 * The first part of mldsa_intt, for the next two.
 *
 * @kernel mldsa_intt_begin in commitment.s if FUSED_KERNELS
 * @param[in,out] x10 row: accum[1] -> poly[1], secret
 */

/**
 * The rest of mldsa_intt, and mldsa_decompose_encode.
 *
 * @kernel mldsa_intt_decompose in commitment.s if FUSED_KERNELS
 * @param[in,out] x10 row: poly[1] -> split[1], secret
 * @param[out]    x11 out: bytes[W1_BYTES], secret
 */

/**
 * The rest of mldsa_subtract_ct1, and mldsa_use_hint_encode. It may change the row.
 *
 * @kernel mldsa_intt_use_hint in commitment.s if FUSED_KERNELS
 * @param[in,out] x10 row: poly[1], public
 * @param[in]     x11 product: classes[1], public
 * @param[in]     x12 h: hints[1], public
 * @param[out]    x13 out: bytes[W1_BYTES], public
 * @param[in]     mldsa_ct1_rest: poly[1], public
 */

/**
 * That `product`, at the start of `out`.
 *
 * @kernel mldsa_multiply_t1 in key_product.s if FUSED_KERNELS
 * @param[in]  x11 encoded: bytes[T1_BYTES], public
 * @param[in]  x12 c: bytes[WIDE_FACTOR_BYTES], public
 * @param[out] x13 out: bytes[WIDE_WORK_BYTES], public
 */

/* The rest serve the public kernels, whose polynomials are in [0, Q) and in the standard's order. */

/**
 * The product in the NTT domain. `out` may be a or b.
 *
 * @kernel mldsa_pointwise in pointwise.s
 * @param[out] x10 out: u32[N], secret
 * @param[in]  x11 a: u32[N], secret
 * @param[in]  x12 b: u32[N], secret
 */

/**
 * NTT, in place.
 *
 * @kernel mldsa_canonical_ntt in canonical.s
 * @param[in,out] x10 a: u32[N], secret
 */

/**
 * NTT^-1, in place.
 *
 * @kernel mldsa_canonical_intt in canonical.s
 * @param[in,out] x10 a: u32[N], secret
 */

/**
 * add_modular of a and offset, into a poly elsewhere.
 *
 * @kernel mldsa_from_canonical in canonical.s
 * @param[in]  x10 a: u32[N], secret
 * @param[out] x11 out: poly[1], secret
 * @param[in]  w22 offset: wide, public
 */

/**
 * subtract_modular of a and offset, into the standard's order elsewhere.
 *
 * @kernel mldsa_to_canonical in canonical.s
 * @param[in]  x10 a: poly[1], secret
 * @param[out] x11 out: u32[N], secret
 * @param[in]  w22 offset: wide, public
 */
