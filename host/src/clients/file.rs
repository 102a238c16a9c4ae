//! Reads, adds and removes this server's entry in a client's file, keeping its comments, layout and other keys.

use crate::cli::Client;
use crate::files::read_text;
use crate::terminal;
use anyhow::{Context, Result, ensure};
use interface::SERVER_NAME;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;
use std::path::Path;
use toml_edit::{DocumentMut, Item, TableLike};

/// The keys that say how to reach a server. Any other key in its entry is the user's, and stays.
const OUR_KEYS: [&str; 5] = ["type", "command", "args", "url", "httpUrl"];
/// Codex's is the one file that is not JSON.
const TOML_TABLE: &str = "mcp_servers";

/// The text with the entry in it. Each value that this replaces is named on stderr.
pub fn merged(text: &str, client: Client, entry: &Value) -> Result<String> {
    match client {
        Client::Codex => merge_toml(text, entry),
        _ => merge_json(text, table_name(client), entry),
    }
}

/// The key under which a client lists its servers.
pub fn table_name(client: Client) -> &'static str {
    match client {
        Client::Codex => TOML_TABLE,
        Client::Vscode | Client::VisualStudio | Client::RiderCopilot => "servers",
        _ => "mcpServers",
    }
}

/// The entry in a file; `None` if there is none, or no such file.
pub fn read_entry(path: &Path, client: Client) -> Result<Option<Value>> {
    if !path.exists() {
        return Ok(None);
    }
    // Reading a pipe or a device, which a repository can link to, might never end.
    ensure!(path.is_file(), "{} is not a file", path.display());
    entry_in(&read_text(path)?, client)
}

fn entry_in(text: &str, client: Client) -> Result<Option<Value>> {
    let file: Value = match client {
        Client::Codex => toml::from_str(text)?,
        _ => parse_json(text)?.to_serde_value().unwrap_or_default(),
    };
    Ok(file[table_name(client)].get(SERVER_NAME).cloned())
}

/// The text without the entry.
pub fn without_entry(text: &str, client: Client) -> Result<String> {
    if entry_in(text, client)?.is_none() {
        return Ok(text.to_owned());
    }
    if client == Client::Codex {
        let mut document: DocumentMut = text.parse()?;
        let servers = document.get_mut(TOML_TABLE);
        if let Some(servers) = servers.and_then(Item::as_table_like_mut) {
            servers.remove(SERVER_NAME);
        }
        return Ok(document.to_string());
    }
    let root = parse_json(text)?;
    if let Some(file) = root.object_value()
        && let Some(servers) = file.object_value(table_name(client))
        && let Some(own) = servers.get(SERVER_NAME)
    {
        own.remove();
    }
    Ok(root.to_string())
}

fn warn_replaced(key: &str, old: &str) {
    terminal::warn(format_args!("`{key}` is replaced; it was {}", old.trim()));
}

fn parse_json(text: &str) -> Result<CstRootNode> {
    // Comments and trailing commas are normal here. Anything looser is a mistake that the user should see.
    let syntax = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    Ok(CstRootNode::parse(text, &syntax)?)
}

fn merge_json(text: &str, table: &str, entry: &Value) -> Result<String> {
    let root = parse_json(text)?;
    let own = own_object(&root, table).with_context(|| {
        format!("the file, its `{table}` and that one's `{SERVER_NAME}` must be objects")
    })?;
    for key in OUR_KEYS {
        set_json_key(&own, key, entry.get(key));
    }
    // Any other key is a default, which the user may have changed.
    for (key, value) in entry.as_object().into_iter().flatten() {
        if own.get(key).is_none() {
            own.append(key, json_input(value));
        }
    }
    Ok(root.to_string())
}

/// This server's object, made if it is missing; `None` if something on the way to it is not an object.
fn own_object(root: &CstRootNode, table: &str) -> Option<CstObject> {
    let file = root.object_value_or_create()?;
    let servers = file.object_value_or_create(table)?;
    servers.object_value_or_create(SERVER_NAME)
}

/// Gives a key its new value, or removes it if there is none.
fn set_json_key(own: &CstObject, key: &str, new: Option<&Value>) {
    let Some(property) = own.get(key) else {
        if let Some(new) = new {
            own.append(key, json_input(new));
        }
        return;
    };
    if let Some(old) = property.value() {
        if new.is_some() && old.to_serde_value().as_ref() == new {
            return;
        }
        warn_replaced(key, &old.to_string());
    }
    match new {
        Some(new) => property.set_value(json_input(new)),
        None => property.remove(),
    }
}

fn json_input(value: &Value) -> CstInputValue {
    match value {
        Value::Array(items) => CstInputValue::Array(items.iter().map(json_input).collect()),
        _ => CstInputValue::String(value.as_str().unwrap_or_default().into()),
    }
}

fn merge_toml(text: &str, entry: &Value) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    let own = own_table(&mut document)
        .with_context(|| format!("`mcp_servers` and its `{SERVER_NAME}` must be tables"))?;
    for key in OUR_KEYS {
        set_toml_key(own, key, toml_value(&entry[key]));
    }
    Ok(document.to_string())
}

/// This server's table, made if it is missing; `None` if something on the way to it is not a table.
fn own_table(document: &mut DocumentMut) -> Option<&mut dyn TableLike> {
    // An implicit table gets no `[mcp_servers]` line of its own.
    let mut implicit = toml_edit::Table::new();
    implicit.set_implicit(true);
    let servers = document.entry(TOML_TABLE).or_insert(implicit.into());
    let empty = if servers.is_inline_table() {
        toml_edit::value(toml_edit::InlineTable::new())
    } else {
        toml_edit::table()
    };
    let servers = servers.as_table_like_mut()?;
    servers
        .entry(SERVER_NAME)
        .or_insert(empty)
        .as_table_like_mut()
}

fn toml_value(value: &Value) -> Option<toml_edit::Value> {
    match value {
        Value::Array(items) => Some(items.iter().filter_map(Value::as_str).collect()),
        Value::String(text) => Some(text.into()),
        _ => None,
    }
}

/// Gives a key its new value, or removes it if there is none.
fn set_toml_key(own: &mut dyn TableLike, key: &str, new: Option<toml_edit::Value>) {
    let Some(mut new) = new else {
        if let Some(old) = own.remove(key) {
            warn_replaced(key, &old.to_string());
        }
        return;
    };
    let Some(old) = own.get_mut(key).and_then(Item::as_value_mut) else {
        own.insert(key, new.into());
        return;
    };
    let old_text = old.to_string();
    let new_text = new.to_string();
    if old_text.split_whitespace().eq(new_text.split_whitespace()) {
        return;
    }
    warn_replaced(key, &old_text);
    // The decoration holds the user's comment.
    *new.decor_mut() = old.decor().clone();
    *old = new;
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn the_users_text_stays_and_a_second_run_changes_nothing() {
        let entry = json!({ "command": "new", "args": ["--stdio"] });
        let cases = [
            (
                Client::Cursor,
                "// mine\n{ \"mcpServers\": { \"dotnet-docs\": { \"url\": \"stale\", \"env\": {}, } } }",
            ),
            (
                Client::Codex,
                "# mine\n[mcp_servers.dotnet-docs]\nurl = \"stale\"\nenv = {}\n",
            ),
        ];
        for (client, text) in cases {
            let once = merged(text, client, &entry).unwrap();
            for kept in ["mine", "env", "\"new\"", "--stdio"] {
                assert!(once.contains(kept), "{kept} in {once}");
            }
            assert!(!once.contains("stale"), "{once}");
            assert_eq!(merged(&once, client, &entry).unwrap(), once);
        }
    }

    #[test]
    fn removing_takes_the_entry_and_nothing_else() {
        let entry = json!({ "command": "new", "args": ["--stdio"] });
        let cases = [
            (
                Client::Vscode,
                "// mine\n{ \"servers\": { \"other\": {} } }",
            ),
            (Client::Codex, "# mine\n[mcp_servers.other]\nurl = \"a\"\n"),
        ];
        for (client, text) in cases {
            assert_eq!(without_entry(text, client).unwrap(), text);
            assert_eq!(without_entry("", client).unwrap(), "");
            let added = merged(text, client, &entry).unwrap();
            assert_eq!(entry_in(&added, client).unwrap(), Some(entry.clone()));
            let removed = without_entry(&added, client).unwrap();
            assert!(!removed.contains(SERVER_NAME), "{removed}");
            assert!(
                removed.contains("mine") && removed.contains("other"),
                "{removed}"
            );
        }
    }

    #[test]
    fn a_default_does_not_replace_the_users_choice() {
        let entry = json!({ "command": "new", "tools": ["*"] });
        let chosen = r#"{ "mcpServers": { "dotnet-docs": { "tools": ["a"] } } }"#;
        for (text, expected) in [("", "*"), (chosen, "a")] {
            let text = merged(text, Client::Copilot, &entry).unwrap();
            let written = entry_in(&text, Client::Copilot).unwrap().unwrap();
            assert_eq!(written["tools"], json!([expected]));
        }
    }

    #[test]
    fn a_file_of_another_shape_is_refused() {
        let entry = json!({ "command": "new" });
        let cases = [
            (Client::Cursor, "[]"),
            (Client::Cursor, r#"{ "mcpServers": 3 }"#),
            (Client::Cursor, "{ unquoted: 1 }"),
            (Client::Vscode, r#"{ "servers": { "dotnet-docs": "a" } }"#),
            (Client::Codex, "mcp_servers = 3"),
            (Client::Codex, "[unclosed"),
        ];
        for (client, text) in cases {
            assert!(merged(text, client, &entry).is_err(), "{text}");
        }
    }
}
