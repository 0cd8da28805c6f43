// The course of an operation, from loading its image to wiping DMEM. Internal.

#ifndef OTBN_PQC_JOB_H_
#define OTBN_PQC_JOB_H_

#include "image.h"

// The caller's buffers for the fields of image_t that have the same names.
typedef struct {
  otbn_pqc_in_t inputs[2];
  otbn_pqc_in_t random;
  // For signing and verifying, one of these two, already checked.
  const otbn_pqc_in_t *msg;  // MSG_PIECES pieces that make up M'
  const uint8_t *mu;
} job_t;

enum { MSG_PIECES = 4 };

// Check the image and every buffer but the message, without touching the hardware.
OTBN_PQC_MUST_CHECK
otbn_pqc_code_t otbn_pqc_job_check(const image_t *image, const job_t *job);

// Check, load the image and the inputs, and start OTBN.
OTBN_PQC_MUST_CHECK
otbn_pqc_status_t otbn_pqc_job_start(const image_t *image, const job_t *job);

// Wait for the operation, fetch its outputs and wipe DMEM. `started` is what starting it returned:
// if that is a failure, it is passed on, and only the outputs are zeroed.
OTBN_PQC_MUST_CHECK
otbn_pqc_status_t otbn_pqc_job_finish(otbn_pqc_status_t started, operation_t operation,
                                      otbn_pqc_out_t first, otbn_pqc_out_t second);

// The same, when only the status matters.
OTBN_PQC_MUST_CHECK
otbn_pqc_status_t otbn_pqc_job_discard(otbn_pqc_status_t started, operation_t operation);

#define STARTED_EARLIER ((otbn_pqc_status_t){OTBN_PQC_OK})

#endif  // OTBN_PQC_JOB_H_
