/* SPDX-License-Identifier: Apache-2.0 */
/* Key generation: ExpandS. */

.macro entries
  entry     sample
.endm
.include "phase.inc"
.include "params.inc"

.equ LONGEST_BYTES, 4 * SHAKE256_LANES * LANE_BYTES  /* FIPS 204, Appendix C, asks for 481 */

/**
 * One polynomial of s1 or s2, from `length` bytes of its hash (FIPS 204, Algorithm 33).
 *
 * @param[in]  x10 length: u32 in [0, LONGEST_BYTES], public
 * @param[in]  hash_output: bytes[length], secret
 * @param[out] s_nibbles: nibbles[1], secret
 * @param[out] encoded: bytes[S_BYTES], secret
 * @category control
 * clobbered registers: x2 to x15, w0 to w18, ACC
 * clobbered flag groups: FG0
 */
.routine sample
  jal       x1, hash_feed
  li        x12, s_nibbles
  jal       x1, mldsa_secret_sample
  call_2    mldsa_secret_encode, s_nibbles, encoded
  ret
.endroutine

.section .bss
.input hash_output
.buffer hash_output, LONGEST_BYTES
.output s_nibbles
.buffer s_nibbles, NIBBLES_BYTES
.output encoded
.buffer encoded, S_BYTES
