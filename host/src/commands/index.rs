//! `index add`, `list`, `remove`, `sync` and `pack`.

use super::manuals;
use super::printer::Printer;
use super::share::shareable;
use crate::cli::{Add, Index};
use crate::files::write_atomically;
use crate::library::address::Address;
use crate::library::manifest::{Stored, check_replacement};
use crate::library::names::set_name;
use crate::library::store::{Built, Store};
use crate::library::sync::{self, Syncer};
use crate::library::{MappedSet, apis, checkouts, contents, folders, pack, space, time};
use crate::options::Config;
use crate::project::Workspace;
use crate::terminal::{self, BAD, BOLD, DIM, count};
use crate::usage::Usage;
use anyhow::{Context, Result, bail, ensure};
use index::dotnet::package_url::Named;
use index::format::manifest::{Kind, Set};
use indexer::has_extension;
use serde_json::{Value, json};
use std::path::Path;

const BYTES_A_MEGABYTE: f64 = 1e6;

/// Runs one of the subcommands.
pub fn run(config: &Config, command: Index) -> Result<()> {
    let store = Store::new(&config.data_dir);
    #[cfg(unix)]
    if matches!(command, Index::Add(_) | Index::Sync { .. }) {
        protect_default_folder(config);
    }
    match command {
        Index::Add(arguments) => add(config, &store, &arguments),
        Index::Sync { names } => update(config, &store, names),
        Index::List { json: true } => list_as_json(&store),
        Index::List { json: false } => list(&store),
        Index::Remove { name } => remove(&store, &name.to_lowercase()),
        Index::Pack { output } => write_pack(config, &output),
    }
}

/// The library copies private pages, which other users may have no right to read. A folder that the user named
/// may be shared on purpose, and on Windows the default one is private already.
#[cfg(unix)]
fn protect_default_folder(config: &Config) {
    if config.options.data_dir.is_none()
        && let Err(error) = crate::files::close_to_others(&config.data_dir)
    {
        let folder = config.data_dir.display();
        terminal::warn(format_args!(
            "cannot close {folder} to other users: {error}"
        ));
    }
}

fn add(config: &Config, store: &Store, arguments: &Add) -> Result<()> {
    let project = Workspace::named(config)?;
    let before = store.sets()?;
    let mut sets = build(config, store, arguments)?;
    let chosen_name = arguments.name.as_deref().map(set_name).transpose()?;
    for Built { stored, .. } in &mut sets {
        if let Some(old) = before.iter().find(|old| old.set.name == stored.set.name) {
            // A user who types the name of a set means to replace it.
            if chosen_name.as_ref() != Some(&stored.set.name) {
                check_replacement(old, stored)?;
            }
            // Adding a set again must not show it to more projects than before.
            stored.project.clone_from(&old.project);
        }
        if let Some(project) = &project {
            stored.project = project.folders().pop();
        }
    }
    store.commit(&sets, |_| false)?;
    // A set that was replaced may have been the last of its repository.
    let after = store.sets()?;
    let is_gone = |old: &&Stored| !after.iter().any(|new| new.source == old.source);
    if before
        .iter()
        .filter(is_gone)
        .any(|old| checkouts::has_one_for(store, old))
    {
        checkouts::remove_unused(store)?;
    }
    Ok(())
}

/// Makes the sets of a path, of a package's manual or of a URL, whichever was typed.
fn build(config: &Config, store: &Store, arguments: &Add) -> Result<Vec<Built>> {
    if !arguments.path.exists() {
        let typed = arguments.path.to_string_lossy();
        let content = arguments.content.as_deref();
        if let Some(address) = Address::parse(&typed, content, arguments.base_url.as_deref())? {
            let name = name_for(store, &address, arguments.name.as_deref())?;
            return Ok(vec![Syncer::new(config).build(&name, &address, &Printer)?]);
        }
        if let Some(named) = Named::parse(&typed) {
            return Ok(vec![manuals::build(config, store, named, arguments)?]);
        }
    }
    build_from_path(store, arguments)
}

/// A URL may end in any word, and must not take the place of a set that happens to be called that.
fn name_for(store: &Store, address: &Address, chosen: Option<&str>) -> Result<String> {
    if let Some(chosen) = chosen {
        return set_name(chosen);
    }
    let name = set_name(&address.name)?;
    if let Some(old) = store.find(&name)? {
        ensure!(
            old.source == address.location,
            Usage(format!(
                "the set `{name}` is from {}; choose a name for this one with --name",
                old.source
            ))
        );
    }
    Ok(name)
}

/// Makes sets from a pack, from packages or assemblies, or from pages, whichever the path holds.
fn build_from_path(store: &Store, arguments: &Add) -> Result<Vec<Built>> {
    let path = arguments.path.as_path();
    let whole_path =
        crate::files::real_path(path).with_context(|| format!("cannot read {}", path.display()))?;
    let has_page_options = arguments.content.is_some() || arguments.base_url.is_some();

    if let Some(sets) = pack::read(path)? {
        if arguments.name.is_some() || has_page_options {
            let message = "a pack's sets keep their names and URLs, so it takes no --name, --content or --base-url; \
                if one has the name of a set of yours, add yours again under another";
            bail!(Usage(message.into()));
        }
        for built in &sets {
            let set = &built.stored.set;
            let day = time::day(set.date);
            terminal::print(format_args!("{}: {}, of {day}", set.name, items(set)))?;
        }
        return Ok(sets);
    }

    if path.is_file() && has_extension(path, &["md"]) {
        bail!(Usage(format!(
            "{} is one page; add the folder that it is in",
            path.display()
        )));
    }

    if !has_page_options && contents::is_api(path) {
        let inputs = assemblies::discover(&whole_path, None)?;
        let sets = apis::build_all(&inputs, arguments.name.as_deref(), &Printer)?;
        ensure!(
            !sets.is_empty(),
            "nothing in {} could be read",
            path.display()
        );
        return Ok(sets);
    }

    let folder_name = whole_path.file_name().unwrap_or_default().to_string_lossy();
    let name = set_name(arguments.name.as_deref().unwrap_or(&folder_name))?;
    let content = arguments.content.as_deref().unwrap_or_default();
    let base_url = arguments.base_url.as_deref();
    let built = folders::build(store, path, name, content, base_url, &Printer)?;
    Ok(vec![built])
}

fn update(config: &Config, store: &Store, mut names: Vec<String>) -> Result<()> {
    let is_packages = |name: &str| name.eq_ignore_ascii_case(sync::PACKAGES);
    let mut configured = config.file.sources.iter().flatten();
    let wants_packages = names.iter().any(|name| is_packages(name))
        && !configured.any(|source| is_packages(&source.name));
    let mut failures = 0;
    if wants_packages {
        names.retain(|name| !is_packages(name));
    }
    if !wants_packages || !names.is_empty() {
        failures += Syncer::new(config).run(&names, &Printer)?.failures;
    }
    if wants_packages {
        failures += manuals::sync(config, store)?;
    }
    ensure!(
        failures == 0,
        "{} could not be updated; the library keeps what it had of them",
        count(failures, "source")
    );
    Ok(())
}

fn remove(store: &Store, name: &str) -> Result<()> {
    let sets = store.sets()?;
    let names: Vec<_> = sets.iter().map(|stored| stored.set.name.as_str()).collect();
    if !names.contains(&name) {
        let known = if names.is_empty() {
            "none".into()
        } else {
            names.join(", ")
        };
        bail!("the library has no set `{name}`; it has: {known}");
    }
    store.commit(&[], |stored| stored.set.name == name)?;
    checkouts::remove_unused(store)?;
    terminal::print(format_args!("{name}: removed"))?;
    Ok(())
}

fn write_pack(config: &Config, output: &Path) -> Result<()> {
    let mut sets = shareable(config)?.sets.clone();
    // Every copy of the program has the guide.
    sets.retain(|mapped| !mapped.is_built_in());
    ensure!(
        !sets.is_empty(),
        "there is nothing to pack; run `index sync`, or name a private set with --include-set"
    );
    write_atomically(output, &pack::write(&sets)?)?;
    let packed = count(sets.len() as u32, "set");
    terminal::print(format_args!("{}: {packed}", output.display()))?;
    Ok(())
}

/// How much a set holds, such as `41 pages`.
fn items(set: &Set) -> String {
    let noun = if set.kind == Kind::Api {
        "type"
    } else {
        "page"
    };
    count(set.items, noun)
}

fn list_as_json(store: &Store) -> Result<()> {
    let mut entries = Vec::new();
    for mapped in MappedSet::open_all(store)? {
        let mut stored = mapped.stored.clone();
        stored.set.fault = mapped.fault();
        let mut entry = json!(stored);
        // The key keeps its place among the set's fields, and its value becomes the sentence.
        if let Some(fault) = &stored.set.fault {
            entry["fault"] = fault.to_string().into();
        }
        entries.push(entry);
    }
    terminal::print(format_args!("{:#}", Value::Array(entries)))?;
    Ok(())
}

fn list(store: &Store) -> Result<()> {
    let sets = MappedSet::open_all(store)?;
    let longest_name = sets.iter().map(|mapped| mapped.stored.set.name.len()).max();
    let Some(width) = longest_name else {
        terminal::print(format_args!(
            "The library is empty. `dotnet-docs index sync` gets Microsoft's guides; `index add` takes your own."
        ))?;
        return print_space(store);
    };
    for mapped in &sets {
        print_row(mapped, width)?;
    }
    print_space(store)
}

fn print_space(store: &Store) -> Result<()> {
    let megabytes = |bytes: u64| format!("{:.1} MB", bytes as f64 / BYTES_A_MEGABYTE);
    let mut total = 0;
    let mut parts = Vec::new();
    for (folder, contents) in space::PARTS {
        let bytes = space::taken_by(&store.folder().join(folder));
        total += bytes;
        if bytes > 0 {
            parts.push(format!("{} of {contents}", megabytes(bytes)));
        }
    }
    if total > 0 {
        let total = megabytes(total);
        let parts = parts.join(", ");
        terminal::print(format_args!("The data folder takes {total}: {parts}."))?;
    }
    Ok(())
}

fn print_row(mapped: &MappedSet, width: usize) -> Result<()> {
    let stored = &mapped.stored;
    let name = &stored.set.name;
    let items = items(&stored.set);
    let size = stored.bytes as f64 / BYTES_A_MEGABYTE;
    let age = count(terminal::days_since(stored.set.date), "day");
    let audience = match &stored.project {
        Some(folder) => format!("only for {}", folder.display()),
        None if stored.set.private => "private".into(),
        None => "public".into(),
    };
    let source = &stored.source;
    terminal::print(format_args!(
        "{BOLD}{name:width$}{BOLD:#} {items:>12} {size:>6.1} MB {age:>10} old  {audience:7}  {DIM}{source}{DIM:#}"
    ))?;
    if let Some(fault) = mapped.fault() {
        terminal::print(format_args!("  {BAD}Cannot be used:{BAD:#} {fault}"))?;
    }
    Ok(())
}
