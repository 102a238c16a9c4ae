//! Reads the files that say where pages are: redirections and tables of contents.

use crate::folder;
use crate::render::Site;
use index::urls;

/// Each moved page's old URL, with its new one.
pub fn redirects(site: &Site, skipped: &mut Vec<String>) -> Vec<(String, String)> {
    let mut redirects = Vec::new();
    let is_list =
        |path: &&str| path.contains(".openpublishing.redirection") && path.ends_with(".json");
    for path in site.folder.paths().filter(is_list) {
        let parse = |text: String| {
            serde_json::from_str::<serde_json::Value>(&text).map_err(|e| e.to_string())
        };
        let list = site
            .folder
            .read(path)
            .map_err(|error| error.to_string())
            .and_then(parse);
        let Ok(list) = list.map_err(|reason| skipped.push(format!("{path}: {reason}"))) else {
            continue;
        };
        redirects.extend(
            list["redirections"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(|entry| {
                    let source = match entry["source_path_from_root"].as_str() {
                        Some(source) => folder::join("", source),
                        None => folder::join(folder::parent(path), entry["source_path"].as_str()?),
                    }?;
                    Some((
                        site.url(&source)?,
                        site.resolve(&source, entry["redirect_url"].as_str()?)?,
                    ))
                }),
        );
    }
    redirects
}

/// For each `toc.yml`, the key and the name of every page that it lists.
pub fn tables_of_contents<'a>(site: &'a Site) -> impl Iterator<Item = Vec<(String, String)>> + 'a {
    site.folder
        .paths()
        .filter(|path| path.ends_with("toc.yml"))
        .map(|path| {
            let (mut entries, mut name) = (Vec::new(), "");
            let text = site.folder.read(path).unwrap_or_default();
            for (key, value) in text
                .lines()
                .filter_map(|line| line.trim_start_matches([' ', '-']).split_once(':'))
            {
                let value = value.trim().trim_matches(['"', '\'']);
                let url = match key {
                    "name" => {
                        name = value;
                        continue;
                    }
                    "href" => site.resolve(path, value),
                    "uid" => site.xref(value).url,
                    _ => continue,
                };
                entries.extend(url.map(|url| (urls::key(&url), name.into())));
            }
            entries
        })
}
