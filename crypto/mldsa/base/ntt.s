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

.include "bits.inc"
.include "fraction.inc"

.alias poly, x10
.alias cursor, x3
.alias twiddle_pointer, x4
.alias lower_index, x5
.alias upper_index, x6
.alias twiddle_index, x7

.alias lower, w0
.alias upper, w1
.alias column, w0     /* to w7: in the middle pass, words whose coefficients are 16 apart */
.alias products, w8   /* to w11 */
.alias twiddles, w12  /* to w15 */
.alias first_layer, w20

.equ HALF_BYTES, POLY_BYTES / 2
.equ SUBTREE_WORDS, 4

/* Quarter words of `first_layer`: the NTT's factor for each half, and the inverse's twiddle. */
.equ LOWER_FACTOR, 0
.equ UPPER_FACTOR, 1
.equ INVERSE_FACTOR, 2

.macro zeta_of node
  scaled_fraction_of modpow(ZETA, bitrev(\node, 8), Q)
.endm

.table _first_layer
  fraction_of NTT_SCALE
  fraction_of NTT_SCALE * modpow(ZETA, bitrev(1, 8), Q)
  zeta_of   1
.endtable

.table _fraction_constants
  repeated  0xffffffff, 64
  repeated  0xffffffff >> SCALED_SHIFT << SCALED_SHIFT, 64
  lanes     0x3fffff
  lanes     0xff
  lanes     FRACTION_BIAS
  lanes     0x7fffff
  repeated  (1 << 64) - 1, 128
  .wide (1 << 128) - 1
.endtable

/* A word for each of the three layers from nodes 2 and 3: the twiddles of four butterflies. */
.table _middle_twiddles
  .for node, 2, 4
    .for layer, 0, 3
      .for butterfly, 0, 4
        zeta_of   (node << layer) + butterfly % (1 << layer)
      .endr
    .endr
  .endr
.endtable

/* The 15 twiddles of each subtree in layers, after a factor of 1. */
.table _inner_twiddles
  .for node, 16, 32
    zeta_of   0
    .for layer, 0, 4
      .for block, 0, 1 << layer
        zeta_of   (node << layer) + block
      .endr
    .endr
  .endr
.endtable

/**
 * Load the constants and the register numbers that both transforms use.
 *
 * @category arithmetic
 * clobbered registers: x2, x5 to x7, w20 to w28
 * clobbered flag groups: none
 */
.routine _begin_transform
  load_words first_layer, 1, _first_layer
  load_fraction_constants
  li        lower_index, lower
  li        upper_index, upper
  li        twiddle_index, twiddles
  ret
.endroutine

/* Regroup `lower` and `upper` between layer `layer` of a subtree and the one above, either way, so
 * that the partners of each butterfly are in the same lane. */
.macro regroup layer
  exchange_lanes lower, upper, 8 >> (\layer)
.endm

/**
 * The NTT in place (FIPS 204, Algorithm 41), times NTT_SCALE.
 *
 * The first layer turns integers into fractions and adds the bias, which every later sum and
 * difference inherits. A layer adds less than 2.5 units of noise.
 *
 * @param[in,out] x10 poly: poly[1] in [0, 1 << 32) -> ntt[1] in [0, Q), secret
 * @category arithmetic
 * clobbered registers: x2 to x7, w0 to w15, w20 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine ntt
  jal       x1, _begin_transform

  addi      cursor, poly, 0
  loopi     HALF_BYTES / WORD_BYTES
    bn.lid    upper_index, HALF_BYTES(cursor)
    bn.lid    lower_index, 0(cursor)
    multiply_integers lower, lower, first_layer, LOWER_FACTOR
    multiply_integers products, upper, first_layer, UPPER_FACTOR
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
      load_words column, 8, 0, cursor, 2 * WORD_BYTES
      loopi     3
        bn.lid    twiddle_index, 0(twiddle_pointer++)
        .for i, 0, 4
          multiply_fractions w(products + i), w(column + 4 + i), twiddles, i
        .endr
        .for i, 3, -1, -1
          bn.sub    w(column + 2 * i + 1), w(column + i), w(products + i)
          bn.add    w(column + 2 * i), w(column + i), w(products + i)
        .endr
      endloop
      store_words column, 8, 0, cursor, 2 * WORD_BYTES
      addi      twiddle_pointer, twiddle_pointer, -3 * WORD_BYTES
      addi      cursor, cursor, WORD_BYTES
    endloop
    addi      twiddle_pointer, twiddle_pointer, 3 * WORD_BYTES
    addi      cursor, cursor, HALF_BYTES - 2 * WORD_BYTES
  endloop

  addi      cursor, poly, 0
  li        twiddle_pointer, _inner_twiddles
  loopi     16
    load_words twiddles, SUBTREE_WORDS, 0, twiddle_pointer
    addi      twiddle_pointer, twiddle_pointer, SUBTREE_WORDS * WORD_BYTES
    bn.lid    lower_index, 0(cursor)
    bn.lid    upper_index, WORD_BYTES(cursor)
    .for layer, 0, 4
      .if layer > 0
        regroup   layer
      .endif
      multiply_fractions products, upper, twiddles, 1 << layer, 1, 8 >> layer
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
 * The inverse NTT in place (FIPS 204, Algorithm 42). Its input is already divided by N.
 *
 * A sum doubles the noise, which starts within ACCUM_NOISE. Three layers take it near the limit,
 * so the third multiplies its sums by 1, which clears it. That is enough for the other five.
 *
 * @param[in,out] x10 poly: accum[1] -> poly[1] in [0, Q), secret
 * @category arithmetic
 * clobbered registers: x2 to x7, w0 to w15, w20 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine intt
  jal       x1, _begin_transform

  addi      cursor, poly, 0
  li        twiddle_pointer, _inner_twiddles + 15 * SUBTREE_WORDS * WORD_BYTES
  loopi     16
    load_words twiddles, SUBTREE_WORDS, 0, twiddle_pointer
    addi      twiddle_pointer, twiddle_pointer, -SUBTREE_WORDS * WORD_BYTES
    bn.lid    lower_index, 0(cursor)
    bn.lid    upper_index, WORD_BYTES(cursor)
    .for layer, 3, -1, -1
      sum_and_difference lower, products, lower, upper
      multiply_fractions upper, products, twiddles, (2 << layer) - 1, -1, 8 >> layer
      .if layer == 1
        bn.add    lower, lower, bias
        multiply_fractions lower, lower, twiddles, 0
      .endif
      .if layer > 0
        regroup   layer
      .endif
    .endr
    bn.sid    lower_index, 0(cursor++)
    bn.sid    upper_index, 0(cursor++)
  endloop

  /* Each layer pairs neighbours, and puts their results four words apart. */
  addi      cursor, poly, 0
  li        twiddle_pointer, _middle_twiddles + 5 * WORD_BYTES
  loopi     2
    loopi     2
      load_words column, 8, 0, cursor, 2 * WORD_BYTES
      loopi     3
        bn.lid    twiddle_index, 0(twiddle_pointer)
        addi      twiddle_pointer, twiddle_pointer, -WORD_BYTES
        .for i, 0, 4
          .set pair, column + 2 * i
          sum_and_difference w(column + i), w(products + i), w(pair), w(pair + 1)
        .endr
        .for i, 0, 4
          multiply_fractions w(column + 4 + i), w(products + i), twiddles, 3 - i
        .endr
      endloop
      store_words column, 8, 0, cursor, 2 * WORD_BYTES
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
    multiply_fractions upper, products, first_layer, INVERSE_FACTOR
    .irp word, lower, upper
      bn.add    \word, \word, bias
      to_integers \word, \word
    .endr
    bn.sid    upper_index, HALF_BYTES(cursor)
    bn.sid    lower_index, 0(cursor++)
  endloop
  ret
.endroutine
