//! Expands `$(Name)`, and the few property functions that paths and conditions are usually made with.

use super::super::paths::{self, SOLUTION_EXTENSIONS, folder_of};
use std::collections::HashMap;
use std::path::Path;

/// A value is cut at this many characters, since properties that repeat each other grow exponentially.
pub const MAX_VALUE: usize = 2000;
const MAX_NESTING: usize = 8;
const QUOTES: [char; 3] = ['\'', '"', '`'];

/// How far a value can be trusted. Text made of several values is as doubtful as the worst.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// MSBuild would find the same.
    #[default]
    Known,
    /// A property that no file sets was taken as empty, though the SDK or the environment may set it.
    Assumed,
    /// It depends on something that is not evaluated here.
    Unknown,
}

/// Text with its properties expanded.
#[derive(Debug, Clone, Default)]
pub struct Value {
    pub text: String,
    pub certainty: Certainty,
}

impl Value {
    /// Text that is beyond doubt.
    pub fn known(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            certainty: Certainty::Known,
        }
    }

    fn empty(certainty: Certainty) -> Self {
        Self {
            text: String::new(),
            certainty,
        }
    }
}

/// By name in lower case, since MSBuild ignores case.
pub type Properties = HashMap<String, Value>;

/// All that an expression can see.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub properties: &'a Properties,
    /// The project being evaluated.
    pub project: &'a Path,
    /// The file that holds the expression.
    pub file: &'a Path,
}

impl Scope<'_> {
    /// Replaces each `$(…)` with its value.
    pub fn expand(self, text: &str) -> Value {
        self.expand_nested(text, 0)
    }

    fn expand_nested(self, text: &str, depth: usize) -> Value {
        let mut value = Value::default();
        let names_items = text.contains("@(") || text.contains("%(");
        if names_items || depth > MAX_NESTING {
            return Value::empty(Certainty::Unknown);
        }
        let mut rest = text.trim();
        while let Some((before, from_bracket)) = split_at_expression(rest) {
            let Some(end) = closing_bracket(from_bracket) else {
                return Value::empty(Certainty::Unknown);
            };
            let part = self.evaluate(from_bracket[1..end].trim(), depth);
            value.text.push_str(before);
            value.text.push_str(&part.text);
            value.certainty = value.certainty.max(part.certainty);
            rest = &from_bracket[end + 1..];
            if value.text.len() > MAX_VALUE {
                break;
            }
        }
        value.text.push_str(rest);
        if value.text.len() > MAX_VALUE {
            value.text = value.text.chars().take(MAX_VALUE).collect();
            value.certainty = Certainty::Unknown;
        }
        value
    }

    /// What stands between `$(` and `)`.
    fn evaluate(self, expression: &str, depth: usize) -> Value {
        let Some(open) = expression.find('(') else {
            return self.property(expression);
        };
        let (function, call) = expression.split_at(open);
        // A chain of calls is not followed.
        if closing_bracket(call) != Some(call.len() - 1) {
            return Value::empty(Certainty::Unknown);
        }
        let mut certainty = Certainty::Known;
        let mut arguments = Vec::new();
        for written in split_arguments(&call[1..call.len() - 1]) {
            let argument = self.expand_nested(written.trim().trim_matches(QUOTES), depth + 1);
            certainty = certainty.max(argument.certainty);
            arguments.push(argument.text);
        }

        let function = function.trim().to_lowercase();
        let text = if let Some((_, name)) = function.split_once("::") {
            self.call_path_function(name, &arguments)
        } else if let Some((name, method)) = function.split_once('.') {
            let receiver = self.property(name);
            certainty = certainty.max(receiver.certainty);
            call_string_method(&receiver.text, method, &arguments)
        } else {
            None
        };
        match text {
            Some(text) => Value { text, certainty },
            None => Value::empty(Certainty::Unknown),
        }
    }

    fn property(self, name: &str) -> Value {
        let name = name.to_lowercase();
        let text = match name.as_str() {
            "msbuildthisfiledirectory" => format!("{}/", folder_of(self.file).display()),
            "msbuildthisfile" => paths::name_of(self.file),
            "msbuildthisfilename" => paths::stem_of(self.file),
            "msbuildprojectdirectory" => folder_of(self.project).display().to_string(),
            "msbuildprojectname" => paths::stem_of(self.project),
            "msbuildprojectfile" => paths::name_of(self.project),
            "msbuildprojectextension" => {
                let extension = self.project.extension().unwrap_or_default();
                format!(".{}", extension.to_string_lossy())
            }
            "solutiondir" if !self.properties.contains_key(&name) => return self.solution_folder(),
            _ if name.contains(['.', ':']) => return Value::empty(Certainty::Unknown),
            _ => {
                let set = self.properties.get(&name).cloned();
                return set.unwrap_or_else(|| Value::empty(Certainty::Assumed));
            }
        };
        Value::known(text)
    }

    /// MSBuild sets `SolutionDir` when it builds a solution, which is taken to be the nearest one.
    fn solution_folder(self) -> Value {
        let mut above = self.project.ancestors().skip(1);
        let found = above.find(|folder| !paths::files_in(folder, &SOLUTION_EXTENSIONS).is_empty());
        Value {
            text: found
                .map(|folder| format!("{}/", folder.display()))
                .unwrap_or_default(),
            certainty: Certainty::Assumed,
        }
    }

    fn call_path_function(self, name: &str, arguments: &[String]) -> Option<String> {
        let here = folder_of(self.file);
        let above = |start: &str, file: &str| paths::nearest(&paths::resolve(here, start), file);
        let joined = || {
            let start = folder_of(self.project).to_owned();
            arguments
                .iter()
                .fold(start, |path, part| paths::resolve(&path, part))
        };
        let path = match (name, arguments) {
            ("getpathoffileabove", [file]) => above("", file),
            ("getpathoffileabove", [file, start]) => above(start, file),
            ("getdirectorynameoffileabove", [start, file]) => {
                above(start, file).map(|found| folder_of(&found).to_owned())
            }
            ("normalizepath" | "getfullpath", _) => Some(joined()),
            ("normalizedirectory", _) => return Some(format!("{}/", joined().display())),
            ("ensuretrailingslash", [path]) if !path.is_empty() => return Some(format!("{path}/")),
            ("combine", _) => Some(arguments.iter().collect()),
            _ => return None,
        };
        Some(path.unwrap_or_default().display().to_string())
    }
}

fn call_string_method(receiver: &str, method: &str, arguments: &[String]) -> Option<String> {
    let holds = match (method, arguments) {
        ("startswith", [part]) => receiver.starts_with(part.as_str()),
        ("endswith", [part]) => receiver.ends_with(part.as_str()),
        ("contains", [part]) => receiver.contains(part.as_str()),
        ("replace", [old, new]) if !old.is_empty() => {
            return Some(receiver.replace(old.as_str(), new));
        }
        _ => return None,
    };
    Some(holds.to_string())
}

/// The text before the first `$(`, and the text from its bracket on.
fn split_at_expression(text: &str) -> Option<(&str, &str)> {
    let dollar = text.find("$(")?;
    Some((&text[..dollar], &text[dollar + 1..]))
}

/// Where the first round bracket of a text is closed.
pub fn closing_bracket(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    for (place, character) in text.char_indices() {
        match character {
            '(' => depth += 1,
            ')' if depth == 1 => return Some(place),
            ')' => depth = depth.checked_sub(1)?,
            _ => {}
        }
    }
    None
}

fn split_arguments(text: &str) -> Vec<&str> {
    let mut depth = 0_isize;
    let is_separator = |character: char| {
        match character {
            '(' => depth += 1,
            ')' => depth -= 1,
            _ => {}
        }
        character == ',' && depth == 0
    };
    text.split(is_separator).collect()
}

#[cfg(test)]
mod tests {
    use super::Certainty::{Assumed, Known, Unknown};
    use super::*;

    #[test]
    fn a_value_is_as_doubtful_as_its_worst_part() {
        let properties = Properties::from([("tfm".to_owned(), Value::known("net48"))]);
        let scope = Scope {
            properties: &properties,
            project: Path::new("src/App.csproj"),
            file: Path::new("build/Common.props"),
        };
        for (written, text, certainty) in [
            (" a$(TFM)b ", "anet48b", Known),
            (
                "$(MSBuildThisFileDirectory)$(MSBuildProjectName)",
                "build/App",
                Known,
            ),
            ("$(Tfm.StartsWith('net4'))", "true", Known),
            ("$(Tfm.Replace('$(Tfm)', 'x'))", "x", Known),
            ("$(Tfm)$(Unset)", "net48", Assumed),
            ("$([System.Guid]::NewGuid())", "", Unknown),
            ("$(Tfm.Trim().Length)", "", Unknown),
            ("@(Files)", "", Unknown),
            ("$(Tfm", "", Unknown),
        ] {
            let value = scope.expand(written);
            assert_eq!(value.text, text, "{written}");
            assert_eq!(value.certainty, certainty, "{written}");
        }
    }
}
