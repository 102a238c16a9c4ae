//! Points both versions of `getrandom` at `wasi:random`.

use wasi::random::random;

fn fill_random(bytes: &mut [u8]) -> Result<(), getrandom_02::Error> {
    bytes.copy_from_slice(&random::get_random_bytes(bytes.len() as u64));
    Ok(())
}
getrandom_02::register_custom_getrandom!(fill_random);

/// The hook that `getrandom_backend="custom"` calls.
#[unsafe(no_mangle)]
unsafe extern "Rust" fn __getrandom_v03_custom(
    start: *mut u8,
    len: usize,
) -> Result<(), getrandom::Error> {
    let bytes = random::get_random_bytes(len as u64);
    // SAFETY: getrandom passes a buffer of `len` bytes, and no more than that are copied.
    unsafe { start.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len().min(len)) };
    Ok(())
}
