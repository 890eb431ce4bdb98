//! Call arguments and error signatures: NUL-separated pairs of arguments and output, as the stuck detector gets them.
#![no_main]

use dsh_backstop::guards::gate;
use dsh_backstop::guards::gate::stuck::{StuckDetector, Thresholds};
use dsh_backstop::tools::call::Call;
use dsh_backstop::tools::observation::{Observation, ToolResult};

const ENDINGS: [(&str, bool, Option<i32>); 8] = [
    ("bash", false, None),
    ("bash", false, Some(1)),
    ("pwsh", false, Some(0)),
    ("edit", true, None),
    ("job_output", false, None),
    ("read", false, None),
    ("grep", false, None),
    ("subagent", false, None),
];

libfuzzer_sys::fuzz_target!(|input: &str| {
    let parts: Vec<_> = input.split('\0').take(16).collect();
    let (tool, is_error, exit_code) = ENDINGS[input.len() % ENDINGS.len()];
    let mut detector = StuckDetector::default();
    for (step, pair) in (0..).zip(parts.chunks(2).cycle().take(parts.len() + 8)) {
        // Random bytes are seldom JSON, and the shell parser needs to see them too.
        let command = serde_json::json!({ "command": pair[0] }).to_string();
        let args = if pair[0].starts_with('{') {
            pair[0]
        } else {
            &command
        };
        let result = ToolResult {
            output: pair[pair.len() - 1],
            is_error,
            exit_code,
            code: None,
        };
        let seen = Observation::of_job_notice(result.output)
            .unwrap_or_else(|| Observation::new(Call::from_json(tool, args), &result));
        if let Some(stuck) = detector.record(step, &seen, &Thresholds::default()) {
            assert!(gate::tried(&stuck).concat().chars().count() < 2_000);
            assert!(stuck.count > 0 && !stuck.culprits.is_empty());
            assert!(stuck.is_same_problem(&stuck) && !stuck.is_solved_by(&seen));
        }
    }
});
