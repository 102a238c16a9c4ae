//! What each column of the table of measures means, for a reader who is new to them.

/// `{k}` stands for the number of results that were judged.
const TERMS: [(&str, &str); 10] = [
    (
        "group, queries",
        "A kind or a language of query, and how many queries it has.",
    ),
    (
        "grade",
        "How well the query file says that a page answers: 2 answers the query, 1 is useful, and 0 is not. \
         A page that the file does not list counts as 0.",
    ),
    (
        "nDCG@{k}",
        "How near the first {k} results are to the best possible order, from 0 to 1. A page counts for more \
         the higher its grade and the earlier it comes. It is the number before each query below.",
    ),
    (
        "MRR",
        "How early the first useful page comes: 1 if it is first, 0.5 if it is second, and 0 if there is none.",
    ),
    (
        "success@{k}",
        "The share of queries with a useful page among the first {k} results.",
    ),
    (
        "answered",
        "The share of queries whose reply holds the answer itself: the text shown for a useful page has one of \
         the phrases that the query file expects. Only queries with such phrases count.",
    ),
    (
        "out of scope",
        "The share of results from outside the scope that was asked for. Each is a fault.",
    ),
    (
        "declined",
        "The share of queries that got no result. That is right for an off-topic query, one with no useful page, \
         and wrong for any other.",
    ),
    (
        "mean bytes, max bytes",
        "The size of the text that a model reads. Less is better, if it still answers.",
    ),
    (
        "median ms, p95 ms",
        "The time in milliseconds within which half of the calls ended, and within which 95% did.",
    ),
];

/// The terms as an HTML list.
pub fn definitions(k: u8) -> String {
    let mut html = String::new();
    for (term, meaning) in TERMS {
        html += &format!("<dt>{term}</dt><dd>{meaning}</dd>");
    }
    format!("<dl>{html}</dl>").replace("{k}", &k.to_string())
}
