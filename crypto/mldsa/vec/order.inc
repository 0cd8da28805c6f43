/* SPDX-License-Identifier: Apache-2.0 */
/* Where the coefficients of a polynomial lie, in vec/ and star/. It is 32 words of eight lanes.
 *
 *   poly    Coefficient 64 g + 8 l + k is in lane l of word 4 k + g. So in the eight words of a
 *           group g each lane holds eight neighbours, and shifts within lanes pack them.
 *   ntt     Coefficient 8 w + l is in lane l of word w: the order in which A is sampled.
 *   accum   Like ntt.
 */

.include "params.inc"

.equ POLY_ORDER, 0x21076543
.equ NTT_ORDER, 0x76543210
.equ ACCUM_ORDER, NTT_ORDER

.equ GROUPS, 4
.equ GROUP_WORDS, POLY_WORDS / GROUPS
.equ GROUP_STRIDE, GROUPS * WORD_BYTES  /* from one word of a group to the next */

.equ SPLIT_BITS, W1_VALUES == 16 ? 19 : 18
.equ SPLIT_OFFSET, GAMMA2
