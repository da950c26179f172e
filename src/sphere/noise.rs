//! Random directions from eight xoshiro256++ generators that run side by side in vector code.
//!
//! Nothing here rejects a draw or fuses a product, so every processor gives the same numbers.

use fearless_simd::{Level, dispatch};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use super::elementary::{ln_of_fraction, one_to_two, sin_cos_of_turn};
use super::rows::{Lengths, scale_block};

const LANES: usize = 8;

/// The pairs of random words that are made at a time.
const BATCH: usize = 128;

/// The 256 bits that one call takes from the caller's generator. They decide all its points.
#[derive(Clone, Copy)]
pub(super) struct Key([u64; 4]);

impl Key {
    pub fn new(rng: &mut (impl Rng + ?Sized)) -> Self {
        Self(std::array::from_fn(|_| rng.next_u64()))
    }

    /// A generator's state: each word is output `stream` of SplitMix64 from one word of the key.
    #[inline(always)]
    fn state(self, stream: u64) -> [u64; 4] {
        std::array::from_fn(|word| {
            let step = 4 * stream + word as u64 + 1;
            let z = self.0[word].wrapping_add(step.wrapping_mul(0x9E37_79B9_7F4A_7C15));
            let z = (z ^ (z >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
            let z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
            z ^ (z >> 31)
        })
    }

    /// The noise of the block that begins at `row`, and one more generator for its scalar draws.
    pub fn streams(self, row: usize) -> (Noise, Xoshiro256PlusPlus) {
        let first = row as u64 * (LANES as u64 + 1);
        let lanes: [_; LANES] = std::array::from_fn(|lane| self.state(first + lane as u64));
        let noise = Noise(std::array::from_fn(|word| lanes.map(|state| state[word])));
        let bytes = self.state(first + LANES as u64).map(u64::to_le_bytes);
        (noise, Xoshiro256PlusPlus::from_seed(std::array::from_fn(|i| bytes[i / 8][i % 8])))
    }
}

/// The four state words of each generator.
pub(super) struct Noise([[u64; LANES]; 4]);

impl Noise {
    /// Fills rows of `width` numbers with uniform unit vectors.
    pub fn directions(&mut self, rows: &mut [f64], width: usize) {
        dispatch!(Level::new(), _simd => self.unscaled(rows, width));
        if width > 3 {
            // No row is refused: four normal numbers are all 0 with a chance below 1e-30.
            scale_block(rows, width, Lengths::Any);
        }
    }

    /// Vectors with uniform directions, which have unit length up to width 3.
    #[inline(always)]
    fn unscaled(&mut self, rows: &mut [f64], width: usize) {
        match width {
            1 => self.fill(rows, sign),
            2 => self.fill(rows, on_circle),
            3 => self.fill(rows, on_sphere),
            _ => self.fill(rows, normal_pair),
        }
    }

    /// Fills `values` with groups of numbers, each made from two random words.
    #[inline(always)]
    fn fill<const N: usize>(&mut self, values: &mut [f64], make: impl Fn(u64, u64) -> [f64; N]) {
        let (mut first, mut second) = ([0; BATCH], [0; BATCH]);
        for batch in values.chunks_mut(N * BATCH) {
            let count = batch.len().div_ceil(N).next_multiple_of(LANES);
            self.words(&mut first[..count]);
            self.words(&mut second[..count]);
            let (groups, rest) = batch.as_chunks_mut::<N>();
            for ((group, &a), &b) in groups.iter_mut().zip(&first).zip(&second) {
                *group = make(a, b);
            }
            if !rest.is_empty() {
                let last = make(first[groups.len()], second[groups.len()]);
                rest.copy_from_slice(&last[..rest.len()]);
            }
        }
    }

    /// The xoshiro256++ step of Blackman and Vigna, in every lane.
    #[inline(always)]
    fn words(&mut self, words: &mut [u64]) {
        let [mut a, mut b, mut c, mut d] = self.0;
        for words in words.as_chunks_mut::<LANES>().0 {
            for i in 0..LANES {
                words[i] = a[i].wrapping_add(d[i]).rotate_left(23).wrapping_add(a[i]);
                let shifted = b[i] << 17;
                c[i] ^= a[i];
                d[i] ^= b[i];
                b[i] ^= c[i];
                a[i] ^= d[i];
                c[i] ^= shifted;
                d[i] = d[i].rotate_left(45);
            }
        }
        self.0 = [a, b, c, d];
    }
}

/// A uniform number strictly between 0 and 1.
#[inline(always)]
pub(super) fn fraction(word: u64) -> f64 {
    one_to_two(word) - (1.0 - 0.5 * f64::EPSILON)
}

#[inline(always)]
fn sign(word: u64, _: u64) -> [f64; 1] {
    [if word >> 63 == 0 { 1.0 } else { -1.0 }]
}

#[inline(always)]
fn on_circle(turn: u64, _: u64) -> [f64; 2] {
    let (sine, cosine) = sin_cos_of_turn(turn);
    [cosine, sine]
}

/// By Archimedes' theorem, the height of a uniform point on S² is uniform.
#[inline(always)]
fn on_sphere(turn: u64, height: u64) -> [f64; 3] {
    let ((sine, cosine), u) = (sin_cos_of_turn(turn), fraction(height));
    let radius = 2.0 * (u * (1.0 - u)).sqrt();
    [radius * cosine, radius * sine, 2.0 * u - 1.0]
}

/// Two independent normal numbers of variance ½, by the method of Box and Muller.
#[inline(always)]
fn normal_pair(turn: u64, size: u64) -> [f64; 2] {
    let (sine, cosine) = sin_cos_of_turn(turn);
    let radius = (-ln_of_fraction(fraction(size))).sqrt();
    [radius * cosine, radius * sine]
}

#[cfg(test)]
mod tests {
    use super::*;

    const KEY: Key = Key([1, 2, 3, 4]);

    #[test]
    fn each_lane_is_xoshiro() {
        let mut words = [0; 10 * LANES];
        KEY.streams(0).0.words(&mut words);
        for lane in 0..LANES {
            let seed = KEY.state(lane as u64).map(u64::to_le_bytes);
            let mut rng = Xoshiro256PlusPlus::from_seed(seed.as_flattened().try_into().unwrap());
            assert!(words[lane..].iter().step_by(LANES).all(|&word| word == rng.next_u64()));
        }
    }

    #[test]
    fn the_vector_level_changes_no_bit() {
        for width in 1..=5 {
            let (mut plain, mut widest) = (vec![0.0; 301 * width], vec![0.0; 301 * width]);
            KEY.streams(7).0.unscaled(&mut plain, width);
            dispatch!(Level::new(), _simd => KEY.streams(7).0.unscaled(&mut widest, width));
            assert_eq!(plain, widest);
        }
    }
}
