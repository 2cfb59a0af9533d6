//! Declarations that change from one release to the next, with the real loader as the judge.

use std::collections::BTreeMap;
use std::net::IpAddr;

use config_core::userdata::MemoryStorage;
use config_core::{Builder, Config, Migration, Settings, Severity, UserData};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::*;
use crate::laws::{Verdict, check_seeds, same};

type Mount = fn(Builder, &str) -> Builder;

/// One module as released, and as it is today.
struct Mutation {
    text: &'static str,
    class: Option<&'static str>,
    old: Mount,
    new: Mount,
}

macro_rules! mutations {
    ($($class:expr; {$($old:tt)*} => $(($($options:tt)*))? {$($new:tt)*})*) => {[$({
        #[derive(Settings)]
        #[settings(module = "m", read_write, persist)]
        struct Old { $($old)* }
        #[derive(Settings)]
        #[settings(module = "m", read_write, persist, $($($options)*)?)]
        struct New { $($new)* }
        Mutation {
            text: stringify!($($old)* => $($new)*),
            class: $class,
            old: |builder, section| builder.module_at::<Old>(section),
            new: |builder, section| builder.module_at::<New>(section),
        }
    }),*]};
}

macro_rules! types {
    ($($item:item)*) => {$(#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)] $item)*};
}

types! {
    enum Three { #[default] Low, Mid, High }
    enum Two { #[default] Low, High }
    enum TwoWithAlias { #[default] Low, #[serde(alias = "Mid")] High }
    struct Point { x: i32, y: i32 }
    struct Flat { x: i32 }
    struct Deep { x: i32, y: i32, z: i32 }
    struct DeepWithDefault { x: i32, y: i32, #[serde(default)] z: i32 }
    struct Name(#[schemars(length(max = 24))] String);
    struct Few(#[schemars(length(max = 3))] Vec<u8>);
    struct ThreeAndThree { #[schemars(with = "String")] x: Three, #[schemars(with = "String")] y: Three }
    struct ThreeAndTwo { #[schemars(with = "String")] x: Three, #[schemars(with = "String")] y: Two }
}

/// Like an enum that is read through `FromStr`, it does not say which names it has.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
struct Parsed(String);

impl TryFrom<String> for Parsed {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        if ["low", "high"].contains(&&*name) { Ok(Self(name)) } else { Err("no such level") }
    }
}

fn with_none(name: &str) -> Map<Option<u8>> {
    [(name.into(), None)].into()
}

type Map<T> = BTreeMap<String, T>;

fn is_odd(number: &u8) -> Result<(), &'static str> {
    if number % 2 == 1 { Ok(()) } else { Err("even") }
}

fn is_not_13(number: &u8) -> Result<(), &'static str> {
    if *number == 13 { Err("unlucky") } else { Ok(()) }
}

fn always<T>(_: &T) -> Result<(), &'static str> {
    Ok(())
}

fn to_factor(_: u32, values: &mut Migration) -> Result<(), Error> {
    values.map("a", |percent: f32| percent / 100.0)
}

fn to_b(_: u32, values: &mut Migration) -> Result<(), Error> {
    values.rename("a", "b")
}

fn drop_a(_: u32, values: &mut Migration) -> Result<(), Error> {
    values.take::<serde::de::IgnoredAny>("a").map(drop)
}

fn all_mutations() -> Vec<Mutation> {
    let [lost, stops, silent, unknown] =
        ["loses_data", "stops_start", "changes_silently", "cannot_tell"].map(Some);
    Vec::from(mutations! {
        lost; { a: u8 } => { b: u8 }
        lost; { #[setting(alias = "z")] a: u8 } => { a: u8 }
        lost; { #[setting(range = 0..=9)] a: u8 } => { #[setting(range = 0..9)] a: u8 }
        lost; { #[setting(default = 1.0, range = 0.0..=1.0)] a: f32 } => { #[setting(default = 1.0, range = 0.1..=1.0)] a: f32 }
        lost; { a: u32 } => { a: u16 }
        lost; { a: i8 } => { a: u8 }
        lost; { a: f64 } => { a: f32 }
        lost; { #[setting(range = 0..=9)] a: f32 } => { a: u32 }
        lost; { #[setting(default = Some(0))] a: Option<u8> } => { a: u8 }
        lost; { a: Three } => { a: Two }
        lost; { a: Map<Vec<Three>> } => { a: Map<Vec<Two>> }
        lost; { #[setting(schema = String)] a: Three } => { #[setting(schema = String)] a: Two }
        lost; { #[setting(schema = Option<String>)] a: Option<Three> } => { #[setting(schema = Option<String>)] a: Option<Two> }
        lost; { #[setting(schema = Vec<String>)] a: Vec<Three> } => { #[setting(schema = Vec<String>)] a: Vec<Two> }
        lost; { #[setting(schema = Map<u8>)] a: BTreeMap<Three, u8> } => { #[setting(schema = Map<u8>)] a: BTreeMap<Two, u8> }
        lost; { #[setting(schema = Value)] a: Three } => { #[setting(schema = Value)] a: Two }
        lost; { a: Vec<ThreeAndThree> } => { a: Vec<ThreeAndTwo> }
        lost; { a: Point } => { a: Flat }
        lost; { a: Vec<Point> } => { a: Vec<Deep> }
        lost; { a: (u8, u16) } => { a: (u8, u8) }
        lost; { a: String } => { a: Name }
        lost; { a: Vec<u8> } => { a: Few }
        lost; { a: Option<String> } => { a: Option<IpAddr> }
        lost; { a: Map<u8> } => { a: BTreeMap<u8, u8> }
        lost; { #[setting(merge)] a: Map<u8> } => { a: Map<u8> }
        lost; { a: u8 } => { #[setting(persist = false)] a: u8 }
        lost; { #[setting(default = 1)] a: u8 } => { #[setting(default = 1, validate = is_odd)] a: u8 }
        lost; { #[setting(range = 0..=300)] a: f32 } => (version = 2, migrate = to_factor) { #[setting(range = 0..=2)] a: f32 }
        stops; { a: u8 } => { #[setting(required)] a: u8 }
        stops; { a: u8 } => { a: u8, #[setting(required)] b: u8 }
        stops; { a: bool } => { #[setting(feature = "absent")] a: bool }
        silent; { a: u8 } => { #[setting(default = 1)] a: u8 }
        silent; { a: u8 } => { #[setting(default = 1, alias = "a")] b: u8 }
        silent; { #[setting(merge)] a: Map<u8> } => { #[setting(merge, default = [("k".into(), 1)].into())] a: Map<u8> }
        silent; { #[setting(unit = "%")] a: f32 } => { #[setting(unit = "×")] a: f32 }
        silent; { #[setting(unit = "%")] a: f32 } => (version = 2, migrate = to_b) { #[setting(unit = "×")] b: f32 }
        unknown; { a: u8 } => { #[setting(validate = is_not_13)] a: u8 }
        silent; { #[setting(merge, default = with_none("k"))] a: Map<Option<u8>> } => { #[setting(merge, default = with_none("j"))] a: Map<Option<u8>> }
        silent; { #[setting(merge, default = with_none("k"))] a: Map<Option<u8>> } => { #[setting(merge)] a: Map<Option<u8>> }
        silent; { #[setting(merge, default = with_none("k"))] a: Map<Option<u8>> } => { #[setting(merge, default = [("k".into(), Some(1))].into())] a: Map<Option<u8>> }
        silent; { #[setting(merge)] a: Option<Map<u8>> } => { #[setting(merge, default = Some(Map::new()))] a: Option<Map<u8>> }
        unknown; { #[setting(schema = String, default = Parsed("low".into()))] a: Parsed } => { #[setting(schema = String, default = Parsed("low".into()))] a: Parsed }
        unknown; { a: u8 } => (validate = always) { a: u8 }
        unknown; { #[setting(default = 1, range = 1..=4, validate = is_odd)] a: u8 } => { #[setting(default = 1, range = 1..=2, validate = is_odd)] a: u8 }
        None; { a: u8 } => { a: u8, b: String }
        None; { a: u8 } => { #[setting(alias = "a")] b: u8 }
        None; { a: u8 } => { a: f32 }
        None; { #[setting(default = 0.1)] a: f32 } => { #[setting(default = 0.1)] a: f64 }
        None; { #[setting(range = 0..=9)] a: u8 } => { #[setting(range = -1..=99, unit = "m", hidden)] a: i64 }
        None; { a: u8 } => { #[setting(default = Some(0))] a: Option<u8> }
        None; { a: Two } => { a: Three }
        None; { #[setting(schema = String)] a: Two } => { #[setting(schema = String)] a: Three }
        None; { #[setting(schema = String)] a: Three } => { #[setting(schema = String)] a: TwoWithAlias }
        None; { #[setting(schema = String, default = [0; 4].into())] a: IpAddr } => { #[setting(schema = String, default = [0; 4].into())] a: IpAddr }
        None; { #[setting(merge)] a: Option<Map<u8>> } => { #[setting(merge)] a: Option<Map<u8>> }
        None; { #[setting(merge, default = with_none("k"))] a: Map<Option<u8>> } => { #[setting(merge, default = with_none("k"))] a: Map<Option<u8>> }
        None; { #[setting(merge, default = with_none("k"))] a: Map<Option<u8>> } => (version = 2, migrate = to_b) { #[setting(merge, default = with_none("k"))] b: Map<Option<u8>> }
        None; { #[setting(merge(deep), default = [("m".into(), with_none("k"))].into())] a: Map<Map<Option<u8>>> }
            => { #[setting(merge(deep), default = [("m".into(), with_none("k"))].into())] a: Map<Map<Option<u8>>> }
        None; { a: Three } => { a: TwoWithAlias }
        None; { a: Point } => { a: Deep }
        None; { a: Vec<Point> } => { a: Vec<DeepWithDefault> }
        None; { a: Option<IpAddr> } => { a: Option<String> }
        None; { #[setting(persist = false)] a: u8 } => { #[setting(readonly, persist(device))] a: u8 }
        None; { #[setting(default = 1, validate = is_odd)] a: u8 } => { #[setting(default = 1, validate = is_odd)] a: u8 }
        None; { #[setting(feature = "absent")] a: bool } => { a: bool }
        None; { a: u8 } => (version = 2, migrate = to_b) { b: u8 }
        None; { a: u8, b: u8 } => (version = 2, migrate = drop_a) { b: u8 }
        None; { #[setting(default = 100.0, range = 0..=300, unit = "%")] a: f32 }
            => (version = 2, migrate = to_factor) { #[setting(default = 1.0, range = 0..=3, unit = "×")] a: f32 }
    })
}

#[test]
fn each_mutation_gives_its_class_and_the_loader_confirms_the_example() {
    let mutations = all_mutations();
    // Each alone, and then in random company, at random sections.
    let mut alone = mutations.iter();
    check_seeds(mutations.len() as u64 + 30, |random, story| {
        let chosen =
            alone.next().map_or_else(|| random.choose_multiple(&mutations, 4), |one| vec![one]);
        let sections = chosen
            .iter()
            .zip(0..)
            .map(|(_, at)| format!("s{at}{}", ["", ".inner"][random.usize(..2)]));
        let mounted: Vec<_> = sections.zip(chosen.clone()).collect();
        story.extend(mounted.iter().map(|(section, it)| format!("{section}: {}", it.text)));
        let build = |pick: fn(&Mutation) -> Mount| {
            mounted
                .iter()
                .fold(Config::builder(), |builder, (section, it)| pick(it)(builder, section))
        };
        let found =
            build(|it| it.new).schemas()?.breaking(&build(|it| it.old).schemas()?.release())?;
        story.extend(lines(&found));
        for (section, mutation) in &mounted {
            let own: Vec<_> =
                found.iter().filter(|it| it.key().unwrap().starts_with(section)).cloned().collect();
            let found_classes: Vec<_> = classes(&own).into_iter().map(|(class, _)| class).collect();
            same(section, found_classes, Vec::from_iter(mutation.class))?;
            let [old, new] =
                [mutation.old, mutation.new].map(|mount| mount(Config::builder(), section));
            own.iter().try_for_each(|finding| confirm(finding, section, &old, &new))?;
        }
        Ok(())
    });
}

fn confirm(finding: &Problem, section: &str, old: &Builder, new: &Builder) -> Verdict {
    let key = finding.key().unwrap();
    let example = match finding.kind() {
        ProblemKind::LosesData { example, .. } => Some(example),
        ProblemKind::StopsStart { example, .. } => example.as_ref(),
        _ => return same("the severity", finding.severity(), Severity::Warning),
    };
    same("the severity", finding.severity(), Severity::Error)?;
    let mut file = json!({});
    for (key, value) in [(key, example), (&format!("{section}.$version"), Some(&json!(1)))] {
        if let Some(value) = value {
            *key.split('.').fold(&mut file, |node, name| &mut node[name]) = value.clone();
        }
    }
    let load =
        |builder: &Builder| builder.clone().strict().embedded("s.json", file.to_string()).load();
    load(old)?;
    if load(new).is_err() {
        return Ok(());
    }
    // Then it is the player's choice that is lost.
    let data = UserData::options().open_in(MemoryStorage::default())?;
    let start = |builder: &Builder| builder.clone().user_data(data.clone()).load();
    start(old)?.set(key, example)?;
    same("the choice is lost", start(old)?.origin(key)? != start(new)?.origin(key)?, true)
}

#[test]
fn a_finding_quotes_the_shortest_text_that_fails() {
    let mutation = all_mutations().into_iter().find(|it| it.text.ends_with("a: Name")).unwrap();
    let [old, new] =
        [mutation.old, mutation.new].map(|it| it(Config::builder(), "m").schemas().unwrap());
    let found = new.breaking(&old.release()).unwrap();
    let ProblemKind::LosesData { example, .. } = found[0].kind() else { panic!("{found:?}") };
    assert_eq!(*example, Value::from("x".repeat(25)));
}

#[test]
fn a_lower_version_loses_the_newer_tables() {
    let mutation = all_mutations().pop().unwrap();
    let [old, new] =
        [mutation.old, mutation.new].map(|it| it(Config::builder(), "m").schemas().unwrap());
    assert_has(&lines(&old.breaking(&new.release()).unwrap())[0], "never lower a `version`");
}

#[test]
fn a_release_that_did_not_record_a_hidden_enums_variants_cannot_tell() {
    #[derive(Settings)]
    #[settings(module = "m", read_write)]
    struct Today {
        #[setting(schema = String)]
        a: Two,
    }
    let release = json!({
        "release_format": 1, "versions": {}, "data_version": 0, "saves": {},
        "settings": {"m.a": {
            "marks": ["own_serde"], "default": "Low", "examples": ["Low"], "refused": ["text", ""],
        }},
    });
    let schemas = Config::builder().module::<Today>().schemas().unwrap();
    assert_eq!(classes(&schemas.breaking(&release.to_string()).unwrap()), [("cannot_tell", "m.a")]);
}
