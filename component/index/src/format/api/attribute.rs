//! The attributes that decide whether a use of an API builds. Their fields and variants, in this order, are
//! format 2.

use serde::{Deserialize, Serialize};
use std::fmt;

/// An attribute that applies to a declaration. It is displayed as C#, in its brackets.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Attribute {
    /// What it says.
    pub kind: AttributeKind,
    /// Where it is written.
    pub place: Place,
}

/// Where an attribute is written, as seen from the declaration that it applies to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Place {
    /// On the declaration itself.
    Own,
    /// On a property's `get` alone.
    Getter,
    /// On a property's `set` or `init` alone.
    Setter,
    /// On a type around it.
    Type,
    /// On its assembly or module.
    Assembly,
}

/// An attribute's type and arguments. An argument that was not given is empty.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum AttributeKind {
    /// A use is a warning, or an error.
    Obsolete {
        /// Why, and what to use instead.
        message: String,
        /// A use does not compile.
        is_error: bool,
        /// What the compiler reports in place of CS0618, such as `SYSLIB0014`.
        diagnostic_id: String,
        /// Where to read more.
        url: String,
    },
    /// A use is an error until its diagnostic is suppressed.
    Experimental {
        /// What to suppress, such as `SYSLIB5001`.
        diagnostic_id: String,
        /// What the author adds.
        message: String,
        /// Where to read more.
        url: String,
    },
    /// It works on this platform, such as `windows10.0.19041`. A use elsewhere is CA1416.
    SupportedPlatform(String),
    /// A use on this platform is CA1416.
    UnsupportedPlatform {
        /// Such as `browser`.
        platform: String,
        /// Why.
        message: String,
    },
    /// A use on this platform is CA1422.
    ObsoletedPlatform {
        /// Such as `ios15.0`.
        platform: String,
        /// Why.
        message: String,
    },
    /// A use is IL2026 in a trimmed program, for this reason.
    RequiresUnreferencedCode(String),
    /// A use is IL3050 with native AOT, for this reason.
    RequiresDynamicCode(String),
    /// A use is IL3002 in a single-file program, for this reason.
    RequiresAssemblyFiles(String),
    /// A use is CA2252 unless the project enables preview features.
    RequiresPreviewFeatures(String),
    /// The caller of this constructor need not set the type's `required` members.
    SetsRequiredMembers,
}

impl fmt::Display for Attribute {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "[{}]", self.kind)?;
        out.write_str(match self.place {
            Place::Own => "",
            Place::Getter => " // on its getter",
            Place::Setter => " // on its setter",
            Place::Type => " // on its type",
            Place::Assembly => " // on its assembly",
        })
    }
}

/// C#, without the brackets.
impl fmt::Display for AttributeKind {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let call = match self {
            Self::Obsolete {
                message,
                is_error,
                diagnostic_id,
                url,
            } => Call::new("Obsolete")
                .text("", message)
                .flag("error: true", *is_error)
                .text("DiagnosticId = ", diagnostic_id)
                .text("UrlFormat = ", url),
            Self::Experimental {
                diagnostic_id,
                message,
                url,
            } => Call::new("Experimental")
                .text("", diagnostic_id)
                .text("Message = ", message)
                .text("UrlFormat = ", url),
            Self::SupportedPlatform(platform) => {
                Call::new("SupportedOSPlatform").text("", platform)
            }
            Self::UnsupportedPlatform { platform, message } => Call::new("UnsupportedOSPlatform")
                .text("", platform)
                .text("", message),
            Self::ObsoletedPlatform { platform, message } => Call::new("ObsoletedOSPlatform")
                .text("", platform)
                .text("", message),
            Self::RequiresUnreferencedCode(why) => {
                Call::new("RequiresUnreferencedCode").text("", why)
            }
            Self::RequiresDynamicCode(why) => Call::new("RequiresDynamicCode").text("", why),
            Self::RequiresAssemblyFiles(why) => Call::new("RequiresAssemblyFiles").text("", why),
            Self::RequiresPreviewFeatures(why) => {
                Call::new("RequiresPreviewFeatures").text("", why)
            }
            Self::SetsRequiredMembers => Call::new("SetsRequiredMembers"),
        };
        if call.arguments.is_empty() {
            return out.write_str(call.name);
        }
        write!(out, "{}({})", call.name, call.arguments.join(", "))
    }
}

/// An attribute's name, and those of its arguments that say something.
struct Call {
    name: &'static str,
    arguments: Vec<String>,
}

impl Call {
    fn new(name: &'static str) -> Self {
        let arguments = Vec::new();
        Self { name, arguments }
    }

    fn text(mut self, label: &str, value: &str) -> Self {
        if !value.is_empty() {
            self.arguments.push(format!("{label}{value:?}"));
        }
        self
    }

    fn flag(mut self, argument: &str, is_set: bool) -> Self {
        if is_set {
            self.arguments.push(argument.into());
        }
        self
    }
}
