//! The demo's entry point.

fn main() -> std::process::ExitCode {
    runtime_demo::app::main()
}
