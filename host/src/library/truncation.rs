//! Keeps the process alive when a file that it has mapped is cut short, as `cp` does to the file that it
//! replaces.
//!
//! On Unix, reading past the new end raises SIGBUS. The handler here puts zeros in the place of that map and
//! marks it, so the read finishes, and whoever made it can see that its result is worthless. Windows refuses to
//! cut a mapped file, so there no map is ever marked.
//!
//! Reading the files into memory would be simpler, but would cost every process its own copy of the library.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize, compiler_fence};

/// A signal handler may not lock or allocate, so the maps are listed in a table of fixed size.
const MAX_MAPS: usize = 16_384;

static SLOTS: [Slot; MAX_MAPS] = [const { Slot::free() }; MAX_MAPS];

/// Where one map is. The slot is free while `start` is 0.
struct Slot {
    start: AtomicUsize,
    len: AtomicUsize,
    is_cut: AtomicBool,
}

impl Slot {
    const fn free() -> Self {
        Self {
            start: AtomicUsize::new(0),
            len: AtomicUsize::new(0),
            is_cut: AtomicBool::new(false),
        }
    }

    fn claim(&self, start: usize) -> bool {
        self.start
            .compare_exchange(0, start, SeqCst, SeqCst)
            .is_ok()
    }
}

/// Guards one map for as long as it lives.
pub struct Guard(&'static Slot);

impl Guard {
    /// `None` if too many maps are guarded already.
    ///
    /// # Safety
    ///
    /// `map` must be the whole of a file's map, and the guard must be dropped before that is unmapped.
    pub unsafe fn new(map: &[u8]) -> Option<Self> {
        #[cfg(unix)]
        handler::install();
        let start = map.as_ptr().addr();
        let slot = SLOTS.iter().find(|slot| slot.claim(start))?;
        slot.is_cut.store(false, SeqCst);
        slot.len.store(map.len(), SeqCst);
        Some(Self(slot))
    }

    /// Whether a read has met the end of the file. From then on the map holds only zeros.
    pub fn is_cut(&self) -> bool {
        // The handler runs inside a read of the map, so no such read may be moved past this.
        compiler_fence(SeqCst);
        self.0.is_cut.load(SeqCst)
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        self.0.len.store(0, SeqCst);
        self.0.start.store(0, SeqCst);
    }
}

#[cfg(unix)]
mod handler {
    use super::{SLOTS, Slot};
    use libc::{c_int, c_void, siginfo_t};
    use std::sync::OnceLock;
    use std::sync::atomic::Ordering::SeqCst;
    use std::{mem, ptr};

    type Handler = extern "C" fn(c_int, *mut siginfo_t, *mut c_void);

    static PREVIOUS: OnceLock<libc::sigaction> = OnceLock::new();

    pub fn install() {
        PREVIOUS.get_or_init(|| {
            let handler: Handler = on_bus_error;
            // SAFETY: all zeros is a valid `sigaction`, and the handler has the form that `SA_SIGINFO` asks for.
            unsafe {
                let mut action: libc::sigaction = mem::zeroed();
                let mut previous: libc::sigaction = mem::zeroed();
                action.sa_sigaction = handler as usize;
                action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
                libc::sigaction(libc::SIGBUS, &action, &mut previous);
                previous
            }
        });
    }

    /// When this returns, the read that failed is made again.
    extern "C" fn on_bus_error(signal: c_int, info: *mut siginfo_t, _: *mut c_void) {
        // SAFETY: the system passes a valid `info`, which for this signal holds an address.
        let address = unsafe { (*info).si_addr() }.addr();
        if SLOTS.iter().any(|slot| blank_if_it_holds(slot, address)) {
            return;
        }
        // The fault is in no map of ours, so it goes to whoever would have had it.
        if let Some(previous) = PREVIOUS.get() {
            // SAFETY: this puts back an action that the system gave us.
            unsafe { libc::sigaction(signal, previous, ptr::null_mut()) };
        }
    }

    fn blank_if_it_holds(slot: &Slot, address: usize) -> bool {
        let start = slot.start.load(SeqCst);
        let len = slot.len.load(SeqCst);
        // Another thread may have given the slot to a new map between the two reads.
        let is_steady = start == slot.start.load(SeqCst);
        if !is_steady || !(start..start + len).contains(&address) {
            return false;
        }
        slot.is_cut.store(true, SeqCst);
        let place: *mut c_void = ptr::without_provenance_mut(start);
        let flags = libc::MAP_FIXED | libc::MAP_PRIVATE | libc::MAP_ANON;
        // SAFETY: the range is exactly one guarded map, which the thread that faulted is borrowing, so it
        // cannot be unmapped meanwhile. `mmap` is a bare system call, and takes no lock.
        let mapped = unsafe { libc::mmap(place, len, libc::PROT_READ, flags, -1, 0) };
        mapped != libc::MAP_FAILED
    }
}
