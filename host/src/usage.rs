//! The error that tells a mistake in what was asked from a failure in doing it.

/// The user asked for something that cannot be done as asked, which exits with 2. It may be the error
/// itself or any context of it.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);
