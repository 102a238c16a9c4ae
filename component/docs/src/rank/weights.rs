//! The ranking's constants. `docs/relevance.md` says how they were fitted, and what each part is worth.

use index::pages::{Area, FIELDS};

/// BM25F, by field: title, URL, summary, headings, link text, lead, body.
pub const FIELD_WEIGHTS: [f32; FIELDS] = [6.0, 3.0, 2.0, 2.0, 1.5, 2.0, 1.0];
pub const LENGTH_PENALTIES: [f32; FIELDS] = [0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.6];
pub const SATURATION: f32 = 3.0;
/// The worth of a second translation, beside the first.
pub const OTHER_TRANSLATION: f32 = 0.6;
/// The share of second translations, and of thesaurus terms, in the query's vector.
pub const VECTOR_SHARE: f32 = 0.3;

/// How many pages are compared by meaning, and how many of those by every feature.
pub const POOL: usize = 200;
pub const FINALISTS: usize = 30;
/// Two query terms are a pair where the second follows within this many words.
pub const PAIR_GAP: u32 = 1;
/// The lower, the more of the vote of links goes to the best few finalists.
pub const VOTE_HEAT: f32 = 0.1;

pub const LEGACY: u16 =
    Area::Framework.bit() | Area::VisualBasic.bit() | Area::FSharp.bit() | Area::Ef6.bit();
pub const NICHE: u16 = Area::Desktop.bit()
    | Area::Maui.bit()
    | Area::Aspire.bit()
    | Area::Agents.bit()
    | Area::Blazor.bit()
    | Area::MachineLearning.bit();
pub const ASIDE: u16 = Area::Changes.bit()
    | Area::Diagnostics.bit()
    | Area::Specification.bit()
    | Area::Architecture.bit();

/// What choosing the pool and the finalists adds to BM25F.
pub mod early {
    pub const LEGACY: f32 = -0.15;
    pub const NICHE: f32 = -0.08;
    pub const ASIDE: f32 = -0.06;
    pub const MEANING: f32 = 0.6;
}

/// The final score is the sum of these features times their weights.
pub const FEATURES: [(&str, f32); 10] = [
    ("keywords", 4.3),
    ("meaning", 7.03),
    ("best section", 1.71),
    ("word pairs", 2.23),
    ("cited by other results", 1.76),
    ("legacy area", -3.07),
    ("other product", -1.5),
    ("side topic", -1.12),
    // These two are not fitted: the judged corpus has next to no hubs, and no replies from Learn.
    ("hub page", -5.0),
    ("Learn's order", 1.5),
];

/// A query that does not name .NET is off topic if these weigh its signs at less than zero.
pub mod topic {
    pub const BIAS: f32 = -10.63;
    /// The share of the query in the best section of any finalist.
    pub const SECTION: f32 = 10.35;
    /// How alike in meaning the leading pages are.
    pub const AGREEMENT: f32 = 9.4;
    pub const OTHER_ECOSYSTEM: f32 = -7.8;
    /// The leaders are this many, or fewer in a library too small to have so many on one subject.
    pub const LEADERS: usize = 10;
    pub const PAGES_PER_LEADER: usize = 1500;
}

/// The library's answer is weak unless its first page has a section with this share of the query.
pub const STRONG_SECTION: f32 = 0.8;
