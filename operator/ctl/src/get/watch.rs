//! Follows every listing at once. A cluster that goes away is named, and taken up again where it stopped.

use std::cell::RefCell;
use std::pin::pin;
use std::time::Duration;

use futures::future::try_join_all;
use futures::{AsyncBufReadExt, TryStreamExt};
use serde_json::Value;

use super::fetch::{Listing, Query, encoded, unpack};
use super::print::Printer;
use crate::output::{is_closed, warn};

const PAUSE: Duration = Duration::from_secs(1);

/// Ends only if there is nothing to follow, or nobody reads any more.
pub async fn follow(query: &Query<'_>, listings: &[Listing<'_>], printer: &mut Printer<'_>) {
    let printer = RefCell::new(printer);
    let one = async |listing: &Listing<'_>| {
        let (mut version, mut last_problem) = (listing.resource_version.clone(), None);
        while !is_closed() {
            let problem = once(query, listing, &mut version, &printer).await.err();
            let problem = problem.map(|error| listing.place.blame(error));
            if let Some(new) = problem.as_ref().filter(|_| problem != last_problem) {
                warn(format_args!("warning: {new}; trying again"));
            }
            last_problem = problem;
            tokio::time::sleep(PAUSE).await;
        }
        // Stops the others, which may be waiting for an event.
        Err::<(), _>(())
    };
    let _ = try_join_all(listings.iter().map(one)).await;
}

async fn once(
    query: &Query<'_>,
    listing: &Listing<'_>,
    version: &mut String,
    printer: &RefCell<&mut Printer<'_>>,
) -> anyhow::Result<()> {
    let (place, from) = (listing.place, format!("watch=true&resourceVersion={}", encoded(version)));
    let request = place.request(&query.selected(listing, &from), query.accept())?;
    let mut lines = pin!(place.in_time(place.client.request_stream(request)).await?.lines());
    while !is_closed()
        && let Some(line) = lines.try_next().await?
    {
        let mut event: Value = serde_json::from_str(&line)?;
        let object = event.get_mut("object").map(Value::take).unwrap_or_default();
        if event["type"] == "ERROR" {
            // From version 0, the next watch begins with all that there is.
            if object["code"] == 410 {
                *version = "0".into();
            }
            anyhow::bail!("{}", object["message"].as_str().unwrap_or("the watch failed"));
        }
        for item in unpack(object).1 {
            item.object["metadata"]["resourceVersion"].as_str().unwrap_or_default().clone_into(version);
            printer.borrow_mut().event(event["type"].as_str().unwrap_or_default(), listing, &item)?;
        }
    }
    Ok(())
}
