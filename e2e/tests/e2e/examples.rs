//! The files in `examples/` do what their first lines say. `demo` covers `web.yaml`.

use anyhow::Result;
use pennant_e2e::{
    conformance::Run,
    fleet::{self, HUB},
    repository,
};

use crate::harness::{Test, programs};

const WEIGHTS: &str = "
- expect: {Deployment/checkout: {split: {member1: 6, member2: 3, member3: 1}}}
- patch: {Deployment/checkout: {replicas: 4}}
- expect: {Deployment/checkout: {split: {member1: 2, member2: 1, member3: 1}}}
";

const SPREAD: &str = "
- expect: {Deployment/search: {copies: [member1, member2], total: 4}}
";

const OVERRIDES: &str = "
- in: member1
  expect:
    Deployment/catalog: {image: 'us-east.mirror.example.com/library/nginx:1.29', container.env.0.value: member1}
    ConfigMap/catalog: {data.LOG_LEVEL: info}
- in: member3
  expect:
    Deployment/catalog: {image: 'eu-west.mirror.example.com/library/nginx:1.29', container.env.0.value: member3}
    ConfigMap/catalog: {data.LOG_LEVEL: debug}
";

pub fn tests() -> Vec<Test> {
    let examples = [("weights", WEIGHTS), ("spread", SPREAD), ("overrides", OVERRIDES)];
    examples.map(|(name, steps)| Test::parallel(name, move |run| apply(run, name, steps))).into()
}

async fn apply(run: Run, name: &str, steps: &str) -> Result<()> {
    let mut kubectl = programs().kubectl(run.fleet(), HUB);
    kubectl.args(["apply", "--warnings-as-errors", "--namespace", run.namespace(), "--filename"]);
    fleet::run(kubectl.arg(repository(&format!("examples/{name}.yaml")))).await?;
    run.steps(steps).await
}
