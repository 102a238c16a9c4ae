//! The checks of a pass as a whole: the server answers, and answers differently to different queries.
//! Without them, a server that says nothing, or always the same, would never be out of scope.

use crate::fault::{Check, Fault};
use crate::judge::{Asked, Origin};
use std::collections::HashSet;

/// A server must answer at least this share of on-topic queries.
const MIN_ANSWERED: f64 = 0.5;
/// From this many answers on, there must be `MIN_FIRST_PAGES` different first results.
const ANSWERS_FOR_FIRST_PAGES: usize = 10;
const MIN_FIRST_PAGES: usize = 3;
/// From this many answers on, the average page may appear `MAX_REPEATS` times.
const ANSWERS_FOR_REPEATS: usize = 100;
const MAX_REPEATS: usize = 50;
/// The first result must be from the expected source in this share of answers.
const MIN_PERCENT_FROM_ORIGIN: usize = 90;

/// The faults of the pass named `pass`.
pub fn check(pass: &str, asked: &[Asked], origin: Option<Origin>) -> Vec<Fault> {
    let on_topic: Vec<&Asked> = asked
        .iter()
        .filter(|asked| asked.query.is_on_topic())
        .collect();
    let mut answered = on_topic.clone();
    answered.retain(|asked| !asked.pages.is_empty());

    let mut faults = Vec::new();
    for (check, problem) in [
        (
            Check::Answers,
            too_few_answers(answered.len(), on_topic.len()),
        ),
        (Check::Variety, too_little_variety(&answered)),
        (Check::Source, too_few_from_origin(&answered, origin)),
    ] {
        if let Some(detail) = problem {
            faults.push(Fault::of_run(check, format!("{detail} ({pass})")));
        }
    }
    faults
}

fn too_few_answers(answered: usize, on_topic: usize) -> Option<String> {
    let is_too_few = (answered as f64) < MIN_ANSWERED * on_topic as f64;
    is_too_few.then(|| format!("only {answered} of {on_topic} on-topic queries got any result"))
}

fn too_little_variety(answered: &[&Asked]) -> Option<String> {
    let results: Vec<&String> = answered.iter().flat_map(|asked| &asked.pages).collect();
    let distinct = results.iter().collect::<HashSet<_>>().len();
    // A tiny library gives the same pages to every query, but not the same one first.
    let firsts: HashSet<&String> = answered.iter().map(|asked| &asked.pages[0]).collect();

    let count = answered.len();
    let has_few_firsts = count >= ANSWERS_FOR_FIRST_PAGES && firsts.len() < MIN_FIRST_PAGES;
    let has_few_pages = count >= ANSWERS_FOR_REPEATS && distinct * MAX_REPEATS < results.len();
    (has_few_firsts || has_few_pages).then(|| {
        format!(
            "{count} queries got just {distinct} different pages, and {} different first ones",
            firsts.len()
        )
    })
}

fn too_few_from_origin(answered: &[&Asked], origin: Option<Origin>) -> Option<String> {
    let name = match origin? {
        // A library of private pages alone is rightly joined by the guide.
        Origin::Library => return None,
        other => other.name(),
    };
    let count = answered.len();
    let from_origin = answered
        .iter()
        .filter(|asked| asked.answer.results[0].source == name)
        .count();
    let is_too_few = from_origin * 100 < count * MIN_PERCENT_FROM_ORIGIN;
    is_too_few.then(|| format!("only {from_origin} of {count} answers came from {name}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_of_the_queries_must_be_answered() {
        assert!(too_few_answers(5, 10).is_none());
        assert!(too_few_answers(4, 10).is_some());
        assert!(too_few_answers(0, 0).is_none());
    }

    #[test]
    fn more_queries_need_more_variety() {
        for (queries, pages, is_fault) in [
            (9, 1, false),
            (10, 2, true),
            (10, 3, false),
            (150, 3, false),
            (151, 3, true),
        ] {
            let asked: Vec<Asked> = (0..queries)
                .map(|number: usize| Asked {
                    pages: vec![(number % pages).to_string()],
                    ..Asked::default()
                })
                .collect();
            let answered: Vec<&Asked> = asked.iter().collect();
            assert_eq!(
                too_little_variety(&answered).is_some(),
                is_fault,
                "{queries}, {pages}"
            );
        }
    }
}
