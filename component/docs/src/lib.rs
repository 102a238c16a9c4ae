//! The four documentation tools. It knows no WASI: the network and the library's bytes are passed in.

mod api;
mod fetch;
mod learn;
mod library;
mod paging;
mod privacy;
mod query;
mod rank;
mod samples;
pub mod scope;
mod search;
mod snippet;
mod sources;
mod tools;
pub mod version;

pub use library::Library;
pub use mcp::tool::Failure;
pub use samples::{Sample, Samples};
pub use search::{Hit, Results};

use learn::Learn;
use library::View;
use mcp::auth::Caller;
use mcp::platform::Platform;
use mcp::settings;
use std::rc::Rc;
use version::Target;

pub const MAX_TOP: u32 = 20;
/// The most characters in a query, a name, a URL or a section.
pub const MAX_TEXT: usize = 2000;

pub struct Docs {
    settings: settings::Docs,
    platform: Rc<dyn Platform>,
    library: Library,
    learn: Learn,
}

/// What to search for, in pages or in samples.
#[derive(Default, serde::Deserialize)]
pub struct Question {
    pub query: String,
    pub top: Option<u32>,
    pub scope: Option<String>,
}

/// One call: what its caller may read, and the version that its answer should fit.
#[derive(Clone)]
pub struct Call<'a> {
    docs: &'a Docs,
    library: View<'a>,
    target: Target,
    may_ask_learn: bool,
}

impl Docs {
    pub fn new(settings: settings::Docs, platform: Rc<dyn Platform>, library: Library) -> Self {
        Self {
            learn: Learn::new(&settings, platform.clone()),
            settings,
            platform,
            library,
        }
    }

    /// `version` is the call's argument, and `endpoint_version` the one in the endpoint's URL.
    pub fn call(
        &self,
        caller: &Caller,
        version: Option<&str>,
        endpoint_version: Option<&str>,
    ) -> Result<Call<'_>, Failure> {
        let library = self.library.view(|set| {
            self.settings
                .set_roles
                .get(&set.name)
                .is_none_or(|roles| caller.has_any(roles))
        });
        let asked = [
            (version, "the `version` argument"),
            (endpoint_version, "the endpoint's `version`"),
        ];
        let target = Target::choose(
            &asked,
            self.settings.project.as_ref(),
            library.newest_stable(),
        )?;
        Ok(Call {
            docs: self,
            library,
            target,
            may_ask_learn: !self.settings.offline,
        })
    }
}

impl Call<'_> {
    fn now(&self) -> i64 {
        self.docs.platform.now().as_secs() as i64
    }
}

fn checked<'a>(name: &str, text: &'a str) -> Result<&'a str, Failure> {
    match text.trim() {
        "" => Err(Failure::Invalid(format!("The argument `{name}` is empty."))),
        text if text.chars().count() > MAX_TEXT => Err(Failure::Invalid(format!(
            "The argument `{name}` is longer than {MAX_TEXT} characters."
        ))),
        text => Ok(text),
    }
}

fn unreadable(error: index::file::Error) -> Failure {
    Failure::Unavailable(format!("A set of the library could not be read: {error}."))
}
