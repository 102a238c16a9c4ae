//! Reads a message or a batch, refuses what is malformed, and passes each request to its method.

use super::methods::Handler;
use super::revision;
use crate::audit::Outcome;
use crate::context::Context;
use crate::exchange::Response;
use crate::json;
use crate::jsonrpc::{INVALID_REQUEST, Message, PARSE_ERROR, error};
use crate::service::Service;
use serde_json::Value;
use serde_json::value::RawValue;

const MAX_BATCH: usize = 32;
/// The status for a message that asks for no reply.
const ACCEPTED: u16 = 202;

/// Answers the body of a request, or a line of stdio.
pub fn answer(service: &Service, context: &Context, body: &[u8]) -> Response {
    match json::parse(body) {
        Ok(Value::Array(batch)) => answer_batch(service, context, batch, body),
        Ok(message) => answer_one(service, context, message, body),
        Err(cause) => {
            let advice = format!("The message is not valid JSON: {cause}.");
            malformed(service, context, error(None, PARSE_ERROR, &advice))
        }
    }
}

fn answer_batch(service: &Service, context: &Context, batch: Vec<Value>, body: &[u8]) -> Response {
    let refuse = |advice: &str| malformed(service, context, error(None, INVALID_REQUEST, advice));
    if !revision::may_batch(context, &batch) {
        return refuse("These messages cannot be sent in a batch.");
    }
    if !(1..=MAX_BATCH).contains(&batch.len()) {
        return refuse(&format!("A batch holds 1 to {MAX_BATCH} messages."));
    }
    let texts: Vec<&RawValue> = serde_json::from_slice(json::without_byte_order_mark(body))
        .expect("the batch has been read as an array");
    let mut replies = Vec::new();
    for (message, text) in batch.into_iter().zip(texts) {
        let body = answer_one(service, context, message, text.get().as_bytes()).body;
        if !body.is_empty() {
            let text = String::from_utf8(body).expect("a reply is UTF-8");
            replies.push(RawValue::from_string(text).expect("a reply is JSON"));
        }
    }
    if replies.is_empty() {
        return Response::empty(ACCEPTED);
    }
    Response::json(
        200,
        serde_json::to_vec(&replies).expect("each reply is JSON"),
    )
}

/// `text` is what `message` was read from.
fn answer_one(service: &Service, context: &Context, mut message: Value, text: &[u8]) -> Response {
    let params = message
        .get_mut("params")
        .map(Value::take)
        .unwrap_or_default();
    let answered = match Message::classify(&message) {
        Message::Request { id, method } => {
            let era = revision::check_request(context, id, method, &params);
            era.map(|era| {
                let handler = Handler {
                    service,
                    context,
                    id,
                    era,
                    text,
                };
                handler.handle(method, params)
            })
        }
        Message::Notification => {
            revision::check_notification(context).map(|()| Response::empty(ACCEPTED))
        }
        Message::StrayReply => Ok(Response::empty(ACCEPTED)),
        Message::Invalid { id } => {
            let advice =
                "A request needs `\"jsonrpc\": \"2.0\"`, a `method`, and a string or integer `id`.";
            Err(error(id, INVALID_REQUEST, advice))
        }
    };
    answered.unwrap_or_else(|reply| malformed(service, context, reply))
}

fn malformed(service: &Service, context: &Context, reply: Value) -> Response {
    service.audit_refusal(context, Outcome::Malformed);
    Response::json(400, reply.to_string())
}
