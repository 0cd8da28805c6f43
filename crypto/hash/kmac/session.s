/* SPDX-License-Identifier: Apache-2.0 */
/* Opening, feeding and closing sessions on the KMAC block. sponge.inc names the registers. */

.include "hash.inc"
.include "status.inc"

/* Polls before a time-out. That is about 100,000 cycles, against 100 for a permutation: the host
 * or the key manager may be holding KMAC. */
.equ POLL_LIMIT, 1 << 14

/* Close the session that hash_end has ended. If there is none, KMAC is READY. */
.macro close_session
  csrrs     kmac_temp, KMAC_STATUS, x0
  beq       kmac_temp, kmac_one, idle
  addi      kmac_temp, kmac_temp, -KMAC_RSP_VALID
  beq       kmac_temp, x0, acknowledged
  jal       x1, _kmac_wait_acknowledged
acknowledged:
  _kmac_command KMAC_CLOSE
idle:
.endm

/* Poll until KMAC_STATUS equals `expected`, or give up. After a failure, do not wait again. */
.macro poll expected
  .alias polls, x30

  bne       failure, x0, give_up
  li        polls, POLL_LIMIT
again:
  csrrs     kmac_temp, KMAC_STATUS, x0
  addi      kmac_temp, kmac_temp, -(\expected)
  beq       kmac_temp, x0, done
  addi      polls, polls, -1
  bne       polls, x0, again
give_up:
  jal       x1, _kmac_give_up
done:
  li        kmac_one, 1
.endm

/**
 * Set up the hash, `wzero` and `failure`, from any state of the registers.
 *
 * The data registers must be written before they are read or sent, or the hardware locks. Reading
 * them then clears the "share pending" flags that an abandoned session leaves behind, with which
 * no output would ever arrive.
 *
 * @category hashing
 * clobbered registers: w31
 * clobbered flag groups: none
 */
.routine hash_init
  bn.xor    wzero, wzero, wzero, FG1
  li        failure, 0
  li        kmac_one, 1
  _kmac_expect kmac_one, _kmac_wait_ready
  bn.wsrw   KMAC_DATA_S0, wzero
  bn.wsrw   KMAC_DATA_S1, wzero
  _kmac_read_shares
  ret
.endroutine

/**
 * Leave KMAC idle. After a failure its session may be in any state.
 *
 * Then PROCESS, DONE and CLOSE are each issued once KMAC is not busy. It drops those that do not
 * apply, and the rest lead to idle from wherever it was.
 *
 * @category hashing
 * clobbered registers: none
 * clobbered flag groups: none
 */
.routine hash_finish
  .alias command, x29
  .alias polls, x30

  bne       failure, x0, recover
  close_session
  beq       failure, x0, done

recover:
  li        command, KMAC_PROCESS
  loopi     3
    li        polls, POLL_LIMIT
busy:
    csrrs     kmac_temp, KMAC_STATUS, x0
    andi      kmac_temp, kmac_temp, KMAC_READY | KMAC_RSP_VALID
    bne       kmac_temp, x0, issue
    addi      polls, polls, -1
    bne       polls, x0, busy
issue:
    csrrw     x0, KMAC_CTRL, command
    slli      command, command, 1     /* KMAC_DONE, then KMAC_CLOSE */
  endloop
  li        kmac_temp, KMAC_ERRORS
  csrrw     x0, KMAC_STATUS, kmac_temp
done:
  ret
.endroutine

/**
 * Close the previous session and start one.
 *
 * @param[in]  x29 configuration: u32, public
 * @category hashing
 * clobbered registers: none
 * clobbered flag groups: none
 */
.routine _hash_begin
  close_session
  _kmac_expect kmac_one, _kmac_wait_ready
  csrrw     x0, KMAC_CFG, kmac_argument
  li        kmac_temp, -1
  csrrw     x0, KMAC_STRB, kmac_temp
  bn.wsrw   KMAC_DATA_S1, wzero
  csrrw     x0, KMAC_CTRL, kmac_one
  ret
.endroutine

/**
 * Absorb 32 bytes.
 *
 * @param[in]  w30 word: wide, secret
 * @category hashing
 * clobbered registers: none
 * clobbered flag groups: none
 */
.routine _hash_word
  _kmac_send
  ret
.endroutine

/**
 * Absorb the bytes of a word that a strobe selects, if any, and start the output.
 *
 * @param[in]  w30 word: wide, secret
 * @param[in]  x29 strobe: u32, public
 * @category hashing
 * clobbered registers: none
 * clobbered flag groups: none
 */
.routine _hash_last
  _kmac_expect kmac_one, _kmac_wait_ready
  bn.wsrw   KMAC_DATA_S0, w30
  csrrw     x0, KMAC_STRB, kmac_argument
  _kmac_command KMAC_SEND
  li        kmac_has_block, KMAC_READY | KMAC_RSP_VALID
  _kmac_expect kmac_one, _kmac_wait_ready

  /* Output replaces only the low 64 bits. Remove the message from the rest. */
  bn.wsrw   KMAC_DATA_S0, wzero
  _kmac_command KMAC_PROCESS
  ret
.endroutine

/**
 * Wait until KMAC takes a command or a message word.
 *
 * @category hashing
 * clobbered registers: none
 * clobbered flag groups: none
 */
.routine _kmac_wait_ready
  poll      KMAC_READY
  ret
.endroutine

/**
 * Wait for a block of output.
 *
 * @category hashing
 * clobbered registers: none
 * clobbered flag groups: none
 */
.routine _kmac_wait_block
  poll      KMAC_READY | KMAC_RSP_VALID
  ret
.endroutine

/**
 * Wait until KMAC has acknowledged DONE.
 *
 * @category hashing
 * clobbered registers: none
 * clobbered flag groups: none
 */
.routine _kmac_wait_acknowledged
  poll      KMAC_RSP_VALID
  ret
.endroutine

/**
 * Record why a wait failed, unless there was a failure before, and make the output read as zeros.
 *
 * @category hashing
 * clobbered registers: none
 * clobbered flag groups: none
 */
.routine _kmac_give_up
  bne       failure, x0, recorded
  li        failure, STATUS_KMAC_TIMEOUT
  csrrs     kmac_temp, KMAC_STATUS, x0
  andi      kmac_temp, kmac_temp, KMAC_ERRORS
  beq       kmac_temp, x0, recorded
  li        failure, STATUS_KMAC_ERROR
recorded:
  bn.wsrw   KMAC_DATA_S0, wzero
  bn.wsrw   KMAC_DATA_S1, wzero
  ret
.endroutine

/**
 * Send words for as long as KMAC takes them at once, which is up to the end of a block. An error
 * only stops it early; hash_drain or hash_last will report that.
 *
 * @param[in]  x26 pump_next: bytes[WORD_BYTES * pump_words], secret
 * @param[in]  x27 pump_words: u32 in [0, 512], public
 * @category hashing
 * clobbered registers: x26, x27
 * clobbered flag groups: none
 */
.routine _hash_pump
  li        kmac_argument, w30
  jal       x0, next
send:
  bn.wsrw   KMAC_DATA_S0, w30
  _kmac_command KMAC_SEND
  addi      pump_words, pump_words, -1
next:
  beq       pump_words, x0, done
  bn.lid    kmac_argument, 0(pump_next++)
  csrrs     kmac_temp, KMAC_STATUS, x0
  beq       kmac_temp, kmac_one, send
  addi      pump_next, pump_next, -WORD_BYTES
done:
  ret
.endroutine
