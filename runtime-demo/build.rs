//! Cargo does not see which files `include_dir!` takes in.

fn main() {
    println!("cargo::rerun-if-changed=assets");
    println!("cargo::rerun-if-changed=releases");
}
