//! Where a result came from.

use serde::{Serialize, Serializer};
use std::fmt;

/// The kind of source that gave a result.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// A set of the library on this machine.
    Library,
    /// Microsoft Learn, asked during the call.
    Learn,
    /// The built-in guide, whose topics are not Microsoft's text.
    Guide,
}

impl Origin {
    /// The word that replies use.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Library => "library",
            Self::Learn => "learn",
            Self::Guide => "guide",
        }
    }

    /// Whether its pages can be read whole without the network.
    pub fn is_local(self) -> bool {
        self != Self::Learn
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.as_str())
    }
}

impl Serialize for Origin {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}
