//! Static word vectors, whose sum over a text's terms points toward the text's meaning. `data/README.md`
//! says how the table was made.

use std::hash::Hasher;

/// The version of the table. Index files hold sums of its rows, which mean nothing beside another
/// table's, so raise this whenever the table is fitted again.
pub const VERSION: u32 = 1;
/// How many numbers a vector has.
pub const DIMENSIONS: usize = 96;

const SCALE_AT: usize = size_of::<u64>();
const VALUES_AT: usize = SCALE_AT + size_of::<f32>();
const ROW_SIZE: usize = VALUES_AT + DIMENSIONS / 2;
/// The middle of the sixteen values that four bits have, which stands for zero.
const MIDDLE: f32 = 7.5;
/// No part of a unit vector is near 1, so stored ones use the range of a byte for -0.5 to 0.5.
const STORED_SCALE: f32 = 254.0;
/// Added to a length, so that the zero vector can be divided by its own.
const MIN_LENGTH: f32 = 1e-9;
const LANES: usize = 8;

/// Rows in the order of their keys: a term's [`key`] and a scale, both little-endian, and then four bits a
/// dimension. The bytes' low halves are the first half of the vector.
static TABLE: &[u8] = include_bytes!("../data/vectors.bin");

/// A term's vector, as the table keeps it.
#[derive(Clone, Copy)]
pub struct Row(&'static [u8; ROW_SIZE]);

/// The row of a term, if the table has it.
pub fn row(term: &str) -> Option<Row> {
    let rows = TABLE.as_chunks::<ROW_SIZE>().0;
    let key_of = |row: &[u8; ROW_SIZE]| u64::from_le_bytes(row.as_chunks().0[0]);
    let found = rows.binary_search_by_key(&key(term), key_of);
    found.ok().map(|at| Row(&rows[at]))
}

/// The 64-bit FNV-1a hash, which takes a third of the room of the terms themselves.
fn key(term: &str) -> u64 {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(term.as_bytes());
    hasher.finish()
}

/// The sum of the products of two lists of numbers.
#[inline]
pub fn dot<const N: usize>(a: &[f32; N], b: &[f32; N]) -> f32 {
    // Summed in lanes, since the compiler may not reorder one long sum to use SIMD.
    let (a_chunks, a_rest) = a.as_chunks::<LANES>();
    let (b_chunks, b_rest) = b.as_chunks::<LANES>();
    let mut lanes = [0.0f32; LANES];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        lanes = std::array::from_fn(|i| lanes[i] + a[i] * b[i]);
    }
    let rest = a_rest.iter().zip(b_rest).map(|(a, b)| a * b);
    lanes.into_iter().chain(rest).sum()
}

/// The meaning of a term or a text. The default is zero.
#[derive(Clone, Copy)]
pub struct Vector([f32; DIMENSIONS]);

impl Default for Vector {
    fn default() -> Self {
        Self([0.0; DIMENSIONS])
    }
}

impl From<Row> for Vector {
    fn from(Row(row): Row) -> Self {
        let scale = f32::from_le_bytes(std::array::from_fn(|i| row[SCALE_AT + i]));
        let mut values = [0.0; DIMENSIONS];
        let (first_half, second_half) = values.split_at_mut(DIMENSIONS / 2);
        for (at, byte) in row[VALUES_AT..].iter().enumerate() {
            first_half[at] = (f32::from(byte & 15) - MIDDLE) * scale;
            second_half[at] = (f32::from(byte >> 4) - MIDDLE) * scale;
        }
        Self(values)
    }
}

impl Vector {
    /// Adds `weight` times another vector.
    pub fn add(&mut self, other: &Self, weight: f32) {
        for (own, other) in self.0.iter_mut().zip(&other.0) {
            *own += other * weight;
        }
    }

    /// Adds `weight` times the vector of each term that has one.
    pub fn add_terms<'a>(&mut self, terms: impl IntoIterator<Item = &'a String>, weight: f32) {
        for term in terms {
            if let Some(row) = row(term) {
                self.add(&Self::from(row), weight);
            }
        }
    }

    /// The direction between several others, each pulling by its weight whatever its length.
    pub fn blend(parts: impl IntoIterator<Item = (Self, f32)>) -> Self {
        let mut sum = Self::default();
        for (part, weight) in parts {
            sum.add(&part, weight / part.length());
        }
        let length = sum.length();
        Self(sum.0.map(|x| x / length))
    }

    fn length(&self) -> f32 {
        self.dot(self).sqrt() + MIN_LENGTH
    }

    /// The dot product, which for two blends is the cosine between them.
    pub fn dot(&self, other: &Self) -> f32 {
        dot(&self.0, &other.0)
    }

    /// The dot product with a vector as an index file stores it.
    #[inline]
    pub(crate) fn dot_stored(&self, bytes: &[u8; DIMENSIONS]) -> f32 {
        dot(&self.0, &bytes.map(|byte| f32::from(byte as i8))) / STORED_SCALE
    }

    /// The direction of these numbers, of which there are [`DIMENSIONS`].
    pub fn unit_from(values: &[f32]) -> Self {
        Self::blend([(Self(values.try_into().unwrap_or([0.0; DIMENSIONS])), 1.0)])
    }

    /// Its numbers.
    pub fn values(&self) -> &[f32; DIMENSIONS] {
        &self.0
    }

    pub(crate) fn to_bytes(self) -> [u8; DIMENSIONS] {
        self.0.map(|x| (x * STORED_SCALE).round() as i8 as u8)
    }

    pub(crate) fn from_bytes(bytes: &[u8; DIMENSIONS]) -> Self {
        Self(bytes.map(|byte| f32::from(byte as i8) * (1.0 / STORED_SCALE)))
    }
}
