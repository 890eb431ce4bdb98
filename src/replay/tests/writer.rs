//! Writes a conversation as a log of any version.

use serde_json::{Value, json};

pub const VERSIONS: std::ops::RangeInclusive<u64> = 0..=4;
/// 2026-09-01T00:00:00Z.
const START_MS: i64 = 1_788_220_800_000;
pub const REASONING: &str =
    "The user wants a summary, so I should work out what matters most here.";
pub const FAILURE: &str = "Error: cannot open the ledger";

pub fn looping() -> String {
    "好的，我再检查一遍配置。".repeat(500)
}

#[derive(Clone)]
pub struct Log {
    pub header: Value,
    lines: Vec<Value>,
    pub model: &'static str,
    pub time: i64,
    version: u64,
    seq: u64,
    turn: u32,
    step: u32,
}

/// One attempt of the model.
#[derive(Default)]
pub struct Attempt<'a> {
    pub reasoning: &'a str,
    pub text: &'a str,
    /// The JSON of a `write` call, if there is one.
    pub arguments: &'a str,
    /// A kind of finish, an error code in capitals, or nothing if the user cancelled.
    pub finish: &'a str,
}

impl Log {
    pub fn new(id: &str, version: u64) -> Self {
        let header = json!({ "type": "session", "version": version, "id": id, "createdAt": START_MS, "delegationDepth": 0 });
        Self {
            header,
            lines: Vec::new(),
            model: "flash",
            time: START_MS,
            version,
            seq: 0,
            turn: 0,
            step: 0,
        }
    }

    /// One turn for each guard: it trips at step 2, loops at step 1, and ends empty at step 1.
    pub fn troubled(id: &str, version: u64) -> Self {
        let mut log = Self::new(id, version);
        log.ask("Fix the ledger")
            .fail()
            .step()
            .fail()
            .step()
            .call("bash", "ls", "a.txt", false)
            .step()
            .answer();
        log.ask("Explain it").attempt(Attempt {
            reasoning: &looping(),
            text: "Done.",
            finish: "stop",
            arguments: "",
        });
        log.end("completed")
            .ask("Sum it up")
            .fall_silent()
            .end("completed");
        log
    }

    pub fn fork(&self, id: &str) -> Self {
        let mut fork = self.clone();
        fork.header["id"] = id.into();
        if self.version < 2 {
            fork.header["seedLength"] = self.seq.into();
            fork.event("session/end-seed", json!({}));
        } else {
            fork.header["isSeeded"] = true.into();
            fork.event("session/end-seed", json!({ "inherited": true }));
        }
        fork
    }

    pub fn event(&mut self, kind: &str, data: Value) -> &mut Self {
        self.lines
            .push(json!({ "type": kind, "seq": self.seq, "time": self.time, "data": data }));
        self.seq += 1;
        self
    }

    fn in_step(&mut self, kind: &str, mut data: Value) -> &mut Self {
        (data["turn"], data["step"]) = (self.turn.into(), self.step.into());
        self.event(kind, data)
    }

    /// Makes the last event one of compaction's.
    pub fn replacing(&mut self) -> &mut Self {
        self.lines.last_mut().unwrap()["surfaceOp"] =
            json!({ "op": "replace", "start": 3, "end": 3 });
        self
    }

    pub fn ask(&mut self, text: &str) -> &mut Self {
        (self.turn, self.step) = (self.turn + 1, 1);
        self.event("turn/start", json!({ "turn": self.turn }))
            .in_step("step/start", json!({}));
        let config = json!({ "provider": "deepseek", "model": self.model });
        self.message(json!({ "kind": "user" }), text)
            .event("request/header", json!({ "header": { "config": config } }))
    }

    pub fn message(&mut self, source: Value, text: &str) -> &mut Self {
        self.event("user/message", json!({ "role": "user", "content": [{ "type": "text", "text": text }], "source": source }))
    }

    pub fn notice(&mut self, plugin: &str) -> &mut Self {
        let source = match self.version {
            4 => json!({ "kind": format!("plugin:{plugin}") }),
            _ => json!({ "kind": "plugin", "plugin": plugin }),
        };
        self.message(source, "Go on.")
    }

    /// A message of ours. `words` are the guard, the action and the reason of the step before.
    pub fn acted(&mut self, words: &str) -> &mut Self {
        let id = format!("backstop.{words}.{}.{}.4f0c", self.turn, self.step - 1);
        self.notice("dsh-backstop").lines.last_mut().unwrap()["data"]["id"] = id.into();
        self
    }

    /// A message of a release that wrote no marks.
    pub fn unmarked(&mut self, summary: &str) -> &mut Self {
        let event = self.notice("dsh-backstop").lines.last_mut().unwrap();
        event["data"]["source"]["summary"] = summary.into();
        self
    }

    /// Ends the turn with an error of ours.
    pub fn halt(&mut self, code: &str, mark: &str) -> &mut Self {
        let event = self.end(code).lines.last_mut().unwrap();
        event["data"]["reason"]["error"]["requestId"] = format!("backstop.{mark}").into();
        self
    }

    pub fn step(&mut self) -> &mut Self {
        self.in_step("step/end", json!({})).step += 1;
        self.in_step("step/start", json!({}))
    }

    pub fn end(&mut self, kind: &str) -> &mut Self {
        let reason = reason(kind, "error");
        self.in_step("step/end", json!({}))
            .event("turn/end", json!({ "turn": 0, "reason": reason }))
    }

    pub fn say(&mut self, text: &str) -> &mut Self {
        self.attempt(Attempt {
            text,
            finish: "stop",
            ..Attempt::default()
        })
    }

    pub fn answer(&mut self) -> &mut Self {
        self.say("All is well.").end("completed")
    }

    pub fn fall_silent(&mut self) -> &mut Self {
        self.attempt(Attempt {
            reasoning: REASONING,
            finish: "stop",
            ..Attempt::default()
        })
    }

    pub fn attempt(
        &mut self,
        Attempt {
            reasoning,
            text,
            arguments,
            finish,
        }: Attempt,
    ) -> &mut Self {
        let (mut stream, mut content) = (Vec::new(), Vec::new());
        for (kind, whole) in [("reasoning", reasoning), ("text", text)]
            .into_iter()
            .filter(|part| !part.1.is_empty())
        {
            let chars: Vec<_> = whole.chars().collect();
            let deltas: Vec<String> = chars.chunks(3).map(String::from_iter).collect();
            stream.push(json!({ "type": "chunk", "chunk": { "type": format!("{kind}-delta"), "text": deltas[0] } }));
            stream
                .push(json!({ "type": format!("{kind}-chunks"), "dt": [], "texts": deltas[1..] }));
            content.push(json!({ "type": kind, "text": whole }));
        }
        if !arguments.is_empty() {
            let (first, rest) = arguments.split_at(1);
            let chars: Vec<_> = rest.chars().collect();
            let args: Vec<String> = chars.chunks(7).map(String::from_iter).collect();
            stream.push(json!({ "type": "chunk", "chunk": { "type": "block-start", "index": 2, "blockType": "tool-call" } }));
            stream.push(json!({ "type": "chunk", "chunk": { "type": "tool-call-delta", "index": 2, "name": "write", "argumentsDelta": first } }));
            stream.push(json!({ "type": "tool-call-chunks", "index": 2, "dt": [], "args": args }));
            content.extend(
                (finish == "tool-calls").then(|| json!({ "type": "tool-call", "id": "c", "name": "write", "arguments": arguments })),
            );
        }
        if !finish.is_empty() {
            stream.push(json!({ "type": "chunk", "chunk": { "type": "finish", "reason": reason(finish, "failure") } }));
        }

        let mut data = json!({});
        if self.version >= 2 {
            data["stream"] = std::mem::take(&mut stream).into();
        }
        for mut record in stream {
            let kind = record.as_object_mut().unwrap().remove("type").unwrap();
            self.in_step(
                kind.as_str()
                    .filter(|kind| *kind != "chunk")
                    .unwrap_or("assistant/chunk"),
                record,
            );
        }
        if is_code(finish) {
            return if self.version >= 2 {
                self.in_step("assistant/attempt", data)
            } else {
                self
            };
        }
        data["message"] = json!({ "content": content, "source": { "kind": "model", "provider": "deepseek", "model": self.model } });
        data["usage"] = json!({ "inputTokens": 90, "cacheReadTokens": 5000, "outputTokens": 10 });
        data["interrupted"] = finish.is_empty().into();
        self.in_step("assistant/message", data)
    }

    pub fn fail(&mut self) -> &mut Self {
        self.call("deploy", "ledger", FAILURE, true)
    }

    pub fn call(&mut self, tool: &str, command: &str, output: &str, is_error: bool) -> &mut Self {
        self.begin_call(tool, command).result(output, is_error)
    }

    pub fn begin_call(&mut self, tool: &str, command: &str) -> &mut Self {
        self.attempt(Attempt {
            arguments: "{}",
            finish: "tool-calls",
            ..Attempt::default()
        });
        let arguments = json!({ "command": command }).to_string();
        self.in_step(
            "tool/call",
            json!({ "callId": "c", "name": tool, "arguments": arguments }),
        )
    }

    pub fn result(&mut self, output: &str, is_error: bool) -> &mut Self {
        let mut message = json!({ "toolCallId": "c", "content": [{ "type": "text", "text": output }], "isError": is_error });
        if self.version < 4 {
            message["type"] = "tool-result".into();
            message = json!({ "content": [message] });
        }
        message["source"] = json!({ "kind": "tool", "callId": "c" });
        self.event("tool/result", json!({ "message": message, "meta": { "lines": [{ "text": output }], "view": {}, "size": 1 } }));
        let event = self.lines.last_mut().unwrap();
        (event["surfaceOp"], event["sourceEventSeqs"]) = ("append".into(), json!([3]));
        self
    }

    /// Gives the last result dsh's error code.
    pub fn coded(&mut self, code: &str) -> &mut Self {
        let data = self.lines.last_mut().unwrap()["data"]
            .as_object_mut()
            .unwrap();
        data.shift_insert(1, "error".into(), json!({ "code": code }));
        self
    }

    /// A program whose one nested call fails. The program itself catches that.
    pub fn fail_nested(&mut self, program: &str) -> &mut Self {
        let kind = if self.version < 3 {
            "tool/code-dispatch"
        } else {
            "tool/ptc-dispatch"
        };
        let mut data = json!({ "rootCallId": "c", "parentCallId": "c", "subCallId": "c:1", "name": "deploy", "arguments": { "to": "eu" } });
        self.begin_call("run_code", program)
            .event(&format!("{kind}-start"), data.clone());
        (data["isError"], data["content"]) =
            (true.into(), json!([{ "type": "text", "text": FAILURE }]));
        self.event(kind, data).result(program, false)
    }

    pub fn name(&self) -> String {
        let generation = if self.version == 0 {
            String::new()
        } else {
            format!(".v{}", self.version)
        };
        format!(
            "sessions/--work--/{}/session{generation}.jsonl.zstd",
            self.header["id"].as_str().unwrap()
        )
    }

    pub fn lines(&self) -> Vec<String> {
        std::iter::once(&self.header)
            .chain(&self.lines)
            .map(|line| format!("{line}\n"))
            .collect()
    }

    pub fn frames(&self) -> Vec<Vec<u8>> {
        self.lines().iter().map(frame).collect()
    }
}

pub fn frame(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    zstd::bulk::compress(bytes.as_ref(), 1).unwrap()
}

fn is_code(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
}

fn reason(word: &str, key: &str) -> Value {
    if is_code(word) {
        json!({ "kind": "error", key: { "code": word } })
    } else {
        json!({ "kind": word })
    }
}
