/* The samplers (FIPS 203, Algorithms 7 and 8). */

.include "hash.inc"
.include "fields.inc"

/* The bit of a lane that counts four bytes of the address in its upper half. */
.equ ACCEPTED, 1 << 18

/**
 * SampleNTT from the XOF that was started last, whose session this ends (FIPS 203, Algorithm 7).
 *
 * Each candidate is stored without a branch, at an address that a rejected one does not advance.
 * The addresses are a prefix sum over the lanes. They ride in the upper half of each lane, and
 * stay there in the output. All of this is public.
 *
 * @param[out] x13 entry: bytes[NTT_BYTES + SAMPLE_OVERRUN_BYTES], public
 * @category sampling
 * clobbered registers: x2 to x9, w0 to w6, w23 to w25, MOD
 * clobbered flag groups: FG0
 */
.routine _sample_ntt
  .alias entry, x13
  .alias lane, x6
  .alias address, x7
  .alias last_entry, x8
  .alias chunks_left, x9
  .alias candidates, w1
  .alias accepted, w2
  .alias addresses, w3  /* its top lane: where the next candidate goes */
  .alias limit, w5
  .alias accepted_bits, w6

  load_field_masks _masks_12
  load_words limit, 2, _sample_constants
  addi      last_entry, entry, NTT_BYTES - 4
  slli      lane, entry, 16
  csrrw     x0, MOD7, lane
  bn.wsrr   addresses, MOD

next_block:
  hash_block
  li        chunks_left, SHAKE128_LANES / 3
next_chunk:
  hash_lanes chunk, 3
  .rept 2
    next_fields candidates, 12
    bn.sub    accepted, limit, candidates
    bn.and    accepted, accepted, accepted_bits
    bn.add    addresses, accepted, addresses >> 224
    .irp distance, 32, 64, 128
      bn.add    addresses, addresses, addresses << \distance
    .endr
    bn.add    candidates, candidates, addresses
    bn.sub    candidates, candidates, accepted
    bn.wsrw   MOD, candidates  /* each lane of MOD is a CSR, which is quicker than memory */
    .for i, 0, 8
      csrrs     lane, MOD\i, x0
      srli      address, lane, 16
      sw        lane, 0(address)
    .endr
  .endr

  /* Stop once a candidate has gone past the end. */
  sub       x2, last_entry, address
  srli      x2, x2, 31
  bne       x2, x0, done
  addi      chunks_left, chunks_left, -1
  bne       chunks_left, x0, next_chunk
  jal       x0, next_block
done:
  hash_end
  ret
.endroutine

/* limit - candidate has the bit ACCEPTED exactly if candidate < Q. */
.table _sample_constants
  lanes     ACCEPTED + Q - 1
  lanes     ACCEPTED
.endtable

/* A table made by noise_constants, after its field masks. */
.alias low_bits, w19     /* the lowest of every eta bits */
.alias low_groups, w20   /* the low eta bits of each field */
.alias etas, w21         /* eta in each field */
.alias offset, w22       /* Q - eta in each lane */

.macro noise_constants eta
  .set each_field, ((1 << 32 * \eta) - 1) / ((1 << 2 * \eta) - 1)
  .wide ((1 << 32 * \eta) - 1) / ((1 << \eta) - 1)
  .wide ((1 << \eta) - 1) * each_field
  .wide \eta * each_field
  lanes     Q - \eta
  field_masks 2 * \eta
.endm

/* Load a chunk, and turn its fields into eta + (ones in the low eta bits) - (ones in the high). */
.macro load_noise_chunk eta
  load_chunk
  bn.and    w1, chunk, low_bits
  .for bit, 1, \eta
    bn.rshi   w2, wzero, chunk >> bit
    bn.and    w2, w2, low_bits
    bn.add    w1, w1, w2
  .endr
  bn.rshi   w2, wzero, w1 >> \eta
  bn.and    w2, w2, low_groups
  bn.and    w1, w1, low_groups
  bn.add    chunk, w1, etas
  bn.sub    chunk, chunk, w2
.endm

/* wd = Q + the next eight noise coefficients. */
.macro next_noise wd, eta
  next_fields \wd, 2 * \eta
  bn.add    \wd, \wd, offset
.endm

/**
 * NTT(SamplePolyCBD) with ETA1 (FIPS 203, Algorithms 8 and 9).
 *
 * @param[in]  x10 random: bytes[ETA1_BYTES], secret
 * @param[out] x11 out: ntt[1] in [0, Q), secret
 * @uses _chunks
 * @category sampling
 * clobbered registers: x2 to x5, x10, x11, w0 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine mlkem_noise_ntt
  .alias random, x10
  .alias out, x11
  .alias noise, w3

  load_words low_bits, 7, _noise_eta1
  cut_chunks random, 2 * ETA1
  addi      x10, out, 0
  li        x2, noise
  loopi     CHUNKS
    load_noise_chunk ETA1
    .rept 2
      next_noise noise, ETA1
      bn.sid    x2, 0(out++)
    .endr
  endloop
  jal       x1, mlkem_ntt
  ret
.endroutine

/**
 * Add SamplePolyCBD with ETA2 (FIPS 203, Algorithm 8).
 *
 * @param[in,out] x10 f: sum[1], secret
 * @param[in]     x11 random: bytes[ETA2_BYTES], secret
 * @uses _chunks
 * @category sampling
 * clobbered registers: x2 to x4, x10, w0 to w4, w19 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine mlkem_add_noise
  .alias f, x10
  .alias random, x11
  .alias noise, w3
  .alias total, w4

  load_fraction_constants
  load_words low_bits, 7, _noise_eta2
  cut_chunks random, 2 * ETA2
  li        x2, total
  loopi     CHUNKS
    load_noise_chunk ETA2
    .rept 2
      next_noise noise, ETA2
      to_fractions noise, noise
      bn.lid    x2, 0(f)
      bn.add    total, total, noise
      bn.sid    x2, 0(f++)
    .endr
  endloop
  ret
.endroutine

.table _noise_eta1
  noise_constants ETA1
.endtable

.table _noise_eta2
  noise_constants ETA2
.endtable
