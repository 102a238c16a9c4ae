//! Evaluates a project and the files that it imports, as far as can be done without MSBuild or the SDK.
//!
//! As in MSBuild, properties and imports come first, in order, and items afterwards. No target is run.
//!
//! ```text
//! Directory.Build.props      <PropertyGroup><Polly>8.4.0</Polly></PropertyGroup>
//! Directory.Packages.props   <PackageVersion Include="Polly" Version="$(Polly)" />
//! App.csproj                 <PackageReference Include="Polly" />                    gives Polly 8.4.0
//! ```

mod condition;
mod directives;
mod expand;
mod items;
mod script;

pub use directives::is_program;
pub use items::{Assembly, Items, lowest_version};

use super::memo::Memo;
use super::paths::{self, folder_of};
use crate::files::read_text;
use condition::Truth;
use expand::{Certainty, Properties, Scope, Value};
use index::regex;
use indexer::has_extension;
use items::Author;
use script::{Branch, ItemGroup, Script, Statement};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The files that MSBuild imports of its own accord, before the project and after it.
pub const BUILD_PROPS: &str = "Directory.Build.props";
const PACKAGES_PROPS: &str = "Directory.Packages.props";
const BUILD_TARGETS: &str = "Directory.Build.targets";
const MAX_IMPORT_DEPTH: usize = 32;

/// The files that have been parsed, or why they could not be.
pub type Scripts = Memo<PathBuf, Result<Arc<Script>, String>>;

/// What a project's files say.
#[derive(Default)]
pub struct Evaluation {
    /// The project file and its authors' files that it imports.
    pub files: Vec<PathBuf>,
    /// Files that would have been read, had they been there.
    pub absent: Vec<PathBuf>,
    /// Why each file that could not be read was not.
    pub errors: Vec<String>,
    /// What only MSBuild could evaluate, and might add references.
    pub doubts: Vec<String>,
    /// The SDKs that it names, such as `Microsoft.NET.Sdk.Web`.
    pub sdks: Vec<String>,
    project: PathBuf,
    properties: Properties,
    /// The target framework is given from outside, so no file can change it.
    has_fixed_framework: bool,
    imported: HashSet<PathBuf>,
    groups: Vec<(Arc<ItemGroup>, Place)>,
}

/// Where a statement stands.
#[derive(Clone)]
struct Place {
    file: Arc<Path>,
    author: Author,
    /// Whether the conditions around it hold.
    reached: Truth,
    /// How many imports led to it.
    depth: usize,
}

impl Evaluation {
    /// Evaluates a project for no framework in particular, which tells its frameworks and folders.
    pub fn outer(project: &Path, scripts: &Scripts) -> Self {
        let mut evaluation = Self::new(project);
        evaluation.run_project(None, scripts);
        evaluation
    }

    /// Evaluates a project for one framework, with the build files of the packages that were restored to
    /// `restore_folder`.
    pub fn inner(
        project: &Path,
        framework: &str,
        restore_folder: Option<&Path>,
        scripts: &Scripts,
    ) -> Self {
        let mut evaluation = Self::new(project);
        evaluation.define("targetframework", framework);
        evaluation.has_fixed_framework = true;
        evaluation.run_project(restore_folder, scripts);
        evaluation
    }

    fn new(project: &Path) -> Self {
        let mut evaluation = Self {
            project: project.to_owned(),
            ..Self::default()
        };
        evaluation.define("configuration", "Debug");
        evaluation.define("os", if cfg!(windows) { "Windows_NT" } else { "Unix" });
        evaluation.define("excluderestorepackageimports", "");
        evaluation
    }

    /// A property's value, unless it is empty. The name is in lower case.
    pub fn property(&self, name: &str) -> Option<&str> {
        let value = self.properties.get(name)?;
        Some(value.text.as_str()).filter(|text| !text.is_empty())
    }

    /// Whether a property is `true`.
    pub fn is_on(&self, name: &str) -> bool {
        self.property(name)
            .is_some_and(|text| text.eq_ignore_ascii_case("true"))
    }

    /// The folder that a property names. One that starts with a property that is not known here would seem
    /// to be at the root of the disk, and is left out.
    pub fn folder(&self, name: &str) -> Option<PathBuf> {
        let text = self.property(name)?;
        let folder = paths::resolve(folder_of(&self.project), text);
        folder.parent().is_some().then_some(folder)
    }

    /// The target frameworks, in lower case.
    pub fn frameworks(&self) -> Vec<String> {
        let listed = self
            .property("targetframework")
            .or_else(|| self.property("targetframeworks"));
        let Some(list) = listed else {
            // A project from before the SDK says `v4.7.2` for `net472`.
            let version = self.property("targetframeworkversion");
            return Vec::from_iter(
                version.map(|text| format!("net{}", text.replace(['v', '.'], ""))),
            );
        };
        let mut frameworks = Vec::new();
        for name in list.split(';').map(|name| name.trim().to_lowercase()) {
            if !name.is_empty() && !frameworks.contains(&name) {
                frameworks.push(name);
            }
        }
        frameworks
    }

    /// Whether MSBuild might find other frameworks than [`Self::frameworks`].
    pub fn has_doubtful_frameworks(&self) -> bool {
        ["targetframework", "targetframeworks"]
            .into_iter()
            .filter_map(|name| self.properties.get(name))
            .any(|value| value.certainty == Certainty::Unknown)
    }

    /// Whether it is from before the SDK, and so needs no restore unless it has package references.
    pub fn is_legacy(&self) -> bool {
        self.sdks.is_empty() && self.property("targetframeworkversion").is_some()
    }

    /// The references that the project declares.
    pub fn items(&self) -> Items {
        let mut items = Items::default();
        for (group, place) in &self.groups {
            items.add_group(group, self.scope(place), place.reached, place.author);
        }
        items.apply_central_versions();
        items
    }

    fn define(&mut self, name: &str, text: &str) {
        self.properties.insert(name.to_owned(), Value::known(text));
    }

    fn scope<'a>(&'a self, place: &'a Place) -> Scope<'a> {
        Scope {
            properties: &self.properties,
            project: &self.project,
            file: &place.file,
        }
    }

    fn run_project(&mut self, restore_folder: Option<&Path>, scripts: &Scripts) {
        let project = self.project.clone();
        let own = Place {
            file: project.as_path().into(),
            author: Author::Project,
            reached: Truth::Yes,
            depth: 0,
        };
        let restored = Place {
            author: Author::Package,
            ..own.clone()
        };
        let generated = |suffix: &str| generated_file(&project, restore_folder?, suffix);

        self.run_nearest(BUILD_PROPS, &own, scripts);
        if let Some(file) = generated("nuget.g.props") {
            self.run_file(&file, &restored, scripts);
        }
        self.run_nearest(PACKAGES_PROPS, &own, scripts);
        self.run_file(&project, &own, scripts);
        if let Some(file) = generated("nuget.g.targets") {
            self.run_file(&file, &restored, scripts);
        }
        self.run_nearest(BUILD_TARGETS, &own, scripts);
    }

    fn run_nearest(&mut self, name: &str, from: &Place, scripts: &Scripts) {
        for folder in from.file.ancestors().skip(1) {
            let file = folder.join(name);
            if file.is_file() {
                self.run_file(&file, from, scripts);
                return;
            }
            self.absent.push(file);
        }
    }

    fn run_file(&mut self, file: &Path, from: &Place, scripts: &Scripts) {
        // MSBuild too imports a file only once, which ends any circle.
        if from.depth > MAX_IMPORT_DEPTH || !self.imported.insert(file.to_owned()) {
            return;
        }
        let parsed = scripts.get(file.to_owned(), || parse(file));
        if from.author == Author::Project {
            self.note_own_file(file, &parsed);
        }
        let Ok(script) = parsed else {
            return;
        };
        let place = Place {
            file: file.into(),
            depth: from.depth + 1,
            ..from.clone()
        };
        self.run(&script.statements, &place, scripts);
    }

    fn note_own_file(&mut self, file: &Path, parsed: &Result<Arc<Script>, String>) {
        self.files.push(file.to_owned());
        match parsed {
            Ok(script) => {
                self.sdks.extend_from_slice(&script.sdks);
                if script.adds_references_late {
                    let name = paths::name_of(file);
                    self.doubts
                        .push(format!("{name} adds references during the build"));
                }
            }
            Err(error) => self.errors.push(error.clone()),
        }
    }

    fn run(&mut self, statements: &[Statement], place: &Place, scripts: &Scripts) {
        for statement in statements {
            match statement {
                Statement::Property {
                    name,
                    value,
                    condition,
                } => {
                    if let Some(place) = self.under(condition, place) {
                        self.set_property(name, value, &place);
                    }
                }
                Statement::Import { path, condition } => {
                    if let Some(place) = self.under(condition, place) {
                        self.import(path, &place, scripts);
                    }
                }
                Statement::Items(group) => self.groups.push((Arc::clone(group), place.clone())),
                Statement::Choose(branches) => self.choose(branches, place, scripts),
            }
        }
    }

    /// The place inside a condition; `None` if it is never reached.
    fn under(&self, condition: &str, place: &Place) -> Option<Place> {
        let reached = place
            .reached
            .min(condition::decide(condition, self.scope(place)));
        (reached != Truth::No).then(|| Place {
            reached,
            ..place.clone()
        })
    }

    fn choose(&mut self, branches: &[Branch], place: &Place, scripts: &Scripts) {
        let mut none_held = place.reached;
        for branch in branches {
            let holds = condition::decide(&branch.condition, self.scope(place));
            let reached = none_held.min(holds);
            if reached != Truth::No {
                self.run(
                    &branch.statements,
                    &Place {
                        reached,
                        ..place.clone()
                    },
                    scripts,
                );
            }
            none_held = none_held.min(holds.negated());
        }
    }

    fn set_property(&mut self, name: &str, written: &str, place: &Place) {
        if self.has_fixed_framework && name == "targetframework" {
            return;
        }
        let mut value = self.scope(place).expand(written);
        if place.reached == Truth::Maybe {
            // A value that may not apply only fills a gap.
            if let Some(earlier) = self.property(name) {
                earlier.clone_into(&mut value.text);
            }
            value.certainty = Certainty::Unknown;
        }
        self.properties.insert(name.to_owned(), value);
    }

    fn import(&mut self, written: &str, place: &Place, scripts: &Scripts) {
        let of_the_tools = regex!(
            r"(?i)^\s*\$\((MSBuild(Tools|Bin|Extensions|SDKs)Path\d*|VSToolsPath|FSharpTargetsPath)\)"
        );
        if place.author == Author::Project && of_the_tools.is_match(written) {
            return;
        }
        let path = self.scope(place).expand(written);
        let mut is_followed = path.certainty != Certainty::Unknown;
        let patterns = path
            .text
            .split(';')
            .filter(|pattern| !pattern.trim().is_empty());
        for pattern in patterns {
            // Without its properties, a pattern could start at the root of the disk.
            if path.certainty != Certainty::Known && pattern.contains('*') {
                continue;
            }
            for file in paths::matching(folder_of(&place.file), pattern) {
                if file.is_file() {
                    self.run_file(&file, place, scripts);
                } else {
                    is_followed &= place.reached == Truth::Maybe;
                    self.absent.push(file);
                }
            }
        }
        if !is_followed && place.author == Author::Project {
            self.doubts
                .push(format!("the import of {written} could not be followed"));
        }
    }
}

/// A file that a restore writes for MSBuild to import, such as `obj/App.csproj.nuget.g.props`.
fn generated_file(project: &Path, restore_folder: &Path, suffix: &str) -> Option<PathBuf> {
    let name = paths::name_of(project);
    // SDKs differ in what they call the project of a file-based program.
    let names = [
        format!("{name}.{suffix}"),
        format!("{name}.csproj.{suffix}"),
        format!("{}.csproj.{suffix}", paths::stem_of(project)),
    ];
    names
        .into_iter()
        .map(|name| restore_folder.join(name))
        .find(|file| file.is_file())
}

fn parse(file: &Path) -> Result<Arc<Script>, String> {
    if !file.is_file() {
        return Err(format!("{} is not there", file.display()));
    }
    let text = read_text(file).map_err(|error| format!("{error:#}"))?;
    if has_extension(file, &["cs"]) {
        return Ok(Arc::new(directives::parse(&text)));
    }
    let script = Script::parse(&text).map_err(|error| format!("{}: {error}", file.display()))?;
    Ok(Arc::new(script))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Evaluates the first of these files.
    fn evaluate(files: &[(&str, &str)], framework: Option<&str>) -> Evaluation {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let file = folder.path().join(name);
            std::fs::create_dir_all(folder_of(&file)).unwrap();
            std::fs::write(file, text).unwrap();
        }
        let project = folder.path().join(files[0].0);
        match framework {
            Some(name) => Evaluation::inner(&project, name, None, &Scripts::default()),
            None => Evaluation::outer(&project, &Scripts::default()),
        }
    }

    fn declared(properties: &str, items: &str) -> Evaluation {
        let text = format!(
            "<Project><PropertyGroup>{properties}</PropertyGroup><ItemGroup>{items}</ItemGroup></Project>"
        );
        evaluate(&[("a.csproj", &text)], None)
    }

    #[test]
    fn frameworks_are_read_in_each_way_of_writing_them() {
        let cases = [
            ("<TargetFramework>NET8.0</TargetFramework>", "net8.0"),
            (
                "<TargetFramework/><TargetFrameworks>net8.0; net48;</TargetFrameworks>",
                "net8.0 net48",
            ),
            (
                "<TargetFrameworkVersion>v4.7.2</TargetFrameworkVersion>",
                "net472",
            ),
            (
                "<N>9</N><TargetFramework>net$(n).0$(None)</TargetFramework>",
                "net9.0",
            ),
            (
                "<N>8</N><N Condition='a'>9</N><TargetFramework>net$(N).0</TargetFramework>",
                "net8.0",
            ),
            (
                "<N>8</N><N Condition='$(N)==8'>9</N><TargetFramework>net$(N).0</TargetFramework>",
                "net9.0",
            ),
            (
                "<TargetFramework Condition='a'>net9.0</TargetFramework>",
                "net9.0",
            ),
            ("", ""),
        ];
        for (properties, expected) in cases {
            assert_eq!(declared(properties, "").frameworks().join(" "), expected);
        }
    }

    #[test]
    fn a_references_own_version_wins_over_the_central_one() {
        let cases = [
            ("<PackageReference Include='A' Version='1.0'/>", Some("1.0")),
            (
                "<PackageReference Include='A'><Version>1.0</Version></PackageReference>",
                Some("1.0"),
            ),
            (
                "<PackageReference Include='A' Version='[1.5, 2.0)'/>",
                Some("1.5"),
            ),
            (
                "<PackageReference Include='A' Version='1.0' VersionOverride='2.0'/>",
                Some("2.0"),
            ),
            ("<PackageReference Include=' a '/>", Some("3.0")),
            ("<PackageReference Include='B'/>", None),
            ("<PackageReference Update='A' Version='1.0'/>", None),
            (
                "<PackageReference Include='A'/><PackageReference Update='A' Version='1.0'/>",
                Some("1.0"),
            ),
            (
                "<PackageReference Include='A'/><PackageReference Remove='a'/>",
                None,
            ),
        ];
        for (reference, expected) in cases {
            let items = format!("<PackageVersion Include='A' Version='$(V)'/>{reference}");
            let packages = declared("<V>3.0</V>", &items).items().packages;
            let version = packages
                .first()
                .and_then(|package| package.version.as_deref());
            assert_eq!(version, expected, "{reference}");
        }
    }

    #[test]
    fn a_property_that_keeps_doubling_is_cut() {
        let properties = format!("<A>x</A>{}", "<A>$(A)$(A)</A>".repeat(64));
        assert_eq!(
            declared(&properties, "").properties["a"].text.len(),
            expand::MAX_VALUE
        );
    }

    #[test]
    fn an_import_is_followed_or_doubted() {
        let outer = "<Project><PropertyGroup><TargetFramework>net8.0</TargetFramework></PropertyGroup></Project>";
        // What the inner props import, whether that reaches the outer ones, and whether there is a doubt.
        let cases = [
            ("", false, false),
            (r"<Import Project='..\Directory.Build.props'/>", true, false),
            ("<Import Project='../*.props'/>", true, false),
            (
                "<Import Project='$([MSBuild]::GetPathOfFileAbove($(MSBuildThisFile), $(MSBuildThisFileDirectory)..))'/>",
                true,
                false,
            ),
            ("<Import Project='Directory.Build.props'/>", false, false),
            (
                r"<Import Project='$(MSBuildToolsPath)\Microsoft.CSharp.targets'/>",
                false,
                false,
            ),
            (
                "<Import Project='absent.props' Condition=\"Exists('absent.props')\"/>",
                false,
                false,
            ),
            ("<Import Project='absent.props'/>", false, true),
            ("<Import Project='$([A]::B())'/>", false, true),
        ];
        for (import, is_reached, is_doubted) in cases {
            let inner = format!("<Project>{import}</Project>");
            let files = [
                ("src/a.csproj", "<Project/>"),
                ("src/Directory.Build.props", inner.as_str()),
                ("Directory.Build.props", outer),
            ];
            let evaluation = evaluate(&files, None);
            assert_eq!(
                evaluation.frameworks().len(),
                usize::from(is_reached),
                "{import}"
            );
            assert_eq!(evaluation.doubts.len(), usize::from(is_doubted), "{import}");
        }
    }

    #[test]
    fn each_framework_takes_its_own_branch() {
        let project = r#"<Project><Choose>
            <When Condition="'$(TargetFramework)' == 'net48'"><ItemGroup><Reference Include="Old, Version=1.0"/></ItemGroup></When>
            <Otherwise><ItemGroup><Reference Include="New"/></ItemGroup></Otherwise>
        </Choose></Project>"#;
        for (framework, expected) in [("net48", "Old"), ("net8.0", "New")] {
            let items = evaluate(&[("a.csproj", project)], Some(framework)).items();
            assert_eq!(items.assemblies.len(), 1);
            assert_eq!(items.assemblies[0].name, expected);
        }
    }

    #[test]
    fn a_programs_directives_are_its_project() {
        let source = "\u{feff}#:sdk Microsoft.NET.Sdk.Web\r\n#:package Polly@8.4.0\r\n#:property TargetFramework = net11.0\r\n";
        let evaluation = evaluate(&[("app.cs", source)], None);
        assert_eq!(evaluation.sdks, ["Microsoft.NET.Sdk.Web"]);
        assert_eq!(evaluation.frameworks(), ["net11.0"]);
        let packages = evaluation.items().packages;
        assert_eq!(packages[0].id, "Polly");
        assert_eq!(packages[0].version.as_deref(), Some("8.4.0"));
    }
}
