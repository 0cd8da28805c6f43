/* SPDX-License-Identifier: Apache-2.0 */
/* The macros of hash.inc on Keccak in software.
 *
 * keccak_state has four interleaved states, a word for each lane. A lone session is state 0, and the
 * others hold junk; a series uses all four. Output is read from a copy that also has a word for each
 * lane, with a state in each quarter. The open session's is the lowest.
 */

.equ KECCAK_LANES, 25
.equ KECCAK_ROUNDS, 24
.equ KECCAK_SAVED_REGISTERS, 30

.equ HASH_HAS_SERIES, 1

/* The fields of sponge_session. Sizes and addresses are of lanes in memory, at a word each. */
.equ SESSION_DOMAIN, 0      /* the domain byte, in a lane of zeros */
.equ SESSION_RATE, 8        /* the size of a block */
.equ SESSION_END, 12        /* where it ends in keccak_state */
.equ SESSION_SPILL, 16      /* room for a register */
.equ SERIES_STATE, 20       /* which of the four the open session is */
.equ SERIES_WAITING, 24     /* how many later sessions have their output ready */
.equ SERIES_BUFFER, 28      /* all their blocks but the last; both are 0 outside a series */
.equ SERIES_BUFFER_END, 32
.equ SERIES_STEP, 36        /* nonce += STEP; if nonce & DIGIT == LIMIT, nonce += CARRY */
.equ SERIES_DIGIT, 40
.equ SERIES_LIMIT, 44
.equ SERIES_CARRY, 48
.equ SESSION_MASKS, 64      /* six words: see interleave.inc */
.equ SESSION_BYTES, SESSION_MASKS + 6 * WORD_BYTES

.equ HASH_DATA_BYTES, KECCAK_ROUNDS * WORD_BYTES
.equ HASH_SCRATCH_BYTES, (KECCAK_LANES + KECCAK_SAVED_REGISTERS) * WORD_BYTES + SESSION_BYTES

/* The rate in lanes, above the byte that holds the domain bits and the first bit of padding. */
.equ SHAKE128, SHAKE128_LANES << 5 | 0x1f
.equ SHAKE256, SHAKE256_LANES << 5 | 0x1f
.equ SHA3_224, 18 << 5 | 0x06
.equ SHA3_256, 17 << 5 | 0x06
.equ SHA3_384, 13 << 5 | 0x06
.equ SHA3_512, 9 << 5 | 0x06

.alias sponge_argument, x28  /* to the routines in sponge.s */
.alias sponge_index, x28     /* after hash_block: the number of w29 */
.alias sponge_lane, x30      /* the address of the next lane to absorb into or read */
.alias sponge_end, x29       /* where those lanes end; 0 while a session need not absorb */

/* `la` in one instruction, from a register that points to sponge_session. */
.macro _sponge_address xd, buffer, session
  addi      \xd, \session, \buffer - sponge_session
.endm

.macro hash_begin function
  li        sponge_argument, \function
  jal       x1, _hash_begin
.endm

/* For buffers.s: hash_word on the word at `pointer`, which advances. */
.macro _hash_word_at pointer
  li        sponge_argument, w30
  bn.lid    sponge_argument, 0(\pointer)
  hash_word w30
  addi      \pointer, \pointer, WORD_BYTES
.endm

/* Nothing permutes in the background here, so all is left to hash_drain. */
.macro hash_pump
.endm

/* hash_last on w30. */
.macro _hash_last_constant bytes
  li        sponge_argument, \bytes
  jal       x1, _hash_last
.endm

/* For buffers.s: the same, with the number of bytes in a register. */
.macro _hash_last_bytes count
  addi      sponge_argument, \count, 0
  jal       x1, _hash_last
.endm

.macro hash_block
  jal       x1, _hash_block
.endm

.macro hash_xor_lane wd, bit
  bn.lid    sponge_index, 0(sponge_lane++)
  bn.rshi   w29, w29, wzero >> 64
  bn.xor    \wd, \wd, w29 >> (192 - (\bit)), FG1
.endm

.macro hash_lanes wd, count
  .for hash_lane, 0, \count
    bn.lid    sponge_index, 0(sponge_lane++)
    bn.rshi   \wd, w29, w(hash_lane == 0 ? wzero : \wd) >> 64
  .endr
  .if \count < 4
    bn.rshi   \wd, wzero, \wd >> (256 - 64 * (\count))
  .endif
.endm

.macro hash_end
.endm

.macro _series_field field, value
  li        x29, \value
  sw        x29, \field(x28)
.endm

.macro hash_series function, blocks, step=1, period=0
  .set SERIES_BYTES, ((\blocks) - 1) * (\function >> 5) * WORD_BYTES
  .assert SERIES_BYTES <= HASH_SERIES_BYTES, "hash_series_buffer is too small"
  .assert \step == 1 || \step == 256, "the nonce has two bytes"
  la        x28, sponge_session
  sw        x0, SERIES_WAITING(x28)
  _series_field SERIES_BUFFER, hash_series_buffer
  _series_field SERIES_BUFFER_END, hash_series_buffer + SERIES_BYTES
  _series_field SERIES_STEP, \step
  .if \period
    _series_field SERIES_DIGIT, 255 * (\step)
    _series_field SERIES_LIMIT, (\period) * (\step)
    _series_field SERIES_CARRY, 256 / (\step) - (\period) * (\step)
  .else
    sw        x0, SERIES_CARRY(x28)
  .endif
.endm

.macro hash_series_end
  la        x28, sponge_session
  sw        x0, SERIES_WAITING(x28)
  sw        x0, SERIES_BUFFER(x28)
  sw        x0, SERIES_BUFFER_END(x28)
.endm

.macro hash_series_memory
  .buffer hash_series_buffer, HASH_SERIES_BYTES
.endm
