/* SPDX-License-Identifier: Apache-2.0 */

/* The sizes of masked ML-KEM. Share 1 of a value follows its share 0 directly. */

.include "hardening.inc"
.include "params.inc"
.include "backend.inc"

/* A seed, a message or a shared secret in XOR shares. */
.equ PAIR_BYTES, 2 * SYMBOL_BYTES

/* The key: s in two shares modulo Q, each as ByteEncode12; ek; H(ek); z in XOR shares. The host
 * keeps KEY_FORMAT beside a key that it stores. */
.equ KEY_FORMAT, 1
.equ KEY_EK, 2 * VECTOR_BYTES
.equ KEY_HASH, KEY_EK + EK_BYTES
.equ KEY_Z, KEY_HASH + SYMBOL_BYTES
.equ KEY_BYTES, KEY_Z + PAIR_BYTES

.macro key_buffers
  .globl dk
  .buffer dk, KEY_BYTES
  .overlay dk_s, dk, KEY_EK
  .overlay ek, dk + KEY_EK, EK_BYTES
  .overlay ek_hash, dk + KEY_HASH, SYMBOL_BYTES
  .overlay dk_z, dk + KEY_Z, PAIR_BYTES
.endm

/* What tells one key from another, whatever its masks are: see key.s. */
.equ SUMMARY_BYTES, 2 * PAIR_BYTES + SYMBOL_BYTES

/* Decapsulation compares in this many accumulators, and selects by each in turn. */
.ifdef WITHOUT_SECOND_VERDICT
  .equ VERDICTS, 1
.else
  .equ VERDICTS, 2
.endif
.equ DECAPS_STEPS, VERDICTS * (CT_BYTES / WORD_BYTES + 1)

/* x10 and x11 = the two shares of `buffer`, which lie `distance` apart */
.macro point_to_shares buffer, distance=SYMBOL_BYTES
  li        x10, \buffer
  li        x11, \buffer + \distance
.endm

.macro copy_shares source, distance, destination
  point_to_shares \source, \distance
  li        x12, \destination
  load_shares w0, 0(x10), 0(x11)
  store_shares w0, 0(x12), SYMBOL_BYTES(x12)
  jal       x1, masked_barrier
.endm
