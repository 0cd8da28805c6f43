// FIPS 202. Lane (x, y) is at index x + 5 * y, and the CPU is little-endian.

#include "shake256.h"

#include "common.h"

enum { RATE = 136, OPEN_TAG = 0x5a4b3c2d };

// A macro, because a 32-bit CPU rotates cheaply only by a constant.
#define ROTATE(lane, bits) ((lane) << (bits) | (lane) >> (64 - (bits)))

static void theta(uint64_t a[25]) {
  uint64_t parity[5 + 2];  // of columns 4, 0, 1, 2, 3, 4, 0
  for (size_t x = 0; x < 5; x++) {
    parity[x + 1] = a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20];
  }
  parity[0] = parity[5];
  parity[6] = parity[1];
  for (size_t x = 0; x < 5; x++) {
    const uint64_t d = parity[x] ^ ROTATE(parity[x + 2], 1);
    a[x] ^= d;
    a[x + 5] ^= d;
    a[x + 10] ^= d;
    a[x + 15] ^= d;
    a[x + 20] ^= d;
  }
}

// pi moves the lanes along one cycle, (x, y) -> (y, 2x + 3y) from (1, 0), and rho rotates the t-th
// of them by t(t + 1)/2.
static void rho_pi(uint64_t a[25]) {
  uint64_t moving = a[1];
#define MOVE(t, to)                                   \
  {                                                   \
    const uint64_t displaced = a[to];                 \
    a[to] = ROTATE(moving, (t) * ((t) + 1) / 2 % 64); \
    moving = displaced;                               \
  }
  // clang-format off
  MOVE(1, 10)  MOVE(2, 7)   MOVE(3, 11)  MOVE(4, 17)  MOVE(5, 18)  MOVE(6, 3)
  MOVE(7, 5)   MOVE(8, 16)  MOVE(9, 8)   MOVE(10, 21) MOVE(11, 24) MOVE(12, 4)
  MOVE(13, 15) MOVE(14, 23) MOVE(15, 19) MOVE(16, 13) MOVE(17, 12) MOVE(18, 2)
  MOVE(19, 20) MOVE(20, 14) MOVE(21, 22) MOVE(22, 9)  MOVE(23, 6)  MOVE(24, 1)
  // clang-format on
#undef MOVE
}

static void chi(uint64_t a[25]) {
  for (uint64_t *row = a; row != a + 25; row += 5) {
    const uint64_t first = row[0], second = row[1];
    row[0] ^= ~second & row[2];
    row[1] ^= ~row[2] & row[3];
    row[2] ^= ~row[3] & row[4];
    row[3] ^= ~row[4] & first;
    row[4] ^= ~first & second;
  }
}

// Bit 2^j - 1 of a round constant is the next output of an LFSR (Algorithms 5 and 6).
static uint64_t round_constant(uint32_t *lfsr) {
  uint32_t low = 0, high = 0;
  for (uint32_t power = 1; power <= 64; power *= 2) {
    if (power <= 32) {
      low |= (*lfsr & 1) << (power - 1);
    } else {
      high = *lfsr << 31;
    }
    *lfsr = *lfsr << 1 ^ (*lfsr >> 7) * 0x171;
  }
  return (uint64_t)high << 32 | low;
}

static void permute(uint64_t a[25]) {
  uint32_t lfsr = 1;
  for (size_t round = 0; round < 24; round++) {
    theta(a);
    rho_pi(a);
    chi(a);
    a[0] ^= round_constant(&lfsr);
  }
}

void otbn_pqc_shake256_init(shake256_t *state) {
  otbn_pqc_zero(state, sizeof *state);
  state->tag = OPEN_TAG;
}

bool otbn_pqc_shake256_is_open(const shake256_t *state) {
  return state->tag == OPEN_TAG && state->position < RATE;
}

void otbn_pqc_shake256_absorb(shake256_t *state, otbn_pqc_in_t input) {
  uint8_t *bytes = (uint8_t *)state->lanes;
  uint32_t position = state->position;
  for (size_t i = 0; i < input.len; i++) {
    bytes[position++] ^= input.data[i];
    if (position == RATE) {
      permute(state->lanes);
      position = 0;
    }
  }
  state->position = position;
}

void otbn_pqc_shake256_final(shake256_t *state, otbn_pqc_out_t output) {
  uint8_t *bytes = (uint8_t *)state->lanes;
  bytes[state->position] ^= 0x1f;
  bytes[RATE - 1] ^= 0x80;
  permute(state->lanes);
  for (size_t i = 0; i < output.len; i++) {
    output.data[i] = bytes[i];
  }
  otbn_pqc_zero(state, sizeof *state);
}
