use proptest::prelude::*;
use proptest::test_runner::Config;

use super::*;

#[test]
fn each_cut_raises_the_bar_several_times_over_up_to_the_ceiling() {
    for phrase in [
        "I will not talk in class. ",
        "我以后上课不再说话。",
        "做。 ",
        "\n",
        "0, ",
    ] {
        let text = phrase.repeat(25_000 / phrase.chars().count());
        for channel in CHANNELS {
            let at = |cuts| {
                scan(
                    channel,
                    Bar {
                        cuts,
                        ..Bar::default()
                    },
                    &text,
                )
                .unwrap()
                .at
            };
            for cuts in 0..3 {
                assert!(
                    at(cuts + 1) >= (2 * at(cuts)).min(20_000),
                    "{phrase:?} after {cuts}"
                );
            }
            for cuts in [3, 10, u32::MAX] {
                assert!(
                    (20_000..20_300).contains(&at(cuts)),
                    "{phrase:?} after {cuts}: {}",
                    at(cuts)
                );
            }
        }
    }
}

#[test]
fn a_loop_is_reported_once() {
    let units: Vec<u16> = "做。 ".repeat(400).encode_utf16().collect();
    let mut detector = LoopDetector::new(Channel::Text, Bar::default());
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
        let mut detector = LoopDetector::new(Channel::Text, Bar::default());
        let deltas = sizes.iter().cycle().map_while(|&size| {
            units.peek()?;
            Some(units.by_ref().take(size).collect::<Vec<_>>())
        });
        let found: Vec<Loop> = deltas.filter_map(|delta| detector.push(&delta)).collect();
        prop_assert_eq!(found, Vec::from_iter(scan(Channel::Text, Bar::default(), &text)));
    }

    #[test]
    fn a_short_phrase_needs_min_repeats_copies(
        phrase in "Q([a-z ]{0,80}|[一-龥]{0,80}|[a-z0-9做。 ]{0,30})[.。\n]",
        min_repeats in prop_oneof![2..20_u32, 2..=1_000_u32],
    ) {
        let bar = Bar { min_repeats, cuts: 0 };
        let [ending, _] = fresh(4, 300);
        let too_few = phrase.repeat(min_repeats as usize - 1) + &ending;
        prop_assert_eq!(scan(Channel::Text, bar, &too_few), None);
        let plenty = phrase.repeat(min_repeats as usize + 10_000 / phrase.chars().count());
        prop_assert!(scan(Channel::Text, bar, &plenty).is_some());
    }

    #[test]
    fn any_units_are_taken_and_the_report_stays_within_them(units: Vec<u16>, times in 1..200_usize) {
        let units = units.repeat(times);
        let found = LoopDetector::new(Channel::Reasoning, Bar::default()).push(&units);
        prop_assert!(found.is_none_or(|found| found.length <= found.at && found.at <= units.len() as u64));
    }
}
