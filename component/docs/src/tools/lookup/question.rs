//! Reads what a line of the argument `name` asks: a name, or the name in a compiler's error.
//!
//! ```text
//! error CS1061: 'IServiceCollection' does not contain a definition for 'AddMvc'   IServiceCollection.AddMvc
//! error CS0246: The type or namespace name 'ILogger<>' could not be found         ILogger<>
//! ```
//!
//! Only the code and the quoted names are read, so the message may be in another language.

use super::name::Name;
use super::sets::ARRAY;
use index::regex;

/// One thing to look up.
pub struct Question {
    /// The name as it was written, or as it was read from an error.
    pub written: String,
    pub name: Name,
    /// What the compiler missed, if this was its error.
    pub missing: Option<Missing>,
}

/// What a compiler's error says it could not find.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Missing {
    Member,
    TypeOrNamespace,
}

impl Question {
    /// `None` if the line has no name.
    pub fn parse(line: &str) -> Option<Self> {
        let (written, missing) = match in_error(line) {
            Some((written, missing)) => (written, Some(missing)),
            None => (line.to_owned(), None),
        };
        Some(Self {
            name: Name::parse(&written)?,
            written,
            missing,
        })
    }
}

/// The lines that are not blank. One that continues an expression is joined to the one before.
pub fn lines(text: &str) -> Vec<String> {
    let is_open = |line: &str| line.matches('(').count() > line.matches(')').count();
    let mut lines: Vec<String> = Vec::new();
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        match lines.last_mut() {
            Some(last) if line.starts_with('.') || (is_open(last) && in_error(last).is_none()) => {
                last.push_str(line);
            }
            _ => lines.push(line.to_owned()),
        }
    }
    lines
}

fn in_error(line: &str) -> Option<(String, Missing)> {
    let code = regex!(r"\bCS(?:1061|0117|0246|0103|0234)\b").find(line)?;
    // After a letter, a quotation mark is an apostrophe.
    let quotation = regex!(r#"[^A-Za-z]['"“„«]([^'"“”„«»]+)['"“”»]"#);
    let mut quoted = quotation
        .captures_iter(&line[code.end()..])
        .filter_map(|found| Some(found.get(1)?.as_str().trim()));
    let first = quoted.next()?;
    Some(match code.as_str() {
        "CS1061" | "CS0117" => {
            let owner = first.trim_end_matches('?');
            let owner = if owner.ends_with(']') { ARRAY } else { owner };
            (format!("{owner}.{}", quoted.next()?), Missing::Member)
        }
        "CS0234" => (
            format!("{}.{first}", quoted.next()?),
            Missing::TypeOrNamespace,
        ),
        _ => (first.to_owned(), Missing::TypeOrNamespace),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_is_read_out_of_an_error() {
        for (line, written) in [
            (
                r"C:\a\B.cs(3,9): error CS1061: 'List<int>' does not contain a definition for 'Where' and no accessible extension method 'Where' could be found [C:\a\A.csproj]",
                "List<int>.Where",
            ),
            (
                "CS1061: 'int[]' does not contain a definition for 'Sum'",
                "System.Array.Sum",
            ),
            (
                "CS1061: \"string\" no contiene una definición para \"Any\"",
                "string.Any",
            ),
            (
                "error CS0246: The type or namespace name 'ILogger<>' could not be found",
                "ILogger<>",
            ),
            (
                "CS0246: Le nom de type ou d'espace de noms 'Regex' est introuvable",
                "Regex",
            ),
            (
                "CS0103 The name 'File' does not exist in the current context",
                "File",
            ),
            (
                "CS0234: The type or namespace name 'Json' does not exist in the namespace 'System.Text'",
                "System.Text.Json",
            ),
            ("HttpClient", "HttpClient"),
        ] {
            assert_eq!(Question::parse(line).unwrap().written, written);
        }
    }

    #[test]
    fn an_expression_may_span_lines() {
        assert_eq!(lines("A\r\n\r\n B.C \n"), ["A", "B.C"]);
        assert_eq!(lines("a\n  .B(1,\n 2)\nC"), ["a.B(1,2)", "C"]);
    }
}
