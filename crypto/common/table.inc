/* Loading constants, and moving runs of words between memory and registers. */

.include "registers.inc"

/* Load `count` words, `stride` bytes apart, from `offset`(`base`) into the registers from `first`
 * on. For a table, `offset` is its name. x2 ends as the number of the next register. */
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
