//! `pennantctl apply` beside the real kubectl. `cases/apply.yaml` has what needs no comparison.

use std::{process::Stdio, time::Duration};

use anyhow::{Context, Result, ensure};
use pennant_e2e::{
    conformance::Run,
    fleet::{self, HUB},
    writes::Tally,
};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::TcpListener,
    process::Command,
};

use crate::harness::{Test, programs};

const AS_SAVED: &str = r#"# Whatever comes first
---
---
apiVersion: v1
kind: ConfigMap   # a comment
metadata:
  name: saved
  labels: &labels {app: web}
  annotations: {<<: *labels, html: "<a> & é\u2028"}
data:
  script: |
    one
    ---
    two
  folded: >-
    a
    b
--- # the second
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: ConfigMap
  metadata: {name: scalars, creationTimestamp: null}
  truths: [yes, On, n, OFF, yEs, "yes", !!str on, ~, nULL]
  numbers: [0644, 0o17, 089, 0X1f, -0b11, 1_000, +1, 1.0, 1e3, .5, 1.5e-3, 12e4567, 1:30, 1.2.3, -inf, 2001-12-14, !!int "3"]
  keys: {on: 1, 010: 2, 1.50: 3, twice: 4, twice: 5}
  first: &first {a: 1, b: 1}
  merged: {a: 0, <<: [*first, {b: 2, c: 2}], c: 3}
  binary: !!binary aGk=
  last: |
    no line end"#;

#[derive(Clone, Copy, Debug)]
enum Tool {
    Kubectl,
    Pennantctl,
}

pub fn tests() -> Vec<Test> {
    vec![
        Test::parallel("files_are_read_as_kubectl_reads_them", files_are_read_as_kubectl_reads_them),
        Test::parallel("it_takes_turns_with_kubectl", it_takes_turns_with_kubectl),
        Test::parallel("a_url_is_followed_and_a_closed_pipe_stops_nothing", url_and_closed_pipe),
        Test::quiet("what_is_unchanged_costs_no_write", what_is_unchanged_costs_no_write),
    ]
}

fn command(run: &Run, tool: Tool) -> Command {
    let mut command = match tool {
        Tool::Kubectl => programs().kubectl(run.fleet(), HUB),
        Tool::Pennantctl => programs().pennantctl(run.fleet()),
    };
    command.args(["apply", "--namespace", run.namespace()]);
    command
}

async fn apply(run: &Run, tool: Tool, flags: &[&str], input: impl AsRef<[u8]>) -> Result<String> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, input)?;
    fleet::run(command(run, tool).args(flags).arg("--filename").arg(file.path())).await
}

/// The output includes the record of what was applied, so that is compared byte for byte.
async fn files_are_read_as_kubectl_reads_them(run: Run) -> Result<()> {
    let on_windows = format!("\u{feff}{}", AS_SAVED.replace('\n', "\r\n"));
    let utf16: Vec<u8> = on_windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let json =
        ["a", "b"].map(|name| json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "n": 1.0}));
    let json = format!("{:#}{}", json[0], json[1]);
    let flags = ["--dry-run=client", "--validate=false", "--output=jsonpath={.kind} {.items[*]}"];
    for input in [AS_SAVED.as_bytes(), on_windows.as_bytes(), &utf16, json.as_bytes()] {
        let (want, got) =
            tokio::try_join!(apply(&run, Tool::Kubectl, &flags, input), apply(&run, Tool::Pennantctl, &flags, input))?;
        ensure!(got == want && got.contains("last-applied"), "kubectl read\n{want}\nand pennantctl\n{got}");
    }
    Ok(())
}

async fn it_takes_turns_with_kubectl(run: Run) -> Result<()> {
    let (client, server) = (&[][..], &["--server-side"][..]);
    let (theirs, ours) = (Tool::Kubectl, Tool::Pennantctl);
    let orders = [
        [(theirs, client), (ours, client), (theirs, client)],
        [(ours, client), (theirs, server), (ours, client)],
        [(theirs, client), (ours, server), (theirs, client)],
        [(theirs, server), (ours, client), (theirs, client)],
        [(ours, server), (theirs, server), (ours, server)],
    ];
    for (number, turns) in orders.into_iter().enumerate() {
        let name = format!("turns-{number}");
        for (turn, (tool, flags)) in turns.into_iter().enumerate() {
            // Each turn drops an item from a list that is merged by key, where another's item has to stay.
            let ports: Vec<_> = (turn..3).map(|n| json!({"name": format!("p{n}"), "port": 80 + n})).collect();
            let service =
                json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "spec": {"ports": ports}});
            apply(&run, tool, flags, service.to_string()).await?;
            let path = run.path(HUB, &format!("Service/{name}")).await?;
            let mut foreign = service.clone();
            foreign["spec"]["ports"] = json!([{"name": "foreign", "port": 99}]);
            let stored = match turn {
                0 => run.fleet().hub().apply(&path, &foreign).await?,
                _ => run.fleet().hub().get(&path).await?,
            };
            let stored = stored["spec"]["ports"].as_array().context("no ports")?;
            let mut got: Vec<_> = stored.iter().filter_map(|port| port["port"].as_u64()).collect();
            got.sort_unstable();
            ensure!(got.iter().copied().eq((80 + turn as u64..83).chain([99])), "{turns:?}, turn {turn}: {got:?}");
        }
    }
    Ok(())
}

async fn what_is_unchanged_costs_no_write(run: Run) -> Result<()> {
    let mut objects: Vec<Value> = Vec::new();
    for kind in ["Deployment", "Service", "Role", "Secret"] {
        objects.push(run.build(HUB, &format!("{kind}/web"), &Default::default()).await?);
    }
    objects[3]["stringData"] = json!({"password": "<text>"});
    let input = json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string();
    apply(&run, Tool::Pennantctl, &["--all-clusters", "--wait=applied"], &input).await?;
    let before = Tally::settled(run.fleet(), Duration::from_secs(2)).await?;
    let printed = apply(&run, Tool::Pennantctl, &["--all-clusters"], &input).await?;
    ensure!(printed.matches(" unchanged\n").count() == 8, "{printed}");
    let after = Tally::now(run.fleet()).await?;
    ensure!(after == before, "before: {}; after: {}", before.hub, after.hub);
    let printed = apply(&run, Tool::Kubectl, &[], &input).await?;
    ensure!(printed.starts_with("deployment.apps/web unchanged\nservice/web unchanged\n"), "kubectl: {printed}");
    Ok(())
}

async fn url_and_closed_pipe(run: Run) -> Result<()> {
    let body = run.build(HUB, "ConfigMap/fetched", &Default::default()).await?.to_string();
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}/latest", listener.local_addr()?);
    let serve = async {
        for (head, body) in [("302 Found\r\nLocation: /v1", ""), ("200 OK", &body)] {
            let mut connection = BufReader::new(listener.accept().await?.0);
            while connection.read_line(&mut String::new()).await? > "\r\n".len() {}
            let reply = format!("HTTP/1.1 {head}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len());
            connection.write_all(reply.as_bytes()).await?;
        }
        anyhow::Ok(())
    };
    let mut command = command(&run, Tool::Pennantctl);
    command.args(["--all-clusters", "--filename", &url]).env("NO_PROXY", "*").stdout(Stdio::piped()).kill_on_drop(true);
    let mut child = command.spawn()?;
    drop(child.stdout.take());
    let succeed = async {
        ensure!(child.wait().await?.success(), "pennantctl failed");
        Ok(())
    };
    tokio::try_join!(serve, succeed)?;
    run.steps("- expect: {ConfigMap/fetched: {count: 3}}").await
}
