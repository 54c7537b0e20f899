//! What the agent makes of a Cluster: proxies, authorities, which member an endpoint leads to, and its APIs.

use anyhow::{Context, Result};
use base64::{Engine, prelude::BASE64_STANDARD};
use pennant_e2e::{conformance::Run, fleet::HOST};
use serde_json::Value;

use super::{
    JOIN,
    proxy::{LOGIN, Proxy},
};

/// The address, the authority in base64 and the token of an administrator's kubeconfig.
fn access(run: &Run, server: &str) -> Result<[String; 3]> {
    let config: Value = serde_json::from_slice(&std::fs::read(run.fleet().kubeconfig(server))?)?;
    let field = |pointer| config.pointer(pointer).and_then(Value::as_str).context("the kubeconfig has another form");
    let address = field("/clusters/0/cluster/server")?.trim_start_matches("https://");
    Ok([address, field("/clusters/0/cluster/certificate-authority-data")?, field("/users/0/user/token")?]
        .map(Into::into))
}

async fn is_not_ready(run: &Run, reason: &str, message: &str) -> Result<()> {
    let ready = format!("{{status: 'False', reason: {reason}, message: {{$re: '{message}'}}}}");
    run.steps(&format!("- expect: {{Cluster/$NS: {{conditions.Ready: {ready}}}}}")).await
}

/// An edit made now reaches the host.
async fn delivers(run: &Run, value: &str) -> Result<()> {
    let edited = format!("{{ConfigMap/c: {{data.key: {value}}}}}");
    run.steps(&format!("- apply: {edited}\n- {{expect: {edited}, in: host}}")).await
}

pub async fn through_a_proxy(run: &Run) -> Result<()> {
    let [host, authority, token] = access(run, HOST)?;
    let proxy = Proxy::start(&run.fleet().spare_address()?, &host).await?;
    // Nothing listens there, so only the proxy leads to the member.
    let (via, endpoint) = (proxy.address.clone(), run.fleet().spare_address()?);
    let stranger = BASE64_STANDARD.encode(rcgen::generate_simple_self_signed(["other.test".to_owned()])?.cert.pem());
    run.steps(&format!(
        r#"
        - apply:
            Cluster/$NS:
              metadata.finalizers: [karmada.io/cluster-controller]
              spec:
                syncMode: Push
                apiEndpoint: https://{endpoint}
                proxyURL: http://{LOGIN}@{via}
                secretRef: {{namespace: karmada-cluster, name: $NS}}
                impersonatorSecretRef: {{namespace: karmada-cluster, name: $NS-impersonator}}
                resourceModels: [{{grade: 0, ranges: [{{name: cpu, min: "0", max: "9223372036854775807"}}]}}]
            Secret/$NS@karmada-cluster: {{data: {{caBundle: {stranger}}}, stringData.token: "{token}"}}
            pp/p: {{select: [ConfigMap], to: [$NS]}}
        "#
    ))
    .await?;
    is_not_ready(run, "ClusterNotReachable", "proxy authorization required").await?;
    run.steps("- patch: {Cluster/$NS: {spec.proxyHeader: {X-Tenant: 'a,b'}}}").await?;
    is_not_ready(run, "ClusterNotReachable", "certificate").await?;
    run.steps("- patch: {Cluster/$NS: {spec.insecureSkipTLSVerification: true}}").await?;
    delivers(run, "unverified").await?;
    run.steps("- patch: {Cluster/$NS: {spec.insecureSkipTLSVerification: false}}").await?;
    is_not_ready(run, "ClusterNotReachable", "certificate").await?;
    run.steps(&format!("- patch: {{Secret/$NS@karmada-cluster: {{data.caBundle: {authority}}}}}")).await?;
    delivers(run, "verified").await?;

    let socks = format!("{{spec.proxyHeader: null, spec.proxyURL: 'socks5://{LOGIN}@{via}'}}");
    run.steps(&format!("- patch: {{Cluster/$NS: {socks}}}")).await?;
    delivers(run, "socks").await?;

    drop(proxy);
    run.steps(
        "
        - patch: {ConfigMap/c: {data.key: back}}
        - expect: {rb/c-configmap: {status.aggregatedStatus: [{appliedMessage: {$re: cannot be reached}}]}}
        ",
    )
    .await?;
    let _proxy = Proxy::start(&via, &host).await?;
    run.steps(
        "
        - {expect: {ConfigMap/c: {data.key: back}}, in: host, within: 10}
        - ctl: unjoin $NS
        - delete: [Secret/$NS@karmada-cluster]
        ",
    )
    .await
}

pub async fn only_the_member_meant(run: &Run) -> Result<()> {
    let ([host, authority, token], [member1, ..]) = (access(run, HOST)?, access(run, "member1")?);
    run.steps(&format!(
        r#"
        - apply:
            Secret/$NS@karmada-cluster: {{data: {{caBundle: {authority}}}, stringData.token: "{token}"}}
            Cluster/$NS:
              spec: {{syncMode: Push, apiEndpoint: "https://{member1}", secretRef: {{namespace: karmada-cluster, name: $NS}}}}
        "#
    ))
    .await?;
    is_not_ready(run, "ClusterAlreadyJoined", "as member1").await?;
    run.steps(&format!("- patch: {{Cluster/$NS: {{spec.id: another, spec.apiEndpoint: 'https://{host}'}}}}")).await?;
    is_not_ready(run, "ClusterIdMismatch", "clear spec.id").await?;
    run.steps(
        r#"
        - {hold: {Namespace/$NS: absent}, in: host, for: 1}
        - patch: {Cluster/$NS: {spec.id: null}}
        - expect: {Cluster/$NS: {conditions.Ready.status: "True", spec.id: {$re: "^[-0-9a-f]{36}$"}}}
        - {expect: {Namespace/$NS: present}, in: host}
        - ctl: unjoin $NS
        - delete: [Secret/$NS@karmada-cluster]
        "#,
    )
    .await
}

pub async fn another_endpoint(run: &Run) -> Result<()> {
    let ([host, ..], inner) = (access(run, HOST)?, run.fleet().spare_address()?);
    let its_own = BASE64_STANDARD.encode(rcgen::generate_simple_self_signed(["inner.test".to_owned()])?.cert.pem());
    run.steps(&format!(
        r#"
        - ctl: {JOIN} --api-endpoint https://{inner} --wait 0s
        - patch: {{Secret/$NS@karmada-cluster: {{data.caBundle: {its_own}, data.token: b2xk}}}}
        - remember: [Secret/$NS@karmada-cluster]
        - {{ctl: {JOIN} --wait 0s, output: [keeps its endpoint]}}
        - expect: {{Secret/$NS@karmada-cluster: {{data.token: $changed, data.caBundle: $same}}}}
        - {{ctl: "{JOIN} --api-endpoint https://{host}", output: [is Ready]}}
        - expect: {{Secret/$NS@karmada-cluster: {{data.caBundle: $changed}}}}
        "#
    ))
    .await
}

pub async fn a_failing_api(run: &Run) -> Result<()> {
    let outcome = async {
        run.steps(&format!("- ctl: {JOIN}")).await?;
        run.steps(
            r#"
            - patch:
                Cluster/$NS:
                  status.conditions: [{type: Dns, status: "False", reason: R, message: m, lastTransitionTime: "2027-01-01T00:00:00Z"}]
            - {apply: {CustomResourceDefinition/widgets.$GROUP: {}}, in: host}
            - expect: {Cluster/$NS: &listed {status.apiEnablements: {$has: {groupVersion: $GROUP/v1, resources: [{kind: Widget}]}}}}
            - patch:
                APIService/v1.$GROUP:
                  labels: {kube-aggregator.kubernetes.io/automanaged: null}
                  spec: {service: {namespace: $NS, name: absent}, insecureSkipTLSVerify: true}
              in: host
            # No watch announces that, but any change to a CRD has the agent look again.
            - {patch: {CustomResourceDefinition/widgets.$GROUP: {labels: {a: b}}}, in: host}
            - expect:
                Cluster/$NS:
                  <<: *listed
                  conditions.CompleteAPIEnablements: {status: "False", reason: Partial}
                  conditions.Ready.status: "True"
                  conditions.Dns.reason: R
            "#,
        )
        .await
    };
    let outcome = outcome.await;
    let cleared = run.steps("- {delete: [APIService/v1.$GROUP, CustomResourceDefinition/widgets.$GROUP], in: host}");
    outcome.and(cleared.await)
}
