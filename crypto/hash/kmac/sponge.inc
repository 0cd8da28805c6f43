/* SPDX-License-Identifier: Apache-2.0 */
/* The macros of hash.inc on the KMAC block.
 *
 * Messages go in unshared: KMAC_DATA_S1 is zero. Output comes as two shares in the low 64 bits of
 * the data registers, and _hash_last has zeroed the bits above, so shares can be shifted into
 * place without masking. Each read ends in an instruction that touches neither register, because
 * the next lane takes a cycle to arrive.
 */

.equ HASH_DATA_BYTES, 0
.equ HASH_SCRATCH_BYTES, 0

/* KMAC_CFG: mode, strength and XOF bit, and their complement in the upper half. */
.equ SHAKE128, 0x2e0011
.equ SHAKE256, 0x2a0015
.equ SHA3_224, 0x3d0002
.equ SHA3_256, 0x3b0004
.equ SHA3_384, 0x390006
.equ SHA3_512, 0x370008

/* KMAC_STATUS */
.equ KMAC_READY, 1
.equ KMAC_RSP_VALID, 2
.equ KMAC_ERRORS, 4 | 8 | 16

/* KMAC_CTRL */
.equ KMAC_START, 1
.equ KMAC_SEND, 2
.equ KMAC_PROCESS, 4
.equ KMAC_DONE, 8
.equ KMAC_CLOSE, 16

.alias kmac_temp, x28
.alias kmac_argument, x29   /* to _hash_begin and _hash_last */
.alias kmac_has_block, x29  /* after _hash_last: KMAC_READY | KMAC_RSP_VALID */
.alias kmac_one, x30        /* KMAC_READY, and KMAC_START */
.assert KMAC_READY == 1 && KMAC_START == 1, "kmac_one stands for both"

/* Go on once KMAC_STATUS equals `expected`. An error bit makes it differ, so `wait` sees those. */
.macro _kmac_expect expected, wait
  csrrs     kmac_temp, KMAC_STATUS, x0
  beq       kmac_temp, \expected, kmac_ok_\@
  jal       x1, \wait
kmac_ok_\@:
.endm

.macro _kmac_command command
  li        kmac_temp, \command
  csrrw     x0, KMAC_CTRL, kmac_temp
.endm

.macro _kmac_send
  _kmac_expect kmac_one, _kmac_wait_ready
  bn.wsrw   KMAC_DATA_S0, w30
  _kmac_command KMAC_SEND
.endm

.macro _kmac_read_shares
  bn.wsrr   w29, KMAC_DATA_S0
  bn.wsrr   w30, KMAC_DATA_S1
.endm

.macro hash_begin function
  li        kmac_argument, \function
  jal       x1, _hash_begin
.endm

/* For buffers.s: hash_word on the word at `pointer`, which advances. */
.macro _hash_word_at pointer
  li        kmac_temp, w30
  bn.lid    kmac_temp, 0(\pointer++)
  nop                                 /* a poll any sooner would miss READY and take the slow path */
  _kmac_send
.endm

.macro hash_pump
  jal       x1, _hash_pump
.endm

/* hash_last on w30. */
.macro _hash_last_constant bytes
  li        kmac_argument, (1 << (\bytes)) - 1
  jal       x1, _hash_last
.endm

/* For buffers.s: the same, with the number of bytes in a register. */
.macro _hash_last_bytes count
  sll       kmac_argument, kmac_one, \count
  addi      kmac_argument, kmac_argument, -1
  jal       x1, _hash_last
.endm

.macro hash_block
  _kmac_expect kmac_has_block, _kmac_wait_block
.endm

.macro hash_xor_lane wd, bit
  _kmac_read_shares
  bn.xor    \wd, \wd, w29 << (\bit), FG1
  bn.xor    \wd, \wd, w30 << (\bit), FG1
.endm

.macro hash_lanes wd, count
  _kmac_read_shares
  bn.xor    \wd, w29, w30, FG1
  .for hash_lane, 1, \count
    hash_xor_lane \wd, 64 * hash_lane
  .endr
.endm

/* The next _hash_begin, or hash_finish, collects the acknowledgement. */
.macro hash_end
  _kmac_command KMAC_DONE
.endm
