//! What `explain`, `origin` and `pending` say.

use std::fs;

use config_core::figment::Figment;
use config_core::figment::providers::Format;
use config_core::{Origin, Standing};
use serde_json::json;

use crate::fixture::*;

#[test]
fn a_value_out_of_range_is_shown_as_rejected() {
    let config = json_file(r#"{"view": {"cap": 999}}"#).lenient().load().unwrap();
    let explanation = config.explain("view.cap").unwrap();
    let standings: Vec<_> = explanation.layers.iter().map(|l| (&l.value, l.standing)).collect();
    assert_eq!(standings, [(&json!(60), Standing::Won), (&json!(999), Standing::Rejected)]);
    assert_has(explanation, "from 1 to 240");
}

#[test]
fn each_part_has_its_own_origin() {
    let config = game().load().unwrap();
    config.set("view.size.height", 1).unwrap();
    let origins =
        ["view.size.width", "view.size.height", "view.size"].map(|key| config.origin(key));
    assert_eq!(origins.map(Result::unwrap), [Origin::Default, Origin::Runtime, Origin::Runtime]);
}

#[test]
fn an_added_layer_promises_nothing_for_the_next_start() {
    let config = game().load().unwrap();
    let update = config.set_layer("event", ("view.buffers", 3)).unwrap();
    assert_eq!(config.api::<View>().unwrap().buffers.pending(), None);
    assert_has(&update, "does not outlive this launch");
    assert!(!update.to_string().contains("after a restart:"), "{update}");
}

/// Stands for any format that only figment reads.
struct Foreign;

impl Format for Foreign {
    type Error = serde_json::Error;
    const NAME: &'static str = "foreign";

    fn from_str<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, Self::Error> {
        serde_json::from_str(text)
    }
}

#[test]
fn a_providers_problem_names_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let (bad, good) = (folder.path().join("bad.cfg"), folder.path().join("good.cfg"));
    fs::write(&bad, r#"{"net": {"port": "x"}}"#).unwrap();
    fs::write(&good, r#"{"net": {"token": "y"}}"#).unwrap();
    let both = Figment::from(Foreign::file(&bad)).merge(Foreign::file(&good));
    for builder in [game().provider(Foreign::file(&bad)), game().provider(both)] {
        assert_eq!(errors(builder)[0].place(), Some(bad.display().to_string()));
    }
}
