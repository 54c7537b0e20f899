//! Notices the end of an outage. Pure.
//!
//! Jobs back off for minutes, since thousands may wait for a dead server. One of them, the scout, keeps trying every
//! few seconds, and calls the others once it gets an answer.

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
    /// Takes in how a job ended.
    pub fn observe(&mut self, job: J, failure: Option<&anyhow::Error>) -> Sighting {
        let mut causes = failure.into_iter().flat_map(anyhow::Error::chain);
        let outage = causes.any(|cause| cause.downcast_ref().is_some_and(server::Error::is_outage));
        let was_scout = self.0.take_if(|scout| *scout == job).is_some();
        if outage && self.0.is_none() {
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
            assert_eq!(scout.observe(job, failure), want, "step {step}");
        }
    }
}
