#include "hardware.h"

#include "common.h"
#include "port.h"

enum {
  STATE_IDLE = 0x00,
  STATE_RUNNING = 0x01,
  STATE_PAUSED = 0x05,
  STATE_LOCKED = 0xff,
  ERR_BITS_RND = 1 << 6 | 1 << 7,  // the repetition check and the FIPS check
};

enum {
  REG_KMAC_CFG_SHADOWED = 0x14,
  CFG_ENTROPY_MODE = 3 << 16,
  CFG_ENTROPY_MODE_EDN = 1 << 16,
  CFG_ENTROPY_FAST_PROCESS = 1 << 19,
  CFG_ENTROPY_READY = 1 << 24,
  REG_KMAC_STATUS = 0x1c,
  KMAC_IDLE = 1 << 0,
  KMAC_FATAL_FAULT = 1 << 16,
};

static uint32_t state(void) { return otbn_pqc_port_read(BLOCK_OTBN, REG_OTBN_STATUS); }

bool otbn_pqc_hardware_stopped(void) {
  const uint32_t now = state();
  return now == STATE_IDLE || now == STATE_LOCKED;
}

static otbn_pqc_code_t wait_for_idle(uint32_t polls) {
  for (; polls > 0; polls--) {
    const uint32_t now = state();
    if (now == STATE_IDLE) {
      return OTBN_PQC_OK;
    }
    if (now == STATE_LOCKED) {
      return OTBN_PQC_LOCKED;
    }
  }
  return OTBN_PQC_TIMEOUT;
}

otbn_pqc_code_t otbn_pqc_hardware_wipe(command_t command) {
  RETURN_IF_FAILED(wait_for_idle(OTBN_PQC_IDLE_POLLS));
  otbn_pqc_port_write(BLOCK_OTBN, REG_OTBN_CMD, command);
  return wait_for_idle(OTBN_PQC_IDLE_POLLS);
}

static bool kmac_becomes_idle(void) {
  for (uint32_t polls = OTBN_PQC_IDLE_POLLS; polls > 0; polls--) {
    const uint32_t status = otbn_pqc_port_read(BLOCK_KMAC, REG_KMAC_STATUS);
    if (status & (KMAC_IDLE | KMAC_FATAL_FAULT)) {
      return !(status & KMAC_FATAL_FAULT);
    }
  }
  return false;
}

// KMAC computes a correct SHAKE even if its masks were never seeded, so OTBN cannot tell. With
// fast processing, which cryptolib's default configuration selects, it reuses them throughout.
static otbn_pqc_code_t set_up_kmac(void) {
  if (!kmac_becomes_idle()) {
    return OTBN_PQC_KMAC_NOT_READY;
  }
  const uint32_t found = otbn_pqc_port_read(BLOCK_KMAC, REG_KMAC_CFG_SHADOWED);
  const uint32_t wanted = (found & ~(uint32_t)(CFG_ENTROPY_MODE | CFG_ENTROPY_FAST_PROCESS)) |
                          CFG_ENTROPY_MODE_EDN | CFG_ENTROPY_READY;
  // A shadowed register takes its value from two equal writes.
  otbn_pqc_port_write(BLOCK_KMAC, REG_KMAC_CFG_SHADOWED, wanted);
  otbn_pqc_port_write(BLOCK_KMAC, REG_KMAC_CFG_SHADOWED, wanted);
  const uint32_t taken = otbn_pqc_port_read(BLOCK_KMAC, REG_KMAC_CFG_SHADOWED);
  return taken == wanted ? OTBN_PQC_OK : OTBN_PQC_KMAC_NOT_READY;
}

otbn_pqc_code_t otbn_pqc_hardware_prepare(void) {
  const uint32_t now = state();
  if (now == STATE_RUNNING || now == STATE_PAUSED) {
    return OTBN_PQC_BUSY;
  }
  RETURN_IF_FAILED(otbn_pqc_hardware_wipe(CMD_WIPE_DMEM));
  RETURN_IF_FAILED(otbn_pqc_hardware_wipe(CMD_WIPE_IMEM));
  return OTBN_PQC_USE_KMAC ? set_up_kmac() : OTBN_PQC_OK;
}

otbn_pqc_code_t otbn_pqc_hardware_wait(void) {
  const otbn_pqc_code_t code = wait_for_idle(OTBN_PQC_RUN_POLLS);
  if (code == OTBN_PQC_TIMEOUT) {
    // A running OTBN ignores the wipe command, and would expose its secrets if it ever finished.
    // The one way to stop it is to touch its memory: it then wipes itself and locks.
    otbn_pqc_port_write(BLOCK_OTBN, WINDOW_DMEM, 0);
  }
  RETURN_IF_FAILED(code);

  const uint32_t errors = otbn_pqc_port_read(BLOCK_OTBN, REG_OTBN_ERR_BITS);
  if (errors & ERR_BITS_RND) {
    return OTBN_PQC_RND_ERROR;
  }
  // If nothing ran, `status` is unwritten, and reading it would be a bus error.
  const bool ran = otbn_pqc_port_read(BLOCK_OTBN, REG_OTBN_INSN_CNT) != 0;
  return ran && errors == 0 ? OTBN_PQC_OK : OTBN_PQC_OTBN_ERROR;
}
