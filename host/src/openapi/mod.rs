//! Turns the chosen operations of an OpenAPI document into a catalog's tools.

mod arguments;
mod document;
mod replies;
mod schema;

pub use document::Document;

use crate::Usage;
use crate::cli::Generate;
use anyhow::{Context, Result, bail, ensure};
use arguments::Arguments;
use document::{fields, is_private, items};
use index::regex;
use mcp::catalog::{Catalog, Operation, Parameter, Place, Route};
use serde_json::{Value, json};
use std::collections::HashMap;
use wildmatch::WildMatch;

const METHODS: [&str; 8] = [
    "get", "put", "post", "delete", "patch", "head", "options", "trace",
];
/// Cursor hides a tool whose name and its server's together pass 60 characters.
const MAX_NAME: usize = 48;
/// Nested objects are spelt out less deeply until a tool's schema is about this small.
const SCHEMA_BYTES: usize = 12_000;

struct Found<'a> {
    method: String,
    path: &'a str,
    item: &'a Value,
    operation: &'a Value,
}

impl Found<'_> {
    fn label(&self) -> String {
        format!("{} {}", self.method, self.path)
    }

    fn plain_name(&self) -> String {
        let from_path =
            || format!("{}_{}", self.method, self.path.replace('{', "by_")).to_lowercase();
        let name = self.operation["operationId"]
            .as_str()
            .filter(|id| id.contains(|c: char| c.is_ascii_alphanumeric()))
            .map_or_else(from_path, Into::into);
        regex!("[^A-Za-z0-9-]+")
            .replace_all(&name, "_")
            .trim_matches('_')
            .into()
    }

    fn is_matched_by(&self, pattern: &str) -> bool {
        let (pattern, tags) = (
            WildMatch::new_case_insensitive(pattern),
            items(&self.operation["tags"])
                .iter()
                .filter_map(Value::as_str),
        );
        [self.path, &self.label(), &self.plain_name()]
            .into_iter()
            .chain(self.operation["operationId"].as_str())
            .chain(tags)
            .any(|text| pattern.matches(text))
    }

    fn is_stream(&self) -> bool {
        let replies =
            fields(&self.operation["responses"]).filter(|(status, _)| status.starts_with('2'));
        let mut types = replies
            .flat_map(|(_, reply)| fields(&reply["content"]).map(|(name, _)| name.as_str()))
            .chain(
                items(&self.operation["produces"])
                    .iter()
                    .filter_map(Value::as_str),
            )
            .peekable();
        types.peek().is_some()
            && types.all(|name| {
                name.starts_with("text/event-stream")
                    || name.starts_with("multipart/x-mixed-replace")
            })
    }
}

/// Adds the operations that `options` choose, and returns those that were skipped, with the reasons.
pub fn add_tools(
    document: &Document,
    options: &Generate,
    catalog: &mut Catalog,
) -> Result<Vec<String>> {
    let mut all = Vec::new();
    let private_tags: Vec<_> = items(&document.root["tags"])
        .iter()
        .filter(|tag| is_private(tag))
        .map(|tag| &tag["name"])
        .collect();
    for (path, item) in fields(&document.root["paths"]).filter(|(path, _)| path.starts_with('/')) {
        let item = match document.public(item) {
            Ok(Some(item)) => item,
            Err(error) if options.all => return Err(error),
            _ => continue,
        };
        let is_public = |operation: &&Value| {
            !is_private(operation)
                && !items(&operation["tags"])
                    .iter()
                    .any(|tag| private_tags.contains(&tag))
        };
        all.extend(METHODS.iter().filter_map(|method| {
            Some(Found {
                method: method.to_uppercase(),
                path,
                item,
                operation: item.get(method).filter(is_public)?,
            })
        }));
    }
    ensure!(
        options.all || !options.include.is_empty(),
        Usage(format!(
            "nothing is exposed unless it is chosen; pass --include PATTERN, or --all for all {} operations",
            all.len()
        ))
    );
    if let Some(pattern) = options
        .include
        .iter()
        .find(|pattern| !all.iter().any(|found| found.is_matched_by(pattern)))
    {
        bail!(Usage(format!(
            "--include {pattern} matches no operation id, tag or path that may be exposed"
        )));
    }
    // Counted over the whole document, so that a tool's name does not depend on what else is chosen.
    let mut uses: HashMap<_, _> = catalog
        .routes
        .keys()
        .map(|name| (name.to_lowercase(), 1))
        .collect();
    all.iter()
        .for_each(|found| *uses.entry(found.plain_name().to_lowercase()).or_insert(0) += 1);

    let mut skipped = Vec::new();
    for found in all.iter().filter(|found| {
        options.all
            || options
                .include
                .iter()
                .any(|pattern| found.is_matched_by(pattern))
    }) {
        let mut name = found.plain_name();
        if name.len() > MAX_NAME || uses[&name.to_lowercase()] > 1 {
            name = format!(
                "{name:.0$}_{1:08x}",
                MAX_NAME - 9,
                crc32fast::hash(found.label().as_bytes())
            );
        }
        match tool(document, found, &name, options).with_context(|| found.label())? {
            Ok((definition, route)) => {
                catalog.tools.push(definition);
                catalog.routes.insert(name, route);
            }
            Err(reason) => skipped.push(format!("{}: {reason}", found.label())),
        }
    }
    Ok(skipped)
}

fn tool(
    document: &Document,
    found: &Found,
    name: &str,
    options: &Generate,
) -> Result<Result<(Value, Route), &'static str>> {
    let Found {
        method,
        path,
        item,
        operation,
    } = found;
    let mut depth = 4;
    let mut arguments = loop {
        let arguments = Arguments::of(document, item, operation, depth)?;
        if depth == 0 || serde_json::to_vec(&arguments.schemas)?.len() <= SCHEMA_BYTES {
            break arguments;
        }
        depth -= 1;
    };
    if let Some(reason) = (method == "HEAD")
        .then_some("HEAD has no reply to show")
        .or(found.is_stream().then_some("stream"))
        .or(replies::is_all_withheld(document, operation).then_some("its whole reply is private"))
        .or(arguments.obstacle)
    {
        return Ok(Err(reason));
    }
    // Documents declare path parameters that the path lacks, and the other way round.
    let unused: Vec<_> = arguments
        .routes
        .iter()
        .filter(|(_, route)| {
            route.place == Place::Path && !path.contains(&format!("{{{}}}", route.name))
        })
        .map(|(name, _)| name.clone())
        .collect();
    for name in unused {
        arguments.routes.remove(&name);
        arguments.schemas.shift_remove(&name);
        arguments.required.retain(|required| *required != name);
    }
    for placeholder in regex!(r"\{([^}]+)\}").captures_iter(path) {
        if !arguments
            .routes
            .values()
            .any(|route| route.place == Place::Path && route.name == placeholder[1])
        {
            arguments.add(
                Parameter::new(Place::Path, &placeholder[1]),
                json!({ "type": "string" }),
                true,
            );
        }
    }
    arguments.cap_page_sizes(options.max_page_size);

    let base_url = options
        .base_url
        .clone()
        .unwrap_or_else(|| document.server(item, operation));
    crate::options::web_url(&base_url).context(Usage(
        "the document names no absolute server; pass --base-url".into(),
    ))?;
    let mut prose: Vec<_> = ["summary", "description"]
        .iter()
        .filter_map(|key| operation[key].as_str())
        .map(str::trim)
        .filter(|text| !text.is_empty())
        .collect();
    prose.dedup();
    // The path is an internal route, so even an undescribed tool does not give it away.
    let description = if prose.is_empty() {
        format!("The API's operation {}.", name.replace('_', " "))
    } else {
        format!("{:.1500}", prose.join("\n"))
    };
    let is_safe = matches!(method.as_str(), "GET" | "OPTIONS" | "TRACE");
    let mut definition = json!({
        "name": name,
        "description": if operation["deprecated"] == true { format!("Deprecated. {description}") } else { description },
        "inputSchema": { "type": "object", "properties": arguments.schemas, "required": arguments.required, "additionalProperties": false },
        "annotations": { "readOnlyHint": is_safe, "destructiveHint": !is_safe, "idempotentHint": !matches!(method.as_str(), "POST" | "PATCH"), "openWorldHint": true },
    });
    mcp::tool::sanitise(&mut definition);
    // A slip in one of these would open the tool or a field to everyone, so none is forgiven.
    let levels = [*operation, item, &document.root];
    let is_known = |key: &str| {
        ["x-mcp-private", "x-mcp-roles", "x-mcp-redact"].contains(&key)
            || key.eq_ignore_ascii_case("x-mcp-private")
    };
    if let Some((key, _)) = levels
        .iter()
        .flat_map(|level| fields(level))
        .find(|(key, _)| key.to_lowercase().starts_with("x-mcp-") && !is_known(key))
    {
        bail!("`{key}` is unknown; there are x-mcp-private, x-mcp-roles and x-mcp-redact");
    }
    let listed = |key: &str| {
        let names = |value: &Value| {
            value
                .as_str()
                .map(|name| vec![name.to_owned()])
                .or_else(|| serde_json::from_value(value.clone()).ok())
        };
        levels
            .iter()
            .filter_map(|level| level.get(key))
            .map(names)
            .collect::<Option<Vec<Vec<String>>>>()
            .with_context(|| format!("`{key}` must be a list of names"))
    };
    let replies::Fields { withheld, unmarked } = replies::Fields::of(document, operation);
    for field in withheld.intersection(&unmarked) {
        crate::warn(format_args!(
            "{name}: `{field}` is marked in one schema of its replies, so it is withheld from all"
        ));
    }
    let http = Operation {
        method: method.clone(),
        base_url: base_url.trim().trim_end_matches('/').into(),
        path: (*path).into(),
        arguments: arguments.routes,
        body: arguments.body,
        redact: [
            options.redact.clone(),
            listed("x-mcp-redact")?.concat(),
            Vec::from_iter(withheld),
        ]
        .concat(),
        max_reply_bytes: options.max_reply_bytes,
    };
    Ok(Ok((
        definition,
        Route {
            roles: listed("x-mcp-roles")?
                .into_iter()
                .find(|roles| !roles.is_empty())
                .unwrap_or(options.roles.clone()),
            http: Some(http),
        },
    )))
}
