//! The rule that tells an assistant when to use the tools, in the form that each client reads.

use crate::cli::Client;
use interface::SERVER_NAME;

const RULE: &str = include_str!("../rule.md");
const SUMMARY: &str = "Look up .NET documentation, exact API signatures and samples. Use for any C#, F# or .NET task.";

/// A file to write in the workspace.
pub struct RuleFile {
    /// Where the client looks for it.
    pub path: &'static str,
    /// The rule, under the client's front matter.
    pub text: String,
}

/// The rule for one client.
pub fn for_client(client: Client) -> RuleFile {
    let skill = format!("name: {SERVER_NAME}\ndescription: {SUMMARY}");
    match client {
        Client::Cursor => file(
            ".cursor/rules/dotnet-docs.mdc",
            &format!("description: {SUMMARY}\nalwaysApply: false"),
        ),
        Client::Rider => file(
            ".aiassistant/rules/dotnet-docs.md",
            &format!("apply: by model decision\ninstructions: {SUMMARY}"),
        ),
        Client::Vscode | Client::VisualStudio | Client::RiderCopilot | Client::Copilot => file(
            ".github/instructions/dotnet-docs.instructions.md",
            "applyTo: \"**\"",
        ),
        Client::Codex | Client::Gemini => file(".agents/skills/dotnet-docs/SKILL.md", &skill),
        Client::ClaudeCode | Client::ClaudeDesktop => {
            file(".claude/skills/dotnet-docs/SKILL.md", &skill)
        }
    }
}

fn file(path: &'static str, front_matter: &str) -> RuleFile {
    RuleFile {
        path,
        text: format!("---\n{front_matter}\n---\n\n{RULE}"),
    }
}
