//! Reads JSON whose `format` key gives its version, as the manifests of the library and of packs do.

use index::format::file;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// Why a manifest cannot be read. The remedies differ, so the two are kept apart.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A later program wrote it.
    #[error(transparent)]
    Newer(file::Error),
    /// It is not JSON of the right shape.
    #[error(transparent)]
    Damaged(#[from] serde_json::Error),
}

/// The version is looked at first, since a later format may have any other shape.
pub fn parse<T: DeserializeOwned>(text: &str, supported: u32) -> Result<T, Error> {
    let json: Value = serde_json::from_str(text)?;
    let found = json["format"].as_u64().unwrap_or_default();
    let found = u32::try_from(found).unwrap_or(u32::MAX);
    if found > supported {
        return Err(Error::Newer(file::Error::Newer { found, supported }));
    }
    Ok(serde_json::from_value(json)?)
}
