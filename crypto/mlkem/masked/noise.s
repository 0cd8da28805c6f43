/* SPDX-License-Identifier: Apache-2.0 */

/* SamplePolyCBD (FIPS 203, Algorithm 8), from the PRF's XOR shares to shares modulo Q.
 *
 * With the second half of a coefficient's 2 ETA bits inverted, their ones are the coefficient plus
 * ETA. They are counted in place, for a word of coefficients at once: each half by an AND, and the
 * two halves by the accelerator's adder. Each count then moves to a lane of its own, for B2A.
 */

.include "lanes.inc"
.include "mai.inc"
.include "masked.inc"
.include "streams.inc"

.alias noise_0_index, x3
.alias noise_1_index, x4
.alias zero_index, x5
.alias out_0, x10
.alias out_1, x11

.alias counts, w0      /* pairs */
.alias noise, w2
.alias bits, w4
.alias t, w6
.alias count, w8
.alias message, w10
.alias ab, noise
.alias ac, t

/* A table made by noise_constants. */
.alias inverter, w12
.alias count_mask, w13
.alias half_mask, w14
.alias powers, w15
.alias bias, w16
.alias message_powers, w17

/* Lane i of `powers` moves the i-th count of another lane to the top, as a product. */
.macro noise_constants eta, offset
  lanes     \eta == 2 ? 0xcccccccc : 0xe38e38
  lanes     \eta == 2 ? 0x55555555 : 0x249249
  lanes     \eta == 2 ? 0x33333333 : 0x1c71c7
  .for i, 0, 8
    .word     1 << 29 - (\eta == 2 ? 4 * i : 6 * (i % 4) + 3 * (i / 4))
  .endr
  lanes     \offset
.endm

/* Read the PRF for the next 64 coefficients, or 32 if eta is 3, and count. Eight counts are then in
 * each lane, or in each even lane. The first EARLY_LANES were read during the previous addition. If
 * eta is 3, a block ends with them, and KMAC permutes while the counts are converted. */
.macro count_ones eta
  .if \eta == 3
    .assert SHAKE256_LANES % 3 == EARLY_LANES, "a block must end before this poll"
    hash_block
  .endif
  hash_shift_shares bits, (\eta == 2 ? 4 : 3) - EARLY_LANES
  .if \eta == 3
    .for share, 0, 2
      bn.unpk   w(bits + share), wzero, w(bits + share), 64
      nop
    .endr
  .endif
  bn.xor    bits, bits, inverter

  /* The ones among the bits a, b and c of each half, where c is 0 if eta is 2. The low bit of that
   * is a ^ b ^ c, and the high bit is ((a ^ b) & (a ^ c)) ^ a. */
  .for share, 0, 2
    bn.shv.8s w(ab + share), w(bits + share) >> 1
    bn.xor    w(ab + share), w(ab + share), w(bits + share), FG\share
    bn.and    w(ab + share), w(ab + share), count_mask, FG\share
    .if \eta == 3
      bn.shv.8s w(ac + share), w(bits + share) >> 2
      bn.xor    w(ac + share), w(ac + share), w(bits + share), FG\share
    .endif
    bn.and    w(ac + share), w((\eta == 3 ? ac : bits) + share), count_mask, FG\share
    bn.and    w(bits + share), w(bits + share), count_mask, FG\share
    nop
  .endr
  masked_and counts, ab, ac
  .for share, 0, 2
    bn.xor    w(counts + share), w(counts + share), w(bits + share), FG\share
    bn.shv.8s w(counts + share), w(counts + share) << 1
    bn.xor    w(counts + share), w(counts + share), w(ab + share), FG\share
    .if \eta == 3
      bn.xor    w(ac + share), w(ac + share), w(bits + share), FG\share
      bn.xor    w(counts + share), w(counts + share), w(ac + share), FG\share
    .endif

    bn.shv.8s w(t + share), w(counts + share) >> \eta
    bn.and    w(t + share), w(t + share), half_mask, FG\share
    bn.and    w(counts + share), w(counts + share), half_mask, FG\share
    nop
  .endr

  /* The ones in both halves. */
  mai_write counts, 0
  mai_write t, 1
  mai_start MAI_ADD
  hash_shift_shares bits, EARLY_LANES
  mai_wait
  mai_read  counts

  .if \eta == 3
    /* The four counts of an odd lane go between those of the lane below. */
    .for share, 0, 2
      bn.and    w(counts + share), w(counts + share), half_mask, FG\share
      bn.rshi   w(t + share), wzero, w(counts + share) >> 32 - 3
      bn.xor    w(counts + share), w(counts + share), w(t + share), FG\share
      nop
    .endr
  .endif
.endm

/* count = the next eight counts, or twice those plus the next bits of the message. The bit below a
 * count of up to 4 is the top of another, whose shares cancel. */
.macro next_counts
  .for share, 0, 2
    bn.mulvl.8s w(count + share), powers, w(counts + share), 0
    bn.shv.8s   w(count + share), w(count + share) >> 29 - WITH_MESSAGE
    bn.rshi     w(counts + share), wzero, w(counts + share) >> 256 / WORDS_AT_ONCE
    .if WITH_MESSAGE
      bn.mulvl.8s w(t + share), message_powers, w(message + share), 0
      bn.shv.8s   w(t + share), w(t + share) >> 31
      bn.rshi     w(message + share), wzero, w(message + share) >> 8
      bn.xor      w(count + share), w(count + share), w(t + share), FG\share
    .endif
    .if share == 0
      nop
    .endif
  .endr
.endm

.macro store_noise
  bn.wsrr     w(noise), MAI_RES_S0
  bn.subvm.8s w(noise), w(noise), bias
  bn.sid      noise_0_index, 0(out_0++)
  bn.sid      zero_index, masked_sink(x0)
  bn.wsrr     w(noise + 1), MAI_RES_S1
  bn.addvm.8s w(noise + 1), w(noise + 1), wzero  /* B2A may leave Q in this share */
  bn.sid      noise_1_index, 0(out_1++)
.endm

.macro sample eta, constants, with_message=0
  .equ WITH_MESSAGE, \with_message
  .equ WORDS_AT_ONCE, \eta == 2 ? 8 : 4
  .equ EARLY_LANES, \eta - 1
  mai_assert_b2a Q, (2 * \eta << WITH_MESSAGE) + WITH_MESSAGE

  load_words inverter, 5 + WITH_MESSAGE, \constants
  li        noise_0_index, noise
  li        noise_1_index, noise + 1
  li        zero_index, wzero
  hash_block
  hash_shift_shares bits, EARLY_LANES
  loopi     POLY_BYTES / WORD_BYTES / WORDS_AT_ONCE
    count_ones \eta
    mai_stream MAI_B2A, WORDS_AT_ONCE, count, next_counts, store_noise
  endloop
  hash_end
.endm

.irp eta, 2, 3
.table _mlkem_masked_noise_constants_\eta
  noise_constants \eta, \eta
.endtable

/**
 * SamplePolyCBD with that eta, from the PRF that was started last. This ends its session.
 *
 * @param[out] x10 out_0: poly[1] in [0, Q), secret
 * @param[out] x11 out_1: poly[1] in [0, Q), secret
 * @uses masked_sink
 * @category sampling
 * clobbered registers: x2 to x5, x10, x11, w0 to w9, w12 to w16, ACC
 * clobbered flag groups: FG0
 */
.routine mlkem_masked_noise_\eta
  sample    \eta, _mlkem_masked_noise_constants_\eta
  ret
.endroutine
.endr

.table _mlkem_masked_message_constants
  noise_constants ETA2, 2 * ETA2
  .for i, 0, 8
    .word     1 << 31 - i
  .endr
.endtable

/**
 * Twice (SamplePolyCBD + Decompress1(m)), with ETA2. Decompress1(1) is 1/2 modulo Q, so this is
 * 2 e + m: the message bit goes below the count, and one conversion does for both.
 *
 * @param[out] x10 out_0: poly[1] in [0, Q), secret
 * @param[out] x11 out_1: poly[1] in [0, Q), secret
 * @param[in]  x12 m: bytes[PAIR_BYTES], secret
 * @uses masked_sink
 * @category sampling
 * clobbered registers: x2 to x5, x10, x11, w0 to w17, ACC
 * clobbered flag groups: FG0
 */
.routine mlkem_masked_noise_message
  load_shares message, 0(x12), SYMBOL_BYTES(x12)
  sample    ETA2, _mlkem_masked_message_constants, with_message=1
  ret
.endroutine
