//! Finds the APIs that a name may mean, in some sets.

use super::name::{Name, Part, lower};
use index::api::{ApiSet, Docs, Entry, Head, Overload, segments};
use index::file::Span;
use index::manifest::Set;

const MAX_ANCESTORS: usize = 64;

#[derive(Clone)]
pub struct Match<'a> {
    pub set: &'a Set,
    pub head: Head,
    api: &'a ApiSet,
    span: Span,
}

impl Match<'_> {
    pub fn entry(&self) -> index::file::Result<Entry> {
        self.api.entry(self.span)
    }

    pub fn is_type(&self) -> bool {
        self.head.is_type()
    }
}

#[derive(Default)]
pub struct Resolver<'a>(pub Vec<(&'a Set, &'a ApiSet)>);

/// Keeps the matches that pass, unless none does.
pub fn prefer<T>(matches: &mut Vec<T>, test: impl Fn(&T) -> bool) {
    if matches.iter().any(&test) {
        matches.retain(test);
    }
}

/// Each name in an ID, last first, with its generic arity.
fn names(id: &str) -> impl Iterator<Item = (&str, usize)> {
    id.rsplit('.').map(|name| {
        name.split_once('`').map_or((name, 0), |(name, arity)| {
            (name, arity.parse().unwrap_or(0))
        })
    })
}

/// Whether an ID has as many type parameters as each part was written with.
pub fn fits_arity(id: &str, is_type: bool, parts: &[Part]) -> bool {
    parts
        .iter()
        .rev()
        .zip(names(id))
        .enumerate()
        .all(|(from_end, (part, (_, arity)))| {
            // A method's own arity is no part of its ID.
            part.arity
                .is_none_or(|written| written == arity || (arity == 0 && !is_type && from_end == 0))
        })
}

/// `Task` is not `Task<T>`, though `List` is `List<T>` for want of another.
pub fn drop_generic_twins<T>(matches: &mut Vec<T>, id: impl Fn(&T) -> &str) {
    let plain: Vec<_> = matches
        .iter()
        .map(&id)
        .filter(|id| !id.contains('`'))
        .map(segments)
        .collect();
    matches.retain(|found| !id(found).contains('`') || !plain.contains(&segments(id(found))));
}

impl<'a> Resolver<'a> {
    pub fn ending_in(&self, segments: &[String]) -> Vec<Match<'a>> {
        let in_set = |&(set, api): &(&'a Set, &'a ApiSet)| {
            api.ending_in(segments)
                .unwrap_or_default()
                .into_iter()
                .map(move |(head, span)| Match {
                    set,
                    head,
                    api,
                    span,
                })
        };
        let mut matches: Vec<_> = self.0.iter().flat_map(in_set).collect();
        // The sort is stable, so of one API in several sets the first set's is kept.
        matches.sort_by(|a, b| a.head.id.cmp(&b.head.id));
        matches.dedup_by(|later, first| later.head.id == first.head.id);
        matches
    }

    pub fn by_id(&self, id: &str) -> Option<Match<'a>> {
        self.ending_in(&segments(id))
            .into_iter()
            .find(|found| found.head.id == id)
    }

    /// The APIs whose names end in these parts, narrowed by all that the spelling tells.
    fn spelt(&self, parts: &[Part], is_owner: bool) -> Vec<Match<'a>> {
        let mut matches = self.ending_in(&lower(parts));
        matches.retain(|found| !is_owner || found.is_type());
        prefer(&mut matches, |found| {
            fits_arity(&found.head.id, found.is_type(), parts)
        });
        prefer(&mut matches, |found| {
            parts
                .iter()
                .rev()
                .zip(names(&found.head.id))
                .all(|(part, (name, _))| part.text == name)
        });
        prefer(&mut matches, |found| {
            names(&found.head.id).count() == parts.len()
        });
        prefer(&mut matches, |found| found.head.kind != "namespace");
        prefer(&mut matches, |found| {
            found.head.name.split('.').count() <= parts.len()
        });
        drop_generic_twins(&mut matches, |found| &found.head.id);
        matches
    }

    /// The IDs of a type, then of all that it derives from or implements, nearest first.
    fn ancestry(&self, owner: &Match) -> Vec<String> {
        let (mut ids, mut at) = (vec![owner.head.id.clone()], 0);
        while let Some(id) = ids.get(at).filter(|_| at < MAX_ANCESTORS) {
            let bases = self
                .by_id(id)
                .and_then(|found| found.entry().ok())
                .map(|entry| entry.bases)
                .unwrap_or_default();
            let new: Vec<_> = bases
                .into_iter()
                .filter(|base| !ids.contains(base))
                .collect();
            ids.extend(new);
            at += 1;
        }
        ids
    }

    /// The members of this name that a type inherits, or else that extend it.
    fn member_of(&self, owner: &Match, named: &[Match<'a>]) -> Vec<Match<'a>> {
        let ancestry = self.ancestry(owner);
        let declared_by = |id: &String| {
            named.iter().find(|found| {
                found.head.kind != "constructor"
                    && found
                        .head
                        .id
                        .rsplit_once('.')
                        .is_some_and(|(of, _)| of == id)
            })
        };
        let extending = |id: &String| {
            Some(
                named
                    .iter()
                    .filter(|found| found.head.extends.contains(id))
                    .cloned()
                    .collect::<Vec<_>>(),
            )
            .filter(|found| !found.is_empty())
        };
        ancestry
            .iter()
            .find_map(declared_by)
            .map(|found| vec![found.clone()])
            .or_else(|| ancestry.iter().find_map(extending))
            .unwrap_or_default()
    }

    /// An API's entry, with each `<inheritdoc/>` filled in.
    pub fn documented(&self, found: &Match) -> index::file::Result<Entry> {
        let mut entry = found.entry()?;
        for overload in &mut entry.overloads {
            let Some(base) = self.inherited(found, overload, 0) else {
                continue;
            };
            let own = &mut overload.docs;
            for (own, base) in [
                (&mut own.summary, base.summary),
                (&mut own.returns, base.returns),
                (&mut own.remarks, base.remarks),
            ] {
                if own.is_empty() {
                    *own = base;
                }
            }
            own.parameters.extend(
                base.parameters
                    .into_iter()
                    .filter(|(name, _)| overload.signature.contains(name.as_str())),
            );
            own.exceptions.extend(base.exceptions);
        }
        Ok(entry)
    }

    fn inherited(&self, found: &Match, overload: &Overload, depth: u8) -> Option<Docs> {
        let named = overload.docs.inherits.as_deref().filter(|_| depth < 4)?;
        let ids = match found.head.id.rsplit_once('.') {
            _ if !named.is_empty() => vec![index::doc_id::name(named).to_owned()],
            Some((owner, member)) if !found.is_type() => self.ancestry(&self.by_id(owner)?)[1..]
                .iter()
                .map(|base| format!("{base}.{member}"))
                .collect(),
            _ => self.ancestry(found)[1..]
                .iter()
                .filter(|base| *base != "System.Object")
                .cloned()
                .collect(),
        };
        // A generic base spells its parameters differently, so their number is the second-best match.
        let parameters = |id: &str| {
            id.split_once('(')
                .map(|(_, list)| list.to_owned())
                .unwrap_or_default()
        };
        let wanted = parameters(if named.is_empty() {
            &overload.doc_id
        } else {
            named
        });
        ids.iter().filter_map(|id| self.by_id(id)).find_map(|base| {
            let distance = |other: &Overload| {
                (
                    parameters(&other.doc_id) != wanted,
                    parameters(&other.doc_id)
                        .split_terminator(',')
                        .count()
                        .abs_diff(wanted.split_terminator(',').count()),
                )
            };
            let overload = base
                .entry()
                .ok()?
                .overloads
                .into_iter()
                .min_by_key(distance)?;
            if overload.docs.summary.is_empty() {
                self.inherited(&base, &overload, depth + 1)
            } else {
                Some(overload.docs)
            }
        })
    }

    /// The types that all but the last part name.
    pub fn owners(&self, name: &Name) -> Vec<Match<'a>> {
        let parts = &name.parts[..name.parts.len() - 1];
        if parts.is_empty() {
            Vec::new()
        } else {
            self.spelt(parts, true)
        }
    }

    pub fn resolve(&self, name: &Name) -> Vec<Match<'a>> {
        let (parts, last) = (&name.parts, name.parts.len() - 1);
        let owners = self.owners(name);
        if !owners.is_empty() && parts[last - 1].text.eq_ignore_ascii_case(&parts[last].text) {
            let constructors: Vec<_> = owners
                .iter()
                .filter_map(|owner| self.by_id(&format!("{}.#ctor", owner.head.id)))
                .collect();
            if !constructors.is_empty()
                && self
                    .ending_in(&lower(parts))
                    .iter()
                    .all(|found| !found.is_type() || parts.len() < names(&found.head.id).count())
            {
                return constructors;
            }
        }
        let mut attribute = parts.clone();
        attribute[last].text += "Attribute";
        let suits = |found: &Match| match found.head.kind.as_str() {
            _ if found.is_type() => true,
            "method" | "constructor" | "operator" => !name.is_attribute,
            _ => {
                !name.is_attribute
                    && parts[last].arity.is_none()
                    && !(name.is_call && found.head.kind != "property")
            }
        };
        for parts in if name.is_attribute {
            [&attribute, parts]
        } else {
            [parts, &attribute]
        } {
            let matches: Vec<_> = self.spelt(parts, false).into_iter().filter(suits).collect();
            // `list.Count()` is the extension method, though `List` has a property of that name.
            if matches.iter().any(|found| {
                !name.is_call || found.head.kind != "property" || found.head.id.ends_with(".Item")
            }) {
                return matches;
            }
        }
        if last == 0 {
            return Vec::new();
        }
        let mut named = self.ending_in(&lower(&parts[last..]));
        named.retain(|found| !found.is_type() && found.head.kind != "namespace" && suits(found));
        prefer(&mut named, |found| {
            !name.is_call || found.head.kind == "method"
        });
        let owners = if owners.is_empty() {
            self.types_of_receiver(name)
        } else {
            owners
        };
        let mut members: Vec<_> = owners
            .iter()
            .flat_map(|owner| self.member_of(owner, &named))
            .collect();
        members.dedup_by(|later, first| later.head.id == first.head.id);
        // Only a variable may be of any type. A type that lacks the member must not be given another's.
        let is_variable = !parts[0].text.starts_with(char::is_uppercase)
            || (last > 1 && owners.is_empty() && self.ending_in(&lower(&parts[..1])).is_empty());
        if !members.is_empty() || !is_variable {
            return members;
        }
        // A variable's name is a hint only if a type's name ends in it: `services`, `IServiceCollection`.
        let receiver = parts[last - 1].text.trim_start_matches('_').to_lowercase();
        let endings = [
            receiver.clone(),
            format!("{}collection", receiver.trim_end_matches('s')),
        ];
        let is_like = |id: &String| {
            segments(id).last().is_some_and(|name| {
                receiver.len() > 2 && endings.iter().any(|ending| name.ends_with(ending))
            })
        };
        prefer(&mut named, |found| found.head.extends.iter().any(is_like));
        named
    }

    /// In `Console.Out.WriteLine`, the type of `Console.Out`.
    fn types_of_receiver(&self, name: &Name) -> Vec<Match<'a>> {
        let receiver = Name {
            parts: name.parts[..name.parts.len() - 1].to_vec(),
            is_attribute: false,
            is_call: false,
        };
        let type_of = |member: &Match| {
            let (signature, own) = (
                member.entry().ok()?.overloads.into_iter().next()?.signature,
                member.head.name.rsplit('.').next()?,
            );
            let declared = index::regex!(r"([\w.]+(?:<.*>)?)\??$")
                .captures(signature.rsplit_once(&format!(" {own}"))?.0)?[1]
                .to_owned();
            Some(self.spelt(&Name::parse(&declared)?.parts, true))
        };
        match &Some(receiver)
            .filter(|receiver| receiver.parts.len() > 1)
            .map(|receiver| self.resolve(&receiver))
            .unwrap_or_default()[..]
        {
            [member] if !member.is_type() => type_of(member).unwrap_or_default(),
            _ => Vec::new(),
        }
    }

    /// The other members of the same name that can be called on a member's type: inherited overloads,
    /// and extension methods.
    pub fn namesakes(&self, found: &Match) -> Vec<Match<'a>> {
        let owner = found
            .head
            .id
            .rsplit_once('.')
            .filter(|_| found.head.kind == "method")
            .and_then(|(owner, name)| Some((self.by_id(owner)?, name)));
        let Some((owner, name)) = owner else {
            return Vec::new();
        };
        let ancestry = self.ancestry(&owner);
        let is_usable = |other: &Match| {
            ancestry.iter().any(|id| {
                other.head.extends.contains(id)
                    || (other.head.id == format!("{id}.{name}")
                        && self
                            .by_id(id)
                            .is_some_and(|base| base.head.kind == owner.head.kind))
            })
        };
        self.ending_in(&[name.to_lowercase()])
            .into_iter()
            .filter(|other| other.head.id != found.head.id && is_usable(other))
            .collect()
    }

    /// What the name resolves to with one of its last two parts respelt, by the fewest slips.
    pub fn resolve_misspelt(&self, name: &Name) -> Vec<Match<'a>> {
        let mut options = Vec::new();
        for at in name.parts.len().saturating_sub(2)..name.parts.len() {
            let word = name.parts[at].text.to_lowercase();
            let near = self
                .0
                .iter()
                .flat_map(|(_, api)| api.names_near(&word).unwrap_or_default());
            // Another digit, or two letters more in a short name, make another name and not a slip.
            let digits = |text: &str| text.replace(|c: char| !c.is_ascii_digit(), "");
            let near = near.filter(|near| {
                digits(&near.key) == digits(&word)
                    && (near.edits < 2 || word.len() >= 14 || near.key.len() == word.len())
            });
            options.extend(
                near.filter(|near| near.edits > 0)
                    .map(|near| (near.edits, at, near.key)),
            );
        }
        options.sort();
        options.dedup();
        options.truncate(24);
        let respelt = |(_, at, text): &(u8, usize, String)| {
            let mut name = name.clone();
            // Capitalised, so that it is not taken for a variable.
            name.parts[*at].text = text[..text.ceil_char_boundary(1)].to_uppercase()
                + &text[text.ceil_char_boundary(1)..];
            self.resolve(&name)
        };
        options
            .chunk_by(|a, b| a.0 == b.0)
            .map(|equal| equal.iter().flat_map(respelt).collect::<Vec<_>>())
            .find(|found| !found.is_empty())
            .unwrap_or_default()
    }
}
