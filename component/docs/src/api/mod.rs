//! `lookup_dotnet_api`: chooses the sets that fit the version, resolves the name, and asks Learn for
//! what the library lacks.

mod live;
mod name;
mod resolve;
mod show;

use crate::fetch::Document;
use crate::library::{View, provenance};
use crate::version::{Target, Version};
use crate::{Call, Failure, Hit, checked, learn, paging, snippet, unreadable};
use index::api::segments;
use index::manifest::{Kind, Set};
use index::urls::{self, LEARN};
use index::{doc_id, file};
use name::Name;
use resolve::{Match, Resolver};
use std::cmp::Reverse;

/// Where the library's own page of any API can be fetched, whatever Learn would say.
const OWN_URL: &str = "docs://api/";
const MAX_CANDIDATES: usize = 25;

/// The slug of the API that a page's key is for.
pub fn id_in(key: &str, library: &View) -> Option<String> {
    let on_learn = format!("{LEARN}/dotnet/api/");
    let own = library
        .sets()
        .filter(|set| set.kind == Kind::Api)
        .map(|set| urls::key(&set.base_url));
    own.chain([on_learn, OWN_URL.into()])
        .find_map(|base| Some(key.strip_prefix(&base)?.trim_end_matches('/').to_owned()))
}

/// The version of .NET that a set is the reference pack of.
fn pack_version(set: &Set) -> Option<Version> {
    Version::parse(
        &set.package
            .as_ref()
            .filter(|package| package.shared_framework)?
            .framework,
    )
}

fn package_id(set: &Set) -> Option<String> {
    set.package
        .as_ref()
        .map(|package| package.id.to_lowercase())
}

/// The sets that a project of this version would compile against, and the rest, newest first.
fn resolvers<'a>(library: &View<'a>, version: Version) -> (Resolver<'a>, Resolver<'a>) {
    let mut sets: Vec<_> = library.apis().collect();
    sets.sort_by_cached_key(|(set, _)| {
        let package = set.package.clone().unwrap_or_default();
        let distance = pack_version(set).map(|own| {
            (
                own.family != version.family,
                own != version,
                own.major.abs_diff(version.major),
            )
        });
        (
            !package.from_project,
            distance,
            Reverse(package.precedence()),
        )
    });
    let nearest = sets.iter().find_map(|(set, _)| pack_version(set));
    let (mut active, mut others) = (Resolver::default(), Resolver::default());
    for (set, api) in sets {
        let is_outranked = active
            .0
            .iter()
            .any(|(chosen, _)| package_id(chosen) == package_id(set));
        let is_other_family = pack_version(set)
            .zip(nearest)
            .is_some_and(|(own, nearest)| own.family != nearest.family);
        if is_outranked || is_other_family {
            &mut others
        } else {
            &mut active
        }
        .0
        .push((set, api));
    }
    others.0.sort_by_key(|(set, _)| Reverse(pack_version(set)));
    (active, others)
}

/// The warning for an API that only the sets of other versions have.
fn not_available(name: &str, found: &Match, active: &Resolver, version: Version) -> String {
    let own = active
        .0
        .iter()
        .find(|(set, _)| package_id(set) == package_id(found.set));
    let own = own.map_or(version.to_string(), |(set, _)| show::package(set));
    format!(
        "NOT AVAILABLE in {own}: `{name}` is missing there. This is from {}.",
        show::package(found.set)
    )
}

fn candidates(intro: &str, mut lines: Vec<String>) -> String {
    let more = lines.len().saturating_sub(MAX_CANDIDATES);
    lines.truncate(MAX_CANDIDATES);
    lines.extend(
        (more > 0).then(|| format!("And {more} more. Give the type or the namespace too.")),
    );
    format!(
        "{intro} Look up the one that you mean by its full name.\n\n{}\n",
        lines.join("\n")
    )
}

fn candidate_lines(matches: &mut [Match]) -> Vec<String> {
    matches.sort_by_key(|found| {
        (
            !found.head.namespace.starts_with("System") && found.head.extends.is_empty(),
            found.head.id.len(),
        )
    });
    let line = |Match { set, head, .. }: &Match| {
        let name = if head.kind == "namespace" || head.namespace.is_empty() {
            head.name.clone()
        } else {
            format!("{}.{}", head.namespace, head.name)
        };
        let extends = head.extends.first().map_or(String::new(), |id| {
            format!(", extends {}", doc_id::display(id, 1))
        });
        format!(
            "- `{name}` ({}{extends}): {}",
            head.kind,
            show::url(set, head)
        )
    };
    matches.iter().map(line).collect()
}

impl<'a> Call<'a> {
    pub fn lookup(&self, written: &str) -> Result<String, Failure> {
        let written = checked("name", written)?;
        let name = Name::parse(written).ok_or_else(|| {
            Failure::Invalid(format!("`{written:.100}` is not an API name. Write one like HttpClient or List<T>.Sort, or use search_dotnet_docs."))
        })?;
        let (version, dotted) = (self.target.version, name.dotted());
        let (active, others) = resolvers(&self.library, version);
        let mut notes = self.library.faults();
        let mut matches = active.resolve(&name);
        let has_pack = active
            .0
            .iter()
            .any(|(set, _)| pack_version(set) == Some(version));
        if matches.is_empty() {
            matches = others.resolve(&name);
            notes.extend(
                matches
                    .first()
                    .map(|found| not_available(&dotted, found, &active, version)),
            );
        }
        let lacks_version = !has_pack
            && self.target.is_chosen
            && matches
                .first()
                .is_some_and(|found| pack_version(found.set).is_some());
        let mut learn_fault = None;
        let wants_learn = (matches.is_empty() || lacks_version) && self.may_ask_learn;
        let is_withheld = wants_learn && matches.len() != 1 && !self.may_send(written, &name);
        if wants_learn && !is_withheld {
            let wait = if active.0.is_empty() {
                learn::FULL_WAIT / 2
            } else {
                2 * learn::SHORT_WAIT
            };
            match self.lookup_on_learn(&name, matches.first().filter(|_| matches.len() == 1), wait)
            {
                Ok(Some(reply)) => return Ok(reply),
                Ok(None) => {}
                Err(error) => learn_fault = Some(error),
            }
        }
        if matches.is_empty() {
            matches = active.resolve_misspelt(&name);
            notes.push(if is_withheld {
                format!("`{dotted}` is not in the library, and was not sent to Microsoft Learn, since it is not known to be a public name. This is the nearest spelling.")
            } else {
                format!("No API is named `{dotted}`. This is the nearest spelling.")
            });
        }
        match &mut matches[..] {
            [] if is_withheld => Err(Failure::Unavailable(format!(
                "`{dotted}` could not be checked: the library lacks it, and it was not sent to Microsoft Learn, since it is not known to be a public name."
            ))),
            [] => Err(Failure::Unavailable(
                match learn_fault.filter(|_| active.owners(&name).is_empty()) {
                    Some(error) => format!(
                        "`{dotted}` could not be checked: the library lacks it, and Microsoft Learn failed: {error}. Try again later, or use search_dotnet_docs."
                    ),
                    None => self.unknown(&name, &active),
                },
            )),
            [found] => {
                let mut document = self
                    .api_page(found, [&active, &others], &self.target)
                    .map_err(unreadable)?;
                document.notes.splice(..0, notes);
                self.first_part(
                    &document,
                    &format!("`url` {OWN_URL}{}", show::slug(&found.head.id)),
                )
            }
            several => {
                let intro = [
                    vec![self.target.note()],
                    notes,
                    vec![format!("`{dotted}` could be any of these.")],
                ]
                .concat()
                .join("\n");
                Ok(candidates(&intro, candidate_lines(several)))
            }
        }
    }

    /// `url` says how to fetch the rest.
    fn first_part(&self, document: &Document, url: &str) -> Result<String, Failure> {
        let version = if self.target.is_argument {
            "the same `version`, "
        } else {
            ""
        };
        paging::reply(
            &document.header(&self.target),
            &document.markdown,
            1,
            &format!("{version}{url}"),
        )
    }

    fn unknown(&self, name: &Name, active: &Resolver) -> String {
        let (dotted, version) = (name.dotted(), self.target.version);
        let mut message = match (&active.owners(name)[..], name.parts.last()) {
            ([owner], Some(member)) => format!(
                "`{}` has no member `{}` in {}. Look up the type to see its members.",
                owner.head.name,
                member.text,
                show::package(owner.set)
            ),
            _ if active.0.is_empty() && !self.may_ask_learn => {
                format!(
                    "`{dotted}` cannot be looked up: this server is offline, and its library has no API reference. The user can add the SDK's with `dotnet-docs index sync sdk`."
                )
            }
            _ => format!(
                "No API named `{dotted}` was found for {version}. Do not assume that it exists. If it is from a NuGet package, add the package and run `dotnet restore`; else try search_dotnet_docs with what it should do."
            ),
        };
        if self.library.is_indexing() {
            message +=
                " The project's packages are still being indexed, so try again in a few seconds.";
        }
        self.library
            .faults()
            .iter()
            .for_each(|fault| message += &format!(" {fault}"));
        message
    }

    fn api_page(
        &self,
        found: &Match,
        [active, others]: [&Resolver; 2],
        target: &Target,
    ) -> file::Result<Document> {
        let (mut entry, mut notes, mut later) = (active.documented(found)?, Vec::new(), Vec::new());
        let undescribed = entry
            .members
            .iter_mut()
            .filter(|member| member.summary.is_empty());
        for member in undescribed.take(show::MAX_DESCRIBED_MEMBERS) {
            if let Some(own) = active.by_id(&format!("{}.{}", found.head.id, member.name)) {
                member.summary = active
                    .documented(&own)?
                    .overloads
                    .pop()
                    .unwrap_or_default()
                    .docs
                    .summary;
            }
        }
        if let Some(own) = pack_version(found.set) {
            if own != target.version
                && target.is_chosen
                && !self
                    .library
                    .sets()
                    .any(|set| pack_version(set) == Some(target.version))
            {
                notes.push(format!(
                    "The library has no reference pack for {}, so this is from {own} and may differ.",
                    target.version
                ));
            }
            let newer = Resolver(
                others
                    .0
                    .iter()
                    .filter(|(set, _)| pack_version(set) > Some(own))
                    .copied()
                    .collect(),
            );
            if let Some(newer) = newer.by_id(&found.head.id) {
                let added = newer
                    .entry()?
                    .overloads
                    .into_iter()
                    .filter(|new| !entry.overloads.iter().any(|old| old.doc_id == new.doc_id));
                later.extend(added.map(|overload| (show::package(newer.set), overload)));
            }
        }
        if entry
            .overloads
            .iter()
            .any(|overload| overload.obsolete.is_some())
        {
            let all = entry
                .overloads
                .iter()
                .all(|overload| overload.obsolete.is_some());
            notes.push(format!(
                "{} obsolete in {}.",
                if all { "It is" } else { "Some overloads are" },
                show::package(found.set)
            ));
        }
        let namesakes: Vec<_> = active
            .namesakes(found)
            .iter()
            .take(6)
            .map(|other| format!("`{}`", other.head.name))
            .collect();
        if !namesakes.is_empty() {
            notes.push(format!(
                "More overloads, inherited or as extension methods: {}.",
                namesakes.join(", ")
            ));
        }
        let markdown = show::page(found.set, &entry, &later);
        Ok(Document {
            url: show::url(found.set, &found.head),
            markdown,
            provenance: provenance(found.set, self.now()),
            notes,
        })
    }

    /// The library's page for the last segment of a reference URL.
    pub(crate) fn api_by_id(&self, slug: &str, target: &Target) -> Option<Document> {
        let (active, others) = resolvers(&self.library, target.version);
        let names = segments(&show::id_of(slug));
        let find = |sets: &Resolver<'a>| {
            sets.ending_in(&names)
                .into_iter()
                .find(|found| show::slug(&found.head.id) == slug)
        };
        let (found, is_available) = find(&active)
            .map(|found| (found, true))
            .or_else(|| Some((find(&others)?, false)))?;
        let mut document = self.api_page(&found, [&active, &others], target).ok()?;
        if !is_available {
            document.notes.insert(
                0,
                not_available(&found.head.name, &found, &active, target.version),
            );
        }
        Some(document)
    }

    /// For a search that names an API: its reference page, and the place among the results to give it.
    pub(crate) fn reference_hit(&self, query: &str) -> Option<(usize, Hit)> {
        self.library.sets().find(|set| set.kind == Kind::Api)?;
        let (active, _) = resolvers(&self.library, self.target.version);
        let words: Vec<_> = query.split_whitespace().collect();
        let resolve = |word: &&str| match &active
            .resolve(&Name::parse(word.trim_end_matches([',', '.']))?)[..]
        {
            // In a longer query, only a compound or dotted name is surely code.
            [found]
                if found.head.kind != "namespace"
                    && (words.len() == 1
                        || word.contains('.')
                        || (found.is_type()
                            && index::text::camel_breaks(&doc_id::display(&found.head.id, 1))
                                != 0)) =>
            {
                Some(found.clone())
            }
            _ => None,
        };
        let found = words
            .iter()
            .filter(|_| words.len() <= 6)
            .filter_map(resolve)
            .max_by_key(|found| found.head.name.len())?;
        let overload = active
            .documented(&found)
            .ok()?
            .overloads
            .into_iter()
            .next()?;
        let hit = Hit {
            title: format!(
                "{} {} ({})",
                found.head.name, found.head.kind, found.head.namespace
            ),
            url: show::url(found.set, &found.head),
            snippet: snippet::shorten(
                &format!("{} `{}`", overload.docs.summary, overload.signature),
                420,
            ),
            source: "library".into(),
            provenance: provenance(found.set, self.now()),
            ..Hit::default()
        };
        Some((if words.len() == 1 { 0 } else { 2 }, hit))
    }
}
