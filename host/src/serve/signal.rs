//! Hears the system ask the process to stop.

use anyhow::Result;

/// Ends when the process is asked to stop. It listens from the moment that it is made.
pub fn stop_signal() -> Result<impl Future<Output = ()>> {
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

    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}
