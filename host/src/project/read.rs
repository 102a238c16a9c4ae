//! Reads a solution's target frameworks and package versions, without running MSBuild.

use crate::{read_text, warn};
use anyhow::Result;
use index::regex;
use index::version::Version;
use indexer::has_extension;
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const PROJECT_TYPES: [&str; 3] = ["csproj", "fsproj", "vbproj"];
/// Bounds on the search for projects, since the working directory may be a whole home folder.
const MAX_DEPTH: usize = 4;
const MAX_ENTRIES: usize = 20_000;

#[derive(Default)]
pub struct Solution {
    /// The project files.
    pub projects: Vec<PathBuf>,
    pub frameworks: Vec<String>,
    /// By id in lower case.
    pub packages: BTreeMap<String, Reference>,
    /// The files that this was read from, or would have been.
    pub inputs: Vec<PathBuf>,
}

pub struct Reference {
    pub version: String,
    /// Where it was restored to, and the framework whose assemblies the project compiles against.
    pub folder: Option<PathBuf>,
    pub framework: Option<String>,
}

fn project_files(path: &Path) -> Result<Vec<PathBuf>> {
    let folder = path.parent().unwrap_or(path);
    if has_extension(path, &["sln", "slnx"]) && path.is_file() {
        let text = read_text(path)?.replace('\\', "/");
        return Ok(regex!(r#"(?i)"([^"\n]+\.(?:cs|fs|vb)proj)""#)
            .captures_iter(&text)
            .map(|found| folder.join(&found[1]))
            .collect());
    }
    let is_wanted = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0
            || !(name.starts_with('.')
                || matches!(
                    &*name,
                    "bin" | "obj" | "node_modules" | "packages" | "target"
                ))
    };
    let entries = walkdir::WalkDir::new(path)
        .max_depth(MAX_DEPTH)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_wanted);
    let is_project = |path: &PathBuf| has_extension(path, &PROJECT_TYPES);
    let below: Vec<_> = entries
        .take(MAX_ENTRIES)
        .flatten()
        .map(walkdir::DirEntry::into_path)
        .filter(is_project)
        .collect();
    // A folder with no project below it may be inside one.
    let beside = |folder: &Path| {
        folder
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .filter(is_project)
            .collect()
    };
    Ok([below]
        .into_iter()
        .chain(path.ancestors().skip(1).take(MAX_DEPTH).map(beside))
        .find(|found| !found.is_empty())
        .unwrap_or_default())
}

/// The files that MSBuild would read for a project, outermost first. A props file with an import is taken
/// to import the one above it, as is usual.
fn build_files(project: &Path) -> Vec<PathBuf> {
    let mut files = vec![project.to_owned()];
    for name in ["Directory.Packages.props", "Directory.Build.props"] {
        for file in project
            .ancestors()
            .skip(1)
            .map(|folder| folder.join(name))
            .filter(|path| path.is_file())
        {
            let imports = read_text(&file).is_ok_and(|text| text.contains("<Import"));
            files.insert(0, file);
            if !imports {
                break;
            }
        }
    }
    files
}

impl Solution {
    /// A file that cannot be read is named on stderr, and the rest still count.
    pub fn read(path: &Path) -> Self {
        let mut solution = Self {
            inputs: vec![path.into()],
            ..Self::default()
        };
        let complain =
            |error: anyhow::Error| warn(format_args!("the project was not fully read: {error:#}"));
        for project in project_files(path).map_err(complain).unwrap_or_default() {
            solution.projects.push(project.clone());
            let assets = project.with_file_name("obj").join("project.assets.json");
            solution.inputs.extend([project.clone(), assets.clone()]);
            let known = solution.frameworks.len();
            let is_restored =
                assets.exists() && solution.read_assets(&assets).map_err(complain).is_ok();
            let modified = |path: &PathBuf| path.metadata().and_then(|file| file.modified()).ok();
            // A project that was retargeted since its last restore is believed over its assets.
            if !is_restored
                || build_files(&project)
                    .iter()
                    .any(|file| modified(file) > modified(&assets))
            {
                let restored = solution.frameworks.split_off(known);
                solution.read_project(&project).unwrap_or_else(complain);
                if solution.frameworks.len() == known {
                    solution.frameworks.extend(restored);
                }
            }
        }
        solution.frameworks.sort();
        solution.frameworks.dedup();
        solution
    }

    fn read_assets(&mut self, path: &Path) -> Result<()> {
        let assets: Value = serde_json::from_str(&read_text(path)?)
            .map_err(|error| anyhow::anyhow!("{}: {error}", path.display()))?;
        let fields = |value: &Value| value.as_object().cloned().unwrap_or_default();
        let keys = |value: &Value| {
            value
                .as_object()
                .into_iter()
                .flat_map(|fields| fields.keys().cloned())
                .collect::<Vec<_>>()
        };
        let mut targets: Vec<_> = fields(&assets["targets"])
            .into_iter()
            .filter(|(name, _)| !name.contains('/'))
            .collect();
        let frameworks = keys(&assets["project"]["frameworks"]);
        self.frameworks.extend(if frameworks.is_empty() {
            targets.iter().map(|(name, _)| name.clone()).collect()
        } else {
            frameworks
        });
        // The framework that answers are for comes first, so that its versions are the ones kept.
        let preferred = Version::preferred(targets.iter().map(|(name, _)| name));
        targets.sort_by_key(|(name, _)| Version::parse(name) != preferred);
        for (name, library) in targets
            .iter()
            .flat_map(|(_, libraries)| fields(libraries))
            .filter(|(_, library)| library["type"] == "package")
        {
            let Some((id, version)) = name.split_once('/') else {
                continue;
            };
            let inner = assets["libraries"][&name]["path"]
                .as_str()
                .map_or(name.to_lowercase(), Into::into);
            let folder = keys(&assets["packageFolders"])
                .iter()
                .map(|root| Path::new(root).join(&inner))
                .find(|folder| folder.is_dir());
            // `_._` stands for no assemblies: the framework has them, or they are for the build alone.
            let compiled = keys(&library["compile"])
                .into_iter()
                .find(|file| !file.ends_with("_._"));
            let framework = compiled.and_then(|file| Some(file.split('/').nth(1)?.to_owned()));
            self.packages.entry(id.to_lowercase()).or_insert(Reference {
                version: version.into(),
                folder: folder.filter(|_| framework.is_some()),
                framework,
            });
        }
        Ok(())
    }

    fn read_project(&mut self, project: &Path) -> Result<()> {
        let files = build_files(project);
        let (mut properties, mut central, mut references) = (
            BTreeMap::<String, String>::new(),
            BTreeMap::new(),
            Vec::new(),
        );
        let expand = |text: &str, properties: &BTreeMap<String, String>| {
            let value = |name: &index::Captures| {
                properties
                    .get(&name[1].to_lowercase())
                    .cloned()
                    .unwrap_or_default()
            };
            format!(
                "{:.2000}",
                regex!(r"\$\((\w+)\)").replace_all(text.trim(), value)
            )
        };
        for path in &files {
            let text = read_text(path)?;
            let xml = roxmltree::Document::parse(text.trim_start())
                .map_err(|error| anyhow::anyhow!("{}: {error}", path.display()))?;
            for node in xml.descendants().filter(roxmltree::Node::is_element) {
                let name = node.tag_name().name().to_lowercase();
                let field = |wanted: &str| {
                    let attribute = node
                        .attributes()
                        .find(|found| found.name().eq_ignore_ascii_case(wanted))
                        .map(|found| found.value());
                    attribute
                        .or_else(|| {
                            node.children()
                                .find(|child| child.tag_name().name().eq_ignore_ascii_case(wanted))?
                                .text()
                        })
                        .map(str::to_owned)
                };
                let id = field("Include").map(|id| id.trim().to_lowercase());
                match name.as_str() {
                    "packageversion" if id.is_some() => central.extend(id.zip(field("Version"))),
                    "packagereference" => references
                        .extend(id.map(|id| (id, field("VersionOverride").or(field("Version"))))),
                    _ if node.parent().is_some_and(|parent| {
                        parent
                            .tag_name()
                            .name()
                            .eq_ignore_ascii_case("PropertyGroup")
                    }) =>
                    {
                        let value = expand(node.text().unwrap_or_default(), &properties);
                        // Conditions are not evaluated, so a conditional value only fills a gap.
                        if !node
                            .ancestors()
                            .any(|level| level.has_attribute("Condition"))
                            || !properties.contains_key(&name)
                        {
                            properties.insert(name, value);
                        }
                    }
                    _ => {}
                }
            }
        }
        self.inputs.extend(files);
        let classic = properties
            .get("targetframeworkversion")
            .map(|version| format!("net{}", version.replace(['v', '.'], "")));
        let listed = ["targetframework", "targetframeworks"]
            .iter()
            .find_map(|name| {
                properties
                    .get(*name)
                    .filter(|value| !value.is_empty())
                    .cloned()
            })
            .or(classic);
        self.frameworks.extend(
            listed
                .unwrap_or_default()
                .split(';')
                .map(|name| name.trim().to_lowercase())
                .filter(|name| !name.is_empty()),
        );
        for (id, version) in references {
            let Some(version) = version.or(central.get(&id).cloned()) else {
                continue;
            };
            // A range restores its lowest version.
            let version = expand(&version, &properties)
                .trim_matches(['[', ']', '(', ')'])
                .split(',')
                .next()
                .unwrap_or_default()
                .trim()
                .to_owned();
            let folder = crate::library::sync::nuget_cache()
                .map(|cache| cache.join(&id).join(version.to_lowercase()))
                .filter(|folder| folder.is_dir() && !version.is_empty());
            self.packages.entry(id).or_insert(Reference {
                version,
                folder,
                framework: None,
            });
        }
        Ok(())
    }
}
