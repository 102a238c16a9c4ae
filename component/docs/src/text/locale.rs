//! Locales as Learn writes them, such as `en-us` and `pt-br`.

use index::dotnet::urls::{self, LEARN};
use mcp::tool::Failure;
use url::Url;

/// The locale that every page is written in first.
pub const ENGLISH: &str = "en-us";

/// A `locale` argument in Learn's form.
pub fn parse(asked: Option<&str>) -> Result<String, Failure> {
    let asked = asked.unwrap_or_default().trim();
    let asked = asked.to_lowercase().replace('_', "-");
    Ok(match asked.as_str() {
        "" | "en" => ENGLISH.into(),
        "ja" => "ja-jp".into(),
        "ko" => "ko-kr".into(),
        "zh" => "zh-cn".into(),
        "pt" => "pt-br".into(),
        "es" | "fr" | "de" | "it" | "ru" | "pl" | "tr" | "nl" => format!("{asked}-{asked}"),
        _ if urls::is_locale(&asked) => asked,
        _ => {
            return Err(Failure::Invalid(format!(
                "`{asked:.40}` is not a locale. Write it like es-es or pt-br."
            )));
        }
    })
}

/// The locale in the URL of a page on Learn, if it has one.
pub fn of_url(url: &Url) -> Option<String> {
    let first = url.path_segments()?.next()?.to_lowercase();
    let is_locale = url.as_str().starts_with(LEARN) && urls::is_locale(&first);
    is_locale.then_some(first)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_take_the_form_that_learn_uses() {
        for (asked, locale) in [
            (None, Some("en-us")),
            (Some(" EN "), Some("en-us")),
            (Some("es"), Some("es-es")),
            (Some("ja"), Some("ja-jp")),
            (Some("pt_PT"), Some("pt-pt")),
            (Some("Spanish"), None),
        ] {
            assert_eq!(parse(asked).ok().as_deref(), locale, "{asked:?}");
        }
    }

    #[test]
    fn only_learn_has_locales_in_its_urls() {
        for (url, locale) in [
            ("https://learn.microsoft.com/ES-es/ef", Some("es-es")),
            ("https://learn.microsoft.com/ef/core", None),
            ("https://aspire.dev/es-es/start", None),
        ] {
            assert_eq!(of_url(&Url::parse(url).unwrap()).as_deref(), locale);
        }
    }
}
