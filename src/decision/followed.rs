//! What followed an intervention. It does not say what would have happened without one.

use super::{Action, Decision};

worded! {
    pub enum Followed {
        /// There is evidence that the fault is gone, and it did not return.
        WentOn = ("the work went on", "工作继续"),
        CameBack = ("it came back", "问题再现"),
        Ended = ("Backstop ended the turn", "Backstop 结束回合"),
        /// By a no from the second opinion, an unlock, a pause or the stop button.
        Overruled = ("overruled", "被否决"),
        /// Nothing shows that the fault is gone, or that it is not.
        NotKnown = ("not known", "未知"),
    }
}

impl Decision {
    /// What is known to have followed from this decision alone. `None` unless a guard stepped in,
    /// or was about to and got its first no from the second opinion.
    pub fn followed(&self) -> Option<Followed> {
        match self.action {
            _ if self.dry_run || self.details.same_suspicion => None,
            _ if self.ends_turn() => Some(Followed::Ended),
            // A regular review suspects nothing, so it overrules nothing.
            Action::Review => None,
            action if action.steps_in() => Some(Followed::NotKnown),
            _ => (self.details.opinion == Some(false)).then_some(Followed::Overruled),
        }
    }
}
