//! The checks that are left to the JSON Schema library: patterns, formats, and keywords that only a hand
//! edit adds. Each is compiled when a call first needs it, since an edge instance starts anew for each call.

use super::fault::{Fault, Problem};
use crate::validate::{self, Compiled};
use serde_json::{Value, json};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

/// A `TimeSpan` as .NET writes it. NSwag gives it the format `duration`.
const TIME_SPAN: &str = r"^-?(\d+\.)?\d{2}:\d{2}:\d{2}(\.\d{1,7})?$";
/// Where a part is put in a copy of its tool's schema.
const PART: &str = "x-checked-part";

/// The compiled parts of one tool's schema.
#[derive(Default)]
pub struct Library {
    /// By the part's JSON text.
    compiled: RefCell<BTreeMap<String, Compiled>>,
}

impl Library {
    /// Checks a value against a part of a schema, whose references lead into `root`.
    pub fn check_part(&self, value: &Value, part: &Value, root: &Value) -> Result<(), Fault> {
        let mut compiled = self.compiled.borrow_mut();
        let (schemas, index) = match compiled.entry(part.to_string()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => {
                let mut whole = root.clone();
                whole["$defs"][PART] = part.clone();
                let fresh = validate::compile_at(whole, &format!("#/$defs/{PART}"));
                unknown.insert(fresh.map_err(Problem::Other)?)
            }
        };
        schemas.validate(value, *index).map_err(|error| {
            let (path, complaint) = validate::innermost(&error);
            let fault = Fault::from(Problem::Other(complaint));
            if path.is_empty() {
                return fault;
            }
            fault.under(path)
        })
    }

    /// Checks a value against one keyword that holds no schema.
    pub fn check(&self, value: &Value, keyword: &str, setting: &Value) -> Result<(), Fault> {
        self.check_part(value, &json!({ keyword: setting }), &json!({}))
    }

    /// Accepts the standard form, and the one that System.Text.Json writes for the type with this format.
    pub fn check_format(&self, text: &str, format: &Value) -> Result<(), Fault> {
        let value = Value::from(text);
        let Err(fault) = self.check(&value, "format", format) else {
            return Ok(());
        };
        let in_dotnet_form = match format.as_str() {
            // A `TimeOnly` has no zone, and a `DateTime` need not have one.
            Some("date-time" | "time") => self.check(&format!("{text}Z").into(), "format", format),
            Some("duration") => self.check(&value, "pattern", &TIME_SPAN.into()),
            // A `Uri` may be relative.
            Some("uri") => self.check(&value, "format", &"uri-reference".into()),
            _ => return Err(fault),
        };
        in_dotnet_form.map_err(|_| fault)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_format_takes_what_dotnet_writes() {
        let library = Library::default();
        for (format, text, expected) in [
            ("date-time", "2024-05-01T10:00:00", true),
            ("date-time", "2024-05-01T10:00:00.1234567", true),
            ("date-time", "2024-05-01T10:00:00+02:00", true),
            ("date-time", "2024-02-30T10:00:00", false),
            ("date-time", "tomorrow", false),
            ("time", "10:30:00", true),
            ("time", "25:30:00", false),
            ("date", "2024-05-01", true),
            ("duration", "-1.02:03:04.5000000", true),
            ("duration", "PT5M", true),
            ("duration", "5 minutes", false),
            ("uri", "/orders/1", true),
            ("uri", "not a link", false),
        ] {
            let checked = library.check_format(text, &format.into());
            assert_eq!(checked.is_ok(), expected, "{text}");
        }
    }
}
