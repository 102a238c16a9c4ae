//! Makes the card by which a search finds an API: the stems of its name, twice, of its type's name, and of
//! the start of its summary. `data/everyday.txt` gives its standing, and other words for its name.

use crate::format::api::{ApiKind, Card, Entry, Standing};
use crate::text;
use fnv::{FnvHashMap, FnvHashSet};
use std::cell::RefCell;
use std::sync::LazyLock;

/// What an API does is said within this many words.
const SUMMARY_WORDS: usize = 32;
/// The stems of no more words than this are kept by one thread.
const MAX_REMEMBERED: usize = 50_000;
/// A namespace with such a part is not meant for applications.
const INFRASTRUCTURE: [&str; 2] = ["Internal", "Infrastructure"];

static EVERYDAY: LazyLock<Everyday> =
    LazyLock::new(|| Everyday::parse(include_str!("../../data/everyday.txt")));

thread_local! {
    /// Each word's stems, with a space after each. Stemming every word afresh would slow the indexing.
    static REMEMBERED: RefCell<FnvHashMap<String, String>> = RefCell::default();
}

#[derive(Default)]
struct Everyday {
    namespaces: FnvHashSet<&'static str>,
    /// From a full name without arities to the other words for it.
    apis: FnvHashMap<String, &'static str>,
}

impl Everyday {
    fn parse(list: &'static str) -> Self {
        let mut everyday = Self::default();
        let mut namespace = "";
        for line in list.lines().filter(|line| !line.starts_with("//")) {
            if let Some(name) = line.strip_prefix("# ") {
                namespace = name;
                everyday.namespaces.insert(name);
                continue;
            }
            let mut owner = namespace.to_owned();
            for (place, (name, words)) in items(line).into_iter().enumerate() {
                let full_name = format!("{owner}.{name}");
                if place == 0 {
                    owner.clone_from(&full_name);
                }
                everyday.apis.insert(full_name, words);
            }
        }
        everyday
    }
}

/// The names in a line such as `Path Combine(join parts)`, each with what its brackets hold.
fn items(line: &str) -> Vec<(&str, &str)> {
    let mut items = Vec::new();
    for run in line.split(')') {
        let (names, words) = run.split_once('(').unwrap_or((run, ""));
        let mut names = names.split_whitespace().peekable();
        while let Some(name) = names.next() {
            let is_last = names.peek().is_none();
            items.push((name, if is_last { words } else { "" }));
        }
    }
    items
}

/// The stems of a word and of its camel-case parts, as cards have them. A stop word has none.
pub fn card_stems(word: &str) -> Vec<String> {
    let parts = text::parts(word, text::camel_breaks(word));
    let folded = [word].into_iter().chain(parts).map(text::fold);
    let telling = folded.filter(|word| !text::is_stop_word(word));
    telling.map(|word| text::stem(&word)).collect()
}

/// An entry's card. There is none for what its type stands for, such as a constructor, nor for a member
/// that says nothing of itself, unless it extends another type.
pub fn card(entry: &Entry) -> Option<Card> {
    let head = &entry.head;
    if matches!(
        head.kind,
        ApiKind::Namespace | ApiKind::Constructor | ApiKind::Operator
    ) {
        return None;
    }
    let mut summaries = entry.overloads.iter().map(|own| own.docs.summary.as_str());
    let summary = summaries.find(|summary| !summary.is_empty());
    if summary.is_none() && !head.is_type() && head.extends.is_empty() {
        return None;
    }

    let full_name = without_arities(&head.id);
    let (owner, name) = full_name
        .rsplit_once('.')
        .unwrap_or(("", full_name.as_str()));
    let other_words = EVERYDAY.apis.get(&full_name).copied();
    let type_name = owner.rsplit('.').next().filter(|_| !head.is_type());

    let of_name = stems_of([name, other_words.unwrap_or_default()]);
    let of_type = stems_of(type_name);
    let of_summary = stems_of(start_of(summary.unwrap_or_default()));
    let mut stems = Vec::new();
    for field in [&of_name, &of_name, &of_type, &of_summary] {
        let mut own: Vec<_> = field.split_ascii_whitespace().collect();
        own.sort_unstable();
        own.dedup();
        stems.append(&mut own);
    }
    stems.sort_unstable();
    Some(Card {
        standing: standing(entry, owner, other_words.is_some()),
        stems: stems.join(" "),
    })
}

fn without_arities(id: &str) -> String {
    let names = id.split('.').filter_map(|name| name.split('`').next());
    names.collect::<Vec<_>>().join(".")
}

/// The first words of Markdown, without the targets of its links.
fn start_of(summary: &str) -> impl Iterator<Item = &str> {
    let words = summary.split_whitespace().take(SUMMARY_WORDS);
    words.map(|word| word.split_once(']').map_or(word, |(label, _)| label))
}

/// The stems of these texts, with a space after each.
fn stems_of<'t>(texts: impl IntoIterator<Item = &'t str>) -> String {
    REMEMBERED.with_borrow_mut(|remembered| {
        if remembered.len() > MAX_REMEMBERED {
            remembered.clear();
        }
        let mut stems = String::new();
        for word in texts.into_iter().flat_map(text::words) {
            if let Some(known) = remembered.get(word) {
                stems.push_str(known);
                continue;
            }
            let own = card_stems(word).join(" ") + " ";
            stems.push_str(&own);
            remembered.insert(word.to_owned(), own);
        }
        stems
    })
}

fn standing(entry: &Entry, owner: &str, is_listed: bool) -> Standing {
    let namespace = entry.head.namespace.as_str();
    let is_obsolete = entry.overloads.iter().all(|own| own.obsolete().is_some());
    let mut parts = namespace.split('.');
    if is_obsolete || parts.any(|part| INFRASTRUCTURE.contains(&part)) {
        Standing::Avoided
    } else if is_listed {
        Standing::Everyday
    } else if EVERYDAY.apis.contains_key(owner) {
        Standing::OfEverydayType
    } else if EVERYDAY.namespaces.contains(namespace) {
        Standing::InEverydayNamespace
    } else {
        Standing::Ordinary
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::api::Overload;

    fn method(namespace: &str, name: &str, summary: &str) -> Entry {
        let mut overload = Overload::default();
        overload.docs.summary = summary.into();
        let mut entry = Entry::default();
        entry.head.id = format!("{namespace}.{name}");
        entry.head.namespace = namespace.into();
        entry.head.kind = ApiKind::Method;
        entry.overloads.push(overload);
        entry
    }

    #[test]
    fn brackets_belong_to_the_name_before_them() {
        let expected = [("Path", ""), ("Combine", "join parts"), ("Join", "")];
        assert_eq!(items("Path Combine(join parts) Join"), expected);
    }

    #[test]
    fn a_name_counts_twice_and_a_links_target_not_at_all() {
        let entry = method(
            "A",
            "Crane`1.Lift",
            "Lifts the [load](https://example.com).",
        );
        assert_eq!(card(&entry).unwrap().stems, "crane lift lift lift load");
        assert!(card(&method("A", "Crane.Lift", "")).is_none());
    }

    #[test]
    fn standing_comes_from_the_member_its_type_or_its_namespace() {
        let generic = "System.Collections.Generic";
        for (namespace, name, expected) in [
            (generic, "List`1.AddRange", Standing::Everyday),
            (generic, "List`1.TrimExcess", Standing::OfEverydayType),
            (generic, "IList`1.Insert", Standing::InEverydayNamespace),
            ("Contoso", "Crane.Lift", Standing::Ordinary),
            ("Contoso.Internal", "Crane.Lift", Standing::Avoided),
        ] {
            let card = card(&method(namespace, name, "Works.")).unwrap();
            assert_eq!(card.standing, expected, "{name}");
        }
    }
}
