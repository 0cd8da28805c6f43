/* SPDX-License-Identifier: Apache-2.0 */
/* The kernels that every back end of ML-KEM provides, and all that scheme code may call in one.
 * `otbn-pqc check --checker interface` holds both sides to this file, which is not assembled.
 *
 * There are four kinds of polynomial. All have the same size, as a buffer changes kind in place.
 *
 *   poly      the input of the NTT
 *   ntt       its output
 *   product   a sum of K products in the NTT domain
 *   sum       an inverse transform, with or without noise
 *
 * For each KIND, the back end's backend.inc defines:
 *
 *   KIND_BYTES, KIND_LANE_BITS
 *   KIND_ORDER   hex digit i, from the right, is the bit of a coefficient's index that bit i of its
 *                lane's index holds; 0x76543210 is the order of FIPS 203
 *   KIND_SCALE   a lane holds this times its coefficient, modulo Q
 *   KIND_BOUND   lanes are integers below this, or else
 *   KIND_NOISE   lanes are fractions (see base/fraction.inc) with less noise than this
 *
 * Integers are at least LANE_LOW, or 0 if there is none.
 *
 * INTT_BOUND or INTT_NOISE does the same for a `sum` that comes straight from mlkem_intt. The back
 * end also declares _mlkem_chunks for chunks.inc. Its canonical.inc has the macros begin_modular,
 * reduce_once, add_modular and subtract_modular, for eight canonical lanes.
 *
 * A kernel leaves its inputs intact, and MOD as mlkem_init set it. Only the two that sample A and
 * those that pump use the hash; any other may run while a session is open.
 */

/**
 * Set up the back end, before any other kernel.
 *
 * @kernel mlkem_init in init.s
 */

/**
 * NTT, in place.
 *
 * @kernel mlkem_ntt in ntt.s
 * @param[in,out] x10 f: poly[1] -> ntt[1], secret
 */

/**
 * NTT^-1, in place.
 *
 * @kernel mlkem_intt in intt.s
 * @param[in,out] x10 f: product[1] -> sum[1], secret
 */

/**
 * NTT(SamplePolyCBD(bytes)).
 *
 * @kernel mlkem_noise_ntt in noise.s
 * @param[in]  x10 bytes: bytes[ETA1_BYTES], secret
 * @param[out] x11 out: ntt[1], secret
 */

/**
 * The sum over j of SampleNTT(rho, index + j * step) * vector[j].
 *
 * `index` has two bytes, so `step` is 1 for a row of A and 256 for a column. The caller has run
 * mlkem_xof_start for the first entry. The kernel starts the others, and ends every session.
 *
 * @kernel mlkem_matrix_product in sample.s
 * @param[in]  x10 rho: bytes[SYMBOL_BYTES], public
 * @param[in]  x11 vector: ntt[K], secret
 * @param[out] x12 out: product[1], secret
 * @param[in]  w0  index: wide, public
 * @param[in]  w1  step: wide, public
 */

/**
 * ByteDecode12(key) . vector, for any 12-bit values.
 *
 * @kernel mlkem_key_product in pointwise.s
 * @param[in]  x10 key: bytes[VECTOR_BYTES], secret
 * @param[in]  x11 vector: ntt[K], secret
 * @param[out] x12 out: product[1], secret
 */

/**
 * ByteEncode12(f). It runs hash_pump (see hash.inc) at least once.
 *
 * @kernel mlkem_pumping_encode in pack.s
 * @param[in]  x10 f: ntt[1], secret
 * @param[out] x11 out: bytes[ENCODED_BYTES], secret
 * @param[in]  x26 pump_next: bytes[WORD_BYTES * pump_words], secret
 * @param[in]  x27 pump_words: u32, public
 */

/**
 * ByteEncode12(f + g).
 *
 * @kernel mlkem_encode_sum in pack.s
 * @param[in]  x10 f: product[1], secret
 * @param[out] x11 out: bytes[ENCODED_BYTES], secret
 * @param[in]  x12 g: ntt[1], secret
 */

/**
 * Decompress(ByteDecode(encoded)), with DU bits.
 *
 * @kernel mlkem_decompress_u in compress.s
 * @param[in]  x10 encoded: bytes[U_BYTES], public
 * @param[out] x11 u: poly[1], public
 */

/**
 * ByteEncode(Compress(u + SamplePolyCBD(bytes))), with DU bits. u is lost.
 *
 * @kernel mlkem_finish_u in finish.s
 * @param[in,out] x10 u: sum[1], secret
 * @param[out]    x11 out: bytes[U_BYTES], secret
 * @param[in]     x13 bytes: bytes[ETA2_BYTES], secret
 */

/**
 * ByteEncode(Compress(v + SamplePolyCBD(bytes) + Decompress1(message))), with DV bits. v is lost.
 *
 * @kernel mlkem_finish_v in finish.s
 * @param[in,out] x10 v: sum[1], secret
 * @param[out]    x11 out: bytes[V_BYTES], secret
 * @param[in]     x12 message: bytes[M_BYTES], secret
 * @param[in]     x13 bytes: bytes[ETA2_BYTES], secret
 */

/**
 * ByteEncode1(Compress1(Decompress(ByteDecode(v)) - product)).
 *
 * @kernel mlkem_recover_message in compress.s
 * @param[in]  x10 product: sum[1], secret
 * @param[out] x11 message: bytes[M_BYTES], secret
 * @param[in]  x12 v: bytes[V_BYTES], public
 */

/* The rest serve the public kernels, on canonical polynomials. */

/**
 * NTT, in place.
 *
 * @kernel mlkem_canonical_ntt in canonical.s
 * @param[in,out] x10 a: u32[N], secret
 */

/**
 * NTT^-1, in place.
 *
 * @kernel mlkem_canonical_intt in canonical.s
 * @param[in,out] x10 a: u32[N], secret
 */

/**
 * MultiplyNTTs. `out` may be a or b.
 *
 * @kernel mlkem_pointwise in pointwise.s
 * @param[out] x10 out: u32[N], secret
 * @param[in]  x11 a: u32[N], secret
 * @param[in]  x12 b: u32[N], secret
 */

/**
 * SampleNTT from the session that mlkem_xof_start began, which it ends. It sets MOD again.
 *
 * @kernel mlkem_canonical_sample in sample.s
 * @param[out] x10 out: u32[N], public
 */

/**
 * SamplePolyCBD with eta = 2.
 *
 * @kernel mlkem_canonical_cbd_2 in noise.s
 * @param[out] x10 out: u32[N], secret
 * @param[in]  x11 bytes: bytes[128], secret
 */

/**
 * SamplePolyCBD with eta = 3.
 *
 * @kernel mlkem_canonical_cbd_3 in noise.s
 * @param[out] x10 out: u32[N], secret
 * @param[in]  x11 bytes: bytes[192], secret
 */

/* Optional kernels. If backend.inc defines FAST_KERNELS, scheme code calls them in place of
 * mlkem_intt and mlkem_ntt. */

/**
 * As mlkem_intt.
 *
 * @kernel mlkem_fast_intt in fast_intt.s if FAST_KERNELS
 * @param[in,out] x10 f: product[1] -> sum[1], secret
 */

/**
 * As mlkem_ntt, and it runs hash_pump at least once.
 *
 * @kernel mlkem_pumping_ntt in fast_ntt.s if FAST_KERNELS
 * @param[in,out] x10 f: poly[1] -> ntt[1], secret
 * @param[in]     x26 pump_next: bytes[WORD_BYTES * pump_words], secret
 * @param[in]     x27 pump_words: u32, public
 */
