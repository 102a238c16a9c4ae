//! A tool's arguments: one flat list, in which each knows its place in the request.

use super::endpoint::Obstacle;
use super::json::{fields, has_string};
use super::notes::Note;
use super::{nulls, page_size};
use index::regex;
use mcp::catalog::{Parameter, Place};
use serde_json::{Map, Value, json};
use std::collections::{BTreeMap, BTreeSet};

/// The longest name of an argument that every client accepts.
const MAX_NAME: usize = 64;
/// How much of a name is kept before its place, and before its place and a number.
const KEPT_BEFORE_PLACE: usize = 56;
const KEPT_BEFORE_NUMBER: usize = 50;

#[derive(Default)]
pub struct Arguments {
    /// By argument name, in the order in which they are listed.
    pub schemas: Map<String, Value>,
    pub required: Vec<String>,
    /// Where each argument is sent.
    pub routes: BTreeMap<String, Parameter>,
    /// The media type of the request's body, if it has one.
    pub body: Option<String>,
    /// The fields of the body that name a subtype.
    pub discriminators: BTreeSet<String>,
    /// The fields that are not offered, because the API only writes them.
    pub read_only: BTreeSet<String>,
    /// The dictionaries in the query that are sent as `name[key]`, though the document asks for bare keys.
    pub restyled_dictionaries: Vec<String>,
    /// Why the operation cannot be a tool, if it cannot.
    pub obstacle: Option<Obstacle>,
}

impl Arguments {
    pub fn add(&mut self, route: Parameter, mut schema: Value, is_required: bool) {
        let name = self.free_name(&route);
        if name != route.name
            && let Value::Object(converted) = &mut schema
        {
            let place = place_word(route.place);
            Note::Renamed.add(converted, &format!("{}` in the {place}.", route.name));
        }
        if is_required {
            self.required.push(name.clone());
        }
        self.schemas.insert(name.clone(), schema);
        self.routes.insert(name, route);
    }

    /// Adds each field of an object as an argument. None is required unless the object is.
    pub fn add_fields(&mut self, object: &Value, place: Place, is_required: bool) {
        for (name, schema) in fields(&object["properties"]) {
            let is_required = is_required && has_string(&object["required"], name);
            self.add(Parameter::new(place, name), schema.clone(), is_required);
        }
    }

    /// Documents declare path parameters that the path lacks, and the other way round. The path is believed.
    pub fn match_path(&mut self, path: &str) {
        let mut unused = Vec::new();
        for (name, route) in &self.routes {
            if route.place == Place::Path && !path.contains(&format!("{{{}}}", route.name)) {
                unused.push(name.clone());
            }
        }
        for name in &unused {
            self.remove(name);
        }
        for captures in regex!(r"\{([^}]+)\}").captures_iter(path) {
            let placeholder = &captures[1];
            let mut routes = self.routes.values();
            let is_declared =
                routes.any(|route| route.place == Place::Path && route.name == placeholder);
            if !is_declared {
                let route = Parameter::new(Place::Path, placeholder);
                self.add(route, json!({ "type": "string" }), true);
            }
        }
    }

    /// Lets no argument that is a page size ask for more than `most`.
    pub fn cap_page_sizes(&mut self, most: u32) {
        let has_page = self.schemas.contains_key("page");
        for (name, schema) in &mut self.schemas {
            let place = self.routes[name].place;
            if !page_size::is_page_size(name, place, has_page) {
                continue;
            }
            // If it were left out, the API would use its own, larger default.
            let must_be_given = page_size::cap(schema, place, most);
            if must_be_given && !self.required.contains(name) {
                self.required.push(name.clone());
            }
        }
    }

    /// Lets the path parameters with these names hold slashes.
    pub fn mark_catch_all(&mut self, names: &[String]) {
        for route in self.routes.values_mut() {
            route.catch_all |= route.place == Place::Path && names.contains(&route.name);
        }
    }

    /// Says in each schema where null is allowed. This is the last step, since it moves a schema's type.
    pub fn spell_out_nulls(&mut self) {
        let has_json_body = self
            .body
            .as_deref()
            .is_some_and(|body| body.ends_with("json"));
        for (name, schema) in &mut self.schemas {
            let route = &self.routes[name];
            let is_in_body = matches!(route.place, Place::Field | Place::Body);
            nulls::spell_out(schema, route.json || (is_in_body && has_json_body));
        }
    }

    fn remove(&mut self, name: &str) {
        self.routes.remove(name);
        self.schemas.shift_remove(name);
        self.required.retain(|required| required != name);
    }

    /// An argument keeps its name unless clients would refuse it or another argument has it.
    fn free_name(&self, route: &Parameter) -> String {
        let is_refused = |c: char| !c.is_ascii_alphanumeric() && !"_.-".contains(c);
        let name = route.name.trim_start_matches('$').replace(is_refused, "_");
        let place = place_word(route.place);
        let plain = format!("{name:.MAX_NAME$}");
        let with_place = format!("{name:.KEPT_BEFORE_PLACE$}_{place}");
        let numbered = (2..).map(|number| format!("{name:.KEPT_BEFORE_NUMBER$}_{place}{number}"));
        let mut spellings = [plain, with_place].into_iter().chain(numbered);
        spellings
            .find(|name| !name.is_empty() && !self.schemas.contains_key(name))
            .unwrap_or_default()
    }
}

fn place_word(place: Place) -> &'static str {
    match place {
        Place::Path => "path",
        Place::Query => "query",
        Place::Header => "header",
        Place::Cookie => "cookie",
        Place::Field | Place::Body => "body",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_argument_gets_an_acceptable_name_of_its_own() {
        let mut arguments = Arguments::default();
        for (place, name, expected) in [
            (Place::Path, "id", "id"),
            (Place::Field, "id", "id_body"),
            (Place::Field, "id", "id_body2"),
            (Place::Query, "$top", "top"),
            (Place::Query, "filter[a]", "filter_a_"),
            (Place::Header, "", "_header"),
        ] {
            arguments.add(Parameter::new(place, name), json!({}), false);
            assert_eq!(arguments.routes[expected].name, name);
            let description = arguments.schemas[expected]["description"].as_str();
            let says_name = description.is_some_and(|text| text.contains(&format!("`{name}`")));
            assert_eq!(says_name, name != expected, "{expected}");
        }
    }

    #[test]
    fn the_path_decides_the_path_parameters() {
        let mut arguments = Arguments::default();
        arguments.add(Parameter::new(Place::Path, "old"), json!({}), true);
        arguments.add(Parameter::new(Place::Path, "kept"), json!({}), true);
        arguments.match_path("/{kept}/{new}");
        assert_eq!(arguments.required, ["kept", "new"]);
        assert!(!arguments.schemas.contains_key("old"));
    }
}
