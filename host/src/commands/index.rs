//! `index add`, `list`, `remove`, `sync` and `pack`.

use super::terminal::{self, BAD, BOLD, DIM, count};
use crate::cli::{Add, Index};
use crate::library::store::{Built, Store, Stored};
use crate::library::{Lent, Shelf, add, pack, sync};
use crate::options::Config;
use crate::project::Project;
use crate::{Usage, write_atomically};
use anyhow::{Context, Result, ensure};
use index::manifest::Kind;
use serde_json::{Value, json};
use std::sync::Arc;

pub fn run(config: &Config, command: Index) -> Result<()> {
    let store = Store(config.data_dir.clone());
    match command {
        Index::Add(arguments) => {
            let (project, before) = (Project::locate(config, false)?, store.sets()?);
            let mut sets = build(&arguments)?;
            for Built { stored, .. } in &mut sets {
                let old = before.iter().find(|old| old.set.name == stored.set.name);
                if arguments
                    .name
                    .as_deref()
                    .map(add::set_name)
                    .transpose()?
                    .as_ref()
                    != Some(&stored.set.name)
                {
                    stored.may_replace(old)?;
                }
                // Adding a set again must not show it to more projects than before.
                stored.project = project
                    .as_ref()
                    .map(Project::folder)
                    .or(old.and_then(|old| old.project.clone()));
            }
            store.commit(&sets, |_| false)
        }
        Index::Sync { names } => sync::run(config, &names),
        Index::List { json } => list(&store, json),
        Index::Remove { name } => {
            let (name, names): (_, Vec<_>) = (
                name.to_lowercase(),
                store
                    .sets()?
                    .into_iter()
                    .map(|stored| stored.set.name)
                    .collect(),
            );
            ensure!(
                names.contains(&name),
                "the library has no set `{name}`; it has: {}",
                if names.is_empty() {
                    "none".into()
                } else {
                    names.join(", ")
                }
            );
            store.commit(&[], |stored| stored.set.name == name)?;
            Ok(terminal::print(format_args!("{name}: removed"))?)
        }
        Index::Pack { output } => {
            let sets: Vec<_> = shareable(config)?
                .0
                .into_iter()
                .filter(|lent| lent.stored.set.kind != Kind::Guide)
                .collect();
            ensure!(
                !sets.is_empty(),
                "there is nothing to pack; run `index sync`, or name a private set with --include-set"
            );
            write_atomically(&output, &pack::write(&sets)?)?;
            Ok(terminal::print(format_args!(
                "{}: {}",
                output.display(),
                count(sets.len() as u32, "set")
            ))?)
        }
    }
}

/// The sets that may leave this machine, and the settings that go with them. It says which stay.
pub fn shareable(config: &Config) -> Result<(Vec<Arc<Lent>>, String)> {
    let snapshot = Shelf::new(config, None, true)?.snapshot();
    for Stored { set, .. } in Store(config.data_dir.clone()).sets()? {
        if !snapshot
            .sets
            .iter()
            .any(|lent| lent.stored.set.name == set.name)
        {
            terminal::print(format_args!(
                "{0}: left out, since it is private; --include-set {0} lets it in",
                set.name
            ))?;
        }
    }
    Ok((snapshot.sets.clone(), snapshot.settings.clone()))
}

fn build(
    Add {
        path,
        name,
        content,
        base_url,
    }: &Add,
) -> Result<Vec<Built>> {
    let whole =
        dunce::canonicalize(path).with_context(|| format!("cannot read {}", path.display()))?;
    if let Some(sets) = pack::read(path).transpose()? {
        ensure!(
            name.is_none() && content.is_none() && base_url.is_none(),
            Usage("a pack's sets keep their names and URLs, so it takes no --name, --content or --base-url; if one has the name of a set of yours, add yours again under another".into())
        );
        for Built {
            stored: Stored { set, .. },
            ..
        } in &sets
        {
            terminal::print(format_args!(
                "{}: {}, of {}",
                set.name,
                items(set),
                pack::date(set.date)
            ))?;
        }
        Ok(sets)
    } else if path.is_file()
        && path
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("md"))
    {
        Err(Usage(format!(
            "{} is one page; add the folder that it is in",
            path.display()
        ))
        .into())
    } else if content.is_none() && base_url.is_none() && add::is_api(path) {
        let sets = add::apis(&assemblies::discover(&whole, None)?, name.as_deref())?;
        ensure!(
            !sets.is_empty(),
            "nothing in {} could be read",
            path.display()
        );
        Ok(sets)
    } else {
        let name = add::set_name(
            &name.clone().unwrap_or(
                whole
                    .file_name()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .into(),
            ),
        )?;
        Ok(vec![add::pages(
            path,
            name,
            content.as_deref().unwrap_or_default(),
            base_url.as_deref(),
        )?])
    }
}

fn items(set: &index::manifest::Set) -> String {
    count(
        set.items,
        if set.kind == Kind::Api {
            "type"
        } else {
            "page"
        },
    )
}

fn list(store: &Store, json: bool) -> Result<()> {
    let sets: Vec<_> = store
        .sets()?
        .into_iter()
        .map(|stored| Lent::open(store, stored))
        .collect();
    if json {
        let described = |lent: &Lent| {
            json!(Stored {
                set: index::manifest::Set {
                    fault: lent.fault(),
                    ..lent.stored.set.clone()
                },
                ..lent.stored.clone()
            })
        };
        return Ok(terminal::print(format_args!(
            "{:#}",
            sets.iter().map(described).collect::<Value>()
        ))?);
    } else if sets.is_empty() {
        return Ok(terminal::print(format_args!(
            "The library is empty. `dotnet-docs index sync` gets Microsoft's guides; `index add` takes your own."
        ))?);
    }
    let width = sets
        .iter()
        .map(|lent| lent.stored.set.name.len())
        .max()
        .unwrap_or(0);
    for lent in &sets {
        let Stored {
            set,
            bytes,
            source,
            project,
            ..
        } = &lent.stored;
        let (size, age) = (
            *bytes as f64 / 1e6,
            count(terminal::days_since(set.date), "day"),
        );
        let reach = project.as_ref().map_or(
            if set.private { "private" } else { "public" }.into(),
            |folder| format!("only for {}", folder.display()),
        );
        terminal::print(format_args!(
            "{BOLD}{:width$}{BOLD:#} {:>12} {size:>6.1} MB {age:>10} old  {reach:7}  {DIM}{source}{DIM:#}",
            set.name,
            items(set)
        ))?;
        lent.fault()
            .map(|fault| terminal::print(format_args!("  {BAD}Cannot be used:{BAD:#} {fault}")))
            .transpose()?;
    }
    Ok(())
}
