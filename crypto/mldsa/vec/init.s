/* SPDX-License-Identifier: Apache-2.0 */
/* The vector back end's set-up. */

.include "backend.inc"

/**
 * Set MOD, for the vector instructions.
 *
 * @category control
 * clobbered registers: x2, MOD
 * clobbered flag groups: none
 */
.routine mldsa_init
  li        x2, w30
  bn.lid    x2, mldsa_modulus(x0)
  bn.wsrw   MOD, w30
  ret
.endroutine

.table mldsa_modulus
  .wide MOD_VALUE
.endtable
