//! What a member's controllers write into propagated objects is not fought over.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use kube::config::Kubeconfig;
use pennant_e2e::{
    conformance::Run,
    fleet::HUB,
    writes::{Budget, Tally},
};

use crate::harness::Test;

const QUIET: Duration = Duration::from_secs(2);

pub fn tests() -> Vec<Test> {
    vec![Test::quiet("injected_bundles_and_aggregated_rules_cause_no_write", injected_fields)]
}

async fn injected_fields(run: Run) -> Result<()> {
    // A CRD takes only a real certificate.
    let cluster = Kubeconfig::read_from(run.fleet().kubeconfig(HUB))?.clusters.pop().and_then(|named| named.cluster);
    let bundle = cluster.and_then(|cluster| cluster.certificate_authority_data).context("the hub's CA")?;
    let injected = format!(
        "
    ValidatingWebhookConfiguration/$NS: {{webhooks.0.clientConfig.caBundle: {bundle}}}
    MutatingWebhookConfiguration/$NS: {{webhooks.0.clientConfig.caBundle: {bundle}}}
    crd/widgets.$GROUP: {{spec.conversion.webhook.clientConfig.caBundle: {bundle}}}
    ClusterRole/$NS: {{rules: [{{apiGroups: [apps], resources: [deployments], verbs: [list]}}]}}
  in: members"
    );
    // With no rules and one version, none of these webhooks is ever called.
    run.steps(
        "
- apply:
    ValidatingWebhookConfiguration/$NS: &webhook
      webhooks:
      - {name: check.example.test, sideEffects: None, admissionReviewVersions: [v1], clientConfig: &client {service: {namespace: $NS, name: none}}}
    MutatingWebhookConfiguration/$NS: *webhook
    crd/widgets.$GROUP: {spec.conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: *client}}}
    ClusterRole/$NS: {aggregationRule.clusterRoleSelectors: [{matchLabels: {part-of: $NS}}]}
    cpp/$NS: {select: [ValidatingWebhookConfiguration/$NS, MutatingWebhookConfiguration/$NS, crd/widgets.$GROUP, ClusterRole/$NS]}
- expect:
    ValidatingWebhookConfiguration/$NS: present
    MutatingWebhookConfiguration/$NS: present
    crd/widgets.$GROUP: {conditions.Established.status: 'True'}
    ClusterRole/$NS: {rules: null}
  in: members
- expect: {Cluster/member1: &serves {use: servesWidgets}, Cluster/member2: *serves, Cluster/member3: *serves}
  within: 60
",
    )
    .await?;

    let before = Tally::settled(run.fleet(), QUIET).await?;
    run.steps(&format!("- patch:{injected}")).await?;
    let spent = Tally::settled(run.fleet(), QUIET).await?.since(&before);
    // Each of the four objects' three Works records once what its member now holds.
    ensure!(Budget { hub: 3, each_member: 0 }.allows(4, &spent), "the injection was answered:\n{spent}");

    run.steps(&format!(
        "
- patch: &edit
    ValidatingWebhookConfiguration/$NS: {{webhooks.0.timeoutSeconds: 3}}
    MutatingWebhookConfiguration/$NS: {{webhooks.0.timeoutSeconds: 3}}
    crd/widgets.$GROUP: {{spec.names.categories: [toys]}}
    ClusterRole/$NS: {{labels: {{round: two}}}}
- {{expect: *edit, in: members}}
- expect:{injected}"
    ))
    .await
}
