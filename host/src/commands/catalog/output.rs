//! Writes the files that the `catalog` commands make.

use crate::files::write_atomically;
use crate::usage::Usage;
use anyhow::{Result, bail};
use std::path::Path;

/// Refuses an output that is the input, under any name.
pub fn refuse_overwrite(input: &Path, output: &Path) -> Result<()> {
    if let Ok(real_output) = output.canonicalize()
        && let Ok(real_input) = input.canonicalize()
        && real_input == real_output
    {
        bail!(Usage(format!(
            "writing to {} would destroy it; choose another output",
            input.display()
        )));
    }
    Ok(())
}

/// Writes JSON that is laid out for a person to review.
pub fn write_json(path: &Path, value: &impl serde::Serialize) -> Result<()> {
    let mut text = serde_json::to_string_pretty(value)?;
    text.push('\n');
    write_atomically(path, text.as_bytes())
}
