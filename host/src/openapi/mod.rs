//! Turns the chosen operations of an OpenAPI document into a catalog's tools.
//!
//! [`read`] understands the document. [`choose`] picks and names the operations, and [`tool`] makes each
//! into a definition, which clients see, and a route, which they do not:
//!
//! ```text
//! GET /orders/{id}, operationId getOrder    the tool getOrder, with the required argument id
//! ```

mod choose;
mod fetch;
mod read;
mod tool;

pub use fetch::fetch;
pub use read::Document;
pub use read::notes::reword;
pub use tool::DEPRECATED;

use crate::cli::Generate;
use crate::terminal;
use anyhow::{Context, Result};
use choose::Names;
use mcp::catalog::Catalog;
use read::Obstacle;
use std::fmt;
use tool::Conversion;

/// An operation that was chosen but cannot be a tool.
pub struct Skipped {
    label: String,
    obstacle: Obstacle,
}

impl fmt::Display for Skipped {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: {}", self.label, self.obstacle)
    }
}

/// Adds the operations that `options` choose, and returns those that cannot be tools. It warns of any that
/// the document gets wrong.
pub fn add_tools(
    document: &Document,
    options: &Generate,
    catalog: &mut Catalog,
) -> Result<Vec<Skipped>> {
    let public = choose::public_endpoints(document);
    let chosen = choose::chosen(&public, options)?;
    let names = Names::new(catalog.routes.keys(), &public);

    let mut skipped = Vec::new();
    for endpoint in chosen {
        let name = names.of(endpoint);
        let label = endpoint.label();
        let conversion = tool::convert(document, endpoint, &name, options);
        match conversion.with_context(|| label.clone())? {
            Conversion::Tool(tool) => {
                catalog.tools.push(tool.definition);
                catalog.routes.insert(name, tool.route);
            }
            Conversion::Skipped(obstacle) => skipped.push(Skipped { label, obstacle }),
            Conversion::Broken(fault) => terminal::warn(format_args!("skipped {label}: {fault:#}")),
        }
    }
    Ok(skipped)
}
