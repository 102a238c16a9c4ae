//! What the final order of pages is decided by.

/// A number for each feature of a page. The features' weights have the same shape.
#[derive(Clone, Copy, Default)]
pub struct Features {
    /// Its BM25F score, as a share of the best finalist's.
    pub keywords: f32,
    /// The cosine between its vector and the query's.
    pub meaning: f32,
    /// The largest share of the query that one of its sections has.
    pub best_section: f32,
    /// How often neighbouring terms of the query are neighbours in it, from 0 to 1.
    pub word_pairs: f32,
    /// How much of the other finalists' vote it gets by their links, from 0 to 1.
    pub cited: f32,
    /// 1 if it is about an older technology or another language, which was not asked for.
    pub legacy_area: f32,
    /// 1 if it is about a product that was not asked for.
    pub other_product: f32,
    /// 1 if it is a kind of page that was not asked for, such as release notes.
    pub side_topic: f32,
    /// 1 if it is a product's front page, and none was asked for.
    pub hub_page: f32,
    /// 1 for Learn's first hit, and less for each later one.
    pub learn_order: f32,
}

impl Features {
    /// Each number, with the name that an explanation gives it.
    fn named(&self) -> [(&'static str, f32); 10] {
        [
            ("keywords", self.keywords),
            ("meaning", self.meaning),
            ("best section", self.best_section),
            ("word pairs", self.word_pairs),
            ("cited by other results", self.cited),
            ("legacy area", self.legacy_area),
            ("other product", self.other_product),
            ("side topic", self.side_topic),
            ("hub page", self.hub_page),
            ("Learn's order", self.learn_order),
        ]
    }

    /// The sum of each feature times its weight.
    pub fn score(&self, weights: &Self) -> f32 {
        let pairs = self.named().into_iter().zip(weights.named());
        pairs.map(|((_, value), (_, weight))| value * weight).sum()
    }

    /// What each feature that is not 0 adds to the score, by name.
    pub fn explanation(&self, weights: &Self) -> Vec<(String, f32)> {
        let mut parts = Vec::new();
        for ((name, value), (_, weight)) in self.named().into_iter().zip(weights.named()) {
            if value != 0.0 {
                parts.push((name.into(), value * weight));
            }
        }
        parts
    }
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
