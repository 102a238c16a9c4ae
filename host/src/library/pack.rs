//! A pack: a zip of index files, their manifest and a notice, for machines with no network or git.

use super::Lent;
use super::store::{Built, Manifest, Stored};
use anyhow::{Context, Result, bail, ensure};
use index::file::FORMAT;
use std::io::{Cursor, Read, Write};
use std::path::Path;
use std::sync::Arc;
use zip::write::SimpleFileOptions;

const MANIFEST: &str = "dotnet-docs-pack.json";
const MAX_SET: u64 = 2 << 30;

pub fn date(seconds: i64) -> String {
    jiff::Timestamp::from_second(seconds)
        .unwrap_or_default()
        .strftime("%Y-%m-%d")
        .to_string()
}

pub fn write(sets: &[Arc<Lent>]) -> Result<Vec<u8>> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut notice = format!(
        "A dotnet-docs library pack, made on {}.\n",
        date(jiff::Timestamp::now().as_second())
    );
    let mut manifest = Manifest {
        format: FORMAT,
        sets: Vec::new(),
    };
    for lent in sets {
        let Stored { set, revision, .. } = &lent.stored;
        if let Some(fault) = lent.fault() {
            bail!("the set `{}` cannot be packed: {fault}", set.name);
        }
        // A local path says nothing to another machine, and something about this one. Its checksum still
        // tells a new edition of a set from another team's of the same name.
        let source = match &lent.stored.source {
            url if url.starts_with("http") || url.starts_with("docs://") => url.clone(),
            path => format!("{}#{:08x}", set.base_url, crc32fast::hash(path.as_bytes())),
        };
        let terms = match &set.package {
            None if !set.private => "© Microsoft Corporation and contributors. Text under CC BY 4.0 (https://creativecommons.org/licenses/by/4.0/), code under MIT. Rendered and indexed.".into(),
            None => "Private. Its owner's terms apply.".into(),
            Some(package) => format!("The API of {} {}, under that package's licence.", package.id, package.version),
        };
        notice += &format!(
            "\n{}, of {}\nFrom {source} {revision}\n{terms}\n",
            set.name,
            date(set.date)
        );
        zip.start_file(
            lent.stored.file.as_str(),
            SimpleFileOptions::default().compression_level(Some(3)),
        )?;
        zip.write_all(lent.bytes())?;
        manifest.sets.push(Stored {
            source,
            project: None,
            ..lent.stored.clone()
        });
    }
    for (name, text) in [
        (MANIFEST, serde_json::to_string_pretty(&manifest)?),
        ("NOTICE.txt", notice),
    ] {
        zip.start_file(name, SimpleFileOptions::default())?;
        zip.write_all(text.as_bytes())?;
    }
    Ok(zip.finish()?.into_inner())
}

/// The sets of a pack; `None` if the file is something else.
pub fn read(path: &Path) -> Option<Result<Vec<Built>>> {
    let (mut file, mut marker) = (std::fs::File::open(path).ok()?, [0; 2]);
    file.read_exact(&mut marker)
        .ok()
        .filter(|()| marker == *b"PK")?;
    let Ok(mut zip) = zip::ZipArchive::new(file) else {
        return Some(Err(anyhow::anyhow!(
            "{} is cut short or damaged; copy it again",
            path.display()
        )));
    };
    zip.index_for_name(MANIFEST)?;
    let mut entry = |name: &str, limit: u64| {
        let mut bytes = Vec::new();
        zip.by_name(name)?.take(limit).read_to_end(&mut bytes)?;
        anyhow::Ok(bytes)
    };
    let sets = entry(MANIFEST, crate::MAX_INPUT as u64)
        .and_then(|text| Manifest::parse(&String::from_utf8_lossy(&text)))
        .and_then(|manifest| {
            let unpack = |Stored {
                              mut set,
                              file,
                              bytes,
                              crc32,
                              source,
                              revision,
                              ..
                          }| {
                set.name = super::add::set_name(&set.name)?;
                let built = Built::new(set, entry(&file, bytes.min(MAX_SET))?, source, revision);
                ensure!(
                    built.stored.crc32 == crc32,
                    "`{file}` is damaged; copy the pack again"
                );
                index::file::check_preamble(&built.contents)?;
                Ok(built)
            };
            manifest.sets.into_iter().map(unpack).collect()
        });
    Some(sets.with_context(|| format!("the pack {} cannot be used", path.display())))
}
