/* Two macros of crypto/mldsa/base/fraction.inc on their own, for tests. */

.include "fraction.inc"

/* to_integers on x11 words at x10, in place. */
.routine probe_to_integers
  load_fraction_constants
  loop      x11
    bn.lid    x0, 0(x10)
    to_integers w0, w0
    bn.sid    x0, 0(x10++)
  endloop
  ret
.endroutine

/* w0 = the integers in w0 times the factors in w1 and w2, one for each lane. */
.routine probe_multiply
  load_fraction_constants
  multiply_integers w0, w0, w1, 0, 1
  ret
.endroutine
