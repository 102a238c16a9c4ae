//! Finds the mistakes of a hand edit before they are signed.

use super::error::Error;
use super::format::{Catalog, Operation, Parameter, Place, name_of};
use crate::validate;
use serde_json::Value;
use url::Url;

const RESERVED_HEADERS: [&str; 17] = [
    "authorization",
    "host",
    "cookie",
    "connection",
    "keep-alive",
    "upgrade",
    "te",
    "transfer-encoding",
    "content-length",
    "content-type",
    "accept",
    "accept-encoding",
    "user-agent",
    "traceparent",
    "tracestate",
    "forwarded",
    "x-http-method-override",
];
const RESERVED_PREFIXES: [&str; 3] = ["proxy-", "x-forwarded-", "x-dotnet-docs-"];

/// Why a tool cannot be served.
#[derive(Debug, PartialEq, thiserror::Error)]
enum Mistake {
    #[error("a route needs exactly one entry in `tools`")]
    NotDefinedOnce,
    #[error("it has no entry in `routes`")]
    NoRoute,
    #[error("its `inputSchema` must have the type `object`")]
    SchemaIsNoObject,
    #[error("{0}")]
    InvalidSchema(String),
    #[error("it has no `http` route, and is no documentation tool")]
    NotBuiltIn,
    #[error("its `base_url` must be http or https, with no credentials or query")]
    BadBaseUrl,
    #[error("its `path` must start with a slash")]
    RelativePath,
    #[error("its `method` is not an HTTP method")]
    BadMethod,
    #[error("an argument sets a reserved header")]
    ReservedHeader,
    #[error("an argument in its schema is missing from its route")]
    UnroutedArgument,
}

impl Mistake {
    fn in_tool(&self, name: &str) -> Error {
        Error::Unservable(name.into(), self.to_string())
    }
}

/// Headers that carry credentials or frame the request, which no argument may set.
pub fn is_reserved_header(name: &str) -> bool {
    let name = name.to_lowercase();
    RESERVED_HEADERS.contains(&name.as_str())
        || RESERVED_PREFIXES
            .iter()
            .any(|prefix| name.starts_with(prefix))
}

impl Catalog {
    /// Finds the mistakes of a hand edit before they are signed. `built_in` are the application's tools.
    pub fn check(&self, built_in: &[Value]) -> Result<(), Error> {
        for name in self.routes.keys() {
            let definitions = self
                .tools
                .iter()
                .filter(|tool| name_of(tool) == name.as_str());
            if definitions.count() != 1 {
                return Err(Mistake::NotDefinedOnce.in_tool(name));
            }
        }
        for tool in &self.tools {
            let checked = self.check_tool(tool, built_in);
            checked.map_err(|mistake| mistake.in_tool(name_of(tool)))?;
        }
        Ok(())
    }

    fn check_tool(&self, tool: &Value, built_in: &[Value]) -> Result<(), Mistake> {
        let name = name_of(tool);
        let route = self.routes.get(name).ok_or(Mistake::NoRoute)?;
        let schema = &tool["inputSchema"];
        if schema["type"] != "object" {
            return Err(Mistake::SchemaIsNoObject);
        }
        validate::compile(schema).map_err(Mistake::InvalidSchema)?;
        match &route.http {
            Some(operation) => check_operation(operation, schema),
            None if built_in.iter().any(|tool| name_of(tool) == name) => Ok(()),
            None => Err(Mistake::NotBuiltIn),
        }
    }
}

fn check_operation(operation: &Operation, schema: &Value) -> Result<(), Mistake> {
    if !is_plain_url(&operation.base_url) {
        return Err(Mistake::BadBaseUrl);
    }
    if !operation.path.starts_with('/') {
        return Err(Mistake::RelativePath);
    }
    if operation.method.parse::<http::Method>().is_err() {
        return Err(Mistake::BadMethod);
    }
    if operation.arguments.values().any(sets_reserved_header) {
        return Err(Mistake::ReservedHeader);
    }
    let mut properties = schema["properties"].as_object().into_iter().flatten();
    if properties.any(|(name, _)| !operation.arguments.contains_key(name)) {
        return Err(Mistake::UnroutedArgument);
    }
    Ok(())
}

fn is_plain_url(url: &str) -> bool {
    let Ok(url) = Url::parse(url) else {
        return false;
    };
    let has_credentials = !url.username().is_empty() || url.password().is_some();
    let has_suffix = url.query().is_some() || url.fragment().is_some();
    matches!(url.scheme(), "http" | "https") && !has_credentials && !has_suffix
}

fn sets_reserved_header(parameter: &Parameter) -> bool {
    parameter.place == Place::Header && is_reserved_header(&parameter.name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_base_url_is_only_a_place() {
        let cases = [
            ("https://api.example/v1", true),
            ("http://api.example:8080", true),
            ("ftp://api.example", false),
            ("https://ana@api.example", false),
            ("https://api.example?key=1", false),
            ("https://api.example#top", false),
            ("/v1", false),
        ];
        for (url, expected) in cases {
            assert_eq!(is_plain_url(url), expected, "{url}");
        }
    }

    #[test]
    fn headers_are_reserved_in_any_case() {
        let cases = [
            ("Authorization", true),
            ("X-Forwarded-For", true),
            ("proxy-authorization", true),
            ("Accept-Language", false),
            ("If-Match", false),
        ];
        for (name, expected) in cases {
            assert_eq!(is_reserved_header(name), expected, "{name}");
        }
    }
}
