/* SPDX-License-Identifier: Apache-2.0 */

/* K-PKE (FIPS 203, Section 5) in two shares. The steps are those of ../pke.s.
 *
 * Transforms, and products with a public factor, are linear: the back end's kernels run on one share
 * and then on the other. A row of A is sampled once for both.
 */

.include "hash.inc"
.include "masked.inc"

/* The distance between the shares of `vector`. */
.equ VECTOR_SHARE, K * NTT_BYTES

.macro start_noise nonce
  bn.addi   w0, wzero, \nonce
  jal       x1, _mlkem_masked_prf_start
.endm

/* The shares at `out` = SamplePolyCBD of the PRF that start_noise began */
.macro sample_noise eta, out, distance
  point_to_shares \out, \distance
  .if \eta == 2
    jal       x1, mlkem_masked_noise_2
  .else
    jal       x1, mlkem_masked_noise_3
  .endif
.endm

.macro start_matrix index
  li        x10, ek + EK_RHO
  bn.addi   w0, wzero, \index
  jal       x1, mlkem_xof_start
.endm

/* One share of work = (the K entries of A from `index` on, `step` apart) . vector */
.macro matrix_product share, index, step
  li        x11, _mlkem_masked_vector + \share * VECTOR_SHARE
  li        x12, _mlkem_masked_work + \share * POLY_BYTES
  .if \share == 0
    li        x10, ek + EK_RHO
    bn.addi   w0, wzero, \index
    bn.addi   w1, wzero, \step
    jal       x1, mlkem_matrix_product
  .else
    li        x10, _mlkem_matrix_entries
    jal       x1, _mlkem_multiply_entries
  .endif
.endm

/* One share of work = NTT^-1(ByteDecode12(key) . vector) */
.macro key_product share, key, vector
  li        x10, \key
  li        x11, \vector
  li        x12, _mlkem_masked_work + \share * POLY_BYTES
  jal       x1, mlkem_key_product
  inverse_ntt \share
.endm

.macro inverse_ntt share
  li        x10, _mlkem_masked_work + \share * POLY_BYTES
  jal       x1, mlkem_intt
.endm

/* work = ByteEncode(Compress(work + noise)) in XOR shares, for u, v or m */
.macro compress what
  point_to_shares _mlkem_masked_work, POLY_BYTES
  li        x12, _mlkem_masked_noise
  li        x13, _mlkem_masked_noise + POLY_BYTES
  jal       x1, mlkem_masked_compress_\what
.endm

/**
 * Start PRF(coins, nonce).
 *
 * @param[in]  w0 nonce: wide, public
 * @param[in]  _mlkem_masked_coins: bytes[PAIR_BYTES], secret
 * @category hashing
 * clobbered registers: x2, x10 to x12
 * clobbered flag groups: none
 */
.routine _mlkem_masked_prf_start
  hash_begin SHAKE256
  point_to_shares _mlkem_masked_coins
  li        x12, 1
  jal       x1, masked_absorb
  hash_last w0, 1
  ret
.endroutine

/* Passes of for_each_share, on polynomial i. */

.macro transform_vector share
  li        x10, _mlkem_masked_vector + \share * VECTOR_SHARE + i * NTT_BYTES
  jal       x1, mlkem_ntt
.endm

.macro make_s share
  transform_vector \share
  li        x10, _mlkem_masked_vector + \share * VECTOR_SHARE + i * NTT_BYTES
  li        x11, dk_s + \share * VECTOR_BYTES + i * ENCODED_BYTES
  jal       x1, mlkem_encode
.endm

.macro multiply_row share
  matrix_product \share, i * NEXT_ROW, NEXT_COLUMN
  .if \share == 0
    start_noise K + i
  .endif
.endm

/* The encoding replaces the start of the product. */
.macro add_e share
  li        x10, _mlkem_masked_noise + \share * POLY_BYTES
  jal       x1, mlkem_ntt
  li        x10, _mlkem_masked_work + \share * POLY_BYTES
  addi      x11, x10, 0
  li        x12, _mlkem_masked_noise + \share * POLY_BYTES
  jal       x1, mlkem_encode_sum
.endm

.macro multiply_column share
  matrix_product \share, i * NEXT_COLUMN, NEXT_ROW
  .if \share == 0
    start_noise K + i
  .endif
  inverse_ntt \share
.endm

.macro multiply_t share
  key_product \share, ek, _mlkem_masked_vector + \share * VECTOR_SHARE
.endm

.macro multiply_s share
  key_product \share, dk_s + \share * VECTOR_BYTES, _mlkem_masked_vector
.endm

/* vector = noise 0 to K - 1, each then put through `pass`. This starts the first entry of A. */
.macro sample_vector pass
  start_noise 0
  .for i, 0, K
    sample_noise ETA1, _mlkem_masked_vector + i * NTT_BYTES, VECTOR_SHARE
    .if i + 1 < K
      start_noise i + 1
    .else
      start_matrix 0
    .endif
    for_each_share \pass
  .endr
.endm

/**
 * K-PKE.KeyGen (FIPS 203, Algorithm 13) after its first line: `ek` has rho, and `coins` sigma.
 *
 * @param[in,out] ek: bytes[EK_BYTES], public
 * @param[out]    dk_s: bytes[2 * VECTOR_BYTES], secret
 * @uses _mlkem_masked_vector, _mlkem_masked_work, _mlkem_masked_noise
 * @category control
 * clobbered registers: x2 to x17, w0 to w28, ACC, MOD
 * clobbered flag groups: FG0
 */
.routine mlkem_masked_pke_keygen
  sample_vector make_s

  /* t[i] = A[i] . s + NTT(noise K + i) */
  .for i, 0, K
    for_each_share multiply_row
    sample_noise ETA1, _mlkem_masked_noise, POLY_BYTES
    .if i + 1 < K
      start_matrix (i + 1) * NEXT_ROW
    .endif
    for_each_share add_e
    point_to_shares _mlkem_masked_work, POLY_BYTES
    li        x12, ek + i * ENCODED_BYTES
    jal       x1, mlkem_masked_open_t
  .endr
  ret
.endroutine

/* K-PKE.Encrypt (FIPS 203, Algorithm 14) of `message` with `coins`. Whenever `work` holds a
 * polynomial of the ciphertext, the macro `take` gets its place in `ct` and its length. */
.macro encrypt message, take
  sample_vector transform_vector

  /* u[i] = NTT^-1((column i of A) . y) + noise K + i */
  .for i, 0, K
    for_each_share multiply_column
    sample_noise ETA2, _mlkem_masked_noise, POLY_BYTES
    .if i + 1 < K
      start_matrix (i + 1) * NEXT_COLUMN
    .else
      start_noise 2 * K
    .endif
    compress  u
    \take     ct + i * U_BYTES, U_BYTES
  .endr

  /* v = NTT^-1(t . y) + noise 2K + Decompress1(m) */
  for_each_share multiply_t
  point_to_shares _mlkem_masked_noise, POLY_BYTES
  li        x12, \message
  jal       x1, mlkem_masked_noise_message
  compress  v
  \take     ct + CT_V, V_BYTES
.endm

/**
 * Open a polynomial of the ciphertext.
 *
 * @param[in]  x10 part_0: bytes[WORD_BYTES * words], secret
 * @param[in]  x11 part_1: bytes[WORD_BYTES * words], secret
 * @param[in]  x12 words: u32 in [1, DU], public
 * @param[out] x13 part: bytes[WORD_BYTES * words], public
 * @category packing
 * clobbered registers: x2, x10, x11, x13, w0 to w2
 * clobbered flag groups: FG0
 */
.routine _mlkem_masked_open_ciphertext
  loop      x12
    load_shares w0, 0(x10++), 0(x11++)
    masked_open w2, w0, "encapsulation's ciphertext is public"
    li        x2, w2
    bn.sid    x2, 0(x13++)
  endloop
  ret
.endroutine

.macro open_part place, bytes
  point_to_shares _mlkem_masked_work, POLY_BYTES
  li        x12, \bytes / WORD_BYTES
  li        x13, \place
  jal       x1, _mlkem_masked_open_ciphertext
.endm

/**
 * ct = K-PKE.Encrypt(ek, m, coins)
 *
 * @param[in]  ek: bytes[EK_BYTES], public
 * @param[in]  m: bytes[PAIR_BYTES], secret
 * @param[out] ct: bytes[CT_BYTES], public
 * @uses _mlkem_masked_vector, _mlkem_masked_work, _mlkem_masked_noise
 * @category control
 * clobbered registers: x2 to x17, w0 to w28, ACC, MOD
 * clobbered flag groups: FG0
 */
.routine mlkem_masked_pke_encrypt
  encrypt   m, open_part
  ret
.endroutine

.macro compare_part place, bytes
  .for verdict, 0, VERDICTS
    point_to_shares _mlkem_masked_work, POLY_BYTES
    li        x12, \bytes / WORD_BYTES
    li        x13, _mlkem_masked_matches + verdict * PAIR_BYTES
    li        x14, \place
    jal       x1, masked_match
  .endr
.endm

/**
 * Compare ct with K-PKE.Encrypt(ek, decrypted, coins), of which nothing is opened.
 *
 * @param[in]  ek: bytes[EK_BYTES], public
 * @param[in]  ct: bytes[CT_BYTES], public
 * @param[in]  _mlkem_masked_decrypted: bytes[PAIR_BYTES], secret
 * @param[out] _mlkem_masked_matches: bytes[VERDICTS * PAIR_BYTES], secret
 * @uses _mlkem_masked_vector, _mlkem_masked_work, _mlkem_masked_noise
 * @category control
 * clobbered registers: x2 to x17, x27, w0 to w28, ACC, MOD
 * clobbered flag groups: FG0
 */
.routine mlkem_masked_pke_reencrypt
  .for verdict, 0, VERDICTS
    li        x13, _mlkem_masked_matches + verdict * PAIR_BYTES
    jal       x1, masked_match_begin
  .endr
  encrypt   _mlkem_masked_decrypted, compare_part
  ret
.endroutine

/**
 * K-PKE.Decrypt (FIPS 203, Algorithm 15). u is public, so it is transformed once.
 *
 * @param[in]  dk_s: bytes[2 * VECTOR_BYTES], secret
 * @param[in]  ct: bytes[CT_BYTES], public
 * @param[out] _mlkem_masked_decrypted: bytes[PAIR_BYTES], secret
 * @uses _mlkem_masked_vector, _mlkem_masked_work, _mlkem_masked_noise
 * @category control
 * clobbered registers: x2 to x17, w0 to w28, ACC, MOD
 * clobbered flag groups: FG0
 */
.routine mlkem_masked_pke_decrypt
  .for i, 0, K
    li        x10, ct + i * U_BYTES
    li        x11, _mlkem_masked_vector + i * NTT_BYTES
    jal       x1, mlkem_decompress_u
    transform_vector 0
  .endr

  /* m = Compress1(NTT^-1(s . NTT(u)) - v) */
  for_each_share multiply_s
  point_to_shares _mlkem_masked_noise, POLY_BYTES
  li        x12, ct + CT_V
  jal       x1, mlkem_masked_subtrahend
  compress  m
  copy_shares _mlkem_masked_work, POLY_BYTES, _mlkem_masked_decrypted
  ret
.endroutine

.section .scratchpad
.buffer _mlkem_masked_vector, 2 * VECTOR_SHARE   /* s or y; or u, in the place of share 0 */
.buffer _mlkem_masked_work, 2 * POLY_BYTES
.overlay _mlkem_masked_noise, _mlkem_matrix_entries, 2 * POLY_BYTES  /* once a row is done with */
.buffer _mlkem_masked_coins, PAIR_BYTES          /* sigma or r */
.buffer _mlkem_masked_decrypted, PAIR_BYTES
.buffer _mlkem_masked_matches, VERDICTS * PAIR_BYTES
