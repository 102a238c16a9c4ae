//! Enums whose members can be combined. A document lists only the members, but System.Text.Json writes a
//! combination as `"Read, Write"`, or as the sum `3`.

use super::keywords::Keywords;
use super::marks::is_marked;
use super::notes::Note;
use index::regex;
use serde_json::Value;

/// Allows each combination of `members`, if the schema is of a flags enum. Returns whether it is.
pub fn allow_combinations(converted: &mut Keywords, schema: &Value, members: &[Value]) -> bool {
    let is_declared =
        is_marked(schema, "x-enumFlags") || schema["x-ms-enum-flags"]["isFlags"] == true;
    let bits: Option<Vec<i64>> = members.iter().map(Value::as_i64).collect();
    let names: Option<Vec<&str>> = members.iter().map(plain_name).collect();
    let listed = Value::from(members);

    match (bits, names) {
        (Some(bits), _) if is_declared || looks_like_flags(schema, &bits) => {
            converted.insert("type".into(), "integer".into());
            if bits.iter().all(|member| *member >= 0) {
                let all = bits.iter().fold(0_i64, |all, member| all | member);
                converted.insert("minimum".into(), 0.into());
                converted.insert("maximum".into(), Value::from(all));
            }
            Note::SummedFlags.add(converted, &format!("{listed}."));
        }
        (_, Some(names)) if is_declared => {
            let any = names.join("|");
            converted.insert("pattern".into(), format!("^({any})(, ?({any}))*$").into());
            Note::NamedFlags.add(converted, &format!("{listed}, with commas between them."));
        }
        _ => return false,
    }
    true
}

/// A member's name, if it needs no escaping in a pattern.
fn plain_name(member: &Value) -> Option<&str> {
    member
        .as_str()
        .filter(|name| regex!(r"^[\w-]+$").is_match(name))
}

/// Swashbuckle has no mark for flags, but no other enum of an `int` counts 0, 1, 2, 4, 8.
fn looks_like_flags(schema: &Value, members: &[i64]) -> bool {
    let is_dotnet = schema["format"] == "int32" || schema["format"] == "int64";
    let has_single_bits = members.iter().all(|member| member.count_ones() <= 1);
    is_dotnet && has_single_bits && members.starts_with(&[0, 1, 2, 4])
}

#[cfg(test)]
mod tests {
    use super::super::keywords::flat;
    use serde_json::json;

    #[test]
    fn only_flags_may_be_combined() {
        for (schema, keyword, expected) in [
            (
                json!({ "enum": ["Read", "Write"], "x-enumFlags": true }),
                "pattern",
                json!("^(Read|Write)(, ?(Read|Write))*$"),
            ),
            (
                json!({ "enum": [1, 2], "x-enumFlags": true }),
                "maximum",
                json!(3),
            ),
            (
                json!({ "enum": [0, 1, 2, 4], "format": "int32" }),
                "maximum",
                json!(7),
            ),
            (
                json!({ "enum": [0, 1, 2], "format": "int32" }),
                "enum",
                json!([0, 1, 2]),
            ),
            (
                json!({ "enum": ["Read", "Write"] }),
                "enum",
                json!(["Read", "Write"]),
            ),
        ] {
            let converted = flat(&schema);
            assert_eq!(converted[keyword], expected, "{schema}");
            assert_eq!(converted.contains_key("enum"), keyword == "enum");
        }
    }
}
