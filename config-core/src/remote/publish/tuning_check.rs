//! Finds what a tuning file would get wrong, before any player has it.

use crate::declare::WHEN;
use crate::format::Document;
use crate::remote::manifest::TUNING;
use crate::value::{ProblemKind, Value};
use crate::{Builder, Error, Problem, Severity};

/// The problems that today's game has with `text`. A player's game would only warn of them, and go on
/// without those values, so here they are errors.
pub(super) fn for_today(game: &Builder, text: &[u8]) -> Result<Vec<Problem>, Error> {
    let game = game.clone().trying_tuning(TUNING, text);
    let document = Document::parse(TUNING.into(), text).ok();
    let sections = document.as_ref().and_then(|it| it.root.get(WHEN)).and_then(Value::as_table);
    // A rule across fields is checked only for the sections that are on.
    let with_each_tag =
        sections.into_iter().flat_map(|it| it.keys()).map(|tag| game.clone().tag(&**tag));
    let mut problems: Vec<Problem> = Vec::new();
    for game in [game.clone()].into_iter().chain(with_each_tag) {
        let found = match game.load() {
            Ok(config) => config.warnings(),
            // As for a `required` setting that only a player's machine gives.
            Err(Error::Load(problems)) => problems.0,
            Err(error) => return Err(error),
        };
        for problem in found
            .into_iter()
            .filter(|it| it.source.as_ref().is_some_and(|it| it.starts_with(TUNING)))
        {
            let is_harmless = matches!(
                problem.kind,
                ProblemKind::Renamed { .. }
                    | ProblemKind::MissingFeature { .. }
                    | ProblemKind::NoVersion
            );
            let problem = Problem {
                severity: if is_harmless { Severity::Warning } else { Severity::Error },
                ..problem
            };
            if !problems.contains(&problem) {
                problems.push(problem);
            }
        }
    }
    Ok(problems)
}
