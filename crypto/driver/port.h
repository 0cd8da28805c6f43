// What the driver needs from its platform: port_bare.c or port_cryptolib.c. Internal.

#ifndef OTBN_PQC_PORT_H_
#define OTBN_PQC_PORT_H_

#include "otbn_pqc.h"
#include "otbn_pqc_config.h"

// A word that may lie in a caller's byte buffer.
typedef uint32_t __attribute__((may_alias)) word_t;

// A number that only the linker knows: the value of an `_otbn_remote_app_*` symbol.
typedef const uint8_t *remote_t;

static inline uint32_t remote_value(remote_t symbol) { return (uint32_t)(uintptr_t)symbol; }

// An embedded image holds each memory twice, and the linker keeps the copy that the port names.
#if OTBN_PQC_CRYPTOLIB
#define PORT_IMEM(app, edge) _otbn_local_app_##app##_imem_compressed_##edge
#define PORT_DMEM(app, edge) _otbn_local_app_##app##_dmem_compressed_##edge
#else
#define PORT_IMEM(app, edge) _otbn_local_app_##app##__imem_##edge
#define PORT_DMEM(app, edge) _otbn_local_app_##app##__dmem_data_##edge
#endif

// The initial contents of one of OTBN's memories, from address 0.
typedef struct {
  const uint8_t *start;
  const uint8_t *end;
  remote_t plain_bytes;
} contents_t;

typedef struct {
  contents_t imem;
  contents_t dmem;
  remote_t checksum;
} app_t;

typedef enum { BLOCK_OTBN, BLOCK_KMAC } block_t;

uint32_t otbn_pqc_port_read(block_t block, uint32_t offset);
void otbn_pqc_port_write(block_t block, uint32_t offset, uint32_t value);

// OTBN is idle when any of the following is called.

// Fill the freshly wiped memories and compare LOAD_CHECKSUM with the app's.
OTBN_PQC_MUST_CHECK
otbn_pqc_code_t otbn_pqc_port_load(const app_t *app);
OTBN_PQC_MUST_CHECK
otbn_pqc_code_t otbn_pqc_port_dmem_write(uint32_t address, const word_t *words, size_t count);
OTBN_PQC_MUST_CHECK
otbn_pqc_code_t otbn_pqc_port_dmem_read(uint32_t address, word_t *words, size_t count);
OTBN_PQC_MUST_CHECK
otbn_pqc_code_t otbn_pqc_port_execute(void);

#endif  // OTBN_PQC_PORT_H_
