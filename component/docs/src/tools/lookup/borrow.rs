//! Borrows the API that a look-up needs and the library lacks: a package that the call names, or the
//! reference packs of its version.

use super::question::Question;
use super::selection::Selector;
use super::sets::{Api, pack_version};
use super::{link, render, verdict};
use crate::call::Call;
use crate::sources::library::Library;
use crate::target::{Family, Version};
use index::dotnet::urls;
use index::format::manifest::{Kind, Set};
use interface::feed::{Lent, Obtained, Refusal, Request};
use mcp::tool::Failure;

/// In the order in which they are tried.
pub const PACKS: [&str; 3] = [
    "Microsoft.NETCore.App.Ref",
    "Microsoft.AspNetCore.App.Ref",
    "Microsoft.WindowsDesktop.App.Ref",
];
/// .NET Core had no reference packs before this.
pub const FIRST_WITH_PACKS: u16 = 3;

/// What a look-up reads in place of the library.
#[derive(Default)]
pub struct Borrowed {
    /// `None` if nothing was lent.
    pub library: Option<Library>,
    /// For a package, why a name that it lacks may compile all the same.
    pub doubt: Option<String>,
    /// For a package, what the URLs start with from which its pages can be fetched later.
    pub base_url: Option<String>,
    /// Sentences on what was or was not had.
    pub notes: Vec<String>,
}

/// The same call, over another library. A project's sets have no places in that, so it is for no project.
pub fn reading<'a>(call: &Call<'a>, library: &'a Library) -> Call<'a> {
    let mut call = call.clone();
    call.library = library.view(|_| true);
    call.members.clear();
    call
}

/// The package that the argument `package` names. With no version, it is the project's, else the newest.
pub fn package(call: &Call, written: &str, lines: &[String]) -> Result<Borrowed, Failure> {
    let refused = |refusal: Refusal| {
        let message = format!("The package `{written:.170}` could not be read: {refusal}.");
        match refusal {
            Refusal::Invalid => Failure::Invalid(message),
            _ => Failure::Unavailable(message),
        }
    };
    let mut request = Request::parse(written).map_err(refused)?;
    if !written.contains('@') {
        request = as_in_project(call, &request.id).unwrap_or(request);
    }
    let obtained = call.obtain(&request).map_err(refused)?;
    // No later call has the set, so its URLs must say which package to get.
    let base_url = link::package_base(&obtained.id, &obtained.version);
    let mut lent = apis_of(&obtained);
    for Lent { set, .. } in &mut lent {
        if !urls::is_public(&set.base_url) {
            set.base_url.clone_from(&base_url);
        }
    }
    let Some(Lent { set, .. }) = lent.first() else {
        let Obtained { id, version, .. } = &obtained;
        return Err(Failure::Unavailable(format!(
            "{id} {version} has no API of its own. Fetch nuget:{id}@{version} for the packages that it brings."
        )));
    };

    // The framework's types complete a page, but must not answer for a name that the package lacks.
    let is_other_pack = |other: &Set| pack_version(other).is_some() && other.name != set.name;
    let mut library = call.library.joined(is_other_pack, &lent);
    if !all_found(call, &library, lines, |api| api.set == set) {
        library = call.library.joined(|_| false, &lent);
    }
    let release = render::package(set);
    Ok(Borrowed {
        library: Some(library),
        base_url: Some(base_url),
        notes: vec![package_note(&release, &obtained)],
        doubt: Some(format!("only {release} was read, without its dependencies")),
    })
}

fn as_in_project(call: &Call, id: &str) -> Option<Request> {
    let key = id.to_lowercase();
    let mut members = call.members.iter();
    let direct = members.find_map(|member| member.packages.get(&key));
    let version = direct.or_else(|| call.settings.project.as_ref()?.packages.get(&key))?;
    Request::new(id, Some(version.as_str())).ok()
}

fn package_note(release: &str, obtained: &Obtained) -> String {
    let mut note = format!("Package: {release}, whether or not a project references it.");
    if let Some(newest) = &obtained.newest_stable
        && *newest != obtained.version
    {
        note += &format!(" The newest stable version is {newest}.");
    }
    if let Some(deprecation) = &obtained.deprecation {
        note += &format!(" Deprecated: {deprecation}");
    }
    note
}

/// As many reference packs as the names need, if the call names a version that has none in the library.
pub fn reference_packs(call: &Call, lines: &[String]) -> Borrowed {
    let version = call.target.version;
    let mut borrowed = Borrowed::default();
    if !lacks_packs(call) {
        return borrowed;
    }
    let is_exact = |api: &Api| pack_version(api.set).is_none_or(|pack| pack == version);
    let mut lent = Vec::new();
    for id in PACKS {
        let request = Request {
            id: id.into(),
            version: Some(version.major.to_string()),
        };
        match call.obtain(&request) {
            Ok(obtained) => lent.extend(apis_of(&obtained)),
            Err(Refusal::Off) if lent.is_empty() => break,
            Err(refusal) => {
                let note = format!("{id} for {version} could not be read: {refusal}.");
                borrowed.notes.push(note);
                break;
            }
        }
        let library = call.library.joined(|_| true, &lent);
        let is_enough = all_found(call, &library, lines, is_exact);
        borrowed.library = Some(library);
        if is_enough {
            break;
        }
    }
    borrowed
}

fn lacks_packs(call: &Call) -> bool {
    let version = call.target.version;
    let mut members = call.members.iter();
    let mut sets = call.library.sets();
    call.target.named_version().is_some()
        && version.family == Family::Net
        && version.major >= FIRST_WITH_PACKS
        && !members.any(|member| Version::parse(&member.framework) == Some(version))
        && !sets.any(|set| pack_version(set) == Some(version))
}

fn apis_of(obtained: &Obtained) -> Vec<Lent> {
    let sets = obtained.sets.iter();
    let apis = sets.filter(|lent| lent.set.kind == Kind::Api);
    apis.cloned().collect()
}

/// Whether each name means, in a library, an API that is wanted.
fn all_found(
    call: &Call,
    library: &Library,
    lines: &[String],
    is_wanted: impl Fn(&Api) -> bool,
) -> bool {
    let call = reading(call, library);
    let selection = Selector::new(&call, &call.target).merged();
    let mut questions = lines.iter().filter_map(|line| Question::parse(line));
    questions.all(|question| {
        let finding = verdict::judge(&selection, &question);
        finding.matches.iter().any(&is_wanted)
    })
}
