//! Makes sets from what is on disk.

use super::store::Built;
use crate::commands::terminal::{self, count};
use crate::{Usage, warn};
use anyhow::{Result, ensure};
use index::manifest::{Kind, Set};
use index::urls;
use indexer::has_extension;
use std::path::Path;
use std::time::SystemTime;

/// A name that is safe in a URL and as a file's name, on every system.
pub fn set_name(wanted: &str) -> Result<String> {
    let name = index::text::fold(wanted).replace(
        |c: char| !c.is_ascii_alphanumeric() && !"._".contains(c),
        "-",
    );
    let name = name.trim_matches(['-', '.']);
    let is_usable = (1..=120).contains(&name.len()) && !["guide", "api", "library"].contains(&name);
    ensure!(
        is_usable,
        Usage(format!(
            "`{wanted}` cannot name a set; pass --name with letters and digits, other than guide, api or library"
        ))
    );
    Ok(name.into())
}

pub fn seconds(time: SystemTime) -> i64 {
    time.duration_since(SystemTime::UNIX_EPOCH)
        .unwrap_or_default()
        .as_secs() as i64
}

fn files(folder: &Path) -> impl Iterator<Item = walkdir::DirEntry> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        !matches!(entry.file_name().to_str(), Some(".git" | "node_modules"))
    };
    walkdir::WalkDir::new(folder)
        .into_iter()
        .filter_entry(is_wanted)
        .flatten()
}

/// Whether a path is assemblies, packages or their XML rather than pages. A package's folder has a
/// README and a docs folder may have samples, so the more numerous kind decides.
pub fn is_api(path: &Path) -> bool {
    let (mut pages, mut binaries, mut built, mut xml) = (0, 0, 0, 0);
    for entry in files(path) {
        let is_build_output = entry
            .path()
            .strip_prefix(path)
            .is_ok_and(|inner| inner.iter().any(|part| part == "bin" || part == "obj"));
        let has = |extensions| usize::from(has_extension(entry.path(), extensions));
        *(if is_build_output {
            &mut built
        } else {
            &mut binaries
        }) += has(&["dll", "nupkg"]);
        (pages, xml) = (pages + has(&["md", "markdown"]), xml + has(&["xml"]));
    }
    path.is_file() || binaries >= pages.max(1) || (pages == 0 && built + xml > 0)
}

pub fn pages(root: &Path, name: String, content: &str, base_url: Option<&str>) -> Result<Built> {
    let base_url = match base_url {
        Some(url) => {
            let url = crate::options::web_url(url)?;
            let url = format!("{}/", url[..url::Position::AfterPath].trim_end_matches('/'));
            url.strip_prefix(urls::LEARN)
                .filter(|path| path.starts_with('/'))
                .map_or(url.clone(), urls::on_learn)
        }
        None => format!("docs://{name}/"),
    };
    let bar = terminal::progress(&name);
    let (contents, summary) = indexer::index_folder(root, content, &base_url, &|pages| {
        bar.set_length(pages as u64);
        bar.inc(1);
    })?;
    bar.finish_and_clear();
    summary
        .skipped
        .iter()
        .for_each(|skipped| warn(format_args!("skipped {skipped}")));
    terminal::print(format_args!(
        "{name}: {}, {}; {} and {} not found",
        count(summary.pages, "page"),
        count(summary.snippets, "snippet"),
        count(summary.missing_snippets, "snippet"),
        count(summary.missing_includes, "include"),
    ))?;
    // A checkout's files are as new as the clone, so its commit tells its age.
    let (revision, date) = super::sync::head(root).unwrap_or_else(|| {
        let times = files(root)
            .filter(|entry| has_extension(entry.path(), &["md", "markdown"]))
            .filter_map(|entry| entry.metadata().ok()?.modified().ok());
        (String::new(), times.max().map_or(0, seconds))
    });
    let set = Set {
        name,
        kind: Kind::Pages,
        private: !urls::is_public(&base_url),
        base_url,
        date,
        items: summary.pages,
        ..Set::default()
    };
    Ok(Built::new(
        set,
        contents,
        dunce::canonicalize(root)?.display().to_string(),
        revision,
    ))
}

/// The set for a package, before it is read.
pub fn api_set(input: &assemblies::Input, name: Option<&str>) -> Result<Set> {
    let mut package = input.package.clone();
    // Loose assemblies are known only by their folder's name, which unrelated ones share.
    if let Some(name) = name.filter(|_| package.version.is_empty() && input.path.is_dir()) {
        package.id = name.into();
    }
    let name = set_name(
        name.unwrap_or(
            &[&package.id, &package.version, &package.framework]
                .map(String::as_str)
                .join("-"),
        ),
    )?;
    let is_microsofts = input.is_public
        && ["microsoft.", "system.", "netstandard."]
            .iter()
            .any(|owner| package.id.to_lowercase().starts_with(owner));
    let base_url = if is_microsofts {
        urls::on_learn("/dotnet/api/")
    } else {
        format!("docs://{name}/")
    };
    let date = input
        .path
        .metadata()
        .and_then(|file| file.modified())
        .map_or(0, seconds);
    Ok(Set {
        name,
        kind: Kind::Api,
        base_url,
        private: !input.is_public,
        date,
        package: Some(package),
        ..Set::default()
    })
}

/// Reads a package's API, and also returns the files that were skipped.
pub fn api(input: &assemblies::Input, set: Set) -> Result<(Built, Vec<String>)> {
    let read = assemblies::index(input)?;
    let set = Set {
        items: read.types,
        ..set
    };
    Ok((
        Built::new(
            set,
            read.contents,
            input.path.display().to_string(),
            input.package.version.clone(),
        ),
        read.skipped,
    ))
}

/// Reads packages for a user who is watching. One that cannot be read is named and skipped.
pub fn apis(inputs: &[assemblies::Input], name: Option<&str>) -> Result<Vec<Built>> {
    let mut sets = Vec::new();
    for input in inputs {
        let mut set = api_set(input, name.filter(|_| inputs.len() == 1))?;
        if let Some(name) = name.filter(|_| inputs.len() > 1) {
            set = api_set(input, Some(&format!("{name}-{}", set.name)))?;
        }
        let bar = terminal::progress(&set.name);
        let read = api(input, set);
        bar.finish_and_clear();
        match read {
            Ok((built, skipped)) => {
                skipped
                    .iter()
                    .for_each(|skipped| warn(format_args!("skipped {skipped}")));
                terminal::print(format_args!(
                    "{}: {}",
                    built.stored.set.name,
                    count(built.stored.set.items, "type")
                ))?;
                sets.push(built);
            }
            Err(error) if inputs.len() > 1 => warn(format_args!("skipped: {error:#}")),
            Err(error) => return Err(error),
        }
    }
    Ok(sets)
}
