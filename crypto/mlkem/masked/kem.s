/* SPDX-License-Identifier: Apache-2.0 */

/* ML-KEM (FIPS 203, Sections 6 and 7) in two shares, with its checks against skipped instructions,
 * on the buffers that the files in images/ declare. docs/masking.md explains both.
 */

.include "calls.inc"
.include "masked.inc"
.include "sideload.inc"
.include "streams.inc"

.macro expect_equal left, right
  li        x10, \left
  li        x11, \right
  li        x12, 1
  jal       x1, masked_expect_equal
.endm

.macro absorb_shares word, distance=SYMBOL_BYTES
  point_to_shares \word, \distance
  li        x12, 1
  jal       x1, masked_absorb
.endm

/* Store the two words of G's output in shares: the first at `first`, the second as the coins. */
.macro read_g first
  li        x13, 0
  point_to_shares \first
  li        x12, 1
  jal       x1, masked_squeeze
  point_to_shares _mlkem_masked_coins
  jal       x1, masked_squeeze
  hash_end
.endm

/* (key, coins) = G(message || key_hash) */
.macro derive_key key, message, key_hash
  hash_begin SHA3_512
  absorb_shares \message
  absorb    \key_hash, SYMBOL_BYTES
  hash_last wzero, 0
  read_g    \key
.endm

.macro start_key_hash
  li        x10, ek
  jal       x1, mlkem_h_start
.endm

.macro summarize_key
  li        x13, _mlkem_masked_first_summary
  jal       x1, mlkem_masked_summarize_key
.endm

.macro check_key
  li        x16, _mlkem_masked_first_summary
  jal       x1, mlkem_masked_check_key
.endm

/**
 * ML-KEM.KeyGen_internal (FIPS 203, Algorithm 16).
 *
 * @param[in]  seed: bytes[2 * SEED_BYTES], secret
 * @param[out] dk: bytes[KEY_BYTES], secret
 * @uses _mlkem_masked_key
 * @category control
 * clobbered registers: x2 to x17, w0 to w28, ACC, MOD
 * clobbered flag groups: FG0
 */
.routine _mlkem_masked_keygen_once
  /* (rho, sigma) = G(d || k) */
  hash_begin SHA3_512
  absorb_shares seed, SEED_BYTES
  bn.addi   w0, wzero, K
  hash_last w0, 1
  jal       x1, mlkem_init
  copy_shares seed + SYMBOL_BYTES, SEED_BYTES, dk_z
  read_g    _mlkem_masked_key

  li        x10, _mlkem_masked_key
  load_shares w0, 0(x10), SYMBOL_BYTES(x10)
  masked_open w2, w0, "rho is part of the encapsulation key"
  store_words w2, 1, ek + EK_RHO, x0
  jal       x1, masked_barrier

  jal       x1, mlkem_masked_pke_keygen
  start_key_hash
  store_words wzero, 1, ek_hash, x0  /* or a first run's hash could stand in for a stray one */
  digest    ek_hash, SYMBOL_BYTES
  ret
.endroutine

/**
 * Generate a key. Unless `mode` has MODE_ONCE, do it twice, and fail if the keys differ.
 *
 * @param[in]  seed: bytes[2 * SEED_BYTES], secret
 * @param[out] dk: bytes[KEY_BYTES], secret
 * @uses mode, _mlkem_masked_first_summary
 * @category control
 * clobbered registers: x2 to x17, x27, w0 to w28, ACC, MOD
 * clobbered flag groups: FG0
 */
.routine mlkem_masked_keygen
  .ifndef WITHOUT_SECOND_RUN
    if_mode   MODE_ONCE, once
    jal       x1, _mlkem_masked_keygen_once
    summarize_key
    jal       x1, _mlkem_masked_keygen_once
    check_key
    checkpoint
    ret
  .endif
once:
  jal       x1, _mlkem_masked_keygen_once
  checkpoint
  ret
.endroutine

/* The last 16 bytes that are hashed with the key manager's 48: the set's name, padded with zeros. */
.table _mlkem_masked_label
  .zero     16
  .byte     0x4d, 0x4c, 0x2d, 0x4b, 0x45, 0x4d, 0x2d  /* "ML-KEM-" */
  .irp power, 1000, 100, 10, 1
    .if PARAMETER_SET >= \power
      .byte     0x30 + PARAMETER_SET / \power % 10
    .endif
  .endr
.endtable

/**
 * seed = SHAKE256(the key manager's key || label)
 *
 * @param[out] seed: bytes[2 * SEED_BYTES], secret
 * @category hashing
 * clobbered registers: x2, x10 to x13, w0 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine _mlkem_masked_derive_seed
  .alias key, w0
  .alias label, w2

  hash_begin SHAKE256
  sideload_read key, L
  hash_word_shares key
  load_words label, 1, _mlkem_masked_label
  sideload_read key, H
  bn.xor    key, key, label
  hash_word_shares key
  hash_last wzero, 0
  point_to_shares seed, SEED_BYTES
  li        x12, SEED_BYTES / WORD_BYTES
  jal       x1, masked_digest
  jal       x1, masked_barrier
  ret
.endroutine

/**
 * Generate the key that belongs to the key manager's. Do all of it twice, and fail if they differ.
 *
 * @param[out] dk: bytes[KEY_BYTES], secret
 * @uses _mlkem_masked_first_summary
 * @category control
 * clobbered registers: x2 to x17, x27, w0 to w28, ACC, MOD
 * clobbered flag groups: FG0
 */
.routine mlkem_masked_keygen_sideloaded
  jal       x1, _mlkem_masked_derive_seed
  jal       x1, _mlkem_masked_keygen_once
  summarize_key
  jal       x1, _mlkem_masked_derive_seed
  jal       x1, _mlkem_masked_keygen_once
  check_key
  checkpoint
  ret
.endroutine

/**
 * The modulus check and ML-KEM.Encaps_internal (FIPS 203, Section 7.2 and Algorithm 17).
 *
 * @param[in]  ek: bytes[EK_BYTES], public
 * @param[in]  m: bytes[PAIR_BYTES], secret
 * @param[out] ct: bytes[CT_BYTES], public
 * @param[out] ss: bytes[PAIR_BYTES], secret
 * @uses _mlkem_masked_key_hash
 * @category control
 * clobbered registers: x2 to x17, w0 to w28, ACC, MOD
 * clobbered flag groups: FG0
 */
.routine _mlkem_masked_encaps_once
  .alias valid, x11

  start_key_hash
  jal       x1, mlkem_init
  li        x10, ek
  jal       x1, mlkem_check_modulus
  beq       valid, x0, refuse
  digest    _mlkem_masked_key_hash, SYMBOL_BYTES

  derive_key ss, m, _mlkem_masked_key_hash
  jal       x1, mlkem_masked_pke_encrypt
  ret

refuse:
  li        x10, STATUS_BAD_EK
  jal       x1, image_fail
  ret
.endroutine

/**
 * Encapsulate. Unless `mode` has MODE_ONCE, do it twice, and fail if the results differ.
 *
 * @param[in]  ek: bytes[EK_BYTES], public
 * @param[in]  m: bytes[PAIR_BYTES], secret
 * @param[out] ct: bytes[CT_BYTES], public
 * @param[out] ss: bytes[PAIR_BYTES], secret
 * @uses mode, _mlkem_masked_first_ct, _mlkem_masked_key
 * @category control
 * clobbered registers: x2 to x17, x27, w0 to w28, ACC, MOD
 * clobbered flag groups: FG0
 */
.routine mlkem_masked_encaps
  .ifndef WITHOUT_SECOND_RUN
    if_mode   MODE_ONCE, once
    jal       x1, _mlkem_masked_encaps_once
    bne       failure, x0, done
    copy      ct, _mlkem_masked_first_ct, CT_BYTES
    copy_shares ss, SYMBOL_BYTES, _mlkem_masked_key
    jal       x1, _mlkem_masked_encaps_once
    jal       x1, masked_barrier  /* a share that strayed to `wzero` would equal its own error */
    compare   ct, _mlkem_masked_first_ct, CT_BYTES
    jal       x1, masked_expect_zero
    expect_equal ss, _mlkem_masked_key
    checkpoint
    ret
  .endif
once:
  jal       x1, _mlkem_masked_encaps_once
  checkpoint
done:
  ret
.endroutine

/**
 * Start J(z || ct). masked_digest reads it.
 *
 * @param[in]  dk_z: bytes[PAIR_BYTES], secret
 * @param[in]  ct: bytes[CT_BYTES], public
 * @category hashing
 * clobbered registers: x2, x10 to x12
 * clobbered flag groups: none
 */
.routine _mlkem_masked_j_start
  hash_begin SHAKE256
  absorb_shares dk_z
  absorb    ct, CT_BYTES
  hash_last wzero, 0
  ret
.endroutine

.macro read_j copy
  point_to_shares _mlkem_masked_rejection_keys + \copy * PAIR_BYTES
  li        x12, 1
  jal       x1, masked_digest
.endm

/**
 * The hash check and ML-KEM.Decaps_internal (FIPS 203, Section 7.3 and Algorithm 18). The key gets
 * new masks first. A whole run makes DECAPS_STEPS of `progress`.
 *
 * The two selections are in series. Were they compared, the status would tell whether one accepted.
 *
 * @param[in,out] dk: bytes[KEY_BYTES], secret
 * @param[in]     ct: bytes[CT_BYTES], public
 * @param[out]    ss: bytes[PAIR_BYTES], secret
 * @uses _mlkem_masked_key_hash, _mlkem_masked_key, _mlkem_masked_rejection_keys,
 *   _mlkem_masked_first_summary
 * @category control
 * clobbered registers: x2 to x17, x27, w0 to w28, ACC, MOD
 * clobbered flag groups: FG0
 */
.routine mlkem_masked_decaps
  start_key_hash
  jal       x1, mlkem_init
  .ifndef WITHOUT_KEY_CHECK
    summarize_key
  .endif
  digest    _mlkem_masked_key_hash, SYMBOL_BYTES
  .rept TESTS
    compare   _mlkem_masked_key_hash, ek_hash, SYMBOL_BYTES
    csrrs     x2, FG0, x0
    andi      x2, x2, 8  /* Z */
    beq       x2, x0, refuse
  .endr
  jal       x1, mlkem_masked_refresh_key

  jal       x1, _mlkem_masked_j_start
  jal       x1, mlkem_masked_pke_decrypt
  read_j    0
  derive_key _mlkem_masked_key, _mlkem_masked_decrypted, _mlkem_masked_key_hash
  jal       x1, mlkem_masked_pke_reencrypt

  .ifndef WITHOUT_SECOND_J
    jal       x1, _mlkem_masked_j_start
  .endif

  /* Implicit rejection. Only the last result may be where the host can read it. */
  .for verdict, 0, VERDICTS
    li        x11, _mlkem_masked_key
    li        x12, _mlkem_masked_rejection_keys
    li        x13, _mlkem_masked_matches + verdict * PAIR_BYTES
    jal       x1, masked_select
  .endr
  .ifndef WITHOUT_SECOND_J
    read_j    1
    expect_equal _mlkem_masked_rejection_keys, _mlkem_masked_rejection_keys + PAIR_BYTES
  .endif
  copy_shares _mlkem_masked_key, SYMBOL_BYTES, ss
  .ifndef WITHOUT_READ_BACK
    expect_equal ss, _mlkem_masked_key
  .endif

  .ifndef WITHOUT_KEY_CHECK
    check_key
  .endif
  ret

refuse:
  li        x10, STATUS_BAD_DK
  jal       x1, image_fail
  ret
.endroutine

.section .bss
.buffer _mlkem_masked_first_ct, CT_BYTES
.buffer _mlkem_masked_key_hash, SYMBOL_BYTES

.section .scratchpad
.buffer _mlkem_masked_key, PAIR_BYTES             /* the first half of G's output */
.buffer _mlkem_masked_rejection_keys, 2 * PAIR_BYTES
.buffer _mlkem_masked_first_summary, SUMMARY_BYTES
