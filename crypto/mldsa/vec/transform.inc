/* SPDX-License-Identifier: Apache-2.0 */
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
 *
 * bn.mulvm is a Montgomery product without its final subtraction. It takes any lane that is not
 * negative, so where a difference could be, 8 Q is added first.
 */

.include "butterfly.inc"

.alias twiddles, w16      /* to w22 */
.alias term, w23

/* The lanes of eighth_roots. */
.equ SQUARE, 0
.equ COSINE, 1
.equ SINE, 2

/* wd = 8 Q in each lane, from any ws whose lanes are in (0, Q). It saves a word of DMEM. */
.macro make_offset wd, ws
  bn.subvm.8s \wd, wzero, \ws
  bn.addv.8s \wd, \wd, \ws
  bn.shv.8s \wd, \wd << 3
.endm

/* Register `to` = u + v and the next = u - v, with no reduction. */
.macro sum_and_difference to, u, v
  bn.addv.8s w(\to), w(\u), w(\v)
  bn.subv.8s w(\to + 1), w(\u), w(\v)
.endm

/* The values of x0 + x1 X + x2 X^2 + x3 X^3 at r, -r, r^3 and -r^3, for r^4 = -1, in place:
 *
 *   (x0 + r^2 x2) +- (r x1 + r^3 x3)        (x0 - r^2 x2) +- (r^3 x1 + r x3)
 *
 * The two on the right are (x1 + x3) COSINE +- (x1 - x3) SINE, so two layers take three products, not
 * four. That is Winograd's step in his DFT of eight points. x0 to x3 are the registers from `first`
 * on, and `roots` holds eighth_roots. Changes the four registers from `spare` on. */
.macro odd_values first, spare, roots, product=times
  sum_and_difference \spare, \first + 1, \first + 3
  \product  w(\spare), w(\spare), \roots, COSINE
  \product  w(\spare + 1), w(\spare + 1), \roots, SINE
  sum_and_difference \spare + 2, \spare, \spare + 1
  butterfly \first, \first + 2, \roots, SQUARE, \product
  .for half, 0, 2
    bn.subv.8s w(\first + 2 * half + 1), w(\first + 2 * half), w(\spare + 2 + half)
    bn.addv.8s w(\first + 2 * half), w(\first + 2 * half), w(\spare + 2 + half)
  .endr
.endm

/* Lanes SQUARE, COSINE and SINE: r^2, (r + r^3) / 2 and (r - r^3) / 2 for r = ZETA^(64 sign), each
 * times `factor` and then in [least, least + Q). */
.macro eighth_roots sign, factor=MONTGOMERY, least=0
  .set ROOT, modpow(ZETA, (\sign) * N / 4 % (2 * N), Q)
  .set CUBE, modpow(ROOT, 3, Q)
  .irp root, ROOT * ROOT, (ROOT + CUBE) * modinv(2, Q), (ROOT - CUBE) * modinv(2, Q)
    .word (((\root) * (\factor) - (\least)) % Q + (\least)) % (1 << 32)
  .endr
.endm

/* A layer's zetas start at 2^layer, and go by the index bits above its own. These are for b5, b4 and
 * b3, where the lanes hold 1, 2 and 3 of those bits. */
.macro middle_twiddles sign
  .irp shift, 2, 1, 0
    .for register_bit, 0, 2
      .for lane, 0, 8
        zeta      (16 >> \shift) + 2 * (lane >> \shift) + register_bit, \sign
      .endr
    .endr
  .endr
.endm
