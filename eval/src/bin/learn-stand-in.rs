//! The stand-in for Learn as a process, for scripts. It prints its URL, and serves until its input is
//! closed, so that it cannot outlive the script. `eval::stand_in::script` says how to drive it.

use std::io;

fn main() -> io::Result<()> {
    println!("{}", eval::stand_in::script::start()?);
    io::copy(&mut io::stdin(), &mut io::sink())?;
    Ok(())
}
