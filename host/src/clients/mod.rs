//! What is known of MCP clients: where their files are, what is in them, and how an entry names this program.
//! `setup` writes with this, and `doctor` reads.

pub mod file;
pub mod location;
pub mod program;

/// What VS Code and Cursor replace with the folder that is open.
pub const WORKSPACE_VARIABLE: &str = "${workspaceFolder}";
