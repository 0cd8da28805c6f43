// The ML-DSA operations and key check, and the formatting of their messages.

#include "common.h"
#include "job.h"

// The length of each digest, by the last byte of its OID.
static const uint8_t digest_bytes[] = {
    [OTBN_PQC_SHA2_224] = 28, [OTBN_PQC_SHA2_256] = 32,     [OTBN_PQC_SHA2_384] = 48,
    [OTBN_PQC_SHA2_512] = 64, [OTBN_PQC_SHA2_512_224] = 28, [OTBN_PQC_SHA2_512_256] = 32,
    [OTBN_PQC_SHA3_224] = 28, [OTBN_PQC_SHA3_256] = 32,     [OTBN_PQC_SHA3_384] = 48,
    [OTBN_PQC_SHA3_512] = 64, [OTBN_PQC_SHAKE_128] = 32,    [OTBN_PQC_SHAKE_256] = 64,
};

static otbn_pqc_code_t check_message(const otbn_pqc_message_t *message) {
  if (message == NULL || !is_readable(message->data) || !is_readable(message->context)) {
    return OTBN_PQC_BAD_ARGUMENT;
  }
  if (message->context.len > OTBN_PQC_MLDSA_MAX_CONTEXT_BYTES) {
    return OTBN_PQC_BAD_LENGTH;
  }
  if (message->form == OTBN_PQC_PURE) {
    return OTBN_PQC_OK;
  }
  if (message->form == OTBN_PQC_EXTERNAL_MU && message->context.len == 0) {
    return otbn_pqc_check_buffer(message->data, OTBN_PQC_MLDSA_MU_BYTES);
  }
  if ((size_t)message->form < sizeof digest_bytes) {
    return otbn_pqc_check_buffer(message->data, digest_bytes[message->form]);
  }
  return OTBN_PQC_BAD_ARGUMENT;
}

// Not inlined, so that the hash state is off the stack again before the image is loaded.
__attribute__((noinline)) static otbn_pqc_code_t compute_mu(otbn_pqc_in_t key,
                                                            const otbn_pqc_message_t *message,
                                                            otbn_pqc_out_t mu) {
  otbn_pqc_mu_state_t state;
  RETURN_IF_FAILED(otbn_pqc_mldsa_mu_init(&state, key, message->context).code);
  RETURN_IF_FAILED(otbn_pqc_mldsa_mu_update(&state, message->data).code);
  return otbn_pqc_mldsa_mu_final(&state, mu).code;
}

// Start a job with M' (FIPS 204, Algorithms 2 to 5), or with mu if M' does not fit into DMEM.
static otbn_pqc_code_t start_with_message(const image_t *image, job_t *job,
                                          const otbn_pqc_message_t *message) {
  RETURN_IF_FAILED(otbn_pqc_job_check(image, job));
  RETURN_IF_FAILED(check_message(message));

  const bool pure = message->form == OTBN_PQC_PURE;
  const uint8_t header[] = {!pure, (uint8_t)message->context.len};
  // 2.16.840.1.101.3.4.2.form in DER.
  const uint8_t oid[] = {0x06, 9, 0x60, 0x86, 0x48, 1, 101, 3, 4, 2, (uint8_t)message->form};
  const otbn_pqc_in_t pieces[MSG_PIECES] = {
      {header, sizeof header}, message->context, {oid, pure ? 0 : sizeof oid}, message->data};
  uint8_t mu[OTBN_PQC_MLDSA_MU_BYTES];

  if (message->form == OTBN_PQC_EXTERNAL_MU) {
    job->mu = message->data.data;
  } else if (message->data.len > MSG_MAX_BYTES - sizeof header - message->context.len) {
    RETURN_IF_FAILED(compute_mu(job->inputs[0], message, otbn_pqc_out(mu, sizeof mu)));
    job->mu = mu;
  } else {
    job->msg = pieces;
  }
  return otbn_pqc_job_start(image, job).code;
}

otbn_pqc_status_t otbn_pqc_mldsa_keygen_start(const otbn_pqc_mldsa_keygen_image_t *image,
                                              otbn_pqc_in_t seed) {
  return otbn_pqc_job_start(IMAGE_OF(image), &(job_t){.random = seed});
}

otbn_pqc_status_t otbn_pqc_mldsa_keygen_finalize(otbn_pqc_out_t pk, otbn_pqc_out_t sk) {
  return otbn_pqc_job_finish(STARTED_EARLIER, MLDSA_KEYGEN, pk, sk);
}

otbn_pqc_status_t otbn_pqc_mldsa_keygen(const otbn_pqc_mldsa_keygen_image_t *image,
                                        otbn_pqc_in_t seed, otbn_pqc_out_t pk, otbn_pqc_out_t sk) {
  return otbn_pqc_job_finish(otbn_pqc_mldsa_keygen_start(image, seed), MLDSA_KEYGEN, pk, sk);
}

otbn_pqc_status_t otbn_pqc_mldsa_sign_start(const otbn_pqc_mldsa_sign_image_t *image,
                                            otbn_pqc_in_t sk, const otbn_pqc_message_t *message,
                                            otbn_pqc_in_t rnd) {
  job_t job = {.inputs = {sk}, .random = rnd};
  return status_of(start_with_message(IMAGE_OF(image), &job, message));
}

otbn_pqc_status_t otbn_pqc_mldsa_sign_finalize(otbn_pqc_out_t sig) {
  return otbn_pqc_job_finish(STARTED_EARLIER, MLDSA_SIGN, sig, NO_OUTPUT);
}

otbn_pqc_status_t otbn_pqc_mldsa_sign(const otbn_pqc_mldsa_sign_image_t *image, otbn_pqc_in_t sk,
                                      const otbn_pqc_message_t *message, otbn_pqc_in_t rnd,
                                      otbn_pqc_out_t sig) {
  return otbn_pqc_job_finish(otbn_pqc_mldsa_sign_start(image, sk, message, rnd), MLDSA_SIGN, sig,
                             NO_OUTPUT);
}

otbn_pqc_status_t otbn_pqc_mldsa_verify_start(const otbn_pqc_mldsa_verify_image_t *image,
                                              otbn_pqc_in_t pk, const otbn_pqc_message_t *message,
                                              otbn_pqc_in_t sig) {
  job_t job = {.inputs = {pk, sig}};
  return status_of(start_with_message(IMAGE_OF(image), &job, message));
}

otbn_pqc_status_t otbn_pqc_mldsa_verify_finalize(void) {
  return otbn_pqc_job_discard(STARTED_EARLIER, MLDSA_VERIFY);
}

otbn_pqc_status_t otbn_pqc_mldsa_verify(const otbn_pqc_mldsa_verify_image_t *image,
                                        otbn_pqc_in_t pk, const otbn_pqc_message_t *message,
                                        otbn_pqc_in_t sig) {
  return otbn_pqc_job_discard(otbn_pqc_mldsa_verify_start(image, pk, message, sig), MLDSA_VERIFY);
}

otbn_pqc_status_t otbn_pqc_mldsa_check_sk(const otbn_pqc_mldsa_sign_image_t *image,
                                          otbn_pqc_in_t sk) {
  static const otbn_pqc_message_t empty;
  return otbn_pqc_job_discard(otbn_pqc_mldsa_sign_start(image, sk, &empty, otbn_pqc_random),
                              MLDSA_SIGN);
}
