//! Tests through the real binary and the real component, on loopback only.

mod api;
mod commands;
mod failing_learn;
mod fetch;
mod formats;
mod gateway;
mod learn;
mod library;
mod openapi;
mod privacy;
mod protocol;
mod rendering;
mod shared_data;
mod support;
