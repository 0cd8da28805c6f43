/* SPDX-License-Identifier: Apache-2.0 */
/* The entry point and the host-visible buffers of an image. */

.include "status.inc"
.include "params.inc"
.include "series.inc"

.equ MODES, MODE_RND

.section .text.start

/**
 * ML-KEM encapsulation: ek, m -> ct, ss.
 *
 * @uses all
 * @category control
 * clobbered registers: x2 to x24, w0 to w28, w31, ACC, MOD
 * clobbered flag groups: FG0
 */
.routine start
  li        x10, MODES
  jal       x1, image_enter
  bne       failure, x0, done
  li        x10, m
  li        x11, M_BYTES / WORD_BYTES
  jal       x1, image_draw_random
  jal       x1, mlkem_encaps
done:
  jal       x1, image_exit
  ecall
.endroutine

.section .bss
.input ek, public
.buffer ek, EK_BYTES
.input m, unless MODE_RND
.output m, when MODE_RND
.buffer m, M_BYTES
.output ss
.buffer ss, SS_BYTES
.output ct, public
.buffer ct, CT_BYTES

.section .scratchpad
hash_series_memory
