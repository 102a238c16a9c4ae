//! Options from the command line, the environment and the configuration file, made into one checked value.

use crate::{Usage, read_text};
use anyhow::{Context, Result, bail, ensure};
use clap::builder::BoolishValueParser;
use mcp::catalog::Catalog;
use mcp::settings::{self, Settings};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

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
            fn or(self, other: Self) -> Self {
                Self { $($name: self.$name.or(other.$name)),+ }
            }
        }
    };
}

options! {
    /// Contact no documentation site. Catalogued APIs are still called
    offline: bool, "DOTNET_DOCS_OFFLINE", "Sources", num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = BoolishValueParser::new(), value_name = "BOOL", hide_possible_values = true;
    /// A mirror of Microsoft Learn, and then the only documentation site contacted
    learn_url: String, "DOTNET_DOCS_LEARN_URL", "Sources", value_name = "URL";
    /// Where the library lives [default: the user's local data folder]
    data_dir: PathBuf, "DOTNET_DOCS_DATA_DIR", "Sources", value_name = "DIR";
    /// The solution or project that answers should fit [default: the working directory, except over HTTP]
    project: PathBuf, "DOTNET_DOCS_PROJECT", "Sources", value_name = "PATH";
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

/// What only the configuration file can say.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct File {
    auth: settings::Auth,
    allowed_origins: Vec<String>,
    set_roles: BTreeMap<String, Vec<String>>,
    pub upstreams: Vec<Upstream>,
    /// Replaces the repositories that `index sync` gets.
    pub sources: Option<Vec<crate::library::sync::Source>>,
}

const FILE_ONLY: [&str; 5] = [
    "auth",
    "allowed_origins",
    "set_roles",
    "upstreams",
    "sources",
];

/// A credential that the host adds to every request to an origin.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Upstream {
    pub origin: String,
    pub header: Option<String>,
    /// A query parameter, for an API that takes its key there.
    pub query: Option<String>,
    /// What comes before the secret in the header, such as `Bearer `.
    #[serde(default)]
    pub prefix: String,
    /// The variable that holds the secret.
    pub secret_env: String,
}

#[derive(Default)]
pub struct Config {
    pub options: Options,
    pub file: File,
    pub settings: Settings,
    pub data_dir: PathBuf,
    pub is_http: bool,
    pub public: bool,
    pub include_sets: Vec<String>,
}

pub fn web_url(text: &str) -> Result<url::Url> {
    let url = url::Url::parse(text.trim())
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| Usage(format!("`{text}` is not a URL like https://example.com/")).into())
}

fn read_file(path: &Path) -> Result<(Options, File)> {
    let table: toml::Table = read_text(path)?.parse()?;
    let (mut common, mut own) = (toml::Table::new(), toml::Table::new());
    for (written, value) in table {
        let key = written.replace('-', "_").to_lowercase();
        ensure!(
            key != "public" && key != "include_set",
            "`{written}` widens access, so it is taken only from the command line"
        );
        let table = if FILE_ONLY.contains(&key.as_str()) {
            &mut own
        } else {
            &mut common
        };
        ensure!(
            table.insert(key, value).is_none(),
            "`{written}` is given twice"
        );
    }
    let mut options: Options = common.try_into()?;
    let Options {
        data_dir,
        project,
        ca_file,
        catalog,
        public_key,
        audit_file,
        ..
    } = &mut options;
    for relative in [data_dir, project, ca_file, catalog, public_key, audit_file]
        .into_iter()
        .flatten()
    {
        *relative = path.parent().unwrap_or(Path::new("")).join(&relative);
    }
    Ok((options, own.try_into()?))
}

impl Config {
    pub fn new(given: Options, path: Option<&Path>) -> Result<Self> {
        let read = |path: &Path| {
            read_file(path)
                .with_context(|| Usage(format!("in the configuration file {}", path.display())))
        };
        let (from_file, mut file) = path.map(read).transpose()?.unwrap_or_default();
        let options = given.or(from_file);
        ensure!(
            options.max_calls != Some(0) && options.call_seconds != Some(0),
            Usage("`max_calls` and `call_seconds` must be at least 1".into())
        );
        ensure!(
            options.max_calls.max(options.max_queue) <= Some(100_000),
            Usage("`max_calls` and `max_queue` must be at most 100000".into())
        );
        let has_credentials = options
            .learn_url
            .as_deref()
            .map(web_url)
            .transpose()?
            .is_some_and(|url| url.authority().contains('@'));
        ensure!(
            !has_credentials,
            Usage("`learn_url` cannot hold credentials".into())
        );
        let url = |text: &Option<String>| {
            text.as_deref()
                .map(|text| Ok::<_, anyhow::Error>(web_url(text)?.to_string()))
                .transpose()
        };
        let origins = file
            .allowed_origins
            .iter()
            .map(|origin| Ok(web_url(origin)?.origin().ascii_serialization()));
        let set_roles = std::mem::take(&mut file.set_roles)
            .into_iter()
            .map(|(name, roles)| (name.to_lowercase(), roles))
            .collect();
        let settings = Settings {
            docs: settings::Docs {
                own_names: settings::OwnNames::default(),
                offline: options.offline == Some(true),
                learn_url: url(&options.learn_url)?,
                project: None,
                set_roles,
            },
            public_url: url(&options.public_url)?,
            allowed_origins: origins.collect::<Result<_>>()?,
            sessions: options.sessions == Some(true),
            auth: checked_auth(std::mem::take(&mut file.auth))?,
            ..Settings::default()
        };
        let data_dir = options
            .data_dir
            .clone()
            .or_else(|| Some(dirs::data_local_dir()?.join("dotnet-docs")));
        let data_dir = data_dir.context(Usage(
            "this user has no data folder; pass --data-dir".into(),
        ))?;
        Ok(Self {
            options,
            file,
            settings,
            data_dir,
            ..Self::default()
        })
    }

    /// Reads and verifies the catalog, if there is one to serve.
    pub fn load_catalog(&mut self) -> Result<()> {
        let (path, key) = match (&self.options.catalog, &self.options.public_key) {
            (Some(path), Some(key)) => (path, key),
            (None, None) => return Ok(()),
            _ => {
                bail!(Usage(
                    "--catalog and --public-key go together: only a signed catalog is served"
                        .into()
                ))
            }
        };
        let (catalog, public_key) = (read_catalog(path)?, read_text(key)?);
        catalog
            .verify(&public_key)
            .with_context(|| format!("{} is refused", path.display()))?;
        if let Some(pinned) = &catalog.component {
            let own = mcp::digest(crate::runtime::code::COMPONENT);
            ensure!(
                *pinned == own,
                "{} is pinned to the component {pinned}, and this is {own}; sign it again",
                path.display()
            );
        }
        self.settings.catalog = Some(settings::Signed {
            catalog,
            public_key,
        });
        Ok(())
    }
}

fn checked_auth(auth: settings::Auth) -> Result<settings::Auth> {
    for key in &auth.keys {
        let is_digest = key
            .hash
            .strip_prefix("sha256:")
            .is_some_and(|hex| hex.len() == 64 && hex.bytes().all(|b| b.is_ascii_hexdigit()));
        ensure!(
            is_digest,
            Usage(format!(
                "the hash of the API key `{}` must be `sha256:` and 64 hex digits, as `dotnet-docs api-key` prints",
                key.name
            ))
        );
    }
    if let Some(jwt) = &auth.jwt {
        ensure!(
            !jwt.audiences.is_empty(),
            Usage("`auth.jwt.audiences` must name this server".into())
        );
        for url in [&jwt.issuer].into_iter().chain(&jwt.jwks_url) {
            let parsed = web_url(url)?;
            ensure!(
                parsed.scheme() == "https" || crate::web::is_loopback(&parsed),
                Usage(format!(
                    "keys from {url} could be forged on the way; use https"
                ))
            );
        }
    }
    Ok(auth)
}

pub fn read_catalog(path: &Path) -> Result<Catalog> {
    let context = || format!("{} is not a catalog", path.display());
    let json: serde_json::Value = serde_json::from_str(&read_text(path)?).with_context(context)?;
    // A later format may have keys that this one refuses, so its version is reported first.
    match json["format"].as_u64().map(|format| format as u32) {
        Some(format) if format != mcp::catalog::FORMAT => {
            Err(mcp::catalog::Error::Format(format).into())
        }
        _ => serde_json::from_value(json).with_context(context),
    }
}
