//! Who is calling, and what they may use.

/// The sender of a request.
#[derive(Debug, Clone)]
pub struct Caller {
    /// Names the caller in rate limits and audit records.
    pub id: String,
    credential: Credential,
}

/// What the caller showed, with the roles that it grants.
#[derive(Debug, Clone)]
enum Credential {
    /// It started the process, and so has every role.
    Owner,
    Absent,
    ApiKey {
        roles: Vec<String>,
    },
    Token {
        roles: Vec<String>,
    },
}

impl Caller {
    /// Whoever started the process.
    pub fn owner() -> Self {
        Self {
            id: "local".into(),
            credential: Credential::Owner,
        }
    }

    /// A client that is known only by its address, and has no role.
    pub fn anonymous(address: &str) -> Self {
        Self {
            id: format!("anonymous:{address}"),
            credential: Credential::Absent,
        }
    }

    pub(crate) fn with_api_key(name: &str, roles: Vec<String>) -> Self {
        Self {
            id: format!("key:{name}"),
            credential: Credential::ApiKey { roles },
        }
    }

    pub(crate) fn with_token(subject: &str, roles: Vec<String>) -> Self {
        Self {
            id: format!("jwt:{subject}"),
            credential: Credential::Token { roles },
        }
    }

    /// Whether the caller may use something that is open to `roles`, or to all if there are none.
    pub fn has_any(&self, roles: &[String]) -> bool {
        if roles.is_empty() {
            return true;
        }
        match &self.credential {
            Credential::Owner => true,
            Credential::Absent => false,
            Credential::ApiKey { roles: own } | Credential::Token { roles: own } => {
                roles.iter().any(|role| own.contains(role))
            }
        }
    }

    pub(crate) fn has_token(&self) -> bool {
        matches!(self.credential, Credential::Token { .. })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_caller_needs_one_of_the_roles() {
        let wanted = ["read".to_owned(), "write".to_owned()];
        let cases = [
            (Caller::owner(), true),
            (Caller::anonymous("peer"), false),
            (Caller::with_api_key("ci", vec!["write".into()]), true),
            (Caller::with_api_key("ci", vec!["Write".into()]), false),
            (Caller::with_token("ana", vec!["read".into()]), true),
            (Caller::with_token("ana", Vec::new()), false),
        ];
        for (caller, expected) in cases {
            assert_eq!(caller.has_any(&wanted), expected, "{caller:?}");
            assert!(caller.has_any(&[]), "{caller:?}");
        }
    }
}
