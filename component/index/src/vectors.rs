//! Static word vectors, whose sum over a text's terms points toward the text's meaning. `data/README.md`
//! says how the table was made.

/// The version of the table. Index files hold sums of its rows, which mean nothing beside another
/// table's, so raise this whenever the table changes.
pub const VERSION: u32 = 1;
/// How many numbers a vector has.
pub const DIMENSIONS: usize = 96;

const TERM_SIZE: usize = 24;
const SCALE_AT: usize = TERM_SIZE;
const VALUES_AT: usize = SCALE_AT + size_of::<f32>();
const ROW_SIZE: usize = VALUES_AT + DIMENSIONS;
/// No part of a unit vector is near 1, so stored ones use the range of a byte for -0.5 to 0.5.
const STORED_SCALE: f32 = 254.0;
/// Added to a length, so that the zero vector can be divided by its own.
const MIN_LENGTH: f32 = 1e-9;
const LANES: usize = 8;

/// Sorted rows: a term padded with zeros, a little-endian `f32` scale, and a signed byte a dimension.
static TABLE: &[u8] = include_bytes!("../data/vectors.bin");

/// A term's vector, as the table keeps it.
#[derive(Clone, Copy)]
pub struct Row(&'static [u8; ROW_SIZE]);

/// The row of a term, if the table has it.
pub fn row(term: &str) -> Option<Row> {
    let mut padded = [0; TERM_SIZE];
    let start = padded.get_mut(..term.len())?;
    start.copy_from_slice(term.as_bytes());
    let rows = TABLE.as_chunks::<ROW_SIZE>().0;
    let found = rows.binary_search_by_key(&sort_key(&padded), |row| sort_key(row));
    found.ok().map(|at| Row(&rows[at]))
}

/// The padded term at the start of `bytes`, as numbers, since a WebAssembly guest compares bytes one at a
/// time.
#[inline]
fn sort_key(bytes: &[u8]) -> [u64; TERM_SIZE / 8] {
    let chunks = bytes.as_chunks::<8>().0;
    std::array::from_fn(|i| u64::from_be_bytes(chunks[i]))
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
        let value = |i: usize| f32::from(row[VALUES_AT + i] as i8) * scale;
        Self(std::array::from_fn(value))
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
        // Summed in lanes, since the compiler may not reorder one long sum to use SIMD.
        let own_chunks = self.0.as_chunks::<LANES>().0;
        let other_chunks = other.0.as_chunks::<LANES>().0;
        let mut lanes = [0.0f32; LANES];
        for (own, other) in own_chunks.iter().zip(other_chunks) {
            lanes = std::array::from_fn(|i| lanes[i] + own[i] * other[i]);
        }
        lanes.iter().sum()
    }

    pub(crate) fn to_bytes(self) -> [u8; DIMENSIONS] {
        self.0.map(|x| (x * STORED_SCALE).round() as i8 as u8)
    }

    pub(crate) fn from_bytes(bytes: &[u8; DIMENSIONS]) -> Self {
        Self(bytes.map(|byte| f32::from(byte as i8) * (1.0 / STORED_SCALE)))
    }
}
