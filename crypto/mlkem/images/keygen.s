/* SPDX-License-Identifier: Apache-2.0 */
/* The entry point and the host-visible buffers of an image. */

.include "status.inc"
.include "params.inc"
.include "series.inc"

.equ MODES, MODE_RND

.section .text.start

/**
 * ML-KEM key generation: seed (d, then z) -> ek, dk.
 *
 * @uses all
 * @category control
 * clobbered registers: x2 to x21, x23, x24, x26, x27, w0 to w28, w31, ACC, MOD
 * clobbered flag groups: FG0
 */
.routine start
  li        x10, MODES
  jal       x1, image_enter
  bne       failure, x0, done
  li        x10, seed
  li        x11, SEED_BYTES / WORD_BYTES
  jal       x1, image_draw_random
  jal       x1, mlkem_keygen
done:
  jal       x1, image_exit
  ecall
.endroutine

.section .bss
.input seed, unless MODE_RND
.output seed, when MODE_RND
.buffer seed, SEED_BYTES
.output ek, public
.buffer ek, EK_BYTES
.output dk
.buffer dk, DK_BYTES

.section .scratchpad
hash_series_memory
