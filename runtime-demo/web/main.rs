//! `cargo web-demo`: builds the demo for the browser, and serves it.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use serde_json::Value;
use tower_http::services::ServeDir;
use wasm_bindgen_cli_support::Bindgen;

const TARGET: &str = "wasm32-unknown-unknown";

/// Builds the demo for the browser, and serves it.
#[derive(Parser)]
struct Arguments {
    /// Where to serve it
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080")]
    listen: String,
    /// Writes the site to this folder, for any static host, and serves nothing
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Cargo's profile
    #[arg(long, default_value = "release")]
    profile: String,
    /// Cargo's arguments for what to build, if not the demo
    #[arg(last = true, default_values = ["--package", "runtime-demo", "--no-default-features", "--features", "remote-assets"])]
    what: Vec<String>,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let wasm = build(&arguments)?;
    let site = arguments.out.clone().unwrap_or_else(|| wasm.with_file_name("site"));
    let mut bindgen = Bindgen::new();
    bindgen.input_path(&wasm).out_name("game").omit_default_module_path(false);
    bindgen.web(true)?.generate(&site)?;
    fs::write(site.join("index.html"), include_str!("index.html"))?;
    if arguments.out.is_none() { serve(&site, &arguments.listen) } else { Ok(()) }
}

/// Gives the file that Cargo made.
fn build(Arguments { profile, what, .. }: &Arguments) -> Result<PathBuf> {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(["build", "--target", TARGET, "--profile", profile]).args(what);
    cargo.arg("--message-format=json-render-diagnostics").stderr(Stdio::inherit());
    let output = cargo.output().context("cannot run cargo")?;
    ensure!(output.status.success(), "the build failed; it needs `rustup target add {TARGET}`");
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
    let programs =
        messages.filter_map(|message| Some(message.ok()?["executable"].as_str()?.into()));
    programs.last().context("cargo built no program")
}

fn serve(site: &Path, address: &str) -> Result<()> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let listener = tokio::net::TcpListener::bind(address).await;
        let listener = listener.with_context(|| format!("cannot serve on {address}"))?;
        println!("The demo is on http://{}/", listener.local_addr()?);
        Ok(axum::serve(listener, axum::Router::new().fallback_service(ServeDir::new(site))).await?)
    })
}
