//! What to change in a `Cargo.toml`, when no flag can turn a feature on or off.

use super::cargo::{Dependency, Feature, Features, Graph};

/// The lines that would forward `feature` to where a flag reaches it.
pub(super) fn unreachable(graph: &Graph, feature: &Feature) -> String {
    let package = &graph.packages[feature.0];
    let add = |owner: usize, line: String| {
        let manifest = graph.packages[owner].manifest_path.display();
        format!("\nAdd this under [features] in {manifest}:\n    {line}")
    };
    let mut text = format!("Cargo cannot reach the feature `{}` of `{}`.", feature.1, package.name);
    if !package.features.contains_key(&feature.1) {
        text += &add(feature.0, format!("{} = []", feature.1));
    }
    let (route, mut name) = (graph.route(feature.0).unwrap_or_default(), feature.1.clone());
    for (owner, dependency) in route.iter().skip(1).rev() {
        let own = &graph.packages[*owner].features;
        if let Some(forwarder) = own.keys().find(|it| graph.reach(*owner, it).contains(feature)) {
            name = forwarder.clone();
            continue;
        }
        let entry = format!("{}/{name}", dependency.key());
        if own.contains_key(&name) {
            name = entry.replace('/', "-");
        }
        text += &add(*owner, format!("{name} = [\"{entry}\"]"));
    }
    if let Some(target) = route.iter().find_map(|(_, dependency)| dependency.target.as_ref()) {
        text += &format!("\nThe way to that crate is only for `{target}`: see `--target`.");
    }
    text
}

/// What keeps `feature` on in the `build` of these `flags`, and how to let it go. `kept` gives what
/// may stay of an entry of a package.
pub(super) fn stuck(
    graph: &Graph,
    feature: &Feature,
    (flags, build): (&[String], &Features),
    kept: &dyn Fn(usize, &str) -> Vec<String>,
) -> String {
    let packages = &graph.packages;
    let subject = format!("the feature `{}` of `{}`", feature.1, packages[feature.0].name);
    let leads_to_it = |package: usize, entry: &str| graph.reach(package, entry).contains(feature);
    let asks_for_it = |it: &Dependency| {
        it.asked()
            .any(|name| build.contains(&(it.package, name.into())) && leads_to_it(it.package, name))
    };
    let all = packages
        .iter()
        .enumerate()
        .flat_map(|(owner, it)| it.dependencies.iter().map(move |it| (owner, it)));
    // Another kind of dependency counts only under resolver 1, so it is the last suspect.
    let asker = all.filter(|(_, it)| asks_for_it(it)).min_by_key(|(owner, it)| {
        (it.kind.is_some() || graph.route(*owner).is_none(), it.target.is_some())
    });
    let flag = flags.iter().find(|flag| leads_to_it(graph.root, flag));
    let (Some((owner, dependency)), None) = (asker, flag) else {
        let (game, by) = (&packages[graph.root], flag.map_or("default", |flag| flag));
        let manifest = game.manifest_path.display();
        return format!(
            "{subject} is needed by `{by}` of `{}`. Turn that off too, or change {manifest}",
            game.name
        );
    };
    let is_by_default =
        dependency.asked().any(|name| name == "default" && leads_to_it(dependency.package, name));
    let asked =
        dependency.features.iter().map(String::as_str).chain(is_by_default.then_some("default"));
    let kept: Vec<_> = asked.flat_map(|name| kept(dependency.package, name)).collect();
    let default = if is_by_default { "default-features = false, " } else { "" };
    let kind = dependency.kind.as_ref().map(|kind| format!("{kind}-")).unwrap_or_default();
    let target = dependency.target.as_ref().map(|it| format!(" for `{it}`")).unwrap_or_default();
    format!(
        "no flag can turn off {subject}, which a dependency asks for.\nIn {}, change that {kind}dependency{target} to:\n    {} = {{ …, {default}features = {kept:?} }}",
        packages[owner].manifest_path.display(),
        dependency.key(),
    )
}
