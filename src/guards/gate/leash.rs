//! When a run that may be going nowhere is next put to a second opinion, and when it is ended.

/// Twice may be chance. The third time is worth one small side call.
const FIRST_OPINION: u32 = 3;

/// Goes by a count that only rises: trips on one problem, or idle rounds.
#[derive(Clone, Copy, Debug)]
pub struct Leash {
    length: u32,
    /// The last opinion that was asked for did not come.
    was_unanswered: bool,
}

impl Default for Leash {
    fn default() -> Self {
        Self {
            length: FIRST_OPINION,
            was_unanswered: false,
        }
    }
}

impl Leash {
    /// Whether the count is still too low for any opinion.
    pub fn is_early(count: u32) -> bool {
        count < FIRST_OPINION
    }

    pub fn needs_opinion(self, count: u32) -> bool {
        count >= self.length
    }

    /// The count at which the next opinion is asked for.
    pub fn length(self) -> u32 {
        self.length
    }

    pub fn was_unanswered(self) -> bool {
        self.was_unanswered
    }

    /// Whether the run ends. With no answer it goes on for `grace` more, and ends if there is none again.
    pub fn ends(&mut self, count: u32, opinion: Option<bool>, grace: u32) -> bool {
        let was_unanswered = std::mem::replace(&mut self.was_unanswered, opinion.is_none());
        self.length = match opinion {
            Some(true) => return true,
            None if was_unanswered => return true,
            None => count.saturating_add(grace),
            Some(false) => count.saturating_mul(2),
        };
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The counts at which an opinion is asked for, up to the end of the run or of `opinions`.
    fn asked(opinions: &[Option<bool>]) -> (Vec<u32>, bool) {
        let (mut leash, mut counts) = (Leash::default(), Vec::new());
        let ends = opinions.iter().any(|&opinion| {
            let count = (1..).find(|&count| leash.needs_opinion(count)).unwrap();
            counts.push(count);
            leash.ends(count, opinion, 5)
        });
        (counts, ends)
    }

    #[test]
    fn a_no_doubles_the_leash_and_is_not_final() {
        assert_eq!(
            asked(&[Some(false), Some(false), Some(true)]),
            (vec![3, 6, 12], true)
        );
    }

    #[test]
    fn only_two_missing_answers_in_a_row_end_a_run() {
        assert_eq!(asked(&[None, None]), (vec![3, 8], true));
        assert_eq!(asked(&[None, Some(false), None]), (vec![3, 8, 16], false));
    }
}
