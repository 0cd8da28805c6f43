// The port for bare registers. It needs nothing from OpenTitan's tree.

#include "hardware.h"
#include "port.h"

#if !OTBN_PQC_CRYPTOLIB

static uint32_t base(block_t block) {
  return block == BLOCK_OTBN ? OTBN_PQC_OTBN_BASE : OTBN_PQC_KMAC_BASE;
}

uint32_t otbn_pqc_port_read(block_t block, uint32_t offset) {
  return OTBN_PQC_READ32(base(block) + offset);
}

void otbn_pqc_port_write(block_t block, uint32_t offset, uint32_t value) {
  OTBN_PQC_WRITE32(base(block) + offset, value);
}

static void write_window(uint32_t offset, const word_t *words, size_t count) {
  uint32_t address = OTBN_PQC_OTBN_BASE + offset;
  // Four words a pass halve the instructions that it takes to load an image.
  for (; count >= 4; count -= 4, words += 4, address += 16) {
    OTBN_PQC_WRITE32(address, words[0]);
    OTBN_PQC_WRITE32(address + 4, words[1]);
    OTBN_PQC_WRITE32(address + 8, words[2]);
    OTBN_PQC_WRITE32(address + 12, words[3]);
  }
  for (; count > 0; count--, words++, address += 4) {
    OTBN_PQC_WRITE32(address, *words);
  }
}

static void load_memory(uint32_t window, const contents_t *contents) {
  write_window(window, (const word_t *)(const void *)contents->start,
               remote_value(contents->plain_bytes) / 4);
}

otbn_pqc_code_t otbn_pqc_port_load(const app_t *app) {
  otbn_pqc_port_write(BLOCK_OTBN, REG_OTBN_LOAD_CHECKSUM, 0);
  load_memory(WINDOW_IMEM, &app->imem);
  load_memory(WINDOW_DMEM, &app->dmem);
  const uint32_t checksum = otbn_pqc_port_read(BLOCK_OTBN, REG_OTBN_LOAD_CHECKSUM);
  return checksum == remote_value(app->checksum) ? OTBN_PQC_OK : OTBN_PQC_BAD_CHECKSUM;
}

otbn_pqc_code_t otbn_pqc_port_dmem_write(uint32_t address, const word_t *words, size_t count) {
  write_window(WINDOW_DMEM + address, words, count);
  return OTBN_PQC_OK;
}

otbn_pqc_code_t otbn_pqc_port_dmem_read(uint32_t address, word_t *words, size_t count) {
  address += OTBN_PQC_OTBN_BASE + WINDOW_DMEM;
  for (const word_t *end = words + count; words != end; words++, address += 4) {
    *words = OTBN_PQC_READ32(address);
  }
  return OTBN_PQC_OK;
}

otbn_pqc_code_t otbn_pqc_port_execute(void) {
  otbn_pqc_port_write(BLOCK_OTBN, REG_OTBN_CMD, CMD_EXECUTE);
  return OTBN_PQC_OK;
}

#endif  // !OTBN_PQC_CRYPTOLIB
