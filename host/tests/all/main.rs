//! Tests through the real binary and the real component, on loopback only.

mod api;
mod authors_api;
mod commands;
mod failing_learn;
mod fetch;
mod formats;
mod gateway;
mod layouts;
mod learn;
mod library;
mod lookup;
mod openapi;
mod passages;
mod privacy;
mod protocol;
mod rendering;
mod shared_data;
mod support;
mod workspace;
