//! Why a catalog is refused.

use super::format::FORMAT;
use std::fmt;

/// Why a catalog cannot be signed, trusted or served.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// It has no seal.
    #[error("the catalog is not signed; review it, then run `dotnet-docs catalog sign`")]
    Unsigned,
    /// The signature does not fit the key and the manifest.
    #[error("the catalog's signature was not made with this key, or its manifest was altered")]
    BadSignature,
    /// The manifest lacks the digest of this tool's definition.
    #[error("the tool `{0}` is not in the signed catalog, or was altered after signing")]
    AlteredTool(String),
    /// Something other than a definition differs from what was signed.
    #[error("the catalog's routes, roles or list of tools were altered after signing")]
    AlteredPolicy,
    /// The text is not a key of the kind that is needed.
    #[error("the key is not an Ed25519 {0} key from `dotnet-docs catalog keygen`")]
    BadKey(KeyKind),
    /// It has this format version, which is not [`FORMAT`].
    #[error(
        "the catalog has format version {0} and this program reads {FORMAT}; update dotnet-docs"
    )]
    Format(u32),
    /// This tool has a mistake, for this reason.
    #[error("the tool `{0}` cannot be served: {1}")]
    Unservable(String, String),
}

/// One half of a key pair.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum KeyKind {
    /// The key that signs.
    Secret,
    /// The key that verifies.
    Public,
}

impl fmt::Display for KeyKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Secret => "secret",
            Self::Public => "public",
        })
    }
}
