//! Each test starts a `mongod` of its own and the real binary, and talks to that over HTTP.

mod harness;

mod auth;
mod calls;
mod changes;
mod chat;
mod checks;
mod cli;
mod concurrency;
mod console;
mod derived;
mod dialogue;
mod entu;
mod eval;
mod execute;
mod faults;
mod format;
mod fuzz;
mod mcp;
mod native;
mod plugins;
mod properties;
mod questions;
mod reading;
mod real_model;
mod review;
mod services;
mod sessions;
mod sql;
mod undo;
