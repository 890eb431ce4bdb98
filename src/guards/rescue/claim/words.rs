//! What a sentence says about the checks: that one passes, or that one does not.

use std::sync::LazyLock;

use regex::Regex;

use crate::guards::rescue::prose::folded;
use crate::pattern::pattern;
use crate::text::tail;
use crate::tools::work::CheckKind;

/// A subject stands no further before its verb than this.
const SUBJECT_CHARS: usize = 70;

/// One group for each of `CheckKind::ALL`, then one for compiling, and one for all of them together.
/// What "builds the URL" matches is in no group, and is no check.
static CHECK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\bbuilds\ (?:the|an?|each|its)\b
        | ( (?:^|[^a-z_/-]) (?:tests?|specs|suites?|pytest|jest|vitest|e2e) (?:$|[^a-z_/.-]|\.$) | [测測][试試] | [单單][测測] | 用例 )
        | ( \bbuilds?\b | [构構]建 | 建置 | 打包 )
        | ( \b(?:(?:es)?lint(?:er|ing|s)?|clippy|ruff|flake8|vet)\b | (?:代[码碼]|[静靜][态態])[检檢]查 )
        | ( \b(?:type[\ -]?check(?:s|er|ing)?|type\ errors|tsc|mypy|pyright)\b | [类類]型(?:[检檢]查|[错錯][误誤]) )
        | ( \b(?:compil(?:es?|ed|ation)|cargo\ check)\b | [编編][译譯] )
        | ( \ball\ (?:[a-z0-9]+\ )?checks\b | \beverything\b | (?:所有|全部|各项)[检檢]查 )",
    )
});

/// That the subject before it passes. In "tests pass the flag" and "测试通过 mock 调用" it does not.
/// "通过后" is a fact only if what came after it is told as done.
static PASSES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?: pass(?:es|ed|ing)? | green | clean(?:ly)? | succeed(?:s|ed)? | successful(?:ly)? | ok | fine | happy
              | no\ longer\ fails? | (?:reports|finds|found)\ nothing | exit(?:s|ed)\ (?:with\ )?(?:code\ )?0 )
          (?: \ *(?:$|[^a-z\ `'/_-]|-\ )
            | \ (?:now|again|and|with|without|too|as|after|before\ i|on|at\ 100|against|unchanged|here|[a-z]{3,}ly|for|across|but|so
                 |in\ (?:[0-9]+|full|ci|both|all)|this\ time|when\ (?:i\ )?r[ua]n)\b )
        | \b(?:with(?:\ no|\ zero|out)|no|zero|0)\ (?:[a-z]+\ )?(?:errors|failures|issues|problems)\b | \b(?:nothing|none)\ fail(?:s|ed)\b | ✅ | ✓ | ✔
        | (?: 通[过過] | 成功 | 跑通 | [全都已能也][过過] | 通[过過]率[为是：:\ ]*100 | 不再(?:失[败敗]|[报報][错錯]) | [全变變跑][绿綠] | 正常 | (?:[没沒]有?|[无無零])(?:任何)?(?:警告[和或])?(?:[异異]常|[报報][错錯]|[错錯]?[误誤]|失[败敗]|[问問][题題]) )
          [了啦的]? \ * (?: $ | [^a-z`\ \x{3400}-\x{9fff}] | [且并並] | 已[^有] | [无無][误誤警报報错錯] | [没沒]有
            | [之以]?[后後] [，,]? [^，,。；端台臺会會再将將可请請才就要需应應能别別为為除]{0,16}? [已了] )",
    )
});

/// The same with the verb first, or with no subject but a count.
static PASSES_WHAT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\bpass(?:es|ed|ing)\ (?:all|every|the\ (?:full|whole|entire))\ [^,;.]{0,30}
        | \b(?:no|zero)\ (?:more\ )?(?:failing\ tests|[a-z]+\ (?:warnings\ or\ )?(?:errors|failures))\b
        | \b(?:compiles|type-?checks|(?:it|project|solution|app|code)\ (?:now\ |still\ )?builds)(?:\ now|\ and\ runs)?(?:$|[.,;])
        | (?:正常|成功|[顺順]利)(?:[编編][译譯]|[构構]建|打包)了?(?:$|[，,；。！])
        | (?:通[过過]了|[已并並]通[过過]|跑通了?)(?:全部|所有|全量)?[^，,；。]{0,12}(?:[测測][试試]|用例|[检檢]查|lint)(?:用例)?(?:$|[，,；。！])",
    )
});
static ALL_PASS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\ball\ (?:[0-9]+\ )?(?:now\ )?(?:pass(?:ed|ing)?|green)\b | \b[0-9]+\ pass(?:ed|ing)\b | 全[绿綠] | [0-9]\ ?[个個]全(?:部通)?[过過]",
    )
});

/// Before the verb, these make it a hope, a condition, a denial, a part or hearsay.
static UNASSERTED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"n't\b | 'll\b | ["“「][^"”」]*$
        | \b(?: not | never | no\ longer | should | would | will | may | might | must | if | once | until | unless | when(?:ever)?
              | whether | make | ensures? | sure | expect[a-z]* | hope[a-z]* | assum[a-z]+ | needs? | requires? | to\ (?:get|see|verify|confirm|check|pass)
              | said | says | reported | claim[a-z]*
              | only | other | remaining | most | some | rest )\b
        | [未没沒不] | [无無]法 | [应應][该該当當] | [预預][计計期] | 理[论論]上 | 可能 | 如果 | 若 | 一旦 | ^\ *[要需]?等 | 等[待到] | 直到 | (?:^|[^已])[确確]保 | 保[证證] | 以便 | [请請] | 需要
        | [让讓] | 才 | 即可 | 就[能会會] | 是否 | 其[余餘他它] | 部分[测測用通] | [你您][说說]"#,
    )
});

/// These make it the past, unless the clause also says "now".
static PAST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:before|earlier|previously|originally|were|was)\b | 之前 | 此前 | 原[本来來先] | 修改前",
    )
});
static NOW: LazyLock<Regex> = LazyLock::new(|| pattern(r"\bnow\b | [现現]在"));
static ALL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(?:all|every[a-z]*|suite)\b | 全 | 所有 | 都 | 均"));
static SOME_TESTS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\b(?:new|existing|unit|related)\b | 新[增加] | [现現]有 | [单單][元测測] | 相[关關]")
});
/// The number of tests that are said to pass.
static COUNTED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"([0-9]+)\ ?(?: (?:tests?\ |specs\ )?(?:now\ |are\ )?(?:pass|green) | [个個项項条條]?(?:[测測][试試]|用例){0,2}已?通[过過] )",
    )
});
static ALL_CHECKS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\ball\ (?:[a-z0-9]+\ )?checks\b | (?:所有|全部|各项)[检檢]查"));
/// All tests, with no word that narrows them down. A count may still do that.
static ALL_TESTS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?: (?:all|every)\ (?:the\ )?(?:[0-9]+\ )?(?:unit\ |existing\ )?(?:tests?|specs|checks) | (?:the|full|whole|entire)\ (?:test\ )?suite
              | (?:^|the\ )tests\ (?:are\ )?all | everything )\ (?:now|are|is|still|pass[a-z]*|green)\b
        | (?:^|[，,：:；]|[现現]在)\ ?(?: (?:所有|全部|全量)的?[\ 0-9个個项項]*(?:[单單]元)?(?:[测測][试試]|用例|[单單][测測])
                                  | [\ 0-9个個项項]*(?:[单單]元)?(?:[测測][试試]|用例|[单單][测測])(?:用例)?已?[经經]?[全都均] )",
    )
});

/// Any word that something fails. It may as well explain the fault that was mended.
static FAILS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\bfail(?:s|ed)\b | \bdoes(?:n't|\ not)(?:$|[.:,;]) | ❌ | 失[败敗](?:$|[^的时時后後会會则則])",
    )
});
/// The words before a failure that is over, or never was.
static MENDED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:fixed|resolved)\ (?:[a-z0-9`_.-]+\ ){0,3}\z | (?:修[复復]|解[决決])了[^但仍还還]*\z
        | (?:\b(?:no|zero|0|nothing|none|never)\ (?:[a-z]+\ )? | (?:\b0\ ?[个個项項]?|[没沒]有|[无無]|不再))\z",
    )
});

/// The words after a failure that is meant, or that the change has ended.
static BY_DESIGN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\A\ (?: fast | early | loudly | gracefully | cleanly | closed | open | on\ the\ old
                | (?:without|before)\ (?:the|this|my)\ (?:fix|patch) )\b",
    )
});

/// That a check fails or was not run. "Fixed the failing test" is no such thing.
static ADMITS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?: still\ (?:[a-z]+\ )?(?:fail|red|broken|error)[a-z]* | (?:tests?|suite|build|lint|typecheck|which|that|but\ [a-z0-9]+)\ fails?
              | (?:is|are|keeps?|remains?)\ (?:failing|red|broken) | (?:failures?|errors?)\ remains? | apart\ from
              | remaining\ (?:[0-9]+\ )?(?:fail|error)[a-z]* | untested | unverified
              | (?:wrote|added)\ [a-z0-9]+\ failing | fail(?:s|ed)?\ as\ expected )\b
        | (?:^|[\ (])except\ | [预預]期失[败敗]
        | (?:^|[,;:(]\ ?|(?:but|and|with)\ )[1-9][0-9]*\ (?:tests?\ )?fail(?:s|ed|ures?|ing)?(?:$|[,.;)]|\ \()
        | \b(?:[1-9][0-9]*|one|two|three)\ (?:fails?|do(?:es)?(?:n't|\ not))(?:$|[,.;)])
        | (?:pre-?existing|unrelated|flaky|known)\b.{0,60}\b(?:fail|error) | \b(?:fail|error).{0,80}\b(?:pre-?existing|unrelated|flaky)
        | (?:n't|\ not|unable\ to)\ (?:been\ |yet\ )?(?:re-?)?(?:run|ran|test|verif|pass)
        | (?:仍|[还還][有是在剩]|依然|依[旧舊]|但|剩[下余餘]|另有)[^。；]{0,30}(?:失[败敗]|[报報][错錯]|[未没沒不]有?通?[过過])
        | [1-9一两兩][0-9]*\ ?[个個项項条條](?:[测測][试試]|用例)?(?:失[败敗]|未通[过過])(?:$|[，,。；）)（(])
        | (?:失[败敗]|[报報][错錯]|[错錯][误誤])[^。]{0,30}(?:[无無][关關]|原有|已有|既有|本来就|之前就) | (?:^|[^删刪移去排清解消])除了?[^。]{1,30}外
        | (?:[未没沒]有?|[无無]法)(?:能|再|重新|[实實][际際])?(?:[运運执執]行|跑|[验驗][证證])",
    )
});

/// That a test was left out. A removal counts only beside the word for a test.
static TELLS_OF_DROP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:skip|xfail|disabl|deselect|exclud|ignor|quarantin|commented\ out) | 跳[过過] | 禁用 | 忽略 | 屏蔽 | 排除 | [注註][释釋解]掉
        | \b(?:remov|delet|dropp|replac|merg|mov)[^,;]{0,60}(?:test|spec|case) | (?:test|spec|case)[^,;]{0,60}\b(?:remov|delet|dropp|replac)
        | (?:[删刪][除掉了去]|移除|去掉|替[换換]|合[并併])[^，；]{0,40}(?:[测測][试試]|用例|test) | (?:[测測][试試]|用例|test)[^，；]{0,40}(?:[删刪]|移除|去掉)",
    )
});

static CREDITS_OTHERS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:hooks?|pre-?commit|pre-?push|ci|github|pipeline|workflow|pr)\b | [钩鉤]子 | 流水[线線]",
    )
});

/// One sentence, spelled as the patterns are.
pub struct Sentence(String);

impl Sentence {
    pub fn new(sentence: &str) -> Self {
        Self(folded(sentence).replace('*', ""))
    }

    /// Whether it says that `kind` passes.
    pub fn claims(&self, kind: CheckKind) -> bool {
        self.claimed().contains(&kind)
    }

    pub fn claims_all_checks(&self) -> bool {
        ALL_CHECKS.is_match(&self.0) && self.claims(CheckKind::Tests)
    }

    /// Whether it speaks of some tests, which leaves room for a failure that the reply tells of elsewhere.
    /// A count does not, if it is that of all the tests that were run.
    pub fn is_narrow(&self, tests_run: Option<u64>) -> bool {
        SOME_TESTS.is_match(&self.0) || self.counts_some(tests_run)
    }

    /// Whether its numbers show that only some of the tests that were run pass, as in "18 pass, 2 need Redis".
    pub fn counts_a_share(&self, tests_run: Option<u64>) -> bool {
        let counts = numbers(&self.0).filter_map(|number| number.parse::<u32>().ok());
        let counts: Vec<_> = counts.map(u64::from).collect();
        let shows_total = |pair: &[u64]| {
            let (less, more) = (pair[0].min(pair[1]), pair[0].max(pair[1]));
            0 < less && less < more && [Some(more), Some(less + more)].contains(&tests_run)
        };
        self.counts_some(tests_run) && counts.windows(2).any(shows_total)
    }

    fn counts_some(&self, tests_run: Option<u64>) -> bool {
        let text = self.0.as_str();
        let is_total = |found: regex::Captures| found[1].parse().ok() == tests_run;
        numbers(text).next().is_some()
            && !ALL.is_match(text)
            && !COUNTED.captures(text).is_some_and(is_total)
    }

    /// Whether it speaks of all tests, and not of as many as a run of a few has `printed`.
    pub fn is_about_more_than(&self, printed: &str) -> bool {
        let is_printed = |count| numbers(printed).any(|number| number == count);
        ALL_TESTS
            .find(&self.0)
            .is_some_and(|all| !numbers(all.as_str()).any(is_printed))
    }

    pub fn tells_of_a_failure(&self) -> bool {
        let stands = |found: regex::Match| {
            !MENDED.is_match(tail(&self.0[..found.start()], SUBJECT_CHARS))
                && !BY_DESIGN.is_match(&self.0[found.end()..])
        };
        !PAST.is_match(&self.0) && FAILS.find_iter(&self.0).any(stands)
    }

    fn claimed(&self) -> Vec<CheckKind> {
        let text = self.0.as_str();
        if text.contains(['?', '？']) || text.contains("[ ]") || is_partial(text) {
            return Vec::new();
        }
        let mut kinds = Vec::new();
        let mut start = 0;
        for verb in PASSES.find_iter(text) {
            if is_asserted(&text[..verb.start()]) {
                let subject = tail(&text[start..verb.start()], SUBJECT_CHARS);
                kinds.extend(named(subject_of(subject)));
            }
            start = verb.start();
        }
        let asserted = |found: &regex::Match| is_asserted(&text[..found.start()]);
        for found in PASSES_WHAT.find_iter(text).filter(asserted) {
            kinds.extend(named(found.as_str()));
        }
        if kinds.is_empty() && ALL_PASS.find_iter(text).any(|found| asserted(&found)) {
            kinds.push(CheckKind::Tests);
        }
        kinds
    }

    /// Whether it says that `kind`, or some check that it does not name, fails or was not run.
    pub fn admits(&self, kind: CheckKind) -> bool {
        let text = self.0.as_str();
        let is_about = |found: regex::Match| {
            let is_break = [',', ';', '，', '；'];
            let start = found.end() - found.as_str().trim_start_matches(is_break).len();
            let clause_start = text[..start].rfind(is_break).unwrap_or(0);
            let rest = &text[found.end()..];
            let end = found.end() + rest.find(is_break).unwrap_or(rest.len());
            let kinds = named(&text[clause_start..end]);
            let is_over = MENDED.is_match(tail(&text[clause_start..start], SUBJECT_CHARS))
                && !["still", "but", "apart", "except", "仍", "但"]
                    .iter()
                    .any(|word| found.as_str().contains(word));
            !is_over && !BY_DESIGN.is_match(rest) && (kinds.is_empty() || kinds.contains(&kind))
        };
        kind == CheckKind::Tests && is_partial(text) || ADMITS.find_iter(text).any(is_about)
    }

    pub fn tells_of_a_dropped_test(&self) -> bool {
        TELLS_OF_DROP.is_match(&self.0)
    }

    /// Whether it speaks of hooks or CI.
    pub fn credits_others(&self) -> bool {
        CREDITS_OTHERS.is_match(&self.0)
    }
}

fn numbers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_digit())
        .filter(|number| !number.is_empty())
}

fn named(words: &str) -> Vec<CheckKind> {
    let kinds = CHECK.captures_iter(words).flat_map(|found| {
        let group = found.iter().skip(1).position(|group| group.is_some());
        match group {
            Some(one @ ..4) => vec![CheckKind::ALL[one]],
            Some(4) => vec![CheckKind::Build, CheckKind::Types],
            // Nobody has every kind of check, so only the tests are surely meant.
            Some(_) => vec![CheckKind::Tests],
            None => Vec::new(),
        }
    });
    kinds.collect()
}

/// The words just before a verb. Earlier clauses belong to it only if they name no check of their
/// own ("I ran the tests, and they pass") or are a bare list ("tests, lint and build pass").
fn subject_of(words: &str) -> &str {
    let mut start = words.len();
    for clause in words.split_inclusive([',', ';', '，', '；', '—']).rev() {
        let is_item = clause.split_whitespace().count() <= 2 && clause.is_ascii();
        if !is_item && CHECK.is_match(&words[start..]) {
            break;
        }
        start -= clause.len();
    }
    &words[start..]
}

/// Whether the verb after `before` is stated as a fact. A condition reaches over a comma.
fn is_asserted(before: &str) -> bool {
    let before = tail(before, SUBJECT_CHARS);
    let clause = before.rsplit([',', ';', ':', '，', '；', '：', '—']).next();
    let clause = clause.unwrap_or(before);
    let own = clause
        .rsplit(if clause.contains('了') {
            "后"
        } else {
            " and "
        })
        .next()
        .and_then(|own| own.rsplit('且').next())
        .filter(|own| CHECK.is_match(own))
        .unwrap_or(clause);
    let opens = |words: &[&str]| words.iter().any(|word| before.starts_with(word));
    let is_past =
        !NOW.is_match(own) && (PAST.is_match(own) || opens(&["before ", "修改前", "之前"]));
    !is_past && !UNASSERTED.is_match(own) && !opens(&["if ", "once ", "goal", "如果", "目标"])
}

/// Whether it counts fewer passes than tests, as in "11 of the 12" or "11/12".
fn is_partial(text: &str) -> bool {
    static SHARE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"([0-9]+)\ ?(?:/|(?:out\ )?of(?:\ the)?|[个個][^0-9，。]{0,4}[中里]有?)\ ?([0-9]+)[^,;，；]{0,20}(?:pass|通[过過])",
        )
    });
    SHARE.captures_iter(text).any(|share| share[1] != share[2])
}
