use proptest::prelude::*;
use proptest::test_runner::Config;

use super::*;
use crate::repetition::class::Class;
use crate::repetition::{LoopKind, Suspect, SuspectFinder};

/// Every report for `text`, fed in deltas of `size` units.
fn suspects(channel: Channel, text: &str, size: usize) -> Vec<Suspect> {
    let units: Vec<u16> = text.encode_utf16().collect();
    let (mut finder, mut found) = (SuspectFinder::new(channel, MIN_REPEATS), Vec::new());
    for mut delta in units.chunks(size) {
        found.extend(std::iter::from_fn(|| finder.next(&mut delta)));
    }
    found
}

#[test]
fn the_example_in_the_docs_is_reported_where_they_say() {
    let text = "Let me check the file again.\n".repeat(40);
    let found = scan(Channel::Text, MIN_REPEATS, &text).unwrap();
    assert_eq!((found.kind, found.at / 29), (LoopKind::Cycle, 26));
}

#[test]
fn exact_copies_are_counted_for_any_period_up_to_20_000() {
    for period in [1_000, 5_000, 20_000] {
        for passage in fresh(period, period) {
            let found = suspects(Channel::Text, &passage.repeat(4), 64);
            assert!(found[0].repetition.at <= 2 * period as u64 + 200);
            let copies = found.last().unwrap().copies.unwrap();
            assert_eq!(copies.period, period as u64);
            assert!(copies.repeated.abs_diff(3 * period as u64) < 100);
        }
    }
}

#[test]
fn a_repetition_inside_the_passage_does_not_hide_its_period() {
    let rows = lines(60, |n| {
        ["left, then wait", "right, then wait"][roll(n) % 2].into()
    });
    let passage = format!("{}\n{rows}{}\n", "-".repeat(700), "0".repeat(900));
    let found = suspects(Channel::Text, &passage.repeat(8), 64);
    let copies = found.last().unwrap().copies.unwrap();
    assert_eq!((copies.period, copies.count()), (passage.len() as u64, 8));
}

#[test]
fn letters_to_different_people_are_suspect_and_never_verbatim() {
    let letter = |n| {
        format!(
            "Dear {},\nWe are pleased to invite you to our annual dinner in the Grand Hotel. Please reply soon.",
            latin_word(n % 150)
        )
    };
    let found = suspects(Channel::Text, &lines(280, letter), 64);
    assert!(!found.is_empty() && !found.iter().any(Suspect::is_verbatim));
}

#[test]
fn a_table_is_a_suspect_from_20_000_characters_and_new_prose_never() {
    let table = lines(2_000, |n| {
        format!("| {n} | passed | {} ms |", roll(n) % 900)
    });
    let first = suspects(Channel::Arguments, &table, 64)[0].repetition;
    assert_eq!((first.kind, first.at / 100), (LoopKind::Shape, 200));
    for text in fresh(1, 100_000) {
        assert_eq!(suspects(Channel::Text, &text, 64), []);
    }
}

#[test]
fn a_suspicion_ends_soon_after_a_long_repetition_does() {
    let text = "I will not talk in class.\n".repeat(1_000) + &fresh(1, 5_000)[0];
    let last = *suspects(Channel::Text, &text, 64).last().unwrap();
    assert!(last.repetition.at < 29_000, "{last:?}");
}

#[test]
fn the_digits_of_any_script_are_digits() {
    let digits = "٣۴५৬๗໘༩၁២᠓５²③Ⅳ".encode_utf16();
    assert!(digits.map(Class::of).all(|class| class == Class::Digit));
}

proptest! {
    #![proptest_config(Config { cases: 48, ..crate::testing::seeded() })]

    #[test]
    fn suspects_do_not_depend_on_how_deltas_are_cut_and_their_copies_are_real(
        parts in prop::collection::vec(("[a-c做。0-9|` \n]{1,30}", 1..200_usize), 1..4),
        size in 1..150_usize,
    ) {
        let text: String = parts.iter().map(|(part, times)| part.repeat(*times)).collect();
        let found = suspects(Channel::Text, &text, size);
        prop_assert_eq!(&found, &suspects(Channel::Text, &text, usize::MAX));
        let chars: Vec<char> = text.chars().collect();
        if let Some(Suspect { repetition, copies: Some(copies), .. }) = found.last() {
            let repeated = (repetition.at - copies.repeated) as usize..repetition.at as usize;
            prop_assert!(repeated.into_iter().all(|at| chars[at] == chars[at - copies.period as usize]));
        }
    }

    #[test]
    fn any_passage_over_and_over_is_verbatim_in_the_end(passage in "(?s).{1,40}|[ab \n]{1,400}") {
        let text = passage.repeat(6_000 / passage.chars().count());
        let found = suspects(Channel::Arguments, &text, 64);
        prop_assert!(found.last().is_some_and(Suspect::is_verbatim));
    }
}
