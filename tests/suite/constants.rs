//! Constants and settings with `freeze`, in a build that gives them no value.

use std::fs;

use config_core::{Builder, Config, Error, Live, Origin, ProblemKind, Settings, Tier};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::command_line::run_on;
use crate::fixture::{assert_has, value};

type Real = f32;

#[derive(Settings)]
#[settings(module = "rig", default)]
struct Rig {
    #[setting(constant, default = 64, range = 1..=1024)]
    max_bones: usize,
    #[setting(constant, default = "Pip")]
    title: String,
    #[setting(constant)]
    is_checked: bool,
    #[setting(constant(Low), default = Detail::VeryHigh)]
    detail: Detail,
    #[setting(read_write, freeze, default = 4.2, range = 0.0..=20.0)]
    jump: Real,
    #[setting(read_write, freeze, default = Detail::Low)]
    shadows: Detail,
    #[setting(read_write)]
    speed: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Detail {
    Low,
    Medium,
    VeryHigh,
}

fn rig() -> Builder {
    Config::builder().module::<Rig>()
}

#[test]
fn a_constant_is_a_const_that_nothing_at_run_time_changes() {
    let bones = [0; Rig::MAX_BONES];
    assert_eq!(
        (bones.len(), Rig::TITLE, Rig::IS_CHECKED, Rig::DETAIL),
        (64, "Pip", false, Detail::VeryHigh)
    );
    let config = rig().load().unwrap();
    assert_eq!(
        (Rig::default().title, config.api::<Rig>().unwrap().max_bones.get()),
        ("Pip".into(), 64)
    );
    let setting = config.setting("rig.max_bones").unwrap();
    assert_eq!(
        (setting.tier(), setting.build_variable()),
        (Tier::Constant, Some("CONFIG_CORE_RIG_MAX_BONES"))
    );
    assert_eq!(config.origin("rig.max_bones").unwrap(), Origin::Default);
    assert_has(
        config.explain("rig.max_bones").unwrap(),
        "to change it, give it in the build profile",
    );
    assert!(matches!(config.set("rig.max_bones", 8), Err(Error::NotWritable { .. })));
    let refusal = rig().embedded("s.toml", "rig.max_bones = 8").load().unwrap_err();
    assert_has(&refusal, "remove it, and give it in the build profile");
    rig().provider(config.build_settings()).strict().load().unwrap();
}

#[test]
fn a_setting_with_freeze_is_live_until_a_build_freezes_it() {
    let config = rig().overrides(["rig.jump=5"]).strict().load().unwrap();
    let api = config.api::<Rig>().unwrap();
    let (mut watcher, plain): (_, Live<f32>) = (api.jump.watch(), api.jump.clone().into());
    assert_eq!((api.jump.get(), api.jump.info().is_frozen()), (5.0, false));
    api.jump.set(6.0).unwrap();
    assert_eq!((watcher.changed(), plain.get()), (Some(6.0), 6.0));
    config.transaction(|writes| writes.set(&api.shadows, Detail::Medium)).unwrap();
    assert_eq!(value(&config, "rig.shadows"), "medium");
}

#[test]
fn each_schema_has_what_its_file_may_give() {
    let schemas = rig().schemas().unwrap();
    let [settings, profile] = [schemas.settings(), schemas.features()].map(|it| it.to_value());
    let is_valid = |schema, rig| jsonschema::is_valid(schema, &json!({"rig": rig}));
    for (rig, expected) in [
        (json!({"max_bones": 8, "detail": "very-high"}), (false, true)),
        (json!({"jump": 1.5, "shadows": "medium"}), (true, true)),
        (json!({"speed": 1}), (true, false)),
        (json!({"max_bones": 0}), (false, false)),
        (json!({"detail": "medium"}), (false, false)),
    ] {
        assert_eq!(
            (is_valid(&settings, rig.clone()), is_valid(&profile, rig.clone())),
            expected,
            "{rig}"
        );
    }
}

#[test]
fn a_profile_is_checked_against_the_declarations_and_the_build() {
    let folder = tempfile::tempdir().unwrap();
    let check = |profile: &str| {
        fs::write(folder.path().join("p.toml"), profile).unwrap();
        run_on(rig().module_at::<Rig>("twin"), folder.path(), "settings check --profile @p.toml")
    };
    assert!(check("rig.max_bones = 64\nrig.detail = 'very-high'").0);
    for (profile, expected) in [
        ("rig.max_bones = 8", "this build has 64, and the profile 8"),
        ("rig.jump = 4.2", "has not frozen it"),
        ("rig.max_bones = 0", "from 1 to 1024"),
        ("rig.max_bones = 'many'", "expected a whole number"),
        ("rig.max_bone = 8", "did you mean `rig.max_bones`?"),
        ("rig.detail = 'medium'", "not among the variants"),
        ("rig.max_bones = 8\ntwin.max_bones = 9", "the same constant as `rig.max_bones`"),
    ] {
        let (succeeded, _, errors) = check(profile);
        assert!(!succeeded, "{profile}");
        assert_has(errors, expected);
    }
}

#[test]
fn freeze_writes_the_values_in_force_and_keeps_the_rest() {
    let folder = tempfile::tempdir().unwrap();
    let (run, profile) = (|line| run_on(rig(), folder.path(), line), folder.path().join("p.toml"));
    fs::write(&profile, "# Shipping\n[rig]\nmax_bones = 8 # consoles\njump = 1.0 # felt good\n")
        .unwrap();
    let (_, printed, _) = run("--set rig.jump=5.1 settings freeze @p.toml");
    assert_eq!(printed, "rig.jump = 5.1  (from --set)\nrig.shadows = \"low\"  (from default)\n");
    let expected =
        "# Shipping\n[rig]\nmax_bones = 8 # consoles\njump = 5.1 # felt good\nshadows = \"low\"\n";
    assert_eq!(fs::read_to_string(&profile).unwrap(), expected);

    assert!(run("settings freeze @new/p.json rig.jump").0);
    assert_eq!(
        fs::read_to_string(folder.path().join("new/p.json")).unwrap().matches(':').count(),
        2
    );
    assert_has(run("settings freeze @p.toml rig.speed").2, "no setting with `freeze`");
    assert_has(run("--set rig.jmup=1 settings freeze @p.toml").2, "error: `rig.jmup`");
    let line = "--set twin.jump=3 settings freeze @p.toml twin";
    assert_has(run_on(rig().module_at::<Rig>("twin"), folder.path(), line).2, "only at one value");
    fs::write(&profile, "rig.speed = 1").unwrap();
    assert_has(run("settings freeze @p.toml").2, "put it in a settings file");
    assert_eq!(fs::read_to_string(&profile).unwrap(), "rig.speed = 1");
}

#[test]
fn a_section_is_reset_around_its_constants() {
    let config = rig().load().unwrap();
    config.set("rig.jump", 1).and_then(|()| config.reset("rig")).unwrap();
    assert_eq!(config.origin("rig.jump").unwrap(), Origin::Default);
    assert!(matches!(
        config.reset("rig.title").unwrap_err().kind(),
        Some(ProblemKind::CompileTime { .. })
    ));
}
