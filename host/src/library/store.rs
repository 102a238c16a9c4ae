//! The data folder. Index files are never changed once written, since Windows cannot replace a mapped
//! file; a change writes new ones and then replaces the manifest in one step.

use crate::{read_text, write_atomically};
use anyhow::{Context, Result};
use index::file::{Error, FORMAT};
use index::manifest::Set;
use serde::{Deserialize, Serialize};
use std::fs;
use std::path::{Path, PathBuf};

/// A set as the manifest lists it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Stored {
    #[serde(flatten)]
    pub set: Set,
    pub file: String,
    pub bytes: u64,
    pub crc32: u32,
    /// The folder, file or repository that it was made from.
    pub source: String,
    /// Changes when the source does: a commit, or a pack's version.
    pub revision: String,
    /// The folder of the only project that may see it.
    pub project: Option<PathBuf>,
}

impl Stored {
    /// Refuses to take the place of a team's own pages or assemblies that merely have the same name.
    pub fn may_replace(&self, old: Option<&Self>) -> Result<()> {
        let is_own = |set: &Set| {
            set.private
                && set
                    .package
                    .as_ref()
                    .is_none_or(|package| package.version.is_empty())
        };
        match old.filter(|old| is_own(&old.set) && old.source != self.source) {
            Some(Self { set, source, .. }) => Err(crate::Usage(format!("the set `{0}` is from {source}; give this one another name, as with --name, or run `index remove {0}` first", set.name)).into()),
            None => Ok(()),
        }
    }
}

/// A set that is not yet in the library.
pub struct Built {
    pub stored: Stored,
    pub contents: Vec<u8>,
}

impl Built {
    pub fn new(set: Set, contents: Vec<u8>, source: String, revision: String) -> Self {
        let (bytes, crc32) = (contents.len() as u64, crc32fast::hash(&contents));
        let file = format!("{}-{}.ddx", set.name, mcp::hex(&crate::random::<6>()));
        Self {
            stored: Stored {
                set,
                file,
                bytes,
                crc32,
                source,
                revision,
                project: None,
            },
            contents,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    pub sets: Vec<Stored>,
}

impl Manifest {
    pub fn parse(text: &str) -> Result<Self> {
        let json: serde_json::Value = serde_json::from_str(text)?;
        match json["format"].as_u64().map(|format| format as u32) {
            Some(format) if format > FORMAT => Err(Error::Newer(format).into()),
            _ => Ok(serde_json::from_value(json)?),
        }
    }
}

#[derive(Clone)]
pub struct Store(pub PathBuf);

impl Store {
    pub fn manifest_path(&self) -> PathBuf {
        self.0.join("library.json")
    }

    pub fn path_of(&self, stored: &Stored) -> PathBuf {
        self.0
            .join("sets")
            .join(Path::new(&stored.file).file_name().unwrap_or_default())
    }

    pub fn sets(&self) -> Result<Vec<Stored>> {
        let path = self.manifest_path();
        if !path.exists() {
            return Ok(Vec::new());
        }
        Ok(Manifest::parse(&read_text(&path)?)
            .map_err(|error| match error.is::<Error>() {
                true => error.context(format!("{} cannot be used", path.display())),
                false => error.context(format!(
                    "{} is damaged; delete it, then add the sets again",
                    path.display()
                )),
            })?
            .sets)
    }

    /// Waits until no other process holds the lock of this name. The system frees it if its holder dies.
    pub fn lock(&self, name: &str) -> Result<fs::File> {
        let lock = fs::create_dir_all(&self.0).and_then(|()| fs::File::create(self.0.join(name)));
        lock.and_then(|lock| lock.lock().map(|()| lock))
            .with_context(|| format!("cannot write to {}", self.0.display()))
    }

    /// Adds sets, replacing any of the same names, and removes those that `remove` picks: all or nothing.
    pub fn commit(&self, added: &[Built], remove: impl Fn(&Stored) -> bool) -> Result<()> {
        let _lock = self.lock("library.lock")?;
        let before = self.sets()?;
        let is_replaced =
            |old: &Stored| added.iter().any(|new| new.stored.set.name == old.set.name);
        let kept = before
            .iter()
            .filter(|old| !remove(old) && !is_replaced(old));
        let mut sets: Vec<_> = kept
            .chain(added.iter().map(|new| &new.stored))
            .cloned()
            .collect();
        sets.sort_by(|a, b| a.set.name.cmp(&b.set.name));
        let manifest = Manifest {
            format: FORMAT,
            sets,
        };
        let written = added
            .iter()
            .try_for_each(|new| write_atomically(&self.path_of(&new.stored), &new.contents))
            .and_then(|()| {
                write_atomically(
                    &self.manifest_path(),
                    &serde_json::to_vec_pretty(&manifest)?,
                )
            });
        self.sweep(if written.is_ok() {
            &manifest.sets
        } else {
            &before
        });
        written
    }

    /// Deletes replaced files and what killed writers left. One that is still mapped waits for next time.
    fn sweep(&self, sets: &[Stored]) {
        for entry in fs::read_dir(self.0.join("sets"))
            .into_iter()
            .flatten()
            .flatten()
        {
            let name = entry.file_name().to_string_lossy().into_owned();
            if (name.ends_with(".ddx") || name.starts_with(".tmp"))
                && !sets.iter().any(|stored| stored.file == name)
            {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}
