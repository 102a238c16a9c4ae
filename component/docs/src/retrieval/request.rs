//! Checks the arguments that both kinds of search take.

use super::query::paste::{self, Essence};
use crate::call::Call;
use crate::failure::checked_up_to;
use crate::scope::Scope;
use crate::text::locale;
use interface::tools::{MAX_QUERY, MAX_TOP};
use mcp::tool::Failure;

const DEFAULT_TOP: u32 = 5;

/// What to search for, once it is known to be valid.
#[derive(Clone)]
pub struct Request<'a> {
    /// The query, trimmed.
    pub typed: &'a str,
    /// The part of it that is searched for.
    pub essence: Essence,
    /// How many results to give.
    pub top: usize,
    /// Where to look.
    pub scope: Scope,
    /// The locale to ask Learn for.
    pub locale: String,
    /// For samples: a bit for each language whose code will do.
    pub code_languages: Option<u16>,
}

impl<'a> Request<'a> {
    /// Refuses the first argument that is not valid.
    pub fn new(
        call: &Call,
        query: &'a str,
        top: Option<u32>,
        scope: Option<&str>,
        locale: Option<&str>,
    ) -> Result<Self, Failure> {
        let typed = checked_up_to(MAX_QUERY, "query", query)?;
        Ok(Self {
            typed,
            essence: paste::essence(typed),
            top: checked_top(top)?,
            scope: Scope::named(scope, &call.library.own_sets())?,
            locale: locale::parse(locale)?,
            code_languages: None,
        })
    }
}

fn checked_top(top: Option<u32>) -> Result<usize, Failure> {
    match top.unwrap_or(DEFAULT_TOP) {
        top @ 1..=MAX_TOP => Ok(top as usize),
        _ => Err(Failure::Invalid(format!(
            "The argument `top` must be from 1 to {MAX_TOP}."
        ))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn top_has_a_default_and_bounds() {
        let cases = [
            (None, Some(5)),
            (Some(0), None),
            (Some(1), Some(1)),
            (Some(MAX_TOP + 1), None),
        ];
        for (asked, top) in cases {
            assert_eq!(checked_top(asked).ok(), top);
        }
    }
}
