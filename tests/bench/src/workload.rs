//! The settings that every contender gets: modules of twenty keys, of four types.

pub const SMALL: usize = 1_000;
pub const LARGE: usize = 10_000;
const FIELDS: usize = 20;
/// The modules of one group. confique does not compile in reasonable time with 500 in one struct.
pub const GROUP: usize = 25;

/// The values are literals that read the same in Rust, JSON and TOML.
pub struct Field {
    index: usize,
    pub name: String,
    pub ty: &'static str,
    pub default: String,
    range: &'static str,
}

pub fn fields() -> impl Iterator<Item = Field> {
    (0..FIELDS).map(|index| {
        let (stem, ty, range) = match index % 4 {
            0 => ("gain", "f32", ", range = 0.0..=10000.0"),
            1 => ("count", "u32", ", range = 0..=10000"),
            2 => ("shown", "bool", ""),
            _ => ("label", "String", ""),
        };
        Field { index, name: format!("{stem}{index}"), ty, default: literal(ty, 2 * index), range }
    })
}

/// The names of the modules.
pub fn sections(keys: usize) -> impl Iterator<Item = String> {
    (0..keys / FIELDS).map(section)
}

pub fn section(index: usize) -> String {
    format!("group{}.module{}", index / GROUP, index % GROUP)
}

pub fn prefix(keys: usize) -> String {
    format!("KEYS{keys}")
}

/// The variable that sets a key. One key in a hundred has one.
pub fn variable(keys: usize, index: usize, field: &Field) -> Option<String> {
    let name = [prefix(keys), section(index), field.name.clone()].join(".");
    (index.is_multiple_of(GROUP) && field.index < 5).then(|| name.replace('.', "_").to_uppercase())
}

/// A module's struct, as `Settings` or with no derive at all.
pub fn declaration(name: &str, as_settings: bool) -> String {
    let mut code = String::from("/// A module.\n");
    if as_settings {
        let module = name.to_lowercase();
        code += &format!("#[derive(config_core::Settings)]\n#[settings(module = {module:?})]\n");
    }
    code += &format!("pub struct {name} {{\n");
    for Field { index, name, ty, default, range } in fields() {
        code += "    /// What the setting does.\n";
        if as_settings {
            let tier = if index % 5 == 4 { "readonly" } else { "read_write" };
            code += &format!("    #[setting({tier}, default = {default}{range})]\n");
        }
        code += &format!("    pub {name}: {ty},\n");
    }
    code + "}\n"
}

impl Field {
    pub fn expression(&self) -> String {
        self.default.clone() + if self.ty == "String" { ".into()" } else { "" }
    }

    /// The file gives nine keys in ten.
    pub fn in_file(&self, section: usize) -> Option<String> {
        (self.index % 10 != 9).then(|| literal(self.ty, 101 + 2 * (section + self.index)))
    }

    pub fn in_variable(&self) -> String {
        literal(self.ty, 5000 + 2 * self.index)
    }
}

fn literal(ty: &str, number: usize) -> String {
    match ty {
        "f32" => format!("{number}.5"),
        "u32" => number.to_string(),
        "bool" => (number % 2 == 1).to_string(),
        _ => format!("\"text {number}\""),
    }
}
