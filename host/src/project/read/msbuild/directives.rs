//! Reads the directives of a file-based program as the project that they stand for.
//!
//! ```text
//! #:sdk Microsoft.NET.Sdk.Web          <Project Sdk="Microsoft.NET.Sdk.Web">
//! #:property TargetFramework=net10.0   <TargetFramework>net10.0</TargetFramework>
//! #:package Polly@8.4.0                <PackageReference Include="Polly" Version="8.4.0" />
//! #:project ../Billing                 <ProjectReference Include="../Billing" />
//! ```

use super::script::{Item, ItemGroup, ItemKind, Script, Statement};
use std::sync::Arc;

/// Whether a C# file starts as only a file-based program can.
pub fn is_program(source: &str) -> bool {
    source.starts_with("#!") || !directives(source).is_empty()
}

/// The project of a file-based program.
pub fn parse(source: &str) -> Script {
    let mut script = Script::default();
    let mut items = Vec::new();
    for directive in directives(source) {
        let (word, argument) = split(directive, &[' ', '\t']);
        match word {
            "sdk" => script.sdks.push(argument.to_owned()),
            "property" => {
                let (name, value) = split(argument, &['=', ' ']);
                script.statements.push(Statement::Property {
                    name: name.to_lowercase(),
                    value: value.to_owned(),
                    condition: String::new(),
                });
            }
            "package" => {
                let (id, version) = split(argument, &['@', ' ']);
                let mut package = item(ItemKind::Package, id);
                if !version.is_empty() {
                    package.fields.push(("version".into(), version.into()));
                }
                items.push(package);
            }
            "project" => items.push(item(ItemKind::Project, argument)),
            "include" => items.push(item(ItemKind::Source, argument)),
            "exclude" => {}
            // A directive of a later SDK may bring in anything.
            _ => script.adds_references_late = true,
        }
    }
    let condition = String::new();
    let group = Arc::new(ItemGroup { condition, items });
    script.statements.push(Statement::Items(group));
    script
}

/// What follows each `#:`. Directives come before the first line of code.
fn directives(source: &str) -> Vec<&str> {
    let mut found = Vec::new();
    let mut is_in_comment = false;
    for line in source.lines().map(str::trim) {
        if is_in_comment || line.starts_with("/*") {
            is_in_comment = !line.contains("*/");
        } else if let Some(directive) = line.strip_prefix("#:") {
            found.push(directive.trim_start());
        } else if !(line.is_empty() || line.starts_with(['#', '/'])) {
            break;
        }
    }
    found
}

fn split<'a>(text: &'a str, separators: &[char]) -> (&'a str, &'a str) {
    let (first, rest) = text.split_once(separators).unwrap_or((text, ""));
    (first, rest.trim().trim_start_matches(separators).trim())
}

fn item(kind: ItemKind, include: &str) -> Item {
    let fields = vec![("include".into(), include.trim_matches('"').into())];
    Item { kind, fields }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn directives_count_only_before_the_code() {
        for (source, expected) in [
            ("#:package A@1.0\r\nRun();", true),
            ("#!/usr/bin/env dotnet\nRun();", true),
            ("/* A\n licence */\n// Note\n\n  #:sdk B", true),
            ("/*\n#:package A\n*/", false),
            ("var text = \"\"\"\n#:package A\n\"\"\";", false),
            ("#nullable enable\nclass A;", false),
        ] {
            assert_eq!(is_program(source), expected, "{source}");
        }
    }
}
