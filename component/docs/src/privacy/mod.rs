//! Decides what may leave the machine: a word is sent only if it is known to be public.
//!
//! Nothing here depends on recognising a secret. First the places where values stand are cut out
//! ([`values`]), and then each remaining token must be found in a public vocabulary ([`words`]).
//!
//! ```text
//! typed   string dbPassword = "blue heron"; SqlConnection to Zorblax fails
//! sent    string dbPassword SqlConnection to fails
//! ```

mod clues;
mod commands;
mod cursor;
mod known;
mod literals;
mod locations;
mod settings;
mod syntax;
mod values;
mod vocabulary;
mod words;

pub use known::{Knowledge, Machine};

use crate::text::locale::ENGLISH;
use std::ops::Range;
use syntax::is_wide;
use values::Place;
use words::Judge;

/// The words of a text that may be sent, in their order. Every request's words pass through here.
///
/// `locale` is Learn's, such as `de-de`. It lets that language's ordinary words go too.
pub fn public_words(text: &str, locale: &str, knowledge: &dyn Knowledge) -> Vec<String> {
    let whole = 0..text.len();
    public_words_within(text, std::slice::from_ref(&whole), locale, knowledge)
}

/// Whether all of a package's id may be sent. Case means nothing in an id, so it is judged as a namespace is
/// written: in lower case it would pass for a host or a variable.
pub fn is_public_id(id: &str, knowledge: &dyn Knowledge) -> bool {
    let mut name = String::new();
    for segment in id.split_inclusive('.') {
        let mut letters = segment.chars();
        name.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        name.push_str(letters.as_str());
    }
    public_words(&name, ENGLISH, knowledge) == [name.as_str()]
}

/// The words that may be sent of those wholly inside `kept`: sorted byte ranges that do not overlap.
///
/// Values are found in the whole text, so that leaving out a key's line cannot expose its value.
pub fn public_words_within(
    text: &str,
    kept: &[Range<usize>],
    locale: &str,
    knowledge: &dyn Knowledge,
) -> Vec<String> {
    let language = locale.split('-').next().unwrap_or_default();
    let judge = Judge {
        knowledge,
        language,
    };
    let mut words = Vec::new();
    for piece in values::pieces(text, kept) {
        let first = kept.partition_point(|range| range.end <= piece.range.start);
        let overlapping = kept[first..]
            .iter()
            .take_while(|range| range.start < piece.range.end);
        for range in overlapping {
            let part = whole_tokens(text, &piece.range, range);
            words.extend(judged(part, piece.place, &judge));
        }
    }
    words
}

/// What a piece and a kept range share, less any token that the range cuts: its scraps may pass for words.
fn whole_tokens<'a>(text: &'a str, piece: &Range<usize>, kept: &Range<usize>) -> &'a str {
    let start = piece.start.max(kept.start);
    let end = piece.end.min(kept.end);
    let Some(mut part) = text.get(start..end) else {
        return "";
    };
    let is_in_token = |c: char| !separates(c);
    if text[piece.start..start].ends_with(is_in_token) {
        part = part.trim_start_matches(is_in_token);
    }
    if text[end..piece.end].starts_with(is_in_token) {
        part = part.trim_end_matches(is_in_token);
    }
    part
}

/// The public words of a text that holds no value.
fn judged(part: &str, place: Place, judge: &Judge) -> Vec<String> {
    // `?.` and `::` are dots to a reader, but `global` is no variable.
    let part = part
        .replace("global::", "global ")
        .replace("?.", ".")
        .replace("!.", ".")
        .replace("::", ".");
    let tokens: Vec<_> = tokens(&part).collect();
    let public_part = |(at, token): (usize, &&str)| {
        if place == Place::Open && words::is_cited_number(&tokens[..at], token) {
            return Some(String::from(*token));
        }
        judge.public_part(token, place)
    };
    tokens.iter().enumerate().filter_map(public_part).collect()
}

/// Splits at spaces and at the punctuation of code and prose. Other marks stay inside their token,
/// so that `x9$cat!k2` is judged whole.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let tokens = text.split(separates).flat_map(by_script).map(trim);
    tokens.filter(|token| token.contains(char::is_alphanumeric))
}

fn separates(c: char) -> bool {
    c.is_whitespace()
        || "()[]{}<>,;:=\"`|".contains(c)
        || (!c.is_ascii() && !c.is_alphanumeric() && !is_accent(c) && c != '’')
}

fn is_accent(c: char) -> bool {
    ('\u{300}'..'\u{370}').contains(&c)
}

/// Chinese, Japanese and Korean put no space before or after a name such as `DbContext`.
fn by_script(token: &str) -> Vec<&str> {
    let mut runs = Vec::new();
    let mut rest = token;
    while !rest.is_empty() {
        let starts_wide = rest.starts_with(is_wide);
        let len = rest
            .find(|c| is_wide(c) != starts_wide)
            .unwrap_or(rest.len());
        runs.push(&rest[..len]);
        rest = &rest[len..];
    }
    runs
}

/// A token without the marks around it, or an elided word, as in `DbContext's` and `l'injection`.
fn trim(token: &str) -> &str {
    let token = token.trim_start_matches([
        '-', '_', '@', '#', '$', '*', '/', '\'', '!', '?', '&', '+', '~',
    ]);
    let token = token.trim_end_matches(['.', '?', '!', '*', '\'', '/', '-', '_']);
    match token.split_once(['\'', '’']) {
        Some((word, "t")) => match word {
            "can" | "won" => "cannot",
            _ => "not",
        },
        Some((word, "s" | "re" | "ve" | "ll" | "d" | "m")) => word,
        Some((article, word)) if article.len() <= 2 => word,
        _ => token,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A machine with no library, and a project with these names.
    struct Project(&'static [&'static str]);

    impl Knowledge for Project {
        fn is_public(&self, _: &str) -> bool {
            false
        }
        fn is_public_owner(&self, _: &str) -> bool {
            false
        }
        fn is_own_name(&self, name: &str) -> bool {
            self.0.contains(&name.replace(['.', '-'], "").as_str())
        }
        fn is_private(&self, name: &str) -> bool {
            self.is_own_name(name)
        }
        fn has_private_part(&self, word: &str) -> bool {
            self.0.iter().any(|name| word.contains(name))
        }
        fn is_complete(&self) -> bool {
            true
        }
        fn respell(&self, _: &str) -> Option<String> {
            None
        }
    }

    #[track_caller]
    fn check(locale: &str, cases: &[(&str, &str)]) {
        let project = Project(&[
            "blueheron",
            "jsonconvert",
            "orderharbor",
            "newtonsoftjson",
            "falconpayroll",
            "latepenalty",
            "зорблакс",
        ]);
        let sent = |typed| public_words(typed, locale, &project).join(" ");
        let wrong: Vec<_> = cases
            .iter()
            .filter(|(typed, expected)| sent(typed) != *expected)
            .collect();
        let shown: Vec<_> = wrong
            .iter()
            .map(|(typed, _)| (typed, sent(typed)))
            .collect();
        assert!(wrong.is_empty(), "{shown:#?}");
    }

    #[test]
    fn values_stay_even_if_they_are_dictionary_words() {
        check(
            "en-us",
            &[
                (
                    r#"new NetworkCredential("payroll", "blue harbor") 401"#,
                    "new NetworkCredential 401",
                ),
                (r#"Open("the cat is on the mat") hangs"#, "Open hangs"),
                (
                    "push --api-key harbor --no-build fails",
                    "push api-key no-build fails",
                ),
                ("mysql -pharbor hangs", "mysql hangs"),
                (r#"login with "sUmMer" fails"#, "login with fails"),
                (
                    "publish -p:Token=harbor /user:heron fails",
                    "publish p Token",
                ),
                (
                    "Server=blue heron;Password=old harbor;Encrypt=true timeout",
                    "Server Password Encrypt timeout",
                ),
                (
                    "<Secret>blue harbor</Secret> ignored",
                    "Secret Secret ignored",
                ),
                (
                    r#"<add key="Mail" value="harbor" /> ignored"#,
                    "add key value ignored",
                ),
                (
                    r#"{"Jwt":{"Issuer":"harbor"}} IDX10720"#,
                    "Jwt Issuer IDX10720",
                ),
                (
                    "db:\n  name: blue heron\n  note: |\n    old harbor\nfails",
                    "db name note fails",
                ),
                (
                    "Authorization: Bearer harbor HttpClient",
                    "Authorization HttpClient",
                ),
                ("database: payroll timeout", "database timeout"),
                (
                    "my password is harbor and login fails",
                    "my password is and login fails",
                ),
                (
                    "user-secrets set Mail harbor ignored",
                    "user-secrets set Mail ignored",
                ),
                ("Login failed for user 'harbor'", "Login failed for user"),
                (
                    r"open C:\Users\Old Blue Heron\notes.txt fails",
                    "open fails",
                ),
                (
                    "mail to heron@harbor.com or https://harbor.com/a?b=c",
                    "mail to",
                ),
                ("BlueFalcon:6379,ssl=True times out", "ssl times out"),
            ],
        );
    }

    #[test]
    fn labels_messages_and_code_are_no_values() {
        check(
            "en-us",
            &[
                (
                    "CancellationToken: timeout example",
                    "CancellationToken timeout example",
                ),
                (
                    "HasForeignKey: cascade delete",
                    "HasForeignKey cascade delete",
                ),
                ("Blazor: render modes", "Blazor render modes"),
                (
                    r#"got "Sequence contains no elements" twice"#,
                    "got Sequence contains no elements twice",
                ),
                (
                    r#"{"error": "The token has expired"}"#,
                    "error The token has expired",
                ),
                (
                    "var client = new HttpClient();",
                    "var client new HttpClient",
                ),
                (
                    "Policy = JsonNamingPolicy.CamelCase",
                    "Policy JsonNamingPolicy.CamelCase",
                ),
                (
                    "List<string> names isn't DbContext's",
                    "List string names not DbContext",
                ),
                (
                    "x:DataType on win-x64 with net9.0-ios",
                    "x DataType on win-x64 with net9.0-ios",
                ),
                (
                    "no definition for 'AddHarborValidation'",
                    "no definition for AddHarborValidation",
                ),
            ],
        );
    }

    #[test]
    fn only_known_words_and_names_built_of_them_go() {
        check(
            "en-us",
            &[
                (
                    "Zorblax Summer2024! x9$cat!k2 aBcDeFgH 48151623 retry",
                    "retry",
                ),
                (
                    "sql-prod-01 app.harbor.com svc_payroll 10.0.0.12 retry",
                    "retry",
                ),
                (
                    "builder.Services.AddShinyValidation()",
                    "builder.Services.AddShinyValidation",
                ),
                (
                    "Harbor.Billing.Invoices.ExecuteDeleteAsync",
                    "ExecuteDeleteAsync",
                ),
                (
                    "at Harbor.Billing.Post(Invoice heron) in /src/a.cs:line 9",
                    "at in 9",
                ),
                (
                    "at System.Net.Http.HttpClient.Send(Heron heron)",
                    "at System.Net.Http.HttpClient.Send",
                ),
                (
                    "DependencyProperty.Register Tasks.Task \"C#\"",
                    "DependencyProperty.Register Tasks.Task C#",
                ),
                (
                    "activate 'HarborController' with 'IMemoryCache'",
                    "activate with IMemoryCache",
                ),
                (
                    "DateTimeKind.Local in appsettings.json",
                    "DateTimeKind.Local in appsettings.json",
                ),
            ],
        );
    }

    #[test]
    fn the_projects_names_stay_unless_they_are_public_anyway() {
        check(
            "en-us",
            &[
                (
                    "BlueHeron AddBlueHeronClient blue-heron Order.Harbor retry",
                    "retry",
                ),
                ("RedHeron retry", "RedHeron retry"),
                ("Newtonsoft.Json JsonConvert", "Newtonsoft.Json JsonConvert"),
            ],
        );
    }

    #[test]
    fn a_packages_id_goes_whole_or_not_at_all() {
        for (id, is_public) in [
            ("Dapper", true),
            ("serilog.sinks.file", true),
            ("Microsoft.EntityFrameworkCore.SqlServer", true),
            ("Zorblax", false),
            ("Serilog.Zorblax", false),
            ("Harbor.Billing", false),
            ("harbor.Billing", false),
            ("sk-9fQ2xLw7", false),
        ] {
            assert_eq!(is_public_id(id, &Project(&[])), is_public, "{id}");
        }
    }

    #[test]
    fn a_locale_lets_its_own_words_go() {
        let german = "Abhängigkeitsinjektion für Zorblax konfigurieren";
        check(
            "de-de",
            &[(german, "Abhängigkeitsinjektion für konfigurieren")],
        );
        check(
            "fr-fr",
            &[(
                "configurer l'injection de dépendances",
                "configurer injection de dépendances",
            )],
        );
        check(
            "ja-jp",
            &[(
                "DbContextの使い方 Password=秘密",
                "DbContext の使い方 Password",
            )],
        );
        check("en-us", &[("DbContextの使い方", "DbContext")]);
    }

    #[test]
    fn names_in_other_scripts_stay() {
        check(
            "ru-ru",
            &[
                ("настроить СУБД", "настроить СУБД"),
                ("настроить НачислитьПени", "настроить"),
                ("настроить зорблакс-сервер", "настроить"),
            ],
        );
    }

    #[test]
    fn a_value_that_reads_as_a_sentence_stays() {
        check(
            "en-us",
            &[
                ("text = config[\"X\"] ?? \"walrus in the attic\";", "text"),
                (
                    "if (text is \"walrus in the attic\" or \"the purple walrus\")",
                    "if text is or",
                ),
                ("text & \"walrus in the attic\"", "text"),
                ("text = open(\"purple walrus\") fails", "text fails"),
                ("value: my purple walrus", "value"),
                (
                    "company: The Purple Walrus\nto: purple walrus",
                    "company to",
                ),
                ("{\"Title\":\"Merger with Falcon Foods\"}", "Title"),
            ],
        );
    }

    #[test]
    fn a_value_stays_on_whatever_line_it_stands() {
        check(
            "en-us",
            &[
                ("push --api-key \\\n  walrus fails", "push api-key fails"),
                ("push --api-key `\r\n  walrus fails", "push api-key fails"),
                ("password =\r\n  purple walrus", "password"),
                ("password:\nwalrus", "password"),
                ("password: [purple, walrus] fails", "password fails"),
                (
                    "note: |\n\n  purple: walrus\n\n  attic\nfails",
                    "note fails",
                ),
                ("name: purple\n  walrus\nfails", "name fails"),
            ],
        );
    }

    #[test]
    fn commands_frames_and_wide_marks_hide_their_values() {
        check(
            "en-us",
            &[
                (
                    "signtool sign /f cert.pfx /p walrus app.exe",
                    "signtool sign app.exe",
                ),
                ("sign ./cert.pfx /p walrus fails", "sign fails"),
                ("ENV PASSWORD purple walrus", "ENV PASSWORD"),
                ("open walrus/payroll fails", "open fails"),
                ("password：walrus", "password"),
                ("name＝walrus fails", "name fails"),
                ("user 「purple walrus」 fails", "user fails"),
                ("場所 Harbor.Billing.Post(Invoice heron)", ""),
                ("at async Harbor.Billing.Post(Invoice heron)", "at async"),
                ("using global::Falcon.Payroll;", "using global"),
                ("app.Falcon.Payroll BlueHerons LatePenalties retry", "retry"),
            ],
        );
    }

    #[test]
    fn what_only_looks_like_a_value_goes() {
        check(
            "en-us",
            &[
                (
                    "Entity Framework: cascade delete",
                    "Entity Framework cascade delete",
                ),
                (
                    "during login: The chain is not trusted",
                    "during login The chain is not trusted",
                ),
                (
                    "the error is \"Sequence contains no elements\"",
                    "the error is Sequence contains no elements",
                ),
                ("build --verbose NETSDK1045", "build verbose NETSDK1045"),
                (
                    "error 18456 RFC 7807 ISO 8601 pin 4815",
                    "error 18456 RFC 7807 ISO 8601 pin",
                ),
                ("password is hashed", "password is hashed"),
                ("15\" screen layout", "15 screen layout"),
                ("async/await read/write", "async await read write"),
            ],
        );
    }

    #[test]
    fn the_marks_of_other_languages_cost_no_words() {
        check(
            "de-de",
            &[("„purple walrus“ große DbContext", "große DbContext")],
        );
        check(
            "ja-jp",
            &[
                ("Blazorの@bindが動かない", "Blazor の bind が動かない"),
                (
                    "エラー: 接続文字列が無効です",
                    "エラー 接続文字列が無効です",
                ),
                ("パスワード：秘密", "パスワード"),
            ],
        );
    }

    fn sent_from(text: &str, start: usize) -> String {
        let kept = start..text.len();
        public_words_within(text, std::slice::from_ref(&kept), "en-us", &Project(&[])).join(" ")
    }

    #[test]
    fn leaving_text_out_exposes_no_value_and_no_scrap() {
        assert_eq!(sent_from("password =\nwalrus\nretry", 11), "retry");
        assert_eq!(sent_from("x9$walrus retry", 3), "retry");
        let block = format!("note: |\n{}  walrus\nretry", "  line\n".repeat(1000));
        assert_eq!(sent_from(&block, block.len() - 14), "retry");
    }

    /// Any rule that read all of the text at each mark would crawl here.
    #[test]
    fn a_long_run_of_any_mark_is_read_once() {
        for unit in [
            "a,", "a=b ", "is: a ", "$", "List<a> ", "“the ", "-a,", ">", "\\\n",
        ] {
            let log = unit.repeat(50_000 / unit.len());
            assert_eq!(sent_from(&log, log.len()), "", "{unit}");
        }
    }
}
