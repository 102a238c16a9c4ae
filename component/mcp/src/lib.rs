//! Everything between a caller and a tool: HTTP routes, both eras of MCP, authentication, the signed
//! catalog and the OpenAPI gateway. It knows no WASI and nothing of documentation.

pub mod audit;
pub mod auth;
pub mod catalog;
mod execute;
mod gateway;
pub mod platform;
mod routes;
pub mod rpc;
pub mod settings;
pub mod tool;
pub mod validate;

pub use gateway::rewrite_json;
pub use routes::{Request, Response};

use auth::Authenticator;
use catalog::{Catalog, Route};
use platform::Platform;
use serde_json::Value;
use settings::Settings;
use std::rc::Rc;
use tool::Tools;
use validate::Validator;

pub const SERVER_NAME: &str = "dotnet-docs";
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The largest message that is accepted, on any transport.
pub const MAX_MESSAGE: usize = 1 << 20;

/// One dispatcher for every transport. What it keeps between requests is only what it could rebuild.
pub struct Server {
    settings: Rc<Settings>,
    platform: Rc<dyn Platform>,
    built_in: Rc<dyn Tools>,
    tools: Vec<Listed>,
    /// The signed catalog's manifest, signature and digest.
    seal: Option<(catalog::Seal, String)>,
    authenticator: Authenticator,
}

/// A tool that is served.
struct Listed {
    name: String,
    definition: Value,
    /// The definition as JSON, since `tools/list` is the commonest request.
    json: String,
    route: Route,
    validator: Validator,
}

impl Server {
    /// Fails if the settings name a catalog that its key does not vouch for.
    pub fn new(
        mut settings: Settings,
        platform: Rc<dyn Platform>,
        built_in: Rc<dyn Tools>,
    ) -> Result<Self, catalog::Error> {
        let (mut catalog, seal) = match settings.catalog.take() {
            Some(signed) => {
                let seal = signed.catalog.verify(&signed.public_key)?;
                let digest = seal.digest();
                (signed.catalog, Some((seal, digest)))
            }
            None => (Catalog::of_built_in(built_in.definitions()), None),
        };
        let listed = |definition: Value| {
            let name = catalog::name_of(&definition).to_owned();
            let route = catalog.routes.remove(&name).unwrap_or_default();
            Listed {
                name,
                json: definition.to_string(),
                definition,
                route,
                validator: Validator::default(),
            }
        };
        let tools = catalog.tools.into_iter().map(listed).collect();
        Ok(Self {
            settings: Rc::new(settings),
            platform,
            built_in,
            tools,
            seal,
            authenticator: Authenticator::default(),
        })
    }

    fn visible_to<'a>(&'a self, caller: &'a auth::Caller) -> impl Iterator<Item = &'a Listed> {
        self.tools
            .iter()
            .filter(|tool| caller.has_any(&tool.route.roles))
    }
}

pub fn hex(bytes: &[u8]) -> String {
    bytes
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .filter_map(|digit| char::from_digit(digit.into(), 16))
        .collect()
}

/// A SHA-256 digest, as `sha256:` and hex digits.
pub fn digest(bytes: &[u8]) -> String {
    use sha2::Digest;
    format!("sha256:{}", hex(&sha2::Sha256::digest(bytes)))
}
