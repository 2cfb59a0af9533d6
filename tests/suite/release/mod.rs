//! The release check.

mod saves;
mod settings;

use std::path::{Path, PathBuf};

use config_core::schema::Format;
use config_core::{Config, Error, Problem, ProblemKind, Settings};
use serde_json::json;

use crate::command_line::run_on;
use crate::fixture::*;

/// The class and key of each finding.
fn classes(found: &[Problem]) -> Vec<(&'static str, &str)> {
    let class = |finding: &Problem| match finding.kind() {
        ProblemKind::LosesData { .. } => "loses_data",
        ProblemKind::StopsStart { .. } => "stops_start",
        ProblemKind::ChangesSilently => "changes_silently",
        ProblemKind::CannotTell => "cannot_tell",
        _ => "other",
    };
    found.iter().map(|finding| (class(finding), finding.key().unwrap())).collect()
}

#[test]
fn a_release_is_the_same_each_time_has_no_secret_and_breaks_nothing_of_its_own() {
    let release = game().schemas().unwrap().release();
    assert_eq!(release, game().schemas().unwrap().release());
    assert!(!release.contains("hunter1"));
    assert_eq!(game().schemas().unwrap().breaking(&release).unwrap(), []);
}

#[test]
fn the_first_format_of_a_release_is_read() {
    let text = std::fs::read_to_string(
        Path::new(env!("CARGO_MANIFEST_DIR")).join("stores/release-1.json"),
    );
    let found = game().schemas().unwrap().breaking(&text.unwrap()).unwrap();
    let expected =
        [("loses_data", "gold"), ("loses_data", "net.port"), ("changes_silently", "net.port")];
    assert_eq!(classes(&found), expected);
}

#[test]
fn the_command_fails_on_a_loss_until_that_is_waived_with_a_reason() {
    let folder = tempfile::tempdir().unwrap();
    let (data, file) = (folder.path(), folder.path().join("releases/1.json"));
    assert!(
        run_on(game().module_at::<Audio>("radio"), data, "settings release @releases/1.json").0
    );
    let release = std::fs::read_to_string(&file).unwrap();
    let check = |waivers: &str| {
        let text =
            release.replace("\"waived\": {}", &format!("\"waived\": {{{waivers} // by hand\r\n}}"));
        std::fs::write(&file, format!("\u{feff}{text}")).unwrap();
        run_on(game(), data, "settings breaking @releases/1.json")
    };
    let (has_passed, out, _) = check("");
    assert!(!has_passed);
    assert_has(&out, "error: `radio.master_volume`: data would be lost: 0.8 loaded before");
    assert_has(&out, r#"put "radio.master_volume": {"loses_data": "the reason"} under "waived""#);

    assert_eq!(
        check(r#""radio.master_volume": {"loses_data": "no more radio"},"#).1,
        "Nothing breaks.\n"
    );
    assert_has(check(r#""radio.master_volume": {"loses_data": " "}"#).2, "gives no reason");
    let (has_passed, out, _) = check(r#""radio.master_volume": {"cannot_tell": "why not"}"#);
    assert!(!has_passed);
    assert_has(out, "there is no such finding");
}

#[test]
fn a_text_that_is_no_release_is_refused_and_not_overwritten() {
    for (text, words) in [
        ("", "no release"),
        ("{", "does not parse"),
        (r#"{"release_format": 2}"#, "newer format"),
        (r#"{"release_format": 1, "settings": 5}"#, "`settings`"),
    ] {
        let error: Error = game().schemas().unwrap().breaking(text).unwrap_err();
        assert_eq!(error.kind(), Some(&ProblemKind::BadRelease));
        assert_has(error, words);
    }
    let folder = folder_of(&[("s.json".into(), b"{}".to_vec())].into());
    assert_has(run_on(game(), folder.path(), "settings release @s.json").2, "is there already");
}

/// As "A default that depends on the machine" in `docs/schemas.md` has it.
#[test]
fn two_machines_write_the_same_files_when_a_layer_gives_the_home_folder() {
    #[derive(Settings)]
    #[settings(module = "paths")]
    struct Paths {
        #[setting(readonly, default = "screenshots")]
        screenshots: PathBuf,
    }
    let written_on = |home: &Path| {
        let machine = json!({"paths": {"screenshots": home.join("Pictures")}});
        let builder =
            Config::builder().module::<Paths>().embedded("machine.json", machine.to_string());
        let config = builder.clone().strict().load().unwrap();
        assert_eq!(config.snapshot::<Paths>().unwrap().screenshots, home.join("Pictures"));
        let with_file = builder.embedded("s.toml", "paths.screenshots = 'mine'").load().unwrap();
        assert_eq!(value(&with_file, "paths.screenshots"), "mine");

        let schemas = config.schemas();
        let schema = schemas.settings().to_value().to_string();
        [schema, schemas.release(), schemas.template(Format::Toml), schemas.reference()]
    };
    assert_eq!(written_on(Path::new("/home/ann")), written_on(Path::new("/Users/bob")));
}
