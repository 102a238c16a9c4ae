//! Makes pages from what a package says of itself.
//!
//! ```text
//! docs://packages/polly/8.4.0/                  its manifest's facts, its README and its release notes
//! docs://packages/polly/8.4.0/examples/TYPE     the examples in the XML comments of one type
//! ```

mod files;
mod nuspec;
mod text;

pub use files::{NoManifest, PackageFiles};
pub use nuspec::{Nuspec, Repository};

use super::time;
use crate::files::modified;
use anyhow::Result;
use index::analysis::Page;
use index::dotnet::package_url;
use index::format::manifest::{Kind, Package, Set};
use std::path::Path;

/// Raised whenever the same package would give different pages, so that kept ones are made again.
pub const WRITER_VERSION: u32 = 1;

/// The pages of one package.
pub struct Pages {
    /// What its manifest says.
    pub nuspec: Nuspec,
    /// The front page, and then the examples.
    pub pages: Vec<Page>,
    /// Each file that was passed over, with the reason.
    pub skipped: Vec<String>,
}

/// The set of one package, which is an unpacked folder or a `.nupkg`. Page 0 is its front page. The set is
/// private, since only the caller knows where the package came from.
pub fn build(package: &Path) -> Result<(Set, Vec<u8>)> {
    let Pages { nuspec, pages, .. } = read(package, None)?;
    let set = Set {
        name: format!("{}-{}-pages", nuspec.id, nuspec.version).to_lowercase(),
        kind: Kind::Pages,
        base_url: package_url::front_page(&nuspec.id, &nuspec.version),
        private: true,
        date: time::seconds(modified(package)),
        items: pages.len() as u32,
        package: Some(Package {
            id: nuspec.id,
            version: nuspec.version,
            ..Package::default()
        }),
        ..Set::default()
    };
    Ok((set, indexer::index_pages(pages)))
}

/// Reads a package's pages. `version` is how a restore spelt it, which a manifest need not: `1.0` is `1.0.0`.
pub fn read(package: &Path, version: Option<&str>) -> Result<Pages> {
    let files = PackageFiles::open(package)?;
    let mut nuspec = files.nuspec()?;
    if let Some(version) = version {
        nuspec.version = version.into();
    }
    let mut skipped = Vec::new();
    let mut read_text = |file: &str| match files.read_page(file) {
        Ok(text) => Some(text),
        Err(error) => {
            skipped.push(format!("{file}: {error:#}"));
            None
        }
    };
    let readme = files.readme(&nuspec).and_then(&mut read_text);
    let changelog = files.changelog().and_then(read_text);

    let mut examples = Vec::new();
    for file in files.comment_files() {
        let found = files.read(file);
        match found.and_then(|bytes| Ok(assemblies::examples(&bytes)?)) {
            Ok(found) => examples.extend(found),
            Err(error) => skipped.push(format!("{file}: {error:#}")),
        }
    }

    let front = text::Front {
        nuspec: &nuspec,
        frameworks: files.frameworks(),
        readme,
        changelog,
        skipped: &skipped,
    };
    let mut pages = vec![front.page()];
    pages.extend(text::example_pages(&nuspec, examples));
    Ok(Pages {
        nuspec,
        pages,
        skipped,
    })
}
