// The port for OpenTitan's cryptolib driver, which loads compressed images and writes DMEM in
// random order under a checksum.
//
// That driver waits for OTBN without a bound, so waiting and wiping stay in hardware.c. The two
// wipes inside otbn_load_app remain; they directly follow two that have finished in time.

#include "hardware.h"
#include "port.h"

#if OTBN_PQC_CRYPTOLIB

#include "hw/top/dt/kmac.h"
#include "hw/top/dt/otbn.h"
#include "sw/device/lib/base/abs_mmio.h"
#include "sw/device/lib/crypto/drivers/otbn.h"

static uint32_t base(block_t block) {
  return block == BLOCK_OTBN ? dt_otbn_primary_reg_block(kDtOtbn)
                             : dt_kmac_primary_reg_block(kDtKmac);
}

uint32_t otbn_pqc_port_read(block_t block, uint32_t offset) {
  return abs_mmio_read32(base(block) + offset);
}

void otbn_pqc_port_write(block_t block, uint32_t offset, uint32_t value) {
  abs_mmio_write32(base(block) + offset, value);
}

static otbn_pqc_code_t translate(status_t status, otbn_pqc_code_t failure) {
  return status.value == OTCRYPTO_OK.value ? OTBN_PQC_OK : failure;
}

otbn_pqc_code_t otbn_pqc_port_load(const app_t *app) {
  // otbn_load_app takes an error of the previous execution for one of its own.
  otbn_pqc_port_write(BLOCK_OTBN, REG_OTBN_ERR_BITS, 0);
  const otbn_app_t cryptolib_app = {
      .imem_compressed_start = app->imem.start,
      .imem_compressed_end = app->imem.end,
      .imem_uncompressed_words = remote_value(app->imem.plain_bytes) / 4,
      .dmem_compressed_start = app->dmem.start,
      .dmem_compressed_end = app->dmem.end,
      .dmem_uncompressed_words = remote_value(app->dmem.plain_bytes) / 4,
      .dmem_data_start_addr = 0,
      .checksum = remote_value(app->checksum),
  };
  return translate(otbn_load_app(cryptolib_app), OTBN_PQC_BAD_CHECKSUM);
}

otbn_pqc_code_t otbn_pqc_port_dmem_write(uint32_t address, const word_t *words, size_t count) {
  return translate(otbn_dmem_write(count, words, address), OTBN_PQC_OTBN_ERROR);
}

otbn_pqc_code_t otbn_pqc_port_dmem_read(uint32_t address, word_t *words, size_t count) {
  return translate(otbn_dmem_read(count, address, words), OTBN_PQC_OTBN_ERROR);
}

otbn_pqc_code_t otbn_pqc_port_execute(void) {
  return translate(otbn_execute(), OTBN_PQC_OTBN_ERROR);
}

#endif  // OTBN_PQC_CRYPTOLIB
