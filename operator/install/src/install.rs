//! One install: which components it has, and the names and labels of its objects.

use kube::{Resource, ResourceExt};
use pennant_crds::operator::{Bootstrap, ExternalEtcd, Labels, Pennant, PennantSpec, PodOptions};
use serde_json::{Value, json};

/// On every object of an install. The operator watches nothing without it.
pub const INSTALL_LABEL: &str = "operator.pennant.dev/install";
pub const COMPONENT_LABEL: &str = "app.kubernetes.io/component";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Component {
    Etcd,
    ApiServer,
    ControllerManager,
    Webhook,
    Scheduler,
    Agent,
}

impl Component {
    pub const ALL: [Self; 6] =
        [Self::Etcd, Self::ApiServer, Self::ControllerManager, Self::Webhook, Self::Scheduler, Self::Agent];

    pub fn name(self) -> &'static str {
        match self {
            Self::Etcd => "etcd",
            Self::ApiServer => "apiserver",
            Self::ControllerManager => "controller-manager",
            Self::Webhook => "webhook",
            Self::Scheduler => "scheduler",
            Self::Agent => "agent",
        }
    }

    /// Where the spec holds this component's options.
    pub fn field(self) -> String {
        match self {
            Self::ApiServer => "spec.apiServer".into(),
            Self::ControllerManager => "spec.controllerManager".into(),
            _ => format!("spec.{}", self.name()),
        }
    }

    /// Whether it is a subcommand of `pennant`, as opposed to a stock program.
    pub fn is_pennant(self) -> bool {
        matches!(self, Self::Webhook | Self::Scheduler | Self::Agent)
    }

    pub fn workload_kind(self) -> &'static str {
        if self == Self::Etcd { "StatefulSet" } else { "Deployment" }
    }

    /// Who the component is to the hub.
    pub fn hub_user(self) -> String {
        match self {
            // Kubernetes binds its own roles to this name.
            Self::ControllerManager => "system:kube-controller-manager".into(),
            _ => format!("system:pennant:{}", self.name()),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Install {
    pub name: String,
    pub namespace: String,
    pub uid: String,
    pub spec: PennantSpec,
}

impl From<&Pennant> for Install {
    fn from(pennant: &Pennant) -> Self {
        Self {
            name: pennant.name_any(),
            namespace: pennant.namespace().unwrap_or_default(),
            uid: pennant.uid().unwrap_or_default(),
            spec: pennant.spec.clone(),
        }
    }
}

impl Install {
    pub fn manages_hub(&self) -> bool {
        self.spec.external_hub.is_none() && self.spec.member.is_none()
    }

    pub fn deploys(&self, component: Component) -> bool {
        match component {
            Component::Agent => true,
            Component::Scheduler | Component::Webhook => self.spec.member.is_none(),
            Component::ApiServer | Component::ControllerManager => self.manages_hub(),
            Component::Etcd => self.manages_hub() && self.external_etcd().is_none(),
        }
    }

    pub fn components(&self) -> impl Iterator<Item = Component> {
        Component::ALL.into_iter().filter(|&component| self.deploys(component))
    }

    pub fn own_options(&self, component: Component) -> Option<&PodOptions> {
        match component {
            Component::Etcd => self.spec.etcd.as_ref().map(|etcd| &etcd.pod),
            Component::ApiServer => self.spec.api_server.as_ref().map(|server| &server.pod),
            Component::ControllerManager => self.spec.controller_manager.as_ref(),
            Component::Webhook => self.spec.webhook.as_ref(),
            Component::Scheduler => self.spec.scheduler.as_ref(),
            Component::Agent => self.spec.agent.as_ref(),
        }
    }

    pub fn external_etcd(&self) -> Option<&ExternalEtcd> {
        self.spec.etcd.as_ref()?.external.as_ref()
    }

    /// Tells installs apart in metrics.
    pub fn id(&self) -> String {
        format!("{}/{}", self.namespace, self.name)
    }

    pub fn name_of(&self, component: Component) -> String {
        format!("{}-{}", self.name, component.name())
    }

    pub fn credentials_secret(&self, component: Component) -> String {
        format!("{}-credentials", self.name_of(component))
    }

    /// A Pull agent writes this one itself. It has no owner, so a reinstall resumes the registration.
    pub fn certificate_secret(&self) -> String {
        format!("{}-certificate", self.name_of(Component::Agent))
    }

    pub fn bootstrap(&self) -> Option<&Bootstrap> {
        self.spec.member.as_ref()?.hub.bootstrap.as_ref()
    }

    pub fn keys_secret(&self) -> String {
        format!("{}-keys", self.name)
    }

    pub fn admin_secret(&self) -> String {
        format!("{}-admin-kubeconfig", self.name)
    }

    /// Ends in `.svc`, which resolves whatever the cluster's domain is.
    pub fn service_host(&self, component: Component) -> String {
        format!("{}.{}.svc", self.name_of(component), self.namespace)
    }

    pub fn service_url(&self, component: Component) -> String {
        format!("https://{}", self.service_host(component))
    }

    /// The pod name and DNS name of each etcd member.
    pub fn etcd_members(&self) -> Vec<(String, String)> {
        let count = self.own_options(Component::Etcd).and_then(|options| options.replicas).unwrap_or(1);
        let pods = (0..count).map(|ordinal| format!("{}-{ordinal}", self.name_of(Component::Etcd)));
        pods.map(|pod| (pod.clone(), format!("{pod}.{}", self.service_host(Component::Etcd)))).collect()
    }

    /// Where people and Pull members reach a managed hub.
    pub fn public_hub_url(&self) -> String {
        let chosen = self.spec.api_server.as_ref().and_then(|server| server.url.clone());
        chosen.unwrap_or_else(|| self.service_url(Component::ApiServer))
    }

    /// Where the hub reaches the webhook.
    pub fn webhook_url(&self) -> String {
        let chosen = self.spec.external_hub.as_ref().and_then(|hub| hub.webhook_url.clone());
        chosen.unwrap_or_else(|| self.service_url(Component::Webhook))
    }

    /// Selectors are immutable, so these three labels are for ever.
    pub fn selector(&self, component: Component) -> Labels {
        let mut labels = self.labels();
        labels.remove(INSTALL_LABEL);
        labels.insert(COMPONENT_LABEL.into(), component.name().into());
        labels
    }

    pub fn labels(&self) -> Labels {
        [("app.kubernetes.io/name", "pennant"), ("app.kubernetes.io/instance", &self.name), (INSTALL_LABEL, &self.name)]
            .into_iter()
            .map(|(key, value)| (key.into(), value.into()))
            .collect()
    }

    pub fn component_labels(&self, component: Component) -> Labels {
        self.labels().into_iter().chain(self.selector(component)).collect()
    }

    /// Metadata for an object that goes when the resource does.
    pub fn metadata(&self, name: &str, labels: Labels) -> Value {
        json!({
            "name": name,
            "namespace": self.namespace,
            "labels": labels,
            "ownerReferences": [{
                "apiVersion": Pennant::api_version(&()), "kind": Pennant::kind(&()),
                "name": self.name, "uid": self.uid, "controller": true,
            }],
        })
    }

    #[cfg(test)]
    pub fn example(spec: Value) -> Self {
        let spec = serde_json::from_value(spec).unwrap();
        Self { name: "main".into(), namespace: "pennant".into(), uid: "1".into(), spec }
    }
}
