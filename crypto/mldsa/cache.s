/* The memory of matrix_column_cached: what signing leaves free in each half of DMEM. */

.include "cache.inc"

.if CACHE_HIGH_ENTRIES > 0
  .section .scratchpad
  .buffer matrix_cache_high, CACHE_HIGH_ENTRIES * CACHE_ENTRY_BYTES
.endif

.if CACHE_LOW_ENTRIES > 0
  .section .bss
  .buffer matrix_cache_low, CACHE_LOW_ENTRIES * CACHE_ENTRY_BYTES
.endif
