//! The ranking's constants. `docs/relevance.md` says how they were fitted, and what each part is worth.

use super::features::Features;

/// The final score is the sum of a page's features times these.
pub const FEATURES: Features = Features {
    keywords: 4.3,
    meaning: 7.03,
    best_section: 1.71,
    word_pairs: 2.23,
    cited: 1.76,
    legacy_area: -3.07,
    other_product: -1.5,
    side_topic: -1.12,
    // These two are not fitted: the judged corpus has next to no hubs, and no replies from Learn.
    hub_page: -5.0,
    learn_order: 1.5,
};

/// How many pages are compared by meaning.
pub const POOL: usize = 200;
/// How many of those are compared by every feature.
pub const FINALISTS: usize = 30;

/// The worth of a second translation, beside the first.
pub const OTHER_TRANSLATION: f32 = 0.6;
/// The share of second translations, and of thesaurus terms, in the query's vector.
pub const VECTOR_SHARE: f32 = 0.3;
/// The lower, the more of the vote of links goes to the best few finalists.
pub const VOTE_TEMPERATURE: f32 = 0.1;
/// The place in Learn's order that is worth half as much as the first.
pub const HALF_WORTH_PLACE: f32 = 4.0;

/// The library's answer is weak unless its first page has a section with this share of the query.
pub const STRONG_SECTION: f32 = 0.8;

/// BM25F, the score by keywords.
pub mod bm25 {
    use index::format::pages::{FIELDS, Field};

    /// BM25's k1: the weighted count at which a term gives half of what it can.
    pub const SATURATION: f32 = 3.0;

    /// How one field counts.
    pub struct FieldWeight {
        /// The field.
        pub field: Field,
        /// The worth of a term in it, beside one in the body.
        pub weight: f32,
        /// BM25's b: how far a count is discounted in a field that is longer than most.
        pub length_penalty: f32,
    }

    /// How each field counts.
    #[rustfmt::skip]
    pub const FIELD_WEIGHTS: [FieldWeight; FIELDS] = [
        FieldWeight { field: Field::Title,    weight: 6.0, length_penalty: 0.5 },
        FieldWeight { field: Field::Url,      weight: 3.0, length_penalty: 0.5 },
        FieldWeight { field: Field::Summary,  weight: 2.0, length_penalty: 0.5 },
        FieldWeight { field: Field::Headings, weight: 2.0, length_penalty: 0.5 },
        FieldWeight { field: Field::Links,    weight: 1.5, length_penalty: 0.5 },
        FieldWeight { field: Field::Lead,     weight: 2.0, length_penalty: 0.5 },
        FieldWeight { field: Field::Body,     weight: 1.0, length_penalty: 0.6 },
    ];
}

/// What choosing the pool and the finalists adds to BM25F, for the features of the same names.
pub mod early {
    pub const LEGACY_AREA: f32 = -0.15;
    pub const OTHER_PRODUCT: f32 = -0.08;
    pub const SIDE_TOPIC: f32 = -0.06;
    pub const MEANING: f32 = 0.6;
}

/// How the places of the query's terms in a page count.
pub mod positions {
    /// Two query terms are a pair where the second follows within this many words.
    pub const PAIR_GAP: u32 = 1;
    /// The count of a pair that gives half of what a pair can.
    pub const PAIR_SATURATION: f32 = 1.5;
    /// A term among this many first words of a section is in its heading.
    pub const HEADING_WORDS: u32 = 6;
    /// The count of a term in a section that gives half of what repeating it can.
    pub const COUNT_SATURATION: f32 = 2.0;
    /// The worth to a section of repeating a term or having it in the heading, beside having it.
    pub const EMPHASIS: f32 = 0.4;
}

/// A query that does not name .NET is off topic if these weigh its signs at less than zero.
pub mod topic {
    /// What the signs must outweigh.
    pub const BIAS: f32 = -10.63;
    /// The share of the query in the best section of any finalist.
    pub const SECTION: f32 = 10.35;
    /// How alike in meaning the leading pages are.
    pub const AGREEMENT: f32 = 9.4;
    /// The query names a language or a product outside .NET.
    pub const OTHER_ECOSYSTEM: f32 = -7.8;
    /// The leaders are this many, or fewer in a library too small to have so many on one subject.
    pub const MAX_LEADERS: usize = 10;
    /// One page would always agree with itself.
    pub const MIN_LEADERS: usize = 2;
    /// Between those bounds, there is a leader for every so many pages.
    pub const PAGES_PER_LEADER: usize = 1500;
    /// A private page that has this share of the query in one section puts it on topic.
    pub const PRIVATE_SECTION: f32 = 0.5;
}
