//! Results in the shapes that dsh 0.2's source gives them.

use super::*;

fn promoted(job: usize) -> Observation {
    let output = format!(
        "compiling\n[still running after 120000ms; moved to background job bash-{job}]\n\
         The command keeps running in the background. You will be notified when it finishes."
    );
    sh("make", &output)
}

fn first_rule(calls: impl IntoIterator<Item = Observation>) -> Option<GateReason> {
    let steps = calls.into_iter().map(|call| vec![call]);
    play(Limits::default(), steps).map(|(_, stuck)| stuck.rule)
}

#[test]
fn a_new_job_id_does_not_hide_a_repeat_and_a_slow_build_is_no_failure() {
    assert_eq!(first_rule((0..4).map(promoted)), Some(GateReason::Repeat));
    assert_eq!(
        first_rule((0..5).flat_map(|n| [edit(n), promoted(n)])),
        None
    );
}

fn notice(job: usize, code: i32, rest: &str) -> Option<Observation> {
    Observation::of_job_notice(&format!(
        "background job bash-{job} (bash: make) finished [status: completed, exit code: {code}]. {rest}"
    ))
}

#[test]
fn a_job_notice_reads_as_the_command_in_the_foreground() {
    let (told, run) = (
        notice(1, 1, "Output:\nerror: a").unwrap(),
        fails("make", "error: a"),
    );
    assert_eq!(told.call.identity, run.call.identity);
    assert!(
        told.command_failure()
            .unwrap()
            .repeats(run.command_failure().unwrap())
    );
    assert_eq!(
        notice(1, 0, "Output:\nok").unwrap().status,
        Status::Succeeded
    );
    assert!(notice(1, 1, "Read its output with job_output.").is_none());
}

#[test]
fn a_command_stopped_from_outside_never_happened() {
    let stopped = sh("make", "half\n[stopped: user]\n[killed by signal: SIGTERM]");
    assert_eq!(stopped.status, Status::Void);
}

#[test]
fn a_jobs_exit_code_is_read_beside_a_sandbox_note() {
    let output = "denied\n[status: completed, exit code: 1; [sandbox: file access denied]]";
    assert_eq!(
        ok("job_output", json!({ "job_id": "j" }), output).status,
        Status::Failed
    );
}

#[test]
fn waits_that_end_with_news_never_run_out() {
    let wait = |timed_out: bool| {
        ok(
            "wait_agent",
            json!({}),
            &json!({ "timedOut": timed_out }).to_string(),
        )
    };
    assert_eq!(first_rule((0..100).map(|_| wait(false))), None);
    assert_eq!(
        first_rule((0..100).map(|_| wait(true))),
        Some(GateReason::Poll)
    );
}

#[test]
fn patches_that_stop_on_one_file_are_errors_on_that_file() {
    let patch = |n: usize| {
        let input = format!("*** Begin Patch\n*** Update File: src/a.js\n@@\n+{n}\n*** End Patch");
        ok(
            "apply_patch",
            json!({ "input": input }),
            "Patch stopped after 0 of 1 operations.",
        )
    };
    assert_eq!(
        first_rule([patch(1), patch(2)]),
        Some(GateReason::ToolErrors)
    );
    assert_eq!(first_rule([patch(1), read("src/a.js"), patch(2)]), None);
}
