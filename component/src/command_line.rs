//! The `command-line` interface, which only our host calls.

use crate::exports::dotnet_docs::server::command_line::{
    Answer, Failure, Guest, LearnOutcome, Trial,
};
use crate::{Component, typed};
use docs::{Note, Origin};
use interface::tools::{SearchArguments, ToolCall};

impl Guest for Component {
    fn ask(call: String, explain: bool) -> Result<Answer, Failure> {
        let call: ToolCall = serde_json::from_str(&call)
            .map_err(|error| Failure::Invalid(format!("The call is not valid: {error}.")))?;
        match call {
            ToolCall::Search(arguments) => typed::search(&arguments, explain).map(Answer::Results),
            ToolCall::Fetch(arguments) => typed::fetch(&arguments).map(Answer::Page),
            ToolCall::Lookup(arguments) => typed::lookup(&arguments).map(Answer::Page),
            ToolCall::Compare(arguments) => typed::compare(&arguments).map(Answer::Page),
            ToolCall::Samples(arguments) => typed::samples(&arguments).map(Answer::Samples),
        }
    }

    fn trial_search(query: String) -> Result<Trial, Failure> {
        let arguments = SearchArguments {
            query,
            ..SearchArguments::default()
        };
        let found = typed::as_owner(|tools| tools.search(&arguments))?;
        Ok(Trial {
            has_hits: !found.results.is_empty(),
            learn: learn_outcome(&found),
        })
    }
}

fn learn_outcome(found: &docs::Results) -> LearnOutcome {
    if found.results.iter().any(|hit| hit.source == Origin::Learn) {
        return LearnOutcome::Answered;
    }
    let mut notes = found.notes.iter();
    match notes.find(|note| matches!(note, Note::LearnFailed(_))) {
        Some(note) => LearnOutcome::Failed(note.to_string()),
        None => LearnOutcome::NoPages,
    }
}
