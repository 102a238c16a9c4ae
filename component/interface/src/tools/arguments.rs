//! The arguments of each tool, as they were given. The tool itself checks their values.

use serde::{Deserialize, Serialize};

/// A call of one of the tools.
#[derive(Debug, Serialize, Deserialize)]
pub enum ToolCall {
    /// `search_dotnet_docs`, or the command `search`.
    Search(SearchArguments),
    /// `fetch_dotnet_doc`, or the command `fetch`.
    Fetch(FetchArguments),
    /// `lookup_dotnet_api`, or the command `api`.
    Lookup(LookupArguments),
    /// `search_dotnet_samples`, or the command `samples`.
    Samples(SamplesArguments),
    /// `compare_dotnet_versions`, or the command `compare`.
    Compare(CompareArguments),
}

impl ToolCall {
    /// Sets the argument `project`, which every tool has.
    pub fn set_project(&mut self, project: String) {
        let argument = match self {
            Self::Search(arguments) => &mut arguments.project,
            Self::Fetch(arguments) => &mut arguments.project,
            Self::Lookup(arguments) => &mut arguments.project,
            Self::Samples(arguments) => &mut arguments.project,
            Self::Compare(arguments) => &mut arguments.project,
        };
        *argument = Some(project);
    }
}

/// What to search the pages for.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct SearchArguments {
    /// Keywords, a question, an API name or a build error.
    pub query: String,
    /// How many results.
    pub top: Option<u32>,
    /// The name of a product or of a private set.
    pub scope: Option<String>,
    /// The .NET version or target framework that the answer should fit.
    pub version: Option<String>,
    /// The locale in which to ask Learn, such as `es-es`.
    pub locale: Option<String>,
    /// The most text in the reply, at four bytes a token.
    pub max_tokens: Option<u32>,
    /// The name of a project in the workspace, or the path of any file in one.
    pub project: Option<String>,
}

/// Which page to read, and which part of it.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct FetchArguments {
    /// The page's URL, whose fragment selects a section.
    pub url: String,
    /// A heading or its anchor.
    pub section: Option<String>,
    /// The .NET version or target framework that the answer should fit.
    pub version: Option<String>,
    /// Which part of a long page or section, from 1.
    pub page: Option<u32>,
    /// The name of a project in the workspace, or the path of any file in one.
    pub project: Option<String>,
}

/// Which API to look up.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct LookupArguments {
    /// A type or a member as code would write it, or a compiler's error; or several, one a line.
    pub name: String,
    /// The .NET version or target framework that the answer should fit.
    pub version: Option<String>,
    /// The one package to look in, as `ID` or `ID@VERSION`.
    pub package: Option<String>,
    /// The name of a project in the workspace, or the path of any file in one.
    pub project: Option<String>,
}

/// What to search the code samples for.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct SamplesArguments {
    /// What the code should do, or the APIs that it should use.
    pub query: String,
    /// How many samples.
    pub top: Option<u32>,
    /// The name of a product or of a private set.
    pub scope: Option<String>,
    /// The only language wanted, such as `csharp`.
    pub language: Option<String>,
    /// The .NET version or target framework that the answer should fit.
    pub version: Option<String>,
    /// The name of a project in the workspace, or the path of any file in one.
    pub project: Option<String>,
}

/// Which two versions to compare.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct CompareArguments {
    /// A NuGet id, or `.NET`.
    pub package: String,
    /// The older version, if not the project's.
    pub from: Option<String>,
    /// The newer version, if not the newest stable one.
    pub to: Option<String>,
    /// Only APIs whose full names hold this.
    pub name: Option<String>,
    /// Which part of a long reply, from 1.
    pub page: Option<u32>,
    /// The name of a project in the workspace, or the path of any file in one.
    pub project: Option<String>,
}
