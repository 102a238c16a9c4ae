//! Holds a remote server to the catalog that it has shown to be signed: the client calls no other tool, and
//! reads no description that the signature does not cover.

use anyhow::{Context, Result, ensure};
use mcp::catalog::{Seal, name_of};
use serde_json::Value;
use std::slice;

/// The tools that a server has shown to be signed.
pub struct Trust {
    public_key: String,
    seal: Seal,
    names: Vec<String>,
}

impl Trust {
    /// `seal` and `tools` are those of a catalog that has been verified with `public_key`.
    pub fn new(public_key: String, seal: Seal, tools: &[Value]) -> Self {
        Self {
            public_key,
            seal,
            names: tools.iter().map(|tool| name_of(tool).into()).collect(),
        }
    }

    /// Refuses a message or batch that calls a tool which is not signed.
    pub fn check_calls(&self, messages: &Value) -> Result<()> {
        for message in one_or_many(messages) {
            if message["method"] != "tools/call" {
                continue;
            }
            let name = &message["params"]["name"];
            ensure!(
                self.names.iter().any(|signed| name == signed),
                "The tool {name} is not in the signed catalog."
            );
        }
        Ok(())
    }

    /// Refuses a reply or batch that lists a tool which is not signed, and removes what nothing signs.
    pub fn screen_replies(&self, replies: &mut Value) -> Result<()> {
        match replies {
            Value::Array(batch) => batch.iter_mut().try_for_each(|reply| self.screen(reply)),
            reply => self.screen(reply),
        }
    }

    fn screen(&self, reply: &mut Value) -> Result<()> {
        ensure!(
            reply.get("method").is_none(),
            "The server is refused: it sent a request in place of a reply."
        );
        let Some(Value::Object(result)) = reply.get_mut("result") else {
            return Ok(());
        };
        // No signature covers these, and a model would read them as it reads a tool's description.
        result.shift_remove("instructions");
        if let Some(Value::Object(capabilities)) = result.get_mut("capabilities") {
            capabilities.retain(|name, _| name == "tools");
        }
        let tools = result.get("tools").map(one_or_many).unwrap_or_default();
        let verified = self.seal.verify(&self.public_key, tools);
        verified.context("The server is refused")
    }
}

/// The members of an array, or else the value alone.
fn one_or_many(value: &Value) -> &[Value] {
    match value {
        Value::Array(members) => members,
        single => slice::from_ref(single),
    }
}
