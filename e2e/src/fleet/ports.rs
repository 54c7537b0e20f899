//! Each fleet owns a block of ports, so fleets that start at the same moment never collide.
//!
//! The blocks lie below Linux's ephemeral range, so no outgoing connection takes a port while its process restarts.
//! `up` listens on a block's first port until the fleet's own processes hold the others.

use std::{net::TcpListener, ops::Range};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

const RANGE: Range<u16> = 20000..32700;
const BLOCK: u16 = 100;
const SPARE: Range<u16> = 20..50;
pub const MAX_MEMBERS: u16 = BLOCK - SPARE.end;

#[derive(Clone, Copy)]
pub enum Port {
    EtcdClients,
    EtcdPeers,
    Hub,
    Host,
    Webhook,
    WebhookMetrics,
    SchedulerMetrics,
    PushAgentMetrics,
    PullAgentMetrics,
    OperatorMetrics,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Ports(u16);

impl Ports {
    /// A block that is wholly free, and the listener that keeps it ours.
    pub fn claim() -> Result<(Self, TcpListener)> {
        let claim = |first: u16| {
            let held = listen(first)?;
            (first + 1..first + BLOCK).all(|port| listen(port).is_some()).then_some((Self(first), held))
        };
        let block = RANGE.step_by(BLOCK.into()).find_map(claim);
        block.with_context(|| format!("no {BLOCK} free ports in a row in {RANGE:?}; stop a fleet with `make down`"))
    }

    pub fn number(self, port: Port) -> u16 {
        self.0 + 1 + port as u16
    }

    pub fn address(self, port: Port) -> String {
        address(self.number(port))
    }

    /// The API server port of a member, counted from 1.
    pub fn member(self, number: u16) -> u16 {
        self.0 + SPARE.end + number - 1
    }

    pub fn spare(self) -> Result<String> {
        let port = SPARE.map(|offset| self.0 + offset).find(|port| listen(*port).is_some());
        port.map(address).context("the fleet's spare ports are all in use")
    }
}

pub fn address(port: u16) -> String {
    format!("127.0.0.1:{port}")
}

fn listen(port: u16) -> Option<TcpListener> {
    TcpListener::bind(address(port)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_is_not_given_out_while_it_is_claimed_or_in_use() {
        let (first, claim) = Ports::claim().unwrap();
        assert_ne!(Ports::claim().unwrap().0.0, first.0);
        let _etcd = listen(first.number(Port::EtcdClients)).unwrap();
        drop(claim);
        assert_ne!(Ports::claim().unwrap().0.0, first.0);
    }
}
