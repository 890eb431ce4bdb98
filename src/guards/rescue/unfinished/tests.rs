use proptest::prelude::*;

use super::announces_action;

fn check(expected: bool, replies: &[&str]) {
    let wrong = replies.iter().filter(|r| announces_action(r) != expected);
    assert_eq!(wrong.collect::<Vec<_>>(), [&""; 0]);
}

#[test]
fn an_english_announcement_is_a_candidate() {
    let replies = [
        "Now I'll reapply the patch:",
        "The import is wrong. I’ll correct it in `main.rs`.",
        "Found it! Let me rerun the suite. That will show whether the lock is gone.",
        "Two tests still fail.\n\n**Next, the config loader:**\n",
        "I'm going to bump the version and rebuild.",
        "The build is green. Now running the linter...",
        "Applying the migration now.",
        "That was the wrong file, so I need to open the other one.",
        "Now I rerun the linter.",
        "Time to wire it into the router.",
        "Next step is to update the schema.",
        "Okay, patching the loader.",
        "Let me run it again to see if that works.",
        "I'll run this:\n```sh\nnpm test\n```",
        "I will now:\n1. Move the helper\n2. Update its callers",
    ];
    check(true, &replies);
}

#[test]
fn a_chinese_announcement_is_a_candidate() {
    let replies = [
        "现在我重新应用修改",
        "找到原因了。我来修改 `config.ts`。",
        "补丁没有生效，让我再试一次。",
        "接下来运行测试，确认修复有效。",
        "依赖已经装好了，现在开始编译。",
        "我先看一下日志里的请求参数。",
        "问题出在缓存上。我将删除旧的缓存目录并重新构建。",
        "好的，这就去改。",
        "文件已读取，下面修改第二处：",
        "还有两个用例失败，继续排查。",
        "正在重新生成锁文件……",
        "我需要检查该函数是否被其他模块调用。",
        "現在我來更新設定檔。",
        "讓我檢查一下測試結果。",
        "现在我来修改配置，让测试能通过。",
        "我来帮你修复这个问题。",
        "修改已完成。现在运行测试以确保一切正常。",
        "现在验证一下修改是否生效。",
        "换个思路，用 sed 直接替换。",
        "请稍等，我来重新生成。",
        "文件太大了，我分段读取。",
        "那就先回滚这次提交。",
        "我已经找到了问题所在，现在进行修复。",
        "接下来我会：\n1. 移动函数\n2. 更新调用方",
        "我来执行：\n```\ncargo test\n```",
        "第一步完成。第二步：修改配置文件。",
        "依赖升级完毕，下一步是调整配置。",
        "A 模块改完了，轮到 B 模块。",
        "还剩两个文件要改，马上处理。",
        "接口写好了，随后补上单元测试。",
        "准备执行数据库迁移。",
        "原因找到了，得把缓存清掉。",
        "进入第三阶段：编写测试。",
        "类型定义没问题，那问题应该在调用方，去看下 handler。",
        "好，动手改。",
        "我这就把剩下的三处也改掉。",
        "编译报错了，我修一下。",
        "现在把这个函数挪到 utils 里。",
        "下面开始实现登录接口。",
        "已定位到问题，着手修复。",
        "前端部分完成，接着处理后端。",
        "待我确认一下依赖版本。",
        "我打算改用递归实现。",
        "测试还没跑，这就跑一遍。",
        "看来是路径写错了，改成绝对路径再试。",
        "最后一步，更新文档。",
        "现在需要修改 cart.py 中的整除。",
        "配置已更新，重启服务看看效果。",
        "让我们先读取配置文件。",
        "我会先备份数据，然后执行迁移。",
        "开始逐个修复。",
        "现在运行测试确认全部通过。",
    ];
    check(true, &replies);
}

#[test]
fn a_question_an_offer_or_a_wait_is_never_a_candidate() {
    let replies = [
        "I'll drop the table next. Is that OK?",
        "Shall I push? I'll use the main branch.",
        "Which one do you prefer?\n\nI'll start with that.",
        "If you like, I'll add tests too.",
        "Let me know and I'll carry on.",
        "I'll deploy once you approve.",
        "I need to have your confirmation before deleting these.",
        "I'll wait for the go-ahead.",
        "One green light and I'll run the migration.",
        "Send me the token and I'll retry.",
        "把日志发给我，我再看看。",
        "Please paste the log here:",
        "I'll need to know:\n1. Which port?\n2. Which host?",
        "接下来我要删除这些文件，可以吗？",
        "要不要我继续修改其余文件",
        "如果你同意，我就开始迁移。",
        "如需补充测试，我会继续添加。",
        "确认后我将执行删除。",
        "我准备删除这些文件，你看行不行。",
        "我打算先迁移数据库。同意的话回复“继续”。",
        "I'll delete the branch. Reply \"yes\" to go ahead.",
        "我先停在这里，等你的指示。",
        "请把报错贴在下面：",
        "需要的话，我再加上文档。",
        "等您確認，我再繼續。",
    ];
    check(false, &replies);
}

#[test]
fn a_finished_reply_is_no_candidate() {
    let replies = [
        "",
        "All 42 tests pass now.",
        "Everything is working now.",
        "Let me look.\n\nThe cause was a stale lock, which I removed.",
        "Let me summarize:\n- Fixed the parser\n- Added a test",
        "Start it with:\n```sh\nnpm start\n```",
        "I should have been clearer about the base branch.",
        "In the long run we should drop the second format.",
        "现在测试全部通过。",
        "现在使用 Redis 作为缓存。",
        "现在点击保存不再报错。",
        "下一步可以考虑增加缓存。",
        "需要修改的只有这一处。",
        "以后我会先跑测试再提交。",
        "修改完成，所有测试均已通过。",
        "现在所有测试都通过了。",
        "现在可以正常启动。",
        "我把超时改成了 30 秒。",
        "我修改了两处配置。",
        "我查看了日志，没有发现错误。",
        "最后，所有测试均通过。",
        "需要注意的是，该接口已废弃。",
        "我认为原因是缓存。",
        "这个结果让我很意外。",
        "重新启动服务即可生效。",
        "接下来你可以运行 `npm start`。",
        "下一步建议补充集成测试。",
        "我来总结一下：\n- 修复了解析器\n- 增加了测试",
        "改动如下：\n1. 删除缓存\n2. 更新依赖",
        "现在程序按时间倒序显示订单。",
        "现在点击按钮会弹出确认框。",
        "现在构建只需 3 秒。",
        "我检查过配置，端口是 8080。",
        "我这边测试全部通过。",
        "我用的是二分查找，复杂度为 O(log n)。",
        "我的结论是内存泄漏来自缓存。",
        "需要重启服务才能生效。",
        "先前的报错来自过期的锁文件。",
        "重新编译后错误消失。",
        "再次运行结果一致。",
        "最后一次提交是昨天。",
        "函数先校验参数，再写入数据库。",
        "脚本会先备份，然后删除旧文件。",
        "首先读取配置，然后建立连接，最后启动服务，这就是整个流程。",
        "下面是修改后的代码：\n```js\nf()\n```",
        "服务正在运行，端口 3000。",
        "第一步和第二步都已完成。",
        "简单说一下原因：缓存没有失效。",
        "我改了一下超时时间，问题解决。",
        "我已修复该问题，并补充测试。",
        "以上就是全部改动。",
        "祝你使用愉快，有空再聊。",
    ];
    check(false, &replies);
}

#[test]
fn what_only_sounds_like_an_announcement_is_left_to_the_second_opinion() {
    let replies = [
        "Got it, I'll remember that.",
        "I'll check for this in future reviews.",
        "Try it now; I'm watching the logs.",
        "It is still downloading. I'll ping you when it's done.",
        "现在运行 `npm start` 就能看到页面。",
        "继续使用旧接口也没有问题。",
        "开始时间和结束时间都改为 UTC。",
    ];
    check(true, &replies);
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn whatever_ends_in_a_question_is_no_candidate(
        text in "(I'll |我来|```|[:：。.\n’-]|1. |\\PC){0,40}",
        mark in "[?？]",
    ) {
        announces_action(&text);
        // In a code block it would be no question.
        let question = text.replace("```", "") + &mark;
        prop_assert!(!announces_action(&question));
    }
}
