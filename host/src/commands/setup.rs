//! `setup`: adds this server to an MCP client's configuration, and changes nothing else in it.

use super::terminal;
use crate::cli::{Client, Setup};
use crate::options::{Config, web_url};
use crate::{Usage, read_text, write_atomically};
use anyhow::{Context, Result, anyhow, bail};
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use mcp::SERVER_NAME;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

const RULE: &str = include_str!("rule.md");
const RULE_SUMMARY: &str = "Look up .NET documentation, exact API signatures and samples. Use for any C#, F# or .NET task.";
/// The keys that say how to reach a server. Any other key in its entry is the user's, and stays.
const OUR_KEYS: [&str; 5] = ["type", "command", "args", "url", "httpUrl"];

pub fn run(config: &Config, config_file: Option<&Path>, setup: &Setup) -> Result<()> {
    let (path, entry) = (file(setup)?, entry(config, config_file, setup)?);
    let merge = |text: &str| match setup.client {
        Client::Codex => merge_toml(text, &entry),
        Client::Vscode | Client::VisualStudio => merge_json(text, "servers", &entry),
        _ => merge_json(text, "mcpServers", &entry),
    };
    if setup.print {
        eprintln!("For {}:", path.display());
        return Ok(terminal::print(format_args!("{}", merge("")?.trim_end()))?);
    }
    update(&path, merge)?;
    if setup.rule {
        let skill = format!("---\nname: {SERVER_NAME}\ndescription: {RULE_SUMMARY}\n---\n\n{RULE}");
        let (path, text) = match setup.client {
            Client::Cursor => (
                ".cursor/rules/dotnet-docs.mdc",
                format!("---\ndescription: {RULE_SUMMARY}\nalwaysApply: false\n---\n\n{RULE}"),
            ),
            Client::Vscode | Client::VisualStudio => (
                ".github/instructions/dotnet-docs.instructions.md",
                format!("---\napplyTo: \"**\"\n---\n\n{RULE}"),
            ),
            Client::Codex | Client::Gemini => (".agents/skills/dotnet-docs/SKILL.md", skill),
            Client::ClaudeCode | Client::ClaudeDesktop => {
                (".claude/skills/dotnet-docs/SKILL.md", skill)
            }
        };
        // One that is already there may have been edited.
        update(Path::new(path), |old| {
            Ok(if old.is_empty() { text } else { old.into() })
        })?;
    }
    Ok(terminal::print(format_args!(
        "Restart the client to load `{SERVER_NAME}`."
    ))?)
}

fn update(path: &Path, change: impl FnOnce(&str) -> Result<String>) -> Result<()> {
    let old = if path.exists() {
        read_text(path)?
    } else {
        String::new()
    };
    let mut new = change(&old).with_context(|| {
        format!(
            "{} was left as it is, since it cannot be parsed",
            path.display()
        )
    })?;
    if new == old {
        return Ok(terminal::print(format_args!(
            "{}: already set up",
            path.display()
        ))?);
    }
    if std::fs::read(path).is_ok_and(|bytes| bytes.contains(&b'\r')) {
        new = new.replace('\n', "\r\n");
    }
    write_atomically(path, new.as_bytes())?;
    Ok(terminal::print(format_args!(
        "{}: written",
        path.display()
    ))?)
}

fn file(setup: &Setup) -> Result<PathBuf> {
    let home = || dirs::home_dir().context("this user has no home folder");
    let settings = || dirs::config_dir().context("this user has no configuration folder");
    let moved = |variable| {
        std::env::var_os(variable)
            .filter(|folder| !folder.is_empty())
            .map(PathBuf::from)
    };
    Ok(match (setup.client, setup.workspace) {
        (Client::ClaudeDesktop, true) => {
            bail!(Usage(
                "Claude Desktop has no workspace file; leave out --workspace".into()
            ))
        }
        (Client::ClaudeCode, true) => ".mcp.json".into(),
        (Client::Cursor, true) => ".cursor/mcp.json".into(),
        // Visual Studio reads this too. Its own `.mcp.json` is also Claude Code's, which has another shape.
        (Client::Vscode | Client::VisualStudio, true) => ".vscode/mcp.json".into(),
        (Client::Codex, true) => ".codex/config.toml".into(),
        (Client::Gemini, true) => ".gemini/settings.json".into(),
        (Client::ClaudeCode, false) => moved("CLAUDE_CONFIG_DIR")
            .map_or_else(home, Ok)?
            .join(".claude.json"),
        (Client::ClaudeDesktop, false) => settings()?
            .join("Claude")
            .join("claude_desktop_config.json"),
        (Client::Cursor, false) => home()?.join(".cursor").join("mcp.json"),
        (Client::Vscode, false) => settings()?.join("Code").join("User").join("mcp.json"),
        (Client::VisualStudio, false) => home()?.join(".mcp.json"),
        (Client::Codex, false) => moved("CODEX_HOME")
            .map_or_else(|| Ok::<_, anyhow::Error>(home()?.join(".codex")), Ok)?
            .join("config.toml"),
        (Client::Gemini, false) => home()?.join(".gemini").join("settings.json"),
    })
}

fn entry(config: &Config, config_file: Option<&Path>, setup: &Setup) -> Result<Value> {
    let (options, mut arguments) = (&config.options, vec!["--stdio".to_owned()]);
    match (setup.url.as_deref().map(web_url).transpose()?, setup.client) {
        // Its file takes only local servers.
        (Some(url), Client::ClaudeDesktop) => arguments.extend(["--remote".into(), url.into()]),
        // Only the wrapper can hold a server to its signed catalog.
        (Some(url), _) if options.public_key.is_some() => {
            arguments.extend(["--remote".into(), url.into()])
        }
        (Some(url), Client::Gemini) => return Ok(json!({ "httpUrl": url.as_str() })),
        (Some(url), Client::Cursor | Client::Codex) => return Ok(json!({ "url": url.as_str() })),
        (Some(url), _) => return Ok(json!({ "type": "http", "url": url.as_str() })),
        // A client starts the server with neither this shell's variables nor its folder.
        (None, _) if !setup.workspace => {
            for (flag, path) in [
                ("--config", config_file),
                ("--data-dir", options.data_dir.as_deref()),
                ("--project", options.project.as_deref()),
            ] {
                arguments.extend(
                    path.map(std::path::absolute)
                        .transpose()?
                        .into_iter()
                        .flat_map(|path| [flag.into(), path.display().to_string()]),
                );
            }
            arguments.extend(
                options
                    .learn_url
                    .iter()
                    .flat_map(|url| ["--learn-url".into(), url.clone()]),
            );
            arguments.extend(config.settings.docs.offline.then(|| "--offline".into()));
        }
        (None, _) => {}
    }
    for (flag, path) in [
        ("--catalog", &options.catalog),
        ("--public-key", &options.public_key),
        ("--ca-file", &options.ca_file),
    ] {
        let Some(path) = path else { continue };
        arguments.extend([
            flag.into(),
            if setup.workspace {
                path.clone()
            } else {
                std::path::absolute(path)?
            }
            .display()
            .to_string(),
        ]);
    }
    let command = if setup.workspace {
        SERVER_NAME.into()
    } else {
        dunce::simplified(&std::env::current_exe()?)
            .display()
            .to_string()
    };
    Ok(match setup.client {
        Client::ClaudeCode | Client::Vscode | Client::VisualStudio => {
            json!({ "type": "stdio", "command": command, "args": arguments })
        }
        _ => json!({ "command": command, "args": arguments }),
    })
}

fn replaced(key: &str, old: &dyn std::fmt::Display) {
    crate::warn(format_args!(
        "`{key}` is replaced; it was {}",
        old.to_string().trim()
    ));
}

fn merge_json(text: &str, table: &str, entry: &Value) -> Result<String> {
    fn input(value: &Value) -> CstInputValue {
        value.as_array().map_or_else(
            || CstInputValue::String(value.as_str().unwrap_or_default().into()),
            |items| CstInputValue::Array(items.iter().map(input).collect()),
        )
    }
    // Comments and trailing commas are normal here. Anything looser is a mistake that the user should see.
    let mut syntax = jsonc_parser::ParseOptions::default();
    (
        syntax.allow_loose_object_property_names,
        syntax.allow_missing_commas,
        syntax.allow_single_quoted_strings,
    ) = (false, false, false);
    let root = CstRootNode::parse(text, &syntax)?;
    let own = root.object_value_or_create().and_then(|root| {
        root.object_value_or_create(table)?
            .object_value_or_create(SERVER_NAME)
    });
    let own = own.ok_or_else(|| {
        anyhow!("the file, its `{table}` and that one's `{SERVER_NAME}` must be objects")
    })?;
    for key in OUR_KEYS {
        match (own.get(key), entry.get(key)) {
            (Some(old), Some(new))
                if old.value().and_then(|old| old.to_serde_value()).as_ref() == Some(new) => {}
            (Some(old), Some(new)) => {
                old.value().inspect(|old| replaced(key, old));
                old.set_value(input(new));
            }
            (Some(old), None) => {
                old.value().inspect(|old| replaced(key, old));
                old.remove();
            }
            (None, Some(new)) => drop(own.append(key, input(new))),
            (None, None) => {}
        }
    }
    Ok(root.to_string())
}

fn merge_toml(text: &str, entry: &Value) -> Result<String> {
    let mut document: toml_edit::DocumentMut = text.parse()?;
    let mut implicit = toml_edit::Table::new();
    implicit.set_implicit(true);
    let servers = document.entry("mcp_servers").or_insert(implicit.into());
    let new = if servers.is_inline_table() {
        toml_edit::value(toml_edit::InlineTable::new())
    } else {
        toml_edit::table()
    };
    let own = servers.as_table_like_mut().and_then(|servers| {
        servers
            .entry(SERVER_NAME)
            .or_insert(new)
            .as_table_like_mut()
    });
    let own = own.ok_or_else(|| anyhow!("`mcp_servers` and its `{SERVER_NAME}` must be tables"))?;
    for key in OUR_KEYS {
        let value: toml_edit::Value = match &entry[key] {
            Value::Array(items) => items.iter().filter_map(Value::as_str).collect(),
            Value::String(text) => text.into(),
            _ => {
                own.remove(key).inspect(|old| replaced(key, old));
                continue;
            }
        };
        match own.get_mut(key).and_then(toml_edit::Item::as_value_mut) {
            // The decoration holds the user's comment.
            Some(old)
                if old
                    .to_string()
                    .split_whitespace()
                    .eq(value.to_string().split_whitespace()) => {}
            Some(old) => {
                replaced(key, old);
                *old.decor_mut() = std::mem::replace(old, value).decor().clone();
            }
            None => drop(own.insert(key, value.into())),
        }
    }
    Ok(document.to_string())
}
