//! Multiplies states by weights that stay in the file. Nearly all of the model's time is spent here.

use crate::layout::{BAND_ROWS, Linear, floats, items};
use index::format::file::{Reader, Result};

impl Linear {
    /// `inputs` has a row for each token, and so has the result.
    ///
    /// The weights are widened to floats, since the libraries' 8-bit kernels are the slower ones in WebAssembly.
    pub(crate) fn apply(&self, file: &Reader, inputs: &[f32]) -> Result<Vec<f32>> {
        let scales = floats(file, self.weights.scales)?;
        let biases = floats(file, self.biases)?;
        let columns = self.weights.columns as usize;
        let rows = scales.len();
        let tokens = inputs.len() / columns;

        let mut outputs = vec![0.0; tokens * rows];
        let mut widened = vec![0.0; BAND_ROWS * columns];
        for first in (0..rows).step_by(BAND_ROWS) {
            let count = BAND_ROWS.min(rows - first);
            let bytes = file.bytes(items(self.weights.bytes, columns, first, count))?;
            let band = &mut widened[..count * columns];
            widen(&bytes, band);
            multiply(band, inputs, columns, &mut outputs[first..], rows);
        }

        for of_token in outputs.chunks_mut(rows) {
            for ((output, scale), bias) in of_token.iter_mut().zip(&scales).zip(&biases) {
                *output = *output * scale + bias;
            }
        }
        Ok(outputs)
    }
}

/// Every row's length is a multiple of `RUN`. Whole runs are four times as fast as a byte at a time, since the
/// sandbox checks its deadline on each turn of a loop.
fn widen(bytes: &[u8], floats: &mut [f32]) {
    const RUN: usize = 64;
    let runs = floats.as_chunks_mut::<RUN>().0.iter_mut();
    for (floats, bytes) in runs.zip(bytes.as_chunks::<RUN>().0) {
        *floats = bytes.map(|byte| f32::from(byte as i8));
    }
}

/// Multiplies each token's `columns` inputs by each row of a band. One token's products are written side by side,
/// and the next token's start `stride` places later.
fn multiply(band: &[f32], inputs: &[f32], columns: usize, products: &mut [f32], stride: usize) {
    let rows = band.len() / columns;
    let tokens = inputs.len() / columns;
    assert!(tokens > 0 && rows <= stride);
    assert!((tokens - 1) * stride + rows <= products.len());
    // SAFETY: by these sizes and steps, the library reads `rows * columns` weights and `tokens * columns` inputs,
    // which the slices have. The assertions show that the products fit and do not overlap.
    unsafe {
        gemm::gemm(
            rows,
            tokens,
            columns,
            // Each matrix is its start, the step to its next column, and the step to its next row.
            products.as_mut_ptr(),
            stride as isize,
            1,
            // The products replace what was there.
            false,
            band.as_ptr(),
            rows as isize,
            1,
            inputs.as_ptr(),
            columns as isize,
            1,
            // The factors of the old values and of the products.
            0.0,
            1.0,
            // No matrix is conjugated.
            false,
            false,
            false,
            gemm::Parallelism::None,
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn products_are_those_of_a_plain_loop() {
        const COLUMNS: usize = 64;
        const STRIDE: usize = BAND_ROWS + 3;
        // Small whole numbers have the same sum in any order.
        let numbers = |len: usize| Vec::from_iter((0..len).map(|at| (at * 7 % 11) as f32 - 5.0));
        for (rows, tokens) in [(1, 1), (BAND_ROWS, 1), (32, 2), (BAND_ROWS, 13), (5, 40)] {
            let band = numbers(rows * COLUMNS);
            let inputs = numbers(tokens * COLUMNS);
            let mut expected = vec![0.0; tokens * STRIDE];
            for (at, input) in inputs.iter().enumerate() {
                for row in 0..rows {
                    let weight = band[at % COLUMNS * rows + row];
                    expected[at / COLUMNS * STRIDE + row] += weight * input;
                }
            }
            let mut products = vec![0.0; tokens * STRIDE];
            multiply(&band, &inputs, COLUMNS, &mut products, STRIDE);
            assert_eq!(products, expected, "{rows} {tokens}");
        }
    }
}
