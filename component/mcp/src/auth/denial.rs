//! Why a caller was not let in.

/// Why a request has no caller.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Denial {
    #[error("Send a token or an API key as `Authorization: Bearer …`.")]
    Absent,
    #[error("The Authorization header must be `Bearer` and a token.")]
    Malformed,
    #[error("The token was refused: {0}.")]
    Invalid(#[from] Rejection),
    #[error("The identity provider's keys could not be read: {0}.")]
    NoKeys(String),
}

/// What is wrong with a credential.
#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
pub enum Rejection {
    #[error("it is not a known API key")]
    UnknownKey,
    #[error("it is neither an API key nor a JWT")]
    Unreadable,
    #[error("no key of the issuer signed it")]
    BadSignature,
    #[error("it is from another issuer")]
    OtherIssuer,
    #[error("it is meant for another audience")]
    OtherAudience,
    #[error("it names no subject")]
    NoSubject,
    #[error("it has no expiry")]
    NoExpiry,
    #[error("it has expired")]
    Expired,
    #[error("it is not valid yet")]
    NotYetValid,
}
