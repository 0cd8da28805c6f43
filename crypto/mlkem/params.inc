/* SPDX-License-Identifier: Apache-2.0 */
/* The ML-KEM parameter sets (FIPS 203, Tables 2 and 3). */

.equ N, 256
.equ Q, 3329
.equ ZETA, 17  /* a primitive 256th root of unity modulo Q */

.if PARAMETER_SET == 512
  .equ K, 2
  .equ ETA1, 3
  .equ DU, 10
  .equ DV, 4
.elseif PARAMETER_SET == 768
  .equ K, 3
  .equ ETA1, 2
  .equ DU, 10
  .equ DV, 4
.elseif PARAMETER_SET == 1024
  .equ K, 4
  .equ ETA1, 2
  .equ DU, 11
  .equ DV, 5
.else
  .error "PARAMETER_SET must be 512, 768 or 1024"
.endif
.equ ETA2, 2

/* Seeds, hashes, the message and the shared secret are one 32-byte word each. */
.equ SYMBOL_BYTES, 32
.equ SEED_BYTES, 2 * SYMBOL_BYTES  /* d, z */
.equ M_BYTES, SYMBOL_BYTES
.equ SS_BYTES, SYMBOL_BYTES

/* SampleNTT takes the column of A in its first index byte and the row in its second. */
.equ NEXT_COLUMN, 1
.equ NEXT_ROW, 256

/* The input of SamplePolyCBD. */
.equ ETA1_BYTES, 64 * ETA1
.equ ETA2_BYTES, 64 * ETA2

/* One polynomial after ByteEncode with 12, DU and DV bits, and a vector of the first kind. */
.equ ENCODED_BYTES, N * 12 / 8
.equ U_BYTES, N * DU / 8
.equ V_BYTES, N * DV / 8
.equ VECTOR_BYTES, K * ENCODED_BYTES

/* ek = t, rho */
.equ EK_RHO, VECTOR_BYTES
.equ EK_BYTES, EK_RHO + SYMBOL_BYTES

/* dk = s, ek, H(ek), z */
.equ DK_EK, VECTOR_BYTES
.equ DK_HASH, DK_EK + EK_BYTES
.equ DK_Z, DK_HASH + SYMBOL_BYTES
.equ DK_BYTES, DK_Z + SYMBOL_BYTES

/* ct = u, v */
.equ CT_V, K * U_BYTES
.equ CT_BYTES, CT_V + V_BYTES
