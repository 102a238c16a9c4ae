//! The ways in which asking a site can fail.

use mcp::platform::NetError;

/// Its text is a clause, in which "it" is the site.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    /// Nothing was sent.
    #[error("this server is offline")]
    Offline,
    /// No reply came.
    #[error(transparent)]
    Net(#[from] NetError),
    /// The status was 404 or 410, or the page was empty.
    #[error("it has no such page")]
    NotFound,
    /// Any other status that is neither a success nor a redirect.
    #[error("it answered {0}")]
    Status(http::StatusCode),
    /// A redirect left the public documentation sites.
    #[error("it leads to {0:.200}, which this server may not contact")]
    Elsewhere(String),
    /// There were too many redirects.
    #[error("it redirects in a loop")]
    Loop,
    /// The status was a success, but the body was not what is named here.
    #[error("its reply was not {0}; a network sign-in page may be in the way")]
    Unexpected(&'static str),
}

impl Error {
    /// The reply is JSON, but not as Learn has been seen to write it.
    pub(super) const UNKNOWN_FORM: Self = Self::Unexpected("in the known form");

    /// The error as a clause that names the site.
    pub fn of_site(&self) -> String {
        match self {
            Self::Offline => self.to_string(),
            _ => format!("the site failed: {self}"),
        }
    }

    /// Whether the same request may succeed at once if it is sent again.
    pub(super) fn is_transient(&self) -> bool {
        match self {
            Self::Net(NetError::Failed(_)) => true,
            Self::Status(status) => status.is_server_error(),
            _ => false,
        }
    }
}
