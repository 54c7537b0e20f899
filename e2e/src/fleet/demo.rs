//! What a newcomer sees at the end of `make up`.

use std::fmt::Write;

use anyhow::{Result, ensure};

use super::{Fleet, HUB, Programs, quoted, run};
use crate::{repository, server::Server, wait::eventually};

const EXAMPLE: &str = "examples/web.yaml";
const DEPLOYMENT: &str = "/apis/apps/v1/namespaces/default/deployments/web";
const BINDING: &str = "/apis/work.karmada.io/v1alpha2/namespaces/default/resourcebindings/web-deployment";

/// Applies the example, waits until it is Ready in every member, and returns a report with what to try next.
pub async fn demonstrate(fleet: &Fleet, programs: &Programs) -> Result<String> {
    let kubectl = |server: &str| programs.kubectl(fleet, server);
    run(kubectl(HUB).args(["apply", "-f"]).arg(repository(EXAMPLE))).await?;
    let mut total = 0;
    for member in fleet.members() {
        total += eventually(300, || ready_replicas(member)).await?;
    }
    eventually(300, || async {
        let status = &fleet.hub().get(DEPLOYMENT).await?["status"];
        ensure!(status["readyReplicas"].as_u64().unwrap_or(0) == total, "the hub's status of the example is {status}");
        fleet.hub().get(BINDING).await
    })
    .await?;

    let mut report = run(kubectl(HUB).args(["get", "clusters"])).await?;
    writeln!(report, "\n{EXAMPLE} is applied to the hub, whose status is the sum of the members':\n")?;
    for (at, server) in fleet.members().into_iter().chain([fleet.hub()]).enumerate() {
        let table = run(kubectl(server.name()).args(["get", "deployment", "web"])).await?;
        for (line, label) in table.lines().zip(["CLUSTER", server.name()]).skip(at.min(1)) {
            writeln!(report, "{label:<10}{line}")?;
        }
    }
    let tools = quoted(std::path::absolute(programs.tools.join("bin"))?)?;
    let built = quoted(std::path::absolute(programs.ctl())?.parent().unwrap_or(fleet.dir()))?;
    let (hub, member) = (quoted(fleet.kubeconfig(HUB))?, quoted(fleet.kubeconfig("member1"))?);
    write!(
        report,
        r#"
Try next:

  export PATH={built}:{tools}:"$PATH" KUBECONFIG={hub}

  # Edit once, and every member follows.
  kubectl scale deployment web --replicas=3
  kubectl --kubeconfig {member} get pods

  # Keep it to the clusters labelled env=prod, and see where it went and why.
  kubectl patch pp web --type=merge -p '{{"spec":{{"placement":{{"clusterAffinity":{{"labelSelector":{{"matchLabels":{{"env":"prod"}}}}}}}}}}}}'
  kubectl describe rb web-deployment

  # Send any object, or a whole manifest, to every member in one command.
  kubectl create configmap hello --dry-run=client -o yaml | pennantctl apply -f - --all-clusters --wait

  # Delete a copy, and it comes back.
  kubectl --kubeconfig {member} delete deployment web
"#
    )?;
    Ok(report)
}

async fn ready_replicas(member: &Server) -> Result<u64> {
    let copy = member.get(DEPLOYMENT).await?;
    let (wanted, status) = (copy["spec"]["replicas"].as_u64().unwrap_or(1), &copy["status"]);
    let ready = status["observedGeneration"] == copy["metadata"]["generation"]
        && ["replicas", "updatedReplicas", "readyReplicas"].iter().all(|count| status[count] == wanted);
    ensure!(ready, "the example is not Ready in {}: {status}", member.name());
    Ok(wanted)
}
