//! Writes the workload's structs, for config-core and for each peer.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

#[expect(dead_code)]
#[path = "src/workload.rs"]
mod workload;

use workload::{Field, GROUP, LARGE, SMALL, fields, sections, variable};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut code = String::from("#[derive(Clone, serde::Serialize, serde::Deserialize)]\n");
    code += &workload::declaration("Section", true);
    let defaults: String = fields().map(|f| format!("{}: {},", f.name, f.expression())).collect();
    write!(
        code,
        "impl Default for Section {{ fn default() -> Self {{ Self {{ {defaults} }} }} }}"
    )?;

    // confique names each variable in its field's attribute, so a group's first module is a type apart.
    code += &confique_module("Plain", |_| None);
    for keys in [SMALL, LARGE] {
        let groups = 0..sections(keys).count() / GROUP;
        for group in groups.clone() {
            let first = format!("First{keys}x{group}");
            code += &confique_module(&first, |field| variable(keys, group * GROUP, field));
            let types = (0..GROUP).map(|index| if index == 0 { &first } else { "Plain" }.into());
            code += &confique_nest(&format!("Group{keys}x{group}"), "module", types);
        }
        let types = groups.map(|group| format!("Group{keys}x{group}"));
        code += &confique_nest(&format!("Confique{keys}"), "group", types);
    }
    println!("cargo::rerun-if-changed=src/workload.rs");
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("declared.rs"), code)?)
}

fn confique_module(name: &str, variable: impl Fn(&Field) -> Option<String>) -> String {
    let member = |field: Field| {
        let env = variable(&field).map(|name| format!(", env = {name:?}")).unwrap_or_default();
        format!("#[config(default = {}{env})] {}: {},", field.default, field.name, field.ty)
    };
    confique_struct(name, fields().map(member).collect())
}

fn confique_nest(name: &str, stem: &str, types: impl Iterator<Item = String>) -> String {
    let members =
        types.enumerate().map(|(index, ty)| format!("#[config(nested)] {stem}{index}: {ty},"));
    confique_struct(name, members.collect())
}

fn confique_struct(name: &str, members: String) -> String {
    format!("#[derive(confique::Config, serde::Serialize)] pub struct {name} {{ {members} }}")
}
