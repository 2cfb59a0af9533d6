//! Writes the workload's structs, for config-core and for each peer.

use std::path::Path;
use std::{env, fs};

#[expect(dead_code)]
#[path = "src/workload.rs"]
mod workload;

use workload::{Field, GROUP, LARGE, SMALL, declaration, fields, fifty, modules};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut code = for_config_core(modules(LARGE).len()) + &for_serde() + &small_game();
    for layout in 1..GROUP {
        code += &confique_module(&format!("Plain{layout}"), layout, |_| None);
    }
    code += &(confique_root("ConfiqueSmall", SMALL) + &confique_root("ConfiqueLarge", LARGE));
    println!("cargo::rerun-if-changed=src/workload.rs");
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("declared.rs"), code)?)
}

/// A struct for each module, and the table `MODULES` of them all.
fn for_config_core(count: usize) -> String {
    let mut code = String::new();
    for module in 0..count {
        let values: String = fields(module).map(|f| format!("&self.{},", f.name)).collect();
        code += &declaration(module, true);
        code += &format!(
            "impl Values for Module{module} {{
                fn values(&self) -> [&dyn Debug; FIELDS] {{ [{values}] }}
            }}\n"
        );
    }
    let rows: String =
        (0..count).map(|module| format!("Module::of::<Module{module}>(),")).collect();
    code + &format!("pub static MODULES: &[Module] = &[{rows}];\n")
}

/// One struct for every contender. The file gives all of its keys.
fn small_game() -> String {
    let member = |field: Field| format!("#[setting(read_write)] {}: {},", field.name, field.ty);
    format!(
        "#[derive(config_core::Settings, confique::Config, serde::Serialize, serde::Deserialize)]
        #[settings(module = \"\")] pub struct Fifty {{ {} }}\n",
        String::from_iter(fifty().map(member))
    )
}

/// For figment and config-rs: a struct for each layout, and a `Group` of them.
fn for_serde() -> String {
    let derive = "serde::Serialize, serde::Deserialize";
    let (mut code, mut group) = (String::new(), String::new());
    for layout in 0..GROUP {
        let (mut members, mut defaults) = (String::new(), String::new());
        for field in fields(layout) {
            let into = if field.ty == "String" { ".into()" } else { "" };
            members += &format!("{}: {},", field.name, field.ty);
            defaults += &format!("{}: {}{into},", field.name, field.default());
        }
        code += &format!(
            "#[derive({derive})] #[serde(default)] struct Layout{layout} {{ {members} }}
            impl Default for Layout{layout} {{ fn default() -> Self {{ Self {{ {defaults} }} }} }}\n"
        );
        group += &format!("module{layout}: Layout{layout},");
    }
    let groups = String::from_iter(
        (0..modules(LARGE).len() / GROUP).map(|index| format!("group{index}: Group,")),
    );
    code + &format!(
        "#[derive(Default, {derive})] pub struct Group {{ {group} }}
        #[derive({derive})] pub struct AllGroups {{ {groups} }}\n"
    )
}

/// confique names each variable in its field's attribute, so a group's first module is a type apart.
fn confique_root(name: &str, keys: usize) -> String {
    let (mut code, groups) = (String::new(), modules(keys).len() / GROUP);
    for group in 0..groups {
        let first = format!("First{keys}x{group}");
        code += &confique_module(&first, group * GROUP, |field| field.variable(keys));
        let types = [first].into_iter().chain((1..GROUP).map(|layout| format!("Plain{layout}")));
        code += &confique_nest(&format!("Group{keys}x{group}"), "module", types);
    }
    let types = (0..groups).map(|group| format!("Group{keys}x{group}"));
    code + &confique_nest(name, "group", types)
}

fn confique_module(
    name: &str,
    module: usize,
    variable: impl Fn(&Field) -> Option<String>,
) -> String {
    let member = |field: Field| {
        let env = variable(&field).map(|name| format!(", env = {name:?}")).unwrap_or_default();
        format!("#[config(default = {}{env})] {}: {},", field.default(), field.name, field.ty)
    };
    confique_struct(name, fields(module).map(member).collect())
}

fn confique_nest(name: &str, stem: &str, types: impl Iterator<Item = String>) -> String {
    let members =
        types.enumerate().map(|(index, ty)| format!("#[config(nested)] {stem}{index}: {ty},"));
    confique_struct(name, members.collect())
}

fn confique_struct(name: &str, members: String) -> String {
    format!("#[derive(confique::Config, serde::Serialize)] pub struct {name} {{ {members} }}\n")
}
