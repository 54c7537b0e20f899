//! What is particular to each component: its image, flags, ports and probes.

use pennant_crds::operator::{LogLevel, Member};
use serde_json::{Value, json};

use crate::install::{Component, Install};

/// Where a pod finds its component's Secret.
pub const CREDENTIALS_DIRECTORY: &str = "/etc/pennant";
const EXTERNAL_ETCD_DIRECTORY: &str = "/etc/external-etcd";

const ETCD_IMAGE: &str = "registry.k8s.io/etcd:3.6.5-0";
const API_SERVER_IMAGE: &str = "registry.k8s.io/kube-apiserver:v1.34.3";
const CONTROLLER_MANAGER_IMAGE: &str = "registry.k8s.io/kube-controller-manager:v1.34.3";

/// No pod runs on a hub, so it needs no controller that makes one.
const HUB_CONTROLLERS: &str = "namespace,garbagecollector,serviceaccount-token,ttl-after-finished,clusterrole-aggregation,csrsigning,csrcleaner,tokencleaner";

pub struct Program {
    /// None for Pennant's own image.
    pub image: Option<String>,
    pub subcommand: Option<&'static str>,
    pub flags: Vec<(&'static str, String)>,
    /// A patch for the container.
    pub container: Value,
    pub volumes: Vec<Value>,
}

pub fn program(install: &Install, component: Component, level: LogLevel) -> Program {
    match component {
        Component::Etcd => etcd(install, level),
        Component::ApiServer => api_server(install, level),
        Component::ControllerManager => controller_manager(level),
        Component::Webhook | Component::Scheduler | Component::Agent => pennant(install, component, level),
    }
}

fn file(name: &str) -> String {
    format!("{CREDENTIALS_DIRECTORY}/{name}")
}

fn port(name: &str, number: u16) -> Value {
    json!({"name": name, "containerPort": number, "protocol": "TCP"})
}

fn requests(cpu: &str, memory: &str) -> Value {
    json!({"requests": {"cpu": cpu, "memory": memory}})
}

fn http_get(scheme: &str, port: &str, path: &str) -> Value {
    json!({"httpGet": {"scheme": scheme, "port": port, "path": path}})
}

fn readiness(mut probe: Value) -> Value {
    probe["periodSeconds"] = 3.into();
    probe["timeoutSeconds"] = 5.into();
    probe
}

/// Patient, because a restart does not help a process that is only busy or still starting.
fn liveness(mut probe: Value) -> Value {
    probe["periodSeconds"] = 15.into();
    probe["timeoutSeconds"] = 10.into();
    probe["failureThreshold"] = 12.into();
    probe
}

/// Keeps a stopping server up until its Service no longer sends it connections.
fn drain() -> Value {
    json!({"preStop": {"sleep": {"seconds": 5}}})
}

fn level_name(level: LogLevel) -> String {
    format!("{level:?}").to_lowercase()
}

fn verbosity(level: LogLevel) -> String {
    match level {
        LogLevel::Error | LogLevel::Warn => "0",
        LogLevel::Info => "1",
        LogLevel::Debug => "4",
    }
    .into()
}

fn pennant(install: &Install, component: Component, level: LogLevel) -> Program {
    let mut flags = match install.bootstrap() {
        None => vec![("hub-kubeconfig", file("kubeconfig"))],
        Some(bootstrap) => vec![
            ("hub-url", bootstrap.url.clone()),
            ("hub-ca-hash", bootstrap.ca_cert_hash.clone()),
            ("hub-token-file", file("token")),
            ("certificate-secret", install.certificate_secret()),
        ],
    };
    flags.extend([
        ("metrics-address", "0.0.0.0:8080".into()),
        ("log-format", "json".into()),
        ("log-level", level_name(level)),
    ]);
    let mut container = json!({
        "ports": [port("metrics", 8080)],
        "resources": requests("20m", "64Mi"),
        "readinessProbe": readiness(http_get("HTTP", "metrics", "/readyz")),
        "livenessProbe": liveness(http_get("HTTP", "metrics", "/healthz")),
    });
    if component == Component::Webhook {
        flags.extend([
            ("listen", "0.0.0.0:8443".into()),
            ("tls-cert", file("server.crt")),
            ("tls-key", file("server.key")),
        ]);
        container["ports"] = json!([port("metrics", 8080), port("https", 8443)]);
        container["lifecycle"] = drain();
    }
    flags.extend(install.spec.member.iter().flat_map(pull_flags));
    Program { image: None, subcommand: Some(component.name()), flags, container, volumes: Vec::new() }
}

fn pull_flags(member: &Member) -> Vec<(&'static str, String)> {
    let cluster = &member.cluster;
    // The kubelet would expand $(NAME) in an argument.
    let pair = |(key, value): (&String, &String)| format!("{key}={}", value.replace('$', "$$"));
    let mut flags = vec![
        ("cluster-name", cluster.name.clone()),
        ("cluster-labels", cluster.labels.iter().map(pair).collect::<Vec<_>>().join(",")),
        ("cluster-provider", cluster.provider.clone().unwrap_or_default()),
        ("cluster-region", cluster.region.clone().unwrap_or_default()),
        ("cluster-zones", cluster.zones.join(",")),
    ];
    flags.retain(|(_, value)| !value.is_empty());
    flags.extend(cluster.annotations.iter().map(|annotation| ("cluster-annotations", pair(annotation))));
    flags
}

fn etcd(install: &Install, level: LogLevel) -> Program {
    let own_host = format!("$(POD_NAME).{}", install.service_host(Component::Etcd));
    let peers: Vec<_> = install.etcd_members().iter().map(|(pod, host)| format!("{pod}=https://{host}:2380")).collect();
    let flags = vec![
        ("name", "$(POD_NAME)".into()),
        // A subdirectory, because etcd wants to own its directory and a volume's root belongs to root.
        ("data-dir", "/var/lib/etcd/data".into()),
        ("listen-client-urls", "https://0.0.0.0:2379".into()),
        ("advertise-client-urls", format!("https://{own_host}:2379")),
        ("listen-peer-urls", "https://0.0.0.0:2380".into()),
        ("initial-advertise-peer-urls", format!("https://{own_host}:2380")),
        ("initial-cluster", peers.join(",")),
        ("initial-cluster-token", install.id()),
        ("listen-metrics-urls", "http://0.0.0.0:2381".into()),
        ("client-cert-auth", "true".into()),
        ("trusted-ca-file", file("etcd-ca.crt")),
        ("cert-file", file("server.crt")),
        ("key-file", file("server.key")),
        ("peer-client-cert-auth", "true".into()),
        ("peer-trusted-ca-file", file("etcd-ca.crt")),
        ("peer-cert-file", file("server.crt")),
        ("peer-key-file", file("server.key")),
        ("quota-backend-bytes", (8_u64 << 30).to_string()),
        ("snapshot-count", "10000".into()),
        ("logger", "zap".into()),
        ("log-level", level_name(level)),
    ];
    let container = json!({
        "command": ["etcd"],
        "ports": [port("client", 2379), port("peer", 2380), port("metrics", 2381)],
        "resources": requests("100m", "256Mi"),
        "volumeMounts": [{"name": "data", "mountPath": "/var/lib/etcd"}],
        // No liveness probe: a member that waits for its peers does not answer, and restarting it cannot help.
        "readinessProbe": readiness(http_get("HTTP", "metrics", "/health?exclude=NOSPACE")),
    });
    Program { image: Some(ETCD_IMAGE.into()), subcommand: None, flags, container, volumes: Vec::new() }
}

fn api_server(install: &Install, level: LogLevel) -> Program {
    let mut container = json!({
        "command": ["kube-apiserver"],
        "ports": [port("https", 6443)],
        "resources": requests("200m", "512Mi"),
        // The binary in the official image carries this capability, and does not start if it is withheld.
        "securityContext": {"capabilities": {"add": ["NET_BIND_SERVICE"]}},
        "readinessProbe": readiness(http_get("HTTPS", "https", "/readyz")),
        "livenessProbe": liveness(http_get("HTTPS", "https", "/livez?exclude=etcd")),
        "lifecycle": drain(),
    });
    let mut volumes = Vec::new();
    let (etcd_servers, [etcd_ca, etcd_certificate, etcd_key]) = match install.external_etcd() {
        Some(external) => {
            volumes.push(json!({"name": "external-etcd", "secret": {"secretName": external.secret_ref.name}}));
            container["volumeMounts"] =
                json!([{"name": "external-etcd", "mountPath": EXTERNAL_ETCD_DIRECTORY, "readOnly": true}]);
            let files = ["ca.crt", "tls.crt", "tls.key"].map(|name| format!("{EXTERNAL_ETCD_DIRECTORY}/{name}"));
            (external.endpoints.clone(), files)
        }
        None => {
            let servers = install.etcd_members().iter().map(|(_, host)| format!("https://{host}:2379")).collect();
            (servers, ["etcd-ca.crt", "etcd-client.crt", "etcd-client.key"].map(file))
        }
    };
    let flags = vec![
        ("advertise-address", "$(POD_IP)".into()),
        ("secure-port", "6443".into()),
        ("tls-cert-file", file("server.crt")),
        ("tls-private-key-file", file("server.key")),
        ("client-ca-file", file("ca.crt")),
        ("enable-bootstrap-token-auth", "true".into()),
        ("authorization-mode", "RBAC".into()),
        ("etcd-servers", etcd_servers.join(",")),
        ("etcd-cafile", etcd_ca),
        ("etcd-certfile", etcd_certificate),
        ("etcd-keyfile", etcd_key),
        ("encryption-provider-config", file("encryption.json")),
        ("service-account-issuer", "https://kubernetes.default.svc.cluster.local".into()),
        ("service-account-key-file", file("service-account.pub")),
        ("service-account-signing-key-file", file("service-account.key")),
        ("requestheader-client-ca-file", file("front-proxy-ca.crt")),
        ("requestheader-allowed-names", "front-proxy-client".into()),
        ("requestheader-username-headers", "X-Remote-User".into()),
        ("requestheader-group-headers", "X-Remote-Group".into()),
        ("requestheader-extra-headers-prefix", "X-Remote-Extra-".into()),
        ("proxy-client-cert-file", file("front-proxy-client.crt")),
        ("proxy-client-key-file", file("front-proxy-client.key")),
        // A hub stores templates for other clusters: it must accept whatever they might, and add nothing of its own.
        ("allow-privileged", "true".into()),
        ("disable-admission-plugins", "ServiceAccount,StorageObjectInUseProtection".into()),
        ("service-cluster-ip-range", "10.96.0.0/12".into()),
        ("endpoint-reconciler-type", "none".into()),
        // Without this, open watches hold a stopping server until it is killed.
        ("shutdown-send-retry-after", "true".into()),
        ("profiling", "false".into()),
        ("v", verbosity(level)),
    ];
    Program { image: Some(API_SERVER_IMAGE.into()), subcommand: None, flags, container, volumes }
}

fn controller_manager(level: LogLevel) -> Program {
    let flags = vec![
        ("kubeconfig", file("kubeconfig")),
        ("controllers", HUB_CONTROLLERS.into()),
        ("use-service-account-credentials", "true".into()),
        ("service-account-private-key-file", file("service-account.key")),
        ("root-ca-file", file("ca.crt")),
        ("cluster-signing-cert-file", file("ca.crt")),
        ("cluster-signing-key-file", file("ca.key")),
        // At the default of 20 a second, collecting garbage is the slowest step of any large deletion.
        ("kube-api-qps", "1000".into()),
        ("kube-api-burst", "2000".into()),
        ("profiling", "false".into()),
        ("v", verbosity(level)),
    ];
    let container = json!({
        "command": ["kube-controller-manager"],
        "ports": [port("https", 10257)],
        "resources": requests("50m", "128Mi"),
        "readinessProbe": readiness(http_get("HTTPS", "https", "/healthz")),
        "livenessProbe": liveness(http_get("HTTPS", "https", "/healthz")),
    });
    Program { image: Some(CONTROLLER_MANAGER_IMAGE.into()), subcommand: None, flags, container, volumes: Vec::new() }
}
