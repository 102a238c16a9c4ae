//! Where each client keeps its list of MCP servers.

use crate::cli::Client;
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};

const CLAUDE_DESKTOP_FILE: &str = "claude_desktop_config.json";

/// The file that teammates share, relative to the workspace; `None` if the client reads none.
pub fn workspace_file(client: Client) -> Option<PathBuf> {
    let path = match client {
        Client::ClaudeDesktop | Client::RiderCopilot => return None,
        // Copilot also reads `.github/mcp.json`, but this one takes precedence.
        Client::ClaudeCode | Client::Copilot => ".mcp.json",
        Client::Cursor => ".cursor/mcp.json",
        // Visual Studio reads this too. Its own `.mcp.json` is also Claude Code's, which has another shape.
        Client::Vscode | Client::VisualStudio => ".vscode/mcp.json",
        Client::Rider => ".ai/mcp/mcp.json",
        Client::Codex => ".codex/config.toml",
        Client::Gemini => ".gemini/settings.json",
    };
    Some(path.into())
}

/// The folders of one user, under which clients keep their files.
pub struct UserFolders {
    home: PathBuf,
    /// `%APPDATA%` on Windows.
    settings: PathBuf,
    /// `%LOCALAPPDATA%` on Windows.
    local: PathBuf,
}

impl UserFolders {
    /// The folders of the user who runs this. On Windows, variables can move them.
    pub fn find() -> Result<Self> {
        let on_windows = |name: &str| folder_in_variable(name).filter(|_| cfg!(windows));
        let home = std::env::home_dir();
        let settings = on_windows("APPDATA").or_else(dirs::config_dir);
        let local = on_windows("LOCALAPPDATA").or_else(dirs::data_local_dir);
        Ok(Self {
            home: home.context("this user has no home folder")?,
            settings: settings.context("this user has no configuration folder")?,
            local: local.context("this user has no data folder")?,
        })
    }

    /// The user's files for a client, which need not exist. Only Claude Desktop can have more than one.
    pub fn files(&self, client: Client) -> Vec<PathBuf> {
        let home = &self.home;
        let path = match client {
            Client::ClaudeDesktop => return self.claude_desktop_files(),
            Client::ClaudeCode => folder_in_variable("CLAUDE_CONFIG_DIR")
                .unwrap_or_else(|| home.clone())
                .join(".claude.json"),
            Client::Cursor => home.join(".cursor").join("mcp.json"),
            Client::Vscode => self.settings.join("Code").join("User").join("mcp.json"),
            Client::VisualStudio => home.join(".mcp.json"),
            Client::Rider => home.join(".ai").join("mcp").join("mcp.json"),
            Client::RiderCopilot => self.jetbrains_copilot_folder().join("mcp.json"),
            Client::Copilot => folder_in_variable("COPILOT_HOME")
                .unwrap_or_else(|| home.join(".copilot"))
                .join("mcp-config.json"),
            Client::Codex => folder_in_variable("CODEX_HOME")
                .unwrap_or_else(|| home.join(".codex"))
                .join("config.toml"),
            Client::Gemini => home.join(".gemini").join("settings.json"),
        };
        vec![path]
    }

    /// Whether a client has left its file or its folder on this machine.
    pub fn has(&self, client: Client) -> bool {
        let files = self.files(client);
        if files.iter().any(|file| file.exists()) {
            return true;
        }
        let has_folder = |file: &PathBuf| file.parent().is_some_and(Path::is_dir);
        match client {
            Client::ClaudeCode => self.home.join(".claude").is_dir(),
            Client::VisualStudio => self.local.join("Microsoft").join("VisualStudio").is_dir(),
            Client::Rider => {
                !folders_starting(&self.settings.join("JetBrains"), "Rider").is_empty()
            }
            Client::ClaudeDesktop if !self.claude_packages().is_empty() => true,
            _ => files.iter().any(has_folder),
        }
    }

    /// Windows gives an MSIX package a private copy of `%APPDATA%`. The package reads a file from there if it
    /// is there, and otherwise the ordinary one. So a private file is never made beside an ordinary one, whose
    /// other servers it would hide.
    fn claude_desktop_files(&self) -> Vec<PathBuf> {
        let file_in = |settings: &Path| settings.join("Claude").join(CLAUDE_DESKTOP_FILE);
        let ordinary = file_in(&self.settings);
        let mut private = Vec::new();
        for package in self.claude_packages() {
            private.push(file_in(&package.join("LocalCache").join("Roaming")));
        }
        let all = private.iter().chain([&ordinary]);
        let existing: Vec<_> = all.filter(|file| file.exists()).cloned().collect();
        if !existing.is_empty() {
            existing
        } else if !private.is_empty() {
            private
        } else {
            vec![ordinary]
        }
    }

    /// A package's folder is its name and a hash of its publisher's.
    fn claude_packages(&self) -> Vec<PathBuf> {
        folders_starting(&self.local.join("Packages"), "Claude_")
    }

    /// All of JetBrains' IDEs share this. It is under `.config` on macOS too.
    fn jetbrains_copilot_folder(&self) -> PathBuf {
        let base = if cfg!(windows) {
            self.local.clone()
        } else {
            folder_in_variable("XDG_CONFIG_HOME").unwrap_or_else(|| self.home.join(".config"))
        };
        base.join("github-copilot").join("intellij")
    }
}

fn folders_starting(parent: &Path, start: &str) -> Vec<PathBuf> {
    let Ok(entries) = std::fs::read_dir(parent) else {
        return Vec::new();
    };
    let mut folders = Vec::new();
    for entry in entries.flatten() {
        if entry.file_name().to_string_lossy().starts_with(start) && entry.path().is_dir() {
            folders.push(entry.path());
        }
    }
    folders.sort();
    folders
}

fn folder_in_variable(name: &str) -> Option<PathBuf> {
    let folder = std::env::var_os(name)?;
    (!folder.is_empty()).then(|| folder.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    const ORDINARY: &str = "Roaming/Claude/claude_desktop_config.json";
    const PRIVATE: &str =
        "Local/Packages/Claude_abc/LocalCache/Roaming/Claude/claude_desktop_config.json";

    fn user_with(home: &Path, files: &[&str]) -> UserFolders {
        for file in files {
            crate::files::write_atomically(&home.join(file), b"{}").unwrap();
        }
        UserFolders {
            home: home.into(),
            settings: home.join("Roaming"),
            local: home.join("Local"),
        }
    }

    #[test]
    fn claude_desktop_gets_the_files_that_it_reads() {
        let package = "Local/Packages/Claude_abc/Settings/settings.dat";
        let cases: [(&[&str], &[&str]); 6] = [
            (&[], &[ORDINARY]),
            (&["Local/Packages/Claudette_abc/a"], &[ORDINARY]),
            (&[package], &[PRIVATE]),
            (&[PRIVATE], &[PRIVATE]),
            (&[package, ORDINARY], &[ORDINARY]),
            (&[ORDINARY, PRIVATE], &[PRIVATE, ORDINARY]),
        ];
        for (present, expected) in cases {
            let home = tempfile::tempdir().unwrap();
            let found = user_with(home.path(), present).files(Client::ClaudeDesktop);
            let expected: Vec<_> = expected.iter().map(|file| home.path().join(file)).collect();
            assert_eq!(found, expected, "{present:?}");
        }
    }

    #[test]
    fn a_client_is_found_by_what_it_leaves() {
        let cases = [
            (Client::ClaudeDesktop, "Local/Packages/Claude_abc/a"),
            (Client::Cursor, ".cursor/argv.json"),
            (Client::Rider, "Roaming/JetBrains/Rider2026.2/a"),
            (Client::VisualStudio, "Local/Microsoft/VisualStudio/18.0/a"),
            (Client::Vscode, "Roaming/Code/User/settings.json"),
        ];
        for (present, file) in cases {
            let home = tempfile::tempdir().unwrap();
            let user = user_with(home.path(), &[file]);
            for (client, _) in cases {
                assert_eq!(user.has(client), client == present, "{client:?} by {file}");
            }
        }
    }
}
