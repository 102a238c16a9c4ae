//! For a search that names an API: its reference page, to put among the results.

use super::inherit::documented;
use super::name::Name;
use super::resolve::resolve;
use super::selection::Selector;
use super::sets::{Api, ApiSets};
use super::{link, packs};
use crate::call::Call;
use crate::origin::Origin;
use crate::text::shorten::shorten;
use index::dotnet::doc_id;
use index::format::api::ApiKind;
use index::format::manifest::Kind;
use index::text::camel_breaks;

/// A longer query is about a task, whichever APIs it mentions.
const MAX_QUERY_WORDS: usize = 6;
/// Where the page goes if the query has other words than the name.
const PLACE_AFTER_ARTICLES: usize = 2;
/// In bytes.
const MAX_SNIPPET: usize = 420;

/// A search result for an API's reference page.
pub struct Reference {
    /// Where among the results it belongs, from 0.
    pub place: usize,
    /// The API's name, kind and namespace.
    pub title: String,
    /// Its reference page.
    pub url: String,
    /// The summary and signature of its first overload.
    pub snippet: String,
    /// The kind of source that has it.
    pub origin: Origin,
    /// Its set, and how old that is.
    pub provenance: String,
}

/// The page of the API with the longest name in a query, if it surely names one.
pub fn reference(call: &Call, query: &str) -> Option<Reference> {
    if !call.library.sets().any(|set| set.kind == Kind::Api) {
        return None;
    }
    let words: Vec<_> = query.split_whitespace().collect();
    if words.len() > MAX_QUERY_WORDS {
        return None;
    }
    let sets = Selector::new(call, &call.target).merged().active;
    let is_one_word = words.len() == 1;
    let named = words.iter().filter_map(|word| {
        let api = only_meaning(&sets, word)?;
        (is_one_word || is_surely_code(word, &api)).then_some(api)
    });
    let api = named.max_by_key(|api| api.head.name.len())?;

    let entry = documented(&sets, &api).ok()?;
    let overload = entry.overloads.first()?;
    let description = format!("{} `{}`", overload.docs.summary, overload.signature);
    let head = &api.head;
    Some(Reference {
        place: if is_one_word { 0 } else { PLACE_AFTER_ARTICLES },
        title: format!("{} {} ({})", head.name, head.kind, head.namespace),
        url: link::url(&api),
        snippet: shorten(&description, MAX_SNIPPET),
        origin: Origin::Library,
        provenance: packs::provenance(call, api.set),
    })
}

/// The type or member that a word names, if it can be only one.
fn only_meaning<'a>(sets: &ApiSets<'a>, word: &str) -> Option<Api<'a>> {
    let name = Name::parse(word.trim_end_matches([',', '.']))?;
    let mut matches = resolve(sets, &name);
    let api = matches.pop()?;
    (matches.is_empty() && api.head.kind != ApiKind::Namespace).then_some(api)
}

/// In a longer query, only a compound or dotted name is surely code.
fn is_surely_code(word: &str, api: &Api) -> bool {
    let is_compound = || camel_breaks(&doc_id::display(&api.head.id, 1)) != 0;
    word.contains('.') || (api.is_type() && is_compound())
}
