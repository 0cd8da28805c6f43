/* SPDX-License-Identifier: Apache-2.0 */
/* The parameters of ML-DSA (FIPS 204, Tables 1 and 2), and the sizes that follow from them. */

.include "registers.inc"

.equ N, 256
.equ Q, 8380417
.equ ZETA, 1753
.equ D, 13

.if PARAMETER_SET == 44
  .equ K, 4
  .equ L, 4
  .equ ETA, 2
  .equ TAU, 39
  .equ LAMBDA, 128
  .equ GAMMA1_BITS, 17
  .equ GAMMA2, (Q - 1) / 88
  .equ OMEGA, 80
.elseif PARAMETER_SET == 65
  .equ K, 6
  .equ L, 5
  .equ ETA, 4
  .equ TAU, 49
  .equ LAMBDA, 192
  .equ GAMMA1_BITS, 19
  .equ GAMMA2, (Q - 1) / 32
  .equ OMEGA, 55
.elseif PARAMETER_SET == 87
  .equ K, 8
  .equ L, 7
  .equ ETA, 2
  .equ TAU, 60
  .equ LAMBDA, 256
  .equ GAMMA1_BITS, 19
  .equ GAMMA2, (Q - 1) / 32
  .equ OMEGA, 75
.else
  .error "PARAMETER_SET must be 44, 65 or 87"
.endif

.equ GAMMA1, 1 << GAMMA1_BITS
.equ BETA, TAU * ETA
.equ W1_VALUES, (Q - 1) / (2 * GAMMA2)

/* Attempts before signing gives up. With a key from key generation, all fail with probability below
 * 2^-256 (FIPS 204, Appendix C). A made-up t0 can give too many hints nearly every time. */
.equ SIGN_ATTEMPTS, 1000
.assert SIGN_ATTEMPTS * L <= 1 << 16, "the counter of ExpandMask has two bytes"

/* Bits in an encoded coefficient. An encoded polynomial has as many 32-byte words. */
.equ S_BITS, 3 + (ETA == 4)
.equ T0_BITS, D
.equ T1_BITS, 23 - D
.equ Z_BITS, GAMMA1_BITS + 1
.equ W1_BITS, 4 + 2 * (W1_VALUES > 16)

.equ S_BYTES, S_BITS * WORD_BYTES
.equ T0_BYTES, T0_BITS * WORD_BYTES
.equ T1_BYTES, T1_BITS * WORD_BYTES
.equ Z_BYTES, Z_BITS * WORD_BYTES
.equ W1_BYTES, W1_BITS * WORD_BYTES

.equ SEED_BYTES, 32   /* xi, rho, K and rnd */
.equ DIGEST_BYTES, 64 /* rho', rho'', tr and mu */
.equ CTILDE_BYTES, LAMBDA / 4
.equ HINT_BYTES, OMEGA + K

/* pkEncode (Algorithm 22) */
.equ PK_RHO, 0
.equ PK_T1, PK_RHO + SEED_BYTES
.equ PK_BYTES, PK_T1 + K * T1_BYTES

/* skEncode (Algorithm 24) */
.equ SK_RHO, 0
.equ SK_KEY, SK_RHO + SEED_BYTES
.equ SK_TR, SK_KEY + SEED_BYTES
.equ SK_S1, SK_TR + DIGEST_BYTES
.equ SK_S2, SK_S1 + L * S_BYTES
.equ SK_T0, SK_S2 + K * S_BYTES
.equ SK_BYTES, SK_T0 + K * T0_BYTES

/* sigEncode (Algorithm 26). Kernels take whole aligned words, so where c~ ends in the middle of
 * one (ML-DSA-65), z and h are half a word further on while they are worked on. */
.equ SIG_BYTES, CTILDE_BYTES + L * Z_BYTES + HINT_BYTES
.equ CTILDE_WORDS, (CTILDE_BYTES + WORD_BYTES - 1) / WORD_BYTES
.equ HINT_WORDS, (HINT_BYTES + WORD_BYTES - 1) / WORD_BYTES
.equ SIG_IS_ALIGNED, CTILDE_BYTES % WORD_BYTES == 0
.equ ALIGNED_Z, CTILDE_WORDS * WORD_BYTES
.equ ALIGNED_HINT, ALIGNED_Z + L * Z_BYTES
.equ ALIGNED_SIG_BYTES, ALIGNED_HINT + HINT_WORDS * WORD_BYTES

/* Types that all back ends share.
 *
 *   nibbles   a small polynomial (s1, s2 or c): ETA - coefficient in four bits each, in order
 *   hints     one row of h: bit i is the hint for coefficient i
 *   secret    a polynomial of s1 or s2, and
 *   challenge c, as mldsa_small_product takes them
 *   product   c * s + PRODUCT_BIAS in PRODUCT_BITS each: the 128 even coefficients, then the odd
 */
.equ NIBBLES_BYTES, N / 2
.equ NIBBLES_LANE_BITS, 4
.equ HINTS_BYTES, N / 8
.equ SECRET_BITS, S_BITS + 1
.equ SECRET_BYTES, SECRET_BITS * WORD_BYTES
.equ CHALLENGE_BYTES, 2 * SECRET_BYTES
.equ PRODUCT_BITS, 2 * SECRET_BITS
.equ PRODUCT_BIAS, BETA + 1
.equ PRODUCT_BYTES, PRODUCT_BITS * WORD_BYTES

/* Each back end has its own form of these four, which kernels.inc describes. All are N lanes. */
.equ POLY_WORDS, 32
.irp kind, POLY, NTT, ACCUM, SPLIT
  .equ \kind\()_BYTES, POLY_WORDS * WORD_BYTES
  .equ \kind\()_LANE_BITS, 32
.endr

/* Only in ML-DSA-44 can c * t0 reach gamma2. */
.equ CT0_CAN_FAIL, TAU << (D - 1) >= GAMMA2
