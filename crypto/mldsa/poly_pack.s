/* SPDX-License-Identifier: Apache-2.0 */
/* The public encodings and decodings (FIPS 204, Sections 7.1 and 7.2). poly.s has the convention.
 *
 * SimpleBitPack stores a coefficient as it is, and BitPack stores top - coefficient. That is the
 * complement of coefficient + (2^bits - 1 - top), so one packer serves both. Given a coefficient
 * outside its range, an encoder's bytes mean nothing.
 */

.include "poly.inc"

.alias out, x10
.alias input, x11

.equ SIMPLE, -1  /* in place of `top` */

.macro encode bits, top
  addi      result, out, 0
  to_work   input, (\top) == SIMPLE ? 0 : (1 << (\bits)) - 1 - (\top)
  la        x10, mldsa_work
  addi      x11, result, 0
  pack_poly \bits, (\top) != SIMPLE
.endm

/* Point a decoder at the input and at mldsa_work. */
.macro begin_decoding
  addi      result, out, 0
  addi      x10, input, 0
  la        x11, mldsa_work
.endm

/* This one returns. */
.macro decode bits, top
  begin_decoding
  unpack_poly \bits, (\top) != SIMPLE
  from_work (\top) == SIMPLE ? 0 : (1 << (\bits)) - 1 - (\top)
.endm

/**
 * SimpleBitPack(t1, 1023), as in a public key (FIPS 204, Algorithm 22).
 *
 * @param[out] x10 out: bytes[T1_BYTES], secret
 * @param[in]  x11 t1: u32[N] in [0, 1 << T1_BITS), secret
 * @uses mldsa_work
 * @category packing
 * clobbered registers: x2, x3, x10, x11, x17, w0 to w27
 * clobbered flag groups: FG0
 */
.routine mldsa_poly_t1_encode
  encode    T1_BITS, SIMPLE
  ret
.endroutine

/**
 * SimpleBitUnpack(encoded, 1023), as in a public key (FIPS 204, Algorithm 23).
 *
 * @param[out] x10 out: u32[N] in [0, 1 << T1_BITS), secret
 * @param[in]  x11 encoded: bytes[T1_BYTES], secret
 * @uses mldsa_work
 * @category packing
 * clobbered registers: x2, x3, x10, x11, x17, w0 to w27
 * clobbered flag groups: FG0
 */
.routine mldsa_poly_t1_decode
  decode    T1_BITS, SIMPLE
.endroutine

/**
 * BitPack(t0, 2^12 - 1, 2^12), for coefficients in (-2^12, 2^12] (FIPS 204, Algorithm 24).
 *
 * @param[out] x10 out: bytes[T0_BYTES], secret
 * @param[in]  x11 t0: u32[N] in [0, Q), secret
 * @uses mldsa_work
 * @category packing
 * clobbered registers: x2, x3, x10, x11, x17, w0 to w27
 * clobbered flag groups: FG0
 */
.routine mldsa_poly_t0_encode
  encode    T0_BITS, 1 << D - 1
  ret
.endroutine

/**
 * BitUnpack(encoded, 2^12 - 1, 2^12), as in a secret key (FIPS 204, Algorithm 25).
 *
 * @param[out] x10 out: u32[N] in [0, Q), secret
 * @param[in]  x11 encoded: bytes[T0_BYTES], secret
 * @uses mldsa_work
 * @category packing
 * clobbered registers: x2, x3, x10, x11, x17, w0 to w27
 * clobbered flag groups: FG0
 */
.routine mldsa_poly_t0_decode
  decode    T0_BITS, 1 << D - 1
.endroutine

/**
 * BitPack(s, eta, eta), for coefficients in [-eta, eta] (FIPS 204, Algorithm 24).
 *
 * @param[out] x10 out: bytes[S_BYTES], secret
 * @param[in]  x11 s: u32[N] in [0, Q), secret
 * @uses mldsa_work, mldsa_packed
 * @category packing
 * clobbered registers: x2, x3, x10 to x12, x16, x17, w0 to w27
 * clobbered flag groups: FG0
 */
.routine mldsa_poly_s_encode
  .if S_BITS == 4
    encode    4, ETA
    ret
  .else
    addi      x16, out, 0
    la        out, mldsa_packed
    encode    4, ETA
    la        x10, mldsa_packed
    addi      x11, x16, 0
    jal       x0, mldsa_secret_encode
  .endif
.endroutine

/**
 * BitUnpack(encoded, eta, eta), as in a secret key (FIPS 204, Algorithm 25).
 *
 * A malformed key gives coefficients below -eta. mldsa_poly_check_norm with eta + 1 finds them.
 *
 * @param[out] x10 out: u32[N] in [0, Q), secret
 * @param[in]  x11 encoded: bytes[S_BYTES], secret
 * @uses mldsa_work, mldsa_packed
 * @category packing
 * clobbered registers: x2, x3, x10, x11, x17, w0 to w27
 * clobbered flag groups: FG0
 */
.routine mldsa_poly_s_decode
  begin_decoding
  .if S_BITS != 4
    .assert SECRET_BITS == 4, "widening must give nibbles"
    la        x11, mldsa_packed
    jal       x1, mldsa_secret_widen
    la        x10, mldsa_packed
    la        x11, mldsa_work
  .endif
  jal       x1, mldsa_nibbles_decode
  from_work POLY_CENTRE
.endroutine

/**
 * BitPack(z, gamma1 - 1, gamma1), for coefficients in (-gamma1, gamma1] (FIPS 204, Algorithm 26).
 *
 * @param[out] x10 out: bytes[Z_BYTES], secret
 * @param[in]  x11 z: u32[N] in [0, Q), secret
 * @uses mldsa_work
 * @category packing
 * clobbered registers: x2, x3, x10, x11, x17, w0 to w27
 * clobbered flag groups: FG0
 */
.routine mldsa_poly_z_encode
  encode    Z_BITS, GAMMA1
  ret
.endroutine

/**
 * BitUnpack(encoded, gamma1 - 1, gamma1), as in a signature (FIPS 204, Algorithm 27).
 *
 * @param[out] x10 out: u32[N] in [0, Q), public
 * @param[in]  x11 encoded: bytes[Z_BYTES], public
 * @uses mldsa_work
 * @category packing
 * clobbered registers: x2, x3, x10, x11, x17, w0 to w28
 * clobbered flag groups: FG0
 */
.routine mldsa_poly_z_decode
  begin_decoding
  jal       x1, mldsa_z_decode
  from_work POLY_CENTRE
.endroutine

/**
 * One polynomial of w1Encode (FIPS 204, Algorithm 28).
 *
 * @param[out] x10 out: bytes[W1_BYTES], secret
 * @param[in]  x11 w1: u32[N] in [0, W1_VALUES), secret
 * @uses mldsa_work
 * @category packing
 * clobbered registers: x2, x3, x10, x11, x17, w0 to w27
 * clobbered flag groups: FG0
 */
.routine mldsa_poly_w1_encode
  encode    W1_BITS, SIMPLE
  ret
.endroutine

/**
 * The reverse of mldsa_poly_w1_encode: SimpleBitUnpack (FIPS 204, Algorithm 18).
 *
 * @param[out] x10 out: u32[N] in [0, 1 << W1_BITS), secret
 * @param[in]  x11 encoded: bytes[W1_BYTES], secret
 * @uses mldsa_work
 * @category packing
 * clobbered registers: x2, x3, x10, x11, x17, w0 to w27
 * clobbered flag groups: FG0
 */
.routine mldsa_poly_w1_decode
  decode    W1_BITS, SIMPLE
.endroutine

/**
 * HintBitPack (FIPS 204, Algorithm 20) of K polynomials, with zeros up to the end of the last word.
 *
 * With more than omega hints, `too_many` is 1 and the bytes mean nothing.
 *
 * @param[out] x10 out: bytes[HINT_WORDS * WORD_BYTES], public
 * @param[in]  x11 h: u32[K * N] in [0, 1], public
 * @param[out] x10 too_many: u32 in [0, 1], public
 * @uses mldsa_packed
 * @category packing
 * clobbered registers: x2 to x9, x11 to x17, w0 to w27
 * clobbered flag groups: FG0
 */
.routine mldsa_poly_hint_encode
  .alias row, x14
  .alias bits, x15
  .alias encoded, x16

  addi      encoded, out, 0
  addi      row, input, 0
  la        bits, mldsa_packed
  loopi     K
    addi      x10, bits, 0
    addi      x11, row, 0
    jal       x1, _mldsa_hints_from_canonical
    addi      bits, bits, HINTS_BYTES
    addi      row, row, POLY_BYTES
  endloop
  la        x10, mldsa_packed
  addi      x11, encoded, 0
  jal       x0, mldsa_hint_encode
.endroutine

/**
 * HintBitUnpack (FIPS 204, Algorithm 21), into K polynomials. If `malformed` is 1 they are zero.
 *
 * @param[out] x10 out: u32[K * N] in [0, 1], public
 * @param[in]  x11 encoded: bytes[HINT_WORDS * WORD_BYTES], public
 * @param[out] x10 malformed: u32 in [0, 1], public
 * @uses mldsa_work, mldsa_packed
 * @category packing
 * clobbered registers: x2 to x9, x11 to x15, x17, w0 to w27
 * clobbered flag groups: FG0
 */
.routine mldsa_poly_hint_decode
  .alias malformed, x14
  .alias bits, x15

  addi      result, out, 0
  addi      x10, input, 0
  la        x11, mldsa_packed
  jal       x1, mldsa_hint_decode
  addi      malformed, x10, 0
  la        bits, mldsa_packed
  loopi     K
    beq       malformed, x0, 1f
    store_words wzero, 1, 0, bits
1:
    addi      x10, bits, 0
    la        x11, mldsa_work
    unpack_poly 1, 0
    from_work 0, link=x1
    addi      bits, bits, HINTS_BYTES
    addi      result, result, POLY_BYTES
  endloop
  addi      x10, malformed, 0
  ret
.endroutine

/**
 * One row of hints as bits.
 *
 * @param[out] x10 out: hints[1], public
 * @param[in]  x11 h: u32[N] in [0, 1], public
 * @uses mldsa_work
 * @category packing
 * clobbered registers: x2, x3, x10, x11, x17, w0 to w27
 * clobbered flag groups: FG0
 */
.routine _mldsa_hints_from_canonical
  encode    1, SIMPLE
  ret
.endroutine
