//! Makes the model's file from the published weights and from what was fitted for this project.

use crate::layout::{
    BAND_ROWS, Header, Layer, Linear, MAX_TOKENS, Matrix, Norm, Stem, Token, WIDTH,
};
use index::format::file::{Span, Writer};
use index::format::table::Table;
use safetensors::{Dtype, SafeTensors};
use std::collections::HashMap;

const LAYERS: usize = 6;
/// RoBERTa numbers the places in a text from this.
const FIRST_POSITION: usize = 2;
/// The three heads, and the table of stems. `data/README.md` describes it.
const FITTED: &[u8] = include_bytes!("../data/fitted.safetensors");

/// The contents of the model's published files.
pub struct Published<'a> {
    /// `model.safetensors`.
    pub weights: &'a [u8],
    /// `vocab.json`.
    pub vocabulary: &'a [u8],
    /// `merges.txt`.
    pub merges: &'a str,
}

/// Why the files could not be converted.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file of weights is damaged, or lacks a tensor.
    #[error("the weights cannot be read: {0}")]
    Weights(#[from] safetensors::SafeTensorError),
    /// A tensor's numbers are of another type than expected.
    #[error("the tensor `{0}` holds neither 16-bit nor 32-bit floats")]
    NumberType(String),
    /// The vocabulary is not a map from tokens to ids.
    #[error("the vocabulary cannot be read: {0}")]
    Vocabulary(#[from] serde_json::Error),
}

/// The file that [`crate::Model::open`] reads.
pub fn model_file(published: &Published) -> Result<Vec<u8>, Error> {
    let weights = SafeTensors::deserialize(published.weights)?;
    let fitted = SafeTensors::deserialize(FITTED)?;
    let mut file = Writer::default();

    let token_rows = tensor(&weights, "embeddings.word_embeddings.weight")?;
    let layers = (0..LAYERS).map(|number| layer(&mut file, &weights, number));
    let layers = layers.collect::<Result<_, _>>()?;
    let header = Header {
        tokens: tokens(&mut file, published)?,
        token_rows: matrix(&mut file, &token_rows, WIDTH, 1),
        position_rows: position_rows(&mut file, &weights)?,
        first_norm: norm(&mut file, &weights, "embeddings.LayerNorm")?,
        layers,
        passage_head: linear(&mut file, &fitted, "passage_head")?,
        page_head: linear(&mut file, &fitted, "page_head")?,
        topic_head: linear(&mut file, &fitted, "topic_head")?,
        stems: stems(&mut file, &fitted)?,
    };
    Ok(file.finish(&header))
}

fn tensor(tensors: &SafeTensors, name: &str) -> Result<Vec<f32>, Error> {
    let view = tensors.tensor(name)?;
    // A 16-bit "brain float" is the upper half of a 32-bit one.
    let widen = |&[low, high]: &[u8; 2]| f32::from_le_bytes([0, 0, low, high]);
    let read = |bytes: &[u8; 4]| f32::from_le_bytes(*bytes);
    match view.dtype() {
        Dtype::BF16 => Ok(view.data().as_chunks().0.iter().map(widen).collect()),
        Dtype::F32 => Ok(view.data().as_chunks().0.iter().map(read).collect()),
        _ => Err(Error::NumberType(name.into())),
    }
}

fn write_floats(file: &mut Writer, values: &[f32]) -> Span {
    let bytes: Vec<_> = values
        .iter()
        .flat_map(|value| value.to_le_bytes())
        .collect();
    file.bytes(&bytes)
}

/// Each band of `band_rows` rows is written column by column.
fn matrix(file: &mut Writer, values: &[f32], columns: usize, band_rows: usize) -> Matrix {
    let mut bytes = Vec::with_capacity(values.len());
    let mut scales = Vec::new();
    for row in values.chunks(columns) {
        let largest = row
            .iter()
            .fold(f32::MIN_POSITIVE, |most, value| value.abs().max(most));
        let scale = largest / f32::from(i8::MAX);
        bytes.extend(row.iter().map(|value| (value / scale).round() as i8 as u8));
        scales.push(scale);
    }
    let mut banded = Vec::<u8>::with_capacity(bytes.len());
    for band in bytes.chunks(band_rows * columns) {
        for column in 0..columns {
            banded.extend(band[column..].iter().step_by(columns));
        }
    }
    Matrix {
        columns: columns as u32,
        bytes: file.bytes(&banded),
        scales: write_floats(file, &scales),
    }
}

fn linear(file: &mut Writer, tensors: &SafeTensors, name: &str) -> Result<Linear, Error> {
    let weights = tensor(tensors, &format!("{name}.weight"))?;
    let biases = tensor(tensors, &format!("{name}.bias"))?;
    Ok(Linear {
        weights: matrix(file, &weights, weights.len() / biases.len(), BAND_ROWS),
        biases: write_floats(file, &biases),
    })
}

fn norm(file: &mut Writer, tensors: &SafeTensors, name: &str) -> Result<Norm, Error> {
    Ok(Norm {
        scales: write_floats(file, &tensor(tensors, &format!("{name}.weight"))?),
        biases: write_floats(file, &tensor(tensors, &format!("{name}.bias"))?),
    })
}

fn layer(file: &mut Writer, tensors: &SafeTensors, number: usize) -> Result<Layer, Error> {
    let name = |part: &str| format!("encoder.layer.{number}.{part}");
    Ok(Layer {
        query: linear(file, tensors, &name("attention.self.query"))?,
        key: linear(file, tensors, &name("attention.self.key"))?,
        value: linear(file, tensors, &name("attention.self.value"))?,
        attention_output: linear(file, tensors, &name("attention.output.dense"))?,
        attention_norm: norm(file, tensors, &name("attention.output.LayerNorm"))?,
        expand: linear(file, tensors, &name("intermediate.dense"))?,
        contract: linear(file, tensors, &name("output.dense"))?,
        output_norm: norm(file, tensors, &name("output.LayerNorm"))?,
    })
}

/// Every token is of the first type, so that type's row is added to each position's once and for all.
fn position_rows(file: &mut Writer, tensors: &SafeTensors) -> Result<Span, Error> {
    let positions = tensor(tensors, "embeddings.position_embeddings.weight")?;
    let types = tensor(tensors, "embeddings.token_type_embeddings.weight")?;
    let used = &positions[FIRST_POSITION * WIDTH..][..MAX_TOKENS * WIDTH];
    let of_type = types[..WIDTH].iter().cycle();
    let sums: Vec<_> = used.iter().zip(of_type).map(|(a, b)| a + b).collect();
    Ok(write_floats(file, &sums))
}

fn tokens(file: &mut Writer, published: &Published) -> Result<Table, Error> {
    let ids: HashMap<String, u32> = serde_json::from_slice(published.vocabulary)?;
    let merged = published.merges.lines().map(|line| line.replace(' ', ""));
    let ranks: HashMap<String, u32> = merged.zip(0..).collect();
    let entries = ids.into_iter().map(|(text, id)| {
        let rank = ranks.get(&text).copied().unwrap_or(u32::MAX);
        (text, Token { id, rank })
    });
    Ok(Table::of(file, entries))
}

fn stems(file: &mut Writer, fitted: &SafeTensors) -> Result<Table, Error> {
    let names = String::from_utf8_lossy(fitted.tensor("stems.names")?.data());
    let rows = fitted.tensor("stems.rows")?.data().chunks(Stem::SIZE);
    let entries = names.lines().map(String::from).zip(rows.map(Vec::from));
    Ok(Table::write(file, entries.collect()))
}
