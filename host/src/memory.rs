//! The allocator of the host's own memory.

/// Reading assemblies makes millions of small strings, which the system's allocator is slow at. Huge pages are
/// off, since they would swell the memory of an idle server.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Gives the system back what indexing has freed. A thread returns memory only as it allocates, so an idle server
/// would keep hundreds of megabytes.
pub fn release_freed() {
    const AT_ONCE: bool = true;
    rayon::broadcast(|_| mimalloc::collect(AT_ONCE));
    mimalloc::collect(AT_ONCE);
}
