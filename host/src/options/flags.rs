//! The options that can be given in three ways. `--data-dir` on the command line wins over the variable
//! `DOTNET_DOCS_DATA_DIR`, which wins over `data_dir` in the configuration file.
//!
//! An entry is its help text, its name and type, its variable, its heading in the help, and any further
//! settings for clap.

use clap::builder::{BoolishValueParser, OsStringValueParser, TypedValueParser};
use serde::Deserialize;
use std::net::SocketAddr;
use std::path::PathBuf;

/// Takes an empty path too, which is what a client's variable can expand to when no folder is open.
fn any_path() -> impl TypedValueParser<Value = PathBuf> {
    OsStringValueParser::new().map(PathBuf::from)
}

/// Declares each option once, as a flag, a variable and a key of the configuration file.
macro_rules! options {
    ($($(#[doc = $help:literal])+ $name:ident: $type:ty, $env:literal, $heading:literal $(, $key:ident = $value:expr)*;)+) => {
        #[derive(Debug, Clone, Default, clap::Args, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct Options {
            $($(#[doc = $help])+
            #[arg(long, global = true, env = $env, hide_env_values = true, help_heading = $heading $(, $key = $value)*)]
            pub $name: Option<$type>,)+
        }

        impl Options {
            /// Each option from `self` if it is set there, and otherwise from `other`.
            pub(super) fn or(self, other: Self) -> Self {
                Self { $($name: self.$name.or(other.$name)),+ }
            }
        }
    };
}

options! {
    /// Contact no documentation site or feed. Catalogued APIs are still called
    offline: bool, "DOTNET_DOCS_OFFLINE", "Sources", num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = BoolishValueParser::new(), value_name = "BOOL", hide_possible_values = true;
    /// A mirror of Microsoft Learn, and then the only documentation site contacted
    learn_url: String, "DOTNET_DOCS_LEARN_URL", "Sources", value_name = "URL";
    /// The V3 service index of a NuGet mirror, and then the only feed contacted
    nuget_url: String, "DOTNET_DOCS_NUGET_URL", "Sources", value_name = "URL";
    /// Where the library lives [default: the user's local data folder]
    data_dir: PathBuf, "DOTNET_DOCS_DATA_DIR", "Sources", value_name = "DIR";
    /// The solution or project that answers should fit [default: the client's roots, else the working directory; none over HTTP]
    project: PathBuf, "DOTNET_DOCS_PROJECT", "Sources", value_name = "PATH", value_parser = any_path();
    /// A server updates the synced repositories and sites this often [default: never]
    refresh_hours: u32, "DOTNET_DOCS_REFRESH_HOURS", "Sources", value_name = "N";
    /// PEM certificates to trust beside the system's
    ca_file: PathBuf, "DOTNET_DOCS_CA_FILE", "Sources", value_name = "FILE";
    /// How long a site's reply stays fresh [default: 900]
    cache_seconds: u64, "DOTNET_DOCS_CACHE_SECONDS", "Sources", value_name = "N";
    /// How long a failing site is first left alone [default: 15]
    rest_seconds: u64, "DOTNET_DOCS_REST_SECONDS", "Sources", value_name = "N";
    /// The signed catalog to serve
    catalog: PathBuf, "DOTNET_DOCS_CATALOG", "Gateway", value_name = "FILE";
    /// The public key that the catalog must be signed with
    public_key: PathBuf, "DOTNET_DOCS_PUBLIC_KEY", "Gateway", value_name = "FILE";
    /// The MCP endpoint as clients know it, if a proxy is in front
    public_url: String, "DOTNET_DOCS_PUBLIC_URL", "Gateway", value_name = "URL";
    /// Take callers' addresses from the last X-Forwarded-For entry
    behind_proxy: bool, "DOTNET_DOCS_BEHIND_PROXY", "Gateway", num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = BoolishValueParser::new(), value_name = "BOOL", hide_possible_values = true;
    /// Give clients of revisions before 2026-07-28 a session id
    sessions: bool, "DOTNET_DOCS_SESSIONS", "Gateway", num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = BoolishValueParser::new(), value_name = "BOOL", hide_possible_values = true;
    /// Calls a minute for each caller; 0 for no limit [default: 600 with authentication or --public, else 0]
    rate_limit: u32, "DOTNET_DOCS_RATE_LIMIT", "Gateway", value_name = "N";
    /// Calls that run at once [default: 64]
    max_calls: usize, "DOTNET_DOCS_MAX_CALLS", "Gateway", value_name = "N";
    /// Calls that may wait for a turn; over HTTP, more are refused [default: 256]
    max_queue: usize, "DOTNET_DOCS_MAX_QUEUE", "Gateway", value_name = "N";
    /// When a call is stopped [default: 30]
    call_seconds: u64, "DOTNET_DOCS_CALL_SECONDS", "Gateway", value_name = "N";
    /// Append audit records here [default: stderr with a catalog, authentication or --public, else none]
    audit_file: PathBuf, "DOTNET_DOCS_AUDIT_FILE", "Gateway", value_name = "FILE";
    /// Serve Prometheus metrics at this address
    metrics: SocketAddr, "DOTNET_DOCS_METRICS", "Gateway", value_name = "ADDR";
    /// Send a span for each call to this OTLP/HTTP collector
    otlp_url: String, "DOTNET_DOCS_OTLP_URL", "Gateway", value_name = "URL";
}
