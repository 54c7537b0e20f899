//! The objects of an install depend on its spec alone, and not on the edits that led to it.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use pennant_e2e::{conformance::Run, wait::eventually};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};

use super::{read, set_spec};

const EDITS: usize = 50;
const SEED: u64 = 1;
const SECTIONS: [&str; 7] = ["common", "agent", "scheduler", "webhook", "apiServer", "controllerManager", "etcd"];

/// Two values for each option. They differ in shape where they can, since a leftover field is the likely fault.
const OPTIONS: &str = r#"
labels: [{a: "1"}, {b: "2"}]
annotations: [{a: "1"}, {b: "2"}]
podLabels: [{a: "1"}, {b: "2"}]
podAnnotations: [{a: "1"}, {b: "2"}]
replicas: [2, 3]
image: [{registry: mirror.test, pullPolicy: Always}, {tag: latest}]
imagePullSecrets: [[{name: a}, {name: b}], [{name: b}]]
resources: [{limits: {cpu: 0.5, memory: 1024Mi}}, {requests: {memory: 1Gi}}]
env:
- [{name: A, value: "1"}, {name: B, value: "2"}]
- [{name: B, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}, {name: A, value: ""}]
extraArgs: [{a: "1"}, {v: "2", b: ""}]
volumes: [[{name: extra, secret: {secretName: a}}], [{name: extra, emptyDir: {}}]]
volumeMounts: [[{name: credentials, mountPath: /a}], [{name: credentials, mountPath: /b, readOnly: true}]]
sidecars:
- [{name: proxy, image: "proxy:1", ports: [{containerPort: 9000}], readinessProbe: {tcpSocket: {port: 9000}}}]
- [{name: logs, image: "logs:1"}, {name: proxy, image: "proxy:2", readinessProbe: {exec: {command: [check]}}}]
nodeSelector: [{a: "1"}, {b: "2"}]
tolerations: [[{operator: Exists}], [{key: a, value: b}]]
affinity:
- {podAntiAffinity: {$patch: delete}}
- {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}}
topologySpreadConstraints:
- [{topologyKey: zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}]
- [{topologyKey: zone, maxSkew: 2, whenUnsatisfiable: ScheduleAnyway}]
priorityClassName: [high, low]
podSecurityContext: [{runAsUser: 1000}, {supplementalGroups: [5]}]
securityContext: [{readOnlyRootFilesystem: false}, {runAsGroup: 7}]
serviceAccountAnnotations: [{a: "1"}, {b: "2"}]
strategy: [{type: Recreate}, {rollingUpdate: {maxSurge: 50%}}]
disruptionBudget: [{minAvailable: 1}, {maxUnavailable: 50%}]
service: [{type: NodePort, annotations: {a: "1"}}, {type: LoadBalancer, loadBalancerSourceRanges: [10.0.0.0/8]}]
logLevel: [debug, error]
podTemplate:
- {spec: {terminationGracePeriodSeconds: 90, dnsPolicy: Default}}
- {metadata: {labels: {c: "3"}}, spec: {initContainers: [{name: wait, image: "wait:1"}]}}
"#;

fn is_allowed(section: &str, option: &str) -> bool {
    match option {
        "service" => ["common", "webhook", "apiServer"].contains(&section),
        "replicas" | "strategy" => section != "etcd",
        _ => true,
    }
}

/// Sets, changes or removes a third of the options of one section.
fn edit(spec: &mut Value, options: &BTreeMap<String, [Value; 2]>, random: &mut StdRng) -> Option<()> {
    let section = *SECTIONS.choose(random)?;
    let given = spec.as_object_mut()?.entry(section).or_insert(json!({})).as_object_mut()?;
    for (option, values) in options.iter().filter(|(option, _)| is_allowed(section, option)) {
        match random.random_range(0..12) {
            choice @ (0 | 1) => given.insert(option.clone(), values[choice].clone()),
            2 | 3 => given.remove(option),
            _ => None,
        };
    }
    Some(())
}

/// `PENNANT_SEED` tries another chain.
pub async fn check(run: Run) -> Result<()> {
    let seed = std::env::var("PENNANT_SEED").map_or(Ok(SEED), |seed| seed.parse())?;
    let (mut random, options, mut spec) = (StdRng::seed_from_u64(seed), serde_saphyr::from_str(OPTIONS)?, json!({}));
    for number in 1..=EDITS {
        edit(&mut spec, &options, &mut random).context("the spec is a map of maps")?;
        let ready = &set_spec(&run, &spec).await?["status"]["conditions"][0];
        ensure!(ready["reason"] == "Progressing", "seed {seed}, edit {number}: {}", ready["message"]);
    }
    let edited = objects(&run).await?;

    run.steps("- {delete: [Pennant/main], in: host}").await?;
    eventually(90, || async {
        let left = objects(&run).await?;
        ensure!(left.keys().eq(["Secret/main-keys"]), "still there: {:?}", left.keys());
        Ok(())
    })
    .await?;
    set_spec(&run, &spec).await?;
    let fresh = objects(&run).await?;

    ensure!(edited.keys().eq(fresh.keys()), "seed {seed}: {:?} after edits, {:?} fresh", edited.keys(), fresh.keys());
    for (name, edited) in &edited {
        ensure!(*edited == fresh[name], "seed {seed}: {name} after the edits is\n{edited}\nbut fresh\n{}", fresh[name]);
    }
    Ok(())
}

/// The install's objects, without what is random or assigned by the server.
async fn objects(run: &Run) -> Result<BTreeMap<String, Value>> {
    let mut objects = BTreeMap::new();
    for kind in ["Deployment", "StatefulSet", "Service", "ServiceAccount", "PodDisruptionBudget", "Secret"] {
        for item in read(run, kind).await?["items"].as_array().into_iter().flatten() {
            let metadata = &item["metadata"];
            let mut object = json!({
                "labels": metadata["labels"], "annotations": metadata["annotations"], "spec": item["spec"],
                "entries": item["data"].as_object().map(|data| data.keys().collect::<Vec<_>>()),
            });
            for random in [
                "/annotations/operator.pennant.dev~1digest",
                "/spec/template/metadata/annotations/operator.pennant.dev~1credentials",
                "/spec/clusterIP",
                "/spec/clusterIPs",
                "/spec/ports/0/nodePort",
            ] {
                if let Some(value) = object.pointer_mut(random) {
                    *value = "random".into();
                }
            }
            objects.insert(format!("{kind}/{}", metadata["name"].as_str().unwrap_or_default()), object);
        }
    }
    Ok(objects)
}
