//! The four guards, and what they are given and can hand back.

pub mod breaker;
mod budget;
mod context;
mod exchange;
pub mod gate;
mod halt;
mod instruction;
pub mod judge;
pub mod limits;
mod pending;
pub mod rescue;

use budget::Budget;
pub use context::{Context, Role, State};
pub use halt::Halt;
pub use instruction::{Check, ErrorCode, Interruption, Notice, Rewrite};
pub use pending::{Completion, Pending, Settled, Topic};
