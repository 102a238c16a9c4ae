use super::*;
use serde_json::json;

/// A PUT whose JSON body has the field `a`.
fn operation() -> Operation {
    let operation = json!({
        "method": "PUT",
        "base_url": "https://api.example",
        "path": "/",
        "arguments": { "a": { "in": "field", "name": "a" } },
        "body": "application/json",
        "declares_nulls": true,
        "read_only": ["total"],
        "max_reply_bytes": 100,
    });
    serde_json::from_value(operation).unwrap()
}

/// What is sent of the argument `a`, which is nothing if it counts as not given.
fn sent(operation: &Operation, schema: &Value, value: &str) -> Result<String, String> {
    let schema = json!({ "type": "object", "properties": { "a": schema } });
    let given = vec![("a".to_owned(), Exact::of(value))];
    let checked = check(operation, &schema, &Library::default(), given)?;
    let first = checked.arguments.first();
    Ok(first.map_or(String::new(), |(_, value)| value.to_string()))
}

fn nullable(schema: &Value) -> Value {
    json!({ "anyOf": [schema, { "type": "null" }] })
}

fn closed(properties: &Value) -> Value {
    json!({ "type": "object", "properties": properties, "additionalProperties": false })
}

#[test]
fn a_value_that_fits_is_sent_as_it_was_given() {
    let number = json!({ "type": "number" });
    let quoted = json!({ "type": "integer", "pattern": "^\\d+$" });
    let longest: f64 = "99999999999999.99".parse().unwrap();
    for (schema, value) in [
        (json!({ "multipleOf": 0.01 }), "19.99"),
        (json!({ "maximum": longest }), "99999999999999.99"),
        (json!({ "enum": [1.5] }), "1.50"),
        (json!({ "items": quoted }), r#"["9007199254740993",1]"#),
        (quoted, r#""7""#),
        (json!({}), "null"),
        (
            json!({ "uniqueItems": true }),
            r#"[99999999999999.99,99999999999999.98,1,"1e0"]"#,
        ),
        (nullable(&number), "null"),
        (json!({ "items": nullable(&number) }), "[0.000001,null]"),
        (closed(&json!({ "b": nullable(&number) })), r#"{"b":null}"#),
        (
            json!({ "additionalProperties": nullable(&number) }),
            r#"{"b":null}"#,
        ),
        (json!({ "not": { "const": 1 } }), "2.50"),
    ] {
        assert_eq!(sent(&operation(), &schema, value).as_deref(), Ok(value));
    }
}

#[test]
fn common_slips_are_mended() {
    let integer = json!({ "type": "integer" });
    let object = closed(&json!({ "b": integer }));
    for (schema, value, expected) in [
        (&integer, r#""9007199254740993""#, "9007199254740993"),
        (&nullable(&integer), "3.0", "3"),
        (&json!({ "type": "string" }), "8.10", r#""8.10""#),
        (&json!({ "type": "boolean" }), r#""true""#, "true"),
        (&integer, "null", ""),
        (&object, r#"{"b":null}"#, "{}"),
        (&object, r#"{"b":1,"total":2}"#, r#"{"b":1}"#),
    ] {
        assert_eq!(sent(&operation(), schema, value).as_deref(), Ok(expected));
    }
}

#[test]
fn a_refusal_names_the_place_and_the_reason() {
    let integer = json!({ "type": "integer" });
    let quoted = json!({ "type": "integer", "pattern": "^\\d+$", "maximum": 100 });
    let subtype = |tag: &str| closed(&json!({ "kind": { "enum": [tag] }, tag: integer }));
    let choice = json!({ "anyOf": [subtype("box"), subtype("bag")] });
    let large = json!({ "maximum": 9_007_199_254_740_992_u64 });
    for (schema, value, place, reason) in [
        (&quoted, r#""101""#, "a", "at most 100"),
        (&quoted, r#""north""#, "a", "integer"),
        (&large, "9007199254740993", "a", "at most"),
        (&integer, "1.0000000000000000001", "a", "integer"),
        (&json!({ "multipleOf": 0.01 }), "19.991", "a", "multiple"),
        (&json!({ "exclusiveMinimum": 0 }), "0.0", "a", "more than 0"),
        (&json!({ "maxLength": 1 }), r#""ab""#, "a", "1 characters"),
        (&json!({ "uniqueItems": true }), "[1,1]", "a", "equal"),
        (
            &json!({ "uniqueItems": true }),
            "[[1.50],[15e-1]]",
            "a",
            "equal",
        ),
        (&json!({ "items": integer }), "[1,null]", "a/1", "integer"),
        (&json!({ "required": ["b"] }), "{}", "a/b", "required"),
        (&closed(&json!({})), r#"{"b":null}"#, "a/b", "no such field"),
        (&choice, r#"{"kind":"bag","bag":"x"}"#, "a/bag", "integer"),
        (&choice, r#"{"kind":"tin"}"#, "a", "none of the forms"),
        (&json!({ "not": { "const": 1 } }), "1", "a", "not"),
    ] {
        let refusal = sent(&operation(), schema, value).unwrap_err();
        let start = format!("The argument `{place}` is not valid: ");
        let rest = refusal.strip_prefix(&start);
        assert!(rest.is_some_and(|rest| rest.contains(reason)), "{refusal}");
    }
}

#[test]
fn null_keeps_its_meaning_in_a_merge_patch_and_in_an_older_catalog() {
    let object = closed(&json!({ "b": { "type": "integer" } }));
    let merge_patch = Operation {
        body: Some(MERGE_PATCH.into()),
        ..operation()
    };
    let older = Operation {
        declares_nulls: false,
        ..operation()
    };
    for (operation, value, expected) in [
        (&merge_patch, "null", "null"),
        (&merge_patch, r#"{"b":null}"#, r#"{"b":null}"#),
        (&older, "null", ""),
        (&older, r#"{"b":null}"#, r#"{"b":null}"#),
    ] {
        assert_eq!(sent(operation, &object, value).as_deref(), Ok(expected));
    }
}

#[test]
fn a_patch_names_a_field_that_it_could_not_clear_at_any_depth() {
    let patch = Operation {
        method: "PATCH".into(),
        ..operation()
    };
    let object = closed(&json!({ "b": { "type": "integer" } }));
    let schema = closed(&json!({ "a": { "type": "array", "items": object } }));
    for (given, expected) in [
        (r#"{"a":null}"#, "`a`, which cannot be null"),
        (
            r#"{"a":[{"b":null},{"b":null}]}"#,
            "`b`, which cannot be null",
        ),
    ] {
        let fields = Exact::of(given).into_fields().unwrap();
        let checked = check(&patch, &schema, &Library::default(), fields).unwrap();
        assert_eq!(checked.not_sent, [expected]);
    }
}

#[test]
fn a_hand_edited_schema_is_still_enforced() {
    let schema = json!({
        "type": "object",
        "properties": { "a": { "$ref": "#/$defs/small" }, "b": {} },
        "dependentRequired": { "b": ["a"] },
        "$defs": { "small": { "maximum": 5 } },
    });
    let library = Library::default();
    for (given, expected) in [
        (r#"{"a":5,"b":1}"#, true),
        (r#"{"a":6}"#, false),
        (r#"{"b":1}"#, false),
    ] {
        let fields = Exact::of(given).into_fields().unwrap();
        let checked = check(&operation(), &schema, &library, fields);
        assert_eq!(checked.is_ok(), expected, "{given}");
    }
}
