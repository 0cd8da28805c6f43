// Secure boot: accept the next stage only if it carries a valid ML-DSA-65 signature.
//
// A slot holds the signature, the payload's length as four little-endian bytes, and the payload.
// The signed message is the length and the payload. This links one image, mldsa65_verify.

#include "../otbn_pqc.h"

enum { SIG_BYTES = OTBN_PQC_MLDSA65_SIG_BYTES, LENGTH_BYTES = 4 };

// The context keeps a signature that the same key made for another purpose from booting.
static const char context[] = "boot";

otbn_pqc_status_t secure_boot_verify(otbn_pqc_in_t root_key, otbn_pqc_in_t slot) {
  const otbn_pqc_status_t healthy =
      otbn_pqc_self_test(&otbn_pqc_mldsa65_verify_kat, otbn_pqc_out(NULL, 0));
  if (healthy.code != OTBN_PQC_OK) {
    return healthy;
  }

  if (slot.len < SIG_BYTES + LENGTH_BYTES) {
    return (otbn_pqc_status_t){OTBN_PQC_BAD_LENGTH};
  }
  const uint8_t *body = slot.data + SIG_BYTES;
  size_t payload_len = 0;
  for (size_t i = 0; i < LENGTH_BYTES; i++) {
    payload_len |= (size_t)body[i] << 8 * i;
  }
  if (payload_len > slot.len - SIG_BYTES - LENGTH_BYTES) {
    return (otbn_pqc_status_t){OTBN_PQC_BAD_LENGTH};
  }

  const otbn_pqc_message_t message = {
      .data = otbn_pqc_in(body, LENGTH_BYTES + payload_len),
      .context = otbn_pqc_in(context, sizeof context - 1),
  };
  return otbn_pqc_mldsa_verify(&otbn_pqc_mldsa65_verify_image, root_key, &message,
                               otbn_pqc_in(slot.data, SIG_BYTES));
}
