use super::*;
use crate::repetition::LoopKind;

/// `count` sentences, each made of one choice from every slot.
fn shuffled(count: usize, slots: &[&[&str]]) -> String {
    let choices = slots.iter().cycle().take(count * slots.len()).enumerate();
    choices
        .map(|(n, slot)| slot[roll(n) % slot.len()])
        .collect()
}

fn pool() -> String {
    shuffled(
        400,
        &[&[
            "好。",
            "写。",
            "这就动手。",
            "让我执行。",
            "马上做。",
            "OK。",
            "十分抱歉。",
        ]],
    )
}

fn attempts() -> String {
    lines(200, |n| {
        format!(
            "Attempt {n}: let me re-check line {} of the file once more.",
            n * 3
        )
    })
}

#[test]
fn a_short_phrase_is_cut_early() {
    for phrase in [
        "做。 ",
        "做。\n\n",
        "of ",
        "OK. ",
        "ha",
        "Let me check the file again. ",
        "我需要再检查一下这个文件。",
        "Ещё раз. ",
        "17*3+40 = 91\n",
    ] {
        assert_cut_within(1_400, &phrase.repeat(1_000));
    }
}

#[test]
fn punctuation_emoji_and_white_space_are_cut_once_they_cannot_be_layout() {
    for phrase in ["。，", "?!", "-", "😀🎉", "\n", " ", "\r\n\t", "\u{3000}"] {
        assert_cut_within(1_600, &phrase.repeat(2_000));
    }
}

#[test]
fn endless_padding_and_grids_are_cut_in_the_end() {
    for phrase in ["0", "A", "0, ", "}\n", "...\n", "[0, 0, 0, 0],\n"] {
        assert_cut_within(10_000, &phrase.repeat(10_000));
    }
}

#[test]
fn a_paragraph_is_cut_soon_after_its_third_copy() {
    for period in [200, 1_000, 3_000, 6_000] {
        for paragraph in fresh(period, period) {
            assert_cut_within(3 * period as u64 + 2_500, &paragraph.repeat(20));
        }
    }
}

#[test]
fn a_loop_is_found_after_a_long_healthy_start() {
    for start in fresh(1, 70_000) {
        assert_cut_within(71_200, &(start + &"再想一想。".repeat(400)));
    }
}

#[test]
fn drifting_numbers_are_cut() {
    assert_cut_within(3_200, &attempts());
    assert_cut_within(
        1_500,
        &lines(200, |n| {
            format!("第{n}次尝试：让我再检查一下第{}行的配置。", n * 3)
        }),
    );
    assert_cut_within(
        2_000,
        &lines(200, |n| format!("{n}. Verify the configuration again.")),
    );
    assert_cut_within(
        5_200,
        &(1..400)
            .map(|n| format!("Now I check step {n}. "))
            .collect::<String>(),
    );
}

#[test]
fn drifting_words_are_cut() {
    let english: [&[&str]; 4] = [
        &["Wait, ", "Hmm, ", "Actually, "],
        &["I should ", "I must ", "I need to "],
        &["check ", "verify ", "inspect "],
        &[
            "the loader again. ",
            "the cache first. ",
            "the parser once more. ",
        ],
    ];
    let chinese: [&[&str]; 4] = [
        &["等等，", "不对，", "好的，"],
        &["我应该", "我需要", "我必须"],
        &["检查一下", "确认一下", "核对一下"],
        &["配置文件。", "缓存内容。", "测试日志。"],
    ];
    assert_cut_within(5_000, &shuffled(300, &english));
    assert_cut_within(2_000, &shuffled(300, &chinese));
}

#[test]
fn a_pool_of_phrases_in_varying_order_is_cut() {
    let english = [
        "Go",
        "Now",
        "Let me write",
        "Doing it",
        "Run the command",
        "Yes",
        "Fine",
        "Here goes",
    ];
    assert_cut_within(600, &pool());
    assert_cut_within(1_500, &shuffled(400, &[&english, &[". ", ".\n\n"]]));
    assert_cut_within(
        1_000,
        &shuffled(
            400,
            &[
                &["好的", "我来写", "这就开始", "让我执行", "马上做"],
                &["\n\n", "，"],
            ],
        ),
    );
}

#[test]
fn an_unclosed_fence_hides_no_loop() {
    assert_cut_within(
        4_000,
        &format!("```js\n{}", "    console.log('done');\n".repeat(400)),
    );
    assert_cut_within(
        1_500,
        &format!("```\n{}", "我需要再检查一下这个文件。".repeat(400)),
    );
    assert_cut_within(20_000, &format!("```\n{}", attempts().repeat(2)));
}

#[test]
fn one_table_row_over_and_over_is_cut() {
    assert_cut_within(1_500, &"| core | passed | passed | yes |\n".repeat(200));
}

#[test]
fn counting_in_han_numerals_is_drift() {
    let numerals: Vec<char> = "零一二三四五六七八九".chars().collect();
    assert_cut_within(
        2_500,
        &lines(300, |n| {
            let [hundreds, tens, ones] =
                [n / 100, n / 10 % 10, n % 10].map(|digit| numerals[digit]);
            format!("第{hundreds}百{tens}十{ones}遍：我再确认配置文件。")
        }),
    );
}

#[test]
fn hundreds_of_combinations_of_words_are_cut() {
    let verbs: Vec<String> = (0..16).map(|n| latin_word(n) + " the ").collect();
    let nouns: Vec<String> = (16..36).map(|n| latin_word(n) + " again. ").collect();
    let [verbs, nouns] =
        [&verbs, &nouns].map(|words| words.iter().map(String::as_str).collect::<Vec<_>>());
    assert_cut_within(12_000, &shuffled(600, &[&["Let me "], &verbs, &nouns]));
}

#[test]
fn steps_and_items_that_go_round_in_a_circle_are_cut() {
    for period in [1, 3, 20] {
        assert_cut_within(
            3_000,
            &lines(300, |n| {
                format!("Move disk {} from peg 1 to peg 3", n % period)
            }),
        );
    }
    assert_cut_within(
        4_000,
        &lines(300, |n| {
            format!("- Attempt {n}: let me check the loader once more.")
        }),
    );
}

#[test]
fn a_fenced_file_over_and_over_is_cut() {
    for period in [500, 3_000, 6_000] {
        for file in fresh(period, period) {
            assert_cut_within(
                4 * period as u64 + 2_500,
                &format!("```\n{}", file.repeat(12)),
            );
        }
    }
}

#[test]
fn the_report_names_the_kind_and_the_length() {
    let found = |text: &str| scan(Channel::Text, MIN_REPEATS, text).unwrap();
    let [start, _] = fresh(2, 3_000);
    let cycle = found(&(start + &"做。 ".repeat(400)));
    assert_eq!(cycle.kind, LoopKind::Cycle);
    assert!(cycle.length.abs_diff(cycle.at - 3_000) < 200, "{cycle:?}");
    assert_eq!(found(&attempts()).kind, LoopKind::Drift);
    assert_eq!(found(&pool()).kind, LoopKind::Pool);
}
