//! What a word tells of the text beside it: `password` stands before a secret, `error` before a
//! message, and `Blazor` before a question.

use super::vocabulary::{self, Trait};
use crate::text::filler::is_filler;
use index::text;

/// What the rules may consult. Without the vocabulary no name is known, so values only get longer.
#[derive(Clone, Copy, PartialEq)]
pub enum Clues {
    WithVocabulary,
    /// For text that will not be sent, since each look-up inflates a block.
    ShapeOnly,
}

impl Clues {
    fn traits(self, name: &str) -> Option<vocabulary::Traits> {
        match self {
            Self::WithVocabulary => vocabulary::name(&name.to_lowercase()),
            Self::ShapeOnly => None,
        }
    }

    /// Whether a key's value is likely a credential. Such a key only widens what is cut.
    pub fn is_credential(self, key: &str) -> bool {
        #[rustfmt::skip]
        const ENDINGS: [&str; 17] = [
            "password", "passwd", "pwd", "pass", "passphrase", "secret", "key", "token", "authorization",
            "cookie", "credentials", "contraseña", "passwort", "kennwort", "パスワード", "密码", "비밀번호",
        ];
        ends_with_any(key, &ENDINGS) && !self.is_type_or_method(key)
    }

    pub fn is_type_or_method(self, name: &str) -> bool {
        if text::camel_breaks(name) == 0 {
            return false;
        }
        let traits = self.traits(name).unwrap_or_default();
        let is_type = traits.has(Trait::Api) && traits.has(Trait::Owner);
        is_type || (traits.has(Trait::Method) && !name.to_lowercase().contains("password"))
    }

    pub fn is_diagnostic_code(self, token: &str) -> bool {
        let lower = without_marks(token).to_lowercase();
        match self {
            Self::WithVocabulary => vocabulary::is_diagnostic_code(&lower),
            Self::ShapeOnly => index::dotnet::is_diagnostic_code(&lower),
        }
    }

    /// Whether a token is a diagnostic code, or a known name of several words such as `SqlConnection`.
    pub fn is_code(self, token: &str) -> bool {
        let name = without_marks(token);
        self.is_diagnostic_code(name)
            || (text::camel_breaks(name) != 0 && self.traits(name).is_some())
    }

    /// Whether the right side of an assignment calls or names an API, and so is no literal.
    pub fn is_expression(self, token: &str) -> bool {
        let name = token.split(['(', '<', ';', ',']).next().unwrap_or_default();
        let is_call = token[name.len()..].starts_with(['(', '<']);
        let owner = name.split_once('.').map(|(owner, _)| owner);
        matches!(token, "new" | "await" | "{")
            || token.starts_with("new(")
            || (is_call && (owner.is_some() || self.is_code(name)))
            || owner.is_some_and(|owner| self.is_code(owner))
    }
}

fn without_marks(token: &str) -> &str {
    token.trim_matches(|c: char| !c.is_alphanumeric())
}

fn ends_with_any(text: &str, endings: &[&str]) -> bool {
    let lower = text.to_lowercase();
    endings.iter().any(|ending| lower.ends_with(ending))
}

pub fn is_one_of(word: &str, options: &[&str]) -> bool {
    options
        .iter()
        .any(|option| option.eq_ignore_ascii_case(word))
}

/// Whether whatever follows a key is a program's complaint.
pub fn names_error(key: &str) -> bool {
    #[rustfmt::skip]
    const ENDINGS: [&str; 23] = [
        "exception", "error", "errors", "warning", "error_description", "errormessage", "exceptionmessage",
        "advertencia", "excepción", "fehler", "warnung", "ausnahme", "erreur", "errore", "ошибка", "エラー",
        "警告", "例外", "错误", "錯誤", "异常", "오류", "경고",
    ];
    ends_with_any(key, &ENDINGS)
}

/// Whether a key introduces a program's message. A `title` or a `message` is as often the user's data,
/// so its content must complain.
pub fn holds_message(key: &str, content: &str) -> bool {
    names_error(key) || (ends_with_any(key, &["message", "detail", "title"]) && complains(content))
}

/// Whether a text ends with the name of something that questions are about.
pub fn ends_with_subject(lead: &str, last_word: &str) -> bool {
    #[rustfmt::skip]
    const WORDS: [&str; 30] = [
        "c#", "f#", "net", "core", "ef", "blazor", "razor", "maui", "wpf", "winforms", "forms", "aspire",
        "nuget", "linq", "signalr", "grpc", "mvc", "msbuild", "xaml", "kestrel", "json", "dotnet",
        "question", "throws", "problem", "pregunta", "frage", "質問", "问题", "질문",
    ];
    #[rustfmt::skip]
    const PHRASES: [&str; 14] = [
        "entity framework", "net framework", "visual studio", "visual basic", "minimal api", "minimal apis",
        "web api", "razor pages", "blazor server", "blazor webassembly", "azure functions",
        "dependency injection", "native aot", "core identity",
    ];
    is_one_of(last_word, &WORDS) || ends_with_any(lead, &PHRASES)
}

/// Whether a word, in lower case, says that something went wrong.
pub fn is_complaint(word: &str) -> bool {
    #[rustfmt::skip]
    const COMPLAINTS: [&str; 34] = [
        "cannot", "can't", "couldn't", "doesn't", "isn't", "won't", "unable", "unknown", "unexpected",
        "unauthorized", "invalid", "incorrect", "failed", "fails", "failure", "denied", "refused", "missing",
        "expired", "exceeded", "required", "timeout", "timed", "detected", "already", "too", "error", "bad",
        "errors", "nicht", "ungültig", "fehlgeschlagen", "impossible", "puede",
    ];
    COMPLAINTS.contains(&without_marks(word))
}

/// Whether a word, in lower case, is one that sentences and complaints have and names lack.
pub fn is_sentence_word(word: &str) -> bool {
    is_filler(word.trim_matches(['.', ',', ':', '!', '?'])) || is_complaint(word)
}

/// Whether a text says that something went wrong.
pub fn complains(content: &str) -> bool {
    let is_negative = |word: &str| is_complaint(word) || matches!(word, "no" | "not" | "must");
    content.to_lowercase().split_whitespace().any(is_negative) || complains_unspaced(content)
}

/// Chinese and Japanese have no spaces to split at, and Korean joins its endings.
fn complains_unspaced(content: &str) -> bool {
    const SIGNS: [&str; 8] = [
        "ません",
        "できない",
        "無効",
        "失敗",
        "无法",
        "无效",
        "失败",
        "없습니다",
    ];
    SIGNS.iter().any(|sign| content.contains(sign))
}

/// Whether a text reads as a sentence or a complaint, which a pass phrase of nouns does not.
pub fn is_message(content: &str) -> bool {
    let lower = content.trim().to_lowercase();
    (lower.contains(char::is_whitespace) && lower.split_whitespace().any(is_sentence_word))
        || complains_unspaced(content)
}
