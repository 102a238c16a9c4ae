//! The stand-in as another process drives it, over HTTP on the stand-in's own port.
//!
//! ```text
//! POST /_stand-in/script      replaces the script with the body
//! POST /_stand-in/requests    lists the requests since `forget`
//! POST /_stand-in/forget
//! POST /_stand-in/injected    counts the requests that got each fault
//! ```
//!
//! Every field of a script is optional. What it does not cover is answered from the stand-in's pages.
//!
//! ```text
//! {
//!   "replies": { "/en-us/dotnet/a": { "status": 200, "headers": [["content-type", "text/markdown"]], "body": "# A" } },
//!   "redirect_to": "https://localhost:8443",
//!   "faults": { "500": 0.01, "cut": 0.01 },
//!   "seed": 1
//! }
//! ```

use super::fault::Fault;
use super::filter::Mode;
use super::routes;
use crate::web::{self, Connection, Reply, Seen};
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::sync::Mutex;

const CONTROL: &str = "/_stand-in/";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Script {
    /// By path, whatever the query.
    replies: HashMap<String, Reply>,
    /// An origin to which every request is redirected, with its target.
    redirect_to: Option<String>,
    /// Each fault's chance for a request, from 0 to 1.
    faults: BTreeMap<Fault, f64>,
    seed: u64,
}

impl Script {
    fn reply(&self, request: &Seen) -> Reply {
        if let Some(origin) = &self.redirect_to {
            return Reply::redirect(format!("{origin}{}", request.target));
        }
        match self.replies.get(request.path()) {
            Some(reply) => reply.clone(),
            None => routes::answer(request, Mode::Honour),
        }
    }

    /// The fault that a random number from 0 to 1 stands for.
    fn fault(&self, mut draw: f64) -> Fault {
        for (&fault, &chance) in &self.faults {
            if draw < chance {
                return fault;
            }
            draw -= chance;
        }
        Fault::None
    }
}

#[derive(Default)]
struct State {
    script: Script,
    random: fastrand::Rng,
    seen: Vec<Seen>,
    injected: BTreeMap<Fault, u64>,
}

impl State {
    fn control(&mut self, command: &str, body: &str) -> Reply {
        let result = match command {
            "script" => match serde_json::from_str::<Script>(body) {
                Ok(script) => {
                    self.random.seed(script.seed);
                    self.script = script;
                    Value::Null
                }
                Err(error) => return Reply::new(400, "text/plain", error),
            },
            "requests" => json!(self.seen),
            "forget" => {
                self.seen.clear();
                Value::Null
            }
            "injected" => json!(self.injected),
            _ => return Reply::new(404, "text/plain", "no such command"),
        };
        Reply::new(200, "application/json", result)
    }

    /// Records a request, and draws its fault.
    fn admit(&mut self, request: &Seen) -> Fault {
        let fault = self.script.fault(self.random.f64());
        *self.injected.entry(fault).or_default() += 1;
        self.seen.push(request.clone());
        fault
    }
}

/// Starts a stand-in with an empty script, and returns its URL.
pub fn start() -> io::Result<String> {
    let state = Mutex::new(State::default());
    web::listen(move |request, stream| {
        let mut state = state.lock().expect("no holder panics");
        if let Some(command) = request.path().strip_prefix(CONTROL) {
            stream.write_all(&state.control(command, &request.body).to_bytes())?;
            return Ok(Connection::KeepOpen);
        }
        let fault = state.admit(request);
        let reply = state.script.reply(request);
        // A slow or stalled reply must not hold up the others.
        drop(state);
        fault.send(&reply, request, stream)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn faults_share_the_draws_by_their_chances() {
        let script: Script =
            serde_json::from_str(r#"{"faults":{"500":0.25,"sign-in":0.25}}"#).unwrap();
        assert_eq!(script.fault(0.1), Fault::ServerError);
        assert_eq!(script.fault(0.3), Fault::SignIn);
        assert_eq!(script.fault(0.5), Fault::None);
    }

    #[test]
    fn a_misspelt_script_is_refused() {
        for script in [r#"{"fault":{}}"#, r#"{"faults":{"404":1}}"#, ""] {
            assert_eq!(
                State::default().control("script", script).status,
                400,
                "{script}"
            );
        }
    }

    #[test]
    fn a_script_is_served_and_only_other_requests_are_recorded() {
        let url = start().unwrap();
        let client = web::client(&url).unwrap();
        let get = |target: &str| client.get(format!("{url}{target}")).send().unwrap();
        let control = |command: &str, body: &'static str| -> Value {
            let request = client.post(format!("{url}{CONTROL}{command}")).body(body);
            serde_json::from_str(&request.send().unwrap().text().unwrap()).unwrap()
        };

        control(
            "script",
            r#"{"replies":{"/a":{"status":200,"headers":[],"body":"A"}}}"#,
        );
        assert_eq!(get("/a?b").text().unwrap(), "A");
        control("script", r#"{"redirect_to":"http://127.0.0.1"}"#);
        assert_eq!(get("/a?b").headers()["location"], "http://127.0.0.1/a?b");
        control("script", r#"{"faults":{"429":1}}"#);
        assert_eq!(get("/c").status(), 429);

        assert_eq!(control("injected", ""), json!({ "none": 2, "429": 1 }));
        assert_eq!(control("requests", "")[2]["target"], "/c");
        control("forget", "");
        assert_eq!(control("requests", ""), json!([]));
    }
}
