/* SPDX-License-Identifier: Apache-2.0 */
/* A row of A, or an encoded vector, times a vector: one execution for each of the K products. */

.macro entries
  entry     multiply
  entry     multiply_key
  entry     stash
.endm
.include "phase.inc"
.include "packed.inc"
.include "fields.inc"

/* FIPS 203, Appendix B, asks for five blocks, and the sampler reads a candidate beyond its last. */
.equ LONGEST_BYTES, 6 * SHAKE128_LANES * LANE_BYTES
.equ USUAL_BYTES, 3 * SHAKE128_LANES * LANE_BYTES

/* A candidate takes 1.5 bytes of the hash output and at most 4 of the entry. From here on, the
 * sampler does not overwrite what it has still to read. */
.equ OUTPUT_START, 22 * WORD_BYTES
.assert 8 * OUTPUT_START >= 5 * (NTT_BYTES + SAMPLE_OVERRUN_BYTES), "the sampler overtakes"
.equ VECTOR_START, OUTPUT_START + (USUAL_BYTES + WORD_BYTES - 1) / WORD_BYTES * WORD_BYTES
.assert OUTPUT_START + LONGEST_BYTES <= VECTOR_START + PACKED_BYTES, "it runs into `factor`"

/**
 * The next entry of A, from `length` bytes of its XOF (FIPS 203, Algorithm 7).
 *
 * If they fall short, the row and `factor` stay as they were.
 *
 * @param[in] x10 length: u32 in [USUAL_BYTES, LONGEST_BYTES], public
 * @uses work
 * @category control
 * clobbered registers: x2 to x13, w0 to w13, w23 to w28, ACC, MOD
 * clobbered flag groups: FG0
 */
.routine multiply
  jal       x1, hash_feed
  li        x13, entry_poly
  jal       x1, _mlkem_sample_ntt
  bne       failure, x0, done
  jal       x1, accumulate
done:
  ret
.endroutine

/**
 * The next polynomial of a key (FIPS 203, Algorithm 6).
 *
 * @uses work
 * @category packing
 * clobbered registers: x2 to x12, w0 to w13, w23 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine multiply_key
  load_field_masks _mlkem_field_masks_12
  li        x10, encoded
  li        x11, entry_poly
  decode_words x11, x10, 12, w3
  jal       x0, accumulate
.endroutine

/**
 * Add the entry times `factor` to the row, which begins anew after every K.
 *
 * @uses work, finished_row, phase_counter
 * @category arithmetic
 * clobbered registers: x2 to x12, w0 to w13, w25 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine accumulate
  .alias column, x7

  unpack    factor, factor_poly, 0
  call_3    mlkem_pointwise, entry_poly, factor_poly, entry_poly

  li        x10, entry_poly
  li        x11, finished_row
  lw        column, phase_counter(x0)
  bne       column, x0, have_row
  li        column, K
  li        x2, wzero
  addi      x3, x11, 0
  loopi     PACKED_WORDS
    bn.sid    x2, 0(x3++)
  endloop
have_row:
  addi      column, column, -1
  sw        column, phase_counter(x0)
  li        x2, w1
  loopi     PACKED_WORDS
    load_packed x10
    bn.lid    x2, 0(x11)
    bn.add    w0, w0, w1
    bn.sid    x0, 0(x11++)
  endloop
  ret
.endroutine

.section .bss
.output finished_row
.buffer finished_row, PACKED_BYTES
.buffer work, VECTOR_START + NTT_BYTES
.overlay entry_poly, work, NTT_BYTES + SAMPLE_OVERRUN_BYTES
.input stash_input, public
.overlay stash_input, work, DMEM_BYTES - VISIBLE_BYTES
.input encoded
.overlay encoded, work, ENCODED_BYTES
.input hash_output, public
.overlay hash_output, work + OUTPUT_START, LONGEST_BYTES
.overlay factor_poly, work + VECTOR_START, NTT_BYTES
.place _mlkem_chunks, factor_poly, PACKED_BYTES
.input factor
.overlay factor, factor_poly + PACKED_BYTES, PACKED_BYTES

.section .scratchpad
.buffer stash_output, DMEM_BYTES - VISIBLE_BYTES
.place _mlkem_gammas, stash_output, DMEM_BYTES - VISIBLE_BYTES
