//! A call's arguments, with the text that they came in. A built-in tool takes the parsed values. An API
//! gets the caller's own digits, which only the text still has.

use crate::exact::{Exact, Fields};
use crate::tool::Arguments;

/// What a caller gave as a call's arguments.
pub struct Given<'a> {
    pub parsed: Arguments,
    text: &'a [u8],
    /// The names that lead from the top of the text to the arguments.
    path: &'static [&'static str],
}

impl<'a> Given<'a> {
    /// Arguments that are the whole of `text`.
    pub fn bare(parsed: Arguments, text: &'a [u8]) -> Self {
        Self {
            parsed,
            text,
            path: &[],
        }
    }

    /// The arguments of the `tools/call` message in `text`.
    pub fn in_message(parsed: Arguments, text: &'a [u8]) -> Self {
        Self {
            parsed,
            text,
            path: &["params", "arguments"],
        }
    }

    /// The arguments with their numbers as written; `None` if an exponent is too long to read.
    pub fn exact(&self) -> Option<Fields> {
        if self.parsed.is_empty() {
            return Some(Fields::new());
        }
        let mut value = Exact::parse(self.text)?;
        for name in self.path {
            value = value.into_field(name)?;
        }
        value.into_fields()
    }
}
