//! The catalog's signature. It covers a manifest of digests, so that a caller can check the tools that
//! it sees without seeing the others, or any route.

use super::{Catalog, Error, FORMAT, Published, name_of};
use base64::prelude::*;
use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const SECRET_PREFIX: &str = "ed25519-secret:";
const PUBLIC_PREFIX: &str = "ed25519:";

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Seal {
    /// The digest of each tool's definition, sorted.
    pub tools: Vec<String>,
    /// The digest of everything else.
    pub policy: String,
    pub signature: String,
}

/// JSON with its keys sorted and no spaces.
fn canonical(value: &Value) -> String {
    let mut value = value.clone();
    value.sort_all_objects();
    value.to_string()
}

fn digest_of(value: &Value) -> String {
    crate::digest(canonical(value).as_bytes())
}

fn key_bytes(text: &str, prefix: &str) -> Option<[u8; 32]> {
    BASE64_STANDARD
        .decode(text.trim().strip_prefix(prefix)?)
        .ok()?
        .try_into()
        .ok()
}

fn signing_key(text: &str) -> Result<SigningKey, Error> {
    Ok(SigningKey::from_bytes(
        &key_bytes(text, SECRET_PREFIX).ok_or(Error::BadKey("secret"))?,
    ))
}

/// The text of the secret key made from 32 random bytes, and of its public key.
pub fn key_pair(seed: [u8; 32]) -> (String, String) {
    let public = SigningKey::from_bytes(&seed).verifying_key();
    (
        format!("{SECRET_PREFIX}{}", BASE64_STANDARD.encode(seed)),
        format!("{PUBLIC_PREFIX}{}", BASE64_STANDARD.encode(public)),
    )
}

impl Seal {
    fn manifest(&self) -> String {
        canonical(
            &json!({ "dotnet-docs-catalog": FORMAT, "policy": self.policy, "tools": self.tools }),
        )
    }

    /// Identifies the catalog in audit records.
    pub fn digest(&self) -> String {
        crate::digest(self.manifest().as_bytes())
    }

    /// Checks that the key signed this seal, and that the seal covers each of `tools`.
    pub fn verify(&self, public_key: &str, tools: &[Value]) -> Result<(), Error> {
        let key = key_bytes(public_key, PUBLIC_PREFIX)
            .and_then(|bytes| VerifyingKey::from_bytes(&bytes).ok());
        let key = key.ok_or(Error::BadKey("public"))?;
        let signature = BASE64_STANDARD
            .decode(&self.signature)
            .ok()
            .and_then(|bytes| Signature::from_slice(&bytes).ok());
        key.verify_strict(
            self.manifest().as_bytes(),
            &signature.ok_or(Error::BadSignature)?,
        )
        .map_err(|_| Error::BadSignature)?;
        match tools
            .iter()
            .find(|tool| self.tools.binary_search(&digest_of(tool)).is_err())
        {
            Some(tool) => Err(Error::AlteredTool(name_of(tool).into())),
            None => Ok(()),
        }
    }
}

impl Published {
    pub fn verify(&self, public_key: &str) -> Result<Seal, Error> {
        sealed(self.format, self.seal.as_ref(), &self.tools, public_key)
    }
}

fn sealed(
    format: u32,
    seal: Option<&Seal>,
    tools: &[Value],
    public_key: &str,
) -> Result<Seal, Error> {
    if format != FORMAT {
        return Err(Error::Format(format));
    }
    let seal = seal.ok_or(Error::Unsigned)?;
    seal.verify(public_key, tools).map(|()| seal.clone())
}

impl Catalog {
    fn policy(&self) -> String {
        let order: Vec<_> = self.tools.iter().map(name_of).collect();
        digest_of(
            &json!({ "order": order, "routes": self.routes, "component": self.component, "salt": self.salt }),
        )
    }

    pub fn sign(&mut self, secret_key: &str, salt: [u8; 32]) -> Result<(), Error> {
        self.salt = crate::hex(&salt[..16]);
        let mut seal = Seal {
            tools: self.tools.iter().map(digest_of).collect(),
            policy: self.policy(),
            signature: String::new(),
        };
        seal.tools.sort();
        seal.signature = BASE64_STANDARD.encode(
            signing_key(secret_key)?
                .sign(seal.manifest().as_bytes())
                .to_bytes(),
        );
        self.seal = Some(seal);
        Ok(())
    }

    pub fn verify(&self, public_key: &str) -> Result<Seal, Error> {
        let seal = sealed(self.format, self.seal.as_ref(), &self.tools, public_key)?;
        if seal.policy == self.policy() {
            Ok(seal)
        } else {
            Err(Error::AlteredPolicy)
        }
    }
}
