//! Conditions, and the facts that they test.

use crate::choices::{KEEPINGS, Machine};
use crate::fixture::{assert_has, errors, lines};
use crate::menu_fixture::*;

fn file(test: &str) -> String {
    format!("conditions.weak.it = {test}\nwhen.weak.v = {{ grass = 1, textures = 1 }}")
}

fn holds(test: &str, fact: &str) -> bool {
    numbers(&video(&file(test)).fact("it", fact).strict().load().unwrap(), ["grass"]) == [1]
}

#[test]
fn each_test_reads_the_fact_as_it_needs() {
    for (test, passing, failing) in [
        ("'007'", &["007"][..], &["7"][..]),
        ("[4, true]", &["4", "4.0", "on"], &["5", "four"]),
        ("{ min = 2, max = 4 }", &["2", "4", "3.5"], &["1", "4.1", "NaN", ""]),
        ("{ matches = 'Mali-?*0' }", &["Mali-G0", "Mali-é500"], &["mali-G0", "Mali-0", "Mali-G01"]),
        ("{ version = '>=1.2' }", &["1.2", "1.2.0", "1.10"], &["1.1.9", "1", "beta"]),
        // The SHA-256 of "weak.player-1" gives 24.002013.
        ("{ percent = [24.00, 24.01] }", &["player-1"], &["player-2"]),
    ] {
        passing.iter().for_each(|fact| assert!(holds(test, fact), "{test} {fact}"));
        failing.iter().for_each(|fact| assert!(!holds(test, fact), "{test} {fact}"));
        assert_eq!(numbers(&video(&file(test)).load().unwrap(), ["grass"]), [3]);
    }
}

#[test]
fn versions_compare_as_in_semver() {
    for (test, passing, failing) in [
        (">=1.2", "1.4.0+77 1.4.0-beta.2 v1.4.0 1.2.0+a-b", "1.2.0-rc.1 1.1.9+99 v1.1"),
        ("<1.2", "1.2.0-rc.1 1.2-0", "1.2.0+1 1.2.1-alpha"),
        ("=v1.2+5", "1.2.0 V1.2.0+77", "1.2.0-beta"),
        (">=1.2-0", "1.2.0-alpha 1.2", "1.1.9"),
        ("> 1.0.0-beta.2", "1.0.0-beta.11 1.0.0-beta.2.1 1.0.0-beta.x 1.0.0-rc 1", "1-beta 1-99"),
        ("!=1", "2", "1.0- 1.0-a..b 1.x v vv2 +2 -2"),
    ] {
        let test = format!("{{ version = '{test}' }}");
        passing.split(' ').for_each(|fact| assert!(holds(&test, fact), "{test} {fact}"));
        failing.split(' ').for_each(|fact| assert!(!holds(&test, fact), "{test} {fact}"));
    }
    let warnings = |fact| {
        lines(&video(&file("{ version = '>=1.2' }")).fact("it", fact).load().unwrap().warnings())
    };
    assert_eq!(warnings("v1.2.0-beta.2+77"), [""; 0]);
    assert_has(&warnings("nightly")[0], "not a version such as 1.4.0");
}

#[test]
fn a_late_fact_changes_live_values_and_warns_of_readonly_ones() {
    let config = video(&file("'Mali'")).load().unwrap();
    let update = config.set_fact("it", "Mali").unwrap();
    assert_eq!(numbers(&config, ["grass", "textures"]), [1, 3]);
    assert_has(lines(&update.warnings).join("\n"), "v.textures");
    assert_eq!(config.api::<Video>().unwrap().textures.pending(), None);
    config.set_fact("it", "Adreno").unwrap();
    assert_eq!(numbers(&config, ["grass"]), [3]);
}

#[test]
fn conditions_rank_in_the_files_order_beneath_given_tags() {
    let text = "conditions = { z = {}, a = {} }\n[when]\nmine.v.grass = 1\n\
                a.v = { grass = 2, shadows = 2 }\nz.v.shadows = 5";
    let builder = video(text).tag("mine").embedded("other.toml", "when.a.v.near = 1");
    assert_eq!(numbers(&builder.load().unwrap(), ["grass", "shadows", "near"]), [1, 2, 10]);
}

#[test]
fn a_mistake_is_a_problem_with_its_place() {
    for (text, message) in [
        (file("{ mx = 1 }"), "unknown test"),
        (file("{ min = 5, max = 2 }"), "can never hold"),
        (file("[]"), "this is empty"),
        (file("{ version = 1.2 }"), "text such as"),
        (file("{ percent = [50, 10] }"), "two rising numbers"),
        ("conditions.weak.it = 1".into(), "no section uses"),
        ("when.waek.v.grass = 1\nconditions.weak.it = 1".into(), "did you mean `weak`"),
    ] {
        let problems = lines(&errors(video(&text).strict())).join("\n");
        assert_has(&problems, message);
        assert_has(&problems, "s.toml:1:");
        assert_eq!(numbers(&video(&text).fact("it", 1).lenient().load().unwrap(), ["grass"]), [3]);
    }
}

#[test]
fn a_fact_that_its_test_cannot_read_is_warned_of() {
    let config = video(&file("{ max = 3072 }")).fact("it", "2GB").strict().load().unwrap();
    assert_has(lines(&config.warnings()).join("\n"), r#"is "2GB" and not a number"#);
}

#[test]
fn a_late_fact_reaches_a_readonly_setting_at_the_next_start_and_lapses_when_it_is_not_set() {
    for keep in KEEPINGS {
        let machine = Machine::new();
        let game = || keep(&machine, video(&file("'old'")));
        let keys = ["grass", "textures"];
        for expected in [(3, Some(1)), (1, None)] {
            let config = game().load().unwrap();
            assert_eq!(numbers(&config, keys), [3, expected.0]);
            config.set_fact("it", "old").unwrap();
            assert_eq!(numbers(&config, keys), [1, expected.0]);
            assert_eq!(config.api::<Video>().unwrap().textures.pending(), expected.1);
        }
        let config = game().fact("it", "new").load().unwrap();
        assert_eq!(numbers(&config, keys), [3, 3]);
        config.set_fact("it", "old").unwrap();
        drop(config);
        assert_eq!([(); 2].map(|()| numbers(&game().load().unwrap(), keys)), [[3, 1], [3, 3]]);
    }
}
