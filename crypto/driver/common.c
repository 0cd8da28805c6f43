#include "common.h"

otbn_pqc_code_t otbn_pqc_check_buffer(otbn_pqc_in_t buffer, size_t expected) {
  if (!is_readable(buffer)) {
    return OTBN_PQC_BAD_ARGUMENT;
  }
  return buffer.len == expected ? OTBN_PQC_OK : OTBN_PQC_BAD_LENGTH;
}

void otbn_pqc_zero(void *data, size_t len) {
  if (data != NULL) {
    for (volatile uint8_t *byte = data; len > 0; len--) {
      *byte++ = 0;
    }
  }
}

otbn_pqc_status_t otbn_pqc_conclude(otbn_pqc_code_t code, otbn_pqc_out_t first,
                                    otbn_pqc_out_t second) {
  if (code != OTBN_PQC_OK) {
    otbn_pqc_zero(first.data, first.len);
    otbn_pqc_zero(second.data, second.len);
  }
  return status_of(code);
}
