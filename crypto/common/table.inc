/* Loading constants, and moving runs of words between memory and registers. */

.include "registers.inc"

/* Load `count` words, `stride` bytes apart, into the registers from `first` on. Changes x2. */
.macro load_words first, count, offset, base=x0, stride=WORD_BYTES
  li        x2, \first
  .for load_word, 0, \count
    bn.lid    x2++, (\offset) + load_word * (\stride)(\base)
  .endr
.endm

/* The reverse of load_words. */
.macro store_words first, count, offset, base, stride=WORD_BYTES
  li        x2, \first
  .for store_word, 0, \count
    bn.sid    x2++, (\offset) + store_word * (\stride)(\base)
  .endr
.endm

/* Load the first `count` words of a table into w(first) and on. Changes x2. */
.macro load_table first, table, count
  load_words \first, \count, \table
.endm
