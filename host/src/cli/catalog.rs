//! The arguments of `catalog` and its subcommands.

use clap::{Args, Subcommand};
use std::path::PathBuf;

#[derive(Subcommand)]
pub enum Catalog {
    /// Write an unsigned catalog from an OpenAPI document, or of the documentation tools
    #[command(
        after_help = "Example:\n  dotnet-docs catalog generate api.json -o catalog.json --include 'get*' --base-url https://api.example.com"
    )]
    Generate(Generate),
    /// Write a signing key to KEY, and its public key to KEY.pub
    Keygen {
        #[arg(short, long, value_name = "KEY")]
        output: PathBuf,
    },
    /// Sign a catalog in place
    Sign {
        file: PathBuf,
        #[arg(long)]
        key: PathBuf,
        /// Let only this very build of the component serve it
        #[arg(long)]
        pin_component: bool,
    },
    /// Check a catalog, or what a server publishes, against --public-key
    Verify {
        #[arg(value_name = "FILE|URL")]
        source: String,
    },
    /// Write a signed catalog without its routes, for static hosting
    Publish {
        file: PathBuf,
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
    },
    /// Show what changed between two catalogs, widened access first
    Diff { old: PathBuf, new: PathBuf },
    /// Ask a model for better descriptions, and write them to an unsigned draft
    Enrich(Enrich),
}

#[derive(Args)]
pub struct Generate {
    /// OpenAPI 3.0, 3.1 or Swagger 2.0, as JSON or YAML: a file, or the URL at which a service publishes it
    pub openapi: Option<PathBuf>,
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// Expose operations with this id, tag, path or "METHOD path"; * matches anything
    #[arg(long, value_name = "PATTERN", requires = "openapi")]
    pub include: Vec<String>,
    /// Expose every operation that is not marked x-mcp-private
    #[arg(long, requires = "openapi")]
    pub all: bool,
    /// Where the API is [default: the document's first server]
    #[arg(long, value_name = "URL")]
    pub base_url: Option<String>,
    /// Include the documentation tools too
    #[arg(long)]
    pub docs: bool,
    /// A role or scope that every tool needs, unless its operation has x-mcp-roles
    #[arg(long = "role", value_name = "ROLE")]
    pub roles: Vec<String>,
    /// Withhold this field of replies
    #[arg(long, value_name = "FIELD")]
    pub redact: Vec<String>,
    /// Let path parameters with this name hold slashes, as in the route /files/{**NAME}
    #[arg(long, value_name = "NAME", requires = "openapi")]
    pub catch_all: Vec<String>,
    /// The most that a page-size argument may ask for
    #[arg(long, value_name = "N", default_value_t = 100)]
    pub max_page_size: u32,
    /// Where a reply is cut
    #[arg(long, value_name = "N", default_value_t = 32_000)]
    pub max_reply_bytes: usize,
}

#[derive(Args)]
pub struct Enrich {
    pub file: PathBuf,
    #[arg(short, long, value_name = "DRAFT")]
    pub output: PathBuf,
    /// An OpenAI-compatible API, such as http://localhost:11434/v1; its key is read from DOTNET_DOCS_MODEL_KEY
    #[arg(long, value_name = "URL")]
    pub endpoint: String,
    #[arg(long)]
    pub model: String,
    /// The OpenAPI document that the catalog came from
    #[arg(long, value_name = "FILE")]
    pub openapi: Option<PathBuf>,
    /// XML comments or source files of the API
    #[arg(long, value_name = "FILE")]
    pub context: Vec<PathBuf>,
}
