//! The configuration file. It is TOML, and holds any of the [`Options`] and the tables of [`File`]:
//!
//! ```text
//! data-dir = "library"          # relative to this file; `data_dir` means the same
//! [set_roles]
//! payroll = ["finance"]
//! ```

use super::flags::Options;
use crate::files::read_text;
use anyhow::{Result, ensure};
use mcp::settings::Auth;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::Path;

/// The keys of [`File`]. Every other key is one of the [`Options`].
const FILE_ONLY: [&str; 5] = [
    "auth",
    "allowed_origins",
    "set_roles",
    "upstreams",
    "sources",
];
/// Flags that widen access, and so have to be typed each time.
const COMMAND_LINE_ONLY: [&str; 2] = ["public", "include_set"];

/// What only the configuration file can say.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct File {
    pub(super) auth: Auth,
    pub(super) allowed_origins: Vec<String>,
    pub(super) set_roles: BTreeMap<String, Vec<String>>,
    /// The credentials of catalogued APIs.
    pub upstreams: Vec<Upstream>,
    /// Replaces the repositories that `index sync` gets.
    pub sources: Option<Vec<SyncSource>>,
}

/// A credential that the host adds to every request to an origin.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Upstream {
    /// The scheme, host and port that the credential is for.
    pub origin: String,
    /// The header that carries it.
    pub header: Option<String>,
    /// A query parameter, for an API that takes its key there.
    pub query: Option<String>,
    /// What comes before the secret in the header, such as `Bearer `.
    #[serde(default)]
    pub prefix: String,
    /// The variable that holds the secret.
    pub secret_env: String,
    /// Makes the secret that of an OAuth client, whose tokens are sent instead.
    pub oauth: Option<OAuth>,
}

/// Where the host gets an API's tokens, by the client credentials grant.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OAuth {
    /// The provider's token endpoint.
    pub token_url: String,
    /// The gateway's id at the provider.
    pub client_id: String,
    /// The scopes to ask for.
    #[serde(default)]
    pub scopes: Vec<String>,
    /// The API, for a provider that follows RFC 8707.
    pub resource: Option<String>,
    /// The API, for a provider that takes it by this name.
    pub audience: Option<String>,
    /// How the secret is sent.
    #[serde(default)]
    pub client_auth: ClientAuth,
}

/// Where a request for a token carries the client's secret.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ClientAuth {
    /// In the `Authorization` header, which every provider must accept.
    #[default]
    Basic,
    /// In the form.
    Post,
}

/// A folder of a repository, from which `index sync` makes a set.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SyncSource {
    /// The set's name.
    pub name: String,
    /// A URL or a path that git can fetch.
    pub repository: String,
    /// A branch, tag or commit; the repository's default branch if absent.
    pub revision: Option<String>,
    /// The folder that holds the pages; the whole repository if empty.
    #[serde(default)]
    pub content: String,
    /// Where the pages are published.
    pub base_url: Option<String>,
}

/// All that a configuration file says.
#[derive(Debug, Default)]
pub(super) struct Contents {
    pub options: Options,
    pub file: File,
}

pub(super) fn read(path: &Path) -> Result<Contents> {
    let folder = path.parent().unwrap_or(Path::new(""));
    parse(&read_text(path)?, folder)
}

/// Relative paths in the text are taken to start at `folder`.
fn parse(text: &str, folder: &Path) -> Result<Contents> {
    let table: toml::Table = text.parse()?;
    let mut option_keys = toml::Table::new();
    let mut file_keys = toml::Table::new();
    for (written, value) in table {
        let key = written.replace('-', "_").to_lowercase();
        ensure!(
            !COMMAND_LINE_ONLY.contains(&key.as_str()),
            "`{written}` widens access, so it is taken only from the command line"
        );
        let earlier = if FILE_ONLY.contains(&key.as_str()) {
            file_keys.insert(key, value)
        } else {
            option_keys.insert(key, value)
        };
        ensure!(earlier.is_none(), "`{written}` is given twice");
    }
    let mut options: Options = option_keys.try_into()?;
    resolve_paths(&mut options, folder);
    let file = file_keys.try_into()?;
    Ok(Contents { options, file })
}

fn resolve_paths(options: &mut Options, folder: &Path) {
    let paths = [
        &mut options.data_dir,
        &mut options.project,
        &mut options.ca_file,
        &mut options.catalog,
        &mut options.public_key,
        &mut options.audit_file,
    ];
    for path in paths.into_iter().flatten() {
        *path = folder.join(path.as_path());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_take_any_case_and_either_separator() {
        for text in ["max_calls = 3", "max-calls = 3", "MAX-Calls = 3"] {
            let contents = parse(text, Path::new("")).unwrap();
            assert_eq!(contents.options.max_calls, Some(3), "{text}");
        }
    }

    #[test]
    fn paths_start_at_the_file() {
        let folder = Path::new("team");
        let contents = parse("data_dir = 'data'", folder).unwrap();
        assert_eq!(contents.options.data_dir, Some(folder.join("data")));
    }

    #[test]
    fn mistakes_are_named() {
        let cases = [
            ("public = true", "`public` widens access"),
            ("include-set = ['a']", "`include-set` widens access"),
            ("max_calls = 1\nmax-calls = 2", "is given twice"),
            ("ofline = true", "ofline"),
            ("[auth]\nkey = []", "unknown field `key`"),
            ("[[sources]]\nname = 'a'", "repository"),
        ];
        for (text, expected) in cases {
            let error = parse(text, Path::new("")).unwrap_err().to_string();
            assert!(error.contains(expected), "{text}: {error}");
        }
    }
}
