//! The data folder. Index files are never changed once written, since Windows cannot replace a mapped
//! file; a change writes new ones and then replaces the manifest in one step.
//!
//! ```text
//! library.json                  the manifest
//! library.lock                  held while the manifest is being changed
//! sets/team-9cbf4458e6fb.ddx    a set's index file, with a random part in its name
//! ```

use super::manifest::{self, Manifest, Stored};
use super::versioned;
use crate::files::{read_text, write_atomically};
use crate::util::random;
use anyhow::{Context, Result};
use index::format::manifest::Set;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// A set that is not yet in the library.
pub struct Built {
    /// What the manifest will say of it.
    pub stored: Stored,
    /// Its index file.
    pub contents: Vec<u8>,
}

impl Built {
    /// Gives the index file its checksum, and a name that no earlier edition of the set has had.
    pub fn new(set: Set, contents: Vec<u8>, source: String, revision: String) -> Self {
        let file = format!("{}-{}.ddx", set.name, mcp::hex(&random::<6>()));
        let stored = Stored {
            set,
            file,
            bytes: contents.len() as u64,
            crc32: crc32fast::hash(&contents),
            source,
            revision,
            project: None,
            reader: 0,
            recipe: None,
        };
        Self { stored, contents }
    }
}

/// A folder of sets and their manifest.
pub struct Store {
    folder: PathBuf,
}

impl Store {
    /// The store in a folder, which need not exist yet.
    pub fn new(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
        }
    }

    /// Where the store is.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Where the manifest is, or will be.
    pub fn manifest_path(&self) -> PathBuf {
        self.folder.join("library.json")
    }

    fn sets_folder(&self) -> PathBuf {
        self.folder.join("sets")
    }

    /// Where a set's index file is. It is inside the store, whatever path the manifest gives.
    pub fn path_of(&self, stored: &Stored) -> PathBuf {
        let name = Path::new(&stored.file).file_name().unwrap_or_default();
        self.sets_folder().join(name)
    }

    /// The sets that the manifest lists; none if there is no manifest.
    pub fn sets(&self) -> Result<Vec<Stored>> {
        let path = self.manifest_path();
        if !path.exists() {
            return Ok(Vec::new());
        }
        let error = match manifest::parse(&read_text(&path)?) {
            Ok(manifest) => return Ok(manifest.sets),
            Err(error) => error,
        };
        let advice = match &error {
            versioned::Error::Newer(_) => "cannot be used",
            versioned::Error::Damaged(_) => "is damaged; delete it, then add the sets again",
        };
        Err(error).context(format!("{} {advice}", path.display()))
    }

    /// The set with this name, if the manifest lists one.
    pub fn find(&self, name: &str) -> Result<Option<Stored>> {
        let sets = self.sets()?;
        Ok(sets.into_iter().find(|stored| stored.set.name == name))
    }

    /// Waits until no other process holds the lock of this name. The system frees it if its holder dies.
    pub fn lock(&self, name: &str) -> Result<fs::File> {
        self.lock_file(name)
            .with_context(|| format!("cannot write to {}", self.folder.display()))
    }

    fn lock_file(&self, name: &str) -> io::Result<fs::File> {
        fs::create_dir_all(&self.folder)?;
        let file = fs::File::create(self.folder.join(name))?;
        file.lock()?;
        Ok(file)
    }

    /// Adds sets, replacing any of the same names, and removes those that `remove` picks: all or nothing.
    pub fn commit(&self, added: &[Built], remove: impl Fn(&Stored) -> bool) -> Result<()> {
        let _lock = self.lock("library.lock")?;
        self.commit_under_lock(added, remove)
    }

    /// Puts a new edition in the place of `old`, for the same project. It does nothing if the user has
    /// removed or replaced `old` while the new one was being made.
    pub fn renew(&self, old: &Stored, mut new: Built) -> Result<()> {
        let _lock = self.lock("library.lock")?;
        if self.find(&old.set.name)?.as_ref() != Some(old) {
            return Ok(());
        }
        new.stored.project.clone_from(&old.project);
        self.commit_under_lock(&[new], |_| false)
    }

    fn commit_under_lock(&self, added: &[Built], remove: impl Fn(&Stored) -> bool) -> Result<()> {
        let before = self.sets()?;
        let mut sets = Vec::new();
        for old in &before {
            let is_replaced = added.iter().any(|new| new.stored.set.name == old.set.name);
            if !is_replaced && !remove(old) {
                sets.push(old.clone());
            }
        }
        for new in added {
            sets.push(new.stored.clone());
        }
        sets.sort_by(|a, b| a.set.name.cmp(&b.set.name));
        let manifest = Manifest {
            format: manifest::VERSION,
            sets,
        };
        let outcome = self.write(added, &manifest);
        match &outcome {
            Ok(()) => self.delete_unlisted(&manifest.sets),
            Err(_) => self.delete_unlisted(&before),
        }
        outcome
    }

    /// The manifest goes last, so that it never lists a file that is not there.
    fn write(&self, added: &[Built], manifest: &Manifest) -> Result<()> {
        for new in added {
            write_atomically(&self.path_of(&new.stored), &new.contents)?;
        }
        write_atomically(&self.manifest_path(), &serde_json::to_vec_pretty(manifest)?)
    }

    /// Deletes replaced files and what killed writers left. One that is still mapped waits for next time.
    fn delete_unlisted(&self, sets: &[Stored]) {
        let Ok(entries) = fs::read_dir(self.sets_folder()) else {
            return;
        };
        for entry in entries.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_ours = name.ends_with(".ddx") || name.starts_with(".tmp");
            let is_listed = sets.iter().any(|stored| stored.file == name);
            if is_ours && !is_listed {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}
