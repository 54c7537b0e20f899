//! A Pull agent with no operator beside it, as `pennantctl register` deploys it. Its objects are the operator's.

use anyhow::{Context, ensure};
use kube::api::DeleteParams;
use pennant_crds::operator::{Bootstrap, Member, MemberCluster, MemberHub, PennantSpec, PodOptions, SecretRef};
use pennant_enrollment::{Enrollment, Store};
use pennant_runtime::description::Description;
use pennant_runtime::object::ObjectKey;
use pennant_runtime::server::{Error, Server};
use serde_json::{Value, json};

use crate::apply::{Address, Applier, resource};
use crate::drift::stamped;
use crate::install::{Component, Install};
use crate::render::{self, Facts};

const RBAC: &str = "rbac.authorization.k8s.io";

/// The agent's place in a member.
pub struct Site {
    member: Server,
    install: Install,
    pub is_deployed: bool,
}

impl Site {
    /// Fails if an operator runs an agent of this name there.
    pub async fn open(member: &Server, namespace: &str) -> anyhow::Result<Self> {
        let (name, spec) = ("pennant-pull".to_owned(), PennantSpec::default());
        let install = Install { name, namespace: namespace.to_owned(), uid: String::new(), spec };
        let mut site = Self { member: member.clone(), install, is_deployed: false };
        let address = site.address("apps/v1", "Deployment");
        let live = member.call(address.get(&member.client())).await.context("cannot use the member")?;
        site.is_deployed = live.is_some();
        ensure!(
            live.is_none_or(|live| live["metadata"]["ownerReferences"].is_null()),
            "{address} in {namespace} belongs to a Pennant resource; edit or delete that instead"
        );
        Ok(site)
    }

    pub fn deployment(&self) -> ObjectKey {
        ObjectKey::new(&self.install.namespace, &self.install.name_of(Component::Agent))
    }

    pub fn store(&self) -> Store {
        let key = ObjectKey::new(&self.install.namespace, &self.install.certificate_secret());
        Store { member: self.member.clone(), key }
    }

    pub async fn provide_namespace(&self) -> anyhow::Result<()> {
        let (kind, key) = (resource("v1", "Namespace"), ObjectKey::new("", &self.install.namespace));
        match self.member.object(&kind, &key).create(&json!({"metadata": {"name": key.name}})).await {
            Err(error) if !error.is_conflict() => {
                Err(error).with_context(|| format!("cannot create the namespace {key}"))
            }
            _ => Ok(()),
        }
    }

    /// Writes only what differs.
    pub async fn deploy(
        &self,
        enrollment: &Enrollment,
        description: Description,
        image: &str,
        options: PodOptions,
    ) -> anyhow::Result<()> {
        let account = self.install.name_of(Component::Agent);
        let bootstrap = Bootstrap {
            url: enrollment.hub.to_string(),
            ca_cert_hash: enrollment.ca_hash.to_string(),
            // Nothing creates it: the agent starts with its certificate, and the token stays out of the member.
            token_secret_ref: SecretRef { name: format!("{account}-token") },
        };
        let Description { labels, annotations, topology } = description;
        let (name, provider, region, zones) =
            (enrollment.cluster.clone(), topology.provider, topology.region, topology.zones);
        let member = Member {
            hub: MemberHub { bootstrap: Some(bootstrap), kubeconfig_secret_ref: None },
            cluster: MemberCluster { name, labels, annotations, provider, region, zones },
        };
        let spec = PennantSpec { member: Some(member), agent: Some(options), ..PennantSpec::default() };
        let facts = Facts { default_image: image.to_owned(), ..Facts::default() };
        let mut objects = render::objects(&Install { spec, ..self.install.clone() }, &facts)?;
        objects.retain(|object| self.addresses().contains(&Address::of(object)));
        let binding = json!({
            "apiVersion": format!("{RBAC}/v1"),
            "kind": "ClusterRoleBinding",
            "metadata": {"name": self.binding().name, "labels": self.install.labels()},
            "roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": "cluster-admin"},
            "subjects": [{"kind": "ServiceAccount", "name": account, "namespace": self.install.namespace}],
        });
        for mut object in [binding].into_iter().chain(objects) {
            if let Value::Object(metadata) = &mut object["metadata"] {
                metadata.remove("ownerReferences");
            }
            let (client, address, object) = (self.member.client(), Address::of(&object), stamped(object));
            let write = async { Applier::default().apply(&client, address.get(&client).await?, &object).await };
            self.member.call(write).await.with_context(|| format!("cannot apply {address} in the member"))?;
        }
        Ok(())
    }

    /// Deletes what [`Site::deploy`] made. The namespace stays, as it may hold more.
    pub async fn remove(&self) -> anyhow::Result<()> {
        for address in self.addresses() {
            let api = address.api(&self.member.client());
            match self.member.call(api.delete(&address.name, &DeleteParams::background())).await {
                Err(Error::Refused(status)) if status.is_not_found() => {}
                other => drop(other.with_context(|| format!("cannot delete {address} in the member"))?),
            }
        }
        Ok(())
    }

    fn addresses(&self) -> [Address; 4] {
        [
            self.address("apps/v1", "Deployment"),
            self.address("policy/v1", "PodDisruptionBudget"),
            self.address("v1", "ServiceAccount"),
            self.binding(),
        ]
    }

    fn address(&self, api_version: &str, kind: &str) -> Address {
        let (namespace, name) = (Some(self.install.namespace.clone()), self.install.name_of(Component::Agent));
        Address { resource: resource(api_version, kind), namespace, name }
    }

    fn binding(&self) -> Address {
        let name = format!("{}:{}", self.install.name_of(Component::Agent), self.install.namespace);
        Address { resource: resource(&format!("{RBAC}/v1"), "ClusterRoleBinding"), namespace: None, name }
    }
}
