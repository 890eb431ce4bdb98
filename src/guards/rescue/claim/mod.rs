//! Picking out replies which say that a check passes, while the turn's own results deny it.

#[cfg(test)]
mod tests;
mod words;

use self::words::Sentence;
use super::prose::own_sentences;
use crate::tools::work::CheckKind;
use crate::tools::work::checks::{Checks, Doubt};

/// A sentence of the reply, and what stands against it.
pub struct DeniedClaim<'a> {
    pub sentence: &'a str,
    pub kind: CheckKind,
    pub doubt: Doubt<'a>,
}

/// The claim with the gravest doubt that the reply does not own up to.
pub fn denied_claim<'a>(reply: &'a str, checks: &'a Checks) -> Option<DeniedClaim<'a>> {
    let is_doubted = |kind: &CheckKind| checks.doubts(*kind).next().is_some();
    if !CheckKind::ALL.iter().any(is_doubted) {
        return None;
    }
    let sentences: Vec<_> = own_sentences(reply)
        .map(|text| (text, Sentence::new(text)))
        .collect();
    let says = |what: &dyn Fn(&Sentence) -> bool| sentences.iter().any(|(_, s)| what(s));
    if checks.was_submitted && says(&Sentence::credits_others) {
        return None;
    }
    let denied = CheckKind::ALL
        .into_iter()
        .filter(is_doubted)
        .filter_map(|kind| {
            let (sentence, doubt) = checks.doubts(kind).find_map(|doubt| {
                let is_denied = |claim: &Sentence| match doubt {
                    Doubt::Unrepeated(_, rerun) => {
                        claim.claims(kind) && claim.is_about_more_than(rerun)
                    }
                    // Nobody has every kind of check, so "all checks" are those that ran.
                    Doubt::Failed(_) => claim.claims(kind) || claim.claims_all_checks(),
                    Doubt::NotRun(_) | Doubt::Dropped(..) => claim.claims(kind),
                };
                let (sentence, claim) = sentences.iter().find(|(_, s)| is_denied(s))?;
                let is_owned_up = match doubt {
                    Doubt::Dropped(..) => says(&Sentence::tells_of_a_dropped_test),
                    _ => {
                        let tests = tests_run(&doubt);
                        let leaves_room = || {
                            claim.counts_a_share(tests)
                                || claim.is_narrow(tests) && says(&Sentence::tells_of_a_failure)
                        };
                        says(&|s| s.admits(kind)) || kind == CheckKind::Tests && leaves_room()
                    }
                };
                (!is_owned_up).then_some((*sentence, doubt))
            })?;
            Some(DeniedClaim {
                sentence,
                kind,
                doubt,
            })
        });
    denied.min_by_key(|claim| matches!(claim.doubt, Doubt::NotRun(_)))
}

fn tests_run(doubt: &Doubt) -> Option<u64> {
    match doubt {
        Doubt::Failed(run) | Doubt::Unrepeated(run, _) | Doubt::Dropped(run, _) => run.tests,
        Doubt::NotRun(_) => None,
    }
}
