//! Tests of config-core through its public API. One binary, so that it links once.

mod cargo_workspaces;
mod choices;
mod command_line;
mod concurrency;
mod conditions;
mod console;
mod console_server;
mod constants;
mod declaring;
mod diagnostics;
mod editor;
mod editor_client;
mod editor_view;
mod edits;
mod explaining;
mod fixture;
mod forcing;
mod formats;
#[cfg(unix)]
mod frozen_builds;
mod guards;
mod importing;
mod laws;
mod layer_model;
mod limits;
mod loading;
mod menu_bindings;
mod menu_fixture;
mod menu_rows;
mod merging;
mod mods;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod odd_disks;
mod odd_keys;
mod operations;
mod player;
mod player_console;
mod player_parts;
mod presets;
mod problem_kinds;
mod profiles;
mod release;
mod remote;
mod ron_files;
mod rules_across_fields;
mod saving;
mod saving_edits;
mod schema;
mod sections;
mod serde_types;
#[cfg(unix)]
mod slow_disk;
mod text_values;
mod threads;
mod traced_types;
mod trials;
mod typed_by_hand;
mod unsaved_changes;
mod url_query;
mod userdata;
mod userdata_async;
mod userdata_cloud;
mod userdata_faults;
mod userdata_folder;
#[cfg(target_os = "linux")]
mod userdata_full_disk;
mod userdata_large;
mod userdata_slots;
mod userdata_storage;
mod userdata_values;
mod values_by_name;
mod watching;
#[cfg(windows)]
mod windows;
mod writing;
mod yaml_files;
