//! Whether a Chinese sentence announces an action. Chinese has no tense, so this takes a word that
//! looks ahead and then a verb of work, in a clause that reports no result.

use std::sync::LazyLock;

use regex::Regex;

use crate::language::is_han;
use crate::pattern::pattern;

/// An announcement is short. A longer sentence explains or sums up.
const SENTENCE_CHARS: usize = 50;

/// What a coding agent does. One character stands for every verb that starts with it.
const WORK: &str = r"(?: [改修查看读讀写寫跑试試加补補删刪换換调調找搜装裝建测測验驗挪移拆清做用把搞弄]
    | [运運执執进進]行 | [检檢排]查 | [处處整梳]理 | [实實][现現施] | [编編][译譯写寫辑輯] | [构構创創新搭重]建 | 更新 | 添加 | 新增 | 生成 | [应應]用
    | [确確][认認] | 定位 | 分析 | 提交 | 推送 | 部署 | 回[滚滾退] | [迁遷]移 | [备備]份 | 替[换換] | 安[装裝] | 重[启啟构構试試跑写寫] | [启啟][动動]
    | 打[开開] | 合[并併] | [优優]化 | 完[善成] | 配置 | [设設]置 | 升[级級] | 下[载載] | [导導][入出] | 恢[复復] | 解[决決] | [尝嘗][试試] | [对對]比 | [继繼][续續] )";

static INTENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"^(?:[那好]的?|所以|因此|但是?|不[过過])?
          (?: [让讓待容]?我[们們]?(?:[这這]就|[来來去先再将將会會要得]|打算|[准準][备備]|需要|[现現]在|[马馬]上|接[着著下]|分|逐|直接)
            | [让讓]我 | [现現]在 | 接下[来來] | 下一步 | 下面 | 接[着著] | [随隨][后後] | [紧緊]接[着著] | 首先 | 然[后後] | 最[后後] | [马馬]上 | [这這那]?就
            | 立[即刻] | 正在 | [开開]始 | [准準][备備] | [着著动動]手 | 先 | 再 | 重新 | [还還]?需要 | [还還]?得 | [该該] | 去
            | 第[一二三四五六七八九十0-9]+(?:步|[阶階]段) )
          .{{0,16}}? {WORK}
        | ^(?:接下[来來]|下面|[现現]在)?我[们們]?(?:[会會]|[将將]|要)：$ | ^我?(?:[继繼][续續]|[换換改]一?[个個用成种種]|[补補加]上[。！]?$|[轮輪]到|[进進]入(?:第|下一)) | {WORK}.{{0,12}}(?:一下|看看|[试試]{{2}})"
    ))
});

/// The clause reports a result or a state, advises the user, or only introduces words.
static NO_ACTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"了(?:[^解]|$) | 已 | [^通跳][过過](?:[^程滤濾期]|$) | [总總][结結] | 解[释釋] | [说說][明一] | [举舉][个個]?例 | [记記]住 | 建[议議] | 注意
        | 即可 | [就才](?:能|可|行|好|[会會]) | [你您](?:可|需|只|要|再|先) | 我[们們]?(?:一起|[认認][为為]|[觉覺]得|[无無]法|[没沒不])
        | ^(?:[现現]在|最[后後])[^我把]{0,20}(?:可以|能|[都均只]|正常|支持|是|[会會]) | ^下面是 | ^先前 | ^[开開]始[时時] | ^再次 | [这這]就是
        | (?:通[过過]|成功|生效|完[成毕畢]|[无無][误誤]|正[确確]|就[绪緒])[。！]?$ | 不再 | 的(?:只|是|有) | 可以?考[虑慮] | ^(?:下一步|接下[来來])[还還也]?可
        | ^[现現]在.{0,8}(?:使用|默[认認]|返回) | 未[来來] | [今以日][后後] | [让讓]我[们們]?(?:明白|感|更)
        | ^重新.{1,8}[后後] | [都均也][没沒完] | [导導]致",
    )
});

/// Where a clause turns from the action to its aim, which may well name a finished state.
static AIM: LazyLock<Regex> =
    LazyLock::new(|| pattern("是否|[确確][保认認]|以便|使其|有[没沒]有|能否"));

/// A clause that tells how something works, or what came of the work. Steps beside it describe.
static DESCRIBES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:函[数數]|脚本|腳本|程序|程式|它|系[统統]|流程|[逻邏][辑輯])(?:[会會]|[会會]?先|是[^否]) | [这這]就是 | 即可 | [你您](?:可|只)
        | [^我们們][会會]先 | ^(?:用法|使用方[法式])",
    )
});

pub fn states_intent(sentence: &str) -> bool {
    if sentence.chars().filter(|c| is_han(*c)).count() > SENTENCE_CHARS {
        return false;
    }
    // "下一步，更新文档" is one clause.
    let sentence = ["步", "段", "来", "來", "现在", "現在", "最后", "最後"]
        .iter()
        .fold(sentence.to_owned(), |text, word| {
            text.replace(&format!("{word}，"), word)
        });
    let mut clauses = sentence.split(['，', ',', '；', ';']).map(str::trim);
    let announces = |clause: &str| {
        let action = AIM.split(clause).next().unwrap_or_default();
        let after_label = clause.rsplit('：').next().unwrap_or_default();
        (INTENT.is_match(clause) || INTENT.is_match(after_label)) && !NO_ACTION.is_match(action)
    };
    !DESCRIBES.is_match(&sentence) && clauses.any(announces)
}
