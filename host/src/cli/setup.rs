//! The arguments of `setup`.

use clap::{Args, ValueEnum};
use std::fmt;

#[derive(Args)]
pub struct Setup {
    /// With none, the clients on this machine are listed
    pub client: Option<Client>,
    /// Write the repository's file, which teammates share, instead of the user's
    #[arg(long, requires = "client")]
    pub workspace: bool,
    /// Connect to this team server instead of running one
    #[arg(long, requires = "client")]
    pub url: Option<String>,
    /// Print the entry, and write nothing
    #[arg(long, requires = "client")]
    pub print: bool,
    /// Also write the rule that tells the assistant when to use the tools
    #[arg(long, requires = "workspace")]
    pub rule: bool,
    /// Remove the entry, and with --rule the rule
    #[arg(long, requires = "client", conflicts_with_all = ["url", "print"])]
    pub remove: bool,
}

// The MCP clients whose configuration files are known.
#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
pub enum Client {
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    Vscode,
    VisualStudio,
    // JetBrains' own AI Assistant.
    Rider,
    // GitHub's plugin for Rider.
    RiderCopilot,
    // GitHub's command line.
    #[value(alias = "copilot-cli")]
    Copilot,
    Codex,
    Gemini,
}

// The name as it is typed.
impl fmt::Display for Client {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let value = self.to_possible_value().ok_or(fmt::Error)?;
        out.write_str(value.get_name())
    }
}
