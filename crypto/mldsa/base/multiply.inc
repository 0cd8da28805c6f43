/* From products of integers to fractions, without a reduction.
 *
 * With k = -x / Q mod 2^64, k * Q + x is a multiple r * 2^64. So k is the fraction of
 * r = x / 2^64 mod Q in units of 2^-64, short by x / Q of them. A product that is shifted to the
 * top of ACC is reduced modulo 2^64 for free.
 */

.include "fraction.inc"
.include "table.inc"

.alias inverses, w19  /* the table _inverses */
.equ MINUS_INVERSE, 0
.equ MINUS_256_INVERSES, 1

.macro load_inverses
  load_table inverses, _inverses, 1
  load_table even_lanes, _fraction_constants, 1
.endm

/* Shift the top `bits` of x * inverses.factor mod 2^64 into the bottom of wd. Changes `temp`. */
.macro shift_in_fraction wd, x, factor, bits, temp
  bn.mulqacc.wo.z \temp, \x, inverses.(\factor), 192
  bn.rshi   \wd, \wd, \temp >> (256 - \bits)
.endm
