use proptest::prelude::*;
use proptest::test_runner::Config;

use super::*;

#[test]
fn a_loop_is_reported_once() {
    let units: Vec<u16> = "做。 ".repeat(400).encode_utf16().collect();
    let mut detector = LoopDetector::new(Channel::Text, MIN_REPEATS);
    assert!(detector.push(&units).is_some());
    assert_eq!(detector.push(&units), None);
}

proptest! {
    #![proptest_config(Config { cases: 64, ..crate::testing::seeded() })]

    #[test]
    fn the_verdict_does_not_depend_on_how_deltas_are_cut(
        parts in prop::collection::vec(("[a-e做好。😀0-9|` \n]{1,30}", 1..120_usize), 1..5),
        sizes in prop::collection::vec(1..150_usize, 1..8),
    ) {
        let text: String = parts.iter().map(|(part, times)| part.repeat(*times)).collect();
        let mut units = text.encode_utf16().peekable();
        let mut detector = LoopDetector::new(Channel::Text, MIN_REPEATS);
        let deltas = sizes.iter().cycle().map_while(|&size| {
            units.peek()?;
            Some(units.by_ref().take(size).collect::<Vec<_>>())
        });
        let found: Vec<Loop> = deltas.filter_map(|delta| detector.push(&delta)).collect();
        prop_assert_eq!(found, Vec::from_iter(scan(Channel::Text, MIN_REPEATS, &text)));
    }

    #[test]
    fn a_short_phrase_needs_min_repeats_copies(
        phrase in "Q([a-z ]{0,80}|[一-龥]{0,80}|[a-z0-9做。 ]{0,30})[.。\n]",
        min_repeats in prop_oneof![2..20_u32, 2..=1_000_u32],
    ) {
        let [ending, _] = fresh(4, 300);
        let too_few = phrase.repeat(min_repeats as usize - 1) + &ending;
        prop_assert_eq!(scan(Channel::Text, min_repeats, &too_few), None);
        let plenty = phrase.repeat(min_repeats as usize + 10_000 / phrase.chars().count());
        prop_assert!(scan(Channel::Text, min_repeats, &plenty).is_some());
    }

    #[test]
    fn any_units_are_taken_and_the_report_stays_within_them(units: Vec<u16>, times in 1..200_usize) {
        let units = units.repeat(times);
        let found = LoopDetector::new(Channel::Reasoning, MIN_REPEATS).push(&units);
        prop_assert!(found.is_none_or(|found| found.length <= found.at && found.at <= units.len() as u64));
    }
}
