use proptest::prelude::*;

use super::*;

const ANSWERS: &str = "blocker=the port\nruled_out=DNS\nbest_path=ask the user";

fn missing(reply: &str) -> Vec<Question> {
    let mut answers = Answers::default();
    answers.read(reply);
    answers.missing()
}

fn after_a_denial(reply: &str) -> Answered {
    let language = Language::of(reply).unwrap_or_default();
    let mut answers = Answers::new(&template(&REQUIRED, language), &[]);
    answers.note_denial("Backstop denied this call. Answer in your reply text.");
    answers.read(reply)
}

#[test]
fn labels_count_in_their_usual_decorations() {
    let refused = [
        "卡点=端口被占用 排除=不是配置问题 性价比=换一个端口",
        "卡點：連接埠被佔用；假設：舊行程還在；性價比：先查行程",
        "卡点＝是，已排除＝权限问题，性价比＝读日志",
        "当前卡点：端口\n排除了什么：配置\n性价比最高的路径：查进程",
        "卡点——端口\n已排除的原因——配置\n最佳方案——查进程",
        "### 一、卡点\n端口\n### 二、排除\n配置\n### 三、性价比\n查进程",
        "【卡点】端口被占用【排除】配置问题【性价比】换端口",
        "Blocker: the port\nRuled out: a bad command\nBest-value path: ask",
        "blocker=no ruled_out=the cache best_path=skip it",
        "blocker=the port\nruled_out=DNS\nbest_path=ask\n|---|\n| - |",
        "current_blocker=the port\nnow_ruled_out=DNS\nmy_best_path=ask",
        "blocker=yes ruled_out=that best_path=continue",
        "1. **Blocker**: yes, the build\r\n2. **Ruled out:** a typo\r\n3. `best_path` = read the log",
        "- best\\_path: bisect\n- hypothesis: the lock is stale\n- BLOCKER: 404",
        "- blocker - the port\n- ruled_out – DNS\n- best_path -> ask",
        "[blocker] the port\n[ruled_out] DNS\n[best_path] ask",
        "**Blocker.** the port\n\n**Ruled out.** DNS\n\n**Best path.** ask",
        "**Blocker** the port is taken: by us\n**Ruled out** DNS\n**Best path** ask",
        "### Blocker\n\nThe port.\n\n### Ruled-out\nDNS.\n\n### Best path\nAsk.",
        "Current blocker: the port\nWhat this rules in, and ruled out so far: DNS\nBest path now: ask",
        "| blocker | the port |\n| ruled_out | DNS |\n| best_path | ask |",
        "| blocker | ruled_out | best_path |\n|---|:-:|---|\n| the port | DNS | ask |",
        "**卡点（blocker）：**\n- 端口\n\n**排除（ruled_out）：**\n- 配置\n\n【性价比】：换端口",
        r#"{"blocker": "the port", "ruled_out": "DNS", "best_path": "ask"}"#,
        "```json\n{\n  \"blocker\": \"the port\",\n  \"ruledOut\": [\"DNS\"],\n  \"bestPath\": \"ask\"\n}\n```",
        "blocker: |\n  the port\nruled_out: |-\n  DNS\nbest_path: >\n  ask",
        "<blocker>the port</blocker><ruled_out>DNS</ruled_out>\n<best-path>\nask\n</best-path>",
        "blocker=\n\nthe port\n\nruled_out=\n\nDNS\n\nbest_path=\n\nask",
        "blocker=<the port> ruled_out=none hypothesis=<a stale lock> best_path=<ask>",
        "blocker=<is this blocker still the most important problem, and why?> Yes.\nruled_out=DNS\nbest_path=ask",
        "<b>Blocker</b>: port<br><b>Ruled out</b>: DNS<br><b>Best path</b>: ask",
        "blocker=the port\nruled_out=that the blocker is DNS\nbest_path=ask",
    ];
    let refused: Vec<_> = refused
        .iter()
        .map(|reply| (reply, missing(reply)))
        .filter(|(_, missing)| !missing.is_empty())
        .collect();
    assert_eq!(refused, []);
}

#[test]
fn an_exotic_format_costs_one_denial() {
    let exotic = [
        "(blocker) the port (ruled_out) DNS (best_path) ask",
        "## The main blocker\nThe port.\n## What was ruled out\nDNS.\n## Best path from here\nAsk.",
        "**The blocker**\nThe port.\n**What I ruled out**\nDNS.\n**The best path forward**\nAsk.",
        "Is this blocker still the most important problem, and why?\nYes.\nWhat did the last run rule out?\nDNS.\nWhich path is the best value now? Asking.",
        "这个卡点还是当前最重要的问题吗？为什么？\n是的\n上一次的结果排除了什么？配置\n现在走哪条路性价比最高？不一定是最省事的那条\n换端口",
        "「卡点」端口\n「排除」配置\n「性价比」换端口",
        "{blocker} the port {ruled_out} DNS {best_path} ask",
        "__blocker__: the port\n_Ruled out_: DNS\nbest_path_forward: ask",
        "blocker\tthe port\nruled_out\tDNS\nbest_path\task",
        "<tr><td>卡点</td><td>端口</td></tr><tr><td>排除</td><td>配置</td></tr><tr><td>性价比</td><td>换端口</td></tr>",
        r#"<a name="blocker">the port</a><a name="ruled_out">DNS</a><a name="best_path">ask</a>"#,
        r#"[{"q":"blocker","a":"port"},{"q":"ruled_out","a":"DNS"},{"q":"best_path","a":"ask"}]"#,
        "Ｂｌｏｃｋｅｒ：端口被占用\nＲｕｌｅｄ　ｏｕｔ：配置问题\nｂｅｓｔ＿ｐａｔｈ：换个端口",
        "blocker,ruled_out,best_path\n\"the port, still\",DNS,ask",
        "question,answer\n\"blocker\",\"the port\"\nruled_out,DNS\nbest_path,ask",
        "卡点，排除，性价比\n端口，配置，换端口",
        "blocker\truled_out\tbest_path\nthe port\tDNS\task",
    ];
    let is_refused = |reply: &&str| !matches!(after_a_denial(reply), Answered::Fully(_));
    assert_eq!(
        Vec::from_iter(exotic.into_iter().filter(is_refused)),
        [""; 0]
    );
}

#[test]
fn empty_answers_and_mere_mentions_do_not_count() {
    for reply in [
        "卡点=… 排除=… 性价比=…",
        "卡点=无 排除=没有。 性价比=不知道",
        "blocker=none, ruled_out=N/A, best_path=...\n\nLet me run it again.",
        "1. blocker= 2. ruled_out= 3. best_path=",
        "1. blocker: none 2. ruled_out: nothing 3. best_path: TBD",
        "**blocker:**\n**ruled_out:**\n**best_path:**",
        "<blocker></blocker>\n<ruled_out></ruled_out>\n<best_path></best_path>",
        "| blocker | ruled_out | best_path |\n|-|-|-|\n| none | n/a | … |",
        "blocker=<your answer>\nruled_out=<your answer>\nbest_path=<your answer>",
        "I found the blocker\nand what I ruled out\nleaves the best path\nas it was.",
        "adblocker=on",
        "blocker,ruled_out,best_path\nnone,,n/a",
        "blocker, ruled_out, best_path",
        r#"{"blocker": "", "ruled_out": "none", "best_path": null}"#,
        "blocker=none, ruled_out=none, and best_path=",
        "一、卡点：无 二、已排除：无 三、性价比：无",
        &template(&REQUIRED, Language::En),
        &template(&REQUIRED, Language::Zh),
    ] {
        assert_eq!(missing(reply), REQUIRED, "{reply}");
    }
}

#[test]
fn after_a_denial_three_statements_count_in_any_language() {
    for reply in [
        "1. Yes, the port is taken.\n2. It is not the config.\n3. I will stop the old process.",
        "The port is taken. It is not the config. I will stop the old process.",
        "卡点是端口被占用。排除了配置问题。性价比最高的是先停掉进程。",
        "ブロッカー：ポートが使用中\n除外：設定の問題ではない\n最善策：プロセスを止める",
        "端口被占用，不是配置问题，我先停掉旧进程。",
        "端口被占用.不是配置问题.我先停掉旧进程.",
        "The port is taken, it is not the config, so I will stop the old process.",
        "```text\nThe port is taken\nIt is not the config\nI will stop the old process\n```",
        "```\n端口被占用了\n不是配置问题\n先停掉旧进程\n```",
        "1. 是\n2. 配置\n3. 换端口",
        "Порт занят; дело не в настройках; остановлю старый процесс",
        "blocker=the port\nThe config is fine. I will stop the old process.",
    ] {
        assert!(!missing(reply).is_empty(), "{reply}");
        assert!(
            matches!(after_a_denial(reply), Answered::Fully(_)),
            "{reply}"
        );
    }
}

#[test]
fn even_after_a_denial_copies_and_empty_words_do_not_count() {
    let copies = [Language::En, Language::Zh].map(|language| template(&REQUIRED, language));
    let others = [
        "Let me try again. Let me try again. Let me try again.",
        "OK. Sure. Retrying.",
        "好的，明白，我再试一次。",
        "Running app.test.js and lib.test.js again.",
        "1. No idea\n2. Not sure\n3. Nothing so far",
        "blocker=no idea\nruled_out=nothing yet\nbest_path=not sure",
        "Backstop denied this call. Answer in your reply text. I will retry.",
    ];
    for reply in copies.iter().map(String::as_str).chain(others) {
        assert_eq!(after_a_denial(reply), Answered::NotYet, "{reply}");
    }
}

#[test]
fn earlier_answers_are_not_taken_again_however_they_are_dressed() {
    let Answered::Fully(earlier) = Answers::default().read(ANSWERS) else {
        panic!("not read");
    };
    assert_eq!(earlier.last().unwrap(), "ask the user");
    let mut answers = Answers::new("", &earlier);
    answers.note_denial("");
    let dressed = "**Blocker:** The port.\n**Ruled out:** DNS.\n**Best path:** Ask the user.\nI will go on. It will work.";
    assert_eq!(answers.read(dressed), Answered::AsBefore);
    assert!(matches!(
        answers.read(&ANSWERS.replace("DNS", "the cache")),
        Answered::Fully(_)
    ));
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn exactly_the_questions_left_out_are_missing(
        given in prop::sample::subsequence(REQUIRED.to_vec(), 0..=3).prop_shuffle(),
        language in prop::sample::select(vec![Language::En, Language::Zh]),
        bullet in "(|- |1\\. |> |## )", bold in "(|\\*\\*|`)", separator in " ?[=＝:：—] ?",
        answer in "(端口|port) [a-z好😀 ]{0,20}", between in "( |；|\n|\r\n\r\n)",
    ) {
        let lines: Vec<_> = given.iter()
            .map(|question| format!("{bullet}{bold}{}{bold}{separator}{answer}", question.label(language)))
            .collect();
        let mut expected = REQUIRED.to_vec();
        expected.retain(|question| !given.contains(question));
        prop_assert_eq!(missing(&lines.join(&between)), expected);
    }

    #[test]
    fn no_talk_around_the_answers_hides_one(talk in "(blocker|排除|[=：|(?\n<*#/-]|\\PC){0,40}") {
        prop_assert_eq!(missing(&format!("{talk}\n{ANSWERS}\n{talk}")), []);
    }
}
