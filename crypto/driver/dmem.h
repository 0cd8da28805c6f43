// Byte strings of any alignment to and from DMEM, which takes only whole words. Internal.

#ifndef OTBN_PQC_DMEM_H_
#define OTBN_PQC_DMEM_H_

#include "port.h"

// Write the pieces back to back, then zeros up to the next 32-byte address: OTBN reads 32 bytes at
// a time, and an unwritten word among them is a fatal error.
OTBN_PQC_MUST_CHECK
otbn_pqc_code_t otbn_pqc_dmem_write(remote_t address, const otbn_pqc_in_t *pieces, size_t count);

OTBN_PQC_MUST_CHECK
otbn_pqc_code_t otbn_pqc_dmem_read(remote_t address, otbn_pqc_out_t buffer);

#endif  // OTBN_PQC_DMEM_H_
