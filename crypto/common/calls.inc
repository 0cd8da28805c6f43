/* SPDX-License-Identifier: Apache-2.0 */

/* Calls that scheme code makes on fixed buffers. */

.include "registers.inc"

.macro copy source, destination, bytes
  li        x10, \source
  li        x11, \destination
  li        x12, (\bytes) / WORD_BYTES
  jal       x1, copy_words
.endm

/* FG0.Z = (left == right), and so is w0 == 0 */
.macro compare left, right, bytes
  li        x10, \left
  li        x11, \right
  li        x12, (\bytes) / WORD_BYTES
  jal       x1, compare_words
.endm

.macro absorb message, bytes
  li        x10, \message
  li        x11, (\bytes) / WORD_BYTES
  jal       x1, hash_absorb
.endm

/* Store the output of the hash that was started last. */
.macro digest out, bytes
  li        x10, \out
  li        x11, (\bytes) / WORD_BYTES
  jal       x1, hash_digest
.endm
