//! As much of JavaScript as it takes to step over MDX's imports and expressions. Nothing is evaluated.

use index::regex;
use std::collections::HashMap;

/// What an `import` or an `export` gives a name to.
pub enum Binding {
    File(String),
    Text(String),
}

pub type Bindings = HashMap<String, Binding>;

/// The length of the `{expression}` that `text` starts with; `None` if it never ends.
pub fn expression_length(text: &str) -> Option<usize> {
    first_end(text, |before, _| before.ends_with('}'))
}

/// The length of the statements that `text` starts with, which run to a blank line outside all brackets.
pub fn statements_length(text: &str) -> Option<usize> {
    first_end(text, |_, after| {
        after.trim_start_matches('\n').is_empty() || after.starts_with("\n\n")
    })
}

/// The first offset outside brackets, strings and comments at which `is_end` accepts the two sides.
fn first_end(text: &str, is_end: impl Fn(&str, &str) -> bool) -> Option<usize> {
    let mut depth = 0_usize;
    let mut at = 0;
    while let Some(character) = text[at..].chars().next() {
        let rest = &text[at..];
        match character {
            '{' | '[' | '(' => depth += 1,
            '}' | ']' | ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        at += match character {
            '\'' | '"' | '`' => string_length(rest, character)?,
            '/' if rest.starts_with("/*") => rest.find("*/")? + "*/".len(),
            _ => character.len_utf8(),
        };
        if depth == 0 && is_end(&text[..at], &text[at..]) {
            return Some(at);
        }
    }
    None
}

/// Only a template spans lines. A quote that its line does not close is an apostrophe in some element's text.
fn string_length(text: &str, quote: char) -> Option<usize> {
    let mut characters = text.char_indices().skip(1);
    while let Some((at, character)) = characters.next() {
        if character == '\\' {
            characters.next();
        } else if character == quote {
            return Some(at + 1);
        } else if character == '\n' && quote != '`' {
            return Some(1);
        }
    }
    None
}

/// The text of an expression that is one string.
pub fn string_literal(expression: &str) -> Option<String> {
    let expression = expression.trim();
    let quote = expression
        .chars()
        .next()
        .filter(|c| matches!(c, '\'' | '"' | '`'))?;
    if string_length(expression, quote)? != expression.len() {
        return None;
    }
    let mut text = String::new();
    let mut characters = expression.get(1..expression.len() - 1)?.chars();
    while let Some(character) = characters.next() {
        text.push(match character {
            '\\' => match characters.next()? {
                'n' => '\n',
                't' => '\t',
                escaped => escaped,
            },
            _ => character,
        });
    }
    Some(text)
}

/// Records the files and the templates that some statements name.
pub fn bind(statements: &str, bindings: &mut Bindings) {
    // A bundler's loaders come before the path, and its options after.
    let import = regex!(r#"import\s+(\w+)\s+from\s+['"](?:[^'"]*!)?([^'"?!]+)"#);
    for found in import.captures_iter(statements) {
        bindings.insert(found[1].into(), Binding::File(found[2].into()));
    }
    for found in regex!(r"(?s)const\s+(\w+)\s*=\s*(`(?:[^`\\]|\\.)*`)").captures_iter(statements) {
        if let Some(text) = string_literal(&found[2]) {
            bindings.insert(found[1].into(), Binding::Text(text));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_expression_ends_at_its_own_brace() {
        for expression in [
            "{a}",
            "{{ b: '}' }}",
            "{`\\`}\n`}",
            "{/* } */}",
            "{<p>It's\n</p>}",
        ] {
            let text = format!("{expression} and }}");
            assert_eq!(expression_length(&text), Some(expression.len()), "{text}");
        }
        assert_eq!(expression_length("{ open"), None);
    }
}
