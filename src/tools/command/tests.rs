use proptest::prelude::*;

use super::*;

fn texts(command: &str) -> Vec<String> {
    let programs = programs(command).into_iter();
    programs
        .map(|program| program.part.words.join(" "))
        .collect()
}

fn parse(text: &str) -> Command {
    Command::new(text, &programs(text))
}

#[test]
fn comments_quotes_and_here_documents_hide_no_program_and_add_none() {
    for (command, expected) in [
        ("# let's run the tests\nnpm test", &["npm test"][..]),
        ("make # it's quick; really\nls", &["make", "ls"]),
        (
            "grep -n 'a|b; c' x#1 | head",
            &["grep -n a|b; c x#1", "head"],
        ),
        (
            "cat > a.py <<'EOF'\nit's\nEOF\npython a.py",
            &["cat", "python a.py"],
        ),
        ("cat <<-EOF | sh\n\tls\n\tEOF\npwd", &["cat", "sh", "pwd"]),
        (
            "echo \"a \\\" b\" && make \\\n  all",
            &["echo a \" b", "make all"],
        ),
        (
            "wc $(ls | head -1) 2>&1 &>/dev/null",
            &["wc $(ls | head -1)"],
        ),
        ("(cd a && make) || { ls; }", &["cd a", "make", "ls"]),
        (
            "for f in a b; do CI=1 make $f; done",
            &["for f in a b", "make $f", "done"],
        ),
        (
            r#"cd "D:\my shop\"; npm test"#,
            &[r"cd D:\my shop\", "npm test"],
        ),
        (
            r"& .\run-tests.bat src\a.py",
            &[r".\run-tests.bat src\a.py"],
        ),
    ] {
        assert_eq!(texts(command), expected, "{command}");
    }
}

#[test]
fn an_inner_shell_gives_way_to_its_script() {
    for frame in [
        r#"bash -lc "@""#,
        "/bin/sh -e -c '@' 2>&1",
        "CI=1 timeout 60 zsh -o pipefail -ic '@'",
        r#"docker compose exec -T web sh -c "@""#,
        r#"ssh ci "bash -lc '@'""#,
        r#"sh -c "cd app && sh -c \"npm test\"""#,
        r#"wsl -e bash -c "@""#,
        r#"pwsh -NoProfile -ExecutionPolicy Bypass -Command "@""#,
        r#"& "C:\Program Files\PowerShell\7\pwsh.exe" -c '@'"#,
        r#"CMD.EXE /d /s /C "@""#,
        "cmd /c @",
        r#"Invoke-Expression "@""#,
    ] {
        let command = frame.replace('@', "cd app && npm test");
        assert_eq!(texts(&command), ["cd app", "npm test"], "{command}");
    }
}

#[test]
fn a_command_that_only_mentions_a_shell_stays_whole() {
    for command in [
        "echo bash -c 'npm test'",
        r#"git commit -m "Run bash -c 'npm test'""#,
        "grep bash -c test.log",
        "bash run_tests.sh -c ci.ini",
        r#"python -c "import pytest""#,
    ] {
        let names: Vec<_> = programs(command).into_iter().map(|p| p.name).collect();
        assert_eq!(names, Vec::from_iter(command.split(' ').take(1)));
    }
}

#[test]
fn a_command_has_the_purpose_of_its_weightiest_part() {
    for (command, purpose) in [
        ("cd app && grep -n 'a|b; make' x | head", Purpose::Look),
        ("Get-Content app.log | Select-String ERROR", Purpose::Look),
        ("bash -lc 'cat a.py'", Purpose::Look),
        ("cat > a.py <<'EOF'\nmake all\nEOF", Purpose::Edit),
        ("sed -i s/a/b/ x && cat x", Purpose::Edit),
        ("npm install", Purpose::Edit),
        ("git checkout -- .", Purpose::Undo),
        ("git checkout main", Purpose::Run),
        ("mvn install", Purpose::Run),
        ("CI=1 npm test 2>&1 | tail -5", Purpose::Run),
    ] {
        assert_eq!(parse(command).purpose, purpose, "{command}");
    }
}

#[test]
fn only_a_command_that_may_change_something_acts() {
    let harmless = "true;:;pwd;ls -la;echo hi;cd x;sleep 5;date;git status;git -C a log;git branch -a;\
        node -v;cargo --version;pip list;ls 2>/dev/null;echo 'a > b';Get-Date;find . | xargs wc -l;env";
    for command in harmless.split(';') {
        assert_eq!(parse(command).purpose, Purpose::Look, "{command}");
    }
    let acting = "kill 7;npm install;./fix;echo hi >a;sort a > b;export A=1;find . -delete;\
        ls | xargs rm;git branch new;true && make;env A=1 make;echo 2 > a";
    for command in acting.split(';') {
        assert_ne!(parse(command).purpose, Purpose::Look, "{command}");
    }
}

#[test]
fn only_a_sleep_of_the_shell_itself_is_a_wait() {
    for command in [
        "sleep 5",
        r#"bash -lc "sleep 30""#,
        "for i in 1 2; do sleep 1; done",
        "Start-Sleep -Seconds 5; curl x",
        "pwsh -Command Start-Sleep 5",
        "kubectl rollout status deploy/web",
    ] {
        assert!(parse(command).waits, "{command}");
    }
    for command in [
        "grep sleep a.py",
        "make # then sleep",
        "python -c 'import time; sleep (1)'",
        "sed -i s/a/b/ x; sleep 1; make",
    ] {
        assert!(!parse(command).waits, "{command}");
    }
}

#[test]
fn nesting_of_any_depth_is_read() {
    for opening in ["( ", "{ ", "$(", "sh -c ", "if a; then "] {
        assert!(!programs(&format!("{}make", opening.repeat(20_000))).is_empty());
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn any_text_is_a_command_that_runs_if_one_of_its_programs_does(text in r#"(sh -c |cmd /c |eval |xargs |<<E|\nE\n|\$\(|[\\"'|;&<>()#{} \n\u{3000}]|\PC){0,30}"#) {
        let runs = programs(&text).iter().any(|program| program.role == Role::Runner);
        prop_assert_eq!(parse(&text).purpose == Purpose::Run, runs);
    }

    #[test]
    fn a_quoted_word_comes_back_as_it_was(word in r#"[a-z][^']{0,20}"#) {
        let command = format!("# it's\nmake '{word}'; ls");
        prop_assert_eq!(&programs(&command)[0].part.words, &["make", &word]);
    }
}
