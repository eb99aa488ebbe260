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
mod jobs;
mod limits;
mod mcp;
mod native;
mod plugins;
mod properties;
mod questions;
mod reading;
mod real_model;
mod release;
mod review;
mod separation;
mod services;
mod sessions;
mod sql;
mod undo;
mod values;
