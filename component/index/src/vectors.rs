//! Static word vectors, whose sum over a text's terms points toward the text's meaning. `data/README.md`
//! says how the table was made. Index files hold sums of it, so changing it changes the file format.

pub const DIMENSIONS: usize = 96;
const TERM_SIZE: usize = 24;
const ROW_SIZE: usize = TERM_SIZE + 4 + DIMENSIONS;
/// No part of a unit vector is near 1, so stored ones use the range of a byte for -0.5 to 0.5.
const STORED_SCALE: f32 = 254.0;

/// Sorted rows: a term padded with zeros, a little-endian `f32` scale, and a signed byte a dimension.
static TABLE: &[u8] = include_bytes!("../data/vectors.bin");

#[derive(Clone, Copy)]
pub struct Row(&'static [u8; ROW_SIZE]);

pub fn row(term: &str) -> Option<Row> {
    let mut key = [0; TERM_SIZE];
    key.get_mut(..term.len())?.copy_from_slice(term.as_bytes());
    let rows = TABLE.as_chunks::<ROW_SIZE>().0;
    // Compared as numbers, since a WebAssembly guest compares bytes one at a time.
    let numbers = |term: &[u8]| [0, 1, 2].map(|i| u64::from_be_bytes(term.as_chunks().0[i]));
    rows.binary_search_by_key(&numbers(&key), |row| numbers(row))
        .ok()
        .map(|at| Row(&rows[at]))
}

#[derive(Clone, Copy)]
pub struct Vector([f32; DIMENSIONS]);

impl Default for Vector {
    fn default() -> Self {
        Self([0.0; DIMENSIONS])
    }
}

impl From<Row> for Vector {
    fn from(Row(row): Row) -> Self {
        let scale = f32::from_bits(crate::file::u32_at(row, TERM_SIZE));
        Self(std::array::from_fn(|i| {
            f32::from(row[TERM_SIZE + 4 + i] as i8) * scale
        }))
    }
}

impl Vector {
    pub fn add(&mut self, other: &Self, weight: f32) {
        self.0
            .iter_mut()
            .zip(&other.0)
            .for_each(|(own, other)| *own += other * weight);
    }

    pub fn add_terms<'a>(&mut self, terms: impl IntoIterator<Item = &'a String>, weight: f32) {
        terms
            .into_iter()
            .filter_map(|term| row(term))
            .for_each(|row| self.add(&row.into(), weight));
    }

    /// The direction between several others, each pulling by its weight whatever its length.
    pub fn blend(parts: impl IntoIterator<Item = (Self, f32)>) -> Self {
        let length = |vector: &Self| vector.dot(vector).sqrt() + 1e-9;
        let mut sum = Self::default();
        parts
            .into_iter()
            .for_each(|(part, weight)| sum.add(&part, weight / length(&part)));
        let length = length(&sum);
        Self(sum.0.map(|x| x / length))
    }

    pub(crate) fn to_bytes(self) -> [u8; DIMENSIONS] {
        self.0.map(|x| (x * STORED_SCALE).round() as i8 as u8)
    }

    pub(crate) fn from_bytes(bytes: &[u8; DIMENSIONS]) -> Self {
        Self(bytes.map(|byte| f32::from(byte as i8) * (1.0 / STORED_SCALE)))
    }

    pub fn dot(&self, other: &Self) -> f32 {
        // Summed in lanes, since the compiler may not reorder one long sum to use SIMD.
        let mut lanes = [0.0; 8];
        for (own, other) in self
            .0
            .as_chunks::<8>()
            .0
            .iter()
            .zip(other.0.as_chunks::<8>().0)
        {
            lanes = std::array::from_fn(|i| lanes[i] + own[i] * other[i]);
        }
        lanes.iter().sum()
    }
}
