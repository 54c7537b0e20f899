//! Holds a report back while more news is on its way, so that N members cost one write and not N. Pure.
//!
//! A member that has been quiet for a moment has nothing more to say. One that is reporting on other templates has a
//! backlog, and is waited for up to a limit.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use pennant_runtime::object::ObjectId;
use tokio::time::Instant;

#[derive(Clone, Copy)]
struct Patience {
    quiet: Duration,
    limit: Duration,
}

/// For a member that owes an answer to a changed Work.
const OWED: Patience = Patience { quiet: Duration::from_secs(3), limit: Duration::from_secs(120) };
/// For a member whose status has not changed when another's has.
const LIKELY: Patience = Patience { quiet: Duration::from_secs(1), limit: Duration::from_secs(10) };

struct Hold {
    began: Instant,
    latest: Instant,
    heard: Vec<Arc<str>>,
}

#[derive(Default)]
pub struct Holds {
    by_template: HashMap<ObjectId, Hold>,
    last_heard: HashMap<Arc<str>, Instant>,
}

impl Holds {
    /// The template's Works were written.
    pub fn expect_answers(&mut self, id: &ObjectId, now: Instant) {
        self.touch(id, now);
    }

    /// A member has reported on the template.
    pub fn hear(&mut self, id: &ObjectId, cluster: &Arc<str>, now: Instant) {
        self.last_heard.insert(cluster.clone(), now);
        let heard = &mut self.touch(id, now).heard;
        if let Err(at) = heard.binary_search(cluster) {
            heard.insert(at, cluster.clone());
        }
    }

    fn touch(&mut self, id: &ObjectId, now: Instant) -> &mut Hold {
        let hold = self.by_template.entry(id.clone()).or_insert(Hold { began: now, latest: now, heard: Vec::new() });
        hold.latest = now;
        hold
    }

    /// When to look again, or `None` to report now. Each of `members` says whether it has answered its present Work.
    pub fn until<'a>(
        &self,
        id: &ObjectId,
        members: impl Iterator<Item = (&'a Arc<str>, bool)>,
        now: Instant,
    ) -> Option<Instant> {
        let hold = self.by_template.get(id)?;
        let wait = |(cluster, answered): (&Arc<str>, bool)| {
            let patience = match answered {
                false => OWED,
                true if hold.heard.binary_search(cluster).is_err() => LIKELY,
                true => return None,
            };
            let active = self.last_heard.get(cluster).map_or(hold.latest, |heard| hold.latest.max(*heard));
            Some((active + patience.quiet).min(hold.began + patience.limit))
        };
        members.filter_map(wait).max().filter(|until| *until > now)
    }

    pub fn end(&mut self, id: &ObjectId) {
        self.by_template.remove(id);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_report_waits_for_a_busy_member_and_not_for_a_quiet_one() {
        let (start, [a, b]) = (Instant::now(), ["a", "b"].map(Arc::<str>::from));
        let [web, other] = ["web", "other"].map(|name| ObjectId::new("v1", "Pod", "shop", name));
        let at = |millis| start + Duration::from_millis(millis);
        for (case, b_reports, b_answered, now, want) in [
            ("both have reported", Some((&web, 10)), true, 10, None),
            ("b may follow", None, true, 10, Some(1000)),
            ("b stayed quiet", None, true, 1000, None),
            ("b owes an answer", None, false, 500, Some(3000)),
            ("b is down", None, false, 3000, None),
            ("b has a backlog", Some((&other, 20_000)), false, 20_000, Some(23_000)),
            ("b is always busy", Some((&other, 10_000)), true, 10_000, None),
        ] {
            let mut holds = Holds::default();
            holds.hear(&web, &a, start);
            b_reports.into_iter().for_each(|(id, millis)| holds.hear(id, &b, at(millis)));
            assert_eq!(holds.until(&web, [(&a, true), (&b, b_answered)].into_iter(), at(now)), want.map(at), "{case}");
        }
    }
}
