//! The one ranker. The library's sets, the guide and Learn's hits all reach it as indexed pages.
//!
//! Keywords choose a pool, meaning narrows it to finalists, and a weighted sum of features orders those.

mod keywords;
mod pool;
mod weights;

use crate::query::Query;
use index::file::Result;
use index::manifest::Set;
use index::pages::{Area, Card, Lists, PageSet};
use index::vectors::Vector;
use keywords::{Lookup, Plan};
use pool::{Entrant, best_first, keep_best, pool};
use std::ops::Range;
use weights::*;

pub struct Source<'a> {
    /// `None` for Learn's hits.
    pub set: Option<&'a Set>,
    pub pages: &'a PageSet,
    /// The pages that are in scope.
    pub ranges: Vec<Range<u32>>,
    /// For Learn's hits: by page, its place in Learn's own order.
    pub places: &'a [usize],
}

impl Source<'_> {
    pub fn is_private(&self) -> bool {
        self.set.is_some_and(|set| set.private)
    }
}

#[derive(Default)]
pub struct Wanted {
    /// Areas that the scope or the version asks for, beside those that the query does.
    pub areas: u16,
    /// If not 0, only pages with code in one of these languages, and Learn's hits.
    pub languages: u16,
}

#[derive(Clone)]
pub struct Candidate {
    pub source: usize,
    pub page: u32,
    pub card: Card,
    /// For each section, the share of the query that it has, and a little for how often.
    pub sections: Vec<f32>,
    features: [f32; FEATURES.len()],
}

impl Candidate {
    pub fn unranked(source: usize, page: u32, card: Card) -> Self {
        Self {
            source,
            page,
            sections: vec![0.0; card.section_starts.len()],
            card,
            features: Default::default(),
        }
    }

    fn score(&self) -> f32 {
        self.features
            .iter()
            .zip(FEATURES)
            .map(|(value, (_, weight))| value * weight)
            .sum()
    }

    /// What each feature added to the score.
    pub fn explanation(&self) -> Vec<(String, f32)> {
        let parts = self
            .features
            .iter()
            .zip(FEATURES)
            .filter(|(value, _)| **value != 0.0);
        parts
            .map(|(value, (name, weight))| (name.into(), value * weight))
            .collect()
    }
}

#[derive(Default)]
pub struct Ranking {
    pub candidates: Vec<Candidate>,
    /// The terms that were found, each with its share of the query.
    pub terms: Vec<(String, f32)>,
    pub is_off_topic: bool,
    pub is_strong: bool,
}

pub fn rank(query: &Query, sources: &[Source], wanted: &Wanted) -> Result<Ranking> {
    let texts = query.texts();
    let lists = sources
        .iter()
        .map(|source| source.pages.postings(&texts))
        .collect::<Result<Vec<_>>>()?;
    let plan = Plan::new(
        query,
        sources,
        Lookup {
            texts,
            by_source: lists.iter().map(Lists::each).collect(),
        },
    );
    let matches: Vec<_> = sources
        .iter()
        .enumerate()
        .map(|(number, source)| plan.matches(number, source))
        .collect();
    let unasked = !(query.areas() | wanted.areas);
    let is_in = |areas: u16, class: u16| f32::from(areas & unasked & class != 0);

    let (mut entrants, mut from_learn) = pool(sources, &matches, wanted.languages, |areas| {
        early::LEGACY * is_in(areas, LEGACY)
            + early::NICHE * is_in(areas, NICHE)
            + early::ASIDE * is_in(areas, ASIDE)
    });
    for entrants in [&mut entrants, &mut from_learn] {
        let meanings = read_each(entrants, sources, |_, set, pages| {
            Ok(set
                .vectors(pages)?
                .map(|vector| vector.dot(&plan.vector))
                .collect())
        })?;
        for (entrant, meaning) in entrants.iter_mut().zip(meanings) {
            (entrant.meaning, entrant.score) = (meaning, entrant.score + early::MEANING * meaning);
        }
    }
    keep_best(&mut entrants, FINALISTS);
    entrants.sort_unstable_by(best_first);
    let agreement = agreement(&entrants, sources)?;
    entrants.append(&mut from_learn);

    let most = |of: fn(&Entrant) -> f32| entrants.iter().map(of).fold(f32::MIN, f32::max);
    let (best_keywords, best_score) = (most(|e| e.keywords).max(1e-6), most(|e| e.score));
    let cards = read_each(&entrants, sources, |_, set, pages| set.cards(pages))?;
    let positions = read_each(&entrants, sources, |number, set, pages| {
        set.positions(pages, &matches[number].postings)
    })?;
    let votes = link_votes(&entrants, &cards, best_score);
    let (mut candidates, mut best_section) = (Vec::new(), 0.0f32);
    for (((entrant, card), cited), positions) in
        entrants.iter().zip(cards).zip(votes).zip(positions)
    {
        let source = &sources[entrant.source];
        let text = in_text(&plan, positions, &card.section_starts);
        best_section = best_section.max(text.best_section);
        let features = [
            entrant.keywords / best_keywords,
            entrant.meaning,
            text.best_section,
            text.pairs,
            cited,
            is_in(entrant.areas, LEGACY),
            is_in(entrant.areas, NICHE),
            is_in(entrant.areas, ASIDE),
            is_in(entrant.areas, Area::Hub.bit()),
            source
                .places
                .get(entrant.page as usize)
                .map_or(0.0, |&place| 4.0 / (4.0 + place as f32)),
        ];
        candidates.push(Candidate {
            source: entrant.source,
            page: entrant.page,
            card,
            sections: text.sections,
            features,
        });
    }
    candidates.sort_by(|a, b| b.score().total_cmp(&a.score()));

    let on_topic = topic::BIAS
        + topic::SECTION * plan.known * best_section
        + topic::AGREEMENT * agreement
        + topic::OTHER_ECOSYSTEM * f32::from(query.names_another_ecosystem());
    // A team's own pages may be about anything.
    let is_ours = candidates
        .iter()
        .any(|found| sources[found.source].is_private() && plan.known * found.features[2] >= 0.5);
    let is_off_topic = on_topic < 0.0 && !query.names_dotnet() && !is_ours;
    let is_strong = query.mended.is_empty()
        && candidates
            .first()
            .is_some_and(|first| plan.known * first.features[2] >= STRONG_SECTION);
    let terms = plan
        .terms
        .into_iter()
        .flat_map(|term| term.forms.into_iter().map(move |form| (form, term.share)))
        .collect();
    Ok(Ranking {
        candidates,
        terms,
        is_off_topic,
        is_strong,
    })
}

/// Something of each entrant's page, in their order, with one read a source. `read` is also given
/// the source's number.
fn read_each<T>(
    entrants: &[Entrant],
    sources: &[Source],
    read: impl Fn(usize, &PageSet, &[u32]) -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    let mut pages = vec![Vec::new(); sources.len()];
    entrants
        .iter()
        .for_each(|entrant| pages[entrant.source].push(entrant.page));
    let by_source = pages
        .iter()
        .enumerate()
        .map(|(number, pages)| Ok(read(number, sources[number].pages, pages)?.into_iter()));
    let mut by_source = by_source.collect::<Result<Vec<_>>>()?;
    Ok(entrants
        .iter()
        .filter_map(|entrant| by_source[entrant.source].next())
        .collect())
}

/// The length of the leading pages' mean vector, which is near 1 when they share a subject.
fn agreement(entrants: &[Entrant], sources: &[Source]) -> Result<f32> {
    let pages: usize = sources
        .iter()
        .map(|source| source.pages.pages() as usize)
        .sum();
    let leaders = &entrants[..(pages / topic::PAGES_PER_LEADER)
        .clamp(2, topic::LEADERS)
        .min(entrants.len())];
    let mut mean = Vector::default();
    for vector in read_each(leaders, sources, |_, set, pages| {
        Ok(set.vectors(pages)?.collect())
    })? {
        mean.add(&vector, 1.0 / leaders.len() as f32);
    }
    Ok(mean.dot(&mean).sqrt())
}

/// For each finalist, the vote of the finalists that link to it.
fn link_votes(entrants: &[Entrant], cards: &[Card], best_score: f32) -> Vec<f32> {
    let votes: Vec<_> = entrants
        .iter()
        .map(|entrant| ((entrant.score - best_score) / VOTE_HEAT).exp())
        .collect();
    let total: f32 = votes.iter().sum();
    let vote_for = |to: &Entrant| {
        let links = |&from: &usize| {
            entrants[from].source == to.source && cards[from].links.binary_search(&to.page).is_ok()
        };
        ((0..votes.len())
            .filter(links)
            .fold(0.0, |sum, from| sum + votes[from])
            / total)
            .sqrt()
    };
    entrants.iter().map(vote_for).collect()
}

struct InText {
    sections: Vec<f32>,
    best_section: f32,
    pairs: f32,
}

/// The features that come from where in a page the query's terms are: `forms` has the positions of
/// each form of each term, and `starts` those of the sections.
#[inline(never)]
fn in_text(plan: &Plan, forms: Vec<Option<Vec<u32>>>, starts: &[u32]) -> InText {
    let (mut covers, mut counts) = (vec![0.0; starts.len()], vec![0.0; starts.len()]);
    let (mut pairs, mut all_pairs, mut before) = (0.0, 1e-9, None::<(f32, Vec<u32>)>);
    let mut forms = forms.into_iter();
    for term in &plan.terms {
        let (mut positions, mut is_present) = (Vec::new(), false);
        for more in forms.by_ref().take(term.forms.len()).flatten() {
            if positions.is_empty() {
                positions = more;
            } else {
                positions.extend(more);
                positions.sort_unstable();
            }
            is_present = true;
        }
        // Bodies are indexed without stop words, and a page of one section is as short as its title.
        if index::text::is_stop_word(&term.forms[0])
            || (is_present && positions.is_empty() && starts.len() == 1)
        {
            covers.iter_mut().for_each(|cover| *cover += term.share);
        }
        let mut rest = positions.as_slice();
        while let Some(&position) = rest.first().filter(|_| !starts.is_empty()) {
            let next = starts.partition_point(|&start| start <= position).max(1);
            let count = starts.get(next).map_or(rest.len(), |&end| {
                rest.partition_point(|&position| position < end).max(1)
            });
            covers[next - 1] += term.share;
            // A term among a section's first words is in its heading.
            let is_heading = position.saturating_sub(starts[next - 1]) < 6;
            counts[next - 1] +=
                term.share * (count as f32 / (count as f32 + 2.0) + f32::from(is_heading));
            rest = &rest[count..];
        }
        if let Some((share, earlier)) = before {
            let count = followed(&earlier, &positions, PAIR_GAP) as f32;
            pairs += (share + term.share) * count / (count + 1.5);
            all_pairs += share + term.share;
        }
        before = Some((term.share, positions));
    }
    let best_section = covers.iter().copied().max_by(f32::total_cmp).unwrap_or(0.0);
    let sections = covers
        .iter()
        .zip(counts)
        .map(|(cover, count)| cover + 0.4 * count)
        .collect();
    InText {
        sections,
        best_section,
        pairs: pairs / all_pairs,
    }
}

/// How many of the positions in `first` have one of `second` at most `gap` after them.
pub fn followed(first: &[u32], second: &[u32], gap: u32) -> usize {
    let mut later = second.iter().peekable();
    let is_followed = |&&position: &&u32| {
        while later.next_if(|&&next| next <= position).is_some() {}
        later.peek().is_some_and(|&&next| next - position <= gap)
    };
    first.iter().filter(is_followed).count()
}
