//! Tests of config-core through its public API. One binary, so that it links once.

mod concurrency;
mod console;
mod console_server;
mod declaring;
mod diagnostics;
mod editor;
mod fixture;
mod layer_model;
mod loading;
mod player;
mod profiles;
mod saving;
mod schema;
mod userdata;
mod userdata_faults;
mod watching;
mod writing;
