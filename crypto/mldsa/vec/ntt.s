/* The NTT and its inverse, in two passes over memory.
 *
 * Call the bits of a coefficient's index b7 to b0. A butterfly needs its bit to tell two registers
 * apart, and bn.trn1 with bn.trn2 exchanges such a bit with one of the three that number the lanes:
 *
 *                          registers     lanes       layers
 *   poly                   b7 b6         b5 b4 b3    b7, b6
 *                          b5 b6         b7 b4 b3    b5
 *                          b5 b4         b7 b6 b3    b4
 *                          b3 b4         b7 b6 b5    b3
 *   second pass            b2 b1 b0      b7 b6 b5    b2, b1, b0
 *   ntt                    b7 b6 b5      b2 b1 b0
 *
 * The first pass takes four neighbouring words at a time and the second every fourth, so both work
 * in place. The inverse goes through the table upwards.
 */

.include "lanes.inc"

.equ MONTGOMERY, (1 << 32) % Q

/* 1/256, and 2^32 for the factor that an `accum` carries. */
.equ SCALE, modinv(N, Q) * MONTGOMERY % Q

.alias a, x10
.alias twiddle_row, x3
.alias twiddles, w16      /* to w22 */
.alias term, w23

/* Transpose w0 to w7 into w8 to w15. */
.macro transpose
  exchange  2q, 4, 8, w8, w0
  exchange  4d, 2, 8, w0, w8
  exchange  8s, 1, 8, w8, w0
.endm

/* wd = ws times a twiddle: a whole register, or one lane of it. */
.macro times wd, ws, twiddle, lane
  .if \lane < 0
    bn.mulvm.8s \wd, \ws, w(\twiddle)
  .else
    bn.mulvml.8s \wd, \ws, w(\twiddle), \lane
  .endif
.endm

/* (u, v) = (u + z v, u - z v), with no reduction. */
.macro butterfly u, v, twiddle, lane=-1
  times     term, w(\v), \twiddle, \lane
  bn.subv.8s w(\v), w(\u), term
  bn.addv.8s w(\u), w(\u), term
.endm

/* (u, v) = (u + v, (u - v) z), all in [0, Q). A product is below 2 Q, so adding 0 reduces it. */
.macro inverse_butterfly u, v, twiddle, lane=-1
  bn.subvm.8s term, w(\u), w(\v)
  bn.addvm.8s w(\u), w(\u), w(\v)
  times     term, term, \twiddle, \lane
  bn.addvm.8s w(\v), term, wzero
.endm

/* One of the layers b2, b1 and b0, on the eight registers from `first` on. */
.macro low_layer operation, first, distance
  .for low, 0, 8
    .if (low & (\distance)) == 0
      \operation \first + low, \first + low + (\distance), twiddles - 1 + (8 + low) / (2 * (\distance))
    .endif
  .endr
.endm

/**
 * Set MOD to q and -1/q, for the vector instructions.
 *
 * @category control
 * clobbered registers: x2, MOD
 * clobbered flag groups: none
 */
.routine mldsa_init
  li        x2, w30
  bn.lid    x2, modulus(x0)
  bn.wsrw   MOD, w30
  ret
.endroutine

.table modulus
  .wide Q + (modinv(-Q, 1 << 32) << 32)
.endtable

/**
 * NTT (FIPS 204, Algorithm 41), in place.
 *
 * bn.mulvm takes any lane and returns little more than Q, so nothing needs reducing: a lane moves
 * by at most eight such terms, and starts near nine times Q.
 *
 * @param[in,out] x10 a: poly[1] in [POLY_LOW, POLY_BOUND) -> ntt[1] in [0, NTT_BOUND), secret
 * @category arithmetic
 * clobbered registers: x2, x3, x10, w0 to w23, ACC
 * clobbered flag groups: none
 */
.routine ntt
  load_words twiddles, 7, ntt_twiddles
  loopi     GROUP_WORDS
    load_words w0, 4, 0, a
    butterfly w0, w2, twiddles, 0
    butterfly w1, w3, twiddles, 0
    butterfly w0, w1, twiddles, 1
    butterfly w2, w3, twiddles, 2
    exchange  2q, 2, 4, w4, w0
    butterfly w4, w6, twiddles + 1
    butterfly w5, w7, twiddles + 2
    exchange  4d, 1, 4, w0, w4
    butterfly w0, w1, twiddles + 3
    butterfly w2, w3, twiddles + 4
    exchange  8s, 2, 4, w4, w0
    butterfly w4, w6, twiddles + 5
    butterfly w5, w7, twiddles + 6
    .irp word, 0, 2, 1, 3             /* x2 has reached w4; store in the order b4 b3 */
      bn.sid    x2++, \word * WORD_BYTES(a)
    .endr
    addi      a, a, GROUP_STRIDE
  endloop

  addi      a, a, -POLY_BYTES
  la        twiddle_row, ntt_twiddles + 7 * WORD_BYTES
  loopi     GROUPS
    load_words twiddles, 7, 0, twiddle_row
    load_group w0, a
    low_layer butterfly, w0, 4
    low_layer butterfly, w0, 2
    low_layer butterfly, w0, 1
    transpose
    store_group w8, a
    addi      twiddle_row, twiddle_row, 7 * WORD_BYTES
    addi      a, a, WORD_BYTES
  endloop
  ret
.endroutine

/**
 * NTT^-1 (FIPS 204, Algorithm 42), in place, of a sum of Montgomery products.
 *
 * SCALE goes into the twiddles of the last two layers, where each value first meets one. Only one
 * register in four meets none, and needs a multiplication of its own.
 *
 * @param[in,out] x10 a: accum[1] in [0, ACCUM_BOUND) -> poly[1] in [0, Q), secret
 * @category arithmetic
 * clobbered registers: x2, x3, x10, w0 to w23, ACC
 * clobbered flag groups: none
 */
.routine intt
  la        twiddle_row, intt_twiddles + 7 * WORD_BYTES
  loopi     GROUPS
    load_words twiddles, 7, 0, twiddle_row
    load_group w0, a
    .for word, 0, 8
      bn.addvm.8s w(word), w(word), wzero
    .endr
    transpose
    low_layer inverse_butterfly, w8, 1
    low_layer inverse_butterfly, w8, 2
    low_layer inverse_butterfly, w8, 4
    store_group w8, a
    addi      twiddle_row, twiddle_row, 7 * WORD_BYTES
    addi      a, a, WORD_BYTES
  endloop

  addi      a, a, -GROUP_STRIDE
  load_words twiddles, 7, intt_twiddles
  loopi     GROUP_WORDS
    li        x2, w0
    .irp word, 0, 2, 1, 3
      bn.lid    x2++, \word * WORD_BYTES(a)
    .endr
    inverse_butterfly w0, w2, twiddles + 5
    inverse_butterfly w1, w3, twiddles + 6
    exchange  8s, 2, 4, w4, w0
    inverse_butterfly w4, w5, twiddles + 3
    inverse_butterfly w6, w7, twiddles + 4
    exchange  4d, 1, 4, w0, w4
    inverse_butterfly w0, w2, twiddles + 1
    inverse_butterfly w1, w3, twiddles + 2
    exchange  2q, 2, 4, w4, w0
    inverse_butterfly w4, w5, twiddles, 1
    inverse_butterfly w6, w7, twiddles, 2
    inverse_butterfly w4, w6, twiddles, 3
    inverse_butterfly w5, w7, twiddles, 0
    times     w4, w4, twiddles, 4
    bn.addvm.8s w4, w4, wzero
    .for word, 0, 4                   /* x2 has reached w4 */
      bn.sid    x2++, word * WORD_BYTES(a)
    .endr
    addi      a, a, GROUP_STRIDE
  endloop
  ret
.endroutine

/* factor * zetas[index]^sign (FIPS 204, Appendix B), in Montgomery form. */
.macro zeta index, sign, factor=1
  .word (\factor) * modpow(ZETA, (\sign) * bitrev(\index, 8) % (2 * N), Q) * MONTGOMERY % Q
.endm

/* A layer's zetas start at 2^layer, and go by the index bits above its own. */
.macro twiddle_vectors sign
  .irp shift, 2, 1, 0                 /* b5, b4 and b3: the lanes hold 1, 2 and 3 of those bits */
    .for register_bit, 0, 2
      .for lane, 0, 8
        zeta      (16 >> \shift) + 2 * (lane >> \shift) + register_bit, \sign
      .endr
    .endr
  .endr
  .for group, 0, GROUPS               /* b2, b1 and b0 */
    .irp count, 1, 2, 4
      .for register_bits, 0, \count
        .for lane, 0, 8
          zeta      \count * (32 + 4 * lane + group) + register_bits, \sign
        .endr
      .endr
    .endr
  .endr
.endm

.table ntt_twiddles
  zeta      1, 1
  zeta      2, 1
  zeta      3, 1
  .zero 20
  twiddle_vectors 1
.endtable

.table intt_twiddles
  zeta      1, -1
  zeta      2, -1, SCALE
  zeta      3, -1, SCALE
  zeta      1, -1, SCALE
  zeta      0, -1, SCALE
  .zero 12
  twiddle_vectors -1
.endtable
