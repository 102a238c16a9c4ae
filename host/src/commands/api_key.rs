//! `api-key`: makes a key, and prints the configuration that admits it.

use crate::terminal;
use crate::util::random;
use anyhow::Result;

const KEY_BYTES: usize = 24;

/// Prints a new key for the caller with this name and these roles. All that it prints is valid TOML.
pub fn run(name: &str, roles: &[String]) -> Result<()> {
    let key = format!("ddk_{}", mcp::hex(&random::<KEY_BYTES>()));
    let hash = mcp::digest(key.as_bytes());
    let name = toml::Value::from(name);
    let roles = toml::Value::from(roles.to_vec());
    terminal::print(format_args!(
        "# Give the caller this key, which is stored nowhere: {key}\n\
         # Add only what follows to the configuration file.\n\
         [[auth.keys]]\n\
         name = {name}\n\
         hash = \"{hash}\"\n\
         roles = {roles}"
    ))?;
    Ok(())
}
