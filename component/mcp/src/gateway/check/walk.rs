//! Walks a value and its schema together.

use super::fault::{Fault, Problem};
use super::library::Library;
use super::scalars;
use crate::exact::{Decimal, Exact, Fields};
use crate::validate::remove_nulls;
use serde_json::Value;

/// The keywords that are checked here, or that constrain nothing. They include all that `generate` writes.
#[rustfmt::skip]
const OWN_KEYWORDS: [&str; 25] = [
    "type", "description", "format", "pattern", "properties", "required", "additionalProperties", "items",
    "anyOf", "enum", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength",
    "maxLength", "minItems", "maxItems", "uniqueItems", "minProperties", "maxProperties", "default", "title",
    "examples",
];

/// A field that was given and is not sent, by its name.
pub enum LeftOut {
    ReadOnly(String),
    /// Its value was null, which its schema does not allow.
    Null(String),
}

/// The check of one call's arguments.
pub struct Walk<'a> {
    pub library: &'a Library,
    /// The tool's whole schema.
    pub root: &'a Value,
    /// A null field is sent whatever its schema says.
    pub keeps_null_fields: bool,
    /// Fields that the API writes and does not read.
    pub read_only: &'a [String],
    /// The fields that were given, and taken out.
    pub left_out: Vec<LeftOut>,
}

impl Walk<'_> {
    /// Checks a value, and takes out of it the fields that count as not given.
    pub fn fit(&mut self, value: &mut Exact, schema: &Value) -> Result<(), Fault> {
        if !is_own(schema) {
            let mut rounded = value.rounded();
            remove_nulls(&mut rounded, schema);
            return self.library.check_part(&rounded, schema, self.root);
        }
        scalars::check(value, schema)?;
        match value {
            Exact::String(text) => self.fit_text(text, schema)?,
            Exact::Array(items) => self.fit_items(items, schema)?,
            Exact::Object(fields) => self.fit_fields(fields, schema)?,
            _ => {}
        }
        match schema["anyOf"].as_array() {
            Some(options) => self.fit_any(value, options),
            None => Ok(()),
        }
    }

    pub fn allows_null(&mut self, schema: &Value) -> bool {
        self.fit(&mut Exact::Null, schema).is_ok()
    }

    /// Whether a field that the schema lacks is a read-only one, as in a record that the API returned.
    pub fn leaves_out(&mut self, name: &str) -> bool {
        let is_read_only = self.read_only.iter().any(|listed| listed == name);
        if is_read_only {
            self.left_out.push(LeftOut::ReadOnly(name.into()));
        }
        is_read_only
    }

    fn fit_text(&self, text: &str, schema: &Value) -> Result<(), Fault> {
        let length = text.chars().count();
        scalars::check_size(length, schema, ["minLength", "maxLength"], "characters")?;
        if let Some(pattern) = schema.get("pattern") {
            self.library.check(&text.into(), "pattern", pattern)?;
        }
        match schema.get("format") {
            Some(format) => self.library.check_format(text, format),
            None => Ok(()),
        }
    }

    fn fit_items(&mut self, items: &mut [Exact], schema: &Value) -> Result<(), Fault> {
        scalars::check_size(items.len(), schema, ["minItems", "maxItems"], "items")?;
        if let Some(item_schema) = schema.get("items") {
            for (index, item) in items.iter_mut().enumerate() {
                let fitted = self.fit(item, item_schema);
                fitted.map_err(|fault| fault.under(index))?;
            }
        }
        if schema["uniqueItems"] == true {
            let compared = Value::Array(items.iter().map(comparable).collect());
            self.library.check(&compared, "uniqueItems", &true.into())?;
        }
        Ok(())
    }

    fn fit_fields(&mut self, fields: &mut Fields, schema: &Value) -> Result<(), Fault> {
        for (name, mut field) in std::mem::take(fields) {
            let is_sent = self.fit_field(&name, &mut field, schema);
            if is_sent.map_err(|fault| fault.under(&name))? {
                fields.push((name, field));
            }
        }
        if let Some(missing) = first_missing(fields, schema) {
            return Err(Fault::from(Problem::Missing).under(missing));
        }
        let keywords = ["minProperties", "maxProperties"];
        scalars::check_size(fields.len(), schema, keywords, "fields").map_err(Fault::from)
    }

    /// Returns whether the field of an `object` is to be sent.
    fn fit_field(&mut self, name: &str, field: &mut Exact, object: &Value) -> Result<bool, Fault> {
        let declared = object["properties"].get(name);
        let Some(schema) = declared.or(object.get("additionalProperties")) else {
            return Ok(true);
        };
        if *schema == false {
            if self.leaves_out(name) {
                return Ok(false);
            }
            return Err(Problem::Unknown.into());
        }
        if *field == Exact::Null && self.keeps_null_fields {
            return Ok(true);
        }
        if *field == Exact::Null && declared.is_some() {
            let is_allowed = self.allows_null(schema);
            if !is_allowed {
                self.left_out.push(LeftOut::Null(name.into()));
            }
            return Ok(is_allowed);
        }
        self.fit(field, schema)?;
        Ok(true)
    }

    /// The first option that takes the value whole is preferred to one that takes fields out of it.
    fn fit_any(&mut self, value: &mut Exact, options: &[Value]) -> Result<(), Fault> {
        let mut candidates = Vec::new();
        for option in options {
            if may_be_meant(value, option) {
                candidates.push(option);
            }
        }
        if let [only] = candidates[..] {
            return self.fit(value, only);
        }

        let already_left_out = self.left_out.len();
        let mut trimmed = None;
        let mut first_fault = None;
        for option in candidates {
            let mut attempt = value.clone();
            let fitted = self.fit(&mut attempt, option);
            let left_out = self.left_out.split_off(already_left_out);
            match fitted {
                Ok(()) if attempt == *value => return Ok(()),
                Ok(()) => trimmed = trimmed.or(Some((attempt, left_out))),
                Err(fault) => first_fault = first_fault.or(Some(fault)),
            }
        }
        let Some((attempt, left_out)) = trimmed else {
            return Err(first_fault.unwrap_or_else(|| Problem::NoOption.into()));
        };
        *value = attempt;
        self.left_out.extend(left_out);
        Ok(())
    }
}

/// A stand-in that equals another only if the values are equal. Rounding would make two long numbers alike,
/// so each becomes text, and a quote before each real string keeps the two kinds apart.
fn comparable(value: &Exact) -> Value {
    match value {
        Exact::Number(digits) => {
            let number = Decimal::parse(digits).unwrap_or_default();
            Value::String(number.to_string())
        }
        Exact::String(text) => Value::String(format!("\"{text}")),
        Exact::Array(items) => Value::Array(items.iter().map(comparable).collect()),
        Exact::Object(fields) => {
            let fields = fields.iter();
            let compared = fields.map(|(name, field)| (name.clone(), comparable(field)));
            Value::Object(compared.collect())
        }
        Exact::Null | Exact::Bool(_) => value.rounded(),
    }
}

/// Whether a schema has nothing that must be left to the library.
fn is_own(schema: &Value) -> bool {
    let Some(keywords) = schema.as_object() else {
        return *schema == true;
    };
    let mut names = keywords.keys().map(String::as_str);
    names.all(|name| OWN_KEYWORDS.contains(&name)) && !schema["type"].is_array()
}

/// The first required field that is not among `fields`.
pub fn first_missing<'a>(fields: &[(String, Exact)], schema: &'a Value) -> Option<&'a str> {
    let required = schema["required"].as_array()?;
    let mut names = required.iter().filter_map(Value::as_str);
    names.find(|wanted| fields.iter().all(|(name, _)| name != wanted))
}

/// False for an option that plainly cannot fit, so that a refusal speaks of the one that the caller meant.
fn may_be_meant(value: &Exact, option: &Value) -> bool {
    if option["type"] == "null" {
        return *value == Exact::Null;
    }
    let Exact::Object(fields) = value else {
        return true;
    };
    // A field with one allowed value is a discriminator.
    fields.iter().all(|(name, field)| {
        let schema = &option["properties"][name];
        let is_tag = schema["enum"].as_array().is_some_and(|all| all.len() == 1);
        !is_tag || *field == Exact::Null || scalars::check(field, schema).is_ok()
    })
}
