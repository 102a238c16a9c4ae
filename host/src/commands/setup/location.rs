//! Where each client keeps its list of MCP servers.

use crate::cli::{Client, Setup};
use crate::usage::Usage;
use anyhow::{Context, Result, bail};
use std::path::PathBuf;

/// The file that `setup` is to change.
pub fn of(setup: &Setup) -> Result<PathBuf> {
    if setup.workspace {
        workspace_file(setup.client)
    } else {
        user_file(setup.client)
    }
}

fn workspace_file(client: Client) -> Result<PathBuf> {
    let path = match client {
        Client::ClaudeDesktop => bail!(Usage(
            "Claude Desktop has no workspace file; leave out --workspace".into()
        )),
        Client::ClaudeCode => ".mcp.json",
        Client::Cursor => ".cursor/mcp.json",
        // Visual Studio reads this too. Its own `.mcp.json` is also Claude Code's, which has another shape.
        Client::Vscode | Client::VisualStudio => ".vscode/mcp.json",
        Client::Codex => ".codex/config.toml",
        Client::Gemini => ".gemini/settings.json",
    };
    Ok(path.into())
}

fn user_file(client: Client) -> Result<PathBuf> {
    let path = match client {
        Client::ClaudeCode => match folder_in_variable("CLAUDE_CONFIG_DIR") {
            Some(folder) => folder.join(".claude.json"),
            None => home()?.join(".claude.json"),
        },
        Client::ClaudeDesktop => settings()?
            .join("Claude")
            .join("claude_desktop_config.json"),
        Client::Cursor => home()?.join(".cursor").join("mcp.json"),
        Client::Vscode => settings()?.join("Code").join("User").join("mcp.json"),
        Client::VisualStudio => home()?.join(".mcp.json"),
        Client::Codex => match folder_in_variable("CODEX_HOME") {
            Some(folder) => folder.join("config.toml"),
            None => home()?.join(".codex").join("config.toml"),
        },
        Client::Gemini => home()?.join(".gemini").join("settings.json"),
    };
    Ok(path)
}

fn home() -> Result<PathBuf> {
    dirs::home_dir().context("this user has no home folder")
}

fn settings() -> Result<PathBuf> {
    dirs::config_dir().context("this user has no configuration folder")
}

fn folder_in_variable(name: &str) -> Option<PathBuf> {
    let folder = std::env::var_os(name)?;
    (!folder.is_empty()).then(|| folder.into())
}
