/* SPDX-License-Identifier: Apache-2.0 */
/* Inner products in the NTT domain (FIPS 203, Algorithms 11 and 12). */

.include "fraction.inc"
.include "fields.inc"

/**
 * Multiply an encoded vector by a vector (FIPS 203, Algorithms 6 and 11).
 *
 * A field of Q or more needs no reduction first: the product comes out right for any 12 bits.
 *
 * @param[in]  x10 key: bytes[VECTOR_BYTES], secret
 * @param[in]  x11 vector: ntt[K] in [0, Q), secret
 * @param[out] x12 out: product[1], secret
 * @uses _mlkem_row, _mlkem_chunks
 * @category packing
 * clobbered registers: x2 to x13, w0 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine mlkem_key_product
  .alias key, x10
  .alias row, x13

  load_field_masks _mlkem_field_masks_12
  li        row, _mlkem_row
  loopi     K
    decode_words row, key, 12, w3
    addi      key, key, ENCODED_BYTES
  endloop
  jal       x0, _mlkem_row_product
.endroutine

.alias vector, x11
.alias out, x12
.alias row, x4
.alias gamma_pointer, x5
.alias gamma_index, x6
.alias result, w0
.alias a, w1            /* a word of each polynomial of the row, then of the vector */
.alias sums, w9         /* pairs 0 and 1 as c, d, c, d; w10 has pairs 2 and 3 */
.alias low, w11
.alias high, w12
.alias gammas, w13
.alias even_lanes, w25

/* out = the inner product of `terms` polynomials at `row` and at `vector`: a `product`, or else a
 * canonical polynomial. Only the low 16 bits of a lane of the row count, which are below 2^12.
 *
 * One bn.mulqacc is a whole product of two pairs: (a0 + a1 2^32)(b0 + b1 2^32) has the lanes
 * c0 = a0 b0, c1 = a0 b1 + a1 b0 and d = a1 b1, and BaseCaseMultiply is (c0 + gamma d, c1). ACC
 * sums two such products over the row. No lane passes 2 K 2^12 Q < 2^27.
 *
 * That is too large for a 32-bit fraction to multiply within the noise allowed. So c0 and c1 are
 * split at bit 16, and d, which has a quarter word to itself, takes a 64-bit fraction.
 */
.macro inner_product terms, canonical
  .alias b, w(a + \terms)

  load_fraction_constants
  load_words even_lanes, 1, _mlkem_even_lanes
  li        gamma_pointer, _mlkem_gammas
  li        gamma_index, gammas
  loopi     POLY_WORDS
    li        x2, a
    .irp pointer, row, vector
      .for j, 0, \terms
        bn.lid    x2++, (j * NTT_BYTES)(\pointer)
      .endr
      addi      \pointer, \pointer, WORD_BYTES
    .endr
    .for j, 0, \terms
      bn.and    w(a + j), w(a + j), low_16_bits
    .endr

    .for half, 0, 2
      .for term, 0, 2 * \terms
        .set j, term / 2
        .set pair, 2 * half + term % 2
        .if term == 0
          bn.mulqacc.z w(a + j).pair, w(b + j).pair, 0
        .elseif term < 2 * \terms - 1
          bn.mulqacc w(a + j).pair, w(b + j).pair, 128 * (term % 2)
        .else
          bn.mulqacc.wo w(sums + half), w(a + j).pair, w(b + j).pair, 128
        .endif
      .endr
    .endr

    /* gamma d, in the even lanes. The whole part of each product lands below the next one's top. */
    bn.lid    gamma_index, 0(gamma_pointer++)
    .for pair, 0, 4
      multiply_quarter result, pair, w(sums + pair / 2).(pair % 2 * 2 + 1), gammas.pair
    .endr
    bn.and    result, even_lanes, result >> 32

    /* Add c0 and c1. */
    bn.wsrw   ACC, result
    .for half, 0, 2
      bn.and    low, low_16_bits, w(sums + half)
      bn.and    high, low_16_bits, w(sums + half) >> 16
      bn.mulqacc low.0, factors.TIMES_ONE, 128 * half
      bn.mulqacc high.0, factors.TIMES_2_16, 128 * half
      bn.mulqacc low.2, factors.TIMES_ONE, 128 * half + 64
      .if half == 0
        bn.mulqacc high.2, factors.TIMES_2_16, 64
      .else
        bn.mulqacc.wo result, high.2, factors.TIMES_2_16, 192
      .endif
    .endr
    .if \canonical
      round_to_integers result, result
    .endif
    bn.sid    x0, 0(out++)
  endloop
.endm

/**
 * Multiply _mlkem_row by a vector.
 *
 * @param[in]  x11 vector: ntt[K] in [0, Q), secret
 * @param[out] x12 out: product[1], secret
 * @uses _mlkem_row
 * @category arithmetic
 * clobbered registers: x2 to x6, x11, x12, w0 to w13, w25 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine _mlkem_row_product
  li        row, _mlkem_row
  inner_product K, 0
  ret
.endroutine

/**
 * MultiplyNTTs on canonical polynomials. `out` may be a or b. b may also be an entry of a row, as
 * sampled or decoded.
 *
 * @param[out] x10 out: u32[N] in [0, Q), secret
 * @param[in]  x11 a: u32[N] in [0, Q), secret
 * @param[in]  x12 b: u32[N], secret
 * @category arithmetic
 * clobbered registers: x2, x5, x6, x10 to x12, w0 to w2, w9 to w13, w25 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine mlkem_pointwise
  .alias out, x10
  .alias row, x12

  inner_product 1, 1
  ret
.endroutine

/* The fraction of gamma = ZETA^(2 BitRev7(i) + 1) for each pair i, in units of 2^-64. */
.table _mlkem_gammas
  .for i, 0, N / 2
    .dword    (modpow(ZETA, 2 * bitrev(i, 7) + 1, Q) << 64) / Q
  .endr
.endtable

.table _mlkem_even_lanes
  repeated  0xffffffff, 64
.endtable

.section .scratchpad
.buffer _mlkem_row, K * NTT_BYTES + SAMPLE_OVERRUN_BYTES
