//! `--http`: MCP over HTTP. The routes are the component's; this accepts connections and keeps any one client
//! from starving the others.

mod connections;
mod handler;
mod socket;

use super::http1;
use super::service::Service;
use super::signal::stop_signal;
use crate::feed;
use crate::options::Config;
use crate::terminal;
use crate::usage::Usage;
use anyhow::{Context, Result, ensure};
use handler::Handler;
use hyper_util::server::graceful::GracefulShutdown;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

/// How long a slow client has to read its reply, once the server is stopping and every call has ended.
const SLOW_CLIENT_GRACE: Duration = Duration::from_secs(2);
/// How much longer than one call may run the server has to stop.
const STOP_MARGIN: Duration = Duration::from_secs(10);

/// Serves at `address`, which may be a bare port, until the process is asked to stop.
pub async fn run(mut config: Config, address: &str) -> Result<()> {
    config.load_catalog()?;
    let address = resolve(address).await?;
    config.settings.server.loopback = address.ip().is_loopback();
    check_exposure(&config, address)?;
    feed::warn_if_exposed(&config)?;

    let service = Service::start(&config, config.public).await?;
    // A component that refuses its settings does so now, and not on the first request.
    service.runtime.tools().await?;
    let socket = http1::bind(address).await?;
    let stop = stop_signal(service.runtime.time_limit().saturating_add(STOP_MARGIN))?;
    let bound = socket.local_addr()?;
    terminal::note(format_args!("Listening on http://{bound}/mcp"));

    let handler = Arc::new(Handler::new(&config, service.clone()));
    let open = connections::accept_until(stop, socket, &handler).await;
    shut_down(open, &handler).await;
    service.runtime.gate.flush().await;
    Ok(())
}

async fn resolve(address: &str) -> Result<SocketAddr> {
    let with_host = with_default_host(address);
    let found = tokio::net::lookup_host(&with_host).await;
    let first = found.ok().and_then(|mut addresses| addresses.next());
    first.with_context(|| Usage(format!("`{address}` is not an address like 127.0.0.1:8080")))
}

/// A bare port is on loopback.
fn with_default_host(address: &str) -> String {
    let port = address.trim_start_matches(':');
    if port.parse::<u16>().is_ok() {
        format!("127.0.0.1:{port}")
    } else {
        address.to_owned()
    }
}

/// Refuses to serve other machines with no authentication, unless `--public` says to.
fn check_exposure(config: &Config, address: SocketAddr) -> Result<()> {
    let server = &config.settings.server;
    if server.auth.is_on() || config.public {
        return Ok(());
    }
    ensure!(
        server.loopback,
        Usage(format!(
            "anyone who can reach {address} could use this server; configure authentication, or pass --public"
        ))
    );
    // A public URL means that a proxy brings other machines' requests to loopback.
    ensure!(
        server.public_url.is_none(),
        Usage(
            "`public_url` opens this server to other machines; configure authentication, or pass --public"
                .into()
        )
    );
    Ok(())
}

/// Finishes every call, but waits only a little for a client that is merely slow.
async fn shut_down(open: GracefulShutdown, handler: &Handler) {
    let grace_ended = async {
        handler.wait_until_idle().await;
        tokio::time::sleep(SLOW_CLIENT_GRACE).await;
    };
    tokio::select! {
        () = open.shutdown() => {}
        () = grace_ended => {}
    }
    // A call may outlive its connection.
    handler.wait_until_idle().await;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bare_port_is_on_loopback() {
        let cases = [
            ("8080", "127.0.0.1:8080"),
            (":8080", "127.0.0.1:8080"),
            ("[::1]:8080", "[::1]:8080"),
            ("99999", "99999"),
        ];
        for (address, expected) in cases {
            assert_eq!(with_default_host(address), expected);
        }
    }
}
