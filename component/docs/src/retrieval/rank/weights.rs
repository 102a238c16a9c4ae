//! The ranking's constants that are chosen rather than fitted. `docs/relevance.md` describes the method.

/// How many pages are compared by meaning.
pub const POOL: usize = 200;
/// How many of those are compared by every feature.
pub const FINALISTS: usize = 40;
/// How many topics of the guide join them, at least.
pub const MIN_TOPICS: usize = 6;

/// The worth of a second translation, beside the first.
pub const OTHER_TRANSLATION: f32 = 0.6;
/// The share of second translations, and of thesaurus terms, in the query's vector.
pub const VECTOR_SHARE: f32 = 0.3;
/// The lower, the more of the vote of links goes to the best few finalists.
pub const VOTE_TEMPERATURE: f32 = 0.1;
/// The place in Learn's order that is worth half as much as the first.
pub const HALF_WORTH_PLACE: f32 = 4.0;

/// The words in the body of a page of the usual length, without stop words.
pub const USUAL_WORDS: f32 = 600.0;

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
    pub const MEANING: f32 = 0.2;
    pub const SENTENCE: f32 = 0.9;
    /// A page with none of the query's terms must be at least this close to its sentence.
    pub const MIN_SENTENCE: f32 = 0.4;
}

/// How the places of the query's terms in a page count.
pub mod positions {
    /// Two query terms are a pair where the second follows within this many words.
    pub const PAIR_GAP: u32 = 1;
    /// The count of a pair that gives half of what a pair can.
    pub const PAIR_SATURATION: f32 = 1.5;
}

/// How the signs of whether a query is on topic are read.
pub mod topic {
    /// The leaders are this many, or fewer in a library too small to have so many on one subject.
    pub const MAX_LEADERS: usize = 10;
    /// One page would always agree with itself.
    pub const MIN_LEADERS: usize = 2;
    /// Between those bounds, there is a leader for every so many pages.
    pub const PAGES_PER_LEADER: usize = 1500;
    /// A private page that has this share of the query in one section puts it on topic.
    pub const PRIVATE_SECTION: f32 = 0.5;
}
