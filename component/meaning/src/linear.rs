//! Multiplies states by weights that stay in the file. Nearly all of the model's time is spent here.

use crate::layout::{Linear, floats, items};
use index::format::file::{Error, Reader, Result};
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_tensor::NdTensorView;

/// This many weights are read and widened at a time, so that they stay in the processor's cache.
const WEIGHTS_AT_A_TIME: usize = 36 << 10;

impl Linear {
    /// `inputs` has a row for each token, and so has the result.
    ///
    /// The weights are widened to floats, since the library's 8-bit kernel is the slower one in
    /// WebAssembly. They are the left operand, which the library reads in place.
    pub(crate) fn apply(&self, file: &Reader, inputs: &[f32]) -> Result<Vec<f32>> {
        let scales = floats(file, self.weights.scales)?;
        let biases = floats(file, self.biases)?;
        let columns = self.weights.columns as usize;
        let rows = scales.len();
        let tokens = inputs.len() / columns;

        let executor = GemmExecutor::<f32>::new();
        let input_matrix = NdTensorView::from_data([tokens, columns], inputs);
        let packed_inputs = executor.prepack_b(input_matrix.transposed());

        let rows_at_a_time = WEIGHTS_AT_A_TIME / columns;
        let mut products = vec![0.0; rows * tokens];
        let mut widened = vec![0.0; WEIGHTS_AT_A_TIME];
        for (number, block) in products.chunks_mut(rows_at_a_time * tokens).enumerate() {
            let count = block.len() / tokens;
            let span = items(self.weights.bytes, columns, number * rows_at_a_time, count);
            widen(&file.bytes(span)?, &mut widened);
            let weights = NdTensorView::from_data([count, columns], &widened[..count * columns]);
            let left = GemmInputA::Unpacked(weights);
            let right = GemmInputB::Packed(&packed_inputs);
            executor
                .gemm(block, left, right, GemmOptions::default())
                .map_err(|_| Error::Damaged)?;
        }

        let mut outputs = Vec::with_capacity(tokens * rows);
        for token in 0..tokens {
            let output = |row: usize| products[row * tokens + token] * scales[row] + biases[row];
            outputs.extend((0..rows).map(output));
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
