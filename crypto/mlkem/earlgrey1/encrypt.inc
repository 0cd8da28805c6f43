/* SPDX-License-Identifier: Apache-2.0 */
/* The end of K-PKE.Encrypt, which the last phases of encapsulation and decapsulation share. */

.include "zetas.inc"

.alias index, x18

/* Return with polynomial `index` of u, or v if that is K (FIPS 203, Algorithm 14, lines 19 to 23). */
.macro encrypt_row
  unpack    packed, poly, 1
  call_1    mlkem_intt, poly
  li        x13, noise_bytes
  li        x2, K
  beq       index, x2, last
  call_2    mlkem_finish_u, poly, compressed
  ret
last:
  call_3    mlkem_finish_v, poly, compressed, message
  ret
.endm

.section .bss
.input packed
.input message
.buffer message, M_BYTES
.input noise_bytes  /* cutting them into chunks does not overtake them */
.overlay noise_bytes, chunk_words + PACKED_BYTES - ETA2_BYTES, ETA2_BYTES
.overlay compressed, poly, U_BYTES

.section .text
