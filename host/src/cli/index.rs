//! The arguments of `index` and its subcommands.

use clap::{Args, Subcommand};
use std::path::PathBuf;

#[derive(Subcommand)]
pub enum Index {
    /// Add or replace a folder of pages, a repository, a site, assemblies, a .nupkg or a pack. With --project, only for that project
    #[command(
        after_help = "Examples:\n  dotnet-docs index add ./docs --name team\n  dotnet-docs index add https://docs.example.com/llms.txt\n  dotnet-docs index add ./EntityFramework.Docs --name ef --content entity-framework \\\n      --base-url https://learn.microsoft.com/en-us/ef/"
    )]
    Add(Add),
    /// Get or update Microsoft's documentation repositories, the sets added from URLs, and the API of the installed SDKs
    Sync {
        /// Only these sources; `sdk` is the API reference, `packages` the project's packages' manuals
        names: Vec<String>,
    },
    /// Show each set's size, source and age, and the space that the data folder takes
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Remove a set, and the checkout that it was made from
    Remove { name: String },
    /// Write the library as one file, for `index add` on a machine with no network
    Pack {
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
    },
}

#[derive(Args)]
pub struct Add {
    /// A folder or a file; the URL of a git repository, a site or an llms.txt; or nuget:ID, for the manual in that package's repository
    pub path: PathBuf,
    /// The set's name [default: the folder's, the URL's or the package's]
    #[arg(long)]
    pub name: Option<String>,
    /// The folder inside PATH that holds the pages
    #[arg(long, value_name = "SUBDIR")]
    pub content: Option<String>,
    /// Where the pages are published. Unless it is on Learn or aspire.dev, the set is private
    #[arg(long, value_name = "URL")]
    pub base_url: Option<String>,
}
