//! The `x-mcp-` extensions, with which an API's owner limits what its tools expose.
//!
//! ```text
//! x-mcp-private: true       leave this path, operation, tag, parameter or field out
//! x-mcp-roles: [admin]      a caller needs one of these
//! x-mcp-redact: [salary]    withhold these fields of replies
//! x-mcp-catch-all: true     let this path parameter hold slashes
//! ```

use super::json::fields;
use anyhow::{Context, Result, ensure};
use serde_json::Value;

/// How every mark's name begins.
pub const PREFIX: &str = "x-mcp-";
const PRIVATE: &str = "x-mcp-private";
pub const ROLES: &str = "x-mcp-roles";
pub const REDACT: &str = "x-mcp-redact";
pub const CATCH_ALL: &str = "x-mcp-catch-all";

pub fn is_private(value: &Value) -> bool {
    is_marked(value, PRIVATE)
}

/// Whether an object has this mark, with its name in any case.
pub fn is_marked(value: &Value, name: &str) -> bool {
    fields(value).any(|(key, mark)| key.eq_ignore_ascii_case(name) && is_set(mark))
}

/// Whatever is not plainly false counts, so that a hand-typed "yes" does not expose anything.
fn is_set(mark: &Value) -> bool {
    match mark {
        Value::Bool(is_set) => *is_set,
        Value::String(text) => !text.eq_ignore_ascii_case("false"),
        _ => true,
    }
}

/// A slip in a mark's name would open the tool or a field to everyone, so none is forgiven.
pub fn refuse_unknown(levels: &[&Value]) -> Result<()> {
    for level in levels {
        for (key, _) in fields(level) {
            let is_mark = key.to_lowercase().starts_with(PREFIX);
            let is_known = key == ROLES || key == REDACT || key.eq_ignore_ascii_case(PRIVATE);
            ensure!(
                !is_mark || is_known,
                "`{key}` is unknown; there are x-mcp-private, x-mcp-roles and x-mcp-redact"
            );
        }
    }
    Ok(())
}

/// The names that the mark `key` lists, at each level that has it. One name needs no list around it.
pub fn lists(levels: &[&Value], key: &str) -> Result<Vec<Vec<String>>> {
    let mut lists = Vec::new();
    for level in levels {
        let names: Option<Vec<String>> = match level.get(key) {
            None => continue,
            Some(Value::String(name)) => Some(vec![name.clone()]),
            Some(list) => serde_json::from_value(list.clone()).ok(),
        };
        lists.push(names.with_context(|| format!("`{key}` must be a list of names"))?);
    }
    Ok(lists)
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn whatever_is_not_plainly_false_is_private() {
        for (value, expected) in [
            (json!({ "x-mcp-private": true }), true),
            (json!({ "X-MCP-Private": "yes" }), true),
            (json!({ "x-mcp-private": null }), true),
            (json!({ "x-mcp-private": false }), false),
            (json!({ "x-mcp-private": "False" }), false),
            (json!({}), false),
        ] {
            assert_eq!(is_private(&value), expected, "{value}");
        }
    }

    #[test]
    fn a_misspelt_mark_is_refused() {
        for (key, is_accepted) in [
            ("x-mcp-roles", true),
            ("X-MCP-PRIVATE", true),
            ("x-other", true),
            ("x-mcp-role", false),
            ("X-MCP-Roles", false),
        ] {
            let level = json!({ key: [] });
            assert_eq!(refuse_unknown(&[&level]).is_ok(), is_accepted, "{key}");
        }
    }

    #[test]
    fn a_list_is_one_name_or_several() {
        let one = json!({ ROLES: "a" });
        let several = json!({ ROLES: ["b", "c"] });
        let found = lists(&[&one, &json!({}), &several], ROLES).unwrap();
        assert_eq!(found, [vec!["a"], vec!["b", "c"]]);
        assert!(lists(&[&json!({ ROLES: true })], ROLES).is_err());
    }
}
