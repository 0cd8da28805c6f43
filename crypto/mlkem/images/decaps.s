/* SPDX-License-Identifier: Apache-2.0 */
/* The entry point and the host-visible buffers of an image. */

.include "status.inc"
.include "params.inc"
.include "series.inc"

.equ MODES, 0

.section .text.start

/**
 * ML-KEM decapsulation: dk, ct -> ss.
 *
 * @uses all
 * @category control
 * clobbered registers: x2 to x24, x26, x27, w0 to w28, w31, ACC, MOD
 * clobbered flag groups: FG0
 */
.routine start
  li        x10, MODES
  jal       x1, image_enter
  bne       failure, x0, done
  jal       x1, mlkem_decaps
done:
  jal       x1, image_exit
  ecall
.endroutine

.section .bss
.input dk
.buffer dk, DK_BYTES
.input ct, public
.buffer ct, CT_BYTES
.output ss
.buffer ss, SS_BYTES

.section .scratchpad
hash_series_memory
