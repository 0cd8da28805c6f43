// mu = H(tr || M', 64) for a pure message (FIPS 204, Algorithm 7, line 6), computed on the CPU.

#include "common.h"
#include "shake256.h"

_Static_assert(sizeof(shake256_t) == sizeof(otbn_pqc_mu_state_t), "the public type hides this one");

enum { TR_BYTES = 64, TR_OFFSET_IN_SK = 64 };

static bool is_pk(otbn_pqc_in_t key) {
  return key.len == OTBN_PQC_MLDSA44_PK_BYTES || key.len == OTBN_PQC_MLDSA65_PK_BYTES ||
         key.len == OTBN_PQC_MLDSA87_PK_BYTES;
}

static bool is_sk(otbn_pqc_in_t key) {
  return key.len == OTBN_PQC_MLDSA44_SK_BYTES || key.len == OTBN_PQC_MLDSA65_SK_BYTES ||
         key.len == OTBN_PQC_MLDSA87_SK_BYTES;
}

// Close the state, so that a failure cannot end in the mu of half a message.
static otbn_pqc_status_t fail(shake256_t *shake, otbn_pqc_code_t code, otbn_pqc_out_t mu) {
  return otbn_pqc_conclude(code, otbn_pqc_out(shake, sizeof *shake), mu);
}

otbn_pqc_status_t otbn_pqc_mldsa_mu_init(otbn_pqc_mu_state_t *state, otbn_pqc_in_t key,
                                         otbn_pqc_in_t context) {
  shake256_t *shake = (shake256_t *)state;
  if (shake == NULL || !is_readable(key) || !is_readable(context)) {
    return fail(shake, OTBN_PQC_BAD_ARGUMENT, NO_OUTPUT);
  }
  if (!(is_pk(key) || is_sk(key)) || context.len > OTBN_PQC_MLDSA_MAX_CONTEXT_BYTES) {
    return fail(shake, OTBN_PQC_BAD_LENGTH, NO_OUTPUT);
  }

  uint8_t hashed_pk[TR_BYTES];
  const uint8_t *tr = key.data + TR_OFFSET_IN_SK;
  if (is_pk(key)) {
    otbn_pqc_shake256_init(shake);
    otbn_pqc_shake256_absorb(shake, key);
    otbn_pqc_shake256_final(shake, otbn_pqc_out(hashed_pk, TR_BYTES));
    tr = hashed_pk;
  }
  const uint8_t header[] = {0, (uint8_t)context.len};
  otbn_pqc_shake256_init(shake);
  otbn_pqc_shake256_absorb(shake, otbn_pqc_in(tr, TR_BYTES));
  otbn_pqc_shake256_absorb(shake, otbn_pqc_in(header, sizeof header));
  otbn_pqc_shake256_absorb(shake, context);
  return status_of(OTBN_PQC_OK);
}

static otbn_pqc_code_t check_state(const shake256_t *shake, otbn_pqc_in_t buffer, size_t expected) {
  if (shake == NULL) {
    return OTBN_PQC_BAD_ARGUMENT;
  }
  return otbn_pqc_shake256_is_open(shake) ? otbn_pqc_check_buffer(buffer, expected)
                                          : OTBN_PQC_NOT_STARTED;
}

otbn_pqc_status_t otbn_pqc_mldsa_mu_update(otbn_pqc_mu_state_t *state, otbn_pqc_in_t piece) {
  shake256_t *shake = (shake256_t *)state;
  const otbn_pqc_code_t code = check_state(shake, piece, piece.len);
  if (code != OTBN_PQC_OK) {
    return fail(shake, code, NO_OUTPUT);
  }
  otbn_pqc_shake256_absorb(shake, piece);
  return status_of(OTBN_PQC_OK);
}

otbn_pqc_status_t otbn_pqc_mldsa_mu_final(otbn_pqc_mu_state_t *state, otbn_pqc_out_t mu) {
  shake256_t *shake = (shake256_t *)state;
  const otbn_pqc_code_t code = check_state(shake, as_input(mu), OTBN_PQC_MLDSA_MU_BYTES);
  if (code != OTBN_PQC_OK) {
    return fail(shake, code, mu);
  }
  otbn_pqc_shake256_final(shake, mu);
  return status_of(OTBN_PQC_OK);
}
