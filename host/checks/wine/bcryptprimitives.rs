//! The one Windows function that Rust's standard library imports and Wine 8 lacks.
//!
//! `.ci/full windows` builds this into its own Wine prefix. It is no part of a release.

#![no_std]

#[link(name = "advapi32")]
unsafe extern "system" {
    #[link_name = "SystemFunction036"]
    fn fill_with_random(buffer: *mut u8, length: u32) -> u8;
}

/// Fills a buffer with random bytes, and returns 1 if it did.
///
/// # Safety
///
/// `buffer` must have room for `length` bytes.
#[unsafe(export_name = "ProcessPrng")]
pub unsafe extern "system" fn process_prng(buffer: *mut u8, length: usize) -> i32 {
    let Ok(length) = u32::try_from(length) else {
        return 0;
    };
    // SAFETY: the caller vouches for the buffer.
    i32::from(unsafe { fill_with_random(buffer, length) })
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
