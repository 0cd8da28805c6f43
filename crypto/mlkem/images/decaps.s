/* ML-KEM decapsulation: dk, ct -> ss. */

.include "registers.inc"
.include "status.inc"
.include "params.inc"

.section .text.start
  li        x10, 0
  jal       x1, image_enter
  bne       failure, x0, done
  jal       x1, mlkem_decaps
done:
  jal       x1, image_exit
  ecall

.section .bss
.globl dk
.buffer dk, DK_BYTES
.globl ct
.buffer ct, CT_BYTES
.globl ss
.buffer ss, SS_BYTES
