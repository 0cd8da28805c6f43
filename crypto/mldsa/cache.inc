/* SPDX-License-Identifier: Apache-2.0 */
/* How many entries of the matrix A signing keeps between attempts: as many as DMEM has room for.
 *
 * The sums follow the map in images/sign.s. If they fall short, the assembler refuses the image.
 */

.include "backend.inc"
.include "series.inc"
.include "status.inc"

/* The tables and small buffers of the code that all back ends share. */
.equ SHARED_DATA_BYTES, (SECRET_BITS == 4 ? 15 : 30) * WORD_BYTES

/* The three words are `mode`, `status` and `msg_len`. */
.equ SIGN_INPUT_BYTES, SK_BYTES + SEED_BYTES + MSG_MAX_BYTES + DIGEST_BYTES
.equ SIGN_DATA_BYTES, SIGN_INPUT_BYTES + ALIGNED_SIG_BYTES + 3 * WORD_BYTES + SHARED_DATA_BYTES
.ifdef HASH_HAS_SERIES
  .equ SIGN_SECRETS_BYTES, HASH_SERIES_BYTES
.else
  .equ SIGN_SECRETS_BYTES, (L + K) * SECRET_BYTES
.endif
.equ SIGN_SCRATCH_BYTES, (K + 2) * POLY_BYTES + SIGN_SECRETS_BYTES + SEED_BYTES + 2 * DIGEST_BYTES

.equ SCRATCHPAD_BYTES, DMEM_BYTES - VISIBLE_BYTES
.equ FREE_LOW_BYTES, VISIBLE_BYTES - SIGN_DATA_BYTES - BACKEND_DATA_BYTES - HASH_DATA_BYTES
.equ FREE_HIGH_BYTES, SCRATCHPAD_BYTES - SIGN_SCRATCH_BYTES - BACKEND_SCRATCH_BYTES - HASH_SCRATCH_BYTES

.equ CACHE_ENTRY_BYTES, 3 * N  /* 24 bits a coefficient */
.equ CACHE_HIGH_ENTRIES, min(K * L, FREE_HIGH_BYTES / CACHE_ENTRY_BYTES)
.equ CACHE_LOW_ENTRIES, min(K * L - CACHE_HIGH_ENTRIES, max(0, FREE_LOW_BYTES / CACHE_ENTRY_BYTES))
.equ CACHE_ENTRIES, CACHE_HIGH_ENTRIES + CACHE_LOW_ENTRIES

/* Defined if attempts after the first take mldsa_mask_product, in place of going column by column. */
.ifdef FUSED_KERNELS
  .if CACHE_ENTRIES == K * L && K == L
    .equ WHOLE_PRODUCT, 1
  .endif
.endif
