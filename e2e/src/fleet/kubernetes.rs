//! The Kubernetes processes of a fleet. Benchmarks compare control planes on these flags, so they are not tuned.

use anyhow::Result;

use super::{
    Fleet, Group, HOST, HUB, Recipe,
    credentials::ADMIN,
    kubeconfig,
    lifecycle::{Plan, url},
    ports::Port,
};

pub async fn start(plan: &Plan) -> Result<Fleet> {
    let (dir, servers) = (&plan.dir, plan.state.servers());
    let etcd = etcd(plan).ensure(dir).await?;
    etcd.until(|| async { Ok(tokio::net::TcpStream::connect(plan.state.ports.address(Port::EtcdClients)).await?) })
        .await?;
    let mut api_servers = Vec::new();
    for (name, port) in &servers {
        plan.credentials.write_kubeconfig(&kubeconfig(dir, name), name, &url(*port), ADMIN)?;
        api_servers.push((name, api_server(plan, name, *port).ensure(dir).await?));
    }
    let fleet = Fleet::open(dir).await?;
    for (name, process) in api_servers {
        let server = fleet.server(name)?;
        process.until(|| server.text("/readyz")).await?;
        let runs_pods = !plan.state.shape.bare && ![HUB, HOST].contains(&name.as_str());
        controllers(plan, name, runs_pods).ensure(dir).await?;
        if runs_pods {
            pod_scheduler(plan, name).ensure(dir).await?;
            nodes(plan, name).ensure(dir).await?;
        }
    }
    Ok(fleet)
}

fn recipe(plan: &Plan, name: String, tool: &str, arguments: Vec<String>) -> Recipe {
    Recipe { name, group: Group::Kubernetes, program: plan.programs.tool(tool), arguments, metrics_address: None }
}

fn kubeconfig_flag(plan: &Plan, server: &str) -> String {
    format!("--kubeconfig={}", kubeconfig(&plan.dir, server).display())
}

fn etcd(plan: &Plan) -> Recipe {
    let [clients, peers] = [Port::EtcdClients, Port::EtcdPeers].map(|port| plan.state.ports.address(port));
    let arguments = vec![
        plan.file_flag("data-dir", "etcd"),
        format!("--listen-client-urls=http://{clients}"),
        format!("--advertise-client-urls=http://{clients}"),
        format!("--listen-peer-urls=http://{peers}"),
    ];
    recipe(plan, "etcd".into(), "etcd", arguments)
}

fn api_server(plan: &Plan, name: &str, port: u16) -> Recipe {
    let mut arguments = vec![
        format!("--etcd-servers=http://{}", plan.state.ports.address(Port::EtcdClients)),
        format!("--etcd-prefix=/{name}"),
        "--bind-address=127.0.0.1".into(),
        "--advertise-address=127.0.0.1".into(),
        "--endpoint-reconciler-type=none".into(),
        format!("--secure-port={port}"),
        plan.file_flag("tls-cert-file", "pki/tls.crt"),
        plan.file_flag("tls-private-key-file", "pki/tls.key"),
        plan.file_flag("client-ca-file", "pki/ca.crt"),
        plan.file_flag("token-auth-file", "pki/tokens.csv"),
        "--authorization-mode=RBAC".into(),
        "--allow-privileged=true".into(),
        plan.file_flag("service-account-key-file", "pki/tls.pub"),
        plan.file_flag("service-account-signing-key-file", "pki/tls.key"),
        "--service-account-issuer=https://kubernetes.default.svc".into(),
        "--service-cluster-ip-range=10.96.0.0/16".into(),
    ];
    match name {
        HUB => arguments.extend([
            "--disable-admission-plugins=StorageObjectInUseProtection,ServiceAccount".into(),
            "--enable-bootstrap-token-auth".into(),
            plan.file_flag("proxy-client-cert-file", "pki/tls.crt"),
            plan.file_flag("proxy-client-key-file", "pki/tls.key"),
            plan.file_flag("requestheader-client-ca-file", "pki/ca.crt"),
            "--requestheader-allowed-names=front-proxy-client".into(),
            "--requestheader-extra-headers-prefix=X-Remote-Extra-".into(),
            "--requestheader-group-headers=X-Remote-Group".into(),
            "--requestheader-username-headers=X-Remote-User".into(),
        ]),
        HOST => arguments.extend([
            "--feature-gates=MutatingAdmissionPolicy=true".into(),
            "--runtime-config=admissionregistration.k8s.io/v1beta1=true".into(),
        ]),
        _ => {}
    }
    recipe(plan, format!("{name}-apiserver"), "kube-apiserver", arguments)
}

fn controllers(plan: &Plan, name: &str, runs_pods: bool) -> Recipe {
    let controllers = match name {
        HUB => "namespace,garbagecollector,serviceaccount-token,csrsigning,csrcleaner,tokencleaner",
        _ if runs_pods => "*",
        _ => "namespace,garbagecollector,serviceaccount-token,pvc-protection,pv-protection",
    };
    let mut arguments = vec![
        kubeconfig_flag(plan, name),
        "--secure-port=0".into(),
        "--leader-elect=false".into(),
        format!("--controllers={controllers}"),
        plan.file_flag("service-account-private-key-file", "pki/tls.key"),
        plan.file_flag("root-ca-file", "pki/ca.crt"),
        "--kube-api-qps=1000".into(),
        "--kube-api-burst=2000".into(),
    ];
    if name == HUB {
        arguments.push(plan.file_flag("cluster-signing-cert-file", "pki/ca.crt"));
        arguments.push(plan.file_flag("cluster-signing-key-file", "pki/ca.key"));
    }
    if runs_pods {
        // The volume controllers create this folder, by default under /usr.
        arguments.push(plan.file_flag("flex-volume-plugin-dir", "processes/volume-plugins"));
    }
    recipe(plan, format!("{name}-controllers"), "kube-controller-manager", arguments)
}

fn pod_scheduler(plan: &Plan, member: &str) -> Recipe {
    let arguments = vec![kubeconfig_flag(plan, member), "--secure-port=0".into(), "--leader-elect=false".into()];
    recipe(plan, format!("{member}-scheduler"), "kube-scheduler", arguments)
}

fn nodes(plan: &Plan, member: &str) -> Recipe {
    Recipe {
        name: format!("{member}-nodes"),
        group: Group::Kubernetes,
        program: plan.programs.e2e.clone(),
        arguments: vec!["simulate".into(), kubeconfig_flag(plan, member)],
        metrics_address: None,
    }
}
