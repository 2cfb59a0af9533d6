//! The serial of a signed manifest. Games refuse one that is lower than any they have had, so a serial that is far too
//! high would keep out all later publishes but those to the same tree.

use crate::remote::error::Error;

const MINUTE: u64 = 60;
const DAY: u64 = 24 * 60 * MINUTE;
/// A longer time between two publishes is more likely a wrong clock.
const LONGEST_GAP: u64 = 366 * DAY;
/// Several publishes in one second run ahead of a clock that is right.
const SLACK: u64 = 5 * MINUTE;
/// The end of the year 9999. The serial is also the file's date, and there must be room above it.
const MAX: u64 = 253_402_300_799;

/// `last` is the tree's highest. Without one that is `given`, it goes by the `clock`, in seconds since 1970, so that it
/// also rises where each publish starts from an empty tree. `expires` says whether the signature does.
pub(super) fn choose(
    given: Option<u64>,
    last: Option<u64>,
    clock: u64,
    expires: bool,
    warnings: &mut Vec<String>,
) -> Result<u64, Error> {
    let refuse = |why| Err(Error::Refused(format!("nothing was published, because {why}")));
    match (given, last) {
        (Some(given), _) if given > MAX => refuse(format!("a serial is at most {MAX}")),
        (Some(given), Some(last)) if given <= last => {
            refuse(format!("games would refuse the serial {given}: the tree has had {last}"))
        }
        (Some(given), _) => {
            if given.saturating_sub(last.unwrap_or(0).max(clock)) > LONGEST_GAP {
                warnings.push(format!(
                    "warning: the serial {given} is {} past this machine's clock, and games that have had it refuse any \
                     lower one. If it is a slip, do not upload this tree, and start again from the live one",
                    span(given - clock)
                ));
            }
            Ok(given)
        }
        (None, None) => Ok(clock),
        (None, Some(last)) if clock.saturating_sub(last) > LONGEST_GAP => refuse(format!(
            "this machine's clock is {} past the tree's last publish. Set the clock, or if it is right, give the \
             serial yourself, as with `--serial {clock}`",
            span(clock - last)
        )),
        (None, Some(last)) => {
            let serial = clock.max(last.saturating_add(1));
            if serial - clock > SLACK {
                warnings.push(format!(
                    "warning: this machine's clock is {} behind the tree's last publish, so one of the two was wrong. \
                     This publish goes on from the tree, with the serial {serial}. One that starts without this tree's \
                     manifest.json needs a higher serial, as with `--serial {}`",
                    span(last - clock),
                    serial.saturating_add(1)
                ));
                if expires {
                    let why = "warning: the signature's expiry goes by this machine's clock. If that is the wrong one, games \
                               may find it expired: set the clock, and publish again";
                    warnings.push(why.into());
                }
            }
            Ok(serial)
        }
    }
}

fn span(seconds: u64) -> String {
    match seconds / DAY {
        0 | 1 => format!("{} minutes", seconds / MINUTE),
        days => format!("{days} days"),
    }
}
