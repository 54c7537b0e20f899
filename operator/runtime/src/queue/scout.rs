//! Notices the end of an outage. Pure.
//!
//! Jobs back off for minutes, since thousands may wait for a dead server. One of them, the scout, keeps trying every
//! few seconds, and calls the others once it gets an answer. The last to start failing takes the part, since one that
//! has failed for long may be for an aggregated API that stays down.

use std::time::Duration;

use crate::server;

pub const LONGEST_PAUSE: Duration = Duration::from_secs(3);

#[derive(Debug, PartialEq)]
pub enum Sighting {
    /// This job is not the scout.
    Nothing,
    /// It is, and is to try again soon.
    Away,
    /// It was, and the server has answered.
    Back,
}

pub struct Scout<J>(Option<J>);

impl<J> Default for Scout<J> {
    fn default() -> Self {
        Self(None)
    }
}

impl<J: PartialEq> Scout<J> {
    /// Takes in how a job ended, and how many times in a row it has now failed.
    pub fn observe(&mut self, job: J, failure: Option<&anyhow::Error>, failures: u32) -> Sighting {
        let mut causes = failure.into_iter().flat_map(anyhow::Error::chain);
        let outage = causes.any(|cause| cause.downcast_ref().is_some_and(server::Error::is_outage));
        let was_scout = self.0.take_if(|scout| *scout == job).is_some();
        if outage && (self.0.is_none() || failures == 1) {
            self.0 = Some(job);
            Sighting::Away
        } else if was_scout {
            Sighting::Back
        } else {
            Sighting::Nothing
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_job_keeps_trying_and_any_answer_to_it_calls_the_rest() {
        let outage = anyhow::Error::from(server::Error::Unreachable("refused".into())).context("cannot write");
        let refusal = anyhow::anyhow!("forbidden");
        let mut scout = Scout::default();
        for (step, (job, failure, want)) in [
            ("a", Some(&refusal), Sighting::Nothing),
            ("a", Some(&outage), Sighting::Away),
            ("b", Some(&outage), Sighting::Nothing),
            ("c", None, Sighting::Nothing),
            ("a", Some(&outage), Sighting::Away),
            ("a", None, Sighting::Back),
            ("b", Some(&outage), Sighting::Away),
            ("b", Some(&refusal), Sighting::Back),
            ("b", None, Sighting::Nothing),
        ]
        .into_iter()
        .enumerate()
        {
            assert_eq!(scout.observe(job, failure, 2), want, "step {step}");
        }
    }

    #[test]
    fn a_job_that_never_gets_an_answer_does_not_hide_the_end_of_an_outage() {
        let (outage, mut scout) = (server::Error::Unreachable("refused".into()).into(), Scout::default());
        assert_eq!(scout.observe("hopeless", Some(&outage), 9), Sighting::Away);
        assert_eq!(scout.observe("new", Some(&outage), 1), Sighting::Away);
        assert_eq!(scout.observe("hopeless", Some(&outage), 10), Sighting::Nothing);
        assert_eq!(scout.observe("new", None, 0), Sighting::Back);
    }
}
