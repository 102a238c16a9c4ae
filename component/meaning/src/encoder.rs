//! The transformer: a RoBERTa encoder, whose first token's last state is the text's vector.

use crate::layout::{Header, Layer, Norm, WIDTH, floats, items};
use index::format::file::{Reader, Result};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Softmax, Sum, SumSquare, SumSquareSub};

/// The part of a state that one head of attention reads.
const HEAD_WIDTH: usize = 32;
const EPSILON: f32 = 1e-12;

/// The unit vector of a text with these tokens.
pub fn encode(tokens: &[u32], header: &Header, file: &Reader) -> Result<Vec<f32>> {
    let mut states = first_states(tokens, header, file)?;
    for (number, layer) in header.layers.iter().enumerate() {
        // Only the first token's state is read after the last layer.
        let is_last = number + 1 == header.layers.len();
        let wanted = if is_last { 1 } else { tokens.len() };
        states = layer.apply(file, &states, wanted)?;
    }
    let length = SumSquare::new(&states).dispatch().sqrt();
    Ok(states.iter().map(|value| value / length).collect())
}

fn first_states(tokens: &[u32], header: &Header, file: &Reader) -> Result<Vec<f32>> {
    let positions = items(header.position_rows, 4 * WIDTH, 0, tokens.len());
    let mut states = floats(file, positions)?;
    for (state, &token) in states.chunks_mut(WIDTH).zip(tokens) {
        let rows = &header.token_rows;
        let scale = floats(file, items(rows.scales, 4, token as usize, 1))?[0];
        let row = file.bytes(items(rows.bytes, WIDTH, token as usize, 1))?;
        for (value, byte) in state.iter_mut().zip(row) {
            *value += f32::from(byte as i8) * scale;
        }
    }
    header.first_norm.apply(file, &mut states)?;
    Ok(states)
}

impl Layer {
    /// The next states of the first `wanted` tokens.
    fn apply(&self, file: &Reader, states: &[f32], wanted: usize) -> Result<Vec<f32>> {
        let own_states = &states[..wanted * WIDTH];
        let queries = self.query.apply(file, own_states)?;
        let keys = self.key.apply(file, states)?;
        let values = self.value.apply(file, states)?;

        let mixed = attend(&queries, &keys, &values);
        let mut attended = self.attention_output.apply(file, &mixed)?;
        add(&mut attended, own_states);
        self.attention_norm.apply(file, &mut attended)?;

        let mut expanded = self.expand.apply(file, &attended)?;
        Gelu {}.map_mut(&mut expanded);
        let mut output = self.contract.apply(file, &expanded)?;
        add(&mut output, &attended);
        self.output_norm.apply(file, &mut output)?;
        Ok(output)
    }
}

/// For each token and each head, the mean of all the tokens' values, weighted by how well their keys fit its query.
fn attend(queries: &[f32], keys: &[f32], values: &[f32]) -> Vec<f32> {
    const HEADS: usize = WIDTH / HEAD_WIDTH;
    let keys = keys.as_chunks::<HEAD_WIDTH>().0;
    let values = values.as_chunks::<HEAD_WIDTH>().0;
    let scale = (HEAD_WIDTH as f32).sqrt().recip();

    let mut mixed = Vec::with_capacity(queries.len());
    let mut weights = Vec::new();
    for (number, query) in queries.as_chunks::<HEAD_WIDTH>().0.iter().enumerate() {
        let head = number % HEADS;
        let own_keys = keys[head..].iter().step_by(HEADS);
        weights.clear();
        weights.extend(own_keys.map(|key| index::vectors::dot(query, key) * scale));
        Softmax::new_mut(&mut weights).dispatch();

        let mut mean = [0.0; HEAD_WIDTH];
        for (value, weight) in values[head..].iter().step_by(HEADS).zip(&weights) {
            mean = std::array::from_fn(|at| mean[at] + value[at] * weight);
        }
        mixed.extend(mean);
    }
    mixed
}

fn add(sums: &mut [f32], others: &[f32]) {
    for (sum, other) in sums.iter_mut().zip(others) {
        *sum += other;
    }
}

impl Norm {
    fn apply(&self, file: &Reader, states: &mut [f32]) -> Result<()> {
        let scales = floats(file, self.scales)?;
        let biases = floats(file, self.biases)?;
        for state in states.chunks_mut(WIDTH) {
            let mean = Sum::new(state).dispatch() / WIDTH as f32;
            let variance = SumSquareSub::new(state, mean).dispatch() / WIDTH as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + EPSILON).sqrt().recip(),
                element_scale: Some(&scales),
                bias: 0.0,
                element_bias: Some(&biases),
            };
            Normalize::new_mut(state, options).dispatch();
        }
        Ok(())
    }
}
