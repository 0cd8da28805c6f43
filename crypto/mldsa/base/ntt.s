/* The NTT and its inverse on fractions (see fraction.inc), eight butterflies at a time.
 *
 * The butterflies form a binary tree whose node k multiplies by zeta^bitrev(k). There are three
 * passes: node 1; nodes 2 to 15, on eight words at a time; and the subtrees under nodes 16 to 31,
 * on two words each. Every lane has a bn.mulqacc of its own, so it can have its own twiddle too.
 *
 * The inverse of a twiddle is minus that of the node's mirror image in its layer. So the inverse
 * NTT reads the same table backwards, and subtracts the other way round.
 *
 * Order in the NTT domain: of each 16 coefficients, the even ones and then the odd ones.
 */

.include "fraction.inc"

.alias source, x10
.alias poly, x11
.alias index, x2
.alias cursor, x3
.alias twiddle_pointer, x4
.alias lower_index, x5
.alias upper_index, x6
.alias twiddle_index, x7

.alias lower, w0
.alias upper, w1
.alias column, w0     /* to w7, in the middle pass */
.alias products, w8   /* to w11 */
.alias twiddles, w12  /* to w15 */
.alias scalars, w20

.equ HALF_BYTES, POLY_BYTES / 2
.equ SUBTREE_WORDS, 4

/* The quarter words of `scalars`. */
.equ TIMES_ONE, 0
.equ TIMES_ZETA_1, 1
.equ TIMES_SCALE, 2
.equ TIMES_ZETA_1_SCALED, 3

/* The inverse NTT divides by 256, and undoes the factor -2^-64 that its input has. */
.equ INVERSE_SCALE, (-1 << 64) * modinv(256, Q) % Q

.macro zeta_of node, scale=1
  scaled_fraction_of modpow(ZETA, bitrev(\node, 8), Q) * \scale
.endm

.table _fraction_constants
  fraction_of 1
  fraction_of modpow(ZETA, 128, Q)
  scaled_fraction_of INVERSE_SCALE
  zeta_of   1
  .wide 0xffffffff * EACH_QUARTER
  .wide (0xffffffff >> SCALED_SHIFT << SCALED_SHIFT) * EACH_QUARTER
  .wide 0x3fffff * EACH_LANE
  .wide 0xff * EACH_LANE
  .wide FRACTION_BIAS * EACH_LANE
  .wide 0x7fffff * EACH_LANE
  .wide 0xffffffffffffffff * (1 | 1 << 128)
  .wide (1 << 128) - 1
.endtable

/* A word for each of the three layers under nodes 2 and 3, with the twiddles of four butterflies. */
.table _middle_twiddles
  .for node, 2, 4
    .for layer, 0, 3
      .for butterfly, 0, 4
        zeta_of   (node << layer) + butterfly % (1 << layer)
      .endr
    .endr
  .endr
.endtable

/* The 15 twiddles of each subtree in layers, after the first of them times INVERSE_SCALE. */
.table _inner_twiddles
  .for node, 16, 32
    zeta_of   node, INVERSE_SCALE
    .for layer, 0, 4
      .for block, 0, 1 << layer
        zeta_of   (node << layer) + block
      .endr
    .endr
  .endr
.endtable

/**
 * Load the constants of fraction.inc, and the register numbers that both transforms use.
 *
 * @category arithmetic
 * clobbered registers: x2, x3, x5 to x7, w20 to w28
 * clobbered flag groups: none
 */
.routine _begin_transform
  li        index, scalars
  li        cursor, _fraction_constants
  .for word, 0, 9
    bn.lid    index++, WORD_BYTES * word(cursor)
  .endr
  li        lower_index, lower
  li        upper_index, upper
  li        twiddle_index, twiddles
  ret
.endroutine

/* Load or store the eight words at `cursor` whose coefficients are 16 apart. */
.macro move_column instruction
  li        index, column
  .for word, 0, 8
    \instruction index++, 2 * WORD_BYTES * word(cursor)
  .endr
.endm

.macro load_subtree
  li        index, twiddles
  .for word, 0, SUBTREE_WORDS
    bn.lid    index++, WORD_BYTES * word(twiddle_pointer)
  .endr
.endm

/* Regroup `lower` and `upper` between layer `layer` of a subtree and the one above, either way, so
 * that the partners of each butterfly are in the same lane. */
.macro regroup layer
  .if \layer == 1
    exchange_bits lower, upper, 128, low_half, even
  .elseif \layer == 2
    exchange_bits lower, upper, 64, even_quarters, even
  .else
    exchange_bits lower, upper, 32, even_lanes, even
  .endif
.endm

/**
 * The NTT (FIPS 204, Algorithm 41). It may work in place.
 *
 * The first layer turns integers into fractions and adds the bias, which every later sum and
 * difference inherits. A layer adds less than 2.5 units of noise.
 *
 * @param[in]  x10 source: poly[1] in [0, 1 << 32), secret
 * @param[out] x11 poly: ntt[1] in [0, Q), secret
 * @category arithmetic
 * clobbered registers: x2 to x7, x10, w0 to w15, w20 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine ntt
  jal       x1, _begin_transform

  addi      cursor, poly, 0
  loopi     HALF_BYTES / WORD_BYTES
    bn.lid    upper_index, HALF_BYTES(source)
    bn.lid    lower_index, 0(source++)
    multiply  lower, lower, scalars, TIMES_ONE
    multiply  products, upper, scalars, TIMES_ZETA_1
    bn.add    lower, lower, bias
    bn.sub    upper, lower, products
    bn.add    lower, lower, products
    bn.sid    upper_index, HALF_BYTES(cursor)
    bn.sid    lower_index, 0(cursor++)
  endloop

  /* Each layer pairs word i with word i + 4 and puts the results side by side. That lets one body
   * serve all three layers, and after three the words are back in order. */
  addi      cursor, poly, 0
  li        twiddle_pointer, _middle_twiddles
  loopi     2
    loopi     2
      move_column bn.lid
      loopi     3
        bn.lid    twiddle_index, 0(twiddle_pointer++)
        .for i, 0, 4
          multiply_fraction w(products + i), w(column + 4 + i), twiddles, i
        .endr
        .for i, 3, -1, -1
          bn.sub    w(column + 2 * i + 1), w(column + i), w(products + i)
          bn.add    w(column + 2 * i), w(column + i), w(products + i)
        .endr
      endloop
      move_column bn.sid
      addi      twiddle_pointer, twiddle_pointer, -3 * WORD_BYTES
      addi      cursor, cursor, WORD_BYTES
    endloop
    addi      twiddle_pointer, twiddle_pointer, 3 * WORD_BYTES
    addi      cursor, cursor, HALF_BYTES - 2 * WORD_BYTES
  endloop

  addi      cursor, poly, 0
  li        twiddle_pointer, _inner_twiddles
  loopi     16
    load_subtree
    addi      twiddle_pointer, twiddle_pointer, SUBTREE_WORDS * WORD_BYTES
    bn.lid    lower_index, 0(cursor)
    bn.lid    upper_index, WORD_BYTES(cursor)
    .for layer, 0, 4
      .if layer > 0
        regroup   layer
      .endif
      multiply_fraction products, upper, twiddles, 1 << layer, 1, 8 >> layer
      bn.sub    upper, lower, products
      bn.add    lower, lower, products
    .endr
    to_integers lower, lower
    to_integers upper, upper
    bn.sid    lower_index, 0(cursor++)
    bn.sid    upper_index, 0(cursor++)
  endloop
  ret
.endroutine

/* The first half of a Gentleman-Sande butterfly. The difference gets a bias, to be multiplied. */
.macro sum_and_difference sum, difference, a, b
  bn.sub    \difference, \b, \a
  bn.add    \difference, \difference, bias
  bn.add    \sum, \a, \b
.endm

/**
 * The inverse NTT in place (FIPS 204, Algorithm 42), of fractions that have a factor -2^-64.
 *
 * A sum doubles the noise. After four layers, the sums are multiplied too: that applies the scale,
 * and clears the noise half-way. The input may have noise of up to 3 units.
 *
 * @param[in,out] x11 poly: fractions[1] -> poly[1] in [0, Q), secret
 * @category arithmetic
 * clobbered registers: x2 to x7, w0 to w15, w20 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine _inverse_ntt
  jal       x1, _begin_transform

  addi      cursor, poly, 0
  li        twiddle_pointer, _inner_twiddles + 15 * SUBTREE_WORDS * WORD_BYTES
  loopi     16
    load_subtree
    addi      twiddle_pointer, twiddle_pointer, -SUBTREE_WORDS * WORD_BYTES
    bn.lid    lower_index, 0(cursor)
    bn.lid    upper_index, WORD_BYTES(cursor)
    .for layer, 3, 0, -1
      sum_and_difference lower, products, lower, upper
      multiply_fraction upper, products, twiddles, (2 << layer) - 1, -1, 8 >> layer
      regroup   layer
    .endr
    sum_and_difference lower, products, lower, upper
    bn.add    lower, lower, bias
    multiply_fraction lower, lower, scalars, TIMES_SCALE
    multiply_fraction upper, products, twiddles, 0
    bn.sid    lower_index, 0(cursor++)
    bn.sid    upper_index, 0(cursor++)
  endloop

  /* Each layer pairs neighbours, and puts their results four words apart. */
  addi      cursor, poly, 0
  li        twiddle_pointer, _middle_twiddles + 5 * WORD_BYTES
  loopi     2
    loopi     2
      move_column bn.lid
      loopi     3
        bn.lid    twiddle_index, 0(twiddle_pointer)
        addi      twiddle_pointer, twiddle_pointer, -WORD_BYTES
        .for i, 0, 4
          sum_and_difference w(column + i), w(products + i), w(column + 2 * i), w(column + 2 * i + 1)
        .endr
        .for i, 0, 4
          multiply_fraction w(column + 4 + i), w(products + i), twiddles, 3 - i
        .endr
      endloop
      move_column bn.sid
      addi      twiddle_pointer, twiddle_pointer, 3 * WORD_BYTES
      addi      cursor, cursor, WORD_BYTES
    endloop
    addi      twiddle_pointer, twiddle_pointer, -3 * WORD_BYTES
    addi      cursor, cursor, HALF_BYTES - 2 * WORD_BYTES
  endloop

  addi      cursor, poly, 0
  loopi     HALF_BYTES / WORD_BYTES
    bn.lid    lower_index, 0(cursor)
    bn.lid    upper_index, HALF_BYTES(cursor)
    sum_and_difference lower, products, lower, upper
    multiply_fraction upper, products, scalars, TIMES_ZETA_1_SCALED
    .irp word, lower, upper
      bn.add    \word, \word, bias
      to_integers \word, \word
    .endr
    bn.sid    upper_index, HALF_BYTES(cursor)
    bn.sid    lower_index, 0(cursor++)
  endloop
  ret
.endroutine
