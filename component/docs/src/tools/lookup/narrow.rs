//! Narrows a list of APIs by how a name was spelt. It reads only IDs, so it serves Learn's lists too.

use super::name::Part;
use index::format::api::segments;

/// Keeps the matches that pass, unless none does.
pub fn prefer<T>(matches: &mut Vec<T>, test: impl Fn(&T) -> bool) {
    if matches.iter().any(&test) {
        matches.retain(test);
    }
}

/// One of the dotted names in an ID.
struct Segment<'a> {
    text: &'a str,
    arity: usize,
}

/// Each written part with the segment of an ID that it stands for, last first.
fn pairs<'a>(parts: &'a [Part], id: &'a str) -> impl Iterator<Item = (&'a Part, Segment<'a>)> {
    let segments = id.rsplit('.').map(|text| match text.split_once('`') {
        Some((text, arity)) => Segment {
            text,
            arity: arity.parse().unwrap_or(0),
        },
        None => Segment { text, arity: 0 },
    });
    parts.iter().rev().zip(segments)
}

/// How many dotted names there are in an ID.
pub fn depth(id: &str) -> usize {
    id.split('.').count()
}

/// Whether an ID has the capitals that each part was written with.
pub fn fits_case(id: &str, parts: &[Part]) -> bool {
    pairs(parts, id).all(|(part, segment)| part.text == segment.text)
}

/// Whether an ID has as many type parameters as each part was written with.
pub fn fits_arity(id: &str, is_type: bool, parts: &[Part]) -> bool {
    pairs(parts, id)
        .enumerate()
        .all(|(from_end, (part, segment))| {
            // A method's own arity is no part of its ID.
            let is_member = from_end == 0 && !is_type && segment.arity == 0;
            is_member || part.arity.is_none_or(|written| written == segment.arity)
        })
}

/// `Task` is not `Task<T>`, though `List` is `List<T>` for want of another.
pub fn drop_generic_twins<T>(matches: &mut Vec<T>, id_of: impl Fn(&T) -> &str) {
    let is_generic = |id: &str| id.contains('`');
    let plain_ids = matches.iter().map(&id_of).filter(|id| !is_generic(id));
    let plain_names: Vec<_> = plain_ids.map(segments).collect();
    matches.retain(|found| {
        let id = id_of(found);
        !is_generic(id) || !plain_names.contains(&segments(id))
    });
}

#[cfg(test)]
mod tests {
    use super::super::name::Name;
    use super::*;

    #[test]
    fn a_preference_never_empties_the_list() {
        let mut numbers = vec![1, 2, 3];
        prefer(&mut numbers, |number| *number > 9);
        assert_eq!(numbers, [1, 2, 3]);
        prefer(&mut numbers, |number| *number > 1);
        assert_eq!(numbers, [2, 3]);
    }

    #[test]
    fn arity_counts_only_where_it_was_written() {
        for (written, id, is_type, fits) in [
            ("Func", "System.Func`2", true, true),
            ("Func<A, B>", "System.Func`2", true, true),
            ("Func<A>", "System.Func`2", true, false),
            ("Task<A>", "System.Task", true, false),
            ("Array.Empty<A>", "System.Array.Empty", false, true),
        ] {
            let name = Name::parse(written).unwrap();
            assert_eq!(fits_arity(id, is_type, &name.parts), fits, "{written}");
        }
    }

    #[test]
    fn a_generic_type_yields_only_to_its_own_twin() {
        let mut ids = Vec::from(["A.Task", "A.Task`1", "B.Task`1"].map(String::from));
        drop_generic_twins(&mut ids, |id| id.as_str());
        assert_eq!(ids, ["A.Task", "B.Task`1"]);
    }
}
