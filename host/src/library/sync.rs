//! `index sync`: gets the documentation repositories with git, and finds the installed reference packs.

use super::store::{Store, Stored};
use super::{Lent, add};
use crate::commands::terminal;
use crate::options::Config;
use crate::{Usage, warn};
use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// What a checkout leaves out: most of these repositories' bytes are pictures and sample binaries.
const UNWANTED: &str = "png jpg jpeg gif svg ico webp bmp mp4 pdf zip dll exe nupkg woff woff2 ttf eot map min.js min.css vsdx pptx psd mdf";

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    name: String,
    /// A URL or a path that git can fetch.
    repository: String,
    /// A branch, tag or commit; the repository's default branch if absent.
    revision: Option<String>,
    #[serde(default)]
    content: String,
    base_url: Option<String>,
}

fn official() -> Vec<Source> {
    let source = |(name, repository, content, path): (&str, &str, &str, &str)| Source {
        name: name.into(),
        repository: format!("https://github.com/{repository}"),
        revision: None,
        content: content.into(),
        base_url: Some(index::urls::on_learn(path)),
    };
    [
        ("dotnet", "dotnet/docs", "docs", "/dotnet/"),
        (
            "aspnetcore",
            "dotnet/AspNetCore.Docs",
            "aspnetcore",
            "/aspnet/core/",
        ),
        (
            "ef",
            "dotnet/EntityFramework.Docs",
            "entity-framework",
            "/ef/",
        ),
        ("maui", "dotnet/docs-maui", "docs", "/dotnet/maui/"),
        (
            "desktop",
            "dotnet/docs-desktop",
            "dotnet-desktop-guide",
            "/dotnet/desktop/",
        ),
        ("nuget", "NuGet/docs.microsoft.com-nuget", "docs", "/nuget/"),
        (
            "semantic-kernel",
            "MicrosoftDocs/semantic-kernel-docs",
            "semantic-kernel",
            "/semantic-kernel/",
        ),
        (
            "agent-framework",
            "MicrosoftDocs/semantic-kernel-docs",
            "agent-framework",
            "/agent-framework/",
        ),
    ]
    .map(source)
    .into()
}

fn git(folder: &Path, arguments: &[&str]) -> Result<String> {
    let mut git = Command::new("git");
    // Links are checked out as plain files, and Windows gets paths of any length.
    git.current_dir(folder).args([
        "-c",
        "core.longpaths=true",
        "-c",
        "core.symlinks=false",
        "-c",
        "core.autocrlf=false",
    ]);
    git.env("GIT_TERMINAL_PROMPT", "0")
        .env_remove("GIT_DIR")
        .env_remove("GIT_WORK_TREE")
        .env_remove("GIT_INDEX_FILE");
    let output = git
        .args(arguments)
        .stdin(Stdio::null())
        .output()
        .context("cannot run git; install it, or add a pack with `index add`")?;
    ensure!(
        output.status.success(),
        "git {} failed: {}",
        arguments[0],
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(String::from_utf8_lossy(&output.stdout).trim().into())
}

/// The commit of a checkout, and its time.
pub fn head(folder: &Path) -> Option<(String, i64)> {
    let line = folder.join(".git").exists().then(|| {
        git(
            folder,
            &["log", "-1", "--no-show-signature", "--format=%H %ct"],
        )
        .ok()
    })??;
    line.split_once(' ')
        .and_then(|(commit, time)| Some((commit.into(), time.parse().ok()?)))
}

pub fn run(config: &Config, names: &[String]) -> Result<()> {
    let (store, sources) = (
        Store(config.data_dir.clone()),
        config.file.sources.clone().unwrap_or_else(official),
    );
    let known: Vec<_> = sources
        .iter()
        .map(|source| source.name.as_str())
        .chain(["sdk"])
        .collect();
    if let Some(unknown) = names
        .iter()
        .find(|name| !known.iter().any(|known| known.eq_ignore_ascii_case(name)))
    {
        return Err(Usage(format!(
            "there is no source `{unknown}`; there are: {}",
            known.join(", ")
        ))
        .into());
    }
    let is_wanted = |name: &str| {
        names.is_empty() || names.iter().any(|wanted| wanted.eq_ignore_ascii_case(name))
    };
    let _lock = store.lock("sync.lock")?;
    let mut failures = 0;
    for source in sources.iter().filter(|source| is_wanted(&source.name)) {
        let is_local =
            source.repository.starts_with("file://") || Path::new(&source.repository).exists();
        if config.settings.docs.offline && !is_local {
            terminal::print(format_args!(
                "{}: skipped, since it needs the network and --offline is on",
                source.name
            ))?;
        } else if let Err(error) = update(&store, source) {
            warn(format_args!("{} was not updated: {error:#}", source.name));
            failures += 1;
        }
    }
    if is_wanted("sdk") {
        update_packs(&store)?;
    }
    ensure!(
        failures == 0,
        "{} could not be updated; the library keeps what it had of them",
        terminal::count(failures, "source")
    );
    Ok(())
}

fn is_current(store: &Store, name: &str, is_same: impl Fn(&Stored) -> bool) -> Result<bool> {
    let stored = store
        .sets()?
        .into_iter()
        .find(|stored| stored.set.name == name && is_same(stored));
    let is_current = stored.is_some_and(|stored| Lent::open(store, stored).fault().is_none());
    if is_current {
        terminal::print(format_args!("{name}: up to date"))?;
    }
    Ok(is_current)
}

fn update(store: &Store, source: &Source) -> Result<()> {
    let name = add::set_name(&source.name)?;
    // Short, for Windows' sake, and shared by the sources of one repository.
    let folder = store
        .0
        .join("git")
        .join(&mcp::digest(source.repository.as_bytes())[7..15]);
    std::fs::create_dir_all(&folder)?;
    let repository = dunce::canonicalize(&source.repository)
        .map_or(source.repository.clone(), |path| path.display().to_string());
    let bar = terminal::progress(&format!("{name}: fetching"));
    // We hold the sync lock, so git's own can only be left from a run that was killed.
    for lock in [
        "index.lock",
        "shallow.lock",
        "config.lock",
        "HEAD.lock",
        "info/sparse-checkout.lock",
    ] {
        let _ = std::fs::remove_file(folder.join(".git").join(lock));
    }
    git(&folder, &["init", "--quiet"])?;
    git(&folder, &["config", "--", "remote.origin.url", &repository])?;
    let patterns: Vec<_> = UNWANTED
        .split(' ')
        .map(|extension| format!("!*.{extension}"))
        .collect();
    let patterns = ["sparse-checkout", "set", "--no-cone", "*"]
        .into_iter()
        .chain(patterns.iter().map(String::as_str));
    git(&folder, &patterns.collect::<Vec<_>>())?;
    git(
        &folder,
        &[
            "fetch",
            "--quiet",
            "--depth=1",
            "--filter=blob:none",
            "--no-tags",
            "--",
            "origin",
            source.revision.as_deref().unwrap_or("HEAD"),
        ],
    )?;
    git(
        &folder,
        &["checkout", "--quiet", "--force", "--detach", "FETCH_HEAD"],
    )?;
    bar.finish_and_clear();
    let (commit, _) = head(&folder).context("the repository has no commit")?;
    // A set is redone if its commit or the way it is read has changed.
    let reading = crc32fast::hash(
        format!("{} {:?} {}", source.content, source.base_url, mcp::VERSION).as_bytes(),
    );
    let revision = format!("{commit}+{reading:08x}");
    if is_current(store, &name, |stored| stored.revision == revision)? {
        return Ok(());
    }
    let mut built = add::pages(&folder, name, &source.content, source.base_url.as_deref())?;
    // A token in the URL must not reach the manifest, or a pack.
    built.stored.source = index::regex!("//[^/]*@")
        .replace(&source.repository, "//")
        .into();
    built.stored.revision = revision;
    built.stored.may_replace(
        store
            .sets()?
            .iter()
            .find(|old| old.set.name == built.stored.set.name),
    )?;
    store.commit(&[built], |_| false)
}

pub fn nuget_cache() -> Option<PathBuf> {
    std::env::var_os("NUGET_PACKAGES")
        .map(Into::into)
        .or_else(|| Some(dirs::home_dir()?.join(".nuget").join("packages")))
}

/// The reference packs of every SDK and of the NuGet cache, the newest patch of each.
pub fn reference_packs() -> Vec<assemblies::Input> {
    let on_path = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
        .filter_map(|folder| {
            Some(
                folder
                    .join("dotnet")
                    .with_extension(std::env::consts::EXE_EXTENSION)
                    .canonicalize()
                    .ok()?
                    .parent()?
                    .to_owned(),
            )
        })
        .collect::<Vec<_>>();
    let named = ["DOTNET_ROOT", "ProgramFiles"].map(std::env::var_os);
    let named = [
        named[0].clone().map(PathBuf::from),
        named[1]
            .as_ref()
            .map(|folder| Path::new(folder).join("dotnet")),
        dirs::home_dir().map(|home| home.join(".dotnet")),
    ];
    let usual = [
        "/usr/share/dotnet",
        "/usr/lib/dotnet",
        "/usr/lib64/dotnet",
        "/usr/local/share/dotnet",
    ]
    .map(PathBuf::from);
    let roots = named
        .into_iter()
        .flatten()
        .chain(on_path)
        .chain(usual)
        .map(|root| root.join("packs"))
        .chain(nuget_cache());
    let folders = roots.flat_map(|root| std::fs::read_dir(root).into_iter().flatten().flatten());
    let packs =
        folders.filter(|entry| assemblies::is_reference_pack(&entry.file_name().to_string_lossy()));
    let mut packs: Vec<_> = packs
        .flat_map(|entry| assemblies::discover(&entry.path(), None).unwrap_or_default())
        .collect();
    let line = |input: &assemblies::Input| {
        (
            input.package.id.to_lowercase(),
            input.package.framework.clone(),
        )
    };
    packs.sort_by_cached_key(|input| (line(input), std::cmp::Reverse(input.package.precedence())));
    packs.dedup_by_key(|input| line(input));
    packs
}

fn update_packs(store: &Store) -> Result<()> {
    let packs = reference_packs();
    if packs.is_empty() {
        terminal::print(format_args!(
            "sdk: no .NET SDK was found; set DOTNET_ROOT if one is installed"
        ))?;
    }
    for input in packs {
        if !is_current(store, &add::api_set(&input, None)?.name, |_| true)? {
            let is_older_patch = |old: &Stored| {
                old.set.package.as_ref().is_some_and(|old| {
                    old.id.eq_ignore_ascii_case(&input.package.id)
                        && old.framework == input.package.framework
                })
            };
            store.commit(
                &add::apis(std::slice::from_ref(&input), None)?,
                is_older_patch,
            )?;
        }
    }
    Ok(())
}
