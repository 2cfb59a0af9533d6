//! What the safe start needs of the cache of remote tuning.

use crate::Error;
use crate::stack::Content;
use crate::stack::finding::Finding;

pub(crate) trait CachedTuning: Send + Sync {
    /// The tuning to load, and the warnings about it. A load that `is_counted` as a start may get
    /// the earlier tuning back.
    fn for_load(&self, is_counted: bool) -> (Content, Vec<Finding>);

    /// Takes back the count of a load that was refused.
    fn abandon_start(&self);

    /// The tuning that this start loaded is good.
    fn mark_started(&self) -> Result<(), Error>;
}
