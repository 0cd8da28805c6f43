// Waiting for OTBN, wiping it and setting up KMAC: the same on both ports. Internal.

#ifndef OTBN_PQC_HARDWARE_H_
#define OTBN_PQC_HARDWARE_H_

#include <stdbool.h>

#include "otbn_pqc.h"

// OTBN's registers and memory windows, as offsets from its base.
enum {
  REG_OTBN_INTR_STATE = 0x00,
  REG_OTBN_CMD = 0x10,
  REG_OTBN_STATUS = 0x18,
  REG_OTBN_ERR_BITS = 0x1c,
  REG_OTBN_INSN_CNT = 0x24,
  REG_OTBN_LOAD_CHECKSUM = 0x28,
  WINDOW_IMEM = 0x4000,
  WINDOW_DMEM = 0x8000,
};

typedef enum { CMD_EXECUTE = 0xd8, CMD_WIPE_DMEM = 0xc3, CMD_WIPE_IMEM = 0x1e } command_t;

// Whether OTBN is idle or locked, so that there is nothing to wait for.
bool otbn_pqc_hardware_stopped(void);

// Get OTBN ready for loading: idle, both memories wiped, and KMAC's entropy set up.
OTBN_PQC_MUST_CHECK
otbn_pqc_code_t otbn_pqc_hardware_prepare(void);

// Wait for the end of an execution and report its errors. One that does not end is stopped.
OTBN_PQC_MUST_CHECK
otbn_pqc_code_t otbn_pqc_hardware_wait(void);

OTBN_PQC_MUST_CHECK
otbn_pqc_code_t otbn_pqc_hardware_wipe(command_t command);

#endif  // OTBN_PQC_HARDWARE_H_
