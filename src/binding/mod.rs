//! The only module that knows napi: plain data in, one call to the core, plain data out.
//!
//! Every export catches panics, which would otherwise abort dsh.

pub mod cli;
pub mod conversation;
pub mod detectors;
pub mod hooks;
pub mod panel;
pub mod plugin;
pub mod shapes;
pub mod side_call;
