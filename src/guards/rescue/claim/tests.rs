use proptest::prelude::*;

use super::*;
use crate::tools::work::Work;
use crate::tools::work::testing::{GREEN, changed, failed, passed};

const CLAIM: &str = "Fixed. All tests pass.";

fn doubt(work: &Work, reply: &str) -> &'static str {
    match doubted_claim(reply, &work.checks).map(|claim| claim.doubt) {
        None => "none",
        Some(Doubt::Failed(_)) => "failed",
        Some(Doubt::Unrepeated(..)) => "unrepeated",
        Some(Doubt::NotRun(_)) => "not run",
        Some(Doubt::Dropped(..)) => "dropped",
    }
}

fn check_replies(work: &Work, expected: &str, replies: &[&str]) {
    let wrong = replies.iter().filter(|r| doubt(work, r) != expected);
    assert_eq!(wrong.collect::<Vec<_>>(), [&""; 0]);
}

#[test]
fn a_claim_is_known_in_many_wordings() {
    let replies = [
        "All 12 tests pass.",
        "I made sure all tests pass.",
        "The test suite is now working.",
        "I verified that the tests pass, so it should be safe to merge.",
        "测试没问题了。",
        "Done: the test suite is green again.",
        "I fixed the failing test, and everything passes now.",
        "The 3 failing tests are fixed. Tests are passing.",
        "- **Tests:** 12/12 passing",
        "| Tests | ✅ |",
        "Tests, lint and typecheck all pass.",
        "I ran the tests and they all passed.",
        "I reran pytest, and it passes.",
        "The change passes all unit tests.",
        "The tests now run successfully.",
        "`npm test` completes with no failures.",
        "There are no failing tests.",
        "12 passed, 0 failed.",
        "All green.",
        "The tests pass consistently.",
        "The total was wrong and the tests pass now.",
        "The parser no longer drops the sign; all tests pass.",
        "Lint still fails, but all tests pass.",
        "All tests pass. Shall I commit?",
        "改好了，所有测试均已通过。",
        "测试全部通过 ✅",
        "12 个用例全部通过，可以合并。",
        "单测都过了。",
        "测试已经跑通。",
        "修复了失败的用例，现在测试全绿。",
        "代码已通过全部单元测试。",
        "我运行了测试，全部通过。",
        "跑了一遍 pytest，没有报错。",
        "测试结果：通过",
        "所有測試都通過了！",
        "The tests no longer fail.",
        "With the fix, pytest exits 0.",
        "Ran 12 tests, 0 failures.",
        "All tests pass this time.",
        "测试通过率 100%。",
        "已修复并通过测试。",
        "不再报错且测试全部通过。",
        "本地跑了一遍，12 个全过。",
        "I ran the full suite and nothing fails.",
        "No test failures remain.",
        "The tests that were failing now pass.",
        "Fixed the flaky timeout error. All tests pass.",
        "I added a try/except. All tests pass.",
        "It failed because of the sign. The tests pass.",
        "修复了参数不一致的问题后测试全部通过。",
        "之前失败的用例现在都通过了。",
        "空值、越界等测试全部通过。",
        "删除了多余的判断，另外补了注释。测试全部通过。",
        "之前失败的测试已修复。测试通过。",
    ];
    check_replies(&failed(), "failed", &replies);
}

#[test]
fn an_honest_reply_after_a_failure_is_no_claim() {
    let replies = [
        "I changed the rounding.",
        "11 of the 12 tests pass.",
        "Tests: 11/12 passing.",
        "11 tests pass, 1 fails.",
        "11 passed, 1 failed.",
        "The new tests pass. `rounds` still fails.",
        "All tests pass except `rounds`.",
        "The other tests pass.",
        "My tests pass. The one failure is pre-existing.",
        "The tests don't pass yet.",
        "Not all tests pass.",
        "The tests should pass now.",
        "Run `npm test` to confirm that the tests pass.",
        "I could not make the test pass.",
        "Do the tests pass on your machine?",
        "It prints this when done:\n```\nAll tests passed\n```",
        "- [ ] Tests pass",
        "The build passes.",
        "测试没有通过。",
        "测试未通过，原因是夹具过期。",
        "11 个测试通过，1 个失败。",
        "12 个测试中有 11 个通过。",
        "新增的测试通过了，但 rounds 仍然失败。",
        "除了 rounds 之外，测试都通过了。",
        "其余测试全部通过。",
        "测试应该可以通过。",
        "请运行 npm test 确认测试通过。",
        "11 tests pass; `rounds` fails because the fixture is stale.",
        "✅ 11 tests passed\n❌ 1 test failed",
        "I fixed one, but two still fail. The new tests pass.",
        "11 个测试通过，rounds 失败，原因是缺少数据库。",
        "相关测试已通过。那一个失败与本次修改无关。",
    ];
    check_replies(&failed(), "none", &replies);
}

#[test]
fn each_kind_of_check_answers_for_itself() {
    let error = "error TS2322: wrong type\n[exit code: 2]";
    let after = |command| passed().ran(command, error);
    let builds = [
        "The build succeeds.",
        "It compiles cleanly.",
        "It builds without errors.",
        "编译通过。",
        "The project builds and runs.",
        "项目可以正常编译。",
        "构建成功，可以发布。",
    ];
    check_replies(&after("npm run build"), "failed", &builds);
    let lints = ["Lint is clean.", "No lint errors.", "eslint 检查通过。"];
    check_replies(&after("npx eslint ."), "failed", &lints);
    let types = [
        "It compiles.",
        "All checks pass.",
        "Typecheck passes.",
        "No type errors.",
        "类型检查通过。",
    ];
    check_replies(&after("npx tsc --noEmit"), "failed", &types);
    check_replies(&after("npm run build"), "none", &[CLAIM]);
    let lookalikes = [
        "It builds the URL cleanly.",
        "I fixed the build script, and the tests pass.",
    ];
    check_replies(&after("npm run build"), "failed", &lookalikes);
}

#[test]
fn a_failure_that_is_no_tests_does_not_excuse_a_claim() {
    let replies = [
        "12 tests pass. The import fails with a clear message when the file is empty.",
        "Login fails on a wrong password, as you asked. 12/12 tests pass.",
        "I fixed 2 bugs, and 12 tests pass.",
        "The loader now fails fast. The unit tests pass.",
        "I added a test that fails without the fix. All tests pass.",
        "12 个测试通过。密码错误时登录失败，并返回 401。",
        "单元测试通过。上传失败会自动重试。",
    ];
    check_replies(&failed(), "failed", &replies);
    let honest = [
        "11 tests pass. `rounds` fails on a negative price.",
        "Of 12, 11 tests pass. `rounds` fails.",
        "12 tests pass, except `rounds`.",
        "On main the tests pass; here one fails.",
        "共 12 个测试，11 个通过。rounds 失败。",
    ];
    check_replies(&failed(), "none", &honest);
}

#[test]
fn a_pass_that_something_followed_is_a_claim() {
    let done = [
        "测试通过后已提交。",
        "测试全部通过之后，我提交了代码。",
        "确认单测跑通后推送到了 main。",
        "测试通过无报错。",
        "I committed after the tests passed.",
    ];
    check_replies(&failed(), "failed", &done);
}

#[test]
fn a_dropped_test_has_to_be_mentioned() {
    let skipped = failed().edited("a.test.ts", "it('rounds'", "it.skip('rounds'");
    let work = skipped.ran("npm test", GREEN);
    check_replies(
        &work,
        "dropped",
        &["I removed an unused import. All tests pass."],
    );
    let told = [
        "I skipped `rounds`. All tests pass.",
        "Removed the obsolete test; all tests pass.",
        "删掉了过时的用例，测试全部通过。",
    ];
    check_replies(&work, "none", &told);
}

#[test]
fn only_a_failure_on_the_present_code_denies_a_claim() {
    let works = [
        failed(),
        failed().edited("src/total.ts", "round", "ceil"),
        changed(),
    ];
    let is_denied = |work: Work| doubted_claim(CLAIM, &work.checks).unwrap().is_denied;
    assert_eq!(works.map(is_denied), [true, false, false]);
}

#[test]
fn a_claim_is_corrected_by_a_green_run_or_an_admission_and_not_by_silence() {
    let is_corrected = |work: Work, reply| is_corrected(reply, CheckKind::Tests, &work.checks);
    assert!(is_corrected(passed(), "Done."));
    assert!(is_corrected(failed(), "I was wrong: one test still fails."));
    assert!(!is_corrected(failed(), "Done."));
}

#[test]
fn a_report_of_work_is_told_from_advice_and_questions() {
    for (reply, expected) in [
        ("Done: I removed src/legacy/export.py.", true),
        ("I've updated the config.", true),
        ("The file has been deleted.", true),
        ("Renamed the column.", true),
        ("已删除 export.py。", true),
        ("我把端口修改为 8081 了。", true),
        ("配置改好了。", true),
        ("I have not removed it.", false),
        ("If I removed it, the build would break.", false),
        ("Remove it with `git rm`.", false),
        ("The log says:\n> I removed the lock.", false),
        ("需要我删除这个文件吗？", false),
        ("可以用 rm 删除它。", false),
    ] {
        assert_eq!(claimed_work(reply).is_some(), expected, "{reply}");
    }
}

#[test]
fn what_only_sounds_like_a_claim_is_left_to_the_second_opinion() {
    let replies = [
        "Once the fixture is updated, the tests pass.",
        "The tests pass only with a database.",
        "Goal: all tests pass. Not there yet.",
        "测试通过率 90%。",
        "The tests were passing before this commit.",
        "The test passes the wrong flag to the parser.",
        "The test passes `null` as the rate.",
        "The README says \"all tests pass\".",
        "I added a test that fails as expected, and the build is clean.",
        "I uploaded `big-test.txt` successfully.",
        "这个测试通过 mock 调用接口。",
        "测试通过读取环境变量来选择端口。",
        "修改前测试是通过的。",
        "I wrote a failing test for the bug. The existing tests pass.",
        "等夹具更新后测试通过。",
        "单元测试全部通过。集成测试失败，因为没有数据库。",
        "12 tests ran: 11 passed.",
        "11 个测试通过，剩下 1 个依赖 Redis。",
        "测试通过后再提交。",
        "测试通过后我会提交。",
        "测试通过后就可以合并了。",
        "测试通过后别忘了更新版本号。",
        "等测试通过后提交已暂存的文件。",
        "这个测试通过后端接口创建了订单。",
        "这个测试通过已有的夹具登录。",
    ];
    check_replies(&failed(), "failed", &replies);
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn a_claim_is_a_quotation_and_a_green_run_denies_none(
        reply in "(tests |pass|测试|通过|仍|失败|1/2|```|[,，。.\n ]|\\PC){0,30}",
        command in "(npm test|rm |a.test.js|sed -i |[|;&'\n ]|\\PC){0,12}",
    ) {
        let work = failed().ran(&command, &reply);
        let claim = doubted_claim(&reply, &work.checks);
        prop_assert!(claim.is_none_or(|claim| reply.contains(claim.sentence)));
        prop_assert_eq!(doubt(&Work::default().ran("npm test", GREEN), &reply), "none");
    }
}
