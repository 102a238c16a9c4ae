//! What one project compiles against, whichever of its files that is learnt from.

use interface::settings::Gap;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// One project, for one of its target frameworks.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ProjectReferences {
    /// The name of its file, without the extension.
    pub name: String,
    /// The project file, or the source file of a file-based program. It is absolute if the path that was
    /// read is.
    pub path: PathBuf,
    /// As the project writes it, in lower case, such as `net8.0-windows`. It is empty if it is not known,
    /// and then there is a gap.
    pub framework: String,
    /// The versions of the packages that it names itself, by id in lower case.
    pub packages: BTreeMap<String, String>,
    /// The shared frameworks that it asks for, such as `Microsoft.WindowsDesktop.App.WPF`.
    pub shared_frameworks: Vec<String>,
    /// All that the compiler is given, direct or not, and the project's own output.
    pub references: Vec<Reference>,
    /// Why `references` may not be all.
    pub gaps: Vec<Gap>,
}

/// Assemblies that a project compiles against. Each file named here exists.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reference {
    /// A reference pack, which is yet to be found on this machine.
    Framework {
        /// The pack's id: `Microsoft.NETCore.App.Ref`, `Microsoft.AspNetCore.App.Ref`,
        /// `Microsoft.WindowsDesktop.App.Ref`, `NETStandard.Library.Ref` (2.1), `NETStandard.Library` (2.0),
        /// `Microsoft.NETFramework.ReferenceAssemblies.net48`, or a workload's, such as `Microsoft.Android.Ref`.
        id: String,
        /// The version that the restore downloaded, if it did. Otherwise the SDK's own is used.
        version: Option<String>,
        /// The target framework without its platform, such as `net8.0`.
        framework: String,
    },
    /// A package with something to compile against.
    Package {
        /// As the restore or the project spells it.
        id: String,
        /// The version that was restored, or that would be.
        version: String,
        /// Where it is unpacked.
        folder: PathBuf,
        /// The assemblies that the restore chose. With no restore there are none, and the member has a gap:
        /// the best of `folder` for the member's framework is then a fair guess.
        files: Vec<PathBuf>,
        /// Whether NuGet recorded that it came from nuget.org.
        is_public: bool,
    },
    /// The last build of a project that is referenced, or of the project itself.
    Project {
        /// The name of its file, without the extension.
        name: String,
        /// Its assembly. The XML documentation, if any, is beside it.
        files: Vec<PathBuf>,
    },
    /// An assembly that is referenced by its path.
    File {
        /// Where it is.
        path: PathBuf,
    },
}

/// A package that some project of a solution uses.
#[derive(Debug, Clone, PartialEq)]
pub struct UsedPackage {
    /// The version that was restored, or that would be.
    pub version: String,
    /// Where it is unpacked, if it is, and has something to compile against.
    pub folder: Option<PathBuf>,
}
