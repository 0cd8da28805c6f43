/* SPDX-License-Identifier: Apache-2.0 */
/* The uses of SHAKE256 that more than one operation has. */

.include "params.inc"
.include "message.inc"

/**
 * tr = H(pk, 64) (FIPS 204, Algorithms 6 and 8).
 *
 * @param[in]  pk: bytes[PK_BYTES], secret
 * @param[out] x12 tr: bytes[DIGEST_BYTES], secret
 * @category hashing
 * clobbered registers: x2, x10, x11, w0
 * clobbered flag groups: none
 */
.routine mldsa_hash_public_key
  .alias tr, x12

  hash_begin SHAKE256
  absorb    pk, PK_BYTES
  hash_last wzero, 0
  addi      x10, tr, 0
  li        x11, DIGEST_BYTES / WORD_BYTES
  jal       x1, hash_digest
  ret
.endroutine

/**
 * If `mode` has MODE_MU, take the host's mu as the message representative.
 *
 * @param[in]  mode: bytes[4], public
 * @param[out] x10 taken: u32 in [0, 1], public
 * @uses mu, representative
 * @category control
 * clobbered registers: x2, x11, x12
 * clobbered flag groups: none
 */
.routine mldsa_take_external_mu
  .alias taken, x10

  la        x2, mode
  lw        taken, 0(x2)
  andi      taken, taken, MODE_MU
  beq       taken, x0, done
  copy      mu, representative, DIGEST_BYTES
  li        taken, 1
done:
  ret
.endroutine

/**
 * The message representative mu = H(tr || M', 64) (FIPS 204, Algorithms 7 and 8).
 *
 * Sets `failure` instead if `msg_len` is too large. Of `msg`, it reads only the words that hold
 * that many bytes.
 *
 * @param[in]  x12 tr: bytes[DIGEST_BYTES], secret
 * @param[in]  msg_len: bytes[4], public
 * @uses msg, representative
 * @category hashing
 * clobbered registers: x2, x3, x10, x11, w0
 * clobbered flag groups: none
 */
.routine mldsa_hash_message
  branch_if_too_long too_long
  hash_message
  ret

too_long:
  li        x10, STATUS_BAD_MSG_LEN
  jal       x1, image_fail
  ret
.endroutine

/**
 * Begin c~ = H(mu || w1Encode(w1)). The rows of w1 follow as they are computed.
 *
 * @param[in]  representative: bytes[DIGEST_BYTES], secret
 * @category hashing
 * clobbered registers: x10, x11
 * clobbered flag groups: none
 */
.routine mldsa_hash_commitment_begin
  hash_begin SHAKE256
  absorb    representative, DIGEST_BYTES
  ret
.endroutine

/**
 * Start the output of H(seed || IntegerToBytes(counter, 2)), for ExpandS and ExpandMask.
 *
 * @param[in]  x10 seed: bytes[DIGEST_BYTES], secret
 * @param[in]  x11 counter: u32 in [0, 1 << 16), public
 * @uses mldsa_transfer_word
 * @category hashing
 * clobbered registers: x2, x3
 * clobbered flag groups: none
 */
.routine mldsa_hash_seed_and_counter
  .alias seed_in, x10
  .alias counter, x11

  /* Each word is fetched while KMAC takes in the one before. */
  hash_begin SHAKE256
  li        x2, w30
  bn.lid    x2, 0(seed_in)
  hash_word w30
  bn.lid    x2, WORD_BYTES(seed_in)
  hash_word w30
  li        x3, wzero
  bn.sid    x3, mldsa_transfer_word(x0)
  la        x3, mldsa_transfer_word
  sw        counter, 0(x3)
  bn.lid    x2, 0(x3)
  hash_last w30, 2
  ret
.endroutine

/* Carries public values between the wide and the 32-bit registers. */
.section .bss
.buffer mldsa_transfer_word, WORD_BYTES
