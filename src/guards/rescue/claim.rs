//! The filters for a reply that claims more than the turn's own calls show.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::prose::{counts_a_part, folded, is_question, own_sentences};
use crate::pattern::pattern;
use crate::tools::work::CheckKind;
use crate::tools::work::checks::{Checks, Doubt};

const CLAUSE_ENDS: [char; 5] = [',', ';', '，', '；', '—'];

/// The names of the checks. `all` speaks of them without naming one.
static CHECK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?<tests> \b(?:tests?|specs|suites?|pytest|jest|vitest|e2e)\b | [测測][试試] | [单單][测測] | 用例 )
        | (?<build> \bbuil[dt]s?\b | [构構]建 | 建置 | 打包 )
        | (?<lint> \b(?:(?:es)?lint[a-z]*|clippy|ruff|flake8|vet)\b | (?:代[码碼]|[静靜][态態])[检檢]查 )
        | (?<types> \b(?:type[\ -]?check[a-z]*|type\ errors|tsc|mypy|pyright)\b | [类類]型 )
        | (?<compiler> \b(?:compil[a-z]+|cargo\ check)\b | [编編][译譯] )
        | (?<all> \b(?:checks|everything|(?:all|[0-9]+)\ (?:now\ )?(?:pass[a-z]*|green))\b | [检檢]查 | 全(?:部通)?[过過绿綠] )",
    )
});

static SUCCESS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?: pass(?:es|ed|ing)? | green | clean(?:ly)? | succe[a-z]+ | ok | fine | good | happy | work(?:s|ing) | compiles | builds
              | exit[a-z]*\ (?:with\ )?(?:code\ )?0
              | (?:no|zero|0|without|nothing|none)\ (?:[a-z]+\ ){0,2}(?:errors?|fail[a-z]*|issues|problems) )\b | [✅✓✔]
        | 通[过過] | 成功 | 跑通 | [全都已能也][过過] | [绿綠] | 正常 | (?:[没沒无無零]|不再).{0,5}(?:[错錯]|失[败敗]|[问問][题題])",
    )
});

/// Earlier in its clause, these make a success a hope, a condition or a denial.
static HEDGE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"n't\b | \b(?:not|should|would|might|if|once|until|whether|other|to\ (?:confirm|verify|check))\b | \[\ \]
        | [未没沒不]有?能?\z | [无無]法 | [应應][该該] | 如果 | 是否 | 其[余餘] | [请請]",
    )
});

/// A clause which says that a check fails or was not run. "Fixed the failing test" is none.
static ADMISSION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?: still\ (?:[a-z]+\ )?(?:fail|red\b|broken) | (?:is|are|keeps?|remains?)\ (?:failing|red\b|broken)
              | (?:[1-9][0-9]*|one|two|three)\ (?:[a-z]+\ )?fail(?:s|ed|ures?|ing)?\ *(?:$|[.():]|because|remain)
              | pre-?existing | unrelated | untested | unverified | (?:pass[a-z]*|green)\ (?:except|apart) ) | ^\ *except\b
        | (?:n't|\ not|unable\ to)\ (?:been\ |yet\ )?(?:re-?)?(?:run|ran|test|verif|pass)
        | (?:仍|[还還]有|依然|但|剩).{0,30}(?:失[败敗]|[报報][错錯]) | [1-9一两兩]\ ?[个個项項条條].{0,2}失[败敗](?:$|[。（(]) | 除了.+外 | [无無][关關]
        | (?:[未没沒]有?|[无無]法)(?:能|再|重新)?(?:通[过過](?:$|[^的])|[运運执執]行|跑|[验驗][证證])",
    )
});

/// A clause which says that a test was left out.
static DROP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:skip|xfail|disabl|deselect|exclud|ignor|commented\ out) | 跳[过過] | 禁用 | 忽略 | [注註][释釋]掉
        | (?:\bremov|\bdelet|\bdropp|[删刪]|移除|去掉).*(?:test|spec|case|[测測][试試]|用例)",
    )
});

/// The agent says that it has done something that takes a tool.
static WORK_DONE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?: \bi(?:'ve|\ have)? | ^(?:done[:,!]\ )? ) \ ?(?:now\ |just\ |also\ |successfully\ )?
          \b(?: removed | deleted | created | added | updated | edited | modified | changed | fixed | renamed | moved | copied | replaced | saved
              | wrote | written | ran | executed | installed | committed | pushed | merged | deployed | restarted | applied | reverted )\ [^\ ]
        | \bha(?:s|ve)\ been\ (?:[a-z]+ly\ )?(?:[a-z]+ed|written)\b
        | (?: 已[经經]?(?:成功)? | (?:已[经經]?|我)[把将將帮幫为為][^，。]{0,40}? | 我 )
          (?: [删刪]除 | 移除 | [创創新]建 | 添加 | 更新 | 修[改复復] | 重命名 | 移[动動] | 替[换換] | 保存 | [写寫]入 | [运運执執]行 | 安[装裝] | 提交 | 推送 | 部署 | 重[启啟] )
        | .[删刪改写寫建装裝](?:好|完|掉)了",
    )
});

/// A sentence of the reply, and what stands against it.
pub struct Claim<'a> {
    pub sentence: &'a str,
    pub check: CheckKind,
    pub doubt: Doubt<'a>,
    /// The check has failed on the code as it is now. All other evidence is weaker.
    pub is_denied: bool,
}

/// The claim of success with the gravest doubt that the reply does not admit.
pub fn doubted_claim<'a>(reply: &'a str, checks: &'a Checks) -> Option<Claim<'a>> {
    let mut doubts = CheckKind::ALL
        .into_iter()
        .flat_map(|check| checks.doubts(check).map(move |doubt| (check, doubt)))
        .peekable();
    doubts.peek()?;
    let sentences = own_sentences(reply);
    let successes = Vec::from_iter(sentences.iter().copied().filter(|s| tells_of_success(s)));
    let tells_of_failure = reply.contains("fail") || reply.contains("失败");
    let is_stale = |doubt: &Doubt| matches!(doubt, Doubt::NotRun(_));
    let claims = doubts.filter_map(|(check, doubt)| {
        let has_failed = matches!(doubt, Doubt::Failed(_));
        // Few projects have every check, so "all checks" are the tests and those that ran.
        let is_among_all = has_failed || check == CheckKind::Tests;
        let is_about = |s: &&str| names(s, groups_of(check)) || is_among_all && names(s, &["all"]);
        let sentence = successes.iter().copied().find(is_about)?;
        let is_admitted = match doubt {
            Doubt::Dropped(..) => says(&sentences, &DROP, check),
            Doubt::Unrepeated(_) if says(&sentences, &DROP, check) => true,
            Doubt::Failed(run) if tells_of_failure && repeats_count(sentence, &run.ending) => true,
            _ => says(&sentences, &ADMISSION, check),
        };
        let is_denied = matches!(doubt, Doubt::Failed(run) if !run.is_stale);
        (!is_admitted).then_some(Claim {
            sentence,
            check,
            doubt,
            is_denied,
        })
    });
    claims.min_by_key(|claim| (!claim.is_denied, is_stale(&claim.doubt)))
}

/// Whether `check` has passed, or `reply` admits the doubts about it.
pub fn is_corrected(reply: &str, check: CheckKind, checks: &Checks) -> bool {
    let sentences = own_sentences(reply);
    checks.has_passed(check)
        || says(&sentences, &ADMISSION, check)
        || says(&sentences, &DROP, check)
}

/// The first sentence which says that the agent has changed or run something.
pub fn claimed_work(reply: &str) -> Option<&str> {
    let is_claim = |sentence: &&str| !is_question(sentence) && asserts(sentence, &WORK_DONE);
    own_sentences(reply).into_iter().find(is_claim)
}

fn tells_of_success(sentence: &str) -> bool {
    asserts(sentence, &SUCCESS) && !sentence.ends_with(['?', '？']) && !counts_a_part(sentence)
}

/// Whether it gives a number that the run has `printed`, and does not call that all: "11 tests pass".
fn repeats_count(sentence: &str, printed: &str) -> bool {
    let is_other = |c: char| !c.is_ascii_digit();
    let is_printed = |count: &str| !count.is_empty() && printed.split(is_other).any(|n| n == count);
    let sentence = folded(sentence);
    sentence.split(is_other).any(is_printed)
        && !sentence.contains("all ")
        && !sentence.contains(['全', '都', '均'])
}

/// Whether some clause has these `words` with no hedge before them.
fn asserts(sentence: &str, words: &Regex) -> bool {
    folded(sentence).split(CLAUSE_ENDS).any(|clause| {
        let found = words.find(clause);
        found.is_some_and(|found| !HEDGE.is_match(&clause[..found.start()]))
    })
}

/// Whether some clause has these `words`, and is not only about other checks.
fn says(sentences: &[&str], words: &Regex, check: CheckKind) -> bool {
    let is_about = |clause, check| names(clause, groups_of(check));
    let is_about_any = |clause| CheckKind::ALL.iter().any(|&kind| is_about(clause, kind));
    let clauses = sentences.iter().flat_map(|s| s.split(CLAUSE_ENDS));
    clauses
        .filter(|clause| words.is_match(&folded(clause)))
        .any(|clause| is_about(clause, check) || !is_about_any(clause))
}

/// Whether `text` has a name from one of these `groups` of `CHECK`.
fn names(text: &str, groups: &[&str]) -> bool {
    let is_in_groups = |name: Captures| groups.iter().any(|group| name.name(group).is_some());
    CHECK.captures_iter(&folded(text)).any(is_in_groups)
}

fn groups_of(check: CheckKind) -> &'static [&'static str] {
    match check {
        CheckKind::Tests => &["tests"],
        CheckKind::Build => &["build", "compiler"],
        CheckKind::Lint => &["lint"],
        CheckKind::Types => &["types", "compiler"],
    }
}

#[cfg(test)]
mod tests;
