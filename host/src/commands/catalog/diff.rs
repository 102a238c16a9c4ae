//! `catalog diff`: what a reviewer should look at, with whatever gives callers more at the top.
//!
//! ```text
//! Widened access:
//!   get_order: for every caller, was for staff
//!
//! Narrowed access:
//!   list_orders.inputSchema.properties.top.maximum: 50, was 100
//! ```

use mcp::catalog::{Catalog, Operation, Route, name_of};
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// Keywords that can only make a schema accept less when they are added.
const RESTRICTING: &[&str] = &[
    "type",
    "enum",
    "const",
    "required",
    "format",
    "pattern",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "multipleOf",
];

/// What a change does to callers' access.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Effect {
    Widens,
    Narrows,
    Neutral,
}

impl Effect {
    fn widens_if(is_wider: bool) -> Self {
        if is_wider {
            Self::Widens
        } else {
            Self::Narrows
        }
    }

    fn title(self) -> &'static str {
        match self {
            Self::Widens => "Widened access",
            Self::Narrows => "Narrowed access",
            Self::Neutral => "Other changes",
        }
    }
}

struct Change {
    effect: Effect,
    text: String,
}

/// The differences between two catalogs, for a person to read.
pub fn describe(old: &Catalog, new: &Catalog) -> String {
    let mut changes = Changes::default();
    let names: BTreeSet<_> = old.tools.iter().chain(&new.tools).map(name_of).collect();
    for name in names {
        changes.compare_tool(name, old, new);
    }
    if old.component != new.component {
        let component = new.component.as_deref().unwrap_or("any");
        changes.add(
            Effect::widens_if(old.component.is_some()),
            format!("the pinned component is now {component}"),
        );
    }
    changes.report()
}

#[derive(Default)]
struct Changes(Vec<Change>);

impl Changes {
    fn add(&mut self, effect: Effect, text: String) {
        self.0.push(Change { effect, text });
    }

    fn report(&self) -> String {
        if self.0.is_empty() {
            return "No changes.".into();
        }
        let mut sections = Vec::new();
        for effect in [Effect::Widens, Effect::Narrows, Effect::Neutral] {
            let lines: Vec<_> = self
                .0
                .iter()
                .filter(|change| change.effect == effect)
                .map(|change| change.text.as_str())
                .collect();
            if !lines.is_empty() {
                sections.push(format!("{}:\n  {}", effect.title(), lines.join("\n  ")));
            }
        }
        sections.join("\n\n")
    }

    fn compare_tool(&mut self, name: &str, old: &Catalog, new: &Catalog) {
        let Some(new_tool) = definition(new, name) else {
            self.add(Effect::Narrows, format!("{name}: removed"));
            return;
        };
        let new_route = route(new, name);
        let Some(old_tool) = definition(old, name) else {
            let target = target(&new_route);
            let callers = callers(&new_route);
            self.add(
                Effect::Widens,
                format!("{name}: added, as {target}, for {callers}"),
            );
            return;
        };
        self.compare_routes(name, &route(old, name), &new_route);
        self.compare_values(name, old_tool, new_tool, false);
    }

    fn compare_routes(&mut self, name: &str, old: &Route, new: &Route) {
        if old.roles != new.roles {
            self.add(
                Effect::widens_if(admits_more(&old.roles, &new.roles)),
                format!("{name}: for {}, was for {}", callers(new), callers(old)),
            );
        }
        if target(old) != target(new) {
            let text = format!("{name}: calls {}, was {}", target(new), target(old));
            self.add(Effect::Widens, text);
        }
        if let (Some(old), Some(new)) = (&old.http, &new.http) {
            self.compare_operations(name, old, new);
        }
    }

    fn compare_operations(&mut self, name: &str, old: &Operation, new: &Operation) {
        for field in &old.redact {
            if !new.redact.contains(field) {
                self.add(Effect::Widens, format!("{name}: no longer redacts {field}"));
            }
        }
        for field in &new.redact {
            if !old.redact.contains(field) {
                self.add(Effect::Narrows, format!("{name}: now redacts {field}"));
            }
        }
        if old.max_reply_bytes != new.max_reply_bytes {
            self.add(
                Effect::widens_if(new.max_reply_bytes > old.max_reply_bytes),
                format!(
                    "{name}: replies are cut at {} bytes, was {}",
                    new.max_reply_bytes, old.max_reply_bytes
                ),
            );
        }
        for (argument, parameter) in &new.arguments {
            let before = old.arguments.get(argument);
            if before.is_some_and(|before| before != parameter) {
                let text = format!("{name}: {argument} is now sent as {}", json!(parameter));
                self.add(Effect::Widens, text);
            }
        }
        if old.declares_nulls != new.declares_nulls {
            let verb = if new.declares_nulls {
                "now"
            } else {
                "no longer"
            };
            let text = format!("{name}: null is {verb} sent where the schema allows it");
            self.add(Effect::widens_if(new.declares_nulls), text);
        }
        for (kind, before, after) in [
            ("discriminators", &old.discriminators, &new.discriminators),
            ("read-only fields", &old.read_only, &new.read_only),
        ] {
            if before != after {
                let text = format!(
                    "{name}: its {kind} are {}, were {}",
                    json!(after),
                    json!(before)
                );
                self.add(Effect::Neutral, text);
            }
        }
        if old.body != new.body {
            let body = new.body.as_deref().unwrap_or("absent");
            self.add(Effect::Neutral, format!("{name}: its body is now {body}"));
        }
    }

    /// Compares the same part of two definitions, where null stands for a part that is absent. `is_property`
    /// says that the two are the schemas of an argument or a field, whose name is no keyword even if it is
    /// `title` or `required`.
    fn compare_values(&mut self, path: &str, old: &Value, new: &Value, is_property: bool) {
        if old == new {
            return;
        }
        let keyword = if is_property {
            ""
        } else {
            path.rsplit('.').next().unwrap_or_default()
        };
        if let (Value::Object(before), Value::Object(after)) = (old, new) {
            let added = after.keys().filter(|key| !before.contains_key(*key));
            for key in before.keys().chain(added) {
                let inner_path = format!("{path}.{key}");
                self.compare_values(&inner_path, &old[key], &new[key], keyword == "properties");
            }
        } else if is_property && new.is_null() {
            self.add(Effect::Narrows, format!("{path}: removed"));
        } else {
            let text = format!("{path}: {}, was {}", shown(new), shown(old));
            self.add(effect_of(keyword, old, new), text);
        }
    }
}

fn definition<'a>(catalog: &'a Catalog, name: &str) -> Option<&'a Value> {
    catalog.tools.iter().find(|tool| name_of(tool) == name)
}

fn route(catalog: &Catalog, name: &str) -> Route {
    catalog.routes.get(name).cloned().unwrap_or_default()
}

fn callers(route: &Route) -> String {
    if route.roles.is_empty() {
        return "every caller".into();
    }
    route.roles.join(", ")
}

fn target(route: &Route) -> String {
    match &route.http {
        Some(http) => format!("{} {}{}", http.method, http.base_url, http.path),
        None => "a documentation tool".into(),
    }
}

/// Whether the new roles let in a caller whom the old kept out. With no roles, every caller is let in.
fn admits_more(old: &[String], new: &[String]) -> bool {
    if old.is_empty() {
        return false;
    }
    new.is_empty() || new.iter().any(|role| !old.contains(role))
}

fn shown(value: &Value) -> String {
    if value.is_null() {
        return "absent".into();
    }
    value.to_string()
}

/// The effect of changing the value of one keyword of a schema.
fn effect_of(keyword: &str, old: &Value, new: &Value) -> Effect {
    if matches!(keyword, "description" | "title") {
        return Effect::Neutral;
    }
    if old.is_null() && RESTRICTING.contains(&keyword) {
        return Effect::Narrows;
    }
    if old.is_number() && new.is_number() && is_bound(keyword) {
        let is_raised = new.as_f64() > old.as_f64();
        // This is in both `maxItems` and `exclusiveMaximum`.
        let is_upper_bound = keyword.contains("ax");
        return Effect::widens_if(is_raised == is_upper_bound);
    }
    match keyword {
        "enum" if new.is_array() => Effect::widens_if(!is_subset(new, old)),
        "required" => Effect::widens_if(!is_subset(old, new)),
        // What cannot be shown to be narrower is put where it will be read.
        _ => Effect::Widens,
    }
}

fn is_bound(keyword: &str) -> bool {
    let keyword = keyword.to_lowercase();
    keyword.contains("max") || keyword.contains("min")
}

/// Whether `whole` has every item of `part`. What is not an array has no items.
fn is_subset(part: &Value, whole: &Value) -> bool {
    items(part).iter().all(|item| items(whole).contains(item))
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn catalog(properties: Value, roles: &[&str]) -> Catalog {
        let tool = json!({ "name": "t", "inputSchema": { "properties": properties } });
        let mut catalog = Catalog::of_built_in(vec![tool]);
        let route = catalog.routes.get_mut("t").unwrap();
        route.roles = roles.iter().copied().map(String::from).collect();
        catalog
    }

    #[test]
    fn a_keyword_narrows_only_when_that_is_certain() {
        let cases = [
            ("description", json!("a"), json!("b"), Effect::Neutral),
            ("pattern", json!(null), json!("^a"), Effect::Narrows),
            ("pattern", json!("^a"), json!("^ab"), Effect::Widens),
            ("maximum", json!(10), json!(5), Effect::Narrows),
            ("maximum", json!(10), json!(null), Effect::Widens),
            ("exclusiveMaximum", json!(5), json!(10), Effect::Widens),
            ("minLength", json!(1), json!(2), Effect::Narrows),
            ("minLength", json!(2), json!(1), Effect::Widens),
            ("enum", json!([1, 2]), json!([1]), Effect::Narrows),
            ("enum", json!([1, 2]), json!([3]), Effect::Widens),
            ("required", json!(["a"]), json!(["a", "b"]), Effect::Narrows),
            ("required", json!(["a"]), json!(null), Effect::Widens),
        ];
        for (keyword, old, new, expected) in cases {
            assert_eq!(
                effect_of(keyword, &old, &new),
                expected,
                "{keyword}: {old} to {new}"
            );
        }
    }

    #[test]
    fn changes_are_reported_by_effect() {
        let old = catalog(json!({ "title": {} }), &["a", "b"]);
        let cases = [
            (old.clone(), "No changes."),
            (
                Catalog::of_built_in(Vec::new()),
                "Narrowed access:\n  t: removed",
            ),
            (
                catalog(json!({ "title": {} }), &["a"]),
                "Narrowed access:\n  t: for a, was for a, b",
            ),
            (
                catalog(json!({}), &[]),
                "Widened access:\n  t: for every caller, was for a, b\n\n\
                 Narrowed access:\n  t.inputSchema.properties.title: removed",
            ),
        ];
        for (new, expected) in cases {
            assert_eq!(describe(&old, &new), expected);
        }
    }
}
