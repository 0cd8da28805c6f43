/* SPDX-License-Identifier: Apache-2.0 */
/* Moving between strings of bit fields and the lanes of a `poly`, a group of 64 at a time.
 *
 * Lane l takes `fields` neighbours, a chunk of the string. One transposition puts the first 32 bits
 * of all eight chunks into one register, their next 32 bits into another, and so on. Shifts within
 * the lanes of these columns then give one register for each field.
 */

.include "backend.inc"
.include "bits.inc"
.include "instructions.inc"

.alias columns, w16   /* to w22; the string is loaded here as well */

/* The eight words of a group at `pointer`, to or from the registers from `first` on. Change x2. */
.macro load_group first, pointer
  load_words \first, GROUP_WORDS, 0, \pointer, GROUP_STRIDE
.endm

.macro store_group first, pointer
  store_words \first, GROUP_WORDS, 0, \pointer, GROUP_STRIDE
.endm

/* Load `bytes` bytes from `pointer` + `offset` to the start of `columns`. The address is a multiple
 * of `bytes`, so of 8, past an aligned one, and the offset is aligned. Changes x2 and x3. */
.macro load_string pointer, bytes, offset=0
  .set STRING_STEP, min(WORD_BYTES, (\bytes) & -(\bytes))
  .set STRING_WORDS, ((\bytes) + WORD_BYTES - STRING_STEP) / WORD_BYTES
  .assert ((\bytes) - STRING_STEP) % WORD_BYTES == 0, "the words to load would depend on the address"
  .if STRING_STEP == WORD_BYTES
    load_words columns, STRING_WORDS, \offset, \pointer
  .else
    andi      x3, \pointer, -WORD_BYTES
    load_words columns, STRING_WORDS, \offset, x3
    beq       x3, \pointer, string_aligned_\@
    .if STRING_STEP == 8
      sub       x3, \pointer, x3
      srli      x3, x3, 3
      loop      x3
    .endif
    .for string_word, 0, STRING_WORDS
      bits_at   w(columns + string_word), columns + string_word, 8 * STRING_STEP
    .endr
    .if STRING_STEP == 8
      endloop
    .endif
string_aligned_\@:
  .endif
.endm

/* Unpack the string at the start of `columns`: field k of each chunk goes to register first +
 * k * step. `mask` has the low `bits` bits of each lane. Changes `columns`, w29 and w30. */
.macro unpack_fields first, bits, mask, fields=8, step=1
  .set CHUNK_BITS, (\fields) * (\bits)
  .set CHUNK_COLUMNS, (CHUNK_BITS + 31) / 32

  .if CHUNK_BITS != 32
    chunks_to_columns \first, \step
  .endif

  .for field, 0, \fields
    .set FIELD, \first + field * (\step)
    .set COLUMN, columns + field * (\bits) / 32
    .set SHIFT, field * (\bits) % 32
    .if SHIFT + (\bits) > 32
      bn.shv.8s w29, w(COLUMN) >> SHIFT
      bn.shv.8s w30, w(COLUMN + 1) << (32 - SHIFT)
      bn.or     w29, w29, w30
      bn.and    w(FIELD), w29, \mask
    .elseif SHIFT % 8 == 0
      bn.and    w(FIELD), \mask, w(COLUMN) >> SHIFT
    .else
      bn.shv.8s w(FIELD), w(COLUMN) >> SHIFT
      .if SHIFT + (\bits) < 32
        bn.and    w(FIELD), w(FIELD), \mask
      .endif
    .endif
  .endr
.endm

/* Put ws, whose lanes are below 2^bits, into `columns` as field number `field`, after those before
 * it. Changes w30. */
.macro pack_field ws, field, bits
  .set COLUMN, columns + (\field) * (\bits) / 32
  .set SHIFT, (\field) * (\bits) % 32
  .if SHIFT == 0
    .if \ws != COLUMN
      bn.mov    w(COLUMN), \ws
    .endif
  .elseif SHIFT % 8 == 0 && SHIFT + (\bits) <= 32
    bn.or     w(COLUMN), w(COLUMN), \ws << SHIFT
  .else
    bn.shv.8s w30, \ws << SHIFT
    bn.or     w(COLUMN), w(COLUMN), w30
    .if SHIFT + (\bits) > 32
      bn.shv.8s w(COLUMN + 1), \ws >> (32 - SHIFT)
    .endif
  .endif
.endm

/* Groups after which a string of `bits`-bit fields is back at the start of a word. */
.macro set_pack_period name, bits
  .set \name, 4 / min(4, (\bits) & -(\bits))
.endm

/* Append the eight packed fields in `columns` to a string, as its group number `group`; see
 * append_bits for the last three. Changes the eight registers from `spare` on, w29 and w30. */
.macro append_columns bits, group, spare, partial, partial_index, pointer
  .set CHUNK_BITS, 8 * (\bits)
  .set CHUNK_COLUMNS, (CHUNK_BITS + 31) / 32

  .if CHUNK_BITS == 32
    append_bits columns, 256, 0, \partial, \partial_index, \pointer
  .else
    append_chunks \group, \spare, \partial, \partial_index, \pointer
  .endif
.endm

/* Complement the fields in w0 to w7, if asked to. w23 has their mask. */
.macro complement_group complement
  .for word, 0, (\complement) ? GROUP_WORDS : 0
    bn.xor    w(word), w(word), w23
  .endr
.endm

/* Pack the `poly` of `bits`-bit fields at x10 to x11. Changes both, x register `index`, w0 to w8 and
 * `columns`. */
.macro pack_groups bits, index, complement=0
  set_pack_period PERIOD, \bits
  li        \index, w8
  loopi     GROUPS / PERIOD
    .for group, 0, PERIOD
      load_group w0, x10
      complement_group \complement
      .for word, 0, GROUP_WORDS
        pack_field w(word), word, \bits
      .endr
      append_columns \bits, group, w0, w8, \index, x11
      addi      x10, x10, WORD_BYTES
    .endr
  endloop
.endm
