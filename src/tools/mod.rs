//! What dsh's tools are, and what their calls and results say. No other module names a tool.

pub mod call;
pub mod catalogue;
pub mod command;
pub mod digest;
pub mod observation;
mod path;
pub mod work;
