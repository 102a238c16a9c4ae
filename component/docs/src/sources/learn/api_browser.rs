//! Learn's API browser, which matches names and not prose. It is not documented.

use super::client::{Client, Deadline};
use super::error::Error;
use super::json_api;
use crate::text::locale::ENGLISH;
use index::dotnet::urls;
use index::format::api::ApiKind;
use serde_json::Value;

/// One API that the browser lists.
pub struct ApiRow {
    /// Its full name, as C# writes it.
    pub name: String,
    /// Its reference page.
    pub url: String,
    /// Learn's word for its kind, in lower case. It may be one that [`ApiKind`] lacks.
    pub kind: String,
}

impl ApiRow {
    /// Whether it is a type, and not a member or a namespace.
    pub fn is_type(&self) -> bool {
        ApiKind::from_name(&self.kind).is_some_and(ApiKind::is_type)
    }

    fn read(result: &Value) -> Option<Self> {
        let name = result["displayName"].as_str()?;
        let url = match result["url"].as_str()? {
            whole if whole.contains("://") => whole.to_owned(),
            path => urls::on_learn(&format!("/{}", path.trim_start_matches('/'))),
        };
        if !urls::is_public(&url) {
            return None;
        }
        let kind = result["itemKind"].as_str().or(result["itemType"].as_str());
        Some(Self {
            name: name.into(),
            url,
            kind: kind.unwrap_or_default().to_lowercase(),
        })
    }
}

pub fn rows(client: &Client, name: &str, deadline: Deadline) -> Result<Vec<ApiRow>, Error> {
    let parameters = [
        ("api-version", "0.2"),
        ("search", name),
        ("locale", ENGLISH),
        ("$top", "25"),
    ];
    let get = json_api::request("/api/apibrowser/dotnet/search", &parameters);
    let fetched = client.get_all(vec![get], deadline).remove(0)?;
    let results = json_api::results(&fetched)?;
    Ok(results.iter().filter_map(ApiRow::read).collect())
}
