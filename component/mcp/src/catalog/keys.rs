//! Ed25519 keys as text: a prefix that says which half it is, and 32 bytes in Base64.

use super::error::{Error, KeyKind};
use base64::prelude::*;
use ed25519_dalek::{SigningKey, VerifyingKey};

const SECRET_PREFIX: &str = "ed25519-secret:";
const PUBLIC_PREFIX: &str = "ed25519:";

/// The text of the secret key made from 32 random bytes, and of its public key.
pub fn key_pair(seed: [u8; 32]) -> (String, String) {
    let verifying_key = SigningKey::from_bytes(&seed).verifying_key();
    let secret = format!("{SECRET_PREFIX}{}", BASE64_STANDARD.encode(seed));
    let public = format!("{PUBLIC_PREFIX}{}", BASE64_STANDARD.encode(verifying_key));
    (secret, public)
}

pub fn parse_secret(text: &str) -> Result<SigningKey, Error> {
    let bytes = key_bytes(text, SECRET_PREFIX).ok_or(Error::BadKey(KeyKind::Secret))?;
    Ok(SigningKey::from_bytes(&bytes))
}

pub fn parse_public(text: &str) -> Result<VerifyingKey, Error> {
    let bytes = key_bytes(text, PUBLIC_PREFIX);
    let key = bytes.and_then(|bytes| VerifyingKey::from_bytes(&bytes).ok());
    key.ok_or(Error::BadKey(KeyKind::Public))
}

fn key_bytes(text: &str, prefix: &str) -> Option<[u8; 32]> {
    let encoded = text.trim().strip_prefix(prefix)?;
    let bytes = BASE64_STANDARD.decode(encoded).ok()?;
    bytes.try_into().ok()
}
