#include "dmem.h"

#include "common.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are copied as they lie in memory");

enum { LINE_BYTES = 32, STAGE_BYTES = 2 * LINE_BYTES };

// Bytes that cannot be moved in place pass through here. They may be secret.
typedef union {
  word_t words[STAGE_BYTES / 4];
  uint8_t bytes[STAGE_BYTES];
} stage_t;

typedef struct {
  uint32_t address;  // where the staged bytes belong
  size_t staged;
  stage_t stage;
} writer_t;

static bool is_aligned(const uint8_t *data) { return (uintptr_t)data % 4 == 0; }

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

static void copy(uint8_t *to, const uint8_t *from, size_t len) {
  for (const uint8_t *end = from + len; from != end;) {
    *to++ = *from++;
  }
}

static otbn_pqc_code_t emit(writer_t *writer, const void *words, size_t bytes) {
  const uint32_t address = writer->address;
  writer->address += (uint32_t)bytes;
  writer->staged = 0;
  return otbn_pqc_port_dmem_write(address, words, bytes / 4);
}

static otbn_pqc_code_t append(writer_t *writer, otbn_pqc_in_t piece) {
  while (piece.len > 0) {
    size_t step;
    if (writer->staged == 0 && is_aligned(piece.data) && piece.len >= 4) {
      step = piece.len - piece.len % 4;
      RETURN_IF_FAILED(emit(writer, piece.data, step));
    } else {
      step = smaller(piece.len, STAGE_BYTES - writer->staged);
      copy(&writer->stage.bytes[writer->staged], piece.data, step);
      writer->staged += step;
      if (writer->staged == STAGE_BYTES) {
        RETURN_IF_FAILED(emit(writer, writer->stage.words, STAGE_BYTES));
      }
    }
    piece.data += step;
    piece.len -= step;
  }
  return OTBN_PQC_OK;
}

static otbn_pqc_code_t write_padded(writer_t *writer, const otbn_pqc_in_t *pieces, size_t count) {
  static const uint8_t zeros[LINE_BYTES];
  for (size_t i = 0; i < count; i++) {
    RETURN_IF_FAILED(append(writer, pieces[i]));
  }
  const size_t padding = (0 - (writer->address + writer->staged)) % LINE_BYTES;
  RETURN_IF_FAILED(append(writer, otbn_pqc_in(zeros, padding)));
  return writer->staged > 0 ? emit(writer, writer->stage.words, writer->staged) : OTBN_PQC_OK;
}

otbn_pqc_code_t otbn_pqc_dmem_write(remote_t address, const otbn_pqc_in_t *pieces, size_t count) {
  writer_t writer;
  writer.address = remote_value(address);
  writer.staged = 0;
  const otbn_pqc_code_t code = write_padded(&writer, pieces, count);
  otbn_pqc_zero(&writer.stage, sizeof writer.stage);
  return code;
}

otbn_pqc_code_t otbn_pqc_dmem_read(remote_t address, otbn_pqc_out_t buffer) {
  const uint32_t start = remote_value(address);
  size_t done = 0;
  if (is_aligned(buffer.data)) {
    done = buffer.len - buffer.len % 4;
    RETURN_IF_FAILED(otbn_pqc_port_dmem_read(start, (word_t *)(void *)buffer.data, done / 4));
  }

  stage_t stage;
  otbn_pqc_code_t code = OTBN_PQC_OK;
  while (done < buffer.len && code == OTBN_PQC_OK) {
    const size_t step = smaller(buffer.len - done, STAGE_BYTES);
    code = otbn_pqc_port_dmem_read(start + (uint32_t)done, stage.words, (step + 3) / 4);
    copy(buffer.data + done, stage.bytes, step);
    done += step;
  }
  otbn_pqc_zero(&stage, sizeof stage);
  return code;
}
