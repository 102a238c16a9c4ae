//! Scores a passage by a network with one hidden layer. Features count only together: a row that has the
//! query's rare term is the answer, and an opening that has it is not. `host/fit` fits the weights.

use super::features::PassageFeatures;

const HIDDEN: usize = 32;
/// A row for each feature, then the hidden units' biases, then their weights in the score.
const ROWS: usize = PassageFeatures::COUNT + 2;

static WEIGHTS: [[f32; HIDDEN]; ROWS] = rows(include_bytes!("../../../data/passage-network.bin"));

/// The file has little-endian floats. One of another size does not compile.
const fn rows(bytes: &[u8; 4 * HIDDEN * ROWS]) -> [[f32; HIDDEN]; ROWS] {
    let floats = bytes.as_chunks::<4>().0;
    let mut rows = [[0.0; HIDDEN]; ROWS];
    let mut at = 0;
    while at < floats.len() {
        rows[at / HIDDEN][at % HIDDEN] = f32::from_le_bytes(floats[at]);
        at += 1;
    }
    rows
}

/// The logarithm of how likely a passage is to answer, beside others of any page.
pub fn score(features: &PassageFeatures) -> f32 {
    let [inputs @ .., biases, outputs] = &WEIGHTS;
    let mut hidden = *biases;
    for (value, weights) in features.values().into_iter().zip(inputs) {
        hidden = std::array::from_fn(|unit| hidden[unit] + value * weights[unit]);
    }
    index::vectors::dot(&hidden.map(|unit| unit.max(0.0)), outputs)
}
