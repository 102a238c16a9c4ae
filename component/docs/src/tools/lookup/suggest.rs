//! Finds what a name that resolves to nothing may have been meant for.
//!
//! ```text
//! app.UseRateLimiting      UseRateLimiter                    another form of the last word
//! List<T>.AddAll           List<T>.Add, List<T>.AddRange     the type's members that share words
//! System.Text.Regex        RegularExpressions.Regex          the same name in another place
//! ```

use super::name::{CONSTRUCTOR, Name};
use super::render::capitalised;
use super::resolve::{owners, resolve};
use super::sets::{Api, ApiSets};
use super::spelling::resolve_misspelt;
use index::format::api::ApiKind;

const MAX_SUGGESTIONS: usize = 5;
/// Endings in which the forms of one name differ. Of two that fit, the first is taken off.
const ENDINGS: [&str; 9] = ["async", "ation", "ing", "ion", "er", "or", "ed", "s", "e"];
const MIN_STEM: usize = 3;
/// The share of two names' words that must be common to them, in percent.
const MIN_LIKENESS: usize = 50;

/// What the name resolves to if its capitals, its type arguments or a slip of typing are forgiven.
pub fn nearest<'a>(sets: &ApiSets<'a>, name: &Name) -> Vec<Api<'a>> {
    let mut plain = name.clone();
    for part in &mut plain.parts {
        part.arity = None;
    }
    let matches = resolve(sets, &plain);
    if matches.is_empty() {
        resolve_misspelt(sets, name)
    } else {
        matches
    }
}

/// The full names of a few APIs that are like this one, the likeliest first.
pub fn similar(sets: &ApiSets, name: &Name) -> Vec<String> {
    if name.last().text == CONSTRUCTOR {
        return Vec::new();
    }
    let mut found = other_forms(sets, name);
    found.extend(like_members(sets, name));
    let mut namesakes = sets.ending_in(&[name.last().text.to_lowercase()]);
    namesakes.retain(|api| api.head.kind != ApiKind::Namespace);
    namesakes.sort_by_key(|api| {
        (
            !api.is_type(),
            api.head.extends.is_empty(),
            api.head.id.len(),
        )
    });
    found.extend(namesakes.iter().map(Api::full_name));

    let mut names = Vec::new();
    for name in found {
        if names.len() < MAX_SUGGESTIONS && !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

fn other_forms(sets: &ApiSets, name: &Name) -> Vec<String> {
    let written = name.last().text.to_lowercase();
    let root = stem(&written);
    let mut forms = vec![root.to_owned(), format!("{written}async")];
    forms.extend(ENDINGS.iter().map(|ending| format!("{root}{ending}")));

    let mut found = Vec::new();
    for form in forms.iter().filter(|form| **form != written) {
        let mut changed = name.clone();
        changed.parts[name.parts.len() - 1].text = capitalised(form);
        found.extend(resolve(sets, &changed).iter().map(Api::full_name));
    }
    found
}

/// The members of the name's type, its own or not, that share words with it.
fn like_members(sets: &ApiSets, name: &Name) -> Vec<String> {
    let Some(owner) = owners(sets, name).into_iter().next() else {
        return Vec::new();
    };
    let mut members = Vec::new();
    for id in sets.receivers(&owner) {
        let entry = sets.by_id(&id).and_then(|api| api.entry().ok());
        let declared = entry.into_iter().flat_map(|entry| entry.members);
        members.extend(declared.map(|member| member.name));
        members.extend(
            sets.extending(&id)
                .iter()
                .map(|api| api.own_name().to_owned()),
        );
    }
    let written = &name.last().text;
    members.retain(|member| member != written && likeness(written, member) >= MIN_LIKENESS);
    members.sort_by_cached_key(|member| std::cmp::Reverse(likeness(written, member)));
    let qualified = |member: &String| format!("{}.{member}", owner.head.name);
    members.iter().map(qualified).collect()
}

/// The share of their words that two names have in common, in percent.
fn likeness(one: &str, other: &str) -> usize {
    let one = words(one);
    let other = words(other);
    let common = one.iter().filter(|word| other.contains(word)).count();
    200 * common / (one.len() + other.len()).max(1)
}

/// The stems of the words that a name's capitals begin.
fn words(name: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    for c in name.chars() {
        match words.last_mut() {
            Some(word) if !c.is_uppercase() => word.push(c),
            _ => words.push(c.to_lowercase().collect()),
        }
    }
    words.iter().map(|word| stem(word).to_owned()).collect()
}

fn stem(word: &str) -> &str {
    let mut stems = ENDINGS
        .iter()
        .filter_map(|ending| word.strip_suffix(ending));
    stems.find(|stem| stem.len() >= MIN_STEM).unwrap_or(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_alike_by_the_stems_of_their_words() {
        for (one, other, percent) in [
            ("UseRateLimiting", "UseRateLimiter", 100),
            ("AddAll", "AddRange", 50),
            ("AddAll", "Add", 66),
            ("Polish", "Spin", 0),
        ] {
            assert_eq!(likeness(one, other), percent, "{one} {other}");
        }
    }
}
