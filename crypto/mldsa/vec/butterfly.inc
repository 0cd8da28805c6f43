/* SPDX-License-Identifier: Apache-2.0 */
/* What the transforms of vec/ and star/ share. Each names a register of its own `term`. */

.include "lanes.inc"

.alias a, x10
.alias twiddle_row, x3

/* wd = ws times a twiddle: a whole register, or one lane of it. */
.macro times wd, ws, twiddle, lane=-1
  .if (\lane) < 0
    bn.mulvm.8s \wd, \ws, w(\twiddle)
  .else
    bn.mulvml.8s \wd, \ws, w(\twiddle), \lane
  .endif
.endm

/* (u, v) = (u + z v, u - z v), with no reduction. */
.macro butterfly u, v, twiddle, lane=-1, product=times
  \product  term, w(\v), \twiddle, \lane
  bn.subv.8s w(\v), w(\u), term
  bn.addv.8s w(\u), w(\u), term
.endm

/* In a table: factor * zetas[index]^power (FIPS 204, Appendix B), in Montgomery form. */
.macro zeta index, power, factor=1
  .word (\factor) * modpow(ZETA, (\power) * bitrev(\index, 8) % (2 * N), Q) * MONTGOMERY % Q
.endm
