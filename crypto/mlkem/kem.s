/* SPDX-License-Identifier: Apache-2.0 */
/* ML-KEM (FIPS 203, Sections 6 and 7), on the buffers that the files in images/ declare. */

.include "calls.inc"
.include "hash.inc"
.include "status.inc"
.include "params.inc"

/* _mlkem_g_output = (K, r) = G(message || key_hash) */
.macro derive_key message, key_hash
  hash_begin SHA3_512
  absorb    \message, M_BYTES
  absorb    \key_hash, SYMBOL_BYTES
  hash_last wzero, 0
  digest    _mlkem_g_output, 2 * SYMBOL_BYTES
.endm

.macro start_pumping message, bytes
  li        pump_next, \message
  li        pump_words, (\bytes) / WORD_BYTES
  hash_pump
.endm

/* out = K-PKE.Encrypt((t, rho), message, r) */
.macro encrypt t, rho, message, out
  li        x18, \rho
  li        x19, _mlkem_g_output + SYMBOL_BYTES
  li        x20, \t
  li        x21, \message
  li        x22, \out
  jal       x1, mlkem_pke_encrypt
.endm

/**
 * ML-KEM.KeyGen_internal (FIPS 203, Algorithm 16).
 *
 * @param[in]  seed: bytes[SEED_BYTES], secret
 * @param[out] ek: bytes[EK_BYTES], secret
 * @param[out] dk: bytes[DK_BYTES], secret
 * @category control
 * clobbered registers: x2 to x21, x23, x24, x26, x27, w0 to w28, ACC, MOD
 * clobbered flag groups: FG0
 */
.routine mlkem_keygen
  jal       x1, mlkem_init
  li        x10, seed
  li        x20, ek
  li        x21, dk
  jal       x1, mlkem_pke_keygen

  jal       x1, hash_drain
  hash_last wzero, 0
  copy      ek, dk + DK_EK, EK_BYTES
  digest    dk + DK_HASH, SYMBOL_BYTES
  copy      seed + SYMBOL_BYTES, dk + DK_Z, SYMBOL_BYTES
  ret
.endroutine

/**
 * The modulus check and ML-KEM.Encaps_internal (FIPS 203, Section 7.2 and Algorithm 17).
 *
 * @param[in]  ek: bytes[EK_BYTES], public
 * @param[in]  m: bytes[M_BYTES], secret
 * @param[out] ct: bytes[CT_BYTES], secret
 * @param[out] ss: bytes[SS_BYTES], secret
 * @uses _mlkem_key_hash, _mlkem_g_output
 * @category control
 * clobbered registers: x2 to x24, w0 to w28, ACC, MOD
 * clobbered flag groups: FG0
 */
.routine mlkem_encaps
  .alias valid, x11

  li        x10, ek
  jal       x1, mlkem_h_start
  jal       x1, mlkem_init
  li        x10, ek
  jal       x1, mlkem_check_modulus
  beq       valid, x0, refuse
  digest    _mlkem_key_hash, SYMBOL_BYTES

  derive_key m, _mlkem_key_hash
  encrypt   ek, ek + EK_RHO, m, ct
  copy      _mlkem_g_output, ss, SS_BYTES
  ret

refuse:
  li        x10, STATUS_BAD_EK
  jal       x0, image_fail
.endroutine

/**
 * The hash check and ML-KEM.Decaps_internal (FIPS 203, Section 7.3 and Algorithm 18).
 *
 * @param[in]  dk: bytes[DK_BYTES], secret
 * @param[in]  ct: bytes[CT_BYTES], public
 * @param[out] ss: bytes[SS_BYTES], secret
 * @uses _mlkem_key_hash, _mlkem_public_rho, _mlkem_decrypted, _mlkem_reencrypted, _mlkem_g_output
 * @category control
 * clobbered registers: x2 to x24, x26, x27, w0 to w28, ACC, MOD
 * clobbered flag groups: FG0
 */
.routine mlkem_decaps
  .alias verdict, w0
  .alias accepted_key, w1
  .alias rejection_key, w2

  hash_begin SHA3_256
  start_pumping dk + DK_EK, EK_BYTES
  jal       x1, mlkem_init
  li        x22, ct
  jal       x1, mlkem_pke_begin_decrypt
  jal       x1, hash_drain
  hash_last wzero, 0
  li        x2, w0
  bn.lid    x2, dk + DK_EK + EK_RHO(x0)
  .declassify w0, "rho is part of the encapsulation key"
  li        x3, _mlkem_public_rho
  bn.sid    x2, 0(x3)
  digest    _mlkem_key_hash, SYMBOL_BYTES

  compare   _mlkem_key_hash, dk + DK_HASH, SYMBOL_BYTES
  bn.not    verdict, wzero, FG1
  bn.sel    verdict, wzero, verdict, FG0.Z
  .declassify verdict, "the status tells whether dk passed the hash check"
  bn.cmp    verdict, wzero
  csrrs     x2, FG0, x0
  andi      x2, x2, 8  /* Z */
  beq       x2, x0, refuse

  /* J(z || c) runs beside the rest of decryption. */
  hash_begin SHAKE256
  absorb    dk + DK_Z, SYMBOL_BYTES
  start_pumping ct, CT_BYTES
  li        x20, dk
  li        x21, _mlkem_decrypted
  jal       x1, mlkem_pke_decrypt
  digest    ss, SS_BYTES

  derive_key _mlkem_decrypted, _mlkem_key_hash
  encrypt   dk + DK_EK, _mlkem_public_rho, _mlkem_decrypted, _mlkem_reencrypted

  /* Implicit rejection: ss keeps J(z || c) unless the ciphertexts are equal. */
  compare   ct, _mlkem_reencrypted, CT_BYTES
  li        x2, accepted_key
  li        x3, _mlkem_g_output
  bn.lid    x2++, 0(x3)
  bn.lid    x2, ss(x0)
  bn.sel    w0, accepted_key, rejection_key, FG0.Z
  bn.sid    x0, ss(x0)
  ret

refuse:
  li        x10, STATUS_BAD_DK
  jal       x0, image_fail
.endroutine

.section .scratchpad
.buffer _mlkem_key_hash, SYMBOL_BYTES
.buffer _mlkem_public_rho, SYMBOL_BYTES
.buffer _mlkem_decrypted, M_BYTES
.buffer _mlkem_reencrypted, CT_BYTES
