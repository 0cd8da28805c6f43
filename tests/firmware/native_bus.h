// Included first in every file of the native build: register accesses go to native_host.c.

#include <stdint.h>

uint32_t bus_read(uint32_t address);
void bus_write(uint32_t address, uint32_t value);

#define OTBN_PQC_READ32(address) bus_read(address)
#define OTBN_PQC_WRITE32(address, value) bus_write(address, value)
