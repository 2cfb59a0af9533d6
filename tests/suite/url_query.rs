//! Overrides in a URL's query.

use config_core::{Builder, Config, Origin, ProblemKind, Settings};
use serde_json::json;

use crate::fixture::{Size, lines, value};

#[derive(Settings)]
#[settings(module = "page", read_write)]
struct Page {
    #[setting(default = 1.0, range = 0.5..=4.0, alias = "old.scale")]
    zoom: f32,
    title: String,
    #[setting(default = Size { width: 4, height: 3 })]
    size: Size,
    #[setting(cheat)]
    flies: bool,
    #[setting(secret)]
    token: String,
}

fn linked(query: &str, allowed: &[&str]) -> Builder {
    Config::builder().module::<Page>().strict().url_query(query, allowed.iter().copied())
}

fn refused(config: &Config) -> Vec<String> {
    let warnings = config.warnings().into_iter().filter(|it| *it.kind() == ProblemKind::NotAllowed);
    warnings.map(|warning| warning.key().unwrap().to_owned()).collect()
}

#[test]
fn a_query_is_decoded_and_ranks_between_variables_and_overrides() {
    let query = "?utm_source=a.b&fbclid&x.y=1&page.title=Zo%C3%AB+%26+Pip%3D&page.zoom=2&old.scale=3&page.size.width=8";
    let builder = linked(query, &["page"]).env_from("X", [("X_PAGE_ZOOM", "0.5")]);
    let config = builder.overrides(["page.size.width=9"]).load().unwrap();
    assert_eq!(value(&config, "page.title"), "Zoë & Pip=");
    assert_eq!(value(&config, "page.zoom"), 3.0);
    assert_eq!(config.origin("page.zoom").unwrap(), Origin::UrlQuery);
    assert_eq!(value(&config, "page.size.width"), 9);
    assert_eq!(config.warnings().len(), 1, "only the former key");
}

#[test]
fn only_what_the_game_allows_counts() {
    let query = "page.zoom=2&page.size.width=8&page.size={\"height\":8}&page.flies=on&page.token=t";
    let all = ["page.zoom", "page.size.width", "page.size", "page.flies", "page.token"];
    for (allowed, expected) in [
        (&[][..], &all[..]),
        (&["pag", "page.zoo"], &all),
        (&["page.zoom", "page.size.width"], &all[2..]),
        (&["page"], &all[3..]),
        (&[""], &all[3..]),
        (&["", "page.flies", "page.token"], &[]),
    ] {
        let config = linked(query, allowed).load().unwrap();
        assert_eq!(refused(&config), expected);
        assert_eq!(value(&config, "page.flies"), expected.is_empty());
        assert_eq!(value(&config, "page.size.height") == 3, expected.contains(&"page.size"));
    }
}

#[test]
fn no_link_stops_a_start() {
    let long = format!("page.zoom=2&{}", "x".repeat(64 << 10));
    for query in
        ["page.zoom=9", "page.zoom", "page.zom=2", "page.zoom=%FF", "page.size.depth=1", &long]
    {
        let config = linked(query, &["page"]).load().unwrap();
        assert_eq!(value(&config, "page.zoom"), json!(1.0));
        assert_eq!(lines(&config.warnings()).len(), 1, "{query:.40}");
    }
}

#[test]
fn a_late_module_obeys_the_same_list() {
    let builder =
        Config::builder().passthrough("page").url_query("page.zoom=2&page.flies=on", ["page"]);
    let config = builder.load().unwrap();
    config.register::<Page>().unwrap();
    assert_eq!(
        [value(&config, "page.zoom"), value(&config, "page.flies")],
        [json!(2.0), json!(false)]
    );
}
