/* SPDX-License-Identifier: Apache-2.0 */
/* The public kernels of ML-KEM: set-up and arithmetic. The other poly_*.s files have the rest.
 *
 * They take and give canonical polynomials: N 32-bit words in [0, Q), in the order of FIPS 203 and
 * with no scale. An output may take the place of an input. See docs/library.md.
 */

.include "params.inc"
.include "canonical.inc"

/**
 * Zero w31 and load MOD, from any state of the registers. All other kernels need both.
 *
 * @category control
 * clobbered registers: x2, w31, MOD
 * clobbered flag groups: none
 */
.routine mlkem_poly_init
  bn.xor    wzero, wzero, wzero, FG1
  jal       x0, mlkem_init
.endroutine

.irp transform, ntt, intt
/**
 * NTT or NTT^-1, in place (FIPS 203, Algorithms 9 and 10).
 *
 * @param[in,out] x10 a: u32[N] in [0, Q), secret
 * @category arithmetic
 * clobbered registers: x2 to x6, x10 to x15, w0 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine mlkem_poly_\transform
  jal       x0, mlkem_canonical_\transform
.endroutine
.endr

/**
 * MultiplyNTTs (FIPS 203, Algorithm 11).
 *
 * @param[out] x10 out: u32[N] in [0, Q), secret
 * @param[in]  x11 a: u32[N] in [0, Q), secret
 * @param[in]  x12 b: u32[N] in [0, Q), secret
 * @category arithmetic
 * clobbered registers: x2 to x7, x10 to x13, w0 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine mlkem_poly_multiply
  jal       x0, mlkem_pointwise
.endroutine

.irp operation, add, subtract
/**
 * a + b or a - b, in either domain.
 *
 * @param[out] x10 out: u32[N] in [0, Q), secret
 * @param[in]  x11 a: u32[N] in [0, Q), secret
 * @param[in]  x12 b: u32[N] in [0, Q), secret
 * @category arithmetic
 * clobbered registers: x2, x10 to x12, w0, w1, w15 to w18, ACC
 * clobbered flag groups: FG0
 */
.routine mlkem_poly_\operation
  begin_modular
  li        x2, w1
  loopi     N / 8
    bn.lid    x0, 0(x11++)
    bn.lid    x2, 0(x12++)
    \operation\()_modular w0, w0, w1
    bn.sid    x0, 0(x10++)
  endloop
  ret
.endroutine
.endr
