/* ML-KEM key generation: seed (d, then z) -> ek, dk. */

.include "registers.inc"
.include "status.inc"
.include "params.inc"

.section .text.start
  li        x10, MODE_RND
  jal       x1, image_enter
  bne       failure, x0, done
  li        x10, seed
  li        x11, SEED_BYTES / WORD_BYTES
  jal       x1, image_draw_random
  jal       x1, mlkem_keygen
done:
  jal       x1, image_exit
  ecall

.section .bss
.globl seed
.buffer seed, SEED_BYTES
.globl ek
.buffer ek, EK_BYTES
.globl dk
.buffer dk, DK_BYTES
