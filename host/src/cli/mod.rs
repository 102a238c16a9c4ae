//! The command line: what can be typed, and nothing of what is then done.
//!
//! In this folder a doc comment is help text, which clap shows to users and from which `docs/options.md`
//! is generated. Notes for maintainers are plain comments.

mod ask;
mod catalog;
mod index;
mod setup;

pub use self::index::{Add, Index};
pub use ask::Ask;
pub use catalog::{Catalog, Enrich, Generate};
pub use setup::{Client, Setup};

use crate::options::Options;
use clap::{Parser, Subcommand, ValueEnum};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  dotnet-docs setup claude-code                 connect an assistant
  dotnet-docs search \"EF Core split queries\"
  dotnet-docs api 'List<T>.Sort' --version 8
  dotnet-docs index sync                        get the guides and the SDK's API for offline use
  dotnet-docs --http 127.0.0.1:8080             serve MCP at /mcp

Exit codes: 0 done, 1 failed or not found, 2 wrong arguments or configuration.";

/// .NET documentation for AI assistants, over MCP, and for people, in the terminal.
#[derive(Parser)]
#[command(name = "dotnet-docs", bin_name = "dotnet-docs", version, after_help = EXAMPLES, arg_required_else_help = true, max_term_width = 110)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Serve MCP on standard input and output
    #[arg(long, conflicts_with = "http")]
    pub stdio: bool,
    /// With --stdio, bridge to a remote server, with the token in DOTNET_DOCS_TOKEN
    #[arg(long, value_name = "URL", requires = "stdio")]
    pub remote: Option<String>,
    /// Serve MCP over HTTP at this address, such as 127.0.0.1:8080
    #[arg(long, value_name = "ADDR")]
    pub http: Option<String>,
    /// A TOML file of options, authentication, upstream credentials and sources
    #[arg(
        long,
        global = true,
        env = "DOTNET_DOCS_CONFIG",
        hide_env_values = true,
        value_name = "FILE"
    )]
    pub config: Option<PathBuf>,
    /// Listen beyond loopback, or export a gateway, with no authentication
    #[arg(long, global = true)]
    pub public: bool,
    /// Let this private set into an export, a pack or a --public server
    #[arg(long, global = true, value_name = "NAME")]
    pub include_set: Vec<String>,
    #[command(flatten)]
    pub options: Options,
}

// Without one of these, the program serves MCP.
#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Ask(Ask),
    /// Manage the library of offline documentation
    #[command(subcommand)]
    Index(Index),
    /// Add this server to an MCP client's configuration, or remove it
    #[command(
        after_help = "Examples:\n  dotnet-docs setup\n  dotnet-docs setup vscode --workspace\n  dotnet-docs setup cursor --url https://docs.example.com/mcp"
    )]
    Setup(Setup),
    /// Say what is installed, try each client's entry, and say what to do about each problem
    Doctor {
        /// Print the findings as JSON
        #[arg(long)]
        json: bool,
    },
    /// Make, sign and check catalogs of tools
    #[command(subcommand)]
    Catalog(Catalog),
    /// Make an API key, and print the configuration that admits it
    ApiKey {
        /// The caller's name in audit records
        name: String,
        /// A role that the key has
        #[arg(long = "role", value_name = "ROLE")]
        roles: Vec<String>,
    },
    /// Write one component, with its settings and library inside, for an edge runtime
    Export {
        #[arg(short, long, value_name = "FILE.wasm")]
        output: PathBuf,
        /// Whether to put the sentence model in; auto does if the file then stays under 50 MiB
        #[arg(long, value_name = "WHEN", default_value = "auto")]
        model: ModelChoice,
    },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ModelChoice {
    Auto,
    Always,
    Never,
}
