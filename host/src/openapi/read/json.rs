//! Walks JSON of any shape. A value of the wrong type counts as empty, since documents are often sloppy.

use serde_json::Value;

/// The items of an array.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The items of an array that are strings.
pub fn strings(value: &Value) -> impl Iterator<Item = &str> {
    items(value).iter().filter_map(Value::as_str)
}

/// Whether an array has this string.
pub fn has_string(value: &Value, wanted: &str) -> bool {
    strings(value).any(|text| text == wanted)
}

/// The keys and values of an object.
pub fn fields(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}
