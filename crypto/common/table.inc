/* Loading constants. */

.include "registers.inc"

/* Load the first `count` words of a table into w(first) and on. Changes x2. */
.macro load_table first, table, count
  li        x2, \first
  .for table_word, 0, \count
    bn.lid    x2++, \table + WORD_BYTES * table_word(x0)
  .endr
.endm
