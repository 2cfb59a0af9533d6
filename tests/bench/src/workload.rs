//! The settings that every contender gets: modules of twenty keys, of four types.
//!
//! Each module is a struct of its own, with its own defaults and ranges, so that config-core gains
//! nothing from a cache by type. Modules at the same place in their groups, such as
//! `group0.module3` and `group7.module3`, share a *layout*: the names and types of their fields.
//! The peers get one struct for each layout. They cache nothing by type, and 500 copies of their
//! generic deserializers would make the build many times longer.

/// A debug build only checks the values, so it is small and has one round.
pub const IS_CHECK: bool = cfg!(debug_assertions);
pub const SMALL: usize = if IS_CHECK { 500 } else { 1_000 };
pub const LARGE: usize = if IS_CHECK { 1_000 } else { 10_000 };
pub const FIELDS: usize = 20;
/// The modules of one group. confique does not compile in reasonable time with 500 in one struct.
pub const GROUP: usize = 25;

/// What the fields' names start with.
const WORDS: [&str; GROUP] = [
    "gain", "count", "shown", "label", "speed", "width", "delay", "scale", "depth", "title",
    "angle", "limit", "size", "color", "weight", "range", "level", "mode", "rate", "height",
    "bias", "force", "theme", "radius", "step",
];

/// One setting. Its values are literals that read the same in Rust, JSON and TOML.
pub struct Field {
    module: usize,
    index: usize,
    pub name: String,
    pub ty: &'static str,
}

/// The settings of the module with this number.
pub fn fields(module: usize) -> impl Iterator<Item = Field> {
    let layout = module % GROUP;
    (0..FIELDS).map(move |index| {
        let name = format!("{}{index}", WORDS[(layout + index) % GROUP]);
        let ty = ["f32", "u32", "bool", "String"][(layout + index) % 4];
        Field { module, index, name, ty }
    })
}

/// The settings of a small game, which all stand in one struct.
pub fn fifty() -> impl Iterator<Item = Field> {
    (0..3).flat_map(fields).take(50)
}

/// The numbers of the modules that hold this many keys.
pub fn modules(keys: usize) -> std::ops::Range<usize> {
    0..keys / FIELDS
}

/// A module's name.
pub fn section(module: usize) -> String {
    format!("group{}.module{}", module / GROUP, module % GROUP)
}

pub fn prefix(keys: usize) -> String {
    format!("KEYS{keys}")
}

/// A module's struct, `Module0` and so on, as `Settings` or with no derive at all.
pub fn declaration(module: usize, as_settings: bool) -> String {
    let mut code = String::from("/// A module.\n");
    if as_settings {
        let name = section(module);
        code += &format!("#[derive(config_core::Settings)]\n#[settings(module = {name:?})]\n");
    }
    code += &format!("pub struct Module{module} {{\n");
    for field in fields(module) {
        code += "    /// What the setting does.\n";
        if as_settings {
            code += &format!("    #[setting({})]\n", field.options());
        }
        code += &format!("    pub {}: {},\n", field.name, field.ty);
    }
    code + "}\n"
}

impl Field {
    /// Four settings in five can change while running.
    pub fn is_live(&self) -> bool {
        self.index % 5 != 4
    }

    /// A default that the file replaces is the module's own. One that survives the load is the
    /// layout's, so that the peers end with the same values.
    pub fn default(&self) -> String {
        let owner = if self.in_file().is_some() { self.module } else { self.module % GROUP };
        literal(self.ty, 2 * (owner + self.index))
    }

    /// The file gives nine keys in ten.
    pub fn in_file(&self) -> Option<String> {
        (self.index % 10 != 9).then(|| self.changed())
    }

    /// A value that is not the default.
    pub fn changed(&self) -> String {
        literal(self.ty, 101 + 2 * (self.module + self.index))
    }

    /// The variable that sets this key. One key in a hundred has one.
    pub fn variable(&self, keys: usize) -> Option<String> {
        let name = [prefix(keys), section(self.module), self.name.clone()].join(".");
        let has_one = self.module.is_multiple_of(GROUP) && self.index < 5;
        has_one.then(|| name.replace('.', "_").to_uppercase())
    }

    /// A value that is not the file's.
    pub fn overridden(&self) -> String {
        literal(self.ty, 5000 + 2 * self.index)
    }

    /// What a load of the file and the variables must give.
    pub fn loaded(&self, keys: usize) -> String {
        match self.variable(keys) {
            Some(_) => self.overridden(),
            None => self.in_file().unwrap_or_else(|| self.default()),
        }
    }

    fn options(&self) -> String {
        let tier = if self.is_live() { "read_write" } else { "readonly" };
        let most = 10_000 + self.module * FIELDS + self.index;
        let range = match self.ty {
            "f32" => format!(", range = 0.0..={most}.0"),
            "u32" => format!(", range = 0..={most}"),
            _ => String::new(),
        };
        format!("{tier}, default = {}{range}", self.default())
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
