/* SPDX-License-Identifier: Apache-2.0 */
/* K-PKE, the encryption scheme inside ML-KEM (FIPS 203, Section 5).
 *
 * Polynomials belong to the back end; docs/mlkem.md lists its routines. Each hash is started one
 * step before its output is needed, so that KMAC permutes while the kernel in between runs. Long
 * messages go in by hash_pump, a block after each step.
 */

.include "series.inc"
.include "params.inc"
.include "backend.inc"

/* The seeds of the matrix and of the noise, and two addresses, which the macros below use. */
.alias rho, x18
.alias noise_seed, x19
.alias noise_bytes, x23
.alias work, x24

.macro point_to_buffers
  li        noise_bytes, _mlkem_noise_bytes
  li        work, _mlkem_work
.endm

.macro start_prf nonce
  addi      x10, noise_seed, 0
  bn.addi   w0, wzero, \nonce
  jal       x1, mlkem_prf_start
.endm

/* Store the output of the PRF that start_prf began at `noise_bytes`. */
.macro read_prf eta
  addi      x10, noise_bytes, 0
  .if (\eta) == ETA2
    li        x11, ETA2_BYTES / WORD_BYTES
    jal       x1, hash_digest
  .else
    jal       x1, mlkem_prf_read_eta1
  .endif
.endm

/* draw_noise comes before the `count` polynomials of noise, of which the first `with_eta1` have ETA1.
 * After start_noise and read_noise, `noise_bytes` points to the PRF's output for that nonce. */
.ifdef HASH_HAS_SERIES
  /* Sessions are cheaper in a series, so all the noise is drawn first, and the matrix follows. */
  .equ NOISE_BUFFERS, 2 * K + 1

  .macro draw_noise count, with_eta1
    hash_series SHAKE256, ETA1_BYTES > SHAKE256_LANES * LANE_BYTES ? 2 : 1
    .for nonce, 0, \count
      .if nonce == 4 && ETA1 != ETA2
        hash_series_end  /* from here on one block is enough */
      .endif
      start_prf nonce
      li        noise_bytes, _mlkem_noise_bytes + nonce * ETA1_BYTES
      read_prf  nonce < \with_eta1 ? ETA1 : ETA2
    .endr
  .endm

  .macro start_noise nonce
    .set STARTED_NONCE, \nonce
  .endm

  .macro read_noise eta
    li        noise_bytes, _mlkem_noise_bytes + STARTED_NONCE * ETA1_BYTES
  .endm
.else
  .equ NOISE_BUFFERS, 1

  .macro draw_noise count, with_eta1
  .endm

  .macro start_noise nonce
    start_prf \nonce
  .endm

  .macro read_noise eta
    read_prf  \eta
  .endm
.endif

/* out = NTT(SamplePolyCBD_eta1(noise_bytes)) */
.macro noise_ntt out
  addi      x10, noise_bytes, 0
  li        x11, \out
  jal       x1, mlkem_noise_ntt
.endm

.macro start_matrix index
  addi      x10, rho, 0
  bn.addi   w0, wzero, \index
  jal       x1, mlkem_xof_start
.endm

/* _mlkem_work = (the K entries of A from `index` on, `step` apart) . _mlkem_ntt_vector.
 * start_matrix has begun the first entry. */
.macro matrix_product index, step
  addi      x10, rho, 0
  li        x11, _mlkem_ntt_vector
  addi      x12, work, 0
  bn.addi   w0, wzero, \index
  bn.addi   w1, wzero, \step
  jal       x1, mlkem_matrix_product
.endm

/* _mlkem_work = ByteDecode12(key) . _mlkem_ntt_vector */
.macro key_product key
  addi      x10, \key, 0
  li        x11, _mlkem_ntt_vector
  addi      x12, work, 0
  jal       x1, mlkem_key_product
.endm

.macro inverse_ntt
  addi      x10, work, 0
  .ifdef FAST_KERNELS
    jal       x1, mlkem_fast_intt
  .else
    jal       x1, mlkem_intt
  .endif
.endm

/* Encode _mlkem_work + SamplePolyCBD_eta2(noise_bytes) as u or v, at `offset`. */
.macro finish what, offset
  addi      x10, work, 0
  addi      x11, ciphertext, \offset
  addi      x13, noise_bytes, 0
  jal       x1, mlkem_finish_\what
.endm

/**
 * K-PKE.KeyGen (FIPS 203, Algorithm 13). It also begins H(ek_pke), which hash_drain completes.
 *
 * @param[in]  x10 d: bytes[SYMBOL_BYTES], secret
 * @param[out] x20 ek_pke: bytes[EK_BYTES], secret
 * @param[out] x21 dk_pke: bytes[VECTOR_BYTES], secret
 * @uses _mlkem_g_output, _mlkem_noise_bytes, _mlkem_ntt_vector, _mlkem_ntt_error, _mlkem_work
 * @category control
 * clobbered registers: x2 to x19, x23, x24, x26, x27, w0 to w28, ACC, MOD
 * clobbered flag groups: FG0
 */
.routine mlkem_pke_keygen
  .alias ek_pke, x20
  .alias dk_pke, x21

  /* (rho, sigma) = G(d || k) */
  jal       x1, mlkem_g_seed_start
  li        x10, _mlkem_g_output
  li        x11, 2
  jal       x1, hash_digest
  li        noise_seed, _mlkem_g_output + SYMBOL_BYTES
  draw_noise 2 * K, 2 * K
  start_noise 0
  point_to_buffers

  li        x2, w0
  bn.lid    x2, -SYMBOL_BYTES(noise_seed)
  .declassify w0, "rho is part of the encapsulation key"
  addi      rho, ek_pke, EK_RHO
  bn.sid    x2, 0(rho)

  /* s = NTT(noise 0 to K - 1) */
  .for i, 0, K
    read_noise ETA1
    start_noise i + 1
    noise_ntt _mlkem_ntt_vector + i * NTT_BYTES
  .endr

  /* t[i] = A[i] . s + NTT(noise K + i) */
  hash_series SHAKE128, ENTRY_BLOCKS, NEXT_COLUMN, K
  .for i, 0, K
    read_noise ETA1
    start_matrix i * NEXT_ROW
    .if i + 1 < K
      noise_ntt _mlkem_ntt_error
      matrix_product i * NEXT_ROW, NEXT_COLUMN
      start_noise K + i + 1
    .else
      /* With the last row of A the hash is free, and the other rows of t can go in. */
      matrix_product i * NEXT_ROW, NEXT_COLUMN
      hash_series_end
      hash_begin SHA3_256
      addi      pump_next, ek_pke, 0
      li        pump_words, i * ENCODED_BYTES / WORD_BYTES
      hash_pump
      noise_ntt _mlkem_ntt_error
      hash_pump
    .endif
    addi      x10, work, 0
    addi      x11, ek_pke, i * ENCODED_BYTES
    li        x12, _mlkem_ntt_error
    jal       x1, mlkem_encode_sum
  .endr
  addi      pump_words, pump_words, (ENCODED_BYTES + SYMBOL_BYTES) / WORD_BYTES
  hash_pump

  .for i, 0, K
    li        x10, _mlkem_ntt_vector + i * NTT_BYTES
    addi      x11, dk_pke, i * ENCODED_BYTES
    jal       x1, mlkem_pumping_encode
  .endr
  ret
.endroutine

/**
 * K-PKE.Encrypt (FIPS 203, Algorithm 14).
 *
 * @param[in]  x18 rho: bytes[SYMBOL_BYTES], public
 * @param[in]  x19 noise_seed: bytes[SYMBOL_BYTES], secret
 * @param[in]  x20 t: bytes[VECTOR_BYTES], secret
 * @param[in]  x21 message: bytes[M_BYTES], secret
 * @param[out] x22 ciphertext: bytes[CT_BYTES], secret
 * @uses _mlkem_noise_bytes, _mlkem_ntt_vector, _mlkem_work
 * @category control
 * clobbered registers: x2 to x17, x23, x24, w0 to w28, ACC, MOD
 * clobbered flag groups: FG0
 */
.routine mlkem_pke_encrypt
  .alias t, x20
  .alias message, x21
  .alias ciphertext, x22

  /* y = NTT(noise 0 to K - 1) */
  draw_noise 2 * K + 1, K
  hash_series SHAKE128, ENTRY_BLOCKS, NEXT_ROW, K
  start_noise 0
  point_to_buffers
  .for i, 0, K
    read_noise ETA1
    .if i + 1 < K
      start_noise i + 1
    .else
      start_matrix 0
    .endif
    noise_ntt _mlkem_ntt_vector + i * NTT_BYTES
  .endr

  /* u[i] = NTT^-1((column i of A) . y) + noise K + i */
  .for i, 0, K
    matrix_product i * NEXT_COLUMN, NEXT_ROW
    start_noise K + i
    inverse_ntt
    read_noise ETA2
    .if i + 1 < K
      start_matrix (i + 1) * NEXT_COLUMN
    .else
      start_noise 2 * K
    .endif
    finish    u, i * U_BYTES
  .endr
  hash_series_end

  /* v = NTT^-1(t . y) + noise 2K + Decompress1(m) */
  read_noise ETA2
  key_product t
  inverse_ntt
  addi      x12, message, 0
  finish    v, CT_V
  ret
.endroutine

/* _mlkem_ntt_vector[i] = NTT(u[i]) */
.macro transform_u i
  addi      x10, ciphertext, \i * U_BYTES
  li        x11, _mlkem_ntt_vector + \i * NTT_BYTES
  jal       x1, mlkem_decompress_u
  hash_pump
  li        x10, _mlkem_ntt_vector + \i * NTT_BYTES
  .ifdef FAST_KERNELS
    jal       x1, mlkem_pumping_ntt
  .else
    jal       x1, mlkem_ntt
    hash_pump
  .endif
.endm

/* Decryption comes in two parts, so that each can hide the hashing of one message. */
.equ EARLY_POLYNOMIALS, K / 2

/**
 * The start of K-PKE.Decrypt (FIPS 203, Algorithm 15), which needs no key. It pumps meanwhile.
 *
 * @param[in]  x22 ciphertext: bytes[CT_BYTES], public
 * @param[in]  x26 pump_next: bytes[WORD_BYTES * pump_words], secret
 * @param[in]  x27 pump_words: u32 in [0, 512], public
 * @uses _mlkem_ntt_vector
 * @category control
 * clobbered registers: x2 to x17, x26, x27, w0 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine mlkem_pke_begin_decrypt
  .alias ciphertext, x22

  .for i, 0, EARLY_POLYNOMIALS
    transform_u i
  .endr
  ret
.endroutine

/**
 * The rest of K-PKE.Decrypt. Meanwhile it absorbs a message to its end, and starts the output.
 *
 * @param[in]  x20 dk_pke: bytes[VECTOR_BYTES], secret
 * @param[out] x21 message: bytes[M_BYTES], secret
 * @param[in]  x22 ciphertext: bytes[CT_BYTES], public
 * @param[in]  x26 pump_next: bytes[WORD_BYTES * pump_words], secret
 * @param[in]  x27 pump_words: u32 in [0, 512], public
 * @uses _mlkem_ntt_vector, _mlkem_work
 * @category control
 * clobbered registers: x2 to x17, x24, x26, x27, w0 to w28, ACC, MOD
 * clobbered flag groups: FG0
 */
.routine mlkem_pke_decrypt
  .alias dk_pke, x20
  .alias message, x21
  .alias ciphertext, x22

  .for i, EARLY_POLYNOMIALS, K
    transform_u i
  .endr

  /* m = Compress1(v - NTT^-1(s . NTT(u))) */
  li        work, _mlkem_work
  key_product dk_pke
  hash_pump
  inverse_ntt
  jal       x1, hash_drain
  hash_last wzero, 0
  addi      x10, work, 0
  addi      x11, message, 0
  addi      x12, ciphertext, CT_V
  jal       x0, mlkem_recover_message
.endroutine

.section .scratchpad
.buffer _mlkem_g_output, 2 * SYMBOL_BYTES   /* (rho, sigma) or (K, r) */
.buffer _mlkem_noise_bytes, NOISE_BUFFERS * ETA1_BYTES
.buffer _mlkem_ntt_vector, K * NTT_BYTES    /* s, y or u */
.buffer _mlkem_ntt_error, NTT_BYTES
.buffer _mlkem_work, POLY_BYTES             /* one product, on its way to being encoded */
