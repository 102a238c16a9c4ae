//! Finds what differs between the APIs of two versions.
//!
//! Declarations are paired by documentation ID, whichever assembly has them. Only entries whose digests
//! differ are read, which between two versions of .NET is a small share.

use super::shape::{self, Setting, Shape};
use super::surface::{Ancestor, Item, Surface};
use super::type_parameters;
use index::dotnet::doc_id;
use index::format::api::{ApiKind, Attribute, AttributeKind, Entry, Head, Overload, Place};
use index::format::file::Result;
use std::collections::BTreeSet;

/// The value types that a package's signatures name and its own sets lack.
const VALUE_TYPES: &str = "bool byte sbyte char short ushort int uint long ulong nint nuint float double \
    decimal DateTime DateTimeOffset DateOnly TimeOnly TimeSpan Guid CancellationToken";
/// How many new overloads are offered in place of one that is gone.
const MAX_REPLACEMENTS: usize = 2;

/// What happened to an API. A reply lists them in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Removed,
    Changed,
    Obsolete,
    Moved,
    Added,
}

/// One difference.
pub struct Change {
    pub effect: Effect,
    pub head: Head,
    pub doc_id: String,
    /// The older declaration, if there is one.
    pub signature: String,
    /// What follows it in the reply.
    pub detail: String,
    /// It can affect a type that derives from the API's type, though that calls nothing.
    pub affects_derived: bool,
}

impl Change {
    /// The compiler copies a constant's value, and leaves no reference to it.
    pub fn is_of_constant(&self) -> bool {
        self.head.kind == ApiKind::EnumValue || self.signature.contains(" const ")
    }
}

pub fn between(old: &Surface, new: &Surface) -> Result<Vec<Change>> {
    let is_value = |item: &&Item| matches!(item.listed.kind, ApiKind::Struct | ApiKind::Enum);
    let values = old.items.iter().chain(&new.items).filter(is_value);
    let names = values.filter_map(|item| item.listed.id.rsplit('.').next());
    let mut differ = Differ {
        old,
        new,
        value_types: names.chain(VALUE_TYPES.split(' ')).collect(),
        changes: Vec::new(),
    };
    for before in &old.items {
        let id = &before.listed.id;
        match new.get(id) {
            Some(after) if before.listed.is_declared_as(&after.listed) => {}
            Some(after) => differ.compare(&before.entry()?, &after.entry()?)?,
            // A type that came or went stands for all that is in it.
            None if old.owner(id).is_some() && new.owner(id).is_none() => {}
            None => differ.compare(&before.entry()?, &Entry::default())?,
        }
    }
    for after in &new.items {
        let id = &after.listed.id;
        if old.get(id).is_none() && (old.owner(id).is_some() || new.owner(id).is_none()) {
            differ.compare(&Entry::default(), &after.entry()?)?;
        }
    }
    Ok(differ.changes)
}

struct Differ<'a> {
    old: &'a Surface<'a>,
    new: &'a Surface<'a>,
    value_types: BTreeSet<&'a str>,
    changes: Vec<Change>,
}

impl Differ<'_> {
    fn compare(&mut self, old: &Entry, new: &Entry) -> Result<()> {
        let is_new = |after: &&Overload| with_id(old, &after.doc_id).is_none();
        let added: Vec<&Overload> = new.overloads.iter().filter(is_new).collect();
        for before in &old.overloads {
            match with_id(new, &before.doc_id) {
                Some(after) => self.kept(&old.head, before, after, &new.overloads)?,
                None => self.gone(&old.head, before, &added)?,
            }
        }
        for after in added {
            self.added(&new.head, after)?;
        }
        let is_type_kept = old.head.is_type() && !new.overloads.is_empty();
        if let Some(declaration) = old.overloads.first().filter(|_| is_type_kept) {
            self.bases(&old.head, declaration)?;
        }
        Ok(())
    }

    fn push(&mut self, effect: Effect, head: &Head, overload: &Overload, detail: String) {
        let is_in_interface = self.is_in_interface(head);
        let is_overridable = is_in_interface || Shape::of(&overload.signature).is_overridable();
        let is_break = matches!(effect, Effect::Removed | Effect::Changed);
        self.changes.push(Change {
            effect,
            head: head.clone(),
            doc_id: overload.doc_id.clone(),
            signature: overload.signature.clone(),
            detail,
            affects_derived: is_break && is_overridable && !head.is_type(),
        });
    }

    fn is_in_interface(&self, head: &Head) -> bool {
        let owner = self.old.owner(&head.id);
        owner.is_some_and(|owner| owner.listed.kind == ApiKind::Interface)
    }

    /// `siblings` are the overloads that `new` is among.
    fn kept(
        &mut self,
        head: &Head,
        old: &Overload,
        new: &Overload,
        siblings: &[Overload],
    ) -> Result<()> {
        let mut reasons = Vec::new();
        let mut before = as_compiled(head, old);
        let after = as_compiled(head, new);
        // An XML file with no assembly gives no signatures.
        if before != after && !old.signature.is_empty() && !new.signature.is_empty() {
            let old_names = type_parameters_in(self.old, head, old)?;
            let new_names = type_parameters_in(self.new, head, new)?;
            // A constant's value is text, in which a name must stay as it is.
            if !Shape::of(&old.signature).has("const") {
                before = type_parameters::rename(&before, &old_names, &new_names);
            }
            let setting = Setting {
                kind: head.kind,
                was_derivable: self.old.is_derivable(type_of(head))?,
                is_value_type: &|name| self.value_types.contains(name),
            };
            reasons = shape::breaks(&before, &after, &setting);
            // A library adds an optional parameter by moving the defaults to a longer overload.
            for other in siblings {
                if reasons.contains(&shape::NOW_REQUIRED)
                    && shape::takes_calls_of(&as_compiled(head, other), &before, &setting)
                    && self.arguments_convert(old, other)?
                {
                    reasons.retain(|reason| *reason != shape::NOW_REQUIRED);
                }
            }
        }
        if !reasons.is_empty() {
            let detail = format!("is now `{}`: {}", new.signature, reasons.join("; "));
            self.push(Effect::Changed, head, old, detail);
        }
        for attribute in &new.attributes {
            let had = |before: &Attribute| severity(before) >= severity(attribute);
            // One on a type is said once, of the type.
            let is_own = attribute.place != Place::Type;
            let is_said_of_type = attribute.place == Place::Assembly && !head.is_type();
            if is_own
                && !is_said_of_type
                && severity(attribute) > 0
                && !old.attributes.iter().any(had)
            {
                self.push(Effect::Obsolete, head, old, format!("is now `{attribute}`"));
            }
        }
        Ok(())
    }

    /// Whether each parameter of `other` has the type of its like in `old`, or a base of that.
    fn arguments_convert(&self, old: &Overload, other: &Overload) -> Result<bool> {
        let given = shape::parameter_types(&old.doc_id);
        for (from, to) in given.into_iter().zip(shape::parameter_types(&other.doc_id)) {
            if from == to {
                continue;
            }
            let ancestry = self.new.ancestry(&definition(from))?;
            let wanted = definition(to);
            if !ancestry.iter().skip(1).any(|base| base.id == wanted) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn gone(&mut self, head: &Head, old: &Overload, added: &[&Overload]) -> Result<()> {
        if self.new.forwarded.contains(&old.doc_id) {
            self.push(Effect::Moved, head, old, String::new());
            return Ok(());
        }
        // What it overrode is still there, or is itself reported.
        if Shape::of(&old.signature).has("override") {
            return Ok(());
        }
        let mut details = Vec::new();
        if !head.is_type() && head.kind != ApiKind::Constructor {
            let ancestry = self.new.ancestry(type_of(head))?;
            let wanted = within(&old.doc_id, type_of(head));
            if let Some(inherited) = declared(self.new, &ancestry[1..], head, wanted)? {
                // A generic base writes the same types differently.
                let is_comparable = ancestry
                    .iter()
                    .all(|one| !one.lends_members || one.arguments.is_empty());
                return if is_comparable {
                    self.kept(head, old, &inherited, &[])
                } else {
                    Ok(())
                };
            }
            details.extend(doubt(&ancestry));
        }
        for overload in added.iter().take(MAX_REPLACEMENTS) {
            details.push(format!("new: `{}`", overload.signature));
        }
        if let Some(advice) = old.obsolete().filter(|advice| !advice.is_empty()) {
            details.push(format!("it was obsolete: {advice}"));
        }
        self.push(Effect::Removed, head, old, details.join("; "));
        Ok(())
    }

    fn added(&mut self, head: &Head, new: &Overload) -> Result<()> {
        let shape = Shape::of(&new.signature);
        if shape.has("override") {
            return Ok(());
        }
        let has_no_body = self.is_in_interface(head) && self.lacks_body(new);
        let is_abstract = !head.is_type() && (shape.has("abstract") || has_no_body);
        if is_abstract && self.old.is_derivable(type_of(head))? {
            let detail = "is new, and a derived type must implement it";
            self.push(Effect::Changed, head, new, detail.into());
        } else if shape.has("required") {
            self.push(Effect::Changed, head, new, "is new, and must be set".into());
        } else {
            self.push(Effect::Added, head, new, String::new());
        }
        Ok(())
    }

    fn bases(&mut self, head: &Head, declaration: &Overload) -> Result<()> {
        let before = self.old.ancestry(&head.id)?;
        let after = self.new.ancestry(&head.id)?;
        let lost = lacking(&before, &after);
        if !lost.is_empty() {
            let mut details = vec![format!("no longer derives from {}", names(&lost))];
            details.extend(doubt(&after));
            self.push(Effect::Changed, head, declaration, details.join("; "));
        }
        let mut demanding = Vec::new();
        for gained in lacking(&after, &before) {
            if head.kind == ApiKind::Interface && self.asks_for_more(gained, &before)? {
                demanding.push(gained);
            }
        }
        if !demanding.is_empty() {
            let gained = names(&demanding);
            let detail = format!("now derives from {gained}, which a derived type must implement");
            self.push(Effect::Changed, head, declaration, detail);
        }
        Ok(())
    }

    /// Whether an interface's new base may have a member to implement that its ancestry lacked `before`.
    fn asks_for_more(&self, base: &Ancestor, before: &[Ancestor]) -> Result<bool> {
        let Some(entry) = self.new.entry_anywhere(&base.id, None)? else {
            return Ok(true);
        };
        for member in entry.members.iter().filter(|one| !one.kind.is_type()) {
            let Some(own) = self.new.entry_anywhere(&base.id, Some(&member.name))? else {
                return Ok(true);
            };
            for overload in &own.overloads {
                let wanted =
                    doc_id::substitute(within(&overload.doc_id, &base.id), &base.arguments);
                if self.lacks_body(overload)
                    && declared(self.old, before, &own.head, &wanted)?.is_none()
                {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Whether a member of an interface is left to the types that implement that.
    fn lacks_body(&self, member: &Overload) -> bool {
        let shape = Shape::of(&member.signature);
        let is_implemented = shape.has("static") || self.new.implemented.contains(&member.doc_id);
        shape.has("abstract") || !is_implemented
    }
}

/// The type parameters that a declaration can name: those of its type, and then its own.
fn type_parameters_in(surface: &Surface, head: &Head, overload: &Overload) -> Result<Vec<String>> {
    let mut names = Vec::new();
    if let Some(owner) = surface.get(type_of(head)) {
        names = type_parameters::in_name(&owner.entry()?.head.name);
    }
    names.extend(type_parameters::of_member(head.kind, overload));
    Ok(names)
}

/// A declaration, in one form whether or not it is in an `extension` block.
fn as_compiled(head: &Head, overload: &Overload) -> String {
    match &overload.extension_block {
        Some(block) if head.kind == ApiKind::Method => {
            shape::outside_block(&overload.signature, block)
        }
        _ => overload.signature.clone(),
    }
}

/// The ID of the type that a parameter has: `` N.Map`2 `` for `N.Map{K,V}`.
fn definition(parameter: &str) -> String {
    let generic = parameter
        .strip_suffix('}')
        .and_then(|rest| rest.split_once('{'));
    match generic {
        Some((name, list)) => format!(
            "{name}`{}",
            shape::parameter_types(&format!("({list})")).len()
        ),
        None => parameter.to_owned(),
    }
}

/// Those of `these` that are not among `others`.
fn lacking<'a>(these: &'a [Ancestor], others: &[Ancestor]) -> Vec<&'a Ancestor> {
    let is_lacking = |one: &&Ancestor| {
        let is_same = |other: &Ancestor| other.id == one.id && other.arguments == one.arguments;
        !others.iter().any(is_same) && one.id != "System.Object"
    };
    these.iter().filter(is_lacking).collect()
}

fn names(types: &[&Ancestor]) -> String {
    let names: Vec<_> = types
        .iter()
        .map(|one| doc_id::display(&one.id, 1))
        .collect();
    names.join(", ")
}

fn with_id<'a>(entry: &'a Entry, doc_id: &str) -> Option<&'a Overload> {
    entry.overloads.iter().find(|one| one.doc_id == doc_id)
}

/// The ID of a type itself, or of a member's type.
pub fn type_of(head: &Head) -> &str {
    match head.id.rsplit_once('.') {
        Some((owner, _)) if !head.is_type() => owner,
        _ => &head.id,
    }
}

/// How much an attribute discourages a use: not at all, by a warning, or by an error.
fn severity(attribute: &Attribute) -> u8 {
    match attribute.kind {
        AttributeKind::Obsolete {
            is_error: false, ..
        } => 1,
        AttributeKind::Obsolete { .. } | AttributeKind::Experimental { .. } => 2,
        _ => 0,
    }
}

/// What follows the type in a member's documentation ID.
fn within<'a>(member: &'a str, type_id: &str) -> &'a str {
    let id = doc_id::unprefixed(member);
    id.strip_prefix(type_id).unwrap_or(id)
}

/// The declaration of a member in one of some types. `wanted` is its ID [`within`] a type.
fn declared(
    surface: &Surface,
    types: &[Ancestor],
    head: &Head,
    wanted: &str,
) -> Result<Option<Overload>> {
    let name = head.id.rsplit('.').next();
    for ancestor in types.iter().filter(|one| one.lends_members) {
        let Some(entry) = surface.entry_anywhere(&ancestor.id, name)? else {
            continue;
        };
        for overload in entry.overloads {
            let own =
                doc_id::substitute(within(&overload.doc_id, &ancestor.id), &ancestor.arguments);
            if entry.head.kind == head.kind && own == wanted {
                return Ok(Some(overload));
            }
        }
    }
    Ok(None)
}

fn doubt(ancestry: &[Ancestor]) -> Option<String> {
    let unread = ancestry.iter().find(|ancestor| ancestor.is_unread())?;
    let name = doc_id::display(&unread.id, usize::MAX);
    Some(format!("unless it comes from {name}, which was not read"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use index::format::api::{self, ApiSet, Packed, lists};
    use index::format::compress::Compressor;

    /// Each line is a documentation ID, then `|` and a signature. A type may add `|` and its generic base,
    /// whose argument is `int`.
    fn set(lines: &[&str], mut entries: Vec<Entry>) -> ApiSet {
        for line in lines {
            let fields: Vec<&str> = line.split('|').collect();
            let mut entry = Entry::default();
            entry.head.id = doc_id::name(fields[0]).into();
            entry.head.name = fields[1].split(' ').nth(1).unwrap().into();
            entry.head.kind = match &fields[0][..1] {
                "T" if fields[1].contains("interface") => ApiKind::Interface,
                "T" => ApiKind::Class,
                _ => ApiKind::Method,
            };
            entry.overloads.push(Overload {
                doc_id: fields[0].into(),
                signature: fields[1].into(),
                ..Overload::default()
            });
            entry
                .bases
                .extend(fields.get(2).map(|&base| base.to_owned()));
            entry.base_arguments.push(vec!["System.Int32".into()]);
            entries.push(entry);
        }
        let mut compressor = Compressor::new(&[]);
        let packed: Vec<_> = entries
            .iter()
            .map(|entry| Packed::new(entry, &mut compressor))
            .collect();
        ApiSet::open(Box::new(api::write(&packed))).unwrap()
    }

    #[test]
    fn a_parameters_type_is_named_by_its_arity() {
        for (parameter, id) in [("N.Map{K,N.Pair{A,B}}", "N.Map`2"), ("N.A[]", "N.A[]")] {
            assert_eq!(definition(parameter), id);
        }
    }

    #[test]
    fn a_type_parameter_is_known_by_its_place_and_not_its_name() {
        let old = [
            "T:N.A`1|class A<T>",
            "M:N.A`1.Get|T Get()",
            "M:N.A`1.Map``1|List<R> Map<R>() where R : T",
            "M:N.A`1.Swap``1|T Swap<R>()",
        ];
        let new = [
            "T:N.A`1|class A<TItem>",
            "M:N.A`1.Get|TItem Get()",
            "M:N.A`1.Map``1|List<TOut> Map<TOut>() where TOut : TItem",
            "M:N.A`1.Swap``1|T Swap<T>()",
        ];
        let old = set(&old, Vec::new());
        let new = set(&new, Vec::new());
        let old = Surface::read(&[&old], &[]).unwrap();
        let new = Surface::read(&[&new], &[]).unwrap();
        let changes = between(&old, &new).unwrap();
        let details: Vec<_> = changes.iter().map(|one| one.detail.as_str()).collect();
        assert_eq!(details, ["is now `T Swap<T>()`: another type"]);
    }

    #[test]
    fn what_moved_is_not_removed_and_a_type_stands_for_its_members() {
        let old = [
            "T:N.A|class A",
            "M:N.A.Put(System.Int32)|void Put(int item)",
            "M:N.A.Drop|void Drop()",
            "M:N.A.ToString|public override string ToString()",
            "T:N.Away|class Away",
            "T:N.Gone|class Gone",
            "M:N.Gone.Run|void Run()",
            "T:N.I|interface I",
        ];
        let new = [
            "T:N.A|class A : B<int>|N.B`1",
            "T:N.B`1|class B<T>",
            "M:N.B`1.Put(`0)|void Put(T item)",
            "T:N.I|interface I",
            "M:N.I.May|void May()",
            "M:N.I.Must|void Must()",
        ];
        let marked = vec![
            lists::entry("N", lists::FORWARDED, ["T:N.Away".to_owned()]),
            lists::entry("N", lists::IMPLEMENTED, ["M:N.I.May".to_owned()]),
        ];
        let old = set(&old, Vec::new());
        let new = set(&new, marked);
        let old = Surface::read(&[&old], &[]).unwrap();
        let new = Surface::read(&[&new], &[]).unwrap();
        let changes = between(&old, &new).unwrap();
        let found: Vec<_> = changes
            .iter()
            .map(|one| (one.effect, one.head.id.as_str()))
            .collect();
        let expected = [
            (Effect::Removed, "N.A.Drop"),
            (Effect::Moved, "N.Away"),
            (Effect::Removed, "N.Gone"),
            (Effect::Added, "N.B`1"),
            (Effect::Added, "N.I.May"),
            (Effect::Changed, "N.I.Must"),
        ];
        assert_eq!(found, expected);
    }
}
