//! The ids that everybody knows, which give nothing away when they are sent.

const IDS: &str = include_str!("well_known.txt");
/// Each line starts with an id.
const PACKAGES_OF_NAMES: &str = include_str!("../../../component/docs/data/packages.txt");

/// Whether this very id is listed.
pub fn has(id: &str) -> bool {
    let listed = rows(IDS).flat_map(str::split_whitespace);
    let of_names = rows(PACKAGES_OF_NAMES).filter_map(|row| row.split([' ', ':']).next());
    let mut known = listed.chain(of_names);
    known.any(|one| one.eq_ignore_ascii_case(id))
}

fn rows(list: &str) -> impl Iterator<Item = &str> {
    list.lines().filter(|line| !line.starts_with('#'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_id_is_known() {
        for (id, is_known) in [
            ("dapper", true),
            ("Newtonsoft.Json", true),
            ("Microsoft.AspNetCore.OpenApi", true),
            ("Serilog.Ours", false),
            ("DbContext", false),
        ] {
            assert_eq!(has(id), is_known, "{id}");
        }
    }
}
