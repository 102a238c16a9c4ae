//! What the order of pages is decided by.

use crate::retrieval::features::features;

features! {
    /// A number for each feature of a page. The features' weights have the same shape.
    Features {
        /// Its BM25F score, as a share of the best finalist's.
        keywords: "keywords",
        /// The cosine between its vector and the sum of the query's word vectors.
        meaning: "meaning",
        /// The cosine between its vector and the sentence model's reading of the query.
        sentence: "sentence",
        /// The largest share of the query that one of its sections has.
        best_section: "best section",
        /// How often neighbouring terms of the query are neighbours in it, from 0 to 1.
        word_pairs: "word pairs",
        /// How much of the other finalists' vote it gets by their links, from 0 to 1.
        cited: "cited by other results",
        /// The logarithm of its length, beside a usual page's. A long page has some section for any query.
        length: "length",
        /// 1 if it is about an older technology or another language, which was not asked for.
        legacy_area: "legacy area",
        /// 1 if it is about a product that was not asked for.
        other_product: "other product",
        /// 1 if it is a kind of page that was not asked for, such as release notes.
        side_topic: "side topic",
        /// 1 if it is about a product that the query names.
        named_product: "named product",
        /// 1 if the query names products, and it is about another.
        rival_product: "rival product",
        /// 1 if it is a tutorial, which uses many things and explains few.
        tutorial: "tutorial",
        /// 1 if it is the notes of the very version that was asked for.
        own_release: "notes of this version",
        /// 1 if it is the notes of a version after the one that was asked for.
        later_release: "notes of a later version",
        /// 1 if it is a product's front page, and none was asked for.
        hub_page: "hub page",
        /// 1 for Learn's first hit, and less for each later one.
        learn_order: "Learn's order",
        /// 1 if it is a topic of the built-in guide.
        guide: "built-in guide",
        /// How likely its passages are to hold the answer. This and the rest are 0 until it is read.
        passages: "passages",
        /// The highest cosine between the query and one of its passages.
        closest_passage: "closest passage",
        /// The cosine between the query and all of its text.
        whole_text: "whole text",
        /// The cosine between the query and its title.
        title_meaning: "title's meaning",
        /// The share of the query that it has in words that the model does not know, such as a team's own names.
        unfamiliar_terms: "unfamiliar terms",
    }
}

impl Features {
    /// The sum of each feature times its weight.
    pub fn score(&self, weights: &Self) -> f32 {
        self.parts(weights).sum()
    }

    /// What each feature adds to the score, by name, unless that is nothing.
    pub fn explanation(&self, weights: &Self) -> Vec<(String, f32)> {
        let labels = Self::LABELS.iter().map(|label| label.to_string());
        let parts = labels.zip(self.parts(weights));
        parts.filter(|(_, part)| *part != 0.0).collect()
    }

    fn parts(&self, weights: &Self) -> impl Iterator<Item = f32> + use<> {
        let pairs = self.values().into_iter().zip(weights.values());
        pairs.map(|(value, weight)| value * weight)
    }
}

features! {
    /// The signs of whether a query is about anything that the sources cover.
    TopicSigns {
        /// Always 1.
        bias: "bias",
        /// The share of the query in the best section of any finalist.
        section: "section",
        /// How alike in meaning the leading pages are.
        agreement: "agreement",
        /// The highest cosine between a finalist and the sentence model's reading of the query.
        sentence: "sentence",
        /// The sentence model's odds that it is about .NET.
        sounds_right: "sounds right",
        /// 1 if it has a name of several words that some page has, such as `HttpClient`.
        names_api: "names an API",
        /// 1 if it names a language or a product outside .NET.
        other_ecosystem: "other ecosystem",
        /// 1 if the sources have so few pages that none need be close to a query that is on topic.
        few_pages: "few pages",
    }
}

/// What the fitting program finds.
pub struct Fitted {
    /// Orders the finalists, to choose those that are read.
    pub before_reading: Features,
    /// Orders the pages that were read.
    pub after_reading: Features,
    /// A query that does not name .NET is off topic if these weigh its signs at less than zero.
    pub topic: TopicSigns,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_explanation_has_the_parts_of_the_score() {
        let weights = Features {
            keywords: 4.0,
            meaning: 7.0,
            hub_page: -5.0,
            ..Features::default()
        };
        let page = Features {
            keywords: 0.5,
            hub_page: 1.0,
            ..Features::default()
        };
        let parts = [("keywords".to_owned(), 2.0), ("hub page".to_owned(), -5.0)];
        assert_eq!(page.explanation(&weights), parts);
        assert_eq!(page.score(&weights), -3.0);
    }
}
