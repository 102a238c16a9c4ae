//! The arguments of `setup`.

use clap::{Args, ValueEnum};

#[derive(Args)]
pub struct Setup {
    pub client: Client,
    /// Write the repository's file, which teammates share, instead of the user's
    #[arg(long)]
    pub workspace: bool,
    /// Connect to this team server instead of running one
    #[arg(long)]
    pub url: Option<String>,
    /// Print the entry, and write nothing
    #[arg(long)]
    pub print: bool,
    /// Also write the rule that tells the assistant when to use the tools
    #[arg(long, requires = "workspace")]
    pub rule: bool,
}

// The MCP clients whose configuration files are known.
#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
pub enum Client {
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    Vscode,
    VisualStudio,
    Codex,
    Gemini,
}
