//! Decides an MSBuild condition, where that can be done without the SDK's own properties.
//!
//! ```text
//! '$(TargetFramework)' == 'net48' and Exists('lib')    yes or no
//! '$(Unset)' == ''                                     yes: this is how a default is written
//! '$(CI)' == 'true'                                    maybe: the environment could set it
//! ```

use super::super::paths::{self, folder_of};
use super::expand::{Certainty, Scope, Value, closing_bracket};

const MAX_NESTING: usize = 20;

/// Whether a condition holds. In this order, `and` is the lesser of two and `or` the greater.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    No,
    Maybe,
    Yes,
}

impl Truth {
    fn of(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }

    /// Whether the condition fails.
    pub fn negated(self) -> Self {
        match self {
            Self::No => Self::Yes,
            Self::Maybe => Self::Maybe,
            Self::Yes => Self::No,
        }
    }
}

/// An empty condition holds, and one that cannot be read may.
pub fn decide(condition: &str, scope: Scope) -> Truth {
    if condition.trim().is_empty() {
        return Truth::Yes;
    }
    let mut parser = Parser {
        rest: condition,
        scope,
    };
    match parser.any(0) {
        Some(truth) if parser.rest.trim().is_empty() => truth,
        _ => Truth::Maybe,
    }
}

struct Parser<'a> {
    rest: &'a str,
    scope: Scope<'a>,
}

impl Parser<'_> {
    fn any(&mut self, depth: usize) -> Option<Truth> {
        let mut truth = self.all(depth)?;
        while self.accept("or") {
            truth = truth.max(self.all(depth)?);
        }
        Some(truth)
    }

    fn all(&mut self, depth: usize) -> Option<Truth> {
        let mut truth = self.term(depth)?;
        while self.accept("and") {
            truth = truth.min(self.term(depth)?);
        }
        Some(truth)
    }

    fn term(&mut self, depth: usize) -> Option<Truth> {
        if depth > MAX_NESTING {
            return None;
        }
        if self.accept("!") {
            return Some(self.term(depth + 1)?.negated());
        }
        if self.accept("(") {
            let truth = self.any(depth + 1)?;
            return self.accept(")").then_some(truth);
        }
        if self.accept("exists") {
            self.accept("(").then_some(())?;
            let path = self.operand()?;
            return self.accept(")").then(|| self.exists(&path));
        }
        let left = self.operand()?;
        if self.accept("==") {
            return Some(equals(&left, &self.operand()?));
        }
        if self.accept("!=") {
            return Some(equals(&left, &self.operand()?).negated());
        }
        let is_true = equals(&left, &Value::known("true"));
        let is_false = equals(&left, &Value::known("false"));
        let is_boolean = is_true == Truth::Yes || is_false == Truth::Yes;
        Some(if is_boolean { is_true } else { Truth::Maybe })
    }

    /// A quoted text, or a bare word. Quotes inside a `$(…)` do not end it.
    fn operand(&mut self) -> Option<Value> {
        let is_quoted = self.accept("'");
        let text = self.rest;
        let mut end = 0;
        while let Some(character) = text[end..].chars().next() {
            let is_bare = character.is_alphanumeric() || matches!(character, '.' | '_');
            if text[end..].starts_with("$(") {
                end += closing_bracket(&text[end..])? + 1;
            } else if is_bare || (is_quoted && character != '\'') {
                end += character.len_utf8();
            } else {
                break;
            }
        }
        self.rest = &text[end..];
        let is_whole = if is_quoted { self.accept("'") } else { end > 0 };
        is_whole.then(|| self.scope.expand(&text[..end]))
    }

    /// MSBuild takes a relative path from the project in some places, and from the current file in others.
    fn exists(&self, path: &Value) -> Truth {
        let is_there =
            |file: &std::path::Path| paths::resolve(folder_of(file), &path.text).exists();
        if path.certainty == Certainty::Unknown {
            Truth::Maybe
        } else if !path.text.is_empty()
            && (is_there(self.scope.file) || is_there(self.scope.project))
        {
            Truth::Yes
        } else if path.certainty == Certainty::Known {
            Truth::No
        } else {
            Truth::Maybe
        }
    }

    /// Passes over a token if it comes next.
    fn accept(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        let next = self.rest.get(..token.len());
        let is_next = next.is_some_and(|next| next.eq_ignore_ascii_case(token));
        if is_next {
            self.rest = &self.rest[token.len()..];
        }
        is_next
    }
}

fn equals(left: &Value, right: &Value) -> Truth {
    let is_blank = |value: &Value| value.text.is_empty() && value.certainty == Certainty::Known;
    let is_decided = match left.certainty.max(right.certainty) {
        Certainty::Known => true,
        Certainty::Assumed => is_blank(left) || is_blank(right),
        Certainty::Unknown => false,
    };
    if is_decided {
        Truth::of(left.text.eq_ignore_ascii_case(&right.text))
    } else {
        Truth::Maybe
    }
}

#[cfg(test)]
mod tests {
    use super::super::expand::Properties;
    use super::Truth::{Maybe, No, Yes};
    use super::*;
    use std::path::Path;

    #[test]
    fn a_condition_is_decided_only_by_what_is_known() {
        let properties = Properties::from([("tfm".to_owned(), Value::known("net48"))]);
        let file = Path::new("absent/App.csproj");
        let scope = Scope {
            properties: &properties,
            project: file,
            file,
        };
        for (condition, expected) in [
            ("", Yes),
            (" '$(Tfm)' == 'NET48' ", Yes),
            ("$(Tfm) != net48", No),
            ("'$(Unset)' == ''", Yes),
            ("'$(Unset)' == 'true'", Maybe),
            ("'$(Unset)' == 'true' And '$(Tfm)' == 'net8.0'", No),
            ("('$(Unset)' == 'true' or true) and !false", Yes),
            ("'$(Tfm.StartsWith('net4'))' == 'true'", Yes),
            ("!$(Tfm.Contains('-'))", Yes),
            ("Exists('a.props')", No),
            ("Exists('$(Unset)a.props')", Maybe),
            ("'$(Tfm)' > '4'", Maybe),
            ("'open", Maybe),
            ("a", Maybe),
        ] {
            assert_eq!(decide(condition, scope), expected, "{condition}");
        }
    }
}
