//! The `dsh-backstop` command.

use napi_derive::napi;

use crate::cli;

#[napi(object)]
pub struct Exit {
    pub stdout: String,
    pub stderr: String,
    pub code: i32,
}

/// Blocks until the command is done.
#[napi(catch_unwind)]
pub fn run_command(argv: Vec<String>, dsh_home: Option<String>, locale: String) -> Exit {
    let cli::Exit {
        stdout,
        stderr,
        code,
    } = cli::run(&argv, dsh_home.as_deref(), &locale);
    Exit {
        stdout,
        stderr,
        code,
    }
}
