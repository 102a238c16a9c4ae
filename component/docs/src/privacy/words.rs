//! Judges single tokens, once the values are gone.
//!
//! A token that is partly unknown goes not at all, since its known scraps may be a part of a password.
//! The exception is a dotted name in code, which keeps its API names:
//!
//! ```text
//! Summer2024!                       nothing
//! AddValidation                     AddValidation, being made of public words
//! Zorblax.Orders.ExecuteDeleteAsync ExecuteDeleteAsync
//! ```

use super::clues::is_one_of;
use super::known::Knowledge;
use super::values::Place;
use super::vocabulary::{self, Trait};
use crate::text::filler::is_filler;
use index::{regex, text};

/// The only words of under three letters that an unknown identifier may be built with. With more,
/// random letters would pass for words.
#[rustfmt::skip]
const SHORT_PARTS: [&str; 24] = [
    "ai", "as", "at", "by", "db", "do", "ef", "id", "if", "in", "io", "ip", "is", "js", "my", "no", "of",
    "on", "or", "os", "to", "ui", "up", "vb",
];
/// An unknown identifier of more words than this is likelier a pass phrase.
const MAX_PARTS: usize = 6;
/// A shorter unknown word is one slip away from too many others.
const MIN_RESPELT: usize = 5;

pub struct Judge<'a> {
    pub knowledge: &'a dyn Knowledge,
    /// The language of the `locale` argument, such as `de`.
    pub language: &'a str,
}

impl Judge<'_> {
    /// What may be sent of a token that has no spaces, brackets or quotes in it.
    pub fn public_part(&self, token: &str, place: Place) -> Option<String> {
        let folded = text::fold(token);
        if place == Place::Name {
            let is_public = is_product(&folded) || self.is_api_name(token);
            return is_public.then(|| token.into());
        }
        if is_number(&folded) || is_product(&folded) || self.is_known(&folded) {
            return Some(token.into());
        }
        if token.contains('/') {
            return self.alternatives(token);
        }
        if let Some(extension) = token.strip_prefix('.') {
            return self
                .public_part(extension, place)
                .map(|kept| format!(".{kept}"));
        }
        if token.contains('.') {
            return self.dotted(token);
        }
        if self.is_made_of_public_words(token) || self.is_of_the_locale(token) {
            return Some(token.into());
        }
        let is_plain =
            token.len() >= MIN_RESPELT && token.bytes().all(|byte| byte.is_ascii_lowercase());
        if is_plain && self.is_not_private(&folded) {
            return self.knowledge.respell(&folded);
        }
        None
    }

    fn is_known(&self, folded: &str) -> bool {
        let is_letters = folded.chars().all(char::is_alphabetic);
        let is_ordinary = || {
            vocabulary::is_english(folded)
                || vocabulary::is_spanish(folded)
                || crate::lexicon::is_in_glossary(folded)
        };
        vocabulary::name(folded).is_some()
            || (is_letters && is_ordinary() && !vocabulary::has_placeholder(folded))
            || vocabulary::is_diagnostic_code(folded)
            || self.knowledge.is_public(folded)
    }

    fn is_not_private(&self, folded: &str) -> bool {
        self.knowledge.is_complete()
            && !self.knowledge.is_private(folded)
            && !self.is_own_name(folded)
    }

    /// Whether the project has a name, in the singular or the plural.
    fn is_own_name(&self, folded: &str) -> bool {
        const ENDINGS: [(&str, &str); 5] =
            [("", ""), ("s", ""), ("es", ""), ("ies", "y"), ("", "s")];
        ENDINGS.iter().any(|(typed, declared)| {
            let stem = folded.strip_suffix(*typed);
            stem.is_some_and(|stem| self.knowledge.is_own_name(&format!("{stem}{declared}")))
        })
    }

    fn is_owner(&self, name: &str) -> bool {
        let folded = text::fold(name);
        vocabulary::has(&folded, Trait::Owner) || self.knowledge.is_public_owner(&folded)
    }

    /// Whether a name is known exactly, and is no mere word: `DbContext`, `Task`, `System.Int32`.
    fn is_api_name(&self, token: &str) -> bool {
        let segments: Vec<_> = token.split('.').collect();
        let is_known = |segment: &&str| self.is_known(&text::fold(segment));
        match segments[..] {
            [name] if is_compound(name) => is_known(&name),
            [name] => {
                let folded = text::fold(name);
                vocabulary::has(&folded, Trait::Api) && vocabulary::has(&folded, Trait::Owner)
            }
            _ => {
                let root = text::fold(&segments[..2].join("."));
                is_sdk_name(&segments) || (self.is_known(&root) && segments.iter().all(is_known))
            }
        }
    }

    /// `async/await` is two words, and `src/Orders/Billing` is a path. So is `walrus/payroll`, whose
    /// words are ordinary English but no terms of the trade.
    fn alternatives(&self, token: &str) -> Option<String> {
        let pieces: Vec<_> = token.split('/').filter(|piece| !piece.is_empty()).collect();
        let is_api = |piece: &&str| text::camel_breaks(piece) != 0 && self.is_api_name(piece);
        let is_known = |piece: &&str| {
            let folded = text::fold(piece);
            let is_term =
                vocabulary::name(&folded).is_some() || is_filler(&folded) || is_api(piece);
            is_term
                || is_number(&folded)
                || is_product(&folded)
                || vocabulary::is_diagnostic_code(&folded)
        };
        let is_short = pieces.len() <= 2 || pieces.iter().any(is_api);
        (is_short && pieces.iter().all(is_known)).then(|| pieces.join(" "))
    }

    fn dotted(&self, token: &str) -> Option<String> {
        let segments: Vec<_> = token
            .split('.')
            .filter(|segment| !segment.is_empty())
            .collect();
        let [first, .., last] = segments[..] else {
            return None;
        };
        // Two plain words may each be the SDK's, and together be the user's.
        let root = text::fold(&segments[..2].join("."));
        let is_plain = |word: &&str| {
            text::camel_breaks(word) == 0 && vocabulary::is_english(&text::fold(word))
        };
        let is_users = segments[..2].iter().all(is_plain)
            && !self.is_known(&root)
            && self.knowledge.is_private(&root);
        if is_sdk_name(&segments) && !is_users {
            return Some(token.into());
        }
        let is_public = |segment: &&str| {
            self.is_known(&text::fold(segment)) || self.is_made_of_public_words(segment)
        };
        // A host or a file ends in lower case, and a member does not.
        let is_member = last.starts_with(char::is_uppercase) && !is_domain(last);
        // The project's namespace may follow an alias, as in `Global.Falcon.Payroll`.
        let is_own_namespace = |pair: &[&str]| {
            let name = text::fold(&pair.join("."));
            self.knowledge.is_own_name(&name) && !self.is_known(&name) && !is_sdk_name(pair)
        };
        let is_code = is_member && !segments[1..].windows(2).any(is_own_namespace);
        let is_variable = !first.starts_with(char::is_uppercase);
        // `Order.Harbor` may be the project's though each word is public, and `JsonConvert.ToString` cannot.
        let is_distinct =
            !vocabulary::is_english(&text::fold(first)) && self.is_known(&text::fold(segments[1]));
        // A type may be known only from prose, and a name may start in the middle of a namespace.
        let is_known_type = text::camel_breaks(first) != 0 && self.is_api_name(first);
        let is_sdk_namespace =
            vocabulary::has(&text::fold(first), Trait::Api) && is_sdk_name(&segments[1..]);
        let has_public_root = (self.is_owner(first) || is_known_type || is_sdk_namespace)
            && (is_distinct || self.is_known(&root) || self.is_not_private(&root));
        if is_code && (is_variable || has_public_root) && segments.iter().all(is_public) {
            return Some(token.into());
        }
        let is_api = |segment: &&str| text::camel_breaks(segment) != 0 && self.is_api_name(segment);
        let mut kept: Vec<_> = segments.iter().copied().filter(is_api).collect();
        if is_code && is_variable && kept.last() != Some(&last) && is_public(&last) {
            kept.push(last);
        }
        (!kept.is_empty()).then(|| kept.join(" "))
    }

    /// Whether an unknown identifier is built wholly of public words, and holds no private name.
    fn is_made_of_public_words(&self, token: &str) -> bool {
        let Some(parts) = parts(token) else {
            return false;
        };
        let is_word = |part: &String| match part.len() {
            ..3 => SHORT_PARTS.contains(&part.as_str()),
            _ => vocabulary::is_english(part) || vocabulary::has(part, Trait::Part),
        };
        // The short words at the edge of a hyphen are free, as in `non-nullable` and `re-create`.
        let is_hyphenated = token.contains('-');
        let fits = |part: &String| is_word(part) || (is_hyphenated && vocabulary::is_word(part));
        if !(2..=MAX_PARTS).contains(&parts.len()) || !parts.iter().all(fits) {
            return false;
        }
        if parts.iter().all(|part| part.len() <= 3) || vocabulary::has_placeholder(&parts.concat())
        {
            return false;
        }
        let separator = if is_hyphenated { "-" } else { "" };
        let mut runs = (2..=parts.len()).flat_map(|len| parts.windows(len));
        runs.all(|run| self.is_known(&run.concat()) || self.is_not_private(&run.join(separator)))
    }

    /// The team's pages may be in the caller's language, so they make only a capitalised word private.
    fn is_private_word(&self, word: &str) -> bool {
        let folded = text::fold(word);
        let is_capitalised = word.starts_with(char::is_uppercase) && self.language != "de";
        self.is_own_name(&folded) || (is_capitalised && self.knowledge.is_private(&folded))
    }

    /// No list covers the other scripts, so an ordinary word cannot be told from a name. A word goes only if
    /// it is not written as an identifier, and nothing private on this machine has it.
    fn is_free_word_of_other_script(&self, word: &str) -> bool {
        let has_inner_capital = word.chars().skip(1).any(char::is_uppercase);
        let is_identifier = has_inner_capital && word.contains(char::is_lowercase);
        !is_identifier && self.knowledge.is_complete() && !self.knowledge.has_private_part(word)
    }

    /// Whether a token is a plain word of the language that the caller named.
    fn is_of_the_locale(&self, token: &str) -> bool {
        let is_word = |word: &str| {
            // The lists spell `ß` as `ss`.
            let folded = text::fold(word).replace('ß', "ss");
            let is_latin = |c: char| c < '\u{250}' || ('\u{1e00}'..'\u{1f00}').contains(&c);
            if !word.chars().any(is_latin) {
                return self.is_free_word_of_other_script(word);
            }
            let is_plain = word.chars().skip(1).all(char::is_lowercase);
            let is_ordinary = vocabulary::begins_word_of(self.language, &folded)
                || vocabulary::is_cognate(&folded);
            self.is_known(&folded)
                || (is_plain && is_ordinary && !vocabulary::has_placeholder(&folded))
        };
        self.language != "en" && token.split('-').all(is_word) && !self.is_private_word(token)
    }
}

/// A version, a status, a year or a Windows error. Longer numbers are accounts, ports and PINs.
fn is_number(folded: &str) -> bool {
    regex!(r"^(?:v?\d{1,3}(?:\.\d{1,3}|\.x){0,2}\+?|20[0-3]\d|(?:iso|rfc)-?\d{3,5}(?:-\d\d?)?|0x[8c][0-9a-f]{7}|\d{1,3}(?:[kmg]b|ms|s|x|d|st|nd|rd|th|-bit))$")
        .is_match(folded)
}

/// Whether a token is the number of an error or a standard, as the tokens before it say.
pub fn is_cited_number(before: &[&str], token: &str) -> bool {
    const CITING: [&str; 9] = [
        "error",
        "errno",
        "warning",
        "rfc",
        "iso",
        "ieee",
        "ecma",
        "fehler",
        "エラー",
    ];
    let citing = match before {
        [.., word, last] if is_one_of(last, &["code", "number"]) => word,
        [.., word] => word,
        [] => return false,
    };
    is_one_of(citing, &CITING) && regex!(r"^\d{1,5}(?:-\d\d?)?$").is_match(token)
}

/// Names that have marks in them, and target frameworks, which are made anew each year.
fn is_product(folded: &str) -> bool {
    regex!(r"^(?:[cf]#\d{0,2}|c\+\+|\.?net(?:coreapp|standard)?\d{0,3}(?:\.\d)?(?:-(?:windows|android|ios|maccatalyst|macos|browser)[\d.]{0,12})?|ef\d\d?)$")
        .is_match(folded)
}

fn is_domain(label: &str) -> bool {
    [
        "Com", "COM", "Org", "ORG", "Net", "Local", "LOCAL", "Internal", "Corp", "CORP", "Lan",
        "Io",
    ]
    .contains(&label)
}

fn is_sdk_name(segments: &[&str]) -> bool {
    let is_api =
        |segment: &&str| vocabulary::has(&text::fold(segment.trim_matches('_')), Trait::Api);
    let is_keyword =
        ["int", "long", "bool", "float", "uint", "ulong", "short"].contains(&segments[0]);
    let has_owner = is_keyword || vocabulary::has(&text::fold(segments[0]), Trait::Owner);
    has_owner && segments[usize::from(is_keyword)..].iter().all(is_api)
}

/// Whether capitals join words, as in `SignIn`. Those in `sUmMer` only disguise one word.
fn is_compound(name: &str) -> bool {
    let is_word = |part: &String| part.len() > 2 || SHORT_PARTS.contains(&part.as_str());
    let has_words = || {
        let parts = parts(name).unwrap_or_default();
        parts
            .iter()
            .all(|part| is_word(part) && vocabulary::is_word(part))
    };
    text::camel_breaks(name) != 0 && (!vocabulary::is_english(&text::fold(name)) || has_words())
}

/// The folded words of an identifier, or `None` if it is not written as public names are.
fn parts(token: &str) -> Option<Vec<String>> {
    if regex!(r"^[A-Z]+(?:_+[A-Z]+)+$|^(?:dotnet|csharp)(?:_[a-z]+)+$|^[A-Za-z]+-[A-Za-z]+$")
        .is_match(token)
    {
        return Some(text::words(token).map(text::fold).collect());
    }
    if !token.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return None;
    }
    // An interface's `I` and a type parameter's `T` are no words.
    let is_marked = regex!("^[IT][A-Z][a-z]").is_match(token);
    let name = &token[usize::from(is_marked)..];
    let mut parts = Vec::new();
    let mut start = 0;
    for (at, window) in name.as_bytes().windows(2).enumerate() {
        let lower_follows = name
            .as_bytes()
            .get(at + 2)
            .is_some_and(u8::is_ascii_lowercase);
        if window[1].is_ascii_uppercase() && (!window[0].is_ascii_uppercase() || lower_follows) {
            parts.push(name[start..=at].to_ascii_lowercase());
            start = at + 1;
        }
    }
    parts.push(name[start..].to_ascii_lowercase());
    Some(parts)
}
