//! The command line of `dsh-backstop replay`.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command};
use jiff::Timestamp;

use crate::cli::{path, since_option};
use crate::decision::{Guard, word};
use crate::language::Language;
use crate::replay::GUARDS;

pub struct Args {
    pub paths: Vec<PathBuf>,
    pub json: bool,
    pub since: Option<Timestamp>,
    pub guards: Vec<Guard>,
    pub settings: Option<PathBuf>,
    pub excerpts: bool,
}

impl Args {
    pub fn of(mut replay: ArgMatches) -> Self {
        Self {
            paths: replay.remove_many("PATH").into_iter().flatten().collect(),
            json: replay.get_flag("json"),
            since: replay.remove_one("since"),
            guards: replay.remove_many("guard").into_iter().flatten().collect(),
            settings: replay.remove_one("settings"),
            excerpts: replay.get_flag("excerpts"),
        }
    }
}

pub fn command(language: Language) -> Command {
    let say = |en: &'static str, zh: &'static str| language.pick(en, zh);
    let option = |name: &'static str, en, zh| Arg::new(name).long(name).help(say(en, zh));
    Command::new("replay")
        .about(say(
            "Show what the guards would have done in past conversations. Calls no model, writes nothing.",
            "看看各项防护在过去的对话里本会怎么做。不调用模型，不写入任何文件。",
        ))
        .args([
            Arg::new("PATH").num_args(0..).action(ArgAction::Append).value_parser(path::parse).help(say(
                "Logs, or folders of logs [default: sessions in the dsh home]",
                "日志文件或所在文件夹 [默认：dsh 主目录下的 sessions]",
            )),
            option("json", "Print every finding as JSON", "以 JSON 输出全部结果").action(ArgAction::SetTrue),
            since_option(language),
            option(
                "guard",
                "Only these guards, with commas between: gate, breaker, rescue",
                "只回放这些防护，用逗号分隔：gate、breaker、rescue",
            )
            .value_name("NAME")
            .action(ArgAction::Append)
            .value_delimiter(',')
            .value_parser(move |name: &str| guard(name, language)),
            option(
                "settings",
                "Try this file in place of your settings.json",
                "用这个文件代替你的 settings.json",
            )
            .value_name("FILE")
            .value_parser(path::parse),
            option(
                "excerpts",
                "Also show conversation text: titles, and what repeated or failed",
                "同时显示对话内容：标题，以及重复或失败的片段",
            )
            .action(ArgAction::SetTrue),
        ])
        .after_help(say(
            "Exit codes: 0 done, with or without findings; 1 no log could be read, or a PATH is missing; 2 bad arguments or settings.",
            "退出码：0 完成（无论有无发现）；1 没有可读的日志，或某个 PATH 不存在；2 参数或设置有误。",
        ))
}

fn guard(name: &str, language: Language) -> Result<Guard, &'static str> {
    let name = name.trim().to_lowercase();
    GUARDS
        .into_iter()
        .find(|guard| word(guard) == name)
        .ok_or(match name.as_str() {
            "judge" => language.pick(
                "the judge needs a model, so it cannot be replayed; choose gate, breaker or rescue",
                "评审需要调用模型，无法回放；可选 gate、breaker 或 rescue",
            ),
            _ => language.pick(
                "choose gate, breaker or rescue",
                "可选 gate、breaker 或 rescue",
            ),
        })
}
