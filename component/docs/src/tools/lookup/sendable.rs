//! What of an API's name may be sent to Learn.

use super::link;
use super::name::{self, Name, Part};
use crate::call::Call;
use crate::privacy::Knowledge;
use crate::text::locale::ENGLISH;
use index::format::api::segments;
use url::Url;

/// The parts of a name that Learn is asked for.
pub fn public_parts(name: &Name) -> Vec<Part> {
    // A variable's name is the user's own, and no use to Learn.
    let is_like_variable = |part: &Part| {
        part.text
            .starts_with(|c: char| c.is_lowercase() || c == '_')
    };
    let has_variable = name.qualifier().iter().any(is_like_variable)
        && !is_like_variable(name.last())
        && name.dotted().contains(char::is_uppercase);
    let mut parts = if has_variable {
        vec![name.last().clone()]
    } else {
        name.parts.clone()
    };

    if let Some(last) = parts.last_mut()
        && name.is_attribute
        && !last.text.to_lowercase().ends_with("attribute")
    {
        last.text += "Attribute";
    }
    parts
}

/// The dotted name that Learn is asked for.
pub fn asked_for(name: &Name) -> String {
    name::dotted(&public_parts(name)).replace(".#ctor", "")
}

/// Whether all of a name is public. One that was read out of a setting or a path is a value.
pub fn may_send(call: &Call, written: &str, name: &Name) -> bool {
    let public_text = |text: &str| call.public_words(text, ENGLISH).join(" ");
    let asked = asked_for(name);
    let last = asked.rsplit('.').next().unwrap_or_default();
    let is_value = written.contains(['=', '/', '\\', '@']) && !public_text(written).contains(last);
    // A member whose owner was left out is judged with it: `Walnut` is a word, and `Window.Walnut` may be private.
    let lost_its_owner = name.parts.len() == 1 && written.contains('.');
    let is_private_member = lost_its_owner && !public_text(written).contains(&name.last().text);
    !is_value && !is_private_member && public_text(&asked) == asked.trim_matches('_')
}

/// Whether a URL is of an API's page, and has a private name in it. A URL has no capitals to show a new
/// API's words, so here a name that is merely unknown may be sent.
pub fn names_private_api(call: &Call, url: &Url) -> bool {
    let Some(slug) = link::slug_in(url, &call.library) else {
        return false;
    };
    let is_private = |name: &str| {
        call.knowledge().is_private(name) && call.public_words(name, ENGLISH) != [name]
    };
    segments(&link::id_of(&slug))
        .iter()
        .any(|name| is_private(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn learn_is_asked_for_the_api_and_not_the_variable() {
        for (written, asked) in [
            ("HttpClient.GetAsync", "HttpClient.GetAsync"),
            ("_billing.Services.AddLogging()", "AddLogging"),
            ("system.string", "system.string"),
            ("new HttpClient()", "HttpClient"),
            ("[Obsolete]", "ObsoleteAttribute"),
            ("[ObsoleteAttribute]", "ObsoleteAttribute"),
        ] {
            assert_eq!(asked_for(&Name::parse(written).unwrap()), asked);
        }
    }
}
