/* SPDX-License-Identifier: Apache-2.0 */
/* This back end's part of the public kernels. kernels.inc says what each macro must do, and
 * instructions.inc has some of them. */

.include "lanes.inc"
.include "splat.inc"

.macro begin_modular
.endm

.macro pack_poly bits, complement
  make_mask w23, \bits
  pack_groups \bits, x3, \complement
.endm

.macro unpack_poly bits, complement
  make_mask w23, \bits
  loopi     GROUPS
    load_string x10, 8 * (\bits)
    unpack_fields w0, \bits, w23
    complement_group \complement
    store_group w0, x11
    addi      x10, x10, 8 * (\bits)
    addi      x11, x11, WORD_BYTES
  endloop
.endm
