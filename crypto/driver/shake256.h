// SHAKE256 on the CPU, for mu and for comparing known answers. Internal.
//
// It is in software because KMAC cannot suspend a hash: a message that arrives in pieces would
// keep the block from OTBN and from the rest of the chip until its last byte.

#ifndef OTBN_PQC_SHAKE256_H_
#define OTBN_PQC_SHAKE256_H_

#include <stdbool.h>

#include "otbn_pqc.h"

// It lives in the caller's otbn_pqc_mu_state_t.
typedef struct __attribute__((may_alias)) {
  uint64_t lanes[25];
  uint32_t position;  // bytes absorbed in this block
  uint32_t tag;       // tells a state in use from anything else
} shake256_t;

void otbn_pqc_shake256_init(shake256_t *state);
// Whether `state` has been initialized and not yet finalized.
bool otbn_pqc_shake256_is_open(const shake256_t *state);
void otbn_pqc_shake256_absorb(shake256_t *state, otbn_pqc_in_t input);
// Give at most 136 bytes, and zero the state.
void otbn_pqc_shake256_final(shake256_t *state, otbn_pqc_out_t output);

#endif  // OTBN_PQC_SHAKE256_H_
