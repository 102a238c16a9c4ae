//! A direction in the space where queries meet passages.

/// More dimensions found no more answers.
pub const DIMENSIONS: usize = 128;

/// A query's vector, a stem's, or a sum of stems'.
#[derive(Clone, Copy)]
pub struct Vector(pub [f32; DIMENSIONS]);

impl Default for Vector {
    fn default() -> Self {
        Self([0.0; DIMENSIONS])
    }
}

impl Vector {
    pub(crate) fn from_slice(values: &[f32]) -> Self {
        Self(values.try_into().unwrap_or([0.0; DIMENSIONS]))
    }

    /// Adds a multiple of another vector.
    // This and `dot` stay out of line, since their callers are compiled for size, and so without SIMD.
    #[inline(never)]
    pub fn add(&mut self, other: &Self, weight: f32) {
        const RUN: usize = 32;
        let runs = self.0.as_chunks_mut::<RUN>().0.iter_mut();
        for (own, other) in runs.zip(other.0.as_chunks::<RUN>().0) {
            *own = std::array::from_fn(|at| own[at] + other[at] * weight);
        }
    }

    /// The dot product.
    #[inline(never)]
    pub fn dot(&self, other: &Self) -> f32 {
        index::vectors::dot(&self.0, &other.0)
    }

    /// The length, which is never quite zero.
    pub fn length(&self) -> f32 {
        self.dot(self).sqrt() + 1e-9
    }

    /// The same direction, with length 1.
    pub fn unit(self) -> Self {
        let length = self.length();
        Self(self.0.map(|value| value / length))
    }
}
