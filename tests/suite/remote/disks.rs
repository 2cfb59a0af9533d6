//! Publishing and syncing on disks that refuse a kind of call.

use super::*;
use crate::odd_disks::{CANNOT, FAILED, on_a_disk};

#[test]
fn what_a_disk_cannot_do_stops_no_publish_and_no_sync() {
    for refusal in CANNOT {
        let world = World::new();
        on_a_disk(refusal, || {
            ["first", "second"].into_iter().for_each(|text| world.deliver("news", text));
            assert!(!world.sync().unwrap().has_changes());
            let inside = world.publisher().publish(world.path("studio"), world.path("studio/site"));
            assert_has(inside.unwrap_err(), "inside the folder of assets");
        });
        assert_eq!(world.downloaded("news").unwrap(), "second");
    }
}

#[test]
fn a_sync_on_a_failing_disk_is_an_error_and_leaves_the_old_set() {
    for failure in FAILED {
        let world = World::new();
        world.deliver("news", "first");
        world.publish("news", "second");
        assert_has(on_a_disk(failure, || world.sync()).unwrap_err(), "os error");
        assert_eq!(world.downloaded("news").unwrap(), "first");
        world.sync().unwrap();
        assert_eq!(world.downloaded("news").unwrap(), "second");
    }
}
