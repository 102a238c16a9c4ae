//! `catalog diff`: what a reviewer should look at, with whatever gives callers more at the top.

use mcp::catalog::{Catalog, Operation, Route, name_of};
use serde_json::Value;

/// Keywords that can only make a schema accept less when they are added.
const RESTRICTING: &str = "type enum const required format pattern minimum maximum exclusiveMinimum exclusiveMaximum \
    minLength maxLength minItems maxItems multipleOf";

#[derive(Default)]
struct Changes {
    wider: Vec<String>,
    narrower: Vec<String>,
    other: Vec<String>,
}

impl Changes {
    fn add(&mut self, is_wider: bool, text: String) {
        if is_wider {
            &mut self.wider
        } else {
            &mut self.narrower
        }
        .push(text);
    }
}

fn callers(route: &Route) -> String {
    if route.roles.is_empty() {
        "every caller".into()
    } else {
        route.roles.join(", ")
    }
}

fn target(route: &Route) -> String {
    route.http.as_ref().map_or(
        "a documentation tool".into(),
        |Operation {
             method,
             base_url,
             path,
             ..
         }| { format!("{method} {base_url}{path}") },
    )
}

pub fn describe(old: &Catalog, new: &Catalog) -> String {
    let mut changes = Changes::default();
    let find = |catalog: &Catalog, name: &str| {
        Some((
            catalog
                .tools
                .iter()
                .find(|tool| name_of(tool) == name)?
                .clone(),
            catalog.routes.get(name).cloned().unwrap_or_default(),
        ))
    };
    let names: std::collections::BTreeSet<_> =
        old.tools.iter().chain(&new.tools).map(name_of).collect();
    for name in names {
        match (find(old, name), find(new, name)) {
            (None, Some((_, route))) => changes.wider.push(format!(
                "{name}: added, as {}, for {}",
                target(&route),
                callers(&route)
            )),
            (Some((old_tool, old_route)), Some((tool, route))) => {
                compare_routes(name, &old_route, &route, &mut changes);
                compare(name, &old_tool, &tool, false, &mut changes);
            }
            _ => changes.narrower.push(format!("{name}: removed")),
        }
    }
    if old.component != new.component {
        changes.add(
            old.component.is_some(),
            format!(
                "the pinned component is now {}",
                new.component.as_deref().unwrap_or("any")
            ),
        );
    }
    let sections = [
        ("Widened access", changes.wider),
        ("Narrowed access", changes.narrower),
        ("Other changes", changes.other),
    ];
    let sections = sections
        .iter()
        .filter(|(_, lines)| !lines.is_empty())
        .map(|(title, lines)| format!("{title}:\n  {}", lines.join("\n  ")));
    Some(sections.collect::<Vec<_>>().join("\n\n"))
        .filter(|text| !text.is_empty())
        .unwrap_or("No changes.".into())
}

fn compare_routes(name: &str, old: &Route, new: &Route, changes: &mut Changes) {
    if old.roles != new.roles {
        let is_wider = !old.roles.is_empty()
            && (new.roles.is_empty() || new.roles.iter().any(|role| !old.roles.contains(role)));
        changes.add(
            is_wider,
            format!("{name}: for {}, was for {}", callers(new), callers(old)),
        );
    }
    if target(old) != target(new) {
        changes.wider.push(format!(
            "{name}: calls {}, was {}",
            target(new),
            target(old)
        ));
    }
    let Some((old, new)) = old.http.as_ref().zip(new.http.as_ref()) else {
        return;
    };
    for (is_wider, from, to, verb) in [
        (true, old, new, "no longer redacts"),
        (false, new, old, "now redacts"),
    ] {
        from.redact
            .iter()
            .filter(|field| !to.redact.contains(field))
            .for_each(|field| changes.add(is_wider, format!("{name}: {verb} {field}")));
    }
    if old.max_reply_bytes != new.max_reply_bytes {
        changes.add(
            new.max_reply_bytes > old.max_reply_bytes,
            format!(
                "{name}: replies are cut at {} bytes, was {}",
                new.max_reply_bytes, old.max_reply_bytes
            ),
        );
    }
    for (argument, parameter) in new.arguments.iter().filter(|(argument, parameter)| {
        old.arguments
            .get(*argument)
            .is_some_and(|old| old != *parameter)
    }) {
        changes.wider.push(format!(
            "{name}: {argument} is now sent as {}",
            serde_json::json!(parameter)
        ));
    }
    if old.body != new.body {
        changes.other.push(format!(
            "{name}: its body is now {}",
            new.body.as_deref().unwrap_or("absent")
        ));
    }
}

/// `is_property` says that the two are the schemas of an argument or a field, which may be absent.
fn compare(path: &str, old: &Value, new: &Value, is_property: bool, changes: &mut Changes) {
    let key = if is_property {
        ""
    } else {
        path.rsplit('.').next().unwrap_or_default()
    };
    let text = || {
        let [old, new] = [old, new].map(|value| {
            if value.is_null() {
                "absent".into()
            } else {
                value.to_string()
            }
        });
        format!("{path}: {new}, was {old}")
    };
    let within = |part: &Value, whole: &Value| {
        part.as_array()
            .into_iter()
            .flatten()
            .all(|item| whole.as_array().is_some_and(|whole| whole.contains(item)))
    };
    match (old, new) {
        _ if old == new => {}
        (Value::Object(before), Value::Object(after)) => {
            for name in before
                .keys()
                .chain(after.keys().filter(|name| !before.contains_key(*name)))
            {
                compare(
                    &format!("{path}.{name}"),
                    &old[name],
                    &new[name],
                    key == "properties",
                    changes,
                );
            }
        }
        (_, Value::Null) if is_property => changes.narrower.push(format!("{path}: removed")),
        _ if matches!(key, "description" | "title") => changes.other.push(text()),
        (Value::Null, _) if RESTRICTING.split(' ').any(|keyword| keyword == key) => {
            changes.narrower.push(text())
        }
        (Value::Number(before), Value::Number(after))
            if key.to_lowercase().contains("max") || key.to_lowercase().contains("min") =>
        {
            changes.add(
                (after.as_f64() > before.as_f64()) == key.contains("ax"),
                text(),
            );
        }
        (_, Value::Array(_)) if key == "enum" => changes.add(!within(new, old), text()),
        _ if key == "required" => changes.add(!within(old, new), text()),
        // What cannot be shown to be narrower is put where it will be read.
        _ => changes.wider.push(text()),
    }
}
