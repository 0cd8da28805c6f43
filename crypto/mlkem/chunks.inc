/* Between 256 packed bit fields and _chunks, where each word holds 16 of them at its bottom.
 *
 * Cutting and joining is unrolled, as each chunk has another offset. The work on the chunks can
 * then be a loop. The back end declares _chunks.
 */

.include "registers.inc"

.equ CHUNKS, 16

.alias chunk, w0
.alias chunk_pointer, x4

/* Cut the 256 fields at `source` into _chunks, with junk above each. Clobbers x2, w0 to w2. */
.macro cut_chunks source, bits
  li        chunk_pointer, _chunks
  .set loaded, 0
  .for piece, 0, CHUNKS
    .set start, piece * 16 * (\bits)
    .if start + 16 * (\bits) > 256 * loaded
      li        x2, w1 + loaded % 2
      bn.lid    x2, (WORD_BYTES * loaded)(\source)
      .set loaded, loaded + 1
    .endif
    .set low_word, start / 256 % 2
    .set high_word, (loaded - 1) % 2
    bn.rshi   chunk, w(w1 + high_word), w(w1 + low_word) >> (start % 256)
    bn.sid    x0, (WORD_BYTES * piece)(chunk_pointer)
  .endr
.endm

.macro load_chunk
  bn.lid    x0, 0(chunk_pointer++)
.endm

/* Join the chunks just stored into 256 fields at `destination`. Clobbers x2, w0 to w2. */
.macro join_chunks destination, bits
  .alias pending, w1  /* the bits not yet stored, at the top */

  li        x2, w2
  .for piece, 0, CHUNKS
    .set start, piece * 16 * (\bits)
    .set room, 256 - start % 256
    bn.lid    x0, (WORD_BYTES * (piece - CHUNKS))(chunk_pointer)
    .if room <= 16 * (\bits)
      bn.rshi   w2, chunk, pending >> room
      bn.sid    x2, (WORD_BYTES * (start / 256))(\destination)
    .endif
    .if room != 16 * (\bits)
      bn.rshi   pending, chunk, pending >> (16 * (\bits))
    .endif
  .endr
.endm
