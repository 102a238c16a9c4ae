//! Checks a table against a map in memory, and offers its fixtures to other tests.

use super::Table;
use crate::format::file::{Reader, Writer};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::collections::BTreeMap;

pub fn seeded() -> Config {
    Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 64,
        ..Config::default()
    }
}

pub fn stored(entries: impl IntoIterator<Item = (String, u32)>) -> (Reader, Table) {
    let mut file = Writer::default();
    let table = Table::of(&mut file, entries);
    Reader::open(Box::new(file.finish(&table))).unwrap()
}

const KEY: &str = "(a{20})?[abé]{0,6}(b{200})?";

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_table_answers_as_a_map_in_memory_does(
        map in prop::collection::btree_map(KEY, any::<u32>(), 0..400),
        others in prop::collection::vec(KEY, 40),
    ) {
        let (file, table) = stored(BTreeMap::clone(&map));
        for key in map.keys().chain(&others) {
            let from = map.range(key.clone()..);
            let under = from.clone().filter(|(other, _)| other.starts_with(key)).map(|(_, value)| *value);
            prop_assert_eq!(table.get(&file, key)?, map.get(key).copied());
            prop_assert_eq!(table.first_from(&file, key.as_bytes())?, from.map(|(_, value)| *value).next());
            prop_assert_eq!(table.under::<u32>(&file, key)?, under.collect::<Vec<_>>());
        }
    }
}
