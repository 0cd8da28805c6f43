// What the driver knows about an image, and the macros that fill it in from the symbols of an
// embedded image. Internal.

#ifndef OTBN_PQC_IMAGE_H_
#define OTBN_PQC_IMAGE_H_

#include "port.h"

// As in crypto/common/status.inc.
enum { MODE_MU = 1, MODE_RND = 2, MSG_MAX_BYTES = 2048 };

typedef enum {
  MLKEM_KEYGEN,
  MLKEM_ENCAPS,
  MLKEM_DECAPS,
  MLDSA_KEYGEN,
  MLDSA_SIGN,
  MLDSA_VERIFY,
} operation_t;

// A buffer in DMEM. Its length is 0 if the image does not have it.
typedef struct {
  remote_t address;
  size_t len;
} region_t;

typedef struct {
  operation_t operation;
  app_t app;
  remote_t mode, status;
  region_t inputs[2];   // the key, then a ciphertext or signature
  region_t random;      // seed, m or rnd
  region_t outputs[2];  // in the order of the function's arguments
  remote_t msg, msg_len, mu;
} image_t;

// Six types, so that the compiler refuses an image of the wrong operation.
struct otbn_pqc_mlkem_keygen_image {
  image_t image;
};
struct otbn_pqc_mlkem_encaps_image {
  image_t image;
};
struct otbn_pqc_mlkem_decaps_image {
  image_t image;
};
struct otbn_pqc_mldsa_keygen_image {
  image_t image;
};
struct otbn_pqc_mldsa_sign_image {
  image_t image;
};
struct otbn_pqc_mldsa_verify_image {
  image_t image;
};

// The image_t in one of those, or null for null.
#define IMAGE_OF(pointer) ((const image_t *)(pointer))

#define REMOTE(name, symbol) _otbn_remote_app_##name##_##symbol
#define REGION(name, symbol, size) {REMOTE(name, symbol), OTBN_PQC_##size##_BYTES}
#define MESSAGE_FIELDS(name) \
  .msg = REMOTE(name, msg), .msg_len = REMOTE(name, msg_len), .mu = REMOTE(name, mu)

// Declares every symbol that any image has. Those that are not used need not exist.
#define DEFINE_IMAGE(name, type, ...)                                                              \
  extern const uint8_t PORT_IMEM(name, start)[], PORT_IMEM(name, end)[], PORT_DMEM(name, start)[], \
      PORT_DMEM(name, end)[], REMOTE(name, imem_uncompressed_bytes)[],                             \
      REMOTE(name, dmem_uncompressed_bytes)[], REMOTE(name, _checksum)[], REMOTE(name, mode)[],    \
      REMOTE(name, status)[], REMOTE(name, seed)[], REMOTE(name, ek)[], REMOTE(name, dk)[],        \
      REMOTE(name, m)[], REMOTE(name, ct)[], REMOTE(name, ss)[], REMOTE(name, pk)[],               \
      REMOTE(name, sk)[], REMOTE(name, rnd)[], REMOTE(name, sig)[], REMOTE(name, msg)[],           \
      REMOTE(name, msg_len)[], REMOTE(name, mu)[];                                                 \
  const otbn_pqc_##type##_image_t otbn_pqc_##name##_image = {{                                     \
      .app.imem = {PORT_IMEM(name, start), PORT_IMEM(name, end),                                   \
                   REMOTE(name, imem_uncompressed_bytes)},                                         \
      .app.dmem = {PORT_DMEM(name, start), PORT_DMEM(name, end),                                   \
                   REMOTE(name, dmem_uncompressed_bytes)},                                         \
      .app.checksum = REMOTE(name, _checksum),                                                     \
      .mode = REMOTE(name, mode),                                                                  \
      .status = REMOTE(name, status),                                                              \
      __VA_ARGS__,                                                                                 \
  }}

// clang-format off
#define DEFINE_MLKEM_IMAGES(n)                                     \
  DEFINE_IMAGE(mlkem##n##_keygen, mlkem_keygen,                    \
    .operation = MLKEM_KEYGEN,                                     \
    .random = REGION(mlkem##n##_keygen, seed, MLKEM_SEED),         \
    .outputs[0] = REGION(mlkem##n##_keygen, ek, MLKEM##n##_EK),    \
    .outputs[1] = REGION(mlkem##n##_keygen, dk, MLKEM##n##_DK));   \
  DEFINE_IMAGE(mlkem##n##_encaps, mlkem_encaps,                    \
    .operation = MLKEM_ENCAPS,                                     \
    .inputs[0] = REGION(mlkem##n##_encaps, ek, MLKEM##n##_EK),     \
    .random = REGION(mlkem##n##_encaps, m, MLKEM_M),               \
    .outputs[0] = REGION(mlkem##n##_encaps, ss, MLKEM_SS),         \
    .outputs[1] = REGION(mlkem##n##_encaps, ct, MLKEM##n##_CT));   \
  DEFINE_IMAGE(mlkem##n##_decaps, mlkem_decaps,                    \
    .operation = MLKEM_DECAPS,                                     \
    .inputs[0] = REGION(mlkem##n##_decaps, dk, MLKEM##n##_DK),     \
    .inputs[1] = REGION(mlkem##n##_decaps, ct, MLKEM##n##_CT),     \
    .outputs[0] = REGION(mlkem##n##_decaps, ss, MLKEM_SS))

#define DEFINE_MLDSA_IMAGES(n)                                     \
  DEFINE_IMAGE(mldsa##n##_keygen, mldsa_keygen,                    \
    .operation = MLDSA_KEYGEN,                                     \
    .random = REGION(mldsa##n##_keygen, seed, MLDSA_SEED),         \
    .outputs[0] = REGION(mldsa##n##_keygen, pk, MLDSA##n##_PK),    \
    .outputs[1] = REGION(mldsa##n##_keygen, sk, MLDSA##n##_SK));   \
  DEFINE_IMAGE(mldsa##n##_sign, mldsa_sign,                        \
    .operation = MLDSA_SIGN,                                       \
    .inputs[0] = REGION(mldsa##n##_sign, sk, MLDSA##n##_SK),       \
    .random = REGION(mldsa##n##_sign, rnd, MLDSA_RND),             \
    .outputs[0] = REGION(mldsa##n##_sign, sig, MLDSA##n##_SIG),    \
    MESSAGE_FIELDS(mldsa##n##_sign));                              \
  DEFINE_IMAGE(mldsa##n##_verify, mldsa_verify,                    \
    .operation = MLDSA_VERIFY,                                     \
    .inputs[0] = REGION(mldsa##n##_verify, pk, MLDSA##n##_PK),     \
    .inputs[1] = REGION(mldsa##n##_verify, sig, MLDSA##n##_SIG),   \
    MESSAGE_FIELDS(mldsa##n##_verify))
// clang-format on

#endif  // OTBN_PQC_IMAGE_H_
