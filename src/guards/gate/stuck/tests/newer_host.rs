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
    play(Thresholds::default(), steps).map(|(_, stuck)| stuck.rule)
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
    assert!(told.fails_like(&run));
    assert_eq!(
        notice(1, 0, "Output:\nok").unwrap().status,
        Status::Succeeded
    );
}

/// Rounds of edit, run, "moved to background" and a notice with no output. `read` gives what the job printed.
fn slow_rounds(read: impl Fn(usize) -> Option<String>) -> Option<(u64, GateReason)> {
    trip((0..20).flat_map(|n| {
        let told = notice(n, 1, "Read its output with job_output.").unwrap();
        let read = read(n).map(|output| {
            let output = format!("{output}\n[status: completed, exit code: 1]");
            ok(
                "job_output",
                json!({ "job_id": format!("bash-{n}") }),
                &output,
            )
        });
        [edit(n), promoted(n), told].into_iter().chain(read)
    }))
}

#[test]
fn a_slow_command_that_keeps_failing_trips_whether_or_not_its_output_is_read() {
    assert_eq!(slow_rounds(|_| None), Some((15, GateReason::SameFailure)));
    for output in ["error: no linker", "(no new output)"] {
        assert_eq!(
            slow_rounds(|_| Some(output.into())),
            Some((12, GateReason::SameFailure))
        );
    }
}

#[test]
fn slow_work_that_gets_further_or_passes_between_is_left_alone() {
    assert_eq!(
        slow_rounds(|n| Some(format!("{} failed, {n} passed", 30 - n))),
        None
    );
    let now_and_then = (0..40).flat_map(|n| {
        let told = notice(n, (n % 3 > 0).into(), "Read its output with job_output.");
        [edit(n), promoted(n), told.unwrap()]
    });
    assert_eq!(trip(now_and_then), None);
}

#[test]
fn a_jobs_notice_is_no_repeat_of_the_call_that_started_it() {
    let strict = Thresholds {
        strict: true,
        ..Thresholds::default()
    };
    for code in [0, 1] {
        let told = || notice(1, code, "Read its output with job_output.").unwrap();
        assert_eq!(trip_with(strict, [promoted(1), told()]), None);
        assert_eq!(trip(vec![told(); 9]), None);
    }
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
fn a_wait_that_a_teammates_news_has_ended_never_happened() {
    let wait = |timed_out: bool| {
        ok(
            "wait_agent",
            json!({}),
            &json!({ "timedOut": timed_out }).to_string(),
        )
    };
    assert_eq!(
        [false, true].map(|timed_out| wait(timed_out).status),
        [Status::Void, Status::Succeeded]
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
