//! Decides what of a query may leave the machine.

use super::{Query, intent, is_filler, lexicon};
use crate::library::View;
use index::pages::PageSet;
use index::{regex, text};

/// A shorter run of letters is inside other words by chance.
const MIN_NAME: usize = 5;

/// The query without local paths, addresses, host names, connection strings and keys.
pub fn scrub(typed: &str) -> String {
    let pairs = regex!(
        r#"(?:[A-Za-z]+ )?[\w-]+ *= *(?:"[^"]*"|'[^']*'|[^;=]*)(?:; *[\w -]+= *(?:"[^"]*"|'[^']*'|[^;=]*))*; *[\w -]+= *(?:"[^"]*"|'[^']*'|[^;=]*;|\S*)"#
    );
    let setting = regex!(
        r#"(?i)\b(?:(?:server|host|hostname|source|address|database|catalog|user|user ?id|username|uid|accountname|\w*key|\w*token|endpoint)"? *=|(?:password|pwd|\w*secret|\w+key|\w+token)"? *[:=]|(?:server|host|user|username)" *:) *(?:"[^"]*"|'[^']*'|\S+)"#
    );
    let mut text = intent::without_build_noise(typed).to_owned();
    if text.contains(['=', ':']) {
        // A connection string goes whole, since its other values are as private as its password.
        let unless_harmless = |found: &index::Captures| {
            if setting.is_match(&found[0]) {
                " ".into()
            } else {
                found[0].to_owned()
            }
        };
        text = setting
            .replace_all(&pairs.replace_all(&text, unless_harmless), " ")
            .into_owned();
    }
    if text.contains(['/', '\\']) {
        // A quoted path, then one whose folders have spaces in their names.
        let paths = regex!(
            r#"["'](?:[A-Za-z]:[\\/]|\\\\|~?/)[^"']*["']|(?:\b[A-Za-z]:|\\|(?:^|\s)~?/\w+)(?:[\\/][^\\/\s]+(?: [^\\/\s]+){0,3})*[\\/]\S*"#
        );
        text = paths.replace_all(&text, " ").into_owned();
    }
    text.split_whitespace()
        .filter(|token| !is_local(token))
        .collect::<Vec<_>>()
        .join(" ")
}

fn is_local(token: &str) -> bool {
    let written = token
        .trim_matches(|c: char| "\"'`()[]<>,;!?".contains(c))
        .trim_end_matches(['.', ':']);
    if written.len() < 20 && written.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        return false;
    }
    let token = written.to_lowercase();
    let digits = token.bytes().filter(u8::is_ascii_digit).count();
    let has_path = token.contains('\\')
        || token.contains("://")
        || token.matches('/').count() > 2
        || regex!(r"^[~.]*/|/.*\w\.\w+$").is_match(&token);
    let has_address = token.rfind('@').is_some_and(|at| at > 0)
        || regex!(r"[\w\]]:\d{2,5}\b|\d+\.\d+\.\d+\.\d+|[0-9a-f]::[0-9a-f]{1,4}\b")
            .is_match(&token);
    let is_key =
        token.len() >= 20 && ((digits >= 4 && digits < token.len()) || token.starts_with("eyj"));
    // `Task.Id` and `Quartz.NET` end as host names do, but nobody capitalises every label of one.
    let is_code = |name: &str| {
        name.contains(char::is_lowercase)
            && name
                .split('.')
                .all(|label| label.starts_with(char::is_uppercase))
            && !name.ends_with(".Com")
    };
    has_path
        || has_address
        || is_key
        || written
            .split(['=', ':', '(', '"', '\'', ',', '/'])
            .any(|name| !is_code(name) && is_host_name(&name.to_lowercase()))
}

fn is_host_name(token: &str) -> bool {
    #[rustfmt::skip]
    const SUFFIXES: &[&str] = &[
        "com", "org", "net", "edu", "gov", "mil", "dev", "app", "cloud", "biz", "info", "tech", "xyz", "local",
        "internal", "intranet", "intra", "corp", "lan", "home", "localdomain", "private", "example", "invalid", "svc",
    ];
    const FILE_TYPES: [&str; 7] = ["cs", "fs", "vb", "js", "ts", "md", "ui"];
    const PRODUCTS: [&str; 9] = [
        "system",
        "asp",
        "ado",
        "ml",
        "vb",
        "nuget",
        "json",
        "microsoft",
        "dotnet",
    ];
    let labels: Vec<_> = token.split('.').filter(|label| !label.is_empty()).collect();
    let [first, .., last] = labels[..] else {
        // A machine's bare name: `sql-prod-01`.
        return regex!(r"^(?:[a-z]+(?:-[a-z]+)+-?\d\d+|[a-z-]{3,}0\d)$").is_match(token);
    };
    let is_country = last.len() == 2
        && last.bytes().all(|b| b.is_ascii_lowercase())
        && !FILE_TYPES.contains(&last);
    let is_internal = labels
        .iter()
        .any(|label| matches!(*label, "corp" | "intranet"))
        || (labels.len() > 2 && first.contains('-'));
    is_internal
        || ((SUFFIXES.contains(&last) || is_country)
            && (!PRODUCTS.contains(&first) || last == "com"))
}

/// Whether the text names something that a private set has and no public one does.
pub fn names_private(scrubbed: &str, understood: &Query, library: &View) -> bool {
    let (private, public): (Vec<_>, Vec<_>) = library.pages().partition(|(set, _)| set.private);
    let names = library
        .sets()
        .filter(|set| set.private)
        .map(|set| text::words(&set.name).map(text::fold).collect());
    let set_names: Vec<Vec<_>> = names.collect();
    if set_names.is_empty() {
        return false;
    }
    let apis: Vec<_> = library.apis().collect();
    // While a private set is damaged or still being indexed, any name may be one of its own.
    if library.unread().any(|(set, _)| set.private) {
        return true;
    }
    let is_private_only = |words: &[String]| {
        let in_pages =
            |sets: &[(_, &PageSet)]| sets.iter().any(|(_, pages)| has_phrase(pages, words));
        let in_apis = |private| {
            apis.iter().any(|(set, api)| {
                set.private == private && api.ending_in(words).is_ok_and(|found| !found.is_empty())
            })
        };
        let is_set_name = set_names.iter().any(|name| name.starts_with(words));
        (is_set_name || in_pages(&private) || in_apis(true))
            && !in_pages(&public)
            && !in_apis(false)
    };
    let names = scrubbed
        .split_whitespace()
        .map(|token| text::words(token).map(text::fold).collect::<Vec<_>>());
    // Joined words, as in `Contoso.Billing` or `order-service`, are a name even if each is common.
    let names: Vec<_> = names.collect();
    let words = names
        .iter()
        .flatten()
        .chain(&understood.words)
        .map(std::slice::from_ref);
    // An unknown word may have a private name inside it: `AddZorblax`, `IZorblaxClient2`.
    let is_unknown = |word: &&String| {
        word.is_ascii()
            && word.len() <= 40
            && !public
                .iter()
                .any(|(_, pages)| has_phrase(pages, std::slice::from_ref(word)))
    };
    let pieces = |word: &String| {
        (0..word.len())
            .flat_map(|start| {
                (start + MIN_NAME..=word.len()).map(move |end| [word[start..end].to_owned()])
            })
            .collect::<Vec<_>>()
    };
    let is_english = |piece: &[String; 1]| index::vectors::row(&text::stem(&piece[0])).is_some();
    if names
        .iter()
        .flatten()
        .filter(is_unknown)
        .flat_map(pieces)
        .any(|piece| !is_english(&piece) && is_private_only(&piece))
    {
        return true;
    }
    let is_function_word = |word: &[String]| {
        is_filler(&word[0]) || lexicon::spanish(word).is_some_and(|options| options.is_empty())
    };
    words
        .filter(|word| !is_function_word(word))
        .chain(names.iter().flat_map(|name| name.windows(2)))
        .any(is_private_only)
}

/// Whether a page has these one or two words, side by side.
fn has_phrase(pages: &PageSet, words: &[String]) -> bool {
    let terms: Vec<_> = words.iter().map(|word| text::stem(word)).collect();
    let is_known = terms
        .iter()
        .all(|term| pages.pages_with(term).is_ok_and(|pages| pages > 0));
    if !is_known || terms.len() == 1 {
        return is_known;
    }
    let Ok(lists) = pages.postings(&terms) else {
        return false;
    };
    let (lists, mut having) = (lists.each(), [Vec::new(), Vec::new()]);
    let scanned = [0, 1].map(|i| lists[i].scan(|posting| having[i].push(posting.page)));
    let mut both = having[0]
        .iter()
        .filter(|page| having[1].binary_search(page).is_ok());
    both.any(|&page| {
        match pages
            .positions(&[page], &scanned)
            .unwrap_or_default()
            .concat()[..]
        {
            // A camel-case word takes a position for each of its parts.
            [Some(ref first), Some(ref second)] => crate::rank::followed(first, second, 4) > 0,
            _ => false,
        }
    })
}
