//! Decides what may leave the machine: a word is sent only if it is known to be public.
//!
//! Nothing here depends on recognising a secret. First the places where values stand are cut out
//! ([`values`]), and then each remaining token must be found in a public vocabulary ([`words`]).
//!
//! ```text
//! typed   string dbPassword = "blue heron"; SqlConnection to Zorblax fails
//! sent    string dbPassword SqlConnection to fails
//! ```

mod known;
mod syntax;
mod values;
mod vocabulary;
mod words;

pub use known::{Knowledge, Machine};

use words::Judge;

/// The words of a text that may be sent, in their order. Every request's words pass through here.
///
/// `locale` is Learn's, such as `de-de`. It lets that language's ordinary words go too.
pub fn public_words(text: &str, locale: &str, knowledge: &dyn Knowledge) -> Vec<String> {
    let language = locale.split('-').next().unwrap_or_default();
    let judge = Judge {
        knowledge,
        language,
    };
    let mut words = Vec::new();
    for piece in values::pieces(text) {
        // `?.` and `::` are dots to a reader.
        let text = piece
            .text
            .replace("?.", ".")
            .replace("!.", ".")
            .replace("::", ".");
        words.extend(tokens(&text).filter_map(|token| judge.public_part(token, piece.place)));
    }
    words
}

/// Splits at spaces and at the punctuation of code and prose. Other marks stay inside their token,
/// so that `x9$cat!k2` is judged whole.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let separates = |c: char| {
        c.is_whitespace()
            || "()[]{}<>,;:=\"`|".contains(c)
            || (!c.is_ascii() && !c.is_alphanumeric() && !is_accent(c) && c != '’')
    };
    let tokens = text.split(separates).flat_map(by_script).map(trim);
    tokens.filter(|token| token.contains(char::is_alphanumeric))
}

fn is_accent(c: char) -> bool {
    ('\u{300}'..'\u{370}').contains(&c)
}

/// Chinese, Japanese and Korean put no space before or after a name such as `DbContext`.
fn by_script(token: &str) -> Vec<&str> {
    let is_wide = |c: char| c >= '\u{2e80}';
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
        fn is_complete(&self) -> bool {
            true
        }
        fn respell(&self, _: &str) -> Option<String> {
            None
        }
    }

    #[track_caller]
    fn check(locale: &str, cases: &[(&str, &str)]) {
        let project = Project(&["blueheron", "jsonconvert", "orderharbor", "newtonsoftjson"]);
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
}
