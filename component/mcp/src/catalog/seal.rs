//! The catalog's signature. It covers a manifest of digests, so that a caller can check the tools that
//! it sees without seeing the others, or any route. What is signed is this text:
//!
//! ```text
//! {"dotnet-docs-catalog":1,"policy":"sha256:…","tools":["sha256:…","sha256:…"]}
//! ```

use super::error::Error;
use super::format::{Catalog, FORMAT, Published, Seal, name_of};
use super::keys;
use crate::hash;
use base64::prelude::*;
use ed25519_dalek::{Signature, Signer};
use serde_json::{Value, json};

const SALT_BYTES: usize = 16;

impl Seal {
    /// Identifies the catalog in audit records.
    pub fn digest(&self) -> String {
        hash::digest(self.manifest().as_bytes())
    }

    /// Checks that the key signed this seal, and that the seal covers each of `tools`.
    pub fn verify(&self, public_key: &str, tools: &[Value]) -> Result<(), Error> {
        let key = keys::parse_public(public_key)?;
        let signature = self.parse_signature().ok_or(Error::BadSignature)?;
        if key
            .verify_strict(self.manifest().as_bytes(), &signature)
            .is_err()
        {
            return Err(Error::BadSignature);
        }
        match tools.iter().find(|tool| !self.covers(tool)) {
            Some(tool) => Err(Error::AlteredTool(name_of(tool).into())),
            None => Ok(()),
        }
    }

    fn manifest(&self) -> String {
        let manifest =
            json!({ "dotnet-docs-catalog": FORMAT, "policy": self.policy, "tools": self.tools });
        canonical(&manifest)
    }

    fn parse_signature(&self) -> Option<Signature> {
        let bytes = BASE64_STANDARD.decode(&self.signature).ok()?;
        Signature::from_slice(&bytes).ok()
    }

    fn covers(&self, tool: &Value) -> bool {
        self.tools.binary_search(&digest_of(tool)).is_ok()
    }
}

impl Published {
    /// The seal, if the key signed it and it covers each tool.
    pub fn verify(&self, public_key: &str) -> Result<Seal, Error> {
        verified_seal(self.format, self.seal.as_ref(), &self.tools, public_key)
    }
}

impl Catalog {
    /// Seals the catalog as it stands. `salt` must be random.
    pub fn sign(&mut self, secret_key: &str, salt: [u8; 32]) -> Result<(), Error> {
        self.salt = hash::hex(&salt[..SALT_BYTES]);
        let mut seal = Seal {
            tools: self.tools.iter().map(digest_of).collect(),
            policy: self.policy(),
            signature: String::new(),
        };
        seal.tools.sort();
        let key = keys::parse_secret(secret_key)?;
        let signature = key.sign(seal.manifest().as_bytes());
        seal.signature = BASE64_STANDARD.encode(signature.to_bytes());
        self.seal = Some(seal);
        Ok(())
    }

    /// The seal, if the key signed it and nothing has been altered since.
    pub fn verify(&self, public_key: &str) -> Result<Seal, Error> {
        let seal = verified_seal(self.format, self.seal.as_ref(), &self.tools, public_key)?;
        if seal.policy != self.policy() {
            return Err(Error::AlteredPolicy);
        }
        Ok(seal)
    }

    /// The digest of all that callers do not see.
    fn policy(&self) -> String {
        let order: Vec<_> = self.tools.iter().map(name_of).collect();
        digest_of(&json!({
            "order": order,
            "routes": self.routes,
            "component": self.component,
            "salt": self.salt,
        }))
    }
}

fn verified_seal(
    format: u32,
    seal: Option<&Seal>,
    tools: &[Value],
    public_key: &str,
) -> Result<Seal, Error> {
    if format != FORMAT {
        return Err(Error::Format(format));
    }
    let seal = seal.ok_or(Error::Unsigned)?;
    seal.verify(public_key, tools)?;
    Ok(seal.clone())
}

/// JSON with its keys sorted and no spaces.
fn canonical(value: &Value) -> String {
    let mut value = value.clone();
    value.sort_all_objects();
    value.to_string()
}

fn digest_of(value: &Value) -> String {
    hash::digest(canonical(value).as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::error::KeyKind;

    fn signed() -> Catalog {
        let tools = vec![json!({ "name": "a" }), json!({ "name": "b" })];
        let mut catalog = Catalog::of_built_in(tools);
        let (secret, _) = keys::key_pair([1; 32]);
        catalog.sign(&secret, [0; 32]).unwrap();
        catalog
    }

    #[test]
    fn any_edit_after_signing_is_found() {
        type Edit = fn(&mut Catalog);
        let cases: [(Edit, Option<Error>); 7] = [
            (|_| (), None),
            (|catalog| catalog.seal = None, Some(Error::Unsigned)),
            (|catalog| catalog.format = 99, Some(Error::Format(99))),
            (
                |catalog| catalog.tools[0]["title"] = json!("A"),
                Some(Error::AlteredTool("a".into())),
            ),
            (
                |catalog| catalog.tools.reverse(),
                Some(Error::AlteredPolicy),
            ),
            (
                |catalog| catalog.tools.truncate(1),
                Some(Error::AlteredPolicy),
            ),
            (|catalog| catalog.routes.clear(), Some(Error::AlteredPolicy)),
        ];
        let (_, public) = keys::key_pair([1; 32]);
        for (edit, expected) in cases {
            let mut catalog = signed();
            edit(&mut catalog);
            assert_eq!(catalog.verify(&public).err(), expected);
        }
    }

    #[test]
    fn only_the_signers_public_key_verifies() {
        let (secret, _) = keys::key_pair([1; 32]);
        let (_, stranger) = keys::key_pair([2; 32]);
        let catalog = signed();
        assert_eq!(catalog.verify(&stranger).err(), Some(Error::BadSignature));
        assert_eq!(
            catalog.verify(&secret).err(),
            Some(Error::BadKey(KeyKind::Public))
        );
    }
}
