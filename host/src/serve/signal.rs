//! Hears the system ask the process to stop, and ends the process if stopping takes too long.
//!
//! A client that has stopped reading can block every one of tokio's workers, and with them its signals and
//! timers. So this listens on a thread of its own.

use crate::terminal;
use anyhow::Result;
use std::io;
use std::sync::mpsc;
use std::time::Duration;
use tokio::sync::oneshot;

/// How long the last warning has to get out.
const WARNING_LIMIT: Duration = Duration::from_millis(100);

/// Ends when the process is asked to stop. It listens from the moment that it is made. The process then has
/// `grace` to end by itself, which Ctrl+C cuts short.
pub fn stop_signal(grace: Duration) -> Result<impl Future<Output = ()>> {
    let (report_start, start) = mpsc::channel();
    let (report_stop, stop) = oneshot::channel();
    std::thread::spawn(move || {
        if let Err(error) = watch(grace, &report_start, report_stop) {
            let _ = report_start.send(Err(error));
        }
    });
    start.recv()??;
    Ok(async move {
        let _ = stop.await;
    })
}

/// Returns only if it cannot listen.
fn watch(
    grace: Duration,
    report_start: &mpsc::Sender<io::Result<()>>,
    report_stop: oneshot::Sender<()>,
) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    runtime.block_on(wait_out_grace(grace, report_start, report_stop))?;
    // Stderr may be blocked too.
    std::thread::spawn(|| terminal::warn(format_args!("stopped before every reply was delivered")));
    std::thread::sleep(WARNING_LIMIT);
    std::process::exit(0)
}

async fn wait_out_grace(
    grace: Duration,
    report_start: &mpsc::Sender<io::Result<()>>,
    report_stop: oneshot::Sender<()>,
) -> io::Result<()> {
    #[cfg(unix)]
    use tokio::signal::unix::{SignalKind, signal};
    #[cfg(unix)]
    let mut terminate = signal(SignalKind::terminate())?;
    #[cfg(unix)]
    let mut interrupt = signal(SignalKind::interrupt())?;

    #[cfg(windows)]
    let mut terminate = tokio::signal::windows::ctrl_close()?;
    #[cfg(windows)]
    let mut interrupt = tokio::signal::windows::ctrl_c()?;

    let _ = report_start.send(Ok(()));
    tokio::select! {
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
    }
    let _ = report_stop.send(());
    let _ = tokio::time::timeout(grace, interrupt.recv()).await;
    Ok(())
}
