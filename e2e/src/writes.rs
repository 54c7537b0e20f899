//! How many writes the API servers took, by their own count: `apiserver_request_total`.

use std::{collections::BTreeMap, fmt, time::Duration};

use anyhow::{Result, ensure};

use crate::{fleet::Fleet, server::Server};

const WRITE_VERBS: [&str; 6] = ["POST", "PUT", "PATCH", "APPLY", "DELETE", "DELETECOLLECTION"];
/// Leases are heartbeats, and reviews are questions that store nothing.
const UNCOUNTED_GROUPS: [&str; 3] = ["coordination.k8s.io", "authentication.k8s.io", "authorization.k8s.io"];
const MOST_ROUNDS: u32 = 60;

/// The write requests of one API server. Failed ones count, since they cost as much.
#[derive(Clone, Default, PartialEq)]
pub struct Writes {
    by_request: BTreeMap<String, u64>,
    /// Those sent by whoever is counting.
    own: u64,
}

impl Writes {
    async fn of(server: &Server) -> Result<Self> {
        Ok(Self { by_request: parse(&server.text("/metrics").await?), own: server.writes_sent() })
    }

    /// The writes of everyone but us.
    pub fn total(&self) -> u64 {
        self.by_request.values().sum::<u64>().saturating_sub(self.own)
    }

    fn since(&self, earlier: &Self) -> Self {
        let more = |(request, count): (&String, &u64)| {
            let more = count.saturating_sub(earlier.by_request.get(request).copied().unwrap_or(0));
            (more > 0).then(|| (request.clone(), more))
        };
        Self { by_request: self.by_request.iter().filter_map(more).collect(), own: self.own - earlier.own }
    }
}

impl fmt::Display for Writes {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} writes: {:?}, less {} of our own", self.total(), self.by_request, self.own)
    }
}

/// The writes on a hub and on each member.
#[derive(Clone, PartialEq)]
pub struct Tally {
    pub hub: Writes,
    pub members: Vec<Writes>,
}

impl Tally {
    pub async fn now(fleet: &Fleet) -> Result<Self> {
        let members = futures::future::try_join_all(fleet.members().into_iter().map(Writes::of));
        let (hub, members) = tokio::try_join!(Writes::of(fleet.hub()), members)?;
        Ok(Self { hub, members })
    }

    /// The tally once nothing has been written for `quiet`.
    pub async fn settled(fleet: &Fleet, quiet: Duration) -> Result<Self> {
        let (began, mut before) = (std::time::Instant::now(), Self::now(fleet).await?);
        loop {
            tokio::time::sleep(quiet).await;
            let now = Self::now(fleet).await?;
            if now == before {
                return Ok(now);
            }
            ensure!(began.elapsed() < quiet * MOST_ROUNDS, "the writing does not end:\n{}", now.since(&before));
            before = now;
        }
    }

    pub fn since(&self, earlier: &Self) -> Self {
        let members = self.members.iter().zip(&earlier.members).map(|(now, earlier)| now.since(earlier)).collect();
        Self { hub: self.hub.since(&earlier.hub), members }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "hub: {}", self.hub)?;
        (1..).zip(&self.members).try_for_each(|(number, writes)| write!(out, "\nmember{number}: {writes}"))
    }
}

/// The most that one template may cost when it has `members` target clusters.
#[derive(Clone, Copy)]
pub struct Budget {
    pub hub: u64,
    pub each_member: u64,
}

impl Budget {
    pub const NOTHING: Self = Self { hub: 0, each_member: 0 };

    pub fn created(members: u64) -> Self {
        Self { hub: 2 * members + 4, each_member: 1 }
    }

    pub fn edited(members: u64) -> Self {
        Self { hub: 2 * members + 3, each_member: 1 }
    }

    pub fn status_changed(members: u64) -> Self {
        Self { hub: members + 2, each_member: 0 }
    }

    pub fn deleted(members: u64) -> Self {
        Self { hub: 2 * members + 2, each_member: 1 }
    }

    pub fn allows(self, templates: u64, spent: &Tally) -> bool {
        spent.hub.total() <= self.hub * templates
            && spent.members.iter().all(|member| member.total() <= self.each_member * templates)
    }
}

fn parse(metrics: &str) -> BTreeMap<String, u64> {
    let mut counts = BTreeMap::new();
    let samples = metrics.lines().filter_map(|line| line.strip_prefix("apiserver_request_total{")?.rsplit_once("} "));
    for (labels, count) in samples {
        let labels: BTreeMap<_, _> = labels.split(',').filter_map(|label| label.split_once('=')).collect();
        let label = |name| labels.get(name).map_or("", |value| value.trim_matches('"'));
        if WRITE_VERBS.contains(&label("verb")) && !UNCOUNTED_GROUPS.contains(&label("group")) {
            let resource = format!("{}/{}", label("resource"), label("subresource"));
            let request = format!("{} {} {}", label("verb"), resource.trim_end_matches('/'), label("code"));
            *counts.entry(request).or_default() += count.parse::<f64>().unwrap_or(0.0) as u64;
        }
    }
    counts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writes_count_but_reads_heartbeats_and_our_own_do_not() {
        let metrics = |works: &str| {
            format!(
                r#"# TYPE apiserver_request_total counter
apiserver_request_total{{code="200",group="work.karmada.io",resource="works",subresource="status",verb="PATCH"}} {works}
apiserver_request_total{{code="409",group="apps",resource="deployments",subresource="",verb="POST"}} 2
apiserver_request_total{{code="200",group="apps",resource="deployments",subresource="",verb="LIST"}} {works}
apiserver_request_total{{code="200",group="coordination.k8s.io",resource="leases",subresource="",verb="PUT"}} {works}"#
            )
        };
        let before = Writes { by_request: parse(&metrics("999995")), own: 1 };
        assert_eq!(before.by_request["POST deployments 409"], 2);
        let spent = Writes { by_request: parse(&metrics("1e+06")), own: 3 }.since(&before);
        assert_eq!(spent.to_string(), r#"3 writes: {"PATCH works/status 200": 5}, less 2 of our own"#);
    }
}
