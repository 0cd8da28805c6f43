/* The scalar back end's rounding as a routine, for test_mlkem_fractions.py. */

.include "fraction.inc"

.routine round_fractions
  load_fraction_constants
  round_to_integers w0, w0
  ret
.endroutine
