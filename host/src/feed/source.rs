//! Chooses where a package comes from: this machine if it has that very version, and otherwise the feed.

use super::cache::Cache;
use super::client::{Client, TOKEN_VARIABLE};
use super::installed::{self, Copies};
use super::nuget_config::NugetConfig;
use super::package_sources::Exclusion;
use super::privacy::{Evidence, root_of};
use super::protocol::Remote;
use super::sets;
use super::version::{Version, Wanted};
use crate::library::store::Store;
use crate::library::{MappedSet, Snapshot};
use crate::options::{Config, web_url};
use crate::sandbox::policy::AllowedBy;
use crate::terminal;
use crate::web;
use interface::feed::{Obtained, Refusal, Request};
use interface::settings::Settings;
use std::path::PathBuf;

const NUGET_ORG: &str = "https://api.nuget.org/v3/index.json";

/// A package that has been read.
pub struct Package {
    /// All that the component is told, but for its sets.
    pub info: Obtained,
    /// Its API and its pages.
    pub sets: Vec<MappedSet>,
}

/// One version of a package, on disk.
struct Found {
    version: Version,
    path: PathBuf,
    newest_stable: Option<Version>,
    deprecation: Option<String>,
}

/// The places that this process may get packages from.
pub struct Sources {
    /// `None` if no feed is contacted.
    remote: Option<Remote>,
    is_nuget_org: bool,
    /// `None` if `--nuget-url` names the feed, since that wins over any `nuget.config`.
    nuget_config: Option<NugetConfig>,
    /// Callers are not the machine's user, whose restored packages may be private.
    is_shared: bool,
    cache: Cache,
    store: Store,
}

impl Sources {
    /// `None` for a shared server that names no feed, which gets no package from anywhere.
    pub fn new(config: &Config) -> anyhow::Result<Option<Self>> {
        let mirror = config.options.nuget_url.as_deref();
        if config.is_http && mirror.is_none() {
            return Ok(None);
        }
        let index = web_url(mirror.unwrap_or(NUGET_ORG))?;
        let docs = &config.settings.docs;
        let is_on = !docs.offline && (mirror.is_some() || docs.learn_url.is_none());
        let mut sources = Self {
            remote: None,
            is_nuget_org: index.as_str() == NUGET_ORG,
            nuget_config: mirror.is_none().then(|| NugetConfig::new(config)),
            is_shared: config.is_http,
            cache: Cache::new(&config.data_dir, &index),
            store: Store::new(&config.data_dir),
        };
        if is_on {
            let allowed_by = if sources.is_nuget_org {
                AllowedBy::Default
            } else {
                AllowedBy::Operator
            };
            let client = Client::new(&index, allowed_by, config.options.ca_file.clone())?;
            sources.remote = Some(Remote { index, client });
        }
        Ok(Some(sources))
    }

    /// Finds a package and makes its sets. It blocks. `snapshot` shows which ids are private.
    pub fn obtain(
        &self,
        request: &Request,
        has_public_words: bool,
        snapshot: &Snapshot,
    ) -> Result<Package, Refusal> {
        let id = request.id.to_lowercase();
        let wanted = Wanted::parse(request.version.as_deref()).ok_or(Refusal::Invalid)?;
        let found = self.find(&id, &wanted, has_public_words, snapshot)?;
        // Only downloads are files. A folder says for itself where it came from.
        let is_public = if found.path.is_file() {
            self.is_nuget_org
        } else {
            installed::source_of(&found.path).is_some_and(|source| source.as_str() == NUGET_ORG)
        };
        let sets = sets::of_package(&self.cache, &id, &found.path, is_public);
        let sets = sets.map_err(|error| unusable(&id, "indexed", &error))?;

        let packages = sets
            .iter()
            .filter_map(|set| set.stored.set.package.as_ref());
        let mut spellings = packages.map(|package| &package.id);
        let own_spelling = spellings.find(|own| own.eq_ignore_ascii_case(&id));
        let info = Obtained {
            id: own_spelling.unwrap_or(&request.id).clone(),
            version: found.version.to_string(),
            newest_stable: found.newest_stable.as_ref().map(ToString::to_string),
            deprecation: found.deprecation,
            sets: Vec::new(),
        };
        Ok(Package { info, sets })
    }

    /// Finds a package and indexes nothing. It blocks. The flag says that it is a download from nuget.org.
    pub fn locate(
        &self,
        request: &Request,
        snapshot: &Snapshot,
    ) -> Result<(PathBuf, bool), Refusal> {
        let wanted = Wanted::parse(request.version.as_deref()).ok_or(Refusal::Invalid)?;
        // The user's own command to download an id vouches for its words.
        let found = self.find(&request.id.to_lowercase(), &wanted, true, snapshot)?;
        let is_public = self.is_nuget_org && found.path.is_file();
        Ok((found.path, is_public))
    }

    fn find(
        &self,
        id: &str,
        wanted: &Wanted,
        has_public_words: bool,
        snapshot: &Snapshot,
    ) -> Result<Found, Refusal> {
        let is_pack = assemblies::is_reference_pack(id);
        let mut copies = self.cache.downloads(id);
        if is_pack || !self.is_shared {
            copies.extend(installed::copies(id));
        }
        let best = wanted.among(copies.keys()).first().map(|&version| Found {
            version: version.clone(),
            path: copies[version].clone(),
            newest_stable: None,
            deprecation: None,
        });
        let is_enough = |found: &Found| match wanted {
            // For an earlier download the feed is still asked, since it may have been deprecated.
            Wanted::Exact(_) => is_pack || found.path.is_dir(),
            // The patches of a reference pack have one API.
            Wanted::Newest(start) => is_pack && !start.is_empty() && found.version.is_stable,
        };
        match best {
            Some(found) if is_enough(&found) => Ok(found),
            best => {
                let fetched = self.ask_feed(id, wanted, &copies, has_public_words, snapshot);
                fetched.or_else(|refusal| best.ok_or(refusal))
            }
        }
    }

    fn ask_feed(
        &self,
        id: &str,
        wanted: &Wanted,
        copies: &Copies,
        has_public_words: bool,
        snapshot: &Snapshot,
    ) -> Result<Found, Refusal> {
        let remote = self.remote.as_ref().ok_or(Refusal::Off)?;
        // Without the settings, nothing shows which ids are the user's.
        let settings: Settings =
            serde_json::from_str(&snapshot.settings).map_err(|_| Refusal::Private)?;
        if !self.is_vouched(id) && self.is_private(id, has_public_words, &settings, snapshot) {
            return Err(Refusal::Private);
        }
        if let Some(nuget_config) = &self.nuget_config {
            let project = settings.docs.project.as_ref();
            nuget_config.check(id, project).map_err(excluded)?;
        }
        let release = remote.find(id, wanted)?;
        let path = match copies.get(&release.version) {
            Some(path) => path.clone(),
            None => {
                let bytes = remote.download(&release)?;
                sets::check_archive(&bytes)?;
                let kept = self.cache.keep_download(id, &release.version, &bytes);
                kept.map_err(|error| unusable(id, "saved", &error))?
            }
        };
        Ok(Found {
            version: release.version,
            path,
            newest_stable: release.newest_stable,
            deprecation: release.deprecation,
        })
    }

    /// Whether NuGet restored the package from nuget.org, or from the feed to ask, which then knows its id.
    fn is_vouched(&self, id: &str) -> bool {
        let own_index = self.remote.as_ref().map(|remote| remote.index.as_str());
        let mut indexes = own_index.into_iter().chain([NUGET_ORG]);
        indexes.any(|index| installed::came_from(id, index))
    }

    /// The restored or referenced packages that start as `id` does, and that nothing vouches for.
    fn unvouched_like(&self, id: &str, settings: &Settings) -> Vec<String> {
        let mut ids = installed::restored_ids();
        if let Some(project) = &settings.docs.project {
            let direct = project.members.iter().map(|member| &member.packages);
            for packages in direct.chain([&project.packages]) {
                ids.extend(packages.keys().cloned());
            }
        }
        ids.sort_unstable();
        ids.dedup();
        ids.retain(|other| root_of(other) == root_of(id) && !self.is_vouched(other));
        ids
    }

    fn is_private(
        &self,
        id: &str,
        has_public_words: bool,
        settings: &Settings,
        snapshot: &Snapshot,
    ) -> bool {
        let own_names = &settings.docs.own_names;
        // The manifest also has the private sets that this process does not serve.
        let listed = self.store.sets();
        let served = snapshot.sets.iter().map(|mapped| &mapped.stored);
        let stored = served.chain(listed.iter().flatten());
        let unvouched = self.unvouched_like(id, settings);
        let evidence = Evidence {
            sets: stored.map(|stored| &stored.set).collect(),
            own_names,
            unvouched: &unvouched,
            has_public_words,
            is_complete: listed.is_ok() && !own_names.is_partial,
        };
        evidence.is_private(id)
    }
}

/// Warns if callers who have not signed in can read a feed with the operator's credential. It does so even
/// offline, since earlier downloads are still served.
pub fn warn_if_exposed(config: &Config) -> anyhow::Result<()> {
    let is_open = config.public && !config.settings.server.auth.is_on();
    let Some(mirror) = &config.options.nuget_url else {
        return Ok(());
    };
    let index = web_url(mirror)?;
    // nuget.org is never sent the credential.
    let is_mirror = index.as_str() != NUGET_ORG;
    let has_token = matches!(web::token(TOKEN_VARIABLE, &index), Ok(Some(_)));
    if is_open && is_mirror && has_token {
        terminal::warn(format_args!(
            "with --public, anyone who can reach this server can read the packages that {TOKEN_VARIABLE} \
            gives access to; configure authentication, or use a feed that has only public packages"
        ));
    }
    Ok(())
}

fn excluded(exclusion: Exclusion) -> Refusal {
    Refusal::Failed(format!(
        "nuget.org was not asked, since your nuget.config {exclusion}; name a feed with `--nuget-url`"
    ))
}

/// The reason names paths of this machine, so it goes to the log and not to the caller.
fn unusable(id: &str, step: &str, error: &anyhow::Error) -> Refusal {
    terminal::warn(format_args!("{id} was not {step}: {error:#}"));
    Refusal::Failed(format!("it could not be {step}; the server's log says why"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::library::LiveLibrary;
    use std::net::TcpListener;

    #[test]
    fn only_the_default_feed_is_subject_to_nuget_config() {
        for (named, is_subject) in [(None, true), (Some(NUGET_ORG), false)] {
            let mut config = Config::default();
            config.settings.docs.offline = true;
            config.options.nuget_url = named.map(String::from);
            let sources = Sources::new(&config).unwrap().unwrap();
            assert_eq!(sources.nuget_config.is_some(), is_subject, "{named:?}");
        }
    }

    #[test]
    fn a_feed_that_nuget_config_removes_is_not_asked() {
        let folder = tempfile::tempdir().unwrap();
        let text = "<configuration><packageSources><clear/></packageSources></configuration>";
        std::fs::write(folder.path().join("NuGet.Config"), text).unwrap();

        // A port on loopback stands in for nuget.org, so that even a failure of this test sends nothing out.
        let feed = TcpListener::bind("127.0.0.1:0").unwrap();
        let mut config = Config {
            data_dir: folder.path().join("data"),
            ..Config::default()
        };
        config.options.nuget_url = Some(format!("http://{}/", feed.local_addr().unwrap()));
        let mut sources = Sources::new(&config).unwrap().unwrap();
        sources.nuget_config = Some(NugetConfig {
            user_folder: None,
            start_folders: vec![folder.path().to_owned()],
        });

        let library = LiveLibrary::new(&config, None, false).unwrap();
        let request = Request::parse("Serilog@0.0.1-absent").unwrap();
        let refusal = sources.locate(&request, &library.snapshot()).unwrap_err();
        assert_eq!(refusal, excluded(Exclusion::NotListed));
        assert!(refusal.to_string().contains("--nuget-url"));
    }
}
