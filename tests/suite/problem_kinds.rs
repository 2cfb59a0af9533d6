//! Problems and errors as data.

use std::ops::Bound::Included;

use config_core::{Origin, ProblemKind as Kind, Standing, ValueKind};

use crate::fixture::*;

macro_rules! assert_kind {
    ($kind:expr, $($pattern:tt)+) => {
        let kind: Kind = $kind;
        assert!(matches!(&kind, $($pattern)+), "{kind:?}");
    };
}

fn of_file(text: &str) -> Kind {
    errors(game().strict().embedded("s.toml", text))[0].kind().clone()
}

#[test]
fn a_files_problem_carries_its_data() {
    assert_kind!(
        of_file("view.cap = 999"),
        Kind::OutOfRange { min: Included(1.0), max: Included(240.0), found: Some(999.0), .. }
    );
    assert_kind!(of_file("net.port = 'x'"), Kind::WrongType { expected: ValueKind::Integer, .. });
    assert_kind!(of_file("net.prot = 1"), Kind::UnknownKey { suggestion: Some(s), .. } if s == "port");
    assert_kind!(
        of_file("input.bindings.A = 'jmp'"),
        Kind::UnknownChoice { choices, suggestion: Some(s), .. } if choices.len() == 2 && s == "jump"
    );
    assert_kind!(of_file("camera.near = 99"), Kind::BreaksRule { reason, .. } if reason.contains("less"));
    assert_kind!(of_file("player.name = ''"), Kind::RefusedByValidate { .. });
    assert_kind!(of_file("view.profiling = true"), Kind::CompileTime { features, .. } if features == &["absent"]);
    assert_kind!(of_file("\nnet.port = 1\nnet.port = 2"), Kind::RepeatedKey { first_line: 2, .. });
    assert_kind!(of_file(&format!("a = {}", "[".repeat(99))), Kind::TooDeep { limit: 64, .. });
    assert_kind!(of_file("[net"), Kind::Syntax);
    assert_kind!(of_file("net = 1"), Kind::NotATable);
}

#[test]
fn a_refused_write_carries_its_data() {
    let config = game().load().unwrap();
    let of = |result: Result<(), config_core::Error>| result.unwrap_err().kind().unwrap().clone();
    assert_kind!(of(config.set("view.buffers", 3)), Kind::ReadOnly);
    assert_kind!(of(config.set_on_restart("view.buffers", 3)), Kind::NotPersistent);
    assert_kind!(of(config.set_on_restart("view.anti_alias", true)), Kind::NoStore);
    assert_kind!(of(config.set("net.relay", "a")), Kind::MissingFeature { feature, .. } if feature == "absent");
    assert_kind!(of(config.set("view.passes.7", "a")), Kind::NoSuchPart);
    assert_kind!(of(config.set("physics.gravity", f32::NAN)), Kind::NotFinite);
    assert_kind!(of(config.set("net.prot", 1)), Kind::UnknownKey { suggestion: Some(s), .. } if s == "net.port");
}

#[test]
fn explain_says_why_a_layer_is_without_effect() {
    let config = json_file(r#"{"view": {"buffers": -1}}"#).lenient().load().unwrap();
    config.set_layer("event", ("view.buffers", 3)).unwrap();
    let layers = config.explain("view.buffers").unwrap().layers;
    let standings: Vec<_> = layers.iter().map(|layer| layer.standing).collect();
    assert_eq!(standings, [Standing::Won, Standing::Rejected, Standing::TooLate]);
    assert_eq!(layers[0].origin, Origin::Default);
    assert_kind!(layers[1].problems[0].kind().clone(), Kind::OutOfRange { .. });
}
