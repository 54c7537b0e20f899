//! Metrics about installs. They are read from each status at scrape time, so a deleted install leaves no series.

use std::sync::{Arc, Weak};

use kube::runtime::reflector::Store;
use parking_lot::Mutex;
use pennant_crds::operator::Pennant;
use prometheus::core::{Collector, Desc};
use prometheus::proto::MetricFamily;
use prometheus::{IntGaugeVec, Opts};

use crate::install::Install;

#[derive(Clone)]
pub struct InstallMetrics {
    /// Empty on a standby. The lock also keeps two scrapes from resetting each other's gauges.
    installs: Arc<Mutex<Weak<Store<Pennant>>>>,
    ready: IntGaugeVec,
    expiry: IntGaugeVec,
    renewal: IntGaugeVec,
}

impl InstallMetrics {
    pub fn register() -> prometheus::Result<Self> {
        let by_certificate = |name, help| IntGaugeVec::new(Opts::new(name, help), &["install", "certificate"]);
        let metrics = Self {
            installs: Arc::default(),
            ready: IntGaugeVec::new(Opts::new("pennant_install_ready", "1 if the install is Ready."), &["install"])?,
            expiry: by_certificate("pennant_certificate_expiration_timestamp_seconds", "When a certificate expires.")?,
            renewal: by_certificate(
                "pennant_certificate_renewal_timestamp_seconds",
                "When a certificate is due for renewal.",
            )?,
        };
        prometheus::register(Box::new(metrics.clone()))?;
        Ok(metrics)
    }

    /// Reports on `installs` for as long as the result is kept.
    pub fn report(&self, installs: Store<Pennant>) -> Arc<Store<Pennant>> {
        let installs = Arc::new(installs);
        *self.installs.lock() = Arc::downgrade(&installs);
        installs
    }

    fn gauges(&self) -> [&IntGaugeVec; 3] {
        [&self.ready, &self.expiry, &self.renewal]
    }
}

impl Collector for InstallMetrics {
    fn desc(&self) -> Vec<&Desc> {
        self.gauges().into_iter().flat_map(Collector::desc).collect()
    }

    fn collect(&self) -> Vec<MetricFamily> {
        let installs = self.installs.lock();
        self.gauges().into_iter().for_each(IntGaugeVec::reset);
        for pennant in installs.upgrade().iter().flat_map(|installs| installs.state()) {
            let (id, status) = (Install::from(&*pennant).id(), pennant.status.clone().unwrap_or_default());
            let ready =
                status.conditions.iter().any(|condition| condition.type_ == "Ready" && condition.status == "True");
            self.ready.with_label_values(&[&id]).set(ready.into());
            for certificate in &status.certificates {
                let labels = [&id, &certificate.name];
                self.expiry.with_label_values(&labels).set(certificate.not_after.0.as_second());
                if let Some(renew_at) = &certificate.renew_at {
                    self.renewal.with_label_values(&labels).set(renew_at.0.as_second());
                }
            }
        }
        self.gauges().into_iter().flat_map(Collector::collect).collect()
    }
}
