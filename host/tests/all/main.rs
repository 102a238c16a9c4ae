//! Tests through the real binary and the real component, on loopback only.

mod api;
mod api_search;
mod authors_api;
mod clients;
mod commands;
mod compare;
mod endings;
mod failing_learn;
mod feed;
mod fetch;
mod formats;
mod gateway;
mod languages;
mod layouts;
mod learn;
mod library;
mod lookup;
mod openapi;
mod package_pages;
mod passages;
mod privacy;
mod protocol;
mod rendering;
mod shared_data;
mod support;
mod workspace;
