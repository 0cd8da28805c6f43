/* SPDX-License-Identifier: Apache-2.0 */
/* SHA-3 and SHAKE (FIPS 202): the one interface that kmac/ and soft/ implement. fed/ has only the
 * reading macros, on output from the host.
 *
 * One session is open at a time. In the order of use:
 *
 *   hash_begin FUNCTION      SHAKE128, SHAKE256, or one of SHA3_224 to SHA3_512
 *   hash_word wd             absorb 32 bytes; any number of times
 *   hash_pump                absorb as many of the `pump_words` words at `pump_next` as need no
 *                            wait, and advance both. The routine hash_drain absorbs the rest.
 *   hash_last wd, BYTES      absorb the low 0 to 31 bytes of wd, and pad; once
 *   hash_block               wait for a block of output: first, and after each block's last lane
 *     hash_lanes wd, COUNT     wd = the next 1 to 4 lanes of 64 bits, with zeros above
 *     hash_xor_lane wd, BIT    wd ^= the next lane << BIT, a multiple of 8 up to 192
 *   hash_end                 at any point after the first hash_block
 *
 * The caller counts lanes: a read must not run past the end of a block. For data in memory,
 * buffers.s has hash_absorb, hash_absorb_last and hash_digest. hash_init comes before all else
 * and hash_finish after it; image_enter and image_exit call them, as does each kernel of sha3.s.
 *
 * On KMAC, neither hash_last, nor reading a block's last lane, nor hash_end waits for the
 * permutation of about 100 cycles, so work placed before the next hash_block or hash_begin is
 * free. A lane costs 4 cycles (the first of hash_lanes 3), and hash_block 3 if the block is there.
 * A hash_pump between other steps of 100 cycles or more hides one permutation of a long message.
 *
 * Software Keccak computes four sessions for little more than one, if it is told of them:
 *
 *   hash_series FUNCTION, BLOCKS, STEP, PERIOD
 *   hash_series_end
 *
 * The caller promises that all sessions between these, or until the next hash_series, are FUNCTION
 * of one seed of one or two words, and of a public nonce of one or two bytes in hash_last. From each
 * to the next the nonce rises by STEP, 1 or 256. With a PERIOD, when the byte that rises reaches it,
 * that byte becomes 0 and the other rises by one. BLOCKS is how many a session usually reads; any
 * number is right. The image declares hash_series_buffer with the macro hash_series_memory. Its size
 * is the caller's HASH_SERIES_BYTES: a word for each lane of BLOCKS - 1 blocks. Unless the back end
 * defines HASH_HAS_SERIES, all three macros are empty.
 *
 * All of these change only x28 to x30, w29, w30 and FG1. In the reading macros wd must not be
 * w29 or w30. hash_begin, hash_word, hash_pump, hash_last and hash_block end in a call, so they
 * cannot end a loop body. The macros need up to 3 entries of the call stack and 2 of the loop
 * stack, and the routines in buffers.s one more of each.
 *
 * Nothing here jumps out on a KMAC error or time-out. It sets `failure`, and from then on a block
 * that is not there reads as zeros, which every sampler accepts. The operation runs to its end
 * with its stacks in order, and image_exit wipes the result.
 */

.include "registers.inc"

/* The rest of the message that scheme code is pumping. */
.alias pump_next, x26
.alias pump_words, x27

.equ LANE_BYTES, 8

/* Lanes in a block of output. */
.equ SHAKE128_LANES, 21
.equ SHAKE256_LANES, 17

.macro hash_word wd
  .if \wd != w30
    bn.mov    w30, \wd
  .endif
  jal       x1, _hash_word
.endm

.macro hash_last wd, bytes
  .assert \bytes >= 0 && \bytes < WORD_BYTES, "hash_last takes 0 to 31 bytes"
  .if \wd != w30
    bn.mov    w30, \wd
  .endif
  _hash_last_constant \bytes
.endm

/* The back end: the other macros, and the DMEM that it takes for itself, HASH_DATA_BYTES of
 * the host-visible half and HASH_SCRATCH_BYTES of the scratchpad. */
.include "sponge.inc"

.ifndef HASH_HAS_SERIES
  .macro hash_series function, blocks, step=1, period=0
  .endm

  .macro hash_series_end
  .endm

  .macro hash_series_memory
  .endm
.endif
