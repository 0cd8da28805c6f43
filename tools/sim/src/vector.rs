//! The instructions that work on lanes.

use crate::decode::{Kind, Op};
use crate::wide::{Wide, low_bits};

/// Lane-wise addition, subtraction or multiplication. `constants` is MOD\[63:0\].
pub fn arithmetic(op: &Op, a: &Wide, b: &Wide, constants: u64) -> Wide {
    match op.lane_bits() {
        16 => lanewise::<16>(op, *a, *b, constants),
        _ => lanewise::<32>(op, *a, *b, constants),
    }
}

#[inline(always)]
fn lanewise<const BITS: usize>(op: &Op, a: Wide, b: Wide, constants: u64) -> Wide {
    let mask = low_bits(BITS);
    let (q, mu) = (constants & mask, constants >> 32 & mask);
    let b = broadcast::<BITS>(op, b);
    let reduce = |value: u64| value.min(value.wrapping_sub(q));
    let montgomery = |x: u64, y: u64| {
        let multiple = ((x * y).wrapping_mul(mu) & mask) * q;
        ((u128::from(x * y) + u128::from(multiple)) >> BITS) as u64
    };
    match op.kind {
        Kind::Addv => zip::<BITS>(a, b, |x, y| x + y),
        Kind::Addvm => zip::<BITS>(a, b, |x, y| reduce(x + y)),
        Kind::Subv => zip::<BITS>(a, b, u64::wrapping_sub),
        Kind::Subvm => zip::<BITS>(a, b, |x, y| (x + q * u64::from(x < y)).wrapping_sub(y)),
        Kind::Mulv | Kind::Mulvl => zip::<BITS>(a, b, |x, y| x * y),
        _ if op.subtracts() => zip::<BITS>(a, b, |x, y| reduce(montgomery(x, y))),
        _ => zip::<BITS>(a, b, montgomery),
    }
}

/// The second operand: `b`, or the lane of it that the instruction names, in every lane.
#[inline(always)]
pub fn broadcast<const BITS: usize>(op: &Op, b: Wide) -> Wide {
    op.lane().map_or(b, |lane| repeat(BITS, b.lane(BITS, lane)))
}

#[inline(always)]
fn zip<const BITS: usize>(a: Wide, b: Wide, f: impl Fn(u64, u64) -> u64) -> Wide {
    Wide::from_lanes::<BITS>(|i| f(a.lane(BITS, i), b.lane(BITS, i)))
}

/// `value` in every lane of 16 or 32 bits.
#[inline(always)]
fn repeat(bits: usize, value: u64) -> Wide {
    let ones = if bits == 16 {
        0x0001_0001_0001_0001
    } else {
        0x0000_0001_0000_0001
    };
    Wide([value * ones; 4])
}

/// The instructions that only move bits: `bn.trn1`, `bn.trn2`, `bn.shv`, `bn.pack` and `bn.unpk`.
pub fn rearrange(op: &Op, a: &Wide, b: &Wide) -> Wide {
    let (a, b, bits) = (*a, *b, op.lane_bits());
    match op.kind {
        Kind::Trn1 => (a & even_lanes(bits)) | (b & even_lanes(bits)).shifted(bits as i32),
        Kind::Trn2 => (a & !even_lanes(bits)).shifted(-(bits as i32)) | (b & !even_lanes(bits)),
        Kind::Shv => {
            let lane = low_bits(bits);
            let kept = if op.imm < 0 {
                lane >> -op.imm
            } else {
                lane << op.imm & lane
            };
            b.shifted(op.imm) & repeat(bits, kept)
        }
        Kind::Pack => Wide::funnel(dense(a), dense(b).shifted(64), op.imm as u32),
        _ => {
            let packed = Wide::funnel(a, b, op.imm as u32);
            Wide::from_lanes::<32>(|i| packed.shifted(-24 * i as i32).0[0] & 0xff_ffff)
        }
    }
}

fn even_lanes(bits: usize) -> Wide {
    Wide(match bits {
        16 => [0x0000_ffff_0000_ffff; 4],
        32 => [0xffff_ffff; 4],
        64 => [u64::MAX, 0, u64::MAX, 0],
        _ => [u64::MAX, u64::MAX, 0, 0],
    })
}

/// The low 24 bits of each 32-bit lane, side by side.
fn dense(lanes: Wide) -> Wide {
    let [a, b, c, d] = lanes
        .0
        .map(|limb| limb & 0xff_ffff | (limb >> 32 & 0xff_ffff) << 24);
    Wide([a | b << 48, b >> 16 | c << 32, c >> 32 | d << 16, 0])
}
