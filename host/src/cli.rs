//! The command line.

use crate::options::Options;
use clap::{Args, Parser, Subcommand, ValueEnum};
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

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Ask(Ask),
    /// Manage the library of offline documentation
    #[command(subcommand)]
    Index(Index),
    /// Add this server to an MCP client's configuration
    #[command(
        after_help = "Examples:\n  dotnet-docs setup vscode --workspace\n  dotnet-docs setup cursor --url https://docs.example.com/mcp"
    )]
    Setup(Setup),
    /// Say what is installed, which sources will answer, and what to do about each problem
    Doctor,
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
    },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

#[derive(Subcommand)]
pub enum Ask {
    /// Search the documentation
    #[command(
        after_help = "Examples:\n  dotnet-docs search \"cancel an IAsyncEnumerable\"\n  dotnet-docs search routing --scope Blazor --top 3 --json"
    )]
    Search {
        #[command(flatten)]
        question: Question,
        /// Ask Microsoft Learn for pages in this locale, such as es-es
        #[arg(long)]
        locale: Option<String>,
        /// Show what each part of the ranking added to each score
        #[arg(long)]
        explain: bool,
        #[command(flatten)]
        answer: Answer,
    },
    /// Read a page
    #[command(
        after_help = "Example:\n  dotnet-docs fetch learn.microsoft.com/ef/core/querying/tracking --section \"No-tracking queries\""
    )]
    Fetch {
        url: String,
        /// A heading or its anchor
        #[arg(long)]
        section: Option<String>,
        /// Which part of a long page
        #[arg(long, value_name = "N")]
        page: Option<u32>,
        #[command(flatten)]
        answer: Answer,
    },
    /// Look up a type or a member
    #[command(
        after_help = "Examples:\n  dotnet-docs api HttpClient.GetAsync\n  dotnet-docs api '[Authorize]' --version 8"
    )]
    Api {
        name: String,
        #[command(flatten)]
        answer: Answer,
    },
    /// Find code samples
    #[command(
        after_help = "Example:\n  dotnet-docs samples \"pattern matching\" --language fsharp"
    )]
    Samples {
        #[command(flatten)]
        question: Question,
        /// Only this language, such as csharp, fsharp or vb
        #[arg(long)]
        language: Option<String>,
        #[command(flatten)]
        answer: Answer,
    },
}

#[derive(Args)]
pub struct Question {
    #[arg(required = true)]
    pub query: Vec<String>,
    /// How many results, from 1 to 20 [default: 5]
    #[arg(long, value_name = "N")]
    pub top: Option<u32>,
    /// Where to look, such as "ASP.NET Core" or a private set [default: .NET]
    #[arg(long)]
    pub scope: Option<String>,
}

#[derive(Args)]
pub struct Answer {
    /// The .NET version to answer for, such as 8 or net48 [default: the project's]
    #[arg(long)]
    pub version: Option<String>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Index {
    /// Add or replace a folder of Markdown, assemblies, a .nupkg or a pack. With --project, only for that project
    #[command(
        after_help = "Examples:\n  dotnet-docs index add ./docs --name team\n  dotnet-docs index add ./EntityFramework.Docs --name ef --content entity-framework \\\n      --base-url https://learn.microsoft.com/en-us/ef/"
    )]
    Add(Add),
    /// Get or update Microsoft's documentation repositories, and the API of the installed SDKs
    Sync {
        /// Only these sources; `sdk` is the API reference
        names: Vec<String>,
    },
    /// Show each set's size, source and age
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Remove a set
    Remove { name: String },
    /// Write the library as one file, for `index add` on a machine with no network
    Pack {
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
    },
}

#[derive(Args)]
pub struct Add {
    pub path: PathBuf,
    /// The set's name [default: the folder's or the package's]
    #[arg(long)]
    pub name: Option<String>,
    /// The folder inside PATH that holds the pages
    #[arg(long, value_name = "SUBDIR")]
    pub content: Option<String>,
    /// Where the pages are published. Unless it is on Learn or aspire.dev, the set is private
    #[arg(long, value_name = "URL")]
    pub base_url: Option<String>,
}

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

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Client {
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    Vscode,
    VisualStudio,
    Codex,
    Gemini,
}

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
    /// OpenAPI 3.0, 3.1 or Swagger 2.0, as JSON or YAML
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
