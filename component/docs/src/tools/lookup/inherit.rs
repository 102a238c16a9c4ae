//! Fills in each `<inheritdoc/>` from the API's bases, which may be in other sets.

use super::sets::{Api, ApiSets};
use index::dotnet::doc_id;
use index::format::api::{DocComment, Entry, Overload};
use index::format::file;

/// How many times in a row a comment may inherit from one that inherits.
const MAX_DEPTH: u8 = 4;

/// An API's entry, with what its comments inherit.
pub fn documented(sets: &ApiSets, api: &Api) -> file::Result<Entry> {
    let mut entry = api.entry()?;
    for overload in &mut entry.overloads {
        if let Some(base) = inherited(sets, api, overload, 0) {
            fill_in(overload, base);
        }
    }
    Ok(entry)
}

fn fill_in(overload: &mut Overload, mut base: DocComment) {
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
    base.parameters
        .retain(|(name, _)| overload.signature.contains(name.as_str()));
    own.parameters.extend(base.parameters);
    own.exceptions.extend(base.exceptions);
}

/// The comment that an overload inherits, if it asks to and a base has one.
fn inherited(sets: &ApiSets, api: &Api, overload: &Overload, depth: u8) -> Option<DocComment> {
    let named_base = overload.docs.inherits.as_deref()?;
    if depth >= MAX_DEPTH {
        return None;
    }
    let (base_ids, wanted_id) = match named_base {
        "" => (implied_bases(sets, api)?, overload.doc_id.as_str()),
        named => (vec![doc_id::name(named).to_owned()], named),
    };
    let mut bases = base_ids.iter().filter_map(|id| sets.by_id(id));
    bases.find_map(|base| {
        let nearest = nearest_overload(base.entry().ok()?.overloads, wanted_id)?;
        if nearest.docs.summary.is_empty() {
            inherited(sets, &base, &nearest, depth + 1)
        } else {
            Some(nearest.docs)
        }
    })
}

/// The IDs that an `<inheritdoc/>` may mean if it names none, nearest first.
fn implied_bases(sets: &ApiSets, api: &Api) -> Option<Vec<String>> {
    match api.owner_id() {
        Some(owner_id) if !api.is_type() => {
            let member = api.own_name();
            let bases = sets.ancestry(&sets.by_id(owner_id)?).into_iter().skip(1);
            Some(bases.map(|base| format!("{base}.{member}")).collect())
        }
        _ => {
            let bases = sets.ancestry(api).into_iter().skip(1);
            Some(bases.filter(|base| base != "System.Object").collect())
        }
    }
}

/// A generic base spells its parameters differently, so their number is the second-best match.
fn nearest_overload(overloads: Vec<Overload>, wanted_id: &str) -> Option<Overload> {
    let count = |list: &str| list.split_terminator(',').count();
    let wanted = parameter_list(wanted_id);
    overloads.into_iter().min_by_key(|overload| {
        let own = parameter_list(&overload.doc_id);
        (own != wanted, count(own).abs_diff(count(wanted)))
    })
}

fn parameter_list(doc_id: &str) -> &str {
    doc_id.split_once('(').map_or("", |(_, list)| list)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_same_parameters_beat_the_same_number_of_them() {
        let overloads = ["M:B.F", "M:B.F(`0)", "M:B.F(X)", "M:B.F(`0,`1)"].map(|id| Overload {
            doc_id: id.into(),
            ..Overload::default()
        });
        for (wanted, nearest) in [
            ("M:D.F", "M:B.F"),
            ("M:D.F(X)", "M:B.F(X)"),
            ("M:D.F(X,Y)", "M:B.F(`0,`1)"),
        ] {
            let found = nearest_overload(overloads.to_vec(), wanted).unwrap();
            assert_eq!(found.doc_id, nearest);
        }
    }
}
