//! The first two laws for RON and YAML, beside the crates that games read them with today.

use std::fs;

use config_core::Config;
use config_core::console::Console;
use fastrand::Rng;
use ron::extensions::Extensions;
use ron::ser::PrettyConfig;
use serde::{Deserialize, Serialize};

use super::law_2_what_was_accepted_comes_back::spelling;
use super::samples::{Json, Law, Sample, check_types};
use super::{Verdict, same};

#[derive(Serialize, Deserialize)]
struct File<T> {
    g: Section<T>,
}

#[derive(Serialize, Deserialize)]
struct Section<T> {
    v: T,
}

/// In some style, if the ron crate reads that back.
fn as_ron<S: Sample>(random: &mut Rng, value: &S::Value) -> Option<String> {
    let extensions =
        Extensions::from_bits_truncate(if random.bool() { 0 } else { random.usize(..16) });
    let style = PrettyConfig::new()
        .extensions(extensions)
        .struct_names(random.bool())
        .escape_strings(random.bool());
    let style = style
        .number_suffixes(random.u8(..4) == 0)
        .enumerate_arrays(random.bool())
        .depth_limit(random.usize(..6));
    let text = ron::ser::to_string_pretty(&File { g: Section { v: value } }, style).ok()?;
    (ron::from_str::<File<S::Value>>(&text).ok()?.g.v == *value).then_some(text)
}

fn check_load<S: Sample>(name: &str, text: &str, expected: S::Value) -> Verdict {
    let loaded = Config::builder().module::<S::Required>().embedded(name, text).strict().load();
    same(text, S::required(&loaded.map_err(|error| format!("{text}: {error:#}"))?), expected)
}

#[test]
fn the_loader_reads_what_the_ron_crate_writes() {
    struct Read;
    impl Law for Read {
        fn check<S: Sample>(random: &mut Rng) -> Verdict {
            for _ in (0..40).filter(|_| S::JSON != Json::Lossy) {
                let value = S::random(random);
                if let Some(text) = as_ron::<S>(random, &value) {
                    check_load::<S>("s.ron", &text, value)?;
                }
            }
            Ok(())
        }
    }
    check_types::<Read>();
}

#[test]
fn the_ron_crate_reads_what_is_saved_into_its_files() {
    struct Saved;
    impl Law for Saved {
        fn check<S: Sample>(random: &mut Rng) -> Verdict {
            let folder = tempfile::tempdir()?;
            let path = folder.path().join("s.ron");
            // With `merge`, the file is only a part of the value.
            let merges = Config::builder()
                .module::<S::Persistent>()
                .load()?
                .schemas()
                .settings()
                .to_value()
                .to_string()
                .contains("x-merge");
            for _ in (0..16).filter(|_| S::JSON != Json::Lossy && !merges) {
                let [old, new] = [(); 2].map(|()| S::random(random));
                let (Some(before), Some(_)) =
                    (as_ron::<S>(random, &old), as_ron::<S>(random, &new))
                else {
                    continue;
                };
                fs::write(&path, &before)?;
                let config =
                    Config::builder().module::<S::Persistent>().file(&path).strict().load()?;
                let mut console = Console::new(config.clone());
                for line in [format!("g.v = {}", spelling::<S>(&new)?), "save".into()] {
                    let reply = console.run(&mut (), &line);
                    same(&format!("{before}: {line}: {}", reply.text), reply.is_error, false)?;
                }
                let after = fs::read_to_string(&path)?;
                let read = ron::from_str::<File<S::Value>>(&after)
                    .map_err(|error| format!("{before} became {after}: {error}"))?;
                // The declared default fills in what such a type leaves out, which the ron crate cannot know.
                if S::JSON != Json::LeavesPartsOut {
                    same(&format!("{before} became {after}"), read.g.v, S::handle(&config).get())?;
                }
            }
            Ok(())
        }
    }
    check_types::<Saved>();
}

#[test]
fn the_loader_reads_what_serde_yaml_writes() {
    struct Read;
    impl Law for Read {
        fn check<S: Sample>(random: &mut Rng) -> Verdict {
            for _ in (0..20).filter(|_| S::JSON != Json::Lossy) {
                let value = S::random(random);
                let Ok(text) = serde_norway::to_string(&File { g: Section { v: &value } }) else {
                    continue;
                };
                check_load::<S>("s.yaml", &text, value)?;
            }
            Ok(())
        }
    }
    check_types::<Read>();
}
