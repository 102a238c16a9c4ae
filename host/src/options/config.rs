//! Joins and checks the options once, so that a mistake is found before anything is served.

use super::catalog::read_signed;
use super::file::{self, Contents, File};
use super::flags::Options;
use super::urls::web_url;
use crate::usage::Usage;
use anyhow::{Context, Result, bail, ensure};
use interface::settings::{DocsSettings, Settings};
use mcp::settings::{Auth, Jwt};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The most that `max_calls` and `max_queue` may each be.
const MAX_CALL_LIMIT: usize = 100_000;
const SHA256_HEX_DIGITS: usize = 64;

/// All that the user has chosen, checked.
#[derive(Default)]
pub struct Config {
    /// Each option, from wherever it was given.
    pub options: Options,
    /// What only the configuration file can say, less what has moved into `settings`.
    pub file: File,
    /// What the component is told.
    pub settings: Settings,
    /// Where the library lives.
    pub data_dir: PathBuf,
    /// Whether `--http` was given.
    pub is_http: bool,
    /// Whether `--public` was given.
    pub public: bool,
    /// The private sets that `--include-set` names, in lower case.
    pub include_sets: Vec<String>,
}

impl Config {
    /// `given` is from the command line and the environment, and wins over the configuration file at `path`.
    pub fn new(given: Options, path: Option<&Path>) -> Result<Self> {
        let contents = match path {
            Some(path) => file::read(path)
                .with_context(|| Usage(format!("in the configuration file {}", path.display())))?,
            None => Contents::default(),
        };
        let options = given.or(contents.options);
        let mut file = contents.file;
        check_limits(&options)?;
        let settings = Settings {
            docs: docs_settings(&options, &mut file)?,
            server: server_settings(&options, &mut file)?,
        };
        let data_dir = data_dir(&options)?;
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
        match (&self.options.catalog, &self.options.public_key) {
            (Some(path), Some(key)) => self.settings.server.catalog = Some(read_signed(path, key)?),
            (None, None) => {}
            _ => bail!(Usage(
                "--catalog and --public-key go together: only a signed catalog is served".into()
            )),
        }
        Ok(())
    }
}

fn check_limits(options: &Options) -> Result<()> {
    ensure!(
        options.max_calls != Some(0) && options.call_seconds != Some(0),
        Usage("`max_calls` and `call_seconds` must be at least 1".into())
    );
    ensure!(
        options.refresh_hours != Some(0),
        Usage("`refresh_hours` must be at least 1; leave it out for no refreshing".into())
    );
    for limit in [options.max_calls, options.max_queue] {
        ensure!(
            limit.is_none_or(|limit| limit <= MAX_CALL_LIMIT),
            Usage(format!(
                "`max_calls` and `max_queue` must be at most {MAX_CALL_LIMIT}"
            ))
        );
    }
    Ok(())
}

fn docs_settings(options: &Options, file: &mut File) -> Result<DocsSettings> {
    let learn_url = options.learn_url.as_deref().map(web_url).transpose()?;
    if let Some(url) = &learn_url {
        ensure!(
            !url.authority().contains('@'),
            Usage("`learn_url` cannot hold credentials".into())
        );
    }
    if let Some(url) = &options.nuget_url {
        ensure!(
            !web_url(url)?.authority().contains('@'),
            Usage("`nuget_url` cannot hold credentials; set DOTNET_DOCS_NUGET_TOKEN".into())
        );
    }
    let mut set_roles = BTreeMap::new();
    for (name, roles) in std::mem::take(&mut file.set_roles) {
        set_roles.insert(name.to_lowercase(), roles);
    }
    Ok(DocsSettings {
        own_names: Default::default(),
        offline: options.offline == Some(true),
        learn_url: learn_url.map(String::from),
        set_roles,
        ..DocsSettings::default()
    })
}

fn server_settings(options: &Options, file: &mut File) -> Result<mcp::settings::Settings> {
    let public_url = options.public_url.as_deref().map(web_url).transpose()?;
    let mut allowed_origins = Vec::new();
    for origin in &file.allowed_origins {
        allowed_origins.push(web_url(origin)?.origin().ascii_serialization());
    }
    let auth = std::mem::take(&mut file.auth);
    check_auth(&auth)?;
    Ok(mcp::settings::Settings {
        public_url: public_url.map(String::from),
        allowed_origins,
        sessions: options.sessions == Some(true),
        auth,
        ..Default::default()
    })
}

fn data_dir(options: &Options) -> Result<PathBuf> {
    if let Some(named) = &options.data_dir {
        return Ok(named.clone());
    }
    let users = dirs::data_local_dir().context(Usage(
        "this user has no data folder; pass --data-dir".into(),
    ))?;
    Ok(users.join("dotnet-docs"))
}

fn check_auth(auth: &Auth) -> Result<()> {
    for key in &auth.keys {
        ensure!(
            is_digest(&key.hash),
            Usage(format!(
                "the hash of the API key `{}` must be `sha256:` and 64 hex digits, as `dotnet-docs api-key` prints",
                key.name
            ))
        );
    }
    match &auth.jwt {
        Some(jwt) => check_jwt(jwt),
        None => Ok(()),
    }
}

fn is_digest(text: &str) -> bool {
    let Some(hex) = text.strip_prefix("sha256:") else {
        return false;
    };
    hex.len() == SHA256_HEX_DIGITS && hex.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn check_jwt(jwt: &Jwt) -> Result<()> {
    ensure!(
        !jwt.audiences.is_empty(),
        Usage("`auth.jwt.audiences` must name this server".into())
    );
    check_key_origin(&jwt.issuer)?;
    match &jwt.jwks_url {
        Some(url) => check_key_origin(url),
        None => Ok(()),
    }
}

fn check_key_origin(url: &str) -> Result<()> {
    let parsed = web_url(url)?;
    ensure!(
        parsed.scheme() == "https" || crate::web::is_loopback(&parsed),
        Usage(format!(
            "keys from {url} could be forged on the way; use https"
        ))
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn configure(given: Options, text: &str) -> Result<Config> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("config.toml");
        std::fs::write(&path, format!("data_dir = 'data'\n{text}")).unwrap();
        Config::new(given, Some(&path))
    }

    #[test]
    fn the_command_line_wins_over_the_file() {
        let given = Options {
            offline: Some(false),
            ..Options::default()
        };
        let config = configure(given, "offline = true\nsessions = true").unwrap();
        assert!(!config.settings.docs.offline);
        assert!(config.settings.server.sessions);
    }

    #[test]
    fn origins_and_set_names_are_normalised() {
        let text = "allowed_origins = ['https://A.example/app']\n[set_roles]\nTeam = ['staff']";
        let settings = configure(Options::default(), text).unwrap().settings;
        assert_eq!(settings.server.allowed_origins, ["https://a.example"]);
        assert_eq!(settings.docs.set_roles["team"], ["staff"]);
    }

    #[test]
    fn values_at_the_limits_are_accepted() {
        let cases = [
            "max_calls = 1",
            "max_calls = 100000",
            "max_queue = 0",
            "[auth.jwt]\nissuer = 'http://localhost:9'\naudiences = ['a']",
        ];
        for text in cases {
            assert!(configure(Options::default(), text).is_ok(), "{text}");
        }
    }

    #[test]
    fn unsafe_or_senseless_values_are_usage_errors() {
        let cases = [
            ("max_calls = 0", "at least 1"),
            ("call_seconds = 0", "at least 1"),
            ("refresh_hours = 0", "at least 1"),
            ("max_queue = 100001", "at most 100000"),
            ("learn_url = 'https://me:pw@a.example'", "credentials"),
            ("nuget_url = 'https://me:pw@a.example'", "credentials"),
            ("public_url = 'a.example'", "is not a URL"),
            ("[[auth.keys]]\nname = 'a'\nhash = 'sha256:00'", "64 hex"),
            (
                "[auth.jwt]\nissuer = 'https://a.example'\naudiences = []",
                "must name this server",
            ),
            (
                "[auth.jwt]\nissuer = 'http://a.example'\naudiences = ['a']",
                "use https",
            ),
        ];
        for (text, expected) in cases {
            let error = configure(Options::default(), text).err().expect(text);
            assert!(error.is::<Usage>(), "{text}");
            assert!(error.to_string().contains(expected), "{text}: {error}");
        }
    }
}
