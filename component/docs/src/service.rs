//! The tools as typed functions.

use crate::call::Call;
use crate::sources::learn::Learn;
use crate::sources::library::{Library, View};
use crate::target::Target;
use crate::tools::evidence::{self, Evidence};
use crate::tools::samples::{self, Samples};
use crate::tools::search::{self, Results};
use crate::tools::{compare, fetch, lookup};
use crate::workspace;
use interface::settings::DocsSettings;
use interface::tools::{
    CompareArguments, FetchArguments, LookupArguments, SamplesArguments, SearchArguments,
};
use mcp::auth::Caller;
use mcp::platform::Platform;
use mcp::tool::Failure;
use std::rc::Rc;

/// The documentation that a server offers, from all its sources.
pub struct Documentation {
    settings: DocsSettings,
    platform: Rc<dyn Platform>,
    library: Library,
    learn: Learn,
}

impl Documentation {
    /// Nothing is read or requested until a tool is called.
    pub fn new(settings: DocsSettings, platform: Rc<dyn Platform>, library: Library) -> Self {
        Self {
            learn: Learn::new(&settings, platform.clone()),
            settings,
            platform,
            library,
        }
    }

    /// The tools, over the sets that this caller may read. `endpoint_version` is the default version
    /// that the endpoint's URL set.
    pub fn for_caller(&self, caller: &Caller, endpoint_version: Option<&str>) -> Tools<'_> {
        let library = self.library.view(|set| {
            let roles = self.settings.set_roles.get(&set.name);
            roles.is_none_or(|roles| caller.has_any(roles))
        });
        Tools {
            documentation: self,
            library,
            endpoint_version: endpoint_version.map(String::from),
            is_paged: true,
        }
    }

    pub(crate) fn is_online(&self) -> bool {
        !self.settings.offline
    }
}

/// The tools, for one caller.
pub struct Tools<'a> {
    documentation: &'a Documentation,
    library: View<'a>,
    endpoint_version: Option<String>,
    is_paged: bool,
}

impl<'a> Tools<'a> {
    /// The same tools for a person, who reads a long reply whole.
    pub(crate) fn unpaged(mut self) -> Self {
        self.is_paged = false;
        self
    }

    /// Finds the passages that answer a query.
    pub fn search(&self, arguments: &SearchArguments) -> Result<Results, Failure> {
        let call = self.call(arguments.version.as_deref(), arguments.project.as_deref())?;
        search::run(&call, arguments)
    }

    /// Reads a page, or a part of one, as Markdown.
    pub fn fetch(&self, arguments: &FetchArguments) -> Result<String, Failure> {
        let call = self.call(arguments.version.as_deref(), arguments.project.as_deref())?;
        fetch::run(&call, arguments)
    }

    /// Describes a type or a member, as Markdown.
    pub fn lookup(&self, arguments: &LookupArguments) -> Result<String, Failure> {
        let call = self.call(arguments.version.as_deref(), arguments.project.as_deref())?;
        lookup::run(&call, arguments)
    }

    /// Finds whole blocks of code.
    pub fn samples(&self, arguments: &SamplesArguments) -> Result<Samples, Failure> {
        let call = self.call(arguments.version.as_deref(), arguments.project.as_deref())?;
        samples::run(&call, arguments)
    }

    /// Lists what differs between two versions of a package or of .NET, as Markdown.
    pub fn compare(&self, arguments: &CompareArguments) -> Result<String, Failure> {
        let call = self.call(None, arguments.project.as_deref())?;
        compare::run(&call, arguments)
    }

    /// What a search measures, for fitting the weights that it is scored by.
    pub fn evidence(&self, arguments: &SearchArguments) -> Result<Evidence, Failure> {
        evidence::run(
            &self.call(arguments.version.as_deref(), arguments.project.as_deref())?,
            arguments,
        )
    }

    /// `version` and `project` are the call's own arguments.
    pub(crate) fn call(
        &self,
        version: Option<&str>,
        project: Option<&str>,
    ) -> Result<Call<'a>, Failure> {
        let documentation = self.documentation;
        let asked = workspace::asked(documentation.settings.project.as_ref(), project)?;
        let mut target = Target::choose(
            version,
            self.endpoint_version.as_deref(),
            asked.project.as_deref(),
            self.library.newest_stable(),
        )?;
        if documentation.settings.project.is_none() || asked.is_ignored {
            target.note_no_workspace();
        }
        Ok(Call {
            settings: &documentation.settings,
            library: self.library.clone(),
            learn: &documentation.learn,
            target,
            members: asked.members,
            is_paged: self.is_paged,
            may_ask_learn: documentation.is_online(),
            now: documentation.platform.now().as_secs() as i64,
        })
    }
}
