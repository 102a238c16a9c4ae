//! WPF and Windows Forms are in one reference pack, of which a project gets only the part that it asks for.

use super::name::Name;
use super::resolve;
use super::selection::Selection;
use super::sets::Api;
use interface::settings::Member;

const PACK: &str = "Microsoft.WindowsDesktop.App.Ref";
/// The shared framework that has both parts.
const WHOLE: &str = "Microsoft.WindowsDesktop.App";
const WPF: &str = "Microsoft.WindowsDesktop.App.WPF";
const FORMS: &str = "Microsoft.WindowsDesktop.App.WindowsForms";

/// How the names of the assemblies start that only WPF brings.
const WPF_ASSEMBLIES: [&str; 6] = [
    "Presentation",
    "ReachFramework",
    "System.Printing",
    "System.Windows.Controls",
    "System.Xaml",
    "WindowsBase",
];
/// `System.Drawing.Common` is not counted, since a WPF project may have it as a package.
const FORMS_ASSEMBLIES: &str = "System.Windows.Forms";

/// Whether an API is in the part of the pack that none of a selection's projects gets.
pub fn is_left_out(selection: &Selection, api: &Api) -> bool {
    let members = selection.members();
    if members.is_empty() || !is_in_pack(api) {
        return false;
    }
    let assembly = api.entry().map(|entry| entry.assembly).unwrap_or_default();
    members
        .iter()
        .all(|member| lacks(&member.shared_frameworks, &assembly))
}

/// Whether an API is in a supporting assembly of the pack, which a project with one part may not get.
pub fn may_be_left_out(selection: &Selection, api: &Api, assembly: &str) -> bool {
    let is_supporting = !is_of_wpf(assembly) && !assembly.starts_with(FORMS_ASSEMBLIES);
    let has_one_part = |member: &&Member| only_part(&member.shared_frameworks).is_some();
    is_in_pack(api) && is_supporting && selection.members().iter().any(has_one_part)
}

fn is_in_pack(api: &Api) -> bool {
    let package = api.set.package.as_ref();
    package.is_some_and(|own| own.id.eq_ignore_ascii_case(PACK))
}

/// What a name means on the types that the projects do get. Windows Forms declares `Control.Width`, which
/// would otherwise hide the one that WPF's `Control` inherits.
pub fn inherited_instead<'a>(selection: &Selection<'a>, name: &Name) -> Vec<Api<'a>> {
    let mut owners = resolve::owners_of_any_arity(&selection.active, name);
    owners.retain(|owner| !is_left_out(selection, owner));
    if owners.is_empty() {
        return Vec::new();
    }
    let mut members = resolve::as_undeclared_member(&selection.active, name, owners);
    members.retain(|member| !is_left_out(selection, member));
    members
}

fn lacks(frameworks: &[String], assembly: &str) -> bool {
    match only_part(frameworks) {
        Some(WPF) => assembly.starts_with(FORMS_ASSEMBLIES),
        Some(_) => is_of_wpf(assembly),
        None => false,
    }
}

/// [`WPF`] or [`FORMS`], if a project asks for that one alone.
fn only_part(frameworks: &[String]) -> Option<&'static str> {
    let has = |name: &str| frameworks.iter().any(|own| own.eq_ignore_ascii_case(name));
    if has(WHOLE) {
        return None;
    }
    match (has(WPF), has(FORMS)) {
        (true, false) => Some(WPF),
        (false, true) => Some(FORMS),
        _ => None,
    }
}

fn is_of_wpf(assembly: &str) -> bool {
    WPF_ASSEMBLIES
        .iter()
        .any(|start| assembly.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_project_with_one_part_lacks_only_the_other() {
        for (frameworks, assembly, expected) in [
            (&[WPF][..], "System.Windows.Forms", true),
            (&[WPF], "PresentationFramework", false),
            (&[FORMS], "PresentationFramework", true),
            (&[FORMS], "System.Windows.Forms.Primitives", false),
            (&[FORMS], "System.Diagnostics.EventLog", false),
            (&[WPF, FORMS], "System.Windows.Forms", false),
            (&[WPF, WHOLE], "System.Windows.Forms", false),
        ] {
            let frameworks: Vec<String> = frameworks.iter().map(|&name| name.into()).collect();
            assert_eq!(
                lacks(&frameworks, assembly),
                expected,
                "{frameworks:?} {assembly}"
            );
        }
    }
}
