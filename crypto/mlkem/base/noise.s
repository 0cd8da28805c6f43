/* SPDX-License-Identifier: Apache-2.0 */
/* SamplePolyCBD (FIPS 203, Algorithm 8). */

.include "fraction.inc"
.include "fields.inc"
.include "canonical.inc"

.alias noise, w3
.alias total, w4

/* A table made by noise_constants, after its field masks. */
.alias low_bits, w19     /* the lowest of every eta bits */
.alias low_groups, w20   /* the low eta bits of each field */
.alias etas, w21         /* eta in each field */
.alias offset, w22       /* Q - eta in each lane */

.macro noise_constants eta
  .set each_field, ((1 << 32 * \eta) - 1) / ((1 << 2 * \eta) - 1)
  .wide ((1 << 32 * \eta) - 1) / ((1 << \eta) - 1)
  .wide ((1 << \eta) - 1) * each_field
  .wide \eta * each_field
  lanes     Q - \eta
  field_masks 2 * \eta
.endm

/* out = SamplePolyCBD(bytes), and `out` advances. The macro `finish` is given each word first, with
 * Q + the coefficients in its lanes. */
.macro sample_words out, bytes, eta, finish=_as_it_is
  .if \eta == 2
    load_words low_bits, 7, _mlkem_noise_constants_2
  .else
    load_words low_bits, 7, _mlkem_noise_constants_3
  .endif
  cut_chunks \bytes, 2 * \eta
  li        x2, noise
  loopi     CHUNKS
    /* Each field becomes eta + (ones in the low eta bits) - (ones in the high). */
    load_chunk
    bn.and    w1, chunk, low_bits
    .for bit, 1, \eta
      bn.rshi   w2, wzero, chunk >> bit
      bn.and    w2, w2, low_bits
      bn.add    w1, w1, w2
    .endr
    bn.rshi   w2, wzero, w1 >> \eta
    bn.and    w2, w2, low_groups
    bn.and    w1, w1, low_groups
    bn.add    chunk, w1, etas
    bn.sub    chunk, chunk, w2

    .rept 2
      next_fields noise, 2 * \eta
      bn.add    noise, noise, offset
      \finish   noise
      bn.sid    x2, 0(\out++)
    .endr
  endloop
.endm

/**
 * NTT(SamplePolyCBD) with ETA1 (FIPS 203, Algorithms 8 and 9).
 *
 * @param[in]  x10 bytes: bytes[ETA1_BYTES], secret
 * @param[out] x11 out: ntt[1] in [0, Q), secret
 * @uses _mlkem_chunks
 * @category sampling
 * clobbered registers: x2 to x5, x10, x11, w0 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine mlkem_noise_ntt
  .alias bytes, x10
  .alias out, x11

  sample_words out, bytes, ETA1
  addi      x10, out, -POLY_BYTES
  jal       x0, mlkem_ntt
.endroutine

.macro add_to_f wd
  to_fractions \wd, \wd
  bn.lid    x3, 0(f)
  bn.add    \wd, \wd, total
.endm

/**
 * Add SamplePolyCBD with ETA2 (FIPS 203, Algorithm 8). x10 and the constants of fraction.inc are
 * left ready for the next step.
 *
 * @param[in,out] x10 f: sum[1], secret
 * @param[in]     x13 bytes: bytes[ETA2_BYTES], secret
 * @uses _mlkem_chunks
 * @category sampling
 * clobbered registers: x2 to x4, x10, w0 to w4, w19 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine mlkem_add_noise
  .alias f, x10
  .alias bytes, x13

  load_fraction_constants
  li        x3, total
  sample_words f, bytes, ETA2, add_to_f
  addi      f, f, -SUM_BYTES
  ret
.endroutine

.irp eta, 2, 3
/**
 * SamplePolyCBD with ETA, as a canonical polynomial.
 *
 * @param[out] x10 out: u32[N] in [0, Q), secret
 * @param[in]  x11 bytes: bytes[64 * ETA], secret
 * @uses _mlkem_chunks
 * @category sampling
 * clobbered registers: x2 to x4, x10, w0 to w3, w15 to w25, ACC
 * clobbered flag groups: FG0
 */
.routine mlkem_canonical_cbd_\eta
  .equ ETA, \eta
  .alias out, x10
  .alias bytes, x11

  begin_modular
  sample_words out, bytes, ETA, reduce_once
  ret
.endroutine

.table _mlkem_noise_constants_\eta
  noise_constants \eta
.endtable
.endr
